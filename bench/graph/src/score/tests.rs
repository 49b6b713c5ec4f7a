//! Scores hand-made edges against indexes built from marked source: `«name|symbol»` is a reference,
//! and `«name=symbol»` a definition.

use std::fs;

use protobuf::Message;
use scip::types::{Document, Index, Occurrence};
use tempfile::TempDir;

use super::report::{Cause, Faults, LanguageScore};
use super::*;

struct Repository(TempDir);

impl Repository {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Writes `files` under `prefix`, and an index of them with UTF-16 columns.
    fn index(&self, prefix: &str, files: &[(&str, &str)]) -> ScipFile {
        let folder = self.0.path().join(prefix);
        let mut index = Index::new();
        for (path, marked) in files {
            let (mut text, mut document) = (String::new(), Document::new());
            document.relative_path = path.to_string();
            for (at, piece) in marked.split(['«', '»']).enumerate() {
                let Some((name, symbols)) = piece.split_once(['|', '=']).filter(|_| at % 2 == 1) else {
                    text += piece;
                    continue;
                };
                let line = text.matches('\n').count() as i32;
                let column = text.rsplit('\n').next().unwrap().encode_utf16().count() as i32;
                document.occurrences.extend(symbols.split('|').map(|symbol| Occurrence {
                    range: vec![line, column, column + name.len() as i32],
                    symbol: match symbol.split_once('/') {
                        None => symbol.into(),
                        Some(("library", _)) => format!("x . library 1 {symbol}"),
                        Some(_) => format!("x . project 1 {symbol}"),
                    },
                    symbol_roles: piece.contains('=').into(),
                    ..Occurrence::default()
                }));
                text += name;
            }
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
            index.documents.push(document);
        }
        fs::write(folder.join("index.scip"), index.write_to_bytes().unwrap()).unwrap();
        ScipFile { path: folder.join("index.scip"), prefix: prefix.into() }
    }

