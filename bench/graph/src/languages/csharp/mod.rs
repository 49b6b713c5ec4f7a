//! C#. `extract` lowers a file for the `nominal` resolver, `projects` reads MSBuild's manifests with the help of
//! `msbuild`, and `library` describes .NET.

mod extract;
mod library;
mod msbuild;
mod projects;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::nominal::facts::Facts;
use super::nominal::{self, Rules};
use super::{Frontend, Project, Resolution};
use crate::source::{Language, Node, Outline, paths};

pub struct CSharp;

/// What `foreach`, `using`, `await`, `fixed` and deconstruction call, and what hosts and serializers look for.
const CONVENTIONAL: &str = "Configure ConfigureServices Deconstruct Dispose DisposeAsync GetAsyncEnumerator GetAwaiter \
    GetEnumerator GetPinnableReference GetResult InvokeAsync Main MoveNext MoveNextAsync PrintMembers";

/// What binders, hosts, design-time tools and message buses look for.
const SOUGHT: &str = "BindAsync BuildWebHost Consume CreateHostBuilder CreateWebHostBuilder Handle HandleAsync Invoke \
    Parse TryParse";

static RULES: Rules = Rules {
    library: LazyLock::new(library::facts),
    known: library::KNOWN,
    // Those of the SDKs. A project that does not use them cannot name what they hold without an import of its own.
    implicit_imports: "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Net.Http.Json \
        System.Threading System.Threading.Tasks Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Http \
        Microsoft.AspNetCore.Routing Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection \
        Microsoft.Extensions.Hosting Microsoft.Extensions.Logging",
    nests_namespaces: true,
    erases_generics: false,
    infers_from_target: false,
    prefers_derived: true,
    has_delegates: true,
    needs_override: true,
    // Collection initializers call `Add`, ranges `Slice`, and queries the operators of LINQ.
    is_conventional: |name| {
        CONVENTIONAL.split(' ').any(|it| it == name)
            || matches!(name, "Add" | "Slice" | "Select" | "SelectMany" | "Where")
            || name.starts_with("ShouldSerialize")
    },
    may_be_sought: |method| {
        let is_attached = |types: &str| {
            ["DependencyObject", "BindableObject", "AvaloniaObject"].iter().any(|it| types.starts_with(it))
        };
        SOUGHT.split(' ').any(|it| it == &*method.name)
            || method.name.starts_with("On")
            || method.name.starts_with("Configure")
            || method.parameters.as_deref().is_some_and(is_attached)
    },
};

impl Frontend for CSharp {
    const LANGUAGE: Language = Language::CSharp;

    type Facts = Facts;

    fn is_manifest(path: &str) -> bool {
        paths::ends_with_any(path, &[".csproj", ".props", ".targets"])
    }

    fn extract(path: &str, root: Node) -> (Outline, Facts) {
        extract::extract(path, root)
    }

    fn resolve(project: &Project<Facts>) -> Resolution {
        nominal::resolve(&RULES, project, &projects::units(project))
    }
}
