//! What `gvg usage` prints.

use gvg_session::{Monthly, Period, Volume, Workload};

use super::table::Table;
use super::terminal::wrap;
use crate::wording::numbers::whole;
use crate::wording::workload::{days, dollars, gap, share_of, short_period, spending, unpriced};

pub fn workload(workload: &Workload) -> String {
    let Workload { period, total, .. } = workload;
    let months = workload.months.iter().map(|(month, volume)| (month.clone(), volume));
    let months = Vec::from_iter(months.chain([("all logs".to_owned(), total)]));
    let models = Vec::from_iter(period.models.iter().map(|it| (format!("{} ({})", it.model, it.agent), &it.volume)));
    let prices = format!(
        "Money is in US dollars at the API prices of {}, or those given. A subscription is billed differently.",
        workload.prices_of
    );
    let gaps = workload.gaps.iter().map(|(kind, count)| gap(*kind, *count));
    let blocks = [
        volumes("month", &months),
        sentences([format!("The rest is about {}.", days(period))]),
        volumes("model", &models),
        servers(period),
        sentences(unpriced(&period.all).into_iter().chain([prices]).chain(gaps)),
        sentences([month(workload), editing(period), reading(period)].into_iter().chain(short_period(period))),
    ];
    blocks.map(|lines| lines.join("\n")).join("\n\n")
}

fn sentences(all: impl IntoIterator<Item = String>) -> Vec<String> {
    all.into_iter().flat_map(|sentence| wrap(&sentence)).collect()
}

fn count(number: u64) -> String {
    whole(number as f64)
}

fn volumes(heading: &str, rows: &[(String, &Volume)]) -> Vec<String> {
    Table::of(rows)
        .text(heading, |row| &row.0)
        .number("sessions", |row| count(row.1.sessions))
        .number("model calls", |row| count(row.1.calls))
        .number("tokens", |row| count(row.1.usage.total()))
        .number("spending", |row| spending(row.1, 1.0))
        .lines()
}

fn servers(period: &Period) -> Vec<String> {
    if period.servers.is_empty() {
        return vec!["No MCP server was called.".to_owned()];
    }
    Table::of(&period.servers)
        .text("MCP server", |it| &it.server)
        .number("calls", |it| count(it.calls))
        .number("in sessions", |it| count(it.sessions))
        .number("of all sessions", |it| share_of(it.sessions as f64, period.all.sessions as f64))
        .lines()
}

fn month(Workload { period, per_month: Monthly { sessions, calls, .. }, .. }: &Workload) -> String {
    let scaled = if period.days == Period::MONTH { "" } else { ", scaled to 30 days" };
    let (sessions, calls, money) = (whole(*sessions), whole(*calls), spending(&period.all, period.to_month()));
    format!("A month{scaled}: {sessions} sessions, {calls} model calls, {money}.")
}

fn editing(Period { all, editing, .. }: &Period) -> String {
    let [sessions, calls] = [(editing.sessions, all.sessions), (editing.calls, all.calls)]
        .map(|(part, all)| share_of(part as f64, all as f64));
    let cost = match all.priced_money > 0.0 {
        true => format!("{} of the spending", share_of(editing.priced_money, all.priced_money)),
        false => format!("{} of the tokens", share_of(editing.usage.total() as f64, all.usage.total() as f64)),
    };
    format!("Sessions that edit are {sessions} of all. They have {calls} of the calls and {cost}.")
}

fn reading(period: &Period) -> String {
    let Volume { reading, usage, priced_money, .. } = &period.all;
    let [all, results, calls] = [reading.tokens(), reading.result_tokens, reading.call_tokens]
        .map(|it| share_of(it as f64, usage.total() as f64));
    let bound = match *priced_money > 0.0 {
        true => {
            let (share, money) =
                (share_of(reading.priced_money, *priced_money), period.to_month() * reading.priced_money);
            format!("Together that is {share} of the spending, or {} a month, and no", dollars(money))
        }
        false => "No".to_owned(),
    };
    format!(
        "Searching and reading cause {all} of the tokens. Model calls that only search or read take {calls}. Their \
         results, which each later call pays for again, take {results}. {bound} graph can save more."
    )
}
