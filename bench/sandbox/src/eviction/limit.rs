//! How large the cache may grow.

use gvg_base::{Problem, Result, re};

const VARIABLE: &str = "GVG_CACHE_MAX_SIZE";
const DEFAULT_BYTES: u64 = 10 << 30;

/// `GVG_CACHE_MAX_SIZE`, else the default.
pub fn max_bytes() -> Result<u64> {
    let Some(size) = std::env::var_os(VARIABLE).filter(|size| !size.is_empty()) else { return Ok(DEFAULT_BYTES) };
    let size = size.to_string_lossy();
    parse(&size).ok_or_else(|| {
        Problem::new(
            format!("{VARIABLE} is `{size}`, which is not a size"),
            "give a number with its unit, such as 500MB or 20GiB",
        )
    })
}

fn parse(size: &str) -> Option<u64> {
    let size = size.to_ascii_uppercase();
    let (_, [number, prefix, binary]) = re!(r"^\s*([0-9.]+) ?([KMGT])(I?)B?\s*$").captures(&size)?.extract();
    let base: f64 = if binary.is_empty() { 1000.0 } else { 1024.0 };
    Some((number.parse::<f64>().ok()? * base.powi(1 + "KMGT".find(prefix)? as i32)) as u64)
}
