//! Python.
//!
//! `extract` follows each function's control flow and reduces its names to the expressions that they
//! hold. `modules` finds what imports name, `infer` gives expressions types, and `resolve` turns those
//! into targets. `hierarchy` adds what subclasses may run instead, and `entries` knows the frameworks'
//! ways in.

mod entries;
mod extract;
mod facts;
mod hierarchy;
mod infer;
mod modules;
mod resolve;
mod standard;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::{Language, Project, Resolution};
use crate::source::{Grammar, Node, Outline};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE));

pub struct Python;

impl Language for Python {
    const NAME: &'static str = "python";

    type Facts = facts::Facts;

    fn grammar(path: &str) -> Option<&'static Grammar> {
        (path.ends_with(".py") || path.ends_with(".pyi")).then(|| &*GRAMMAR)
    }

    fn is_manifest(path: &str) -> bool {
        matches!(path.rsplit('/').next(), Some("pyproject.toml" | "setup.cfg"))
    }

    fn extract(path: &str, root: Node) -> (Outline, Self::Facts) {
        extract::extract(path, root)
    }

    fn resolve(project: &Project<Self::Facts>) -> Resolution {
        resolve::resolve(project)
    }
}
