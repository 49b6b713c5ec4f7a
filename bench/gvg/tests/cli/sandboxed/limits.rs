//! Time, output and processes are bounded, and nothing outlives a command.

use super::{command, engine_settings, image, repository, sandbox};
use crate::agent_clis::eventually;
use crate::context::Context;
use crate::family::{send, start};

/// Commands that start a child and a daemon, and the argument by which the host can count them.
fn family(number: u32) -> (String, String) {
    let seconds = format!("9{}{number}", std::process::id());
    (format!("sleep {seconds} & (setsid sleep {seconds} &); sleep 0.2"), seconds)
}

fn sleepers(seconds: &str) -> usize {
    let lines =
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(|it| std::fs::read(it.path().join("cmdline")).ok());
    lines.filter(|line| *line == format!("sleep\0{seconds}\0").as_bytes()).count()
}

/// The containers that were made for `context`.
fn containers(context: &Context) -> usize {
    let mut list = context.program("podman", &["ps", "--all", "--format=json"]);
    let listed = image().map(|_| list.envs(engine_settings()).output().unwrap().stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).matches(&format!("\"{}\"", context.path("tools").display())).count()
}

#[test]
#[ignore = "needs a sandbox"]
fn nothing_outlives_a_command_or_its_time_limit() {
    let (context, (family, seconds)) = (repository(), family(0));
    let output = sandbox(&context, &["--timeout", "3", &family, &format!("{family}; echo so far; sleep 1000")]);
    assert_eq!(output.exits(1).says("stopped at its limit of 3 s").stdout, "so far\n");
    assert_eq!(sleepers(&seconds), 0);
    sandbox(&context, &["exit 7", "echo never"]).exits(1).says("exit code 7");
    sandbox(&context, &["kill -TERM $$"]).exits(1).says("exit code 143");
}

#[test]
#[ignore = "needs a sandbox"]
fn nothing_outlives_gvg() {
    let context = repository();
    context.write("tools/a", "");
    for (number, death) in (1..).zip(["-KILL ", "-KILL -", "-INT -"]) {
        let (family, seconds) = family(number);
        let mut gvg = start(&command(&context, &["--mount", "tools", &format!("{family}; wait")]));
        eventually("the family is there", || sleepers(&seconds) == 2);
        assert_eq!(containers(&context), usize::from(image().is_some()));
        send(&gvg, death);
        gvg.wait().unwrap();
        let is_gone = || context.path("../cache/workspaces").read_dir().unwrap().count() == 0;
        eventually("the workspace is gone", is_gone);
        assert_eq!((sleepers(&seconds), containers(&context)), (0, 0), "after `kill {death}PID`");
    }
}

#[test]
#[ignore = "needs a sandbox"]
fn a_long_output_keeps_its_start_and_its_end() {
    let printed = sandbox(&repository(), &["echo first; yes | head -c 50000000; echo last >&2"]).ok().stdout;
    assert!(printed.starts_with("first\ny\n") && printed.ends_with("y\nlast\n") && printed.len() < 1_100_000);
    assert!(printed.contains(&format!("[{} bytes of output were left out]", 50_000_011 - (1 << 20))));
}

#[test]
#[ignore = "needs a sandbox"]
fn processes_are_limited() {
    let spawn = "sh -c 'for i in $(seq 5000); do sleep 1000 & done; echo all have started'";
    let printed = sandbox(&repository(), &[spawn]).exits(1).stdout;
    assert!(["stopped at 1024 processes", "Cannot fork"].iter().any(|words| printed.contains(words)), "{printed}");
}
