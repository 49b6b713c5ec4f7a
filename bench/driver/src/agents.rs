//! From a plan's models to agents that are ready to run.

use std::collections::HashMap;
use std::sync::Arc;

use gvg_agent::{
    Agent, Api, Builtin, Cli, CliSettings, Dialect, Endpoint, Extras, Product, Program, Route, Scripted, Whereabouts,
};
use gvg_study::{AgentKind, Cache, Connection, Model, Provider, Result};

/// For a provider that wants no key, from a CLI that will not start without one.
const NO_KEY: &str = "no-key-is-needed";

pub struct Agents(HashMap<String, Arc<dyn Agent>>);

impl Agents {
    /// Reads each model's variables from the environment, and finds its CLI. Nothing is sent yet.
    pub fn new(models: &[Model]) -> Result<Self> {
        models.iter().map(|model| Ok((model.name.clone(), agent(model)?))).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn of(&self, model: &Model) -> Arc<dyn Agent> {
        Arc::clone(&self.0[&model.name])
    }
}

/// The version of the CLI of `model`. There is none if it is not installed, which only making runs requires.
pub(crate) async fn cli_version(model: &Model) -> Result<Option<String>> {
    let Some(Ok(program)) = model.cli.as_ref().map(|cli| program(model, cli)) else { return Ok(None) };
    let version = program.version().await;
    version
        .map(Some)
        .map_err(|error| model.place.problem(format!("model `{}`: {error}", model.name), "install it again"))
}

fn agent(model: &Model) -> Result<Arc<dyn Agent>> {
    Ok(match (&model.cli, &model.connection) {
        (Some(cli), _) => Arc::new(Cli { program: program(model, cli)?, settings: settings(model, cli)? }),
        (None, Some(connection)) => Arc::new(Builtin::new(endpoint(model, connection)?).map_err(|error| {
            model.place.problem(format!("model `{}`: {error}", model.name), "correct that, and run again")
        })?),
        (None, None) => Arc::new(Scripted::default()),
    })
}

fn endpoint(model: &Model, connection: &Connection) -> Result<Endpoint> {
    Ok(Endpoint {
        dialect: if connection.provider == Provider::Anthropic { Dialect::Anthropic } else { Dialect::OpenAi },
        base_url: connection.base_url.clone(),
        api_key: connection.api_key_env.as_ref().map(|name| variable(model, "its key in ", name)).transpose()?,
        model: connection.id.clone(),
        max_output_tokens: connection.max_output_tokens,
        temperature: connection.temperature,
        extra_body: connection.extra_body.clone(),
    })
}

fn program(model: &Model, cli: &gvg_study::Cli) -> Result<Program> {
    let (product, package) = match cli.agent {
        AgentKind::Copilot => (Product::Copilot, "@github/copilot"),
        AgentKind::ClaudeCode => (Product::ClaudeCode, "@anthropic-ai/claude-code"),
        other => return Err(model.place.problem(format!("gvg has no adapter for `{other}`"), "choose another agent")),
    };
    let cache = Cache::locate()?.folder().join("clis").join(cli.agent.to_string());
    Program::find(Whereabouts { product, program: cli.program.clone(), cache }).map_err(|error| {
        let remedy = format!("`npm install --global {package}`, or give its path in `cli.program`");
        model.place.problem(format!("model `{}`: {error}", model.name), remedy)
    })
}

fn settings(model: &Model, cli: &gvg_study::Cli) -> Result<CliSettings> {
    let route = |route: &gvg_study::Route| -> Result<Route> {
        let api = match route.provider {
            Provider::Anthropic => Api::Anthropic,
            Provider::Google => Api::Gemini,
            _ if cli.responses => Api::OpenAiResponses,
            _ => Api::OpenAiChat,
        };
        let key = route.api_key_env.as_ref().map(|name| variable(model, "its key in ", name)).transpose()?;
        Ok(Route { api, base_url: route.base_url.clone(), key: key.as_deref().map_or(NO_KEY, str::trim).to_owned() })
    };
    Ok(CliSettings {
        model: cli.id.clone(),
        route: cli.route.as_ref().map(route).transpose()?,
        env: cli.env.iter().map(|name| Ok((name.clone(), variable(model, "", name)?))).collect::<Result<_>>()?,
        args: cli.args.clone(),
        extras: Extras { other_tools: cli.other_tools, deferred_tools: cli.deferred_tools },
    })
}

fn variable(model: &Model, purpose: &str, name: &str) -> Result<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty()).ok_or_else(|| {
        let cause = format!("model `{}` needs {purpose}{name}, which is not set", model.name);
        model.place.problem(cause, format!("export {name}, or run another model with --model"))
    })
}
