//! Which of a record's tool calls went to its arm's graph.

use gvg_session::{Kind, ToolUse};
use gvg_study::{Record, ToolName};

/// The calls of a server, and those of a file tool in which the graph spoke. `None` in an arm with neither.
pub fn graph_calls(record: &Record) -> Option<u64> {
    let calls = record.tool_calls.iter().filter(|call| is_graph_call(record, call));
    let has_graph = !record.versions.servers.is_empty() || record.labelled_results.is_some();
    has_graph.then(|| calls.count() as u64 + record.labelled_results.unwrap_or(0))
}

/// Only a call that worked counts, since one that failed may have named a tool that does not exist.
pub fn is_graph_call(record: &Record, call: &ToolUse) -> bool {
    !call.is_error && is_for_a_server(record, call)
}

/// Whether it called a server, even if no call worked.
pub fn tried_a_server(record: &Record) -> bool {
    record.tool_calls.iter().any(|call| is_for_a_server(record, call))
}

fn is_for_a_server(record: &Record, call: &ToolUse) -> bool {
    let is_file_tool = [ToolName::View, ToolName::Grep, ToolName::Glob].iter().any(|it| it.to_string() == call.tool);
    let is_for_editing = record.kind == Kind::Edit && ["edit", "write", "shell"].contains(&call.tool.as_str());
    let is_the_clis = record.cli.as_ref().is_some_and(|cli| cli.own_tools.contains(&call.tool));
    !record.versions.servers.is_empty()
        && !is_file_tool
        && !is_for_editing
        && !is_the_clis
        && !record.context_tools.contains(&call.tool)
}
