//! A server's `envFile`: lines of `NAME=value`.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use gvg_base::re;

use super::secrets::values_to_hide_in_environment;
use super::template::Template;

/// It holds secrets, so it has no `Debug`.
pub struct EnvFile(pub BTreeMap<String, String>);

impl EnvFile {
    pub fn read(path: &Path) -> io::Result<Self> {
        gvg_base::text::read(path).map(|text| Self::parse(&text.replace("\r\n", "\n")))
    }

    fn parse(text: &str) -> Self {
        let line = re!(r#"(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*))"#);
        let setting = |found: regex::Captures| {
            let value = match (found.get(2), found.get(3), found.get(4)) {
                (Some(quoted), ..) => quoted.as_str().replace("\\n", "\n").replace("\\\"", "\""),
                (_, Some(literal), _) => literal.as_str().to_owned(),
                (.., plain) => re!(r"(^|\s)#.*").replace(plain.map_or("", |it| it.as_str()), "").trim().to_owned(),
            };
            (found[1].to_owned(), value)
        };
        Self(line.captures_iter(text).map(setting).collect())
    }

    /// Not all values: such a file also has words like `development`, which an answer may need.
    pub fn values_to_hide(&self) -> Vec<String> {
        let settings = self.0.iter().map(|(name, value)| (name.clone(), Template(value.clone())));
        let is_random = |value: &&String| value.len() >= 16 && value.contains(char::is_numeric) && !value.contains(' ');
        values_to_hide_in_environment(&settings.collect())
            .into_iter()
            .chain(self.0.values().filter(is_random).cloned())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_a_shell_would_and_only_secrets_are_hidden() {
        let text = "# note\nexport MODE=development # usual\nAPI_KEY = \"two\\nhalves\"\nURL='db://me:hunter#two@host'\n\
                    EMPTY=\nID=0123456789abcdef#x\nnonsense\n";
        let file = EnvFile::parse(text);
        let values = ["two\nhalves", "", "0123456789abcdef#x", "development", "db://me:hunter#two@host"];
        assert_eq!(Vec::from_iter(file.0.values()), values);
        let mut hidden = file.values_to_hide();
        hidden.sort();
        assert_eq!(hidden, ["0123456789abcdef#x", "halves", "hunter#two"]);
    }
}
