//! Whether a fact's line shows the fact. A digest only tells that the line is the one that was written down.

use gvg_base::re;
use gvg_session::{Kind, TaskType};

use super::foreign;
use super::sources::{Sources, around};
use crate::Task;
use crate::question::{Asks, Claim, Fact, Question, Symbol, has_word};

/// A value may stand this many lines below its name, in the same statement.
const VALUE_WITHIN_LINES: u32 = 2;

/// What the line lacks, if anything.
pub(super) fn lack(question: &Question, fact: &Fact, sources: &Sources) -> Option<String> {
    let (path, line) = (&fact.evidence.path, fact.evidence.line);
    let (text, file) = (sources.line(path, line)?, sources.graph.file(path));
    let unparsed = sources.foreign_file(path);
    // A call may be written with an alias.
    let calls = |name: &str| {
        let mut uses = sources.graph.named(name).flat_map(|symbol| symbol.incoming());
        uses.any(|site| site.file().path() == path && site.line() == line)
    };
    let is_shown = |spelling: &str| match (&fact.claim, file) {
        (Some(Claim::Value(_)), _) => has_value(&plain(&statement(path, line, sources)), &plain(spelling)),
        (_, Some(file)) => {
            let symbol = Symbol::parse(spelling);
            let name = symbol.name();
            has_word(&text, name) || around(file, line).any(|it| [name, spelling].contains(&it.name())) || calls(name)
        }
        (_, None) => match &unparsed {
            Some(file) => foreign::shows(file, line, Symbol::parse(spelling).name()),
            None => sources.text(path).is_ok_and(|text| has_word(&text, Symbol::parse(spelling).name())),
        },
    };
    if let Some(claim) = fact.claim.as_ref().filter(|_| !fact.spellings().any(is_shown)) {
        let how = if fact.is_symbol() { "neither names nor is inside" } else { "does not hold" };
        return Some(format!("{how} {}", claim.text()));
    }
    let subject = &question.topic.as_ref()?.subject;
    let symbol = Symbol::parse(subject);
    let name = if matches!(question.question_type, TaskType::Env | TaskType::Error) { subject } else { symbol.name() };
    if question.question_type == TaskType::Definition && !fact.optional {
        let is_defined_here = |it: gvg_graph::Symbol| it.file().path() == path && it.line() == line;
        let before = text.split_once(name).map_or("", |(before, _)| before);
        let imports = re!(r"^\s*(?:import|from|use)\s").is_match(before);
        let is_invoked = text.contains(&format!("{name}(")) && re!(r"(?:\.|= |\breturn |\bawait )$").is_match(before);
        let only_uses = match &unparsed {
            Some(file) => has_word(&text, name) && foreign::only_uses(file, line, name),
            None => (calls(name) || imports || is_invoked) && !sources.graph.named(name).any(is_defined_here),
        };
        if only_uses {
            return Some(format!("uses {name}, and does not define it"));
        }
    }
    let stands_at_subject = question.kind() == Kind::Exact || question.question_type == TaskType::Callers;
    let has_subject = || {
        let mut lines = fact.places().filter_map(|place| sources.line(&place.path, place.line));
        lines.any(|text| has_word(&text, name)) || calls(name)
    };
    (stands_at_subject && fact.asks == Asks::Line && !fact.optional && !has_subject())
        .then(|| format!("does not hold the subject, {name}"))
}

/// The line without its comment, and the next ones as long as it is unfinished.
fn statement(path: &str, line: u32, sources: &Sources) -> String {
    let mut code = String::new();
    for text in (line..=line + VALUE_WITHIN_LINES).filter_map(|line| sources.line(path, line)) {
        let bare = re!(r#""(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`"#).replace_all(&code, "_");
        let is_open = bare.matches(['(', '[', '{']).count() > bare.matches([')', ']', '}']).count()
            || re!(r#"(?:^|[=:+*|>\\`"])\s*$"#).is_match(&bare)
            || text.trim_start().starts_with(['.', '=', '+', '*', '|', '?']);
        if !is_open {
            break;
        }
        let uncommented = re!(r#"^((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'])*?[^\s:=])\s+(?:#|//)\s.*"#);
        code = format!("{code} {}", uncommented.replace(&text, "$1"));
    }
    code
}

/// 5 is not the value in `0.5`, `5.5`, `-5` or `5 * 60`.
fn has_value(code: &str, value: &str) -> bool {
    if !re!(r"^-?[\d.]+$").is_match(value) {
        return has_word(code, value);
    }
    let mut numbers = re!(r"-?[\w.]*\d[\w.]*(?:(?:[-+*/]|\*\*|<<)\d[\w.]*)*").find_iter(code);
    let suffix = re!(r"(?:\.0*|\.[a-z_].*|_?[uif](?:\d+|size)|n)$");
    numbers.any(|number| suffix.replace(number.as_str(), "") == suffix.replace(value, ""))
}

/// Without quotes, the grouping of digits, and spaces around operators.
fn plain(text: &str) -> String {
    let text = re!(r"(\d)[_,](\d{3})").replace_all(text.trim_matches(['"', '\'']), "$1$2");
    re!(r"(\d)[_,](\d{3})|\s*([^\w\s])\s*").replace_all(&text, "$1$2$3").to_lowercase()
}
