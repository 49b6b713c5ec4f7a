//! Plans: what will be run, and how it will be judged. `file` reads one, with one module for each section.
//!
//! A section has a `...Table` type, which holds the TOML as written with its positions, and a resolved type, which is
//! checked and has every default filled in. `run` and `cell` are the runs and comparisons that a plan asks for.

mod analysis;
mod arm;
mod budget;
mod cell;
mod cli;
mod connection;
mod context;
mod defaults;
mod editing;
mod env_file;
mod file;
mod hypothesis;
mod launch;
mod mcp_config;
mod mix;
mod model;
mod prices;
mod recipe;
mod run;
mod secrets;
mod server;
mod server_table;
mod subset;
mod template;
mod view;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use gvg_base::Digest;
use gvg_session::Limits;
use gvg_task::Task;
use serde::{Deserialize, Serialize};

pub use analysis::{Analysis, Decision, Design, Exclusion, Test};
pub use arm::{Arm, PREDEFINED_ARMS, ToolName};
pub use budget::{ALLOWANCE_PER_EDIT, ALLOWANCE_PER_RUN, Budget, Measure, Rates};
pub use cell::Cell;
pub use cli::Cli;
pub use connection::{Connection, Provider, ProviderEndpoint};
pub use context::{ContextConfig, Delivery, EmbeddingModel, Retrieval};
pub use defaults::Defaults;
pub use env_file::EnvFile;
pub use hypothesis::{Direction, Hypothesis, Metric};
pub use launch::Address;
pub use mcp_config::{ConfigServer, McpConfig};
pub use mix::Mix;
pub use model::Model;
pub use recipe::Recipe;
pub use run::Run;
pub use server::McpServer;
pub use template::Template;
pub use view::{Layer, View};

use gvg_sandbox::Repo;

#[derive(Debug, Clone)]
pub struct Plan {
    /// The file's name without `.toml`.
    pub name: String,
    pub path: PathBuf,
    pub title: Option<String>,
    pub hypotheses: Vec<Hypothesis>,
    pub tasks: Vec<Arc<dyn Task>>,
    pub models: Vec<Model>,
    /// Includes the baseline.
    pub arms: Vec<Arm>,
    pub baseline: String,
    pub limits: Limits,
    /// Present if the plan has editing tasks.
    pub edit_limits: Option<Limits>,
    /// How often one batch tries a run whose infrastructure fails.
    pub attempts: u32,
    /// The budget as written. [`Plan::ceiling`] is the one in force.
    pub budget: Budget,
    pub seed: u64,
    pub cache: CacheMode,
    pub analysis: Analysis,
    pub decision: Decision,
    pub design: Design,
    /// Without one, each verdict is at the mix of its own questions.
    pub mix: Option<Mix>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CacheMode {
    /// No run reads the provider's cache of another.
    #[default]
    Isolated,
    Shared,
}

impl Plan {
    /// The sizes and kinds of which `model` has questions.
    pub fn strata(&self, model: &Model) -> BTreeSet<(gvg_sandbox::Size, gvg_session::Kind)> {
        self.tasks_of(model).map(|task| (task.repo().size, task.kind())).collect()
    }

    /// Every comparison, in order.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = BTreeSet::new();
        for model in &self.models {
            for (size, kind) in self.strata(model) {
                cells.extend(self.arms.iter().filter(|arm| arm.name != self.baseline).map(|arm| Cell {
                    agent: model.agent(),
                    model: model.name.clone(),
                    size,
                    kind,
                    arm: arm.name.clone(),
                }));
            }
        }
        cells.into_iter().collect()
    }

    /// The cells that are tested, and over which Holm's correction runs.
    pub fn family(&self) -> Vec<Cell> {
        self.cells().into_iter().filter(|cell| !self.analysis.descriptive.contains(cell)).collect()
    }

    pub fn tasks_of<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = &'a dyn Task> {
        self.tasks.iter().map(Arc::as_ref).filter(|task| model.tasks.contains(task.id()))
    }

    pub fn is_sequential(&self) -> bool {
        self.design == Design::Sequential
    }

    /// The tasks of `model` as a sequential design draws them. Only the seed and their ids bear on the order.
    pub fn in_drawn_order<'a>(&'a self, model: &'a Model) -> Vec<&'a dyn Task> {
        let mut tasks = Vec::from_iter(self.tasks_of(model));
        tasks.sort_by_cached_key(|task| Digest::of(&(self.seed, task.id())).as_str().to_owned());
        tasks
    }

    pub fn tasks_in<'a>(&'a self, cell: &'a Cell) -> impl Iterator<Item = &'a dyn Task> {
        let asked = self.model(&cell.model).into_iter().flat_map(|model| self.tasks_of(model));
        asked.filter(|task| (task.repo().size, task.kind()) == (cell.size, cell.kind))
    }

    /// Pairs of tasks that ask one model the same on one repository. The statistical tests would count both.
    pub fn repeated_tasks(&self) -> Vec<[&dyn Task; 2]> {
        let mut repeated = BTreeMap::new();
        for model in &self.models {
            let (mut by_prompt, mut by_topic) = (HashMap::new(), HashMap::new());
            for task in self.tasks_of(model) {
                let repo = &task.repo().name;
                let same_prompt =
                    *by_prompt.entry((repo, task.pin().short().to_owned(), task.prompt())).or_insert(task);
                let same_topic = task.topic().map(|it| *by_topic.entry((repo, it)).or_insert(task));
                // Within one set, an author may ask two things about one subject.
                let same_topic = same_topic.filter(|first| first.place().file != task.place().file);
                let first = same_topic.unwrap_or(same_prompt);
                repeated.extend((first.id() != task.id()).then_some((task.id(), [first, task])));
            }
        }
        repeated.into_values().collect()
    }

    pub fn model(&self, name: &str) -> Option<&Model> {
        self.models.iter().find(|model| model.name == name)
    }

    pub fn arm(&self, name: &str) -> Option<&Arm> {
        self.arms.iter().find(|arm| arm.name == name)
    }

    /// Every run that the plan asks for. The order in which they are made is the driver's.
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        self.models.iter().flat_map(move |model| {
            self.tasks_of(model).flat_map(move |task| {
                (1..=model.repetitions).flat_map(move |repetition| {
                    self.arms.iter().map(move |arm| Run { plan: self, model, task, arm, repetition })
                })
            })
        })
    }

    /// The repositories that `models` are asked about, by name.
    pub fn repos<'a>(&'a self, models: &'a [Model]) -> Vec<&'a Repo> {
        let asked = models.iter().flat_map(|model| self.tasks_of(model));
        let mut repos: Vec<_> = asked.map(|task| task.repo()).collect();
        repos.sort_by_key(|repo| &repo.name);
        repos.dedup();
        repos
    }
}
