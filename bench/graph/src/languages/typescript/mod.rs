//! TypeScript and JavaScript.
//!
//! `extract` turns a file into `facts`, and `entries` says which of its symbols the outside world reaches.
//! `modules` finds the file behind each import, and `infer` the type of each receiver and so each call's target.

mod entries;
mod extract;
mod facts;
mod infer;
mod modules;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::{Language, Project, Resolution};
use crate::source::{Grammar, Node, Outline};

pub struct TypeScript;

static PLAIN: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT));
static WITH_JSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX));

impl Language for TypeScript {
    const NAME: &'static str = "typescript";

    type Facts = facts::Facts;

    fn grammar(path: &str) -> Option<&'static Grammar> {
        match path.rsplit_once('.')?.1 {
            "ts" | "mts" | "cts" => Some(&PLAIN),
            "tsx" | "js" | "jsx" | "mjs" | "cjs" => Some(&WITH_JSX),
            _ => None,
        }
    }

    fn is_manifest(path: &str) -> bool {
        modules::is_manifest(path)
    }

    fn extract(path: &str, root: Node) -> (Outline, Self::Facts) {
        extract::extract(path, root)
    }

    fn resolve(project: &Project<Self::Facts>) -> Resolution {
        infer::resolve(project)
    }
}
