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
    pub fn of(model: Option<&Model>, usage: Usage, premium_requests: Option<f64>) -> Self {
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
        self.mean(&run.model.name)
            .unwrap_or_else(|| Spend::of(Some(run.model), Usage { input: 1, ..Usage::default() }, None))
    }

    /// With nothing to go by, all that the limits allow, at the price of cache writes.
    fn cautious(&self, run: &Run) -> Spend {
        let limit = Usage { cache_write_5m: run.plan.limits.tokens, ..Usage::default() };
        self.0.get(&run.model.name).map_or_else(|| Spend::of(Some(run.model), limit, None), |costs| costs.largest)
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
        let is_alone = self.reserved.is_empty();
        let foresee = if is_alone { Experience::likely } else { Experience::cautious };
        let wanted = runs.iter().map(|run| foresee(&self.experience, run));
        let needed = wanted.chain(self.reserved.values().copied()).fold(Spend::default(), Spend::plus);
        // Three times 0.33 is a hair more than 0.99.
        match self.room.iter().find(|&(&measure, &room)| needed.get(measure) * (1.0 - 1e-12) > room.max(0.0) + 1e-9) {
            Some((&measure, _)) if is_alone => Admission::Refused(measure),
            Some(_) => Admission::Wait,
            None => {
                self.reserved.extend(runs.iter().map(|run| (run.id(), self.experience.cautious(run))));
                Admission::Granted
            }
        }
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
