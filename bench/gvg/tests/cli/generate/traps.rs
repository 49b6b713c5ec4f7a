//! Subjects that would give a wrong key, or one with a second right answer.

use super::shop;
use crate::context::Context;

const TWICE: &str = "from a import work\ndef first():\n    work()\ndef second():\n    work()\n";

#[test]
fn a_name_with_three_definitions_is_asked_about_as_three() {
    let define = "def load_rows():\n    pass\n";
    let context = shop(&[("a.py", define), ("b.py", define), ("c.py", &format!("\n{define}"))]);
    context.generate(&["--types", "definition"]).ok();
    assert_eq!(context.first("key"), ["a.py:1", "b.py:1", "c.py:2"]);
    assert_eq!(context.read(super::SET).matches("[[question]]").count(), 1);
    context.ask("callers=load_rows", &[]).exits(2).says("3 definitions").says("b.py:load_rows");
}

#[test]
fn a_namesake_is_told_apart_in_the_prompt_and_the_key() {
    let own = |name: &str| format!("def work():\n    pass\ndef {name}():\n    work()\n");
    let context = shop(&[("a.py", &own("first")), ("b.py", &own("second"))]);
    context.ask("callers=b.py:work", &[]).ok();
    assert_eq!(context.first("key"), ["second b.py:4"]);
    assert!(context.first("prompt")[0].contains("`work` in b.py"));

    let context = shop(&[("a.py", &(own("first") + "class Clerk:\n    def work(self):\n        pass\n"))]);
    context.ask("callers=a.py:work", &[]).ok();
    assert!(context.first("prompt")[0].contains("`work` at the top level of a.py"));
    context.gvg(&["questions", "check"]).ok();
}

#[test]
fn commonjs_lists_are_imports_and_inner_or_broken_functions_name_no_caller() {
    let library = ("a.js", "function work() {}\nmodule.exports = { work };\n");
    let user = "const { work } = require('./a');\nfunction first() { work(); }\n";
    let context = shop(&[library, ("b.js", user)]);
    context.ask("callers=work", &[]).ok();
    assert_eq!(context.first("key"), ["first b.js:2"]);
    let inner = user.replace("work();", "const again = React.useCallback(() => work());");
    shop(&[library, ("b.js", &inner)]).ask("callers=work", &[]).exits(2).says("defensible");
    shop(&[library, ("b.js", &user.replace("work();", "work(); ) ) ;"))]).ask("callers=work", &[]).exits(2);
}

#[test]
fn callers_are_not_asked_for_where_a_call_may_be_missed_or_misnamed() {
    let unconfirmed = "cannot tell what one use of a relevant name refers to";
    let ambiguous = "more than one defensible answer";
    for (path, text, reason) in [
        ("c.py", "from a import work as labour\ndef third():\n    labour()\n", unconfirmed),
        ("c.py", "from a import work\ndef third(pool):\n    pool.submit(work)\n", unconfirmed),
        ("c.py", "def third(anything):\n    anything.work()\n", unconfirmed),
        ("c.py", "def third(work):\n    work()\n", unconfirmed),
        ("c.vue", "<script>work()</script>\n", unconfirmed),
        ("bin/manage", "#!/usr/bin/env python3\nfrom a import work\ndef main():\n    work()\n", unconfirmed),
        ("c.ipynb", "{\"cells\": [{\"source\": [\"work()\"]}]}", unconfirmed),
        ("c.py", "from a import work\ndef third():\n    def inner():\n        work()\n", ambiguous),
        ("c.py", "from a import work\nwork()\n", "no callers question"),
        ("mocks/c.py", "from a import work\ndef third():\n    work()\n", ambiguous),
    ] {
        let context = shop(&[("a.py", "def work():\n    pass\n"), ("b.py", TWICE), (path, text)]);
        context.ask("callers=work", &[]).exits(2).says(reason);
    }
}

#[test]
fn what_the_graph_cannot_resolve_is_drawn_and_counted() {
    let source = "class Till:\n    def ring(self):\n        pass\ndef sell(till):\n    till.ring()\ndef refund(till):\n    till.ring()\n";
    let context = shop(&[("a.py", "def work():\n    pass\n"), ("b.py", TWICE), ("c.py", source)]);
    let output =
        context.generate(&["--types", "callers", "--json"]).ok().says("unconfirmed: 1.").says("which favours it");
    let tally = &output.json()["types"][0];
    assert_eq!((&tally["written"], &tally["unconfirmed"]), (&1.into(), &1.into()));
    assert!(context.read(super::SET).contains("which favours it"));
}

