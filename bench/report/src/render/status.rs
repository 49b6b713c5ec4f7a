//! What `gvg status` prints.

use std::collections::BTreeSet;

use gvg_analysis::{WithheldReason, group_by};
use gvg_base::escape::plain;

use super::terminal::wrap;
use crate::status::{NextStep, PlanStatus, Progress, SealState, StudyStatus, VerdictStatus};
use crate::wording::numbers::{counted, joined, out_of, whole};
use crate::wording::{Label, not_working, ranking};

/// More verdicts than this are counted, not listed.
const MOST_VERDICTS: usize = 6;

pub(crate) fn status(status: &StudyStatus) -> String {
    let mut blocks = Vec::from_iter(status.plans.iter().map(|plan| lines(plan).join("\n")));
    if blocks.is_empty() {
        blocks.push("This study has no plan yet. A plan is a TOML file in plans/.".to_owned());
    }
    if !status.results_without_plan.is_empty() {
        blocks
            .push(wrap(&format!("No plan has these results: {}.", status.results_without_plan.join(", "))).join("\n"));
    }
    blocks.join("\n\n")
}

fn lines(PlanStatus { plan, progress, problem, next }: &PlanStatus) -> Vec<String> {
    let mut lines = vec![format!("{plan}: {}", progress.as_ref().map_or("cannot be read".to_owned(), summary))];
    lines.extend(problem.iter().flat_map(|problem| problem.lines()).map(|line| format!("  {}", line.trim_start())));
    lines.extend(progress.iter().flat_map(|it| [verdicts(it), contest(it)].concat()).map(|line| format!("  {line}")));
    let mut lines = Vec::from_iter(lines.iter().flat_map(|line| wrap(line)));
    // A command stays on one line, to be copied.
    let step = |NextStep { command, reason }: &NextStep| plain(&format!("  next: {command}   # {reason}"));
    lines.push(next.as_ref().map_or("  nothing is left to run".to_owned(), step));
    lines
}

fn summary(progress: &Progress) -> String {
    let Progress { runs, finished, failed, .. } = *progress;
    let seal = match progress.seal {
        SealState::NotFrozen => "not frozen",
        SealState::NotCommitted => "frozen, but not committed",
        SealState::Changed => "changed since it was frozen",
        SealState::Frozen if progress.unsealed > 0 => {
            "frozen, but exploratory, since runs began before that was committed"
        }
        SealState::Frozen => "frozen",
    };
    let steps = if progress.sequential && !progress.has_ended { ", and it goes on until it has a verdict" } else { "" };
    let failures = if failed > 0 { format!(", {} failed", whole(failed as f64)) } else { String::new() };
    let tokens = format!("{} weighted tokens", whole(progress.spent as f64));
    let least = if progress.uncounted_calls > 0 { "at least " } else { "" };
    let spent = match progress.money {
        _ if progress.spent == 0 => "nothing spent".to_owned(),
        _ if progress.scripted => "scripted, so nothing spent".to_owned(),
        Some(amount) => format!("spent {least}{} ({tokens})", progress.unit.amount(amount)),
        None => format!("spent {least}{tokens}"),
    };
    format!("{seal}; {} runs done{failures}{steps}; {spent}", out_of(finished, runs))
}

fn verdicts(progress: &Progress) -> Vec<String> {
    if progress.finished + progress.failed == 0 {
        return Vec::new();
    }
    let by_label = group_by(&progress.verdicts, |it| label(it));
    if progress.verdicts.len() > MOST_VERDICTS || (by_label.len() == 1 && progress.verdicts.len() > 1) {
        let counts = by_label.iter().map(|(label, all)| format!("{label} in {}", counted(all.len(), "comparison")));
        return vec![joined(counts, "; ")];
    }
    Vec::from_iter(
        progress.verdicts.iter().map(|it| format!("{} with {}, {}: {}", it.arm, it.actor, it.size, label(it))),
    )
}

/// Which arm is best, and which were stopped.
fn contest(Progress { rankings, verdicts, .. }: &Progress) -> Vec<String> {
    let rankings = rankings.iter().map(|it| format!("With {}, {}: {}", it.actor, it.size, ranking::sentence(it)));
    let faults = verdicts.iter().filter_map(|it| it.server_fault.as_ref()).map(not_working::sentence);
    rankings.chain(BTreeSet::from_iter(faults)).collect()
}

fn label(verdict: &VerdictStatus) -> String {
    let why = match (verdict.verdict, verdict.withheld) {
        (Some(it), _) => return format!("{}{}", it.label(), if verdict.exploratory { " (exploratory)" } else { "" }),
        (_, Some(WithheldReason::Scripted)) => "scripted",
        (_, Some(WithheldReason::ClosedBook | WithheldReason::Descriptive)) => "only described",
        (_, Some(WithheldReason::NotWorking)) => "its server is not working",
        (_, Some(WithheldReason::Incomplete)) => "runs are missing",
        (_, Some(WithheldReason::MostRunsHitLimit)) => "most runs hit a limit",
        (_, Some(WithheldReason::BaselineHardlyRight)) => "the baseline is hardly ever right",
        (_, Some(WithheldReason::ServerUnused)) => "its server was never used",
        _ => "the report says why",
    };
    format!("no verdict ({why})")
}
