//! A repository's commits: read where they are if it is local, and else fetched into the cache as they are needed.

use std::path::{Path, PathBuf};
use std::process::Command;

use gvg_base::{Digest, OrProblem, Problem, Result, git, write_atomic};
use gvg_sandbox::{Checkout, Checkouts, Pin, Repo, Source};

use super::files::{Changes, File, Mode, is_safe};

pub struct History<'a> {
    pub(super) checkouts: &'a Checkouts,
    repo: &'a Repo,
    /// The commit that the lock names.
    pin: &'a str,
    /// The user's repository, or a bare one in the cache.
    pub(super) folder: PathBuf,
    /// Present for the latter.
    url: Option<&'a str>,
}

impl<'a> History<'a> {
    pub fn open(repo: &'a Repo, checkouts: &'a Checkouts) -> Result<Self> {
        let no_history = |remedy: &str| Problem::new(format!("`{}` has no git history here", repo.name), remedy);
        let Pin::Commit(pin) = &repo.pin else {
            return Err(no_history("tasks are made from commits, so pin the top folder of a git repository"));
        };
        let (folder, url) = match (checkouts.local.get(&repo.name), &repo.source) {
            (Some(path), _) | (None, Source::Path(path)) => (checkouts.root.join(path), None),
            (None, Source::Url(url)) => {
                (checkouts.cache.histories().join(Digest::of(url).as_str()), Some(url.as_str()))
            }
        };
        let history =
            Self { checkouts, repo, pin, folder: std::path::absolute(&folder).or_problem("find", &folder)?, url };
        if url.is_none() && history.git(&["rev-parse", "--git-dir"]).is_err() {
            return Err(
                no_history(&format!("name a clone with `gvg repo sync {} --from DIR`", repo.name)).in_file(&folder)
            );
        }
        Ok(history)
    }

