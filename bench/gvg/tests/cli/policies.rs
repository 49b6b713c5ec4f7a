//! Context policies and retrieval as arms, from the plan to the record.

use gvg_session::count_tokens;
use serde_json::{Value, json};

use crate::context::{Context, Output};
use crate::provider::{KEY, Provider, answer, error, run, study};
use crate::studies::PLAN;

const ARMS: &str = "arms = [\"grep\", \"graph\"]";

fn with_arms(context: &Context, arms: &str, tables: &str) {
    context.edit(PLAN, ARMS, &format!("arms = [{arms}]"));
    context.write(PLAN, format!("{}\n{tables}\n", context.read(PLAN)));
}

fn of_arm(context: &Context, arm: &str) -> Vec<Value> {
    context.records("sample").into_iter().filter(|record| record["arm"] == arm).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn prompt_tokens(request: &Value) -> usize {
    count_tokens(&json!([request["tools"], request["messages"]]).to_string())
}

/// Reads a file 100 times, and then answers. It counts the prompt with all of its JSON, which is more than gvg does,
/// and refuses one that leaves its reply no room in `window`.
fn tireless_reader(window: usize) -> Provider {
    Provider::start(move |_, request| {
        let (messages, tokens) = (list(&request["messages"]), prompt_tokens(request));
        if tokens + 500 > window {
            return error(400, "This model's maximum context length is exceeded");
        }
        let last_id = messages.iter().rev().find_map(|message| message["tool_call_id"].as_str());
        let made = last_id.map_or(0, |id| id[1..].parse::<usize>().unwrap());
        let path = ["shed/cli.py", "shed/desk.py", "shed/store.py"][made % 3];
        let function = json!({"name": "view", "arguments": json!({ "path": path }).to_string()});
        let message = if messages[messages.len() - 1]["content"].as_str().unwrap().starts_with("Pause the search") {
            json!({"content": "Findings: the ledger is in shed/store.py:9."})
        } else if made < 100 {
            json!({"tool_calls": [{"id": format!("c{}", made + 1), "function": function}]})
        } else {
            json!({"content": "done"})
        };
        (200, json!({"choices": [{"message": message}], "usage": {"prompt_tokens": tokens, "completion_tokens": 20}}))
    })
}

fn long_search(provider: &Provider, arms: &str, tables: &str) -> Context {
    let context = study(provider, "openai", 1);
    context.edit(PLAN, "name = 'mock'", "name = 'mock'\nwindow = 8000\nmax_output_tokens = 500");
    let plan = context.read(PLAN);
    context.write(
        PLAN,
        format!(
            "{}[limits]\nturns = 101\n[budget]\ntoken_equiv = 5_000_000\n",
            &plan[..plan.find("[limits]").unwrap()]
        ),
    );
    with_arms(&context, arms, tables);
    run(&context).ok();
    context
}

#[test]
fn a_search_of_100_calls_fits_a_window_of_8000_that_full_overflows() {
    let provider = tireless_reader(8000);
    let context = long_search(&provider, "'grep', 'layered'", "");
    let (full, layered) = (&of_arm(&context, "grep")[0], &of_arm(&context, "layered")[0]);
    assert!(full["limit"] == "context" && list(&full["tool_calls"]).len() < 25, "{full}");
    assert_eq!((&layered["answer"], list(&layered["tool_calls"]).len()), (&json!("done"), 100));
    assert!(provider.requests().iter().all(|request| prompt_tokens(&request.body) <= 7500 + 200));

    let requests = list(&layered["requests"]);
    assert_eq!(requests.len(), list(&layered["model_calls"]).len());
    let compactions = requests.iter().filter(|request| !request["compaction"].is_null()).count();
    assert!((5..25).contains(&compactions), "{compactions}");
    for section in ["instructions", "tools", "question", "memory", "summary", "recent", "map", "older"] {
        assert!(requests.iter().any(|request| request["tokens"][section].as_u64() > Some(0)), "{section}");
    }
    for level in ["excerpt", "summary", "folded"] {
        assert!(requests.iter().flat_map(|request| list(&request["compressed"])).any(|it| it["level"] == level));
    }
}

#[test]
fn a_policy_makes_room_when_the_real_window_is_smaller_than_the_plan_says() {
    let context = long_search(&tireless_reader(3500), "'grep', 'layered'", "");
    assert_eq!(of_arm(&context, "layered")[0]["answer"], "done");
}

#[test]
fn a_transcript_holds_only_as_much_of_the_map_as_was_sent() {
    let system = |window: &str| {
        let provider = Provider::start(|_, _| answer());
        let context = study(&provider, "openai", 1);
        context.edit(PLAN, "name = 'mock'", &format!("name = 'mock'\nwindow = {window}\nmax_output_tokens = 500"));
        with_arms(&context, "'grep', 'layered'", "");
        run(&context).ok();
        let id = of_arm(&context, "layered")[0]["run"].clone();
        let shown = context.gvg(&["show", id.as_str().unwrap(), "--json"]).ok().json();
        let stored = shown["transcript"]["system"].clone();
        assert!(provider.requests().iter().any(|request| request.body["messages"][0]["content"] == stored));
        stored.as_str().unwrap().lines().count()
    };
    assert!(system("1400") < system("100_000"));
}

#[test]
fn a_summary_by_the_model_is_used_and_charged_but_is_no_turn() {
    let provider = tireless_reader(8000);
    let context = long_search(&provider, "'grep', 'layered'", "[arm.layered]\nsummarizer = 'model'");
    let record = &of_arm(&context, "layered")[0];
    let summaries = list(&record["requests"]).iter().filter(|request| request["writes_summary"] == true).count();
    assert!(record["answer"] == "done" && summaries > 0);
    assert_eq!(list(&record["model_calls"]).len(), 101 + summaries);

    let mut bodies: Vec<Value> = provider.requests().into_iter().map(|request| request.body).collect();
    bodies.retain(|body| list(&body["tools"]).len() == 4 && prompt_tokens(body) <= 7500);
    assert_eq!(record["token_equiv"], bodies.iter().map(prompt_tokens).sum::<usize>());
    let asked = bodies.iter().position(|body| body.to_string().contains("Pause the search")).unwrap();
    assert!(list(&bodies[asked]["messages"]).starts_with(list(&bodies[asked - 1]["messages"])));
    assert!(bodies[asked + 1]["messages"][1].to_string().contains("the ledger is in shed/store.py:9."));
}

const TOKENS_A_REQUEST: u64 = 700;

/// Tells texts apart by their letters, in the reverse order of their indexes.
fn embeddings() -> Provider {
    Provider::start(|number, request| {
        let item = |(index, text): (usize, &Value)| {
            let vector = Vec::from_iter(('a'..='z').map(|letter| 1 + text.as_str().unwrap().matches(letter).count()));
            json!({"index": index, "embedding": vector})
        };
        let data = Vec::from_iter(list(&request["input"]).iter().enumerate().rev().map(item));
        if number == 1 {
            error(503, "loading")
        } else {
            (200, json!({"data": data, "usage": {"prompt_tokens": TOKENS_A_REQUEST}}))
        }
    })
}

fn semantic(server: &Provider) -> Context {
    let context = Context::with_sample();
    let embeddings = format!("{{ id = 'letters', base_url = '{}/v1', api_key_env = 'MOCK_KEY' }}", server.url);
    context.shorten_sample(1);
    with_arms(
        &context,
        "'grep', 'meaning'",
        &format!("[arm.meaning]\nretrieval = 'inject'\nembeddings = {embeddings}"),
    );
    context
}

#[test]
fn a_repository_is_embedded_once_and_only_for_runs_that_are_made() {
    let server = embeddings();
    let context = semantic(&server);
    context.gvg(&["run", "sample"]).exits(2).says("it needs its API key in MOCK_KEY, which is not set");
    Output::from(context.command(&["run", "sample", "--dry-run"]).env("MOCK_KEY", KEY).output().unwrap()).ok();
    assert!(server.requests().is_empty());

    run(&context).ok().says("embedded by letters");
    assert!(of_arm(&context, "meaning")[0]["requests"][0]["tokens"]["retrieved"].as_u64() > Some(50));
    let first = server.requests();
    let tokens = TOKENS_A_REQUEST * (first.len() as u64 - 1);
    let spending = crate::counting_model::report(&context)["spending"].take();
    assert_eq!([0, 1].map(|arm| spending[arm]["embedding_tokens"].as_u64().unwrap()), [0, tokens]);
    assert!(
        first.iter().all(|it| it.body["model"] == "letters" && it.headers["authorization"] == format!("Bearer {KEY}"))
    );

    context.edit(PLAN, "retrieval = 'inject'", "retrieval = 'inject'\nfragments = 2");
    crate::provider::redo(&context).ok();
    let again = &server.requests()[first.len()..];
    assert!(again.len() == 2 && again.iter().all(|request| list(&request.body["input"]).len() == 1));
}

#[test]
fn embeddings_are_within_the_budget_and_none_is_made_without_room_for_a_run() {
    for (budget, requests) in [("runs = 1", 0), ("token_equiv = 1000", 3), ("money = 0.002", 3)] {
        let server = embeddings();
        let context = semantic(&server);
        context.edit(PLAN, "id = 'letters'", "id = 'letters', price = 2");
        context.edit(PLAN, "runs = 500\ntoken_equiv = 5_000_000", budget);
        run(&context).exits(1).says("budget does not cover the next question");
        assert_eq!((server.requests().len(), context.records("sample").len()), (requests, 0), "{budget}");
    }
}

#[test]
fn an_embeddings_server_that_fails_stops_the_batch_before_any_run() {
    for (reply, words) in [
        (error(401, &format!("bad key {KEY}")), "bad key [key]"),
        ((200, json!({"data": []})), "it holds 0 vectors for 1 texts"),
        ((200, json!({"data": [{"embedding": []}]})), "its vectors are empty"),
    ] {
        let server = Provider::start(move |_, _| reply.clone());
        let context = semantic(&server);
        run(&context).exits(2).says("embedding model `letters`").says(words);
        assert!(context.records("sample").is_empty());
    }
}

#[test]
fn retrieval_is_an_arm_of_its_own() {
    let context = Context::with_sample();
    let tables = "[arm.retrieval]\ntools = []\n[arm.injected]\ntools = []\nretrieval = 'inject'";
    with_arms(&context, "'grep', 'graph', 'retrieval', 'injected'", tables);
    context.gvg(&["run", "sample"]).ok();
    for (arm, tools) in [("retrieval", json!(["retrieve"])), ("injected", Value::Null)] {
        let records = of_arm(&context, arm);
        let right = records.iter().filter(|record| record["grade"]["correct"] == true).count();
        assert!((2..records.len()).contains(&right), "{arm}: {right}");
        assert!(records.iter().all(|record| record["context_tools"] == tools));
        let has_fragments = |record: &Value| record["requests"][0]["tokens"]["retrieved"].is_u64();
        assert!(records.iter().all(|record| has_fragments(record) == (arm == "injected")));
    }
}

#[test]
fn settings_that_cannot_work_are_refused_with_the_reason() {
    let (scripted, cli) = ("agent = 'scripted'\nwindow = 9000", "agent = 'claude-code'\nprovider = 'anthropic'");
    let small = "provider = 'vllm'\nwindow = 1000";
    for (model, table, words) in [
        (cli, "context = 'mask'", "the context policy `mask`, but `claude-code` builds its own requests"),
        (cli, "retrieval = 'tool'", "asks for retrieval, but `claude-code` builds its own requests"),
        ("agent = 'copilot'\nwindow = 9000", "context = 'full'", "a CLI manages its own window"),
        ("agent = 'scripted'", "context = 'layered'", "as in `window = 200000`"),
        (small, "context = 'layered'", "has room for nothing but its reply"),
        (&format!("{small}\nmax_output_tokens = 700"), "context = 'layered'", "never cut, but a request may hold 300"),
        (scripted, "context = 'layerd'", "layered"),
        (scripted, "context = 'layered'\nsummarizer = 'model'", "the scripted agent cannot"),
        (scripted, "context = 'mask'\nsummarizer = 'rules'", "only the `layered` policy writes a summary"),
        (scripted, "context = 'mask'\nkeep_rounds = 0", "`keep_rounds` cannot be 0"),
        (scripted, "tools = ['view']\nkeep_rounds = 2", "the `full` policy keeps every round"),
        (scripted, "context = 'mask'\nfragments = 2", "the arm has no retrieval"),
        (scripted, "retrieval = 'tool'\nembeddings = { id = 'a', base_url = 'ftp://b' }", "not a plain HTTP address"),
    ] {
        let context = Context::with_sample();
        context.edit(PLAN, "agent = \"scripted\"", model);
        with_arms(&context, "'grep', 'graph', 'own'", &format!("[arm.own]\n{table}"));
        context.gvg(&["run", "sample", "--dry-run"]).exits(2).says("sample.toml:").says(words);
    }
}
