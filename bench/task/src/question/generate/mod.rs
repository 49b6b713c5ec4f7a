//! Draws a set of questions from a repository, with keys that are right and have one answer.
//!
//! - `text` reads every definition and every occurrence of a name, without the graph's help.
//! - `resolver` says what an occurrence means, with `members` where every function is a method.
//!   `calls` and `chains` account for all that matter to a subject.
//! - `recipes` turn a subject into a prompt and a key, or reject it.
//! - `draw` picks the subjects, and `tally` counts what became of them.
//! - `scip` draws from a compiler's index alone, where gvg has no grammar. `indexers` makes such indexes.

mod calls;
mod chains;
mod draw;
mod indexers;
mod members;
mod recipes;
mod request;
mod resolver;
mod scip;
mod tally;
mod text;

use std::collections::{BTreeSet, HashSet};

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
use crate::{Drawn, SourceFile};
pub use indexers::Indexer;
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

/// The questions of each type, without their ids, and what became of the candidates.
type ByType = Vec<(Vec<Draft>, Tally)>;

/// `graph` is that of the repository's checkout.
pub fn generate(repo: &Repo, graph: &Graph, options: &Options) -> Result<Generated> {
    let documents = scip::Documents::read(graph.root(), &options.indexes)?;
    let has_foreign = !documents.by_path.is_empty();
    let foreign = has_foreign.then(|| scip::Writer::new(graph, &documents.by_path, options.seed)).transpose()?;
    let text = Text::read(graph)?;
    if text.files.is_empty() && !has_foreign {
        return Err(no_source(repo, graph));
    }
    let compiled = (!documents.others.is_empty()).then(|| CompilerIndex::read(graph, &documents.others)).transpose();
    let compiled =
        compiled.map_err(|error| Problem::new(error.to_string(), "give --scip an index of the pinned commit"))?;
    let calls = Calls { text: &text, resolver: Resolver::new(&text, graph, compiled.as_ref()) };
    let writer = Writer { text: &text, calls, graph, seed: options.seed };

    // The two readings share each type's questions by their lines of source.
    let files = SourceFile::all(graph.root());
    let lines =
        |covers: &dyn Fn(&str) -> bool| files.iter().filter(|it| covers(&it.path)).map(|it| it.lines).sum::<u64>();
    let indexed = HashSet::<&str>::from_iter(compiled.iter().flat_map(CompilerIndex::files));
    let is_parsed = |path: &str| {
        Language::of(path).is_some_and(|it| !writer.calls.resolver.is_compiler(it) || indexed.contains(path))
    };
    let parsed_lines = lines(&is_parsed);
    let foreign_lines = lines(&|path| foreign.as_ref().is_some_and(|foreign| foreign.covers(path)));
    let foreign_share = foreign_lines as f64 / (foreign_lines + parsed_lines).max(1) as f64;
    let foreign_per_type = ((options.per_type as f64 * foreign_share).round() as usize).min(options.per_type);
    let parsed_per_type = options.per_type - foreign_per_type;
    let is_foreign = |request: &&Request| foreign.as_ref().is_some_and(|foreign| !foreign.find(request).is_empty());
    let (foreign_requests, requests): (Vec<_>, Vec<_>) = options.requests.iter().partition(is_foreign);

    let mut taken = BTreeSet::new();
    let mut drawn = draw_all(options, parsed_per_type, &requests, |question_type, requests, wanted| {
        let mut draw = Draw::new(&writer, question_type, &mut taken);
        for request in requests {
            draw.ask(request.find(&text)?).map_err(|rejection| request.refusal(rejection))?;
        }
        Ok(draw.fill(wanted))
    })?;
    if let Some(mut foreign) = foreign {
        let more = draw_all(options, foreign_per_type, &foreign_requests, |question_type, requests, wanted| {
            foreign.draw(question_type, requests, wanted)
        })?;
        for ((drafts, tally), (more_drafts, more_tally)) in drawn.iter_mut().zip(more) {
            drafts.extend(more_drafts);
            tally.add(&more_tally);
        }
    }
    let shares = [(parsed_per_type, parsed_lines), (foreign_per_type, foreign_lines)];
    let lines = shares.iter().filter(|(per_type, _)| *per_type > 0).map(|(_, lines)| lines).sum();
    let warning = (!text.unread.failures.is_empty())
        .then(|| format!("No key covers what could not be searched: {}.", text.unread.failures.join(", ")));
    Generated::of(repo, options, drawn, lines, warning)
}

impl Generated {
    fn of(repo: &Repo, options: &Options, mut drawn: ByType, lines: u64, warning: Option<String>) -> Result<Self> {
        drawn.retain(|(drafts, tally)| options.types.contains(&tally.question_type) || !drafts.is_empty());
        drawn.sort_by_key(|(_, tally)| TYPES.iter().position(|it| *it == tally.question_type));
        let (drafts, tallies): (Vec<_>, Vec<_>) = drawn.into_iter().unzip();
        let numbered = |(number, draft): (u32, Draft)| Draft {
            id: format!("{}-{}-{number}", options.name, draft.question_type),
            ..draft
        };
        let questions = Vec::from_iter(drafts.into_iter().flat_map(|drafts| (1..).zip(drafts).map(numbered)));
        if questions.is_empty() {
            let cause = format!("`{}` yields no question with one certain answer", repo.name);
            return Err(Problem::new(
                cause,
                "it may be too small: try a larger repository, or write questions yourself",
            ));
        }
        let remarks = Tally::caveat(&tallies).into_iter().chain(warning.clone());
        let comment = format!(
            "Drawn by `gvg questions generate` from {} at {}, with seed {}.\n\n{}{}",
            repo.name,
            repo.pin.short(),
            options.seed,
            Tally::table(&tallies),
            String::from_iter(remarks.map(|remark| format!("\n\n{remark}")))
        );
        let drawn = Some(Drawn { lines: Some(lines), rejected: tallies.iter().map(Tally::rejected).sum() });
        Ok(Self { set: DraftSet { comment, repo: repo.name.clone(), drawn, questions }, tallies, warning })
    }
}

/// What one type cannot supply, the later ones of its kind make up for. So the scarce ones come first.
fn draw_all(
    options: &Options,
    per_type: usize,
    requests: &[&Request],
    mut draw: impl FnMut(TaskType, &[&Request], usize) -> Result<(Vec<Draft>, Tally)>,
) -> Result<ByType> {
    let mut drawn = Vec::new();
    for kind in [[Chain, Impact, Callees, Callers], [Env, Config, Error, Definition]] {
        let mut types_left = kind.iter().filter(|it| options.types.contains(it)).count();
        let mut missing = types_left.saturating_mul(per_type);
        for question_type in kind {
            let own = Vec::from_iter(requests.iter().copied().filter(|request| request.question_type == question_type));
            let is_wanted = options.types.contains(&question_type);
            let wanted = if is_wanted { missing.div_ceil(types_left).max(per_type) } else { 0 };
            let (drafts, tally) = draw(question_type, &own, wanted)?;
            if is_wanted {
                (missing, types_left) = (missing.saturating_sub(drafts.len()), types_left - 1);
            }
            drawn.push((drafts, tally));
        }
    }
    Ok(drawn)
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
        format!(
            "gvg generates questions on {languages}; for other languages, give --scip a compiler's index, or write the questions yourself"
        ),
    )
}
