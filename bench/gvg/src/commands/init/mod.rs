//! `gvg init`

pub mod history;

use std::path::PathBuf;
use std::process::ExitCode;

use gvg_base::{Problem, write_atomic};

use crate::output;

/// The files of `starter/`, by their paths in a new study.
macro_rules! starter {
    ($($path:literal,)*) => { [$(($path, include_str!(concat!("../../../starter/", $path))),)*] };
}

/// The lock comes last, since it is what makes a folder a study.
const FILES: &[(&str, &str)] = &starter![
    "sample/README.md",
    "sample/shed/__init__.py",
    "sample/shed/cli.py",
    "sample/shed/clock.py",
    "sample/shed/desk.py",
    "sample/shed/fees.py",
    "sample/shed/mail.py",
    "sample/shed/models.py",
    "sample/shed/reminders.py",
    "sample/shed/rules.py",
    "sample/shed/settings.py",
    "sample/shed/statements.py",
    "sample/shed/store.py",
    "sample/tests/test_desk.py",
    "questions/sample.toml",
    "questions/sample-edits.toml",
    "plans/sample.toml",
    "plans/sample-edits.toml",
    "repos.lock",
];

pub const IGNORED: &str = "# This machine's copies of the pinned repositories.\nrepos.local\n";

#[derive(clap::Args)]
pub struct Args {
    /// Where the study goes
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let taken = |name: &str| args.dir.join(name).symlink_metadata().is_ok();
    // Any other file in `sample/` would change the digest that the lock pins.
    if let Some(name) =
        FILES.iter().map(|(name, _)| *name).chain(["sample", history::FOLDER]).rev().find(|name| taken(name))
    {
        let remedy = "give a new folder, as in `gvg init my-study`";
        return Err(Problem::new("this exists, and would be overwritten", remedy).in_file(&args.dir.join(name)).into());
    }
    if taken(".gitignore") {
        output::note("add `repos.local` to your .gitignore: it will hold this machine's paths");
    } else {
        write_atomic(&args.dir.join(".gitignore"), IGNORED)?;
    }
    let sources = FILES.iter().filter(|(name, _)| name.starts_with("sample/shed/"));
    history::write(&args.dir, &Vec::from_iter(sources.map(|(name, text)| (&name["sample/".len()..], *text))))?;
    for (name, text) in FILES {
        write_atomic(&args.dir.join(name), text)?;
    }
    output::note(format_args!("made a study in {}; there, `gvg run sample` runs it with no key", args.dir.display()));
    Ok(ExitCode::SUCCESS)
}
