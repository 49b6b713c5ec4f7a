//! Whether a name is being called, and how, from the text around it.
//!
//! This shares nothing with the graph's extraction, so a call that the graph overlooks still counts.

use std::ops::Range;

use serde::Serialize;

use crate::Dialect;

/// How far the end of an argument list or a pattern is looked for, in bytes.
const REACH: usize = 4000;

/// How a call is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum CallForm {
    #[strum(to_string = "plain name: f()")]
    PlainName,
    #[strum(to_string = "method on self: self.f()")]
    OnSelf,
    #[strum(to_string = "method on a name: a.f()")]
    OnName,
    #[strum(to_string = "method on a field: a.b.f()")]
    OnField,
    #[strum(to_string = "method on a call's result: a().f()")]
    OnResult,
    #[strum(to_string = "method on another expression: a[0].f()")]
    OnExpression,
    #[strum(to_string = "path: A::f()")]
    Path,
    #[strum(to_string = "new A()")]
    New,
    #[strum(to_string = "element: <A>")]
    Jsx,
    #[strum(to_string = "tagged template")]
    Template,
    #[strum(to_string = "macro")]
    Macro,
    /// The graph sees a call where the text shows none.
    #[strum(to_string = "no call")]
    NoCall,
}

/// A name, and the text around it.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub dialect: &'a Dialect,
    pub before: &'a str,
    pub name: &'a str,
    pub after: &'a str,
    /// Brackets after it are an index, where after a function or type they would be type arguments.
    pub is_value: bool,
}

impl Dialect {
    /// How the name at `name` is called, if it is.
    pub fn call(&self, text: &str, name: Range<usize>, is_value: bool) -> Option<CallForm> {
        let (before, after) = (&text[..name.start], &text[name.end..]);
        let after = &after[..after.floor_char_boundary(REACH)];
        let mention = Mention { dialect: self, before, name: &text[name], after, is_value };
        if declares(before) { None } else { (self.language.call)(mention) }
    }
}

impl<'a> Mention<'a> {
    /// What stands before the `a.b.` of `a.b.name`.
    pub fn before_chain(self) -> &'a str {
        self.before.trim_end_matches(|c| is_word(c) || c == '.')
    }

    /// An ordinary call, if `rest` starts with arguments.
    pub fn call_before(self, rest: &str) -> Option<CallForm> {
        rest.trim_start_matches([' ', '\t']).starts_with('(').then(|| receiver(self.before))
    }

    /// An ordinary call, which may have type arguments in square brackets.
    pub fn call_past_brackets(self) -> Option<CallForm> {
        match self.after.strip_prefix('[').filter(|_| !self.is_value) {
            Some(inside) => self.call_before(after_closer(inside)?.1),
            None => self.call_before(self.after),
        }
    }
}

impl CallForm {
    pub fn is_member(self) -> bool {
        matches!(self, Self::OnSelf | Self::OnName | Self::OnField | Self::OnResult | Self::OnExpression | Self::Path)
    }
}

#[inline]
pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// Whether the name that follows `before` is that of a function or type being declared.
pub fn declares(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '*']);
    matches!(last_word(before), "def" | "class" | "fn" | "struct" | "func" | "function")
}

/// The word that ends `text`, on the same line.
pub fn last_word(text: &str) -> &str {
    let text = text.trim_end_matches([' ', '\t']);
    &text[text.trim_end_matches(is_word).len()..]
}

fn receiver(before: &str) -> CallForm {
    if before.ends_with("::") {
        return CallForm::Path;
    }
    // Go breaks a chain after the dot, the others before it. A comment may end in a dot too.
    let trimmed = before.trim_end();
    let line = trimmed.rsplit('\n').next().unwrap_or_default();
    let is_comment = trimmed.len() < before.len() && (line.contains("//") || line.contains('#'));
    let Some(object) = trimmed.strip_suffix('.').filter(|object| !object.ends_with('.') && !is_comment) else {
        return CallForm::PlainName;
    };
    let object = object.trim_end().trim_end_matches(['?', '!']).trim_end_matches(".await").trim_end();
    let word = last_word(object);
    match word {
        "" if object.ends_with("super()") => CallForm::OnSelf,
        "" if object.ends_with(')') => CallForm::OnResult,
        "" => CallForm::OnExpression,
        _ if object[..object.len() - word.len()].ends_with(['.', '#']) => CallForm::OnField,
        "self" | "this" | "cls" | "super" => CallForm::OnSelf,
        _ => CallForm::OnName,
    }
}

