//! The building blocks of a language module: grammars, syntax trees, paths, names, scopes, and the outline
//! in which every language describes a file.

mod arena;
mod language;
mod name;
mod outline;
pub mod paths;
mod scopes;
mod syntax;

pub use arena::{Arena, Id};
pub use language::{Dialect, Language};
pub use name::{Name, NameMap, NameSet};
pub use outline::{Entry, Outline, Site, SiteId, SiteKind, Symbol, SymbolId, SymbolKind};
pub use scopes::{ScopeId, Scopes};
pub use syntax::{Grammar, MAX_DEPTH, Node, Tree};
