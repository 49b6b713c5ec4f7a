//! The first screen: what to do, in one sentence, and the few things that must be read with it.

use gvg_analysis::Recommendation::{DoNotMount, Inconclusive, MoreAccurate, Mount};
use gvg_analysis::{AccuracyEstimate, Bill, End, Method, Obstacle, RunResult, Verdict, WithheldReason, group_by};
use serde::Serialize;

use super::money::Unit;
use super::names::{self, Work};
use super::numbers::{
    Rounding, capitalised, counted, joined, listed, out_of, percent, percent_from_one, points, whole, whole_points,
};
use super::verdict::{self, VerdictReport};
use super::{Tone, bill, caveats, ranking, withheld};
use crate::Report;

/// More verdicts than this beside the first are counted, and left to the chart.
const MOST_OTHERS: usize = 3;

#[derive(Serialize)]
pub(crate) struct Decision {
    pub headline: Headline,
    /// What may make the headline wrong.
    pub warnings: Vec<String>,
    pub money: Option<String>,
    /// What to do next, or what it would take.
    pub next: Option<String>,
    /// Where the headline's arm stands among the others.
    pub standing: Option<String>,
    /// The study's other verdicts.
    pub others: Vec<String>,
    /// Other arms whose server is not working.
    pub stopped: Vec<String>,
    /// What the headline holds for.
    pub conditions: Vec<String>,
}

/// One sentence in two parts: "`action`: `reason`."
#[derive(Serialize)]
pub(crate) struct Headline {
    pub action: String,
    pub reason: String,
    pub tone: Tone,
}

impl Headline {
    pub fn sentence(&self) -> String {
        format!("{}: {}.", self.action, self.reason)
    }
}

impl Decision {
    pub fn of(report: &Report) -> Self {
        let order = by_importance(report);
        let Some((&lead, others)) = order.split_first() else { return Self::without_verdicts(report) };
        let first = &report.verdicts[lead];
        let such = |is_such: fn(&Verdict) -> bool| {
            Vec::from_iter(others.iter().copied().filter(|&at| is_such(&report.verdicts[at].figures)))
        };
        let stopped = such(|it| it.server_fault.is_some()).into_iter().map(|at| stopped_arm(report, at));
        let others = such(|it| !it.actor.scripted && it.server_fault.is_none());
        let mut warnings = Vec::new();
        for &at in order.iter().filter(|&&at| at == lead || is_settled(&report.verdicts[at].figures)) {
            let new = Vec::from_iter(caveats::warnings(report, at).into_iter().filter(|it| !warnings.contains(it)));
            warnings.extend(new);
        }
        Self {
            headline: headline(report, lead),
            warnings,
            money: report.monthly(lead).map(|it| it.headline.clone()).or_else(|| money(report, first)),
            next: next(report, first),
            standing: standing(report, lead, &others),
            others: other_verdicts(report, &others),
            stopped: stopped.collect(),
            conditions: caveats::conditions(report, lead),
        }
    }

    /// As when only the baseline was run, or only questions that have no right answer were asked.
    fn without_verdicts(report: &Report) -> Self {
        let reason = format!("no arm was compared with {} on work that can be graded", report.method.baseline);
        Self {
            headline: Headline { action: "There is nothing to decide".to_owned(), reason, tone: Tone::Quiet },
            warnings: Vec::new(),
            money: None,
            next: None,
            standing: None,
            others: Vec::new(),
            stopped: Vec::new(),
            conditions: Vec::new(),
        }
    }
}

fn is_settled(verdict: &Verdict) -> bool {
    verdict.recommendation.is_some_and(|it| it != Inconclusive)
}

