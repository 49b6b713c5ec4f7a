//! The digest and size of an exported tree.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{Digest, OrProblem, Result};

/// Endings of the files whose lines decide a repository's size.
const SOURCE_ENDINGS: &[&str] = &[
    "c", "cc", "cjs", "cpp", "cs", "cts", "dart", "ex", "go", "h", "hpp", "java", "js", "jsx", "kt", "m", "mjs", "mts",
    "php", "py", "rb", "rs", "scala", "svelte", "swift", "ts", "tsx", "vue",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tree {
    /// Over each file's path and content and each link's path and target. Times and modes do not count.
    pub digest: Digest,
    pub files: u64,
    /// Outside `vendor/` and `node_modules/`.
    pub source_lines: u64,
}

impl Tree {
    pub(super) fn read(root: &Path) -> Result<Self> {
        let mut paths = Vec::new();
        list(root, Path::new(""), &mut paths).or_problem("read", root)?;
        paths.sort_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
        let entries: Vec<_> = paths
            .par_iter()
            .map(|(path, is_link)| entry(root, path, *is_link).or_problem("read", &root.join(path)))
            .collect::<Result<_>>()?;
        let listing: Vec<u8> = entries.iter().flat_map(|(line, _)| line).copied().collect();
        Ok(Self {
            digest: Digest::of_bytes(&listing),
            files: entries.len() as u64,
            source_lines: entries.iter().map(|(_, lines)| lines).sum(),
        })
    }
}

/// Every file and link below `folder`, relative to `root`, and whether it is a link.
pub(super) fn list(root: &Path, folder: &Path, paths: &mut Vec<(PathBuf, bool)>) -> io::Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
        if kind.is_dir() {
            list(root, &path, paths)?;
        } else {
            paths.push((path, kind.is_symlink()));
        }
    }
    Ok(())
}

/// A file's entry in the digested listing, and its source lines.
fn entry(root: &Path, path: &Path, is_link: bool) -> io::Result<(Vec<u8>, u64)> {
    let (kind, content) = if is_link {
        ("link", fs::read_link(root.join(path))?.into_os_string().into_encoded_bytes())
    } else {
        ("file", fs::read(root.join(path))?)
    };
    let lines = if !is_link && is_source(path) { content.split_inclusive(|&byte| byte == b'\n').count() } else { 0 };
    let head = format!("{kind} {} ", Digest::of_bytes(&content));
    Ok(([head.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\0"].concat(), lines as u64))
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| SOURCE_ENDINGS.iter().any(|known| ending == *known))
        && !path.iter().any(|part| part == "vendor" || part == "node_modules")
}
