//! pytest, which writes JUnit XML, and how Python finds modules.

use std::path::{Path, PathBuf};

use gvg_base::re;
use gvg_lang::Language;
use toml::{Table, Value};

use super::super::commands::quote;
use super::super::files;
use super::{Proposal, Runner, Toolchain, folder_from, junit, text_of};

pub const RUNNER: Runner = Runner {
    name: "pytest",
    propose,
    dependencies: r"(?x) ^setup\.py$ | (?:^|/)(?: pyproject\.toml | setup\.cfg | (?:uv|poetry|pdm)\.lock | Pipfile(?:\.lock)?
        | [^/]*(?:requirements|constraints)[^/]*\.(?:txt|in) | requirements/[^/]+\.(?:txt|in) )$",
    configuration: r"(?x) (?:^|/)(?: \.?pytest\.(?:ini|toml) | tox\.ini | noxfile\.py | [^/]*\.pth )$
        | (?:^|/)(?:site|user)customize[./] | (?:^|/)(?:__pycache__|\.?venv|site-packages|[^/]*\.(?:egg|dist)-info)/",
    read: junit::read,
};

pub const TOOLCHAIN: Toolchain = Toolchain {
    programs: &["python3", "python", "pip", "pip3", "pytest"],
    locate: || folder_from("python3", &["-c", "import sys; print(sys.base_prefix)"]),
    variables: &[("PIP_NO_CACHE_DIR", "1"), ("PYTHONHASHSEED", "0")],
};

/// The usual names of the extras, groups and files that hold what tests need, the narrowest first.
const FOR_TESTS: [&str; 4] = ["tests", "test", "testing", "dev"];

fn propose(tree: &Path) -> Option<Proposal> {
    let has_tests =
        files::list(tree).any(|path| Language::of(&path) == Some(Language::Python) && gvg_lang::is_test_file(&path));
    let is_project = ["pyproject.toml", "setup.py", "requirements.txt"].iter().any(|path| tree.join(path).is_file());
    (has_tests && (is_project || !tree.join("package.json").exists())).then(|| Proposal {
        setup: Some(setup(tree)),
        // Unlike `python -m pytest`, this cannot take a module of the tree for pytest.
        test: "pytest -p no:cacheprovider --continue-on-collection-errors --tb=short --junitxml={report}".into(),
        takes_files: true,
        hint: "pytest".into(),
    })
}

