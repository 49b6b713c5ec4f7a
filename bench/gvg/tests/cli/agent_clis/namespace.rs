//! A real CLI runs only where it can reach nothing but the test's own servers.

use std::path::PathBuf;
use std::process::Command;

use crate::context::project;
use crate::sandboxed::{engine_settings, image};

const INSIDE: &str = "GVG_TEST_NAMESPACE";

/// Runs the calling test again, with an empty environment, in a network namespace that has only loopback.
/// There `test` is called, and nowhere else.
pub fn in_network_namespace(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        let devices = std::fs::read_to_string("/proc/net/dev").unwrap();
        let names: Vec<_> = devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
        assert_eq!(names, ["lo"], "this network namespace reaches further than loopback");
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(find("unshare"));
    command.arg("--net").env_clear().envs(engine_settings());
    command.envs(std::env::vars().filter(|(name, _)| name == "GVG_UPDATE_DOCS"));
    match image() {
        // podman needs the machine's own users and process ids, so this takes root.
        Some(image) => command.env("GVG_TEST_IMAGE", image),
        // With process ids of its own, no daemon outlives the test.
        None => command.args(["--map-root-user", "--pid", "--mount-proc", "--kill-child"]),
    };
    command.args(["/bin/sh", "-c", "\"$0\" link set lo up && exec \"$@\""]).arg(find("ip"));
    command.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", &name]);
    let tools = ["node", "rg"].map(|tool| find(tool).parent().unwrap().to_owned());
    let path =
        std::env::join_paths(tools.into_iter().chain(["/usr/bin", "/bin", "/usr/sbin"].map(PathBuf::from))).unwrap();
    let output = command.env(INSIDE, "1").env("PATH", path).output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{stdout}{stderr}");
}

/// The pinned copy of a CLI, never one of the machine's.
pub fn installed(program: &str) -> PathBuf {
    assert!(std::env::var_os(INSIDE).is_some(), "a real CLI runs only inside `sealed_off`");
    let path = project().join("target/ci/clis/node_modules/.bin").join(program);
    assert!(path.exists(), "{program} is not installed: run .ci/clis");
    path
}

fn find(tool: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into(), "/sbin".into()]);
    folders.map(|folder| folder.join(tool)).find(|path| path.is_file()).unwrap_or_else(|| panic!("install `{tool}`"))
}
