//! Secrets that a plan writes out, which its seal would publish.

use gvg_base::re;

use super::launch::{Address, Launch, Settings};
use super::template::Template;

/// A setting whose name ends in one of these holds a secret.
const SECRET_ENDINGS: [&str; 11] =
    ["key", "token", "secret", "password", "passwd", "_pass", "auth", "authorization", "credentials", "cookie", "_pat"];
/// A shorter value is a switch, as in `USE_AUTH = "false"`.
const SHORTEST_SECRET: usize = 6;
/// A shorter word before the `@` of a URL is a user's name.
const SHORTEST_TOKEN: usize = 16;

impl Launch {
    /// The secrets that are written out, as far as the names of their settings show.
    pub(super) fn literal_secrets(&self) -> Vec<String> {
        secrets_among(self.named_values(), is_surely_secret)
    }

    /// The literal secrets and the likely ones, as in `API_KEY_PROD`. Hiding too much is harmless; refusing it is not.
    pub fn values_to_hide(&self) -> Vec<String> {
        likely_secrets(self.named_values())
    }

    fn named_values(&self) -> Vec<(&str, &str)> {
        let (mut named, mut texts) = (Vec::from_iter(pairs(&self.env)), Vec::from_iter(self.env.values()));
        match &self.address {
            Address::Command { args, .. } => {
                named.extend(flags(args));
                texts.extend(args);
            }
            Address::Url { url, headers } => {
                named.extend(pairs(headers));
                texts.push(url);
            }
        }
        named.extend(texts.into_iter().flat_map(|text| parts_of_url(&text.0)));
        named
    }
}

pub(super) fn literal_secrets_among(settings: &Settings) -> Vec<String> {
    secrets_among(pairs(settings), is_surely_secret)
}

/// As [`Launch::values_to_hide`].
pub(super) fn values_to_hide_among(settings: &Settings) -> Vec<String> {
    likely_secrets(pairs(settings).collect())
}

/// The same for variables, whose values may also be URLs.
pub(super) fn values_to_hide_in_environment(env: &Settings) -> Vec<String> {
    likely_secrets(pairs(env).chain(env.values().flat_map(|value| parts_of_url(&value.0))).collect())
}

fn likely_secrets(named: Vec<(&str, &str)>) -> Vec<String> {
    let likely =
        secrets_among(named.clone(), |name| re!("(?i)key|token|secret|pass|pwd|auth|cred|cookie").is_match(name));
    let is_mixed = |value: &String| value.contains(char::is_alphabetic) && value.contains(char::is_numeric);
    likely.into_iter().filter(is_mixed).chain(secrets_among(named, is_surely_secret)).collect()
}

/// The literal secrets in a command line.
pub(super) fn literal_secrets_in(words: &[Template]) -> Vec<String> {
    secrets_among(flags(words).chain(words.iter().flat_map(|word| parts_of_url(&word.0))), is_surely_secret)
}

fn is_surely_secret(name: &str) -> bool {
    SECRET_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending))
}

fn secrets_among<'a>(named: impl IntoIterator<Item = (&'a str, &'a str)>, is_secret: fn(&str) -> bool) -> Vec<String> {
    let values = named.into_iter().filter(|(name, value)| is_secret(name) && !value.contains("${"));
    // The last word, so without a scheme such as `Bearer`.
    let words = values.filter_map(|(_, value)| value.split_whitespace().last());
    words.filter(|word| word.len() >= SHORTEST_SECRET).map(String::from).collect()
}

fn pairs(settings: &Settings) -> impl Iterator<Item = (&str, &str)> {
    settings.iter().map(|(name, value)| (name.as_str(), value.0.as_str()))
}

/// `--name value`, `name=value`, and a header as `name: value`.
fn flags(args: &[Template]) -> impl Iterator<Item = (&str, &str)> {
    let apart = args.array_windows().map(|[flag, value]| (flag.0.as_str(), value.0.as_str()));
    let joined = args.iter().filter_map(|arg| arg.0.split_once(['=', ':']));
    apart.filter(|(flag, value)| flag.starts_with('-') && !flag.contains('=') && !value.starts_with('-')).chain(joined)
}

/// The password and the query of `text`, if it is a URL.
fn parts_of_url(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let rest = text.split_once("://").map_or("", |(_, rest)| rest);
    let user = rest.split('/').next().and_then(|authority| authority.rsplit_once('@'));
    // A token may stand alone, in the user's place.
    let alone = |user: &str| user.len() >= SHORTEST_TOKEN;
    let password = user.and_then(|(user, _)| user.split_once(':').map(|it| it.1).or(alone(user).then_some(user)));
    let password = password.map(|password| ("password", password));
    let query = rest.split_once('?').map_or("", |(_, query)| query);
    password.into_iter().chain(query.split('&').filter_map(|pair| pair.split_once('=')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_the_name_of_its_setting() {
        let found = |line: &[&str]| literal_secrets_in(&Vec::from_iter(line.iter().map(|&word| Template(word.into()))));
        let secret: [&[&str]; 6] = [
            &["--api-key", "s3cr3t-1"],
            &["--token=s3cr3t-1", "another"],
            &["-e", "HOST_PAT=s3cr3t-1"],
            &["--header", "Authorization: Bearer s3cr3t-1"],
            &["bolt://me:s3cr3t-1@localhost/db"],
            &["http://localhost/mcp?repo=toolshed&apiKey=s3cr3t-1"],
        ];
        for line in secret {
            assert_eq!(found(line), ["s3cr3t-1"], "{line:?}");
        }
        assert_eq!(found(&["git+https://s3cr3t-0123456789@host/a", "ssh://deployer@host/a"]), ["s3cr3t-0123456789"]);
        let plain = ["--key-file", "keys.json", "--token", "${TOKEN}", "--no-auth", "--verbose", "--auth=false"];
        assert_eq!(found(&plain), [""; 0]);
    }
}
