//! The sandbox, through `gvg sandbox`. With `GVG_TEST_IMAGE`, the same tests use a container of that image.

mod isolation;
mod limits;
mod patches;

use std::process::Command;

use crate::context::{Context, Output};

/// The image that the tests are to use, if any.
pub fn image() -> Option<String> {
    std::env::var("GVG_TEST_IMAGE").ok()
}

/// The variables with which podman finds the tests' image.
pub fn engine_settings() -> impl Iterator<Item = (String, String)> {
    std::env::vars().filter(|(name, _)| name.starts_with("CONTAINERS_"))
}

/// A study with the repository `repo`, of one commit.
fn repository() -> Context {
    let context = Context::new();
    context.write("repo/src/fees.py", "RATE = 1\n");
    context.write("repo/README", "Fees\n");
    context.write("repo/.gitignore", "*.log\n/build/\n");
    context.commit("repo");
    context.write("repos.lock", "format = 1\n");
    context.gvg(&["repo", "add", "./repo"]).ok();
    context
}

fn command(context: &Context, arguments: &[&str]) -> Command {
    let mut command = context.command(&["sandbox", "--repo", "repo"]);
    command.args(image().map(|image| format!("--image={image}"))).args(arguments).envs(engine_settings());
    command
}

fn sandbox(context: &Context, arguments: &[&str]) -> Output {
    command(context, arguments).output().unwrap().into()
}

#[test]
fn without_a_back_end_it_refuses_and_says_how_to_get_one() {
    let context = repository();
    std::fs::create_dir(context.path("bin")).unwrap();
    context.program("sh", &["-c", "ln -s $(command -v git) bin/"]).status().unwrap();
    let refusal = |arguments: &[&str]| {
        let mut command = context.command(&[&["sandbox", "true"], arguments].concat());
        Output::from(command.env("PATH", context.path("bin")).output().unwrap()).exits(2)
    };
    refusal(&[]).says("bubblewrap is not installed").says("apt install bubblewrap").says("--image");
    refusal(&["--image", "debian"]).says("neither podman nor Docker is installed");

    context.write("bin/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    context.program("chmod", &["+x", "bin/bwrap"]).status().unwrap();
    refusal(&[]).says("setting up uid map").says("allow user namespaces");
}

#[test]
fn what_is_hidden_cannot_be_mounted() {
    let context = repository();
    for folder in [".", "..", "repo", "repo/.git", "../cache/trees", "/", "/proc"] {
        sandbox(&context, &["--mount", folder, "true"]).exits(2).says("cannot mount it");
    }
    context.gvg(&["repo", "add", "./repo", "--name", "pinned"]).ok();
    context.gvg(&["sandbox", "--repo", "pinned", "--mount", "repo/.git", "true"]).exits(2).says("cannot mount it");
    sandbox(&context, &["--mount", "nowhere", "true"]).exits(2).says("nowhere");
}

#[test]
#[ignore = "needs a sandbox"]
fn it_shows_the_toolchain_and_the_date_that_a_task_s_set_up_would_get() {
    let context = repository();
    let mut amend = context.program(
        "git",
        &["-C", "repo", "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-q", "--amend", "--no-edit"],
    );
    assert!(amend.env("GIT_COMMITTER_DATE", "2019-03-04T05:06:07+01:00").status().unwrap().success());
    let root = context.path("go");
    context.write("go/bin/go", format!("#!/bin/sh\necho {}", root.display()));
    context.program("chmod", &["+x", "go/bin/go"]).status().unwrap();
    let path = format!("{}/bin:{}", root.display(), std::env::var("PATH").unwrap());
    // An image brings its own toolchains, so this is always bubblewrap.
    let mut command = context.command(&["sandbox", "--repo", "repo", "--setup", "echo $COMMIT_DATE", "go version"]);
    let output = Output::from(command.env("PATH", path).output().unwrap()).ok();
    let (date, printed) = output.stdout.trim_end().split_once('\n').unwrap();
    assert_eq!(date, "2019-03-04T05:06:07+01:00");
    assert_eq!(printed, root.to_str().unwrap());
}
