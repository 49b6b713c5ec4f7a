//! A verdict in one sentence. It claims no more than the rule has decided.

use gvg_analysis::Recommendation::{DoNotMount, Inconclusive, MoreAccurate, Mount};
use gvg_analysis::{AccuracyEstimate, Bill, Method, Obstacle, RunResult, Verdict, WithheldReason, group_by};
use serde::Serialize;

use super::numbers::{Rounding, listed, out_of, percent, percent_from_one, points, whole, whole_points};
use super::{Tone, bill, caveats, names, verdict, withheld};
use crate::Report;

/// The costs of more scripted arms than this are left to the chart.
const MOST_ARMS: usize = 3;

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

pub(super) fn is_settled(verdict: &Verdict) -> bool {
    verdict.recommendation.is_some_and(|it| it != Inconclusive)
}

/// Of the report's verdict number `at`.
pub(super) fn headline(report: &Report, at: usize) -> Headline {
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
    if by_arm.is_empty() || by_arm.len() > MOST_ARMS {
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
