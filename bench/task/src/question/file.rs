//! Reading a question file, and changing its evidence in place.

use std::path::Path;

use gvg_base::document::Document;
use gvg_base::{OrProblem, Result, write_atomic};
use gvg_sandbox::Repo;
use gvg_session::{TaskType, Topic};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::entry::{self, KeyEntries};
use super::{Checked, Evidence, Flag, Question};
use crate::Drawn;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetFile {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    repo: Spanned<String>,
    /// For every question that does not say.
    checked: Option<Checked>,
    drawn: Option<Drawn>,
    #[serde(default)]
    question: Vec<QuestionTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestionTable {
    id: Spanned<String>,
    #[serde(rename = "type")]
    question_type: Spanned<TaskType>,
    prompt: Spanned<String>,
    subject: Option<Spanned<String>>,
    from: Option<Spanned<String>>,
    depth: Option<Spanned<u32>>,
    checked: Option<Checked>,
    #[serde(default)]
    accept: Vec<Flag>,
    key: KeyEntries,
}

impl Question {
    pub fn read_set(path: &Path, repos: &[Repo]) -> Result<Vec<Self>> {
        let mut document = Document::read(path)?;
        let file: SetFile = document.parse()?;
        let repo =
            Repo::named(file.repo.get_ref(), repos).map_err(|problem| document.place(file.repo.span(), problem))?;
        if file.question.is_empty() {
            let remedy = "add a [[question]] table with `id`, `type`, `prompt` and `key`";
            return Err(document.problem(file.repo.span(), "the set has no questions", remedy));
        }
        let drawn = file.drawn.or_else(|| Drawn::from_comment(&document.text));
        let questions = file.question.iter().map(|table| table.resolve(repo, file.checked, &drawn, &document));
        let questions = questions.collect::<Result<Vec<_>>>()?;
        crate::check_ids(questions.iter().map(|question| question as _))?;
        Ok(questions)
    }

    /// Replaces each piece of evidence in a set for which `new`, given the question's id, has another.
    /// Every other byte of the file stays.
    pub fn replace_evidence(path: &Path, new: impl Fn(&str, &Evidence) -> Option<Evidence>) -> Result<()> {
        let mut document = Document::read(path)?;
        let file: SetFile = document.parse()?;
        let mut edits = Vec::new();
        for table in &file.question {
            for written in table.key.get_ref().iter().flat_map(|entry| entry.get_ref().evidence()) {
                let moved = new(table.id.get_ref().trim(), &written.get_ref().parse()?);
                edits.extend(moved.map(|moved| (written.span(), toml_edit::Value::from(moved.to_string()))));
            }
        }
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = std::fs::read_to_string(path).or_problem("read", path)?;
        let mark = text.len() - gvg_base::text::without_bom(text.as_str()).len();
        edits
            .iter()
            .for_each(|(span, value)| text.replace_range(mark + span.start..mark + span.end, &value.to_string()));
        // A set may be a link, which must stay one.
        write_atomic(&path.canonicalize().or_problem("find", path)?, text.as_bytes())
    }
}

impl QuestionTable {
    fn resolve(
        &self,
        repo: &Repo,
        checked: Option<Checked>,
        drawn: &Option<Drawn>,
        document: &Document,
    ) -> Result<Question> {
        Ok(Question {
            id: document.filled("id", &self.id)?,
            repo: repo.clone(),
            question_type: *self.question_type.get_ref(),
            prompt: document.filled("prompt", &self.prompt)?,
            topic: self.topic(document)?,
            key: entry::key(&self.key, self.checked.or(checked), document)?,
            accept: self.accept.clone(),
            drawn: drawn.clone(),
            place: document.place_of(self.id.span()),
        })
    }

    fn topic(&self, document: &Document) -> Result<Option<Topic>> {
        let question_type = *self.question_type.get_ref();
        if question_type == TaskType::Edit {
            let remedy = "choose a question's type; `gvg tasks mine` makes editing tasks";
            return Err(document.problem(self.question_type.span(), "an edit is not a question", remedy));
        }
        let only_for = |key: &str, span, owner: TaskType| {
            let cause = format!("`{key}` belongs to {owner} questions, and this is a {question_type} question");
            document.problem(span, cause, "remove it, or change the type")
        };
        if let Some(from) = self.from.as_ref().filter(|_| question_type != TaskType::Chain) {
            return Err(only_for("from", from.span(), TaskType::Chain));
        }
        if let Some(depth) = &self.depth {
            if question_type != TaskType::Impact {
                return Err(only_for("depth", depth.span(), TaskType::Impact));
            }
            if *depth.get_ref() == 0 {
                return Err(document.problem(depth.span(), "a depth of 0 covers nothing", "1 means direct callers"));
            }
        }
        let Some(subject) = &self.subject else { return Ok(None) };
        if question_type == TaskType::Chain && self.from.is_none() {
            let remedy = "add `from`, the function where the chain starts; `subject` is where it ends";
            return Err(document.problem(self.question_type.span(), "the chain has no start", remedy));
        }
        Ok(Some(Topic {
            question_type,
            subject: document.filled("subject", subject)?,
            from: self.from.as_ref().map(|from| document.filled("from", from)).transpose()?,
            depth: self.depth.as_ref().map(|depth| *depth.get_ref()),
        }))
    }
}
