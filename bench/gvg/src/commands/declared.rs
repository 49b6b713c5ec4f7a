//! `gvg declared lint|drift|impact|context|trace|mode|draft|strip|hooks|portability`

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gvg_declared::draft::{Draft, Grouping};
use gvg_declared::drift::{Scope, drift};
use gvg_declared::mode::Mode;
use gvg_declared::{Finding, Kind, Project, context, hooks, impact, lint, trace, view};
use serde::Serialize;
use serde_json::json;
use strum::VariantNames;

use super::graph;
use crate::output;

#[derive(clap::Args)]
#[command(
    after_help = "lint, drift and trace exit with 1 if they find something.\n\nThe declared graph parses Go, Python, \
    Rust, TypeScript and JavaScript. In other languages, Java and C# among them, it reads only the markup in comments."
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The repository's folder
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// Leave out the source files that this path or glob covers; may be repeated
    #[arg(long, global = true, value_name = "GLOB")]
    exclude: Vec<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check that the markup and the artifacts are well formed
    Lint(Allowed),
    /// Find where the code and the declared graph disagree
    Drift {
        /// Only what the next commit would change
        #[arg(long, conflicts_with = "since")]
        staged: bool,
        /// Only what changed since HEAD branched from this commit, branch or tag
        #[arg(long, value_name = "REF")]
        since: Option<String>,
        #[command(flatten)]
        allowed: Allowed,
    },
    /// A symbol's callers by level, with their blocks, modules and verification commands, and a risk level
    Impact {
        /// As for `gvg graph`
        symbol: String,
        /// How many levels of callers
        #[arg(long, default_value_t = impact::DEFAULT_DEPTH, value_parser = clap::value_parser!(u32).range(1..))]
        depth: u32,
        /// Include test code
        #[arg(long)]
        tests: bool,
    },
    /// The contracts and the code needed to change a symbol, a block or a module
    Context {
        /// A symbol, function:BLOCK_NAME, or a module's id
        subject: String,
    },
    /// Follow requirement, module, verification, file, anchor and log event, and name the broken links
    Trace {
        /// A requirement's id or words, a module's id, an anchor, or a logged event; by default, everything
        subject: Option<String>,
        /// A log with one event a line
        #[arg(long, value_name = "FILE")]
        log: Option<PathBuf>,
        #[command(flatten)]
        allowed: Allowed,
    },
    /// Show or set which is the truth: the code (migration) or the artifacts (post_migration)
    Mode {
        /// The mode to set
        #[arg(value_parser = one_of::<Mode>())]
        mode: Option<Mode>,
    },
    /// Propose a declared graph and markup for a repository that has none, as a patch
    Draft {
        /// Apply the patch instead of printing it
        #[arg(long)]
        write: bool,
        /// What makes a module
        #[arg(long, default_value = "folder", value_parser = one_of::<Grouping>())]
        by: Grouping,
    },
    /// Copy the files that git tracks to a new folder, without the declared layer: what a `stripped` arm sees
    Strip {
        /// The new folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print a question set with the portability test, whose key is the modules and the active changes
    Portability {
        /// The repository's name in repos.lock
        name: String,
    },
    /// Install or remove git hooks; existing hooks are kept
    #[command(subcommand)]
    Hooks(Hooks),
}

#[derive(clap::Subcommand)]
enum Hooks {
    /// Index again after each commit
    Install {
        /// Also refuse a commit whose staged files have drifted
        #[arg(long)]
        drift: bool,
    },
    /// Take out what `install` added
    Remove,
}

#[derive(clap::Args)]
struct Allowed {
    /// Do not report these kinds of finding
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = one_of::<Kind>(), hide_possible_values = true)]
    allow: Vec<Kind>,
}

fn one_of<T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static>()
-> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

pub fn run(Args { command, repo, json, exclude }: Args) -> anyhow::Result<ExitCode> {
    let graph = || graph::graph(&graph::index(&repo, false)?);
    let project = || anyhow::Ok(Project::read(graph()?, &exclude)?);
    match command {
        Command::Lint(Allowed { allow }) => {
            let report = lint::lint(&project()?, &allow)?;
            return print_findings(&report, &report.findings, json);
        }
        Command::Drift { staged, since, allowed } => {
            let scope = if staged { Scope::Staged } else { since.map_or(Scope::All, Scope::Since) };
            let report = drift(graph()?, &scope, &exclude, &allowed.allow)?;
            return print_findings(&report, &report.findings, json);
        }
        Command::Trace { subject, log, allowed } => {
            let project = project()?;
            let trace = trace::trace(&project, subject.as_deref(), log.as_deref(), &allowed.allow)?;
            return print_findings(&trace, &trace.findings, json);
        }
        Command::Impact { symbol, depth, tests } => print(&impact::impact(&project()?, &symbol, depth, tests)?, json)?,
        Command::Context { subject } => print(&context::context(&project()?, &subject)?, json)?,
        Command::Mode { mode } => {
            mode.map(|mode| mode.set(&repo)).transpose()?;
            let mode = Mode::of(&repo)?;
            if json { output::json(&json!({"mode": mode})) } else { output::data(mode) }?;
        }
        Command::Draft { write, by } => draft(&project()?, by, write, json)?,
        Command::Strip { folder } => {
            let view = view::write_stripped(&repo, &folder)?;
            if json { output::json(&json!({"path": view.to_string_lossy()})) } else { output::data(view.display()) }?;
        }
        Command::Hooks(Hooks::Install { drift }) => {
            changed(&hooks::install(&repo, &std::env::current_exe()?, drift, &exclude)?, json)?
        }
        Command::Portability { name } => {
            let questions = vec![view::overview(&project()?, format!("{name}-overview"))?];
            let comment = "Made by `gvg declared portability`.".into();
            let set = gvg_task::question::DraftSet { comment, repo: name, drawn: None, questions }.to_toml();
            if json { output::json(&json!({"questions": set})) } else { output::data(set) }?;
        }
        Command::Hooks(Hooks::Remove) => changed(&hooks::remove(&repo)?, json)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print(answer: &(impl Serialize + Display), json: bool) -> io::Result<()> {
    if json {
        return output::json(answer);
    }
    // Code is quoted with its tabs.
    output::data(Vec::from_iter(answer.to_string().split('\t').map(output::sanitize)).join("\t"))
}

fn print_findings(report: &(impl Serialize + Display), findings: &[Finding], json: bool) -> anyhow::Result<ExitCode> {
    print(report, json)?;
    Ok(ExitCode::from(u8::from(!findings.is_empty())))
}

fn draft(project: &Project, grouping: Grouping, write: bool, json: bool) -> anyhow::Result<()> {
    let draft = Draft::of(project, grouping)?;
    if write {
        draft.write()?;
    }
    if json {
        return Ok(output::json(&draft.summary(write))?);
    } else if !write {
        io::stdout().lock().write_all(draft.patch().as_bytes())?;
    }
    draft.notes.iter().for_each(|note| output::note(format_args!("note: {note}")));
    let next = if write { "`gvg declared lint` lists what a person must fill in" } else { "--write applies it" };
    output::note(format_args!("drafted {}; {next}", draft.extent()));
    Ok(())
}

fn changed(changes: &[hooks::HookChange], json: bool) -> io::Result<()> {
    if json {
        return output::json(&json!({"hooks": changes}));
    } else if changes.is_empty() {
        output::note("no hook of gvg's is installed");
    }
    for change in changes {
        let action = if change.installed { "installed in" } else { "removed from" };
        output::note(format_args!("{action} {}", change.path.display()));
    }
    Ok(())
}
