//! Hooks, run by real commits.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::{declared, edit, fares, unpack};
use crate::context::{Context, Output};

fn hook(context: &Context, path: &str, script: &str) {
    context.write(path, script);
    std::fs::set_permissions(context.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
}

fn commit(context: &Context) -> Output {
    let arguments =
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--all", "--message=change"];
    context.program("git", &arguments).output().unwrap().into()
}

#[test]
fn hooks_join_those_that_exist_and_leave_them_as_they_were() {
    let context = fares();
    context.commit("");
    hook(&context, ".git/hooks/pre-commit", "#!/bin/sh\necho checked >&2\nexit 0\n");
    hook(&context, ".git/hooks/post-commit", "#!/usr/bin/env -S awk -f\nBEGIN { print \"committed\" }\n");
    let before = context.files(".git/hooks");
    for _ in 0..2 {
        declared(&context, &["hooks", "install", "--drift"]).ok();
    }
    edit(&context, "zone.py", "CONTRACT: zone_of", "CONTRACT: area_of");
    commit(&context).exits(1).says("contract_without_function");
    edit(&context, "zone.py", "area_of\n", "zone_of - mended\n");
    commit(&context).ok().says("checked").says("committed");
    declared(&context, &["hooks", "remove"]).ok();
    assert_eq!(context.files(".git/hooks"), before);
}

#[test]
fn a_commit_renews_the_index() {
    let context = fares();
    context.commit("");
    context.git("", &["config", "core.hooksPath", "my hooks"]);
    context.gvg(&["graph", "index"]).ok();
    declared(&context, &["hooks", "install"]).ok();
    edit(&context, "zone.py", "def zone_of", "def area_of");
    commit(&context).ok();
    let is_indexed = |_| {
        std::thread::sleep(Duration::from_millis(100));
        context.gvg(&["graph", "outline", "zone.py", "--pinned"]).stdout.contains("area_of")
    };
    assert!((0..600).any(is_indexed));
    declared(&context, &["hooks", "remove"]).ok();
    assert_eq!(context.files("my hooks").len(), 0);

    context.git("", &["config", "core.hooksPath", context.path("../shared").to_str().unwrap()]);
    declared(&context, &["hooks", "install"]).exits(2).says("other repositories may share");
}

#[test]
fn a_hook_that_goes_by_its_own_name_is_not_moved() {
    let context = fares();
    context.commit("");
    hook(&context, "dispatch", "#!/bin/sh\nexec \"checks/$(basename \"$0\")\"\n");
    std::fs::create_dir_all(context.path(".git/hooks")).unwrap();
    std::os::unix::fs::symlink("../../dispatch", context.path(".git/hooks/pre-commit")).unwrap();
    let before = context.files(".git/hooks");
    declared(&context, &["hooks", "install", "--drift"]).exits(2).says("have it run: gvg declared drift --staged");
    assert_eq!(context.files(".git/hooks"), before);
}

#[test]
fn each_project_of_a_repository_has_its_own_gate() {
    let context = Context::new();
    for project in ["one/", "two/"] {
        unpack(&context, project, include_str!("fares.txt"));
    }
    context.commit("");
    declared(&context, &["hooks", "install", "--drift", "--repo", "one", "--exclude", "zone.*"]).ok();
    declared(&context, &["hooks", "install", "--drift", "--repo", "two"]).ok();
    edit(&context, "one/fare.py", "CONTRACT: price", "CONTRACT: cost");
    commit(&context).exits(1).says("fare.py:19: contract_without_function");
    declared(&context, &["hooks", "remove", "--repo", "two"]).ok();
    commit(&context).exits(1);
    edit(&context, "one/fare.py", "CONTRACT: cost", "CONTRACT: price");
    edit(&context, "one/zone.py", "CONTRACT: zone_of", "CONTRACT: area_of");
    commit(&context).ok();
}
