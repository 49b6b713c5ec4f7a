//! The places that a line of a block gives.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;

use gvg_base::re;
use gvg_lang::paths::file_name;
use unicode_normalization::UnicodeNormalization;

use crate::question::grade::answer::stands_for;
use crate::question::grade::percent_decoded;
use crate::question::{Asks, Fact, Question};

/// What follows a path: `:8`, `:8:4`, `:8-12`, `:8,20`, `#L8` or ` (line 8)`.
const LINES: &str =
    r"(?:: ?L?|#L|[,:]? \(?[Ll]ines? )([0-9]+(?::[0-9]+|[-–]L?[0-9]+)?(?:, ?[0-9]+(?:[-–][0-9]+)?)*)\)?";

#[derive(Debug, Clone)]
pub(super) struct Place {
    /// As the key writes it, if it is one of the key's files.
    pub path: String,
    pub lines: Option<RangeInclusive<u32>>,
}

/// Reads places by the files of a key.
pub(super) struct Places<'a> {
    files: Vec<&'a str>,
}

impl<'a> Places<'a> {
    pub fn of(question: &'a Question) -> Self {
        let mut files = Vec::from_iter(question.key.facts().iter().flat_map(Fact::places).map(|it| it.path.as_str()));
        files.sort_unstable();
        files.dedup();
        Self { files }
    }

    /// Whether `place` has as much of the place of `fact` as `asks` says.
    pub fn shows(&self, place: &Place, fact: &Fact, asks: Asks) -> bool {
        let has_line = |line| asks < Asks::Line || place.lines.as_ref().is_some_and(|lines| stands_for(lines, line));
        asks == Asks::NoPlace || fact.places().any(|right| right.path == place.path && has_line(right.line))
    }

    /// `None` unless all of `text` is places: a file, or files with their lines.
    pub fn read(&self, text: &str) -> Option<Vec<Place>> {
        let wrapped = re!(r#"^\[([^\[\]]+)\]\(\S+\)$|^\((.+)\)$|^\[(.+)\]$|^<(.+)>$|^"(.+)"$|^'(.+)'$"#).captures(text);
        let inner = wrapped.and_then(|found| found.iter().skip(1).flatten().next()).map(|inner| inner.as_str());
        let is_quoted = re!(r#"^(?:`[^`]+`|"[^"]+")(?::[\d-]+)?$"#).is_match(text);
        let text = inner.unwrap_or(text).replace(['`', '"'], "").replace("**", "");
        if let Some(known) = self.known(&text) {
            return Some(vec![Place { path: known.to_owned(), lines: None }]);
        }
        let first_place = re!(&format!(r"^(.+?){LINES}(?:[,;]?\s+(?:and\s+)?|$)"));
        // A folder's name may look like a place: `12:30 notes/a.py:3`.
        let only_place = |text| re!(&format!("^(.+){LINES}$")).captures(text).filter(|it| self.known(&it[1]).is_some());
        let (mut places, mut rest) = (Vec::new(), text.as_str());
        while let Some(found) = only_place(rest).or_else(|| first_place.captures(rest)) {
            let path = self.file(&found[1], is_quoted, true)?;
            for range in re!(r"([0-9]+)(?::[0-9]+|[-–]L?([0-9]+))?").captures_iter(&found[2]) {
                let first = range[1].parse().ok()?;
                let last = range.get(2).map_or(Ok(first), |last| last.as_str().parse()).ok()?;
                places.push(Place { path: path.clone(), lines: Some(first..=last) });
            }
            rest = &rest[found[0].len()..];
        }
        match places.is_empty() {
            true => Some(vec![Place { path: self.file(rest, is_quoted, false)?, lines: None }]),
            false => rest.is_empty().then_some(places),
        }
    }

    /// `None` if `written` is no path. Otherwise words could hide in one.
    fn file(&self, written: &str, is_quoted: bool, has_line: bool) -> Option<String> {
        if let Some(known) = self.known(written) {
            return Some(known.to_owned());
        }
        let path = &written.replace('\\', "/");
        let is_known_step = |step: &str| self.files.iter().any(|file| file.split('/').any(|known| known == step));
        let is_one_path =
            is_quoted || path.split('/').all(|step| !step.contains(char::is_whitespace) || is_known_step(step));
        let is_file = has_line && path.contains(['.', '/'])
            || gvg_lang::Language::of(path).is_some()
            || re!(r"/[^/]*\.\w+$").is_match(path);
        (is_one_path && is_file && !re!(r"\.\w+:").is_match(path)).then(|| path.clone())
    }

    /// The key's file that is `written` as it is, escaped or percent-encoded.
    fn known(&self, written: &str) -> Option<&'a str> {
        let unescaped = re!(r"\\([ _()\[\]&])").replace_all(written, "$1");
        let mut spellings =
            Vec::from([written, &unescaped, &percent_decoded(written)].map(|path| path.replace('\\', "/")));
        spellings.dedup();
        spellings.iter().find_map(|path| self.named_by(&composed(path)))
    }

    /// The key's file that `path` names. It may lack its first folders, unless it then fits two of the key's files.
    /// It may have more only if it is absolute.
    fn named_by(&self, path: &str) -> Option<&'a str> {
        let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
        let files = || self.files.iter().copied().filter(|file| file_name(&composed(file)) == file_name(path));
        let own = re!(r"^(?:\[repo\]/|\./)*").replace(path, "");
        if let Some(file) = files().find(|file| composed(file) == own) {
            return Some(file);
        }
        if re!(r"^(?:/|~/|[A-Za-z]:/|file://|\[cache\]/)").is_match(path) {
            let leads_there = |file: &&str| {
                let root = path.strip_suffix(&*composed(file));
                root.is_some_and(|root| root.ends_with('/') && !re!(r"\.\w+[\s:,]").is_match(root))
            };
            return files().filter(leads_there).max_by_key(|file| file.len());
        }
        let mut longer = files().filter(|file| ends_with(&composed(file), &own));
        longer.next().filter(|_| longer.next().is_none())
    }
}

/// macOS may store an accent apart from its letter, and a model writes them as one.
fn composed(path: &str) -> Cow<'_, str> {
    if path.is_ascii() { path.into() } else { path.nfc().collect() }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        match &self.lines {
            Some(lines) if lines.start() == lines.end() => write!(f, ":{}", lines.start()),
            Some(lines) => write!(f, ":{}-{}", lines.start(), lines.end()),
            None => Ok(()),
        }
    }
}
