//! Questions about literal text: settings, environment variables and error messages.

use futures::future::join_all;

use super::Search;
use crate::grep::{Grep, Output, Within};
use crate::source::{Line, re};
use crate::subject::Subject;

const SETTING: &str = r#"\bNAME\b['"\]]*( *:| +[\w.]* *=|=)"#;
const MOST_PLACES: usize = 20;
const MOST_VALUES: usize = 5;
/// How far a value that does not end on its line is followed.
const VALUE_LINES: u32 = 8;

impl Search<'_> {
    pub async fn answer_config(&self, written: &str) -> Vec<String> {
        let subject = Subject::parse(written);
        let mut settings = self.settings(subject.name).await;
        settings.retain(|(line, _)| subject.may_be_in(&line.path));
        if settings.iter().any(|(_, value)| is_literal(value)) {
            settings.retain(|(_, value)| is_literal(value) || constant(value).is_some());
        }
        if settings.is_empty() {
            let lines = self.lines_with(Grep::new("NAME", written, self.main_source()), written).await;
            return lines.iter().take(MOST_VALUES).map(Line::quoted).collect();
        }
        let values = settings.iter().take(MOST_VALUES).map(|(line, value)| async move {
            // An assignment to a field is a statement in some function, and that is part of its place.
            let is_statement = line.code().contains(&format!(".{} =", subject.name));
            let within =
                async { if is_statement { format!(" in {}", self.scopes(line).await.name()) } else { String::new() } };
            let behind =
                async { if let Some(name) = constant(value) { self.settings(name).await } else { Vec::new() } };
            let (whole, within, behind) = futures::join!(self.whole_value(line, value), within, behind);
            let mut items = vec![format!("{} = {whole} {}{within}", subject.name, line.place())];
            let behind = behind.iter().filter(|(_, value)| is_literal(value)).take(2);
            items.extend(behind.map(|(line, _)| line.quoted()));
            items
        });
        join_all(values).await.concat()
    }

    /// The lines that give `name` a value, with that value.
    async fn settings(&self, name: &str) -> Vec<(Line, String)> {
        let lines = self.lines_with(Grep::new(SETTING, name, self.main_source()), name).await;
        let setting = |line: Line| {
            // In `a ? NAME : b` the colon gives it no value.
            let (_, after) = line.text.split_once(name).filter(|(before, _)| !before.contains(" ? "))?;
            let value = re!(r#"^['"\]]*(?:[^=("']*?:?=|\s*:)\s*([^=].*)?$"#)
                .captures(after)?
                .get(1)
                .map_or("", |value| value.as_str());
            let value = value.trim().trim_end_matches([',', ';']).to_owned();
            Some((line, value))
        };
        let is_condition = |line: &Line| re!(r"^\s*(?:(?:if|elif|while|for)\b.*:$|case\b.*:)").is_match(&line.text);
        lines.into_iter().filter(|line| !is_condition(line)).filter_map(setting).collect()
    }

    async fn whole_value(&self, line: &Line, value: &str) -> String {
        if !value.is_empty() && !value.ends_with(['(', '[', '{']) {
            return value.into();
        }
        let below = self.view(&line.path, line.number + 1..=line.number + VALUE_LINES).await;
        let inside = below.iter().take_while(|next| next.indent() > line.indent()).map(|next| next.text.trim());
        [value].into_iter().chain(inside).collect::<Vec<_>>().join(" ")
    }

    pub async fn answer_env(&self, name: &str) -> Vec<String> {
        let mut lines = self.places_with(r"\bNAME\b", name).await;
        // The lines above a match may hold the name within a longer one.
        let is_whole = |word: regex::Match| word.as_str() == name || !re!(r"^\w+$").is_match(name);
        lines.retain(|line| re!(r"\w+").find_iter(&line.text).any(is_whole));
        let is_quoted =
            |line: &Line| ['"', '\'', '`'].iter().any(|quote| line.text.contains(&format!("{quote}{name}{quote}")));
        let is_read = |line: &Line| {
            is_quoted(line) || line.code().contains(&format!("env.{name}")) || line.code().contains(".env")
        };
        if lines.iter().any(is_read) {
            lines.retain(is_read);
        }
        self.places_and_uses(lines).await
    }

    pub async fn answer_error(&self, message: &str) -> Vec<String> {
        let mut lines = self.places_with("NAME", message).await;
        // A message may be put together from parts, or be wrapped. A few words in a row are then still there.
        let words: Vec<&str> = message.split(' ').collect();
        for length in [4, 2] {
            if lines.is_empty() && words.len() > length {
                let parts: Vec<String> = words.windows(length).step_by(length / 2).map(|part| part.join(" ")).collect();
                let search = |part| self.grep(Grep::new("NAME", part, Within::Source).limit(5));
                let found = join_all(parts.iter().map(|part| search(part))).await;
                let rare = found.into_iter().filter(|found| found.rest.is_none()).map(|found| found.outside_tests());
                lines = rare.filter(|lines| !lines.is_empty()).min_by_key(Vec::len).unwrap_or_default();
            }
        }
        self.places_and_uses(lines).await
    }

    /// The same, for lines whose function will be asked for.
    async fn places_with(&self, pattern: &'static str, text: &str) -> Vec<Line> {
        self.lines_with(self.with_headers(Grep::new(pattern, text, self.main_source())), text).await
    }

    /// The lines outside tests and comments that hold `text`: those that `first` finds, or else any.
    async fn lines_with(&self, first: Grep, text: &str) -> Vec<Line> {
        for grep in [first.clone(), Grep { within: Within::Everything, output: Output::Lines, ..first }] {
            let is_widened = grep.output != Output::Lines;
            let found = self.grep(grep).await;
            let mut lines = if is_widened { self.to_the_end(found).await } else { found }.outside_tests();
            lines.retain(|line| !line.is_comment() && line.text.contains(text));
            if !lines.is_empty() {
                return lines;
            }
        }
        Vec::new()
    }

    /// Each line with what encloses it. Where a line only gives the text a name, the uses of that name follow.
    async fn places_and_uses(&self, lines: Vec<Line>) -> Vec<String> {
        let all = lines.iter().take(MOST_PLACES).map(|line| async move {
            let named = re!(r#"^\s?(?:\w+ )*(\w+)(?:: \S+| \w+)? += (?:errors\.New\(|fmt\.Errorf\(|_\()?["'`]"#)
                .captures(&line.text);
            let uses = async {
                let Some(named) = &named else { return Vec::new() };
                let mut uses = self.places_with(r"\bNAME\b", &named[1]).await;
                uses.retain(|other| other != line && other.indent() > 0 && other.code().contains(&named[1]));
                join_all(uses.iter().take(MOST_PLACES).map(|other| self.place(other))).await
            };
            let (own, uses) = futures::join!(self.place(line), uses);
            [own].into_iter().chain(uses).flatten().collect::<Vec<_>>()
        });
        join_all(all).await.concat()
    }

    async fn place(&self, line: &Line) -> Option<String> {
        let scopes = self.scopes(line).await;
        (!scopes.is_test()).then(|| format!("{} {}", scopes.name(), line.place()))
    }
}

fn is_literal(value: &str) -> bool {
    re!(r#"^$|[(\[{]$|["'`]|\b(\d|[Tt]rue\b|[Ff]alse\b|None\b)"#).is_match(value)
}

/// The constant or the default that a value merely refers to.
fn constant(value: &str) -> Option<&str> {
    Some(re!(r"\b([A-Z]+_[A-Z_\d]+|[Dd]efault\w+)\)?$").captures(value)?.get(1)?.as_str())
}
