//! `gvg repo`, against real git repositories.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::context::Context;

/// An empty study, and beside it the repository `upstream` with one commit.
fn study() -> (Context, String) {
    let context = Context::new();
    context.write("repos.lock", "# Ours.\nformat = 1\n");
    context.write("../upstream/app.py", "one = 1\n");
    let commit = context.commit("../upstream");
    (context, commit)
}

fn url(context: &Context) -> String {
    format!("file://{}", context.path("../upstream").canonicalize().unwrap().display())
}

fn pin_unreachable(context: &Context, commit: &str) {
    let lock = format!("format = 1\n[repo.app]\nsource = 'file:///absent/app'\ncommit = '{commit}'\nsize = 'small'\n");
    context.write("repos.lock", lock);
}

fn listed(context: &Context) -> Value {
    context.gvg(&["repo", "list", "--json"]).ok().json()["repos"][0].clone()
}

fn checkout(context: &Context) -> String {
    listed(context)["checkout"].as_str().unwrap().to_owned()
}

fn names(context: &Context) -> Vec<String> {
    context.files(&checkout(context)).into_keys().collect()
}

#[test]
fn add_pins_the_full_commit_and_keeps_the_locks_comments() {
    let (context, commit) = study();
    context.gvg(&["repo", "add", &url(&context)]).ok().says("small: 1 file, 1 source line");
    let expected = format!(
        "# Ours.\nformat = 1\n\n[repo.upstream]\nsource = \"{}\"\ncommit = \"{commit}\"\nsize = \"small\"\n",
        url(&context)
    );
    assert_eq!(context.read("repos.lock"), expected);
    assert_eq!(names(&context), ["app.py"]);
}

#[test]
fn a_pin_below_the_tip_is_fetched_from_new_and_old_servers() {
    for protocol in ["0", "2"] {
        let (context, first) = study();
        context.write("../upstream/app.py", "two = 2\n");
        context.commit("../upstream");
        context.git("", &["config", "--global", "protocol.version", protocol]);
        context.gvg(&["repo", "add", &url(&context), "--commit", &first]).ok();
        assert_eq!(context.files(&checkout(&context))["app.py"], b"one = 1\n");
    }
}

#[test]
fn a_pin_moves_only_on_request() {
    let (context, _) = study();
    context.gvg(&["repo", "add", "../upstream", "--size", "large"]).ok();
    context.write("../upstream/app.py", "two = 2\n");
    let second = context.commit("../upstream");
    context.git("../upstream", &["tag", "--annotate", "--message=v2", "v2"]);
    context.gvg(&["repo", "add", "../upstream"]).exits(2).says("already pinned").says("--replace");
    context.gvg(&["repo", "add", &url(&context), "--commit", "v2", "--replace"]).ok();
    assert_eq!((&listed(&context)["commit"], &listed(&context)["size"]), (&second.into(), &"large".into()));
}

#[test]
fn a_lock_with_inline_tables_takes_another_repository() {
    let (context, commit) = study();
    let inline =
        format!("format = 1\nrepo = {{ a = {{ source = '../upstream', commit = '{commit}', size = 'small' }} }}\n");
    context.write("repos.lock", inline);
    context.gvg(&["repo", "add", "../upstream"]).ok();
    let repos = context.gvg(&["repo", "list", "--json"]).ok().json()["repos"].take();
    assert_eq!((&repos[0]["name"], &repos[1]["name"]), (&"a".into(), &"upstream".into()));
}

#[test]
fn a_local_repository_gives_its_commit_and_is_not_written_to() {
    let (context, _) = study();
    context.write("../upstream/.gitattributes", "app.py export-ignore eol=crlf\n");
    context.commit("../upstream");
    context.write("../upstream/app.py", "uncommitted = 1\n");
    let before = context.files("../upstream");
    context.gvg(&["repo", "add", "../upstream"]).ok();
    assert_eq!(context.files(&checkout(&context))["app.py"], b"one = 1\n");
    assert_eq!(context.files("../upstream"), before);
}

