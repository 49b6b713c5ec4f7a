//! Finds calls in code, and tells them from definitions and prose.

use gvg_lang::overloads::count_arguments;

use super::{Definition, Kind, Language, Line, re};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub name: String,
    pub receiver: Receiver,
    pub line: Line,
    pub language: Language,
    /// The code before the name, or the end of that.
    pub before: String,
    /// How many it has, where that tells overloads apart and their end was seen.
    pub arguments: Option<usize>,
}

/// What stands before the called name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Receiver {
    None,
    /// `a.b.name()`: an object, a module or a class.
    Dotted(Vec<String>),
    /// `a::b::name()`.
    Path(Vec<String>),
    /// `a().name()`, with the last capitalised name before it, which often is the type.
    Expression(Option<String>),
}

impl Receiver {
    pub fn names(&self) -> &[String] {
        match self {
            Self::Dotted(names) | Self::Path(names) => names,
            Self::None | Self::Expression(_) => &[],
        }
    }
}

impl Call {
    pub fn is_construction(&self) -> bool {
        re!(r"\bnew (\w+\.)*$").is_match(&self.before)
    }

    pub fn is_on_self(&self) -> bool {
        match &self.receiver {
            Receiver::Dotted(names) => *names == ["self"] || *names == ["this"] || *names == ["cls"],
            receiver => receiver.names() == ["Self"],
        }
    }
}

/// The calls in adjacent lines of one file.
pub fn calls(lines: &[Line]) -> Vec<Call> {
    let Some(language) = lines.first().and_then(Line::language) else { return Vec::new() };
    let text = Vec::from_iter(lines.iter().map(|line| line.text.as_str())).join("\n");
    let code = if let [line] = lines { line.code() } else { language.lines.mask(&text) };
    let mut found = Vec::new();
    let mut start = 0;
    for (line, own) in lines.iter().zip(code.split('\n')) {
        let defined = Definition::on(line).filter(|defined| defined.header.kind != Kind::MethodOrCall);
        let mut defined = defined.map(|defined| defined.header.name);
        for word in re!(r"[A-Za-z_$][\w$]*").find_iter(own) {
            let (before, after) = (&code[..start + word.start()], &code[start + word.end()..]);
            if defined.take_if(|name| name == word.as_str()).is_some()
                || !(language.lines.is_called)(&own[..word.start()], after)
            {
                continue;
            }
            // A statement is seldom longer, and patterns would otherwise scan the whole body for each call.
            let before = &before[before.floor_char_boundary(before.len().saturating_sub(300))..];
            let receiver = receiver(before);
            let is_builtin = receiver == Receiver::None && language.lines.is_builtin(word.as_str());
            let is_markup =
                before.ends_with('<') && word.as_str().starts_with(char::is_lowercase) && !after.starts_with('(');
            if !is_builtin && !is_markup && (language.has.only_methods || !is_prose(&own[..word.start()])) {
                // A string has been blanked, and must still count.
                let arguments = language.has.overloads.then(|| count_arguments(&text[start + word.end()..])).flatten();
                let (name, before) = (word.as_str().into(), before.into());
                found.push(Call { name, receiver, line: line.clone(), language, before, arguments });
            }
        }
        start += own.len() + 1;
    }
    found
}

/// In code only a keyword comes right before a call. Any other word there means a sentence, as in a docstring.
fn is_prose(before: &str) -> bool {
    const KEYWORDS: &str = "and as assert await break case default defer del elif else except extends for from go if in \
        is lambda match mut new not of or raise range return switch throw typeof void while with yield";
    let word = re!(r"([A-Za-z]\w*) +`*[\w.:]*$").captures(before);
    word.is_some_and(|word| !KEYWORDS.split(' ').any(|keyword| keyword == &word[1]))
}

fn receiver(before: &str) -> Receiver {
    let names = |text: &str| re!(r"[\w$]+").find_iter(text).map(|name| name.as_str().into()).collect();
    if before.ends_with("::") {
        let path = re!(r"(::)?<[^:]*>").replace_all(before.rsplit('\n').next().unwrap_or_default(), "");
        return Receiver::Path(names(re!(r"[\w:]*$").find(&path).map_or("", |path| path.as_str())));
    }
    let before = before.trim_end();
    if !before.ends_with('.') || before.ends_with("..") {
        return Receiver::None;
    }
    match re!(r"(?:^|[^\w$.\s]|[^.]\s|\.\.)\s*((?:[\w$]+(?:\(\))??[?!]?\s*\.\s*)+)$").captures(before) {
        Some(chain) if !chain[1].contains('(') || chain[1].starts_with("super(") => Receiver::Dotted(names(&chain[1])),
        _ => {
            let statement = before.rsplit([';', '=', '{']).next().unwrap_or_default();
            let made = re!(r"\b(?:New|new )?([A-Z]\w+)(?:::\w+)?\(").captures_iter(statement).last();
            Receiver::Expression(made.map(|made| made[1].into()))
        }
    }
}
