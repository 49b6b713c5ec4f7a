//! What a set-up command has built: the contents of the home folders, and the files that it added to the tree.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gvg_base::{OrProblem, Result};

use super::copy::{Times, copy, copy_entry};
use super::{Folder, HOMES, REPO, Workspace};
use crate::locked_folder::restore_access;

/// The file that lists the outermost paths which were added to the tree, each ended by a zero byte.
const ADDED: &str = "added";

/// It never changes: each workspace gets a copy.
#[derive(Debug, Clone)]
pub struct Environment(PathBuf);

impl Environment {
    /// `None` if none was saved in `folder`.
    pub fn open(folder: &Path) -> Option<Self> {
        folder.join(ADDED).is_file().then(|| Self(folder.to_owned()))
    }

    /// Returns the paths that were added to the tree. This may be another commit's, which has no place for some.
    pub(super) fn copy_to(&self, workspace: &Path) -> io::Result<Vec<PathBuf>> {
        HOMES.iter().try_for_each(|home| copy(&self.0.join(home), &workspace.join(home), Times::Kept))?;
        let (tree, list) = (Folder::new(&workspace.join(REPO)), fs::read(self.0.join(ADDED))?);
        let paths = list.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        let mut added = Vec::from_iter(paths.map(|path| PathBuf::from(OsStr::from_bytes(path))));
        added.retain(|path| tree.has_place_for(path));
        for path in &added {
            let source = self.0.join(REPO).join(path);
            copy_entry(&source, &tree.path().join(path), source.symlink_metadata()?.file_type(), Times::Kept)?;
        }
        Ok(added)
    }
}

impl Workspace {
    /// Moves what set-up has built to `folder`, in one step. If another process was quicker, its environment is kept.
    pub fn save_environment(self, folder: &Path) -> Result<Environment> {
        let saved = self.move_environment(folder).or_problem("write", folder);
        Environment::open(folder).map_or_else(|| saved.map(|()| Environment(folder.to_owned())), Ok)
    }

    /// A new workspace with the environment that was built in this one, which is not kept.
    pub fn after_set_up(self) -> Result<Self> {
        let folder = self.site.folder.path.join("saved");
        self.move_environment(&folder).or_problem("write", &folder)?;
        self.site.isolation.workspace(&self.base, Some(&Environment(folder)))
    }

    /// A workspace that is isolated like this one, and has neither a tree nor an environment.
    pub fn empty_twin(&self) -> Result<Self> {
        let nothing = self.site.folder.path.join("nothing");
        fs::create_dir_all(&nothing).or_problem("write", &nothing)?;
        self.site.isolation.workspace(&nothing, None)
    }

    /// Replaces the home of this workspace's servers with a copy of that of `other`.
    pub fn copy_server_home(&self, other: &Self) -> Result<()> {
        let [source, target] = [other, self].map(|workspace| workspace.site.folder.path.join(HOMES[1]));
        let emptied = fs::remove_dir_all(&target).and_then(|()| fs::create_dir(&target));
        emptied.and_then(|()| copy(&source, &target, Times::Kept)).or_problem("write", &target)
    }

    fn move_environment(&self, folder: &Path) -> io::Result<()> {
        let own = &self.site.folder.path;
        restore_access(own)?;
        let (staged, mut list) = (own.join("environment"), Vec::new());
        fs::create_dir(&staged)?;
        HOMES.iter().try_for_each(|home| fs::rename(own.join(home), staged.join(home)))?;
        for path in self.additions()? {
            let target = staged.join(REPO).join(&path);
            fs::create_dir_all(target.parent().expect("it lies in a folder"))?;
            fs::rename(self.tree.path().join(&path), target)?;
            list.extend([path.as_os_str().as_bytes(), b"\0"].concat());
        }
        fs::write(staged.join(ADDED), list)?;
        folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(staged, folder)
    }
}
