//! One resolver a language, each behind [`Frontend`]. A language's profile is in `gvg-lang`.
//!
//! A language works in two steps. `extract` reads one file and knows no other, so its facts can be
//! cached by content. `resolve` sees the facts of all files and says what each site refers to.

pub(crate) mod csharp;
#[cfg(test)]
mod fixture;
pub(crate) mod go;
pub(crate) mod java;
mod limits;
mod nominal;
mod product;
pub(crate) mod python;
pub(crate) mod rust;
pub(crate) mod typescript;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use limits::Cuts;
use limits::{MAX_ANCESTORS, MAX_GLOB_DEPTH};

use crate::source::{EntryPoint, Language, Name, Node, Outline, SiteId, SymbolId};

/// Calls a function that is generic over a [`Frontend`] with that of a language. A new language needs a line here.
macro_rules! with_frontend {
    ($language:expr, $function:ident $arguments:tt) => {
        match $language {
            gvg_lang::Language::CSharp => $function::<$crate::languages::csharp::CSharp> $arguments,
            gvg_lang::Language::Java => $function::<$crate::languages::java::Java> $arguments,
            gvg_lang::Language::Go => $function::<$crate::languages::go::Go> $arguments,
            gvg_lang::Language::Python => $function::<$crate::languages::python::Python> $arguments,
            gvg_lang::Language::Rust => $function::<$crate::languages::rust::Rust> $arguments,
            gvg_lang::Language::TypeScript => $function::<$crate::languages::typescript::TypeScript> $arguments,
        }
    };
}
pub(crate) use with_frontend;

/// Whether the file at `path` is a manifest of any language.
pub(crate) fn is_manifest(path: &str) -> bool {
    fn is_manifest_of<L: Frontend>(path: &str) -> bool {
        L::is_manifest(path)
    }
    Language::all().any(|language| with_frontend!(language, is_manifest_of(path)))
}

/// Whether `module` is the name of a part of the standard library.
pub(crate) fn is_standard_module(language: Language, module: &str) -> bool {
    fn is_foreign<L: Frontend>(module: &str) -> bool {
        L::is_foreign(module)
    }
    with_frontend!(language, is_foreign(module))
}

/// Extraction and resolution recurse, down to `MAX_DEPTH`, and run on threads with this much stack.
pub const STACK_BYTES: usize = 256 << 20;

pub trait Frontend {
    const LANGUAGE: Language;

    /// What `resolve` needs to know about one file, beyond its outline.
    type Facts: Serialize + DeserializeOwned + Send + Sync;

    /// Whether `path` says how imports resolve, as `go.mod` does. Paths are relative to the repository.
    fn is_manifest(path: &str) -> bool;

    /// Whether an import whose module starts with this word certainly leads out of the project.
    fn is_foreign(module: &str) -> bool {
        Self::LANGUAGE.lines.is_standard_module(module)
    }

    fn extract(path: &str, root: Node) -> (Outline, Self::Facts);

    fn resolve(project: &Project<Self::Facts>) -> Resolution;
}

/// All files of one language, ordered by path.
pub struct Project<F> {
    pub files: Vec<File<F>>,
    pub manifests: Vec<Manifest>,
    pub cuts: Cuts,
}

pub struct File<F> {
    pub path: String,
    pub outline: Outline,
    pub facts: F,
}

pub struct Manifest {
    pub path: String,
    pub text: String,
}

/// A position in [`Project::files`].
pub type FileId = u32;

/// Something in the facts of a certain file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct In<T> {
    pub file: FileId,
    pub id: T,
}

impl<T> In<T> {
    /// Something else in the same file.
    pub fn with<U>(self, id: U) -> In<U> {
        In { file: self.file, id }
    }
}

/// A symbol of the project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Definition {
    pub file: FileId,
    pub symbol: SymbolId,
}

#[derive(Debug, Default)]
pub struct Resolution {
    /// For each file, what its sites refer to. A site may have several targets. One that is not
    /// listed is unresolved, and answers say so; but a reference that is not listed is no function.
    pub targets: Vec<Vec<(SiteId, Target)>>,
    pub implementations: Vec<Implementation>,
    /// Types, each with one that extends, embeds or implements it. Indirect pairs may be left out.
    pub subtypes: Vec<Implementation>,
    /// Entry points that are registered away from their definition, as a named route handler is.
    pub entries: Vec<(Definition, EntryPoint)>,
    /// Files that are test code by what another file says, as in Rust's `#[cfg(test)] mod name;`.
    pub test_files: Vec<FileId>,
    /// Files that are no test code in spite of their path.
    pub product_files: Vec<FileId>,
    /// The package of each file, if a manifest names it.
    pub packages: Vec<(FileId, Name)>,
    /// What may be called where no site names it, beyond what the outlines say.
    pub implicit: Vec<Definition>,
}

impl<F> Project<F> {
    /// Moves what `resolution` says of files and symbols into the outlines. A symbol keeps its first entry point.
    pub fn mark(&mut self, resolution: &mut Resolution) {
        for file in resolution.test_files.drain(..) {
            self.files[file as usize].outline.is_test = true;
        }
        for file in resolution.product_files.drain(..) {
            self.files[file as usize].outline.is_test = false;
        }
        for (file, package) in resolution.packages.drain(..) {
            self.files[file as usize].outline.package = Some(package);
        }
        for Definition { file, symbol } in resolution.implicit.drain(..) {
            self.files[file as usize].outline.symbols[symbol].is_implicit = true;
        }
        for (Definition { file, symbol }, entry) in resolution.entries.drain(..) {
            self.files[file as usize].outline.symbols[symbol].entry.get_or_insert(entry);
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// This definition and no other.
    Static(Definition),
    /// This declared method, and possibly any of its implementations.
    Dispatched(Definition),
    /// One of several definitions, or one that the evidence only suggests.
    Possible(Definition),
    /// This type or value, which is neither called nor handed on as a function here.
    Named(Definition),
    /// Certainly no symbol of the project: a library's, a built-in, or a local value.
    Foreign,
    /// Something unknown, instead of the site's other targets or for want of any.
    Unresolved,
}

/// A method that may run when `declared` is called. Indirect implementations are listed too.
/// A class is declared in this sense for the constructors, own or inherited, that calling it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Implementation {
    pub declared: Definition,
    pub by: Definition,
}
