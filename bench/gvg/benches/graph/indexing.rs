//! The cost of making an index, and of keeping it up to date.

use std::fs;

use anyhow::Result;

use crate::process::{self, Cost};
use crate::subject::{self, Subject};
use crate::table::Table;

/// Returns the cost of a cold index.
pub fn measure(subject: &Subject, runs: usize, table: &mut Table) -> Result<Cost> {
    let index = || process::run(&mut subject.gvg(&["graph", "index"]));
    let (mut floors, mut colds) = (Vec::new(), Vec::new());
    // In turns, so that a change in the machine's speed meets both alike.
    for _ in 0..runs {
        floors.push(process::run(&mut subject.floor()?)?);
        fs::remove_dir_all(subject.scratch("cache"))?;
        colds.push(index()?);
    }
    let (floor, cold) = (process::median(&floors), process::median(&colds));
    table.add("Floor: wall; CPU", format!("{:.2} s; {:.2} s", floor.seconds, floor.cpu_seconds));
    table.add("Cold index: wall; CPU", format!("{:.2} s; {:.2} s", cold.seconds, cold.cpu_seconds));
    table.add("Cold index ÷ floor, wall", format!("{:.2}", cold.seconds / floor.seconds));
    table.add("Peak memory", format!("{:.0} MB", cold.peak_megabytes));
    table.add("Index on disk", format!("{:.1} MB", process::megabytes_in(&subject.scratch("cache"))?));

    let again = process::median_of(runs, || subject.edit().and_then(|()| index()))?;
    table.add("Re-index after a one-file edit", format!("{:.0} ms", again.seconds * 1e3));
    table.add("Re-index ÷ cold index", format!("{:.3}", again.seconds / cold.seconds));
    Ok(cold)
}

/// Indexes a tree that holds the repository `copies` times, once.
pub fn measure_copies(subject: &Subject, copies: u32, cold: Cost, table: &mut Table) -> Result<()> {
    let (tree, cache) = (subject.scratch("copies"), subject.scratch("copies-cache"));
    fs::create_dir(&tree)?;
    (0..copies).try_for_each(|copy| subject::link_tree(&subject.root(), &tree.join(format!("copy{copy}"))))?;
    let cost = process::run(subject::gvg(&tree, &cache).args(["graph", "index"]))?;
    table.add(&format!("{copies} copies ÷ one: time"), format!("{:.1}", cost.seconds / cold.seconds));
    table.add(&format!("{copies} copies ÷ one: memory"), format!("{:.1}", cost.peak_megabytes / cold.peak_megabytes));
    [tree, cache].iter().try_for_each(fs::remove_dir_all)?;
    Ok(())
}
