//! From a plan's models to agents that are ready to run.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use gvg_agent::{
    Agent, Builtin, Cli, CliEndpoint, CliSettings, Endpoint, EndpointError, Extras, Gateway, Package, Program,
    ProgramError,
};
use gvg_base::{Problem, Result};
use gvg_sandbox::{Cache, Isolation, IsolationSettings};
use gvg_scripted::Scripted;
use gvg_study::{Connection, Model, Plan, ProviderEndpoint, Study, Template};

use crate::Redactor;

pub struct Agents(HashMap<String, Arc<dyn Agent>>);

impl Agents {
    /// Reads each model's variables from the environment, and finds its CLI. Nothing is sent yet.
    pub fn new(study: &Study, plan: &Plan, models: &[Model]) -> Result<Self> {
        let named = |model: &Model| Ok((model.name.clone(), agent(model, isolation(study, plan, model)?)?));
        models.iter().map(named).collect::<Result<_>>().map(Self)
    }

    /// All the problems that `new` could fail with, not only the first.
    pub fn problems(study: &Study, plan: &Plan) -> Vec<Problem> {
        let of_model = |model: &Model| match &model.cli {
            Some(cli) => {
                [program(model, cli).err(), settings(model, cli, None).err(), isolation(study, plan, model).err()]
            }
            None => [agent(model, None).err(), None, None],
        };
        plan.models.iter().flat_map(of_model).flatten().collect()
    }

    pub(crate) fn of(&self, model: &Model) -> Arc<dyn Agent> {
        Arc::clone(&self.0[&model.name])
    }
}

/// A model's CLI, as it is installed.
pub struct InstalledCli {
    pub model: String,
    pub package: Package,
    pub version: String,
}

impl InstalledCli {
    /// `None` if the CLI is not installed. That is an error only when runs are made.
    pub(crate) async fn of(model: &Model, redactor: &Redactor) -> Result<Option<Self>> {
        let Some(cli) = &model.cli else { return Ok(None) };
        let Ok(program) = program(model, cli) else { return Ok(None) };
        let version = program.version().await.map_err(|error| {
            model.place.problem(redactor.text(&format!("model `{}`: {error}", model.name)), "install it again")
        })?;
        Ok(Some(Self { model: model.name.clone(), package: Package::of(cli.agent), version }))
    }
}

/// What a model's CLI has on questions. An editing task brings its own sandbox, and with it the usual tools.
pub enum CliTools {
    /// Its shell and all else, in this sandbox.
    Usual(Box<Isolation>),
    /// Only those that read and search files. There is a `reason` unless the plan calls for that.
    FilesOnly { reason: Option<Problem> },
}

impl CliTools {
    pub fn of(study: &Study, plan: &Plan, model: &Model) -> Result<Self> {
        let as_planned = Ok(Self::FilesOnly { reason: None });
        let Some(cli) = &model.cli else { return as_planned };
        let in_plan =
            |Problem { cause, remedy, .. }| model.place.problem(format!("model `{}` {cause}", model.name), remedy);
        if cli.other_tools == Some(true) || plan.tasks_of(model).any(|task| task.as_edit().is_some()) {
            cli.check_for_sandbox().map_err(in_plan)?;
        }
        // A shell would give an arm the file tools that it is meant to lack.
        let may_have_shell = plan.arms.iter().all(|arm| arm.has_all_file_tools() || arm.is_closed_book());
        let has_questions = plan.tasks_of(model).any(|task| task.as_edit().is_none());
        if !cli.other_tools.unwrap_or(may_have_shell && has_questions) {
            return as_planned;
        }
        let checkouts = study.checkouts()?;
        let hidden = checkouts.users_folders(plan.repos(&plan.models));
        let settings = IsolationSettings { image: cli.image.clone(), hidden, ..IsolationSettings::default() };
        let setting = if cli.other_tools.is_some() { "has `cli.other_tools`" } else { "cannot have its usual tools" };
        let isolate = |()| {
            Isolation::new(settings, &checkouts.cache).map_err(|problem| {
                let cause = format!("{setting}: {}", problem.cause);
                Problem::new(cause, problem.remedy.replace("--image", "cli.image"))
            })
        };
        match cli.check_for_sandbox().and_then(isolate).map_err(in_plan) {
            Ok(isolation) => Ok(Self::Usual(Box::new(isolation))),
            Err(problem) if cli.other_tools.is_some() => Err(problem),
            Err(problem) => Ok(Self::FilesOnly { reason: Some(problem) }),
        }
    }

