//! Writing a tree that a session may see: no `.git`, no study's files, no link that leads out.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use super::tree::{self, Tree};
use crate::document::Document;
use crate::{Cache, Lock, OrProblem, Problem, Result, Seal, Study};

/// A tree being written. It enters the cache whole, by [`Export::finish`], or not at all.
pub struct Export<'a> {
    cache: &'a Cache,
    scratch: TempDir,
    root: PathBuf,
    /// Made last, so that no file is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

/// What becomes of files that a folder's own `.gitignore` files name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    /// In an unpacked commit they are there because git tracks them.
    Kept,
    /// In a working folder they are build output and secrets.
    LeftOut,
}

pub fn scratch(cache: &Cache) -> Result<TempDir> {
    let trees = cache.trees();
    fs::create_dir_all(&trees).and_then(|()| TempDir::new_in(&trees)).or_problem("write", &trees)
}

impl<'a> Export<'a> {
    pub fn begin(cache: &'a Cache) -> Result<Self> {
        let scratch = scratch(cache)?;
        let root = scratch.path().join("tree");
        let root = fs::create_dir(&root).and_then(|()| root.canonicalize()).or_problem("write", &root)?;
        Ok(Self { cache, scratch, root, links: Vec::new() })
    }

    pub fn add_file(&mut self, path: &Path, content: &mut impl Read) -> Result<()> {
        let place = self.place(path)?;
        File::create_new(&place).and_then(|mut file| io::copy(content, &mut file)).map(drop).or_problem("write", &place)
    }

    pub fn add_link(&mut self, path: &Path, target: PathBuf) -> Result<()> {
        let place = self.place(path)?;
        self.links.push((place, target));
        Ok(())
    }

    pub fn copy_folder(&mut self, folder: &Path, ignored: Ignored) -> Result<()> {
        let folder = &folder.canonicalize().or_problem("find", folder)?;
        let cache = self.cache.folder().canonicalize().or_problem("find", self.cache.folder())?;
        let walk = ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(ignored == Ignored::LeftOut)
            .require_git(false)
            .filter_entry(move |entry| entry.file_name() != ".git" && entry.path() != cache)
            .build();
        for entry in walk {
            let entry = entry.map_err(io::Error::other).or_problem("read", folder)?;
            let (source, kind) = (entry.path(), entry.file_type());
            let path = source.strip_prefix(folder).expect("a walk stays below its root");
            if kind.is_some_and(|kind| kind.is_symlink()) {
                self.add_link(path, fs::read_link(source).or_problem("read", source)?)?;
            } else if kind.is_some_and(|kind| kind.is_file()) {
                self.add_file(path, &mut File::open(source).or_problem("read", source)?)?;
            }
        }
        Ok(())
    }

    pub fn edit(&mut self, edit: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        edit(&self.root)?;
        let mut paths = Vec::new();
        super::tree::list(&self.root, Path::new(""), &mut paths).or_problem("read", &self.root)?;
        match paths.iter().find(|(_, is_link)| *is_link) {
            Some((link, _)) => Err(Problem::new(format!("`{}` would be a new link", link.display()), "make it a file")),
            None => Ok(()),
        }
    }

    /// Moves the tree into the cache, under its digest.
    pub fn finish(self) -> Result<(PathBuf, Tree)> {
        self.remove_studies().and_then(|()| self.make_links()).or_problem("write", &self.root)?;
        let tree = Tree::read(&self.root)?;
        if tree.files == 0 {
            return Err(Problem::new(super::NO_FILES, "check its source and commit"));
        }
        let path = self.cache.trees().join(tree.digest.as_str());
        let is_there = || Tree::read(&path).is_ok_and(|cached| cached == tree);
        // Another gvg may put the same tree there at any time, and use it. So only one that was read as changed is moved.
        let put = || fs::rename(&self.root, &path).or_else(|error| if is_there() { Ok(()) } else { Err(error) });
        let replace = || fs::rename(&path, self.scratch.path().join("changed")).and_then(|()| put());
        put().or_else(|error| if path.exists() { replace() } else { Err(error) }).or_problem("write", &path)?;
        Ok((path, tree))
    }

