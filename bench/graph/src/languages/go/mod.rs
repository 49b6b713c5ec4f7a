//! Go, typed much as its compiler types it.
//!
//! `extract` turns a file into [`facts`], with every local name already replaced by what it holds.
//! `packages` joins files and follows imports, `infer` gives each expression its type, and
//! `implementations` matches method sets against interfaces. `implicit` picks the methods that libraries call.

mod constraint;
mod extract;
mod facts;
mod implementations;
mod implicit;
mod infer;
mod packages;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use rayon::prelude::*;

use super::{FileId, Language, Project, Resolution};
use crate::source::{Grammar, Node, Outline};
use facts::Facts;
use implementations::MethodSets;
use infer::Inference;
use packages::Packages;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));

pub struct Go;

impl Language for Go {
    const NAME: &'static str = "go";

    type Facts = Facts;

    fn grammar(path: &str) -> Option<&'static Grammar> {
        path.ends_with(".go").then(|| &*GRAMMAR)
    }

    fn is_manifest(path: &str) -> bool {
        matches!(split_path(path).1, "go.mod" | "go.work")
    }

    fn extract(path: &str, root: Node) -> (Outline, Facts) {
        extract::extract(path, root)
    }

    fn resolve(project: &Project<Facts>) -> Resolution {
        let packages = Packages::new(project);
        let (targets, (entries, method_sets)): (_, (Vec<_>, Vec<_>)) = (project.files.par_iter().enumerate())
            .map(|(id, file)| {
                let mut inference = Inference::new(&packages, id as FileId);
                (inference.targets(&file.outline), (inference.entries(), MethodSets::of_file(&mut inference)))
            })
            .unzip();
        let implementations = implementations::find(&method_sets);
        let mut resolution =
            Resolution { targets, implementations, entries: entries.concat(), ..Resolution::default() };
        resolution.implicit = implicit::find(project, &resolution);
        resolution
    }
}

/// The folder, empty at the root, and the file's name.
fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
