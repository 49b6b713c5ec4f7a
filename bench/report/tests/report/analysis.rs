use gvg_report::FileOptions;
use gvg_study::Test;
use serde_json::{Value, json};

use crate::files::{HEADER, assert_notes, csv, json, one_cell, read};

fn report(rows: &str) -> Value {
    json(csv(one_cell(rows)))
}

#[test]
fn the_ratio_follows_medians_and_the_totals_follow_means() {
    let report = report(
        "a,grep,1,100,true,ok   a,grep,2,200,true,ok    a,grep,3,900,false,ok
         a,graph,1,100,true,ok  a,graph,2,,,error       a,graph,3,100,true,ok
         b,grep,1,100,true,ok   b,graph,1,80,false,ok
         c,grep,1,500,true,ok   c,graph,1,1820,true,ok",
    );
    let cell = &report["cells"][0];
    assert_eq!([&cell["ratio"], &cell["ci_low"], &cell["ci_high"]], [0.8, 0.5, 3.64]);
    // (100 + 80 + 1820) ÷ (400 + 100 + 500): the failed repetition is no saving.
    assert!((cell["ratio_of_totals"].as_f64().unwrap() - 2.0).abs() < 1e-12);
    assert_eq!([&cell["questions"], &cell["cheaper_on"], &report["runs_used"]], [3, 2, 9]);
    let [graph, grep] = [&cell["arms"]["graph"], &cell["arms"]["grep"]];
    assert_eq!([&graph["median_cost"], &graph["cost_per_correct"]], [100.0, 700.0]);
    assert_eq!([&grep["median_cost"], &grep["cost_per_correct"]], [200.0, 450.0]);
    assert_eq!(report["left_out"], json!({"error": 1}));
    assert_eq!(cell["complete"], true);
}

#[test]
fn the_two_tests_rank_differently() {
    // The one loss is the largest difference, but the smallest ratio.
    let file = one_cell(
        "a,grep,1,20,true,ok a,graph,1,10,true,ok  b,grep,1,30,true,ok    b,graph,1,10,true,ok
         c,grep,1,40,true,ok c,graph,1,10,true,ok  d,grep,1,1000,true,ok  d,graph,1,1100,true,ok",
    );
    for (test, name, p) in [(None, "differences", 0.875), (Some(Test::LogRatio), "log ratios", 0.25)] {
        let report = read(&[("runs.csv", file.as_bytes())], &FileOptions { test, ..FileOptions::default() }).unwrap();
        assert!(report.terminal().replace('\n', " ").contains(name) && report.markdown().contains(name));
        assert_eq!(json(Ok(report))["cells"][0]["p"], p);
    }
}

#[test]
fn a_question_with_one_arm_is_in_no_figure() {
    let report = report("a,grep,1,100,true,ok a,graph,1,50,true,ok b,grep,1,9000,false,ok b,graph,1,,,leaked");
    let cell = &report["cells"][0];
    assert_eq!([&cell["ratio"], &cell["ratio_of_totals"]], [0.5, 0.5]);
    assert_eq!([&cell["arms"]["grep"]["runs"], &report["runs_used"]], [1, 2]);
    assert_eq!(cell["complete"], false);
    assert_eq!(
        [&report["runs"][0]["left_out"], &report["runs"][1]["left_out"]],
        [&json!({"leaked": 1}), &json!({"unpaired": 1})]
    );
    assert_notes(&report, "compared arms: b.");
}

#[test]
fn one_question_has_no_interval_and_no_correct_run_has_no_price() {
    let report = report("a,grep,1,100,true,ok a,graph,1,50,false,ok");
    let cell = &report["cells"][0];
    assert_eq!([&cell["ratio"], &cell["p"]], [0.5, 1.0]);
    assert_eq!([&cell["ci_low"], &cell["ci_high"], &cell["arms"]["graph"]["cost_per_correct"]], [&Value::Null; 3]);
    assert_eq!([&cell["arms"]["graph"]["accuracy_low"], &cell["arms"]["graph"]["accuracy_high"]], [0.0, 0.975]);
    assert_notes(&report, "fewer than 6 questions in 1 row");
}

