//! The tools that an editing task adds to every arm: `edit`, `write` and `shell`.
//!
//! `edit` finds its place with `matching`. It and `write` change a `text_file`, which keeps its encoding.

mod edit;
mod matching;
mod shell;
#[cfg(test)]
mod tests;
mod text_file;
mod write;

use std::io;
use std::path::Path;
use std::sync::Arc;

use gvg_sandbox::Workspace;
use gvg_session::{Tool, ToolSpec};

pub(crate) use self::shell::parse_exit_note;
use crate::files::{FileTool, RepoRoot};

pub const EDIT: &str = "edit";
pub const WRITE: &str = "write";
pub const SHELL: &str = "shell";
pub const NAMES: [&str; 3] = [EDIT, WRITE, SHELL];

/// What a model is told of the three tools.
pub fn specs() -> [ToolSpec; 3] {
    [edit::spec(), write::spec(), shell::spec()]
}

/// The three tools, on the tree of `workspace`.
pub fn tools(workspace: &Arc<Workspace>) -> io::Result<Vec<Arc<dyn Tool>>> {
    let mut tools = file_tools(workspace.tree().path())?;
    tools.push(Arc::new(shell::Shell::new(Arc::clone(workspace))));
    Ok(tools)
}

fn file_tools(root: &Path) -> io::Result<Vec<Arc<dyn Tool>>> {
    let tree = Arc::new(RepoRoot::open(root)?);
    Ok(vec![FileTool::writing(edit::spec(), edit::run, &tree), FileTool::writing(write::spec(), write::run, &tree)])
}
