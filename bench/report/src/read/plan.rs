//! A plan's runs: every one that it schedules, with whatever the records hold for it.

use std::collections::BTreeMap;

use gvg_study::{Cell, Doubt, Exclusion, Plan, Problem, Results, Standing, Study};

use super::records::{Attempts, notes};
use crate::analysis::{Experiment, Method};
use crate::run::{Actor, Answer, Measures, Reason, Run};

pub(crate) fn plan<'a>(study: &Study, plan: &'a Plan) -> Result<Experiment<'a>, Problem> {
    let results = Results::read(&study.results_folder(plan))?;
    let standing = Standing::of(plan, &results.records)?;
    let mut unclaimed = Attempts::by_run(&results)?;
    let (mut runs, mut claimed) = (Vec::new(), Vec::new());
    for scheduled in plan.runs() {
        // A record with another setup answered another question, and stays unclaimed.
        let attempts = unclaimed.get_mut(&scheduled.id()).map_or_else(Attempts::default, |all| {
            let setup = scheduled.setup();
            Attempts(all.0.extract_if(.., |stored| stored.record.setup == setup).collect())
        });
        let question = scheduled.question;
        runs.push(Run {
            actor: Actor::of(scheduled.model.agent(), &scheduled.model.name),
            repo: question.repo.name.clone(),
            size: question.repo.size,
            question: question.id.clone(),
            kind: question.kind(),
            arm: scheduled.arm.name.clone(),
            rep: scheduled.repetition.into(),
            failed_attempts: attempts.failed(),
            result: attempts.result(Some(&scheduled)).and_then(|run| admitted(plan, run)),
        });
        claimed.push(attempts);
    }
    let strays = unclaimed.values().flat_map(|attempts| &attempts.0).map(|stored| &stored.record);
    Ok(Experiment {
        plan: Some(plan),
        files: Vec::new(),
        method: Method {
            test: plan.analysis.test,
            confidence: plan.analysis.confidence,
            baseline: plan.baseline.clone(),
        },
        runs,
        strays: strays.map(|record| (Actor::of(record.agent, &record.model), record.arm.clone())).collect(),
        notes: [notes(&results, &claimed), super::portability::notes(plan, claimed.iter().filter_map(Attempts::last))]
            .concat(),
        doubts: doubts(plan, &standing, &claimed),
        amendments: standing.versions().iter().skip(1).map(|version| version.entry.clone()).collect(),
    })
}

fn admitted(plan: &Plan, run: Measures) -> Result<Measures, Reason> {
    let applies = |rule: &Exclusion| match rule {
        Exclusion::Limit => run.answer == Answer::Censored,
        Exclusion::ServerUnused => run.called_graph == Some(false),
    };
    if plan.analysis.exclude.iter().any(applies) { Err(Reason::Excluded) } else { Ok(run) }
}

/// One exploratory run, in the arm or in the baseline, makes its cell exploratory.
fn doubts(plan: &Plan, standing: &Standing, runs: &[Attempts]) -> BTreeMap<Cell, Doubt> {
    let counted = || runs.iter().filter_map(|attempts| attempts.0.last()).map(|stored| &stored.record);
    let doubt = |cell: &Cell| {
        let mut records = counted().filter(|record| record.failure().is_none() && record.is_in(cell, &plan.baseline));
        standing.of_cell(cell).or_else(|| records.find_map(|record| standing.of_run(record)))
    };
    plan.cells().into_iter().filter_map(|cell| doubt(&cell).map(|doubt| (cell, doubt))).collect()
}
