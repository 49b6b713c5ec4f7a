//! Which files are indexed, and what is said of the others.

use super::*;
use crate::source::MAX_DEPTH;

#[test]
fn no_folder_is_skipped_for_its_name() {
    let names = [".hidden", "build", "deploy", "dist", "node_modules", "scripts", "target", "vendor", "venv"];
    let files = names.map(|folder| format!("{folder}/a.py"));
    let graph = Scratch::with(&files.each_ref().map(|path| (path.as_str(), "x = 1\n"))).graph();
    assert_eq!(paths(&graph), files);
    assert_eq!(gaps(&graph), []);
}

#[test]
fn third_party_trees_are_known_by_what_they_hold() {
    let evidence = [
        ("crates/log", ".cargo-checksum.json", Reason::ThirdParty),
        ("lib/site-packages", "six-1.dist-info/METADATA", Reason::ThirdParty),
        ("snake", "pyvenv.cfg", Reason::ThirdParty),
        ("vendor", "modules.txt", Reason::ThirdParty),
        ("web/node_modules", "left-pad/package.json", Reason::ThirdParty),
        ("out", "CACHEDIR.TAG", Reason::BuildCache),
        ("other", ".git", Reason::NestedRepository),
    ];
    let scratch = Scratch::with(&[("own.py", "")]);
    for (folder, file, _) in evidence {
        scratch.write(&format!("{folder}/{file}"), "");
        scratch.write(&format!("{folder}/theirs.py"), "");
    }
    let graph = scratch.graph();
    assert_eq!(paths(&graph), ["own.py"]);
    assert_eq!(gaps(&graph), evidence.map(|(folder, _, reason)| (reason, folder)));
}

fn with_ignore_rules() -> Scratch {
    let rules = (".gitignore", "build/\n*_gen.py\n");
    Scratch::with(&[rules, ("build/kept.py", ""), ("build/made.py", ""), ("a_gen.py", ""), ("new.py", "")])
}

#[test]
fn an_ignore_rule_hides_only_what_git_does_not_track() {
    let scratch = with_ignore_rules();
    scratch.git("init");
    scratch.git("add --force build/kept.py");
    assert_eq!(paths(&scratch.graph()), ["build/kept.py", "new.py"]);

    let folder = Index::new(&scratch.path("build"), &scratch.path("../cache"), Freshness::Live).unwrap();
    assert_eq!(paths(&folder.graph().unwrap()), ["kept.py"]);
}

#[test]
fn an_exported_tree_is_indexed_whole_even_within_another_work_tree() {
    let scratch = with_ignore_rules();
    let all = ["a_gen.py", "build/kept.py", "build/made.py", "new.py"];
    assert_eq!(paths(&scratch.graph()), all);
    scratch.git("init ..");
    assert_eq!(paths(&scratch.graph()), all);
}

#[test]
fn a_submodule_is_indexed_by_its_own_ignore_rules_and_no_other_nested_repository_is() {
    let scratch = Scratch::with(&[("b.py", "def g(): pass\n"), ("../library/.gitignore", "made.py\n")]);
    scratch.write("../library/a.py", "from b import g\ng()\n");
    for git in ["init", "add .", "commit -m one"] {
        scratch.git(&format!("-C ../library {git}"));
        scratch.git(git);
    }
    for name in ["plugins/tax", "absent"] {
        scratch.git(&format!("-c protocol.file.allow=always submodule add ../library {name}"));
    }
    for git in ["submodule deinit --force absent", "clone ../library cloned", "worktree add linked"] {
        scratch.git(git);
    }
    scratch.write("plugins/tax/made.py", "");
    let graph = scratch.graph();
    assert_eq!(paths(&graph), ["b.py", "plugins/tax/a.py"]);
    assert_eq!(calls(&graph), ["plugins/tax/a.py:2 -> b.py:1"]);
    assert_eq!(gaps(&graph), ["absent", "cloned", "linked"].map(|folder| (Reason::NestedRepository, folder)));
}

#[test]
fn a_file_without_an_extension_is_indexed_while_it_is_a_script() {
    let scratch = Scratch::with(&[("b.py", "def g(): pass\n"), ("LICENSE", "g()"), ("bin/data", "\0")]);
    let index = scratch.index(Freshness::Live);
    for (first_line, is_read) in [("#!/bin/sh", false), ("\u{feff}#!/usr/bin/env python3\r", true), ("#", false)] {
        scratch.write("bin/tool", format!("{first_line}\nfrom b import g\ng()\n"));
        let graph = index.graph().unwrap();
        assert_eq!(calls(&graph), Vec::from_iter(is_read.then_some("bin/tool:3 -> b.py:1")));
        assert_eq!(gaps(&graph), []);
    }
}

#[test]
fn a_notebook_is_read_however_large_its_outputs_and_reported_if_it_is_not() {
    let scratch = Scratch::with(&[("b.py", "def g(): pass\n"), ("cut.ipynb", "{\"cells\": [")]);
    let cell =
        serde_json::json!({"cell_type": "code", "source": "from b import g\ng()", "outputs": ["x".repeat(5 << 20)]});
    scratch.write("a.ipynb", serde_json::json!({ "cells": [cell] }).to_string());
    let graph = scratch.graph();
    assert_eq!(calls(&graph), ["a.ipynb:1 -> b.py:1"]);
    assert_eq!(gaps(&graph), [(Reason::EmbeddedScript, "cut.ipynb")]);
}

