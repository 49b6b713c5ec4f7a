//! What encloses a line, and where a definition ends. Both are read from the indentation.

use super::Search;
use crate::grep::{Grep, Within};
use crate::source::{Definition, Kind, Line, re};

/// So far down a file, a look at so many lines above is likely to cost less than the file's outline.
const FAR_DOWN: u32 = 1500;
const LOOK_UP: u32 = 100;
/// A body is read in steps of these many lines.
const BODY_STEPS: [u32; 6] = [50, 100, 200, 400, 400, 400];

/// The definitions around a line, the outermost first.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scopes(pub Vec<Definition>);

impl Scopes {
    /// The innermost thing that runs.
    pub fn function(&self) -> Option<&Definition> {
        self.0.last().filter(|scope| scope.holds_code())
    }

    /// The outermost thing that runs: where a local function lives.
    pub fn outer_function(&self) -> Option<&Definition> {
        self.0.iter().find(|scope| scope.holds_code())
    }

    /// The type whose method the line is in.
    pub fn owner(&self) -> Option<&str> {
        self.0.iter().rev().find_map(|scope| match scope.header.kind {
            Kind::Type | Kind::Impl => Some(scope.name()),
            _ => scope.header.owner.as_deref(),
        })
    }

    /// Whether the line is in a module of tests within a file that is no test.
    pub fn is_test(&self) -> bool {
        let is_module =
            |scope: &Definition| scope.header.kind == Kind::Module && re!(r"(^|_)tests?(_|$)").is_match(scope.name());
        // Outside such a module, a private function that takes and returns nothing is seldom indented.
        self.0.iter().any(is_module)
            || self.0.first().is_some_and(|it| re!(r"^ +fn \w+\(\) \{").is_match(&it.line.text))
    }

    pub fn name(&self) -> String {
        let names = self.0.iter().flat_map(|scope| scope.header.owner.as_deref().into_iter().chain([scope.name()]));
        Some(names.collect::<Vec<_>>().join(".")).filter(|name| !name.is_empty()).unwrap_or("(top level)".into())
    }
}

