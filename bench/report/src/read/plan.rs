//! A plan's runs: every one that it schedules, with whatever the records hold for it.

use gvg_study::{Plan, Problem, Results, Study};

use super::records::{Attempts, notes};
use crate::analysis::{Experiment, Method};
use crate::run::{Actor, Run};

pub(crate) fn plan<'a>(study: &Study, plan: &'a Plan) -> Result<Experiment<'a>, Problem> {
    let results = Results::read(&study.results_folder(plan))?;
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
            result: attempts.result(Some(&question.key)),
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
        notes: notes(&results, &claimed),
    })
}