#[test]
fn go_that_is_newer_than_its_grammar_is_no_gap() {
    let code = "package m\nfunc size() int\nfunc (t T) Map[U any]() {\n\tuse(new(size() + 1), new([]int), new([]int{size()}), new(\")\"))\n}\n";
    let graph = Scratch::with(&[("a.go", code)]).graph();
    assert_eq!(calls(&graph), ["a.go:4 -> a.go:2"; 2]);
    assert_eq!(gaps(&graph), []);
}

#[test]
fn a_broken_git_folder_is_reported() {
    let graph = Scratch::with(&[(".git", "gitdir: nowhere\n"), ("a.py", "")]).graph();
    assert_eq!((paths(&graph), gaps(&graph)), (vec!["a.py"], vec![(Reason::GitFailed, ".")]));
}

#[test]
fn files_that_are_no_source_are_left_out_and_reported() {
    let scratch = Scratch::with(&[("App.kt", ""), ("App.mdx", ""), ("lib.min.js", "f()"), ("notes.txt", "")]);
    scratch.write("film.ts", b"G\0\x11\x10");
    scratch.write("bundle.js", "f();".repeat(1000));
    scratch.write("table.py", "#".repeat((4 << 20) + 1));
    let graph = scratch.graph();
    assert_eq!(graph.files().len(), 0);
    let expected = [
        (Reason::Oversized, "table.py"),
        (Reason::EmbeddedScript, "App.mdx"),
        (Reason::Binary, "film.ts"),
        (Reason::OtherLanguage, "App.kt"),
        (Reason::Minified, "bundle.js"),
        (Reason::Minified, "lib.min.js"),
    ];
    assert_eq!(gaps(&graph), expected);
}

#[test]
fn a_long_literal_does_not_make_a_file_minified() {
    let scratch = Scratch::with(&[]);
    scratch.write("icon.js", format!("const logo = '{}';\nexport function icon() {{}}\n", "url(a);".repeat(900)));
    scratch.write("table.js", format!("export const table = [{}];\n", "1,".repeat(3000)));
    assert_eq!(paths(&scratch.graph()), ["icon.js", "table.js"]);
}

#[test]
fn flawed_files_are_indexed_as_far_as_they_go() {
    let scratch = Scratch::with(&[("b.py", "\u{feff}def g(): pass\r\n")]);
    let start = "from b import g\ng()\n";
    scratch.write("broken.py", format!("{start}def (:\n"));
    scratch.write("deep.py", format!("{start}x = {}1{}\n", "[".repeat(MAX_DEPTH * 4), "]".repeat(MAX_DEPTH * 4)));
    scratch.write("latin.py", [start.as_bytes(), b"# caf\xe9\n"].concat());
    let expected =
        [(Reason::SyntaxError, "broken.py"), (Reason::TooDeep, "deep.py"), (Reason::InvalidUtf8, "latin.py")];
    assert_eq!(gaps(&scratch.graph()), expected);

    // Now their facts come from the cache.
    scratch.write("new.py", "");
    let graph = scratch.graph();
    assert_eq!(gaps(&graph), expected);
    assert_eq!(calls(&graph), expected.map(|(_, path)| format!("{path}:2 -> b.py:1")));
}

#[cfg(unix)]
#[test]
fn links_pipes_and_odd_names_are_reported_and_never_read() {
    use std::os::unix::fs::symlink;

    let scratch = Scratch::with(&[("src/a.py", ""), ("../outside.py", "def secret(): pass\n"), ("two\nlines.py", "")]);
    symlink("..", scratch.path("src/loop")).unwrap();
    symlink("../outside.py", scratch.path("out.py")).unwrap();
    assert!(Command::new("mkfifo").arg(scratch.path("pipe.py")).status().unwrap().success());
    let graph = scratch.graph();
    assert_eq!(paths(&graph), ["src/a.py"]);
    let expected = [
        (Reason::Unreadable, "pipe.py"),
        (Reason::UnusualName, "two\u{fffd}lines.py"),
        (Reason::Link, "out.py"),
        (Reason::Link, "src/loop"),
    ];
    assert_eq!(gaps(&graph), expected);
}

#[test]
fn a_missing_repository_and_an_unusable_cache_are_errors_with_a_remedy() {
    let scratch = Scratch::with_one_call();
    for repository in ["absent", "a.py"] {
        let error = Index::new(&scratch.path(repository), &scratch.path("../cache"), Freshness::Live).err().unwrap();
        assert!(error.to_string().contains("give a folder that exists"), "{error}");
    }
    let error = Index::new(&scratch.path(""), &scratch.path("a.py"), Freshness::Live).unwrap().graph().err().unwrap();
    assert!(error.to_string().contains("set GVG_CACHE_DIR"), "{error}");
}
