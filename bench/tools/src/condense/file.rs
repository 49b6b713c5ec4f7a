//! The gist of a file's lines: what they define and import, by the parser.

use std::ops::RangeInclusive;

use gvg_graph::source::SymbolKind;
use gvg_graph::{File, Graph};
use gvg_lang::Dialect;
use gvg_session::Gist;

use super::{FILE, count, parse_source_line};

const FIRST_LINES: usize = 5;
/// `view` shows a line of this length whole.
const UNCUT_BYTES: usize = 1000;

pub(super) fn gist(graph: &Graph, path: &str, result: &str) -> Gist {
    let lines: Vec<(u32, &str)> = result.lines().filter_map(parse_source_line).collect();
    let shown = lines.first().map_or(0, |line| line.0)..=lines.last().map_or(0, |line| line.0);
    let mut headline = format!("lines {}-{} of {path}", shown.start(), shown.end());
    let mut facts = Vec::new();
    if let Some(file) = graph.file(path) {
        let text = file.text().unwrap_or_default();
        let indexed = Vec::from_iter(text.lines());
        let as_indexed = |number: u32| indexed.get((number as usize).checked_sub(1)?).copied();
        let is_edited =
            lines.iter().any(|(number, line)| line.len() < UNCUT_BYTES && as_indexed(*number) != Some(line));
        // An edit moves lines, so a definition is then known by its text.
        let line_now = |number: u32| match as_indexed(number) {
            Some(text) if is_edited => {
                let is_unique = indexed.iter().filter(|line| **line == text).count() == 1;
                lines.iter().find(|line| is_unique && line.1 == text).map(|line| line.0)
            }
            _ => shown.contains(&number).then_some(number),
        };
        let mut symbols = Vec::from_iter(file.symbols().filter_map(|symbol| Some((symbol, line_now(symbol.line())?))));
        symbols.sort_by_key(|(symbol, _)| symbol.kind() == SymbolKind::Value);
        headline += &format!(", {}", count(symbols.len(), "symbol"));
        facts.extend(symbols.iter().map(|(symbol, line)| format!("{symbol} {path}:{line} [{}]", symbol.kind())));
        if let Some((line, modules)) = imports(file, &shown).filter(|_| !is_edited) {
            facts.insert(facts.len().min(1), format!("{path}:{line} imports {modules}"));
        }
    }
    if facts.is_empty() {
        let telling = lines.iter().filter(|(_, text)| text.contains(char::is_alphanumeric)).take(FIRST_LINES);
        facts.extend(telling.map(|(number, text)| format!("{path}:{number} {}", text.trim())));
    }
    Gist { headline, facts, weight: FILE, files: vec![path.into()], ..Gist::default() }
}

/// The line of the first import among those `shown`, and the modules of all.
fn imports(file: File, shown: &RangeInclusive<u32>) -> Option<(u32, String)> {
    let (dialect, text) = (Dialect::of(file.path())?, file.text()?);
    let tree = dialect.grammar.parse(&text);
    let modules = tree.root().descendants().filter(|node| shown.contains(&node.line())).filter_map(|node| {
        let imported = match dialect.language.syntax.module_field(node)? {
            "" => return Some((node.line(), node.text().trim_end_matches(';').rsplit(' ').next()?)),
            field => node.field(field)?,
        };
        let module = imported.field("path").unwrap_or(imported);
        Some((node.line(), module.text().trim_matches(['"', '\''])))
    });
    let (lines, mut names): (Vec<u32>, Vec<&str>) = modules.unzip();
    names.dedup();
    Some((*lines.first()?, names.join(", ")))
}
