//! An arm that was stopped because its server is not working.

use gvg_study::{ServerFault, ServerSymptom};

/// What the server did, in its own words, and what to do about it.
pub fn sentence(ServerFault { server, symptom, reply, .. }: &ServerFault) -> String {
    let (symptom, remedy) = match symptom {
        ServerSymptom::Fails => ("its calls fail", "Fix it"),
        ServerSymptom::Locked => ("its calls hit a lock", "Give it `locks_index = true` or free the lock"),
        ServerSymptom::SameReply => ("it gives every question the same reply", "Fix it"),
    };
    format!(
        "The server {server} is not working, so its arm was stopped: {symptom}. It says: \"{reply}\" {remedy}, then run \
         the plan again with --redo."
    )
}
