//! What the parser need not read. Block comments and the packages in imports are much of a Java file. Two
//! things are newer than the grammar: imports of modules, and annotations before the dots of varargs.

use std::ops::Range;

/// In order. The text of an import's node is still whole, but only its last names have nodes.
pub fn skipped(text: &str) -> Vec<Range<usize>> {
    let mut all = block_comments(text);
    all.extend(memchr::memmem::find_iter(text.as_bytes(), b"\nimport ").filter_map(|at| package(text, at + 1)));
    all.extend(memchr::memmem::find_iter(text.as_bytes(), b"...").filter_map(|dots| annotation(text, dots)));
    all.sort_unstable_by_key(|range| range.start);
    all.dedup_by(|later, earlier| later.start < earlier.end);
    all
}

/// The package in the import at `start`, with the dot after it. A member or a star keeps the name before it.
fn package(text: &str, start: usize) -> Option<Range<usize>> {
    if text[start..].starts_with("import module ") {
        return Some(start..start + text[start..].lines().next()?.find(';')? + 1);
    }
    let is_static = text[start..].starts_with("import static ");
    let start = start + if is_static { "import static ".len() } else { "import ".len() };
    let length = text[start..].bytes().position(|byte| !byte.is_ascii_alphanumeric() && !b"._".contains(&byte))?;
    let dots = text[start..start + length].bytes().enumerate().rev().filter(|&(_, byte)| byte == b'.');
    let mut ends = dots.map(|(at, _)| start + at + 1);
    ends.nth(usize::from(is_static || text[start + length..].starts_with('*'))).map(|end| start..end)
}

/// The annotation that stands before the dots at `dots`, after a type.
fn annotation(text: &str, dots: usize) -> Option<Range<usize>> {
    let before = text[..dots].trim_end_matches(' ').trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    before.ends_with(" @").then(|| before.len() - 1..dots)
}

/// Only those that start a line, where no string can be open.
fn block_comments(text: &str) -> Vec<Range<usize>> {
    let text = text.as_bytes();
    let (mut found, mut next) = (Vec::new(), 0);
    let text_block = memchr::memmem::find(text, b"\"\"\"").unwrap_or(text.len());
    for start in memchr::memmem::find_iter(&text[..text_block], b"/*") {
        let Some(skipped) = text.get(next..start) else { continue };
        let Some(length) = memchr::memmem::find(&text[start + 2..], b"*/") else { break };
        // What stands before it on its line, as far as that has not been looked at.
        let line_start = memchr::memrchr(b'\n', skipped).map(|at| at + 1).or((next == 0).then_some(0));
        let end = start + length + 4;
        if line_start.is_some_and(|at| skipped[at..].trim_ascii().is_empty()) {
            found.push(start..end);
        } else if text[start..end].contains(&b'\n') {
            // It may be a comment, or stand in a string or in a comment of one line.
            break;
        }
        next = end;
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::Language;

    #[test]
    fn an_import_keeps_its_text_and_its_last_names() {
        let imports = "\nimport a.b.C;\nimport static a.b.D.e;\nimport a.f.*;\nimport G;";
        let tree = Language::Java.grammar().parse(imports);
        let names = tree.root().descendants().filter(|it| it.kind() == "identifier").map(|it| it.text());
        assert_eq!((String::from_iter(names), tree.has_errors), ("CDefG".into(), false));
        assert!(tree.root().children().map(|import| import.text()).eq(imports.lines().skip(1)));
    }

    #[test]
    fn no_code_is_lost_or_moved() {
        let long = format!("/**\n * {}\n */", "é".repeat(64));
        for middle in ["", "String s = \"/*\";", "// /*", "int i; /*\n/* */", "String s = \"\"\"\nx\n/*\n\"\"\";"] {
            let text =
                format!("{long}\nclass A {{\n{long}void b() {{}}\n{middle}\nint c;\n  {long}\nint d; }}\n{long}");
            let tree = Language::Java.grammar().parse(&text);
            let names = tree.root().descendants().filter(|it| it.kind() == "identifier" && !"si".contains(it.text()));
            let line_of = |at: u32| 1 + text[..at as usize].matches('\n').count() as u32;
            assert!(names.clone().all(|name| name.line() == line_of(name.start())), "{middle}");
            assert_eq!((String::from_iter(names.map(|name| name.text())), tree.has_errors), ("Abcd".into(), false));
        }
    }
}
