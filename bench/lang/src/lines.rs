//! What the scripted agent sees in lines of source without a parser, and the patterns that it hands to grep.
//!
//! A pattern is paid for in tokens, so each is as short as will do. `NAME` stands for the names that are sought.

use gvg_base::re;
use regex::{Captures, Regex};

pub struct LineRules {
    /// The lines that define a function or a class, or that pass one on under the name.
    pub function_pattern: &'static str,
    pub method_pattern: &'static str,
    /// A type, or a block of its methods.
    pub type_pattern: &'static str,
    /// A call, a definition or a renaming. Imports and most comments do not match.
    pub mention_pattern: &'static str,
    /// The same for a capitalised name, if a class or an element takes more to find.
    pub capitalised_mention_pattern: Option<&'static str>,
    /// Where a variable, a parameter or a field is given its type or its first value.
    pub declaration_pattern: &'static str,
    /// The lines that open whatever code can stand in.
    pub outline_pattern: &'static str,
    /// The lines at the left margin that a method can stand under.
    pub top_level_pattern: &'static str,
    /// Whole import statements that bring in some name. It spans lines.
    pub import_pattern: &'static str,
    /// A line that uses a module of some name.
    pub module_use_pattern: &'static str,
    /// The lines from a function's first to the start of one in its body, if at most `REACH` lie between.
    pub lead_in_pattern: &'static str,
    /// A short glob for the extensions of its files.
    pub extension_glob: &'static str,
    /// Globs that spare a search most tests: one of the whole repository, and one of a module.
    pub test_globs: (&'static str, &'static str),
    /// Words that look like calls, and the functions that are always in scope. Spaces part the words of these lists.
    pub builtins: &'static str,
    /// Methods of the standard library, which nobody looks up in the project without a reason.
    pub standard_methods: &'static str,
    pub standard_modules: &'static str,
    pub module_separators: &'static [char],
    /// What joins a module and a name that is imported from it, if that name may be a module too.
    pub submodule_separator: Option<&'static str>,
    pub comments_and_strings: fn() -> &'static Regex,
    /// The pattern of the code within a string, if that string can hold any.
    pub interpolation: fn(&str) -> Option<&'static Regex>,
    /// The definition that starts on a line of code.
    pub header: fn(&str) -> Option<Header>,
    /// Whether a line's indentation says nothing of where it belongs.
    pub is_unindented: fn(&str) -> bool,
    /// Whether a name is called, given its line before it and all after it.
    pub is_called: fn(&str, &str) -> bool,
    /// The imports in some lines of a file. The lines need not be adjacent.
    pub imports: fn(&str) -> Vec<Import>,
    /// The module path that a relative import means, given the import and the importing file.
    pub relative_module: fn(&str, &str) -> Option<String>,
    pub visibility: fn(Function<'_>) -> Visibility<'_>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Function,
    /// It is called only on an object.
    Method,
    /// A method if it stands right in a type, and otherwise a call.
    MethodOrCall,
    Type,
    /// A variable at the top level, which may hold a function.
    Value,
    /// Rust's `impl`, named after its type.
    Impl,
    Module,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Header {
    pub name: String,
    pub kind: Kind,
    /// Go names a method's type, and its own name for the object, on this line.
    pub owner: Option<String>,
    pub object: Option<String>,
}

/// One name that a file imports. A wildcard has the name `*`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// What the importing file calls it.
    pub local: String,
    pub module: String,
    /// What it is called in `module`, or nothing if it is the module itself.
    pub name: Option<String>,
}

/// A function, as its first line shows it.
pub struct Function<'a> {
    pub path: &'a str,
    pub name: &'a str,
    /// The line without its indentation.
    pub text: &'a str,
    /// It stands in a type or a function.
    pub is_inner: bool,
    /// Looks up the first line of the `impl` around it.
    pub outer_impl: &'a dyn Fn() -> Option<String>,
}

/// Where a function can be called from.
pub enum Visibility<'a> {
    Public,
    /// Its file, or its package.
    Home,
    /// All files below this folder.
    Folder(&'a str),
    /// The file with this stem, and all below the folder of that name.
    Module(&'a str),
    /// The files of a partial type, which have this stem and perhaps a word more, as `Shelf.Loans.cs` has.
    Parts(&'a str),
}

impl LineRules {
    pub fn is_builtin(&self, name: &str) -> bool {
        self.builtins.split(' ').any(|own| own == name)
    }

    pub fn is_standard_method(&self, name: &str) -> bool {
        self.standard_methods.split(' ').any(|own| own == name)
    }

    /// Whether a module is plainly part of the standard library.
    pub fn is_standard_module(&self, module: &str) -> bool {
        self.standard_modules.split(' ').any(|own| Some(own) == module.split(self.module_separators).next())
    }

    /// Blanks out comments and strings, but for the code that is interpolated into them. Lines and offsets stay.
    pub fn mask(&self, text: &str) -> String {
        let masked = (self.comments_and_strings)().replace_all(text, |found: &Captures| {
            let mut blank: String = found[0].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            let holes = (self.interpolation)(&found[0]).into_iter().flat_map(|holes| holes.find_iter(&found[0]));
            holes.for_each(|hole| blank.replace_range(hole.range(), hole.as_str()));
            blank
        });
        masked.into_owned()
    }

    /// The import as a module, for `local.something`.
    pub fn module_of(&self, Import { module, name, .. }: &Import) -> String {
        match (name, self.submodule_separator) {
            (Some(name), Some(separator)) if module.ends_with(separator) => format!("{module}{name}"),
            (Some(name), Some(separator)) => format!("{module}{separator}{name}"),
            _ => module.clone(),
        }
    }
}

impl Import {
    pub(crate) fn new(local: &str, module: &str, name: Option<&str>) -> Self {
        Self { local: local.into(), module: module.into(), name: name.map(String::from) }
    }
}

/// The first of `forms` that matches. Each has the name as its first group.
pub(crate) fn first_header(code: &str, forms: &[(&Regex, Kind)]) -> Option<Header> {
    forms.iter().find_map(|(form, kind)| {
        Some(Header { name: form.captures(code)?.get(1)?.as_str().into(), kind: *kind, owner: None, object: None })
    })
}

/// The names and local names in `a, b as c`.
pub(crate) fn imported_names(text: &str) -> impl Iterator<Item = (&str, &str)> {
    re!(r"(?:type )?([\w.*$]+)(?: as (\w+))?").captures_iter(text).filter_map(|item| {
        let name = item.get(1)?;
        Some((name.as_str(), item.get(2).unwrap_or(name).as_str()))
    })
}
