//! "Complete" is checked against every place that has the name.

use super::*;

const COMPLETE: &str = "Note: complete";

#[track_caller]
fn callers(fixture: &str, symbol: &str) -> String {
    Repository::new(fixture).ask(json!({"op": "callers", "symbol": symbol}))
}

#[track_caller]
fn assert_doubts(fixture: &str, symbol: &str, part: &str) {
    let answer = callers(fixture, symbol);
    assert_holds(&answer, part);
    assert!(!answer.contains(COMPLETE), "{answer}");
}

#[test]
fn a_name_in_a_template_a_setting_or_a_string_is_listed_beside_the_callers() {
    let code = "//- app.py\nclass Hero:\n    def retire(self): ...\ndef send_mail(): Hero().retire()\ndef main(): send_mail()\n";
    for (other, symbol, item) in [
        ("hero.html\n<p>\n<a (click)=\"retire()\">", "retire", "(text) hero.html:2 [unchecked text]"),
        ("templates/mail.txt\n{{ hero.retire }}", "retire", "(text) templates/mail.txt:1 [unchecked text]"),
        ("jobs.yaml\ntask: app.send_mail", "send_mail", "(text) jobs.yaml:1 [unchecked text]"),
        ("Makefile\nall:\n\tpython -m app send_mail", "send_mail", "(text) Makefile:2 [unchecked text]"),
        ("Job.kt\nclass Job { void go() { send_mail(); } }", "send_mail", "(text) Job.kt:1 [unchecked text]"),
        ("b.py\ndef later(queue): queue.add('app.send_mail')", "send_mail", "later b.py:1 [unchecked text]"),
        ("b.py\ndef end(hero): getattr(hero, 'retire')()", "retire", "end b.py:1 [unchecked text]"),
        ("b.py\ndef end(hero):\n    x = ) hero.retire() (\n", "retire", "b.py:2"),
        ("b.py\nx = 1\n# note\rsend_mail()\n", "send_mail", "b.py:2"),
    ] {
        assert_doubts(&format!("{code}//- {other}\n"), symbol, item);
    }
    let component = "//- A.svelte\n<script>\nfunction save() {}\nsave()\n</script>\n<a on:click={save}>\n";
    assert_doubts(component, "save", "use it:\n(top-level) A.svelte:5 [unchecked text]");
}

#[test]
fn a_call_through_an_import_that_was_taken_for_a_librarys_is_listed() {
    let shared = "//- shared/index.js\nexport function pad() {}\nexport class Box { open() {} }\n";
    for (user, symbol) in [
        ("import { pad } from 'common';\nexport function go() { pad(); }", "pad"),
        ("import { pad as fill } from 'common';\nexport function go() { fill(); }", "pad"),
        ("import * as common from 'common';\nexport function go() { common.pad(); }", "pad"),
        ("const common = require('common');\nfunction go() { common.pad(); }", "pad"),
        ("import { Box } from 'common';\nexport function go() { new Box().open(); }", "Box.open"),
    ] {
        assert_doubts(&format!("{shared}//- app/m.js\n{user}\n"), symbol, "go app/m.js:2 [un");
    }
    assert_doubts(
        "//- lib/a.py\ndef pad(): ...\n//- m.py\nimport common\ndef go(): common.pad()\n",
        "pad",
        "go m.py:2 [un",
    );
    assert_doubts(
        "//- app/queue.py\ndef pad(): ...\n//- m.py\nimport queue\ndef go(): queue.pad()\n",
        "pad",
        "go m.py:2 [un",
    );
    assert_doubts(
        "//- b/b.go\npackage b\ntype Pad int\n//- m.go\npackage m\nimport \"x/b\"\nvar v b.Pad\n",
        "Pad",
        "m.go:3",
    );
    let go = "//- b/b.go\npackage b\ntype T struct{ Pad int }\n//- m.go\npackage m\nimport \"x/b\"\nvar t *b.T\nvar v = t.Pad\n";
    assert_doubts(go, "Pad", "v m.go:4 [unchecked name]");
    let cargo = "//- Cargo.toml\n[package]\nname = 'k'\nedition = '2021'\n[dependencies]\ncommon = '1'\n";
    assert_doubts(
        &format!("{cargo}//- src/lib.rs\nfn pad() {{}}\nfn go() {{ common::pad() }}\n"),
        "pad",
        "go src/lib.rs:2 [un",
    );
}

