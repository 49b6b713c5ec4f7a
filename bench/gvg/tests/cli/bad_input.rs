//! A bad plan, question file or lock gets its file, line, cause and remedy, and changes nothing.

use crate::context::Context;
use crate::studies::{PLAN, QUESTIONS};

/// Each case replaces one text by another, and expects a cause and a remedy on that line.
fn check(file: &str, cases: &[[&str; 4]]) {
    let context = Context::with_sample();
    let clean = context.read(file);
    for [old, new, cause, remedy] in cases {
        let line = context.edit(file, old, new);
        let before = context.files("..");
        for command in ["run", "report"] {
            let output = context.gvg(&[command, "sample"]).exits(2).says(&format!("error: {file}:{line}: "));
            let (said, hint) = output.stderr.split_once("\n  hint: ").unwrap();
            assert!(said.contains(cause) && hint.contains(remedy), "for `{new}`:\n{}", output.stderr);
        }
        assert_eq!(context.files(".."), before);
        context.write(file, &clean);
    }
}

#[test]
fn plans() {
    let model = "name = \"scripted\"\nagent = \"scripted\"";
    check(
        PLAN,
        &[
            ["format = 1", "format = 2", "in format 2", "upgrade gvg"],
            ["format = 1", "", "names no format", "format = 1"],
            ["repetitions = 1", "repititions = 1", "unknown key `repititions`", "did you mean `repetitions`?"],
            ["repetitions = 1", "repetitions = 0", "cannot be 0", "from 1 to"],
            ["repetitions = 1", "repetitions = -1", "-1", "a whole number"],
            ["repetitions = 1", "repetitions = \"3\"", "string \"3\"", "without quotes"],
            ["seed = 1", "seed = '1'", "invalid type: string \"1\"", "write a whole number"],
            ["seed = 1", "seed = -1", "invalid value: integer `-1`", "not negative"],
            ["seed = 1", "cache = 1", "invalid type: integer `1`", "write text in quotes"],
            ["seed = 1", "Title = 'again'", "given twice", "remove one"],
            ["seed = 1", "seed = one", "not valid TOML", "quotes"],
            ["threshold = 1.0", "threshold = 0,8", "not valid TOML", "write decimals as 0.8"],
            ["seed = 1", "seed\u{a0}= 1", "not valid TOML", "no-break space"],
            ["seed = 1", "seed = 1\rcache = 'shared'", "not valid TOML", "line ends"],
            ["runs = 500", "runs = 1,000", "not valid TOML", "thousands as 1_000"],
            ["\"grep\", \"graph\"", "\"grep\"; \"graph\"", "not valid TOML", "commas separate"],
            ["\"H1\"", "“H1”", "not valid TOML", "straight quotes"],
            ["seed = 1", &format!("seed = {}", "[".repeat(100_000)), "not valid TOML", "at most 80 deep"],
            ["seed = 1", "title = \"again\"", "given twice", "remove one"],
            ["turns = 30", "seed = 30", "unknown key `seed`", "nearest [table]"],
            ["[\"sample\"]", "[\"simple\"]", "no questions/simple.toml", "did you mean `sample`?"],
            ["[\"sample\"]", "[]", "no questions", "questions/"],
            ["[\"sample\"]", "\"sample\"", "string \"sample\"", "a list"],
            ["\"graph\"]", "\"grahp\"]", "unknown arm `grahp`", "did you mean `graph`?"],
            ["\"graph\"]", "\"grep\"]", "is already used on line", "rename or remove"],
            [", \"graph\"]", "]", "needs a baseline and another arm", "at least two"],
            ["seed = 1", "baseline = \"rg\"", "unknown arm `rg`", "grep, graph"],
            ["[limits]", "[arm.mine]\n[limits]", "never run", "add it to `arms`"],
            ["agent = \"scripted\"", "agent = \"script\"", "unknown value `script`", "did you mean `scripted`?"],
            ["agent = \"scripted\"", "provider = \"openai\"\nagent = \"scripted\"", "calls no model", "remove"],
            [model, "name = \"m\"", "has no provider", "add `provider`"],
            [model, "base_url = \"localhost\"\nname = \"m\"\nprovider = \"vllm\"", "not a plain HTTP", "http://"],
            [model, "api_key_env = \"sk-1\"\nname = \"m\"\nprovider = \"vllm\"", "not a variable's name", "name"],
            ["[\"exact\"]", "[\"intent\"]", "has kind `intent`", "exact, structural"],
            ["kinds = [\"exact\"]", "models = [\"haiku\"]", "has model `haiku`", "scripted"],
            ["[\"exact\"]", "[]", "covers no cell", "leave it out"],
            ["id = \"H2\"", "id = \"H1\"", "is already used on line", "rename"],
            ["threshold = 1.0", "threshold = -0.2", "cannot be a threshold for cost", "a ratio above 0"],
            ["threshold = 1.0", "threshold = inf", "cannot be a threshold for cost", "a ratio above 0"],
            ["[[hypothesis]]\nid = \"H1\"", "[[hypothesis]]", "`id` is missing", "add `id = ...`"],
            ["runs = 500", "premium_requests = 800", "no model says how many", "its multiplier"],
            [model, "questions = { sizes = [\"large\"] }\nname = \"m\"", "has size `large`", "small"],
            [model, "prices = { input = 1, output = 5 }\nname = \"m\"", "`cache_read` is missing", "add"],
            ["alpha = 0.05", "exclude = [\"limits\"]", "unknown value `limits`", "did you mean `limit`?"],
            ["confidence = 0.95", "confidence = 95", "cannot be 95", "from 0.5 to"],
            ["alpha = 0.05", "alpha = nan", "cannot be NaN", "from 0.0001 to"],
        ],
    );
}

