//! `analysis/<plan>/`: a report as files. They hold no time and no path, so the same records give the same bytes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use gvg_base::{OrProblem, Result, write_atomic};

use crate::run_table::RunTable;
use crate::{Report, render};

const PARQUET: &str = "runs.parquet";

impl Report {
    /// The page that [`store`](Self::store) writes.
    pub const PAGE: &str = "report.html";

    /// Each by its path in the folder. A figure that this report lacks has no content, and must not be there.
    fn text_files(&self, table: &RunTable) -> Vec<(String, Option<String>)> {
        let document = render::document(self, None);
        let mut files = vec![
            ("report.md".to_owned(), Some(render::markdown(&document, true))),
            ("report.json".to_owned(), Some(self.json())),
            (Self::PAGE.to_owned(), Some(render::html(&document))),
            ("runs.csv".to_owned(), Some(table.csv())),
        ];
        let figure = |file: String| {
            let content = document.charts().into_iter().find(|chart| chart.file() == file).map(render::svg);
            (file, content)
        };
        files.extend(render::chart_files().map(figure));
        files
    }

    pub fn store(&self, folder: &Path) -> Result<()> {
        let table = RunTable::of(self);
        let (texts, parquet) = rayon::join(|| self.text_files(&table), || table.parquet());
        for (name, content) in texts {
            let path = folder.join(name);
            match content {
                Some(content) => write_atomic(&path, content)?,
                None if path.exists() => std::fs::remove_file(&path).or_problem("remove", &path)?,
                None => {}
            }
        }
        write_atomic(&folder.join(PARQUET), parquet)
    }

    /// The files in `folder` that are missing, or that [`store`](Self::store) would change.
    pub fn stale_files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let (table, mut stale) = (RunTable::of(self), Vec::new());
        for (name, content) in self.text_files(&table) {
            let path = folder.join(name);
            let is_fresh = match (read(&path)?, content) {
                // Git may have checked it out with CRLF.
                (Some(stored), Some(content)) => String::from_utf8_lossy(&stored).lines().eq(content.lines()),
                (stored, content) => stored.is_none() && content.is_none(),
            };
            stale.extend((!is_fresh).then_some(path));
        }
        let path = folder.join(PARQUET);
        stale.extend((!read(&path)?.is_some_and(|stored| table.is_in_parquet(stored))).then_some(path));
        Ok(stale)
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        stored => stored.map(Some).or_problem("read", path),
    }
}
