//! A folder that is taken as it is, within a work tree or not.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{add, empty_study, names, remove, write_all};
use crate::context::Context;
use crate::generate::SHOPS;
use crate::model_server::{ModelServer, Turn};

const KEY_BODY: &str = "bm90IGEga2V5IGF0IGFsbCwgb25seSBhIHRlc3QgZm9yIGd2Zw";

/// A study, and beside it the repository `mono` with the committed folder `svc`.
fn with_monorepo() -> Context {
    let context = empty_study();
    write_all(&context, "../mono/svc", &["app.py"]);
    context.write("../mono/.gitignore", "by-parent\n/svc/anchored\n");
    context.commit("../mono");
    context
}

fn private_key(kind: &str, line_end: &str) -> String {
    format!("-----BEGIN {kind}PRIVATE KEY-----{line_end}{KEY_BODY}{line_end}-----END {kind}PRIVATE KEY-----")
}

#[test]
fn a_model_is_sent_no_secret_from_a_folder() {
    for (secret, has_git) in [(".env", false), ("by-parent", true)] {
        let context = with_monorepo();
        context.write("../mono/svc/shop.py", SHOPS[0].1);
        context.write(&format!("../mono/svc/{secret}"), "SHOP_PASSWORD=hunter2\n");
        if !has_git {
            remove(&context, "../mono/.git");
        }
        let server = ModelServer::start(|asked| match asked.number % 2 {
            0 => Turn::Calls(vec![("grep".into(), json!({"pattern": "SHOP_"}))]),
            _ => Turn::Answer("none".into()),
        });
        let model = ["--model", "mock", "--provider", "vllm", "--base-url", &server.url, "--yes", "--jobs", "1"];
        let flags = ["try", "../mono/svc", "--out", "../study", "--types", "env", "--per-type", "1"];
        context.gvg(&[&flags[..], &model].concat()).ok().says(&format!(": {secret}\n"));
        let sent = String::from_iter(server.asked().iter().map(|asked| asked.body.to_string()));
        assert!(sent.contains("shop.py") && !sent.contains("hunter2"));
    }
}

#[test]
fn every_source_of_ignore_rules_holds_in_a_work_tree_and_a_linked_one() {
    let context = with_monorepo();
    context.git("../mono", &["worktree", "add", "--quiet", "../linked"]);
    context.write("../mono/.git/info/exclude", "by-exclude\n");
    context.write("../.config/git/ignore", "by-default\n");
    context.write("../configured", "by-config\n");
    for folder in ["../mono/svc", "../linked/svc"] {
        write_all(&context, folder, &["new.py", "by-parent", "anchored", "by-exclude", "by-default", "by-config"]);
        add(&context, folder).ok().says("left out ignored files: anchored, by-default, by-exclude, by-parent\n");
        assert_eq!(names(&context), ["app.py", "by-config", "new.py"]);
    }
    context.git("../mono", &["config", "core.excludesFile", "~/configured"]);
    add(&context, "../mono/svc").ok();
    assert_eq!(names(&context), ["app.py", "by-default", "new.py"]);
}

#[test]
fn tracked_files_stay_whatever_they_are_unless_they_were_deleted() {
    let context = with_monorepo();
    write_all(&context, "../mono/svc", &["by-parent", ".env", "deleted.py", "moved/a.py", "now-a-folder"]);
    context.commit("../mono");
    write_all(&context, "../mono/svc", &[".env.local", "tools/pyvenv.cfg", "tools/lib/six.py"]);
    write_all(&context, "../outside", &["a.py"]);
    for file in ["deleted.py", "now-a-folder"] {
        fs::remove_file(context.path("../mono/svc").join(file)).unwrap();
    }
    write_all(&context, "../mono/svc", &["now-a-folder/b.py"]);
    remove(&context, "../mono/svc/moved");
    symlink(context.path("../outside"), context.path("../mono/svc/moved")).unwrap();
    add(&context, "../mono/svc")
        .ok()
        .says("secrets: .env.local\n")
        .says("installed dependencies: tools\n")
        .says("links to nothing in the checkout: moved\n");
    assert_eq!(names(&context), [".env", "app.py", "by-parent", "now-a-folder/b.py"]);
}