/// What follows the type arguments that `text` starts with, unless its `<` is a comparison.
pub fn after_angles(text: &str) -> Option<&str> {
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
pub fn after_closer(text: &str) -> Option<(char, &str)> {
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
pub fn code(text: &str) -> impl Iterator<Item = (usize, char)> {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case asks about its last `F`.
    #[track_caller]
    fn check(path: &str, expected: Option<CallForm>, cases: &[&str]) {
        for case in cases {
            let at = case.rfind('F').unwrap();
            assert_eq!(Dialect::of(path).unwrap().call(case, at..at + 1, false), expected, "{case}");
        }
    }

    #[test]
    fn tells_receivers_apart() {
        check("a.py", Some(CallForm::PlainName), &["F()", "x = F (1)", "# Done.\nF()", "F[int](1)", "@F(1)"]);
        check("a.py", Some(CallForm::OnSelf), &["self.F()", "super().F()"]);
        check("a.py", None, &["def F():", "class F(A):", "F\n(1)", "F[1]", "g(F)", "case a.F(x):"]);
        check("a.go", Some(CallForm::OnName), &["a.F()", "a.\n\tF()", "a.F[map[k]v](1)"]);
        check("a.ts", Some(CallForm::OnField), &["this.a.F()", "a?.b?.F()", "this.#a!.F()"]);
        check("a.rs", Some(CallForm::OnResult), &["a()\n.F()", "a().await?.F::<Vec<_>>()"]);
        check("a.ts", Some(CallForm::OnExpression), &["a[0].F()"]);
        assert_eq!(Dialect::of("a.go").unwrap().call("table[0](1)", 0..5, true), None);
    }

    #[test]
    fn knows_typescript_calls() {
        check("a.ts", Some(CallForm::PlainName), &["F?.(1)", "F!(1)", "F<A<B>, () => { a; b }>(1)", "[...F()]"]);
        check("a.ts", Some(CallForm::New), &["new F", "new a.F<B>(1)"]);
        check("a.ts", Some(CallForm::Template), &["F`a`", "F<A>`a`"]);
        check("a.tsx", Some(CallForm::Jsx), &["return <F>", "(<a.F b />)", "text<F/>", "text<F a={1}>"]);
        check("a.tsx", None, &["</F>", "<F.a />", "use<F>(1)", "new F.A()", "F<a && b>(c)", "function* F() {}"]);
        check("a.ts", None, &["x = <F>(y)", "let a: F<B>;\n(c)"]);
    }

    #[test]
    fn tells_java_calls_from_declarations() {
        let plain = ["F();", "return F(a);", "a > F(1)", "x -> F(x)", "a ? F(1) : 2", "(A) F(b)", "if (a) F(new B());"];
        check("A.java", Some(CallForm::PlainName), &plain);
        check("A.java", Some(CallForm::OnName), &["a.F()", "return a.F(b)", "List.<Map<A, B>>F()"]);
        check("A.java", Some(CallForm::New), &["new F()", "new a.F<>(1) {", "outer.new F()"]);
        let declared =
            ["void F();", "List<A> F() {", "int[] F()", "  F(int a) {", "F() {", "A\n  F(B b);", "record F()"];
        check("A.java", None, &declared);
        check("A.java", None, &["@F(1)", "@a.F(1)", "A::F", "new F[1]", "new F.A()", "F<A> a"]);
    }

    #[test]
    fn tells_csharp_calls_from_declarations() {
        let plain = ["await F(a);", "F<A>(out var b);", "A() => F();", "a ?? F()", "x = [F(1)];", "A a when F(a) => 1"];
        check("A.cs", Some(CallForm::PlainName), &plain);
        check("A.cs", Some(CallForm::OnSelf), &["base.F()", "this.F()"]);
        check("A.cs", Some(CallForm::OnName), &["a?.F()", "a!.F<B>()"]);
        check("A.cs", Some(CallForm::New), &["new F\n{", "new global::A.F<B>()"]);
        let declared = [
            "A? F();",
            "Task<A?> F<T>()",
            "(int A, int B) F()\n{",
            "private (A, B) F(",
            "void IList<T>.F();",
            "F() : base(1)",
        ];
        check("A.cs", None, &declared);
        check("A.cs", None, &["[F(1)]\nclass A", "A([B, F(1)] int c)", "nameof(F)", "public new F A()", "new F[1]"]);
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
        check("a.rs", Some(CallForm::Path), &built);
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
        check("a.rs", Some(CallForm::Macro), &["F!(1)", "a::F! { 1 }"]);
    }
}
