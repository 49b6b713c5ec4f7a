//! Drift's scopes and modes.

use super::{GRAPH, PLAN, SPEC, assert_holds, declared, edit, fares, findings, unpack};
use crate::context::Context;

const CONFIG: &str = ".doubled-graph/config.json";
const STRAY: [&str; 2] = ["code_without_module cap.py:1", "markup_missing cap.py:1"];

/// M-DESK now calls M-ZONE.
fn bypass(context: &Context, folder: &str) {
    edit(
        context,
        &format!("{folder}desk/quotes.py"),
        "    return",
        "    import zone\n    zone.zone_of(stop)\n    return",
    );
}

#[test]
fn staged_means_what_would_be_committed() {
    for folder in ["", "app/"] {
        let context = Context::new();
        unpack(&context, folder, include_str!("fares.txt"));
        context.write(&format!("{folder}cap.py"), "LIMIT = 900\n");
        context.commit("");
        let (desk, staged) =
            (format!("{folder}desk/quotes.py"), ["drift", "--staged", "--repo", &format!("./{folder}")]);
        let sound = context.read(&desk);
        bypass(&context, folder);
        assert_eq!(findings(&context, &staged), [""; 0]);
        context.git("", &["add", "--all"]);
        context.write(&desk, sound);
        assert_eq!(findings(&context, &staged), ["undeclared_dependency desk/quotes.py:19"]);
    }
}

