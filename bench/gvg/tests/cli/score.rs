use protobuf::Message;
use scip::types::{Document, Index, Occurrence};
use serde_json::json;

use crate::context::Context;

const SOURCE: &str = "\
def load(): ...
def save(): ...
def main(store):
    load()
    save()
    store.flush()
class Store:
    def flush(self): ...
";

/// An index of `backend/` that agrees with the graph on `load`, differs on `save`, and alone knows `flush`.
fn indexed() -> Context {
    let occurrence = |(line, start, end, symbol, is_definition): (i32, i32, i32, &str, bool)| Occurrence {
        range: vec![line, start, end],
        symbol: format!("test . shop 1 {symbol}"),
        symbol_roles: is_definition.into(),
        ..Occurrence::default()
    };
    let occurrences = [
        (0, 4, 8, "app/load().", true),
        (3, 4, 8, "app/load().", false),
        (4, 4, 8, "library/save().", false),
        (5, 10, 15, "app/Store#flush().", false),
        (7, 8, 13, "app/Store#flush().", true),
    ];
    let document =
        |path: &str, occurrences| Document { relative_path: path.into(), occurrences, ..Document::default() };
    let documents = vec![
        document("app.py", occurrences.map(occurrence).into()),
        document("test_app.py", vec![occurrence((1, 0, 4, "app/load().", false))]),
    ];
    let context = Context::new();
    context.write("backend/app.py", SOURCE);
    context.write("backend/test_app.py", "from app import load\nload()\n");
    context.write("../index.scip", Index { documents, ..Index::default() }.write_to_bytes().unwrap());
    context
}

const SCORE: [&str; 6] = ["graph", "score", "--scip", "../index.scip", "--prefix", "backend"];

#[test]
fn prints_precision_recall_and_each_fault() {
    let context = indexed();
    let text = context.gvg(&SCORE).ok().stdout;
    for line in [
        "python: precision 0.5000, recall 0.5000",
        "1 call sites and 1 edges left out",
        "save at backend/app.py:5 is outside the repository, not backend/app.py:2",
        "flush at backend/app.py:6 is backend/app.py:8",
    ] {
        assert!(text.contains(line), "`{line}` is not in:\n{text}");
    }

    let python = context.gvg(&[&SCORE[..], &["--json", "--all"]].concat()).ok().json()["languages"][0].take();
    assert_eq!((&python["precision"], &python["call_sites"], &python["found"]), (&json!(0.5), &json!(2), &json!(1)));
    assert_eq!(python["false_edges"]["all"][0]["cause"], "outside");
}

#[test]
fn refuses_what_it_cannot_judge_by() {
    let context = indexed();
    context.gvg(&SCORE[..4]).exits(2).says("give --prefix");
    context.gvg(&[&SCORE[..], &["--prefix", "."]].concat()).exits(2).says("2 --prefix for 1 --scip");
    context.gvg(&["graph", "score", "--scip", "backend/app.py"]).exits(2).says("not a SCIP index");
    context.write("backend/app.py", format!("import os\n{SOURCE}"));
    context.gvg(&SCORE).exits(2).says("such as backend/app.py");
}
