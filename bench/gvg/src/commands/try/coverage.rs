//! How much of the source `try` would measure, and what it offers where that is the smaller part.

use std::collections::BTreeMap;
use std::path::Path;

use gvg_task::edit::{CommandOptions, Commands};
use gvg_task::question::generate::Indexer;
use gvg_task::{Census, SourceFile, is_smaller_part};

use super::shell_escaped;
use crate::output::{self, count};

/// What every offer measures. Any other server and model would do.
const RIVAL: &str = "--arms grep,codegraph --model claude-haiku-4-5";
const CTEST: &str = "cmake -B build && cmake --build build -j && ctest --test-dir build --output-junit {report}";

pub struct Coverage<'a> {
    /// The user's folder, and gvg's copy of it.
    folder: &'a Path,
    tree: &'a Path,
    files: Vec<SourceFile>,
    pub census: Census,
}

impl<'a> Coverage<'a> {
    pub fn of(folder: &'a Path, tree: &'a Path) -> Self {
        let files = SourceFile::all(tree);
        Self { folder, tree, census: Census::of(&files), files }
    }

    pub fn graph_reads_little(&self) -> bool {
        is_smaller_part(self.census.graph_share())
    }

    pub fn print(&self, questions: Option<f64>) {
        let Some(graph) = self.census.graph_share() else { return };
        let questions = questions.map(|share| format!(", and the questions cover {}", percent(share)));
        output::note(format_args!(
            "of {} outside tests, gvg's graph reads {}{}{}",
            count(self.census.lines(), "source line"),
            percent(graph),
            self.unread().map(|languages| format!(" (not {languages})")).unwrap_or_default(),
            questions.unwrap_or_default()
        ));
    }

    fn unread(&self) -> Option<String> {
        let languages = Vec::from_iter(self.census.unread_languages().into_iter().take(3));
        (!languages.is_empty()).then(|| languages.join(", "))
    }

    /// There is nothing to measure but our graph, which cannot read the repository.
    pub fn refuse_graph(&self) -> anyhow::Error {
        anyhow::anyhow!(
            "{}\nName a server that reads this language: add --arms grep,codegraph or --mcp-config FILE.",
            self.shortfall("gvg's graph reads", self.census.graph_share())
        )
    }

    pub fn refuse_questions(&self, share: Option<f64>) -> anyhow::Error {
        let folder = shell_escaped(self.folder);
        let language = self.census.unread_languages().first().copied().unwrap_or_default();
        let indexer = Indexer::all_for(&self.census).into_iter().find(|indexer| indexer.reads(language));
        let index = match indexer {
            Some(indexer) => format!("(cd {folder} && {})", indexer.command),
            None => format!("# first have a SCIP indexer for the language write {}", Indexer::OUTPUT),
        };
        let test = match Commands::propose(self.tree, &CommandOptions::default(), false) {
            Ok(_) => String::new(),
            Err(_) if self.tree.join("CMakeLists.txt").is_file() => format!(" --test '{CTEST}'"),
            Err(_) => " --test 'make test REPORT={report}'  # your command, which writes JUnit XML".to_owned(),
        };
        let part = self.readable_folder().map(|part| {
            let path = shell_escaped(&self.folder.join(part));
            format!("\n\nOr measure gvg's graph on the part that it reads:\n  gvg try {path}")
        });
        anyhow::anyhow!(
            "{}\n\nThese work in any language, with any MCP server as the arm (--mcp-config FILE names your own).\n\
             Structural questions from a compiler's index:\n  {index}\n  \
             gvg try {folder} --scip {folder}/{} {RIVAL}\n\
             Your own questions, from a CSV file with the columns type, subject, prompt and key:\n  \
             gvg try {folder} --questions questions.csv {RIVAL}\n\
             Editing tasks from the history:\n  gvg try {folder} --edits {RIVAL}{test}{}",
            self.shortfall("the questions would cover", share),
            Indexer::OUTPUT,
            part.unwrap_or_default()
        )
    }

    fn shortfall(&self, subject: &str, share: Option<f64>) -> String {
        format!(
            "{subject} only {} of {} outside tests, so a result would not be this repository's.{}",
            percent(share.unwrap_or(0.0)),
            count(self.census.lines(), "source line"),
            self.unread().map(|languages| format!(" gvg cannot parse {languages}.")).unwrap_or_default()
        )
    }

    /// The top folder with the most source, of those that are mostly in a language with a grammar.
    fn readable_folder(&self) -> Option<&str> {
        let mut folders = BTreeMap::<_, [u64; 2]>::new();
        for file in &self.files {
            let Some((top, _)) = file.path.split_once('/') else { continue };
            folders.entry(top).or_default()[usize::from(file.has_grammar())] += file.lines;
        }
        let readable = folders.into_iter().filter(|(_, [unread, read])| read > unread);
        readable.max_by_key(|(_, [_, read])| *read).map(|(folder, _)| folder)
    }

    /// The share of the source from which questions can be drawn without an index.
    pub fn parsed_share(&self) -> Option<f64> {
        self.census.share(self.files.iter().filter(|file| file.has_grammar()).map(|file| file.lines).sum())
    }
}

/// Never 0% or 100% for what is only near it.
fn percent(share: f64) -> String {
    let is_near_an_end = (share > 0.0 && share < 0.01) || (share > 0.99 && share < 1.0);
    format!("{:.*}%", if is_near_an_end { 2 } else { 0 }, 100.0 * share)
}
