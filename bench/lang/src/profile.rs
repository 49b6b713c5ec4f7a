//! What a language has to say about itself, and the questions that its profile answers.

use std::sync::LazyLock;

use gvg_base::re;
use strum::IntoEnumIterator;

use crate::call::{CallForm, Mention};
use crate::definitions::SyntaxRules;
use crate::lines::LineRules;
use crate::mentions::MentionRules;
use crate::surface::SurfaceRules;
use crate::{Grammar, Language, paths};

pub struct Profile {
    /// As indexes and JSON give it.
    pub name: &'static str,
    /// As messages give it, with the languages that are read as part of it.
    pub titles: &'static [&'static str],
    pub dialects: &'static [Dialect],
    /// Whether the language's conventions make the file at a path a test. Callers use [`is_test_file`].
    pub(crate) is_test_path: fn(&str) -> bool,
    pub line_comment: &'static str,
    /// What a prompt calls a type that only declares methods.
    pub interface: &'static str,
    /// The name that all constructors have.
    pub constructor: Option<&'static str>,
    pub has: Features,
    pub files: FileNames,
    pub(crate) call: fn(Mention) -> Option<CallForm>,
    pub syntax: &'static SyntaxRules,
    pub lines: &'static LineRules,
    pub mentions: &'static MentionRules,
    /// `None` for any new language: the declared graph then reads only the markup in its comments.
    pub surface: Option<&'static SurfaceRules>,
}

/// The files of a language that one grammar reads.
pub struct Dialect {
    pub language: Language,
    pub extensions: &'static [&'static str],
    /// The programs that run a script of it, without their versions.
    pub(crate) interpreters: &'static [&'static str],
    pub grammar: LazyLock<Grammar>,
}

/// What some languages have and others lack.
#[derive(Default)]
pub struct Features {
    /// A folder is what gets imported, and its files see each other's names.
    pub folder_packages: bool,
    /// A method stands outside its type's body, and its first line names the type.
    pub detached_methods: bool,
    /// A capital exports a name, and so does not say that it is a type or a constant.
    pub capitalised_exports: bool,
    /// A type implements an interface without saying so.
    pub implicit_interfaces: bool,
    /// Methods are inherited only from traits, and are called by the trait's name.
    pub traits: bool,
    /// `::` follows a module or a type, and `.` only an object.
    pub colon_paths: bool,
    /// `Name(x)` builds an enum's variant, and calls no function.
    pub variant_calls: bool,
    /// `Type(x)` converts a value, and calls no function.
    pub conversion_calls: bool,
    /// A variable at the top level often holds a function.
    pub function_values: bool,
    /// A file often takes all names of its neighbours with a wildcard.
    pub wildcard_neighbours: bool,
    /// Methods of one type may share a name, and differ in their parameters.
    pub overloads: bool,
    /// Every function is a member of a type, which calls its own without naming an object. A constructor has the name
    /// of its type.
    pub only_methods: bool,
    /// A method is handed on only as `a::name`. Elsewhere its name without a call is a variable's.
    pub method_references: bool,
    /// A carriage return alone ends a line.
    pub cr_line_ends: bool,
    /// Its SCIP indexer counts columns in bytes, and not in UTF-16.
    pub scip_byte_columns: bool,
    /// Its SCIP indexer marks a second definition of a name as a reference.
    pub scip_redefinitions: bool,
}

/// The names, or the ends of names, that say what a file is for.
#[derive(Default)]
pub struct FileNames {
    /// The stems of the files that are imported by their folder's name.
    pub index_stems: &'static [&'static str],
    /// Files that export whatever they import.
    pub reexporting: &'static [&'static str],
    /// Files that only declare what others define.
    pub declarations: &'static [&'static str],
    pub generated: &'static [&'static str],
    /// Files that may be shipped minified.
    pub minifiable: &'static [&'static str],
    /// Files that are meant to hold elements, as in `<Name />`.
    pub with_elements: &'static [&'static str],
    /// Files of settings whose extension does not show that.
    pub settings: &'static [&'static str],
}

impl Dialect {
    pub(crate) const fn new(
        language: Language,
        extensions: &'static [&'static str],
        interpreters: &'static [&'static str],
        grammar: fn() -> Grammar,
    ) -> Self {
        Self { language, extensions, interpreters, grammar: LazyLock::new(grammar) }
    }

    pub fn of(path: &str) -> Option<&'static Self> {
        Self::of_extension(path.rsplit_once('.')?.1)
    }

    pub(crate) fn of_extension(extension: &str) -> Option<&'static Self> {
        Language::all().flat_map(|language| language.dialects).find(|dialect| dialect.extensions.contains(&extension))
    }
}

impl Language {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::iter()
    }

    pub fn of(path: &str) -> Option<Self> {
        Dialect::of(path).map(|dialect| dialect.language)
    }

    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        self.dialects.iter().flat_map(|dialect| dialect.extensions).copied()
    }

    /// That of its first dialect.
    pub fn grammar(self) -> &'static Grammar {
        &self.dialects[0].grammar
    }

    /// Where the names that the file at `path` defines need no import: in the file itself, or in its folder.
    pub fn home(self, path: &str) -> &str {
        if self.has.folder_packages { paths::folder_of(path) } else { path }
    }

    /// What is imported to reach the file at `path`: its folder, or the file without its extension.
    pub fn module_path(self, path: &str) -> &str {
        let stem = self.without_extension(path);
        let is_folder = self.has.folder_packages || self.files.index_stems.contains(&paths::file_name(stem));
        if is_folder { paths::folder_of(path) } else { stem }
    }

    /// Removes only an extension of this language.
    pub fn without_extension(self, path: &str) -> &str {
        path.rsplit_once('.').filter(|_| Self::of(path) == Some(self)).map_or(path, |(stem, _)| stem)
    }
}

/// The one rule for what a test file is. A file in no known language goes by the usual names.
pub fn is_test_file(path: &str) -> bool {
    match Language::of(path) {
        Some(language) => (language.is_test_path)(path),
        None => re!(r"(^|/)(tests?|__tests__|testdata)/|\.(test|spec)\.[[:word:]]+$").is_match(path),
    }
}

/// Whether constructors have this name in some language.
pub fn is_constructor(name: &str) -> bool {
    Language::all().any(|language| language.constructor == Some(name))
}

/// A regular expression for the extension of any language, without its dot.
pub fn extension_pattern() -> String {
    format!("(?:{})", Vec::from_iter(Language::all().flat_map(Language::extensions)).join("|"))
}

/// `a, b and c`, if `conjunction` is `and`.
pub fn list_names<'a>(names: impl Iterator<Item = &'a str>, conjunction: &str) -> String {
    let mut names = Vec::from_iter(names);
    let last = names.pop().unwrap_or_default();
    format!("{} {conjunction} {last}", names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_the_conventions_of_maven_gradle_and_dotnet() {
        let tests = [
            "core/src/test/java/a/Helper.java",
            "src/testFixtures/java/a/B.java",
            "src/integrationTest/java/B.java",
            "src/it/sample/B.java",
            "javatests/a/B.java",
            "src/a/BTest.java",
            "tests/Shop/A.cs",
            "Src/Shop.Tests/A.cs",
            "Shop.UnitTests/A.cs",
            "Shop.Tests.Common/A.cs",
        ];
        tests.iter().for_each(|path| assert!(is_test_file(path), "{path}"));
        let products = ["src/main/java/a/test/SpringTest.java", "src/latest/java/B.java", "Contests/SpeedTest.cs"];
        products.iter().for_each(|path| assert!(!is_test_file(path), "{path}"));
    }
}
