//! Where each arm went wrong.

use std::collections::BTreeSet;

use gvg_analysis::{Cause, RunCounts, WrongAnswers};

use super::{NO_TEST, SectionWriter, paragraph};
use crate::render::document::Block;
use crate::render::table::Table;
use crate::wording::Label;
use crate::wording::numbers::{NONE, capitalised, out_of};

/// An arm's runs, one cause if any went wrong, and how many had it.
type Row<'a> = (&'a RunCounts, Option<(&'a WrongAnswers, Cause)>, usize);

impl SectionWriter<'_> {
    pub(super) fn wrong_answers(&self) -> Vec<Block> {
        let report = self.report;
        if report.wrong_answers.is_empty() {
            return Vec::from_iter((report.runs_used > 0).then(|| paragraph("No run went wrong.")));
        }
        let causes = BTreeSet::from_iter(report.wrong_answers.iter().flat_map(|arm| arm.causes.keys().copied()));
        let has_causes = causes.iter().any(|cause| *cause != Cause::Unknown);
        let mut rows: Vec<Row> = Vec::new();
        for runs in report.runs.iter().filter(|it| it.used > 0) {
            let Some(wrong) = report.wrong_answers.iter().find(|it| (&it.actor, &it.arm) == (&runs.actor, &runs.arm))
            else {
                rows.push((runs, None, 0));
                continue;
            };
            let mut counts = Vec::from_iter(&wrong.causes);
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            rows.extend(counts.into_iter().map(|(cause, count)| (runs, Some((wrong, *cause)), *count)));
        }
        let example = |wrong: &WrongAnswers, cause| wrong.examples.get(&cause).map(|id| format!("`gvg show {id}`"));
        let has_several_models = report.names.actors().len() > 1;
        let mut table = Table::by_arm(&rows, |(runs, ..)| (&runs.actor, &runs.arm))
            .number("wrong runs", |(runs, _, count)| out_of(*count, runs.used))
            .text("cause", |(_, found, _)| found.map_or(NONE, |(_, cause)| cause.label()))
            .only_if(has_causes)
            .text("example", |(_, found, _)| found.and_then(|(wrong, cause)| example(wrong, cause)).unwrap_or_default())
            .only_if(report.wrong_answers.iter().any(|it| !it.examples.is_empty()));
        if !has_several_models {
            table.columns.remove(0);
        }
        let table = Block::Table(self.grouped_table(table, usize::from(has_several_models && has_causes), NO_TEST));
        if !has_causes {
            return vec![paragraph(format!("No cause is known. {}", advice(Cause::Unknown))), table];
        }
        vec![
            paragraph("Each wrong run is given one cause, from its grade and from what the tools had shown."),
            table,
            Block::Facts(causes.iter().map(|it| (capitalised(it.label()), vec![advice(*it).to_owned()])).collect()),
        ]
    }
}

/// What to look at next.
fn advice(cause: Cause) -> &'static str {
    match cause {
        Cause::WrongLine => "Check that the tools print line numbers, and no other number that looks like one.",
        Cause::UncheckedGraph => "Look for a gap in the graph, or have the routing rule ask for a text search too.",
        Cause::Missed => "The tools found it. See whether their results are too long, or try a stronger model.",
        Cause::NeverFound => "No tool's result contained it. See where the search went wrong, and check the key.",
        Cause::BadArguments => "Read the tool's description and its error, and see whether they could be clearer.",
        Cause::LimitReached => "Raise the plan's limits, if your users would wait that long.",
        Cause::ExtraItems => "Look for other symbols of the same name, and check that the key is complete.",
        Cause::WrongOrder => "The calls are right. Check that the prompt asks for their order.",
        Cause::NoPatch => "Read the last reply. The agent may have given up, or only described its fix.",
        Cause::NotTestable => "See whether the agent ran the tests before it stopped.",
        Cause::BrokeTests => {
            "The failing tests now pass. See whether the agent looked at the callers of what it changed."
        }
        Cause::NeverSeen => "The search did not reach the code. This is where a graph could help.",
        Cause::LeftUnchanged => "The tools found the code. Try a stronger model.",
        Cause::ChangedInVain => "The search was not the problem. Try a stronger model, or check the task's statement.",
        Cause::Unknown => "The runs do not record what the model was shown, or their key has changed since.",
    }
}