#[test]
fn callees_allow_what_is_constructed_or_handed_on() {
    let source =
        "class Note: pass\ndef work(): pass\ndef rank(): pass\ndef start(it):\n    work(), it.sort(key=rank), Note()\n";
    let context = shop(&[("a.py", source)]);
    context.ask("callees=start", &[]).ok();
    assert_eq!(context.first("key"), ["work a.py:2", "rank a.py:3", "Note a.py:1"]);
    assert_eq!(context.read(super::SET).matches("optional = true").count(), 2);
}

#[test]
fn a_chain_is_asked_for_only_if_no_other_is_as_short() {
    let chain = |other: &str| {
        let source = format!(
            "def start(it):\n    left()\n    right(it)\ndef left():\n    end()\ndef right(it):\n    {other}\ndef end():\n    pass\n"
        );
        let context = shop(&[("a.py", &source)]);
        (context.ask("chain=start", &[]).code == 0).then(|| context.first("key"))
    };
    assert_eq!(chain("pass").unwrap(), ["start a.py:1", "left a.py:4", "end a.py:8"]);
    assert_eq!([chain("end()"), chain("it.end()"), chain("it.later(end)")], [None, None, None]);
}

/// `Form.start` reaches `end` through `left`, and through `right` if that is `called`.
fn two_ways(import: &str, called: &str) -> Context {
    let form = format!(
        "from ways import left\nfrom ways import {import}\nclass Form:\n    right = 1\n    def start(self):\n        \
         left()\n        {called}\n"
    );
    shop(&[("form.py", &form), ("ways.py", "def left():\n    end()\ndef right():\n    end()\ndef end():\n    pass\n")])
}

#[test]
fn a_rival_chain_is_found_behind_a_namesake_an_alias_or_an_overload() {
    two_ways("right", "pass").ask("chain=start", &[]).ok();
    two_ways("right", "right()").ask("chain=start", &[]).exits(2);
    two_ways("right as other", "other()").ask("chain=start", &[]).exits(2);

    for (second, code) in [("", 0), ("end();", 2)] {
        let source = format!(
            "class Form {{\n  void start() {{\n    left();\n    right(\"\");\n  }}\n  void left() {{ end(); }}\n  \
             void right(int it) {{}}\n  void right(String it) {{ {second} }}\n  void end() {{}}\n}}\n"
        );
        shop(&[("Form.java", &source)]).ask("chain=start", &[]).exits(code);
    }
}

#[test]
fn a_rival_chain_is_found_where_no_call_names_its_step() {
    for (body, code) in [("pass", 0), ("end()", 2)] {
        let ways = ("ways.py", "def left():\n    end()\ndef end():\n    pass\n");
        let base = format!("from ways import left, end\nclass Base:\n    def __init__(self):\n        {body}\n");
        let inherited = "from ways import left\nfrom base import Base\nclass Child(Base):\n    pass\n\
                         def start():\n    left()\n    Child()\n";
        shop(&[ways, ("base.py", &base), ("a.py", inherited)]).ask("chain=start", &[]).exits(code);

        let own = base + "    @classmethod\n    def start(cls):\n        left()\n        return cls()\n";
        shop(&[ways, ("base.py", &own)]).ask("chain=start", &[]).exits(code);

        let held = format!(
            "package a\nvar other = right\nfunc right() {{\n{}\n}}\nfunc start() {{\nleft()\nother()\n}}\n\
             func left() {{\nend()\n}}\nfunc end() {{\n}}\n",
            body.replace("pass", "")
        );
        shop(&[("go.mod", "module a\n"), ("a.go", &held)]).ask("chain=start", &[]).exits(code);
    }
}

#[test]
fn a_key_whose_chain_is_not_the_only_shortest_is_flagged() {
    for (called, finding) in [
        ("pass", "nothing found"),
        ("right()", "ambiguous: another chain from start to end is as short"),
        ("end()", "ambiguous: a shorter chain than the key's goes from start to end"),
    ] {
        let context = two_ways("right, end", called);
        context.write(
            "ours.csv",
            "type,from,subject,prompt,key\nchain,Form.start,end,What is the shortest chain of calls from `Form.start` to \
             `end`? Give each function's file:line.,left ways.py:1\n",
        );
        context.gvg(&["questions", "import", "ours.csv", "--name", "ours"]).ok();
        let found = context.gvg(&["questions", "check", "ours"]).stdout;
        assert!(found.contains(finding), "{called}: {found}");
    }
}

#[test]
fn an_import_names_each_row_that_is_wrong() {
    let context = two_ways("right", "pass");
    for (rows, second) in [
        ("callers,,left ways.py:1\ncallers,Who calls end?,", "also on line 3: the key"),
        ("callers,Who calls end?,left gone.py:1\ncallers,Who calls left?,start lost.py:1", "also on line 3:"),
    ] {
        context.write("ours.csv", format!("type,prompt,key\n{rows}\n"));
        context.gvg(&["questions", "import", "ours.csv", "--name", "ours"]).exits(2).says("ours.csv:2").says(second);
    }
}

