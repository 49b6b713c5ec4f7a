//! Git hooks. Ours is a marked block at the top of a shell script, so that whatever the script did still happens.
//! Any other hook is moved aside, and run from a script of ours.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use gvg_study::{OrProblem, Problem, Result};
use serde::Serialize;

use crate::git;
use crate::tree::rewrite;

const BEGIN: &str = "# gvg declared: begin\n";
const END: &str = "# gvg declared: end\n";
/// The whole of a script that we made, apart from the block.
const NEW: &str = "#!/bin/sh\n# Made by gvg.\n";
const CHAINING: &str = "#!/bin/sh\n# Made by gvg, which moved the earlier hook aside.\nif [ -x \"$0.kept\" ]; then exec \"$0.kept\" \"$@\"; fi\n";

#[derive(Serialize)]
pub struct Change {
    pub path: PathBuf,
    pub installed: bool,
}

/// `program` is the `gvg` that the hooks run. If it is ever gone, they run the one on the `PATH`.
pub fn install(root: &Path, program: &Path, with_drift: bool) -> Result<Vec<Change>> {
    let folder = folder(root)?;
    let repository = quoted(&format!("./{}", git::ask(root, &["--show-prefix"])?));
    let choose = format!("gvg={}; [ -x \"$gvg\" ] || gvg=gvg\n", quoted(&program.to_string_lossy()));
    let index = format!(
        "(unset GIT_DIR GIT_INDEX_FILE; \"$gvg\" graph index --repo {repository} </dev/null >/dev/null 2>&1 &)\n"
    );
    let drift = format!("\"$gvg\" declared drift --staged --repo {repository} || exit\n");
    let hooks = [("post-commit", index)].into_iter().chain(with_drift.then_some(("pre-commit", drift)));
    hooks.map(|(name, command)| add(folder.join(name), &format!("{BEGIN}{choose}{command}{END}"))).collect()
}

pub fn remove(root: &Path) -> Result<Vec<Change>> {
    let folder = folder(root)?;
    let mut changes = Vec::new();
    for path in ["post-commit", "pre-commit"].map(|name| folder.join(name)) {
        let Some(rest) =
            fs::read_to_string(&path).ok().filter(|_| !path.is_symlink()).and_then(|text| without_block(&text))
        else {
            continue;
        };
        match rest.as_str() {
            CHAINING if kept(&path).symlink_metadata().is_ok() => {
                fs::rename(kept(&path), &path).or_problem("write", &path)?
            }
            NEW | CHAINING => fs::remove_file(&path).or_problem("remove", &path)?,
            _ => rewrite(&path, rest)?,
        }
        changes.push(Change { path, installed: false });
    }
    Ok(changes)
}

fn add(path: PathBuf, block: &str) -> Result<Change> {
    let is_new = path.symlink_metadata().is_err();
    let is_live = path.symlink_metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o100 != 0);
    let own = fs::read_to_string(&path).ok().filter(|text| is_live && is_shell_script(text));
    let script = match &own {
        Some(text) => without_block(text).unwrap_or_else(|| text.clone()),
        None if is_new => NEW.into(),
        None if kept(&path).symlink_metadata().is_ok() => {
            return Err(Problem::new("it is in the way of moving the hook beside it", "rename or remove it")
                .in_file(&kept(&path)));
        }
        None => fs::rename(&path, kept(&path)).or_problem("move", &path).map(|()| CHAINING.into())?,
    };
    let (shebang, rest) = script.split_once('\n').expect("a script has a first line");
    rewrite(&path, format!("{shebang}\n{block}{rest}"))?;
    if own.is_none() {
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).or_problem("write", &path)?;
    }
    Ok(Change { path, installed: true })
}

/// Where git looks for hooks, which `core.hooksPath` may change.
fn folder(root: &Path) -> Result<PathBuf> {
    let absolute =
        |question: &[&str]| git::ask(root, &[&["--path-format=absolute"], question].concat()).map(PathBuf::from);
    let folder = absolute(&["--git-path", "hooks"])?;
    if !folder.starts_with(absolute(&["--show-toplevel"])?) && !folder.starts_with(absolute(&["--git-common-dir"])?) {
        let remedy = "add `gvg graph index` to its post-commit yourself, or set core.hooksPath for this repository";
        return Err(Problem::new("core.hooksPath names this folder, which other repositories may share", remedy)
            .in_file(&folder));
    }
    Ok(folder)
}

fn is_shell_script(text: &str) -> bool {
    let shebang = text.split_once('\n').and_then(|(line, _)| line.strip_prefix("#!"));
    shebang
        .is_some_and(|line| line.split(['/', ' ']).any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh")))
}

fn without_block(text: &str) -> Option<String> {
    let (before, rest) = text.split_once(BEGIN)?;
    Some(format!("{before}{}", rest.split_once(END)?.1))
}

fn kept(path: &Path) -> PathBuf {
    path.with_extension("kept")
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
