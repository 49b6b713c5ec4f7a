//! Amounts in the unit of a bill.

use gvg_analysis::BillUnit;
use gvg_study::Plan;

use super::names::Work;
use super::numbers::{money, whole};

/// One question costs a few cents, so money is stated for this many.
const BATCH: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// At the prices in gvg's table.
    Dollars,
    /// At the user's own prices, whose currency gvg does not know.
    Money,
    Tokens,
}

impl Unit {
    pub(crate) fn of(unit: BillUnit, plan: Option<&Plan>, model: &str) -> Self {
        let model = plan.and_then(|plan| plan.model(model));
        match unit {
            BillUnit::Money if model.is_some_and(|model| model.price_date().is_some()) => Self::Dollars,
            BillUnit::Money => Self::Money,
            BillUnit::Tokens | BillUnit::TokensWithoutOutput => Self::Tokens,
        }
    }

    /// The unit of the money that all of a plan's models spend.
    pub fn of_money(plan: &Plan) -> Self {
        let mut priced = plan.models.iter().filter(|model| model.prices.is_some());
        if priced.all(|model| model.price_date().is_some()) { Self::Dollars } else { Self::Money }
    }

    /// For how much work a bill is stated: "1,000 questions", "a task".
    pub(crate) fn batch(self, work: Work) -> String {
        if self == Self::Tokens { format!("a {}", work.one()) } else { work.counted(BATCH) }
    }

    /// The figure for that much work, from the mean for one question.
    pub(crate) fn for_a_batch(self, mean: f64) -> String {
        self.figure(if self == Self::Tokens { mean } else { BATCH as f64 * mean })
    }

    /// Where a heading or a neighbour says what it is: "$0.0312", "0.0312", "41,200".
    pub(crate) fn figure(self, value: f64) -> String {
        match self {
            Self::Dollars => format!("${}", money(value)),
            Self::Money => money(value),
            Self::Tokens => whole(value),
        }
    }

    /// "$0.0312", "0.0312 at your prices", "41,200 tokens".
    pub fn amount(self, value: f64) -> String {
        match self {
            Self::Dollars => self.figure(value),
            Self::Money => format!("{} at your prices", self.figure(value)),
            Self::Tokens => format!("{} tokens", self.figure(value)),
        }
    }
}
