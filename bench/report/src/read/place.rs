//! Where something was read.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use gvg_study::Problem;

#[derive(Debug, Clone)]
pub(super) struct Place {
    pub file: Arc<Path>,
    pub line: usize,
}

impl Place {
    pub fn problem(&self, cause: impl Into<String>, remedy: impl Into<String>) -> Problem {
        Problem::new(cause, remedy).at(&self.file, self.line)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}
