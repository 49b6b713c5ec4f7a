//! How far each arm got with the functions that the real fixes changed.

use gvg_analysis::{Distance, Editing, FunctionProgress, Milestone};

use super::{NO_TEST, SectionWriter, paragraph};
use crate::Report;
use crate::render::document::Block;
use crate::render::table::Table;
use crate::wording::numbers::{counted, or_none, out_of, whole};

const TERMS: &str = "These are the functions that each task's real fix changed, counted once for each run. One was seen \
    when the model was shown the lines to change, edited when the agent first changed it, and fixed if the final patch \
    changes it and solves the task. Each cost is the median of the weighted prompt tokens (tokenEquiv) spent by then.";

impl SectionWriter<'_> {
    pub(super) fn editing(&self) -> Vec<Block> {
        let rows = rows(self.report, |distance| distance == Distance::All);
        let mut blocks = Vec::new();
        if !rows.is_empty() {
            let table = Table::by_arm(&rows, |(arm, _)| (&arm.actor, &arm.arm));
            blocks.extend([paragraph(TERMS), self.table(with_figures(table), NO_TEST)]);
        }
        let remarks = remarks(self.report);
        blocks.extend((!remarks.is_empty()).then_some(Block::List(remarks)));
        blocks
    }

    pub(super) fn editing_by_distance(&self) -> Vec<Block> {
        let rows = rows(self.report, |distance| distance != Distance::All);
        if rows.is_empty() {
            return Vec::new();
        }
        let table =
            Table::by_arm(&rows, |(arm, _)| (&arm.actor, &arm.arm)).text("distance", |(_, row)| distance(row.distance));
        let terms = format!("{TERMS} The distance is how many calls lead from a failing test to the function.");
        vec![paragraph(terms), self.table(with_figures(table), NO_TEST)]
    }
}

type Row<'a> = (&'a Editing, &'a FunctionProgress);

fn rows(report: &Report, is_wanted: fn(Distance) -> bool) -> Vec<Row<'_>> {
    let rows = report.editing.iter().flat_map(|arm| arm.functions.iter().map(move |row| (arm, row)));
    rows.filter(|(_, row)| is_wanted(row.distance)).collect()
}

fn with_figures<'t, 'a>(table: Table<'t, Row<'a>>) -> Table<'t, Row<'a>> {
    type Field = fn(&FunctionProgress) -> &Milestone;
    let milestones: [(_, _, Field); 3] = [
        ("seen", "cost to see", |it| &it.seen),
        ("edited", "to edit", |it| &it.edited),
        ("fixed", "to fix", |it| &it.fixed),
    ];
    milestones.into_iter().fold(table, |table, (name, cost, milestone)| {
        table
            .number(name, |(_, row)| out_of(milestone(row).count, row.functions))
            .number(cost, |(_, row)| or_none(milestone(row).median_cost, whole))
    })
}

fn distance(distance: Distance) -> &'static str {
    match distance {
        Distance::All => "all",
        Distance::One => "1 call",
        Distance::Two => "2 calls",
        Distance::ThreeOrMore => "3 or more",
        Distance::NoPath => "no path",
    }
}

pub(in crate::render) fn remarks(report: &Report) -> Vec<String> {
    let of_arm = |arm: &Editing| {
        let remarks = [
            (arm.passing_at_a_limit, "hit a limit with a patch that passes the tests. Such a run counts as wrong."),
            (arm.without_functions, "had a task whose real fix changed no existing function."),
        ];
        let remarks = remarks.into_iter().filter(|(runs, _)| *runs > 0);
        Vec::from_iter(remarks.map(|(runs, what)| {
            format!("{} in {}{} {what}", counted(runs, "run"), arm.arm, report.names.for_model(&arm.actor))
        }))
    };
    report.editing.iter().flat_map(of_arm).collect()
}