fn setup(tree: &Path) -> String {
    let manifest = text_of(tree, "pyproject.toml");
    let manifests = [manifest.clone(), text_of(tree, "setup.py"), text_of(tree, "setup.cfg")].concat();
    let project = Value::Table(manifest.parse::<Table>().unwrap_or_default());
    let for_tests =
        |table: Option<&Value>| FOR_TESTS.into_iter().find(|name| table.is_some_and(|it| it.get(name).is_some()));
    let group = for_tests(project.get("dependency-groups"));
    let extra = for_tests(project.get("project").and_then(|it| it.get("optional-dependencies"))).or_else(|| {
        let extras = manifests.split_once("extras_require")?.1;
        FOR_TESTS.into_iter().find(|name| re!(r#"(\w+)["']?\s*[:=]"#).captures_iter(extras).any(|it| it[1] == **name))
    });
    let mut steps = vec!["python3 -m venv ~/venv".to_owned()];
    // The tree has no `.git` from which to take a version.
    if re!(r"setuptools.scm|hatch-vcs").is_match(&manifests) {
        steps.push("export SETUPTOOLS_SCM_PRETEND_VERSION=9999".into());
    }
    let with_tool = |tool| {
        format!(
            "python3 -m venv /tmp/{tool} && /tmp/{tool}/bin/pip install {tool} && VIRTUAL_ENV=~/venv /tmp/{tool}/bin/{tool}"
        )
    };
    if tree.join("uv.lock").is_file() {
        // Older commits may lack the lock, or a group that is named here.
        let groups = if group.is_some_and(|it| it != "dev") { " --all-groups" } else { "" };
        let extras = if group.is_none() && extra.is_some() { " --all-extras" } else { "" };
        steps.push(format!("{} sync --active --inexact --no-cache{groups}{extras}", with_tool("uv")));
        steps.push("pip install pytest".into());
    } else if tree.join("poetry.lock").is_file() {
        steps.push(format!("{} install --no-cache", with_tool("poetry")));
        steps.push("pip install pytest".into());
    } else {
        let mut wanted = vec!["pytest".to_owned()];
        let listed = requirements(tree);
        wanted.extend(listed.iter().map(|path| format!("-r {}", quote(path))));
        wanted.extend(group.map(|group| format!("--group {group}")));
        if tree.join("setup.py").is_file() || ["project", "build-system"].iter().any(|it| project.get(it).is_some()) {
            wanted.push(extra.map_or("-e .".into(), |extra| format!("-e '.[{extra}]'")));
        } else {
            steps.push(r"printf '%s\n' $PWD $PWD/src > $(echo ~/venv/lib/python*/site-packages)/tree.pth".into());
        }
        // Without a lock, the releases of the commit's day come first. An index may not know them, and they may not
        // run on this Python.
        let wanted = wanted.join(" ");
        let of_its_day = format!("pip install --uploaded-prior-to $COMMIT_DATE {wanted} && pytest --collect-only -q");
        steps.push(format!("pip install --upgrade pip && ({of_its_day} || pip install --upgrade {wanted})"));
    }
    steps.join(" && ")
}

/// The project's own requirements, and the narrowest list for its tests.
fn requirements(tree: &Path) -> Vec<String> {
    let forms = |name| {
        [
            format!("requirements/{name}.txt"),
            format!("requirements-{name}.txt"),
            format!("requirements_{name}.txt"),
            format!("{name}-requirements.txt"),
            format!("{name}/requirements.txt"),
        ]
    };
    let exists = |path: &String| tree.join(path).is_file();
    let own = Some("requirements.txt".to_owned()).filter(exists);
    own.into_iter().chain(FOR_TESTS.into_iter().flat_map(forms).find(exists)).collect()
}

/// The name that a JUnit report gives the test whose node id is `a/b.py::Class::name[parameter]`.
pub fn junit_name(node_id: &str) -> Option<String> {
    let (path, rest) = node_id.split_once(".py::")?;
    let (names, parameter) = rest.split_at(rest.find('[').unwrap_or(rest.len()));
    let mut names = Vec::from_iter(path.split('/').chain(names.split("::").filter(|name| *name != "()")));
    let name = names.pop()?;
    Some(format!("{}::{name}{parameter}", names.join(".")))
}

/// If the file at `path` belongs to a module at the top of Python's path: that module's own path, and its name.
pub fn top_module(path: &str) -> Option<(&str, &str)> {
    let found = re!(r"^((?:src/)?(\w+)(?:\.[^/]*)?)(?:/|$)").captures(path)?;
    re!(r"\.(?:py|pyc|so)$").is_match(path).then_some((found.get(1)?.as_str(), found.get(2)?.as_str()))
}

/// Where the Python in `prefix` may have a release of the packages of `tree`, which could hold a later fix.
pub fn installed_releases(prefix: &Path, tree: &Path) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_module =
        |path: &PathBuf| path.join("__init__.py").is_file() || path.extension().is_some_and(|it| it == "py");
    let modules = Vec::from_iter([tree.to_owned(), tree.join("src")].into_iter().flat_map(entries).filter(is_module));
    let pythons = entries(prefix.join("lib")).filter(|path| path.to_string_lossy().contains("/lib/python3"));
    let sites = pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|site| python.join(site)));
    sites.flat_map(|site| modules.iter().filter_map(move |module| Some(site.join(module.file_name()?)))).collect()
}
