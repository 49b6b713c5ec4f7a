//! Where the tokens of a verdict's runs went. Cached tokens count in full here.

use gvg_sandbox::Size;
use gvg_stats::mean;
use serde::Serialize;

use crate::{Actor, ArmRuns, KindResult, Pair, PairedAnalysis, RunResult, Verdict};

#[derive(Debug, Serialize)]
pub struct TokenUse {
    #[serde(flatten)]
    pub actor: Actor,
    pub arm: String,
    pub size: Size,
    pub in_arm: Tokens,
    pub in_baseline: Tokens,
}

/// The mean for one question, at the verdict's mix.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Tokens {
    pub model_calls: f64,
    /// The first call's prompt, as often as it was sent: instructions, the tools' descriptions and the question.
    pub fixed_prompt: f64,
    /// The rest of the prompts: tool results and earlier replies, as often as they were sent.
    pub tool_results: f64,
    /// The part of those two that was read from a cache.
    pub cached: f64,
    pub output: Option<f64>,
}

impl Tokens {
    pub fn prompt(&self) -> f64 {
        self.fixed_prompt + self.tool_results
    }

    pub fn total(&self) -> f64 {
        self.prompt() + self.output.unwrap_or(0.0)
    }

    fn of(run: &RunResult) -> Option<Self> {
        let measures = run.measures()?;
        let (prompt, first, calls) = (measures.prompt?, measures.first_call_prompt?, measures.model_calls?);
        let fixed = match &run.calls[..] {
            [] => first as f64 * calls as f64,
            // A summary or a side call may be shorter than the first.
            calls => calls.iter().map(|call| call.prompt().min(first) as f64).sum(),
        };
        let all = prompt.prompt() as f64;
        Some(Self {
            model_calls: calls as f64,
            fixed_prompt: fixed.min(all),
            tool_results: all - fixed.min(all),
            cached: prompt.cache_read as f64,
            output: measures.output.map(|output| output as f64),
        })
    }
}

impl PairedAnalysis<'_> {
    /// One for each verdict whose runs give their tokens.
    pub fn token_use(&self) -> Vec<TokenUse> {
        let of_verdict = |verdict: &Verdict| {
            Some(TokenUse {
                actor: verdict.actor.clone(),
                arm: verdict.arm.clone(),
                size: verdict.size,
                in_arm: self.tokens(verdict, |pair| &pair.arm)?,
                in_baseline: self.tokens(verdict, |pair| &pair.baseline)?,
            })
        };
        self.verdicts.iter().filter(|verdict| !verdict.kinds.is_empty()).filter_map(of_verdict).collect()
    }

    fn tokens(&self, verdict: &Verdict, side: for<'p, 'r> fn(&'p Pair<'r>) -> &'p ArmRuns<'r>) -> Option<Tokens> {
        let at_the_mix = |figure: fn(Tokens) -> Option<f64>| {
            let of_question = |pair| mean(side(pair).0.iter().filter_map(|run| figure(Tokens::of(run)?)));
            let of_kind = |kind: &KindResult| {
                let cell = *verdict.cells.iter().find(|&&at| self.cells[at].kind == kind.kind)?;
                let compared = self.pairs[cell].iter().filter(|pair| pair.both_finished());
                Some(kind.share * mean(compared.filter_map(of_question))?)
            };
            verdict.kinds.iter().map(of_kind).sum::<Option<f64>>()
        };
        Some(Tokens {
            model_calls: at_the_mix(|it| Some(it.model_calls))?,
            fixed_prompt: at_the_mix(|it| Some(it.fixed_prompt))?,
            tool_results: at_the_mix(|it| Some(it.tool_results))?,
            cached: at_the_mix(|it| Some(it.cached))?,
            output: at_the_mix(|it| it.output),
        })
    }
}
