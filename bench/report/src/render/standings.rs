//! Each arm's cost and accuracy beside the baseline's, as the first chart and the terminal show them.

use gvg_analysis::{KindResult, Recommendation, Verdict, group_by};

use crate::Report;
use crate::wording::decision::by_importance;
use crate::wording::numbers::{Rounding, rounded_percent, signed_percent, signed_points};
use crate::wording::verdict::{self, VerdictReport};
use crate::wording::{Tone, names};

/// The verdicts for one model on the repositories of one size.
pub(super) struct Setting<'a> {
    /// There is none if it is the study's only one.
    pub heading: Option<String>,
    /// Each with its place in the report. The best comes first.
    pub verdicts: Vec<(usize, &'a VerdictReport)>,
}

pub(super) struct Standing {
    pub arm: String,
    /// There is none for the baseline, or for a script.
    pub verdict: Option<&'static str>,
    pub tone: Tone,
    /// In the baseline's bills.
    pub cost: Option<Figure>,
    /// "−24%". It is empty for the baseline.
    pub change: String,
    pub accuracy: Option<Figure>,
}

pub(super) struct Figure {
    pub value: f64,
    /// Present if there is a verdict. The upper bound may be infinite.
    pub bounds: Option<[f64; 2]>,
    pub label: String,
}

/// The headline's setting comes first, if it has a verdict. The others follow by model and size.
pub(super) fn settings(report: &Report) -> Vec<Setting<'_>> {
    let ordered = Vec::from_iter(by_importance(report).into_iter().map(|at| (at, &report.verdicts[at])));
    let lead = ordered.first().map(|(_, it)| &it.figures).filter(|it| it.recommendation.is_some());
    let groups = group_by(ordered, |(_, VerdictReport { figures: it, .. })| {
        (lead.is_none_or(|lead| (&lead.actor, lead.size) != (&it.actor, it.size)), &it.actor, it.size)
    });
    let setting = |((_, actor, size), verdicts)| Setting { heading: report.names.heading(actor, size), verdicts };
    groups.into_iter().map(setting).collect()
}

fn at_the_mix(verdict: &Verdict, figure: fn(&KindResult) -> f64) -> f64 {
    verdict.kinds.iter().map(|kind| kind.share * figure(kind)).sum()
}

/// The baseline's bill and accuracy on the verdict's questions.
fn baseline_of(verdict: &Verdict) -> Option<(f64, f64)> {
    Some((verdict.bill.as_ref()?.baseline, at_the_mix(verdict, |kind| kind.baseline_accuracy)))
}

impl Setting<'_> {
    /// The verdict that has the most questions. A sequential study may stop an arm before the others.
    fn widest(&self) -> Option<&VerdictReport> {
        let measured = self.verdicts.iter().map(|(_, it)| *it).filter(|it| it.figures.bill.is_some());
        measured.rev().max_by_key(|it| it.figures.accuracy.questions)
    }

    /// Whether some arm was compared with the baseline on other questions than the rest.
    pub fn has_unequal_baselines(&self) -> bool {
        let widest = self.widest().and_then(|it| baseline_of(&it.figures));
        self.verdicts.iter().filter_map(|(_, it)| baseline_of(&it.figures)).any(|own| Some(own) != widest)
    }

    /// The baseline, then each arm. There are none if nothing was measured.
    pub fn standings(&self, report: &Report) -> Vec<Standing> {
        let Some((widest, (bill, accuracy))) = self.widest().and_then(|it| Some((it, baseline_of(&it.figures)?)))
        else {
            return Vec::new();
        };
        let baseline = Standing {
            arm: report.method.baseline.clone(),
            verdict: None,
            tone: Tone::Quiet,
            cost: Some(Figure { value: 1.0, bounds: None, label: widest.unit.for_a_batch(bill) }),
            change: String::new(),
            accuracy: Some(Figure { value: accuracy, bounds: None, label: rounded_percent(accuracy) }),
        };
        [baseline].into_iter().chain(self.verdicts.iter().map(|(_, it)| Standing::of(it, (bill, accuracy)))).collect()
    }

    /// The heading, or else the model.
    pub fn name(&self) -> String {
        self.heading.clone().unwrap_or_else(|| names::model(&self.verdicts[0].1.figures.actor))
    }
}

impl Standing {
    /// An arm whose own questions are not those of the `shown` baseline gets only its differences from the baseline, since
    /// its amounts could not be compared with the others.
    fn of(VerdictReport { figures: verdict, unit, .. }: &VerdictReport, shown: (f64, f64)) -> Self {
        let is_comparable = baseline_of(verdict) == Some(shown);
        let is_judged = verdict.recommendation.is_some();
        let cost = verdict.bill.as_ref().filter(|_| verdict.server_fault.is_none()).map(|bill| Figure {
            value: bill.ratio,
            bounds: is_judged.then_some([bill.low, bill.high.unwrap_or(f64::INFINITY)]),
            label: if is_comparable { unit.for_a_batch(bill.arm) } else { String::new() },
        });
        let beside_the_baseline = |difference: f64| (shown.1 + difference).clamp(0.0, 1.0);
        let accuracy = verdict.accuracy.difference.filter(|_| cost.is_some()).map(|difference| Figure {
            value: beside_the_baseline(difference),
            bounds: (verdict.accuracy.low.zip(verdict.accuracy.high).filter(|_| is_judged))
                .map(|(low, high)| [low, high].map(beside_the_baseline)),
            label: match is_comparable {
                true => rounded_percent(at_the_mix(verdict, |kind| kind.arm_accuracy)),
                false => format!("{} pt", signed_points((100.0 * difference).round() / 100.0)),
            },
        });
        let label = match verdict.recommendation {
            Some(Recommendation::MoreAccurate) => "more accurate",
            None if verdict.server_fault.is_some() => "not working",
            other => verdict::label(other),
        };
        Self {
            arm: verdict.arm.clone(),
            verdict: (!verdict.actor.scripted || verdict.server_fault.is_some()).then_some(label),
            tone: if verdict.actor.scripted && cost.is_some() { Tone::Plain } else { Tone::of(verdict.recommendation) },
            change: cost.as_ref().map(|it| signed_percent(it.value, Rounding::Nearest)).unwrap_or_default(),
            cost,
            accuracy,
        }
    }
}
