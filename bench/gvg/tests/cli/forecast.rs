//! What `gvg plan check` foresees.

use serde_json::{Value, json};

use crate::context::{Context, project};
use crate::seals::published_design;
use crate::studies::PLAN;

/// The sample, put to a priced model `m`, with only the structural cell tested.
fn study() -> Context {
    let context = Context::with_sample();
    let model = "name = 'm'\nprovider = 'vllm'\nprices = { input = 2, cache_read = 0.2, output = 10 }";
    context.edit(PLAN, "name = \"scripted\"\nagent = \"scripted\"", model);
    context.edit(PLAN, "alpha = 0.05", "descriptive = [{ kinds = ['exact'] }]");
    context.edit(PLAN, "runs = 500", "runs = 240");
    context
}

/// Four questions, whose graph runs cost `graph` in turn against grep's 10,000.
fn write_pilot(context: &Context, model: &str, graph: [[u64; 2]; 4]) {
    let mut rows = "model,repo,size,question,kind,arm,rep,token_equiv,correct\n".to_owned();
    for (question, costs) in graph.iter().enumerate() {
        for (rep, cost) in (1..).zip(costs) {
            rows += &format!("{model},r,small,q{question},structural,graph,{rep},{cost},true\n");
            rows += &format!("{model},r,small,q{question},structural,grep,{rep},10000,true\n");
        }
    }
    context.write("pilot.csv", rows);
}

fn forecast(context: &Context, more: &[&str]) -> Value {
    context.gvg(&[&["plan", "check", "sample", "--json"], more].concat()).ok().json()
}

fn near(value: &Value, expected: f64, tolerance: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() <= tolerance
}

#[test]
fn without_a_pilot_it_gives_runs_a_typical_cost_and_the_smallest_p() {
    let context = study();
    let forecast = forecast(&context, &[]);
    let bill = &forecast["models"][0];
    assert_eq!(
        [&bill["runs"], &bill["token_equiv"], &bill["basis"]],
        [&json!(32.0), &json!(416_000.0), &json!(["typical"])]
    );
    assert!(near(&bill["money"], 0.416 * 2.0 + 0.416 * 0.05 * 10.0, 1e-9), "{bill}");
    assert_eq!(
        [&forecast["cells"][0]["smallest_p_holm"], &forecast["cells"][1]["smallest_p_holm"]],
        [&json!(1.0 / 128.0), &Value::Null]
    );

    context.edit(PLAN, "5_000_000", "400_000");
    let text = context.gvg(&["plan", "check", "sample"]).ok().stdout;
    assert!(text.contains("416,000 tokenEquiv (OVER the budget of 400,000)"), "{text}");
}

#[test]
fn the_long_prompt_of_a_cli_with_its_usual_tools_is_in_the_estimate() {
    // 15,700 more tokens are written once at 1.25, and read at 0.1 by 3 calls on exact questions and by 5 on others.
    let more = 16.0 * 15_700.0 * (1.55 + 1.75);
    for (settings, more, basis) in [
        ("provider = 'anthropic'\ncli.other_tools = true", more, json!(["typical", "cli_prompt"])),
        ("provider = 'anthropic'\ncli.other_tools = false", 0.0, json!(["typical"])),
        // A login does not work in the sandbox, so the CLI has only its file tools.
        ("cli.env = ['TOKEN']", 0.0, json!(["typical"])),
    ] {
        let context = study();
        context.edit(PLAN, "provider = 'vllm'", &format!("agent = 'claude-code'\n{settings}"));
        let forecast = context.gvg(&["plan", "check", "sample", "--json"]).json();
        let bill = &forecast["models"][0];
        assert_eq!(bill["basis"], basis);
        assert!(near(&bill["token_equiv"], 416_000.0 + more, 1.0), "{bill}");
        assert!(near(&bill["money"], (416_000.0 + more) * 2e-6 + 0.416 * 0.05 * 10.0, 1e-9), "{bill}");
    }
}

