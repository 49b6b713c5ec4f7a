//! The first screen must be true, whatever the study found.

use gvg_report::Report;
use serde_json::json;

use crate::files::{HEADER, csv, json};
use crate::study::{Pilot, changed};
use crate::verdicts::questions;

/// As Markdown, which has the page's text in the page's order.
fn first_screen(report: &Report) -> String {
    report.markdown().split("\n## ").next().unwrap().to_owned()
}

fn of_rows(rows: &[String]) -> Report {
    csv(format!("{HEADER}{}", rows.concat())).unwrap()
}

#[track_caller]
fn assert_says(report: &Report, words: &[&str]) {
    let screen = first_screen(report);
    words.iter().for_each(|words| assert!(screen.contains(words), "`{words}` is not in:\n{screen}"));
}

/// The rows of `arm` alone, under another name.
fn as_arm(rows: String, arm: &str) -> String {
    rows.lines()
        .filter(|row| row.contains(",graph,"))
        .map(|row| row.replace(",graph,", &format!(",{arm},")) + "\n")
        .collect()
}

#[test]
fn a_saving_is_stated_with_bounds_that_claim_no_more_than_was_shown() {
    for cost in [150, 333, 404, 555, 617, 790] {
        let report = of_rows(&[questions("structural", 60, |number| (cost + number, true))]);
        let screen = first_screen(&report);
        let verdict = json(Ok(report))["verdicts"][0].take();
        let [low, high] = ["low", "high"].map(|end| 100.0 * (1.0 - verdict["bill"][end].as_f64().unwrap()));
        let loss = (-100.0 * verdict["accuracy"]["low"].as_f64().unwrap()).ceil();
        let words =
            format!("between {}% and {}%, and accuracy is at worst {loss} points lower.**", high.floor(), low.ceil());
        assert!(screen.contains("**Mount the graph: the bill falls") && screen.contains(&words), "{words}: {screen}");
    }
}

#[test]
fn no_loss_of_accuracy_is_claimed_only_where_it_is_shown() {
    let rows = questions("structural", 60, |_| (400, true));
    let gains = of_rows(&[rows.replacen(",1000,true,", ",1000,false,", 15)]);
    assert_says(
        &gains,
        &["with no loss of accuracy.**", "A question costs 400 tokens with the graph, against 1,000 with grep."],
    );
    assert_says(
        &of_rows(&[questions("structural", 400, |number| (400, number >= 16))]),
        &["**Mount the graph", "accuracy falls too"],
    );
}

#[test]
fn each_other_verdict_gives_its_own_reason() {
    let of = |count, graph: fn(u32) -> (u32, bool)| of_rows(&[questions("structural", count, graph)]);
    assert_says(&of(40, |_| (1500, true)), &["**Do not mount the graph: the bill rises 50%, between"]);
    assert_says(
        &of(120, |_| (950, true)),
        &["**Do not mount the graph: the bill falls 5%, and a saving of 10% is ruled out"],
    );
    assert_says(
        &of(40, |n| (100, n % 2 == 0)),
        &["**Do not mount the graph: it loses more than 10 points of accuracy"],
    );
    assert_says(
        &of(20, |n| (300 + n, true)),
        &[
            "**It is too early to decide on the graph: the bill falls 69%, between",
            "it may lose 10 points",
            "about 29 questions would say \"mount\"",
        ],
    );
    // The typical question saves half, and one runaway doubles the bill.
    assert_says(
        &of(40, |n| (if n == 0 { 60_500 } else { 500 }, true)),
        &["too early", "rises 100% here, but could be anywhere from"],
    );
    let dearer = questions("structural", 40, |_| (1500, true)).replacen(",1000,true,", ",1000,false,", 10);
    assert_says(
        &of_rows(&[dearer]),
        &["only for its accuracy: accuracy rises 25 points", "right answer is worth 2,000 tokens"],
    );
}

#[test]
fn among_several_the_headline_says_whom_it_is_for() {
    let good = questions("structural", 60, |_| (300, true));
    let bad = questions("structural", 60, |_| (2000, true));
    let arms = of_rows(&[bad.clone(), as_arm(good.clone(), "rival")]);
    assert_says(&arms, &["**Mount rival: the bill falls 70%", "- Do not mount the graph: the bill rises 100%"]);
    let models = of_rows(&[bad.clone(), good.replace("m,shop", "small-model,shop")]);
    assert_says(&models, &["**Mount the graph for small-model:", "- Do not mount the graph for m:"]);
    let sizes = of_rows(&[bad, good.replace("shop,large", "kiosk,small")]);
    assert_says(&sizes, &["**Mount the graph on kiosk:", "- Do not mount the graph on shop:"]);

    let few =
        |model: u32| questions("structural", 5, |_| (500 + model, true)).replace("m,shop", &format!("m{model},shop"));
    assert_says(&of_rows(&Vec::from_iter((0..5).map(few))), &["for m0, ", "the most favourable of 5 comparisons"]);
}

#[test]
fn a_single_repository_goes_by_its_name_and_editing_tasks_are_no_questions() {
    let report = of_rows(&[questions("edit", 12, |number| (300 + number, number > 0))]);
    assert_says(&report, &["m on shop: 12 tasks in 24 runs", "A task costs", "tasks would say"]);
    for text in [report.markdown(), report.terminal(), report.latex()] {
        let lines = Vec::from_iter(
            text.lines().filter(|line| line.contains("large repositories") || line.contains("question")),
        );
        assert!(lines.is_empty(), "{lines:#?}");
    }
}