    /// The ids of the last `count` commits up to the pin, each before its parents.
    pub(super) fn last(&self, count: usize) -> Result<Vec<String>> {
        self.fetch(self.pin, count + 1)?;
        let listed = self.text(&["rev-list", "--date-order", &format!("--max-count={count}"), self.pin])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// The full id of the commit that a user has named.
    pub(super) fn resolve(&self, revision: &str) -> Result<String> {
        /// How far back from the pin an abbreviated id is looked for in a repository that has to be fetched.
        const DEPTH: usize = 5000;
        let find = || self.text(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
        if find().is_err() {
            if Pin::commit(revision).is_some() { self.fetch(revision, 2) } else { self.fetch(self.pin, DEPTH) }?;
        }
        find().map_err(|_| self.lacks(revision))
    }

    /// Makes sure that `commit` can be read.
    pub(super) fn require(&self, commit: &str) -> Result<()> {
        if !self.has(commit) {
            self.fetch(commit, 1)?;
        }
        if self.has(commit) { Ok(()) } else { Err(self.lacks(commit)) }
    }

    /// The commit's parents, which a shallow clone may lack, and its message.
    pub(super) fn read(&self, commit: &str) -> Result<(Vec<String>, String)> {
        let text = self.text(&["cat-file", "commit", commit])?;
        let (head, message) = text.split_once("\n\n").unwrap_or((&text, ""));
        let parents = head.lines().filter_map(|line| line.strip_prefix("parent ")).map(str::to_owned);
        Ok((parents.collect(), message.to_owned()))
    }

    /// When the commit was made, in ISO 8601.
    pub(super) fn date(&self, commit: &str) -> Result<String> {
        self.text(&["rev-list", "--max-count=1", "--no-commit-header", "--format=%cI", commit])
    }

    pub fn date_of_pin(&self) -> Result<String> {
        self.require(self.pin)?;
        self.date(self.pin)
    }

    pub(super) fn is_ancestor(&self, earlier: &str, later: &str) -> bool {
        self.git(&["merge-base", "--is-ancestor", earlier, later]).is_ok()
    }

    pub(super) fn changed_paths(&self, base: &str, fix: &str) -> Result<Vec<String>> {
        let listed = self.text(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, fix])?;
        Ok(listed.split_terminator('\0').filter(|path| is_safe(path)).map(str::to_owned).collect())
    }

    pub(super) fn changes(&self, base: &str, fix: &str) -> Result<Changes> {
        self.changed_paths(base, fix)?.into_iter().map(|path| Ok((path.clone(), self.file(fix, &path)?))).collect()
    }

    /// `None` if the commit has no file there.
    pub(super) fn file(&self, commit: &str, path: &str) -> Result<Option<File>> {
        let entry = self.text(&["--literal-pathspecs", "ls-tree", "-z", "--full-tree", commit, "--", path])?;
        let (mode, blob) = match Vec::from_iter(entry.split([' ', '\t']))[..] {
            ["120000", "blob", blob, ..] => (Mode::Link, blob),
            ["100755", "blob", blob, ..] => (Mode::Executable, blob),
            [_, "blob", blob, ..] => (Mode::Plain, blob),
            _ => return Ok(None),
        };
        Ok(Some(File { content: self.git(&["cat-file", "blob", blob])?, mode }))
    }

    /// Each path of the commit, with what identifies its content.
    pub(super) fn entries(&self, commit: &str) -> Result<Vec<(String, String)>> {
        let listed = self.text(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let entries = listed.split('\0').filter_map(|entry| entry.split_once('\t'));
        Ok(entries.map(|(content, path)| (path.to_owned(), content.to_owned())).collect())
    }

    pub fn checkout(&self, commit: &str) -> Result<Checkout> {
        self.require(commit)?;
        let mut repo = Repo { pin: Pin::Commit(commit.to_owned()), ..self.repo.clone() };
        // Only the URL leads to the submodules.
        if self.url.is_some() && self.file(commit, ".gitmodules")?.is_none() {
            repo.source = Source::Path(self.folder.clone());
        }
        self.checkouts.require(&repo)
    }

    fn has(&self, commit: &str) -> bool {
        self.git(&["cat-file", "-e", &format!("{commit}^{{commit}}")]).is_ok()
    }

    /// Fetches `commit` with `depth` generations. A local repository is never written to.
    fn fetch(&self, commit: &str, depth: usize) -> Result<()> {
        let Some(url) = self.url else { return Ok(()) };
        let _lock = self.checkouts.cache.lock(&Digest::of(&url));
        // Only the latest fetch can be relied on, since a shallower one cuts the history again.
        let (latest, request) = (self.folder.join("latest-fetch"), format!("{commit} {depth}"));
        if std::fs::read_to_string(&latest).is_ok_and(|latest| latest == request) {
            return Ok(());
        }
        std::fs::remove_file(&latest).ok();
        std::fs::create_dir_all(&self.folder).or_problem("write", &self.folder)?;
        // A fetch that was killed leaves this behind.
        std::fs::remove_file(self.folder.join("shallow.lock")).ok();
        let hash = if commit.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        self.git(&["init", "--quiet", "--bare", "--template=", hash])?;
        let fetch = |arguments: &[&str]| {
            git::output(self.command(&["fetch", "--quiet", "--no-tags", "--no-auto-gc"]).args(arguments))
        };
        let fetched = fetch(&[&format!("--depth={depth}"), "--", url, commit]).or_else(|stderr| {
            // Older servers give only the tips of branches and tags, so take those with their history.
            let is_refused = stderr.contains("unadvertised") || stderr.contains("shallow");
            if is_refused {
                fetch(&["--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])
            } else {
                Err(stderr)
            }
        });
        fetched.map_err(|stderr| {
            let remedy =
                format!("check the commit; offline, `gvg repo sync {} --from DIR` takes a clone", self.repo.name);
            Problem::new(format!("cannot fetch {commit} from {url}: {stderr}"), remedy)
        })?;
        self.git(&["update-ref", &format!("refs/gvg/{commit}"), commit])?;
        write_atomic(&latest, request)
    }

    fn lacks(&self, revision: &str) -> Problem {
        let cause = format!("the repository `{}` has no commit `{revision}`", self.repo.name);
        Problem::new(cause, "check the commit; `git fetch --unshallow` completes a shallow clone")
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let inner = self.folder.join(".git");
        let git_dir: &Path = if inner.exists() { &inner } else { &self.folder };
        let mut git = git::command(arguments);
        git.env("GIT_DIR", git_dir);
        git
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        git::output(&mut self.command(arguments)).map_err(|stderr| {
            Problem::new(format!("git cannot read the history of `{}`: {stderr}", self.repo.name), "use a full clone")
        })
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git(arguments)?).trim_end_matches('\n').to_owned())
    }
}
