//! The audit in words: for each threat, what was seen of it and its remedy.

use std::collections::BTreeSet;

use gvg_analysis::{Actor, AuditFinding, Component, Method, PairedAnalysis, Threat, Verdict};
use gvg_sandbox::Size;
use serde::Serialize;
use strum::VariantArray;

use super::Label;
use super::names::{self, Names};
use super::numbers::{counted, listed, out_of, points, rounded_percent, shortened, whole};
use super::phrases::amendment;

#[derive(Debug, Serialize)]
pub(crate) struct ThreatReport {
    pub threat: Threat,
    pub status: ThreatStatus,
    /// What was found, or why the data cannot tell.
    pub evidence: Vec<String>,
    pub remedy: &'static str,
    #[serde(skip)]
    subjects: Vec<Subject>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ThreatStatus {
    Found,
    CannotTell,
    Clear,
}

/// The runs in which something was found. What is `None` stands for all.
#[derive(Debug, Default)]
struct Subject {
    actor: Option<Actor>,
    size: Option<Size>,
    arm: Option<String>,
}

impl ThreatReport {
    /// Whether it was found in the runs behind `verdict`.
    pub fn bears_on(&self, verdict: &Verdict) -> bool {
        self.subjects.iter().any(|Subject { actor, size, arm }| {
            actor.as_ref().is_none_or(|actor| *actor == verdict.actor)
                && size.is_none_or(|size| size == verdict.size)
                && arm.as_ref().is_none_or(|arm| *arm == verdict.arm)
        })
    }
}

impl Subject {
    fn of(finding: &AuditFinding, baseline: &str) -> Self {
        let (actor, size, arm) = match *finding {
            AuditFinding::Unequal { actor, size, arm, .. }
            | AuditFinding::UnequalWarmTokens { actor, size, arm, .. } => (actor, Some(size), Some(arm)),
            AuditFinding::InArm { actor, arm, .. }
            | AuditFinding::InvalidAttempts { actor, arm, .. }
            | AuditFinding::MixedVersions { actor, component: Component::Server { arm, .. }, .. } => {
                (actor, None, Some(arm))
            }
            AuditFinding::MixedVersions { actor, .. } | AuditFinding::AnsweredWithoutTools { actor, .. } => {
                (actor, None, None)
            }
            _ => return Self::default(),
        };
        // Every arm is compared with the baseline.
        Self { actor: Some(actor.clone()), size, arm: arm.filter(|arm| *arm != baseline).map(str::to_owned) }
    }
}

pub(crate) fn reports(analysis: &PairedAnalysis, names: &Names) -> Vec<ThreatReport> {
    let method = &analysis.experiment.method;
    let report = |&threat: &Threat| {
        let found = analysis.audit(threat);
        let subjects = found.iter().flatten().map(|finding| Subject::of(finding, &method.baseline)).collect();
        let (status, evidence) = match found {
            None => (ThreatStatus::CannotTell, vec![why_unknown(threat).to_owned()]),
            Some(found) if found.is_empty() => (ThreatStatus::Clear, Vec::new()),
            Some(mut found) => {
                // Components are listed by their names, which only this module knows.
                found.sort_by_cached_key(|finding| match *finding {
                    AuditFinding::MixedVersions { actor, component, .. } => Some((actor, name(component))),
                    _ => None,
                });
                (ThreatStatus::Found, shortened(found.into_iter().map(|it| sentence(it, method, names)), 12))
            }
        };
        ThreatReport { threat, status, evidence, remedy: remedy(threat), subjects }
    };
    Threat::VARIANTS.iter().map(report).collect()
}

fn sentence(finding: AuditFinding, Method { baseline, decision, .. }: &Method, names: &Names) -> String {
    let work = names.work;
    match finding {
        AuditFinding::InArm { actor, arm, symptom, share } => {
            format!("In {arm}{}, {} runs {}.", names.for_model(actor), out_of(share.count, share.of), symptom.label())
        }
        AuditFinding::Unequal { actor, size, arm, symptom, shares } => {
            let [own, other] = shares.map(|share| out_of(share.count, share.of));
            let scope = names.scope(actor, size);
            format!("In {arm}{scope}, {own} runs {}, against {other} in {baseline}.", symptom.label())
        }
        AuditFinding::UnequalWarmTokens { actor, size, arm, tokens: [own, other] } => format!(
            "In {arm}{}, a run read {} tokens from other runs' cache, against {} in {baseline}.",
            names.scope(actor, size),
            whole(own),
            whole(other)
        ),
        AuditFinding::InvalidAttempts { actor, arm, reasons } => {
            let distinct = shortened(BTreeSet::from_iter(&reasons), 3).join("; ");
            format!(
                "In {arm}{}, {} did not count: {distinct}.",
                names.for_model(actor),
                counted(reasons.len(), "attempt")
            )
        }
        AuditFinding::MixedVersions { actor, component, versions } => {
            let versions = shortened(versions, 5).join(", ");
            format!("The runs of {} had several versions of {}: {versions}.", names::model(actor), name(component))
        }
        AuditFinding::Noise { cell, between_runs, between_arms, inconsistent, questions } => format!(
            "On {}, two runs of the same arm differ in cost by {}, and the arms by only {}. In {inconsistent} of \
             {questions}, one arm was both right and wrong.",
            names.cell(&cell),
            rounded_percent(between_runs - 1.0),
            rounded_percent(between_arms - 1.0),
        ),
        AuditFinding::AnsweredWithoutTools { actor, questions } => {
            let count = work.counted(questions.len());
            format!("{} got {count} right without a tool: {}.", names::model(actor), shortened(questions, 5).join(", "))
        }
        AuditFinding::TooFewForCost { enough, small, all } => format!(
            "The table of costs has fewer than {} in {small} of its {}. However large a saving is there, it cannot \
             pass the test by itself.",
            work.counted(enough),
            counted(all, "tested row")
        ),
        AuditFinding::TooFewForAccuracy { enough, small, all } => format!(
            "It takes {} of one kind to rule out a loss of {} points of accuracy, even if the arms always agree. \
             The study has fewer for {small} of its {}.",
            work.counted(enough),
            points(decision.max_accuracy_loss),
            counted(all, "verdict"),
        ),
        AuditFinding::Undecided { open, all } => {
            format!("So far, the study has not settled {open} of its {}.", counted(all, "verdict"))
        }
        AuditFinding::Amended(entry) => amendment(entry),
    }
}

/// "The audit checked for 9 faults, and found: …".
pub(crate) fn summary(audit: &[ThreatReport]) -> String {
    let found = Vec::from_iter(audit.iter().filter(|it| it.status == ThreatStatus::Found).map(|it| it.threat.label()));
    let checked = audit.iter().filter(|it| it.status != ThreatStatus::CannotTell).count();
    match found.len() {
        0 => format!("The audit checked for {checked} faults, and found none."),
        _ => format!("The audit checked for {checked} faults, and found: {}.", listed(found)),
    }
}

fn name(component: Component) -> String {
    match component {
        Component::Gvg => "gvg".to_owned(),
        Component::Agent => "the agent".to_owned(),
        Component::Server { name, arm } => format!("{name} in {arm}"),
        Component::Model => "the model".to_owned(),
    }
}

fn why_unknown(threat: Threat) -> &'static str {
    match threat {
        Threat::GraphNeverCalled => "No run says which tools it called.",
        Threat::ServerNotMounted | Threat::MixedVersions => "Only gvg's own records of finished runs tell this.",
        Threat::LeakedTools => "Not every run shows which tools it was offered.",
        Threat::UnequalCacheWarmth => "The runs do not give the tokens of each model call.",
        Threat::UnequalFailures | Threat::Underpowered => "No run has been made.",
        Threat::Noise => "Nothing was run twice.",
        Threat::ClosedBookSuccesses => "It takes a closed-book arm, which has no tools, and none was run.",
        Threat::DisagreeingTokenCounts => "There is only the agent's own count, with nothing to check it against.",
        Threat::ProseAnswers => "No run has a written answer on record.",
        Threat::Amendments => "No valid seal covers the plan, so it may have changed unnoticed.",
    }
}

