//! `gvg try`

mod arms;
mod coverage;
mod edits;
mod folder;
mod plan;
mod questions;
mod seal;
mod trial;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gvg_base::{Problem, write_atomic};
use gvg_driver::{Agents, CliTools};
use gvg_report::{FileOptions, Forecast};
use gvg_sandbox::{Cache, Checkout, Pin, Repo, Size, Source};
use gvg_session::{AgentKind, Kind};
use gvg_study::{Design, Plan, Study};

use self::arms::Arms;
use self::coverage::Coverage;
use self::folder::{NewFolder, TargetRepo};
use self::plan::PlanFlags;
use self::questions::Questions;
use super::questions::generate::DrawOptions;
use super::tasks::mine;
use crate::progress::Progress;
use crate::{not_run, output};

#[derive(clap::Args)]
#[command(mut_args = edits::tie_to_flag)]
pub struct Args {
    /// A git repository, taken at its HEAD, or a plain folder [default: the repository that you are in]
    dir: Option<PathBuf>,
    /// A new folder for the study, outside DIR, or that of a dry run which you have not edited [default: one in your data folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Measure editing tasks from the repository's history, in place of questions. They need a sandbox
    #[arg(long)]
    edits: bool,
    /// Ask your own questions, in any language: a CSV file as for `gvg questions import`, or a question set in TOML
    #[arg(long, value_name = "FILE", conflicts_with = "edits")]
    questions: Option<PathBuf>,
    /// Spend without asking
    #[arg(long, short)]
    yes: bool,
    /// Write the study and show the estimate, but make no run
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Sessions at once
    #[arg(long, default_value = "4")]
    jobs: NonZeroUsize,
    #[command(flatten)]
    flags: PlanFlags,
    #[command(flatten)]
    drawing: DrawOptions,
    #[command(flatten, next_help_heading = edits::HEADING)]
    mining: mine::Options,
}

/// What a sequential design draws of each type. It asks only as many as its verdict needs.
const POOL_PER_TYPE: usize = 32;

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let mut arms = args.flags.check()?;
    let design =
        if args.flags.has_model() && args.drawing.per_type.is_none() { Design::Sequential } else { Design::Fixed };
    if design == Design::Sequential {
        args.drawing.per_type = NonZeroUsize::new(POOL_PER_TYPE);
    }
    let target = TargetRepo::find(args.dir.as_deref())?;
    let folder = NewFolder::make(args.out.as_deref(), &target, args.dry_run, args.questions.as_deref())?;
    let study = Study::create(folder.path())?;
    let (repo, checkout) = pin(&study, &target)?;
    let coverage = Coverage::of(&target.path, &checkout.path);
    let draws_unaided = !args.edits && args.questions.is_none() && !args.drawing.has_index();
    let makes_runs = !args.edits || args.flags.has_model();
    if coverage.graph_reads_little() && !arms.leave_out_default_graph(&args.flags.arms) && makes_runs {
        return Err(if draws_unaided {
            coverage.refuse_questions(coverage.parsed_share())
        } else {
            coverage.refuse_graph()
        });
    }
    let (set, tasks) = if args.edits {
        coverage.print(None);
        let mined = edits::mine(&study, &repo, &args.mining)?;
        if !args.flags.has_model() {
            folder.keep();
            return edits::score_without_a_model(&study, &mined);
        }
        (edits::set_name(&repo), vec![Kind::Edit; mined.tasks])
    } else {
        let questions =
            Questions { study: &study, repo: &repo, checkout: &checkout, coverage: &coverage, cache: Cache::locate()? };
        (repo.name.clone(), write_questions(&args, &arms, &questions, &target)?)
    };
    let plan_of =
        |arms: &Arms| write_plan(&study, args.flags.plan(arms, &repo.name, &set, &tasks, design, args.drawing.seed)?);
    if !args.dry_run {
        arms = trial::without_dead_servers(&arms, &study, &plan_of(&arms)?, (&repo, &checkout))?;
    }
    let plan = plan_of(&arms)?;
    let place = folder.keep();
    let again = format!("`gvg run {}`", shell_escaped(&plan.path));

    let is_scripted = plan.models.iter().all(|model| model.agent() == AgentKind::Scripted);
    if args.dry_run || !is_scripted {
        let with_usual_tools = CliTools::models_with_usual(&study, &plan);
        let forecast = Forecast::of(&plan, &[], FileOptions::default(), &with_usual_tools)?.terminal();
        if args.dry_run { output::data(forecast)? } else { output::note(forecast) }
    }
    let leave = |code: u8| {
        not_run::mark(&place, &target.path)?;
        let start = if args.dry_run { "the same command without --dry-run" } else { "this command again" };
        output::note(format_args!(
            "Nothing was run. To measure, give {start}.\nThe study is in {}. If you edit its plan, freeze and commit \
             that before {again}, or the result is exploratory.",
            place.display(),
        ));
        Ok(ExitCode::from(code))
    };
    if args.dry_run {
        return leave(0);
    }
    let problems = Agents::problems(&study, &plan);
    if !problems.is_empty() {
        problems.iter().for_each(|problem| output::note(format_args!("error: {problem}")));
        return leave(2);
    }
    if !is_scripted && !args.yes {
        let answer = output::confirm("The model's provider will see the code that is read. Start?")?;
        if answer.is_none() {
            output::note("\nThere was no answer; --yes gives one.");
        }
        if answer != Some(true) {
            return leave(1);
        }
    }

    let whole = super::run::Args::after_estimate(plan.path.clone(), args.jobs);
    let outcome = super::run::run_after(whole, |plan, prompts| seal::seal(&place, plan, prompts));
    if is_scripted {
        output::note("\nTo measure a model, add --model, as in `gvg try --model claude-haiku-4-5`.");
        if arms.has_other_servers() {
            output::note(
                "The script calls only gvg's own server. For any other, it shows only the cost of mounting it.",
            );
        }
    }
    let is_done = outcome.as_ref().is_ok_and(|code| *code == ExitCode::SUCCESS);
    let rest = if is_done { String::new() } else { format!(" {again} goes on with it.") };
    output::note(format_args!("\nThe study is in {}.{rest}", place.display()));
    outcome
}

