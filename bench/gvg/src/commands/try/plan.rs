//! From flags to the text of a plan that a person can go on editing.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use gvg_base::{FORMAT, Problem, Result};
use gvg_session::{AgentKind, Catalog, Kind};
use gvg_study::{ALLOWANCE_PER_EDIT, ALLOWANCE_PER_RUN, Design, Measure, Provider};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml_edit::Value;

use super::arms::{ArmFlags, Arms};

/// However many questions a sequential design has at hand, its usual budget is the allowance for so many.
const BUDGETED_QUESTIONS: usize = 32;

#[derive(clap::Args)]
#[command(next_help_heading = "Who answers, and at what cost")]
pub struct PlanFlags {
    /// The provider's name for a model [default: none; the scripted agent answers]
    #[arg(long)]
    model: Option<String>,
    /// builtin, scripted, copilot, claude-code, codex, opencode or gemini [default: builtin, with --model]
    #[arg(long, value_parser = named::<AgentKind>)]
    agent: Option<AgentKind>,
    /// anthropic, google, openai, openrouter, vllm, ollama or llama.cpp [default: by the agent or the model's name]
    #[arg(long, requires = "model", value_parser = provider)]
    provider: Option<String>,
    /// The provider's address, if it is not the usual one
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The variable that holds the provider's key, if it is not the usual one
    #[arg(long, value_name = "VARIABLE", requires = "model")]
    api_key_env: Option<String>,
    /// For an agent CLI: use its vendor's login, whose token is in this variable, and no provider
    #[arg(long, value_name = "VARIABLE", requires = "agent", conflicts_with_all = ["provider", "base_url", "api_key_env"])]
    login_env: Option<String>,
    #[command(flatten)]
    pub arms: ArmFlags,
    /// Runs of each question in each arm
    #[arg(long, value_name = "N", default_value = "1")]
    repetitions: NonZeroU32,
    /// The most to spend: tokenEquiv, money=N, runs=N or premium_requests=N [default: 100,000 tokenEquiv a run, or 500,000 with --edits; for 32 questions, or all of --per-type]
    #[arg(long, value_name = "[MEASURE=]N", value_parser = bound)]
    budget: Vec<(Measure, f64)>,
    /// Money for a million tokens [default: from gvg's table of models]
    #[arg(long, value_name = "INPUT,CACHE_READ,OUTPUT", requires = "model", value_parser = prices)]
    prices: Option<[f64; 3]>,
    /// What one run costs in Copilot's premium requests
    #[arg(long, value_name = "N", requires = "model")]
    premium_requests: Option<f64>,
}

impl PlanFlags {
    /// Checks the flags before the repository is read.
    pub fn check(&self) -> Result<Arms> {
        let has_money = self.budget.iter().any(|(measure, _)| *measure == Measure::Money);
        let is_listed = self.model.as_ref().is_some_and(|model| Catalog::get().model(model).is_some());
        if has_money && self.prices.is_none() && !is_listed {
            let remedy = "name a model of gvg's table in --model, or add --prices INPUT,CACHE_READ,OUTPUT, each for a \
                          million tokens";
            return Err(Problem::new("a budget of money needs prices", remedy));
        }
        self.model()?;
        self.arms.resolve()
    }

    pub fn has_model(&self) -> bool {
        self.model.is_some()
    }

