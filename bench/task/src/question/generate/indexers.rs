//! The compilers' SCIP indexers. Most run the repository's build, so each runs in the sandbox, on a copy and offline.

use std::path::{Path, PathBuf};
use std::time::Duration;

use gvg_base::{OrProblem, Problem, Result};
use gvg_lang::source_language;
use gvg_sandbox::{Cache, Exit, Isolation, Script};

use crate::Census;
use crate::edit::{Commands, sandbox_settings};

pub struct Indexer {
    pub program: &'static str,
    /// One for each language that it reads.
    extensions: &'static str,
    /// Writes [`Indexer::OUTPUT`] in the repository's top folder.
    pub command: &'static str,
    /// The programs that it starts.
    toolchain: &'static str,
    /// The folders below the user's home in which the toolchain keeps what it has downloaded.
    downloads: &'static [&'static str],
}

const fn indexer(
    [program, extensions, toolchain]: [&'static str; 3],
    command: &'static str,
    downloads: &'static [&'static str],
) -> Indexer {
    Indexer { program, extensions, command, toolchain, downloads }
}

const INDEXERS: [Indexer; 8] = [
    indexer(["scip-typescript", "ts", "node"], "scip-typescript index --infer-tsconfig", &[]),
    indexer(
        ["scip-python", "py", "node python3"],
        "scip-python index . --project-name project --project-version 0",
        &[],
    ),
    indexer(["scip-go", "go", "go"], "scip-go --module-version 0", &["go/pkg/mod"]),
    indexer(["rust-analyzer", "rs", "cargo"], "rust-analyzer scip .", &[".cargo/registry"]),
    indexer(["scip-java", "java kt scala", "java mvn gradle"], "scip-java index", &[".m2/repository"]),
    indexer(["scip-dotnet", "cs vb", "dotnet"], "scip-dotnet index", &[".nuget/packages"]),
    indexer(["scip-ruby", "rb", "ruby"], "scip-ruby --index-file index.scip --gem-metadata project@0 .", &[]),
    indexer(
        ["scip-clang", "cc", "cmake"],
        "cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && scip-clang --compdb-path=build/compile_commands.json",
        &[],
    ),
];

/// The copy has no `node_modules`, and a `tsconfig.json` that extends a package there would stop the indexer. Each
/// project of a monorepo is named after the command, since each has its own paths for imports.
const BEFORE_TYPESCRIPT: &str = r#"find . -type f -name 'tsconfig*.json' -exec sed -i -E 's/"extends": *"[^.][^"]*",?//' {} +
find . -name tsconfig.json -exec dirname -z {} + | xargs -0 "#;

const LIMIT: Duration = Duration::from_secs(1800);
const LARGEST_INDEX: u64 = 2 << 30;
const LAST_LINES: usize = 5;

impl Indexer {
    pub const OUTPUT: &str = "index.scip";

    /// Those for the main languages of `census`, the largest first.
    pub fn all_for(census: &Census) -> Vec<&'static Self> {
        let mut all = Vec::from_iter(&INDEXERS);
        all.retain(|indexer| indexer.lines(census) * super::draw::SHARE as u64 >= census.lines().max(1));
        all.sort_by_key(|indexer| std::cmp::Reverse(indexer.lines(census)));
        all
    }

    pub fn reads(&self, language: &str) -> bool {
        self.extensions.split(' ').any(|extension| source_language(&format!(".{extension}")) == Some(language))
    }

    fn lines(&self, census: &Census) -> u64 {
        let all = census.read.iter().chain(&census.unread);
        all.filter(|(language, _)| self.reads(language)).map(|(_, lines)| lines).sum()
    }

    pub fn is_installed(&self) -> bool {
        gvg_sandbox::locate(Path::new(self.program)).is_some()
    }

    /// The index of `tree`. The sandbox never shows the folders in `hidden`.
    pub fn run(&self, tree: &Path, hidden: Vec<PathBuf>, cache: &Cache) -> Result<Vec<u8>> {
        let test = self.toolchain.to_owned();
        let commands =
            Commands { setup: None, test, hint: None, image: None, mounts: vec![], seconds: LIMIT.as_secs() };
        let mut settings = sandbox_settings(&commands, tree, hidden);
        let mut script = Script::new(format!("rm -f {}\n", Self::OUTPUT), LIMIT);
        // A program is found by a link in the sandbox's home, since the folder of its own link may be hidden.
        let programs = [self.program, "cmake"].into_iter().filter(|program| self.command.contains(program));
        let programs = programs.filter_map(|name| Some((format!("venv/bin/{name}"), real_program(name)?)));
        let home = std::env::home_dir().unwrap_or_default();
        let downloads = self.downloads.iter().map(|folder| (folder.to_string(), home.join(folder)));
        for (number, (link, target)) in programs.chain(downloads).filter(|(_, target)| target.exists()).enumerate() {
            let shown = if target.is_dir() { vec![target.clone()] } else { gvg_sandbox::installation(&target) };
            settings.mounts.extend(shown);
            script.env.insert(format!("TARGET{number}"), target.to_string_lossy().into_owned());
            script.command += &format!("mkdir -p \"$(dirname ~/{link})\" && ln -s \"$TARGET{number}\" ~/{link}\n");
        }
        script.env.extend([("CARGO_NET_OFFLINE", "true"), ("GOPROXY", "off")].map(|(a, b)| (a.into(), b.into())));
        script.command += if self.reads("TypeScript") { BEFORE_TYPESCRIPT } else { "" };
        script.command += self.command;

        let workspace = Isolation::new(settings, cache)?.workspace(tree, None)?;
        let finished = workspace.run_blocking(&script)?;
        let how = match finished.exit {
            Exit::Code(0) => {
                let output = Path::new(Self::OUTPUT);
                return workspace.tree().read(output, LARGEST_INDEX).or_problem("read", output);
            }
            Exit::Code(code) => format!("it failed with exit code {code}"),
            Exit::TimedOut => format!("it was stopped after {} minutes", LIMIT.as_secs() / 60),
        };
        let lines = Vec::from_iter(finished.output.lines().filter(|line| !line.trim().is_empty()));
        let last =
            String::from_iter(lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|it| format!("\n  {it}")));
        Err(Problem::new(format!("{how} in the sandbox, which has no network{last}"), "run it yourself"))
    }
}

/// rustup's `rust-analyzer` is only a link to rustup, which the sandbox lacks. The toolchain then has the program itself.
fn real_program(name: &str) -> Option<PathBuf> {
    let found = gvg_sandbox::locate(Path::new(name))?;
    found.canonicalize().ok().filter(|_| !found.with_file_name("rustup").exists() || name != "rust-analyzer")
}
