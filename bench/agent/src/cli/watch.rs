//! Follows what a running CLI spends, and stops it at a limit.

use std::io;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::OptionFuture;
use gvg_session::{Limit, Limits, Usage};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::sleep;

use super::process::Running;
use super::settings::Route;
use super::stage::Stage;
use crate::Task;
use crate::meter::{Meter, Reading};

/// How often the limits are checked.
const GLANCE: Duration = Duration::from_millis(250);

pub(super) struct Watch {
    meter: Option<(Meter, Route)>,
    limits: Limits,
    tab: Arc<Tab>,
    interrupts: Signal,
}

/// Why a CLI no longer runs.
#[derive(Debug)]
pub(super) enum Stop {
    Exited(ExitStatus),
    Limit(Limit),
    Interrupted,
}

/// The model calls that the driver has been told of.
struct Tab {
    calls: Mutex<Vec<Usage>>,
    on_usage: Arc<dyn Fn(Usage) + Send + Sync>,
}

impl Watch {
    /// With a `route`, starts the meter on it.
    pub async fn start(route: Option<&Route>, task: &Task) -> io::Result<Self> {
        let tab = Arc::new(Tab { calls: Mutex::default(), on_usage: Arc::clone(&task.on_usage) });
        let mut meter = None;
        if let Some(route) = route {
            let tab = Arc::clone(&tab);
            let started = Meter::start(&route.base_url, task.limits.tokens, Arc::new(move |usage| tab.charge(usage)));
            let started = started.await.map_err(io::Error::other)?;
            let route = Route { base_url: started.url().to_owned(), ..route.clone() };
            meter = Some((started, route));
        }
        Ok(Self { meter, limits: task.limits, tab, interrupts: signal(SignalKind::interrupt())? })
    }

    /// The route that the CLI is to take.
    pub fn route(&self) -> Option<Route> {
        self.meter.as_ref().map(|(_, route)| route.clone())
    }

    /// Returns when none of the session's processes is left.
    pub async fn over(&mut self, mut cli: Running, stage: &Stage) -> io::Result<Stop> {
        let meter = self.meter.as_ref().map(|(meter, _)| meter);
        let stop = tokio::select! {
            biased;
            status = cli.wait() => return status.map(Stop::Exited),
            limit = self.tab.overrun(self.limits, meter.is_none().then_some(stage)) => Stop::Limit(limit),
            Some(()) = OptionFuture::from(meter.map(Meter::limit_passed)) => Stop::Limit(Limit::Tokens),
            () = sleep(Duration::from_secs(self.limits.seconds)) => Stop::Limit(Limit::Time),
            _ = self.interrupts.recv() => Stop::Interrupted,
        };
        cli.stop().await.map(|_| stop)
    }

    pub async fn finish(self) -> Option<Reading> {
        Some(self.meter?.0.finish().await)
    }
}

impl Tab {
    /// The call that reaches a limit may be the answer, as for the built-in agent. So a CLI is stopped only when it
    /// goes on after that call. Without a meter, the calls are taken from what the CLI of `unmetered` has recorded.
    async fn overrun(&self, limits: Limits, unmetered: Option<&Stage>) -> Limit {
        loop {
            let calls = unmetered.and_then(|stage| stage.account().ok()).unwrap_or_default().model_calls;
            calls.iter().skip(self.calls().len()).for_each(|call| self.charge(call.usage));
            if let Some(limit) = passed(&self.calls(), limits) {
                return limit;
            }
            sleep(GLANCE).await;
        }
    }

    fn charge(&self, usage: Usage) {
        self.calls.lock().expect("nothing panics under this lock").push(usage);
        (self.on_usage)(usage);
    }

    fn calls(&self) -> Vec<Usage> {
        self.calls.lock().expect("nothing panics under this lock").clone()
    }
}

/// The limit that had been reached before the last of `calls` was made.
pub(super) fn passed(calls: &[Usage], limits: Limits) -> Option<Limit> {
    let (_, before) = calls.split_last()?;
    if before.len() >= limits.turns as usize {
        Some(Limit::Turns)
    } else {
        (before.iter().copied().sum::<Usage>().total() >= limits.tokens).then_some(Limit::Tokens)
    }
}
