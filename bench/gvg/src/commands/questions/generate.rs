//! `gvg questions generate`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use gvg_base::FORMAT;
use gvg_graph::score::ScipFile;
use gvg_graph::{Freshness, Index};
use gvg_sandbox::{Cache, Checkout, Repo};
use gvg_session::TaskType;
use gvg_study::Study;
use gvg_task::question::generate::{Generated, Options, Request, TYPES, Tally, generate, question_type};
use gvg_task::{Census, SourceFile, is_smaller_part};
use serde_json::json;

use crate::output::{self, count};
use crate::progress::Progress;

const USUAL_PER_TYPE: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// A repository's name in repos.lock
    repo: String,
    /// The set's name in questions/ [default: the repository's]
    #[arg(long)]
    name: Option<String>,
    /// Overwrite the set if it exists
    #[arg(long)]
    replace: bool,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: DrawOptions,
}

/// The options that `gvg try` shares with this command.
#[derive(clap::Args)]
#[command(next_help_heading = "Drawing questions")]
pub struct DrawOptions {
    /// Questions of each type [default: 4; `try` with a model draws 32, and asks only as many as it needs]
    #[arg(long, value_name = "N")]
    pub per_type: Option<NonZeroUsize>,
    /// Only these, of callers, callees, chain, impact, config, env, error and definition
    #[arg(long, value_name = "TYPE", value_delimiter = ',', value_parser = question_type)]
    types: Vec<TaskType>,
    /// Include a question on this subject, as in callers=Store.save; a chain's subject is its start
    #[arg(long = "ask", value_name = "TYPE=SUBJECT")]
    requests: Vec<Request>,
    /// The random seed that picks the questions' subjects
    #[arg(long, default_value_t = 1)]
    pub seed: u32,
    /// Take structural keys from this SCIP index of the pinned commit, in any language; repeat it for more languages
    #[arg(long, value_name = "FILE")]
    scip: Vec<PathBuf>,
    /// The sub-folder in which the index was made; give one for all, or one for each --scip in order
    #[arg(long, value_name = "DIR", requires = "scip")]
    prefix: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (study, cache) = (Study::here()?, Cache::locate()?);
    let lock = study.lock()?;
    let repo = lock.repo(&args.repo)?;
    let name = args.name.as_ref().unwrap_or(&repo.name);
    let path = study.new_set(name, args.replace)?;
    let checkout = study.checkouts()?.require(repo)?;
    crate::commands::repo::warn_of_gaps(repo, &checkout);
    let Generated { set, tallies, .. } = args.drawing.draw_with(&[], name, repo, &checkout, &cache)?;
    set.write(&path)?;
    if args.json {
        output::json(&json!({ "format": FORMAT, "set": name, "seed": args.drawing.seed, "types": tallies }))?;
    } else {
        output::data(Tally::table(&tallies))?;
    }
    args.drawing.print_caveats(&tallies);
    let census = Census::of(&SourceFile::all(&checkout.path));
    let lines = set.drawn.as_ref().and_then(|drawn| drawn.lines).unwrap_or_default();
    if is_smaller_part(census.share(lines)) {
        let (lines, all) = (count(lines, "source line"), indicatif::HumanCount(census.lines()));
        output::note(format_args!(
            "these questions cover only {lines} of {all}; with --scip, they can cover any language"
        ));
    }
    let (questions, path) = (count(set.questions.len() as u64, "question"), path.display());
    output::note(format_args!("wrote {questions} to {path}; `gvg questions check {name} --show` shows their evidence"));
    Ok(ExitCode::SUCCESS)
}

impl DrawOptions {
    fn per_type(&self) -> usize {
        self.per_type.map_or(USUAL_PER_TYPE, NonZeroUsize::get)
    }

    pub fn has_index(&self) -> bool {
        !self.scip.is_empty()
    }

    /// `indexes` come on top of those of `--scip`.
    pub fn draw_with(
        &self,
        indexes: &[ScipFile],
        name: &str,
        repo: &Repo,
        checkout: &Checkout,
        cache: &Cache,
    ) -> anyhow::Result<Generated> {
        let given = crate::commands::graph::score::indexes(self.scip.clone(), self.prefix.clone())?;
        let options = Options {
            name: name.to_owned(),
            seed: self.seed.into(),
            per_type: self.per_type(),
            types: if self.types.is_empty() { TYPES.to_vec() } else { self.types.clone() },
            indexes: [&given, indexes].concat(),
            requests: self.requests.clone(),
        };
        let waiting = Progress::spinner(format!("indexing {}", repo.name));
        let graph = Index::new(&checkout.path, &cache.indexes(), Freshness::Live)?.graph()?;
        waiting.set_message(format!("generating questions on {}", repo.name));
        let generated = generate(repo, &graph, &options)?;
        drop(waiting);
        generated.warning.iter().for_each(output::note);
        Ok(generated)
    }

    /// Notes the types that got too few questions, and any bias of the draw.
    pub fn print_caveats(&self, tallies: &[Tally]) {
        let is_drawn = |tally: &&Tally| self.types.is_empty() || self.types.contains(&tally.question_type);
        let short = tallies.iter().filter(is_drawn).filter(|tally| tally.written < self.per_type());
        let short = Vec::from_iter(short.map(|tally| format!("{} {}", tally.written, tally.question_type)));
        if !short.is_empty() {
            let (sought, found) = (self.per_type(), short.join(", "));
            output::note(format_args!("wanted {sought} questions of each type, but found only {found}"));
        }
        if tallies.iter().filter(is_drawn).any(|tally| tally.written > self.per_type()) && !short.is_empty() {
            output::note("other types of the same kind got more, to make up for that");
        }
        Tally::caveat(tallies).into_iter().for_each(output::note);
    }
}
