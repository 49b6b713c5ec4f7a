//! Reasons to doubt a statement: it tells too much, or too little for the hidden tests.

use std::collections::BTreeSet;
use std::path::Path;

use aho_corasick::AhoCorasick;
use gvg_base::{Result, re};
use regex::Regex;
use serde::Deserialize;

use super::files::File;
use super::fix::{Fix, added_lines};
use super::history::History;
use super::{EditTask, files, prompt};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Flag {
    /// The statement holds a line of the fix.
    GivenAway,
    /// The hidden tests use a name that the fix brings, and that the statement never gives.
    NotNamed,
}

pub struct Doubt {
    pub flag: Flag,
    pub detail: String,
}

impl EditTask {
    /// The doubts that the set's author has not dismissed. A red build has none, since it hides nothing.
    pub fn doubts(&self, history: &History) -> Result<Vec<Doubt>> {
        if !self.hides_tests() {
            return Ok(Vec::new());
        }
        let (base, fix) = self.read_fix(history)?;
        let statement = prompt::statement(self, history)?.unwrap_or_default();
        let mut doubts = Vec::new();
        if let Some((path, line)) = quoted_line(&fix, &statement) {
            let detail = format!("the statement gives the fix away: it holds `{line}`, which the fix adds to {path}");
            doubts.push(Doubt { flag: Flag::GivenAway, detail });
        }
        let mut names = BTreeSet::from_iter(new_words(&fix, &statement, &base.path));
        names.extend(new_definitions(&fix, &statement));
        let names = Vec::from_iter(names.iter().map(|name| format!("`{name}`")));
        if !names.is_empty() {
            let detail = format!("the hidden tests need {}, which the statement never gives", names.join(", "));
            doubts.push(Doubt { flag: Flag::NotNamed, detail });
        }
        doubts.retain(|doubt| !self.accept.contains(&doubt.flag));
        Ok(doubts)
    }
}

fn quoted_line<'a>(fix: &'a Fix, statement: &str) -> Option<(&'a str, &'a str)> {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let statement = squeezed(statement);
    // A statement has to give a new function's signature, and may show what the tests do.
    let shown = BTreeSet::from_iter(test_lines(fix));
    let is_fair = |line: &str| {
        shown.contains(line)
            || re!(r"^(?:\w+ )*(?:def|fn|func|function|class|import|use|using) |^(?:public|protected|internal) [^=]*$")
                .is_match(line)
    };
    let mut lines =
        fix.changed_code().flat_map(|(path, _)| fix.distinct_lines(path).into_iter().map(move |it| (&**path, it)));
    lines.find(|(_, line)| !is_fair(line) && statement.contains(squeezed(line).trim_end_matches([';', ',', '{', ':'])))
}

/// The words that both the fix and its tests bring, and that neither the statement nor any file of the base has.
fn new_words<'a>(fix: &'a Fix, statement: &str, base: &Path) -> Vec<&'a str> {
    let words = |text| re!(r"[\p{L}_]\w{2,}").find_iter(text).map(|word| word.as_str());
    let code = fix.changed_code().flat_map(|(path, file)| added_lines(fix.unfixed(path), Some(file)).chain([&**path]));
    let brought = BTreeSet::from_iter(code.flat_map(words));
    // A variable of a test's own may be named like one of the fix's.
    let own = |line| Some(re!(r"^(?:(?:let|const|var|mut|for) )*(\w+) (?::?=|in) ").captures(line)?.get(1)?.as_str());
    let own = BTreeSet::from_iter(test_lines(fix).filter_map(own));
    let used = BTreeSet::from_iter(test_lines(fix).flat_map(words));
    let mut names = Vec::from_iter(used.intersection(&brought).copied().filter(|name| !own.contains(name)));
    let texts = files::list(base).map(|path| gvg_base::text::read(&base.join(path)).unwrap_or_default());
    let finder = AhoCorasick::new(names.clone()).expect("a few words can be searched for");
    let sought = names.clone();
    for text in [statement.to_owned()].into_iter().chain(texts) {
        for found in finder.find_overlapping_iter(&text) {
            if !text[..found.start()].ends_with(gvg_lang::is_word)
                && !text[found.end()..].starts_with(gvg_lang::is_word)
            {
                names.retain(|name| *name != sought[found.pattern()]);
            }
        }
        if names.is_empty() {
            break;
        }
    }
    names
}

/// The functions, types and keyword parameters that the fix defines and its tests use. Their names may be everyday
/// words, so a parameter counts as given only where the statement writes it as code.
fn new_definitions<'a>(fix: &'a Fix, statement: &str) -> Vec<&'a str> {
    let definition =
        re!(r"(?x) \b(?: def | fn | func(?:\ \([^)]*\))? | function | class | struct | enum | type )\ (\w+)
        | \b(?:public|protected|internal)\ [^=(;{\n]*\ (\w+)(?:<.*>)?\(");
    let parameter = re!(r"(?m)(?:^|[(,])\s*(\w+)(?:: [^=,\n]+ = |=[^=])");
    let names = |pattern: &Regex, text: &'a str| {
        BTreeSet::from_iter(
            pattern.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str())),
        )
    };
    let brought = |pattern| {
        let of_file = |(path, file): (&String, &'a File)| {
            let [before, after] = [fix.unfixed(path), Some(file)].map(|it| it.and_then(File::text).unwrap_or_default());
            &names(pattern, after) - &names(pattern, before)
        };
        BTreeSet::from_iter(fix.changed_code().flat_map(of_file))
    };
    let has_word = |text: &str, name: &str| text.split(|c| !gvg_lang::is_word(c)).any(|word| word == name);
    let passed = BTreeSet::from_iter(test_lines(fix).flat_map(|line| names(parameter, line)));
    let is_written = |name: &str| [format!("{name}="), format!("`{name}")].iter().any(|code| statement.contains(code));
    let is_needed = |name: &&str| !has_word(statement, name) && test_lines(fix).any(|line| has_word(line, name));
    let parameters = brought(parameter).into_iter().filter(|name| passed.contains(name) && !is_written(name));
    brought(definition).into_iter().filter(is_needed).chain(parameters).collect()
}

fn test_lines(fix: &Fix) -> impl Iterator<Item = &str> {
    fix.changed_tests().flat_map(|(path, file)| added_lines(fix.base[path].as_ref(), Some(file)))
}