    /// The models whose runs will have the usual tools. A plan that demands them makes no run without.
    pub fn models_with_usual<'a>(study: &Study, plan: &'a Plan) -> Vec<&'a Model> {
        plan.models.iter().filter(|model| !matches!(Self::of(study, plan, model), Ok(Self::FilesOnly { .. }))).collect()
    }
}

fn isolation(study: &Study, plan: &Plan, model: &Model) -> Result<Option<Isolation>> {
    Ok(match CliTools::of(study, plan, model)? {
        CliTools::Usual(isolation) => Some(*isolation),
        CliTools::FilesOnly { .. } => None,
    })
}

fn agent(model: &Model, isolation: Option<Isolation>) -> Result<Arc<dyn Agent>> {
    Ok(match (&model.cli, &model.connection) {
        (Some(cli), _) => Arc::new(Cli { program: program(model, cli)?, settings: settings(model, cli, isolation)? }),
        (None, Some(connection)) => {
            Arc::new(Builtin::new(endpoint(model, connection)?).map_err(|error| unusable(model, error))?)
        }
        (None, None) => Arc::new(Scripted),
    })
}

fn endpoint(model: &Model, connection: &Connection) -> Result<Endpoint> {
    Ok(Endpoint {
        api: connection.endpoint.api,
        base_url: connection.endpoint.base_url.clone(),
        api_key: key(model, &connection.endpoint)?,
        gateway: gateway(model, &connection.endpoint)?,
        model: connection.id.clone(),
        max_output_tokens: connection.max_output_tokens,
        temperature: connection.temperature,
        extra_body: connection.extra_body.clone(),
    })
}

fn program(model: &Model, cli: &gvg_study::Cli) -> Result<Program> {
    let cache = Cache::locate()?.agent_clis().join(cli.agent.to_string());
    Program::find(cli.agent, cli.program.clone(), cache).map_err(|error| {
        let Package { name, tested, .. } = Package::of(cli.agent);
        let remedy = match error {
            ProgramError::Prerequisite(_) => "install it".to_owned(),
            _ => format!("`npm install --global {name}@{tested}`, or give its path in `cli.program`"),
        };
        model.place.problem(format!("model `{}`: {}", model.name, Redactor::of_home().text(&error.to_string())), remedy)
    })
}

fn settings(model: &Model, cli: &gvg_study::Cli, isolation: Option<Isolation>) -> Result<CliSettings> {
    let resolve = |endpoint: &ProviderEndpoint| -> Result<CliEndpoint> {
        Ok(CliEndpoint {
            api: endpoint.api,
            base_url: endpoint.base_url.clone(),
            key: key(model, endpoint)?.map(|key| key.trim().to_owned()),
            gateway: gateway(model, endpoint)?,
        })
    };
    Ok(CliSettings {
        model: cli.id.clone(),
        endpoint: cli.endpoint.as_ref().map(resolve).transpose()?,
        env: cli.env.iter().map(|name| Ok((name.clone(), variable(model, "", name)?))).collect::<Result<_>>()?,
        args: cli.args.clone(),
        extras: Extras {
            network: cli.network,
            deferred_tools: cli.deferred_tools,
            served_file_tools: cli.served_file_tools == Some(true),
        },
        isolation,
    })
}

fn key(model: &Model, endpoint: &ProviderEndpoint) -> Result<Option<String>> {
    endpoint.api_key_env.as_ref().map(|name| variable(model, "its key in ", name)).transpose()
}

/// Each value that comes from the environment is a secret.
fn gateway(model: &Model, endpoint: &ProviderEndpoint) -> Result<Gateway> {
    let mut secrets = endpoint.values_to_hide();
    let mut fill = |templates: &BTreeMap<String, Template>| -> Result<BTreeMap<String, String>> {
        let filled = templates.iter().map(|(name, template)| {
            let value = template.fill(|name| {
                let value = variable(model, "", name).ok()?.trim().to_owned();
                secrets.push(value.clone());
                Some(value)
            });
            Ok((name.clone(), value.map_err(|name| unset(model, "", name))?))
        });
        filled.collect()
    };
    let (headers, query) = (fill(&endpoint.headers)?, fill(&endpoint.query)?);
    Gateway::new(headers, query, secrets).map_err(|error| unusable(model, error))
}

fn variable(model: &Model, purpose: &str, name: &str) -> Result<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty()).ok_or_else(|| unset(model, purpose, name))
}

fn unset(model: &Model, purpose: &str, name: &str) -> Problem {
    let cause = format!("model `{}` needs {purpose}{name}, which is not set", model.name);
    model.place.problem(cause, format!("export {name}, or run another model with --model"))
}

fn unusable(model: &Model, error: EndpointError) -> Problem {
    model.place.problem(format!("model `{}`: {error}", model.name), "correct that, and run again")
}
