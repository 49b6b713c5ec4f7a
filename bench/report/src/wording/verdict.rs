//! A verdict in plain words.

use gvg_analysis::Recommendation::{DoNotMount, Inconclusive, MoreAccurate, Mount};
use gvg_analysis::{
    AccuracyEstimate, AccuracyFinding, Bill, BillUnit, Experiment, KindResult, MOST_QUESTIONS, Method, NewStudy,
    Obstacle, Recommendation, RunResult, SealedVerdict, Verdict,
};
use gvg_session::Kind;
use serde::Serialize;

use super::numbers::{counted, joined, percent, points, whole};
use super::{Label, bill, phrases, stopping};

/// What a study of these `runs` can speak for.
pub(crate) fn scope<'a>(runs: impl Iterator<Item = &'a RunResult> + Clone) -> &'static str {
    match [true, false].map(|edits| runs.clone().any(|run| (run.kind == Kind::Edit) == edits)) {
        [true, true] => "This covers questions about code and editing tasks on the named repositories.",
        [true, false] => "This covers editing tasks on the named repositories, judged by their tests.",
        [false, _] => "This covers questions about code on the named repositories, not editing tasks.",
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
}

impl VerdictReport {
    pub fn all(verdicts: Vec<Verdict>, experiment: &Experiment) -> Vec<Self> {
        let report = |(at, figures): (usize, Verdict)| {
            let (mut text, sealed) = (VerdictText::of(&figures, experiment), experiment.sealed_verdicts.get(at));
            text.reason.extend(sealed.and_then(under_sealed_keys));
            Self { figures, under_sealed_keys: sealed.copied(), text }
        };
        verdicts.into_iter().enumerate().map(report).collect()
    }
}

fn under_sealed_keys(sealed: &SealedVerdict) -> Option<String> {
    if !sealed.differs {
        return sealed.recommendation.map(|_| " The sealed keys give the same verdict as the amended ones.".to_owned());
    }
    let label = sealed.recommendation.map_or("no verdict", Label::label);
    Some(format!(" Under the sealed keys it is \"{label}\". An amendment changed that, so it is exploratory."))
}

/// A withheld verdict has only its `reason`, `stopping` and `scope`.
#[derive(Debug, Default, Serialize)]
pub(crate) struct VerdictText {
    pub reason: String,
    /// At the mix, then for each kind of question.
    pub cost: Vec<String>,
    pub accuracy: Option<String>,
    pub break_even: Option<String>,
    pub runaway: Option<String>,
    pub repositories: Option<String>,
    pub stopping: Option<String>,
    pub new_study: Option<String>,
    pub scope: &'static str,
}

impl VerdictText {
    fn of(verdict: &Verdict, experiment: &Experiment) -> Self {
        let (unit, method) = (verdict.bill.as_ref().map_or(BillUnit::default(), |bill| bill.unit), &experiment.method);
        let is_its_own = |run: &&RunResult| run.actor == verdict.actor && run.size == verdict.size;
        let scope = scope(experiment.runs.iter().filter(is_its_own));
        // Where it stopped was decided at the plan's own mix.
        let stopping = verdict.stopping.as_ref().filter(|it| it.questions > 0 && !experiment.explores_mix);
        let (goes_on, stopping) =
            (stopping.is_some_and(|it| it.end.is_none()), stopping.map(|it| stopping::sentence(it, unit)));
        let (Some(recommendation), Some(total)) = (verdict.recommendation, &verdict.bill) else {
            let label = || verdict.withheld.map_or("", Label::label).to_owned();
            let reason = verdict.server_fault.as_ref().map_or_else(label, super::not_working::sentence);
            return Self { reason, stopping, scope, ..Self::default() };
        };
        let whose = match (&method.mix, experiment.explores_mix) {
            (_, true) => "your exploratory",
            (Some(_), false) => "the plan's",
            (None, false) => "the study's own",
        };
        let reason = reason(recommendation, verdict, total, method);
        let kinds = verdict.kinds.iter().filter(|_| verdict.kinds.len() > 1).map(|kind| bill::of_kind(kind, unit));
        Self {
            reason: format!("{}, the bill {}. {reason}", bill::mix(&verdict.kinds, whose), bill::change(total)),
            cost: [bill::per_question(total)].into_iter().chain(kinds).collect(),
            accuracy: Some(accuracy(verdict, method)),
            break_even: verdict.break_even.as_ref().map(bill::break_even),
            runaway: verdict.runaway.as_ref().map(bill::runaway),
            repositories: verdict.repositories.as_ref().map(bill::repositories),
            stopping,
            new_study: verdict.new_study.as_ref().filter(|_| !goes_on).map(|study| new_study(study, verdict)),
            scope,
        }
    }
}