#[test]
fn questions() {
    let key = "key = [{ line = \"shed/rules.py:11#f1208249\" }]";
    check(
        QUESTIONS,
        &[
            ["repo = \"sample\"", "repo = \"other\"", "unknown repository `other`", "gvg repo add"],
            ["\"sample-callers-2\"", "\"sample-callers-1\"", "is already used at questions/sample.toml:", "an id"],
            ["type = \"callees\"", "type = \"calees\"", "unknown value `calees`", "did you mean `callees`?"],
            [key, "key = []", "any answer would pass", "must contain"],
            [key, "key = [\" \"]", "`key` is empty", "fill it in"],
            [key, "key = [11]", "integer `11`", "text in quotes"],
            [key, "keys = [\"a\"]", "unknown key `keys`", "did you mean `key`?"],
            [key, "depth = 1\nkey = [\"a\"]", "belongs to impact questions", "remove it"],
            ["depth = 2", "depth = 0", "covers nothing", "direct callers"],
            ["type = \"chain\"\nfrom = \"borrow_command\"", "type = \"chain\"", "has no start", "add `from`"],
            ["1\"\ntype = \"callers\"\nsubject = \"late_fee\"", "1\"\ntype = \"callers\"", "needs a subject", "add"],
        ],
    );
}

#[test]
fn locks() {
    check(
        "repos.lock",
        &[
            ["digest = \"", "commit = \"68adb40\" # ", "not a full commit id", "40 digits"],
            ["digest = \"", "digest = \"0", "64 hexadecimal digits", "gvg repo add"],
            ["[repo.sample]", "[repo.sample]\ncommit = \"0\"", "exactly one pin", "`commit` for a git repository"],
            ["[repo.sample]", "[repo.\"../up\"]", "cannot name a repository", "letters, digits"],
            ["size = \"small\"", "size = \"tiny\"", "unknown value `tiny`", "small, medium, large"],
            ["\"./sample\"", "\"https://me:secret@127.0.0.1:1/a\"", "holds credentials", "credential helper"],
        ],
    );
}

