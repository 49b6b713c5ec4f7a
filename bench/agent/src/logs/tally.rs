//! Counts each call once, and adds the calls up by month, model and server.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use gvg_base::{FORMAT, Problem, Result};
use gvg_session::{
    AgentKind, Catalog, Gap, ModelVolume, Monthly, Period, Prices, Reading, ServerCalls, Volume, Workload,
};
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::reading::Contexts;
use super::thread::{Call, Id, Thread};
use super::{Gaps, Options};

/// A call that was paid for.
struct Counted<'a> {
    call: &'a Call,
    agent: AgentKind,
    session: Id,
    day: Date,
    money: Option<f64>,
    reading: Reading,
}

/// At least one of `threads` has a call.
pub(super) fn workload(mut threads: Vec<Thread>, options: &Options, mut gaps: Gaps) -> Result<Workload> {
    // A call belongs to the first thread that has it. A fork may take its parent's time, and is then the longer.
    threads.sort_by_key(|thread| (thread.started, thread.calls.len()));
    let calls = counted_once(&threads, options);
    find_gaps(&threads, &calls, &mut gaps);
    let period = period(&calls, options)?;
    let (all, scale) = (&period.all, period.to_month());
    let months = grouped(calls.iter(), |it| (it.day.year(), it.day.month())).into_iter();
    Ok(Workload {
        format: FORMAT,
        prices_of: Catalog::get().date.clone(),
        total: volume(calls.iter()),
        months: months.map(|((year, month), calls)| (format!("{year:04}-{month:02}"), volume(calls))).collect(),
        per_month: Monthly {
            sessions: scale * all.sessions as f64,
            calls: scale * all.calls as f64,
            tokens: scale * all.usage.total() as f64,
            money: all.money.map(|money| scale * money),
        },
        period,
        gaps: gaps.0,
    })
}

fn counted_once<'a>(threads: &'a [Thread], options: &Options) -> Vec<Counted<'a>> {
    let (mut contexts, mut places, mut counted) = (Contexts::default(), HashMap::new(), Vec::<Counted>::new());
    let mut prices_by_model = HashMap::new();
    for (at, thread) in threads.iter().enumerate() {
        let session = thread.session.unwrap_or(Id::of(at));
        for (call, carried) in thread.calls.iter().zip(contexts.follow(thread)) {
            let prices = *prices_by_model.entry(&call.model).or_insert_with(|| prices_of(&call.model, options));
            let (day, money) = (Offset::UTC.to_datetime(call.time).date(), prices.map(|it| it.of([call.usage])));
            let new =
                Counted { call, agent: thread.agent, session, day, money, reading: carried.part_of(call, prices) };
            match places.entry(call.id) {
                Entry::Vacant(place) => {
                    place.insert(counted.len());
                    counted.push(new);
                }
                // A copy that was made during the reply lacks its end.
                Entry::Occupied(place) => {
                    let first = &mut counted[*place.get()];
                    if call.usage.total() > first.call.usage.total() {
                        *first = Counted { session: first.session, ..new };
                    }
                }
            }
        }
    }
    counted
}

fn prices_of(model: &str, options: &Options) -> Option<Prices> {
    let given = options.prices.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(model));
    given.map(|(_, prices)| *prices).or_else(|| Catalog::get().model(model).map(|known| known.prices()))
}

fn find_gaps(threads: &[Thread], calls: &[Counted], gaps: &mut Gaps) {
    let count = |is_such: fn(&Call) -> bool| calls.iter().filter(|it| is_such(it.call)).count() as u64;
    gaps.add(Gap::UnfinishedCalls, count(|call| call.is_unfinished || call.usage.prompt() == 0));
    gaps.add(Gap::FastCalls, count(|call| call.is_fast));
    let compactions = HashSet::<&Id>::from_iter(threads.iter().flat_map(|thread| &thread.compactions)).len() as u64;
    gaps.add(Gap::UnloggedCompactions, compactions.saturating_sub(count(|call| call.is_compaction)));

    let mut unlogged = HashMap::<Id, u64>::from_iter(threads.iter().filter_map(|it| it.session.zip(it.stated_tokens)));
    for counted in calls {
        unlogged.entry(counted.session).and_modify(|rest| *rest = rest.saturating_sub(counted.call.usage.total()));
    }
    unlogged.into_values().for_each(|tokens| gaps.add(Gap::UnloggedTokens, tokens));
}

