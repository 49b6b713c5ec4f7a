//! Text with variables in it, written as in `.mcp.json`: `${NAME}` or `${NAME:-default}`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::connection::is_variable_name;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Template(pub(super) String);

impl Template {
    /// The name of the program that this path or package stands for: `tool` for `@owner/tool@1.2`.
    pub(super) fn program_name(&self) -> &str {
        let last = self.0.rsplit('/').next().unwrap_or_default();
        last.split('@').next().unwrap_or_default()
    }

    /// The text with what `lookup` gives for each variable, or the name of one that has no value and no default.
    pub fn fill(&self, mut lookup: impl FnMut(&str) -> Option<String>) -> Result<String, &str> {
        let (mut filled, mut rest) = (String::new(), self.0.as_str());
        while let Some((before, after)) = rest.split_once("${") {
            filled.push_str(before);
            rest = match variable(after) {
                Some((name, default, after)) => {
                    filled.push_str(&lookup(name).or(default.map(String::from)).ok_or(name)?);
                    after
                }
                None => {
                    filled.push_str("${");
                    after
                }
            };
        }
        Ok(filled + rest)
    }
}

/// The name and default with which `text` starts, and what follows the closing brace.
fn variable(text: &str) -> Option<(&str, Option<&str>, &str)> {
    let (inner, after) = text.split_once('}')?;
    let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
    (!name.is_empty() && is_variable_name(name)).then_some((name, default, after))
}

/// Hides the text, which may hold a key.
impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Template")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_filled_once_and_other_text_stays() {
        let cases = [
            ("a ${A}/${A:-no} ${B:-x:-y}${B:-}", Ok("a ${B}/${B} x:-y")),
            ("$A ${} ${a%b} ${A", Ok("$A ${} ${a%b} ${A")),
            ("${A} ${B}", Err("B")),
        ];
        for (text, expected) in cases {
            let template = Template(text.into());
            assert_eq!(template.fill(|name| (name == "A").then(|| "${B}".into())), expected.map(String::from));
        }
    }
}
