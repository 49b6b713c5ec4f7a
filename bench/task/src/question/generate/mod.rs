//! Draws a set of questions from a repository, with keys that are right and have one answer.
//!
//! - `text` reads every definition and every occurrence of a name, without the graph's help.
//! - `resolver` says what an occurrence means, with `members` where every function is a method.
//!   `calls` and `chains` account for all that matter to a subject.
//! - `recipes` turn a subject into a prompt and a key, or reject it.
//! - `draw` picks the subjects, and `tally` counts what became of them.

mod calls;
mod chains;
mod draw;
mod members;
mod recipes;
mod request;
mod resolver;
mod tally;
mod text;

use std::collections::BTreeSet;

use calls::Calls;
use draw::Draw;
use gvg_base::{Problem, Result};
use gvg_graph::score::{CompilerIndex, ScipFile};
use gvg_graph::{Graph, Reason};
use gvg_lang::{Language, list_names};
use gvg_sandbox::Repo;
use gvg_session::TaskType::{self, Callees, Callers, Chain, Config, Definition, Env, Error, Impact};
use recipes::Writer;

use crate::question::{Draft, DraftSet};
pub use request::{Request, question_type};
use resolver::Resolver;
use tally::Rejection;
pub use tally::Tally;
pub(crate) use text::FileRole;
use text::Text;

pub const TYPES: [TaskType; 8] = [Callers, Callees, Chain, Impact, Config, Env, Error, Definition];

pub struct Options {
    /// The set's name, with which each question's id starts.
    pub name: String,
    pub seed: u64,
    /// How many questions of each type are wanted.
    pub per_type: usize,
    pub types: Vec<TaskType>,
    pub indexes: Vec<ScipFile>,
    pub requests: Vec<Request>,
}

pub struct Generated {
    pub set: DraftSet,
    pub tallies: Vec<Tally>,
    /// Names the files that a key could not be held against, if there are any.
    pub warning: Option<String>,
}

/// `graph` is that of the repository's checkout.
pub fn generate(repo: &Repo, graph: &Graph, options: &Options) -> Result<Generated> {
    let text = Text::read(graph)?;
    if text.files.is_empty() {
        return Err(no_source(repo, graph));
    }
    let compiled = (!options.indexes.is_empty()).then(|| CompilerIndex::read(graph, &options.indexes)).transpose();
    let compiled =
        compiled.map_err(|error| Problem::new(error.to_string(), "give --scip an index of the pinned commit"))?;
    let calls = Calls { text: &text, resolver: Resolver::new(&text, graph, compiled.as_ref()) };
    let writer = Writer { text: &text, calls, graph, seed: options.seed };
    let (questions, tallies) = draw_all(&writer, options)?;
    if questions.is_empty() {
        let cause = format!("`{}` gives no question that has one sure answer", repo.name);
        return Err(Problem::new(cause, "it may be too small: try a larger repository, or write questions yourself"));
    }
    let warning = (!text.unread.failures.is_empty())
        .then(|| format!("No key covers what could not be searched: {}.", text.unread.failures.join(", ")));
    let remarks = Tally::caveat(&tallies).into_iter().chain(warning.clone());
    let comment = format!(
        "Drawn by `gvg questions generate` from {} at {}, with seed {}.\n\n{}{}",
        repo.name,
        repo.pin.short(),
        options.seed,
        Tally::table(&tallies),
        String::from_iter(remarks.map(|remark| format!("\n\n{remark}")))
    );
    Ok(Generated { set: DraftSet { comment, repo: repo.name.clone(), questions }, tallies, warning })
}

/// What one type cannot supply, the later ones of its kind make up for. So the scarce ones come first.
fn draw_all(writer: &Writer, options: &Options) -> Result<(Vec<Draft>, Vec<Tally>)> {
    let (mut drawn, mut taken) = (Vec::new(), BTreeSet::new());
    for kind in [[Chain, Impact, Callees, Callers], [Env, Config, Error, Definition]] {
        let mut types_left = kind.iter().filter(|it| options.types.contains(it)).count();
        let mut missing = types_left.saturating_mul(options.per_type);
        for question_type in kind {
            let mut draw = Draw::new(writer, question_type, &mut taken);
            for request in options.requests.iter().filter(|request| request.question_type == question_type) {
                draw.ask(request.find(writer.text)?).map_err(|rejection| request.refusal(rejection))?;
            }
            let is_wanted = options.types.contains(&question_type);
            let (drafts, tally) =
                draw.fill(if is_wanted { missing.div_ceil(types_left).max(options.per_type) } else { 0 });
            if is_wanted {
                (missing, types_left) = (missing.saturating_sub(drafts.len()), types_left - 1);
            }
            let numbered =
                |(number, draft)| Draft { id: format!("{}-{question_type}-{number}", options.name), ..draft };
            let drafts = Vec::from_iter((1..).zip(drafts).map(numbered));
            if is_wanted || !drafts.is_empty() {
                drawn.push((drafts, tally));
            }
        }
    }
    drawn.sort_by_key(|(_, tally)| TYPES.iter().position(|it| *it == tally.question_type));
    let (drafts, tallies): (Vec<_>, _) = drawn.into_iter().unzip();
    Ok((drafts.concat(), tallies))
}

fn no_source(repo: &Repo, graph: &Graph) -> Problem {
    let foreign = graph.gaps().iter().filter(|gap| gap.reason == Reason::OtherLanguage);
    let endings = BTreeSet::from_iter(foreign.filter_map(|gap| Some(format!(".{}", gap.path.rsplit_once('.')?.1))));
    let cause = match Vec::from_iter(endings).join(", ") {
        _ if graph.files().len() > 0 => format!("`{}` has no source code outside its tests", repo.name),
        endings if endings.is_empty() => format!("`{}` has no source code in a supported language", repo.name),
        endings => format!("`{}` has no source code in a supported language, only {endings}", repo.name),
    };
    let languages = list_names(Language::all().flat_map(|language| language.titles).copied(), "and");
    Problem::new(
        cause,
        format!("gvg generates questions on {languages}; for other languages, write the questions yourself"),
    )
}