#[test]
fn in_a_nested_repository_its_own_rules_hold_and_those_around_it() {
    let context = with_monorepo();
    write_all(&context, "../mono/svc/nested", &["src/lib.py", "by-parent"]);
    context.commit("../mono/svc/nested");
    write_all(&context, "../mono/svc/nested", &["new/by-parent"]);
    context.write("../mono/svc/nested/.git/info/exclude", "private\n");
    write_all(&context, "../mono/svc/nested", &["src/private"]);
    add(&context, "../mono/svc/nested/src").ok();
    assert_eq!(names(&context), ["lib.py"]);
    add(&context, "../mono/svc").ok();
    assert_eq!(names(&context), ["app.py", "nested/src/lib.py"]);
    remove(&context, "../mono/.git");
    context.write("../mono/svc/.gitignore", "by-parent\n");
    add(&context, "../mono/svc").ok();
    assert_eq!(names(&context), [".gitignore", "app.py", "nested/src/lib.py"]);
}

#[test]
fn a_folder_that_is_itself_ignored_is_taken_by_the_other_rules() {
    let context = with_monorepo();
    context.write("../mono/.git/info/exclude", "/scratch*/\n");
    write_all(&context, "../mono/scratch [1]/copy", &["app.py", "by-parent", ".env"]);
    add(&context, "../mono/scratch [1]/copy").ok().says("ignored files: by-parent\n");
    assert_eq!(names(&context), ["app.py"]);
    context.write("../mono/.git/info/exclude", "*\n");
    add(&context, "../mono/scratch [1]/copy").exits(2).says("no file is left").says("copy it out of the work tree");
}

#[test]
fn nothing_is_taken_where_git_cannot_say_what_it_ignores() {
    for (file, text) in [("config", "[broken"), ("HEAD", ""), ("index", "broken")] {
        let context = with_monorepo();
        context.git("..", &["init", "--quiet"]);
        context.write(&format!("../mono/.git/{file}"), text);
        add(&context, "../mono/svc").exits(2).says("git cannot say which files");
    }
    let context = with_monorepo();
    symlink("../.gitignore", context.path("../mono/svc/.gitignore")).unwrap();
    add(&context, "../mono/svc").exits(2).says("unable to access");
}

#[test]
fn a_work_tree_is_not_written_to_and_its_programs_do_not_run() {
    let context = with_monorepo();
    let hook = context.path("../hook");
    context.write("../hook", format!("#!/bin/sh\ntouch '{}'\n", context.path("../mono/ran").display()));
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    for setting in ["core.fsmonitor", "filter.all.clean"] {
        context.git("../mono", &["config", setting, hook.to_str().unwrap()]);
    }
    context.git("../mono", &["config", "core.untrackedCache", "true"]);
    context.write("../mono/.gitattributes", "* filter=all\n");
    context.write("../mono/svc/app.py", "edited = 1\n");
    let before = context.files("../mono");
    add(&context, "../mono/svc").ok();
    add(&context, "../mono").ok();
    assert_eq!(context.files("../mono"), before);
}