impl Search<'_> {
    /// The definitions around `line`, with the one that starts on it.
    pub async fn scopes(&self, line: &Line) -> Scopes {
        let Some(language) = line.language() else { return Scopes::default() };
        let outline = |pattern| self.outline_to(line, pattern);
        let is_lost = matches!(self.climb(line, true), (Scopes(near), false) if near.is_empty());
        if is_lost && line.number > FAR_DOWN {
            self.view(&line.path, line.number - LOOK_UP..=line.number).await;
        }
        let (scopes, is_whole) = self.climb(line, true);
        match scopes.0.first().filter(|scope| scope.line.indent() <= 4 && !language.has.detached_methods) {
            _ if is_whole => return scopes,
            _ if language.has.only_methods && scopes.function().is_some() => return scopes,
            _ if language.has.only_methods => outline(language.lines.outline_pattern).await,
            // Its type is not asked for. Any other function may stand in another, or among tests.
            Some(scope) if is_plainly_a_method(scope) || scopes.is_test() => return scopes,
            Some(_) if !language.has.function_values => outline(language.lines.top_level_pattern).await,
            _ => outline(language.lines.outline_pattern).await,
        };
        // An outline does not show where a deeply nested function ends, which is often soon. So look.
        for step in [20, 60, 200] {
            let Scopes(found) = self.known_scopes(line);
            let mut locals =
                found.iter().skip_while(|scope| !scope.holds_code()).skip(1).filter(|it| it.line.indent() > 2);
            let Some(unseen) = locals.find_map(|local| self.unseen(&line.path, local.line.number..=line.number)) else {
                break;
            };
            self.view(&line.path, *unseen.start()..=(unseen.start() + step).min(*unseen.end())).await;
        }
        self.known_scopes(line)
    }

    /// Reads the lines of its file that match `pattern`, on as many pages as it takes to pass `line`.
    async fn outline_to(&self, line: &Line, pattern: &'static str) {
        let page = self.grep(Grep::new(pattern, "", Within::file(&line.path))).await;
        if !page.lines.iter().any(|other| other.path == line.path && other.number > line.number) {
            self.to_the_end(page).await;
        }
    }

    /// What the lines seen so far show to be around `line`.
    pub(super) fn known_scopes(&self, line: &Line) -> Scopes {
        self.climb(line, false).0
    }

    /// Goes up from `line` through the lines seen so far, or only through adjacent ones, and tells whether it reached
    /// the left margin. Any line that is indented less bounds the search, even if it defines nothing.
    fn climb(&self, line: &Line, adjacent_only: bool) -> (Scopes, bool) {
        let mut found: Vec<Definition> = Vec::new();
        let mut indent = usize::MAX;
        let above = self.seen(&line.path, 1..=line.number);
        if let Some(label) = self.label(line) {
            found.extend(Definition::on(line).into_iter().chain(label.scopes.into_iter().rev()));
            indent = 0;
        }
        for (expected, line) in (0..=line.number).rev().zip(above.iter().rev()) {
            if indent == 0 || (adjacent_only && line.number != expected) {
                break;
            }
            if is_continuation(line) {
                // It belongs to the statement above it at the same indentation.
                indent = indent.min(line.indent() + 1);
            } else if line.indent() < indent && !is_blank(line) {
                indent = line.indent();
                found.extend(Definition::on(line));
            }
        }
        let mut scopes: Vec<Definition> = Vec::new();
        for scope in found.into_iter().rev() {
            let is_in_type = scopes.last().is_some_and(|outer| outer.header.kind == Kind::Type);
            match scope.header.kind {
                Kind::MethodOrCall if !is_in_type => {}
                Kind::Method if scope.lacks_body() && !is_in_type && !scope.language.has.only_methods => {}
                Kind::Value if scope.is_inner() && scopes.last().is_some_and(Definition::holds_code) => {}
                _ => scopes.push(scope),
            }
        }
        (Scopes(scopes), indent == 0)
    }

    /// Like `scopes` but cheaper, and sure only of the outermost: enough to know whose method a line is in.
    pub(super) async fn outer_scopes(&self, line: &Line) -> Scopes {
        let Some(language) = line.language() else { return Scopes::default() };
        if !self.climb(line, true).1 {
            let outline = |pattern| Grep::new(pattern, "", Within::file(&line.path));
            let full = Some(outline(language.lines.outline_pattern)).filter(|full| self.queue.has_asked(full));
            self.outline_to(line, full.map_or(language.lines.top_level_pattern, |full| full.pattern)).await;
        }
        self.known_scopes(line)
    }

    /// The lines of a definition, from its first on.
    pub async fn body(&self, definition: &Definition) -> Vec<Line> {
        let (start, mut length) = (definition.line.number, 0);
        let at_hand = (start..).zip(self.seen(definition.path(), start..=u32::MAX));
        let mut lines = Vec::from_iter(at_hand.map_while(|(number, line)| (line.number == number).then_some(line)));
        // One that a label has named gets its indentation from its line.
        let definition = &lines.first().and_then(Definition::on).unwrap_or_else(|| definition.clone());
        if let Some(end) = end_of(definition, &lines) {
            lines.truncate(end);
            return lines;
        }
        // The search has then met the end of the file.
        let has_ended = lines.last().is_some_and(|last| last.indent() > 0 || last.text.len() < 4);
        if has_ended && !definition.line.text.starts_with([' ', '\t']) && self.notes().whole.contains(definition) {
            return lines;
        }
        // An outline may have shown where the next definition starts.
        let later = self.seen(definition.path(), start + 1..=u32::MAX);
        let next =
            later.iter().find(|line| line.indent() <= definition.line.indent() && Definition::on(line).is_some());
        for step in BODY_STEPS {
            length += step;
            let last = next.map_or(u32::MAX, |next| next.number).min(start + length);
            lines = self.view(definition.path(), start..=last).await;
            if let Some(end) = end_of(definition, &lines) {
                lines.truncate(end);
                break;
            }
            if lines.len() as u32 <= length {
                break;
            }
        }
        lines
    }
}

/// How many of `lines` belong to the definition that they start with, if its end is among them.
fn end_of(definition: &Definition, lines: &[Line]) -> Option<usize> {
    let code =
        definition.language.lines.mask(&lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"));
    lines
        .iter()
        .zip(code.split('\n'))
        .skip(1)
        .position(|(line, code)| {
            let is_in_string = code.starts_with(' ') && line.indent() == 0;
            let is_at_margin = line.indent() <= definition.line.indent() && !code.trim().is_empty() && !is_in_string;
            is_at_margin && !is_continuation(line) && !is_blank(line)
        })
        .map(|others| others + 1)
}

fn is_plainly_a_method(scope: &Definition) -> bool {
    let text = scope.line.text.trim_start();
    (scope.header.kind == Kind::Method && !text.contains("=>"))
        || text.starts_with("pub")
        || (text.ends_with('(') && !scope.language.has.function_values)
}

/// The end of a signature that spans lines, or an `else`.
fn is_continuation(line: &Line) -> bool {
    let code = line.code();
    re!(r"^\s*([)\]}>].*[{(\[:>]\s*$|\)\s*$|\) ->|\{\s*$|where\b)").is_match(&code)
}

/// Whether a line's indentation says nothing.
fn is_blank(line: &Line) -> bool {
    line.language().is_some_and(|language| (language.lines.is_unindented)(&line.text)) || line.code().trim().is_empty()
}
