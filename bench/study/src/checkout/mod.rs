//! Checkouts: each pinned repository as an exported tree in the cache.
//!
//! A tree lies under its own digest, so checking the digest checks that it is clean.

mod export;
mod repository;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use tree::Tree;

use self::export::{Export, Ignored};
use self::repository::Repository;
use crate::{Cache, Digest, OrProblem, Overrides, Pin, Problem, Repo, RepoState, Result, Source, Study, write_atomic};

/// Causes for which a caller may have a better remedy.
pub const NO_COMMIT: &str = "the repository has no commit";
pub const NO_FILES: &str = "the repository has no files";

pub struct Checkouts<'a> {
    pub study: &'a Study,
    pub cache: &'a Cache,
    pub overrides: &'a Overrides,
}

#[derive(Debug, Clone)]
pub struct Checkout {
    pub path: PathBuf,
    pub tree: Tree,
    pub origin: Origin,
    /// Files of the commit that a mirror did not have.
    pub missing_files: u64,
}

/// Where a checkout came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    /// The source that the lock names.
    Source,
    /// A local git repository that has the pinned commit.
    Mirror,
    /// A local folder. Nothing shows that it is the pinned commit.
    Folder,
}

#[derive(Debug, Clone)]
pub enum State {
    Absent,
    /// Someone wrote into the cached tree.
    Changed(PathBuf),
    Ready(Checkout),
}

/// Which tree a commit gave.
#[derive(Serialize, Deserialize)]
struct Fetched {
    format: u32,
    tree: Digest,
    missing_files: u64,
}

