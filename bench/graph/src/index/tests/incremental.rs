//! After any edits, an index that followed them equals one made afresh, byte for byte.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each language's files, and the pieces from which their texts are put together.
const LANGUAGES: [(&[&str], &[&str]); 4] = [
    (
        &["a.py", "b.py", "pkg/__init__.py", "pkg/b.py", "test_a.py"],
        &[
            "from b import f\n",
            "from pkg import g, A\n",
            "from .b import *\n",
            "def f(): g()\n",
            "def g(a: A): a.m(f)\n",
            "class A:\n    def m(self, x): f()\n",
            "class B(A):\n    def m(self, x): x.g()\n",
            "def (:\n",
        ],
    ),
    (
        &["a.go", "b.go", "lib/c.go", "a_test.go"],
        &[
            "import \"example.com/m/lib\"\n",
            "func F() { G(nil); lib.F() }\n",
            "func G(i I) { i.M() }\n",
            "type I interface { M() }\n",
            "type T struct{}\nfunc (T) M() { F() }\n",
            "func {\n",
        ],
    ),
    (
        &["a.ts", "b.ts", "lib/index.ts", "lib/c.js"],
        &[
            "import { f } from './b';\n",
            "import { g, A } from '@lib';\n",
            "export * from './c';\n",
            "export function f() { g(f); }\n",
            "export const g = () => new A().m();\n",
            "export class A { m() { f(); } }\n",
            "class {{\n",
        ],
    ),
    (
        &["src/lib.rs", "src/a.rs", "src/b/mod.rs"],
        &[
            "mod a; mod b;\n",
            "use crate::a::*;\n",
            "pub fn f() { crate::b::g(&S); }\n",
            "pub fn g(t: &dyn T) { t.m() }\n",
            "pub trait T { fn m(&self); }\n",
            "pub struct S; impl T for S { fn m(&self) { f() } }\n",
            "fn (\n",
        ],
    ),
];

const MANIFESTS: [(&str, [&str; 2]); 3] = [
    ("go.mod", ["module example.com/m\n", "module example.com/other\n"]),
    ("tsconfig.json", [r#"{"compilerOptions": {"paths": {"@lib": ["./lib"]}}}"#, "{"]),
    ("Cargo.toml", ["[package]\nname = 'm'\n", "[package]\nname = 'm'\n[lib]\npath = 'src/a.rs'\n"]),
];

#[derive(Debug, Clone)]
enum Edit {
    Write(&'static str, String),
    Rename(&'static str, &'static str),
    Delete(&'static str),
}

fn edit() -> impl Strategy<Value = Edit> {
    use proptest::sample::{select, subsequence};

    let source = select(&LANGUAGES[..]).prop_flat_map(|(paths, pieces)| {
        let write = (select(paths), subsequence(pieces, 0..=pieces.len())).prop_map(|(path, pieces)| {
            let package = if path.ends_with(".go") { "package lib\n" } else { "" };
            Edit::Write(path, format!("{package}{}", pieces.concat()))
        });
        prop_oneof![
            4 => write,
            1 => (select(paths), select(paths)).prop_map(|(from, to)| Edit::Rename(from, to)),
            1 => select(paths).prop_map(Edit::Delete),
            1 => select(paths).prop_map(|path| Edit::Write(path, "\0".into())),
        ]
    });
    let manifest = (select(&MANIFESTS[..]), 0..3usize).prop_map(|((path, texts), choice)| {
        texts.get(choice).map_or(Edit::Delete(path), |text| Edit::Write(path, (*text).into()))
    });
    prop_oneof![5 => source, 1 => manifest]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn equals_a_cold_index(edits in proptest::collection::vec(edit(), 20..40)) {
        let scratch = Scratch::with(&MANIFESTS.map(|(path, texts)| (path, texts[0])));
        for (paths, pieces) in LANGUAGES {
            let package = if paths[0].ends_with(".go") { "package lib\n" } else { "" };
            let whole = format!("{package}{}", pieces[..pieces.len() - 1].concat());
            paths.iter().for_each(|path| scratch.write(path, &whole));
        }
        let running = scratch.index(Freshness::Live);
        prop_assert!(running.graph().unwrap().edges().count() > 0);

        for (step, edit) in edits.iter().enumerate() {
            // A file that an earlier edit removed cannot be renamed or deleted.
            match edit {
                Edit::Write(path, text) => scratch.write(path, text),
                Edit::Rename(from, to) => drop(fs::rename(scratch.path(from), scratch.path(to))),
                Edit::Delete(path) => drop(fs::remove_file(scratch.path(path))),
            }
            // Now a server that keeps running, now a new process.
            let graph = if step % 3 == 0 { scratch.graph() } else { running.graph().unwrap() };

            let cache = TempDir::new().unwrap();
            let cold = Index::new(&scratch.path(""), cache.path(), Freshness::Live).unwrap();
            prop_assert_eq!(calls(&graph), calls(&cold.graph().unwrap()));
            // An edit that undoes the last one leaves a server's own graph valid, and the stored one unrenewed.
            scratch.graph();
            let stored = |index: &Index| fs::read(index.folder().join("graph")).unwrap();
            prop_assert!(stored(&running) == stored(&cold), "after {:?}", edit);
        }
    }
}
