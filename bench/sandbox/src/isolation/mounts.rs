//! Which of the host's folders a program sees.

use std::io;
use std::path::{Component, Path, PathBuf};

use gvg_base::{OrProblem, Problem, Result};

use super::TREE;
use crate::{Cache, Folder};

/// The sandbox has these of its own. A mount may lie below the last ones.
const OWN: [&str; 4] = [TREE, "/gvg", "/proc", "/dev"];
const SHARED: [&str; 2] = ["/tmp", "/etc"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Mount {
    Bind {
        source: PathBuf,
        target: PathBuf,
        is_writable: bool,
    },
    /// An empty folder that covers a hidden one.
    Blank(PathBuf),
}

impl Mount {
    pub fn read_only(source: &Path, target: impl Into<PathBuf>) -> Self {
        Self::Bind { source: source.to_owned(), target: target.into(), is_writable: false }
    }

    pub fn writable(source: &Path, target: impl Into<PathBuf>) -> Self {
        Self::Bind { source: source.to_owned(), target: target.into(), is_writable: true }
    }

    /// Read-only. `None` if there is nothing at `path`.
    pub fn at_own_path(path: &Path) -> Option<Self> {
        Some(Self::read_only(&path.canonicalize().ok()?, path))
    }

    fn target(&self) -> &Path {
        let (Self::Bind { target, .. } | Self::Blank(target)) = self;
        target
    }
}

/// The folders and files that no program may see. Their paths are canonical.
#[derive(Clone)]
pub(crate) struct Hidden {
    home: Option<PathBuf>,
    cache: PathBuf,
    others: Vec<PathBuf>,
}

impl Hidden {
    pub fn new(folders: &[PathBuf], cache: &Cache) -> Self {
        Self {
            home: std::env::home_dir().and_then(|home| home.canonicalize().ok()),
            cache: cache.folder().canonicalize().unwrap_or_else(|_| cache.folder().to_owned()),
            // A study that is the working directory has an empty path.
            others: folders.iter().filter_map(|folder| Path::new(".").join(folder).canonicalize().ok()).collect(),
        }
    }

    fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.home.iter().chain([&self.cache]).chain(&self.others)
    }

    /// Returns the absolute path of a mount that the user has asked for.
    pub fn check(&self, mount: &Path) -> Result<PathBuf> {
        let source = mount.canonicalize().or_problem("mount", mount)?;
        let has_parent_step = mount.components().any(|step| step == Component::ParentDir);
        let target = if has_parent_step { source } else { std::path::absolute(mount).or_problem("mount", mount)? };
        let Some(cause) = self.objection(&target) else { return Ok(target) };
        Err(Problem::new(format!("cannot mount it: {cause}"), "mount only the toolchain's own folder").in_file(mount))
    }

    /// Why `path` may not be mounted.
    pub fn objection(&self, path: &Path) -> Option<&'static str> {
        let source = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_in_history = |folder: &PathBuf| source.starts_with(folder.join(".git"));
        if self.all().any(|folder| *folder == source) || source.starts_with(&self.cache) {
            Some("your home, the study, the repository and gvg's cache are hidden from agents")
        } else if self.others.iter().any(is_in_history) {
            Some("a repository's history is hidden from agents")
        } else {
            let covers = OWN.iter().chain(&SHARED).any(|own| Path::new(own).starts_with(path));
            (covers || OWN.iter().any(|own| path.starts_with(own)))
                .then_some("the sandbox has its own folder at that path")
        }
    }

    /// Covers each hidden folder below one of `mounts`, and puts outer mounts first.
    pub fn arrange(&self, mut mounts: Vec<Mount>, empty_file: &Path) -> Vec<Mount> {
        for mount in mounts.clone() {
            if let Mount::Bind { source, target, .. } = mount {
                for hidden in self.all().filter(|hidden| **hidden != source) {
                    let Ok(rest) = hidden.strip_prefix(&source) else { continue };
                    let at = target.join(rest);
                    mounts.push(if hidden.is_file() { Mount::read_only(empty_file, at) } else { Mount::Blank(at) });
                }
            }
        }
        mounts.sort_by(|a, b| a.target().cmp(b.target()));
        mounts.dedup_by(|a, b| a.target() == b.target());
        let mut arranged: Vec<Mount> = Vec::new();
        for mount in mounts {
            let outer = arranged.iter().rfind(|outer| mount.target().starts_with(outer.target()));
            let is_needless = match (outer, &mount) {
                // It would show the name of a hidden folder.
                (Some(Mount::Blank(_)), Mount::Blank(_)) => true,
                (Some(Mount::Bind { source: outer, target: at, .. }), Mount::Bind { source, target, is_writable }) => {
                    !is_writable && target.strip_prefix(at).is_ok_and(|rest| outer.join(rest) == *source)
                }
                _ => false,
            };
            arranged.extend((!is_needless).then_some(mount));
        }
        arranged
    }
}

/// Makes the folders in which mounts stand below a writable one. An earlier program may have put a link there, which
/// the back end would follow.
pub(super) fn make_mount_points(arranged: &[Mount]) -> io::Result<()> {
    for (place, mount) in arranged.iter().enumerate() {
        let outer = arranged[..place].iter().rfind(|outer| mount.target().starts_with(outer.target()));
        if let Some(Mount::Bind { source: outer, target: at, is_writable: true }) = outer {
            let (folder, path) = (Folder::new(outer), mount.target().strip_prefix(at).expect("it lies below"));
            match mount {
                Mount::Bind { source, .. } if !source.is_dir() => folder.ensure_file(path)?,
                _ => folder.ensure_folder(path)?,
            }
        }
    }
    Ok(())
}

/// The folders with programs in `mounts`: those of the user's `PATH` in their order, and then each `bin`.
pub(super) fn program_folders(mounts: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    folders.retain(|folder| mounts.iter().any(|mount| folder.starts_with(mount)));
    for bin in mounts.iter().map(|mount| mount.join("bin")).filter(|bin| bin.is_dir()) {
        if !folders.contains(&bin) {
            folders.push(bin);
        }
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_folder_is_covered_wherever_a_mount_shows_it_and_a_toolchain_inside_it_stays() {
        let others = vec!["/usr/src/study".into(), "/data/ann/repo".into()];
        let hidden = Hidden { home: Some("/data/ann".into()), cache: "/data/ann/.cache/gvg".into(), others };
        let bind = |source: &str, target: &str| Mount::read_only(Path::new(source), target);
        let mounts =
            [("/data/ann/go", "/mnt/ann/go"), ("/usr/lib/go", "/usr/lib/go"), ("/usr", "/usr"), ("/data", "/mnt")];
        let expected = [
            bind("/data", "/mnt"),
            Mount::Blank("/mnt/ann".into()),
            bind("/data/ann/go", "/mnt/ann/go"),
            bind("/usr", "/usr"),
            Mount::Blank("/usr/src/study".into()),
        ];
        assert_eq!(
            hidden.arrange(mounts.map(|(source, target)| bind(source, target)).to_vec(), Path::new("")),
            expected
        );
    }
}
