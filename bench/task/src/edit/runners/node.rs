//! What the runners of JavaScript share: Node.js and its package managers.

use std::path::Path;

use gvg_base::re;

use super::{Toolchain, folder_from, text_of};

pub const DEPENDENCIES: &str = r"(?x) (?:^|/)(?: package(?:-lock)?\.json | npm-shrinkwrap\.json
    | pnpm-(?:lock|workspace)\.yaml | yarn\.lock | bun\.lockb? | \.npmrc | \.yarnrc(?:\.yml)? )$ | ^patches/.*\.patch$";

pub const TOOLCHAIN: Toolchain = Toolchain {
    programs: &["node", "npm", "npx", "pnpm", "yarn", "corepack", "vitest", "jest", "mocha"],
    locate: || folder_from("node", &["--print", "path.dirname(path.dirname(process.execPath))"]),
    variables: &[("npm_config_cache", "/tmp/npm"), ("npm_config_update_notifier", "false")],
};

/// Whether `package.json` runs `runner` as its tests, or else depends on it and runs no other.
pub fn uses(tree: &Path, runner: &str) -> bool {
    let manifest: serde_json::Value = serde_json::from_str(&text_of(tree, "package.json")).unwrap_or_default();
    let script = manifest["scripts"]["test"].as_str().and_then(|it| re!(r"\b(?:vitest|jest)\b").find(it));
    let depends = || ["devDependencies", "dependencies"].iter().any(|list| manifest[list].get(runner).is_some());
    script.map_or_else(depends, |named| named.as_str() == runner)
}

/// Installs what the project's lock file says. Only `npx` need be there, since it fetches the package manager.
pub fn setup(tree: &Path) -> String {
    let has = |path| tree.join(path).exists();
    if has("pnpm-lock.yaml") {
        // Each commit gets a pnpm that reads its lock file. Left to switch versions itself, pnpm fails behind a mirror.
        "PNPM_HOME=/tmp/pnpm XDG_CACHE_HOME=/tmp/cache \
         npx --yes pnpm@$(grep -q \"^lockfileVersion: .*[56]\\.\" pnpm-lock.yaml && echo 8 || echo 10) \
         install --frozen-lockfile --config.manage-package-manager-versions=false"
            .into()
    } else if has(".yarnrc.yml") {
        "YARN_NODE_LINKER=node-modules YARN_GLOBAL_FOLDER=/tmp/yarn npx --yes corepack yarn install --immutable".into()
    } else if has("yarn.lock") {
        "npx --yes yarn@1 install --frozen-lockfile --cache-folder /tmp/yarn".into()
    } else if has("bun.lock") || has("bun.lockb") {
        "npx --yes bun install --frozen-lockfile --cache-dir /tmp/bun".into()
    } else if has("package-lock.json") || has("npm-shrinkwrap.json") {
        "npm ci --no-audit --no-fund".into()
    } else {
        "npm install --no-audit --no-fund --no-package-lock".into()
    }
}
