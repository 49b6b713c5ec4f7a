//! From a plan's models to agents that are ready to run.

use std::collections::HashMap;
use std::sync::Arc;

use gvg_agent::{Agent, Builtin, Dialect, Endpoint, Scripted};
use gvg_study::{Connection, Model, Provider, Result};

pub struct Agents(HashMap<String, Arc<dyn Agent>>);

impl Agents {
    /// Reads each model's key from the environment. Nothing is sent yet.
    pub fn new(models: &[Model]) -> Result<Self> {
        let agent = |model: &Model| -> Result<Arc<dyn Agent>> {
            let Some(connection) = &model.connection else { return Ok(Arc::new(Scripted::default())) };
            let agent = Builtin::new(endpoint(model, connection)?).map_err(|error| {
                model.place.problem(format!("model `{}`: {error}", model.name), "correct that, and run again")
            })?;
            Ok(Arc::new(agent))
        };
        models.iter().map(|model| Ok((model.name.clone(), agent(model)?))).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn of(&self, model: &Model) -> Arc<dyn Agent> {
        Arc::clone(&self.0[&model.name])
    }
}

fn endpoint(model: &Model, connection: &Connection) -> Result<Endpoint> {
    let key = |variable: &String| -> Result<String> {
        std::env::var(variable).ok().filter(|key| !key.trim().is_empty()).ok_or_else(|| {
            let cause = format!("model `{}` needs its key in {variable}, which is not set", model.name);
            model.place.problem(cause, format!("export {variable}, or run another model with --model"))
        })
    };
    Ok(Endpoint {
        dialect: if connection.provider == Provider::Anthropic { Dialect::Anthropic } else { Dialect::OpenAi },
        base_url: connection.base_url.clone(),
        api_key: connection.api_key_env.as_ref().map(key).transpose()?,
        model: connection.id.clone(),
        max_output_tokens: connection.max_output_tokens,
        temperature: connection.temperature,
        extra_body: connection.extra_body.clone(),
    })
}