#[test]
fn comments_locals_imports_and_what_is_resolved_elsewhere_leave_an_answer_complete() {
    let python = r#"
//- a.py
def join(): "Call join() to join."
def user(): join()
//- b.py
import os.path
from a import user
# join() is not called here
def other(join): return [join, os.path.join("we join them"), ", ".join([])]
//- c.py
def join(): ...
join()
"#;
    let go = "//- go.mod\nmodule m\n//- a.go\npackage m\nimport \"errors\"\nfunc New() {}\n\
        // New is New()\nfunc user(e struct{ New int }) error {\nNew(); return errors.New(\"\") }\n";
    let tsx = "//- a.tsx\nexport function Card() {}\n//- b.tsx\nimport { Card } from './a';\nconst user = () => <Card>\n</Card>;\n";
    let rust =
        "//- lib.rs\nmod parse { pub fn parse() {} }\nfn user(a: u8) { parse::parse(); let parse = a; drop(parse) }\n";
    for (fixture, symbol) in [(python, "a.py:join"), (go, "a.go:3"), (tsx, "Card"), (rust, "parse")] {
        let answer = callers(fixture, symbol);
        assert_holds(&answer, "has 1 caller");
        assert!(answer.ends_with("Note: complete; every use of the name is accounted for."), "{answer}");
    }
    assert_holds(&callers("//- a.py\ndef dead(): ...\n# dead() is gone\n", "dead"), "has no callers.\nNote: complete");
}

#[test]
fn documents_and_exports_are_only_noted_unless_nothing_uses_the_symbol() {
    let fixture = "//- p/a.py\ndef send_mail(): ...\n//- p/__init__.py\nfrom .a import send_mail\n//- README.md\nUse send_mail.\n";
    assert_doubts(
        fixture,
        "send_mail",
        "p/__init__.py:1 [unchecked import or export]\n(text) README.md:1 [unchecked text]",
    );
    let answer = callers(&format!("{fixture}//- m.py\nfrom p import send_mail\nsend_mail()\n"), "send_mail");
    assert_holds(&answer, "Note: complete; it is named but seems unused at p/__init__.py:1, README.md:1.");
}

#[test]
fn many_places_are_counted_and_paged_and_those_in_tests_are_counted() {
    let pages: String = (0..7).map(|n| format!("//- p{n}.html\n{{{{ send_mail }}}}\n")).collect();
    let repository =
        Repository::new(&format!("//- a.py\ndef send_mail(): ...\n{pages}//- test_a.py\ndef test(x): x.send_mail()\n"));
    let first = repository.ask(json!({"op": "callers", "symbol": "send_mail"}));
    for part in
        ["no callers outside tests.\n7 other places", "p4.html", "offset=5.", "1 possible use in tests left out"]
    {
        assert_holds(&first, part);
    }
    assert_eq!(repository.items(json!({"op": "callers", "symbol": "send_mail", "offset": 5})).len(), 2);
}