#[test]
fn a_folder_without_git_loses_its_secrets_and_dependencies_and_keeps_its_source() {
    let context = empty_study();
    let kept = [
        ".env.example",
        ".env.example.php",
        ".env.local.sample",
        "app.env.ts",
        "credentials.go",
        "docs/secrets.md",
        "env/settings.py",
        "example.env",
        "id_rsa.pub",
        "secrets.py",
        "vendor/ours.py",
    ];
    let secrets = [
        ".env",
        ".ENV.production",
        ".env.dist.prod",
        ".env.example.bak",
        ".env.sample.local",
        ".envrc",
        "deploy/sample.key",
        ".netrc",
        ".npmrc",
        ".aws/config",
        "deploy/prod.env",
        "deploy/#.env#",
        "deploy/env.production",
        "deploy/.secrets.sh",
        "deploy/.mcp.json",
        "deploy/id_ed25519",
        "deploy/tls.key",
        "deploy/tls.pem",
        "deploy/store.p12",
        "deploy/credentials.json",
        "deploy/terraform.tfstate",
    ];
    let installed = ["py311/pyvenv.cfg", "py311/six.py", "web/node_modules/a/index.js", "conda/conda-meta/history"];
    write_all(&context, "../app", &[&kept[..], &secrets, &installed, &["__pycache__/a.pyc"]].concat());
    context.write("../app/deploy/backup", private_key("OPENSSH ", "\r\n"));
    context.write("../app/deploy/google.json", format!(r#"{{"private_key": "{}"}}"#, private_key("", r"\n")));
    context.write("../app/deploy/keys.py", format!("KEY = '''{}'''", private_key("RSA ", "\n")));
    context.write("../app/deploy/ssh2", format!("---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n{KEY_BODY}"));
    context.write("../app/x/ca.pem", format!("-----BEGIN CERTIFICATE-----\n{KEY_BODY}\n"));
    context.write("../app/x/pem.py", "HEADER = '-----BEGIN RSA PRIVATE KEY-----\\n'\n");
    let expected = [&kept[..], &["x/ca.pem", "x/pem.py"]].concat();

    let says = "  left out secrets: .ENV.production, .aws, .env, .env.dist.prod, .env.example.bak and 20 more
  left out installed dependencies: conda, py311, web/node_modules
  left out caches and version history: __pycache__\n";
    add(&context, "../app").ok().says(says);
    assert_eq!(names(&context), expected);
    context.gvg(&["repo", "sync"]).ok().says(says);

    // The same when the folder stands in for a commit.
    remove(&context, "../cache");
    let commit = "1".repeat(40);
    context.write(
        "repos.lock",
        format!("format = 1\n[repo.app]\nsource = '/absent'\ncommit = '{commit}'\nsize = 'small'"),
    );
    context.gvg(&["repo", "sync", "app", "--from", "../app"]).ok().says(says);
    let files = context.files("../cache/trees").into_keys();
    assert_eq!(Vec::from_iter(files.map(|path| path.split_once('/').unwrap().1.to_owned())), expected);
}

#[test]
fn a_gitignore_outside_a_repository_holds_however_it_was_saved() {
    let context = empty_study();
    write_all(&context, "../app", &["app.py", "first", "last", "sub/first", "sub/last"]);
    context.write("../app/.gitignore", b"\xef\xbb\xbffirst\r\n# caf\xe9\r\n[\r\nlast\r\n");
    context.write("../app/sub/.gitignore", "!first\n");
    add(&context, "../app").ok().says("ignored files: first, last, sub/last\n");
    assert_eq!(names(&context), [".gitignore", "app.py", "sub/.gitignore", "sub/first"]);
}

#[test]
fn a_pin_that_counted_a_secret_is_refused_although_its_tree_is_cached() {
    let context = Context::with_sample();
    context.shorten_sample(1);
    context.write("sample/.env", "PASSWORD=hunter2\n");
    // A tracked `.env` counts, so this gives the digest and the cached tree that any `.env` once gave.
    context.commit("");
    context.gvg(&["repo", "add", "sample", "--replace"]).ok();
    context.gvg(&["run", "sample"]).ok();
    remove(&context, ".git");
    remove(&context, "../cache/pins");

    let remedy = "gvg repo add './sample' --name sample --replace";
    context.gvg(&["run", "sample"]).exits(2).says("left out secrets: .env").says(remedy);
    context.gvg(&["report", "sample", "--check"]).ok();
    context.gvg(&["repo", "add", "./sample", "--name", "sample", "--replace"]).ok();
    assert!(!names(&context).contains(&".env".to_owned()));
}

#[test]
fn go_dependencies_stay_only_in_a_folder_that_stands_for_a_commit() {
    let context = empty_study();
    write_all(&context, "../app", &["main.go", "vendor/modules.txt"]);
    add(&context, "../app").ok().says("left out installed dependencies: vendor");
    let commit = "1".repeat(40);
    context.write(
        "repos.lock",
        format!("format = 1\n[repo.app]\nsource = '/absent'\ncommit = '{commit}'\nsize = 'small'"),
    );
    context.gvg(&["repo", "sync", "app", "--from", "../app"]).ok().says("2 files");
}