/// The places of the report's verdicts. What can be mounted comes first, and then what may yet be.
pub(crate) fn by_importance(report: &Report) -> Vec<usize> {
    let rank = |verdict: &Verdict| match (verdict.recommendation, verdict.withheld) {
        (Some(Mount), _) => 0,
        (Some(MoreAccurate), _) => 1,
        (Some(Inconclusive), _) if verdict.bill.as_ref().and_then(|it| it.high).is_some_and(|high| high < 1.0) => 2,
        (Some(Inconclusive), _) if verdict.new_study.as_ref().is_some_and(|it| it.towards != DoNotMount) => 3,
        (Some(Inconclusive), _) => 4,
        (Some(DoNotMount), _) => 5,
        (None, Some(WithheldReason::Scripted)) => 7,
        (None, Some(WithheldReason::ClosedBook | WithheldReason::Descriptive)) => 8,
        (None, _) => 6,
    };
    let ratio = |verdict: &Verdict| verdict.recommendation.and(verdict.bill.as_ref()).map_or(0.0, |bill| bill.ratio);
    let place = |verdict: &Verdict| {
        let mut arms = report.ranking_of(verdict)?.arms.iter().filter(|it| it.arm != report.method.baseline);
        arms.position(|it| it.arm == verdict.arm)
    };
    let key = |verdict| (rank(verdict), place(verdict).unwrap_or(0));
    let mut order = Vec::from_iter(0..report.verdicts.len());
    order.sort_by(|&a, &b| {
        let [a, b] = [a, b].map(|at| &report.verdicts[at].figures);
        key(a).cmp(&key(b)).then(ratio(a).total_cmp(&ratio(b)))
    });
    order
}

fn headline(report: &Report, at: usize) -> Headline {
    let verdict = &report.verdicts[at].figures;
    let (Some(recommendation), Some(total)) = (verdict.recommendation, &verdict.bill) else {
        return without_a_verdict(report, verdict);
    };
    let (arm, method) = (names::arm(&verdict.arm), &report.method);
    let scope = report.names.scope(&verdict.actor, verdict.size);
    let is_in_doubt = is_settled(verdict) && !caveats::warnings(report, at).is_empty();
    let action = match (recommendation, is_in_doubt) {
        (Mount, false) => format!("Mount {arm}{scope}"),
        (MoreAccurate, false) => format!("Mount {arm}{scope} only for its accuracy"),
        (Mount | MoreAccurate, true) => format!("Read the warning before you mount {arm}{scope}"),
        (DoNotMount, false) => format!("Do not mount {arm}{scope}"),
        (DoNotMount, true) => format!("Read the warning before you turn down {arm}{scope}"),
        (Inconclusive, _) => format!("It is too early to decide on {arm}"),
    };
    let change = bill::change(total);
    let reason = match recommendation {
        Mount => format!("the bill {change}, {}", accuracy_of_a_saving(&verdict.accuracy)),
        MoreAccurate => format!("{}, and the bill {change}", gain(&verdict.accuracy)),
        DoNotMount => against(verdict, total, method),
        Inconclusive if scope.is_empty() => in_doubt(verdict, total, method),
        Inconclusive => format!("{}, {}", scope.trim_start(), in_doubt(verdict, total, method)),
    };
    Headline { action, reason, tone: if is_in_doubt { Tone::Warning } else { Tone::of(Some(recommendation)) } }
}

/// The rule allows a loss within its margin, so "no loss" is said only where none is shown.
fn accuracy_of_a_saving(accuracy: &AccuracyEstimate) -> String {
    match accuracy.low.unwrap_or(-1.0) {
        0.0.. => "with no loss of accuracy".to_owned(),
        low if accuracy.high.is_some_and(|high| high < 0.0) => {
            format!("and accuracy falls too, by {} at most", whole_points(low, Rounding::Down))
        }
        low => format!("and accuracy is at worst {} lower", whole_points(low, Rounding::Down)),
    }
}

fn gain(accuracy: &AccuracyEstimate) -> String {
    let [low, estimate, high] = [accuracy.low, accuracy.difference, accuracy.high].map(Option::unwrap_or_default);
    let (least, most) = (whole((100.0 * low).floor()), whole((100.0 * high).ceil()));
    format!("accuracy rises {}, between {least} and {most}", whole_points(estimate, Rounding::Nearest))
}

fn against(verdict: &Verdict, total: &Bill, method: &Method) -> String {
    match verdict::where_it_loses(verdict) {
        Some(kinds) => {
            format!("it loses more than {} points of accuracy{kinds}", points(method.decision.max_accuracy_loss))
        }
        None if total.low >= 1.0 => format!("the bill {}", bill::change(total)),
        None => format!(
            "the bill {}, and a saving of {} is ruled out",
            bill::movement(total.ratio),
            percent(method.decision.min_saving)
        ),
    }
}

