//! An arm whose graph has nothing to say would be measured, at full price, as grep with one more tool.

use gvg_base::{Problem, Result};
use gvg_study::{Arm, Run, ToolName};
use gvg_task::is_smaller_part;

use super::{PreparedArms, graph_of};

impl PreparedArms {
    /// Fails if the graph of an arm holds no file of a repository, or none in the languages of its questions.
    pub(crate) fn require_indexed(&self, runs: &[Run]) -> Result<()> {
        let mut checked = std::collections::HashSet::new();
        for run in runs.iter().filter(|run| uses_graph(run.arm)) {
            let (repo, view) = (&run.task.repo().name, &self.of(run).view);
            let census = &view.census;
            let is_mostly_read = census.lines() > 0 && !is_smaller_part(census.graph_share());
            if (is_mostly_read && census.unread.is_empty()) || !checked.insert(repo) {
                continue;
            }
            let is_about_unread = |run: &Run| {
                let languages = run.task.provenance().languages;
                !languages.is_empty() && languages.iter().all(|language| census.unread.contains_key(language))
            };
            let what = if runs.iter().filter(|run| run.task.repo().name == *repo).all(is_about_unread) {
                format!("the questions on `{repo}`")
            } else if !is_mostly_read && graph_of(&view.checkout.path, &self.cache)?.files().len() == 0 {
                format!("`{repo}`")
            } else {
                continue;
            };
            let why = match census.unread_languages()[..] {
                [] => "it has no source in a language that gvg's graph reads".to_owned(),
                ref languages => format!("gvg's graph does not read {}", languages.join(", ")),
            };
            return Err(Problem::new(
                format!("arm `{}` has nothing indexed for {what}: {why}", run.arm.name),
                "remove the arm, or give it an MCP server that reads this language in place of gvg's graph",
            ));
        }
        Ok(())
    }
}

fn uses_graph(arm: &Arm) -> bool {
    arm.tools.contains(&ToolName::Graph) || arm.graph_in_grep || arm.retrieval.is_some()
}
