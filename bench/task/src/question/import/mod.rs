//! Questions from the published study's JSON or from a spreadsheet. Their keys are bare words, or in a spreadsheet
//! `facts` with their places.

mod facts;
mod ids;
mod original;
mod spreadsheet;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use gvg_base::document::parse_keyword;
use gvg_base::sheet::Text;
use gvg_base::{Place, Problem, Result};
use gvg_graph::Graph;
use gvg_sandbox::{Pin, Repo, Source};
use gvg_session::{Kind, TaskType};

use self::facts::{Tree, TypedFact};
use crate::question::{Draft, DraftSet, Key};

const COMMENT: &str = "Imported. A key of bare words has no evidence, so the grader `contains` grades it.";

#[derive(Default)]
pub struct Imported {
    /// One a repository.
    pub sets: Vec<DraftSet>,
    /// By repository, where the file says what its keys were written for.
    pub pins: BTreeMap<String, (Source, Pin)>,
    pub notes: Vec<String>,
    /// By repository, the keys that name places. They are bare words until they are held against the code.
    unchecked: BTreeMap<String, Vec<UncheckedKey>>,
}

struct UncheckedKey {
    /// The question's position in its set.
    at: usize,
    row: Place,
    facts: Vec<TypedFact>,
}

impl Imported {
    /// Whether a key on `repo` needs [`Self::check_places`].
    pub fn has_places(&self, repo: &str) -> bool {
        self.unchecked.contains_key(repo)
    }

    /// Turns each key that names places in `repo` into facts, or fails at one that the checkout does not bear out.
    pub fn check_places(&mut self, repo: &Repo, graph: &Graph) -> Result<()> {
        let Some(set) = self.sets.iter_mut().find(|set| set.repo == repo.name) else { return Ok(()) };
        let tree = Tree::of(graph);
        let unchecked = self.unchecked.remove(&repo.name).unwrap_or_default().into_iter();
        each_row(unchecked, |UncheckedKey { at, row, facts }| {
            set.questions[at].key = tree.key(&facts, &set.questions[at].as_question(repo, &row))?;
            Ok(())
        })
    }
}

/// One question as either format gives it. An empty text is one that was not given.
struct ImportedQuestion {
    place: Place,
    id: String,
    repo: String,
    kind: String,
    question_type: String,
    prompt: String,
    subject: String,
    from: String,
    depth: String,
    key: Vec<String>,
}

/// `repo` is for questions that name no repository.
pub fn read(file: &Path, repo: Option<&str>) -> Result<Imported> {
    if file
        .extension()
        .is_some_and(|it| ["xlsx", "xls", "ods", "numbers"].iter().any(|own| it.eq_ignore_ascii_case(own)))
    {
        return Err(Problem::new("this is a workbook", "save its sheet as \"CSV UTF-8\"").in_file(file));
    }
    let (text, mut imported) = (Text::read(file)?, Imported::default());
    let is_published = text.content.trim_start().starts_with(['{', '[']);
    let entries = match is_published {
        true => original::entries(&text, &mut imported)?,
        false => spreadsheet::entries(&text, &mut imported)?,
    };
    if entries.is_empty() {
        return Err(Problem::new("the file has no questions", "add one, or give another file").in_file(file));
    }
    let mut ids = HashMap::new();
    each_row(entries.iter(), |entry| {
        let repo = entry.repo(repo)?;
        let at = imported.sets.iter().position(|set| set.repo == repo).unwrap_or(imported.sets.len());
        if at == imported.sets.len() {
            imported.sets.push(DraftSet {
                comment: COMMENT.to_owned(),
                repo: repo.to_owned(),
                drawn: None,
                questions: Vec::new(),
            });
        }
        let draft = entry.draft()?;
        if let Some(first) = ids.insert(draft.id.clone(), entry.place.line).filter(|_| !draft.id.is_empty()) {
            let cause = format!("the id `{}` is already used on line {first}", draft.id);
            return Err(entry.place.problem(cause, "give each question an id of its own"));
        }
        if !is_published && let Some(facts) = TypedFact::all(&entry.key, &entry.place)? {
            let key = UncheckedKey { at: imported.sets[at].questions.len(), row: entry.place.clone(), facts };
            imported.unchecked.entry(repo.to_owned()).or_default().push(key);
        }
        imported.sets[at].questions.push(draft);
        Ok(())
    })?;
    Ok(imported)
}

