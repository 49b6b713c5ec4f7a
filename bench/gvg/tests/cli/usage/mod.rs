//! `gvg usage` on small logs. `agent_clis/saved_logs.rs` has those of the real CLIs.

mod logs;
mod monthly;

use serde_json::{Value, json};

use self::logs::{Log, SECRET};
use crate::context::{Context, Output};

fn with_logs(logs: &[&Log]) -> Context {
    let context = Context::new();
    logs.iter().enumerate().for_each(|(at, log)| context.write(&format!("logs/hush-project/{at}.jsonl"), log.text()));
    context
}

/// Every test also holds that no text of a log comes out.
#[track_caller]
fn usage(context: &Context, arguments: &[&str]) -> Output {
    let output = context.gvg(&[&["usage"], arguments].concat());
    assert!(!format!("{}{}", output.stdout, output.stderr).contains(SECRET), "{output:?}");
    output
}

fn counts(context: &Context) -> Value {
    usage(context, &["logs", "--json"]).ok().json()
}

fn text(context: &Context) -> String {
    usage(context, &["logs"]).ok().stdout.replace('\n', " ")
}

/// Sessions, calls, input and output.
fn figures(volume: &Value) -> [u64; 4] {
    ["sessions", "calls", "input", "output"].map(|name| volume[name].as_u64().unwrap())
}

fn one_call(session: &'static str, day: &'static str) -> Log {
    let mut log = Log::claude(session);
    log.day = day;
    log.reply(session, 1000, &[]);
    log
}

#[test]
fn a_call_of_claude_code_counts_once_in_all_its_blocks_and_copies() {
    let mut first = Log::claude("first");
    first.reply("a", 1000, &[("mcp__code-graph__callers", json!({})), ("Write", json!({"file_path": "/hush"}))]);
    first.repeat_last().reply("b", 2000, &[]);
    let mut fork = first.clone();
    fork.session = "fork";
    fork.lines.iter_mut().for_each(|line| line["sessionId"] = json!("fork"));
    fork.reply("c", 4000, &[]);
    let mut subagent = Log::claude("first");
    subagent.reply("d", 8000, &[]).lines[0]["isSidechain"] = json!(true);
    let context = with_logs(&[&fork, &first, &subagent, &first]);

    let all = usage(&context, &["logs", "logs/hush-project", "--json"]).ok().json();
    assert_eq!(figures(&all["total"]), [2, 4, 15_000, 40]);
    assert_eq!(figures(&all["period"]["editing"]), [1, 3, 11_000, 30]);
    assert_eq!(all["period"]["servers"], json!([{"server": "code-graph", "calls": 1, "sessions": 1}]));
    assert!((all["total"]["money"].as_f64().unwrap() - (15_000.0 * 3.0 + 40.0 * 15.0) / 1e6).abs() < 1e-12);
    assert_eq!(all["gaps"], json!({}));
}

#[test]
fn a_call_of_codex_counts_once_in_its_record_its_counts_and_their_copies() {
    let mut parent = Log::codex("parent", json!({}));
    parent.turn(1).count(1000).repeat_last().turn(2).record("r", 2000).repeat_last().count(2000).repeat_last();
    // Two subagents may make calls of the very same size.
    let subagents = [("one", 3), ("two", 4)].map(|(id, turn)| {
        let about = json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}});
        let mut log = Log::codex(id, about);
        log.day = "2026-03-11";
        log.copy_of(&parent).turn(turn).count(4000);
        log
    });
    let context = with_logs(&[&subagents[0], &subagents[1]]);
    context.write("logs/old.jsonl.zst", zstd::encode_all(parent.text().as_bytes(), 1).unwrap());
    assert_eq!(figures(&counts(&context)["total"]), [1, 4, 11_000, 40]);
    let first_day = usage(&context, &["logs", "--until", logs::DAY, "--json"]).ok().json();
    assert_eq!(figures(&first_day["period"]["all"]), [1, 2, 3000, 20]);
}

