//! A team's workload in plain words.

use gvg_session::{Gap, Period, Volume};

use super::numbers::{counted, money, rounded_percent, whole};

/// "$1,240", "$3.10".
pub(crate) fn dollars(amount: f64) -> String {
    format!("${}", if amount >= 100.0 { whole(amount) } else { money(amount) })
}

pub(crate) fn share_of(part: f64, all: f64) -> String {
    rounded_percent(if all > 0.0 { part / all } else { 0.0 })
}

/// What `volume` costs, times `scale`.
pub(crate) fn spending(volume: &Volume, scale: f64) -> String {
    match volume.money {
        Some(money) => dollars(scale * money),
        None if volume.unpriced_calls == volume.calls => "no price".to_owned(),
        None => format!("over {}", dollars(scale * volume.priced_money)),
    }
}

/// "the 30 days from 2026-11-01 to 2026-11-30".
pub(crate) fn days(Period { days, first_day, last_day, .. }: &Period) -> String {
    if *days == 1 { format!("one day, {first_day}") } else { format!("the {days} days from {first_day} to {last_day}") }
}

pub(crate) fn short_period(period: &Period) -> Option<String> {
    let days = counted(period.days as usize, "day");
    period.is_short().then(|| format!("The logs cover only {days}, so the figures for a month are a rough guess."))
}

pub(crate) fn unpriced(volume: &Volume) -> Option<String> {
    let share = share_of(volume.unpriced_calls as f64, volume.calls as f64);
    (volume.unpriced_calls > 0).then(|| {
        format!(
            "Money leaves out {share} of the calls, whose models have no price. Give it with \"gvg usage --price\"."
        )
    })
}

pub(crate) fn gap(gap: Gap, count: u64) -> String {
    let number = |noun| counted(count as usize, noun);
    match gap {
        Gap::UnreadableFiles => format!("Calls may be missing: {} could not be read to the end.", number("file")),
        Gap::DamagedLines => format!("Calls may be missing: the logs have {}.", number("incomplete or damaged line")),
        Gap::LinksLeadingOut => {
            format!("Not followed: {} out of the folders. Name where a link leads to have it read.", number("link"))
        }
        Gap::OtherFiles => format!("Skipped: {} with no session of Claude Code or Codex.", number("file")),
        Gap::LogsOfGvg => format!("Left out: {} of gvg's own runs.", number("log")),
        Gap::UnfinishedCalls => {
            format!("Tokens are undercounted for {} whose final counts are not in the logs.", number("call"))
        }
        Gap::FastCalls => format!("Money is undercounted for {} in fast mode, at the standard price.", number("call")),
        Gap::UnloggedCompactions => {
            format!("Not counted: {} whose call Claude Code did not log.", number("compaction"))
        }
        Gap::UnloggedTokens => {
            format!("Not counted: {} that Claude Code's own totals have beyond its logged calls.", number("token"))
        }
    }
}
