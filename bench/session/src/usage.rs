//! Tokens, and their cost in tokenEquiv.

use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

/// Tokens of one model call or of many. No token is counted in two fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Prompt tokens that were neither read from a cache nor written to one.
    pub input: u64,
    pub cache_write_5m: u64,
    pub cache_write_1h: u64,
    pub cache_read: u64,
    pub output: u64,
}

impl Usage {
    pub fn cache_write(&self) -> u64 {
        self.cache_write_5m.saturating_add(self.cache_write_1h)
    }

    /// Every prompt token, cached or not.
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_write()).saturating_add(self.cache_read)
    }

    pub fn total(&self) -> u64 {
        self.prompt().saturating_add(self.output)
    }

    /// Uncached input + 1.25 × cache writes + 0.1 × cache reads, rounded half up.
    /// Add up a run's calls first, so that it is rounded once.
    pub fn token_equiv(&self) -> u64 {
        // In hundredths, because 0.1 has no exact binary form and halves must round up.
        let hundredths =
            100 * u128::from(self.input) + 125 * u128::from(self.cache_write()) + 10 * u128::from(self.cache_read);
        u64::try_from((hundredths + 50) / 100).unwrap_or(u64::MAX)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cache_write_5m: self.cache_write_5m.saturating_add(other.cache_write_5m),
            cache_write_1h: self.cache_write_1h.saturating_add(other.cache_write_1h),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            output: self.output.saturating_add(other.output),
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(calls: I) -> Self {
        calls.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn token_equiv_weighs_the_cache_and_ignores_output() {
        let usage = Usage { input: 7, cache_write_5m: 60, cache_write_1h: 40, cache_read: 1000, output: 999 };
        assert_eq!(usage.token_equiv(), 7 + 125 + 100);
    }

    #[test]
    fn token_equiv_rounds_halves_up() {
        let reads = |cache_read| Usage { cache_read, ..Usage::default() }.token_equiv();
        assert_eq!([reads(4), reads(5), reads(15), reads(25)], [0, 1, 2, 3]);
    }
}
