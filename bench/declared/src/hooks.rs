//! Git hooks. Ours is a marked block at the top of a shell script, so that whatever the script did still happens.
//! Any other hook is moved aside, and run from a script of ours, unless it might notice.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gvg_base::{OrProblem, Problem, Result, git};
use regex::bytes::Regex;
use serde::Serialize;

use crate::tree::rewrite;

const END: &str = "# gvg declared: end\n";
/// The whole of a script that we made, apart from the blocks.
const NEW: &str = "#!/bin/sh\n# Made by gvg.\n";
const CHAINING: &str = "#!/bin/sh\n# Made by gvg, which moved the earlier hook aside.\nif [ -x \"$0.kept\" ]; then exec \"$0.kept\" \"$@\"; fi\n";

#[derive(Serialize)]
pub struct HookChange {
    pub path: PathBuf,
    pub installed: bool,
}

/// `program` is the `gvg` that the hooks run. If it is ever gone, they run the one on the `PATH`.
pub fn install(root: &Path, program: &Path, with_drift: bool, excluded: &[String]) -> Result<Vec<HookChange>> {
    let (folder, project) = (folder(root)?, project(root)?);
    let (begin, repository) = (begin(&project), quoted(&project));
    let choose = format!("gvg={}; [ -x \"$gvg\" ] || gvg=gvg\n", quoted(&program.to_string_lossy()));
    let index = format!(
        "(unset GIT_DIR GIT_INDEX_FILE; \"$gvg\" graph index --repo {repository} </dev/null >/dev/null 2>&1 &)\n"
    );
    let excluded = String::from_iter(excluded.iter().map(|glob| format!(" --exclude={}", quoted(glob))));
    let drift = format!("\"$gvg\" declared drift --staged --repo {repository}{excluded} || exit\n");
    let mut hooks = vec![(folder.join("post-commit"), index)];
    hooks.extend(with_drift.then(|| (folder.join("pre-commit"), drift)));
    hooks.iter().try_for_each(|(path, command)| check_movable(path, &command.replace("\"$gvg\"", "gvg")))?;
    hooks.into_iter().map(|(path, command)| add(path, &begin, &format!("{choose}{command}"))).collect()
}

pub fn remove(root: &Path) -> Result<Vec<HookChange>> {
    let (folder, begin) = (folder(root)?, begin(&project(root)?));
    let mut changes = Vec::new();
    for path in ["post-commit", "pre-commit"].map(|name| folder.join(name)) {
        let Some(rest) = shell_script(&path).and_then(|text| without_block(&text, &begin)) else {
            continue;
        };
        match rest.as_str() {
            CHAINING if kept(&path).symlink_metadata().is_ok() => {
                fs::rename(kept(&path), &path).or_problem("write", &path)?
            }
            NEW | CHAINING => fs::remove_file(&path).or_problem("remove", &path)?,
            _ => rewrite(&path, rest)?,
        }
        changes.push(HookChange { path, installed: false });
    }
    Ok(changes)
}

fn check_movable(path: &Path, command: &str) -> Result<()> {
    static OWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$\{?0|BASH_SOURCE|(?i:argv|__file)|PROGRAM_NAME|import\.meta|FindBin|\x00").unwrap()
    });
    if path.symlink_metadata().is_err() || shell_script(path).is_some() {
        Ok(())
    } else if kept(path).symlink_metadata().is_ok() {
        Err(Problem::new("gvg needs this name for the existing hook, which it moves aside", "rename or remove it")
            .in_file(&kept(path)))
    } else if is_executable(path) && fs::read(path).is_ok_and(|bytes| OWN_NAME.is_match(&bytes)) {
        let cause = "gvg cannot add to this hook, and under another name it might not do its work";
        Err(Problem::new(cause, format!("have it run: {}", command.trim_end())).in_file(path))
    } else {
        Ok(())
    }
}

fn add(path: PathBuf, begin: &str, commands: &str) -> Result<HookChange> {
    let own = shell_script(&path);
    let script = match &own {
        Some(text) => without_block(text, begin).unwrap_or_else(|| text.clone()),
        None if path.symlink_metadata().is_err() => NEW.into(),
        None => fs::rename(&path, kept(&path)).or_problem("move", &path).map(|()| CHAINING.into())?,
    };
    let (shebang, rest) = script.split_once('\n').expect("a script has a first line");
    rewrite(&path, format!("{shebang}\n{begin}{commands}{END}{rest}"))?;
    if own.is_none() {
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).or_problem("write", &path)?;
    }
    Ok(HookChange { path, installed: true })
}

/// Where git looks for hooks, which `core.hooksPath` may change.
fn folder(root: &Path) -> Result<PathBuf> {
    let absolute = |arguments: &[&str]| {
        git::rev_parse(root, &[&["--path-format=absolute"], arguments].concat()).map(PathBuf::from)
    };
    let folder = absolute(&["--git-path", "hooks"])?;
    if !folder.starts_with(absolute(&["--show-toplevel"])?) && !folder.starts_with(absolute(&["--git-common-dir"])?) {
        let remedy = "add `gvg graph index` to its post-commit yourself, or set core.hooksPath for this repository";
        return Err(Problem::new("core.hooksPath names this folder, which other repositories may share", remedy)
            .in_file(&folder));
    }
    Ok(folder)
}

/// Its folder within the repository, which may hold several.
fn project(root: &Path) -> Result<String> {
    Ok(format!("./{}", git::rev_parse(root, &["--show-prefix"])?))
}

fn begin(project: &str) -> String {
    format!("# gvg declared: begin {project:?}\n")
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o100 != 0)
}

/// The text of a hook that a block can be added to. A link leads to a file that is not ours to change.
fn shell_script(path: &Path) -> Option<String> {
    let text = fs::read_to_string(path).ok().filter(|_| is_executable(path) && !path.is_symlink())?;
    let mut shebang = text.split_once('\n')?.0.strip_prefix("#!")?.split(['/', ' ']);
    shebang.any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh")).then_some(text)
}

fn without_block(text: &str, begin: &str) -> Option<String> {
    let (before, rest) = text.split_once(begin)?;
    Some(format!("{before}{}", rest.split_once(END)?.1))
}

fn kept(path: &Path) -> PathBuf {
    path.with_extension("kept")
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
