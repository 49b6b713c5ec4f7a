//! A repository's symbols and calls: flat tables in one mapped file, and light handles on their rows.

mod edges;
mod json;
mod place_writer;
mod places;
mod site;
mod symbol;
mod tables;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::Pod;

pub use edges::{Certainty, Edge};
pub use places::Place;
pub use site::{Site, Use, UseKind};
pub use symbol::{File, Symbol};
use tables::{Directory, FileRow, LinkRow, SymbolRow, Table};
pub(crate) use writer::{AnalysedFile, Analysis, TextFile, write};

use crate::Gap;
use crate::checksummed::ChecksummedFile;
use crate::query::Searched;
use crate::source::Lookup;

pub struct Graph {
    /// See [`Index::ignoring`](crate::Index::ignoring).
    pub ignore_rule: Option<crate::IgnoreRule>,
    root: PathBuf,
    stored: ChecksummedFile,
    directory: Directory,
    gaps: OnceLock<Vec<Gap>>,
    lookups: OnceLock<Vec<(u32, Lookup)>>,
    pub(crate) searched: Searched,
}

impl Graph {
    pub(crate) fn new(stored: ChecksummedFile, root: PathBuf) -> Self {
        let directory = *bytemuck::from_bytes(&stored.body()[..size_of::<Directory>()]);
        Self {
            ignore_rule: None,
            root,
            stored,
            directory,
            gaps: OnceLock::new(),
            lookups: OnceLock::new(),
            searched: Searched::default(),
        }
    }

    /// The repository's folder, to which all paths are relative.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The source files, by language and then by path.
    pub fn files(&self) -> impl ExactSizeIterator<Item = File<'_>> + Clone {
        (0..self.table::<FileRow>(Table::Files).len() as u32).map(|id| File::at(self, id))
    }

    pub fn file(&self, path: &str) -> Option<File<'_>> {
        let paths = self.table(Table::Paths);
        paths.binary_search_by(|&id| File::at(self, id).path().cmp(path)).ok().map(|at| File::at(self, paths[at]))
    }

    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol<'_>> + Clone {
        (0..self.table::<SymbolRow>(Table::Symbols).len() as u32).map(|id| Symbol::at(self, id))
    }

    /// Every call that is not known to leave the project, and every reference to a function.
    /// A site with several targets comes once for each.
    pub fn sites(&self) -> impl ExactSizeIterator<Item = Site<'_>> + Clone {
        (0..self.table::<LinkRow>(Table::Links).len() as u32).map(|id| Site::at(self, id))
    }

    /// The distinct names of all symbols, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.table(Table::Names).iter().map(|&name| self.text(name))
    }

    /// The symbols whose bare name is `name`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Symbol<'_>> + use<'_> {
        let names = self.table(Table::Names);
        let found = names.binary_search_by(|&id| self.text(id).cmp(name));
        let ids = found.map_or(&[][..], |at| self.group(Table::SymbolsByName, names[at]));
        ids.iter().map(|&id| Symbol::at(self, id))
    }

    /// What was left out or indexed in part, by reason and then by path.
    pub fn gaps(&self) -> &[Gap] {
        self.gaps.get_or_init(|| postcard::from_bytes(self.table(Table::Gaps)).expect("the checksum held"))
    }

    /// Equal for two graphs of the same files.
    pub fn digest(&self) -> u64 {
        self.directory.digest
    }

    pub(crate) fn is_intact(&self) -> bool {
        self.stored.is_intact()
    }

    fn table<T: Pod>(&self, table: Table) -> &[T] {
        let starts = &self.directory.starts[table as usize..];
        bytemuck::cast_slice(&self.stored.body()[starts[0] as usize..starts[1] as usize])
    }

    fn group(&self, table: Table, key: u32) -> &[u32] {
        tables::group(self.table(table), key)
    }

    fn text(&self, id: u32) -> &str {
        let starts = &self.table::<u32>(Table::TextStarts)[id as usize..];
        str::from_utf8(&self.table(Table::Text)[starts[0] as usize..starts[1] as usize]).expect("the checksum held")
    }
}

/// Declares a handle on one row of a table. Handles compare by position, and so in source order.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $row:ty, $table:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'g> {
            graph: &'g Graph,
            id: u32,
        }

        impl<'g> $name<'g> {
            pub(super) fn at(graph: &'g Graph, id: u32) -> Self {
                Self { graph, id }
            }

            pub(super) fn row(self) -> &'g $row {
                &self.graph.table($table)[self.id as usize]
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $name<'_> {}

        impl PartialOrd for $name<'_> {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $name<'_> {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.id.cmp(&other.id)
            }
        }

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }
    };
}
use handle;