#[test]
fn a_result_is_paid_for_in_each_later_call_until_a_compaction() {
    let bash = |command| [("Bash", json!({"command": command}))];
    let mut claude = Log::claude("s");
    claude.reply("a", 1000, &bash("rg hush | head")).result("a", 2000).repeat_last();
    claude.reply("b", 1510, &bash("make | grep hush")).result("b", 4000).reply("c", 2520, &[]);
    claude.line(json!({"type": "system", "subtype": "compact_boundary"})).reply("d", 1200, &[]);

    let mut codex = Log::codex("s", json!({}));
    codex.turn(1).command("a", "rg hush | head").record("a", 1000).output("a", 2000).count(1000);
    // Earlier versions count a call only after its results.
    codex.command("b", "make | grep hush").output("b", 4000).count(1510).count(2520);
    codex.event("compacted", json!({"message": SECRET})).count(1200);

    for log in [&claude, &codex] {
        let context = with_logs(&[log]);
        let reading = &counts(&context)["total"]["reading"];
        assert_eq!((&reading["result_tokens"], &reading["call_tokens"]), (&json!(2 * 500), &json!(1010)));
        assert!(
            text(&context).contains(
                "Searching and reading cause 32% of the tokens. Model calls that only search or read take 16%"
            )
        );
    }
    let money = counts(&with_logs(&[&claude]))["total"]["reading"]["priced_money"].as_f64().unwrap();
    assert!((money - (2000.0 * 3.0 + 10.0 * 15.0) / 1e6).abs() < 1e-12);
}

#[test]
fn a_fork_that_refers_to_its_parent_pays_for_its_results() {
    let mut parent = Log::codex("parent", json!({}));
    parent.turn(1).command("a", "cat hush").output("a", 2000).count(1000).count(1510);
    let mut fork = Log::codex("fork", json!({"forked_from_id": "parent", "history_base": {"thread_id": "parent"}}));
    fork.lines[0]["timestamp"] = json!("2026-03-10T11:00:00Z");
    fork.turn(2).count(1600);
    let total = &counts(&with_logs(&[&fork, &parent]))["total"];
    assert_eq!((&total["sessions"], &total["reading"]["result_tokens"]), (&json!(2), &json!(1000)));
}

#[test]
fn a_month_is_the_last_thirty_days_and_fewer_are_scaled_with_a_warning() {
    let year = [("a", "2025-03-01"), ("b", "2026-02-08"), ("c", "2026-02-09"), ("d", "2026-03-10")];
    let year = year.map(|(session, day)| one_call(session, day));
    let context = with_logs(&year.each_ref());
    let all = counts(&context);
    assert_eq!((&all["total"]["calls"], &all["per_month"]["calls"]), (&json!(4), &json!(2.0)));
    assert_eq!(all["months"]["2026-02"]["calls"], 2);
    assert!(text(&context).contains("the 30 days from 2026-02-09 to 2026-03-10") && !text(&context).contains("guess"));

    let chosen = usage(&context, &["logs", "--since=2026-02-01", "--until=2026-02-15", "--json"]).ok().json();
    assert_eq!(chosen["per_month"]["sessions"], 4.0);
    usage(&context, &["logs", "--since=2027-01-01"]).exits(2).says("choose days between 2025-03-01 and 2026-03-10");

    let beyond = usage(&context, &["logs", "--since=2020-01-01", "--until=2030-01-01", "--json"]).ok().json();
    assert_eq!([&beyond["period"]["first_day"], &beyond["period"]["last_day"]], ["2025-03-01", "2026-03-10"]);
    assert!(text(&with_logs(&[&year[0], &year[3]])).contains("cover only 1 day"));

    let day = text(&with_logs(&[&year[3]]));
    assert!(day.contains("scaled to 30 days: 30 sessions") && day.contains("cover only 1 day"), "{day}");
}

#[test]
fn a_model_without_a_price_leaves_the_money_open() {
    let mut local = Log::claude("local");
    local.model = "/home/hush/models/coder-7b";
    local.reply("x", 1_000_000, &[]);
    let context = with_logs(&[&local, &one_call("known", logs::DAY)]);
    let all = counts(&context);
    assert_eq!((&all["total"]["money"], &all["per_month"]["money"]), (&Value::Null, &Value::Null));
    assert!(text(&context).contains("Money leaves out 50% of the calls"));

    let priced = usage(&context, &["logs", "--price", "coder-7b=2,0,0,0", "--json"]).ok().json();
    assert_eq!(
        (&priced["period"]["models"][0]["model"], &priced["period"]["models"][0]["money"]),
        (&json!("coder-7b"), &json!(2.0))
    );
    usage(&context, &["logs", "--price", "coder-7b=2"]).exits(2).says("four prices");
}

