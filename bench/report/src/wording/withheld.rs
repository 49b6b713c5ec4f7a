//! Why there is no verdict, and what to do about it.

use gvg_analysis::WithheldReason;

/// A clause that follows "because".
pub(crate) fn cause(reason: WithheldReason) -> &'static str {
    match reason {
        WithheldReason::Scripted => "a script stood in for the model",
        WithheldReason::ClosedBook => "an arm without tools is a control, with nothing to mount",
        WithheldReason::NotWorking => "its server is not working",
        WithheldReason::Incomplete => "runs are missing",
        WithheldReason::Descriptive => "the plan only describes this comparison, and does not test it",
        WithheldReason::OutsideMix => "the mix has a kind of work that was not measured here",
        WithheldReason::ExcludedRuns => "the file does not say what its excluded runs cost and answered",
        WithheldReason::MostRunsHitLimit => "too many runs hit a limit, which hides their real cost",
        WithheldReason::BaselineHardlyRight => {
            "the baseline is hardly ever right, so a saving would only be a cheaper way to fail"
        }
        WithheldReason::ServerUnused => "no run made a working call to its server",
        WithheldReason::NoCost => "the baseline's runs report no tokens",
    }
}

pub(crate) fn remedy(reason: WithheldReason) -> Option<&'static str> {
    Some(match reason {
        WithheldReason::ClosedBook
        | WithheldReason::NotWorking
        | WithheldReason::Descriptive
        | WithheldReason::Incomplete => return None,
        WithheldReason::Scripted => "That shows what the tools return, not what a model does with them.",
        WithheldReason::OutsideMix => "Measure that kind too, or give it a weight of 0.",
        WithheldReason::ExcludedRuns => "A verdict without them would favour their arm. Report the plan instead.",
        WithheldReason::MostRunsHitLimit => {
            "Raise the limit under [limits] in the plan, and run it again. Half of each arm's runs must end by \
             themselves, overall and on each kind of work that saves."
        }
        WithheldReason::BaselineHardlyRight => {
            "Read some runs with `gvg show`, then fix the keys or use a stronger model. The baseline must be right \
             once in five, overall and on each kind of work that saves."
        }
        WithheldReason::ServerUnused => {
            "Look for failed calls with `gvg show`. Then fix the server, or make the arm's routing rule clearer."
        }
        WithheldReason::NoCost => "Use a provider or a gateway that counts them.",
    })
}
