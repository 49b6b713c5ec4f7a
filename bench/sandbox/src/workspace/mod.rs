//! A private copy of a tree, and the programs that run on it in isolation.
//!
//! It is a plain `folder` on the host, so gvg's own tools and every back end see the same files. It is filled by a
//! `copy` of the tree and of an `environment`. A `script` runs in it, during set-up with the user's `registries`. So do
//! the host's `programs`, which reach the outside only through `ports`. Its `changes` become a `patch`,
//! apart from what the `ignore_rules` name.

mod changes;
mod copy;
mod environment;
mod folder;
mod ignore_rules;
mod patch;
mod ports;
mod programs;
mod registries;
mod script;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

pub use self::changes::Diff;
pub use self::environment::Environment;
pub use self::folder::Folder;
pub use self::ignore_rules::IgnoreRules;
pub use self::ports::Ports;
pub use self::programs::AgentJob;
pub use self::registries::registry_variables;
pub use self::script::{Exit, Finished, Network, Script};

use self::changes::Baseline;
use self::copy::{Times, copy};
use crate::isolation::{Confined, Mount};
use crate::locked_folder::LockedFolder;
use crate::{HOME, Isolation, OUTPUT, SERVER_HOME, TREE};

/// The workspace's writable folders: their names on the host, and their paths inside.
const FOLDERS: [(&str, &str); 5] =
    [(REPO, TREE), (HOMES[0], HOME), (HOMES[1], SERVER_HOME), ("output", OUTPUT), ("tmp", "/tmp")];
const EMPTY: &str = "empty";
const REPO: &str = "repo";
const HOMES: [&str; 2] = ["home", "server"];

/// Its files are removed when it is dropped, and all its launchers.
pub struct Workspace {
    site: Arc<Site>,
    tree: Folder,
    output: Folder,
    /// The tree that was copied.
    base: PathBuf,
    rules: IgnoreRules,
    baseline: Mutex<Baseline>,
}

/// What it takes to start a program in a workspace.
pub(crate) struct Site {
    isolation: Isolation,
    folder: LockedFolder,
    user: (u32, u32),
}

impl Workspace {
    pub(crate) fn new(isolation: Isolation, base: &Path, environment: Option<&Environment>) -> io::Result<Self> {
        let folder = LockedFolder::new_in(&isolation.cache.workspaces())?;
        FOLDERS.iter().try_for_each(|(name, _)| fs::create_dir(folder.path.join(name)))?;
        let (tree, output) = (Folder::new(&folder.path.join(REPO)), Folder::new(&folder.path.join("output")));
        // A build tool that compares times must take every source for newer than what set-up built.
        copy(base, tree.path(), Times::Now)?;
        let added = environment.map(|environment| environment.copy_to(&folder.path)).transpose()?;
        let owner = folder.path.metadata()?;
        let user = isolation.sandbox.user((owner.uid(), owner.gid()));
        for (name, text) in system_files(user) {
            fs::write(folder.path.join(name), text)?;
        }
        fs::write(folder.path.join(EMPTY), "")?;
        let baseline = Mutex::new(Baseline::without(added.unwrap_or_default()));
        Ok(Self {
            site: Arc::new(Site { isolation, folder, user }),
            tree,
            output,
            base: base.to_owned(),
            rules: IgnoreRules::of(base),
            baseline,
        })
    }

    /// The host's side of [`TREE`].
    pub fn tree(&self) -> &Folder {
        &self.tree
    }

    /// The host's side of [`OUTPUT`].
    pub fn output(&self) -> &Folder {
        &self.output
    }
}

impl Site {
    /// What every program of the workspace has.
    fn confined(&self, home: &str, has_network: bool) -> Confined {
        let own = |name: &str| self.folder.path.join(name);
        let mut mounts = Vec::from_iter(FOLDERS.map(|(name, target)| Mount::writable(&own(name), target)));
        let names =
            system_files(self.user).map(|(name, _)| name).into_iter().filter(|it| !has_network || *it != "hosts");
        mounts.extend(names.map(|name| Mount::read_only(&own(name), format!("/etc/{name}"))));
        if has_network {
            mounts.extend(["/etc/hosts", "/etc/resolv.conf"].iter().filter_map(|it| Mount::at_own_path(Path::new(it))));
        }
        // Images of Rust and Go put these where nothing can be written.
        let caches = [("CARGO_HOME", format!("{home}/.cargo")), ("GOPATH", format!("{home}/go"))];
        let usual = [("HOME", home), ("TMPDIR", "/tmp"), ("LANG", "C.UTF-8")].map(|(name, value)| (name, value.into()));
        let env = BTreeMap::from_iter(usual.into_iter().chain(caches).map(|(name, value)| (name.to_owned(), value)));
        Confined { mounts, env, user: self.user, has_network, empty_file: own(EMPTY), ..Confined::default() }
    }

    /// The same, with the variables of the repository's toolchain.
    fn confined_with_toolchain(&self, has_network: bool) -> Confined {
        let mut confined = self.confined(HOME, has_network);
        confined.env.extend(self.isolation.settings.env.clone());
        confined.path[0].clone_from(&self.isolation.settings.path);
        confined
    }
}

/// The files of `/etc` that stand in for the host's. Java takes the home folder from `passwd`.
fn system_files((user, group): (u32, u32)) -> [(&'static str, String); 4] {
    [
        ("passwd", format!("user:x:{user}:{group}::{HOME}:/bin/bash\n")),
        ("group", format!("user:x:{group}:\n")),
        // A login shell, as some CLIs start, would take another `PATH` from an image's.
        ("profile", String::new()),
        ("hosts", "127.0.0.1 localhost\n::1 localhost\n".to_owned()),
    ]
}