#[test]
fn what_is_not_counted_is_said() {
    let mut log = one_call("s", logs::DAY);
    log.reply("cut", 500, &[("Read", json!({}))]).lines.pop();
    log.line(json!({"type": "system", "subtype": "compact_boundary"}));
    log.line(json!({"type": "assistant", "message": {"id": "x", "usage": {"input_tokens": SECRET}}}));
    log.line(json!({"type": "cost-state", "modelUsage": {"m": {"inputTokens": 1600, "outputTokens": 11}}}));
    let mut own = one_call("own", logs::DAY);
    own.lines[0]["cwd"] = json!("/tmp/gvg-session-x1/repo");
    let context = with_logs(&[&own]);
    usage(&context, &["logs"]).exits(2).says("logs of gvg's own runs: 1");

    context.write("logs/torn.jsonl", log.text() + r#"{"type": "assistant", "hush"#);
    context.write("logs/history.jsonl", r#"{"display": "hush", "sessionId": "s"}"#);
    context.write("logs/broken.jsonl.zst", SECRET);
    let all = counts(&context);
    assert_eq!(figures(&all["total"]), [1, 2, 1500, 11]);
    let gaps = json!({
        "unreadable_files": 1, "damaged_lines": 2, "other_files": 1, "logs_of_gvg": 1, "unfinished_calls": 1,
        "unlogged_compactions": 1, "unlogged_tokens": 100,
    });
    assert_eq!(all["gaps"], gaps);
    assert!(text(&context).contains("Calls may be missing: the logs have 2 incomplete or damaged lines."));
}

#[test]
fn a_call_without_counts_is_told_from_a_copy_whose_counts_were_cleared() {
    let mut log = one_call("s", logs::DAY);
    log.line(json!({"type": "system", "subtype": "compact_boundary"})).reply("kept", 0, &[]).reply("uncounted", 0, &[]);
    log.lines[2]["timestamp"] = log.lines[0]["timestamp"].clone();
    log.lines[2..].iter_mut().for_each(|line| line["message"]["usage"]["output_tokens"] = json!(0));
    let all = counts(&with_logs(&[&log]));
    assert_eq!((&all["total"]["calls"], &all["gaps"]["unfinished_calls"]), (&json!(2), &json!(1)));
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let log = one_call("s", logs::DAY);
    let context = with_logs(&[&log]);
    let clean = counts(&context);
    let cut_emoji = log.text().replace("\"hush\"", r#""hush \ud83d""#);
    context.write("logs/hush-project/0.jsonl", format!("\u{feff}{}\r\n", cut_emoji.replace('\n', "\r\n")));
    assert_eq!(counts(&context), clean);
}

#[test]
fn nothing_outside_the_named_folders_is_read() {
    let context = with_logs(&[&one_call("inside", logs::DAY)]);
    context.write("../.claude/projects/hush/0.jsonl", one_call("outside", logs::DAY).text());
    for (link, target) in
        [("logs/all", "../.claude"), ("logs/one.jsonl", "../.claude/projects/hush/0.jsonl"), ("logs/loop", "logs")]
    {
        std::os::unix::fs::symlink(context.path(target), context.path(link)).unwrap();
    }
    usage(&context, &["logs", "--out", "usage.json"]).ok();
    let stored = context.read("usage.json");
    let all: Value = serde_json::from_str(&stored).unwrap();
    assert_eq!((&all["total"]["calls"], &all["gaps"]), (&json!(1), &json!({"links_leading_out": 2})));
    assert!(!stored.contains(SECRET));
    usage(&context, &[]).exits(2).says("<LOGS>");
    usage(&context, &["logs", "hush-gone"]).exits(2).says("cannot read folder 2 of the 2 named");
}
