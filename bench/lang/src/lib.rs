//! All that gvg knows of each programming language, but for how the graph resolves its names.
//!
//! A language is one module in `languages`, which fills in a [`Profile`]. Other crates ask the profile, and never name
//! a language. A profile has a part for each way in which source is read:
//!
//! - `call` tells from the text around a name whether it is called: for scoring the graph, and for the generator.
//! - `code` finds the code in a file, which may be a script, a component or a notebook: for the graph.
//! - `conditionals` finds the directives of C#, and lets a grammar read both sides of `#if`.
//! - `definitions` finds definitions in a `syntax` tree: for the generator.
//! - `lines` reads single lines without a parser: for the scripted agent.
//! - `mentions` says which names are no ordinary code: for the graph's check that an answer is complete.
//! - `overloads` reads parameters and counts arguments: for the generator and the scripted agent.
//! - `surface` lists a file's exports and imports: for the declared graph.

mod abridged;
mod call;
mod census;
mod code;
pub mod conditionals;
pub mod definitions;
mod languages;
pub mod lines;
pub mod mentions;
mod name;
pub mod overloads;
pub mod paths;
mod profile;
pub mod surface;
mod syntax;

pub use call::{CallForm, declares, is_word};
pub use census::{is_third_party, main_languages, source_language};
pub use code::{Code, Container, NoCode};
pub use languages::{Language, any_language};
pub use name::{Name, NameMap, NameSet};
pub use profile::{Dialect, Features, FileNames, Profile, extension_pattern, is_constructor, is_test_file, list_names};
pub use syntax::{Grammar, MAX_DEPTH, Node, SyntaxTree};