#[test]
fn a_pilot_gives_power_and_the_best_use_of_the_budget() {
    let context = study();
    // The log ratios are ln(1/2) ± ln 2 between questions, with no noise between repetitions.
    write_pilot(&context, "m", [[2500; 2], [10_000; 2], [2500; 2], [10_000; 2]]);
    let forecast = forecast(&context, &["--pilot", "pilot.csv"]);
    assert_eq!(forecast["models"][0]["token_equiv"], 8.0 * (6250.0 + 10_000.0) + 16.0 * 10_000.0);
    let power = &forecast["cells"][0]["power"];
    assert!(near(&power["pilot_ratio"], 0.5, 1e-9) && near(&power["cost"], 0.47, 0.08), "{power}");
    assert_eq!([&power["accuracy"], &power["pilot_source"]], [&json!(0.0), &json!("same_cell")]);

    // 240 runs are 60 rounds of two kinds and two arms.
    let best = &forecast["designs"][0];
    assert_eq!(
        [&best["questions"], &best["repetitions"], &best["accuracy_power"]],
        [&json!(60), &json!(1), &json!(1.0)]
    );
    assert!(near(&best["detectable_ratio"], 0.74, 0.02), "{best}");
}

#[test]
fn money_follows_the_pilots_own_tokens() {
    let context = study();
    let mut rows = "model,repo,size,question,kind,arm,input,cache_write,cache_read,output,correct\n".to_owned();
    for (question, kind) in ["structural"; 3].into_iter().chain(["exact"]).enumerate() {
        rows.extend(["grep", "graph"].map(|arm| format!("m,r,small,q{question},{kind},{arm},1000,0,5000,2000,true\n")));
    }
    context.write("pilot.csv", rows);
    let bill = &forecast(&context, &["--pilot", "pilot.csv"])["models"][0];
    assert!(near(&bill["money"], 32.0 * (0.001 * 2.0 + 0.005 * 0.2 + 0.002 * 10.0), 1e-9), "{bill}");
}

#[test]
fn repetitions_help_where_the_noise_is_between_them() {
    let context = study();
    write_pilot(&context, "another", [[2500, 10_000]; 4]);
    let detects =
        || forecast(&context, &["--pilot", "pilot.csv"])["cells"][0]["power"]["detectable_ratio"].as_f64().unwrap();
    let once = detects();
    context.edit(PLAN, "repetitions = 1", "repetitions = 2");
    assert!((detects().ln() * 2_f64.sqrt() - once.ln()).abs() < 1e-9);
}

#[test]
fn a_pilot_may_name_a_model_by_its_id() {
    let context = study();
    context.edit(PLAN, "name = 'm'", "name = 'm'\nid = 'mock-4-5'");
    for (name, source, basis) in [("Mock-4.5", "same_cell", "pilot"), ("mock-4", "other_models", "typical")] {
        write_pilot(&context, name, [[2500; 2]; 4]);
        let forecast = forecast(&context, &["--pilot", "pilot.csv"]);
        assert_eq!(forecast["cells"][0]["power"]["pilot_source"], source);
        assert_eq!(forecast["models"][0]["basis"][0], basis);
    }

    // The exact spelling comes first.
    write_pilot(&context, "Mock-4.5", [[2500; 2]; 4]);
    let other = context.read("pilot.csv");
    write_pilot(&context, "mock-4-5", [[5000; 2]; 4]);
    context.write("pilot.csv", other + &context.read("pilot.csv"));
    assert!(near(&forecast(&context, &["--pilot", "pilot.csv"])["cells"][0]["power"]["pilot_ratio"], 0.5, 1e-9));
}

#[test]
fn a_scripted_pilot_does_not_stand_for_a_model() {
    let context = study();
    write_pilot(&context, "scripted", [[2500; 2]; 4]);
    context.gvg(&["plan", "check", "sample", "--pilot", "pilot.csv"]).exits(2).says("scripted runs say nothing of one");
}

#[test]
#[ignore = "reads ../shared/study"]
fn the_published_runs_as_a_pilot_give_their_own_cost_and_little_power() {
    let context = published_design();
    for (short, full) in [("haiku", "claude-haiku-4.5"), ("sonnet", "claude-sonnet-5"), ("opus", "claude-opus-5.5")] {
        context.edit(PLAN, short, full);
    }
    let runs = project().join("../shared/study/runs.csv");
    let forecast =
        context.gvg(&["plan", "check", "sample", "--json", "--pilot", runs.to_str().unwrap()]).exits(1).json();
    assert!(forecast["models"].as_array().unwrap().iter().all(|bill| bill["basis"] == json!(["pilot"])));
    let cells = forecast["cells"].as_array().unwrap();
    let strong: Vec<_> = cells.iter().filter(|cell| cell["power"]["cost"].as_f64().unwrap() > 0.5).collect();
    assert_eq!(
        json!(strong.iter().map(|cell| [&cell["model"], &cell["size"], &cell["kind"]]).collect::<Vec<_>>()),
        json!([["claude-haiku-4.5", "large", "structural"]])
    );
}
