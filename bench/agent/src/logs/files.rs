//! Finds the logs in the folders that the user names, and streams their lines.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use gvg_base::{Problem, Result, re, text};
use gvg_session::Gap;
use serde_json::Value;
use walkdir::WalkDir;

use super::Gaps;

/// Codex compresses its older logs, and Claude Code keeps a session's side calls in a `.record`.
const ENDINGS: [&str; 3] = [".jsonl", ".jsonl.zst", ".jsonl.record"];

/// No link is followed. What one leads to inside the folders is found under its own name.
pub(super) fn find(folders: &[PathBuf], gaps: &mut Gaps) -> Result<Vec<PathBuf>> {
    let root = |(at, folder): (usize, &PathBuf)| {
        folder.canonicalize().map_err(|error| {
            let cause = format!("cannot read folder {} of the {} named: {error}", at + 1, folders.len());
            Problem::new(cause, "check its path")
        })
    };
    let roots: Vec<PathBuf> = folders.iter().enumerate().map(root).collect::<Result<_>>()?;
    let is_log = |path: &Path| ENDINGS.iter().any(|ending| path.to_string_lossy().ends_with(ending));
    let is_outside = |target: &PathBuf| !roots.iter().any(|root| target.starts_with(root));
    let (mut files, mut links) = (BTreeSet::new(), BTreeSet::new());
    for entry in roots.iter().flat_map(WalkDir::new) {
        match entry {
            Err(_) => gaps.add(Gap::UnreadableFiles, 1),
            Ok(link) if link.path_is_symlink() => {
                let target = link.path().canonicalize().ok().filter(is_outside);
                links.extend(target.filter(|target| is_log(link.path()) || target.is_dir()));
            }
            Ok(file) if file.file_type().is_file() && is_log(file.path()) => drop(files.insert(file.into_path())),
            Ok(_) => {}
        }
    }
    gaps.add(Gap::LinksLeadingOut, links.len() as u64);
    Ok(files.into_iter().collect())
}

/// Gives `take` each line that is not blank: `None` if it is no JSON, or is longer than [`text::MAX_BYTES`].
pub(super) fn each_line(path: &Path, mut take: impl FnMut(Option<Value>)) -> io::Result<()> {
    let file = File::open(path)?;
    let is_compressed = path.extension().is_some_and(|extension| extension == "zst");
    let bytes: Box<dyn Read> = if is_compressed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) };
    let mut lines = BufReader::new(text::stream(bytes)?);
    let mut line = Vec::new();
    while lines.by_ref().take(text::MAX_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
        if line.len() == text::MAX_BYTES && !line.ends_with(b"\n") {
            lines.skip_until(b'\n')?;
            take(None);
        } else if !line.trim_ascii().is_empty() {
            take(parse(text::without_bom(&line[..])));
        }
        line.clear();
    }
    Ok(())
}

/// JavaScript writes half of a surrogate pair where it has cut a text, and `serde_json` refuses that.
fn parse(line: &[u8]) -> Option<Value> {
    serde_json::from_slice(line).ok().or_else(|| {
        let line = String::from_utf8_lossy(line);
        serde_json::from_str(&re!(r"(?i)\\ud[89a-f][0-9a-f]{2}").replace_all(&line, r"\ufffd")).ok()
    })
}
