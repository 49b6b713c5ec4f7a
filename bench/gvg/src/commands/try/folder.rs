//! The repository that `gvg try` measures, and the new folder for its study.

use std::fs;
use std::path::{Component, Path, PathBuf};

use gvg_base::{OrProblem, Problem, Result};
use gvg_sandbox::{NO_COMMIT, NO_FILES};

use crate::{not_run, output};

pub struct TargetRepo {
    pub path: PathBuf,
    /// The repository's name in the study.
    pub name: String,
}

/// Dropping it removes what gvg wrote, unless it is kept, so that a failed start leaves no partial study.
pub struct NewFolder {
    path: PathBuf,
    /// The folder existed before, and was empty.
    existed: bool,
    is_kept: bool,
}

impl TargetRepo {
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let folder = given.unwrap_or(Path::new("."));
        let mut path = fs::read_dir(folder).and_then(|_| folder.canonicalize()).or_problem("read", folder)?;
        let top = path.ancestors().find(|above| above.join(".git").exists()).map(Path::to_owned);
        if let Some(top) = top.filter(|_| given.is_none()) {
            path = top;
        }
        if path.to_str().is_none() {
            return Err(Problem::new("a study cannot name this path, which is not UTF-8", "rename it").in_file(&path));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(".git").replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
        let name = Some(name.trim_matches(|c: char| !c.is_alphanumeric())).filter(|name| !name.is_empty());
        Ok(Self { name: name.unwrap_or("repository").to_owned(), path })
    }

    /// Rewords the errors of pinning, which mention study settings that the user has not seen yet.
    pub fn explain(&self, problem: Problem) -> Problem {
        let empty = |cause, remedy| Problem::new(cause, remedy).in_file(&self.path);
        match problem.cause.as_str() {
            cause if cause.starts_with(NO_COMMIT) => {
                empty("this repository has no commit yet", "commit its files first")
            }
            NO_FILES => empty("there are no files to ask about", "give a folder with source code"),
            _ => problem,
        }
    }
}

impl NewFolder {
    /// It takes the place of a study that was only written, so that a dry run leaves nothing in the way. But two dry runs
    /// may be meant to be compared, and the study may hold the file of `questions`.
    pub fn make(
        chosen: Option<&Path>,
        target: &TargetRepo,
        is_dry_run: bool,
        questions: Option<&Path>,
    ) -> Result<Self> {
        let questions = questions.map(resolved).transpose()?;
        let may_replace = |path: &Path| {
            (chosen.is_some() || !is_dry_run) && !questions.as_ref().is_some_and(|file| file.starts_with(path))
        };
        let first = match chosen {
            Some(chosen) => resolved(chosen)?,
            None => resolved(&studies()?.join(&target.name))?,
        };
        if first.starts_with(&target.path) {
            let cause = format!("the study would lie in {}, and gvg writes nothing there", target.path.display());
            return Err(Problem::new(cause, "give --out a folder outside it").in_file(&first));
        }
        let parent = first.parent().unwrap_or(&first);
        fs::create_dir_all(parent).or_problem("write", parent)?;
        let mut path = first.clone();
        for number in 2.. {
            match fs::create_dir(&path) {
                Ok(()) => break,
                Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
                    Err(error).or_problem("write", &path)?
                }
                Err(_) if may_replace(&path) && not_run::claim(&path, &target.path) => {
                    output::note(format_args!("replacing {}, which was never run or edited", path.display()));
                    remove_study(&path);
                    return Ok(Self { path, existed: chosen.is_some(), is_kept: false });
                }
                Err(_) if chosen.is_none() => path = parent.join(format!("{}-{number}", target.name)),
                Err(_) if fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none()) => {
                    return Ok(Self { path, existed: true, is_kept: false });
                }
                Err(_) => {
                    let remedy = "give --out a new folder; `gvg run try` in an earlier study continues it";
                    return Err(Problem::new("this exists and is not empty", remedy).in_file(&path));
                }
            }
        }
        Ok(Self { path, existed: false, is_kept: false })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn keep(mut self) -> PathBuf {
        self.is_kept = true;
        self.path.clone()
    }
}

impl Drop for NewFolder {
    fn drop(&mut self) {
        if self.is_kept {
            return;
        }
        remove_study(&self.path);
        if !self.existed {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// Removes only what gvg wrote. Errors are ignored, since the one that led here, or the next, says more.
fn remove_study(folder: &Path) {
    let _ = [".gitignore", "repos.lock"].map(|name| fs::remove_file(folder.join(name)));
    let _ = ["questions", "plans"].map(|name| fs::remove_dir_all(folder.join(name)));
}

fn studies() -> Result<PathBuf> {
    let folders = directories::BaseDirs::new();
    let folders = folders.ok_or_else(|| Problem::new("there is no home folder to keep the study in", "give --out"))?;
    Ok(folders.data_dir().join("gvg").join("studies"))
}

/// The absolute form of `path` with links resolved, even if its last parts do not exist yet.
fn resolved(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for step in std::path::absolute(path).or_problem("locate", path)?.components() {
        if step == Component::ParentDir {
            real.pop();
        } else {
            real.push(step);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    Ok(real)
}
