//! Whether a name in a block is a fact's.

use gvg_base::re;
use gvg_lang::overloads::split_symbol;
use gvg_session::TaskType;

use crate::question::{Asks, Fact, Symbol};

/// `None` unless `written` is one name, as some language or tool writes it.
pub(super) fn parse(written: &str) -> Option<Symbol> {
    if re!(r"^[(<](?:top[- ]level|module|anonymous)[)>]$").is_match(written) {
        return Some(Symbol::parse("<module>"));
    }
    let keywords = re!(
        r"^(?:(?:pub|export|async|def|fn|func|function|method|class|type|struct|const|new|public|private|protected|internal|static|void)\s+)+"
    );
    let name = keywords.replace(written, "").replace("\\_", "_");
    // As the JVM and .NET name a constructor, and a type within another.
    let name = re!(r"(?:\.|::|#)(?:<init>|\.ctor\b)").replace(&name, ".constructor");
    let name = re!(r"(\w)(?:`\d)?[$+]([A-Z]\w*(?:`\d)?[.#])").replace_all(&name, "$1.$2");
    // Go's `(*T).method` and `(t *T) method`, Rust's `<T as Trait>::method`, and JSX's `<Name />`.
    let name = re!(r"\((?:\w+ )?\*?([\w.]+)(?:\[[\w, ]+\])?\)[. ]([\w])").replace(&name, "$1.$2");
    let name = re!(r"^<(\w+)(?:<[^<>]*>)? as [^<>]+(?:<[^<>]*>)?>|^<([\w.]+) ?/?>$").replace(&name, "$1$2");
    let name = re!(r"\.<locals>|`\d|(?:::)?<[\w, '&]+>|\[[\w, ]+\]|\([^()]*\)$").replace_all(split_symbol(&name).0, "");
    let is_name = re!(r"^#?[\w$]+(?:(?:\.#?|::|#)(?:[\w$]+|\{\{?closure(?:#\d+)?\}?\}))*$").is_match(&name);
    is_name.then(|| Symbol::parse(&name))
}

/// Whether `written` is one name, and not that of a file.
pub(super) fn is_one(written: &str) -> bool {
    parse(written).is_some() && gvg_lang::Language::of(written).is_none()
}

/// Whether `written` gives the symbol of `fact`.
pub(super) fn is_of(written: &str, fact: &Fact, question_type: TaskType) -> bool {
    // Tools name a closure after the function around it: `outer.Run`, `outer.func1`.
    let may_be_a_closure = fact.asks != Asks::NoPlace && !matches!(question_type, TaskType::Callees | TaskType::Owner);
    if fact.spellings().any(|spelling| spelling == written) {
        return true;
    }
    let Some(given) = parse(written) else { return false };
    let is_within = |right: &Symbol| {
        let parts = given.parts();
        (1..parts.len()).any(|length| names(&Symbol::parse(&parts[..length].join(".")), right, fact))
    };
    fact.spellings()
        .map(Symbol::parse)
        .any(|right| names(&given, &right, fact) || may_be_a_closure && is_within(&right))
}

/// Whether `written` names `right`, which stands at the place of `fact`.
pub(super) fn is(written: &str, right: &Symbol, fact: &Fact) -> bool {
    parse(written).is_some_and(|given| names(&given, right, fact))
}

fn names(given: &Symbol, right: &Symbol, fact: &Fact) -> bool {
    if given.name() != right.name() {
        return given.has_name_of(right);
    }
    // A key that names no owner cannot contradict one.
    let Some((written, owner)) = given.owner().zip(right.owner()) else { return true };
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let is_self = |name: &str| ["self", "Self", "this", "cls"].contains(&name);
    // A variable is often its type's name in other letters: `self.loan_store.save`.
    let is_variable = !written.starts_with(char::is_uppercase) && letters(written) == letters(owner);
    if written == owner || is_variable || is_self(written) {
        return true;
    }
    // A module or a receiver, as in `s.Save` or `self.db.save`, names no type. The file then has to settle it.
    let first = &given.parts()[0];
    let is_short = |length| first.len() <= length && first.chars().all(|c| c.is_ascii_lowercase());
    let is_receiver = is_self(first) || is_short(if given.parts().len() > 2 { 3 } else { 1 });
    let is_module = fact.evidence.path.split(['/', '.']).any(|step| step == written);
    fact.asks != Asks::NoPlace && !written.starts_with(char::is_uppercase) && (is_module || is_receiver)
}
