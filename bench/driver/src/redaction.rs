//! Keeps secrets and this machine's paths out of all that is stored or printed, whichever agent made it.

use std::cmp::Reverse;
use std::path::Path;

use gvg_session::{ToolSpec, edit_strings};
use serde_json::Value;

/// Holds secrets, so it has no `Debug`.
#[derive(Clone, Default)]
pub struct Redactor {
    /// The longest first, so that a path is not mistaken for the folder that holds it.
    rules: Vec<Rule>,
}

#[derive(Clone)]
struct Rule {
    text: String,
    label: String,
    is_path: bool,
}

impl Redactor {
    /// Knows only the home folder.
    pub fn of_home() -> Self {
        let mut redactor = Self::default();
        if let Some(home) = std::env::home_dir() {
            redactor.hide_path(&home, "~");
        }
        redactor
    }

    pub(crate) fn hide_path(&mut self, path: &Path, label: &'static str) {
        for path in [path.components().collect()].into_iter().chain(path.canonicalize()) {
            if path.is_absolute() && path.parent().is_some() {
                self.add(Rule { text: path.to_string_lossy().into_owned(), label: label.to_owned(), is_path: true });
            }
        }
    }

    /// A short value such as `1` or `debug` is not hidden: it is no secret, and it occurs in every text.
    pub(crate) fn hide_secret(&mut self, secret: &str) {
        let secret = secret.trim();
        let is_mixed = secret.contains(char::is_alphabetic) && secret.contains(char::is_numeric);
        if secret.len() < if is_mixed { 6 } else { 8 } {
            return;
        }
        // A tool's arguments are JSON, and a variable may hold a whole header, with a scheme such as `Bearer`.
        let quoted = Value::from(secret).to_string();
        for text in [secret, &quoted[1..quoted.len() - 1]] {
            self.add(Rule { text: text.to_owned(), label: "[secret]".to_owned(), is_path: false });
        }
        if let Some(("Bearer" | "Basic" | "Token", token)) = secret.split_once(' ') {
            self.hide_secret(token);
        }
    }

    /// `text` with `new` wherever it names the folder `old`.
    pub(crate) fn replace_path(text: &str, old: &Path, new: &Path) -> String {
        let (old, new) = (old.display().to_string(), new.display().to_string());
        // The copy may lie below the folder, and is then named rightly already.
        let rule = Rule { text: old, label: new.clone(), is_path: true };
        Vec::from_iter(text.split(&new).map(|part| rule.apply(part.to_owned()))).join(&new)
    }

    fn add(&mut self, rule: Rule) {
        if !self.rules.iter().any(|known| known.text == rule.text) {
            self.rules.push(rule);
            self.rules.sort_by_key(|rule| Reverse(rule.text.len()));
        }
    }

    pub fn text(&self, text: &str) -> String {
        self.rules.iter().fold(text.to_owned(), |text, rule| rule.apply(text))
    }

    /// Like [`Self::text`], but paths stay.
    pub(crate) fn secrets(&self, text: &str) -> String {
        self.rules.iter().filter(|rule| !rule.is_path).fold(text.to_owned(), |text, rule| rule.apply(text))
    }

    pub(crate) fn spec(&self, spec: &ToolSpec) -> ToolSpec {
        let mut spec = ToolSpec { description: self.text(&spec.description), ..spec.clone() };
        spec.schema.values_mut().for_each(|field| edit_strings(field, &|text| self.text(text)));
        spec
    }
}

impl Rule {
    fn apply(&self, text: String) -> String {
        if !text.contains(&self.text) {
            return text;
        }
        let (mut clean, mut copied) = (String::new(), 0);
        for (start, found) in text.match_indices(&self.text) {
            let end = start + found.len();
            if !self.is_path || self.is_whole_path(&text[..start], &text[end..]) {
                clean.extend([&text[copied..start], &self.label]);
                copied = end;
            }
        }
        clean + &text[copied..]
    }

    /// The path `/app` must not match in `/apple` or `src/app`.
    fn is_whole_path(&self, before: &str, after: &str) -> bool {
        let in_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        let is_shallow = self.text.matches('/').count() == 1;
        let ends_a_step = |letter: char| in_name(letter) || ".*])".contains(letter);
        let continues_a_path = before.ends_with(ends_a_step) && !before.ends_with("\\n");
        !(after.starts_with(in_name) || is_shallow && continues_a_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_hidden_only_where_it_is_meant() {
        let mut redactor = Redactor::default();
        for (path, label) in [("/app/", "~"), ("/app/.cache/gvg", "[cache]"), ("/", "?"), ("", "?")] {
            redactor.hide_path(Path::new(path), label);
        }
        let hidden = redactor.text(r"/app: file:///app/a, x\n/app/b (/app/.cache/gvg/c) /app.");
        assert_eq!(hidden, r"~: file://~/a, x\n~/b ([cache]/c) ~.");
        let others = "src/app/a.py /apple /app-2 ./app **/app/* [id]/app";
        assert_eq!(redactor.text(others), others);
    }

    #[test]
    fn a_secret_is_hidden_in_each_spelling_and_a_switch_is_none() {
        let mut redactor = Redactor::default();
        for secret in ["1", "", "debug", "hunter2\n", "Bearer abcdefgh", r#"a"b\c-defg"#] {
            redactor.hide_secret(secret);
        }
        let hidden = redactor.text(r#"debug 1 xhunter2y abcdefgh a"b\c-defg "a\"b\\c-defg""#);
        assert_eq!(hidden, r#"debug 1 x[secret]y [secret] [secret] "[secret]""#);
    }
}
