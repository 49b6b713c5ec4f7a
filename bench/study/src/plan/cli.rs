//! How a model is driven through an agent CLI.

use std::path::PathBuf;

use gvg_base::document::{Document, Text};
use gvg_base::{Problem, Result};
use gvg_session::{AgentKind, Api};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::connection::{Provider, ProviderEndpoint, variable_name};
use super::secrets::literal_secrets_in;
use super::template::Template;

/// Variables that would point a CLI to the user's own configuration.
const OWN_VARIABLES: [&str; 9] = [
    "HOME",
    "TMPDIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "OPENCODE_CONFIG_DIR",
];

/// The serialized fields are part of a run's setup. The program's path is not; its version is recorded separately.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Cli {
    pub agent: AgentKind,
    /// The CLI's name for the model.
    pub id: String,
    /// Absent for a vendor's login.
    #[serde(flatten)]
    pub endpoint: Option<ProviderEndpoint>,
    /// Stands in the setup of finished runs. The API in use is the endpoint's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    responses: bool,
    #[serde(skip)]
    pub program: Option<PathBuf>,
    /// The names of the environment variables that the CLI gets.
    pub env: Vec<String>,
    pub args: Vec<String>,
    /// Whether it has its usual tools on questions, in the sandbox. By default it has them wherever it can.
    #[serde(skip_serializing_if = "is_off")]
    pub other_tools: Option<bool>,
    /// The container image for `other_tools` on questions. An editing task has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Whether the CLI has the host's network in the sandbox.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub network: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deferred_tools: bool,
    /// Whether gvg's file tools take the place of the CLI's in every arm. The default follows from the plan's arms.
    #[serde(skip_serializing_if = "is_off")]
    pub served_file_tools: Option<bool>,
}

fn is_off(setting: &Option<bool>) -> bool {
    *setting != Some(true)
}

