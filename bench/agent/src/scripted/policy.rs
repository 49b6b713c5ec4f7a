//! What the script does with a topic.

use gvg_session::Topic;
use serde_json::json;

use super::desk::Desk;

/// Searches for the subject's name, and answers with the lines that hold it.
pub(super) async fn answer(desk: &Desk, topic: &Topic) -> String {
    let name = topic.subject.rsplit([':', '.']).next().unwrap_or_default();
    desk.call("grep", json!({ "pattern": name, "fixed": true })).await.unwrap_or_else(|| "Not found.".into())
}