/// " on structural and exact questions", or nothing if no kind is such.
fn on_kinds(verdict: &Verdict, is_such: impl Fn(&KindResult) -> bool) -> Option<String> {
    let kinds = Vec::from_iter(verdict.kinds.iter().filter(|kind| is_such(kind)).map(|it| it.kind));
    (!kinds.is_empty()).then(|| format!(" on {} questions", joined(kinds, " and ")))
}

/// What follows the sentence about the bill.
fn reason(recommendation: Recommendation, verdict: &Verdict, total: &Bill, method: &Method) -> String {
    let (asked, margin) = (percent(method.decision.min_saving), points(method.decision.max_accuracy_loss));
    let gain = format!("It is more accurate, by {}", phrases::accuracy_in_points(&verdict.accuracy));
    let is_better = verdict.accuracy.finding == AccuracyFinding::Better;
    let loses =
        on_kinds(verdict, |kind| kind.accuracy.finding == AccuracyFinding::Worse)
            .or((verdict.accuracy.finding == AccuracyFinding::Worse).then(String::new));
    let is_unproven = |accuracy: &AccuracyEstimate| accuracy.finding.suffices() != Some(true);
    let may_lose = on_kinds(verdict, |kind| kind.may_lose).or(is_unproven(&verdict.accuracy).then(String::new));
    let saves_enough = total.ratio <= method.decision.worthwhile_ratio();
    match (recommendation, verdict.obstacle) {
        (Mount, _) => {
            let overall = if is_better { gain } else { format!("A loss of {margin} points of accuracy is ruled out") };
            let open = on_kinds(verdict, |kind| is_unproven(&kind.accuracy))
                .map(|kinds| format!(" That is at this mix: a loss of {margin} points{kinds} alone is not ruled out."));
            format!("{overall}.{}", open.unwrap_or_default())
        }
        (MoreAccurate, _) => match verdict.price_of_right_answer {
            Some(price) => {
                format!("{gain}. Each further right answer costs about {}.", bill::amount(price, total.unit))
            }
            None => format!("{gain}."),
        },
        (DoNotMount, _) => match loses {
            Some(kinds) => format!("It loses more than {margin} points of accuracy{kinds}."),
            None => format!("It does not save the {asked} that would be worth having."),
        },
        (Inconclusive, Some(Obstacle::Repositories)) => {
            "That does not hold from one repository to the next: measure each by itself.".to_owned()
        }
        (Inconclusive, Some(Obstacle::Family)) => {
            "By itself that would settle it, but not as one of this study's several verdicts.".to_owned()
        }
        (Inconclusive, None) => match may_lose {
            Some(kinds) if saves_enough && total.high.is_some_and(|high| high < 1.0) => {
                format!("A loss of {margin} points of accuracy is not ruled out{kinds}.")
            }
            _ if total.low > method.decision.worthwhile_ratio() => {
                format!("It does not save the {asked} asked for, but it may be much more accurate.")
            }
            _ => format!("A saving of {asked} is neither shown nor ruled out."),
        },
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
    let figures = |it: &AccuracyEstimate| {
        format!("{} over {}", phrases::accuracy_in_points(it), counted(it.questions, "question"))
    };
    let kinds = verdict.kinds.iter().filter(|_| verdict.kinds.len() > 1);
    let kinds = String::from_iter(kinds.map(|it| format!(" On {} ones: {}.", it.kind, figures(&it.accuracy))));
    format!("{finding}: {}.{kinds}", figures(&verdict.accuracy))
}

fn new_study(NewStudy { towards, questions, limited_by }: &NewStudy, verdict: &Verdict) -> String {
    match questions {
        Some(questions) => format!(
            "A new study of about {} would settle it as \"{}\", if the truth is as seen here; {limited_by} sets that \
             size. Draw its questions anew, and let it alone decide: adding to this one and looking again raises the \
             chance of a false verdict.",
            counted(*questions, "question"),
            towards.label()
        ),
        None if verdict.kinds.iter().any(|kind| kind.accuracy.questions < 2) => {
            "There are too few questions here to size a new study.".to_owned()
        }
        None => format!(
            "If the truth is as seen here, even {} questions would not settle it, because of {limited_by}.",
            whole(MOST_QUESTIONS as f64)
        ),
    }
}