/// How to get a repository's files on this machine.
enum Way<'a> {
    Fetch { url: &'a str, commit: &'a str },
    Read { repository: PathBuf, commit: &'a str, origin: Origin },
    CopyPinned { folder: PathBuf, digest: &'a Digest, origin: Origin },
    CopyOnTrust { folder: PathBuf },
}

impl Checkouts<'_> {
    /// Pins `revision` of `source`, by default its HEAD, or a plain folder as it is now.
    pub fn pin(&self, source: &Source, revision: Option<&str>) -> Result<(Pin, Checkout)> {
        let repository = match source {
            Source::Url(url) => return self.fetch(url, revision.unwrap_or("HEAD")),
            Source::Path(path) => self.study.join(path),
        };
        if Repository::open(&repository)?.is_some() {
            return self.read(&repository, revision.unwrap_or("HEAD"), Origin::Source);
        }
        if revision.is_some() {
            let remedy = "give the repository's top folder, or leave the commit out to pin this folder as it is";
            return Err(Problem::new("this is not the top of a git repository", remedy).in_file(&repository));
        }
        let checkout = self.copy(&repository, Ignored::LeftOut, Origin::Source)?;
        Ok((Pin::Digest(checkout.tree.digest.clone()), checkout))
    }

    /// What the cache holds of `repo`. It reads every file of the tree, and changes nothing.
    pub fn state(&self, repo: &Repo) -> Result<State> {
        let (digest, origin, missing_files) = match self.way(repo)? {
            Way::Fetch { commit, .. } => match self.fetched(commit, Origin::Source) {
                Some(fetched) => (fetched.tree, Origin::Source, 0),
                None => return Ok(State::Absent),
            },
            Way::Read { commit, origin, .. } => match self.fetched(commit, origin) {
                Some(fetched) => (fetched.tree, origin, fetched.missing_files),
                None => return Ok(State::Absent),
            },
            Way::CopyPinned { digest, origin, .. } => (digest.clone(), origin, 0),
            // The folder may have changed since it was copied, and only another copy tells.
            Way::CopyOnTrust { .. } => return Ok(State::Absent),
        };
        let path = self.cache.trees().join(digest.as_str());
        if !path.is_dir() {
            return Ok(State::Absent);
        }
        let tree = Tree::read(&path)?;
        Ok(if tree.digest == digest {
            State::Ready(Checkout { path, tree, origin, missing_files })
        } else {
            State::Changed(path)
        })
    }

    /// The checkout for a batch: fetched if it is absent, and refused if it is not clean.
    pub fn require(&self, repo: &Repo) -> Result<Checkout> {
        match self.state(repo)? {
            State::Ready(checkout) => Ok(checkout),
            State::Absent => self.export(repo),
            State::Changed(path) => {
                let cause = format!("the checkout of `{}` is not clean: its files were changed", repo.name);
                Err(Problem::new(cause, format!("`gvg repo sync {}` restores it", repo.name)).in_file(&path))
            }
        }
    }

    /// Makes the checkout whole and clean, whatever it was.
    pub fn sync(&self, repo: &Repo) -> Result<Checkout> {
        match self.state(repo)? {
            State::Ready(checkout) if checkout.missing_files == 0 => Ok(checkout),
            _ => self.export(repo),
        }
    }

    fn way<'r>(&self, repo: &'r Repo) -> Result<Way<'r>> {
        let local = self.overrides.get(&repo.name).map(|path| self.study.join(path));
        Ok(match (local, &repo.source, &repo.pin) {
            (Some(folder), _, Pin::Digest(digest)) => Way::CopyPinned { folder, digest, origin: Origin::Folder },
            (Some(folder), _, Pin::Commit(commit)) => match Repository::open(&folder)? {
                Some(_) => Way::Read { repository: folder, commit, origin: Origin::Mirror },
                None => Way::CopyOnTrust { folder },
            },
            (None, Source::Url(url), Pin::Commit(commit)) => Way::Fetch { url, commit },
            (None, source, Pin::Commit(commit)) => {
                Way::Read { repository: self.study.join(source.to_string()), commit, origin: Origin::Source }
            }
            (None, source, Pin::Digest(digest)) => {
                Way::CopyPinned { folder: self.study.join(source.to_string()), digest, origin: Origin::Source }
            }
        })
    }

    fn export(&self, repo: &Repo) -> Result<Checkout> {
        let (pin, checkout) = match self.way(repo)? {
            Way::Fetch { url, commit } => self.fetch(url, commit).map_err(|mut problem| {
                let offline = format!(". Offline, `gvg repo sync {} --from DIR` takes a local copy", repo.name);
                problem.remedy.push_str(&offline);
                problem
            })?,
            Way::Read { repository, commit, origin } => self.read(&repository, commit, origin)?,
            Way::CopyPinned { folder, origin, .. } => {
                let checkout = self.copy(&folder, Ignored::LeftOut, origin)?;
                (Pin::Digest(checkout.tree.digest.clone()), checkout)
            }
            Way::CopyOnTrust { folder } => return self.copy(&folder, Ignored::Kept, Origin::Folder),
        };
        if pin != repo.pin {
            let cause =
                format!("`{}` is pinned at {}, but its source gives {}", repo.name, repo.pin.short(), pin.short());
            return Err(Problem::new(cause, "restore the source, or pin it again with `gvg repo add --replace`"));
        }
        Ok(checkout)
    }

    fn fetch(&self, url: &str, revision: &str) -> Result<(Pin, Checkout)> {
        let scratch = export::scratch(self.cache)?;
        let (repository, commit) = Repository::fetch(url, revision, scratch.path())?;
        self.export_commit(&repository, commit, Origin::Source)
    }

    fn read(&self, folder: &Path, revision: &str, origin: Origin) -> Result<(Pin, Checkout)> {
        let repository = Repository::open(folder)?.ok_or_else(|| {
            let remedy = "correct the source in repos.lock, or name a local copy with `gvg repo sync NAME --from DIR`";
            Problem::new("this is not the top of a git repository", remedy).in_file(folder)
        })?;
        let commit = repository.commit(revision).ok_or_else(|| {
            let remedy = "check the commit, and fetch it into that repository if it is new";
            Problem::new(format!("{NO_COMMIT} `{revision}`"), remedy).in_file(folder)
        })?;
        self.export_commit(&repository, commit, origin)
    }

    fn export_commit(&self, repository: &Repository, commit: String, origin: Origin) -> Result<(Pin, Checkout)> {
        let mut export = Export::begin(self.cache)?;
        let missing = repository.export(&commit, &mut export)?;
        if let Some(first) = missing.first().filter(|_| origin == Origin::Source) {
            let cause = format!("the repository lacks {} files of commit {commit}, first {first}", missing.len());
            return Err(Problem::new(
                cause,
                "use a full clone, or accept the gaps with `gvg repo sync NAME --from DIR`",
            ));
        }
        let (path, tree) = export.finish()?;
        let fetched = Fetched { format: crate::FORMAT, tree: tree.digest.clone(), missing_files: missing.len() as u64 };
        write_atomic(&self.fetched_path(&commit, origin), serde_json::to_vec(&fetched).expect("its keys are strings"))?;
        Ok((Pin::Commit(commit), Checkout { path, tree, origin, missing_files: fetched.missing_files }))
    }

    fn copy(&self, folder: &Path, ignored: Ignored, origin: Origin) -> Result<Checkout> {
        fs::read_dir(folder).or_problem("read", folder)?;
        let mut export = Export::begin(self.cache)?;
        export.copy_folder(folder, ignored)?;
        let (path, tree) = export.finish()?;
        Ok(Checkout { path, tree, origin, missing_files: 0 })
    }

    fn fetched_path(&self, commit: &str, origin: Origin) -> PathBuf {
        self.cache.commits().join(format!("{commit}-{origin}.json"))
    }

    fn fetched(&self, commit: &str, origin: Origin) -> Option<Fetched> {
        let fetched: Fetched = serde_json::from_slice(&fs::read(self.fetched_path(commit, origin)).ok()?).ok()?;
        (fetched.format == crate::FORMAT).then_some(fetched)
    }
}

impl Checkout {
    /// Another tree in the cache: a copy of this one, which `edit` changes. It is shown no links, and may make none.
    pub fn derive(&self, cache: &Cache, edit: impl FnOnce(&Path) -> Result<()>) -> Result<Self> {
        let mut export = Export::begin(cache)?;
        export.copy_folder(&self.path, Ignored::Kept)?;
        export.edit(edit)?;
        let (path, tree) = export.finish()?;
        Ok(Self { path, tree, origin: self.origin, missing_files: self.missing_files })
    }

    /// What a run's record says of it.
    pub fn describe(&self, repo: &Repo) -> RepoState {
        RepoState {
            name: repo.name.clone(),
            size: repo.size,
            pin: repo.pin.clone(),
            origin: self.origin,
            tree: self.tree.digest.clone(),
            missing_files: self.missing_files,
        }
    }
}
