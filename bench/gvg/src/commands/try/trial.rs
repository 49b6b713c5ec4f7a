//! Starts each server of `--mcp-config` once. A real file has servers that need a login or a program which this
//! machine lacks, and those must not keep the others from being measured.

use std::collections::BTreeMap;

use gvg_base::Problem;
use gvg_driver::PreparedArms;
use gvg_sandbox::{Checkout, Repo};
use gvg_study::{Plan, Study};

use super::arms::{Arms, no_server_works};
use crate::output;
use crate::progress::Progress;

/// `arms`, which are those of `plan`, without the servers that do not start and that nobody has asked for by name.
pub fn without_dead_servers(
    arms: &Arms,
    study: &Study,
    plan: &Plan,
    (repo, checkout): (&Repo, &Checkout),
) -> anyhow::Result<Arms> {
    let (runtime, mut kept) = (tokio::runtime::Runtime::new()?, arms.clone());
    let servers = |arms: &Arms| arms.all.iter().map(|arm| arm.servers.len()).sum::<usize>();
    // With one server there is nothing to go on with, so the preflight's error is the better one.
    if servers(arms) < 2 {
        return Ok(kept);
    }
    for (arm, planned) in kept.all.iter_mut().zip(&plan.arms).filter(|(arm, _)| !arm.is_required) {
        for (name, server) in &planned.servers {
            let waiting = Progress::spinner(format!("starting {name}"));
            // Indexing may take long, and the run has to do it anyway.
            let mut alone =
                gvg_study::Arm { servers: BTreeMap::from([(name.clone(), server.clone())]), ..planned.clone() };
            alone.servers.values_mut().for_each(|server| server.index.clear());
            let mut prepared = PreparedArms::new(std::env::current_exe()?, study.checkouts()?);
            let added = prepared.add(repo, checkout, std::slice::from_ref(&alone), &[]);
            let started = added.and_then(|()| runtime.block_on(prepared.check_servers(repo, &alone)));
            drop(waiting);
            if let Err(Problem { cause, remedy, .. }) = started {
                output::note(output::sanitize(format_args!("left out: {cause}\n  {remedy}")));
                arm.servers.retain(|server| server != name);
            }
        }
    }
    kept.all.retain(|arm| arm.is_required || !arm.servers.is_empty());
    if servers(&kept) == 0 { Err(no_server_works().into()) } else { Ok(kept) }
}
