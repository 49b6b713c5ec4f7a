//! A verdict at a team's own mix of work, as money a month.
//!
//! The study gives the ratio of the bills for each kind of work, and the logs give what the team spends on sessions
//! that edit and on those that do not. Which kind of question the latter ask is unknown, so each kind is tried in turn.

use gvg_session::{Catalog, Kind, ModelVolume, Period, Volume};
use gvg_study::Mix;
use serde::Serialize;

use super::evidence::KindEvidence;
use super::{BillUnit, Evidence, Grounds, Observation, Observations, Outcome, Recommendation, Rule};
use crate::{AccuracyEstimate, Actor, PairedAnalysis, Verdict};

/// Money is in US dollars a month.
#[derive(Debug, Serialize)]
pub struct MonthlyWorth {
    /// From the largest saving to the smallest. There is none if the study has none of the team's work.
    pub ends: Vec<MonthlySaving>,
    /// The work that the study has tasks for.
    pub measured: MonthlyWork,
    /// The sessions that edit, if the study has no editing tasks.
    pub unmeasured_editing: Option<MonthlyWork>,
    /// The other sessions, if it has no questions.
    pub unmeasured_questions: Option<MonthlyWork>,
    /// A structural or exact end of the range that the study lacks.
    pub missing_ends: Vec<Kind>,
    /// The share of the logs' tokens that the study's own agent and model took.
    pub same_model_share: f64,
    /// How often the logs call a server of the arm.
    pub calls_of_its_servers: u64,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct MonthlyWork {
    pub sessions: f64,
    pub spending: f64,
    /// What searching and reading cause, and so the most that can be saved.
    pub reading: f64,
}

/// A saving below 0 is a cost.
#[derive(Debug, Serialize)]
pub struct MonthlySaving {
    /// The kind that all the team's questions are taken to be. There is none if only editing counts.
    pub questions: Option<Kind>,
    /// There is none where the study's runs at this mix would have it withheld.
    pub verdict: Option<Recommendation>,
    pub saving: f64,
    /// There is none if the questions are too few to bound it.
    pub low: Option<f64>,
    pub high: f64,
    /// The study's ratio would save more than searching and reading cost.
    pub is_capped: bool,
    pub accuracy: AccuracyEstimate,
}

impl PairedAnalysis<'_> {
    /// One for each verdict. A withheld one has none.
    pub fn monthly_worth(&self, period: &Period) -> Vec<Option<MonthlyWorth>> {
        // Holm's first step is safe whatever the other verdicts are at this mix.
        let rule = self.experiment.method.rule().among(self.grounds.iter().filter(|it| it.is_in_family()).count());
        let worth = |(grounds, verdict): (&Grounds, &Verdict)| {
            let evidence = grounds.evidence.as_ref().filter(|_| verdict.recommendation.is_some())?;
            Some(MonthlyWorth {
                same_model_share: self.same_model_share(&verdict.actor, period),
                calls_of_its_servers: self.calls_of_servers(&verdict.arm, period),
                ..MonthlyWorth::of(evidence, period, rule)
            })
        };
        self.grounds.iter().zip(&self.verdicts).map(worth).collect()
    }

    fn same_model_share(&self, actor: &Actor, period: &Period) -> f64 {
        let id = self.experiment.plan.and_then(|plan| plan.model(&actor.model)?.id()).unwrap_or(&actor.model);
        let is_same_model = |logged: &str| match [id, logged].map(|id| Catalog::get().model(id)) {
            [Some(own), Some(logged)] => std::ptr::eq(own, logged),
            _ => id.rsplit('/').next().is_some_and(|id| id.eq_ignore_ascii_case(logged)),
        };
        let is_same = |it: &&ModelVolume| {
            is_same_model(&it.model) && actor.agent.as_ref().is_none_or(|agent| *agent == it.agent.to_string())
        };
        let tokens = period.models.iter().filter(is_same).fold(0.0, |sum, it| sum + it.volume.usage.total() as f64);
        tokens / period.all.usage.total().max(1) as f64
    }

    fn calls_of_servers(&self, arm: &str, period: &Period) -> u64 {
        let records = self.experiment.runs.iter().filter(|run| run.arm == arm).filter_map(|run| run.record());
        let servers = records.take(1).flat_map(|record| record.versions.servers.keys().map(String::as_str));
        let names = Vec::from_iter(servers.chain([arm]).map(|name| name.replace('-', "_")));
        let own = period.servers.iter().filter(|it| names.contains(&it.server.replace('-', "_")));
        own.fold(0, |sum, it| sum.saturating_add(it.calls))
    }
}

