//! The first screen: what to do, in one sentence, and the few things that must be read with it.

use gvg_analysis::Recommendation::{DoNotMount, Inconclusive, MoreAccurate, Mount};
use gvg_analysis::{End, Obstacle, Verdict, WithheldReason, group_by};
use serde::Serialize;

use super::headline::{Headline, headline, is_settled};
use super::money::Unit;
use super::names::{self, Work};
use super::numbers::{capitalised, counted, joined, listed};
use super::verdict::{self, VerdictReport};
use super::{Tone, caveats, ranking, withheld};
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
        warnings.extend(report.keys.caveats.iter().cloned());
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
