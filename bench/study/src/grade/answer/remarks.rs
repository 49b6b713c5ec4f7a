//! Telling what an answer claims from what it only remarks on, such as a test that it left out.

use gvg_session::re;

use super::layout::Line;
use super::{Term, Token};

/// What the heading above a statement makes of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    #[default]
    Answer,
    /// "Ignoring tests:" may stand above the answer or above the tests.
    AboutTests,
    /// "Notes:". What it names is not claimed, but is not denied either.
    Aside,
    /// "Not callers:"
    Denial,
}

/// The headings that are open, outermost first.
#[derive(Default)]
pub(super) struct Sections(Vec<Heading>);

struct Heading {
    section: Section,
    indent: usize,
    listed: bool,
    has_items: bool,
}

impl Sections {
    pub fn enter(&mut self, line: &Line) -> Section {
        let is_over = |heading: &mut Heading| match heading.listed {
            true => line.indent <= heading.indent,
            false => !line.listed && (line.opens || line.apart && heading.has_items),
        };
        while self.0.pop_if(is_over).is_some() {}
        self.0.iter_mut().for_each(|heading| heading.has_items = true);
        let section = self.0.iter().map(|heading| heading.section).max().unwrap_or_default();
        if line.opens {
            let section = section_under(&line.text);
            self.0.push(Heading { section, indent: line.indent, listed: line.listed, has_items: false });
        }
        section
    }
}

fn section_under(heading: &str) -> Section {
    let last_sentence = re!(r"[.;!] |, (?:but|so) ").split(heading).last().unwrap_or(heading);
    let words = re!(r"`[^`]*`|\S*[_/]\S*").replace_all(last_sentence, "it").to_lowercase();
    let rest = without_scope(&words);
    // "Callers (not counting the import):" still heads the answer.
    let main = re!(r"\([^)]*\)|,? \b(?:excluding|ignoring|omitting|leaving out|not counting|including)\b[^,:]*")
        .replace_all(&rest, "");
    let denies = re!(
        r"^\W*(?:not (?:\w+ )?(?:call|count|includ|list)|false positive|(?:excluded|omitted|ignored|left out)\W*$)"
    );
    let is_aside = re!(
        r"^\W*(?:notes?|caveats?|context|for (?:context|reference|completeness)|related|other (?:\w+ )?(?:uses|usages|references|occurrences|matches)|(?:it is |it's )?(?:also )?(?:used|referenced)|usages?|implementations?|implemented by)\b|\((?:excluded|omitted|ignored|left out|not (?:counted|included|asked)[^)]*)\)"
    );
    if denies.is_match(&main) {
        Section::Denial
    } else if is_aside.is_match(&rest) || sets_aside(&main) {
        Section::Aside
    } else if re!(r"\btests?\b").is_match(&words) && (rest == words || !re!(r"call|function").is_match(&rest)) {
        if words.contains("including") { Section::Answer } else { Section::AboutTests }
    } else {
        Section::Answer
    }
}

/// "Leaving out tests" only repeats the question.
fn without_scope(words: &str) -> String {
    let scope = re!(concat!(
        r"\b(?:exclud\w+|ignor\w+|omit\w*|skip\w*|leav\w+ out|left out|without|outside(?: of)?|not (?:counting|in|including)|no)",
        r" (?:the |all |any )?tests?\b(?: files?| code)?",
        r"|\btests?(?: files?| code)? (?:are |were |is )?(?:excluded|ignored|omitted|skipped|left out|aside)|\bnon ?- ?test",
    ));
    scope.replace_all(words, "").into_owned()
}

fn sets_aside(words: &str) -> bool {
    re!(concat!(
        r"\b(?:exclud|omit|ignor|skip|disregard|commented|docstring|mention|unrelated|built ?-? ?in|stdlib|third ?- ?party)",
        r"|\b(?:le(?:ft|aves?|aving) (?:\w+ ){0,2}out|standard library|external|false positive|beyond|out of scope|namesake)",
        r"|(?:^|[-_] |\b(?:only|just|in|inside|is|are) )(?:an? |the )?comment",
r"|(?:_ |\b(?:only|just|as|is) )(?:an? )?(?:reference|callback)(?:$| only| _)",
r"|\b(?:a different|same name|but is an?|only (?:import|referenc|pass|re ?- ?export)|in a string)",
        r"|(?:\bnot|n't|\bnever|\bno|\bnone|\bnor) (?:\S+ ){0,3}",
        r"(?:call|invo[kc]|count|includ|list|project|part\b|direct|same|real|actual|read|rais|function|defin|use|reach|on the)",
    ))
    .is_match(words)
}

/// Whether the words `around` an item say that it is no part of the answer.
///
/// A full item, with its name and its line, takes more excusing than a name in passing.
pub fn excuses(around: &[Token], is_full: bool, is_test: bool) -> bool {
    let word =
        |token: &Token| if token.is_word() || token.text == "-" { token.text.to_lowercase() } else { "_".into() };
    let words = Vec::from_iter(around.iter().filter(|token| !token.is_any(&["(", ")", ","])).map(word)).join(" ");
    let words = if is_test { words } else { without_scope(&words) };
    sets_aside(&words)
        || !is_full && re!(r"\b(?:alias|import|note\b|re ?- ?export|not _|but (?:that|this) is)").is_match(&words)
}

/// Whether the statement says that the token `at` is not the answer.
pub fn is_denied(tokens: &[Token], at: usize) -> bool {
    let depth = tokens[at].depth;
    let word = |token: &Token| match token.term {
        Term::Word(_) => token.text.to_lowercase(),
        Term::Mark => token.text.clone(),
        _ => "_".to_owned(),
    };
    let before = Vec::from_iter(tokens[at.saturating_sub(4)..at].iter().map(word)).join(" ");
    let after = tokens[at + 1..].iter().take(40).filter(|token| token.depth <= depth + 1 && token.location().is_none());
    let after = Vec::from_iter(after.map(word)).join(" ");
    let denial = re!(concat!(
        r"^(?:(?:[-—–:,|()]|in|at|on|which|it) )*",
        r"(?:(?:does|do|is|are|was)(?: not|n't)|never|not) (?:actually |really )?(?:a |an )?(?:real |actual )?",
        r"(?:call|invo[kc]|count|includ|on the (?:path|chain|way)|part of the (?:path|chain))",
        r"|^(?:(?:[-—–:,|()]|in|at|which) )*(?:is |was )?(?:excluded|omitted|left out)(?: \)|$| because| since| as)",
    ));
    let is_qualified = re!(r"\b(?:directly|itself|but|name|alias|through|via|anywhere|by|from|when|if|unless)\b");
    re!(r"\b(?:not|isn't|rather than|instead of|left out|excluded|omitted)(?: at| in| on| call)?$").is_match(&before)
        && !re!(r"\btests? (?:\w+ )?(?:left out|excluded|omitted)$").is_match(&before)
        || denial.is_match(&after) && !is_qualified.is_match(&after)
}
