//! One server of a configuration, under the keys of any client.

use std::collections::BTreeMap;

use gvg_base::{Digest, mistyped};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::ConfigSettings;
use super::placeholders::Placeholders;
use crate::plan::launch::{Address, Launch, Settings};
use crate::plan::template::Template;

const URL: [&str; 3] = ["url", "httpUrl", "serverUrl"];
const ENV: [&str; 2] = ["env", "environment"];
const ENV_FILE: [&str; 2] = ["envFile", "env_file"];
const HEADERS: [&str; 2] = ["headers", "http_headers"];
const TOOLS: [&str; 4] = ["tools", "includeTools", "enabledTools", "enabled_tools"];
const EXCLUDED_TOOLS: [&str; 3] = ["excludeTools", "disabledTools", "disabled_tools"];
const OTHER_KEYS: [&str; 9] =
    ["type", "command", "args", "cwd", "disabled", "enabled", "env_vars", "env_http_headers", "bearer_token_env_var"];
/// Ignoring one of these would make another server of it.
const UNSUPPORTED: [&str; 3] = ["headersHelper", "oauth", "sandboxEnabled"];

/// An error says what is wrong with the entry.
type Result<T> = std::result::Result<T, String>;

pub(super) struct Entry<'a>(&'a Map<String, Value>);

impl<'a> Entry<'a> {
    pub fn has_an_address(entry: &Value) -> bool {
        URL.into_iter().chain(["command"]).any(|key| entry[key].is_string() || entry[key].is_array())
    }

    pub fn is_enabled(entry: &Value) -> bool {
        entry["disabled"] != true && entry["enabled"] != false
    }

    /// Keys that are not known are other clients', or commented out with `_`.
    pub fn read(entry: &'a Value) -> Result<Self> {
        if entry["type"] == "sse" || entry["type"] == "ws" {
            return Err("is neither on stdio nor on streamable HTTP".into());
        }
        let keys = entry.as_object().ok_or("is not a table of settings")?;
        let known = [&URL[..], &ENV, &ENV_FILE, &HEADERS, &TOOLS, &EXCLUDED_TOOLS, &OTHER_KEYS].concat();
        let others = keys.iter().filter(|(key, value)| !known.contains(&key.as_str()) && **value != false);
        for (key, _) in others.filter(|(key, _)| !key.starts_with('_')) {
            if mistyped(key, UNSUPPORTED).is_some() {
                return Err(format!("has `{key}`, which gvg does not support"));
            }
            if let Some(meant) = mistyped(key, known.iter().copied()) {
                return Err(format!("has `{key}`: did you mean `{meant}`?"));
            }
        }
        Ok(Self(keys))
    }

    pub fn settings(&self, placeholders: &Placeholders, mut excluded_tools: Vec<String>) -> Result<ConfigSettings> {
        let written = self.launch()?;
        let json = gvg_base::digest::essence(serde_json::json!(written)).to_string();
        let digest = Digest::of(&written.literal_secrets().iter().fold(json, |json, secret| json.replace(secret, "")));
        // Codex has a table named `tools`, of who must approve each.
        let lists = TOOLS.into_iter().filter(|key| !self.0.get(*key).is_some_and(Value::is_object));
        let tools = self.get::<Vec<String>>(lists, "a list of names")?;
        excluded_tools.extend(self.get::<Vec<String>>(EXCLUDED_TOOLS, "a list of names")?.unwrap_or_default());
        let tools = tools.filter(|tools| !tools.iter().any(|tool| tool == "*"));
        if tools.as_ref().is_some_and(Vec::is_empty) {
            return Err("is allowed no tool".into());
        }
        Ok(ConfigSettings { launch: placeholders.translate(written)?, digest, tools, excluded_tools })
    }

    fn launch(&self) -> Result<Launch> {
        let (mut command, mut args) = (None, self.words("args")?);
        if self.0.get("command").is_some_and(Value::is_array) {
            args.splice(..0, self.words("command")?);
            command = (!args.is_empty()).then(|| args.remove(0));
        }
        let command = command.map_or_else(|| self.get(["command"], "text"), |command| Ok(Some(command)))?;

        // Codex names the variables that a server gets, where others have placeholders.
        let (mut env, mut headers) = (self.table(ENV)?, self.table(HEADERS)?);
        let variable = |name: &str| Template(format!("${{{name}}}"));
        for Template(name) in self.words("env_vars")? {
            env.entry(name.clone()).or_insert_with(|| Template(format!("${{{name}:-}}")));
        }
        headers.extend(self.table(["env_http_headers"])?.into_iter().map(|(header, name)| (header, variable(&name.0))));
        if let Some(name) = self.get::<String>(["bearer_token_env_var"], "text")? {
            headers.insert("Authorization".into(), Template(format!("Bearer {}", variable(&name).0)));
        }
        Ok(Launch {
            address: Address::new((command, args), (self.get(URL, "text")?, headers))?,
            env,
            cwd: self.get(["cwd"], "text")?,
            env_file: self.get(ENV_FILE, "text")?,
        })
    }

    /// The value of the first of `keys` that the entry has, which must be `expected`.
    fn get<'k, T: DeserializeOwned>(
        &self,
        keys: impl IntoIterator<Item = &'k str>,
        expected: &str,
    ) -> Result<Option<T>> {
        let found = keys.into_iter().find_map(|key| self.0.get_key_value(key).filter(|(_, value)| !value.is_null()));
        found
            .map(|(key, value)| T::deserialize(value).map_err(|_| format!("has a `{key}` that is not {expected}")))
            .transpose()
    }

    fn words(&self, key: &str) -> Result<Vec<Template>> {
        let values: Vec<Value> = self.get([key], "a list")?.unwrap_or_default();
        values.into_iter().filter(|value| !value.is_null()).map(|value| text(key, value)).collect()
    }

    fn table<const N: usize>(&self, keys: [&str; N]) -> Result<Settings> {
        let values: BTreeMap<String, Value> = self.get(keys, "a table")?.unwrap_or_default();
        let set = values.into_iter().filter(|(_, value)| !value.is_null());
        set.map(|(name, value)| Ok((name, text(keys[0], value)?))).collect()
    }
}

/// People write ports and switches without quotes.
fn text(key: &str, value: Value) -> Result<Template> {
    match value {
        Value::String(text) => Ok(Template(text)),
        Value::Number(_) | Value::Bool(_) => Ok(Template(value.to_string())),
        _ => Err(format!("has something other than text in `{key}`")),
    }
}