impl MonthlyWorth {
    fn of(evidence: &Evidence, period: &Period, rule: Rule) -> Self {
        let [editing, asking] = [&period.editing, &period.not_editing].map(|it| MonthlyWork::of(it, period.to_month()));
        let kinds = || evidence.kinds.iter().filter(|kind| kind.baseline.bill > 0.0);
        let edits = kinds().find(|it| it.kind == Kind::Edit).zip(editing);
        let questions = Vec::from_iter(kinds().filter(|it| it.kind != Kind::Edit).filter_map(|it| Some((it, asking?))));
        let ends = questions.iter().copied().map(Some).chain(questions.is_empty().then_some(None));
        let mut ends = Vec::from_iter(ends.filter_map(|asked| MonthlySaving::of(asked, edits, evidence.rule, rule)));
        ends.sort_by(|a, b| b.saving.total_cmp(&a.saving));
        let is_missing = |kind: &Kind| !questions.is_empty() && questions.iter().all(|(it, _)| it.kind != *kind);
        Self {
            ends,
            measured: MonthlyWork::sum(questions.first().into_iter().chain(&edits).map(|(_, work)| *work)),
            unmeasured_editing: editing.filter(|_| edits.is_none()),
            unmeasured_questions: asking.filter(|_| questions.is_empty()),
            missing_ends: [Kind::Structural, Kind::Exact].into_iter().filter(is_missing).collect(),
            same_model_share: 0.0,
            calls_of_its_servers: 0,
        }
    }
}

/// One kind of the study's tasks, and the team's work that it stands for.
type Part<'a> = (&'a KindEvidence, MonthlyWork);

impl MonthlySaving {
    /// Bounds are at the level of the plan's `rule`, and the verdict at that of the `family_rule`.
    fn of(asked: Option<Part>, edits: Option<Part>, rule: Rule, family_rule: Rule) -> Option<Self> {
        let parts = Vec::from_iter(asked.into_iter().chain(edits));
        let mix = Mix::of(parts.iter().map(|(kind, work)| (kind.kind, work.sessions)))?;
        let work = MonthlyWork::sum(parts.iter().map(|(_, work)| *work));
        let judged = |kept: fn(&KindEvidence, MonthlyWork) -> f64| {
            let questions = parts.iter().flat_map(|&(kind, work)| as_sessions(kind, work, kept(kind, work))).collect();
            let evidence = Evidence::of(&Observations { questions, unit: BillUnit::Money }, &mix, rule)?;
            let verdict =
                evidence.flaw(0).is_none().then(|| family_rule.decide(&[evidence.support()])[0].recommendation);
            Some((evidence.bill()?, verdict, evidence))
        };
        // Cutting a saving narrows its scatter too, which must not make it look safer than the study found it.
        let (bill, verdict, evidence) = judged(share_kept)?;
        let (uncut, uncut_verdict, _) = judged(|_, _| 1.0)?;
        let saving = |ratio: f64| (work.spending * (1.0 - ratio)).min(work.reading);
        Some(Self {
            questions: asked.map(|(kind, _)| kind.kind),
            verdict: if verdict == Some(Recommendation::Mount) { uncut_verdict } else { verdict },
            saving: saving(bill.ratio),
            low: bill.high.zip(uncut.high).map(|(cut, uncut)| saving(cut.max(uncut))),
            high: saving(bill.low),
            is_capped: parts.iter().any(|(kind, work)| share_kept(kind, *work) < 1.0),
            accuracy: evidence.overall_accuracy(),
        })
    }
}

/// The kind's questions, scaled so that the baseline's mean bill is that of the team's sessions. Of each
/// difference between the arms, a share is `kept`.
fn as_sessions(kind: &KindEvidence, work: MonthlyWork, kept: f64) -> impl Iterator<Item = Observation> {
    let scale = work.spending / work.sessions / kind.baseline.bill;
    kind.questions.iter().map(move |question| {
        let Observation { arm, baseline, .. } = question;
        Observation {
            arm: Outcome { bill: scale * (baseline.bill - kept * (baseline.bill - arm.bill)), ..*arm },
            baseline: Outcome { bill: scale * baseline.bill, ..*baseline },
            // The study's verdict has shown that the server works. To leave it alone on one kind is no fault.
            used_server: None,
            ..question.clone()
        }
    })
}

/// How much of the study's saving the team's searching and reading leave room for.
fn share_kept(kind: &KindEvidence, work: MonthlyWork) -> f64 {
    let saving = work.spending * (1.0 - kind.arm.bill / kind.baseline.bill);
    if saving > work.reading { work.reading / saving } else { 1.0 }
}

impl MonthlyWork {
    /// There is none if nothing was spent on it.
    fn of(volume: &Volume, to_month: f64) -> Option<Self> {
        let [sessions, spending, reading] =
            [volume.sessions as f64, volume.priced_money, volume.reading.priced_money].map(|it| to_month * it);
        (sessions > 0.0 && spending > 0.0).then_some(Self { sessions, spending, reading })
    }

    fn sum(parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            sessions: sum.sessions + part.sessions,
            spending: sum.spending + part.spending,
            reading: sum.reading + part.reading,
        })
    }
}
