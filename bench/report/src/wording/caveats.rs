//! What must stand beside a verdict on the first screen, so that its one sentence does not mislead.

use std::collections::BTreeSet;

use gvg_analysis::{BillUnit, Recommendation, Scenario, Threat, Verdict};
use gvg_study::ExploratoryReason;

use super::audit::ThreatReport;
use super::numbers::listed;
use super::verdict::{self, VerdictReport};
use super::{Label, bill};
use crate::Report;
use crate::notes::clis;

/// What may make the report's verdict number `at` wrong: a study that was changed, or a fault that the audit found.
pub(super) fn warnings(report: &Report, at: usize) -> Vec<String> {
    let VerdictReport { figures: verdict, under_sealed_keys, .. } = &report.verdicts[at];
    let changes = exploratory_reasons(report, verdict).into_iter().filter(|reason| is_a_change(*reason));
    let mut warnings = Vec::from_iter(changes.map(|reason| format!("The result is not as preregistered: {reason}.")));
    warnings.extend(under_sealed_keys.iter().filter(|it| it.differs).filter_map(verdict::under_sealed_keys));
    let found = report.audit.iter().filter(|it| verdict.recommendation.is_some() && it.bears_on(verdict));
    let faults = Vec::from_iter(found.filter_map(|it| bias(report, at, it)));
    if !faults.is_empty() {
        let scope = report.names.scope(&verdict.actor, verdict.size);
        warnings.push(format!("The result{scope} may be biased: {}.", faults.join("; ")));
    }
    warnings.extend(super::monthly::warning(report, at));
    warnings
}

/// Something happened to a sealed study. The other reasons only say that it was never sealed.
fn is_a_change(reason: ExploratoryReason) -> bool {
    use ExploratoryReason::{
        Changed, Mixed, NoPlan, NotCommitted, NotFrozen, Picked, Rekeyed, Reshaped, Tampered, Unstamped,
    };
    match reason {
        Changed | Reshaped | Mixed | Tampered | Picked | Rekeyed => true,
        NoPlan | NotFrozen | NotCommitted | Unstamped => false,
    }
}

fn exploratory_reasons(report: &Report, verdict: &Verdict) -> BTreeSet<ExploratoryReason> {
    verdict.cells.iter().filter_map(|&at| report.cells[at].exploratory).collect()
}

/// A fault does no harm if the verdict stays the same when the runs are counted in a way that undoes it.
fn bias(report: &Report, at: usize, finding: &ThreatReport) -> Option<&'static str> {
    let (fault, undone_by) = match finding.threat {
        Threat::UnequalCacheWarmth => ("the provider's cache helped one arm more", Some(Scenario::ColdCache)),
        Threat::UnequalFailures => ("one arm failed or hit a limit more often", Some(Scenario::FailuresCounted)),
        Threat::ProseAnswers => ("some answers were graded from their prose", Some(Scenario::OtherGrader)),
        Threat::ClosedBookSuccesses => ("the model knew some answers without reading the code", None),
        Threat::MixedVersions => ("the runs used several versions of a model or program", None),
        Threat::LeakedTools => ("some runs had a tool from outside their arm", None),
        // The intervals allow for noise and size, and the others change no figure or are as users would meet them.
        Threat::Noise
        | Threat::Underpowered
        | Threat::GraphNeverCalled
        | Threat::ServerNotMounted
        | Threat::DisagreeingTokenCounts
        | Threat::Amendments => return None,
    };
    let again = report.sensitivity.iter().find(|it| Some(it.scenario) == undone_by).and_then(|it| it.verdicts[at]);
    // Prose is nearly always graded right, so it takes a change of verdict to cast doubt on it.
    let is_harmless = again == report.verdicts[at].figures.recommendation
        || (again.is_none() && finding.threat == Threat::ProseAnswers);
    (!is_harmless).then_some(fault)
}

/// What the report's verdict number `at` holds for.
pub(super) fn conditions(report: &Report, at: usize) -> Vec<String> {
    let VerdictReport { figures: verdict, text, .. } = &report.verdicts[at];
    let mut conditions = Vec::new();
    conditions.extend(mix(&report.verdicts[at]).filter(|_| report.method.mix.is_none() && verdict.kinds.len() > 1));
    conditions.extend(limits(report, at));
    let unit = verdict.bill.as_ref().map(|it| it.unit).filter(|unit| *unit != BillUnit::Money);
    conditions.extend(unit.map(bill::counting));
    conditions.extend(clis::removed_tools(&report.all_runs));
    conditions.push(text.scope.to_owned());
    let is_unsealed = exploratory_reasons(report, verdict).into_iter().any(|reason| !is_a_change(reason));
    conditions.extend(
        (is_unsealed && verdict.recommendation.is_some()).then(|| "The study was not preregistered.".to_owned()),
    );
    conditions
}

/// Those of its conditions that the figures do not show.
pub(crate) fn limits(report: &Report, at: usize) -> Vec<String> {
    let VerdictReport { figures: verdict, text, .. } = &report.verdicts[at];
    let is_mounted = verdict.recommendation == Some(Recommendation::Mount);
    let mut limits = Vec::from_iter(mix(&report.verdicts[at]).filter(|_| report.method.mix.is_some()));
    limits.extend(verdict::open_kinds(verdict, &report.method).filter(|_| is_mounted));
    let sealed = report.verdicts[at].under_sealed_keys.filter(|it| !it.differs);
    limits.extend(sealed.as_ref().and_then(verdict::under_sealed_keys));
    limits.extend(text.repositories.clone().filter(|_| verdict.obstacle.is_none() && repositories_disagree(verdict)));
    limits.extend(changes_with_counting(report, at));
    limits.extend(report.monthly(at).iter().flat_map(|it| it.caveats.clone()));
    limits
}

fn mix(VerdictReport { figures, text, .. }: &VerdictReport) -> Option<String> {
    (!figures.kinds.is_empty()).then(|| format!("The figures are {}.", text.mix))
}

fn repositories_disagree(verdict: &Verdict) -> bool {
    verdict.repositories.as_ref().is_some_and(|it| it.disagree)
}

/// A sentence for each other verdict that the report's verdict number `at` becomes in some scenario.
pub(crate) fn changes_with_counting(report: &Report, at: usize) -> Vec<String> {
    let planned = report.verdicts[at].figures.recommendation;
    let others = BTreeSet::from_iter(report.sensitivity.iter().filter_map(|it| it.verdicts[at]));
    let sentence = |other: Recommendation| {
        let scenarios = report.sensitivity.iter().filter(|it| it.verdicts[at] == Some(other));
        format!("The verdict becomes \"{}\" {}.", other.label(), listed(scenarios.map(|it| condition(it.scenario))))
    };
    others.into_iter().filter(|other| Some(*other) != planned).map(sentence).collect()
}

pub(crate) fn condition(scenario: Scenario) -> &'static str {
    match scenario {
        Scenario::ColdCache => "if no run gains from another's cache",
        Scenario::Unweighted => "if cached tokens count in full",
        Scenario::OutputPriced => "if output is priced",
        Scenario::FailuresCounted => "if failed runs count as wrong",
        Scenario::OtherGrader => "if the other grader judges",
    }
}