fn pin(study: &Study, target: &TargetRepo) -> anyhow::Result<(Repo, Checkout)> {
    write_atomic(&study.join(".gitignore"), super::init::IGNORED)?;
    let lock = study.lock()?;
    let source = Source::Path(target.path.clone());
    let waiting = Progress::spinner(format!("pinning {}", target.name));
    let checkouts = study.checkouts()?;
    let (pin, checkout) = checkouts.pin(&source, None).map_err(|problem| target.explain(problem))?;
    drop(waiting);
    let repo = Repo { name: target.name.clone(), source, pin, size: Size::of_source_lines(checkout.tree.source_lines) };
    lock.store(&repo)?;
    let how = match repo.pin {
        Pin::Commit(_) => "at its HEAD, without any uncommitted change",
        Pin::Digest(_) => "as it is",
    };
    output::note(format_args!("pinned {} {how}{}", target.path.display(), super::repo::remarks(&checkout)));
    Ok((repo, checkout))
}

/// Writes the set, and returns the kind of each of its questions.
fn write_questions(args: &Args, arms: &Arms, questions: &Questions, target: &TargetRepo) -> anyhow::Result<Vec<Kind>> {
    if let Some(file) = &args.questions {
        return questions.take(file);
    }
    // Our graph should not be the referee of its rivals.
    let wants_compiler = arms.has_other_servers() && !args.drawing.has_index();
    let scratch = tempfile::tempdir()?;
    let indexes = if wants_compiler { questions.make_indexes(&target.path, scratch.path())? } else { Vec::new() };
    questions.draw(&args.drawing, &indexes)
}

fn write_plan(study: &Study, text: String) -> anyhow::Result<Plan> {
    let path = study.join("plans/try.toml");
    write_atomic(&path, text)?;
    // The plan's file is about to be removed, so report an error in it as an error in the flags.
    let unplaced = |problem: Problem| match &problem.file {
        Some(file) if *file == path => {
            Problem::new(format!("these flags make no plan: {}", problem.cause), problem.remedy)
        }
        _ => problem,
    };
    Ok(Study::open_plan(&path).map_err(unplaced)?.1)
}

/// Escapes with backslashes: messages write the home folder as `~`, which a shell does not expand in quotes.
fn shell_escaped(path: &Path) -> String {
    let escaped = |c: char| if c.is_alphanumeric() || "/._-".contains(c) { c.to_string() } else { format!("\\{c}") };
    path.to_string_lossy().chars().map(escaped).collect()
}
