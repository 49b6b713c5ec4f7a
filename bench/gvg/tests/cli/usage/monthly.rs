//! `gvg report --usage`

use serde_json::{Value, json};

use super::logs::Log;
use crate::context::Context;

/// 64 tasks of each kind, all answered rightly, on which the graph costs so many times what grep does.
fn study(ratios: &[(&str, f64)]) -> Context {
    let mut rows = "agent,model,repo,size,question,kind,arm,token_equiv,correct\n".to_owned();
    for (kind, ratio) in ratios {
        for question in 0..64 {
            let grep = 10_000.0 + 100.0 * f64::from(question);
            for (arm, cost) in [("grep", grep), ("graph", grep * ratio)] {
                rows +=
                    &format!("claude-code,claude-sonnet-4-6,shop,large,{kind}{question},{kind},{arm},{cost:.0},1\n");
            }
        }
    }
    let context = Context::new();
    context.write("runs.csv", rows);
    context
}

/// Logs of 30 days: a session of $100 that does not edit, and one of $300 that does. So many of each one's 10 calls
/// only search.
fn write_usage(context: &Context, searches: usize, model: &'static str) {
    for (session, day, prompt, last_tool) in
        [("ask", "2026-03-01", 100_000, "Bash"), ("fix", "2026-03-30", 300_000, "Edit")]
    {
        let mut log = Log::claude(session);
        (log.day, log.model) = (day, model);
        for call in 0..10 {
            let tool = if call < searches { "Grep" } else { last_tool };
            log.reply(&format!("{session}{call}"), prompt, &[(tool, json!({"command": "make"}))]);
        }
        context.write(&format!("logs/{session}.jsonl"), log.text());
    }
    context.gvg(&["usage", "logs", "--out", "usage.json", "--price", &format!("{model}=100,0,0,0")]).ok();
}

fn report(context: &Context, format: &[&str]) -> crate::context::Output {
    context.gvg(&[&["report", "runs.csv", "--usage", "usage.json"], format].concat()).ok()
}

fn monthly(context: &Context) -> Value {
    report(context, &["--format", "json"]).json()["usage"]["verdicts"][0].clone()
}

/// Each end's kind, saving in whole dollars, and verdict.
fn ends(monthly: &Value) -> Value {
    let end = |end: &Value| {
        let [low, saving, high] = ["low", "saving", "high"].map(|name| end[name].as_f64().unwrap());
        assert!(
            low < saving && saving <= high + 1e-9 && high <= monthly["measured"]["reading"].as_f64().unwrap(),
            "{end}"
        );
        json!([end["questions"], saving.round() as i64, end["verdict"]])
    };
    monthly["ends"].as_array().unwrap().iter().map(end).collect()
}

#[test]
fn the_range_is_stated_in_every_format_and_editing_is_not_guessed() {
    let context = study(&[("structural", 0.5), ("exact", 1.2)]);
    write_usage(&context, 8, "claude-sonnet-4-6");
    let monthly = monthly(&context);
    assert_eq!(ends(&monthly), json!([["structural", 50, "mount"], ["exact", -20, "do_not_mount"]]));
    assert_eq!(monthly["caveats"].as_array().unwrap().len(), 1);
    for format in [&[][..], &["--format=md"], &["--format=html"], &["--format=json"], &["--format=csv"]] {
        let output = report(&context, format);
        let words = format!("{}{}", output.stdout, output.stderr).replace('\\', "");
        let words = Vec::from_iter(words.split_whitespace()).join(" ");
        for sentence in [
            "it saves $50.00 if all questions are structural, and costs $20.00 more if all are exact (interval: $",
            "Sessions that edit are 75% of your spending, and this study has no editing tasks. There it can save $240",
            "its verdict is exploratory",
        ] {
            assert!(words.contains(sentence), "{format:?} lacks `{sentence}`: {words}");
        }
    }
    let latex = report(&context, &["--format=latex"]).stdout;
    assert!(latex.contains(r"structural & saves \$50.00 & ") && latex.contains("has no editing tasks"), "{latex}");
    let first_screen = report(&context, &[]).stdout.split("\n\n").next().unwrap().replace('\n', " ");
    for words in
        ["Read the warning before you", "At your own mix of work, the verdict on the graph may not be", "saves $50.00"]
    {
        assert!(first_screen.contains(words), "{first_screen}");
    }
}

