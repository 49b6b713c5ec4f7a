//! `analysis/<plan>/`: a report as files. They hold no time and no path, so the same records give the same bytes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use gvg_study::{OrProblem, Result, write_atomic};

use crate::Report;

impl Report {
    fn stored_files(&self, folder: &Path) -> [(PathBuf, String); 2] {
        [(folder.join("report.md"), self.markdown()), (folder.join("report.json"), self.json())]
    }

    pub fn store(&self, folder: &Path) -> Result<()> {
        self.stored_files(folder).iter().try_for_each(|(path, content)| write_atomic(path, content))
    }

    /// The files in `folder` that are missing, or that [`store`](Self::store) would write differently.
    pub fn stale_files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut stale = Vec::new();
        for (path, content) in self.stored_files(folder) {
            let stored = match std::fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                stored => stored.or_problem("read", &path)?,
            };
            // Git may have checked it out with CRLF.
            if !String::from_utf8_lossy(&stored).lines().eq(content.lines()) {
                stale.push(path);
            }
        }
        Ok(stale)
    }
}
