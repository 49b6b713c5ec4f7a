use gvg_analysis::{Experiment, PairedAnalysis, Recommendation, WithheldReason};
use gvg_study::{Attempts, Journal, Results, SealStatus};
use serde_json::{Value, json};

use crate::files::{HEADER, csv, json, one_cell};
use crate::study::{Pilot, changed};

/// Rows of `count` questions that cost 1,000 and are right in grep. `graph` gives each one's cost and rightness there.
pub fn questions(kind: &str, count: u32, graph: impl Fn(u32) -> (u32, bool)) -> String {
    let rows = |number| {
        let ((cost, correct), start) = (graph(number), format!("m,shop,large,{kind},{kind}{number}"));
        format!("{start},grep,1,1000,true,ok\n{start},graph,1,{cost},{correct},ok\n")
    };
    (0..count).map(rows).collect()
}

fn report(rows: &[String]) -> Value {
    json(csv(format!("{HEADER}{}", rows.concat())))
}

fn verdict(rows: &[String]) -> Value {
    report(rows)["verdicts"][0].clone()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_says(sentence: &Value, words: &str) {
    assert!(sentence.to_string().contains(words), "`{words}` is not in {sentence}");
}

#[test]
fn a_saving_at_no_loss_is_mounted_above_its_break_even() {
    let verdict = verdict(&[questions("structural", 40, |_| (400, true)), questions("exact", 40, |_| (1200, true))]);
    assert_eq!(verdict["verdict"], "mount");
    // 600 saved on a structural question pays for three others at 200 more.
    let break_even = &verdict["break_even"];
    assert_eq!([&break_even["pays"], &break_even["share"]], [&json!("above"), &json!(0.25)]);
    assert!((0.05..0.25).contains(&number(&break_even["low"])) && (0.25..0.5).contains(&number(&break_even["high"])));
    let bill = &verdict["bill"];
    assert_eq!(
        [&bill["unit"], &bill["arm"], &bill["ratio"]],
        [&json!("tokens_without_output"), &json!(800.0), &json!(0.8)]
    );
    assert!((0.7..0.8).contains(&number(&bill["low"])) && (0.8..1.0).contains(&number(&bill["high"])), "{bill}");
    assert_says(
        &verdict["text"]["reason"],
        "own mix of 50% structural questions and 50% exact questions, the bill falls 20%, between",
    );
    assert_says(&verdict["text"]["break_even"], "if structural questions are over 25% of the work");
    // 40 questions miss what strikes 7.2% of them once in twenty studies. Half of that share of 5,543 is the 200 saved.
    assert_says(&verdict["text"]["runaway"], "very expensive runs on up to 7% of structural questions");
    assert_says(&verdict["text"]["runaway"], "5.54 times");
    assert_says(&verdict["text"]["scope"], "not editing tasks");
}

#[test]
fn the_break_even_may_be_anywhere_nowhere_or_reversed() {
    let break_even = |structural, exact| {
        let rows = [questions("structural", 3, |_| (structural, true)), questions("exact", 5, |_| (exact, true))];
        let found = &verdict(&rows)["break_even"];
        json!([found["pays"], found["share"]])
    };
    assert_eq!(break_even(500, 900), json!(["always", null]));
    assert_eq!(break_even(1000, 1100), json!(["never", null]));
    assert_eq!(break_even(1300, 900), json!(["below", 0.25]));
    assert_eq!(verdict(&[questions("exact", 5, |_| (1, true))])["break_even"], Value::Null);
}

#[test]
fn twelve_agreements_do_not_show_accuracy_and_twenty_nine_do() {
    let of = |count| verdict(&[questions("structural", count, |number| (300 + number, true))]);
    let twelve = of(12);
    assert_eq!(twelve["verdict"], "inconclusive");
    assert_says(&twelve["text"]["accuracy"], "0 points (−22.1 to +22.1) over 12 questions");
    assert_eq!(twelve["new_study"], json!({"towards": "mount", "questions": 29, "limited_by": "accuracy"}));
    assert_eq!([&of(28)["verdict"], &of(29)["verdict"]], ["inconclusive", "mount"]);
}

#[test]
fn repetitions_add_no_evidence_on_accuracy() {
    let runs = |question| {
        (1..=20).map(move |rep| format!("{question},grep,{rep},9,true,ok {question},graph,{rep},3,true,ok "))
    };
    let accuracy = &json(csv(one_cell(&String::from_iter((0..12).flat_map(runs)))))["cells"][0]["accuracy"];
    assert!((accuracy["low"].as_f64().unwrap() + 0.2209).abs() < 1e-4, "{accuracy}");
}

#[test]
fn a_saving_must_be_significant_large_enough_and_show_in_the_total() {
    let finding = |count, graph: fn(u32) -> u32| {
        let report = report(&[questions("structural", count, |number| (graph(number), true))]);
        [report["cells"][0]["cost_finding"].clone(), report["verdicts"][0]["verdict"].clone()]
    };
    // A bill that falls by just a tenth takes more questions to show.
    assert_eq!([finding(40, |_| 900), finding(70, |_| 900)], [["saves", "inconclusive"], ["saves", "mount"]]);
    assert_eq!(finding(5, |_| 100), ["open", "inconclusive"]);
    assert_eq!(finding(40, |number| 810 + 5 * number), ["saves_less", "inconclusive"]);
    assert_eq!(finding(120, |_| 950), ["no_saving", "do_not_mount"]);
    assert_eq!(finding(40, |number| if number == 0 { 90_000 } else { 500 }), ["saves_unevenly", "inconclusive"]);
    assert_eq!(finding(40, |_| 1500), ["costs_more", "do_not_mount"]);
    // Five questions give no interval that holds.
    assert_eq!(finding(5, |_| 1500), ["open", "inconclusive"]);
}

#[test]
fn a_saving_on_the_dear_questions_alone_is_mounted() {
    let rows = questions("structural", 40, |number| (1040 + number, true));
    // Ten questions cost ten times as much in grep.
    let rows = [rows.replacen(",grep,1,1000,", ",grep,1,10000,", 10)];
    let (report, verdict) = (report(&rows), verdict(&rows));
    assert_eq!([&report["cells"][0]["cost_finding"], &verdict["verdict"]], ["saves_in_total", "mount"]);
    assert_says(&verdict["text"]["reason"], "On structural questions, the bill falls 67%");
}

#[test]
fn a_new_study_is_large_enough_that_no_kind_looks_worse_by_chance() {
    let size = |wrong| {
        let rows = [questions("structural", 12, |n| (300 + n, true)), questions("exact", 12, |n| (1000, n >= wrong))];
        verdict(&rows)["new_study"]["questions"].as_u64().unwrap()
    };
    // One in twelve is 1.7 points within the margin, at a deviation of 29: (1.645 × 29 ÷ 1.7)² is 812 of each kind.
    assert!((57..60).contains(&size(0)) && size(1) == 1700, "{} {}", size(0), size(1));
    assert_eq!(verdict(&[questions("exact", 1, |_| (5, true))])["new_study"]["questions"], Value::Null);
}

#[test]
fn a_loss_of_accuracy_outweighs_any_saving() {
    let verdict = verdict(&[questions("structural", 40, |number| (100, number % 2 == 0))]);
    assert_eq!([&verdict["verdict"], &verdict["accuracy"]["finding"]], ["do_not_mount", "worse"]);
}

#[test]
fn many_good_answers_of_one_kind_do_not_hide_a_loss_on_another() {
    let rows = [questions("structural", 10, |number| (100, number > 1)), questions("exact", 200, |_| (500, true))];
    let verdict = verdict(&rows);
    assert_eq!([&verdict["verdict"], &verdict["accuracy"]["finding"]], ["inconclusive", "no_worse"]);
    assert_eq!(verdict["new_study"]["towards"], "do_not_mount");
    assert_says(&verdict["text"]["reason"], "not ruled out on structural questions");
}

#[test]
fn a_large_kind_that_does_not_save_must_rule_out_a_wider_loss() {
    let with = |count, wrong| {
        verdict(&[questions("structural", 60, |_| (200, true)), questions("exact", count, |n| (1000, n >= wrong))])
    };
    let (unsure, near) = (with(40, 3), with(40, 1));
    assert_eq!([&unsure["verdict"], &near["verdict"], &with(10, 0)["verdict"]], ["inconclusive", "mount", "mount"]);
    assert_says(&unsure["text"]["reason"], "not ruled out on exact questions");
    assert_says(&near["text"]["reason"], "A loss of 10 points on exact questions alone is not ruled out");
}

#[test]
fn edits_are_judged_like_any_kind() {
    let with = |edits| verdict(&[questions("structural", 40, |_| (400, true)), edits]);
    let saving = with(questions("edit", 40, |_| (600, true)));
    assert_eq!([&saving["verdict"], &saving["kinds"][1]["kind"]], ["mount", "edit"]);
    assert_says(&with(questions("edit", 40, |n| (600, n > 15)))["text"]["reason"], "accuracy on editing tasks");
}

#[test]
fn turning_an_arm_down_says_what_runaway_of_the_baseline_would_change_that() {
    let verdict = verdict(&[questions("structural", 40, |_| (1350, true))]);
    assert_eq!(verdict["verdict"], "do_not_mount");
    // The baseline would have to cost 500 more, which is 6.93 times its 1,000 on 7.2% of questions.
    assert_says(&verdict["text"]["runaway"], "would make the saving worth having if each added 6.93 times");
}

#[test]
fn a_files_money_is_its_bill() {
    let with_money = |grep: &str, graph: &str| {
        let rows = questions("structural", 40, |_| (400, true));
        let rows = rows.replace("1000,true,ok", &format!("1000,true,ok,{grep}"));
        let rows = rows.replace("400,true,ok", &format!("400,true,ok,{graph}"));
        let verdict = &json(csv(HEADER.replace('\n', ",money\n") + &rows))["verdicts"][0];
        [verdict["verdict"].clone(), verdict["bill"]["unit"].clone()]
    };
    assert_eq!(with_money("0.01", "2e-2"), ["do_not_mount", "money"]);
    assert_eq!(with_money("$0.01", "\"0,02 €\""), ["do_not_mount", "money"]);
    assert_eq!(with_money("0.01", "n/a"), ["mount", "tokens_without_output"]);
}

#[test]
fn a_dearer_arm_that_is_more_accurate_has_a_price_for_each_further_right_answer() {
    let rows = questions("structural", 40, |_| (1500, true)).replacen(",1000,true,", ",1000,false,", 10);
    let verdict = verdict(&[rows]);
    assert_eq!([&verdict["verdict"], &verdict["price_of_right_answer"]], [&json!("more_accurate"), &json!(2000.0)]);
    assert_says(&verdict["text"]["reason"], "Each further right answer costs about 2,000 tokens");
}

#[test]
fn a_study_that_measures_nothing_gets_no_verdict_and_a_remedy() {
    let good = questions("structural", 40, |_| (100, true));
    let all_wrong = good.replace("true", "false");
    let with_calls =
        |calls| HEADER.replace('\n', ",graph_calls\n") + &good.replace("ok\n", "ok,\n").replace("100,true,ok,", calls);
    for (file, why, remedy) in [
        (format!("{HEADER}{all_wrong}"), "baseline_hardly_right", "fix the keys"),
        (
            format!("{HEADER}{all_wrong}{}", questions("exact", 90, |_| (1000, true))),
            "baseline_hardly_right",
            "each kind",
        ),
        (format!("{HEADER}{}", good.replacen("100,true,ok", "100,,limit", 21)), "most_runs_hit_limit", "[limits]"),
        (with_calls("100,true,ok,0"), "server_unused", "routing rule"),
    ] {
        let verdict = &json(csv(file))["verdicts"][0];
        assert_eq!([&verdict["verdict"], &verdict["withheld"]], [&Value::Null, &json!(why)]);
        assert_says(&verdict["text"]["reason"], remedy);
    }
    assert_eq!(json(csv(with_calls("100,true,ok,1")))["verdicts"][0]["verdict"], "mount");
}

#[test]
fn repositories_that_disagree_are_shown_and_bar_mounting() {
    let on = |repo: &str, cost: u32| {
        questions("structural", 30, |n| (cost + n, true))
            .replace("shop", repo)
            .replace(",structural,structural", &format!(",structural,{repo}"))
    };
    let split = verdict(&[on("a", 200), on("b", 1100)]);
    assert_eq!([&split["verdict"], &split["repositories"]["disagree"]], [&json!("inconclusive"), &json!(true)]);
    assert_says(&split["text"]["repositories"], "disagree: the bill falls 79% on a, rises 11% on b");
    assert_says(&split["text"]["reason"], "measure each by itself");
    assert_eq!(verdict(&[on("a", 200), on("b", 700)])["verdict"], "mount");
    let many = ["a", "b", "c", "d", "e", "f", "g"].map(|repo| on(repo, if repo == "a" { 1000 } else { 300 }));
    assert_eq!(verdict(&many)["verdict"], "mount");
}

#[test]
fn each_verdict_is_corrected_for_its_family() {
    let rows = questions("structural", 30, |_| (300, true));
    let rival = |cost| questions("structural", 60, |_| (cost, true)).replace("m,shop", "other,shop");
    assert_eq!(verdict(&[rows.clone(), rival(300)])["verdict"], "mount");
    let among_losers = verdict(&[rows, rival(3000)]);
    assert_eq!(among_losers["verdict"], "inconclusive");
    assert_says(&among_losers["text"]["reason"], "a study that makes several comparisons");
}

#[test]
fn the_bill_is_in_money_and_holds_output_failed_attempts_and_excluded_runs() {
    let pilot =
        Pilot::of_a_model("prices = { input = 2, cache_read = 0, output = 10 }\n[analysis]\nexclude = ['limit']");
    let mut records = pilot.records();
    let bill = |records: &[Value]| {
        pilot.store("a", records);
        json(pilot.report())["verdicts"][0]["bill"].clone()
    };
    let plain = bill(&records);
    assert_eq!(plain["unit"], "money");
    assert!((number(&plain["ratio"]) - (4000.0 + 50.0 + 140.0) / (2500.0 + 140.0)).abs() < 1e-9, "{plain}");

    records[1] = changed(&records[1], json!({"status": "limit", "limit": "tokens"}));
    records[1]["model_calls"][1]["input"] = 600_025.into();
    let with_runaway = number(&bill(&records)["arm"]);
    assert!((with_runaway - number(&plain["arm"]) - 0.2).abs() < 1e-9, "{with_runaway}");

    records.push(changed(&records[3], json!({"attempt": 2})));
    records[3] = changed(&records[3], json!({"status": "error", "error": {"kind": "unavailable", "message": "503"}}));
    let failed = number(&bill(&records)["arm"]) - with_runaway;
    assert!((failed / (number(&plain["arm"]) / 6.0) - 1.0).abs() < 0.05, "{failed}");
}

#[test]
fn scripted_incomplete_and_closed_book_cells_get_no_verdict() {
    let rows = questions("structural", 40, |_| (100, true));
    for (rows, why) in [
        (rows.replace("m,shop", "scripted,shop"), "scripted"),
        (rows.replacen("100,true,ok", ",,error", 1), "incomplete"),
        (format!("{rows}m,shop,large,structural,structural0,graph,2,,,not_run\n"), "incomplete"),
        (format!("{rows}m,shop,large,exact,never-asked-in-graph,grep,1,1000,true,ok\n"), "incomplete"),
        (rows.replacen("100,true,ok", ",,excluded", 12), "excluded_runs"),
        (rows.replace(",graph,", ",closed-book,"), "closed_book"),
    ] {
        let report = csv(format!("{HEADER}{rows}")).unwrap();
        assert!(![report.terminal(), report.html()].concat().contains("Mount"));
        let verdict = &json(Ok(report))["verdicts"][0];
        assert_eq!([&verdict["verdict"], &verdict["withheld"]], [&Value::Null, &json!(why)]);
    }
}

#[test]
fn a_cell_whose_questions_are_all_excluded_gets_no_verdict() {
    let pilot = Pilot::of_a_model("[analysis]\nexclude = ['server-unused']");
    let mut records = pilot.records();
    records.iter_mut().for_each(|record| record["tool_calls"][0]["tool"] = "grep".into());
    pilot.store("a", &records);
    assert_eq!(json(pilot.report())["verdicts"][0]["withheld"], "server_unused");
}

#[test]
fn the_plans_rule_decides() {
    let verdict = |rule: &str| {
        let pilot = Pilot::of_a_model(&format!("[analysis]\nalpha = 0.45\n[decision]\n{rule}"));
        pilot.edit("plans/pilot.toml", "arms =", "baseline = 'graph'\narms =");
        pilot.store("a", &pilot.records());
        json(pilot.report())["verdicts"][0]["verdict"].clone()
    };
    // Grep saves a third on each of six questions, which at this alpha leaves room for a loss of 12 points.
    assert_eq!(verdict(""), "inconclusive");
    assert_eq!(verdict("max_accuracy_loss = 0.2"), "mount");
    assert_eq!(verdict("max_accuracy_loss = 0.2\nmin_saving = 0.5"), "do_not_mount");
}

#[test]
fn records_in_memory_give_a_verdict_without_a_report() {
    let pilot = Pilot::of_a_model("[analysis]\nalpha = 0.2");
    pilot.store("a", &pilot.records());
    let (study, plan) = pilot.open();
    let verdict_after = |runs| {
        let mut records = Results::read(&study.results_folder(&plan)).unwrap().records;
        records.truncate(runs);
        let attempts = Attempts::of(&plan, records);
        let seal = SealStatus::of(&plan, &attempts).unwrap();
        let experiment = Experiment::of_plan(&plan, attempts, Journal::default(), &seal);
        let PairedAnalysis { cells, verdicts, .. } = PairedAnalysis::of(&experiment);
        (cells[0].cost.ratio, verdicts[0].recommendation, verdicts[0].withheld)
    };
    assert_eq!(verdict_after(6), (Some(1.5), None, Some(WithheldReason::Incomplete)));
    assert_eq!(verdict_after(12), (Some(1.5), Some(Recommendation::DoNotMount), None));
}

#[test]
fn hypotheses_are_supported_refuted_or_open() {
    let claims = [
        ("cost", "above", 1.0, "supported"),
        ("cost", "below", 1.2, "refuted"),
        ("cost", "above", 1.5, "open"),
        ("accuracy", "above", -0.5, "supported"),
        ("accuracy", "above", -0.1, "open"),
        ("accuracy", "above", 0.5, "refuted"),
        ("overhead", "below", 1000.0, "supported"),
        ("overhead", "below", 0.0, "refuted"),
    ];
    let table = |(id, (metric, direction, threshold, _)): (usize, &(&str, &str, f64, &str))| {
        format!(
            "[[hypothesis]]\nid = 'H{id}'\nclaim = 'x'\nmetric = '{metric}'\ndirection = '{direction}'\nthreshold = {threshold}\n"
        )
    };
    let plan = String::from_iter(claims.iter().enumerate().map(table));
    let statuses = |pilot: Pilot| {
        pilot.store("a", &pilot.records());
        Vec::from_iter(json(pilot.report())["hypotheses"].as_array().unwrap().iter().map(|it| it["status"].clone()))
    };
    assert_eq!(statuses(Pilot::of_a_model(&plan)), claims.map(|claim| claim.3));
    assert_eq!(statuses(Pilot::new(&plan)), ["open"; 8]);
    // A second cell in the family doubles each p, which six questions cannot bear.
    assert_eq!(
        statuses(Pilot::of_a_model(&format!("{plan}[[model]]\nname = 'unpaid'\nprovider = 'ollama'")))[1],
        "open"
    );
}
