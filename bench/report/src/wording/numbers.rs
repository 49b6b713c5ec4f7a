//! Numbers as they are printed. Halves round to even.

/// Stands where there is no number.
pub(crate) const NONE: &str = "–";

pub(crate) fn or_none(value: Option<f64>, figure: impl Fn(f64) -> String) -> String {
    value.map_or_else(|| NONE.to_owned(), figure)
}

/// Rounds the decimal that `value` stands for: 0.165 is a half, though the nearest float is a little more.
fn fixed(value: f64, decimals: usize) -> String {
    let scale = 10_f64.powi(decimals as i32);
    let scaled: f64 = format!("{:.13e}", value * scale).parse().unwrap_or(value * scale);
    // Adding zero turns -0 into 0.
    format!("{:.decimals$}", scaled.round_ties_even() / scale + 0.0)
}

fn trimmed(value: f64, decimals: usize) -> String {
    fixed(value, decimals).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The decimals that show `digits` significant digits of a positive value below 1.
fn decimals_for(digits: usize, value: f64) -> usize {
    digits + (-value.log10().floor() - 1.0).clamp(0.0, 12.0) as usize
}

/// A whole number with thousands separators.
pub(crate) fn whole(value: f64) -> String {
    let mut figure = fixed(value, 0);
    let first_digit = usize::from(figure.starts_with('-'));
    for at in (first_digit + 1..figure.len().saturating_sub(2)).rev().step_by(3) {
        figure.insert(at, ',');
    }
    figure
}

/// Two decimals, or as many as show two digits.
pub(crate) fn ratio(value: f64) -> String {
    fixed(value, if value > 0.0 { decimals_for(2, value) } else { 2 })
}

pub(crate) fn share(value: f64) -> String {
    fixed(value, 2)
}

pub(crate) fn calls(value: f64) -> String {
    trimmed(value, 2)
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", trimmed(100.0 * share, 4))
}

/// To a whole percent, but never 0% or 100% for what is only near it.
pub(crate) fn rounded_percent(share: f64) -> String {
    let is_near = |end: f64| share != end && (share - end).abs() <= 0.005;
    format!("{}%", fixed(100.0 * share, if is_near(0.0) || is_near(1.0) { 2 } else { 0 }))
}

/// A difference of shares, in percentage points.
pub(crate) fn points(share: f64) -> String {
    trimmed(100.0 * share, 1)
}

pub(crate) fn signed_points(share: f64) -> String {
    match points(share.abs()) {
        zero if zero == "0" => zero,
        figure => format!("{}{figure}", if share < 0.0 { '−' } else { '+' }),
    }
}

/// Bounds are rounded outwards, so that they never claim more than was shown.
#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    Down,
    Nearest,
    Up,
}

impl Rounding {
    /// To a whole number. A float's last digits do not push it to the next one.
    fn of(self, value: f64) -> f64 {
        match self {
            Self::Down => (value + 1e-9).floor(),
            Self::Nearest => value.round(),
            Self::Up => (value - 1e-9).ceil(),
        }
    }
}

/// In whole percent. What costs something is never estimated to cost nothing.
fn change_in_percent(ratio: f64, rounding: Rounding) -> f64 {
    let change = rounding.of(100.0 * (ratio - 1.0));
    if ratio > 0.0 && matches!(rounding, Rounding::Nearest) { change.max(-99.0) } else { change }
}

/// How far a ratio lies from 1: "24%" for 0.76 and for 1.24. It is the ratio that is rounded.
pub(crate) fn percent_from_one(ratio: f64, rounding: Rounding) -> String {
    format!("{}%", whole(change_in_percent(ratio, rounding).abs()))
}

/// "−24%" for 0.76.
pub(crate) fn signed_percent(ratio: f64, rounding: Rounding) -> String {
    let change = change_in_percent(ratio, rounding);
    let sign = if change < 0.0 { "−" } else { ["", "+"][usize::from(change > 0.0)] };
    format!("{sign}{}", percent_from_one(ratio, rounding))
}

/// The size of a difference of shares: "7 points" for −0.07.
pub(crate) fn whole_points(share: f64, rounding: Rounding) -> String {
    counted(rounding.of(100.0 * share).abs() as usize, "point")
}

