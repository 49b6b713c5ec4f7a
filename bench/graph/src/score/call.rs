//! Whether a name is being called, and how, from the text around it.
//!
//! This shares nothing with the graph's extraction, so a call that the graph overlooks still counts.

use std::ops::Range;

use serde::Serialize;

use crate::source::Dialect;

/// How far the end of an argument list or a pattern is looked for, in bytes.
const REACH: usize = 4000;

/// How a call is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    PlainName,
    OnSelf,
    OnName,
    OnField,
    OnResult,
    OnExpression,
    Path,
    New,
    Jsx,
    Template,
    Macro,
    /// The graph sees a call where the text shows none.
    NoCall,
}

impl Dialect {
    /// How the name at `name` is called, if it is. `is_value` says that brackets after it are an
    /// index, where after a function or type they would be type arguments.
    pub fn call(self, text: &str, name: Range<usize>, is_value: bool) -> Option<Form> {
        let (before, after) = (&text[..name.start], &text[name.end..]);
        let after = &after[..after.floor_char_boundary(REACH)];
        if declares(before) {
            return None;
        }
        let before_chain = before.trim_end_matches(|c| is_word(c) || c == '.');
        let rest = match self {
            Self::TypeScript { has_jsx } => {
                if has_jsx && opens_element(before_chain, after) {
                    return Some(Form::Jsx);
                }
                let is_chain_end = !after.trim_start().starts_with(['.', '[']) && !after.starts_with(['!', '?']);
                if last_word(before_chain) == "new" && is_chain_end {
                    return Some(Form::New);
                }
                let rest = after.trim_start_matches('!');
                let rest = rest.strip_prefix("?.").unwrap_or(rest);
                let rest = if rest.starts_with('<') { after_angles(rest)? } else { rest };
                if rest.starts_with('`') {
                    return Some(Form::Template);
                }
                rest
            }
            Self::Rust
                if after.strip_prefix('!').is_some_and(|rest| rest.trim_start().starts_with(['(', '[', '{'])) =>
            {
                return Some(Form::Macro);
            }
            Self::Rust if after.starts_with("::<") => after_angles(&after[2..])?,
            Self::Go | Self::Python if after.starts_with('[') && !is_value => after_closer(&after[1..])?.1,
            _ => after,
        };
        let arguments = rest.trim_start_matches([' ', '\t']).strip_prefix('(')?;
        let is_pattern = match self {
            Self::Python => last_word(before_chain) == "case",
            Self::Rust => text[name].starts_with(char::is_uppercase) && is_rust_pattern(before, arguments),
            _ => false,
        };
        (!is_pattern).then(|| receiver(before))
    }
}

impl Form {
    pub fn is_member(self) -> bool {
        matches!(self, Self::OnSelf | Self::OnName | Self::OnField | Self::OnResult | Self::OnExpression | Self::Path)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::PlainName => "plain name: f()",
            Self::OnSelf => "method on self: self.f()",
            Self::OnName => "method on a name: a.f()",
            Self::OnField => "method on a field: a.b.f()",
            Self::OnResult => "method on a call's result: a().f()",
            Self::OnExpression => "method on another expression: a[0].f()",
            Self::Path => "path: A::f()",
            Self::New => "new A()",
            Self::Jsx => "element: <A>",
            Self::Template => "tagged template",
            Self::Macro => "macro",
            Self::NoCall => "no call",
        }
    }
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// Whether the name that follows `before` is that of a function or type being declared.
pub fn declares(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '*']);
    matches!(last_word(before), "def" | "class" | "fn" | "struct" | "func" | "function")
}

/// The word that ends `text`, on the same line.
fn last_word(text: &str) -> &str {
    let text = text.trim_end_matches([' ', '\t']);
    &text[text.trim_end_matches(is_word).len()..]
}

fn receiver(before: &str) -> Form {
    if before.ends_with("::") {
        return Form::Path;
    }
    // Go breaks a chain after the dot, the others before it. A comment may end in a dot too.
    let trimmed = before.trim_end();
    let line = trimmed.rsplit('\n').next().unwrap_or_default();
    let is_comment = trimmed.len() < before.len() && (line.contains("//") || line.contains('#'));
    let Some(object) = trimmed.strip_suffix('.').filter(|object| !object.ends_with('.') && !is_comment) else {
        return Form::PlainName;
    };
    let object = object.trim_end().trim_end_matches(['?', '!']).trim_end_matches(".await").trim_end();
    let word = last_word(object);
    match word {
        "" if object.ends_with("super()") => Form::OnSelf,
        "" if object.ends_with(')') => Form::OnResult,
        "" => Form::OnExpression,
        _ if object[..object.len() - word.len()].ends_with(['.', '#']) => Form::OnField,
        "self" | "this" | "cls" | "super" => Form::OnSelf,
        _ => Form::OnName,
    }
}

fn opens_element(before_chain: &str, after: &str) -> bool {
    let Some(before) = before_chain.strip_suffix('<') else { return false };
    if after.starts_with('.') {
        return false;
    }
    // Straight after a word stand type arguments, unless what follows can only be a tag's.
    let rest = after.trim_start();
    let has_attribute = rest.starts_with(is_word) && rest.trim_start_matches(is_word).starts_with('=');
    !(before.ends_with(is_word) || before.ends_with([')', ']', '.', '<'])) || rest.starts_with("/>") || has_attribute
}