#[test]
fn a_name_that_is_built_at_run_time_is_told_of_where_it_fits() {
    let python = "//- v.py\nclass Base:\n    def show(self, node):\n        BUILD\nclass Printer(Base):\n    \
        def visit_leaf(self): ...\n    def go(self): self.visit_leaf()\nclass Other:\n    def visit_twig(self): ...\n";
    for (build, place) in [
        ("getattr(self, 'visit_' + node.kind)()", "v.py:3 (visit_*)"),
        ("name = f'visit_{node.kind}'; getattr(self, name)()", "v.py:3 (visit_*)"),
        ("getattr(self, node.kind)()", "v.py:3."),
    ] {
        let fixture = python.replace("BUILD", build);
        assert_doubts(&fixture, "visit_leaf", &format!("names are built at run time at {place}"));
        assert_holds(&callers(&fixture, "visit_twig"), COMPLETE);
    }
    assert_holds(&callers(&python.replace("BUILD", "getattr(self, 'do_' + node.kind)()"), "visit_leaf"), COMPLETE);
    for (fixture, symbol) in [
        ("//- a.py\ndef cmd_go(): ...\ndef run(name): globals()['cmd_%s' % name]()\n", "cmd_go"),
        ("//- cmds.py\ndef go(): ...\n//- a.py\nimport cmds\ndef run(name): getattr(cmds, name)()\n", "go"),
        ("//- a.py\ndef go(): ...\nfor name, it in globals().items(): it()\n", "go"),
        ("//- a.py\nimport inspect\nclass A:\n    def go(self): ...\ndef run(it): inspect.getmembers(it)\n", "go"),
        ("//- h.ts\nexport function go() {}\n//- a.ts\nimport * as h from './h';\nObject.values(h)\n", "go"),
        ("//- hooks.ts\nexport function go() {}\n//- a.ts\nimport * as h from './hooks';\nObject.values(h)\n", "go"),
        (
            "//- hooks.js\nexports.go = function () {}\n//- a.js\nconst h = require('./hooks.js');\nObject.values(h)\n",
            "go",
        ),
        ("//- cmds.py\ndef go(): ...\n//- a.py\nimport cmds as c\ndef run(name): return getattr(c, name)\n", "go"),
        ("//- a.py\nclass A:\n    def x_go(self): ...\n    def run(self, k): eval('self.x_' + k)\n", "x_go"),
        ("//- a.py\nclass A:\n    def go(self): ...\n    def run(self, k): exec(f'self.{k}()')\n", "go"),
        ("//- a.js\nfunction go() {}\nfunction run(k) { eval(k + '()') }\n", "go"),
        ("//- a.py\nimport fire\nclass Cli:\n    def go(self): ...\nfire.Fire(Cli())\n", "go"),
        ("//- a.py\nimport fire\ndef go(): ...\nfire.Fire()\n", "go"),
        ("//- a.py\nclass Api:\n    def go(self): ...\ndef serve(server, it): server.register_instance(it)\n", "go"),
        ("//- a.py\nclass A:\n    def go(self): ...\ndef run(it, k):\n    f = getattr(it, k, None)\n    f()\n", "go"),
        ("//- a.js\nclass A { go() {} }\nfunction run(it, k) { const f = it[k]; return f(1) }\n", "go"),
        ("//- a.ts\nclass A {\nonOpen() {}\nfire(kind) { this[`on${kind}`]() } }\n", "onOpen"),
        ("//- a.js\nconst table = { open() {} };\nfunction fire(kind) { const it = table[kind]; it() }\n", "open"),
        (
            "//- a.go\npackage a\ntype T int\nfunc (T) DoIt() {}\nfunc f(v V, k string) { v.MethodByName(\"Do\" + k) }\n",
            "DoIt",
        ),
        ("//- lib.rs\nfn read_u8() {}\nmacro_rules! read { ($t:ident) => { paste! { [<read_ $t>]() } } }\n", "read_u8"),
    ] {
        assert_doubts(fixture, symbol, "names are built at run time");
    }
}

#[test]
fn what_a_library_may_use_is_never_called_unused() {
    for (fixture, symbol, reason) in [
        (
            "//- a.py\nfrom jobs import app\n@app.task(retries=1)\ndef send(): ...\n",
            "send",
            "`@app.task` may get send used",
        ),
        ("//- lib.rs\n#[inline]\n#[no_mangle]\nfn add() {}\n", "add", "`no_mangle` may get add used"),
        ("//- lib.rs\n#[unsafe(no_mangle)]\nfn add() {}\n", "add", "`no_mangle` may get add used"),
        ("//- pages/a.ts\nexport function getServerSideProps() {}\n", "getServerSideProps", "a library may find"),
        ("//- db/versions/a.py\ndef upgrade(): ...\n", "upgrade", "a library may find"),
        ("//- plugin.py\ndef pytest_configure(config): ...\n", "pytest_configure", "a library may find"),
        ("//- a.py\nclass Book:\n    class Meta: ...\n", "Meta", "a library may find"),
        ("//- a.py\nclass Base: ...\nclass Csv(Base): ...\nBase.__subclasses__()\n", "Csv", "a library may find"),
        ("//- a.py\nimport json\nclass Sink:\n    def write(self): ...\njson.dump(1, Sink())\n", "write", "a library"),
        (
            "//- a.js\nconst { Transform } = require('stream');\nnew Transform({\ntransform() {} })\n",
            "transform",
            "a library",
        ),
        ("//- lib.rs\nconst width: usize = 1;\nfn f() { println!(\"{:width$}\", 1) }\n", "width", "lib.rs:2"),
        ("//- a.ts\nexport default function page() {}\n", "page", "`export default`"),
        ("//- a.go\npackage main\nfunc init() {}\nfunc main() {}\n", "init", "`func init`"),
        ("//- a.go\npackage main\nfunc main() {}\n", "main", "is an entry point"),
        ("//- a.go\npackage a\ntype T struct{ Size int }\n", "Size", "serialized without being named"),
    ] {
        assert_doubts(fixture, symbol, reason);
    }
    assert_holds(&callers("//- a.py\nclass A:\n    @staticmethod\n    def dead(): ...\n", "dead"), COMPLETE);
}

