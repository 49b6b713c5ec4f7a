//! A map of the repository.

use std::cmp::Reverse;

use gvg_graph::Graph;
use gvg_graph::query::Part;

use super::count;

const MOST_ENTRY_POINTS: usize = 5;

/// Its languages, its parts from the largest down, and some entry points. Any first lines of it make a map too.
pub fn map(graph: &Graph) -> Vec<String> {
    let Some(mut overview) = graph.overview("", false).filter(|overview| !overview.parts.is_empty()) else {
        return Vec::new();
    };
    overview.parts.sort_by_key(|part| Reverse(part.lines));
    let sized = |part: &Part| format!("{} ({})", part.name, count(part.files, "file"));
    let languages = overview.languages.iter().map(sized).collect::<Vec<_>>().join(", ");
    let parts = overview.parts.iter().map(|part| if part.name.ends_with('/') { sized(part) } else { part.name.into() });
    let entries = overview.entry_points.iter().take(MOST_ENTRY_POINTS);
    let entries = entries.map(|symbol| format!("Entry point: {symbol} {}:{}", symbol.file().path(), symbol.line()));
    [languages].into_iter().chain(parts).chain(entries).collect()
}
