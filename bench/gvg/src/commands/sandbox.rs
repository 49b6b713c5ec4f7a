//! `gvg sandbox`: tries commands where an agent would run them.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use gvg_base::Problem;
use gvg_sandbox::{Cache, Checkouts, Diff, Exit, Isolation, Network, Repo, Script, Size, Source, Workspace};
use gvg_study::Study;
use gvg_task::edit::{CommandOptions, Commands, History, sandbox_settings};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Shell commands, which run one after another in the same copy, until one fails
    #[arg(required = true, value_name = "COMMAND")]
    commands: Vec<String>,
    /// A folder, whose last commit is copied, or the name of a repository of the study
    #[arg(long, default_value = ".", value_name = "REPO")]
    repo: PathBuf,
    /// A shell command to run first, with the network and your settings for package registries
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// Show a folder, such as a toolchain, read-only and at its own path
    #[arg(long, value_name = "DIR")]
    mount: Vec<PathBuf>,
    /// Use podman or Docker with this image, instead of bubblewrap
    #[arg(long)]
    image: Option<String>,
    /// How long each command may take
    #[arg(long, value_name = "SECONDS", default_value_t = Commands::DEFAULT_SECONDS, value_parser = clap::value_parser!(u64).range(1..=Commands::MAX_SECONDS))]
    timeout: u64,
    /// Print what the commands changed as a patch, and their output as messages
    #[arg(long)]
    diff: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let commands = Commands::for_trying(&args.options())?;
    let cache = Cache::locate()?;
    let (checkouts, repo) = args.repo(&cache)?;
    let checkout = checkouts.require(&repo)?;
    let own_folder = match (checkouts.local.get(&repo.name), &repo.source) {
        (Some(path), _) | (None, Source::Path(path)) => Some(checkouts.root.join(path)),
        (None, Source::Url(_)) => None,
    };
    let hidden = Study::here().ok().map(|study| study.join(".")).into_iter().chain(own_folder).collect();
    let isolation = Isolation::new(sandbox_settings(&commands, &checkout.path, hidden), &cache)?;
    let mut workspace = isolation.workspace(&checkout.path, None)?;
    let script = |command: &str| Script::new(command, Duration::from_secs(args.timeout));
    if let Some(setup) = &args.setup {
        // A proposed set-up reads it. A plain folder has none.
        let date = History::open(&repo, &checkouts).and_then(|history| history.date_of_pin());
        let env = date.into_iter().map(|date| ("COMMIT_DATE".to_owned(), date)).collect();
        if !args.succeeds(&workspace, &Script { network: Network::Registries, env, ..script(setup) })? {
            return Ok(ExitCode::FAILURE);
        }
        workspace = workspace.after_set_up()?;
    }
    let mut code = ExitCode::SUCCESS;
    for command in &args.commands {
        if !args.succeeds(&workspace, &script(command))? {
            code = ExitCode::FAILURE;
            break;
        }
    }
    if args.diff {
        let Diff::Patch(patch) = workspace.diff()? else {
            return Err(
                Problem::new("the changes are too large for a patch", "name generated files in .gitignore").into()
            );
        };
        std::io::stdout().write_all(&patch)?;
    }
    Ok(code)
}

impl Args {
    fn repo(&self, cache: &Cache) -> Result<(Checkouts, Repo), Problem> {
        if self.repo.exists() {
            let checkouts = Checkouts { cache: cache.clone(), root: PathBuf::from("."), local: Default::default() };
            let source = Source::Path(self.repo.clone());
            let (pin, checkout) = checkouts.pin(&source, None)?;
            let size = Size::of_source_lines(checkout.tree.source_lines);
            return Ok((checkouts, Repo { name: self.repo.display().to_string(), source, pin, size }));
        }
        let no_folder = |_| Problem::new("there is no such folder", "check the path").in_file(&self.repo);
        let study = Study::here().map_err(no_folder)?;
        Ok((study.checkouts()?, study.lock()?.repo(&self.repo.to_string_lossy())?.clone()))
    }

    fn options(&self) -> CommandOptions {
        let (setup, image, mounts) = (self.setup.clone(), self.image.clone(), self.mount.clone());
        CommandOptions { setup, test: Some(self.commands.join("\n")), image, mounts, seconds: Some(self.timeout) }
    }

    fn succeeds(&self, workspace: &Workspace, script: &Script) -> anyhow::Result<bool> {
        let finished = workspace.run_blocking(script)?;
        let printed = finished.output.as_bytes();
        if self.diff {
            std::io::stderr().write_all(printed)?
        } else {
            std::io::stdout().write_all(printed)?
        }
        match finished.exit {
            Exit::Code(0) => return Ok(true),
            Exit::Code(code) => output::note(format_args!("the command ended with exit code {code}")),
            Exit::TimedOut => output::note(format_args!("the command was stopped at its limit of {} s", self.timeout)),
        }
        Ok(false)
    }
}
