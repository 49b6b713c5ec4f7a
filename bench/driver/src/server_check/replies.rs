//! What a server's replies in one session say of its health.
//!
//! Servers report trouble in prose, often without marking it as an error, so this goes by the usual English words. A
//! server with other words is still found, a few sessions later, since it repeats them.

use gvg_base::{Digest, re};
use gvg_session::{Message, Server, ToolResult, ToolSpec, provider_name};
use gvg_study::{Record, ServerReplies, Status, Transcript};
use serde_json::Value;

/// In characters. A reply's words are looked for only here, where they cannot be those of the code that it quotes.
const HEAD: usize = 300;
/// In bytes. A longer reply that is not marked as an error is an answer.
const LONGEST_COMPLAINT: usize = 2000;
/// Each tool of a server may have a stock reply of its own.
const FEW_TEXTS: usize = 6;
/// Stands for an argument that a reply repeats.
const ECHO: &str = "§";

pub(super) struct Summary {
    pub replies: ServerReplies,
    /// The start of the reply that the summary rests on, in one line.
    pub quote: String,
}

pub(super) struct Call<'a> {
    pub spec: &'a ToolSpec,
    pub arguments: &'a str,
    pub result: &'a ToolResult,
}

#[derive(PartialEq)]
enum Reply {
    Locked,
    Failed {
        /// It has the words of a server that is not set up, or cannot reach what it needs.
        is_trouble: bool,
    },
    /// It was too long to be shown, which an answer alone is.
    Withheld,
    Text {
        digest: Digest,
        is_empty: bool,
    },
}

/// `None` if no call of the session says anything of `server`.
pub(super) fn of_server(server: &Server, record: &Record, transcript: &Transcript) -> Option<Summary> {
    match &record.status {
        Status::Invalid { reason } => return of_death(server, reason),
        Status::Error { .. } => return None,
        Status::Ok { .. } | Status::Limit { .. } => {}
    }
    let (mut asked, mut results) = (Vec::new(), Vec::new());
    for message in &transcript.messages {
        match message {
            Message::Assistant(reply) => asked.extend(&reply.calls),
            Message::Tools { results: more } => results.extend(more),
            Message::User { .. } => {}
        }
    }
    // A record has the server's names for its tools, and a transcript has the agent's.
    let calls = record.tool_calls.iter().zip(asked).zip(results).filter_map(|((used, asked), result)| {
        let name = provider_name(&used.tool);
        let spec = transcript.tools.iter().find(|spec| spec.name == name)?;
        server.tools.iter().any(|own| provider_name(own) == name).then_some(Call {
            spec,
            arguments: &asked.arguments,
            result,
        })
    });
    summarize(calls)
}

/// Many servers end at once if their index is locked. Any other death makes its run fail, which is seen elsewhere.
fn of_death(server: &Server, reason: &str) -> Option<Summary> {
    let words = reason.lines().rfind(|line| tells_of_a_lock(line))?;
    reason
        .contains(&format!("server `{}`", server.name))
        .then(|| Summary { replies: ServerReplies::Locked, quote: quote(words) })
}

pub(super) fn summarize<'a>(calls: impl Iterator<Item = Call<'a>>) -> Option<Summary> {
    let calls = Vec::from_iter(calls.filter_map(|call| Some((call.reply()?, call))));
    let (failed, answered): (Vec<_>, Vec<_>) =
        calls.iter().partition(|(reply, _)| matches!(reply, Reply::Failed { .. }));
    // One tool that works does not make up for another that says that the server is not set up.
    let is_trouble = failed.iter().any(|(reply, _)| *reply == Reply::Failed { is_trouble: true });
    let (replies, (_, call)) = match calls.iter().find(|(reply, _)| *reply == Reply::Locked) {
        Some(locked) => (ServerReplies::Locked, locked),
        None if failed.len() + usize::from(is_trouble) > answered.len() => (ServerReplies::Failed, *failed.first()?),
        None => (few_texts(&answered).unwrap_or(ServerReplies::Varied), *answered.first()?),
    };
    Some(Summary { replies, quote: quote(&call.result.text) })
}

fn few_texts(answered: &[&(Reply, Call)]) -> Option<ServerReplies> {
    let (mut texts, mut are_empty) = (Vec::new(), true);
    for (reply, _) in answered {
        let Reply::Text { digest, is_empty } = reply else { return None };
        texts.extend((!texts.contains(digest)).then(|| digest.clone()));
        are_empty &= is_empty;
    }
    let arguments = Digest::of(&Vec::from_iter(answered.iter().map(|(_, call)| call.arguments)));
    (texts.len() <= FEW_TEXTS).then_some(ServerReplies::Few { texts, arguments, is_empty: are_empty })
}

fn quote(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    gvg_base::escape::plain(head(&text)) + if text.chars().count() > HEAD { "…" } else { "" }
}