#[test]
fn since_takes_in_new_and_deleted_files_and_widens_with_the_graph() {
    let context = fares();
    bypass(&context, "");
    let base = context.commit("");
    let since = ["drift", "--since", &base];
    assert_eq!(findings(&context, &since), [""; 0]);
    context.write("cap.py", "LIMIT = 900\n");
    assert_eq!(findings(&context, &since), STRAY);
    assert_eq!(findings(&context, &[&since[..], &["--exclude", "cap.*"]].concat()), [""; 0]);
    context.write(CONFIG, r#"{"scan": {"exclude": ["cap.py"]}}"#);
    edit(&context, GRAPH, "Prices", "Costs");
    assert_eq!(findings(&context, &since), ["undeclared_dependency desk/quotes.py:19"]);
    edit(&context, GRAPH, "Costs", "Prices");
    context.git("", &["rm", "--quiet", "zone.py"]);
    assert_eq!(findings(&context, &since), [format!("module_without_code {GRAPH}:5")]);
    declared(&context, &["drift", "--since=--all"]).exits(2).says("is no commit");
}

#[test]
fn only_an_approved_bundle_covers_drift() {
    let context = fares();
    context.write("cap.py", "LIMIT = 900\n");
    assert_eq!(findings(&context, &["drift"]), STRAY);
    edit(&context, PLAN, "draft", "approved");
    assert_holds(&declared(&context, &["drift"]).ok().stdout, &["covered by C-CAP", "2 excused"]);
    bypass(&context, "");
    declared(&context, &["drift"]).exits(1);
    edit(&context, SPEC, "M-CAP", "M-DESK stays as it is");
    declared(&context, &["drift"]).exits(1);
    edit(&context, SPEC, "A new module, M-DESK stays as it is.", "M-CAP (new), M-DESK: its wording");
    declared(&context, &["drift"]).ok();
    edit(&context, SPEC, "M-CAP (new), M-DESK: its wording", "<M-DESK/>");
    declared(&context, &["drift"]).ok();
    edit(&context, SPEC, "approved", "draft");
    assert_eq!(findings(&context, &["drift"]).len(), 3);
}

#[test]
fn an_open_entry_blocks_its_module_and_a_resolved_one_does_not() {
    let context = fares();
    bypass(&context, "");
    context.write(
        "docs/DRIFT.md",
        "# Drift\n\n## D-001\n- **Module:** M-DESK\n- Cause: it calls M-ZONE\n- Status: unresolved\n",
    );
    assert_holds(&declared(&context, &["drift"]).ok().stdout, &["D-001 (docs/DRIFT.md:3), which blocks M-DESK"]);
    assert_holds(&declared(&context, &["impact", "quote"]).ok().stdout, &["risk CRITICAL", "BLOCKED by D-001"]);
    assert!(!declared(&context, &["context", "M-ZONE"]).ok().stdout.contains("BLOCKED"));
    edit(&context, "docs/DRIFT.md", "unresolved", "Resolved on Monday");
    declared(&context, &["drift"]).exits(1);
}

#[test]
fn an_entry_excuses_nothing_once_it_is_closed_in_any_usual_way() {
    let context = fares();
    bypass(&context, "");
    let open = [
        "## D-1 M-DESK has a fixed rate\n- Resolved: no\n### Done so far\nNothing.",
        "## Resolved\n### D-1 M-ZONE\n## Open\n### D-2\n| Module | M-DESK |\n| Status | not resolved |",
        "## D-1\n- File: `desk/quotes.py`\n- Status: to be fixed",
    ];
    let closed = [
        "## Resolved\n### D-1 M-DESK",
        "<!--\n## D-1 M-DESK\n-->",
        "## D-1 [RESOLVED] M-DESK",
        "## ~~D-1 M-DESK~~",
        "## D-1 M-DESK\n- Status: ~~open~~",
        "## D-1 M-DESK\n- Status: ~~open~~ fixed",
        "## D-1 M-DESK\n- Status: open -> closed by C-CAP",
        "## D-1 M-DESK\n- Resolved: 2026-03-01",
    ];
    for text in open.iter().chain(&closed) {
        context.write("DRIFT.md", text);
        let is_blocked = declared(&context, &["impact", "quote"]).ok().stdout.contains("BLOCKED");
        assert_eq!([findings(&context, &["drift"]).is_empty(), is_blocked], [open.contains(text); 2], "{text}");
    }
}

#[test]
fn a_change_that_ends_an_excuse_brings_the_drift_back_into_scope() {
    let mode = "<!-- doubled-graph:phase:start -->\nphase: post_migration\n<!-- doubled-graph:phase:end -->\n";
    let entry = ("DRIFT.md", "## D-1\n- File: cap.py\n- Status: open\n");
    let cases = [
        (entry, ("DRIFT.md", "open", "resolved")),
        (entry, ("AGENTS.md", "post_migration", "migration")),
        ((PLAN, &fares().read(PLAN).replace("draft", "approved")), (PLAN, "approved", "draft")),
        ((CONFIG, r#"{"scan": {"exclude": ["cap.py"]}}"#), (CONFIG, "cap.py", "old.py")),
    ];
    for ((excuse, text), (path, from, to)) in cases {
        let context = fares();
        context.write("cap.py", "LIMIT = 900\n");
        context.write("AGENTS.md", mode);
        context.write(excuse, text);
        context.commit("");
        assert_eq!(findings(&context, &["drift"]), [""; 0]);
        edit(&context, path, from, to);
        context.git("", &["add", "--all"]);
        assert_eq!(findings(&context, &["drift", "--staged"]), STRAY, "{path}");
        assert_eq!(findings(&context, &["drift", "--since", "HEAD"]), STRAY, "{path}");
    }
}

#[test]
fn deleting_the_last_file_that_links_a_module_is_in_scope() {
    let context = fares();
    edit(&context, GRAPH, "<Path>zone.py</Path>", "");
    context.commit("");
    context.git("", &["rm", "--quiet", "zone.py"]);
    assert_eq!(findings(&context, &["drift", "--staged"]), [format!("module_without_code {GRAPH}:5")]);
}

#[test]
fn linking_a_neighbours_verification_declares_no_dependency() {
    let context = fares();
    bypass(&context, "");
    edit(&context, "desk/quotes.py", "V-M-DESK", "V-M-DESK, V-M-ZONE");
    assert_eq!(findings(&context, &["drift"]), ["undeclared_dependency desk/quotes.py:19"]);
    declared(&context, &["drift", "--exclude", ""]).exits(2).says("every file");
}

#[test]
fn in_migration_drift_proposes_changes_to_the_artifacts() {
    let context = fares();
    bypass(&context, "");
    context.write("AGENTS.md", "# Rules\r\nBe kind.");
    assert_eq!(declared(&context, &["mode"]).ok().stdout, "post_migration\n");
    assert_holds(&declared(&context, &["drift"]).exits(1).stdout, &["revert the code"]);
    declared(&context, &["mode", "migration"]).ok();
    let proposal = format!("proposal: add M-ZONE to the dependencies of M-DESK at {GRAPH}:2");
    assert_holds(&declared(&context, &["drift"]).exits(1).stdout, &[&proposal]);
    assert_eq!(declared(&context, &["mode", "post_migration", "--json"]).ok().json()["mode"], "post_migration");
    let block = "<!-- doubled-graph:phase:start -->\r\nphase: post_migration\r\n<!-- doubled-graph:phase:end -->\r\n";
    assert_eq!(context.read("AGENTS.md"), format!("# Rules\r\nBe kind.\r\n\r\n{block}"));
    edit(&context, "AGENTS.md", "post_migration", "done");
    declared(&context, &["drift"]).exits(2).says("AGENTS.md:5: `done` is no mode");
}

#[test]
fn a_file_of_an_undeclared_module_does_not_fall_to_its_neighbour() {
    let context = fares();
    context.write("area.py", context.read("zone.py").replace("LINKS: M-ZONE", "LINKS: M-AREA, M-FARE"));
    assert_eq!(findings(&context, &["drift"]), ["code_without_module area.py:1", "stale_crosslinks area.py:5"]);
}

#[test]
fn a_repository_that_declares_nothing_does_not_pass() {
    let context = Context::new();
    context.write("a.py", "A = 1\n");
    for command in ["lint", "drift", "trace"] {
        declared(&context, &[command]).exits(2).says("gvg declared draft");
    }
    declared(&fares(), &["drift", "--staged"]).exits(2).says("needs a git repository");
}
