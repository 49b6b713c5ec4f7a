//! Questions about intent. The script understands no purpose: it takes the place where most of the subject's words are.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::Search;
use crate::grep::{Grep, Output, Within};
use crate::source::{Definition, Line, is_ignored, re};
use crate::tool_queue::ToolRequest;

/// How far below a comment the definition that it describes may stand.
const COMMENT_LINES: u32 = 12;

impl Search<'_> {
    pub async fn answer_owner(&self, words: &str) -> Vec<String> {
        let Some(line) = self.best_line(words, false).await else { return Vec::new() };
        let below = self.view(&line.path, line.number..=line.number + COMMENT_LINES).await;
        let defined = |line: &Line| match line.language().is_some_and(|language| language.has.only_methods) {
            true => Definition::on(line).map(|found| found.header.name),
            false => Some(re!(r"\b(?:def|fn|func|function) (\w+)").captures(&line.code())?[1].to_owned()),
        };
        let name = match below.iter().find(|line| !line.is_comment()).and_then(defined) {
            Some(name) => name,
            None => self.scopes(&line).await.name(),
        };
        vec![format!("{name} {}", line.path)]
    }

    pub async fn answer_verifier(&self, words: &str) -> Vec<String> {
        self.best_line(words, true).await.map(|line| line.path).into_iter().collect()
    }

    /// Repeats what the project says of itself: the indexes of a declared graph, or else its README.
    pub async fn answer_overview(&self) -> Vec<String> {
        let read = |path: &'static str| async move {
            let shown = self.queue.ask(ToolRequest::Other("view", json!({ "path": path }))).await;
            shown.map(|(_, text)| text).unwrap_or_default()
        };
        let changes =
            self.queue.ask(ToolRequest::Other("glob", json!({ "pattern": ".grace/changes/active/*/spec.xml" })));
        let (index, readme, changes) = futures::join!(read(".grace/graph/index.xml"), read("README.md"), changes);
        let text = [index, readme, changes.map(|(_, text)| text).unwrap_or_default()].join("\n");
        let named = re!(&format!(r"\b[MC]-[A-Z0-9-]+|\b[\w/-]+\.{}\b", gvg_lang::extension_pattern())).find_iter(&text);
        named.map(|name| name.as_str().to_owned()).collect()
    }

    /// In the file that holds most of `words`, the line that does.
    async fn best_line(&self, words: &str, in_tests: bool) -> Option<Line> {
        let words = Vec::from_iter(words.split_whitespace().map(str::to_lowercase));
        let within = if in_tests { Within::Everything } else { Within::Source };
        let files_with = |word| self.grep_all(Grep::new("(?i)NAME", word, within.clone()).output(Output::Files));
        let mut scores: BTreeMap<String, f64> = BTreeMap::new();
        for found in futures::future::join_all(words.iter().map(|word| files_with(word))).await {
            let files = BTreeSet::from_iter(found.files.into_iter().filter(|path| is_ignored(path) == in_tests));
            // A rare word says more.
            let weight = 1.0 / (files.len() as f64).sqrt();
            files.into_iter().for_each(|path| *scores.entry(path).or_default() += weight);
        }
        let (path, _) = scores.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let any = Vec::from_iter(words.iter().map(|word| regex::escape(word))).join("|");
        let lines = self.grep(Grep::of_regex("(?i)NAME", any, Within::file(&path))).await.lines;
        let held = |line: &Line| words.iter().filter(|word| line.text.to_lowercase().contains(*word)).count();
        lines.into_iter().max_by_key(held)
    }
}
