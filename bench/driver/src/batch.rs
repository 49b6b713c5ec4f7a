//! One invocation's share of a plan: the runs that have no usable record yet.

use std::path::Path;

use gvg_study::{Model, Plan, Result, Run, Shard, Versions};

use crate::attempt::Attempt;
use crate::budget::{self, Ledger, Spend};
use crate::past::Past;
use crate::{Briefings, schedule};

pub struct Batch<'a> {
    /// What is left of each round.
    pub(crate) rounds: Vec<Vec<Attempt<'a>>>,
    pub(crate) ledger: Ledger,
    /// Runs that already have a usable record.
    pub done: u64,
    /// Runs that are made again because what they saw has changed.
    pub outdated: u64,
    /// What made some of those, if the plan still asks the same of them.
    pub made_by: Option<String>,
}

impl<'a> Batch<'a> {
    /// The runs of `models` in `shard` that the `results` folder lacks.
    pub fn select(
        plan: &'a Plan,
        models: &[Model],
        shard: Shard,
        briefings: &Briefings,
        results: &Path,
    ) -> Result<Self> {
        let Past { runs: mut past, experience } = Past::read(plan, results)?;
        let (mut runs, mut spent) = (vec![0; shard.count], vec![Spend::default(); shard.count]);
        let (mut rounds, mut doubtful, mut done, mut outdated) = (Vec::new(), Vec::new(), 0, 0);
        let mut made_by = None;

        // Rounds are dealt out from the whole schedule, so a run's shard never depends on what is done.
        let schedule = plan.models.iter().flat_map(|model| schedule::rounds(plan, model));
        for (round, owner) in schedule.zip((0..shard.count).cycle()) {
            let (mut attempts, mut has_failed) = (Vec::new(), false);
            for slot in round {
                let run = &slot.run;
                let history = past.remove(&run.id()).unwrap_or_default();
                runs[owner] += 1;
                spent[owner] = spent[owner].plus(history.spent);
                if owner != shard.index || models.iter().all(|model| model.name != run.model.name) {
                    continue;
                }
                let briefing = briefings.of(run);
                let finished_by = history.finished_as(&run.setup());
                let is_done = match briefings.lack_cli(run.model) {
                    true => finished_by.is_some(),
                    false => history.has_finished_with(&briefing.seen(run)),
                };
                if is_done {
                    done += 1;
                } else {
                    outdated += u64::from(history.has_finished());
                    made_by = made_by.or_else(|| finished_by.map(|then| what_differs(then, &briefing.versions)));
                    has_failed |= history.has_failed();
                    attempts.push(Attempt { slot, number: history.attempts.saturating_add(1), briefing });
                }
            }
            if has_failed { &mut doubtful } else { &mut rounds }.extend((!attempts.is_empty()).then_some(attempts));
        }
        // Runs that always fail would otherwise halt every resume before it reaches the others.
        rounds.append(&mut doubtful);

        // Runs that the plan no longer has were paid for too.
        let strays = past.values().map(|history| history.spent).fold(Spend::default(), Spend::plus);
        spent.iter_mut().for_each(|spend| *spend = spend.plus(strays.times(1.0 / shard.count as f64)));
        let ledger = Ledger::new(budget::room(plan, &runs, &spent, shard.index), experience);
        Ok(Self { rounds, ledger, done, outdated, made_by })
    }

    /// The runs still to make, in the order in which they start.
    pub fn pending(&self) -> impl Iterator<Item = Run<'a>> {
        self.rounds.iter().flatten().map(|attempt| attempt.slot.run)
    }
}

fn what_differs(then: &Versions, now: &Versions) -> String {
    let server = then.servers.iter().find(|(name, version)| now.servers.get(*name) != Some(version));
    match (&then.cli, server) {
        _ if then.gvg != now.gvg => format!("gvg {}", then.gvg),
        (Some(cli), _) if then.cli != now.cli => format!("version {cli} of the agent CLI"),
        (_, Some((name, version))) => format!("version {version} of the server `{name}`"),
        _ => "other files, tool descriptions or instructions".to_owned(),
    }
}
