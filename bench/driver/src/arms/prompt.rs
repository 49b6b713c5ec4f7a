//! What an agent is told: the system prompt of its arm, and its task.

use gvg_sandbox::{Repo, Source};
use gvg_study::{Arm, ToolName};
use gvg_task::Task;
use gvg_task::question::block_request;

/// The opening for every arm that has tools. It asks for economy and names no tool.
const WITH_TOOLS: &str = "You answer a question about the code repository that your tools can read. \
    Rely on what the tools show, not on memory. Make independent tool calls together, and read no more than you need. \
    When you know the answer, give it in the form that the question asks for, with paths relative to the repository.";

const WITH_FRAGMENTS: &str = "You answer a question about a code repository. You have no tools: rely on the code that \
    comes with the question. Give the answer in the form that the question asks for, with paths relative to the repository.";

/// The opening for every arm of an editing task. The task itself says what is to be done.
pub(super) const FOR_EDITING: &str = "You change the code of the repository that your tools can read and write. \
    Find the cause before you edit, and make the smallest change that fixes it in general, in the style of the code \
    around it. Make independent tool calls together, and read no more than you need. Check your work with the tests. \
    Nobody can answer a question. When you are done, reply without a tool call: the files as they are then are your work.";

pub(super) fn opening(repo: &Repo, arm: &Arm) -> String {
    match arm.tools.is_empty() && arm.servers.is_empty() && !arm.has_retrieve_tool() {
        false => WITH_TOOLS.to_owned(),
        true if arm.is_closed_book() => from_memory(repo),
        true => WITH_FRAGMENTS.to_owned(),
    }
}

/// The first message of a session. It is the same for every agent in every arm.
pub(super) fn question(task: &dyn Task) -> String {
    Vec::from_iter([task.prompt()].into_iter().chain(block_request(task.kind()))).join("\n\n")
}

/// A real agent sees these in its folder. Without them a weak model guesses, and a strong one writes globs for all.
pub(super) fn languages(main: &[&str]) -> String {
    if main.is_empty() { String::new() } else { format!(" The code is mainly {}.", main.join(", ")) }
}

pub(super) fn routing(arm: &Arm) -> String {
    let own = match &arm.routing {
        Some(written) => return written.clone(),
        None if arm.tools.contains(&ToolName::Graph) => gvg_tools::graph::ROUTING_RULE,
        None if arm.has_retrieve_tool() => gvg_tools::retrieval::ROUTING_RULE,
        None => "",
    };
    let of_servers = arm.servers.values().filter_map(|server| Some(server.recipe?.routing.as_str()));
    Vec::from_iter([own].into_iter().chain(of_servers).filter(|rule| !rule.is_empty())).join("\n\n")
}

/// A closed-book arm must show what the model has memorized, so this prompt names the repository and invites a guess.
fn from_memory(repo: &Repo) -> String {
    let name = match &repo.source {
        Source::Url(url) => owner_and_name(url),
        Source::Path(_) => None,
    };
    format!(
        "You answer a question about the code repository `{}`. You have no tools and cannot read it. \
         Answer from what you remember, and give your best guess if you are not sure. \
         Give the answer in the form that the question asks for, with paths relative to the repository.",
        name.as_deref().unwrap_or(&repo.name)
    )
}

/// The last two segments of a URL's path, without its host or user.
fn owner_and_name(url: &str) -> Option<String> {
    let (_, path) = url.split_once("://").map_or(url.split_once(':'), |(_, rest)| rest.split_once('/'))?;
    let mut steps = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
    let name = steps.next()?;
    Some(format!("{}/{name}", steps.next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_named_without_its_host_or_user() {
        for url in ["https://me:pass@example.com/acme/shed", "git@example.com:acme/shed.git", "ssh://h/x/acme/shed/"] {
            assert_eq!(owner_and_name(url).as_deref(), Some("acme/shed"));
        }
        assert_eq!(owner_and_name("https://me:pass@example.com/shed"), None);
    }
}
