//! A draft for a repository in all four languages.

use std::os::unix::fs::PermissionsExt;

use super::{GRAPH, assert_holds, declared, findings, unpack};
use crate::context::Context;

const PLAIN: &str = r#"
--- run.py
#!/usr/bin/env python3
# -*- coding: utf-8 -*-
from shop.till import total
print(total([]))
--- shop/__init__.py
"""Sells <b>tea</b> & cake. And more."""
--- shop/till.py
"""Adds up."""
import functools

# Cached, since it is slow.
@functools.cache
def total(items: list[int]) -> int:
    """The sum of the items.

    In cents."""
    return sum(items)
--- tests/test_till.py
from shop.till import total
def test_total(): total([])
--- go.mod
module example.com/tea
--- pot/pot.go
//go:build linux

// Package pot brews.
package pot

// Brew makes tea.
//
//go:noinline
func Brew(cups int) error { return nil }
--- web/(shop)/cart.ts
/** @jest-environment jsdom */
import { fee } from "../fee"

/**
 * What the cart costs.

 * @returns cents
 */
export const cost = (items: number[]): number => items.length + fee()
--- web/fee.ts
export function fee() { return `
// START_BLOCK_TEXT
`.length }
--- web/api.gen.ts
// This file is auto-generated.
export function get() {}
--- [slug]/page.py
# Copyright the tea shop.
def none(): ...
--- a, b/old (v1)/page.py
def page(): ...
--- src/lib.rs
//! Counts cups.
#![deny(unsafe_code)]

/// How many there are.
#[inline]
pub fn cups() -> u8 { 2 }
"#;

fn plain() -> Context {
    let context = Context::new();
    unpack(&context, "", PLAIN);
    context.write("win.py", "\u{feff}def hello():\r\n    pass");
    context.write("old.py", b"NAME = '\xe9'\n");
    std::fs::set_permissions(context.path("run.py"), std::fs::Permissions::from_mode(0o755)).unwrap();
    context
}

fn calls(context: &Context) -> Vec<String> {
    let edge = |line: &str| {
        let edge: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{:?}", ["file", "caller", "target_file", "target", "certainty"].map(|key| &edge[key]))
    };
    context.gvg(&["graph", "edges", "--json"]).ok().stdout.lines().map(edge).collect()
}

#[test]
fn a_written_draft_has_no_drift_and_the_same_calls() {
    for grouping in ["folder", "file"] {
        let context = plain();
        let before = calls(&context);
        declared(&context, &["draft", "--write", "--by", grouping]).ok().says("old.py gets no markup: it is not UTF-8");
        assert_eq!(findings(&context, &["drift"]), ["markup_missing old.py:1"]);
        assert_eq!((calls(&context), before.len()), (before, 3));
        let blanks = "missing_contract_field,missing_module_field,empty_context,placeholder_verification";
        assert_eq!(findings(&context, &["lint", "--allow", blanks]), [""; 0]);
        declared(&context, &["draft"]).exits(2).says("already declares");
    }
}

#[test]
fn the_patch_is_what_write_does() {
    let (patched, written) = (plain(), plain());
    let patch = declared(&patched, &["draft"]).ok().stdout;
    assert_eq!(patched.files(""), written.files(""));
    patched.write("../draft.patch", patch);
    patched.git("", &["apply", "../draft.patch"]);
    declared(&written, &["draft", "--write"]).ok();
    assert_eq!(patched.files(""), written.files(""));
}

#[test]
fn it_says_only_what_the_authors_did_and_keeps_what_must_come_first() {
    let context = plain();
    declared(&context, &["draft", "--write"]).ok();
    let holds = |path, parts: &[&str]| assert_holds(&context.read(path), parts);
    holds(
        GRAPH,
        &[
            "<Summary>Sells &lt;b&gt;tea&lt;/b&gt; &amp; cake.</Summary>",
            "<M-WEB>\n      <Summary />",
            "Package pot brews.",
        ],
    );
    holds(".grace/verification/main.xml", &["<File>tests/test_till.py</File>"]);
    let contract =
        "#   PURPOSE: The sum of the items.\n#   INPUTS: items: list[int]\n#   OUTPUTS: int\n#   SIDE_EFFECTS:\n";
    holds("shop/till.py", &[contract, "# END_CONTRACT: total\n# Cached, since it is slow.\n@functools"]);
    holds("pot/pot.go", &["// END_CONTRACT: Brew\n\n// Brew makes tea.", "\n\n// Package pot brews.\npackage pot"]);
    holds("web/(shop)/cart.ts", &["DEPENDS: M-WEB\n", "// END_CONTRACT: cost\n/**\n * What"]);
    holds("src/lib.rs", &["PURPOSE: Counts cups.", "// END_CONTRACT: cups\n/// How many"]);
    holds("web/fee.ts", &["//   PURPOSE:\n"]);
    let starts = [
        ("run.py", "#!/usr/bin/env python3\n# -*- coding"),
        ("web/(shop)/cart.ts", "/** @jest"),
        ("[slug]/page.py", "# Copyright"),
        ("win.py", "\u{feff}# FILE: win.py\r\n"),
    ];
    starts.into_iter().for_each(|(path, start)| assert!(context.read(path).starts_with(start), "{path}"));
    assert!(!context.read("web/api.gen.ts").contains("START_"));
    assert_eq!(context.path("run.py").metadata().unwrap().permissions().mode() & 0o777, 0o755);
}
