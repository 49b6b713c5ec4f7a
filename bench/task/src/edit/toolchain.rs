//! What the sandbox shows of this machine, so that a set's commands find their programs.
//!
//! Toolchains often lie in the home folder, behind the shims of pyenv, nvm or rustup. Each is asked where it really is,
//! and only that folder is shown.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use gvg_lang::paths::file_name;
use gvg_sandbox::{HOME, IsolationSettings, TREE};

use super::commands::{Commands, words};
use super::runners::{self, Toolchain};

/// What a toolchain's folder may hold besides: registry credentials, and conda's other environments.
const PRIVATE: [&str; 7] = ["etc/npmrc", "pip.conf", ".condarc", "condarc", "init.d", "envs", "pkgs"];

/// The sandbox for `commands` on the project in `tree`. It never shows the folders in `hidden`.
pub fn settings(commands: &Commands, tree: &Path, mut hidden: Vec<PathBuf>) -> IsolationSettings {
    let mounts = mounts(commands);
    hidden.extend(mounts.iter().flat_map(|mount| PRIVATE.map(|path| mount.join(path))));
    let prefixes = mounts.iter().map(PathBuf::as_path).chain(["/usr", "/usr/local"].map(Path::new));
    hidden.extend(prefixes.flat_map(|prefix| runners::installed_releases(prefix, tree)));
    hidden.retain(|path| path.exists());
    let variables = needed(commands).flat_map(|toolchain| toolchain.variables).chain(&[("CI", "1"), ("NO_COLOR", "1")]);
    let mut path = vec![Path::new(HOME).join("venv/bin"), Path::new(TREE).join("node_modules/.bin")];
    // The sandbox itself looks only in a mount's `bin`.
    let holds_program =
        |mount: &&PathBuf| needed(commands).any(|toolchain| mount.join(toolchain.programs[0]).is_file());
    path.extend(mounts.iter().filter(holds_program).cloned());
    IsolationSettings {
        image: commands.image.clone(),
        mounts,
        hidden,
        path,
        env: variables.map(|&(name, value)| (name.to_owned(), value.to_owned())).collect(),
    }
}

/// The user's mounts, and the toolchains that those lack. An image brings its own.
pub fn mounts(commands: &Commands) -> Vec<PathBuf> {
    let mut mounts = commands.present_mounts();
    for toolchain in needed(commands).filter(|_| commands.image.is_none()) {
        let holds = |folder: &Path| folder.join(toolchain.programs[0]).is_file();
        if !mounts.iter().any(|mount| holds(&mount.join("bin")) || holds(mount)) {
            mounts.extend(locate(toolchain));
        }
    }
    mounts
}

/// The toolchains whose programs the commands name.
fn needed(commands: &Commands) -> impl Iterator<Item = &'static Toolchain> {
    let named = || commands.setup.iter().chain([&commands.test]).flat_map(|command| words(command)).map(file_name);
    runners::TOOLCHAINS.into_iter().filter(move |toolchain| named().any(|word| toolchain.programs.contains(&word)))
}

/// `None` if it is not installed, or shares its folder with other things.
fn locate(toolchain: &Toolchain) -> Option<PathBuf> {
    static FOUND: LazyLock<Mutex<HashMap<&str, Option<PathBuf>>>> = LazyLock::new(Mutex::default);
    let ask = || {
        let folder = (toolchain.locate)()?;
        let is_shared = Path::new("/usr/local").starts_with(&folder)
            || std::env::home_dir().is_some_and(|home| home.join(".local").starts_with(&folder));
        (folder.is_dir() && !is_shared).then_some(folder)
    };
    FOUND.lock().expect("asking does not panic").entry(toolchain.programs[0]).or_insert_with(ask).clone()
}