impl Cli {
    /// Checks that the CLI can work in the sandbox. A problem has no place, and its cause no subject.
    pub fn check_for_sandbox(&self) -> Result<()> {
        if !cfg!(target_os = "linux") {
            let cause = "would run in the sandbox, which an agent CLI can do only on Linux";
            return Err(Problem::new(cause, "run gvg on Linux, or use the built-in agent"));
        }
        if self.endpoint.is_none() && !self.network {
            let cause =
                "uses its vendor's login, which needs the network, and would run in the sandbox, which has none";
            let remedy = "give it a `provider`; or set `cli.network = true`, though its shell can then fetch later \
                          versions of the code and read the login's token";
            return Err(Problem::new(cause, remedy));
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CliTable {
    program: Option<Text>,
    env: Vec<Text>,
    args: Vec<String>,
    responses: Option<Spanned<bool>>,
    other_tools: Option<bool>,
    image: Option<Text>,
    network: bool,
    deferred_tools: Option<Spanned<bool>>,
    served_file_tools: Option<bool>,
}

impl CliTable {
    /// `name` is the model's name, where errors about the whole table are reported.
    pub fn resolve(
        &self,
        document: &Document,
        name: &Text,
        agent: AgentKind,
        id: String,
        mut endpoint: Option<ProviderEndpoint>,
    ) -> Result<Cli> {
        let provider = endpoint.as_ref().map(|endpoint| endpoint.provider);
        if let Some(remedy) = provider.and_then(|provider| api_mismatch(agent, provider)) {
            return Err(document.problem(name.span(), format!("`{agent}` cannot talk to this provider"), remedy));
        }
        if endpoint.is_none() && self.env.is_empty() {
            let cause = format!("`{agent}` cannot reach its model, because gvg does not give it your own login");
            let remedy = "add `provider`, or name a token's variable in `cli.env`";
            return Err(document.problem(name.span(), cause, remedy));
        }
        let has_choice = provider.is_some_and(Provider::speaks_openai) && agent != AgentKind::Codex;
        if let Some(responses) = self.responses.as_ref().filter(|_| !has_choice) {
            let cause = "`responses` has no effect with this agent and provider";
            return Err(document.problem(responses.span(), cause, "remove this line"));
        }
        let never_defers = matches!(agent, AgentKind::Opencode | AgentKind::Gemini);
        if let Some(deferred) = self.deferred_tools.as_ref().filter(|deferred| never_defers && *deferred.get_ref()) {
            let cause = format!("`{agent}` never defers tools, so this has no effect");
            return Err(document.problem(deferred.span(), cause, "remove this line"));
        }
        if let Some(image) = self.image.as_ref().filter(|_| self.other_tools == Some(false)) {
            let cause = "`image` has no effect without `other_tools`, since an editing task has its own";
            return Err(document.problem(image.span(), cause, "remove this line"));
        }
        // These agents use the Responses API with OpenAI by default.
        let usually_responses =
            agent == AgentKind::Codex || (agent, provider) == (AgentKind::Opencode, Some(Provider::OpenAi));
        if let Some(endpoint) = &mut endpoint {
            endpoint.api = self.api(document, name, agent, endpoint, usually_responses)?;
        }
        if let Some(variable) = self.env.iter().find(|name| OWN_VARIABLES.contains(&name.get_ref().as_str())) {
            let cause = format!("each session has a {} of its own", variable.get_ref());
            return Err(document.problem(variable.span(), cause, "remove it, and pass a login as a token's variable"));
        }
        if has_secret(&self.args) {
            let cause = "`cli.args` has a key, token or password written out, which the seal would publish";
            return Err(document.problem(name.span(), cause, "put it in a variable, and name that in `cli.env`"));
        }
        // A path is relative to the plan, and a bare name is looked for in PATH.
        let locate = |program: String| {
            if program.contains('/') { document.path.with_file_name("").join(program) } else { program.into() }
        };
        Ok(Cli {
            agent,
            id,
            endpoint,
            responses: self.responses.as_ref().map_or(usually_responses, |responses| *responses.get_ref()),
            program: document.optional("program", &self.program)?.map(locate),
            env: self.env.iter().map(|name| variable_name(document, "env", name)).collect::<Result<_>>()?,
            args: self.args.clone(),
            other_tools: self.other_tools.or(self.image.as_ref().map(|_| true)),
            served_file_tools: self.served_file_tools,
            image: document.optional("image", &self.image)?,
            network: self.network,
            deferred_tools: self.deferred_tools.as_ref().is_some_and(|deferred| *deferred.get_ref()),
        })
    }

    fn api(
        &self,
        document: &Document,
        name: &Text,
        agent: AgentKind,
        endpoint: &ProviderEndpoint,
        usually_responses: bool,
    ) -> Result<Api> {
        match (endpoint.named_api, &self.responses) {
            (Some(_), Some(responses)) => {
                Err(document.problem(responses.span(), "`api` and `responses` both choose the API", "remove this line"))
            }
            (Some(Api::Anthropic), _) if endpoint.provider.speaks_openai() => {
                let cause = format!("`{agent}` does not speak the Messages API to this provider");
                Err(document.problem(name.span(), cause, "write `provider = \"anthropic\"`, with its `base_url`"))
            }
            (Some(Api::OpenAiChat), _) if agent == AgentKind::Codex => {
                Err(document.problem(name.span(), "`codex` speaks only the Responses API", "remove `api`"))
            }
            (None, Some(responses)) if !*responses.get_ref() => Ok(Api::OpenAiChat),
            (None, responses) if responses.is_some() || usually_responses => Ok(Api::OpenAiResponses),
            _ => Ok(endpoint.api),
        }
    }
}

/// An argument may also be JSON or TOML, as for a CLI's settings.
fn has_secret(args: &[String]) -> bool {
    let settings = args.iter().flat_map(|arg| arg.split(['{', '}', ',']));
    let words = settings.map(|setting| Template(setting.replace(['"', '\''], "").replace(" =", "=")));
    !literal_secrets_in(&Vec::from_iter(words)).is_empty()
}

/// The remedy, if `agent` does not speak the API of `provider`.
fn api_mismatch(agent: AgentKind, provider: Provider) -> Option<&'static str> {
    match agent {
        AgentKind::ClaudeCode if provider != Provider::Anthropic => {
            Some("write `provider = \"anthropic\"`, with the `base_url` of any server that speaks that API")
        }
        AgentKind::Gemini if provider != Provider::Google => Some("write `provider = \"google\"`"),
        AgentKind::Codex if !provider.speaks_openai() => Some("choose a provider that serves OpenAI's Responses API"),
        AgentKind::Copilot if provider == Provider::Google => Some("choose one with OpenAI's or Anthropic's API"),
        _ => None,
    }
}
