//! What a process costs.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

/// Runs `command` to its end, and discards its output.
pub fn run(command: &mut Command) -> Result<Cost> {
    // On Linux a child's peak memory starts from this process's, which is therefore reset.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let started = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let used = child.with_context(|| format!("cannot start {command:?}"))?.wait4()?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(used.status.success(), "{command:?} failed: {}", used.status);
    let cpu_seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok(Cost { seconds, cpu_seconds, peak_megabytes: used.rusage.maxrss as f64 / 1e6 })
}

pub fn median_of(runs: usize, mut once: impl FnMut() -> Result<Cost>) -> Result<Cost> {
    Ok(median(&(0..runs).map(|_| once()).collect::<Result<Vec<_>>>()?))
}

pub fn median(costs: &[Cost]) -> Cost {
    let middle = |part: fn(&Cost) -> f64| quantile(costs.iter().map(part).collect(), 0.5);
    Cost {
        seconds: middle(|cost| cost.seconds),
        cpu_seconds: middle(|cost| cost.cpu_seconds),
        peak_megabytes: middle(|cost| cost.peak_megabytes),
    }
}

/// The least value that `share` of all do not exceed.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * values.len() as f64).ceil() as usize - 1]
}

pub fn megabytes_in(path: &Path) -> Result<f64> {
    if path.is_dir() {
        path.read_dir()?.map(|entry| megabytes_in(&entry?.path())).sum()
    } else {
        Ok(path.symlink_metadata()?.len() as f64 / 1e6)
    }
}
