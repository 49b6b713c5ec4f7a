//! Each verdict with all its grounds, and the rule that gave it.

use gvg_analysis::{Ranking, Verdict};

use super::sensitivity::verdict_sensitivity;
use super::{SectionWriter, heading, paragraph};
use crate::render::document::{Block, Fold, Part, TableBlock};
use crate::render::standings::settings;
use crate::render::table::Table;
use crate::wording::numbers::{percent, points};
use crate::wording::verdict::{self, VerdictReport};
use crate::wording::{Tone, phrases, ranking};

impl SectionWriter<'_> {
    pub(super) fn verdicts(&self) -> Vec<Block> {
        let (report, method) = (self.report, &self.report.method);
        let is_of_a_model = |(_, it): &(usize, &VerdictReport)| !it.figures.actor.scripted;
        let verdicts = Vec::from_iter(settings(report).into_iter().flat_map(|it| it.verdicts).filter(is_of_a_model));
        if verdicts.is_empty() {
            return Vec::from_iter(
                (!report.verdicts.is_empty()).then(|| paragraph(format!("There is no verdict. {}", phrases::SCRIPTED))),
            );
        }
        let rule = format!(
            "Each arm is compared with the baseline, {}. To be mounted, it must be shown to lower the bill, by an \
             estimated {} or more. It must also rule out a loss of {} points of accuracy, overall and on each kind of \
             work where it saves. {}",
            method.baseline,
            percent(method.decision.min_saving),
            points(method.decision.max_accuracy_loss),
            phrases::interval_level(method),
        );
        let fold = if verdicts.len() == 1 { Fold::Open } else { Fold::Closed };
        [paragraph(rule)].into_iter().chain(verdicts.into_iter().map(|(at, it)| self.verdict(at, it, fold))).collect()
    }

    /// A verdict that is withheld has no intervals.
    pub fn verdict_table(&self) -> TableBlock {
        let (report, names) = (self.report, &self.report.names);
        let rows = Vec::from_iter(report.verdicts.iter().map(|it| &it.figures));
        let table = Table::by_arm(&rows, |it| (&it.actor, &it.arm))
            .text(names.place_heading(), |it| names.place(it.size))
            .number(names.work.many(), |it| it.accuracy.questions)
            .text("change in the bill", |it| verdict::bill_in_figures(it))
            .text("accuracy, in points", |it| verdict::accuracy_in_figures(it))
            .text("verdict", |it| verdict::label(it.recommendation));
        let terms = format!(
            "The bill is the mean cost at the mix of kinds of work, against that of {}. {} \
             The verdicts' tests are corrected for their number by Holm's method, and the intervals are not.",
            report.method.baseline,
            phrases::interval_level(&report.method)
        );
        self.grouped_table(table, 2, &terms)
    }

    pub(super) fn rankings(&self) -> Vec<Block> {
        let of_ranking = |it: &Ranking| {
            let setting = self.report.names.heading(&it.actor, it.size).map(heading);
            setting.into_iter().chain([paragraph(ranking::sentence(it)), Block::List(ranking::detail(it))])
        };
        self.report.rankings.iter().flat_map(of_ranking).collect()
    }

    fn verdict(&self, at: usize, VerdictReport { figures, text, .. }: &VerdictReport, fold: Fold) -> Block {
        let Verdict { actor, arm, size, recommendation, .. } = figures;
        let facts = [
            ("Bill", text.cost.clone()),
            ("Accuracy", Vec::from_iter(text.accuracy.clone())),
            ("Break-even", Vec::from_iter(text.break_even.clone())),
            ("Rare expensive runs", Vec::from_iter(text.runaway.clone())),
            ("Repositories", Vec::from_iter(text.repositories.clone())),
            ("Stopping", Vec::from_iter(text.stopping.clone())),
            ("To settle it", Vec::from_iter(text.new_study.clone())),
            ("Sensitivity", verdict_sensitivity(self.report, at)),
        ];
        let facts = facts.into_iter().filter(|(_, sentences)| !sentences.is_empty());
        let facts = Vec::from_iter(facts.map(|(label, sentences)| (label.to_owned(), sentences)));
        let caveat = if figures.exploratory && recommendation.is_some() { " This verdict is exploratory." } else { "" };
        let mut blocks = vec![paragraph(format!("{}{caveat}", text.reason))];
        blocks.extend((!facts.is_empty()).then_some(Block::Facts(facts)));
        Block::Part(Part {
            title: format!("{arm}, for {}", self.report.names.setting(actor, *size)),
            badge: Some((verdict::label(*recommendation).to_owned(), Tone::of(*recommendation))),
            fold,
            blocks,
        })
    }
}
