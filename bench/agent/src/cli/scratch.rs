//! The folder that holds all of one session's files, readable by its owner alone.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub(super) const PROMPT: &str = "question";
pub(super) const STDOUT: &str = "stdout";
pub(super) const STDERR: &str = "stderr";
pub(super) const HOME: &str = "home";
pub(super) const TEMPORARY: &str = "tmp";
pub(super) const SERVERS: &str = "servers";
pub(super) const TREE: &str = "repo";
pub(crate) const PREFIX: &str = "gvg-session-";

/// The folder is not in the cache, because CLIs read instruction files in every parent folder.
pub(super) struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir()?;
        let scratch = Self(folder.keep().canonicalize()?);
        [HOME, TEMPORARY, SERVERS, TREE].into_iter().try_for_each(|name| fs::create_dir(scratch.path(name)))?;
        Ok(scratch)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn text(&self, name: &str) -> String {
        text_of(&self.path(name))
    }

    /// Writes paths in the tree as relative ones, and hides the folder's own name.
    pub fn shorten(&self, text: &str) -> String {
        let tree = self.path(TREE).display().to_string();
        text.replace(&format!("{tree}/"), "").replace(&tree, ".").replace(&self.0.display().to_string(), "[session]")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A folder that a shell command made unremovable is no reason to fail the run.
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// The text of a file so far, while another process may be writing it.
pub(super) fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}
