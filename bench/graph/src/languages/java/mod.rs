//! Java. `extract` lowers a file for the `nominal` resolver, `modules` reads Maven's and Gradle's manifests, and
//! `library` describes the JDK.

mod extract;
mod library;
mod modules;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::nominal::facts::Facts;
use super::nominal::{self, Rules};
use super::{Frontend, Project, Resolution};
use crate::source::{Language, Node, Outline};

pub struct Java;

/// What serialization, agents and the launcher look for.
const CONVENTIONAL: [&str; 9] = [
    "agentmain",
    "main",
    "premain",
    "provider",
    "readObject",
    "readObjectNoData",
    "readResolve",
    "writeObject",
    "writeReplace",
];

static RULES: Rules = Rules {
    library: LazyLock::new(library::facts),
    known: library::KNOWN,
    implicit_imports: "java.lang",
    nests_namespaces: false,
    erases_generics: true,
    infers_from_target: true,
    prefers_derived: false,
    has_delegates: false,
    needs_override: false,
    is_conventional: |name| CONVENTIONAL.contains(&name),
    // The properties of beans, conversions from a string, and the ends of a bean's life.
    may_be_sought: |method| {
        let name = &*method.name;
        let mut rests = ["get", "set", "is"].into_iter().filter_map(|start| name.strip_prefix(start));
        rests.any(|rest| rest.starts_with(char::is_uppercase))
            || matches!(name, "valueOf" | "fromString" | "of" | "from" | "init" | "close" | "destroy" | "shutdown")
    },
};

impl Frontend for Java {
    const LANGUAGE: Language = Language::Java;

    type Facts = Facts;

    fn is_manifest(path: &str) -> bool {
        modules::is_manifest(path)
    }

    fn extract(path: &str, root: Node) -> (Outline, Facts) {
        extract::extract(path, root)
    }

    fn resolve(project: &Project<Facts>) -> Resolution {
        nominal::resolve(&RULES, project, &modules::units(project))
    }
}