/// By default the last month of the logs: work grows, and Claude Code deletes older logs while Codex keeps them.
fn period(calls: &[Counted], &Options { since, until, .. }: &Options) -> Result<Period> {
    let days = || calls.iter().map(|it| it.day);
    let (earliest, latest) = days().min().zip(days().max()).expect("there is a call");
    // Days beyond the logs are not days without work.
    let last = until.map_or(latest, |until| until.min(latest));
    let mut first = since.unwrap_or(last.saturating_sub(i64::from(Period::MONTH - 1).days())).max(earliest);
    let within = Vec::from_iter(calls.iter().filter(|it| (first..=last).contains(&it.day)));
    let Some(first_call) = within.iter().map(|it| it.day).min() else {
        return Err(Problem::new(
            "the logs have no call in those days",
            format!("choose days between {earliest} and {latest}"),
        ));
    };
    // A stray older log must not pass for weeks without work.
    if since.is_none() && (first_call - first).get_days() >= 7 {
        first = first_call;
    }
    let editors = HashSet::<Id>::from_iter(calls.iter().filter(|it| it.call.purpose.edits).map(|it| it.session));
    let (editing, others): (Vec<&Counted>, Vec<&Counted>) = within.iter().partition(|it| editors.contains(&it.session));
    let models = grouped(within.iter().copied(), |it| (it.agent, it.call.model.clone())).into_iter();
    let mut models =
        Vec::from_iter(models.map(|((agent, model), calls)| ModelVolume { agent, model, volume: volume(calls) }));
    models.sort_by_key(|model| std::cmp::Reverse(model.volume.usage.total()));
    Ok(Period {
        first_day: first.to_string(),
        last_day: last.to_string(),
        days: (last - first).get_days() as u32 + 1,
        editing: volume(editing),
        not_editing: volume(others),
        models,
        servers: servers(&within),
        all: volume(within),
    })
}

fn servers(calls: &[&Counted]) -> Vec<ServerCalls> {
    let uses = calls.iter().flat_map(|it| it.call.servers.iter().map(|server| (server, it.session)));
    // Codex writes a hyphen in a server's name as an underscore.
    let by_name = grouped(uses, |(server, _)| server.replace('-', "_")).into_values();
    let mut servers = Vec::from_iter(by_name.map(|uses| ServerCalls {
        server: uses.iter().map(|(server, _)| *server).min().cloned().unwrap_or_default(),
        calls: uses.len() as u64,
        sessions: HashSet::<Id>::from_iter(uses.iter().map(|(_, session)| *session)).len() as u64,
    }));
    servers.sort_by_key(|server| std::cmp::Reverse(server.calls));
    servers
}

fn volume<'a>(calls: impl IntoIterator<Item = &'a Counted<'a>>) -> Volume {
    let (mut volume, mut sessions) = (Volume::default(), HashSet::new());
    for Counted { call, session, money, reading, .. } in calls {
        sessions.insert(session);
        volume.calls += 1;
        volume.usage = volume.usage + call.usage;
        volume.priced_money += money.unwrap_or(0.0);
        volume.unpriced_calls += u64::from(money.is_none());
        volume.reading = Reading {
            result_tokens: volume.reading.result_tokens.saturating_add(reading.result_tokens),
            call_tokens: volume.reading.call_tokens.saturating_add(reading.call_tokens),
            priced_money: volume.reading.priced_money + reading.priced_money,
        };
    }
    let money = (volume.unpriced_calls == 0).then_some(volume.priced_money);
    Volume { sessions: sessions.len() as u64, money, ..volume }
}

fn grouped<Key: Ord, T>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> Key) -> BTreeMap<Key, Vec<T>> {
    let mut groups = BTreeMap::<Key, Vec<T>>::new();
    items.for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups
}
