//! What a report calls each variant of the analysis's enums.

use gvg_analysis::forecast::PilotSource;
use gvg_analysis::{
    AccuracyFinding, Cause, CostFinding, LeftOutReason, Recommendation, Scenario, Symptom, Threat, Waste,
    WithheldReason,
};

pub trait Label {
    fn label(self) -> &'static str;
}

macro_rules! labels {
    ($($enum:ident { $($variant:ident => $label:literal),* $(,)? })*) => {$(
        impl Label for $enum {
            fn label(self) -> &'static str {
                match self { $(Self::$variant => $label),* }
            }
        }
    )*};
}

labels! {
    Recommendation {
        Mount => "mount",
        MoreAccurate => "more accurate, not cheaper",
        DoNotMount => "do not mount",
        Inconclusive => "inconclusive",
    }
    AccuracyFinding { Better => "better", NoWorse => "no worse", Worse => "worse", Open => "open" }
    PilotSource { SameCell => "same cell", OtherModels => "other models", OtherSizes => "other sizes" }
    CostFinding {
        Saves => "saves",
        SavesUnevenly => "saves, but not in total",
        SavesInTotal => "saves in total only",
        SavesLess => "saves less than asked",
        NoSaving => "saving ruled out",
        CostsMore => "costs more",
        Open => "open",
    }
    WithheldReason {
        Scripted => "Scripted runs show what the tools cost under a fixed policy, not what a model does with them.",
        ClosedBook => "An arm without tools is a control, with nothing to mount.",
        NotWorking => "A server of the arm is not working.",
        Incomplete => "Runs are missing.",
        Descriptive => "The plan tests none of these cells.",
        OutsideMix => "The mix has a kind of question that was not asked here, so the bill at that mix is unknown. Ask \
            that kind too, or give it a weight of 0.",
        ExcludedRuns => "The file does not say what its excluded runs cost and answered, and a verdict without them \
            would flatter their arm. Report the plan instead.",
        MostRunsHitLimit => "Most runs of an arm hit a limit, overall or on a kind that seems to save, so their cost is \
            the limit's. Raise it under [limits], and run again.",
        BaselineHardlyRight => "The baseline is right less than once in five, overall or on a kind that seems to save, \
            so a saving would only be a cheaper way to fail. Read some answers with \"gvg show\", then mend the keys or \
            use a stronger model.",
        ServerUnused => "No run made a working call to the arm's server, so nothing here measures it. Look for failed \
            calls with \"gvg show\", then mend the server or sharpen the arm's routing rule.",
        NoCost => "The baseline's runs report no tokens. Use a provider or a gateway that counts them.",
    }
    LeftOutReason {
        Error => "failed",
        Invalid => "invalid, not the arm that the plan describes",
        Leaked => "used another arm's tool",
        Unfinished => "stopped unfinished",
        NotRun => "not run",
        Unpaired => "without a run in the other arm",
        NotInPlan => "no longer in the plan",
        Excluded => "by the plan's rule",
    }
    Waste {
        Failed => "failed attempts",
        Stopped => "sessions that were stopped unfinished",
        Killed => "sessions that were killed",
        CutReplies => "replies that were cut off and asked for again",
        Replaced => "runs that were replaced or are no longer in the plan",
        RecordMissing => "runs whose records are missing",
    }
    Cause {
        WrongLine => "right file, wrong line",
        UncheckedGraph => "incomplete graph answer, taken unchecked",
        Missed => "in a tool result, but missed",
        NeverFound => "never found",
        BadArguments => "bad tool arguments",
        LimitReached => "limit reached",
        ExtraItems => "extra wrong items",
        WrongOrder => "wrong order",
        NoPatch => "changed nothing",
        NotTestable => "the patch does not apply, build or end",
        BrokeTests => "broke other tests",
        NeverSeen => "never saw a function to fix",
        LeftUnchanged => "saw a function to fix, but left it",
        ChangedInVain => "the tests still fail",
        Unknown => "not recorded",
    }
    Scenario {
        ColdCache => "cold cache",
        Unweighted => "unweighted tokens",
        OutputPriced => "output priced",
        FailuresCounted => "failures counted",
        OtherGrader => "other grader",
    }
    Threat {
        GraphNeverCalled => "graph never called",
        ServerNotMounted => "server not mounted",
        LeakedTools => "leaked tools",
        UnequalCacheWarmth => "unequal cache warmth",
        UnequalFailures => "unequal failures",
        Noise => "noise between repetitions",
        ClosedBookSuccesses => "closed-book successes",
        DisagreeingTokenCounts => "disagreeing token counts",
        Underpowered => "underpowered cells",
        MixedVersions => "mixed versions",
        Amendments => "amendments",
        ProseAnswers => "answers without a block",
    }
    Symptom {
        NeverCalledGraph => "never called it, exact questions aside",
        OnlyFailedGraphCalls => "made only calls to it that failed",
        UsedOtherArmsTool => "used another arm's tool",
        ReadOthersCache => "read another run's cache",
        ProvablyReadOthersCache => "are proven to have read another run's cache",
        FirstPromptUncached => "had a first prompt that was not cached at all",
        Failed => "failed at least once",
        HitLimit => "hit a limit",
        NoAnswerBlock => "answered without the answer block",
        TokenCountsDiffer => "were counted differently by the agent and the meter",
    }
}