/// The first row's error, with those of the next few after it, so that one round of edits can fix them all.
fn each_row<T>(rows: impl Iterator<Item = T>, take: impl FnMut(T) -> Result<()>) -> Result<()> {
    const MOST_NAMED: usize = 10;
    let mut problems = rows.map(take).filter_map(Result::err).take(MOST_NAMED);
    let Some(mut first) = problems.next() else { return Ok(()) };
    for Problem { line, cause, .. } in problems {
        first.remedy +=
            &format!("\n  also{}: {cause}", line.map(|line| format!(" on line {line}")).unwrap_or_default());
    }
    Err(first)
}

impl ImportedQuestion {
    fn repo<'a>(&'a self, usual: Option<&'a str>) -> Result<&'a str> {
        let repo = Some(self.repo.as_str()).filter(|repo| !repo.is_empty()).or(usual);
        let repo = repo.ok_or_else(|| self.place.problem("the question names no repository", "add --repo NAME"))?;
        Repo::check_name(repo).map_err(|problem| self.locate(problem))?;
        Ok(repo)
    }

    /// Its id may be empty, until [`DraftSet::assign_ids`].
    fn draft(&self) -> Result<Draft> {
        let problem = |cause: &str, remedy: &str| Err(self.place.problem(cause, remedy));
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let question_type = self.question_type()?;
        if self.prompt.is_empty() {
            return problem("the question has no prompt", "fill it in, or delete the question");
        }
        if self.key.is_empty() || self.key.iter().any(String::is_empty) {
            return problem("the key or one of its words is empty", "list what a right answer must contain");
        }
        let (is_chain, is_impact) = (question_type == TaskType::Chain, question_type == TaskType::Impact);
        if is_chain && !self.subject.is_empty() && self.from.is_empty() {
            return problem("the chain has a subject but no start", "fill in `from`, or empty `subject`");
        }
        if !is_chain && !self.from.is_empty() || !is_impact && !self.depth.is_empty() {
            return problem(
                "`from` belongs to chain questions, and `depth` to impact questions",
                "leave it empty for this question",
            );
        }
        let depth = match given(&self.depth).map(|depth| depth.trim_end_matches(".0").parse()) {
            Some(Ok(0) | Err(_)) => return problem("the depth is not a number of levels", "1 means direct callers"),
            depth => depth.and_then(|depth| depth.ok()),
        };
        Ok(Draft {
            id: self.id.clone(),
            question_type,
            subject: given(&self.subject),
            from: given(&self.from),
            depth,
            prompt: self.prompt.clone(),
            key: Key::Words(self.key.clone()),
        })
    }

    fn question_type(&self) -> Result<TaskType> {
        let question_type: TaskType = parse_keyword("type", &self.question_type).map_err(|it| self.locate(it))?;
        if question_type == TaskType::Edit {
            return Err(
                self.locate(Problem::new("an edit is not a question", "`gvg tasks import` reads editing tasks"))
            );
        }
        if !self.kind.is_empty() && self.kind.parse::<Kind>() != Ok(question_type.kind()) {
            let cause = format!("a {question_type} question is not of the kind `{}`", self.kind);
            return Err(self.place.problem(cause, "correct the kind or the type"));
        }
        Ok(question_type)
    }

    fn locate(&self, problem: Problem) -> Problem {
        self.place.problem(problem.cause, problem.remedy)
    }
}
