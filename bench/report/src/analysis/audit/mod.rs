//! Threats to a study's validity, each with what was seen of it and its remedy.

mod arms;
mod design;

use serde::Serialize;
use strum::VariantArray;

use super::pairs::Pair;
use super::{Cell, Experiment};
use crate::figures::shortened;
use crate::group::group;
use crate::run::{Actor, Run};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, VariantArray)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Threat {
    #[strum(to_string = "graph never called")]
    GraphNeverCalled,
    #[strum(to_string = "server not mounted")]
    ServerNotMounted,
    #[strum(to_string = "leaked tools")]
    LeakedTools,
    #[strum(to_string = "unequal cache warmth")]
    UnequalCacheWarmth,
    #[strum(to_string = "unequal failures")]
    UnequalFailures,
    #[strum(to_string = "noise between repetitions")]
    Noise,
    #[strum(to_string = "closed-book successes")]
    ClosedBookSuccesses,
    #[strum(to_string = "disagreeing token counts")]
    DisagreeingTokenCounts,
    #[strum(to_string = "underpowered cells")]
    Underpowered,
    #[strum(to_string = "mixed versions")]
    MixedVersions,
    #[strum(to_string = "amendments")]
    Amendments,
}

impl Threat {
    fn remedy(self) -> &'static str {
        match self {
            Self::GraphNeverCalled => {
                "These runs pay for the tool's schema and get nothing for it, as your users' would. \
                 If they never called it, sharpen the arm's routing rule. If their calls failed, \
                 \"gvg show\" has the errors: mend the server or its tools' descriptions, and run again."
            }
            Self::ServerNotMounted => {
                "These attempts are in no figure. Mend the server's command, and run the plan again."
            }
            Self::LeakedTools => {
                "These attempts are in no figure. Take the tool from the agent's settings, and run them again."
            }
            Self::UnequalCacheWarmth => {
                "The warmer arm looks cheaper than it is. Compare the cold-cache and unweighted ratios, \
                 and run with an isolated cache where the agent allows it."
            }
            Self::UnequalFailures => {
                "The runs that are left may be the easy ones. Compare the result with failures counted, \
                 and raise the plan's attempts or limits."
            }
            Self::Noise => "One run says little here. Ask more questions before you add repetitions.",
            Self::ClosedBookSuccesses => {
                "A model that knows the answer needs no tool. Replace these questions, or use a private repository. \
                 A closed-book arm finds them."
            }
            Self::DisagreeingTokenCounts => {
                "Let the agent talk through the meter, whose count is the one used, and hold it against your bill."
            }
            Self::Underpowered => {
                "Such a cell shows nothing by staying open. Ask more questions, or test fewer cells: \
                 \"gvg plan check\" shows what a design can find."
            }
            Self::MixedVersions => "Pin the agent, the servers and a dated model, and make all runs with them.",
            Self::Amendments => "Read each reason. Confirm a result that an amendment touched with a new plan.",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub threat: Threat,
    pub status: Presence,
    /// What was found, or why the data cannot tell.
    pub evidence: Vec<String>,
    pub remedy: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Presence {
    Found,
    CannotTell,
    Clear,
}

/// What a check found, which may be nothing, or why it cannot tell.
type Check = Result<Vec<String>, &'static str>;

/// `found`, unless that is nothing and there was no way to find anything.
fn check(found: impl IntoIterator<Item = String>, could_find: bool, otherwise: &'static str) -> Check {
    let found = Vec::from_iter(found);
    if found.is_empty() && !could_find { Err(otherwise) } else { Ok(found) }
}

struct Auditor<'a> {
    experiment: &'a Experiment<'a>,
    cells: &'a [Cell],
    /// The pairs of each cell.
    groups: &'a [Vec<&'a Pair<'a>>],
    by_arm: std::collections::BTreeMap<(&'a Actor, &'a str), Vec<&'a Run>>,
}

pub(super) fn audit<'a>(experiment: &'a Experiment, cells: &'a [Cell], groups: &'a [Vec<&Pair>]) -> Vec<Finding> {
    let by_arm = group(&experiment.runs, |run| (&run.actor, run.arm.as_str()));
    let auditor = Auditor { experiment, cells, groups, by_arm };
    let finding = |&threat: &Threat| {
        let (status, evidence) = match auditor.check(threat) {
            Ok(found) if found.is_empty() => (Presence::Clear, found),
            Ok(found) => (Presence::Found, shortened(found, 12)),
            Err(why) => (Presence::CannotTell, vec![why.to_owned()]),
        };
        Finding { threat, status, evidence, remedy: threat.remedy() }
    };
    Threat::VARIANTS.iter().map(finding).collect()
}

impl Auditor<'_> {
    fn check(&self, threat: Threat) -> Check {
        match threat {
            Threat::GraphNeverCalled => self.graph_never_called(),
            Threat::ServerNotMounted => self.server_not_mounted(),
            Threat::LeakedTools => self.leaked_tools(),
            Threat::UnequalCacheWarmth => self.unequal_cache_warmth(),
            Threat::UnequalFailures => self.unequal_failures(),
            Threat::Noise => self.noise(),
            Threat::ClosedBookSuccesses => self.closed_book_successes(),
            Threat::DisagreeingTokenCounts => self.disagreeing_token_counts(),
            Threat::Underpowered => Ok(self.underpowered()),
            Threat::MixedVersions => self.mixed_versions(),
            Threat::Amendments => self.amendments(),
        }
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.experiment.runs.iter()
    }

    /// Whether there are finished runs, and each has the record that gvg keeps.
    fn has_records(&self) -> bool {
        let mut finished = self.runs().filter(|run| run.result.is_ok()).peekable();
        finished.peek().is_some() && finished.all(|run| run.record().is_some())
    }
}
