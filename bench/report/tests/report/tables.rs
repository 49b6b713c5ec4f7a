use std::io::Cursor;

use polars::prelude::{ParquetCompression, ParquetReader, ParquetWriter, SerReader};
use serde_json::json;

use crate::files::{csv, json};
use crate::study::{Pilot, changed};

const ANSWER: &str = "=HYPERLINK(\"x\"),\r\n\u{1b}[2J pay";

/// With a run that failed, one that hit a limit, and one not run.
fn eventful() -> Pilot {
    let pilot = Pilot::of_a_model("repetitions = 2");
    let mut records = pilot.records();
    records[0]["answer"] = ANSWER.into();
    records[1] = changed(&records[1], json!({"status": "error", "error": {"kind": "tool", "message": "x"}}));
    records[2] = changed(&records[2], json!({"status": "limit", "limit": "turns"}));
    pilot.store("a", &records[..23]);
    pilot
}

#[test]
fn csv_holds_every_run_as_text_and_can_be_read_again() {
    let report = eventful().report().unwrap();
    let table = report.csv();
    let rows = Vec::from_iter(csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap));
    assert_eq!([0, 1, 2, 23].map(|row| &rows[row][9]), ["ok", "error", "limit", "not_run"]);
    assert_eq!(&rows[0][25], "'=HYPERLINK(\"x\"),\n\\u{1b}[2J pay");

    let [original, again] = [json(Ok(report)), json(csv(table))];
    assert_eq!(original["runs"], again["runs"]);
    for key in ["ratio", "ci_low", "arms", "accuracy"] {
        assert_eq!(original["cells"][0][key], again["cells"][0][key], "{key}");
    }
    assert!(!again["notes"].to_string().contains("was not read"));
}

#[test]
fn parquet_is_typed_exact_and_checked_by_content() {
    let pilot = eventful();
    let (report, folder) = (pilot.report().unwrap(), pilot.path("out"));
    let mut frame = ParquetReader::new(Cursor::new(report.parquet())).finish().unwrap();
    assert_eq!(frame.height(), 24);
    assert_eq!(frame.column("answer").unwrap().str().unwrap().get(0), Some(ANSWER));
    let costs = frame.column("token_equiv").unwrap().u64().unwrap();
    assert_eq!([costs.get(0), costs.get(1)], [Some(1350), None]);

    report.store(&folder).unwrap();
    let is_stale_as = |frame: &mut _| {
        let file = std::fs::File::create(folder.join("runs.parquet")).unwrap();
        ParquetWriter::new(file).with_compression(ParquetCompression::Uncompressed).finish(frame).unwrap();
        !report.stale_files(&folder).unwrap().is_empty()
    };
    assert!(!is_stale_as(&mut frame));
    assert!(is_stale_as(&mut frame.reverse()));
    pilot.write("out/runs.parquet", "PAR1 torn");
    assert_eq!(report.stale_files(&folder).unwrap(), [folder.join("runs.parquet")]);
}

#[test]
fn a_figure_that_the_report_no_longer_has_is_stale_and_goes() {
    let (pilot, figure) = (eventful(), "out/figures/ratios.svg");
    pilot.report().unwrap().store(&pilot.path("out")).unwrap();
    pilot.store("a", &[]);
    let empty = pilot.report().unwrap();
    assert!(empty.stale_files(&pilot.path("out")).unwrap().contains(&pilot.path(figure)));
    empty.store(&pilot.path("out")).unwrap();
    assert!(!pilot.path(figure).exists() && empty.stale_files(&pilot.path("out")).unwrap().is_empty());
}