/// What follows the type arguments that `text` starts with, unless its `<` is a comparison.
fn after_angles(text: &str) -> Option<&str> {
    let (mut angles, mut brackets) = (0u32, 0u32);
    for (at, c) in code(text) {
        match c {
            '<' => angles += 1,
            '>' if text[..at].ends_with(['=', '-']) => {}
            '>' if angles == 1 => return Some(&text[at + 1..]),
            '>' => angles -= 1,
            '(' | '[' | '{' => brackets += 1,
            ')' | ']' | '}' => brackets = brackets.checked_sub(1)?,
            ';' if brackets == 0 => return None,
            '&' | '|' if text[at + 1..].starts_with(c) => return None,
            _ => {}
        }
    }
    None
}

/// The bracket that closes the one that `text` lies in, and what follows it.
fn after_closer(text: &str) -> Option<(char, &str)> {
    let mut depth = 0u32;
    for (at, c) in code(text) {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => return Some((c, &text[at + 1..])),
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The characters of `text` outside line comments, double-quoted strings and character literals.
fn code(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut chars = text.char_indices();
    std::iter::from_fn(move || {
        loop {
            let (at, c) = chars.next()?;
            let rest = &text.as_bytes()[at + 1..];
            let closer = match c {
                '"' => '"',
                '\'' if matches!(rest, [b'\\', ..] | [_, b'\'', ..]) => '\'',
                '/' if rest.starts_with(b"/") => '\n',
                _ => return Some((at, c)),
            };
            loop {
                match chars.next()?.1 {
                    '\\' if closer != '\n' => drop(chars.next()),
                    c if c == closer => break,
                    _ => {}
                }
            }
        }
    })
}

/// Whether `Name(arguments` takes a value apart, as in `Some(Name(x)) => ...`, and builds none.
fn is_rust_pattern(before: &str, arguments: &str) -> bool {
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or_default();
    let in_matches = statement
        .rsplit_once("matches!(")
        .is_some_and(|(_, inside)| after_closer(inside).is_none() && inside.contains(',') && !inside.contains(" if "));
    let mut next = after_closer(arguments);
    while let Some((closer, rest)) = next.filter(|_| !in_matches) {
        let rest = rest.trim_start();
        if !rest.starts_with([',', ')', ']', '}']) {
            let is_alone = |sign: char| rest.strip_prefix(sign).is_some_and(|rest| !rest.starts_with(sign));
            let is_guard = closer != '}' && (rest.starts_with("if ") || rest.starts_with("in "));
            return (is_alone('=') || is_alone('|') || is_guard || rest.starts_with(": ")) && !is_guard_call(statement);
        }
        next = after_closer(rest);
    }
    in_matches
}

/// In `pattern if value == Name(1) =>` the arrow follows an expression.
fn is_guard_call(statement: &str) -> bool {
    statement
        .rsplit('\n')
        .next()
        .and_then(|line| line.rsplit_once("if "))
        .is_some_and(|(_, guard)| !guard.contains("let "))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case asks about its last `F`.
    #[track_caller]
    fn check(path: &str, expected: Option<Form>, cases: &[&str]) {
        for case in cases {
            let at = case.rfind('F').unwrap();
            assert_eq!(Dialect::of(path).unwrap().call(case, at..at + 1, false), expected, "{case}");
        }
    }

    #[test]
    fn tells_receivers_apart() {
        check("a.py", Some(Form::PlainName), &["F()", "x = F (1)", "# Done.\nF()", "F[int](1)", "@F(1)"]);
        check("a.py", Some(Form::OnSelf), &["self.F()", "super().F()"]);
        check("a.py", None, &["def F():", "class F(A):", "F\n(1)", "F[1]", "g(F)", "case a.F(x):"]);
        check("a.go", Some(Form::OnName), &["a.F()", "a.\n\tF()", "a.F[map[k]v](1)"]);
        check("a.ts", Some(Form::OnField), &["this.a.F()", "a?.b?.F()", "this.#a!.F()"]);
        check("a.rs", Some(Form::OnResult), &["a()\n.F()", "a().await?.F::<Vec<_>>()"]);
        check("a.ts", Some(Form::OnExpression), &["a[0].F()"]);
        assert_eq!(Dialect::Go.call("table[0](1)", 0..5, true), None);
    }

    #[test]
    fn knows_typescript_calls() {
        check("a.ts", Some(Form::PlainName), &["F?.(1)", "F!(1)", "F<A<B>, () => { a; b }>(1)", "[...F()]"]);
        check("a.ts", Some(Form::New), &["new F", "new a.F<B>(1)"]);
        check("a.ts", Some(Form::Template), &["F`a`", "F<A>`a`"]);
        check("a.tsx", Some(Form::Jsx), &["return <F>", "(<a.F b />)", "text<F/>", "text<F a={1}>"]);
        check("a.tsx", None, &["</F>", "<F.a />", "use<F>(1)", "new F.A()", "F<a && b>(c)", "function* F() {}"]);
        check("a.ts", None, &["x = <F>(y)", "let a: F<B>;\n(c)"]);
    }

    #[test]
    fn tells_rust_patterns_from_constructors() {
        let built = [
            "let a = A::F(1);",
            "match a { B => A::F(1), C(x) => 2 }",
            "match a { B => A::F(1), }\n if c {}",
            "a == A::F(1) || b",
            "x if a == A::F(1) => 2",
            "matches!(A::F(1), _)",
        ];
        check("a.rs", Some(Form::Path), &built);
        let taken_apart = [
            "A::F(x) => 1",
            "if let Some(A::F(')')) = a",
            "(A::F(x), B(y)) if x => 1",
            "S { a: A::F(x), .. } => 1",
            "A::F(_)\n | B => 1",
            "for F(x) in a",
            "assert!(matches!(a, A::F(_)));",
            "F::<A>::new()",
            "F != (1)",
        ];
        check("a.rs", None, &taken_apart);
        check("a.rs", Some(Form::Macro), &["F!(1)", "a::F! { 1 }"]);
    }
}
