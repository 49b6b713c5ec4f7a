//! What a plan has spent, and whether more may start.

use std::collections::HashMap;

use gvg_session::Usage;
use gvg_study::{Budget, Measure, Model, Plan, Run, RunId};

/// An amount of each of [`Measure::ALL`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Spend([f64; Measure::ALL.len()]);

/// What each model's finished attempts have cost, from which the next one's is foreseen.
#[derive(Debug, Default)]
pub struct Experience(HashMap<String, Costs>);

#[derive(Debug, Default)]
struct Costs {
    attempts: u32,
    total: Spend,
    largest: Spend,
}

#[derive(Debug)]
pub struct Ledger {
    /// What this batch may still spend.
    room: Budget,
    experience: Experience,
    /// What is held back for each attempt that was admitted and has not ended.
    reserved: HashMap<RunId, Spend>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Admission {
    Granted,
    /// It may fit once the attempts under way have shown what they cost.
    Wait,
    Refused(Measure),
}

impl Spend {
    pub fn of(model: &Model, usage: Usage, premium_requests: Option<f64>) -> Self {
        Self(Measure::ALL.map(|measure| measure.of(model, usage, premium_requests)))
    }

    pub fn get(self, measure: Measure) -> f64 {
        self.0[measure as usize]
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }

    pub fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].max(other.0[at])))
    }

    pub fn times(self, factor: f64) -> Self {
        Self(self.0.map(|amount| amount * factor))
    }
}

impl Experience {
    pub fn learn(&mut self, model: &str, spend: Spend) {
        let costs = self.0.entry(model.to_owned()).or_default();
        *costs =
            Costs { attempts: costs.attempts + 1, total: costs.total.plus(spend), largest: costs.largest.max(spend) };
    }

    pub fn mean(&self, model: &str) -> Option<Spend> {
        self.0.get(model).map(|costs| costs.total.times(1.0 / f64::from(costs.attempts)))
    }

    /// With nothing to go by, the least that an attempt can cost.
    fn likely(&self, run: &Run) -> Spend {
        self.mean(&run.model.name).unwrap_or_else(|| Spend::of(run.model, Usage { input: 1, ..Usage::default() }, None))
    }

    /// The most yet seen. Each finished attempt vouches for one that is under way, and any beyond
    /// those may cost all that the limits allow, at the price of cache writes.
    fn cautious(&self, run: &Run, under_way: usize) -> Spend {
        let costs = self.0.get(&run.model.name);
        let largest = costs.map_or_else(Spend::default, |costs| costs.largest);
        if costs.is_some_and(|costs| costs.attempts as usize > under_way) {
            return largest;
        }
        let limit = Usage { cache_write_5m: run.plan.limits.tokens, ..Usage::default() };
        Spend::of(run.model, limit, None).max(largest)
    }
}

/// What shard `index` may still spend. Each shard's share follows its number of `runs`. Where one
/// has `spent` more than its share, the others give way, so that together they keep the budget.
pub fn room(plan: &Plan, runs: &[u64], spent: &[Spend], index: usize) -> Budget {
    let all_runs = runs.iter().sum::<u64>() as f64;
    let room = |(&measure, &most): (&Measure, &f64)| {
        let unspent = |shard: usize| (most * runs[shard] as f64 / all_runs - spent[shard].get(measure)).max(0.0);
        let left = most - spent.iter().map(|spend| spend.get(measure)).sum::<f64>();
        let claimed: f64 = (0..runs.len()).map(unspent).sum();
        (measure, if claimed > 0.0 { left.max(0.0) * unspent(index) / claimed } else { 0.0 })
    };
    plan.budget.iter().map(room).collect()
}

impl Ledger {
    pub fn new(room: Budget, experience: Experience) -> Self {
        Self { room, experience, reserved: HashMap::new() }
    }

    /// Beside other sessions, `runs` start only if all could cost the most yet seen. Alone they
    /// need room for the mean, so that the end of a budget is used too.
    pub fn admit(&mut self, runs: &[Run]) -> Admission {
        let under_way = self.reserved.len();
        let reserves = Vec::from_iter(runs.iter().zip(under_way..).map(|(run, at)| self.experience.cautious(run, at)));
        let lacking = match under_way {
            0 => self.lacking(runs.iter().map(|run| self.experience.likely(run))),
            _ => self.lacking(reserves.iter().chain(self.reserved.values()).copied()),
        };
        match lacking {
            Some(measure) if under_way == 0 => Admission::Refused(measure),
            Some(_) => Admission::Wait,
            None => {
                self.reserved.extend(runs.iter().map(Run::id).zip(reserves));
                Admission::Granted
            }
        }
    }

    /// Whether a run that has just failed may be tried again. It cannot wait for room, since the rest
    /// of its round waits for it, so room for the mean will do.
    pub fn readmit(&mut self, run: &Run) -> bool {
        let under_way = self.reserved.len();
        let fits = self.lacking([self.experience.likely(run).times(under_way as f64 + 1.0)]).is_none();
        self.reserved.extend(fits.then(|| (run.id(), self.experience.cautious(run, under_way))));
        fits
    }

    /// A measure in which there is no room for all of `wanted`.
    fn lacking(&self, wanted: impl IntoIterator<Item = Spend>) -> Option<Measure> {
        let needed = wanted.into_iter().fold(Spend::default(), Spend::plus);
        // Three times 0.33 is a hair more than 0.99.
        let lacks = |&(&measure, &room): &(_, &f64)| needed.get(measure) * (1.0 - 1e-12) > room.max(0.0) + 1e-9;
        self.room.iter().find(lacks).map(|(&measure, _)| measure)
    }

    /// By how much the sessions cost more than there was room for.
    pub fn excess(&self) -> Budget {
        self.room.iter().filter(|(_, room)| **room < -1e-6).map(|(&measure, room)| (measure, -room)).collect()
    }

    /// An admitted attempt has ended. One that failed says nothing of what the next will cost.
    pub fn settle(&mut self, run: &Run, spend: Spend, has_finished: bool) {
        self.reserved.remove(&run.id());
        self.room.iter_mut().for_each(|(&measure, room)| *room -= spend.get(measure));
        if has_finished {
            self.experience.learn(&run.model.name, spend);
        }
    }
}
