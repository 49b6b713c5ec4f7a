use serde_json::{Value, json};

use super::grade::grade;
use crate::context::{Context, project};

const IMPORT: [&str; 5] = ["questions", "import", "../file", "--name", "new"];

#[test]
fn a_spreadsheet_is_read_as_people_save_it() {
    let context = Context::with_sample();
    let plain = "type,prompt,key\nconfig,\"Which value, and \"\"where\"\"?\",\"20,000, größe.py\"\n";
    let european = "\u{feff}sep=;\r\nOur questions;;\r\n Type ;Question;Answer;Owner\r\n\
                    Config;\"Which value, and \"\"where\"\"?\";\"20,000\r\ngröße.py\";me\r\n;;;\r\n";
    let tabs = "\u{feff}TYPE\tPrompt\tKey 1\tKey 2\tKey 3\rconfig\tWhich value, and \"where\"?\t20,000\tgröße.py\t\r";
    let utf16 = Vec::from_iter(tabs.encode_utf16().flat_map(u16::to_le_bytes));
    let mut sets = Vec::new();
    for file in [plain.as_bytes(), european.as_bytes(), &utf16] {
        context.write("../file", file);
        context.gvg(&[&IMPORT[..], &["--replace"]].concat()).ok().says("wrote 1 question");
        sets.push(context.read("questions/new.toml"));
    }
    assert!(sets.iter().all(|set| *set == sets[0] && set.contains("key = [\"20,000\", \"größe.py\"]")), "{sets:?}");
    assert!(context.gvg(&["questions", "check", "new"]).ok().stdout.contains("no evidence to check"));
    grade(&context, &["new", "new-config-1"], "GRÖSSE größe.py 20,000").ok().says("graded by `contains`");
    context.gvg(&IMPORT).exits(2).says("--replace");
}

#[test]
fn questions_do_not_go_to_the_sample_once_another_repository_is_pinned() {
    let context = Context::with_sample();
    context.edit("repos.lock", "[repo.sample-history]", "[repo.ours]");
    context.edit("questions/sample-edits.toml", "\"sample-history\"", "\"ours\"");
    context.write("../file", "type,prompt,key\nconfig,Which value?,20\n");
    context.gvg(&IMPORT).exits(2).says("add --repo NAME");
}

#[test]
fn a_bad_row_is_named_and_nothing_is_written() {
    let context = Context::with_sample();
    for (rows, cause) in [
        ("b,calers,Who?,x", ":3: unknown type `calers`\n  hint: did you mean `callers`?"),
        ("a,env,Who?,x", ":3: the id `a` is already used on line 2"),
        ("b,env,Who?,", ":3: the key or one of its words is empty"),
        ("b,env,,x", ":3: the question has no prompt"),
        ("b,env,Who, then?,x", ":3: this row has 5 fields"),
        ("b,env,\"Who?,x", ":3: a quote opens"),
    ] {
        context.write("../file", format!("id,type,prompt,key\na,env,Where?,x\n{rows}\n"));
        context.gvg(&IMPORT).exits(2).says(cause);
    }
    for (file, cause) in [
        ("", "no header"),
        ("id,prompt\n", "no column `type`"),
        ("type,prompt,key,subjet\n", "did you mean `subject`?"),
        ("type,prompt,key 1,kye 2\n", "did you mean `key`?"),
        (",,env,Where?,,x\nid,repo,type,prompt,subject,key\n", "above the header on line 2"),
        ("type,prompt,key\nenv,Where?,x\nid,type,prompt,key\nb,env,Who?,x\n", "above the header on line 3"),
        ("{\"runs\": []}", "`questions`"),
    ] {
        context.write("../file", file);
        context.gvg(&IMPORT).exits(2).says(cause);
    }
    assert!(!context.path("questions/new.toml").exists());
}

#[test]
fn keys_for_another_commit_are_refused() {
    let context = Context::with_sample();
    let question = json!({"id": "q", "type": "env", "repo": "sample", "prompt": "Where?", "must": ["a.py", 7]});
    let file = json!({"repos": {"sample": {"url": "./sample", "commit": "a".repeat(40)}}, "questions": [question]});
    context.write("../file", file.to_string());
    context.gvg(&IMPORT).exits(2).says("are for aaaaaaa");
}