#[test]
fn text_that_is_not_utf8() {
    let context = Context::with_sample();
    context.write(PLAN, b"format = 1\ntitle = \"caf\xe9\"\n");
    context.gvg(&["run", "sample"]).exits(2).says("plans/sample.toml:2: the text is not UTF-8");
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_run() {
    let context = Context::with_sample();
    context.shorten_sample(1);
    context.edit(QUESTIONS, "prompt = \"Which", "prompt = \"\"\"\nTwo\nlines.\"\"\" # ");
    context.gvg(&["run", "sample"]).ok();
    for file in [PLAN, QUESTIONS, "repos.lock"] {
        context.write(file, format!("\u{feff}{}", context.read(file).replace('\n', "\r\n")));
    }
    context.gvg(&["run", "sample"]).ok().says("0 runs to make, 2 done");
}

#[test]
fn another_letter_case_changes_no_run_and_no_seal() {
    let context = Context::with_sample();
    context.edit(PLAN, "seed = 1", "seed = 1\ninstruction_files = true");
    context.edit(QUESTIONS, "Which functions call late_fee", "Callers");
    context.gvg(&["plan", "freeze", "sample"]).ok();
    context.commit("");
    let respellings = [
        ("format =", "Format ="),
        ("true", "TRUE"),
        ("[[question]]", "[[Question]]"),
        ("type = \"callers\"", "Type = \"Callers\""),
        ("{ symbol", "{ SYMBOL"),
        ("[\"exact\"]", "[\"Exact\"]"),
        ("size = \"small\"", "Size = 'SMALL'"),
        ("[limits]\nturns", "[Limits]\nTurns"),
    ];
    for file in [PLAN, QUESTIONS, "repos.lock"] {
        context.write(file, respellings.iter().fold(context.read(file), |text, (old, new)| text.replace(old, new)));
    }
    context.gvg(&["run", "sample", "--dry-run"]).ok().says("runs are confirmatory");
}

#[test]
fn tables_in_several_letter_cases_make_one_list_and_chosen_names_keep_theirs() {
    let context = Context::with_sample();
    let model = "[[Model]]\nNAME = 'Scripted'\nAgent = 'Scripted'\n[MODEL.Questions]\nKinds = ['Exact']\n";
    let arm = "[Arm.Tools]\nTools = ['Grep']\n";
    context.edit(PLAN, "arms = [", "arms = ['Tools', ");
    context.write(PLAN, format!("{}\n{model}{arm}", context.read(PLAN)));
    let forecast = context.gvg(&["run", "sample", "--dry-run"]).ok().stdout;
    assert!(forecast.contains("Scripted") && forecast.contains("Tools"), "{forecast}");
}

#[test]
fn a_set_may_have_any_number_of_capital_booleans() {
    let context = Context::with_sample();
    let optional = String::from_iter(
        (0..300).map(|n| format!("{{ symbol = 'f{n}', evidence = 'README.md:1', optional = TRUE }},")),
    );
    context.write(QUESTIONS, context.read(QUESTIONS).replacen("key = [", &format!("key = [{optional}"), 1));
    context.gvg(&["run", "sample", "--dry-run"]).ok();
}

#[test]
fn a_study_may_lie_at_a_path_with_spaces_and_accents() {
    let context = Context::new();
    context.gvg(&["init", "études d'été"]).ok();
    context.gvg(&["run", "études d'été/plans/sample.toml"]).ok().says("32 runs finished");
}

#[test]
fn a_file_beyond_its_limit_is_refused_unread() {
    let context = Context::with_sample();
    for (file, mib, arguments) in [("runs.csv", 512, ["report", "runs.csv"]), (PLAN, 32, ["run", "sample"])] {
        std::fs::File::create(context.path(file)).unwrap().set_len((mib << 20) + 1).unwrap();
        context.gvg(&arguments).exits(2).says(&format!("larger than {mib} MiB"));
    }
}

#[test]
fn a_wrong_name_or_place_gets_a_hint() {
    let context = Context::new();
    context.gvg(&["run", "sample"]).exits(2).says("there is no repos.lock").says("gvg init");
    context.gvg(&["init"]).ok();
    context.gvg(&["run", "smaple"]).exits(2).says("did you mean `sample`?");
    context.gvg(&["run", "sample", "--model", "script"]).exits(2).says("did you mean `scripted`?");
}
