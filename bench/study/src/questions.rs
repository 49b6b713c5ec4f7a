//! Question files: one set of questions on one repository.

use std::path::Path;

use gvg_session::{Kind, QuestionType, Topic};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::document::Document;
use crate::{Key, Lock, Place, Repo, Result};

#[derive(Debug, Clone)]
pub struct Question {
    pub id: String,
    pub repo: Repo,
    pub question_type: QuestionType,
    pub prompt: String,
    /// Present if the file gives a subject. The scripted agent needs one.
    pub topic: Option<Topic>,
    pub key: Key,
    pub place: Place,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetFile {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    repo: Spanned<String>,
    #[serde(default)]
    question: Vec<QuestionTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestionTable {
    id: Spanned<String>,
    #[serde(rename = "type")]
    question_type: Spanned<QuestionType>,
    prompt: Spanned<String>,
    subject: Option<Spanned<String>>,
    from: Option<Spanned<String>>,
    depth: Option<Spanned<u32>>,
    key: Spanned<Vec<Spanned<String>>>,
}

impl Question {
    pub fn kind(&self) -> Kind {
        self.question_type.kind()
    }

    pub(crate) fn read_set(path: &Path, lock: &Lock) -> Result<Vec<Self>> {
        let document = Document::read(path)?;
        let file: SetFile = document.parse()?;
        let repo = lock.repo(file.repo.get_ref()).map_err(|problem| document.place(file.repo.span(), problem))?;
        if file.question.is_empty() {
            let remedy = "add a [[question]] table with `id`, `type`, `prompt` and `key`";
            return Err(document.problem(file.repo.span(), "the set has no questions", remedy));
        }
        file.question.iter().map(|table| table.resolve(repo, &document)).collect()
    }
}

impl QuestionTable {
    fn resolve(&self, repo: &Repo, document: &Document) -> Result<Question> {
        if self.key.get_ref().is_empty() {
            let remedy = "list what a right answer must contain";
            return Err(document.problem(self.key.span(), "the key is empty, so any answer would pass", remedy));
        }
        let key = self.key.get_ref().iter().map(|entry| document.filled("key", entry)).collect::<Result<_>>()?;
        Ok(Question {
            id: document.filled("id", &self.id)?,
            repo: repo.clone(),
            question_type: *self.question_type.get_ref(),
            prompt: document.filled("prompt", &self.prompt)?,
            topic: self.topic(document)?,
            key: Key(key),
            place: document.place_of(self.id.span()),
        })
    }

    fn topic(&self, document: &Document) -> Result<Option<Topic>> {
        let question_type = *self.question_type.get_ref();
        let only_for = |key: &str, span, owner: QuestionType| {
            let cause = format!("`{key}` belongs to {owner} questions, and this is a {question_type} question");
            document.problem(span, cause, "remove it, or change the type")
        };
        if let Some(from) = self.from.as_ref().filter(|_| question_type != QuestionType::Chain) {
            return Err(only_for("from", from.span(), QuestionType::Chain));
        }
        if let Some(depth) = &self.depth {
            if question_type != QuestionType::Impact {
                return Err(only_for("depth", depth.span(), QuestionType::Impact));
            }
            if *depth.get_ref() == 0 {
                return Err(document.problem(depth.span(), "a depth of 0 covers nothing", "1 means direct callers"));
            }
        }
        let Some(subject) = &self.subject else { return Ok(None) };
        if question_type == QuestionType::Chain && self.from.is_none() {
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
