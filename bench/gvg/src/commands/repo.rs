//! `gvg repo add|sync|list`

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_base::Problem;
use gvg_sandbox::{Checkout, CheckoutState, Checkouts, LeftOut, Origin, Pin, Repo, Size, Source};
use gvg_study::{Lock, Overrides, Study};
use serde::Serialize;

use crate::output::{self, count};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pin a repository, and fetch that commit into the cache
    Add(Add),
    /// Fetch pinned repositories into the cache, and restore any that were changed there
    Sync(Sync),
    /// Show the pinned repositories and the state of their checkouts
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct Add {
    /// A git URL, a local git repository, or a plain folder
    source: String,
    /// Its name in question files [default: the last part of SOURCE]
    #[arg(long)]
    name: Option<String>,
    /// A full commit id, a branch or a tag [default: HEAD]
    #[arg(long)]
    commit: Option<String>,
    /// small, medium or large [default: small under 100,000 source lines, large from a million]
    #[arg(long, value_parser = size)]
    size: Option<Size>,
    /// Move a repository that is already pinned
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
pub struct Sync {
    /// The repositories to fetch [default: all]
    names: Vec<String>,
    /// Take the one named repository from this local mirror or folder, from now on
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let study = Study::here()?;
    let edits = matches!(command, Command::Add(_) | Command::Sync(Sync { from: Some(_), .. }));
    let _edit_lock = edits.then(|| study.lock_for_editing());
    let lock = study.lock()?;
    let mut overrides = study.overrides(&lock)?;
    if let Command::Sync(Sync { names, from: Some(folder) }) = &command {
        let [name] = names.as_slice() else {
            return Err(Problem::new(
                "--from works for only one repository at a time",
                "write `gvg repo sync NAME --from DIR`",
            )
            .into());
        };
        overrides.set(&lock.repo(name)?.name, study.relative(folder)?);
    }
    let checkouts = study.checkouts_with(&overrides)?;
    match command {
        Command::Add(arguments) => add(arguments, &study, lock, &checkouts),
        Command::Sync(arguments) => sync(&arguments, &overrides, &lock, &checkouts),
        Command::List { json } => list(json, &lock, &checkouts),
    }
}

fn add(arguments: Add, study: &Study, lock: Lock, checkouts: &Checkouts) -> anyhow::Result<ExitCode> {
    let (source, location) = match Source::parse(&arguments.source)? {
        Source::Path(path) => (Source::Path(study.relative(&path)?), path.canonicalize()?.display().to_string()),
        url => (url, arguments.source),
    };
    let name = arguments.name.unwrap_or_else(|| last_part(&location).to_owned());
    Repo::check_name(&name)
        .map_err(|problem| Problem { remedy: format!("with --name, {}", problem.remedy), ..problem })?;
    let pinned = lock.repo(&name).ok();
    if let Some(repo) = pinned.filter(|_| !arguments.replace) {
        let cause = format!("`{name}` is already pinned, at {}", repo.pin.short());
        return Err(Problem::new(cause, "add --replace to move it, or --name to pin it beside the other").into());
    }
    let (pin, checkout) = checkouts.pin(&source, arguments.commit.as_deref())?;
    let size = arguments.size.or(pinned.map(|repo| repo.size));
    let repo = Repo { name, source, pin, size: size.unwrap_or(Size::of_source_lines(checkout.tree.source_lines)) };
    lock.store(&repo)?;
    output::note(format_args!("pinned {}", describe(&repo, &checkout)));
    if matches!((&repo.source, &repo.pin), (Source::Path(_), Pin::Commit(_))) {
        output::note("sessions see that commit, without any uncommitted change");
    }
    Ok(ExitCode::SUCCESS)
}

/// One repository that fails does not keep the others from being fetched.
fn sync(arguments: &Sync, overrides: &Overrides, lock: &Lock, checkouts: &Checkouts) -> anyhow::Result<ExitCode> {
    let repos = match arguments.names.as_slice() {
        [] => lock.repos.iter().collect(),
        names => names.iter().map(|name| lock.repo(name)).collect::<Result<Vec<_>, _>>()?,
    };
    let mut code = ExitCode::SUCCESS;
    for repo in repos {
        match checkouts.sync(repo) {
            Ok(checkout) => {
                if arguments.from.is_some() {
                    overrides.store()?;
                }
                output::note(describe(repo, &checkout));
            }
            Err(problem) => {
                output::note(format_args!("error: {problem}"));
                code = ExitCode::from(2);
            }
        }
    }
    Ok(code)
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    source: String,
    #[serde(flatten)]
    pin: &'a Pin,
    size: Size,
    state: &'static str,
    checkout: Option<PathBuf>,
    #[serde(rename = "override")]
    local: Option<&'a std::path::Path>,
    left_out: Vec<LeftOut>,
}

fn list(json: bool, lock: &Lock, checkouts: &Checkouts) -> anyhow::Result<ExitCode> {
    let mut rows = Vec::new();
    for repo in &lock.repos {
        let (state, checkout, left_out) = match checkouts.state(repo)? {
            CheckoutState::Absent => ("absent", None, Vec::new()),
            CheckoutState::Changed(path) => ("changed", Some(path), Vec::new()),
            CheckoutState::Ready(checkout) => ("ready", Some(checkout.path), checkout.left_out),
        };
        let (source, local) = (repo.source.to_string(), checkouts.local.get(&repo.name).map(PathBuf::as_path));
        let Repo { name, pin, size, .. } = repo;
        rows.push(Listed { name, source, pin, size: *size, state, checkout, local, left_out });
    }
    if json {
        output::json(&serde_json::json!({ "format": gvg_base::FORMAT, "repos": rows }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
    for Listed { name, source, pin, size, state, local, left_out, .. } in rows {
        let local = local.map(|path| format!(" (here: {})", path.display())).unwrap_or_default();
        let source = output::sanitize(format_args!("{source}{local}"));
        output::data(format_args!("{name:width$}  {}  {size:6}  {state:7}  {source}", pin.short()))?;
        let submodules = Vec::from_iter(left_out.into_iter().filter(LeftOut::is_submodule));
        LeftOut::summary(&submodules).iter().for_each(|line| output::note(format_args!("{name} lacks {line}")));
    }
    Ok(ExitCode::SUCCESS)
}

/// One line on a checkout, which says if it could not be checked against its pin, followed by its [`remarks`].
pub fn describe(repo: &Repo, checkout: &Checkout) -> String {
    let origin = match (checkout.origin, checkout.missing_files, &repo.pin) {
        (Origin::Source, ..) => String::new(),
        (Origin::Mirror, 0, _) => ", from a local mirror".to_owned(),
        (Origin::Mirror, missing, _) => format!(", from a local mirror that lacks {}", count(missing, "file")),
        (Origin::Folder, _, Pin::Digest(_)) => ", from a local folder".to_owned(),
        (Origin::Folder, _, Pin::Commit(_)) => {
            ", from a local folder that cannot be checked against the commit".to_owned()
        }
    };
    let (files, lines) = (count(checkout.tree.files, "file"), count(checkout.tree.source_lines, "source line"));
    format!("{} at {} ({}: {files}, {lines}){origin}{}", repo.name, repo.pin.short(), repo.size, remarks(checkout))
}

/// What was left out of a checkout or restored in it, as indented lines to follow another.
pub fn remarks(checkout: &Checkout) -> String {
    let left_out = LeftOut::summary(&checkout.left_out).into_iter().map(|line| format!("\n  left out {line}"));
    let restored = checkout.was_restored.then(|| "\n  restored its files in the cache, which were damaged".to_owned());
    left_out.chain(restored).collect()
}

/// Describes a checkout only if it was restored or lacks a submodule.
pub fn warn_of_gaps(repo: &Repo, checkout: &Checkout) {
    if checkout.was_restored || checkout.left_out.iter().any(LeftOut::is_submodule) {
        output::note(describe(repo, checkout));
    }
}

fn last_part(location: &str) -> &str {
    let location = location.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    location.rsplit(['/', ':']).next().unwrap_or(location)
}

fn size(text: &str) -> Result<Size, &'static str> {
    text.parse().map_err(|_| "the sizes are small, medium and large")
}
