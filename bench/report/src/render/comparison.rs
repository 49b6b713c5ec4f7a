//! What `gvg compare` prints.

use std::collections::BTreeSet;

use gvg_analysis::{ArmDiff, BillUnit, Difference, Recommendation, StudyDiff, VerdictDiff, group_by};

use super::table::Table;
use super::terminal::wrap;
use crate::StudyComparison;
use crate::wording::Label;
use crate::wording::compare::{label, name, renamed};
use crate::wording::money::Unit;
use crate::wording::numbers::{NONE, joined, or_none, p_value, ratio, rounded_percent, signed_points};

/// The JSON has a longer value whole.
const LONGEST_VALUE: usize = 40;

pub(crate) fn comparison(comparison: &StudyComparison) -> String {
    let StudyComparison { before, after, diff, notes, conclusion, .. } = comparison;
    let legend = "A bill is the money for 1,000 questions, or else the weighted tokens for one. Ratios are after ÷ before, \
                  with bounds at 95% each. p is the paired test for a worsening, corrected over all arms.";
    let sentences = |all: Vec<String>| Vec::from_iter(all.iter().flat_map(|sentence| wrap(sentence)));
    let blocks = [
        sentences([format!("Before: {before}"), format!("After:  {after}")].into_iter().chain(setup(diff)).collect()),
        bills(diff, comparison.is_in_dollars),
        accuracy(diff),
        sentences(verdicts(diff).chain([legend.to_owned()]).chain(notes.iter().cloned()).collect()),
        wrap(conclusion),
    ];
    blocks.map(|lines| lines.join("\n")).join("\n\n")
}

fn setup(diff: &StudyDiff) -> Vec<String> {
    let all = diff.arms.iter().flat_map(|arm| arm.setup.iter().map(move |change| (change, arm)));
    let changes = group_by(all, |(change, _)| *change);
    if changes.is_empty() {
        return vec!["Nothing that gvg records of the set-up has changed.".to_owned()];
    }
    let values = |values: &BTreeSet<String>| {
        let text = if values.is_empty() { "(none)".to_owned() } else { joined(values, ", ") };
        text.char_indices().nth(LONGEST_VALUE).map_or_else(|| text.clone(), |(at, _)| format!("{}…", &text[..at]))
    };
    let lines = changes.into_iter().map(|(change, arms)| {
        let names = joined(arms.iter().map(|(_, arm)| name(arm, diff)), ", ");
        let only = if arms.len() < diff.arms.len() { format!(" (in {names})") } else { String::new() };
        format!("  {}: {} → {}{only}", change.setting, values(&change.before), values(&change.after))
    });
    ["Changed in the set-up:".to_owned()].into_iter().chain(lines).collect()
}

fn figure(arm: &ArmDiff, figure: impl Fn(&Difference) -> Option<String>) -> String {
    arm.difference.as_ref().and_then(figure).unwrap_or_else(|| NONE.to_owned())
}

fn bills(diff: &StudyDiff, is_in_dollars: bool) -> Vec<String> {
    let amounts = |it: &Difference| {
        let bill = it.bill.as_ref()?;
        let unit = match bill.unit {
            BillUnit::Money if is_in_dollars => Unit::Dollars,
            BillUnit::Money => Unit::Money,
            BillUnit::Tokens | BillUnit::TokensWithoutOutput => Unit::Tokens,
        };
        let noun = if unit == Unit::Tokens { " tokens" } else { "" };
        Some(format!("{} → {}{noun}", unit.for_a_batch(bill.baseline), unit.for_a_batch(bill.arm)))
    };
    let ratios = |it: &Difference| {
        it.bill
            .as_ref()
            .map(|bill| format!("{} ({}–{})", ratio(bill.ratio), ratio(bill.low), or_none(bill.high, ratio)))
    };
    Table::of(&diff.arms)
        .text("arm", |arm| name(arm, diff))
        .number("bill", |arm| figure(arm, amounts))
        .text("ratio", |arm| figure(arm, ratios))
        .number("higher on", |arm| figure(arm, |it| Some(format!("{} of {}", it.dearer_on, it.questions))))
        .number("p", |arm| figure(arm, |it| Some(p_value(it.p_bill))))
        .lines()
}

fn accuracy(diff: &StudyDiff) -> Vec<String> {
    let change = |Difference { accuracy: [before, after], accuracy_low, accuracy_high, .. }: &Difference| {
        let [change, low, high] = [after - before, *accuracy_low, *accuracy_high].map(signed_points);
        Some(format!("{change} ({low} to {high})"))
    };
    Table::of(&diff.arms)
        .text("arm", |arm| name(arm, diff))
        .number("correct", |arm| figure(arm, |it| Some(it.accuracy.map(rounded_percent).join(" → "))))
        .text("points", |arm| figure(arm, change))
        .number("p", |arm| figure(arm, |it| Some(p_value(it.p_accuracy))))
        .text("regression", |arm| label(arm.finding))
        .lines()
}

fn verdicts(diff: &StudyDiff) -> impl Iterator<Item = String> {
    let sentence = move |arm: &ArmDiff, it: &VerdictDiff| {
        let verdict = |it: Option<Recommendation>| it.map_or("no verdict", Label::label);
        let ratios = [it.ratio_before, it.ratio_after].map(|it| or_none(it, ratio)).join(" → ");
        let verdicts = renamed(verdict(it.before), verdict(it.after));
        format!(
            "{} against the baseline, on {} repositories: ratio of bills {ratios}; {verdicts}.",
            name(arm, diff),
            it.size
        )
    };
    diff.arms.iter().flat_map(move |arm| arm.verdicts.iter().map(move |it| sentence(arm, it)))
}