fn in_doubt(verdict: &Verdict, total: &Bill, method: &Method) -> String {
    let margin = points(method.decision.max_accuracy_loss);
    let is_bounded = total.low >= 1.0 || total.high.is_some_and(|high| high <= 1.0);
    let but = match (verdict.obstacle, verdict::where_it_may_lose(verdict, total, method)) {
        (Some(Obstacle::Repositories), _) => ", but the repositories disagree".to_owned(),
        (Some(Obstacle::Family), _) => String::new(),
        (None, Some(kinds)) => format!(", but it may lose {margin} points of accuracy or more{kinds}"),
        (None, None) if total.low > method.decision.worthwhile_ratio() => {
            format!(", {} it may be much more accurate", if is_bounded { "but" } else { "and" })
        }
        (None, None) if is_bounded && total.ratio < 1.0 => {
            format!(", which may be less than the {} worth having", percent(method.decision.min_saving))
        }
        (None, None) => String::new(),
    };
    format!("the bill {}{but}", bill::change(total))
}

fn without_a_verdict(report: &Report, verdict: &Verdict) -> Headline {
    let (arm, scope) = (names::arm(&verdict.arm), report.names.scope(&verdict.actor, verdict.size));
    let why = verdict.withheld.unwrap_or(WithheldReason::Incomplete);
    let (action, reason) = match why {
        WithheldReason::Scripted => ("No model was measured".to_owned(), scripted_costs(report)),
        WithheldReason::Incomplete => {
            (format!("There is no verdict on {arm}{scope} yet"), missing_runs(report, verdict))
        }
        _ => (format!("There is no verdict on {arm}{scope}"), withheld::cause(why).to_owned()),
    };
    Headline { action, reason, tone: Tone::Quiet }
}

/// "with a script in its place, the graph costs 28% to 41% less than grep". It gives no advice.
fn scripted_costs(report: &Report) -> String {
    let scripted = report.verdicts.iter().map(|it| &it.figures).filter(|it| it.actor.scripted);
    let by_arm = group_by(scripted.filter_map(|it| Some((&it.arm, it.bill.as_ref()?.ratio))), |(arm, _)| *arm);
    if by_arm.is_empty() || by_arm.len() > MOST_OTHERS {
        return withheld::cause(WithheldReason::Scripted).to_owned();
    }
    let costs = by_arm.iter().enumerate().map(|(place, (arm, ratios))| {
        let ratios = || ratios.iter().map(|(_, ratio)| *ratio);
        let range = range_of_costs(ratios().fold(f64::MAX, f64::min), ratios().fold(0.0, f64::max));
        match place {
            0 => format!("{} costs {range} than {}", names::arm(arm), report.method.baseline),
            _ => format!("{} {range}", names::arm(arm)),
        }
    });
    format!("with a script in its place, {}", listed(costs))
}

fn range_of_costs(low: f64, high: f64) -> String {
    let [least, most] = [low, high].map(|ratio| percent_from_one(ratio, Rounding::Nearest));
    match (low < 1.0, high < 1.0) {
        (true, false) => format!("from {least} less to {most} more"),
        (is_less, _) if least == most => format!("{least} {}", if is_less { "less" } else { "more" }),
        (true, true) => format!("{most} to {least} less"),
        (false, _) => format!("{least} to {most} more"),
    }
}

fn missing_runs(report: &Report, verdict: &Verdict) -> String {
    let is_its_own = |run: &&RunResult| {
        (&run.actor, run.size) == (&verdict.actor, verdict.size)
            && [&verdict.arm, &report.method.baseline].contains(&&run.arm)
    };
    let runs = Vec::from_iter(report.all_runs.iter().filter(is_its_own));
    match runs.iter().filter(|run| run.result.is_err() && run.excluded.is_none()).count() {
        0 => withheld::cause(WithheldReason::Incomplete).to_owned(),
        1 => format!("{} runs is missing or has failed", out_of(1, runs.len())),
        missing => format!("{} runs are missing or have failed", out_of(missing, runs.len())),
    }
}

fn money(report: &Report, VerdictReport { figures: verdict, unit, .. }: &VerdictReport) -> Option<String> {
    let total = verdict.recommendation.and(verdict.bill.as_ref())?;
    let [with_arm, with_baseline] = [total.arm, total.baseline].map(|mean| unit.for_a_batch(mean));
    let (arm, baseline) = (names::arm(&verdict.arm), names::arm(&report.method.baseline));
    let batch = unit.batch(Work::behind(verdict));
    let start = match unit {
        Unit::Dollars => format!("{batch} cost {with_arm}"),
        Unit::Money => format!("At your prices, {batch} cost {with_arm}"),
        Unit::Tokens => format!("{} costs {with_arm} tokens", capitalised(&batch)),
    };
    Some(format!("{start} with {arm}, against {with_baseline} with {baseline}."))
}

