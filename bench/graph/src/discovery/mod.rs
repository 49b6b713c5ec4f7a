//! Finds a repository's source files, and notices when they change.

mod content;
mod git;
mod stamp;
mod submodule;
mod texts;
mod third_party;
mod walk;

use std::io;
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use content::{Content, MAX_FILE_BYTES, Text, read};
pub use git::ignored;
pub(crate) use stamp::Stamp;
pub use texts::{TextContent, TextInput};

use crate::checksummed::checksum;
use crate::{Gap, Reason};

/// Takes git's place in a tree where git must not run. It is given a relative path, and whether that is a folder.
pub type IgnoreRule = std::sync::Arc<dyn Fn(&Path, bool) -> bool + Send + Sync>;

/// A repository's files at one moment.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileScan {
    /// Manifests and the files that may hold code, ordered by path.
    pub inputs: Vec<Input>,
    /// The files that hold no code that is read, ordered by path.
    pub texts: Vec<TextInput>,
    /// What was left out without being read.
    pub gaps: Vec<Gap>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub path: String,
    pub content: Content,
    /// While the file has this stamp, it has that content.
    stamp: Option<Stamp>,
    /// It changed while the graph was built, which may thus hold some of each version.
    changed_meanwhile: bool,
}

impl FileScan {
    /// Reads only the files that may have changed since `earlier`.
    pub fn take(root: &Path, rule: Option<&IgnoreRule>, earlier: &FileScan) -> io::Result<Self> {
        let started = SystemTime::now();
        let walk::Listing { files, texts, gaps, .. } = walk::walk(root, rule)?;
        let inputs: Vec<_> = files
            .into_par_iter()
            .map(|(path, stamp)| {
                let known = earlier.input(&path).filter(|input| input.stamp == Some(stamp));
                let content = known.map_or_else(|| Content::of(root, &path), |input| input.content);
                // A failure to read may pass without any change to the file.
                let stamp =
                    (stamp.is_settled(started) && content != Content::LeftOut(Reason::Unreadable)).then_some(stamp);
                Input { path, content, stamp, changed_meanwhile: false }
            })
            .collect();
        let mut scan = Self { inputs, texts: Vec::new(), gaps };
        let is_code = |path: &str| scan.input(path).is_some_and(|input| matches!(input.content, Content::Code { .. }));
        let texts = texts.into_par_iter().filter(|(path, _)| !is_code(path));
        scan.texts = texts.map(|file| TextInput::take(root, file, &earlier.texts, started)).collect();
        Ok(scan)
    }

    fn input(&self, path: &str) -> Option<&Input> {
        self.inputs.binary_search_by(|input| input.path.as_str().cmp(path)).ok().map(|at| &self.inputs[at])
    }

    /// Equal for two scans that give the same graph.
    pub fn digest(&self) -> u64 {
        let inputs = self.inputs.iter().filter(|input| input.content != Content::NoScript);
        let contents: Vec<_> = inputs.map(|input| (&input.path, input.content, input.changed_meanwhile)).collect();
        let texts = self.texts.iter().filter(|text| text.content != TextContent::Binary);
        let texts: Vec<_> = texts.map(|text| (&text.path, text.content)).collect();
        checksum(&postcard::to_stdvec(&(contents, texts, &self.gaps)).expect("plain data always encodes"))
    }
}

impl Input {
    /// Reads the file, and notes if it has changed since the scan.
    pub fn read(&mut self, root: &Path) -> Result<Text, Reason> {
        let text = read(root, &self.path);
        let content = text.as_ref().map_or_else(|reason| Content::LeftOut(*reason), |text| text.content);
        if content != self.content {
            (self.content, self.stamp, self.changed_meanwhile) = (content, None, true);
        }
        text
    }
}
