//! A study's folder, and where things lie in it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gvg_base::{OrProblem, Problem, Result};
use gvg_sandbox::{Cache, Checkouts, Repo};

use crate::{Lock, Overrides, Plan};

#[derive(Debug, Clone)]
pub struct Study {
    /// As short as it can be written from the working directory, since messages show it.
    root: PathBuf,
}

impl Study {
    pub(crate) const QUESTIONS: &str = "questions";
    const PLANS: &str = "plans";
    const RESULTS: &str = "results";
    const ANALYSIS: &str = "analysis";

    /// The study that holds the working directory.
    pub fn here() -> Result<Self> {
        Self::around(Path::new("."))
    }

    /// Makes `folder` a study with no repositories.
    pub fn create(folder: &Path) -> Result<Self> {
        let lock =
            format!("# The repositories under study. `gvg repo add` pins another.\nformat = {}\n", gvg_base::FORMAT);
        gvg_base::write_atomic(&folder.join(Lock::FILE), lock)?;
        Self::around(folder)
    }

    /// Locks the study's repositories against other processes until the result is dropped. `None` if the file system
    /// cannot lock a folder.
    pub fn lock_for_editing(&self) -> Option<fs::File> {
        fs::File::open(self.join(".")).ok().filter(|folder| folder.lock().is_ok())
    }

    /// A plan and its study, from the plan's path or, inside a study, its name.
    pub fn open_plan(plan: &Path) -> Result<(Self, Plan)> {
        let (study, path) = Self::open("plan", Self::PLANS, plan)?;
        let plan = Plan::read(&path, &study)?;
        Ok((study, plan))
    }

    fn open(what: &str, folder: &str, file: &Path) -> Result<(Self, PathBuf)> {
        let is_name = file.components().count() == 1;
        if file.is_file() || !is_name {
            file.metadata().or_problem("read", file)?;
            return Ok((Self::around(&file.with_file_name("."))?, file.to_owned()));
        }
        let study = Self::here()?;
        let path = study.find(what, folder, &file.to_string_lossy())?;
        Ok((study, path))
    }

    /// The study that holds `folder`.
    pub fn around(folder: &Path) -> Result<Self> {
        let canonical = |path: &Path| path.canonicalize().or_problem("find", path);
        let start = canonical(folder)?;
        let root = start.ancestors().find(|folder| folder.join(Lock::FILE).is_file()).ok_or_else(|| {
            let cause = format!("there is no {} in {} or above it", Lock::FILE, start.display());
            Problem::new(cause, "go to a study's folder, or start one with `gvg init`")
        })?;
        Ok(Self { root: root.strip_prefix(canonical(Path::new("."))?).unwrap_or(root).to_owned() })
    }

    /// Where `path` lies, if it is relative to the study.
    pub fn join(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// How a stored file names `folder`: relative to the study if it is inside, else absolute.
    pub fn relative(&self, folder: &Path) -> Result<PathBuf> {
        let folder = folder.canonicalize().or_problem("find", folder)?;
        let root = self.join(".").canonicalize().or_problem("find", &self.root)?;
        Ok(match folder.strip_prefix(root) {
            Ok(inside) => Path::new(".").join(inside).components().collect(),
            Err(_) => folder,
        })
    }

    pub fn lock(&self) -> Result<Lock> {
        Lock::read(&self.join(Lock::FILE))
    }

    pub fn overrides(&self, lock: &Lock) -> Result<Overrides> {
        Overrides::read(&self.join(Overrides::FILE), lock)
    }

    pub fn checkouts(&self) -> Result<Checkouts> {
        self.checkouts_with(&self.overrides(&self.lock()?)?)
    }

    pub fn checkouts_with(&self, overrides: &Overrides) -> Result<Checkouts> {
        Ok(Checkouts { cache: Cache::locate()?, root: self.root.clone(), local: overrides.paths.clone() })
    }

    pub fn results_folder(&self, plan: &Plan) -> PathBuf {
        self.all_results().join(&plan.name)
    }

    pub(crate) fn all_results(&self) -> PathBuf {
        self.join(Self::RESULTS)
    }

    /// The results of every plan that has any, in order.
    pub fn results_folders(&self) -> Result<Vec<PathBuf>> {
        Ok(list_folder(&self.all_results())?.into_iter().filter(|path| path.is_dir()).collect())
    }

    /// The files of all plans, by name.
    pub fn plan_files(&self) -> Result<Vec<PathBuf>> {
        files_in(&self.join(Self::PLANS), "toml")
    }

    pub fn analysis_folder(&self, plan: &Plan) -> PathBuf {
        self.join(Self::ANALYSIS).join(&plan.name)
    }

    /// A question set and its study, from the set's path or, inside a study, its name.
    pub fn open_set(set: &Path) -> Result<(Self, PathBuf)> {
        Self::open("question set", Self::QUESTIONS, set)
    }

    pub fn questions_folder(&self) -> PathBuf {
        self.join(Self::QUESTIONS)
    }

    /// The file for a set that is about to be written.
    pub fn new_set(&self, name: &str, may_replace: bool) -> Result<PathBuf> {
        Repo::check_name(name)
            .map_err(|problem| Problem { cause: format!("`{name}` cannot name a set"), ..problem })?;
        let path = self.questions_folder().join(format!("{name}.toml"));
        if path.symlink_metadata().is_ok() && !may_replace {
            let remedy = "add --replace to overwrite it, or --name to write another set";
            return Err(Problem::new("this set exists", remedy).in_file(&path));
        }
        Ok(path)
    }

    /// The files of all question sets, by name.
    pub fn question_sets(&self) -> Vec<PathBuf> {
        files_in(&self.questions_folder(), "toml").unwrap_or_default()
    }

    pub(crate) fn question_set(&self, name: &str) -> Result<PathBuf> {
        self.find("question set", Self::QUESTIONS, name)
    }

    /// The file `folder/name.toml`.
    fn find(&self, what: &str, folder: &str, name: &str) -> Result<PathBuf> {
        let name = name.strip_suffix(".toml").unwrap_or(name);
        let folder = self.join(folder);
        let path = folder.join(format!("{name}.toml"));
        if path.is_file() {
            return Ok(path);
        }
        let files = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut known: Vec<_> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned())).collect();
        known.sort();
        let mut problem = Problem::unknown(what, name, known.iter().map(String::as_str));
        problem.cause.push_str(&format!(": there is no {}", path.display()));
        Err(problem)
    }
}

/// The sorted paths in `folder`. A folder that does not exist is empty.
fn list_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).or_problem("read", folder)?,
    };
    let mut paths = Vec::from_iter(entries.iter().map(fs::DirEntry::path));
    paths.sort();
    Ok(paths)
}

pub(crate) fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    Ok(list_folder(folder)?.into_iter().filter(|path| path.extension().is_some_and(|it| it == extension)).collect())
}