#[test]
#[ignore = "needs ../shared/study"]
fn the_published_answers_get_their_published_grades() {
    let (context, study) = (Context::with_sample(), project().join("../shared/study"));
    let file = study.join("questions-original-format.json");
    let import = ["questions", "import", file.to_str().unwrap(), "--size", "kubernetes=large,vscode=large"];
    context.gvg(&import).ok().says("pinned kubernetes at 6d805eb");
    let read = |name| serde_json::from_str::<Value>(&std::fs::read_to_string(study.join(name)).unwrap()).unwrap();
    let (questions, runs) = (read("questions-original-format.json"), read("opus-original-format.json"));
    let is_imported = |run: &&Value| questions["questions"].as_array().unwrap().iter().any(|it| it["id"] == run["id"]);
    let runs = Vec::from_iter(runs["runs"].as_array().unwrap().iter().filter(is_imported));
    assert!(runs.len() >= 12);
    for run in runs {
        let [repo, id, answer] = ["repo", "id", "answer"].map(|key| run[key].as_str().unwrap());
        grade(&context, &[repo, id], answer).exits(i32::from(run["correct"] != true));
    }
    let said = context.gvg(&["questions", "check", "kubernetes"]).exits(1).stdout;
    assert!(said.contains("kubernetes-chain-1: given-away: the prompt holds encodeTokenSecretData"), "{said}");
}

#[test]
fn a_key_with_places_becomes_facts_that_the_code_bears_out() {
    let context = Context::with_sample();
    let rows = "type,prompt,key\n\
                callers,Who calls it? Give file:line.,send_now mail.py:23; `remind_everyone` at shed/reminders.py:20\n\
                config,What is the fee?,75 settings.py:10\nimpact,Who is affected?,Desk.enrol desk.py\n\
                definition,Where is it?,rules.py:11\nenv,Who reads it?,outbox_path; settings.py:20\n";
    context.write("../file", rows);
    context.gvg(&IMPORT).ok();
    let set = context.read("questions/new.toml");
    for fact in [
        "{ symbol = \"send_now\", line = \"shed/mail.py:23#842cda0d\" }",
        "{ value = \"75\", line = \"shed/settings.py:10#",
        "{ symbol = \"Desk.enrol\", file = \"shed/desk.py:",
        "[{ line = \"shed/rules.py:11#",
        "[\"outbox_path\", \"settings.py:20\"]",
    ] {
        assert!(set.contains(fact), "{fact} is not in {set}");
    }
    let block = |line| format!("```answer\nsend_now shed/mail.py:{line}\nremind_everyone shed/reminders.py:20\n```");
    grade(&context, &["new", "new-callers-1"], &block(23)).ok();
    grade(&context, &["new", "new-callers-1"], &block(24)).exits(1);

    for (key, cause) in [
        ("send_now post.py:23", ":2: `sample` has no file post.py"),
        ("send_now mail.py:999", "shed/mail.py has no line 999"),
        ("send_now mail.py:1", "shed/mail.py:1 neither names nor is inside send_now"),
        ("send_now mail.py:23; enrol", "`enrol` without one"),
    ] {
        context.write("../file", format!("type,prompt,key\ncallers,Who?,{key}\n"));
        context.gvg(&[&IMPORT[..], &["--replace"]].concat()).exits(2).says(cause);
    }
    assert_eq!(context.read("questions/new.toml"), set);
}

#[test]
fn imported_ids_are_no_other_sets() {
    let context = Context::with_sample();
    let rows = ["", "new-env-1", "sample-callers-1", "sample-env-9", "mine"];
    let rows = String::from_iter(rows.map(|id| format!("{id},env,Who reads {id}?,x,X\n")));
    context.write("../file", format!("id,type,prompt,key,subject\n{rows}"));
    context.gvg(&IMPORT).ok().says("added the prefix `new-` to 2 ids");
    let set = context.read("questions/new.toml");
    let ids = Vec::from_iter(set.lines().filter_map(|line| line.strip_prefix("id = ")).map(|id| id.trim_matches('"')));
    assert_eq!(ids, ["new-env-2", "new-env-1", "new-sample-callers-1", "new-sample-env-9", "mine"]);
    context.edit(crate::studies::PLAN, "questions = [\"sample\"", "questions = [\"new\", \"sample\"");
    context.gvg(&["report", "sample"]).ok();
}
