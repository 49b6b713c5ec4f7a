//! A verdict in full: its grounds, and what it may have missed. `decision` has the short form.

use gvg_analysis::Recommendation::{DoNotMount, Inconclusive, MoreAccurate, Mount};
use gvg_analysis::{
    AccuracyEstimate, AccuracyFinding, Bill, BillUnit, Experiment, KindResult, MOST_QUESTIONS, Method, NewStudy,
    Obstacle, Recommendation, RunResult, SealedVerdict, Verdict,
};
use gvg_study::Metric;
use serde::Serialize;

use super::money::Unit;
use super::names::{self, Work};
use super::numbers::{NONE, Rounding, capitalised, listed, or_none, percent, points, signed_percent, signed_points};
use super::{Label, bill, not_working, phrases, stopping, withheld};

/// What a study of this `work` can speak for.
pub(crate) fn scope(work: Work) -> &'static str {
    match work {
        Work::Both => "This covers questions about code and editing tasks.",
        Work::Tasks => "This covers editing tasks, judged by their tests.",
        Work::Questions => "This covers questions about code, not editing tasks.",
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct VerdictReport {
    #[serde(flatten)]
    pub figures: Verdict,
    /// Present if keys were amended after the runs began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under_sealed_keys: Option<SealedVerdict>,
    pub text: VerdictText,
    #[serde(skip)]
    pub unit: Unit,
}

impl VerdictReport {
    pub fn all(verdicts: Vec<Verdict>, experiment: &Experiment) -> Vec<Self> {
        let report = |(at, figures): (usize, Verdict)| {
            let unit = figures.bill.as_ref().map_or(BillUnit::default(), |bill| bill.unit);
            let unit = Unit::of(unit, experiment.plan, &figures.actor.model);
            let (mut text, sealed) = (VerdictText::of(&figures, unit, experiment), experiment.sealed_verdicts.get(at));
            text.reason.extend(sealed.and_then(under_sealed_keys).map(|sentence| format!(" {sentence}")));
            Self { figures, under_sealed_keys: sealed.copied(), text, unit }
        };
        verdicts.into_iter().enumerate().map(report).collect()
    }
}

pub(crate) fn label(recommendation: Option<Recommendation>) -> &'static str {
    recommendation.map_or("no verdict", Label::label)
}

/// For a table. Without a verdict there is no interval.
pub(crate) fn bill_in_figures(verdict: &Verdict) -> String {
    match verdict.bill.as_ref().filter(|_| verdict.server_fault.is_none()) {
        Some(total) if verdict.recommendation.is_some() => bill::change_in_figures(total),
        Some(total) => signed_percent(total.ratio, Rounding::Nearest),
        None => NONE.to_owned(),
    }
}

pub(crate) fn accuracy_in_figures(verdict: &Verdict) -> String {
    match verdict.recommendation {
        Some(_) => phrases::accuracy(&verdict.accuracy),
        None => or_none(verdict.accuracy.difference.filter(|_| verdict.server_fault.is_none()), signed_points),
    }
}

pub(crate) fn under_sealed_keys(sealed: &SealedVerdict) -> Option<String> {
    if !sealed.differs {
        return sealed.recommendation.map(|_| "The sealed keys give the same verdict as the amended ones.".to_owned());
    }
    let label = label(sealed.recommendation);
    Some(format!("Under the sealed keys it is \"{label}\". An amendment changed that, so it is exploratory."))
}

/// A withheld verdict has only its `reason`, `stopping` and `scope`.
#[derive(Debug, Default, Serialize)]
pub(crate) struct VerdictText {
    pub reason: String,
    /// At the mix, then for each kind of work.
    pub cost: Vec<String>,
    pub accuracy: Option<String>,
    pub break_even: Option<String>,
    pub runaway: Option<String>,
    pub repositories: Option<String>,
    pub stopping: Option<String>,
    pub new_study: Option<String>,
    pub scope: &'static str,
    /// "at the plan's mix of …", or "on editing tasks".
    #[serde(skip)]
    pub mix: String,
}

