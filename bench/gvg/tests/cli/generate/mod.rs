//! `gvg questions generate`

mod classes;
mod compiler;
mod graph_answers;
mod shipped;
mod shops;
mod traps;
mod unread;

use crate::context::{Context, Output};
pub use shops::SHOPS;

const SET: &str = "questions/shop.toml";

/// A study that has pinned these files as `shop`.
fn shop(files: &[(&str, &str)]) -> Context {
    let context = Context::new();
    context.write("repos.lock", "format = 1\n");
    files.iter().for_each(|(path, text)| context.write(&format!("../shop/{path}"), text));
    context.gvg(&["repo", "add", "../shop"]).ok();
    context
}

impl Context {
    fn generate(&self, flags: &[&str]) -> Output {
        self.gvg(&[&["questions", "generate", "shop", "--replace"], flags].concat())
    }

    /// Generates the one question `request`.
    fn ask(&self, request: &str, flags: &[&str]) -> Output {
        let (question_type, _) = request.split_once('=').unwrap();
        self.generate(&[&["--types", question_type, "--per-type", "1", "--ask", request], flags].concat())
    }

    /// The first question's field, or each of its facts as `claim place`.
    fn first(&self, field: &str) -> Vec<String> {
        let set: toml_edit::DocumentMut = self.read(SET).parse().unwrap();
        let item = &set["question"][0][field];
        let Some(facts) = item.as_array() else { return vec![item.as_str().unwrap().to_owned()] };
        let plain = |fact: &toml_edit::Value| {
            let parts = fact.as_inline_table().unwrap().iter().filter_map(|(_, part)| part.as_str()?.split('#').next());
            Vec::from_iter(parts).join(" ")
        };
        facts.iter().map(plain).collect()
    }
}

#[test]
fn every_type_has_the_right_key_in_every_language() {
    let cases: [(&str, &[&str]); 7] = [
        ("callers=price_of", &["tax_on @:4", "total_of @:5"]),
        ("callees=total_of", &["price_of @:3", "tax_on @:4"]),
        ("impact=price_of", &["tax_on @:4", "total_of @:5", "bill_for @:6"]),
        ("config=MAX_ITEMS", &["20000 @:2"]),
        ("env=SHOP_REGION", &["@:9"]),
        ("error=the shelf", &["refuse @:10"]),
        ("definition=price_of", &["@:3"]),
    ];
    for (path, source, other_path, other) in SHOPS {
        let context = shop(&[(path, source), (other_path, other)]);
        for (request, key) in cases {
            context.ask(request, &[]).ok();
            assert_eq!(
                context.first("key"),
                Vec::from_iter(key.iter().map(|fact| fact.replace('@', path))),
                "{request}"
            );
            assert_eq!(context.first("checked"), ["text-search"]);
        }
        context.ask("chain=check_out", &[]).ok();
        let key = context.first("key");
        let start =
            [("check_out", 7), ("bill_for", 6), ("total_of", 5)].map(|(name, line)| format!("{name} {path}:{line}"));
        assert!(key.starts_with(&start) && key.len() <= 4, "{key:?}");
    }
}

#[test]
fn the_scripted_agent_answers_every_type_in_both_arms() {
    for (path, source, other_path, other) in SHOPS {
        // One function a line, as above, is not how the script expects code to be laid out.
        let source = source.replace(" { ", " {\n    ").replace(" }\n", "\n}\n").replace("): ", "):\n    ");
        let source = if path.ends_with(".ts") { source.replace("):\n    ", "): ") } else { source };
        let context = shop(&[(path, &source), (other_path, other)]);
        let asks = ["callers=price_of", "callees=total_of", "chain=check_out", "impact=tax_on"].map(|it| ["--ask", it]);
        context.generate(&[&["--per-type", "1"], asks.as_flattened()].concat()).ok();
        let plan = "format = 1\nquestions = [\"shop\"]\narms = [\"grep\", \"graph\"]\n[[model]]\nname = \"s\"\nagent = \"scripted\"\n";
        context.gvg(&["questions", "check", "shop"]).ok();
        context.write("plans/all.toml", plan);
        context.gvg(&["run", "all"]).ok();
        let records = context.records("all");
        assert_eq!(records.len(), 16, "{path}");
        records.iter().for_each(|record| assert_eq!(record["grade"]["correct"], true, "{path}: {record}"));
    }
}

#[test]
fn the_seed_alone_decides_the_draw() {
    let context = Context::with_sample();
    let draw = |seed| {
        context
            .gvg(&[
                "questions",
                "generate",
                "sample",
                "--name",
                "drawn",
                "--replace",
                "--per-type",
                "1",
                "--seed",
                seed,
            ])
            .ok();
        context.read("questions/drawn.toml").split_once("format = 1").unwrap().1.to_owned()
    };
    assert_eq!(draw("1"), draw("1"));
    assert_ne!(draw("1"), draw("2"));
}

#[test]
fn a_type_that_falls_short_is_made_up_for_within_its_kind() {
    let context = shop(&[(SHOPS[0].0, SHOPS[0].1)]);
    let output = context.generate(&["--types", "env,definition", "--per-type", "3", "--json"]).ok().says("only 1 env");
    assert_eq!([0, 1].map(|at| output.json()["types"][at]["written"].as_u64()), [Some(1), Some(5)]);
}

#[test]
fn languages_take_turns() {
    let files = SHOPS.map(|(path, source, ..)| {
        (path, source.replace("SHOP_REGION", &format!("IN_{}", path[path.len() - 2..].to_uppercase())))
    });
    let context = shop(&files.each_ref().map(|(path, source)| (*path, source.as_str())));
    context.generate(&["--types", "env"]).ok();
    let set = context.read(SET);
    assert!(["IN_GO", "IN_PY", "IN_RS", "IN_TS"].iter().all(|name| set.contains(name)), "{set}");
}

#[test]
fn bad_input_is_explained_and_no_set_is_lost() {
    let context = shop(&[(SHOPS[0].0, SHOPS[0].1)]);
    context.generate(&[]).ok().says("of each type, but found only");
    let before = context.read(SET);
    context.gvg(&["questions", "generate", "shop"]).exits(2).says("add --replace");
    context.gvg(&["questions", "generate", "shpo"]).exits(2).says("did you mean `shop`");
    context.generate(&["--name", "../out"]).exits(2).says("cannot name a set");
    context.generate(&["--types", "caller"]).exits(2).says("did you mean `callers`");
    context.generate(&["--ask", "callers"]).exits(2).says("TYPE=SUBJECT");
    context.generate(&["--scip", "repos.lock"]).exits(2).says("not a SCIP index");
    context.ask("callers=nothing", &[]).exits(2).says("no such thing");
    context.ask("callers=check_out", &[]).exits(2).says("would be empty");
    assert_eq!(context.read(SET), before);
}

#[test]
fn a_plan_that_would_count_a_question_twice_is_refused_with_the_ids_to_remove() {
    let context = Context::with_sample();
    for set in ["one", "two"] {
        context.gvg(&["questions", "generate", "sample", "--name", set, "--types", "callers", "--per-type", "2"]).ok();
    }
    context.edit("questions/two.toml", "prompt = \"", "prompt = \"Once more: ");
    context.edit(crate::studies::PLAN, "questions = [\"sample\"]", "questions = ['one', 'two']");
    context.shorten_sample(1);
    context.gvg(&["run", "sample"]).exits(2).says("remove two-callers-1, two-callers-2;");
    assert!(context.records("sample").is_empty());
}
