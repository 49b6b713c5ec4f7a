//! Writing a question set.

use std::path::Path;

use gvg_base::{FORMAT, Result, write_atomic};
use gvg_session::TaskType;
use toml_edit::Value;

use super::Key;
use crate::Drawn;

/// A set that is not stored yet.
#[derive(Debug, Clone, PartialEq)]
pub struct DraftSet {
    /// Stands above the set, and may have several lines.
    pub comment: String,
    /// The repository's name in `repos.lock`.
    pub repo: String,
    pub drawn: Option<Drawn>,
    pub questions: Vec<Draft>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    pub id: String,
    pub question_type: TaskType,
    pub subject: Option<String>,
    /// Where a chain starts.
    pub from: Option<String>,
    /// How many levels an impact question covers.
    pub depth: Option<u32>,
    pub prompt: String,
    pub key: Key,
}

impl DraftSet {
    pub fn to_toml(&self) -> String {
        let comment = self.comment.lines().map(|line| format!("# {}", gvg_base::escape::plain(line)).trim().to_owned());
        let head = [format!("format = {FORMAT}"), format!("repo = {}", Value::from(&self.repo))];
        let drawn = self
            .drawn
            .iter()
            .map(|drawn| format!("drawn = {}", toml::Value::try_from(drawn).expect("it holds counts")));
        let lines = comment.chain(head).chain(drawn).chain(self.questions.iter().flat_map(Draft::lines));
        lines.map(|line| line + "\n").collect()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomic(path, self.to_toml().as_bytes())
    }
}

impl Draft {
    fn lines(&self) -> Vec<String> {
        let checked = match &self.key {
            Key::Facts { checked, .. } => Some(checked.to_string()),
            Key::Words(_) => None,
        };
        let fields: [(_, Option<Value>); _] = [
            ("id", Some((&self.id).into())),
            ("type", Some(self.question_type.to_string().into())),
            ("from", self.from.as_ref().map(Into::into)),
            ("subject", self.subject.as_ref().map(Into::into)),
            ("depth", self.depth.map(|depth| i64::from(depth).into())),
            ("prompt", Some((&self.prompt).into())),
            ("checked", checked.map(Into::into)),
        ];
        let mut lines = vec![String::new(), "[[question]]".to_owned()];
        lines.extend(fields.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?))));
        let entries = self.key.entries();
        if entries.len() == 1 || matches!(self.key, Key::Words(_)) {
            lines.push(format!("key = {}", Value::from_iter(entries)));
        } else {
            let rows = String::from_iter(entries.iter().map(|entry| format!("  {entry},\n")));
            lines.push(format!("key = [\n{rows}]"));
        }
        lines
    }
}