impl VerdictText {
    fn of(verdict: &Verdict, unit: Unit, experiment: &Experiment) -> Self {
        let is_its_own = |run: &&RunResult| run.actor == verdict.actor && run.size == verdict.size;
        let work = Work::of(experiment.runs.iter().filter(is_its_own).map(|run| run.kind));
        let (method, scope, mix) = (&experiment.method, scope(work), mix(verdict, experiment));
        // Where it stopped was decided at the plan's own mix.
        let stopping = verdict.stopping.as_ref().filter(|it| it.questions > 0 && !experiment.explores_mix);
        let goes_on = stopping.is_some_and(|it| it.end.is_none());
        let stopping = stopping.map(|it| stopping::sentence(it, unit, work));
        let (Some(recommendation), Some(total)) = (verdict.recommendation, &verdict.bill) else {
            let reason = verdict.withheld.map(|reason| {
                let remedy = withheld::remedy(reason).map(|remedy| format!(" {remedy}")).unwrap_or_default();
                format!("There is no verdict, because {}.{remedy}", withheld::cause(reason))
            });
            let reason = verdict.server_fault.as_ref().map(not_working::sentence).or(reason);
            return Self { reason: reason.unwrap_or_default(), stopping, scope, mix, ..Self::default() };
        };
        let reason = reason(recommendation, verdict, total, unit, method);
        let kinds = verdict.kinds.iter().filter(|_| verdict.kinds.len() > 1).map(|kind| bill::of_kind(kind, unit));
        Self {
            reason: format!("{}, the bill {}. {reason}", capitalised(&mix), bill::change(total)),
            cost: [bill::per_question(total, unit, Work::behind(verdict))].into_iter().chain(kinds).collect(),
            accuracy: Some(accuracy(verdict, method)),
            break_even: verdict.break_even.as_ref().map(bill::break_even),
            runaway: verdict.runaway.as_ref().map(bill::runaway),
            repositories: verdict.repositories.as_ref().map(bill::repositories),
            stopping,
            new_study: verdict.new_study.as_ref().filter(|_| !goes_on).map(|study| new_study(study, verdict)),
            scope,
            mix,
        }
    }
}

fn mix(verdict: &Verdict, experiment: &Experiment) -> String {
    let whose = match (&experiment.method.mix, experiment.explores_mix) {
        (_, true) => "your exploratory",
        (Some(_), false) => "the plan's",
        (None, false) => "the study's own",
    };
    match &verdict.kinds[..] {
        [only] => format!("on {}", names::kind(only.kind)),
        kinds => format!("at {whose} mix of {}", bill::shares(kinds)),
    }
}

/// " on structural questions and editing tasks", or nothing if no kind is such.
fn on_kinds(verdict: &Verdict, is_such: impl Fn(&KindResult) -> bool) -> Option<String> {
    let kinds = Vec::from_iter(verdict.kinds.iter().filter(|kind| is_such(kind)).map(|it| names::kind(it.kind)));
    (!kinds.is_empty()).then(|| format!(" on {}", listed(kinds)))
}

fn is_unproven(accuracy: &AccuracyEstimate) -> bool {
    accuracy.finding.suffices() != Some(true)
}

/// Where a loss beyond the margin is shown: on some kinds, or overall, which is an empty text.
pub(super) fn where_it_loses(verdict: &Verdict) -> Option<String> {
    let is_worse = |accuracy: &AccuracyEstimate| accuracy.finding == AccuracyFinding::Worse;
    on_kinds(verdict, |kind| is_worse(&kind.accuracy)).or(is_worse(&verdict.accuracy).then(String::new))
}

/// The same for a loss that is not ruled out, if nothing else stands in the way of "mount".
pub(super) fn where_it_may_lose(verdict: &Verdict, total: &Bill, method: &Method) -> Option<String> {
    let saves = total.ratio <= method.decision.worthwhile_ratio() && total.high.is_some_and(|high| high < 1.0);
    on_kinds(verdict, |kind| kind.may_lose).or(is_unproven(&verdict.accuracy).then(String::new)).filter(|_| saves)
}

/// What "mount" leaves open.
pub(super) fn open_kinds(verdict: &Verdict, method: &Method) -> Option<String> {
    let (kinds, margin) = (on_kinds(verdict, |kind| is_unproven(&kind.accuracy))?, method.decision.max_accuracy_loss);
    Some(format!("A loss of {} points{kinds} alone is not ruled out.", points(margin)))
}

pub(super) const FAMILY: &str =
    "Alone, that would settle it, but a study that makes several comparisons needs stronger evidence for each.";