#[test]
fn exact_facts_are_not_asked_for_where_the_text_has_more_to_say() {
    for (source, request) in [
        ("LIMIT = 30\ndef raise_it():\n    global LIMIT\n    LIMIT = 60\n", "config=LIMIT"),
        ("API_SECRET = 'hunter-two'\n", "config=API_SECRET"),
        ("DB_PASS = 'hunter-two'\n", "config=DB_PASS"),
        ("GITHUB_PAT = 'hunter-two'\n", "config=GITHUB_PAT"),
        ("ADMIN_PIN = 4711\n", "config=ADMIN_PIN"),
        ("MODE_FAST = 'fast'\n", "config=MODE_FAST"),
        ("import os\nNAME = 'SHOP_URL'\ndef a():\n    os.getenv('SHOP_URL'), os.getenv(NAME)\n", "env=SHOP_URL"),
        ("TEXT = 'no such shelf'\ndef a():\n    raise KeyError('no such shelf')\n", "error=no such shelf"),
    ] {
        shop(&[("a.py", source)]).ask(request, &[]).exits(2).says("question about");
    }
}

#[test]
fn rust_tests_are_left_out_however_they_are_marked() {
    let source = "pub fn scale() {}\npub fn first() { scale(); }\n#[cfg(not(test))]\npub fn second() { scale(); }\n\
                  #[rstest]\nfn a() { scale(); }\n#[test_case(1)]\nfn b() { scale(); }\n\
                  #[tokio::test]\n// Slow.\nasync fn c() { scale(); }\n\
                  #[cfg(all(any(unix, windows), test))]\nmod checks { fn d() { super::scale(); } }\n";
    let context = shop(&[("Cargo.toml", "[package]\nname = 'shop'\n"), ("src/lib.rs", source)]);
    context.ask("callers=scale", &[]).ok();
    assert_eq!(context.first("key"), ["first src/lib.rs:2", "second src/lib.rs:4"]);
}

#[test]
fn a_variable_is_not_asked_for_where_a_string_may_read_it() {
    let read = ("a.py", "import os\ndef a():\n    return os.getenv('SHOP_DIR')\n");
    for other in [
        ("b.py", "import os\nos.path.expandvars('$SHOP_DIR/data')\n"),
        ("b.py", "import os\nos.getenv(f'SHOP_DIR')\n"),
        ("b.py", "import os\nos.getenv('''SHOP_DIR''')\n"),
        ("b.go", "package b\nvar dir = os.ExpandEnv(\"in ${SHOP_DIR}/x\")\n"),
        ("b.go", "package b\ntype C struct {\n\tDir string `json:\"dir\" env:\"SHOP_DIR\"`\n}\n"),
        ("b.ts", "export const dir = process.env[`SHOP_DIR`];\n"),
        ("bin/run", "#!/usr/bin/env node\nconsole.log(process.env.SHOP_DIR);\n"),
    ] {
        shop(&[read, other])
            .ask("env=SHOP_DIR", &[])
            .exits(2)
            .says("cannot tell what one use of a relevant name refers to");
    }
    let context = shop(&[read, ("b.py", "# SHOP_DIR\nprint('SHOP_DIR is not set', 'Set SHOP_DIR first')\n")]);
    context.ask("env=SHOP_DIR", &[]).ok();
    assert_eq!(context.first("key"), ["a.py:3"]);
}

#[test]
fn a_message_is_not_asked_for_where_a_pattern_or_a_script_has_it() {
    let made = "fn a() -> Result<(), &'static str> { Err(\"no such shelf\") }\n";
    shop(&[("a.rs", made)]).ask("error=no such shelf", &[]).ok();
    for other in [
        ("b.rs", "fn b() { if let Err(\"no such shelf\") = a() {} }\n"),
        ("bin/run", "#!/usr/bin/python3\nraise KeyError('no such shelf')\n"),
    ] {
        shop(&[("a.rs", made), other])
            .ask("error=no such shelf", &[])
            .exits(2)
            .says("cannot tell what one use of a relevant name refers to");
    }
}

#[test]
fn a_call_on_a_foreign_type_is_in_no_key_and_raises_no_flag() {
    let source = "use std::collections::BTreeSet;\npub struct Walk;\nimpl Walk { pub fn from_iter() {} }\n\
                  pub fn first() { Walk::from_iter(); }\npub fn second() { BTreeSet::from_iter([1]); }\n";
    let context = shop(&[("Cargo.toml", "[package]\nname = 'shop'\n"), ("src/lib.rs", source)]);
    context.ask("callers=Walk.from_iter", &[]).ok();
    assert_eq!(context.first("key"), ["first src/lib.rs:4"]);
    context.gvg(&["questions", "check"]).ok();
}
