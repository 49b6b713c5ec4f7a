//! Why the arms cost what they did: by kind of work, and by where their tokens went.

use std::collections::BTreeSet;

use gvg_analysis::KindResult;
use gvg_session::Kind;

use super::{SectionWriter, paragraph, parts};
use crate::render::chart;
use crate::render::document::{Block, Fold, Part};
use crate::render::session::clipped;
use crate::render::standings::{Setting, settings};
use crate::render::table::Table;
use crate::wording::decision::by_importance;
use crate::wording::names::{self, Work};
use crate::wording::numbers::{NONE, Rounding, capitalised, rounded_percent, signed_percent};
use crate::wording::verdict::VerdictReport;
use crate::wording::{monthly, why};

const LONGEST_EXAMPLE: usize = 320;

impl SectionWriter<'_> {
    pub(super) fn why(&self) -> Vec<Block> {
        let report = self.report;
        let lead = by_importance(report).first().map(|&at| &report.verdicts[at]);
        let summary = lead.and_then(|lead| why::summary(report, &lead.figures)).map(Block::Lead);
        let parts = parts([
            ("What it is worth a month", Fold::Never, self.monthly()),
            ("By kind of work", Fold::Never, self.kinds(lead)),
            ("Where the tokens went", Fold::Never, Vec::from_iter(chart::tokens(report).map(Block::Chart))),
            ("Where each arm went wrong", Fold::Never, self.wrong_answers()),
            ("How far each arm got with the fixes", Fold::Never, self.editing()),
        ]);
        summary.into_iter().chain(parts).collect()
    }

    fn monthly(&self) -> Vec<Block> {
        let Some(usage) = &self.report.usage else { return Vec::new() };
        let facts = Vec::from_iter(by_importance(self.report).into_iter().filter_map(|at| {
            let worth = self.report.monthly(at)?;
            Some((monthly::subject(self.report, at), [&worth.detail[..], &worth.caveats].concat()))
        }));
        [paragraph(usage.notes.join(" "))]
            .into_iter()
            .chain((!facts.is_empty()).then_some(Block::Facts(facts)))
            .collect()
    }

    fn kinds(&self, lead: Option<&VerdictReport>) -> Vec<Block> {
        let settings = settings(self.report);
        let kinds = BTreeSet::from_iter(self.report.verdicts.iter().flat_map(|it| &it.figures.kinds).map(|it| it.kind));
        let cards = Vec::from_iter(kinds.into_iter().filter_map(|kind| self.kind(kind, &settings)));
        let break_even = lead.and_then(|VerdictReport { figures, text, .. }| {
            let (arm, scope) = (names::arm(&figures.arm), self.report.names.scope(&figures.actor, figures.size));
            Some(format!("So whether {arm} pays{scope} depends on your mix of work. {}", text.break_even.as_ref()?))
                .filter(|_| {
                    figures.kinds.iter().any(|it| it.arm < it.baseline)
                        && figures.kinds.iter().any(|it| it.arm >= it.baseline)
                })
        });
        (!cards.is_empty()).then_some(Block::Columns(cards)).into_iter().chain(break_even.map(paragraph)).collect()
    }

    fn kind(&self, kind: Kind, settings: &[Setting]) -> Option<Part> {
        let mut rows: Vec<(&Setting, &VerdictReport, &KindResult)> = Vec::new();
        for setting in settings {
            for (_, verdict) in &setting.verdicts {
                rows.extend(
                    verdict.figures.kinds.iter().filter(|it| it.kind == kind).map(|it| (setting, *verdict, it)),
                );
            }
        }
        let (work, is_grouped) = (Work::of([kind]), settings.len() > 1);
        let has_scripted_runs = rows.iter().any(|(_, verdict, _)| verdict.figures.actor.scripted);
        let table = Table { has_scripted_runs, ..Table::of(&rows) }
            .text("for", |(setting, ..)| setting.name())
            .only_if(is_grouped)
            .text("arm", |(_, verdict, _)| &verdict.figures.arm)
            .number("cost", |(_, verdict, it)| {
                format!("{} vs {}", verdict.unit.for_a_batch(it.arm), verdict.unit.for_a_batch(it.baseline))
            })
            .number("change", |(.., it)| match it.baseline > 0.0 {
                true => signed_percent(it.arm / it.baseline, Rounding::Nearest),
                false => NONE.to_owned(),
            })
            .number(work.success(), |(.., it)| {
                format!("{} vs {}", rounded_percent(it.arm_accuracy), rounded_percent(it.baseline_accuracy))
            });
        let amounts = why::amounts(rows.iter().map(|(_, verdict, _)| verdict.unit), work);
        let caption = format!("{amounts} Each figure is against {}'s, with no test.", self.report.method.baseline);
        let mut blocks = self.definition(kind);
        blocks.push(Block::Table(self.grouped_table(table, usize::from(is_grouped), &caption)));
        Part::of(capitalised(&names::kind(kind)), Fold::Never, blocks)
    }

    /// With an example from the study. Files of runs have only its name.
    fn definition(&self, kind: Kind) -> Vec<Block> {
        let (report, definition) = (self.report, why::definition(kind));
        let runs = report.all_runs.iter().filter(|run| run.kind == kind && run.result.is_ok());
        let asked = BTreeSet::from_iter(runs.map(|run| run.question.as_str()));
        match (report.tasks.iter().find(|task| asked.contains(task.id())), asked.first()) {
            (Some(task), _) => {
                // What follows is the same in all of a type.
                let start = match task.prompt().split_once("? ").filter(|_| kind != Kind::Edit) {
                    Some((question, _)) => format!("{question}?"),
                    None => Vec::from_iter(task.prompt().split("\n\n").take(2)).join("\n"),
                };
                vec![paragraph(format!("{definition} For example:")), Block::Quote(clipped(&start, LONGEST_EXAMPLE))]
            }
            (None, Some(id)) => vec![paragraph(format!("{definition} One of them is {id}."))],
            (None, None) => vec![paragraph(definition)],
        }
    }
}