#[test]
fn a_limit_is_wrong_at_its_full_cost_and_a_cost_of_zero_gives_no_ratio() {
    let report = report("a,grep,1,100,true,ok a,graph,1,700,true,limit b,grep,1,0,,limit b,graph,1,50,true,ok");
    let (cell, graph) = (&report["cells"][0], &report["cells"][0]["arms"]["graph"]);
    assert_eq!([&cell["questions"], &graph["runs"], &graph["correct"], &graph["censored"]], [1, 2, 1, 1]);
    assert_eq!(cell["ratio"], 7.0);
    assert_notes(&report, "1 run in graph and 1 in grep hit a limit.");
    assert_notes(&report, "no median ratio or test includes them: b.");
}

#[test]
fn when_all_runs_failed_there_is_no_figure() {
    let report = csv(one_cell("a,grep,1,,,error a,graph,1,,,error")).unwrap();
    assert!(![report.terminal(), report.markdown()].concat().contains("NaN"));
    let report = json(Ok(report));
    assert_eq!(["ratio", "ratio_of_totals", "p", "p_holm"].map(|key| &report["cells"][0][key]), [&Value::Null; 4]);
    assert_eq!(report["left_out"], json!({"error": 2}));
}

#[test]
fn arms_share_the_baseline_and_one_family() {
    let runs =
        |question| ["grep,1,90", "graph,1,30", "rag,1,45"].map(|run| format!("{question},{run},true,ok ")).concat();
    let report = report(&String::from_iter((1..=6).map(runs)));
    assert_eq!(report["runs_used"], 18);
    assert_eq!(
        [&report["cells"][1]["ratio"], &report["cells"][1]["p"], &report["cells"][1]["p_holm"]],
        [0.5, 0.03125, 0.0625]
    );
}

#[test]
fn equal_question_names_in_two_repositories_are_two_questions() {
    let runs = |(repo, cost)| {
        format!("m,{repo},large,exact,q,grep,1,100,true,ok\nm,{repo},large,exact,q,graph,1,{cost},true,ok\n")
    };
    let report = json(csv(HEADER.to_owned() + &[("east", 20), ("west", 80)].map(runs).concat()));
    assert_eq!(report["cells"][0]["questions"], 2);
    assert_eq!([&report["repositories"][0]["ratio"], &report["repositories"][1]["ratio"]], [0.2, 0.8]);
}

#[test]
fn overhead_is_paired_and_graph_use_is_counted_where_known() {
    let report = json(csv("\
model,repo,size,kind,question,arm,token_equiv,correct,first_call_prompt,model_calls,graph_calls
m,shop,small,exact,a,grep,10,true,1000,9,0
m,shop,small,exact,a,graph,10,true,1300,2,1
m,shop,small,exact,b,grep,10,true,2000,4,0
m,shop,small,exact,b,graph,10,true,2310,3,0
m,shop,small,exact,c,grep,10,true,9000,5,0
m,shop,small,exact,c,graph,10,true,,,
"));
    assert_eq!(
        [&report["overhead"][0]["tokens"], &report["repositories"][0]["arms"]["graph"]["model_calls"]],
        [305.0, 2.5]
    );
    let [graph, grep] = [&report["runs"][0], &report["runs"][1]];
    assert_eq!([&graph["never_called_graph"], &graph["graph_use_known"], &grep["graph_use_known"]], [1, 2, 0]);
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let row = |run: u32| {
        format!("q{},{},{},{},true,ok ", run / 6, ["grep", "graph"][run as usize % 2], run % 3, 1 + run * run % 97)
    };
    let [forward, backward] = [String::from_iter((0..60).map(row)), String::from_iter((0..60).rev().map(row))];
    assert_eq!(report(&forward)["cells"], report(&backward)["cells"]);
}
