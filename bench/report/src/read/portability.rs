//! The portability test, which is described and never tested.

use gvg_session::Kind;
use gvg_study::{Coverage, Plan, Record, Share, Status};

use crate::figures::counted;
use crate::group::group;

/// One for each question, model and arm, from each run's last attempt. A run that hit a limit names nothing.
pub(super) fn notes<'a>(plan: &Plan, records: impl Iterator<Item = &'a Record>) -> Vec<String> {
    let overviews = records.filter(|record| record.kind == Kind::Overview && record.failure().is_none());
    let mut notes = Vec::new();
    for ((id, model, arm), records) in group(overviews, |record| (&record.question, &record.model, &record.arm)) {
        let Some(question) = plan.questions.iter().find(|question| question.id == *id) else { continue };
        let mut sum = Coverage::default();
        for record in &records {
            let answer = if let Status::Ok { answer, .. } = &record.status { answer } else { "" };
            let coverage = Coverage::of(&question.key, answer);
            sum.modules += coverage.modules;
            sum.changes += coverage.changes;
        }
        let share = |(Share { named, all }, noun): (Share, &str)| {
            format!("{:.0}% of {}", 100.0 * named as f64 / all as f64, counted(all / records.len(), noun))
        };
        let shares = [(sum.modules, "module"), (sum.changes, "active change")].into_iter().filter(|(it, _)| it.all > 0);
        let shares = Vec::from_iter(shares.map(share)).join(" and ");
        let (repo, runs) = (&question.repo.name, counted(records.len(), "run"));
        notes.push(format!("Portability of {repo}, by {model} in {runs}: the arm {arm} names {shares}."));
    }
    notes
}
