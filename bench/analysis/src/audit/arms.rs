//! Was each arm what the plan says, and were the arms treated alike?

use std::collections::{BTreeMap, BTreeSet};

use gvg_sandbox::Size;
use gvg_session::{CliRun, Kind, UsageSource};
use gvg_stats::mean;
use gvg_study::{Record, Status};
use gvg_task::question::block_request;

use super::{Check, check};
use crate::run::graph_calls::{graph_calls, tried_a_server};
use crate::{
    Actor, Answer, AuditFinding, Component, LeftOutReason, PairedAnalysis, RunResult, RunShare, Symptom, group_by,
};

/// Two arms are unequal if their shares of runs differ by this much.
const WARMTH_GAP: f64 = 0.1;
const FAILURE_GAP: f64 = 0.05;

/// Whether a run shows a symptom, if that is known.
type Detector<'a> = &'a dyn Fn(&RunResult) -> Option<bool>;

impl RunShare {
    fn of(runs: &[&RunResult], shows: Detector) -> Self {
        let known = || runs.iter().filter_map(|run| shows(run));
        Self { count: known().filter(|shows| *shows).count(), of: known().count() }
    }
}

/// Why an attempt was invalid, if it was, and whether that was a tool outside its arm.
fn invalidity(record: &Record) -> Option<(&str, bool)> {
    let Status::Invalid { reason } = &record.status else { return None };
    (!record.was_stopped()).then(|| (&**reason, record.cli.as_ref().is_some_and(|cli| cli.leaked)))
}

