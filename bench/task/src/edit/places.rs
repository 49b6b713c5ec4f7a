//! Where a test stands, going by its name. Reports do not say, or say it each in their own way.

use std::path::Path;

use gvg_base::re;
use gvg_lang::paths::{folder_of, outwards};

use super::files;
use super::fix::Fix;
use super::roles::Role;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestPlace {
    pub test: String,
    pub path: String,
    /// `None` if only its file is known, as when its name is computed.
    pub line: Option<u32>,
}

/// The places of those of `tests` that can be found in `tree` once it has the tests of `fix`.
pub fn find(tests: &[String], fix: &Fix, tree: &Path) -> Vec<TestPlace> {
    let unchanged = files::list(tree).filter(|path| fix.roles.of(path) == Role::Test && !fix.tests.contains_key(path));
    let paths = Vec::from_iter(fix.changed_tests().map(|(path, _)| path.clone()).chain(unchanged));
    let text = |path: &str| match fix.unfixed(path) {
        Some(file) => gvg_base::text::decode(&file.content),
        None => gvg_base::text::read(&tree.join(path)).unwrap_or_default(),
    };
    let place = |test: &String| {
        let (suite, name) = test.split_once("::").unwrap_or(("", test));
        let named = paths.iter().find(|path| is_named_by(suite, path));
        let in_package = paths.iter().filter(|path| suite.ends_with(folder_of(path)));
        let mut likely = named.into_iter().chain(in_package.chain(&paths).filter(|_| named.is_none()));
        let found = likely.find_map(|path| Some((path, Some(line_of(name, &text(path))?))));
        found.or(named.map(|path| (path, None))).map(|(path, line)| TestPlace {
            test: test.clone(),
            path: path.clone(),
            line,
        })
    };
    tests.iter().filter_map(place).collect()
}

/// Whether `suite` is the file's path, or its module or a class in that.
fn is_named_by(suite: &str, path: &str) -> bool {
    let module = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    // A class within another follows `$` in Java and `+` in C#, whose folders have dots where namespaces do.
    let (module, as_path) = (&module.replace('.', "/"), suite.replace(['.', '$', '+'], "/"));
    suite.rsplit(':').next() == Some(path)
        || outwards(&as_path).any(|it| it.contains('/') && module.ends_with(it) || it == module)
}

/// The line of the test's function or title, or else of the innermost group around it.
fn line_of(name: &str, text: &str) -> Option<u32> {
    let name = re!(r" #\d+$").replace(name, "");
    let function = re!(r"^(?:\w+::)*(\w+)(?:$|[\[/(])").captures(&name).map(|found| format!(" {}(", &found[1]));
    let titles = Vec::from_iter(name.split(" > ")).into_iter().rev();
    let mut marks =
        function.into_iter().chain(titles.flat_map(|title| ['"', '\'', '`'].map(|it| format!("{it}{title}{it}"))));
    marks.find_map(|mark| text.lines().position(|line| line.contains(&mark))).map(|at| at as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_s_names_lead_to_their_lines() {
        let text = "def test_a(x):\nfunc TestB(t *T) {\nfn c() {\ndescribe('d', () => {\n  it(\"e f\", () => {";
        let names = ["test_a[1-2]", "TestB/sub_case", "m::tests::c", "d > computed 3", "d > e f #2", "test_gone"];
        assert_eq!(names.map(|name| line_of(name, text)), [Some(1), Some(2), Some(3), Some(4), Some(5), None]);
        let named = [
            ("tests.test_a.Class", "tests/test_a.py"),
            ("it:tests/it.rs", "tests/it.rs"),
            ("a.BTest", "src/test/a/BTest.java"),
            ("Shop.Tests.RateTests+Edges", "tests/Shop.Tests/RateTests.cs"),
        ];
        assert!(named.iter().all(|(suite, path)| is_named_by(suite, path) && !is_named_by(suite, "tests/other.py")));
    }
}
