//! Threats to a study's validity, and what was seen of each.

mod arms;
mod design;

use std::collections::BTreeSet;

use gvg_sandbox::Size;
use gvg_study::SealEntry;
use serde::Serialize;

use crate::{Actor, CellName, PairedAnalysis, RunResult};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Threat {
    GraphNeverCalled,
    ServerNotMounted,
    LeakedTools,
    UnequalCacheWarmth,
    UnequalFailures,
    Noise,
    ClosedBookSuccesses,
    DisagreeingTokenCounts,
    Underpowered,
    MixedVersions,
    Amendments,
    ProseAnswers,
}

/// One instance of a threat. A pair of figures is the arm's, then the baseline's.
pub enum AuditFinding<'a> {
    /// Some of an arm's runs show a symptom.
    InArm { actor: &'a Actor, arm: &'a str, symptom: Symptom, share: RunShare },
    /// An arm and the baseline differ in how often they show it.
    Unequal { actor: &'a Actor, size: Size, arm: &'a str, symptom: Symptom, shares: [RunShare; 2] },
    /// They differ in the mean number of tokens that a run read from other runs' cache.
    UnequalWarmTokens { actor: &'a Actor, size: Size, arm: &'a str, tokens: [f64; 2] },
    /// There is a reason for each attempt.
    InvalidAttempts { actor: &'a Actor, arm: &'a str, reasons: Vec<&'a str> },
    /// A component ran in several versions.
    MixedVersions { actor: &'a Actor, component: Component<'a>, versions: BTreeSet<&'a String> },
    /// Both factors are the dearer cost ÷ the cheaper. `inconsistent` questions had right and wrong answers in one arm.
    Noise { cell: CellName, between_runs: f64, between_arms: f64, inconsistent: usize, questions: usize },
    /// The model knew these answers already.
    AnsweredWithoutTools { actor: &'a Actor, questions: BTreeSet<&'a String> },
    /// `small` of `all` tested cells have fewer than `enough` questions to show a saving.
    TooFewForCost { enough: usize, small: usize, all: usize },
    /// `small` of `all` verdicts have no kind with `enough` questions to rule out a loss of accuracy.
    TooFewForAccuracy { enough: usize, small: usize, all: usize },
    /// So many verdicts of a sequential design are inconclusive.
    Undecided { open: usize, all: usize },
    /// The plan changed after it was frozen.
    Amended(&'a SealEntry),
}

/// What may be wrong with a run.
#[derive(Clone, Copy)]
pub enum Symptom {
    NeverCalledGraph,
    OnlyFailedGraphCalls,
    UsedOtherArmsTool,
    ReadOthersCache,
    /// The same, where the data only bounds what was read, so that more runs may have.
    ProvablyReadOthersCache,
    FirstPromptUncached,
    Failed,
    HitLimit,
    TokenCountsDiffer,
    NoAnswerBlock,
}

/// How many runs show a symptom, of those for which that is known.
#[derive(Clone, Copy)]
pub struct RunShare {
    pub count: usize,
    pub of: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Component<'a> {
    Gvg,
    Agent,
    Server { name: &'a str, arm: &'a str },
    Model,
}

type Check<'a> = Option<Vec<AuditFinding<'a>>>;

/// `found`, unless that is nothing and there was no way to find anything.
fn check<'a>(found: impl IntoIterator<Item = AuditFinding<'a>>, could_find: bool) -> Check<'a> {
    Some(Vec::from_iter(found)).filter(|found| could_find || !found.is_empty())
}

impl<'a> PairedAnalysis<'a> {
    /// What was found of `threat`, which may be nothing. `None` if the data cannot tell.
    pub fn audit(&self, threat: Threat) -> Option<Vec<AuditFinding<'a>>> {
        match threat {
            Threat::GraphNeverCalled => self.graph_never_called(),
            Threat::ServerNotMounted => check(self.invalid_attempts(false), self.has_records()),
            Threat::LeakedTools => self.leaked_tools(),
            Threat::UnequalCacheWarmth => self.unequal_cache_warmth(),
            Threat::UnequalFailures => self.unequal_failures(),
            Threat::Noise => self.noise(),
            Threat::ClosedBookSuccesses => self.closed_book_successes(),
            Threat::DisagreeingTokenCounts => self.disagreeing_token_counts(),
            Threat::Underpowered => Some(self.underpowered()),
            Threat::MixedVersions => self.mixed_versions(),
            Threat::Amendments => self.amendments(),
            Threat::ProseAnswers => self.prose_answers(),
        }
    }

    fn finished_runs(&self) -> impl Iterator<Item = &'a RunResult> + use<'a> {
        self.experiment.runs.iter().filter(|run| run.result.is_ok())
    }

    /// Whether there are finished runs, and `holds` for each.
    fn all_finished(&self, holds: impl Fn(&RunResult) -> bool) -> bool {
        self.finished_runs().next().is_some() && self.finished_runs().all(holds)
    }

    fn has_records(&self) -> bool {
        self.all_finished(|run| run.record().is_some())
    }
}
