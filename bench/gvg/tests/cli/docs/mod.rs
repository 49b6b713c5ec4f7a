//! The docs, held against the binary and the source.
//!
//! After a deliberate change, `GVG_UPDATE_DOCS=1 cargo test --test cli docs::` rewrites the output that the manual shows
//! and the generated parts of the reference. Add `-- --include-ignored` for the chapters that need a sandbox or a CLI.

mod examples;
mod generated;
mod keys;
mod links;
mod shown;
mod stand_in;

use std::fs;

use pulldown_cmark::{Options, Parser};
use walkdir::WalkDir;

use crate::context::project;

struct Page {
    /// From the project's root.
    path: String,
    text: String,
}

impl Page {
    fn read(path: &str) -> Self {
        let text = fs::read_to_string(project().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"));
        Self { path: path.to_owned(), text }
    }

    fn all() -> Vec<Self> {
        let files = WalkDir::new(project().join("docs")).sort_by_file_name().into_iter().map(Result::unwrap);
        let docs = files.filter(|file| file.path().extension() == Some("md".as_ref()));
        let docs = docs.map(|file| Self::read(file.path().strip_prefix(project()).unwrap().to_str().unwrap()));
        ["README.md", "CHANGELOG.md"].map(Self::read).into_iter().chain(docs).collect()
    }

    fn is_chapter(&self) -> bool {
        self.path.strip_prefix("docs/").is_some_and(|name| !name.contains('/'))
    }

    fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    /// Fails unless the page reads as `fresh`, or rewrites it if that is asked for.
    #[track_caller]
    fn must_be(&self, fresh: &str) {
        if self.text == fresh {
            return;
        }
        if std::env::var_os("GVG_UPDATE_DOCS").is_some() {
            return fs::write(project().join(&self.path), fresh).unwrap();
        }
        let same = self.text.lines().zip(fresh.lines()).take_while(|(old, new)| old == new).count();
        let [old, new] = [&*self.text, fresh].map(|text| Vec::from_iter(text.lines().skip(same).take(5)).join("\n"));
        panic!(
            "{}:{} is stale. It has\n{old}\n\nin place of\n{new}\n\nGVG_UPDATE_DOCS=1 rewrites it.",
            self.path,
            same + 1
        );
    }
}
