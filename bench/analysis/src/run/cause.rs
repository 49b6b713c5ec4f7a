//! Why an answer was wrong, from its grade and from what its record says of the search.

use gvg_session::ToolUse;
use gvg_study::Record;
use gvg_task::edit::PatchSummary;
use gvg_task::{FaultKind, Grade, Observation, Submission};
use serde::Serialize;

use super::graph_calls::is_graph_call;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    WrongLine,
    UncheckedGraph,
    Missed,
    NeverFound,
    BadArguments,
    LimitReached,
    ExtraItems,
    WrongOrder,
    NoPatch,
    NotTestable,
    BrokeTests,
    NeverSeen,
    LeftUnchanged,
    ChangedInVain,
    Unknown,
}

impl Cause {
    /// The first that fits, since a fact that is absent weighs more than one that is misplaced or added.
    pub fn of(record: &Record, grade: &Grade) -> Self {
        if let Some(Submission::Patch(patch)) = record.submission() {
            return Self::of_patch(patch, &record.observation, grade);
        }
        let has = |kind| grade.faults.iter().any(|fault| fault.kind == kind);
        let absent = grade.faults.iter().filter(|fault| fault.kind != FaultKind::WrongLine);
        let was_shown =
            |fact: &String| Some(record.observation.sightings.iter().find(|it| it.fact == *fact)?.result.is_some());
        let shown: Option<Vec<bool>> = absent.filter_map(|fault| fault.fact.as_ref()).map(was_shown).collect();
        match shown.as_deref() {
            Some([]) if has(FaultKind::WrongLine) => Self::WrongLine,
            Some([]) if has(FaultKind::Extra) || has(FaultKind::Unreadable) => Self::ExtraItems,
            Some([]) if has(FaultKind::WrongOrder) => Self::WrongOrder,
            None | Some([]) => Self::Unknown,
            Some(shown) if !shown.contains(&false) => Self::Missed,
            Some(_) if gave_up_on_a_tool(&record.tool_calls) => Self::BadArguments,
            Some(_) if ended_on_the_graph(record) => Self::UncheckedGraph,
            Some(_) => Self::NeverFound,
        }
    }

    fn of_patch(patch: &PatchSummary, Observation { targets, tests, .. }: &Observation, grade: &Grade) -> Self {
        let has = |kinds: &[FaultKind]| grade.faults.iter().any(|fault| kinds.contains(&fault.kind));
        let is_unbuilt = tests.as_ref().is_some_and(|run| run.has_lost_a_build(grade));
        if is_unbuilt || has(&[FaultKind::NotBuilt, FaultKind::TimedOut, FaultKind::NotApplied]) {
            Self::NotTestable
        } else if patch.files.is_empty() {
            Self::NoPatch
        } else if !has(&[FaultKind::StillFails]) {
            Self::BrokeTests
        } else if targets.iter().any(|target| target.seen_after.or(target.edited_after).is_none()) {
            Self::NeverSeen
        } else if targets.iter().any(|target| target.final_after.is_none()) {
            Self::LeftUnchanged
        } else {
            Self::ChangedInVain
        }
    }
}

/// Whether some tool's last call was refused.
fn gave_up_on_a_tool(calls: &[ToolUse]) -> bool {
    let last_calls = std::collections::BTreeMap::from_iter(calls.iter().map(|call| (&call.tool, call.is_error)));
    last_calls.values().any(|is_error| *is_error)
}

/// Whether the graph answered in the last turn that had a result, so that its answer was never followed up.
fn ended_on_the_graph(record: &Record) -> bool {
    let last_turn = record.tool_calls.iter().filter(|call| !call.is_error).map(|call| call.turn).max();
    record.tool_calls.iter().any(|call| Some(call.turn) == last_turn && is_graph_call(record, call))
}
