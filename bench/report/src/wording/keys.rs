//! Where the keys came from, and how much of the source was measured.

use gvg_analysis::{RepoKeys, RunResult};
use gvg_task::{KeyOrigin, Rejected, is_smaller_part};
use serde::Serialize;

use super::numbers::{counted, joined, out_of, rounded_percent, whole};

#[derive(Debug, Serialize)]
pub(crate) struct KeysReport {
    repositories: Vec<RepoKeys>,
    pub origin: Vec<String>,
    pub coverage: Vec<String>,
    /// What should change a decision.
    pub caveats: Vec<String>,
}

const ORIGINS: [(KeyOrigin, &str); 8] = [
    (KeyOrigin::Graph, "from gvg's graph, confirmed by a text search"),
    (KeyOrigin::CompilerIndex, "from a compiler's index"),
    (KeyOrigin::TextSearch, "from a search of the text"),
    (KeyOrigin::User, "from the user"),
    (KeyOrigin::ModelLabelled, "from a model"),
    (KeyOrigin::Imported, "from an imported file"),
    (KeyOrigin::Tests, "from the repository's tests"),
    (KeyOrigin::Unknown, "from an unknown source"),
];

impl KeysReport {
    pub fn of(repositories: Vec<RepoKeys>) -> Self {
        let caveats = repositories.iter().flat_map(small_parts).chain(own_referee(&repositories)).collect();
        Self { origin: origin(&repositories), coverage: coverage(&repositories), caveats, repositories }
    }

    /// For a terminal.
    pub fn in_brief(&self) -> String {
        let repos = &self.repositories[..];
        let rejected = repos.iter().filter_map(|repo| repo.rejected).map(Rejected::total).reduce(|a, b| a + b);
        let rejected = rejected.map(|count| format!("; {} rejected", counted(count as usize, "candidate")));
        let independence = match total(repos, KeyOrigin::Graph) + total(repos, KeyOrigin::Unknown) {
            0 => "None depends on gvg's graph.",
            _ => "Your own keys and editing tasks do not depend on gvg's graph.",
        };
        let range = |share: fn(&RepoKeys) -> Option<f64>| {
            let ends = [f64::min, f64::max].map(|end| repos.iter().filter_map(share).reduce(end).map(rounded_percent));
            let [least, most] = ends;
            least.zip(most).map(|(least, most)| if least == most { least } else { format!("{least} to {most}") })
        };
        let questions = range(|repo| repo.question_share).map(|share| format!(", and the questions cover {share}"));
        let graph = range(|repo| repo.graph_share)
            .map(|share| format!(" It reads {share} of the source{}.", questions.unwrap_or_default()));
        format!("{}{}. {independence}{}", counts(repos), rejected.unwrap_or_default(), graph.unwrap_or_default())
    }

    pub fn of_run(&self, run: &RunResult) -> Option<&RepoKeys> {
        self.repositories.iter().find(|keys| keys.repo == run.repo)
    }
}

fn total(repos: &[RepoKeys], origin: KeyOrigin) -> usize {
    repos.iter().map(|repo| repo.count(origin)).sum()
}

/// "16 from a compiler's index; 2 from the user".
fn counts(repos: &[RepoKeys]) -> String {
    let counts = ORIGINS.iter().map(|(origin, from)| (total(repos, *origin), from)).filter(|(count, _)| *count > 0);
    joined(counts.map(|(count, from)| format!("{} {from}", whole(count as f64))), "; ")
}

fn origin(repos: &[RepoKeys]) -> Vec<String> {
    let has = |origin| total(repos, origin) > 0;
    let all: usize = repos.iter().flat_map(|repo| repo.origins.values()).sum();
    if total(repos, KeyOrigin::Unknown) == all {
        return vec!["Where the keys came from is unknown, and so is how many candidates were rejected.".into()];
    }
    let mut sentences = vec![format!("The study has {}: {}.", counted(all, "key"), counts(repos))];
    let draws = Vec::from_iter(repos.iter().filter_map(|repo| repo.rejected));
    if !draws.is_empty() {
        let rejected: Rejected = draws.into_iter().sum();
        let [unconfirmed, ambiguous, unsuitable] =
            [rejected.unconfirmed, rejected.ambiguous, rejected.unsuitable].map(|count| whole(count.into()));
        sentences.push(format!(
            "Generating the questions rejected {}: {unconfirmed} whose key could not be confirmed, {ambiguous} with \
             more than one answer, and {unsuitable} with too short or too long an answer.",
            counted(rejected.total() as usize, "candidate")
        ));
    }
    let may_be_drawn = |repo: &RepoKeys| repo.count(KeyOrigin::CompilerIndex) + repo.count(KeyOrigin::Unknown) > 0;
    let silent = Vec::from_iter(repos.iter().filter(|it| it.rejected.is_none() && may_be_drawn(it)).map(|it| &it.repo));
    if !silent.is_empty() {
        sentences.push(format!("How many candidates were rejected is unknown for {}.", joined(silent, ", ")));
    }
    sentences.push(match (has(KeyOrigin::Graph), has(KeyOrigin::Unknown)) {
        (true, _) => {
            "No question covers what gvg's graph cannot resolve, which favours it. Keys from a compiler's index, your \
             own keys and editing tasks do not depend on that graph."
                .into()
        }
        (false, true) => "The keys whose source is known do not depend on gvg's graph.".into(),
        (false, false) => "These keys do not depend on gvg's graph.".into(),
    });
    sentences
}

fn coverage(repos: &[RepoKeys]) -> Vec<String> {
    let known = |repo: &RepoKeys| {
        let (lines, graph) = (repo.source_lines?, repo.graph_share?);
        let unread = match &repo.unread_languages[..] {
            [] => String::new(),
            languages => format!(" (not {})", joined(languages.iter().take(3), ", ")),
        };
        let questions =
            repo.question_share.map(|share| format!(", and the questions cover {}", rounded_percent(share)));
        Some(format!(
            "Of the {} of {} outside tests, gvg's graph reads {}{unread}{}.",
            counted(lines as usize, "source line"),
            repo.repo,
            rounded_percent(graph),
            questions.unwrap_or_default()
        ))
    };
    let mut sentences = Vec::from_iter(repos.iter().filter_map(known));
    let unknown = Vec::from_iter(repos.iter().filter(|repo| repo.graph_share.is_none()).map(|repo| &repo.repo));
    if !unknown.is_empty() {
        let repos = joined(unknown, ", ");
        sentences.push(format!("How much of the source was covered is unknown for {repos}."));
    }
    sentences
}

fn small_parts(repo: &RepoKeys) -> Vec<String> {
    let small = |share: Option<f64>| share.filter(|_| is_smaller_part(share)).map(rounded_percent);
    let name = &repo.repo;
    let questions = small(repo.question_share).map(|share| {
        format!("The questions cover only {share} of {name}, so this is no result for the whole repository.")
    });
    let graph = small(repo.graph_share.filter(|_| repo.measures_graph))
        .map(|share| format!("gvg's graph reads only {share} of {name}."));
    questions.into_iter().chain(graph).collect()
}

fn own_referee(repos: &[RepoKeys]) -> Option<String> {
    let contested = || repos.iter().filter(|repo| repo.measures_rival);
    let own: usize = contested().map(|repo| repo.count(KeyOrigin::Graph)).sum();
    let all = contested().flat_map(|repo| repo.origins.values()).sum();
    (own > 0).then(|| {
        format!("Another server is judged here by keys of which {} came from gvg's own graph.", out_of(own, all))
    })
}
