//! Recipes: how to run a known context server. They are data, in `recipes.toml`.
//!
//! Like the graph's own routing rule, a recipe is part of what a session sees, and not of a run's setup.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gvg_base::{Problem, Result};
use serde::Deserialize;

use super::launch::{Address, Launch, Settings};
use super::template::Template;

static RECIPES: LazyLock<BTreeMap<String, Recipe>> =
    LazyLock::new(|| toml::from_str(include_str!("recipes.toml")).expect("the recipes are valid"));

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Recipe {
    /// The shell command that installs the tested version.
    install: String,
    /// The program's name.
    pub command: String,
    /// The arguments that make the program a server. A user's server is known by these and by the program.
    serve: Vec<Template>,
    /// These follow `serve`, unless the user has written the server's arguments.
    usual_options: Vec<Template>,
    /// These come last, so they override the user's.
    options: Vec<Template>,
    /// The user's arguments that would defeat `options`.
    dropped_options: Vec<Template>,
    pub(super) excluded_tools: Vec<String>,
    /// The arguments that make the program index the repository.
    index: Vec<Template>,
    /// By language. Those of the repository's main languages, and of its questions', follow `index`.
    index_options: BTreeMap<String, Vec<String>>,
    /// These are removed from an arm's copy before it is indexed.
    pub removed_files: Vec<PathBuf>,
    /// If present, the server runs the repository's code for each other language of `index_options`.
    languages_without_a_build: Option<Vec<String>>,
    env: Settings,
    /// The folders of its index and its logs, below the tree or the home. What changes there is no note.
    state_folders: Vec<PathBuf>,
    /// Whether only one server at a time can use an index.
    pub(super) locks_index: bool,
    /// Whether it needs the network when it first runs.
    pub(super) downloads: bool,
    /// Programs that it looks for in `PATH`, which a sandbox has to show it.
    pub helpers: Vec<String>,
    /// For the system prompt: when to use the server.
    pub routing: String,
}

impl Recipe {
    pub fn named(name: &str) -> Option<&'static Self> {
        RECIPES.get(name)
    }

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        RECIPES.keys().map(String::as_str)
    }

    pub fn check_installed(&self, server: &str, program: &Path) -> Result<()> {
        let cause = format!("server `{server}` needs the program `{}`, which is not installed", self.command);
        gvg_sandbox::locate(program).map(drop).ok_or_else(|| Problem::new(cause, format!("`{}`", self.install)))
    }

    /// The recipe of the program that `address` starts, directly or through a runner such as `npx` or `uvx`.
    pub(super) fn recognize(address: &Address) -> Option<&'static Self> {
        let words = address.words();
        // In a container, the paths that a recipe passes would mean nothing.
        words.first().filter(|first| !["docker", "podman"].contains(&first.program_name()))?;
        RECIPES.values().find(|recipe| {
            let (program, rest) = recipe.split(&words);
            program.last().is_some_and(|last| last.program_name() == recipe.command)
                && recipe.serve.iter().all(|word| rest.contains(word))
        })
    }

    /// The words that start the program, and its arguments from `serve` on.
    fn split<'a>(&self, words: &'a [Template]) -> (&'a [Template], &'a [Template]) {
        words.split_at(words.iter().skip(1).position(|word| *word == self.serve[0]).map_or(words.len(), |at| at + 1))
    }

    /// Completes `launch`, which starts the recipe's program, and returns the indexing command.
    pub(super) fn apply(&self, launch: &mut Launch) -> Vec<Template> {
        let words = launch.address.words();
        let (program, written) = self.split(&words);
        let mut args = program[1..].to_vec();
        if written.is_empty() {
            args.extend(self.serve.iter().chain(&self.usual_options).cloned());
        }
        args.extend(written.iter().filter(|word| !self.dropped_options.contains(word)).chain(&self.options).cloned());
        launch.address = Address::Command { command: program[0].clone(), args };
        launch.env.extend(self.env.clone());
        [program, &self.index].concat()
    }

    /// One of `languages` for which the server would run the repository's code.
    pub fn language_that_it_builds<'a>(&self, languages: &[&'a str]) -> Option<&'a str> {
        let safe = self.languages_without_a_build.as_ref()?;
        languages.iter().copied().find(|it| self.index_options.contains_key(*it) && !safe.iter().any(|safe| safe == it))
    }

    /// Whether `file`, from the tree or the home on, is a part of the server's index or logs.
    pub fn is_state(&self, file: &Path) -> bool {
        self.state_folders.iter().any(|folder| file.starts_with(folder))
    }

    /// What follows the indexing command, if it is to cover `languages`.
    pub fn index_options(&self, languages: &[&str]) -> Vec<String> {
        let mut options = Vec::new();
        for own in languages.iter().filter_map(|language| self.index_options.get(*language)) {
            options.extend((!options.contains(&own)).then_some(own));
        }
        options.into_iter().flatten().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(line: &str) -> Launch {
        let mut words = line.split(' ').map(|word| Template(word.to_owned()));
        Launch::of(Address::Command { command: words.next().unwrap(), args: words.collect() })
    }

    fn line(words: &[Template]) -> String {
        Vec::from_iter(words.iter().map(|word| &*word.0)).join(" ")
    }

    #[test]
    fn a_server_is_known_by_its_program_however_that_is_started() {
        for (written, index) in [
            ("codegraph serve --mcp", Some("codegraph init")),
            ("/opt/bin/codegraph serve --path . --mcp", Some("/opt/bin/codegraph init")),
            ("npx -y @colbymchenry/codegraph@1.6.1 serve --mcp", Some("npx -y @colbymchenry/codegraph@1.6.1 init")),
            ("uvx --from serena-agent serena start-mcp-server", Some("uvx --from serena-agent serena project index")),
            ("codegraph serve", None),
            ("other serve --mcp codegraph", None),
            ("docker run -i image serena start-mcp-server", None),
        ] {
            let mut launch = launch(written);
            let found = Recipe::recognize(&launch.address).map(|recipe| line(&recipe.apply(&mut launch)));
            assert_eq!(found, index.map(|index| format!("{index} ${{GVG_REPO}}")), "{written}");
        }
    }

    #[test]
    fn the_users_options_stay_unless_they_name_another_project() {
        let serena = Recipe::named("serena").unwrap();
        for (written, start) in [
            ("serena", "serena start-mcp-server --context ide --project ${GVG_REPO} "),
            (
                "serena start-mcp-server --project-from-cwd --context codex",
                "serena start-mcp-server --context codex --project ${GVG_REPO} ",
            ),
        ] {
            let mut launch = launch(written);
            serena.apply(&mut launch);
            assert!(line(&launch.address.words()).starts_with(start), "{written}");
        }
        assert_eq!(
            serena.index_options(&["TypeScript", "shell", "Go", "JavaScript"]),
            ["--ls", "typescript", "--ls", "go"]
        );
    }

    #[test]
    fn every_recipe_is_whole() {
        for (name, recipe) in RECIPES.iter() {
            let texts = [&recipe.install, &recipe.command, &recipe.routing];
            assert!(
                texts.iter().all(|text| !text.is_empty()) && !recipe.serve.is_empty() && !recipe.index.is_empty(),
                "{name}"
            );
        }
    }
}