/// What follows the sentence about the bill.
fn reason(recommendation: Recommendation, verdict: &Verdict, total: &Bill, unit: Unit, method: &Method) -> String {
    let (asked, margin) = (percent(method.decision.min_saving), points(method.decision.max_accuracy_loss));
    let gain = format!("It is more accurate, by {}.", phrases::accuracy_in_points(&verdict.accuracy));
    let and = |first: String, second: Option<String>| second.map_or(first.clone(), |it| format!("{first} {it}"));
    match (recommendation, verdict.obstacle) {
        (Mount, _) => {
            let is_better = verdict.accuracy.finding == AccuracyFinding::Better;
            let overall = if is_better { gain } else { format!("A loss of {margin} points of accuracy is ruled out.") };
            and(overall, open_kinds(verdict, method))
        }
        (MoreAccurate, _) => {
            let price = verdict.price_of_right_answer.map(|price| unit.amount(price));
            and(gain, price.map(|price| format!("Each further {} costs about {price}.", success(verdict))))
        }
        (DoNotMount, _) => match where_it_loses(verdict) {
            Some(kinds) => format!("It loses more than {margin} points of accuracy{kinds}."),
            None => format!("It does not save the {asked} that would be worth having."),
        },
        (Inconclusive, Some(Obstacle::Repositories)) => {
            "That does not hold from one repository to the next, so measure each by itself.".to_owned()
        }
        (Inconclusive, Some(Obstacle::Family)) => FAMILY.to_owned(),
        (Inconclusive, None) => match where_it_may_lose(verdict, total, method) {
            Some(kinds) => format!("A loss of {margin} points of accuracy is not ruled out{kinds}."),
            None if total.low > method.decision.worthwhile_ratio() => {
                format!("It does not save the {asked} that would be worth having, but it may be much more accurate.")
            }
            None => format!("A saving of {asked} is neither shown nor ruled out."),
        },
    }
}

pub(super) fn success(verdict: &Verdict) -> &'static str {
    match Work::behind(verdict) {
        Work::Questions => "right answer",
        Work::Tasks => "solved task",
        Work::Both => "right answer or solved task",
    }
}

fn accuracy(verdict: &Verdict, method: &Method) -> String {
    let margin = points(method.decision.max_accuracy_loss);
    let finding = match verdict.accuracy.finding {
        AccuracyFinding::Better => "It is more accurate".to_owned(),
        AccuracyFinding::NoWorse => format!("A loss of {margin} points is ruled out"),
        AccuracyFinding::Worse => format!("It loses more than {margin} points"),
        AccuracyFinding::Open => format!("A loss of {margin} points is not ruled out"),
    };
    let figures = |it: &AccuracyEstimate, work: Work| {
        format!("{} over {}", phrases::accuracy_in_points(it), work.counted(it.questions))
    };
    let of_kind =
        |it: &KindResult| format!(" On {} it is {}.", names::kind(it.kind), figures(&it.accuracy, Work::of([it.kind])));
    let kinds = String::from_iter(verdict.kinds.iter().filter(|_| verdict.kinds.len() > 1).map(of_kind));
    format!("{finding}: the difference is {}.{kinds}", figures(&verdict.accuracy, Work::behind(verdict)))
}

/// What it would take, in one sentence.
pub(super) fn size_of_new_study(NewStudy { towards, questions, .. }: &NewStudy, verdict: &Verdict) -> String {
    let work = Work::behind(verdict);
    match questions {
        Some(count) => format!(
            "If these figures hold, a new study of about {} would say \"{}\".",
            work.counted(*count),
            towards.label()
        ),
        None if verdict.kinds.iter().any(|kind| kind.accuracy.questions < 2) => {
            format!("There are too few {} here to tell how many would settle it.", work.many())
        }
        None => format!("If these figures hold, even {} would not settle it.", work.counted(MOST_QUESTIONS)),
    }
}

fn new_study(study: &NewStudy, verdict: &Verdict) -> String {
    let size = size_of_new_study(study, verdict);
    if study.questions.is_none() {
        return size;
    }
    format!(
        "{size} It takes that many to be sure of {}. Generate new ones, and let that study decide alone: adding to \
         this one and looking again makes a false verdict more likely.",
        if study.limited_by == Metric::Cost { "the bill" } else { "the accuracy" }
    )
}