fn remedy(threat: Threat) -> &'static str {
    match threat {
        Threat::GraphNeverCalled => {
            "These runs are included. They paid for the tools' descriptions and got nothing for it, as your users' \
             would. If they never tried the server, make the arm's routing rule clearer. If their calls failed, read \
             the errors with `gvg show`, fix the server, and run the plan again."
        }
        Threat::ServerNotMounted => "These attempts are left out. Fix the server's command, and run the plan again.",
        Threat::LeakedTools => {
            "These attempts are left out. Take the tool out of the agent's settings, and run the plan again."
        }
        Threat::UnequalCacheWarmth => {
            "The arm that read more from the cache looks cheaper than it is. See whether the result holds with a cold \
             cache, under Sensitivity. Where the agent allows it, run with an isolated cache."
        }
        Threat::UnequalFailures => {
            "The runs that finished may be the easy ones. See whether the result holds with failures counted, under \
             Sensitivity, and raise the plan's attempts or limits."
        }
        Threat::Noise => "One run says little here. A larger study helps more than more repetitions do.",
        Threat::ClosedBookSuccesses => {
            "A model that knows the answer needs no tool, so the arms look alike. Replace these, or use a private \
             repository. A closed-book arm, which has no tools, finds all of them."
        }
        Threat::DisagreeingTokenCounts => {
            "The report uses the count of gvg's meter, which sees each request. Check it against your provider's bill."
        }
        Threat::Underpowered => {
            "A test that finds no difference there does not show that there is none. Make the study larger, or test \
             fewer comparisons. `gvg plan check` shows what a plan can find."
        }
        Threat::MixedVersions => "Pin the agent, the servers and a dated model, and make all runs with them.",
        Threat::ProseAnswers => {
            "An answer should end with a block that lists its facts. These had none, so their prose was graded, which \
             is less exact. Read them with `gvg show` before you trust a difference in accuracy."
        }
        Threat::Amendments => "Read each reason. If an amendment touched a result, confirm that with a new plan.",
    }
}