impl<'a> PairedAnalysis<'a> {
    fn by_arm(&self) -> BTreeMap<(&'a Actor, &'a str), Vec<&'a RunResult>> {
        group_by(&self.experiment.runs, |run| (&run.actor, run.arm.as_str()))
    }

    fn in_each_arm(&self, symptom: Symptom, shows: Detector) -> Vec<AuditFinding<'a>> {
        let shares = self.by_arm().into_iter().map(|(names, runs)| (names, RunShare::of(&runs, shows)));
        let found = shares.filter(|(_, share)| share.count > 0);
        found.map(|((actor, arm), share)| AuditFinding::InArm { actor, arm, symptom, share }).collect()
    }

    /// What `compare` finds in each arm's runs beside the baseline's. It goes by size, as verdicts do.
    fn against_baseline(
        &self,
        compare: impl Fn((&'a Actor, Size, &'a str), [&[&RunResult]; 2]) -> Option<AuditFinding<'a>>,
    ) -> Vec<AuditFinding<'a>> {
        let groups = group_by(&self.experiment.runs, |run| (&run.actor, run.size, run.arm.as_str()));
        let with_tools = groups.iter().filter(|((.., arm), _)| !self.experiment.is_closed_book(arm));
        let baseline = |actor, size| groups.get(&(actor, size, self.experiment.method.baseline.as_str()));
        with_tools.filter_map(|(&key, runs)| compare(key, [runs, baseline(key.0, key.1)?])).collect()
    }

    /// Each arm whose share of runs with the symptom is `gap` or more from the baseline's, however it was rounded.
    fn unequal(&self, symptom: Symptom, gap: f64, shows: Detector) -> Vec<AuditFinding<'a>> {
        self.against_baseline(|(actor, size, arm), sides| {
            let shares = sides.map(|runs| RunShare::of(runs, shows));
            let [own, other] = shares.map(|share| share.count as f64 / share.of as f64);
            ((own - other).abs() >= gap - 1e-12).then_some(AuditFinding::Unequal { actor, size, arm, symptom, shares })
        })
    }

    /// Whether all finished runs have records, and `holds` for those that an agent CLI made.
    fn all_clis(&self, holds: impl Fn(&CliRun) -> bool) -> bool {
        self.all_finished(|run| run.record().is_some_and(|record| record.cli.as_ref().is_none_or(&holds)))
    }

    pub(super) fn graph_never_called(&self) -> Check<'a> {
        let never_called = |run: &RunResult| match &run.result {
            Ok(measures) => measures.called_graph().map(|called| !called),
            Err(LeftOutReason::Excluded) => run.record().and_then(graph_calls).map(|calls| calls == 0),
            Err(_) => None,
        };
        let is_known = self.has_records() || self.experiment.runs.iter().any(|run| never_called(run).is_some());
        let tried = |run: &RunResult| run.record().is_some_and(tried_a_server);
        // An arm's rule sends exact questions to grep.
        let never_tried = |run: &RunResult| (run.kind != Kind::Exact).then_some(never_called(run)? && !tried(run));
        let mut found = self.in_each_arm(Symptom::NeverCalledGraph, &never_tried);
        found.extend(self.in_each_arm(Symptom::OnlyFailedGraphCalls, &|run| Some(never_called(run)? && tried(run))));
        check(found, is_known)
    }

    /// Those that used a tool outside their arm if `leaks`, and else the others.
    pub(super) fn invalid_attempts(&self, leaks: bool) -> Vec<AuditFinding<'a>> {
        let found = self.by_arm().into_iter().filter_map(|((actor, arm), runs)| {
            let invalid = runs.into_iter().flat_map(|run| &run.attempts).filter_map(invalidity);
            let reasons = Vec::from_iter(invalid.filter(|(_, is_leak)| *is_leak == leaks).map(|(reason, _)| reason));
            (!reasons.is_empty()).then_some(AuditFinding::InvalidAttempts { actor, arm, reasons })
        });
        found.collect()
    }

    pub(super) fn leaked_tools(&self) -> Check<'a> {
        let is_marked = |run: &RunResult| Some(run.reason() == Some(LeftOutReason::Leaked));
        let marked = self.in_each_arm(Symptom::UsedOtherArmsTool, &is_marked);
        check(self.invalid_attempts(true).into_iter().chain(marked), self.all_clis(|cli| cli.offer_checked))
    }

    pub(super) fn unequal_cache_warmth(&self) -> Check<'a> {
        let is_exact = self.all_finished(|run| run.cache_warmth().is_some_and(|it| it.least == it.most));
        let symptom = if is_exact { Symptom::ReadOthersCache } else { Symptom::ProvablyReadOthersCache };
        let mut found = self.unequal(symptom, WARMTH_GAP, &|run| Some(run.cache_warmth()?.least > 0));
        // Arms that share a prefix are all warm, and can still differ much in how warm.
        found.extend(self.against_baseline(|(actor, size, arm), [own, other]| {
            let warm = |runs: &[&RunResult]| mean(runs.iter().filter_map(|run| Some(run.cache_warmth()?.least as f64)));
            let cost = mean(other.iter().filter_map(|run| Some(run.measures()?.cost as f64)))?;
            let tokens = [warm(own)?, warm(other)?];
            let is_unequal = (tokens[0] - tokens[1]).abs() > WARMTH_GAP * cost;
            is_unequal.then_some(AuditFinding::UnequalWarmTokens { actor, size, arm, tokens })
        }));
        // Some providers cache nothing under a least size, which a tool's schema can help a prompt to reach.
        found.extend(self.unequal(Symptom::FirstPromptUncached, WARMTH_GAP, &RunResult::first_call_was_uncached));
        check(found, is_exact)
    }

    pub(super) fn unequal_failures(&self) -> Check<'a> {
        let was_made = |run: &RunResult| !run.reason().is_some_and(LeftOutReason::is_pending);
        let failed = |run: &RunResult| was_made(run).then(|| run.failed_attempts > 0 || run.has_failed());
        let hit_limit = |run: &RunResult| Some(run.measures()?.answer == Answer::Censored);
        let mut found = self.unequal(Symptom::Failed, FAILURE_GAP, &failed);
        found.extend(self.unequal(Symptom::HitLimit, FAILURE_GAP, &hit_limit));
        check(found, self.experiment.runs.iter().any(was_made))
    }

    pub(super) fn disagreeing_token_counts(&self) -> Check<'a> {
        let differs = |run: &RunResult| Some(run.measures().and(run.record())?.cli.as_ref()?.disagreement.is_some());
        let is_metered = self.all_clis(|cli| cli.usage_source == UsageSource::Meter);
        check(self.in_each_arm(Symptom::TokenCountsDiffer, &differs), is_metered)
    }

    pub(super) fn prose_answers(&self) -> Check<'a> {
        let lacks_block =
            |run: &RunResult| block_request(run.kind).and(run.graded.as_ref()).map(|it| !it.grade.has_block);
        let is_known = self.experiment.runs.iter().any(|run| lacks_block(run).is_some());
        check(self.in_each_arm(Symptom::NoAnswerBlock, &lacks_block), is_known)
    }

    pub(super) fn mixed_versions(&self) -> Check<'a> {
        let mut all = BTreeMap::<_, BTreeSet<_>>::new();
        for (run, record) in self.finished_runs().filter_map(|run| Some((run, run.record()?))) {
            let mut note = |component, version| all.entry((&run.actor, component)).or_default().extend(version);
            note(Component::Gvg, Some(&record.versions.gvg));
            note(Component::Agent, record.versions.cli.as_ref());
            // Two arms may be there to compare two versions of a server.
            for (name, version) in &record.versions.servers {
                note(Component::Server { name, arm: &run.arm }, Some(version));
            }
            // An agent's side calls may go to a smaller model, so the largest prompt stands for the run.
            let main_call = record.model_calls.iter().max_by_key(|call| call.usage.prompt());
            note(Component::Model, main_call.and_then(|call| call.served_by.as_ref()));
        }
        all.retain(|_, versions| versions.len() > 1);
        let finding = |((actor, component), versions)| AuditFinding::MixedVersions { actor, component, versions };
        check(all.into_iter().map(finding), self.has_records())
    }
}
