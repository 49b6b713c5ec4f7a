//! A repository in a language of which gvg has no grammar.

use protobuf::Message;
use scip::types::{Document, Index, Occurrence, Relationship, SymbolInformation};
use serde_json::{Value, json};

use crate::context::{Context, Output};

const HEADER: &str = "\
class Till {
 public:
  int PriceOf(int item);
  virtual void Ring() = 0;
};
class Bell : public Till {
  void Ring() override {}
};
";

const SOURCE: &str = "\
#include \"till.h\"
int Till::PriceOf(int item) {
  return item;  // PriceOf(item) is cheap
}
int TaxOn(Till* till) {
  return till->PriceOf(1) / 5;
}
int
TotalOf(Till* till)
{
  /* größer */ return till->PriceOf(2) + TaxOn(till);
}
int BillFor(Till* till) { return TotalOf(till); }
void CheckOut(Till* till) {
  if (BillFor(till) < 0) throw Error(\"the till is empty\");
  till->Ring();
}
void Greet(Bell* bell) {
  bell->Ring();
}
";

const SCRIPT: &str = "def package():\n    return sign()\ndef sign():\n    pass\n";

/// An index as scip-clang writes it: a prototype is a plain reference, and no definition says where it ends.
fn index() -> Vec<u8> {
    let call = regex::Regex::new(r"\b[A-Z]\w+\(").unwrap();
    let document = |path: &str, text: &str, definitions: &[usize]| {
        let mut occurrences = Vec::new();
        for (line, code) in text.lines().enumerate() {
            let code = code.split("//").next().unwrap();
            for (nth, found) in call.find_iter(code).enumerate() {
                let name = found.as_str().trim_end_matches('(');
                let owner = match name {
                    "Ring" if code.contains("bell") || code.contains("override") => "Bell#",
                    "Ring" | "PriceOf" => "Till#",
                    _ => "",
                };
                occurrences.push(Occurrence {
                    range: [line, found.start(), found.end() - 1].map(|it| it as i32).into(),
                    symbol: format!("cxx . . $ shop/{owner}{name}(49f6)."),
                    symbol_roles: (nth == 0 && definitions.contains(&(line + 1))).into(),
                    ..Occurrence::default()
                });
            }
        }
        Document { relative_path: path.into(), occurrences, ..Document::default() }
    };
    let mut header = document("till.h", HEADER, &[4, 7]);
    let symbol = "cxx . . $ shop/Till#Ring(49f6).".to_owned();
    let relationships = vec![Relationship { symbol, is_implementation: true, ..Relationship::default() }];
    let symbol = "cxx . . $ shop/Bell#Ring(49f6).".to_owned();
    header.symbols.push(SymbolInformation { symbol, relationships, ..SymbolInformation::default() });
    let documents = vec![header, document("till.cc", SOURCE, &[2, 5, 9, 13, 14, 18])];
    Index { documents, ..Index::default() }.write_to_bytes().unwrap()
}

/// `../shop` is in C++ but for one script. `../server.json` names an MCP server.
fn shop(more: &[(&str, &str)]) -> Context {
    let context = Context::new();
    let test = "void Test(Till* till) {\n  till->PriceOf(3);\n}\n";
    let files = [("till.h", HEADER), ("till.cc", SOURCE), ("till_test.cc", test), ("tools/release.py", SCRIPT)];
    files.iter().chain(more).for_each(|(path, text)| context.write(&format!("../shop/{path}"), text));
    context.write("../index.scip", index());
    let server = json!({"mcpServers": {"rival": {"command": env!("CARGO_BIN_EXE_gvg"), "args": ["mcp"]}}});
    context.write("../server.json", server.to_string());
    context
}

fn pinned(more: &[(&str, &str)]) -> Context {
    let context = shop(more);
    context.write("repos.lock", "format = 1\n");
    context.gvg(&["repo", "add", "../shop"]).ok();
    context
}

fn ask(context: &Context, request: &str) -> Output {
    let (question_type, _) = request.split_once('=').unwrap();
    let flags = ["--scip", "../index.scip", "--types", question_type, "--per-type", "1", "--ask", request];
    context.gvg(&[&["questions", "generate", "shop", "--replace"], &flags[..]].concat())
}

fn report(context: &Context, plan: &str) -> Value {
    context.gvg(&["report", plan, "--format", "json"]).ok().json()["keys"].take()
}

const RIVAL: [&str; 2] = ["--mcp-config", "../server.json"];

#[test]
fn try_stops_where_it_would_measure_the_smaller_part_and_its_offers_are_commands() {
    let context = shop(&[("CMakeLists.txt", "")]);
    for flags in [&[][..], &RIVAL, &["--arms", "graph"]] {
        let output = context.gvg(&[&["try", "../shop", "--out", "study"], flags].concat()).exits(2);
        let said = output.says("would cover only 12% of 32 source lines").says("cannot parse C/C++").stderr;
        assert!(said.contains("scip-clang --compdb-path") && said.contains("shop/tools\n"), "{said}");
        assert!(!context.path("study").exists());
        let offers = Vec::from_iter(said.lines().filter_map(|line| line.strip_prefix("  gvg try ")));
        assert_eq!(offers.len(), 4);
        for offer in offers {
            let command = format!("{} try {offer} --help", env!("CARGO_BIN_EXE_gvg"));
            Output::from(context.program("sh", &["-c", &command]).output().unwrap()).ok();
        }
    }
    context.gvg(&["try", "../shop", "--scip", "../index.scip"]).exits(2).says("Name a server");
}

#[test]
fn an_index_alone_gives_keys_that_pass_the_check() {
    let context = pinned(&[]);
    let cases: [(&str, &[&str]); 5] = [
        ("callers=Till::PriceOf", &["TaxOn at till.cc:6", "TotalOf at till.cc:11"]),
        ("callees=TotalOf", &["Till.PriceOf in till.cc", "TaxOn in till.cc"]),
        ("impact=TaxOn", &["TotalOf in till.cc", "BillFor in till.cc"]),
        ("chain=BillFor", &["TotalOf in till.cc"]),
        ("definition=PriceOf", &["till.cc:2"]),
    ];
    for (request, key) in cases {
        ask(&context, request).ok();
        let checked = context.gvg(&["questions", "check", "shop", "--show", "--json"]).ok().json();
        let question = &checked["sets"][0]["questions"][0];
        let facts = question["evidence"].as_array().unwrap().iter().map(|line| line["fact"].as_str().unwrap());
        let mut facts = Vec::from_iter(facts.filter(|fact| !fact.ends_with("(optional)")));
        facts.dedup();
        assert_eq!((&facts[..], &question["checked"]), (key, &json!("compiler-index")), "{request}");
    }
    ask(&context, "callers=Bell::Ring").exits(2).says("more than one defensible answer");
}

#[test]
fn an_index_is_not_trusted_beyond_what_the_text_shows() {
    for unindexed in
        [("windows.cc", "int Other(Till* till) {\n  return TaxOn(till);\n}\n"), ("rules.y", "{ TaxOn(t); }")]
    {
        ask(&pinned(&[unindexed]), "callers=TaxOn")
            .exits(2)
            .says("cannot tell what one use of a relevant name refers to");
    }
    ask(&pinned(&[("till.cc", &format!("\n{SOURCE}"))]), "callers=TaxOn").exits(2).says("does not match this tree");
    let flags = ["questions", "generate", "shop", "--scip", "../index.scip", "--prefix", "src"];
    pinned(&[]).gvg(&flags).exits(2).says("none of the files of this index");
}

#[test]
fn try_measures_a_server_without_our_graph_and_every_format_says_whose_keys_they_are() {
    let context = shop(&[]);
    let output = context.gvg(&[&["try", "../shop", "--out", "study", "--scip", "../index.scip"], &RIVAL[..]].concat());
    output.ok().says("graph reads 12% (not C/C++), and the questions cover 88%");
    assert!(!context.read("study/plans/try.toml").contains("\"graph\""));

    let keys = report(&context, "study/plans/try.toml");
    let repo = &keys["repositories"][0];
    assert_eq!((&repo["question_share"], &repo["graph_share"]), (&json!(0.875), &json!(0.125)));
    assert_eq!(Vec::from_iter(repo["origins"].as_object().unwrap().keys()), ["compiler_index"]);
    assert!(repo["rejected"]["ambiguous"].as_u64().unwrap() > 0);
    assert_eq!(keys["caveats"], json!([]));
    let rejected = repo["rejected"].as_object().unwrap().values().map(|it| it.as_u64().unwrap()).sum::<u64>();
    for format in [&[][..], &["--format=md"], &["--format=html"], &["--format=latex"]] {
        let page = context.gvg(&[&["report", "study/plans/try.toml"], format].concat()).ok().stdout;
        let page = Vec::from_iter(page.split_whitespace()).join(" ");
        for said in ["from a compiler", &format!("{rejected} candidates"), "the questions cover 88"] {
            assert!(page.contains(said), "`{said}` is not in:\n{page}");
        }
    }
    // Records say the same without their plan.
    assert_eq!(report(&context, "study/results/try")["repositories"], keys["repositories"]);
    let table = context.read("study/analysis/try/runs.csv");
    assert!(table.lines().skip(1).all(|row| !row.contains(",unknown,")) && table.contains(",compiler_index,"));
    assert!(table.contains(",0.125,0.875"));
}

#[test]
fn try_takes_the_users_questions_as_a_sheet_or_as_a_set() {
    let context = shop(&[]);
    let prompt = "Which functions call TaxOn? Give each with its file:line.";
    context.write("own.csv", format!("type,subject,prompt,key\r\ncallers,TaxOn,{prompt},TotalOf till.cc:11\r\n"));
    let set = |line: u32| {
        let key = format!("key = [{{ symbol = \"TotalOf\", line = \"till.cc:{line}\" }}]");
        format!(
            "format = 1\nrepo = \"old\"\nchecked = \"user\"\n[[question]]\nid = \"a\"\ntype = \"callers\"\nsubject = \"TaxOn\"\nprompt = \"{prompt}\"\n{key}\n"
        )
    };
    context.write("own.toml", set(11));
    context.write("stale.toml", set(99));
    let try_with = |file: &str, out: &str| {
        context.gvg(&[&["try", "../shop", "--out", out, "--questions", file], &RIVAL[..]].concat())
    };
    for (file, out) in [("own.csv", "a"), ("own.toml", "b")] {
        try_with(file, out).ok().says("took 1 question");
        let keys = report(&context, &format!("{out}/plans/try.toml"));
        assert_eq!(keys["repositories"][0]["origins"], json!({"user": 1}));
        assert_eq!(keys["origin"][1], "These keys do not depend on gvg's graph.");
    }
    try_with("stale.toml", "c").exits(2).says("stale.toml:5");
}

#[test]
fn the_check_finds_wrong_keys_in_the_text_and_says_what_it_could_not_check() {
    let context = pinned(&[]);
    let check = |question_type: &str, subject: &str, key: &str| {
        let head = "format = 1\nrepo = \"shop\"\nchecked = \"user\"\n[[question]]\nid = \"a\"";
        let prompt = "prompt = \"Which function is it? Leave out tests. Give the file and the line.\"";
        let from = if question_type == "chain" { "from = \"CheckOut\"\n" } else { "" };
        let set =
            format!("{head}\ntype = \"{question_type}\"\n{from}subject = \"{subject}\"\n{prompt}\nkey = [{key}]\n");
        context.write("questions/own.toml", set);
        context.gvg(&["questions", "check", "own", "--update"])
    };
    let at = |name: &str, line: u32| format!("{{ symbol = \"{name}\", line = \"till.cc:{line}\" }},");
    let within = |name: &str, line: u32| at(name, line).replace("line =", "file =");
    let wrong = [
        ("callers", "Till.PriceOf", at("TaxOn", 6), "till.cc:11 may call PriceOf"),
        ("callers", "TaxOn", at("BillFor", 11), "neither names nor is inside BillFor"),
        ("callees", "TotalOf", within("PriceOf", 2), "till.cc:11 may call TaxOn"),
        ("callees", "BillFor", within("TotalOf", 9) + &within("TaxOn", 5), "has TaxOn, which BillFor never names"),
        ("impact", "TaxOn", within("TotalOf", 11), "till.cc:13 may call TotalOf"),
        ("chain", "TaxOn", within("TotalOf", 9), "has TotalOf after CheckOut"),
        (
            "chain",
            "TaxOn",
            within("BillFor", 13) + &within("TaxOn", 5).replace(" }", ", optional = true }"),
            "ends the chain",
        ),
        ("definition", "TaxOn", "{ line = \"till.cc:6\" }".into(), "till.cc:5 may define TaxOn"),
        ("definition", "Till.PriceOf", "{ line = \"till.cc:6\" }".into(), "uses PriceOf, and does not define it"),
        ("error", "the till is empty", at("Greet", 19), "till.cc:15 has this error message too"),
    ];
    for (question_type, subject, key, finding) in wrong {
        let found = check(question_type, subject, &key).exits(1).stdout;
        assert!(found.contains(finding), "`{finding}` is not in:\n{found}");
    }
    let right = [
        ("callers", "Till.PriceOf", at("TaxOn", 6) + &at("TotalOf", 11)),
        ("callees", "TotalOf", within("PriceOf", 2) + &within("TaxOn", 5)),
        ("impact", "TaxOn", within("TotalOf", 11) + &within("BillFor", 13)),
        ("definition", "TotalOf", "{ line = \"till.cc:9\" }".into()),
        ("error", "the till is empty", at("CheckOut", 15)),
    ];
    for (question_type, subject, key) in right {
        let found = check(question_type, subject, &key).ok().stdout;
        assert!(found.contains("nothing found by a text search") && found.contains("cannot parse C/C++"), "{found}");
    }
}

#[test]
fn a_graph_arm_with_nothing_indexed_fails_the_check_and_the_run() {
    for (script, what) in [(true, "for the questions on `shop`"), (false, "for `shop`")] {
        let context = shop(&[]);
        if !script {
            std::fs::remove_file(context.path("../shop/tools/release.py")).unwrap();
        }
        context.write("repos.lock", "format = 1\n");
        context.gvg(&["repo", "add", "../shop"]).ok();
        if script {
            ask(&context, "callers=TaxOn").ok();
        } else {
            context.write("own.csv", "type,subject,prompt,key\ncallers,TaxOn,Who calls TaxOn?,TotalOf\n");
            context.gvg(&["questions", "import", "own.csv"]).ok();
        }
        for arm in ["graph", "graph-in-grep"] {
            let model = "[[model]]\nname = \"s\"\nagent = \"scripted\"";
            context.write(
                "plans/p.toml",
                format!("format = 1\nquestions = [\"shop\"]\narms = [\"grep\", \"{arm}\"]\n{model}\n"),
            );
            let cause = format!("arm `{arm}` has nothing indexed {what}: gvg's graph does not read C/C++");
            context.gvg(&["plan", "check", "p"]).exits(1).says(&cause);
            context.gvg(&["run", "p"]).exits(2).says(&cause);
        }
    }
}