    /// `tasks` has the kind of each task of the set, which is on `repo`.
    pub fn plan(
        &self,
        arms: &Arms,
        repo: &str,
        set: &str,
        tasks: &[Kind],
        design: Design,
        seed: u32,
    ) -> Result<String> {
        let mut sections = vec![vec![
            format!("format = {FORMAT}"),
            setting("title", format!("A first look at {repo}")),
            setting("questions", Value::from_iter([set])),
            setting("arms", Value::from_iter(arms.all.iter().map(|arm| &arm.name))) + "  # grep is the baseline",
            setting("repetitions", i64::from(self.repetitions.get())),
            setting("seed", i64::from(seed)),
        ]];
        let is_sequential = design == Design::Sequential;
        sections[0]
            .extend(is_sequential.then(|| setting("design", "sequential") + "  # it stops when it has a verdict"));
        sections.extend(arms.all.iter().filter(|arm| !arm.servers.is_empty()).map(|arm| {
            let servers = setting("servers", Value::from_iter(&arm.servers));
            vec![format!("[arm.{}]", arm.name), setting("mcp_config", &arms.mcp_config), servers]
        }));
        for arm in arms.all.iter().filter(|_| arms.trust_repo) {
            let table = |server| vec![format!("[arm.{}.server.{server}]", arm.name), setting("trust_repo", true)];
            sections.extend(arm.server_names().into_iter().map(table));
        }
        sections.push(self.model()?);
        let kinds = BTreeSet::from_iter(tasks.iter().copied());
        if is_sequential {
            // How many questions of a kind the repository happens to give says nothing of a team's work.
            let mix = Value::from_iter(kinds.iter().map(|kind| (kind.to_string(), 1_i64)));
            sections
                .push(vec!["[decision]".to_owned(), setting("mix", mix) + "  # the weight of each kind in the bill"]);
        } else {
            sections.extend(hypotheses(&kinds));
        }
        let allowance = match kinds.contains(&Kind::Edit) {
            true => tasks.len().min(BUDGETED_QUESTIONS) as u64 * ALLOWANCE_PER_EDIT,
            false => (if is_sequential { BUDGETED_QUESTIONS } else { tasks.len() }) as u64 * ALLOWANCE_PER_RUN,
        };
        sections.extend(self.budget(allowance * arms.all.len() as u64 * u64::from(self.repetitions.get())));
        Ok(Vec::from_iter(sections.iter().map(|lines| lines.join("\n") + "\n")).join("\n"))
    }

    fn model(&self) -> Result<Vec<String>> {
        let mut lines = vec!["[[model]]".to_owned()];
        let (model, agent) = match (&self.model, self.agent) {
            (None, None | Some(AgentKind::Scripted)) => {
                lines.extend([setting("name", "scripted"), setting("agent", "scripted")]);
                return Ok(lines);
            }
            (None, Some(agent)) => return Err(Problem::new(format!("`{agent}` needs a model"), "add --model")),
            (Some(_), Some(AgentKind::Scripted)) => {
                return Err(Problem::new("the scripted agent calls no model", "leave out --agent or --model"));
            }
            (Some(model), agent) => (model, agent.unwrap_or(AgentKind::Builtin)),
        };
        lines.extend([setting("name", model), setting("agent", agent.to_string())]);
        let is_routed = self.provider.is_some() || self.base_url.is_some() || self.api_key_env.is_some();
        let usual_login = (agent == AgentKind::Copilot && !is_routed).then_some("COPILOT_GITHUB_TOKEN");
        match self.login_env.as_deref().or(usual_login) {
            Some(variable) => lines.push(setting("cli.env", Value::from_iter([variable]))),
            None => lines.push(setting(
                "provider",
                self.provider.as_deref().map_or_else(|| usual_provider(agent, model, self.base_url.is_some()), Ok)?,
            )),
        }
        lines.extend(self.base_url.as_ref().map(|url| setting("base_url", url)));
        lines.extend(self.api_key_env.as_ref().map(|variable| setting("api_key_env", variable)));
        lines.extend(self.premium_requests.map(|requests| setting("premium_requests", requests)));
        let prices =
            self.prices.map(|prices| Value::from_iter(["input", "cache_read", "output"].into_iter().zip(prices)));
        lines.extend(prices.map(|prices| setting("prices", prices)));
        Ok(lines)
    }