#[test]
fn a_checkout_holds_no_study_and_no_link_that_leads_out() {
    let (context, _) = study();
    context.write("../secret", "outside");
    context.write("../upstream/eval/repos.lock", "format = 1\n");
    context.write("../upstream/eval/questions/set.toml", "key = ['leak']");
    context.write("../upstream/eval/notes.md", "");
    context.write("../upstream/unlocked/questions/set.toml", "format = 1\nkey = ['leak']");
    context.write("../upstream/stray.seal.json", r#"{"format": 1, "versions": [], "terms": {"keys": {"a": "leak"}}}"#);
    context.write("../upstream/other/repos.lock", "some other tool's file");
    context.write("../upstream/other/plans/code.py", "");
    let secret = context.path("../secret");
    let links = [
        ("inside", "app.py"),
        ("here", "."),
        ("up", "here/.."),
        ("out", secret.to_str().unwrap()),
        ("keys", "eval/questions"),
    ];
    for (link, target) in links {
        symlink(target, context.path("../upstream").join(link)).unwrap();
    }
    context.commit("../upstream");
    context.gvg(&["repo", "add", "../upstream"]).ok();
    assert_eq!(
        names(&context),
        ["app.py", "eval/notes.md", "here", "inside", "other/plans/code.py", "other/repos.lock"]
    );
}

#[test]
fn a_changed_checkout_is_noticed_and_restored() {
    let (context, _) = study();
    context.gvg(&["repo", "add", &url(&context)]).ok();
    context.write(&format!("{}/extra.py", checkout(&context)), "");
    assert_eq!(listed(&context)["state"], "changed");
    context.gvg(&["repo", "sync"]).ok();
    assert_eq!(listed(&context)["state"], "ready");
    assert_eq!(names(&context), ["app.py"]);
}

#[test]
fn gits_own_mirror_setting_is_honoured() {
    let (context, commit) = study();
    pin_unreachable(&context, &commit);
    context.gvg(&["repo", "sync"]).exits(2).says("cannot fetch").says("gvg repo sync app --from DIR");
    context.git("", &["config", "--global", &format!("url.{}.insteadOf", url(&context)), "file:///absent/app"]);
    context.gvg(&["repo", "sync"]).ok();
    assert_eq!(names(&context), ["app.py"]);
}

#[test]
fn a_mirror_must_have_the_commit() {
    let (context, commit) = study();
    pin_unreachable(&context, &"1".repeat(40));
    context.gvg(&["repo", "sync", "app", "--from", "../upstream"]).exits(2).says("has no commit");
    assert!(!context.path("repos.local").exists());

    pin_unreachable(&context, &commit);
    context.gvg(&["repo", "sync", "app", "--from", "../upstream"]).ok().says("from a local mirror");
    assert_eq!(names(&context), ["app.py"]);
}

#[test]
fn files_that_a_mirror_lacks_are_counted() {
    let (context, _) = study();
    context.write("../upstream/large.bin", "large");
    let commit = context.commit("../upstream");
    let blob = context.git("../upstream", &["rev-parse", "HEAD:large.bin"]);
    fs::remove_file(context.path(&format!("../upstream/.git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    context.gvg(&["repo", "add", "../upstream"]).exits(2).says("lacks 1 files").says("large.bin");
    pin_unreachable(&context, &commit);
    context.gvg(&["repo", "sync", "app", "--from", "../upstream"]).ok().says("mirror that lacks 1 file");
}

#[test]
fn a_plain_folder_is_pinned_by_digest_without_its_ignored_files() {
    let (context, _) = study();
    context.write("code/app.py", "one = 1\n");
    context.write("code/.gitignore", ".env\n");
    context.write("code/.env", "SECRET=1\n");
    context.gvg(&["repo", "add", "code"]).ok();
    assert_eq!(listed(&context)["source"], "./code");
    assert_eq!(names(&context), [".gitignore", "app.py"]);

    fs::remove_dir_all(context.path("../cache")).unwrap();
    context.write("code/app.py", "two = 2\n");
    context.gvg(&["repo", "sync"]).exits(2).says("but its source gives").says("--replace");
}

#[test]
fn a_failed_add_leaves_the_lock_alone() {
    let (context, _) = study();
    fs::create_dir(context.path("empty")).unwrap();
    let cases: [(&[&str], &str); 6] = [
        (&["absent"], "cannot find"),
        (&["empty"], "has no files"),
        (&["../upstream", "--commit", "nope"], "has no commit `nope`"),
        (&["../upstream", "--name", "../up"], "cannot name a repository"),
        (&["empty", "--commit", "main"], "not the top of a git repository"),
        (&["https://me:hunter2@127.0.0.1:1/app"], "holds credentials"),
    ];
    for (arguments, cause) in cases {
        let output = context.gvg(&[&["repo", "add"], arguments].concat()).exits(2).says(cause).says("hint: ");
        assert!(!output.stderr.contains("hunter2"));
        assert_eq!(context.read("repos.lock"), "# Ours.\nformat = 1\n");
    }
}

#[test]
fn repositories_that_are_added_at_once_are_all_kept() {
    let (context, _) = study();
    let add = |name| context.command(&["repo", "add", &url(&context), "--name", name]).spawn().unwrap();
    for mut adding in ["a", "b", "c", "d"].map(add) {
        assert!(adding.wait().unwrap().success());
    }
    assert_eq!(context.read("repos.lock").matches("[repo.").count(), 4);
}
