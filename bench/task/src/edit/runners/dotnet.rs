//! `dotnet test`, with VSTest or with Microsoft.Testing.Platform. Both write TRX.

use std::path::{Path, PathBuf};

use gvg_base::re;
use gvg_lang::Language;
use gvg_lang::paths::folder_of;

use super::super::commands::quote;
use super::super::files;
use super::{Proposal, Runner, Toolchain, printed_by, text_of, trx};

pub const RUNNER: Runner = Runner {
    name: "dotnet",
    propose,
    dependencies: r"(?x) (?:^|/)(?: [^/]*\.(?:[cf]sproj|vbproj|sln[xf]?|props|targets) | packages\.(?:lock\.json|config)
        | global\.json | (?i:nuget\.config) | dotnet-tools\.json )$",
    configuration: r"(?x) (?:^|/)(?: [^/]*\.(?:runsettings|rsp|[cf]sproj\.user) | [^/]*(?:xunit\.runner|testconfig)\.json
        | obj/project\.assets\.json )$ | (?:^|/)(?:bin|obj)/(?:Debug|Release)/",
    read: trx::read,
};

pub const TOOLCHAIN: Toolchain = Toolchain {
    programs: &["dotnet"],
    locate,
    variables: &[
        ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
        ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
        ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
        ("DOTNET_NOLOGO", "1"),
        ("MSBUILDDISABLENODEREUSE", "1"),
        ("NUGET_HTTP_CACHE_PATH", "/tmp/nuget"),
    ],
};

fn locate() -> Option<PathBuf> {
    let versions = String::from_utf8(printed_by("dotnet", &["--list-sdks"])?.stdout).ok()?;
    Some(re!(r"\[(.*)/sdk\]").captures(&versions)?[1].into())
}

fn propose(tree: &Path) -> Option<Proposal> {
    let paths = Vec::from_iter(files::list(tree));
    let builds = Vec::from_iter(paths.iter().filter(|path| re!(r"\.(?:slnx?|[cf]sproj|vbproj)$").is_match(path)));
    let solutions = builds.iter().filter(|path| !path.ends_with("proj"));
    let solution = solutions.min_by_key(|path| (path.matches('/').count(), path.len()));
    if solution.is_none_or(|path| path.contains('/')) && !is_mostly_csharp(&paths) {
        return None;
    }
    let is_test = |path: &&&String| re!(r"(?i)Test\.Sdk|MSTest|[nxt]unit").is_match(&text_of(tree, path));
    let chosen =
        Vec::from_iter(solution.into_iter().chain(builds.iter().filter(|_| solution.is_none()).filter(is_test)));
    // A folder also fits the commits in which the file had another name.
    let target = |path: &&&String| match builds.iter().filter(|other| folder_of(other) == folder_of(path)).count() {
        1 => quote(format!("./{}", folder_of(path)).trim_end_matches('/')),
        _ => quote(&format!("./{path}")),
    };
    let targets = Vec::from_iter(chosen.iter().map(target));
    let for_each = |command: &dyn Fn(&str) -> String, separator| {
        Vec::from_iter(targets.iter().map(|it| command(it))).join(separator)
    };

    let (option, report) = if text_of(tree, "global.json").contains("Microsoft.Testing.Platform") {
        let mentions = |word| {
            builds
                .iter()
                .copied()
                .chain(paths.iter().filter(|path| path.ends_with(".props")))
                .any(|path| text_of(tree, path).contains(word))
        };
        let report = if mentions("xunit.v3") && !mentions("TrxReport") { "--report-xunit-trx" } else { "--report-trx" };
        (if solution.is_some() { "--solution " } else { "--project " }, report)
    } else {
        ("", "--logger trx")
    };
    let test = |target: &str| format!("dotnet test {option}{target} --no-restore");
    (!targets.is_empty()).then(|| Proposal {
        // A warning of a vulnerability that was found after the commit is an error in many projects.
        setup: Some(for_each(&|target| format!("dotnet restore {target} -p:NuGetAudit=false"), " && ")),
        test: for_each(&|target| format!("{} {report} --results-directory {{report}}", test(target)), "; "),
        takes_files: false,
        hint: for_each(&test, "; "),
    })
}

/// A project in another language may have a sample or a binding in C#.
fn is_mostly_csharp(paths: &[String]) -> bool {
    let (own, others): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.ends_with(".cs"));
    own.len() > others.into_iter().filter(|path| Language::of(path).is_some() && !path.contains("wwwroot/")).count()
}
