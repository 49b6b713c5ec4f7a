//! Files that grep shows, whatever their encoding or kind: a key has what they hold, or is not written.

use super::{SET, shop};
use crate::context::Context;

const UNCONFIRMED: &str = "cannot tell what one use of a relevant name refers to";

const FEE: (&str, &str) = ("fee.ts", "export function lateFee() {}\n");
const BILL: (&str, &str) = (
    "bill.ts",
    "import { lateFee } from './fee'\nexport function billOne() { lateFee() }\nexport function billAll() { billOne() }\n",
);

/// As [`shop`], with one more file of any bytes.
fn shop_with(files: &[(&str, &str)], path: &str, bytes: &[u8]) -> Context {
    let context = Context::new();
    context.write("repos.lock", "format = 1\n");
    files.iter().for_each(|(path, text)| context.write(&format!("../shop/{path}"), text));
    context.write(&format!("../shop/{path}"), bytes);
    context.gvg(&["repo", "add", "../shop"]).ok();
    context
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(order).collect()
}

#[test]
fn a_caller_is_in_the_key_and_found_by_both_arms_however_its_file_was_saved() {
    let text = "// Reminders.\nimport { lateFee } from './fee'\n\nexport function remind() {\n  lateFee()\n}\n";
    let plan = "format = 1\nquestions = [\"shop\"]\narms = [\"grep\", \"graph\"]\n[[model]]\nname = \"s\"\nagent = \"scripted\"\n";
    let saved = [
        text.into(),
        utf16(text, u16::to_le_bytes),
        utf16(&text.replace('\n', "\r\n"), u16::to_be_bytes),
        text.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{}\n", text.replace('\n', "\r")).into_bytes(),
    ];
    let keys = saved.map(|bytes| {
        let context = shop_with(&[FEE, BILL], "remind.ts", &bytes);
        context.ask("callers=lateFee", &[]).ok();
        assert_eq!(context.first("key"), ["billOne bill.ts:2", "remind remind.ts:5"]);
        context.gvg(&["questions", "check"]).ok();
        context.write("plans/all.toml", plan);
        context.gvg(&["run", "all"]).ok();
        let grades = Vec::from_iter(context.records("all").iter().map(|record| record["grade"]["correct"].clone()));
        assert_eq!(grades, [true, true]);
        context.read(SET).split_once("[[question]]").unwrap().1.to_owned()
    });
    assert!(keys.iter().all(|key| *key == keys[0]), "the digests differ: {keys:?}");
}

#[test]
fn a_name_in_any_file_that_was_not_read_as_code_is_not_asked_about() {
    let call = "function remind() { lateFee() }\n";
    for (path, bytes) in [
        ("post.mdx", call.into()),
        ("OLD.JS", call.into()),
        ("page.html", utf16(call, u16::to_le_bytes)),
        ("view.unheard-of", call.into()),
        ("bin/remind", call.into()),
        ("Remind.kt", call.into()),
        ("app.min.js", call.into()),
        (".github/workflows/nightly.yml", format!("script: {call}").into_bytes()),
        ("study.ipynb", br#"{"source": "let a\nlateFee()"}"#.into()),
        ("nul.js", format!("const nul = '\0'\n{call}").into_bytes()),
        ("large.js", format!("{}{call}", format!("//{}\n", " ".repeat(1000)).repeat(4200)).into_bytes()),
        ("broken.ts", format!("const = ) /* {call} */").into_bytes()),
        ("mixed.js", format!("let a\n// Reminders.\r{call}").into_bytes()),
    ] {
        let context = shop_with(&[FEE, BILL], path, &bytes);
        for request in ["callers=lateFee", "definition=lateFee"] {
            let output = context.ask(request, &[]);
            assert!(output.code == 2 && output.stderr.contains(UNCONFIRMED), "{request} with {path}: {output:?}");
        }
    }
}

#[test]
fn prose_tests_and_binary_files_rule_out_nothing() {
    let call = "function remind() { lateFee() }\n";
    let others = ["README.md", "docs/guide.rst", "CHANGELOG", "notes.txt", "tests/page.html"].map(|path| (path, call));
    let context = shop(&[&[FEE, BILL, ("fee.wasm", "\0asm\nlateFee()")], &others[..]].concat());
    context.ask("callers=lateFee", &[]).ok();
    assert_eq!(context.first("key"), ["billOne bill.ts:2"]);
    context.gvg(&["questions", "check"]).ok();
}

#[test]
fn every_type_is_refused_where_unread_code_could_change_its_answer_and_check_says_so() {
    let rest = "import * as page from './page'\nexport const MAX_DAYS = 30\n\
                export function closeMonth() { billAll(); page.render(process.env.SHOP_URL); throw new Error('no such shelf') }\n\
                import { billAll } from './bill'\n";
    for (request, unread, doubt) in [
        ("callers=lateFee", "lateFee()", "may call lateFee"),
        ("impact=lateFee", "<billOne />", "may call billOne"),
        ("chain=billAll", "billOne()", "may call billOne"),
        ("callees=closeMonth", "export function render() {}", "may define render"),
        ("definition=lateFee", "function lateFee() {}", "may define lateFee"),
        ("config=MAX_DAYS", "const MAX_DAYS = 60", "sets it too"),
        ("env=SHOP_URL", "process.env.SHOP_URL", "names the variable"),
        ("error=no such shelf", "throw new Error('no such shelf')", "has this error message too"),
    ] {
        let files = [FEE, BILL, ("month.ts", rest)];
        let clean = shop(&files);
        clean.ask(request, &[]).ok();
        let context = shop_with(&files, "page.mdx", format!("# Fees\n{unread}\n").as_bytes());
        context.ask(request, &[]).exits(2).says(UNCONFIRMED);
        context.write(SET, clean.read(SET));
        let found = context.gvg(&["questions", "check"]).exits(1).stdout;
        assert!(found.contains(&format!("page.mdx:2 {doubt}")), "{request}: {found}");
    }
}

#[test]
fn a_chain_is_not_asked_for_where_unread_code_may_hold_one_as_short() {
    let source = "import { detour } from './Detour.vue'\nfunction start() { a(); detour() }\n\
                  function a() { b() }\nfunction b() { c() }\nfunction c() {}\nexport function side() { c() }\n";
    let ends = |component: &str| {
        let context = shop(&[("a.ts", source), ("Detour.vue", component)]);
        let end = |seed: u32| {
            context.ask("chain=start", &["--seed", &seed.to_string()]).ok();
            context.first("subject").remove(0)
        };
        std::collections::BTreeSet::from_iter((1..=6).map(end)).len()
    };
    assert_eq!(ends("<script>export function detour() {}</script>"), 2);
    assert_eq!(ends("<script>export function detour() { side() }</script>"), 1);
}

#[test]
fn settings_may_set_a_variable_but_not_read_it() {
    let read = ("a.py", "import os\ndef a():\n    return os.getenv('SHOP_DIR')\n");
    let settings = [read, (".env.example", "SHOP_DIR=/srv\n"), ("compose.yml", "- SHOP_DIR=${SHOP_DIR}\n")];
    shop(&settings).ask("env=SHOP_DIR", &[]).ok();
    let script = ("run.sh", "python -c 'import os; print(os.environ[\"SHOP_DIR\"])'\n");
    shop(&[read, script]).ask("env=SHOP_DIR", &[]).exits(2).says(UNCONFIRMED);
}
