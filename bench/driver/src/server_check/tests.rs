use gvg_session::{ToolResult, ToolSpec};
use gvg_study::ServerSymptom::{Fails, Locked, SameReply};
use serde_json::json;

use super::replies::{Call, summarize};
use super::*;

const ANSWER: &str = "NAME is called in shed/fees.py:COUNT";

/// One call for each of `replies`, which are errors if they start with `!`. `NAME` and `COUNT` differ by session.
fn session(number: usize, replies: &str) -> Option<Session> {
    let schema = json!({"properties": {"query": {}, "depth": {}}, "required": ["query"]});
    let spec =
        ToolSpec { name: "find".into(), description: String::new(), schema: schema.as_object().unwrap().clone() };
    let name = format!("fee_{}", char::from(b'a' + (number % 26) as u8));
    let arguments = json!({"query": name}).to_string();
    let result = |reply: &str| {
        let text = reply.trim_start_matches('!').replace("NAME", &name).replace("COUNT", &number.to_string());
        ToolResult { call_id: String::new(), text, is_error: reply.starts_with('!') }
    };
    let results = Vec::from_iter(replies.split(" | ").map(result));
    let summary = summarize(results.iter().map(|result| Call { spec: &spec, arguments: &arguments, result }))?;
    let started = Timestamp::from_second(number as i64).unwrap();
    Some(Session { question: name, started, replies: summary.replies })
}

/// After how many sessions the server is stopped, why, and from which session on the runs are spoilt.
fn stop<'a>(replies: impl IntoIterator<Item = &'a str>) -> Option<(usize, ServerSymptom, Option<i64>)> {
    let mut sessions = Vec::new();
    replies.into_iter().zip(1..).find_map(|(replies, number)| {
        sessions.push(session(number, replies)?);
        diagnose(&sessions).map(|(symptom, since)| (number, symptom, since.map(Timestamp::as_second)))
    })
}

#[test]
fn a_server_that_never_works_is_stopped_within_its_first_few_sessions() {
    for (reply, sessions, symptom) in [
        ("No Acme project is loaded for this session.\nSearched from: [repo]", 3, Fails),
        ("Index not found. Run `acme build` first.", 3, Fails),
        ("!Search for NAME: connection refused (request 8f3a9c2e-COUNT)", 3, Fails),
        ("!KeyError in handler, see server.py", 3, Fails),
        ("!The language server is not initialized | NAME is called in shed/fees.py:COUNT", 3, Fails),
        ("!sqlite3.OperationalError: database is locked", 2, Locked),
        ("Could not acquire the write lock: held by pid COUNT", 2, Locked),
        ("Bitte zuerst `acme build` ausführen (COUNT ms)", 5, SameReply),
        ("!could not search for NAME", 5, SameReply),
        ("Results for NAME: see main.py, in COUNT ms", 5, SameReply),
        ("No results for NAME.", 12, SameReply),
        ("No symbols found for NAME | No callers found for NAME", 12, SameReply),
        ("lookup: run `acme build` first | callers: run `acme build` first", 5, SameReply),
    ] {
        assert_eq!(stop([reply; 30]), Some((sessions, symptom, None)), "{reply}");
    }
}

#[test]
fn a_server_that_has_nothing_to_say_to_some_questions_is_not_stopped() {
    for nothing in [
        "No results for NAME.",
        "No relevant code found for \"NAME\"",
        "No matches in project shed",
        "Found 0 callers",
        "[]",
        "{\"results\": []}",
        "(no output)",
        "!Symbol NAME not found",
        "!File NAME is not indexed",
    ] {
        assert_eq!(stop([&[nothing; 11][..], &[ANSWER], &[nothing; 60]].concat()), None, "{nothing}");
    }
    assert_eq!(stop([&["Kein Treffer."; 4][..], &[ANSWER], &["Kein Treffer."; 23]].concat()), None);
}

#[test]
fn the_agents_mistakes_and_the_codes_own_words_are_not_the_servers_faults() {
    for reply in [
        "!1 validation error for applyArguments",
        "!Invalid regular expression: unclosed group",
        "!`depth` is at most 3",
        "!NAME is ambiguous",
        "!(no result)",
        "The answer is too long (COUNT characters). Ask for less.",
        "db.py:COUNT raise Error(\"database is locked\")",
        "connection refused is raised in net.go:COUNT",
        "{\"name\": \"NAME\", \"line\": COUNT}",
        "!boom | a.py:COUNT",
        "!Unhandled method textDocument/implementation | !Not supported | a.py:COUNT",
    ] {
        assert_eq!(stop([reply; 30]), None, "{reply}");
    }
    assert_eq!(stop(["!timed out", ANSWER].repeat(20)), None);
}

#[test]
fn a_server_that_breaks_later_spoils_only_the_sessions_from_then_on() {
    let after_ten = |replies: &[&str]| stop([&[ANSWER; 10][..], replies].concat());
    assert_eq!(after_ten(&["!out of memory"; 9]), Some((16, Fails, Some(11))));
    assert_eq!(after_ten(&["!index is locked", ANSWER, "!index is locked"]), Some((13, Locked, Some(11))));
    assert_eq!(after_ten(&["Please upgrade."; 30]), Some((34, SameReply, Some(11))));
}