    fn budget(&self, usual: u64) -> Option<Vec<String>> {
        let mut bounds = BTreeMap::from_iter(self.budget.iter().copied());
        // One run may cost any amount, so a number of runs does not bound the spending.
        if self.has_model() && bounds.keys().all(|measure| *measure == Measure::Runs) {
            bounds.insert(Measure::TokenEquiv, usual as f64);
        }
        let line = |(measure, most): (Measure, f64)| match measure {
            Measure::Runs | Measure::TokenEquiv => setting(&measure.to_string(), most as i64),
            Measure::Money | Measure::PremiumRequests => setting(&measure.to_string(), most),
        };
        (!bounds.is_empty()).then(|| ["[budget]".to_owned()].into_iter().chain(bounds.into_iter().map(line)).collect())
    }
}

fn hypotheses(kinds: &BTreeSet<Kind>) -> Vec<Vec<String>> {
    let claims = [(Kind::Structural, "below", "cheaper"), (Kind::Exact, "above", "more expensive")];
    let section = |(number, (kind, direction, claim))| {
        vec![
            "[[hypothesis]]".to_owned(),
            setting("id", format!("H{number}")),
            setting("claim", format!("Against grep, each other arm makes {kind} questions {claim}.")),
            format!("cells = {{ kinds = [\"{kind}\"] }}"),
            setting("metric", "cost"),
            setting("direction", direction),
            setting("threshold", 1.0),
        ]
    };
    (1..).zip(claims.into_iter().filter(|(kind, ..)| kinds.contains(kind))).map(section).collect()
}

fn setting(key: &str, value: impl Into<Value>) -> String {
    format!("{key} = {}", value.into())
}

/// Behind a `gateway`, an agent CLI can reach another vendor's model.
fn usual_provider(agent: AgentKind, model: &str, gateway: bool) -> Result<&'static str> {
    let by_name = match model.split('-').next().unwrap_or(model) {
        "claude" => Some("anthropic"),
        // These are open weights, which OpenAI does not serve.
        "gpt" if model.starts_with("gpt-oss") => None,
        "gemini" => Some("google"),
        "gpt" | "o1" | "o3" | "o4" => Some("openai"),
        _ => None,
    };
    let by_agent = match agent {
        AgentKind::ClaudeCode => Some("anthropic"),
        AgentKind::Codex => Some("openai"),
        AgentKind::Gemini => Some("google"),
        _ => None,
    };
    match (by_agent, by_name) {
        (Some(own), Some(other)) if own != other && !gateway => Err(Problem::new(
            format!("`{agent}` calls {own}, and `{model}` is a model of {other}"),
            "name one of its vendor's models, or a gateway with --base-url",
        )),
        (Some(provider), _) | (None, Some(provider)) => Ok(provider),
        (None, None) => Err(Problem::new(
            format!("the name `{model}` does not say who serves it"),
            "add --provider: anthropic, google, openai, openrouter, vllm, ollama or llama.cpp",
        )),
    }
}

/// Parses a value as it is written in a plan.
fn named<T: DeserializeOwned>(name: &str) -> std::result::Result<T, serde::de::value::Error> {
    T::deserialize(name.to_lowercase().into_deserializer())
}

fn provider(name: &str) -> std::result::Result<String, serde::de::value::Error> {
    named::<Provider>(name).map(|_| name.to_lowercase())
}

fn bound(text: &str) -> std::result::Result<(Measure, f64), &'static str> {
    let (name, amount) = text.split_once('=').unwrap_or(("token_equiv", text));
    let measure = Measure::ALL.into_iter().find(|measure| measure.to_string() == name.trim().replace('-', "_"));
    let measure = measure.ok_or("the measures are token_equiv, money, runs and premium_requests")?;
    let amount = amount.trim().replace('_', "").parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    let amount = amount.ok_or("write a positive number without a unit, as in 2_000_000 or money=5")?;
    if !text.contains('=') && amount < 1000.0 {
        return Err("a bare number counts tokens, and so few pay for no run; for dollars, write money=N");
    }
    Ok((measure, amount))
}

fn prices(text: &str) -> std::result::Result<[f64; 3], &'static str> {
    let prices: Option<Vec<f64>> = text.split(',').map(|price| price.trim().parse().ok()).collect();
    prices.and_then(|prices| prices.try_into().ok()).ok_or("write three numbers, as in 1,0.1,5")
}
