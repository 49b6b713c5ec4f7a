//! One run, as every reader hands it to the analysis.

use std::fmt;

use gvg_session::Kind;
use gvg_study::{AgentKind, Size};
use serde::Serialize;

#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub actor: Actor,
    pub repo: String,
    pub size: Size,
    pub question: String,
    pub kind: Kind,
    pub arm: String,
    pub rep: u64,
    /// Attempts that the infrastructure failed, the last one included.
    pub failed_attempts: usize,
    pub result: Result<Measures, Reason>,
}

/// What a finished run cost and achieved. A figure that the input lacks is `None`, never zero.
#[derive(Debug, Clone)]
pub(crate) struct Measures {
    /// In tokenEquiv.
    pub cost: u64,
    pub answer: Answer,
    pub model_calls: Option<u64>,
    pub first_call_prompt: Option<u64>,
    /// Also `None` in an arm that has no graph.
    pub called_graph: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Correct,
    Wrong,
    /// A limit stopped the run: it counts as wrong, and its cost is a lower bound.
    Censored,
}

impl Answer {
    pub fn graded(correct: bool) -> Self {
        if correct { Self::Correct } else { Self::Wrong }
    }
}

/// Why a run is in no comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    #[strum(to_string = "failed")]
    Error,
    #[strum(to_string = "invalid, not the arm that the plan describes")]
    Invalid,
    #[strum(to_string = "used another arm's tool")]
    Leaked,
    #[strum(to_string = "not run")]
    NotRun,
    #[strum(to_string = "without a run in the other arm")]
    Unpaired,
    #[strum(to_string = "no longer in the plan")]
    NotInPlan,
    #[strum(to_string = "by the plan's rule")]
    Excluded,
}

/// Who answers the questions: a model, through an agent where the input names one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Actor {
    pub model: String,
    pub agent: Option<String>,
    pub scripted: bool,
}

impl Actor {
    pub fn new(agent: Option<String>, model: String) -> Self {
        let scripted = agent.as_ref().unwrap_or(&model).eq_ignore_ascii_case(&AgentKind::Scripted.to_string());
        Self { model, agent, scripted }
    }

    pub fn of(agent: AgentKind, model: &str) -> Self {
        Self::new(Some(agent.to_string()), model.to_owned())
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.agent {
            Some(agent) if *agent != self.model => write!(f, "{} ({agent})", self.model),
            _ => f.write_str(&self.model),
        }
    }
}
