//! The code graph as a model sees it: one tool, whose answers are compact text.
//!
//! A [`GraphQuery`] becomes a [`GraphAnswer`], `wording` turns that into headings and `items`, `completeness` says
//! what it may lack, and `page` cuts them to size.

mod answer;
mod completeness;
mod items;
mod page;
mod query;
#[cfg(test)]
mod tests;
mod wording;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use gvg_graph::{Freshness, Index};
use gvg_sandbox::IgnoreRules;
use gvg_session::{Arguments, Tool, ToolError, ToolSpec};
use serde_json::json;

pub use answer::GraphAnswer;
pub use page::Audience;
pub use query::{DEFAULT_IMPACT_DEPTH, GraphQuery, Op};
pub use wording::gap_summary;

use crate::arguments;

/// What the MCP server tells its client.
pub const INSTRUCTIONS: &str = "A call graph of this repository's Python, Go, TypeScript, JavaScript, Java, C# and \
    Rust, resolved by scope, import and type. A list of calls ends by saying how complete it is.";

/// What the graph arm adds to the system prompt.
pub const ROUTING_RULE: &str = "For where a symbol is defined, its callers, callees, call chains or the impact of a \
    change, use the graph tool first: one call answers the whole question. Check only lines that it marks as \
    possible, reference or unresolved. For literal text (config, env vars, error messages) use grep.";

/// The graph tools for one repository.
pub fn tools(index: impl Into<Arc<Index>>) -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(GraphTool { spec: spec(), index: index.into() })]
}

/// The index of a copy of `original` that an agent edits. What `original` ignores is left out, and git is not asked.
pub fn index_of_copy(copy: &Path, original: &Path, indexes: &Path) -> Result<Index, gvg_graph::Error> {
    let rules = IgnoreRules::of(original);
    let index = Index::new(copy, indexes, Freshness::Live)?;
    Ok(index.ignoring(Arc::new(move |path, is_folder| rules.leaves_out(path, is_folder))))
}

pub fn spec() -> ToolSpec {
    let description = "Query the code graph. def: place of a symbol. callers, callees: calls and uses with lines. \
        chain: calls leading from `from` to symbol. impact: callers by level. outline: symbols of a file. \
        overview: folders and entry points.";
    let properties = json!({
        "op": {"type": "string", "enum": ["def", "callers", "callees", "chain", "impact", "outline", "overview"]},
        "symbol": {"type": "string", "description": "name, Type.name or path:name; for outline, a path"},
        "from": {"type": "string", "description": "symbol where the chain starts"},
        "depth": {"type": "integer", "description": format!("levels of impact (default {DEFAULT_IMPACT_DEPTH})")},
        "tests": {"type": "boolean", "description": "include test code"},
        "offset": {"type": "integer", "description": "continue a cut answer"},
    });
    arguments::spec("graph", description, properties, &["op"])
}

struct GraphTool {
    spec: ToolSpec,
    index: Arc<Index>,
}

#[async_trait]
impl Tool for GraphTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Arguments) -> Result<String, ToolError> {
        let query: GraphQuery = arguments::parse(&self.spec, arguments)?;
        let index = Arc::clone(&self.index);
        let ask = move || {
            let graph = index.graph().map_err(|error| ToolError::Broken(error.to_string()))?;
            Ok(query.ask(&graph).map_err(ToolError::Refused)?.text(Audience::Model { offset: query.offset }))
        };
        tokio::task::spawn_blocking(ask).await.map_err(|failure| ToolError::Broken(failure.to_string()))?
    }
}
