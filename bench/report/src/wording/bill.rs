//! A verdict's bill in plain words: its size, its mix, its break-even, and what it may have missed.

use gvg_analysis::{Bill, BillUnit, BreakEven, KindResult, OUTPUT_WEIGHT, Pays, RepoAgreement, Runaway};

use super::money::Unit;
use super::names::{self, Work};
use super::numbers::{Rounding, listed, percent_from_one, ratio, rounded_percent, shortened, signed_percent, whole};

const MOST_REPOSITORIES: usize = 8;

/// "falls 24%", "rises 8%", "stays the same".
pub(crate) fn movement(ratio: f64) -> String {
    match percent_from_one(ratio, Rounding::Nearest) {
        none if none == "0%" => "stays the same".to_owned(),
        size => format!("{} {size}", if ratio < 1.0 { "falls" } else { "rises" }),
    }
}

/// "falls 24%, between 11% and 35%". Its bounds are rounded outwards, so that they claim no more than was shown.
pub(crate) fn change(&Bill { ratio, low, high, .. }: &Bill) -> String {
    let estimate = movement(ratio);
    let Some(high) = high else { return format!("{estimate} here, but there is too little data to bound that") };
    let [least, most] = [percent_from_one(low, Rounding::Down), percent_from_one(high, Rounding::Up)];
    if high <= 1.0 {
        format!("{estimate}, between {most} and {least}")
    } else if low >= 1.0 {
        format!("{estimate}, between {least} and {most}")
    } else {
        format!("{estimate} here, but could be anywhere from {least} lower to {most} higher")
    }
}

/// The same for a table: "−24% (−35% to −11%)".
pub(crate) fn change_in_figures(bill: &Bill) -> String {
    let high = bill.high.map_or("no bound".to_owned(), |high| signed_percent(high, Rounding::Up));
    let [estimate, low] = [signed_percent(bill.ratio, Rounding::Nearest), signed_percent(bill.low, Rounding::Down)];
    format!("{estimate} ({low} to {high})")
}

/// "50% structural questions and 50% editing tasks".
pub(crate) fn shares(kinds: &[KindResult]) -> String {
    listed(kinds.iter().map(|it| format!("{} {}", rounded_percent(it.share), names::kind(it.kind))))
}

/// What goes into a bill.
pub(crate) fn counting(unit: BillUnit) -> String {
    match unit {
        BillUnit::Money => "The bill includes output and failed attempts.".to_owned(),
        BillUnit::Tokens => format!(
            "There are no prices, so the bill is in tokens, weighted as providers usually price them. A cached token \
             counts as a tenth of one, and an output token as {OUTPUT_WEIGHT}."
        ),
        BillUnit::TokensWithoutOutput => {
            "The runs give neither prices nor output, so the bill is in prompt tokens. A cached token counts as a tenth \
             of one."
                .to_owned()
        }
    }
}

pub(crate) fn per_question(bill: &Bill, unit: Unit, work: Work) -> String {
    let (arm, baseline) = (unit.amount(bill.arm), unit.figure(bill.baseline));
    format!("A {} costs {arm} on average, against {baseline} in the baseline. {}", work.one(), counting(bill.unit))
}

pub(crate) fn of_kind(kind: &KindResult, unit: Unit) -> String {
    format!("On {} it costs {}, against {}.", names::kind(kind.kind), unit.amount(kind.arm), unit.figure(kind.baseline))
}

pub(crate) fn break_even(&BreakEven { kind, pays, low, high }: &BreakEven) -> String {
    let kind = names::kind(kind);
    let pays_if = |side, share| format!("lowers the bill if {kind} are {side} {} of the work", rounded_percent(share));
    let estimate = match pays {
        Pays::Always => format!("lowers the bill whatever the share of {kind}"),
        Pays::Never => format!("does not lower the bill, whatever the share of {kind}"),
        Pays::Above(share) => pays_if("over", share),
        Pays::Below(share) => pays_if("under", share),
    };
    let doubt = match [(100.0 * low + 1e-9).floor(), (100.0 * high - 1e-9).ceil()] {
        _ if high - low < 0.005 => String::new(),
        [low, high] if high - low >= 100.0 => " There is too little data to be sure at any share.".to_owned(),
        [low, high] => format!(" For a share from {low}% to {high}%, the data cannot tell which arm is cheaper."),
    };
    format!("At the costs seen, it {estimate}.{doubt}")
}

pub(crate) fn runaway(&Runaway { kind, share, erases_saving_at, makes_saving_at }: &Runaway) -> String {
    let effect = makes_saving_at.map(|bills| ("In the baseline, such runs would make the saving worth having", bills));
    let effect = effect.or(erases_saving_at.map(|bills| ("Such runs would cancel the saving", bills)));
    let effect = effect.map(|(does, bills)| {
        let bills = if bills < 10.0 { ratio(bills) } else { whole(bills) };
        format!(" {does} if each added {bills} times the baseline's mean cost.")
    });
    format!(
        "The study could have missed rare, very expensive runs on up to {} of {}.{}",
        rounded_percent(share),
        names::kind(kind),
        effect.unwrap_or_default()
    )
}

pub(crate) fn repositories(RepoAgreement { ratios, disagree, .. }: &RepoAgreement) -> String {
    let each = ratios.iter().map(|(repo, ratio)| format!("{} on {repo}", movement(*ratio)));
    let finding = if *disagree { "The repositories disagree: the" } else { "The" };
    format!("{finding} bill {}.", shortened(each, MOST_REPOSITORIES).join(", "))
}