impl Call<'_> {
    /// `None` if the reply says nothing of the server: the agent erred, or asked for something fixed such as a manual.
    fn reply(&self) -> Option<Reply> {
        let ToolResult { text, is_error, .. } = self.result;
        let arguments = Value::Object(gvg_agent::parse_arguments(self.arguments).ok()?);
        let mut required = self.spec.schema.get("required").and_then(Value::as_array).into_iter().flatten();
        if text == "(no result)" || (*is_error && required.any(|name| arguments[name.as_str().unwrap_or("")].is_null()))
        {
            return None;
        }
        let masked = without_echoes(text, &arguments);
        let (start, names_code) = (head(&masked), names_a_source_file(&masked));
        let may_complain = *is_error || (!names_code && text.len() <= LONGEST_COMPLAINT);
        if may_complain && tells_of_a_lock(start) {
            return Some(Reply::Locked);
        } else if may_complain && tells_of_trouble(start) {
            return Some(Reply::Failed { is_trouble: true });
        } else if re!(r"(?i)too (long|large|big|many (res|mat))|exceeds (the )?max").is_match(start) {
            return Some(Reply::Withheld);
        }
        let is_empty = !names_code && tells_of_nothing(start);
        if *is_error && self.blames_the_arguments(start) {
            return None;
        } else if *is_error && !tells_of_nothing(start) && !masked.contains(ECHO) {
            return Some(Reply::Failed { is_trouble: false });
        }
        // Beside a file's name, a number is a line.
        let noise = match names_code {
            true => re!(r"(?i)\b[0-9a-f-]{16,}\b|\d{4}-\d\d-\d\d[T ][\d:.]+|[\d.]+ ?(ms|s|seconds)\b"),
            false => re!(r"(?i)\b[0-9a-f-]{8,}\b|\d+"),
        };
        let digest = Digest::of(&noise.replace_all(&masked, ""));
        arguments.as_object().is_some_and(|it| !it.is_empty()).then_some(Reply::Text { digest, is_empty })
    }

    fn blames_the_arguments(&self, text: &str) -> bool {
        let usual = re!(
            r"(?ix) (invalid|bad|unknown|unexpected|unrecogni[sz]ed|missing|wrong|unsupported) \W+ (\w+\W+)?
                    (param|arg|input|field|propert|key(word|s)|option|op\b|regex|regular|pattern|value|path|type|query|§)
              | validation | -32602 | \b(is|are)\ required | must\ (be|have|not) | ambiguous | did\ you\ mean
              | unhandled\ method | not\ (supported|implemented)"
        );
        let mut parameters = self.spec.schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        let forms =
            |name: &str| [format!("`{name}`"), format!("'{name}'"), format!("\"{name}\""), format!("{name} is ")];
        usual.is_match(text) || parameters.any(|(name, _)| forms(name).iter().any(|form| text.contains(form)))
    }
}

fn tells_of_a_lock(text: &str) -> bool {
    re!(r"(?ix) (database|table|index|project|store|db) \W+ (\w+\W+){0,2} (locked|busy)\b | SQLITE_BUSY | ELOCKED
          | (acquire|obtain|get|set|take|holds?|holding|waiting\ for) \W+ (\w+\W+){0,2} lock\b | \block\ (is\ )?held
          | (locked|in\ use|held)\ by\ another | another\ (\w+\ )?(instance|process)\ is")
    .is_match(text)
}

fn tells_of_trouble(text: &str) -> bool {
    let trouble = re!(
        r"(?ix) \bnot\ (yet\ )?(been\ )?(initiali[sz]ed|indexed|loaded|configured|running|connected|activated|ready)
          | \bno\ (\w+\ )?(project|index|database|repository|workspace)(\ (is|was|has|found|loaded|exists)\b|[.:,]|$)
          | \b(index|database|project|graph)\ (\w+\ )?(not\ found|does\ not\ exist|missing|corrupt|empty)
          | unauthori[sz]ed | authentication\ (failed|(is\ )?required) | rate\ limit | quota\ exceeded
          | (invalid|missing|expired|\bno)\ (api[\ _]key|token|credentials|licen[sc]e)
          | connection\ (refused|reset|closed) | ECONN | timed\ out | service\ unavailable | internal\ (server\ )?error
          | failed\ to\ (start|connect|initiali[sz]e)"
    );
    // That one file or symbol is not in the index says nothing of the others.
    trouble.is_match(text) && !re!(r"(?i)§\W* (\w+ )?not (been )?(indexed|loaded)|not indexed\W+§").is_match(text)
}

fn tells_of_nothing(text: &str) -> bool {
    re!(r#"(?ix) \b(no|0|zero)\ (\w+\ ){0,2}
                   (result|match|hit|symbol|caller|callee|reference|usage|definition|file|code|node|item|entr|such)
          | \bnot\ (be\ )?(found|find|indexed) | n't\ (find|exist) | not\ exist | \bnothing\b | \bno\ output
          | ^\W*((null|none)\W*)?$ | :\s*\\?"?\[\s*\]"#)
    .is_match(text)
}

/// `text` with [`ECHO`] for each whole argument that it repeats.
fn without_echoes(text: &str, arguments: &Value) -> String {
    let values = arguments.as_object().into_iter().flatten().map(|(_, value)| value);
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let mut values = Vec::from_iter(values.filter_map(Value::as_str).filter(|value| !value.trim().is_empty()));
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    values.into_iter().fold(text.to_owned(), |text, value| {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let (mut masked, mut copied) = (String::new(), 0);
        for (start, _) in text.match_indices(value) {
            if !text[..start].ends_with(is_word) && !text[start + value.len()..].starts_with(is_word) {
                masked.extend([&text[copied..start], ECHO]);
                copied = start + value.len();
            }
        }
        masked + &text[copied..]
    })
}

/// A line that follows an argument counts too, since that argument was a file.
fn names_a_source_file(text: &str) -> bool {
    let files = re!(r"[\w§-]\.[A-Za-z]{1,6}\b").find_iter(text).map(|found| found.as_str());
    re!(r#"§:\d|(?i:line\w*)\W{1,4}\d"#).is_match(text) || !gvg_lang::main_languages(files).is_empty()
}

fn head(text: &str) -> &str {
    text.char_indices().nth(HEAD).map_or(text, |(end, _)| &text[..end])
}
