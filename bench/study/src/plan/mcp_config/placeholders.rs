//! Turns each client's placeholders into gvg's variables, so that none reaches a server as it is written.

use std::collections::BTreeMap;

use gvg_base::re;
use serde_json::Value;

use crate::plan::connection::is_variable_name;
use crate::plan::launch::{Address, Launch, Settings};
use crate::plan::template::Template;

/// Without it an input called `path` or `token` would be filled from a variable that is meant for something else.
const INPUT_PREFIX: &str = "GVG_INPUT_";

pub(super) struct Placeholders {
    /// The defaults of VS Code's `inputs`, by id.
    defaults: BTreeMap<String, String>,
}

impl Placeholders {
    pub fn of(file: &Value) -> Self {
        let inputs = [&file["inputs"], &file["mcp"]["inputs"]].into_iter().filter_map(Value::as_array).flatten();
        // Only a value from the environment is kept out of records, so a password must come from there.
        let plain = inputs.filter(|input| input["password"] != true);
        let default = |input: &Value| Some((input["id"].as_str()?.to_owned(), input["default"].as_str()?.to_owned()));
        Self { defaults: plain.filter_map(default).filter(|(_, default)| !default.contains('}')).collect() }
    }

    /// An error says what is wrong with the entry.
    pub fn translate(&self, Launch { address, env, cwd, env_file }: Launch) -> Result<Launch, String> {
        let text = |text: Template| self.text(&text.0);
        // Gemini CLI and Copilot also take `$NAME` as a whole value.
        let value = |value: Template| self.text(&re!(r"^(\w+ )?\$([A-Z_][A-Z0-9_]*)$").replace(&value.0, "$1$${$2}"));
        let table = |table: Settings| -> Result<Settings, String> {
            table.into_iter().map(|(name, written)| Ok((name, value(written)?))).collect()
        };
        let address = match address {
            Address::Command { command, args } => Address::Command {
                command: text(command)?,
                args: args.into_iter().map(text).collect::<Result<_, _>>()?,
            },
            Address::Url { url, headers } => Address::Url { url: text(url)?, headers: table(headers)? },
        };
        Ok(Launch {
            address,
            env: table(env)?,
            cwd: cwd.map(text).transpose()?,
            env_file: env_file.map(text).transpose()?,
        })
    }

    fn text(&self, text: &str) -> Result<Template, String> {
        let (mut translated, mut copied) = (String::new(), 0);
        for found in re!(r"\$\{[^{}]*\}|\{(env|file):[^{}]*\}").find_iter(text) {
            let inner = found.as_str().trim_start_matches('$').trim_matches(['{', '}']);
            translated += &text[copied..found.start()];
            translated += &self.meaning(inner)?;
            copied = found.end();
        }
        Ok(Template(translated + &text[copied..]))
    }

    fn meaning(&self, inner: &str) -> Result<String, String> {
        let variable = match inner.split_once(':').unwrap_or((inner, "")) {
            ("workspaceFolder" | "workspaceRoot" | "cwd" | "CLAUDE_PROJECT_DIR", _) => "GVG_REPO".to_owned(),
            ("workspaceFolderBasename", _) => "GVG_REPO_NAME".to_owned(),
            ("userHome", _) => "HOME".to_owned(),
            ("pathSeparator" | "/", _) => return Ok("/".to_owned()),
            ("env", name) if is_variable_name(name.split(":-").next().unwrap_or(name)) => name.to_owned(),
            ("input", id) => {
                let name = id.to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
                let default = self.defaults.get(id).map(|default| format!(":-{default}")).unwrap_or_default();
                format!("{INPUT_PREFIX}{name}{default}")
            }
            (kind @ ("env" | "command" | "config" | "file" | "secret" | "secrets"), rest) if !rest.is_empty() => {
                return Err(format!(
                    "has a `{kind}:` placeholder that only its own client can fill; write `${{NAME}}` there"
                ));
            }
            _ => inner.to_owned(),
        };
        Ok(format!("${{{variable}}}"))
    }
}
