//! What searching and reading cost: their results are paid for again in each later call, until a compaction.

use std::collections::HashMap;

use gvg_session::{Prices, Reading, Usage};
use jiff::Timestamp;

use super::thread::{Call, Change, Id, Start, Thread};

/// No tokenizer takes fewer bytes of code for a token, or more.
const BYTES_PER_TOKEN: [f64; 2] = [2.0, 6.0];
const USUAL_BYTES_PER_TOKEN: f64 = 3.5;

/// The tokens of a call's prompt that are results of searching and reading.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Carried {
    /// Those that the call before had too.
    earlier: f64,
    new: f64,
}

/// What each thread's prompts have carried, over time.
#[derive(Default)]
pub(super) struct Contexts(HashMap<Id, Vec<(Timestamp, f64)>>);

impl Contexts {
    /// One for each call. A thread must come after the one whose context it takes over.
    pub fn follow(&mut self, thread: &Thread) -> Vec<Carried> {
        let (mut all, mut before) = (Vec::<Carried>::new(), None::<Usage>);
        for call in &thread.calls {
            let prompt = call.usage.prompt() as f64;
            let (earlier, previous) = match call.change.start {
                Start::Continued => (all.last().map_or(0.0, Carried::tokens), before),
                Start::Fresh => (0.0, None),
                Start::Inherited(parent, time) => (self.at(parent, time), None),
            };
            // A prompt also shrinks when the CLI clears old results or thoughts, and the log does not say which.
            let kept = previous.map_or(1.0, |previous| (prompt / previous.prompt().max(1) as f64).min(1.0));
            let earlier = (earlier * kept).min(prompt);
            let growth = previous.map(|previous| prompt - previous.total() as f64);
            all.push(Carried { earlier, new: new_tokens(call.change, growth).min(prompt - earlier) });
            before = Some(call.usage);
        }
        let over_time = thread.calls.iter().zip(&all).map(|(call, carried)| (call.time, carried.tokens()));
        self.0.extend(thread.id.map(|id| (id, over_time.collect())));
        all
    }

    fn at(&self, thread: Id, time: Timestamp) -> f64 {
        let last = self.0.get(&thread).and_then(|calls| calls.iter().rfind(|(made, _)| *made <= time));
        last.map_or(0.0, |(_, tokens)| *tokens)
    }
}

/// The provider has counted what was added: it is the `growth` of the prompt, which is shared out by size.
fn new_tokens(Change { reading_bytes, other_bytes, .. }: Change, growth: Option<f64>) -> f64 {
    let [fewest, most] = BYTES_PER_TOKEN;
    let bytes_per_token =
        growth.map(|tokens| ((reading_bytes + other_bytes) as f64 / tokens.max(1.0)).clamp(fewest, most));
    reading_bytes as f64 / bytes_per_token.unwrap_or(USUAL_BYTES_PER_TOKEN)
}

impl Carried {
    fn tokens(&self) -> f64 {
        self.earlier + self.new
    }

    /// The part of `call` that searching and reading cause.
    pub fn part_of(&self, call: &Call, prices: Option<Prices>) -> Reading {
        let result_tokens = (self.tokens().round() as u64).min(call.usage.prompt());
        let only_reads = call.purpose.only_reads();
        let money = |prices: Prices| if only_reads { prices.of([call.usage]) } else { self.money(call.usage, prices) };
        Reading {
            result_tokens,
            call_tokens: if only_reads { call.usage.total() - result_tokens } else { 0 },
            priced_money: prices.map_or(0.0, money),
        }
    }

    /// Earlier results are read from the cache as far as it reaches, and the rest costs what the uncached prompt does.
    fn money(&self, usage: Usage, prices: Prices) -> f64 {
        let prices = prices.long_context.filter(|long| usage.prompt() > long.above).map_or(prices.base, |it| it.prices);
        let uncached = Usage { cache_read: 0, output: 0, ..usage };
        let fresh = (self.tokens() - self.earlier.min(usage.cache_read as f64)).min(uncached.prompt() as f64);
        fresh * prices.of(uncached) / uncached.prompt().max(1) as f64
            + (self.tokens() - fresh) * prices.cache_read / 1e6
    }
}