/// A bound on a difference of shares: "−7.3".
pub(crate) fn bound_in_points(share: f64, rounding: Rounding) -> String {
    signed_points(rounding.of(1000.0 * share) / 1000.0)
}

pub(crate) fn tenths(value: f64) -> String {
    trimmed(value, 1)
}

/// For a round number on an axis: 0.5, 20k, 1.5M.
pub(crate) fn short(value: f64) -> String {
    let unit = [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| value >= *unit);
    let (unit, suffix) = unit.unwrap_or((1.0, ""));
    format!("{}{suffix}", trimmed(value / unit, 9))
}

pub(crate) fn seconds(ms: f64) -> String {
    fixed(ms / 1000.0, if ms < 1000.0 { 2 } else { 1 })
}

/// Three significant digits, or two decimals if that is more. Large sums have none.
pub(crate) fn money(value: f64) -> String {
    if value >= 1000.0 {
        return whole(value);
    }
    fixed(value, if value > 0.0 && value < 1.0 { decimals_for(3, value) } else { 2 })
}

/// " (0.62–1.07)", or nothing.
pub(crate) fn bounds(low: Option<f64>, high: Option<f64>, figure: fn(f64) -> String) -> String {
    low.zip(high).map(|(low, high)| format!(" ({}–{})", figure(low), figure(high))).unwrap_or_default()
}

pub(crate) fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// "a", "a and b", "a, b and c".
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The first `named` of a list, and a count of the rest.
pub(crate) fn shortened(items: impl IntoIterator<Item = impl ToString>, named: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut list = Vec::from_iter(items.by_ref().take(named).map(|item| item.to_string()));
    list.extend(Some(items.count()).filter(|rest| *rest > 0).map(|rest| format!("and {rest} more")));
    list
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.0001 { "<0.0001".to_owned() } else { trimmed(p, decimals_for(3, p)) }
}

/// "3 of 1,200".
pub(crate) fn out_of(count: usize, all: usize) -> String {
    format!("{} of {}", whole(count as f64), whole(all as f64))
}

/// "1 cell", "1,200 cells". Unlike [`gvg_base::count`], it separates thousands.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(count as f64), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_to_even() {
        assert_eq!([0.5, 1.5, 24_226.5, 10_669.5].map(whole), ["0", "2", "24,226", "10,670"]);
        assert_eq!([0.125, 0.165, 0.175, 203.0 / 200.0, 1.025].map(ratio), ["0.12", "0.16", "0.18", "1.02", "1.02"]);
        assert_eq!([0.015625, 0.03125, 0.09375].map(p_value), ["0.0156", "0.0312", "0.0938"]);
    }

    #[test]
    fn bounds_are_rounded_outwards() {
        use Rounding::{Down, Nearest, Up};
        let changes = [(0.894, Up), (0.654, Down), (0.9, Up), (0.9, Down), (1.001, Up), (0.999, Up), (0.001, Nearest)];
        let printed = changes.map(|(ratio, rounding)| signed_percent(ratio, rounding));
        assert_eq!(printed, ["−10%", "−35%", "−10%", "−10%", "+1%", "0%", "−99%"]);
        assert_eq!([bound_in_points(-0.1001, Down), bound_in_points(-0.0001, Down)], ["−10.1", "−0.1"]);
        assert_eq!([whole_points(-0.071, Down), whole_points(-0.001, Down)], ["8 points", "1 point"]);
    }

    #[test]
    fn thousands_are_grouped_with_either_sign() {
        let figures = [-0.4, 999.0, -999.0, 1000.0, -123_456.0, 1_234_567.0].map(whole);
        assert_eq!(figures, ["0", "999", "-999", "1,000", "-123,456", "1,234,567"]);
    }

    #[test]
    fn a_small_number_never_prints_as_zero() {
        assert_eq!([0.0432, 0.0004, 0.1, 120.0].map(ratio), ["0.043", "0.00040", "0.10", "120.00"]);
        assert_eq!([1.0, 0.25, 0.000_427_2, 1e-30].map(p_value), ["1", "0.25", "0.000427", "<0.0001"]);
        assert_eq!([0.95, 0.975, 0.9].map(percent), ["95%", "97.5%", "90%"]);
    }
}