#[test]
fn a_script_gets_no_advice_and_is_never_called_a_model() {
    let report = of_rows(&[questions("structural", 60, |_| (300, true)).replace("m,shop", "scripted,shop")]);
    assert_says(
        &report,
        &["**No model was measured: with a script in its place, the graph costs 70% less than grep.**"],
    );
    for text in [report.markdown(), report.terminal(), report.html(), report.latex()] {
        assert!(!text.contains("Mount") && text.replace('\n', " ").contains("not a model's results"), "{text}");
    }
}

#[test]
fn an_unfinished_study_says_what_is_missing_and_states_no_money() {
    let pilot = Pilot::of_a_model("");
    assert_says(&pilot.report().unwrap(), &["yet: 12 of 12 runs are missing"]);
    pilot.store("a", &pilot.records()[..9]);
    let report = pilot.report().unwrap();
    assert_says(&report, &["**There is no verdict on the graph yet: 3 of 12 runs are missing", "`gvg run pilot`"]);
    assert!(!first_screen(&report).contains("with grep"));
}

#[test]
fn money_has_a_currency_only_at_the_prices_of_gvgs_table() {
    let own = Pilot::of_a_model("prices = { input = 2, cache_read = 0, output = 10 }");
    own.store("a", &own.records());
    assert_says(
        &own.report().unwrap(),
        &["At your prices, 1,000 questions cost 4.19 with the graph, against 2.64 with grep."],
    );

    let listed = Pilot::of_a_model("");
    listed.edit("plans/pilot.toml", "provider = 'ollama'", "provider = 'anthropic'\nid = 'claude-haiku-4-5'");
    listed.store("a", &listed.records());
    assert_says(&listed.report().unwrap(), &[r"1,000 questions cost \$2.10 with the graph, against \$1.42 with grep."]);
}

/// Six questions on which the graph costs a quarter, under a rule that lets so few decide.
fn mounted(spoil: impl Fn(&mut serde_json::Value)) -> (Pilot, Vec<serde_json::Value>) {
    let pilot = Pilot::of_a_model("[analysis]\nalpha = 0.2\n[decision]\nmax_accuracy_loss = 0.4");
    let mut records = pilot.records();
    for record in records.iter_mut().filter(|record| record["arm"] == "graph") {
        record["model_calls"][0]["cache_write_5m"] = 200.into();
        spoil(record);
    }
    pilot.store("a", &records);
    (pilot, records)
}

#[test]
fn a_fault_that_may_have_made_the_verdict_stands_in_the_headline() {
    let warm =
        |tokens: u64| mounted(|record| record["model_calls"][0]["cache_read"] = tokens.into()).0.report().unwrap();
    assert_says(
        &warm(1600),
        &["**Read the warning before you mount the graph:", "the provider's cache helped one arm more"],
    );
    // The audit finds this too, but the saving does not depend on it.
    let harmless = warm(150);
    assert!(harmless.markdown().contains("Unequal help from the cache: found"));
    assert_says(&harmless, &["**Mount the graph:"]);

    let (pilot, mut records) = mounted(|_| ());
    records[0]["versions"]["gvg"] = "2".into();
    pilot.store("a", &records);
    assert_says(&pilot.report().unwrap(), &["**Read the warning", "several versions"]);
}

#[test]
fn the_report_names_commits_models_and_versions() {
    let (pilot, records) = mounted(|record| record["model_calls"][0]["served_by"] = "script-0613".into());
    let repo = changed(&records[0]["repo"], json!({"commit": "0123456789abcdef"}));
    pilot.store("a", &Vec::from_iter(records.iter().map(|record| changed(record, json!({"repo": repo})))));
    let page = pilot.report().unwrap().markdown();
    for fact in [
        "shop (small), at commit 0123456789ab",
        "script (served as script-0613), in gvg's own agent",
        "server graph (1)",
        "gvg 0",
    ] {
        assert!(page.contains(fact), "`{fact}` is not in:\n{page}");
    }
}

#[test]
fn a_cli_without_its_usual_tools_is_said_to_be_so_beside_the_verdict() {
    let cli = json!({"usage_source": "meter", "offer_checked": true});
    let report = mounted(|record| record["cli"] = cli.clone()).0.report().unwrap();
    assert!([first_screen(&report), report.latex()].iter().all(|text| text.contains("web tools were removed")));
}

#[test]
fn markdown_without_figures_has_the_charts_numbers() {
    let report = of_rows(&[questions("structural", 60, |_| (400, true))]);
    assert_says(&report, &["| change in the bill", "| −60% (", "| mount "]);
}

#[test]
fn tokens_are_split_into_the_fixed_prompt_and_what_came_after() {
    let (pilot, _) = mounted(|record| record["model_calls"][1]["cache_read"] = 475.into());
    let tokens = json(pilot.report())["token_use"][0].take();
    assert_eq!(
        tokens["in_arm"],
        json!({"model_calls": 2.0, "fixed_prompt": 400.0, "tool_results": 300.0, "cached": 475.0, "output": 14.0})
    );
    assert_eq!([&tokens["in_baseline"]["fixed_prompt"], &tokens["in_baseline"]["tool_results"]], [2000.0, 0.0]);
}