#[test]
fn a_server_that_one_kind_never_needs_still_has_a_verdict_on_it() {
    let context = study(&[("structural", 0.5), ("exact", 1.2)]);
    let calls = |row: &str| u8::from(row.contains(",structural,graph,"));
    let rows = String::from_iter(context.read("runs.csv").lines().map(|row| format!("{row},{}\n", calls(row))));
    context.write("runs.csv", rows.replacen("correct,0", "correct,graph_calls", 1));
    write_usage(&context, 8, "claude-sonnet-4-6");
    assert_eq!(ends(&monthly(&context))[1], json!(["exact", -20, "do_not_mount"]));
}

#[test]
fn editing_counts_by_what_the_team_spends_on_it() {
    let context = study(&[("structural", 0.5), ("exact", 1.2), ("edit", 1.3)]);
    write_usage(&context, 8, "claude-sonnet-4-6");
    assert_eq!(ends(&monthly(&context)), json!([["structural", -40, "do_not_mount"], ["exact", -110, "do_not_mount"]]));
}

#[test]
fn no_more_is_saved_than_searching_and_reading_cost() {
    let context = study(&[("structural", 0.5)]);
    write_usage(&context, 2, "claude-opus-5");
    let monthly = monthly(&context);
    assert_eq!((&ends(&monthly)[0][1], &monthly["ends"][0]["is_capped"]), (&json!(20), &json!(true)));
    let caveats = monthly["caveats"].to_string();
    assert!(
        caveats.contains("100% of your tokens went to another agent or model")
            && caveats.contains("no exact questions")
    );
}

#[test]
fn a_saving_that_is_cut_is_no_safer_than_the_study_found_it() {
    let context = study(&[("structural", 0.1)]);
    context.edit("runs.csv", "graph,1000,", "graph,350000,");
    let low = |searches| {
        write_usage(&context, searches, "claude-sonnet-4-6");
        monthly(&context)["ends"][0]["low"].as_f64().unwrap()
    };
    let [whole, cut] = [9, 1].map(low);
    assert!(whole < 0.0 && cut <= whole, "{whole}, {cut}");
}

#[test]
fn a_scripted_study_gets_no_money_and_its_stored_analysis_stays() {
    let context = Context::with_sample();
    context.shorten_sample(2);
    context.gvg(&["run", "sample"]).ok();
    write_usage(&context, 8, "claude-sonnet-4-6");
    let stored = context.files("analysis");
    let json = context.gvg(&["report", "sample", "--usage", "usage.json", "--format", "json"]).ok().json();
    assert_eq!(json["usage"]["verdicts"], json!([null]));
    let text = context.gvg(&["report", "sample", "--usage", "usage.json"]).ok().stdout.replace('\n', " ");
    assert!(text.contains("Scripted runs say nothing about money"), "{text}");
    assert_eq!(context.files("analysis"), stored);

    context.write("none.json", context.read("usage.json").replace("\"days\": 30", "\"days\": 0"));
    context.gvg(&["usage", "logs", "--out", "free.json", "--price", "claude-sonnet-4-6=0,0,0,0"]).ok();
    for (file, cause) in [
        ("logs", "a folder"),
        ("logs/ask.jsonl", "not one JSON"),
        ("none.json", "out of range"),
        ("free.json", "has a price"),
    ] {
        context.gvg(&["report", "sample", "--usage", file]).exits(2).says(cause);
    }
}
