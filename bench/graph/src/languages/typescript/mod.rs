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

use super::{Frontend, Project, Resolution};
use crate::source::{Language, Node, Outline};

pub struct TypeScript;

impl Frontend for TypeScript {
    const LANGUAGE: Language = Language::TypeScript;

    type Facts = facts::Facts;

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
