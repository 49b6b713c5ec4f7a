//! The building blocks of a language module: syntax trees, names, scopes, and the outline
//! in which every language describes a file.

mod arena;
mod name;
mod outline;
mod scopes;
mod syntax;

pub use arena::{Arena, Id};
pub use name::{Name, NameMap, NameSet};
pub use outline::{Entry, Outline, Site, SiteId, SiteKind, Symbol, SymbolId, SymbolKind};
pub use scopes::{ScopeId, Scopes};
pub use syntax::{Grammar, MAX_DEPTH, Node, Tree};