    /// An edge is `file:line name -> file:line`, or `~>` if only possible. Lines from 100 are test code.
    fn score(&self, indexes: &[ScipFile], edges: &[&'static str]) -> Result<Score, Error> {
        let mut claims: BTreeMap<_, Claims> = BTreeMap::new();
        for edge in edges {
            let [file, line, name, arrow, target_file, target_line] = edge.split([' ', ':']).collect::<Vec<_>>()[..]
            else {
                panic!("malformed: {edge}")
            };
            let claims = claims.entry(file).or_default();
            claims.test_lines = vec![100..=u32::MAX];
            claims.edges.push(Edge {
                file,
                line: line.parse().unwrap(),
                name,
                caller: None,
                target_file,
                target_line: target_line.parse().unwrap(),
                target: name,
                certainty: if arrow == "->" { Certainty::Resolved } else { Certainty::Possible },
                caller_owner: None,
                caller_line: None,
                target_owner: None,
                test: false,
            });
        }
        let root = self.0.path().canonicalize().unwrap();
        Ok(compare(&Oracle::read(&root, indexes, &|path| !path.starts_with("vendor/"))?, &claims, Detail::All))
    }
}

fn scored(files: &[(&str, &str)], edges: &[&'static str]) -> LanguageScore {
    let repository = Repository::new();
    repository.score(&[repository.index("", files)], edges).unwrap().languages.remove(0)
}

fn causes(faults: &Faults) -> Vec<(u32, Cause)> {
    faults.all.iter().flatten().map(|fault| (fault.line, fault.cause)).collect()
}

#[test]
fn each_edge_is_right_false_or_unjudged() {
    let source = "def «f=a/f().»(«p=a/f().(p)»): ...
def «g=a/g().»(): ...
'😀'; «f|a/f().»()
«g|a/g().»()
x.«f|library/f().»()
«p|a/f().(p)»()
y.f()
«g|a/g().»()
«g|a/g().»()
«made|a/made().»()";
    let edges = [
        "a.py:3 f -> a.py:1",
        "a.py:4 g -> a.py:1",
        "a.py:5 f -> a.py:1",
        "a.py:6 p -> a.py:2",
        "a.py:7 f -> a.py:1",
        "a.py:8 g ~> a.py:2",
        "a.py:10 made -> a.py:1",
        "b.py:1 f -> a.py:1",
    ];
    let score = scored(&[("a.py", source)], &edges);
    assert_eq!((score.precision, score.recall), (Some(0.25), Some(0.25)));
    assert_eq!(causes(&score.false_edges), [(4, Cause::OtherTarget), (5, Cause::Outside), (6, Cause::Local)]);
    assert_eq!(causes(&score.misses), [(4, Cause::OtherTarget), (8, Cause::OnlyPossible), (9, Cause::NoEdge)]);
    assert_eq!((score.counts.unjudged_edges, score.counts.edges_in_uncovered_files), (3, 1));
}

#[test]
fn calls_of_one_name_on_one_line_are_paired_one_to_one() {
    let source = "def «f=a/f().»(): ...
«f|a/f().»(«f|a/f().»())
«f|a/f().»(x.«f|library/f().»())
«f|a/f().»(y.f())";
    let edges =
        ["a.py:2 f -> a.py:1", "a.py:3 f -> a.py:1", "a.py:3 f -> a.py:1", "a.py:4 f -> a.py:1", "a.py:4 f -> a.py:9"];
    let score = scored(&[("a.py", source)], &edges);
    assert_eq!(causes(&score.misses), [(2, Cause::NoEdge)]);
    assert_eq!(causes(&score.false_edges), [(3, Cause::Outside)]);
    assert_eq!((score.counts.right_edges, score.counts.unjudged_edges), (3, 1));
}

#[test]
fn overloads_unions_and_constructors_have_several_right_targets() {
    let source = "function «f=a/f().»(): void;
function «f=a/f().»() {}
class «A=a/A#» {
  «constructor=a/A#`<constructor>`().»() {}
  «m=a/A#m().»() {} }
«f|a/f().»(); new «A|a/A#`<constructor>`().»(); u.«m|library/m().|a/A#m().»();
new «A|a/A#»();";
    let edges = ["a.ts:6 f -> a.ts:2", "a.ts:6 A -> a.ts:3", "a.ts:6 m -> a.ts:5", "a.ts:7 A -> a.ts:4"];
    let score = scored(&[("a.ts", source)], &edges);
    assert_eq!((score.counts.call_sites, score.recall, score.precision), (4, Some(1.0), Some(1.0)));
}

#[test]
fn a_nested_function_is_a_symbol_but_a_variable_or_unresolved_import_is_not() {
    let source = "import {
  b, «lost=local 3» } from 'x';
function «inner=local 1»() {}
const «held=local 2» = pick();
«inner|local 1»(); «held|local 2»(); «lost|local 3»();";
    let score = scored(&[("a.ts", source), ("b.ts", "«inner|local 1»()")], &["a.ts:5 lost -> b.ts:1"]);
    assert_eq!((score.counts.call_sites, score.counts.unjudged_edges, score.precision), (1, 1, None));
}

#[test]
fn conversions_vendored_targets_and_tests_are_left_out() {
    let source = format!(
        "type «T=a/T#» int\nfunc «F=a/F().»() {{ «T|a/T#»(1); v.«F|v/F().»() }}{}«F|a/F().»()",
        "\n".repeat(98)
    );
    let files = [("a.go", source.as_str()), ("vendor/v.go", "func «F=v/F().»() { «F|v/F().»() }")];
    let score = scored(&files, &["a.go:2 T -> a.go:1", "a.go:2 F -> a.go:2", "a.go:100 F -> a.go:2"]);
    assert_eq!((score.recall, score.counts.right_edges), (None, 0));
    assert_eq!(causes(&score.false_edges), [(2, Cause::Outside)]);
    assert_eq!((score.counts.test_call_sites, score.counts.test_edges), (1, 1));
}

#[test]
fn indexes_of_sub_folders_share_symbols_but_prefer_their_own() {
    let repository = Repository::new();
    let one = repository.index("one", &[("a.py", "def «f=a/f().»(): ...\ndef «g=a/g().»(): ...")]);
    let two = repository.index("two", &[("a.py", "def «f=a/f().»(): «g|a/g().»()\n«f|a/f().»()")]);
    let score = repository.score(&[one, two], &["two/a.py:1 g -> one/a.py:2", "two/a.py:2 f -> one/a.py:1"]).unwrap();
    assert_eq!(causes(&score.languages[0].false_edges), [(2, Cause::OtherTarget)]);
    assert_eq!(score.languages[0].counts.found, 1);
}

#[test]
fn an_index_that_does_not_fit_is_refused() {
    let repository = Repository::new();
    let index = repository.index("sub", &[("a.py", "def «first=a/first().»(): ...\n«first|a/first().»()")]);
    let refusal = |index: &ScipFile| repository.score(std::slice::from_ref(index), &[]).unwrap_err();
    assert!(matches!(refusal(&ScipFile { prefix: "".into(), ..index.clone() }), Error::Mismatch { .. }));

    fs::write(repository.0.path().join("sub/a.py"), "import os\ndef first(): ...\nfirst()").unwrap();
    assert!(matches!(refusal(&index), Error::Mismatch { example, .. } if example == "sub/a.py"));

    let bytes = fs::read(&index.path).unwrap();
    for broken in [&bytes[..bytes.len() - 3], b"{\"documents\": []}"] {
        fs::write(&index.path, broken).unwrap();
        assert!(matches!(refusal(&index), Error::NotScip { .. }));
    }
    fs::write(&index.path, "").unwrap();
    assert!(matches!(refusal(&index), Error::Empty { .. }));
}

#[test]
fn rust_analyzers_marks_around_an_operator_are_no_mismatch() {
    let source = "fn «f=a/f().»() { «f|a/f().»()« |core/add().»«+|core/add().»« |core/add().»1 }";
    assert_eq!(scored(&[("a.rs", source)], &["a.rs:1 f -> a.rs:1"]).recall, Some(1.0));
}

#[test]
fn a_local_class_is_found_through_its_constructor() {
    let source = "class «L=local 1» {}\nnew «L|local 1`<constructor>`().»()";
    assert_eq!(scored(&[("a.ts", source)], &["a.ts:2 L -> a.ts:1"]).recall, Some(1.0));
}

#[test]
fn an_edge_into_a_file_that_the_index_lacks_is_unjudged_unless_the_target_is_a_library() {
    let source = "def «f=a/f().»(): ...\n«g|b/g().»()\n«g|b/g().»()\n«g|library/g().»()";
    let edges = ["a.py:2 g -> b.py:1", "a.py:3 g -> a.py:1", "a.py:4 g -> b.py:1", "b.py:1 f ~> a.py:1"];
    let score = scored(&[("a.py", source)], &edges);
    assert_eq!(causes(&score.false_edges), [(3, Cause::Outside), (4, Cause::Outside)]);
    assert_eq!((score.counts.unjudged_edges, score.counts.uncovered_files), (1, 1));
}
