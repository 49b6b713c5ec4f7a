//! The scripted agent with the real tools, on small repositories.

mod context;
mod csharp;
mod go;
mod java;
mod python;
mod rust;
mod sessions;
mod typescript;

use std::fs;

use gvg_agent::{Agent, ArmSpec, SessionSpec};
use gvg_graph::{Freshness, Index};
use gvg_scripted::Scripted;
use gvg_session::{Ending, Limits, Outcome, TaskType, Topic};
use tempfile::TempDir;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Arm {
    Grep,
    Graph,
    GraphInGrep,
}

struct Repo {
    root: TempDir,
    cache: TempDir,
    /// The start of the system prompt.
    opening: String,
}

impl Repo {
    /// Each file starts with a line `== path`.
    fn new(files: &str) -> Self {
        let languages = gvg_lang::main_languages(files.lines().filter_map(|line| line.strip_prefix("== ")));
        let opening = format!("Be brief. The code is mainly {}.", languages.join(", "));
        let repo = Self { root: TempDir::new().unwrap(), cache: TempDir::new().unwrap(), opening };
        for file in files.split("\n== ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            let path = repo.root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        repo
    }

    /// A chain's subject is written `from > to`.
    fn spec(&self, arm: Arm, question_type: TaskType, subject: &str) -> SessionSpec {
        let index = || Index::new(self.root.path(), self.cache.path(), Freshness::Pinned).unwrap();
        let mut tools = match arm {
            Arm::GraphInGrep => gvg_tools::files::tools_with_graph(self.root.path(), index()).unwrap(),
            Arm::Grep | Arm::Graph => gvg_tools::files::tools(self.root.path()).unwrap(),
        };
        if arm == Arm::Graph {
            tools.extend(gvg_tools::graph::tools(index()));
        }
        let (from, subject) = subject.split_once(" > ").map_or((None, subject), |(from, to)| (Some(from.into()), to));
        let topic = Some(Topic { question_type, subject: subject.into(), from, depth: None });
        SessionSpec {
            prompt: "Well?".into(),
            topic,
            arm: ArmSpec { opening: self.opening.clone(), tools, ..ArmSpec::default() },
            limits: Limits::default(),
            nonce: None,
            payer: std::sync::Arc::new(gvg_session::NoBudget),
        }
    }

    /// All arms must give just the `expected` items, and a chain's in order. An item is written `name: code`, where
    /// `code` is a part of the line that it cites.
    async fn check(&self, question_type: TaskType, subject: &str, expected: &[&str]) {
        for arm in [Arm::Grep, Arm::Graph, Arm::GraphInGrep] {
            self.check_arm(arm, question_type, subject, expected).await;
        }
    }

    async fn check_arm(&self, arm: Arm, question_type: TaskType, subject: &str, expected: &[&str]) {
        let outcome = Scripted.run(self.spec(arm, question_type, subject)).await;
        let mut items: Vec<(&str, String)> = answer(&outcome).lines().filter_map(|item| self.cited(item)).collect();
        let context = format!("{arm:?}, {question_type} of {subject}: {items:#?}");
        for item in expected {
            let (name, code) = item.split_once(": ").unwrap_or((item, ""));
            // A method's type is given only if it was seen.
            let is_named = |said: &str| {
                let (said, _) = gvg_lang::overloads::split_symbol(said);
                said.ends_with(name) || name.ends_with(&format!(".{said}"))
            };
            let found = items.iter().position(|(said, line)| is_named(said) && line.contains(code));
            assert!(found.is_some_and(|at| at == 0 || question_type != TaskType::Chain), "no `{item}`. {context}");
            items.remove(found.unwrap());
        }
        assert!(items.is_empty(), "too much. {context}");
        assert!(outcome.tool_calls.iter().all(|call| !call.is_error || call.tool != "grep"), "{context}");
    }

    /// What an item says before its place, and the line at that place.
    fn cited<'a>(&self, item: &'a str) -> Option<(&'a str, String)> {
        let (_, [said, path, number]) =
            regex::Regex::new(r"^(.*?) (\S+\.\w+):(\d+)").unwrap().captures(item)?.extract();
        let text = fs::read_to_string(self.root.path().join(path)).unwrap();
        Some((said, text.lines().nth(number.parse::<usize>().unwrap() - 1).unwrap().into()))
    }
}

/// The lines of the answer block.
fn answer(outcome: &Outcome) -> &str {
    match &outcome.ending {
        Ending::Answered(text) => text.strip_prefix("```answer\n").and_then(|it| it.strip_suffix("\n```")).unwrap(),
        ending => panic!("expected an answer, got {ending:?}"),
    }
}
