//! What a verdict is worth a month, in plain words.

use std::collections::HashSet;

use gvg_analysis::{MonthlySaving, MonthlyWork, MonthlyWorth, PairedAnalysis, Recommendation, Verdict};
use gvg_session::{Gap, Period, Workload};
use serde::Serialize;

use super::numbers::{joined, percent, rounded_percent, signed_points, whole};
use super::workload::{days, dollars, gap, share_of, short_period, spending, unpriced};
use super::{Label, names};
use crate::Report;

#[derive(Debug, Serialize)]
pub(crate) struct MonthlyReport {
    /// They hold for all verdicts.
    pub notes: Vec<String>,
    /// One for each of the report's verdicts. A withheld one has none.
    pub verdicts: Vec<Option<MonthlyVerdict>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct MonthlyVerdict {
    #[serde(flatten)]
    pub figures: MonthlyWorth,
    pub headline: String,
    /// What the headline must not be read without.
    pub caveats: Vec<String>,
    pub detail: Vec<String>,
}

impl MonthlyReport {
    pub fn of(analysis: &PairedAnalysis, workload: &Workload) -> Self {
        let period = &workload.period;
        let worded = |figures: MonthlyWorth| MonthlyVerdict {
            headline: headline(&figures),
            caveats: caveats(&figures, period),
            detail: detail(&figures, analysis.experiment.method.alpha),
            figures,
        };
        let verdicts = analysis.monthly_worth(period).into_iter().map(|worth| worth.map(worded));
        Self { notes: notes(&analysis.verdicts, workload), verdicts: verdicts.collect() }
    }
}

/// "With the graph on dub".
pub(crate) fn subject(report: &Report, at: usize) -> String {
    let Verdict { arm, actor, size, .. } = &report.verdicts[at].figures;
    format!("With {}{}", names::arm(arm), report.names.scope(actor, *size))
}

/// Of the verdicts at these `places`, each with its name.
pub(crate) fn headlines(report: &Report, places: impl Iterator<Item = usize>) -> Vec<String> {
    places.filter_map(|at| Some(format!("{}: {}", subject(report, at), report.monthly(at)?.headline))).collect()
}

/// The caveats of the verdicts at these `places`, each once, and the notes on all.
pub(crate) fn conditions(report: &Report, places: impl Iterator<Item = usize>) -> Vec<String> {
    let (caveats, mut seen) = (places.filter_map(|at| report.monthly(at)).flat_map(|it| &it.caveats), HashSet::new());
    caveats.filter(|it| seen.insert(*it)).chain(report.usage.iter().flat_map(|it| &it.notes)).cloned().collect()
}

/// Present if the study's verdict number `at` does not hold for the team's work, or only for the lesser part of it.
pub(crate) fn warning(report: &Report, at: usize) -> Option<String> {
    let MonthlyWorth { ends, measured, unmeasured_editing, unmeasured_questions, .. } = &report.monthly(at)?.figures;
    let verdict = &report.verdicts[at].figures;
    let own = verdict.recommendation.filter(|it| *it != Recommendation::Inconclusive)?;
    let (arm, scope) = (names::arm(&verdict.arm), report.names.scope(&verdict.actor, verdict.size));
    if ends.iter().any(|end| end.verdict != Some(own)) {
        return Some(format!("At your own mix of work, the verdict on {arm}{scope} may not be \"{}\".", own.label()));
    }
    let unmeasured: f64 = [unmeasured_editing, unmeasured_questions].into_iter().flatten().map(|it| it.spending).sum();
    (unmeasured > measured.spending).then(|| "Most of your spending is on work that this study did not measure.".into())
}

fn notes(verdicts: &[Verdict], Workload { period, gaps, .. }: &Workload) -> Vec<String> {
    let logs = format!(
        "Going by {}, your logs have {} sessions and {} a month. Searching and reading cause {} of that spending.",
        days(period),
        whole(period.to_month() * period.all.sessions as f64),
        spending(&period.all, period.to_month()),
        share_of(period.all.reading.priced_money, period.all.priced_money),
    );
    let has = |is_such: fn(&Verdict) -> bool, sentence: &str| verdicts.iter().any(is_such).then(|| sentence.to_owned());
    let remarks = [
        has(|it| it.actor.scripted, "Scripted runs say nothing about money, so they have no figure for a month."),
        has(|it| it.withheld.is_some() && !it.actor.scripted, "An arm without a verdict has no figure for a month."),
        has(
            |it| it.withheld.is_none(),
            "Your mix was chosen after the runs, so its verdict is exploratory. The preregistered one is the plan's.",
        ),
    ];
    let gaps = gaps.iter().filter(|(kind, _)| !matches!(kind, Gap::OtherFiles | Gap::LogsOfGvg));
    let gaps = gaps.map(|(kind, count)| format!("In your logs: {}", gap(*kind, *count)));
    [logs].into_iter().chain(remarks.into_iter().flatten()).chain(gaps).collect()
}

pub(crate) fn effect(saving: f64) -> String {
    if saving < 0.0 { format!("costs {} more", dollars(-saving)) } else { format!("saves {}", dollars(saving)) }
}

/// "$120 to $480 saved", "$60 more to $480 saved".
pub(crate) fn interval(low: Option<f64>, high: f64) -> String {
    match (low, high < 0.0) {
        (None, _) => format!("at best it {}, with no bound on the worst", effect(high)),
        (Some(low), true) => format!("{} to {} more", dollars(-high), dollars(-low)),
        (Some(low), false) if low < 0.0 => format!("{} more to {} saved", dollars(-low), dollars(high)),
        (Some(low), false) => format!("{} to {} saved", dollars(low), dollars(high)),
    }
}

fn verdict(end: &MonthlySaving) -> String {
    format!("\"{}\"", end.verdict.map_or("no verdict", Label::label))
}

fn headline(worth: &MonthlyWorth) -> String {
    let (Some(best), Some(worst)) = (worth.ends.first(), worth.ends.last()) else {
        return "This study has none of the work that your sessions do, so it gives no figure for a month.".to_owned();
    };
    let which = match (worth.unmeasured_editing, worth.unmeasured_questions) {
        (Some(_), _) => " that do not edit",
        (_, Some(_)) => " that edit",
        _ => "",
    };
    let given =
        |end: &MonthlySaving, all| end.questions.map(|kind| format!(" if {all} are {kind}")).unwrap_or_default();
    let mut effects = format!("{}{}", effect(best.saving), given(best, "all questions"));
    if worth.ends.len() > 1 {
        effects += &format!(", and {}{}", effect(worst.saving), given(worst, "all"));
    }
    let low = worth.ends.iter().map(|end| end.low).reduce(|a, b| Some(a?.min(b?))).flatten();
    let high = worth.ends.iter().map(|end| end.high).fold(f64::NEG_INFINITY, f64::max);
    let verdicts = match worth.ends.iter().rfind(|end| end.verdict != best.verdict) {
        Some(other) => format!("at that mix ranges from {} to {}", verdict(best), verdict(other)),
        None if worth.ends.len() > 1 => format!("is {} in both cases", verdict(best)),
        None => format!("at that mix is {}", verdict(best)),
    };
    let sessions = whole(worth.measured.sessions);
    format!(
        "On your {sessions} sessions a month{which}, it {effects} (interval: {}). The verdict {verdicts}.",
        interval(low, high)
    )
}

fn caveats(worth: &MonthlyWorth, period: &Period) -> Vec<String> {
    let unmeasured = |work: MonthlyWork, which: &str, tasks: &str| {
        format!(
            "Sessions that {which} are {} of your spending, and this study has no {tasks}. There it can save {} a month \
             at most, and may cost more.",
            share_of(work.spending, period.to_month() * period.all.priced_money),
            dollars(work.reading),
        )
    };
    let other_models = 1.0 - worth.same_model_share;
    let caveats = [
        worth.unmeasured_editing.map(|work| unmeasured(work, "edit", "editing tasks")),
        worth.unmeasured_questions.map(|work| unmeasured(work, "do not edit", "questions")),
        (!worth.missing_ends.is_empty()).then(|| {
            let kinds = joined(&worth.missing_ends, " or ");
            format!("This verdict rests on no {kinds} questions, so the range for yours may be wider.")
        }),
        (other_models >= 0.005).then(|| {
            let share = rounded_percent(other_models);
            format!("{share} of your tokens went to another agent or model than this one, where the saving may differ.")
        }),
        (worth.calls_of_its_servers > 0).then(|| {
            "Your sessions already call this server, so part of its effect may be in your spending.".to_owned()
        }),
        short_period(period),
        unpriced(&period.all),
    ];
    caveats.into_iter().flatten().collect()
}

fn detail(MonthlyWorth { ends, measured, .. }: &MonthlyWorth, alpha: f64) -> Vec<String> {
    let each = |end: &MonthlySaving| {
        let given = end.questions.map_or("On editing".to_owned(), |kind| format!("If all your questions are {kind}"));
        let cap =
            if end.is_capped { " The study's saving was cut to what your searching and reading cost." } else { "" };
        format!(
            "{given}, it {} a month ({}), and accuracy changes by {} points: {}.{cap}",
            effect(end.saving),
            interval(end.low, end.high),
            signed_points(end.accuracy.difference.unwrap_or(0.0)),
            verdict(end),
        )
    };
    let range =
        (ends.len() > 1).then(|| "Logs cannot tell one kind of question from another, so this is a range.".into());
    let method = (!ends.is_empty()).then(|| {
        format!(
            "These sessions cost {} a month, of which searching and reading cause {}: no graph can save more. The \
             study's ratio of the bills is applied to them, as if they were like its tasks and on repositories of this \
             size. Each bound holds at {}, and covers only the study's sampling error.",
            dollars(measured.spending),
            dollars(measured.reading),
            percent(1.0 - alpha),
        )
    });
    ends.iter().map(each).chain(range).chain(method).collect()
}
