//! Which repository is meant by the folder that gvg was started in.

use std::path::{Path, PathBuf};

use gvg_base::{OrProblem, Problem, git};
use gvg_sandbox::Cache;

/// They mark the top of a project that is under no version control.
const MANIFESTS: [&str; 5] = ["Cargo.toml", "go.mod", "package.json", "pyproject.toml", "setup.py"];

/// The top of the work tree or the project that `folder` is a part of, or else `folder` itself.
/// A home folder is refused: it holds many projects, and much that is private.
pub fn repository_around(folder: &Path) -> Result<PathBuf, Problem> {
    let folder = folder.canonicalize().or_problem("read", folder)?;
    if is_home_or_above(&folder) {
        let cause =
            format!("{} is a home folder or contains one, so gvg does not treat it as a project", folder.display());
        return Err(Problem::new(cause, "start gvg in a project's folder, or name one with --repo DIR"));
    }
    let around =
        || folder.ancestors().take_while(|folder| !is_home_or_above(folder) && *folder != std::env::temp_dir());
    let nearest_with = |names: &[&str]| around().find(|folder| names.iter().any(|name| folder.join(name).exists()));
    let top = nearest_with(&[".git", ".hg", ".jj"]).or_else(|| nearest_with(&MANIFESTS));
    Ok(top.filter(|top| *top != folder && !stands_alone(&folder, top)).unwrap_or(&folder).to_owned())
}

fn is_home_or_above(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

/// Whether `folder` merely lies below `top`. An agent in an exported tree must not see the study around it.
fn stands_alone(folder: &Path, top: &Path) -> bool {
    let cache = Cache::locate_unheld().ok().and_then(|cache| cache.folder().canonicalize().ok());
    cache.is_some_and(|cache| folder.starts_with(&cache) && !top.starts_with(&cache))
        || git::output(git::command(&["check-ignore", "--quiet", "."]).current_dir(folder)).is_ok()
}
