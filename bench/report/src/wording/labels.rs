//! What a report calls each variant of the analysis's enums.

use gvg_analysis::forecast::PilotSource;
use gvg_analysis::{
    AccuracyFinding, Cause, CostFinding, LeftOutReason, Recommendation, Scenario, Symptom, Threat, Waste,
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
    AccuracyFinding { Better => "better", NoWorse => "no worse", Worse => "worse", Open => "unclear" }
    PilotSource { SameCell => "same cell", OtherModels => "other models", OtherSizes => "other sizes" }
    CostFinding {
        Saves => "saves",
        SavesUnevenly => "saves, but not in total",
        SavesInTotal => "saves in total only",
        SavesLess => "saves too little",
        NoSaving => "saving ruled out",
        CostsMore => "costs more",
        Open => "unclear",
    }
    LeftOutReason {
        Error => "failed",
        Invalid => "lacked its arm's tools",
        Leaked => "used another arm's tool",
        Unfinished => "was stopped before its end, or had a server that did not work",
        NotRun => "has yet to be made",
        Unpaired => "has no finished run in the other arm",
        NotInPlan => "is no longer in the plan",
        Excluded => "is excluded by the plan",
    }
    Waste {
        Failed => "failed attempts",
        Stopped => "sessions that were stopped before the end",
        Killed => "sessions that were killed",
        CutReplies => "replies that were cut off and asked for again",
        Replaced => "runs that were replaced or are no longer in the plan",
        RecordMissing => "runs whose records are missing",
    }
    Cause {
        WrongLine => "right file, wrong line",
        UncheckedGraph => "trusted an incomplete answer of the graph",
        Missed => "saw it in a tool's result, but missed it",
        NeverFound => "never found it",
        BadArguments => "gave up after a tool refused a call",
        LimitReached => "hit a limit",
        ExtraItems => "added wrong items",
        WrongOrder => "wrong order",
        NoPatch => "changed nothing",
        NotTestable => "the patch does not apply or build, or its tests never end",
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
        GraphNeverCalled => "runs that left the server unused",
        ServerNotMounted => "a server that did not run",
        LeakedTools => "tools from another arm",
        UnequalCacheWarmth => "unequal help from the cache",
        UnequalFailures => "unequal failures",
        Noise => "noise between repetitions",
        ClosedBookSuccesses => "answers known without tools",
        DisagreeingTokenCounts => "token counts that disagree",
        Underpowered => "too little data",
        MixedVersions => "mixed versions",
        Amendments => "changes to the plan",
        ProseAnswers => "answers in prose",
    }
    Symptom {
        NeverCalledGraph => "never called the server, not counting those of exact questions",
        OnlyFailedGraphCalls => "called the server, but every call failed",
        UsedOtherArmsTool => "used another arm's tool",
        ReadOthersCache => "read another run's cache",
        ProvablyReadOthersCache => "certainly read another run's cache",
        FirstPromptUncached => "had a first prompt that was not cached at all",
        Failed => "failed at least once",
        HitLimit => "hit a limit",
        NoAnswerBlock => "answered in prose, without the closing block",
        TokenCountsDiffer => "were counted differently by the agent and the meter",
    }
}
