//! The counts that `gvg usage` has stored.

use std::path::Path;

use gvg_base::{FORMAT, OrProblem, Problem, text};
use gvg_session::{Volume, Workload};
use serde_json::Value;

pub(crate) fn workload(file: &Path) -> Result<Workload, Problem> {
    let foreign = |cause: &str| {
        let remedy = "make it with `gvg usage LOGS... --out FILE`";
        Problem::new(format!("these are not the counts of `gvg usage`: {cause}"), remedy).in_file(file)
    };
    if file.is_dir() {
        return Err(foreign("it is a folder"));
    }
    let text = text::read(file).or_problem("read", file)?;
    // The parser's own words might quote a log that was given by mistake.
    let json: Value = serde_json::from_str(&text).map_err(|_| foreign("it is not one JSON document"))?;
    if let Some(format) = json["format"].as_u64().filter(|format| *format > FORMAT.into()) {
        return Err(Problem::newer_format(format.try_into().unwrap_or(u32::MAX)).in_file(file));
    }
    let workload: Workload =
        serde_json::from_value(json).map_err(|_| foreign("a count is missing or is not a number"))?;
    let period = &workload.period;
    let is_possible = |it: &Volume| (0.0..=1e15).contains(&it.priced_money) && it.reading.priced_money >= 0.0;
    if period.days == 0 || ![&period.all, &period.editing, &period.not_editing].into_iter().all(is_possible) {
        return Err(foreign("its days or its money are out of range"));
    }
    if period.all.priced_money == 0.0 {
        let remedy = "give its models' prices with `gvg usage --price`, and write it again";
        return Err(Problem::new("none of the calls in it has a price", remedy).in_file(file));
    }
    Ok(workload)
}
