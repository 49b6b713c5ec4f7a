//! Checkouts: each pinned repository as an exported tree in the cache, stored under its digest.
//!
//! A `method` reads a git `repository` with each `submodule`, or a plain `folder` or `work_tree`, into an `export`.
//! That leaves out `study_files` and `untracked` secrets. `tree` digests the result, `store` caches it, and `pins`
//! records which tree each pin gave.

mod excerpt;
mod export;
mod folder;
mod left_out;
mod method;
mod pins;
mod repository;
mod store;
mod study_files;
mod submodule;
mod tree;
mod untracked;
mod work_tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use left_out::LeftOut;
pub(crate) use pins::irreplaceable_trees;
pub use tree::Tree;

use gvg_base::{Problem, Result};

use self::export::Export;
use self::method::{ExportMethod, ExportResult};
use self::pins::{PinRecord, PinnedSource};
use crate::{Cache, Pin, Repo, Source};

/// Causes for which a caller may have a better remedy.
pub const NO_COMMIT: &str = "the repository has no commit";
pub const NO_FILES: &str = "the repository has no files";

#[derive(Clone)]
pub struct Checkouts {
    pub cache: Cache,
    /// Where relative paths start.
    pub root: PathBuf,
    /// This machine's copies of repositories, by name.
    pub local: BTreeMap<String, PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Checkout {
    pub path: PathBuf,
    pub tree: Tree,
    pub origin: Origin,
    /// Files of the commit that a mirror did not have.
    pub missing_files: u64,
    pub left_out: Vec<LeftOut>,
    /// The cache held a damaged copy, which was just repaired.
    pub was_restored: bool,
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
pub enum CheckoutState {
    Absent,
    /// Someone wrote into the cached tree, or deleted a part of it.
    Changed(PathBuf),
    Ready(Checkout),
}

impl Checkouts {
    /// Pins `revision` of `source`, by default its HEAD, or a plain folder as it is now.
    pub fn pin(&self, source: &Source, revision: Option<&str>) -> Result<(Pin, Checkout)> {
        let method = ExportMethod::for_new_pin(&self.root, source, revision)?;
        let result = method.export(&self.cache)?;
        let pinned = self.pinned(&method, &result.pin);
        let _lock = pinned.lock();
        let checkout = self.store(&result, method.origin())?;
        pinned.save(&result.record())?;
        Ok((result.pin, checkout))
    }

    /// What the cache holds of `repo`. It reads every file of the tree, and changes nothing.
    pub fn state(&self, repo: &Repo) -> Result<CheckoutState> {
        let method = self.method(repo)?;
        self.state_of(self.pinned(&method, &repo.pin).load().filter(|_| !method.is_unverified()), method.origin())
    }

    /// The checkout for a batch. What the cache lacks of it is fetched, but one that was written to is refused.
    pub fn require(&self, repo: &Repo) -> Result<Checkout> {
        if let CheckoutState::Ready(checkout) = self.state(repo)? {
            return Ok(checkout);
        }
        self.export(repo, Goal::Usable)
    }

    /// Makes the checkout whole and clean, whatever it was.
    pub fn sync(&self, repo: &Repo) -> Result<Checkout> {
        self.export(repo, Goal::Whole)
    }

    /// The study's folder and the user's own copies of `repos`, which a sandbox must hide.
    pub fn users_folders<'r>(&self, repos: impl IntoIterator<Item = &'r Repo>) -> Vec<PathBuf> {
        let sources = repos.into_iter().filter_map(|repo| match &repo.source {
            Source::Path(path) => Some(path),
            Source::Url(_) => None,
        });
        sources.chain(self.local.values()).map(|path| self.root.join(path)).chain([self.root.clone()]).collect()
    }

    /// The user's own checkout of `repo`, if it is a folder of this machine.
    pub fn original(&self, repo: &Repo) -> Option<PathBuf> {
        let source = if let Source::Path(path) = &repo.source { Some(path) } else { None };
        self.root.join(self.local.get(&repo.name).or(source)?).canonicalize().ok()
    }

    fn export(&self, repo: &Repo, goal: Goal) -> Result<Checkout> {
        let method = self.method(repo)?;
        if method.is_unverified() {
            return self.store(&method.export(&self.cache)?, method.origin());
        }
        let pinned = self.pinned(&method, &repo.pin);
        let _lock = pinned.lock();
        let known = pinned.load();
        let state = self.state_of(known.clone(), method.origin())?;
        let wants_more = goal == Goal::Whole && matches!(repo.pin, Pin::Commit(_));
        if let CheckoutState::Ready(checkout) = &state
            && (!wants_more || known.as_ref().is_some_and(PinRecord::is_whole))
        {
            return Ok(checkout.clone());
        }
        let result = method.export_pinned(repo, &self.cache)?;
        match (&state, known) {
            // A submodule that was fetched once may be out of reach today.
            (CheckoutState::Ready(checkout), _) if result.staged.tree.files < checkout.tree.files => {
                return Ok(checkout.clone());
            }
            (CheckoutState::Changed(path), Some(known))
                if goal == Goal::Usable
                    && store::read(&self.cache, &known.tree)?
                        .is_some_and(|cached| !result.staged.includes(&cached)) =>
            {
                let cause = format!("the checkout of `{}` is not clean: its files were changed", repo.name);
                return Err(Problem::new(cause, format!("`gvg repo sync {}` restores it", repo.name)).in_file(path));
            }
            _ => {}
        }
        let checkout = self.store(&result, method.origin())?;
        pinned.save(&result.record())?;
        Ok(Checkout { was_restored: matches!(state, CheckoutState::Changed(_)), ..checkout })
    }

    fn state_of(&self, known: Option<PinRecord>, origin: Origin) -> Result<CheckoutState> {
        let Some(PinRecord { tree: digest, missing_files, left_out }) = known else { return Ok(CheckoutState::Absent) };
        let path = store::path(&self.cache, &digest);
        Ok(match store::read(&self.cache, &digest)?.map(|contents| contents.tree()) {
            None => CheckoutState::Absent,
            Some(tree) if tree.digest != digest => CheckoutState::Changed(path),
            Some(tree) => {
                CheckoutState::Ready(Checkout { path, tree, origin, missing_files, left_out, was_restored: false })
            }
        })
    }

    fn store(&self, result: &ExportResult, origin: Origin) -> Result<Checkout> {
        Ok(Checkout {
            path: result.staged.store(&self.cache)?,
            tree: result.staged.tree.clone(),
            origin,
            missing_files: result.missing_files,
            left_out: result.staged.left_out.clone(),
            was_restored: false,
        })
    }

    fn method<'r>(&self, repo: &'r Repo) -> Result<ExportMethod<'r>> {
        ExportMethod::of(repo, &self.root, self.local.get(&repo.name))
    }

    fn pinned<'p>(&'p self, method: &ExportMethod, pin: &'p Pin) -> PinnedSource<'p> {
        PinnedSource { cache: &self.cache, pin, origin: method.origin(), location: method.location() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// The tree that earlier batches saw is enough.
    Usable,
    /// Also fetch what a source lacked before, and undo any writes to the tree.
    Whole,
}

impl Checkout {
    /// Caches a copy of this tree as changed by `edit`, which sees no links and may not add any.
    pub fn derive(&self, cache: &Cache, edit: impl FnOnce(&Path) -> Result<()>) -> Result<Self> {
        let nodes = tree::list(&self.path)?;
        if nodes.len() as u64 != self.tree.files {
            return Err(Problem::new("this checkout was changed just now", "try again").in_file(&self.path));
        }
        let mut export = Export::begin(cache)?;
        nodes.iter().try_for_each(|node| export.copy(&self.path.join(&node.path), &node.path))?;
        export.edit(edit)?;
        let staged = export.finish()?;
        Ok(Self { path: staged.store(cache)?, tree: staged.tree, ..self.clone() })
    }
}