#[test]
fn only_the_unread_files_that_hold_the_name_are_named() {
    let fixture = "//- a.py\ndef price(): ...\ndef other(): ...\n//- broken.py\ndef (:\n//- nul.py\n'\0'; price()\n\
        //- tax/.git/HEAD\n//- tax/vat.py\nprice()\n";
    assert_doubts(fixture, "price", "indexed: nul.py (left out, binary), tax (left out, another repository).");
    assert_holds(&callers(fixture, "other"), "has no callers.\nNote: complete");
    let repository = Repository::new("//- broken.py\ndef f(): g()\ndef (:\n");
    assert_holds(
        &repository.ask(json!({"op": "callees", "symbol": "f"})),
        "not fully indexed: broken.py (indexed around",
    );
    assert_holds(&repository.ask(json!({"op": "overview"})), "broken.py [indexed around syntax");
}

#[test]
fn an_unread_file_is_searched_again_once_it_has_changed() {
    let repository = Repository::new("//- a.py\ndef price(): ...\n//- tax/.git/HEAD\n//- tax/vat.py\nother()\n");
    let ask = || repository.ask(json!({"op": "callers", "symbol": "price"}));
    // The words of a file that was just written are not kept.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    assert_holds(&ask(), COMPLETE);
    fs::write(repository.folder.path().join("repo/tax/vat.py"), "price()\n").unwrap();
    assert_holds(&ask(), "tax (left out, another repository)");
}

#[test]
fn a_file_that_product_code_imports_is_no_test() {
    for (fixture, caller) in [
        (
            "//- mark.ts\nexport function mark() {}\n//- ui/test/Quiz.ts\nimport { mark } from '../../mark';\nmark();\n\
            //- ui/test/index.ts\nexport * from './Quiz';\n//- main.ts\nimport './ui/test';\n\
            //- e2e/setup.ts\nimport { mark } from '../mark';\nmark();\n//- vite.config.ts\nimport './e2e/setup';\n",
            "ui/test/Quiz.ts:2",
        ),
        (
            "//- p/m.py\ndef mark(): ...\n//- p/ab_test.py\nfrom .m import mark\nmark()\n//- p/main.py\nfrom . import ab_test\n\
            //- p/test_m.py\nfrom .m import mark\nmark()\n",
            "p/ab_test.py:2",
        ),
        (
            "//- go.mod\nmodule m\n\
            //- testdata/d.go\npackage d\nimport \"m/b\"\nvar _ = b.Mark()\n//- b/b.go\npackage b\nfunc Mark() int\n\
            //- b/b_test.go\npackage b\nvar _ = Mark()\n//- main.go\npackage main\nimport _ \"m/testdata\"\n",
            "testdata/d.go:3",
        ),
        (
            "//- Cargo.toml\n[package]\nname = 'k'\nedition = '2021'\n//- src/lib.rs\n#[path = \"../tests/quiz.rs\"]\nmod quiz;\n\
            pub fn mark() {}\n//- tests/quiz.rs\nfn quiz() { crate::mark() }\n//- tests/real.rs\nfn real() { k::mark() }\n",
            "tests/quiz.rs:1",
        ),
    ] {
        let answer = callers(fixture, if fixture.contains("go.mod") { "Mark" } else { "mark" });
        assert_holds(&answer, caller);
        assert_holds(&answer, "1 caller in tests left out");
    }
}
