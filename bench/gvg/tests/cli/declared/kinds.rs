//! Every kind of finding: none shows in the sound repository, and each does after one slip.

use gvg_declared::Kind;
use rayon::prelude::*;
use strum::VariantNames;

use super::{GRAPH, PLAN, SPEC, assert_holds, declared, edit, fares, findings};

const INDEX: &str = ".grace/graph/index.xml";
const CHECKS: &str = ".grace/verification/main.xml";
const NEEDS: &str = ".grace/context/requirements.xml";
const SCREEN: &str = ".grace/context/ux-guidelines.xml";
const DESK: &str = "desk/quotes.py";

/// A file, some text in it, what takes its place, and the findings. `@` stands for the file.
type Slip = (&'static str, &'static str, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const LINT: &[Slip] = &[
    (DESK, "BLOCK_ASK", "BLOCK_ASK-FARE", &["malformed_marker @:15", "malformed_marker @:17"]),
    (DESK, "    return", "    # START_BLOCK: SAY\n    # START_BLOCK_* marks a block.\n    return", &["malformed_marker @:18"]),
    (DESK, "# END_BLOCK_ASK", "", &["missing_end_marker @:15"]),
    (DESK, "# START_BLOCK_ASK", "", &["reversed_marker @:17"]),
    (DESK, "END_BLOCK_ASK", "END_BLOCK_ASKED", &["mismatched_marker @:17"]),
    ("zone.py", "#   PURPOSE: The zone", "# START_BLOCK_A\n# END_BLOCK_A\n#", &["missing_contract_field @:15", "overlapping_markers @:16"]),
    (DESK, "    return", "    # START_BLOCK_ASK\n    # END_BLOCK_ASK\n    return", &["duplicate_marker @:18"]),
    (DESK, "#   SCOPE", "#   PURPOSE: Again.\n#   SCOPE", &["duplicate_contract_field @:3"]),
    (DESK, "_MODULE_CONTRACT", "", &["missing_module_contract @:1"]),
    (DESK, "SCOPE: English.", "SCOPE:", &["missing_contract_field @:1"]),
    ("fare.py", "RUNTIME", "LIBRARY", &["invalid_role @:7"]),
    ("fare.py", "EXPORTS", "ALL", &["invalid_map_mode @:8"]),
    ("fare.py", "RUNTIME", "SCRIPT", &["role_map_mode_mismatch @:8"]),
    (DESK, "_MODULE_MAP", "", &["module_map_missing @:1"]),
    (DESK, "#   SCOPE", "#   ROLE: CONFIG\n#   SCOPE", &["module_map_forbidden @:8"]),
    ("tests/test_fare.py", "#   SCOPE", "#   MAP_MODE: SUMMARY\n#   SCOPE", &["summary_item_undescribed @:9"]),
    (DESK, "def quote", "def offer", &["module_map_mismatch @:7", "module_map_mismatch @:8"]),
    (GRAPH, "</M-FARE>", "</M-FAIR>", &["malformed_xml @:4"]),
    (SCREEN, "UXGuidelines", "UxGuidelines", &["wrong_root @:1"]),
    (SCREEN, "No screen.", "", &["empty_context @:1"]),
    (INDEX, "graph/main.xml", "../../main.xml", &["invalid_route @:2", "invalid_route .grace/graph/main.xml:1"]),
    (INDEX, "<M-ZONE/>", "<M-AREA/>", &["index_mismatch @:2", "index_mismatch .grace/graph/main.xml:5"]),
    (SPEC, "C-CAP>", "C-LIMIT>", &["invalid_anchor @:1"]),
    (GRAPH, "  <DF-QUOTE>", "<M-ZONE/><DF-QUOTE>", &["duplicate_anchor @:6"]),
    (GRAPH, "Locates stops.", "", &["missing_module_field @:5"]),
    (CHECKS, "<V-M-ZONE>", "<V-M-ZONE MODULE=\"M-AREA\">", &["verification_without_module @:5"]),
    (CHECKS, "pytest -k zone", "", &["placeholder_verification @:5"]),
    (CHECKS, "<File>tests/test_fare", "<File>tests/test_gone", &["missing_test_file @:4"]),
    (PLAN, "draft", "applied", &["invalid_status @:1"]),
    (SPEC, "Refunds.", "", &["invalid_section @:3"]),
    (SPEC, "approved", "draft", &["unapproved_plan .grace/changes/active/C-CAP/plan.xml:1"]),
    (PLAN, "<DependsOn/>", "<DependsOn>T-001</DependsOn>", &["invalid_task_order @:7"]),
    (SPEC, "approved", "superseded", &["unapproved_plan .grace/changes/active/C-CAP/plan.xml:1", "invalid_status @:1", "missing_replacement @:1"]),
];

#[rustfmt::skip]
const DRIFT: &[Slip] = &[
    (CHECKS, "tests/test_fare.py", "", &["code_without_module tests/test_fare.py:1"]),
    (GRAPH, "<Path>zone.py", "<Path>zones/", &["module_without_code @:5"]),
    (GRAPH, "a library", "M-GONE", &["stale_crosslinks @:2"]),
    (DESK, "V-M-DESK", "V-M-GONE", &["stale_crosslinks @:5"]),
    (CHECKS, "<V-M-ZONE>", "<V-M-ZONE MODULE=\"M-FARE\">", &["missing_verification .grace/graph/main.xml:5"]),
    (DESK, "_MODULE_MAP", "", &["markup_missing @:1"]),
    (DESK, "    return", "    import zone\n    zone.zone_of(stop)\n    return", &["undeclared_dependency @:19"]),
    (GRAPH, "<M-ZONE/>", "", &["depends_mismatch fare.py:25"]),
    ("zone.py", "DEPENDS: none", "DEPENDS: M-DESK", &["depends_mismatch @:4"]),
    (GRAPH, "a library", "M-ZONE", &["unused_dependency @:2"]),
    ("zone.py", "CONTRACT: zone_of", "CONTRACT: area_of", &["contract_without_function @:15"]),
    ("zone.py", "def zone_of(stop):", "class Stop:\n    zone_of = 1\ndef _area(stop):", &["contract_without_function @:15"]),
    (GRAPH, "<Export>price", "<Export>cost", &["stale_export @:4"]),
];

#[rustfmt::skip]
const TRACE: &[Slip] = &[
    (NEEDS, "</UC-001>", "</UC-001><UC-002>Refunds.</UC-002>", &["requirement_without_module @:2"]),
    (NEEDS, " (M-ZONE)", "", &["module_without_requirement .grace/graph/main.xml:5"]),
    ("zone.py", "LINKS: M-ZONE", "LINKS: M-FARE", &["file_not_linked @:5"]),
    (GRAPH, "[auxiliary] ", "", &["markup_too_shallow desk/quotes.py:13"]),
    (GRAPH, "Locates stops.", "Locates stops. Criticality: critical.", &["markup_too_shallow zone.py:18"]),
    ("fare.py", "[price][BLOCK_MULTIPLY]", "", &["anchor_without_event @:23"]),
    ("fare.py", "[price]", "[quote]", &["anchor_without_event @:23", "event_without_anchor @:24"]),
    (CHECKS, "</V-M-DESK>", "<Marker>[d][quote][BLOCK_ASK]</Marker></V-M-DESK>", &["anchor_without_event desk/quotes.py:15"]),
];

fn check(command: &str, slips: &[Slip]) {
    assert_eq!(findings(&fares(), &[command]), [""; 0]);
    slips.par_iter().for_each(|(path, from, to, expected)| {
        let context = fares();
        edit(&context, path, from, to);
        let expected = Vec::from_iter(expected.iter().map(|finding| finding.replace('@', path)));
        assert_eq!(findings(&context, &[command]), expected, "with `{to}` for `{from}` in {path}");
    });
}

#[test]
fn lint_finds_each_slip() {
    check("lint", LINT);
}

#[test]
fn drift_finds_each_slip() {
    check("drift", DRIFT);
}

#[test]
fn trace_finds_each_slip() {
    check("trace", TRACE);
}

#[test]
fn no_kind_is_without_a_case() {
    let expected =
        [LINT, DRIFT, TRACE].concat().into_iter().flat_map(|slip| slip.3).map(|found| found.split(' ').next().unwrap());
    let tested_below = ["block_too_large", "missing_artifact", "unreadable_file", "event_mismatch"];
    let tested = Vec::from_iter(expected.chain(tested_below));
    assert_eq!(Vec::from_iter(Kind::VARIANTS.iter().filter(|kind| !tested.contains(kind))), [&""; 0]);
}

#[test]
fn a_block_may_hold_500_tokens() {
    for (tokens, expected) in [(500, &[][..]), (501, &["block_too_large desk/quotes.py:15"])] {
        let context = fares();
        // `#`, and a token a word.
        edit(&context, DESK, "    cents = fare.price(stop)", &format!("#{}", " word".repeat(tokens - 1)));
        assert_eq!(findings(&context, &["lint"]), expected);
        assert_eq!(findings(&context, &["lint", "--allow", "block_too_large"]), [""; 0]);
    }
}

#[test]
fn a_required_file_must_be_in_the_repository() {
    let context = fares();
    std::fs::rename(context.path(SCREEN), context.path("../outside.xml")).unwrap();
    assert_eq!(findings(&context, &["lint"]), [format!("missing_artifact {SCREEN}:1")]);
    std::os::unix::fs::symlink(context.path("../outside.xml"), context.path(SCREEN)).unwrap();
    assert_eq!(findings(&context, &["lint"]), [format!("unreadable_file {SCREEN}:1")]);
}

#[test]
fn an_event_must_agree_with_its_anchor() {
    let context = fares();
    let event =
        |module| format!(r#"{{"anchor": "price:BLOCK_MULTIPLY", "module": "{module}", "requirement": "UC-001"}}"#);
    assert_eq!(findings(&context, &["trace", &event("M-FARE")]), [""; 0]);
    assert_eq!(findings(&context, &["trace", &event("M-ZONE")]), ["event_mismatch <argument>:1"]);
}

#[test]
fn an_event_is_found_however_it_is_wrapped() {
    let context = fares();
    let log = r#"{"anchor": "price:BLOCK_MULTIPLY"}
{"anchor": "price:BLOCK_A", "requirement": ["UC-001"]}
{"anchor": "price:BLOCK_B"} (12 ms)
INFO {pid=3} {"anchor": "price:BLOCK_C"}
{"level": "info", "fields": {"anchor": "price:BLOCK_D"}}
{"anchor": "deleted_function:BLOCK_MULTIPLY"}"#;
    context.write("log", log);
    let lost = Vec::from_iter((2..=6).map(|line| format!("event_without_anchor log:{line}")));
    assert_eq!(findings(&context, &["trace", "--log", "log"]), lost);
}

#[test]
fn bad_xml_is_named_by_line_and_stops_drift() {
    let laughs = "<!DOCTYPE a [<!ENTITY a \"ha\"><!ENTITY b \"&a;&a;\"><!ENTITY c SYSTEM \"zone.py\">]>\n<a>&b;&c;</a>";
    let cases = [
        (laughs.to_owned(), ":1: ", "DOCTYPE"),
        ("<a>\n&nbsp;</a>".into(), ":2: ", "`&nbsp;` is an entity"),
        ("<a>\n<b>\n</a>".into(), ":3: ", "<b> of line 2 is open"),
        ("<a>\n<b>1 < 2</b></a>".into(), ":2: ", "begins no tag"),
        ("<a>\n<b>".into(), ":2: ", "<b> is never closed"),
        ("<a>".repeat(100_000), ":1: ", "nest deeper"),
        (String::new(), ":1: ", "holds no element"),
    ];
    for (xml, line, cause) in cases {
        let context = fares();
        context.write(GRAPH, xml);
        assert_holds(&declared(&context, &["lint"]).exits(1).stdout, &[&format!("{GRAPH}{line}malformed_xml"), cause]);
        declared(&context, &["drift"]).exits(2).says(&format!("{GRAPH}{line}")).says(cause);
    }
}

#[test]
fn files_are_read_as_windows_saves_them() {
    let context = fares();
    for (path, bytes) in context.files("") {
        context.write(&path, format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n")));
    }
    context.write(INDEX, Vec::from_iter(context.read(INDEX).encode_utf16().flat_map(u16::to_le_bytes)));
    for command in ["lint", "drift", "trace"] {
        assert_eq!(findings(&context, &[command]), [""; 0]);
    }
}
