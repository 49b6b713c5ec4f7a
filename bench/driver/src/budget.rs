//! What a plan has spent, and whether more may start.

use gvg_study::{Budget, Measure, Record};

#[derive(Debug, Default)]
pub struct Ledger {
    budget: Budget,
    /// Every recorded attempt of the plan, failed and outdated ones too.
    attempts: u64,
    token_equiv: u64,
    /// Attempts that were admitted and have not ended.
    reserved: u64,
}

impl Ledger {
    pub fn new<'a>(budget: Budget, earlier: impl Iterator<Item = &'a Record>) -> Self {
        let mut ledger = Self { budget, ..Self::default() };
        earlier.for_each(|record| ledger.charge(record));
        ledger
    }

    /// Reserves room for `count` more attempts, each expected to cost the mean so far.
    pub fn admit(&mut self, count: u64) -> bool {
        let under_way = self.reserved + count;
        let mean = self.token_equiv.checked_div(self.attempts).unwrap_or(0);
        let expected = self.token_equiv.saturating_add(mean.saturating_mul(under_way));
        let fits = self.budget.get(&Measure::Runs).is_none_or(|&most| (self.attempts + under_way) as f64 <= most)
            && self.budget.get(&Measure::TokenEquiv).is_none_or(|&most| expected as f64 <= most);
        if fits {
            self.reserved = under_way;
        }
        fits
    }

    /// An admitted attempt has ended.
    pub fn settle(&mut self, record: &Record) {
        self.reserved -= 1;
        self.charge(record);
    }

    fn charge(&mut self, record: &Record) {
        self.attempts += 1;
        self.token_equiv = self.token_equiv.saturating_add(record.usage().token_equiv());
    }
}