    /// Where `path` goes, with its folder made.
    fn place(&self, path: &Path) -> Result<PathBuf> {
        let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        if !path.components().all(is_plain) {
            let cause = format!("the repository holds the unsafe path `{}`", path.display());
            return Err(Problem::new(cause, "pin a commit that git itself can check out"));
        }
        let place = self.root.join(path);
        fs::create_dir_all(place.parent().unwrap_or(&self.root)).or_problem("write", &place)?;
        Ok(place)
    }

    /// A repository may hold studies, and with them the keys to the questions about it.
    fn remove_studies(&self) -> io::Result<()> {
        let mut files = Vec::new();
        tree::list(&self.root, Path::new(""), &mut files)?;
        let files = Vec::from_iter(files.into_iter().map(|(path, _)| self.root.join(path)));
        for study in files.iter().filter_map(|file| study_of(file)).filter(|it| it.starts_with(&self.root)) {
            for path in Study::CONTENTS.map(|name| study.join(name)) {
                if path.is_dir() {
                    fs::remove_dir_all(path)?;
                } else if path.exists() {
                    fs::remove_file(path)?;
                }
            }
        }
        // A plan may lie anywhere, and its seal holds every key.
        let is_seal = |file: &&PathBuf| {
            file.to_string_lossy().ends_with(".seal.json")
                && fs::read(file).is_ok_and(|bytes| serde_json::from_slice::<Seal>(&bytes).is_ok())
        };
        files.iter().filter(is_seal).try_for_each(fs::remove_file)
    }

    /// Makes the links, and keeps those that end at something inside the tree.
    fn make_links(&self) -> io::Result<()> {
        // The folder of a link is gone if it was a study's.
        let links = || self.links.iter().filter(|(link, _)| link.parent().is_some_and(Path::is_dir));
        for (link, target) in links() {
            std::os::unix::fs::symlink(target, link)?;
        }
        let stray: Vec<_> = links().filter(|(link, target)| !self.stays_inside(link, target)).collect();
        stray.into_iter().try_for_each(|(link, _)| fs::remove_file(link))
    }

    /// Every step must be inside: a link that goes out and comes back would lead elsewhere once the
    /// tree is moved.
    fn stays_inside(&self, link: &Path, target: &Path) -> bool {
        let folder = link.parent().unwrap_or(&self.root);
        target.ancestors().all(|step| folder.join(step).canonicalize().is_ok_and(|end| end.starts_with(&self.root)))
    }
}

/// The folder of the study whose lock or question set this is. The lock alone may be ignored, a link, or broken.
fn study_of(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    let is_set = folder.ends_with(Study::QUESTIONS) && file.extension().is_some_and(|it| it == "toml");
    let study = if is_set { folder.parent()? } else { file.ends_with(Lock::FILE).then_some(folder)? };
    Document::read(file).is_ok_and(Document::names_a_format).then_some(study)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_tree_that_is_exported_twice_at_once_stays_where_it_was_first_put() {
        let folder = TempDir::new().unwrap();
        let (cache, start) = (Cache::at(folder.path()), Barrier::new(2));
        let export = |round: u32| {
            let mut export = Export::begin(&cache).unwrap();
            export.add_file(Path::new("file"), &mut round.to_string().as_bytes()).unwrap();
            start.wait();
            export.finish().ok().and_then(|(path, _)| Some(fs::metadata(path).ok()?.ino()))
        };
        let exports = || Vec::from_iter((0..2000).map(export));
        let (ours, theirs) = std::thread::scope(|scope| {
            let theirs = scope.spawn(exports);
            (exports(), theirs.join().unwrap())
        });
        assert_eq!(ours.iter().zip(&theirs).filter(|(ours, theirs)| ours.is_none() || ours != theirs).count(), 0);
    }
}
