//! What a file is to a question that leaves out tests.

use gvg_base::re;
use gvg_lang::paths::ends_with_any;
use gvg_lang::{Language, is_test_file};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    /// Subjects are drawn from these.
    Product,
    /// Generated code, examples and declaration files. They count in a key, but nobody asks about them.
    Incidental,
    /// Mocks, fixtures and the like. Readers differ on whether they are tests, so no key may depend on them.
    Doubtful,
    Test,
}

/// A path that says in so many words that it is a test. `__mocks__` and `benches` do not.
fn says_test(path: &str) -> bool {
    re!(r"(?i)(^|[/_.])((conf)?tests?|testdata)[/_.]|\.spec\.|(?-i:[a-z]Tests?/.*\.(java|cs)$)").is_match(path)
}

/// A notice that a file is generated stands within so many bytes of its start, after a licence.
const HEAD: usize = 1500;

impl FileRole {
    /// Whether every reader would take the file at `path` for a test.
    pub fn is_plain_test(path: &str) -> bool {
        is_test_file(path) && says_test(path)
    }

    /// Whether the path says so, and the language's tools do not: Go compiles `tests/framework/` like any package.
    pub fn is_disputed_test(path: &str) -> bool {
        !is_test_file(path) && says_test(path)
    }

    /// `is_marked` says that the graph takes it for a test: by its path, or by its code, as with `#[cfg(test)] mod`.
    pub fn of(path: &str, language: Language, text: &str, is_marked: bool) -> Self {
        let doubtful = re!(concat!(
            r"(?i)(^|[/_.-])(test(s|ing|data|utils?|helpers?)?|mocks?|fakes?|fixtures?|fuzzers?|e2e|playwright|cypress)[/_.-]",
            r"|(^|/)(benches|vendor|third_party)/|[.-]spec\.\w+$"
        ));
        let incidental = re!(r"(^|/)(examples?[/_]|docs?/)|[._](gen|generated|stories)\.");
        let generated = re!(r"(?i)@generated|code generated|auto-?generated|do not edit");
        if is_marked && (says_test(path) || !is_test_file(path)) {
            Self::Test
        } else if is_marked
            || is_test_file(path)
            || doubtful.is_match(path)
            || (language.syntax.imports_test_library)(text)
        {
            Self::Doubtful
        } else if incidental.is_match(path)
            || ends_with_any(path, language.files.declarations)
            || ends_with_any(path, language.files.generated)
            || generated.is_match(&text[..text.floor_char_boundary(HEAD)])
        {
            Self::Incidental
        } else {
            Self::Product
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn support_for_tests_is_doubtful_whatever_it_is_called() {
        for (path, text, role) in [
            ("rest/resttest/rest.go", "import (\n\t\"fmt\"\n\t\"testing\"\n)", FileRole::Doubtful),
            ("rest/check.go", "import \"testing\"", FileRole::Doubtful),
            ("test/e2e/framework.go", "", FileRole::Doubtful),
            ("api/fuzzer/funcs.go", "", FileRole::Doubtful),
            ("watcher/example_handler.go", "", FileRole::Incidental),
            ("latest/stage.go", "var stage = \"testing\"", FileRole::Product),
        ] {
            assert_eq!(FileRole::of(path, Language::Go, text, false), role, "{path}");
        }
    }
}