fn next(report: &Report, VerdictReport { figures: verdict, text, unit, .. }: &VerdictReport) -> Option<String> {
    let goes_on = verdict.stopping.as_ref().is_some_and(|it| it.end.is_none());
    match (verdict.recommendation, verdict.withheld) {
        _ if verdict.server_fault.is_some() => Some(text.reason.clone()),
        (Some(Mount | DoNotMount), _) => None,
        (Some(MoreAccurate), _) => verdict.price_of_right_answer.map(|price| {
            format!(
                "It is worth mounting if one more {} is worth {} to you.",
                verdict::success(verdict),
                unit.amount(price)
            )
        }),
        (Some(Inconclusive), _) if verdict.obstacle == Some(Obstacle::Repositories) => {
            Some(format!("{} Measure each by itself.", text.repositories.as_ref()?))
        }
        (Some(Inconclusive), _) => {
            let family = (verdict.obstacle == Some(Obstacle::Family)).then(|| verdict::FAMILY.to_owned());
            let study = verdict.new_study.as_ref().map(|study| verdict::size_of_new_study(study, verdict));
            let is_spent = verdict.stopping.as_ref().is_some_and(|it| it.end == Some(End::OutOfQuestions));
            let sentences = [family, text.stopping.clone().filter(|_| goes_on || is_spent), study.filter(|_| !goes_on)];
            Some(joined(sentences.into_iter().flatten(), " ")).filter(|it| !it.is_empty())
        }
        (None, Some(WithheldReason::Incomplete)) => {
            report.plan.as_ref().map(|plan| format!("`gvg run {plan}` makes the runs that are missing."))
        }
        (None, Some(WithheldReason::Scripted)) => Some(format!(
            "{} For a verdict, measure a model.",
            withheld::remedy(WithheldReason::Scripted).unwrap_or_default()
        )),
        (None, why) => withheld::remedy(why?).map(str::to_owned),
    }
}

/// The best of many looks better than it is, so the headline must not stand for all of them.
fn standing(report: &Report, lead: usize, others: &[usize]) -> Option<String> {
    let ranking = report.ranking_of(&report.verdicts[lead].figures).map(ranking::sentence);
    let is_a_rival = |at: &usize| {
        let [lead, other] = [lead, *at].map(|at| &report.verdicts[at].figures);
        (&lead.actor, lead.size) == (&other.actor, other.size)
    };
    let comparisons =
        among_comparisons(report, lead, others).filter(|_| ranking.is_none() || !others.iter().all(is_a_rival));
    Some(joined(ranking.into_iter().chain(comparisons), " ")).filter(|it| !it.is_empty())
}

fn among_comparisons(report: &Report, lead: usize, others: &[usize]) -> Option<String> {
    let recommendation = |at: &&usize| report.verdicts[**at].figures.recommendation;
    let groups = group_by(others, |at| (recommendation(at).is_none(), recommendation(at)));
    let counts =
        Vec::from_iter(groups.iter().map(|((_, it), all)| format!("\"{}\" for {}", verdict::label(*it), all.len())));
    let rest = match Vec::from_iter(groups.keys())[..] {
        [] => return None,
        [(_, Some(Inconclusive))] if others.len() == 1 => "The other is inconclusive".to_owned(),
        [(_, Some(Inconclusive))] => "The others are inconclusive".to_owned(),
        _ if others.len() <= MOST_OTHERS => return None,
        _ => format!("Of the others, the verdict is {}", listed(counts)),
    };
    let choice = recommendation(&&lead).map_or("one", |_| "the most favourable");
    Some(format!("This is {choice} of {}. {rest}.", counted(others.len() + 1, "comparison")))
}

fn stopped_arm(report: &Report, at: usize) -> String {
    let VerdictReport { figures, text, .. } = &report.verdicts[at];
    format!(
        "There is no verdict on {}{}. {}",
        names::arm(&figures.arm),
        report.names.scope(&figures.actor, figures.size),
        text.reason
    )
}

/// A few get a sentence each, unless `standing` has said all.
fn other_verdicts(report: &Report, others: &[usize]) -> Vec<String> {
    let is_open = |at: &usize| report.verdicts[*at].figures.recommendation == Some(Inconclusive);
    if others.len() > MOST_OTHERS || others.iter().all(is_open) {
        return Vec::new();
    }
    others.iter().map(|&at| headline(report, at).sentence()).collect()
}
