//! A commit with its submodules, each at the commit that is pinned for it.

use std::path::{Component, Path, PathBuf};

use gvg_base::Result;
use tempfile::TempDir;

use super::export::{self, Export};
use super::left_out::Reason;
use super::repository::{NamedBy, Repository};
use crate::{Cache, Source};

pub const NOT_CHECKED_OUT: &str =
    "is not checked out at its commit (`git submodule update --init --recursive` gets it)";

/// A repository, and where its submodules may be.
pub struct Superproject {
    repository: Repository,
    /// For a local repository: its work tree, or its folder if it is bare.
    folder: Option<PathBuf>,
    /// What the relative URLs in its `.gitmodules` start from.
    url: String,
    network: Network,
    /// Holds a repository that was fetched.
    _scratch: Option<TempDir>,
}

/// Whether submodules may be fetched from other machines. A local repository's are not: its user may be offline.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Network {
    Used,
    Avoided,
}

/// A submodule as its superproject describes it.
struct Submodule<'a> {
    path: &'a Path,
    commit: &'a str,
    name: Option<&'a str>,
    url: Option<String>,
}

impl Superproject {
    pub fn local(repository: Repository, folder: &Path) -> Self {
        let url = folder.display().to_string();
        Self { repository, folder: Some(folder.to_owned()), url, network: Network::Avoided, _scratch: None }
    }

    /// Also returns the commit that `revision` is.
    pub fn fetch(url: &str, named_by: NamedBy, revision: &str, cache: &Cache) -> Result<(Self, String)> {
        let scratch = export::scratch(cache)?;
        let (repository, commit) = Repository::fetch(url, named_by, revision, scratch.path())?;
        let url = url.to_owned();
        Ok((Self { repository, folder: None, url, network: Network::Used, _scratch: Some(scratch) }, commit))
    }

    /// Writes `commit` into the folder `below`, and returns the files that a repository lacks.
    pub fn export(&self, commit: &str, below: &Path, cache: &Cache, export: &mut Export) -> Result<Vec<PathBuf>> {
        let rest = self.repository.export(commit, below, export)?;
        let mut missing = Vec::from_iter(rest.missing.iter().map(|path| below.join(path)));
        let settings = if rest.submodules.is_empty() { Vec::new() } else { self.repository.gitmodules(commit) };
        for (path, commit) in &rest.submodules {
            export::check_path(path)?;
            let submodule = self.describe(path, commit, &settings);
            let place = below.join(path);
            match self.open_submodule(&submodule).map_or_else(|| self.fetch_submodule(&submodule, cache), Ok) {
                Ok(found) => missing.extend(found.export(commit, &place, cache, export)?),
                Err(cause) => export.leave_out(&place, Reason::Submodule { cause }),
            }
        }
        Ok(missing)
    }

    fn describe<'a>(&self, path: &'a Path, commit: &'a str, settings: &'a [(String, String)]) -> Submodule<'a> {
        let at_path = settings.iter().filter(|(_, value)| Path::new(value) == path);
        let name = at_path.filter_map(|(key, _)| key.strip_prefix("submodule.")?.strip_suffix(".path")).next_back();
        let url = name.and_then(|name| settings.iter().rfind(|(key, _)| *key == format!("submodule.{name}.url")));
        Submodule { path, commit, name, url: url.and_then(|(_, url)| resolve(&self.url, url)) }
    }

    /// Opens a submodule from the work tree, or from `.git/modules` if it is not checked out.
    fn open_submodule(&self, submodule: &Submodule) -> Option<Self> {
        let work_tree = self.folder.as_ref()?.join(submodule.path);
        let name = submodule.name.map(Path::new);
        let name = name.filter(|name| name.components().all(|part| matches!(part, Component::Normal(_))));
        let modules = self.repository.modules_folders().into_iter().filter_map(|folder| Some(folder.join(name?)));
        let places = std::iter::once(work_tree.clone()).chain(modules);
        let mut repositories = places.filter_map(|place| Repository::open(&place).ok()?);
        let repository = repositories.find(|repository| repository.commit(submodule.commit).is_some())?;
        Some(Self { url: submodule.url.clone().unwrap_or_default(), ..Self::local(repository, &work_tree) })
    }

    /// The error completes the sentence "the submodule, which ...".
    fn fetch_submodule(&self, submodule: &Submodule, cache: &Cache) -> std::result::Result<Self, String> {
        let url = submodule.url.as_ref().ok_or("has no URL in .gitmodules")?;
        let is_on_this_machine = url.starts_with("file://") || matches!(Source::parse(url), Ok(Source::Path(_)));
        if self.network == Network::Avoided && !is_on_this_machine {
            return Err(NOT_CHECKED_OUT.to_owned());
        }
        match Self::fetch(url, NamedBy::Repository, submodule.commit, cache) {
            Ok((fetched, _)) => Ok(Self { network: self.network, ..fetched }),
            Err(_) if self.network == Network::Avoided => Err(NOT_CHECKED_OUT.to_owned()),
            Err(problem) => Err(format!("cannot be fetched ({})", problem.cause)),
        }
    }
}

/// As in git, a URL that starts with `./` or `../` is relative to that of the superproject, `base`.
fn resolve(base: &str, url: &str) -> Option<String> {
    if !url.starts_with("./") && !url.starts_with("../") {
        return Some(url.to_owned());
    }
    let mut base = base.trim_end_matches('/');
    let mut separator = '/';
    let mut rest = url;
    while let Some((step @ ("." | ".."), after)) = rest.split_once('/') {
        if step == ".." {
            separator = if base.contains('/') { '/' } else { ':' };
            base = base.rsplit_once(separator)?.0;
        }
        rest = after;
    }
    Some(format!("{base}{separator}{rest}"))
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn relative_urls_start_from_the_superproject() {
        for (base, url, expected) in [
            ("https://host/team/app.git", "../lib.git", Some("https://host/team/lib.git")),
            ("https://host/team/app/", "./../../other/lib", Some("https://host/other/lib")),
            ("https://host/team/app", "./lib", Some("https://host/team/app/lib")),
            ("git@host:team/app.git", "../../other/lib.git", Some("git@host:other/lib.git")),
            ("git@host:app.git", "https://elsewhere/lib", Some("https://elsewhere/lib")),
            ("git@host:app.git", "../../lib", None),
        ] {
            assert_eq!(resolve(base, url).as_deref(), expected, "{url} from {base}");
        }
    }
}
