//! Takes the declared layer out of a tree: its artifacts, its markup, and what instruction files say about them.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use gvg_study::{OrProblem, Result};
use rayon::prelude::*;
use regex::Regex;

use crate::artifacts::{layout3, layout4, ledger};
use crate::mode;
use crate::project::CONFIG;
use crate::source::Source;
use crate::source::markup::{self, uncommented};
use crate::source::surface::LineKind;
use crate::tree::{Tree, split};

const INSTRUCTION_FILES: [&str; 4] = [mode::FILE, "CLAUDE.md", "GEMINI.md", "copilot-instructions.md"];

pub fn strip(tree: &Tree) -> Result<()> {
    use layout3::{GRAPH, PACKETS, PLAN, REQUIREMENTS, TECHNOLOGY, VERIFICATIONS};
    let mut artifacts = [&[layout4::FOLDER, split(CONFIG).0][..], &ledger::PATHS].concat();
    if tree.has(GRAPH) || tree.has(PLAN) {
        artifacts.extend([GRAPH, PLAN, VERIFICATIONS, REQUIREMENTS, TECHNOLOGY, PACKETS]);
    }
    tree.files.par_iter().try_for_each(|path| {
        let is_instruction = INSTRUCTION_FILES.contains(&split(path).1);
        if !is_instruction && !Source::is_wanted(path) {
            return Ok(());
        }
        let file = tree.root.join(path);
        let bytes = fs::read(&file).or_problem("read", &file)?;
        let mark = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let text = String::from_utf8_lossy(&bytes[mark..]).into_owned();
        let edits = if is_instruction { instructions(&text) } else { markup_in(path, text) };
        if edits.is_empty() {
            return Ok(());
        }
        // By bytes, so that what is kept stays as it is in any encoding.
        let mut kept = bytes[..mark].to_vec();
        for (number, line) in (1..).zip(bytes[mark..].split_inclusive(|byte| *byte == b'\n')) {
            match edits.get(&number) {
                None => kept.extend(line),
                Some(rest) => kept.extend(rest.bytes()),
            }
        }
        fs::write(&file, kept).or_problem("write", &file)
    })?;
    for path in artifacts.into_iter().map(|path| tree.root.join(path)) {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&path).or_problem("remove", &path)?,
            Ok(_) => fs::remove_file(&path).or_problem("remove", &path)?,
            Err(_) => {}
        }
    }
    Ok(())
}

/// What is left of each line that changes, by its number.
type Edits = BTreeMap<u32, String>;

fn markup_in(path: &str, text: String) -> Edits {
    if !markup::may_be_in(&text) {
        return Edits::new();
    }
    let source = Source::new(path, text);
    let (lines, kinds) = (Vec::from_iter(source.text.split_inclusive('\n')), source.line_kinds());
    let bodies = source.markup.sections.iter().flat_map(|section| &section.body).map(|(line, _)| *line);
    let marked = source.markup.marker_lines.iter().copied().chain(bodies);
    let mut edits =
        Edits::from_iter(marked.map(|line| (line, delimiters(lines[line as usize - 1], kinds[line as usize - 1]))));
    // A header's `FILE` and `VERSION` go with it, as do the empty comments between its parts.
    let is_trimming = |index: usize| {
        let text = uncommented(lines[index]).trim();
        let is_line_comment = !lines[index].contains('*');
        kinds[index] == LineKind::Comment
            && is_line_comment
            && (text.is_empty() || text.starts_with("FILE:") || text.starts_with("VERSION:"))
    };
    for start in
        source.markup.sections.iter().filter(|section| !section.anchor.is_block()).map(|section| section.first_line)
    {
        let above = (1..start).rev().take_while(|line| is_trimming(*line as usize - 1));
        edits.extend(above.map(|line| (line, String::new())));
    }
    edits
}

/// The line without its text, if it opens or closes a comment or a docstring. Otherwise nothing.
fn delimiters(line: &str, kind: LineKind) -> String {
    let text = line.trim();
    let (indent, end) = (&line[..line.len() - line.trim_start().len()], &line[line.trim_end().len()..]);
    let kept = if kind == LineKind::Docstring {
        String::from_iter(["\"\"\"", "'''"].into_iter().flat_map(|quotes| text.matches(quotes)))
    } else {
        let opener = ["{/*", "/**", "/*"].into_iter().find(|opener| text.starts_with(opener));
        let is_line_comment = text.starts_with("//") || text.starts_with('#');
        let closer = ["*/}", "*/"].into_iter().find(|closer| text.ends_with(closer) && !is_line_comment);
        opener.xor(closer).unwrap_or_default().into()
    };
    if kept.is_empty() { kept } else { format!("{indent}{kept}{end}") }
}

/// Whole sections go, or they would send an agent looking for what is not there.
fn instructions(text: &str) -> Edits {
    static ABOUT_THE_LAYER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bGRACE\b|\.grace\b|doubled-graph|(knowledge-graph|(development|verification)-plan)\.xml|MODULE_(CONTRACT|MAP)|START_(BLOCK|CONTRACT)").unwrap()
    });
    let mode_block = mode::block(text).unwrap_or_default();
    let (mut sections, mut gone) = (vec![Vec::new()], Vec::new());
    let (mut offset, mut is_fenced) = (0, false);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        is_fenced ^= line.trim_start().starts_with("```");
        if line.starts_with('#') && !is_fenced {
            sections.push(Vec::new());
        }
        match sections.last_mut().filter(|_| !mode_block.contains(&offset)) {
            Some(section) => section.push((number, line)),
            None => gone.push(number),
        }
        offset += line.len();
    }
    let about_it =
        sections.into_iter().filter(|section| section.iter().any(|(_, line)| ABOUT_THE_LAYER.is_match(line)));
    gone.extend(about_it.flatten().map(|(number, _)| number));
    gone.into_iter().map(|number| (number, String::new())).collect()
}
