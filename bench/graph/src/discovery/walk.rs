//! Lists the files that a language wants. Links are never followed, so no walk loops or leaves the root.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;
use std::sync::Arc;

use gvg_lang::Container;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::submodule::is_submodule;
use super::{IgnoreRule, Stamp, git, third_party};
use crate::languages::is_manifest;
use crate::source::paths;
use crate::source::words::may_name_symbols;
use crate::{Gap, Reason};

#[derive(Default)]
pub struct Listing {
    pub files: Vec<(String, Stamp)>,
    /// The files that may name symbols and are no source by their name. Some are among `files` too.
    pub texts: Vec<(String, Stamp)>,
    /// Not listed yet.
    folders: Vec<(String, Ignored)>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone)]
enum Ignored {
    /// What the repository or submodule around a folder ignores, from the top of the walk.
    ByGit(Arc<FxHashSet<String>>),
    ByRule(IgnoreRule),
}

impl Ignored {
    fn has(&self, path: &str, entry: &DirEntry) -> bool {
        match self {
            Self::ByGit(paths) => paths.contains(path),
            Self::ByRule(rule) => rule(Path::new(path), entry.file_type().is_ok_and(|kind| kind.is_dir())),
        }
    }
}

/// The manifests and the files that may hold code under `root` by path, and what was left out.
pub fn walk(root: &Path, rule: Option<&IgnoreRule>) -> io::Result<Listing> {
    let mut all = list(root, "", rule.cloned().map_or(Ignored::ByGit(Arc::default()), Ignored::ByRule))?;
    while !all.folders.is_empty() {
        let level: Vec<_> = std::mem::take(&mut all.folders)
            .into_par_iter()
            .map(|(folder, ignored)| {
                list(root, &folder, ignored).unwrap_or_else(|_| left_out(folder, Reason::Unreadable))
            })
            .collect();
        for listing in level {
            all.files.extend(listing.files);
            all.texts.extend(listing.texts);
            all.folders.extend(listing.folders);
            all.gaps.extend(listing.gaps);
        }
    }
    all.files.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    all.texts.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    all.gaps.sort_unstable();
    Ok(all)
}

fn left_out(path: String, reason: Reason) -> Listing {
    Listing { gaps: vec![Gap { reason, path }], ..Listing::default() }
}

fn list(root: &Path, folder: &str, mut ignored: Ignored) -> io::Result<Listing> {
    let location = root.join(folder);
    let entries: Vec<_> = fs::read_dir(&location)?.collect::<io::Result<_>>()?;
    let names: Vec<_> = entries.iter().map(DirEntry::file_name).collect();
    let is_repository = names.iter().any(|name| name == ".git");
    if !folder.is_empty() {
        // A submodule that is not checked out is an empty folder.
        let is_absent = names.is_empty() && is_submodule(root, folder);
        if is_absent || (is_repository && !is_submodule(root, folder)) {
            return Ok(left_out(folder.into(), Reason::NestedRepository));
        }
        let names: Vec<_> = names.iter().filter_map(|name| name.to_str()).collect();
        if let Some(reason) = third_party::recognise(&location, &names) {
            return Ok(left_out(folder.into(), reason));
        }
    }

    let mut listing = Listing::default();
    if (folder.is_empty() || is_repository) && matches!(ignored, Ignored::ByGit(_)) {
        let own = git::ignored(&location);
        let path = if folder.is_empty() { "." } else { folder };
        listing.gaps.extend(own.is_none().then(|| Gap { reason: Reason::GitFailed, path: path.into() }));
        let from_top = |path: String| if folder.is_empty() { path } else { paths::join(folder, &path) };
        ignored = Ignored::ByGit(Arc::new(own.into_iter().flatten().map(from_top).collect()));
    }
    for (entry, name) in entries.iter().zip(&names) {
        let text = name.to_string_lossy();
        let path = if folder.is_empty() { text.to_string() } else { [folder, &text].join("/") };
        if matches!(&*text, ".git" | ".hg" | ".jj" | ".svn") || ignored.has(&path, entry) {
            continue;
        }
        let is_printable = name.to_str().is_some_and(|name| !name.contains(char::is_control));
        if let Err(reason) = listing.add(entry, &path, is_printable, &ignored) {
            listing.gaps.push(Gap { reason, path: path.replace(char::is_control, "\u{fffd}") });
        }
    }
    Ok(listing)
}

impl Listing {
    fn add(&mut self, entry: &DirEntry, path: &str, is_printable: bool, ignored: &Ignored) -> Result<(), Reason> {
        let kind = entry.file_type().map_err(|_| Reason::Unreadable)?;
        let is_wanted = match Container::of(path) {
            Some(Container::MaybeScript) => kind.is_file() && is_printable,
            container => container.is_some() || is_manifest(path),
        };
        if kind.is_file() && is_printable && Container::of(path) != Some(Container::Source) && may_name_symbols(path) {
            self.texts.extend(entry.metadata().ok().map(|metadata| (path.into(), Stamp::of(&metadata))));
        }
        if kind.is_symlink() {
            return if is_wanted || entry.path().is_dir() { Err(Reason::Link) } else { Ok(()) };
        }
        if !kind.is_dir() && !is_wanted {
            return unsupported(path).map_or(Ok(()), Err);
        }
        if !is_printable {
            return Err(Reason::UnusualName);
        }
        if kind.is_dir() {
            self.folders.push((path.into(), ignored.clone()));
        } else {
            // Reading a pipe or a device would never end.
            let metadata = entry.metadata().ok().filter(|_| kind.is_file()).ok_or(Reason::Unreadable)?;
            self.files.push((path.into(), Stamp::of(&metadata)));
        }
        Ok(())
    }
}

/// Why `path` is left out, if it is code that no language module reads.
fn unsupported(path: &str) -> Option<Reason> {
    let path = path.to_ascii_lowercase();
    match path.rsplit_once('.')?.1 {
        _ if Container::of(&path).is_some_and(|it| it != Container::MaybeScript) => Some(Reason::UpperCaseExtension),
        "mdx" => Some(Reason::EmbeddedScript),
        "c" | "cc" | "clj" | "cpp" | "cxx" | "dart" | "erl" | "ex" | "fs" | "groovy" | "hs" | "jl" | "kt" | "lua"
        | "m" | "ml" | "php" | "pyx" | "rb" | "scala" | "swift" | "zig" => Some(Reason::OtherLanguage),
        _ => None,
    }
}
