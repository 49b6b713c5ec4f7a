//! What the study's own git repository knows of a seal and of the results.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gvg_base::{Digest, git};
use jiff::Timestamp;

use crate::study::files_in;
use crate::{Plan, Record, Seal};

/// Matches any seal in a commit, since the study may have been moved since.
const SEALS: &str = ":(top)*.seal.json";

pub struct History<'a> {
    plan: &'a Plan,
}

impl<'a> History<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        Self { plan }
    }

    /// The last commit that changed the seal, if it holds `version`.
    pub fn commit_with(&self, version: &Digest) -> Option<String> {
        let commit = self.git(&["log", "-1", "--format=%H", "--", &format!(":(literal){}", self.seal_name())])?;
        (!commit.is_empty() && self.holds(&commit, version)).then_some(commit)
    }

    /// When `commit` was made, if it is behind HEAD and holds `version`.
    pub fn committed(&self, commit: &str, version: &Digest) -> Option<Timestamp> {
        gvg_sandbox::Pin::commit(commit)?;
        self.git(&["merge-base", "--is-ancestor", commit, "HEAD"])?;
        let seconds = self.git(&["log", "-1", "--format=%ct", commit, "--"])?.parse().ok()?;
        Timestamp::from_second(seconds).ok().filter(|_| self.holds(commit, version))
    }

    /// Whether the first commit that held `version` lacked the digest of this `page`.
    pub fn first_commit_lacks(&self, version: &Digest, page: &Digest) -> bool {
        let commits = self.git(&["log", "--format=%H", "-m", "--no-patch", "-S", version.as_str(), "--", SEALS]);
        commits.unwrap_or_default().lines().last().is_some_and(|first| !self.holds(first, page))
    }

    /// How many files at or below `paths` are new or changed and not added to git. Git's ignored files do not count.
    pub fn uncommitted(&self, paths: &[PathBuf]) -> usize {
        let paths = Vec::from_iter(paths.iter().map(|path| pathspec(path)));
        let command = ["ls-files", "--others", "--modified", "--deduplicate", "--exclude-standard", "--"];
        let arguments = Vec::from_iter(command.into_iter().chain(paths.iter().map(String::as_str)));
        self.git(&arguments).unwrap_or_default().lines().count()
    }

    /// The files of `results` from which a commit, or an edit since the last one, took lines away.
    pub fn shortened(&self, results: &Path) -> Vec<String> {
        let options = ["--numstat", "--no-renames", "--ignore-cr-at-eol", "HEAD", "--"];
        // A merge may drop what one of its sides had.
        let counts = [&["log", "--format=", "--full-history", "-m"][..], &["diff"]]
            .map(|command| self.git(&[command, &options, &[&pathspec(results)]].concat()).unwrap_or_default());
        let is_ours = |path: &str| [".jsonl", ".journal"].iter().any(|end| path.trim_end_matches('"').ends_with(end));
        let shortened = |line: &str| match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
            [_, removed, path] if removed != "0" && is_ours(path) => Some(path.to_owned()),
            _ => None,
        };
        let mut files: Vec<_> = counts.iter().flat_map(|counts| counts.lines()).filter_map(shortened).collect();
        files.sort();
        files.dedup();
        files
    }

    /// The records of files that git has seen below `results`, on any branch or in its reflog, and that none of
    /// `folders` has now.
    pub fn records_gone_from(&self, results: &Path, folders: &[PathBuf]) -> Vec<Record> {
        let present = folders.iter().flat_map(|folder| files_in(folder, "jsonl").unwrap_or_default());
        let mut known = HashSet::<String>::from_iter(present.filter_map(|it| Some(it.file_name()?.to_str()?.into())));
        let log = ["log", "--all", "--reflog", "--full-history", "-m", "--format=", "--raw", "--no-abbrev"];
        let changes = self.git(&[&log[..], &["--no-renames", "--diff-filter=AM", "--", &pathspec(results)]].concat());
        // Each line is `:MODE MODE OLD NEW STATUS\tPATH`, the newest first.
        let blob = |change: &str| {
            let (fields, path) = change.split_once('\t')?;
            let name = path.trim_end_matches('"').rsplit('/').next().filter(|name| name.ends_with(".jsonl"))?;
            known.insert(name.to_owned()).then(|| self.git(&["cat-file", "blob", fields.split(' ').nth(3)?]))?
        };
        let blobs = Vec::from_iter(changes.unwrap_or_default().lines().filter_map(blob));
        blobs.iter().flat_map(|text| text.lines()).filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    fn holds(&self, commit: &str, digest: &Digest) -> bool {
        self.git(&["grep", "--quiet", "--fixed-strings", digest.as_str(), commit, "--", SEALS]).is_some()
    }

    fn seal_name(&self) -> String {
        Seal::path(self.plan).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn git(&self, arguments: &[&str]) -> Option<String> {
        let mut git = git::command_in(&self.plan.path.with_file_name("."), arguments[0], &arguments[1..]);
        let printed = git::output(&mut git).ok()?;
        Some(String::from_utf8_lossy(&printed).trim().to_owned())
    }
}

fn pathspec(folder: &Path) -> String {
    format!(":(literal){}", std::path::absolute(folder).unwrap_or_default().display())
}
