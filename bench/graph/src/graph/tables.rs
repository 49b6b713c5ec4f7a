//! The layout of the stored graph: a directory, then tables of fixed-size rows that refer to each
//! other by position. It is used where it is mapped, without decoding.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxBuildHasher;

use crate::source::{Form, Name};

/// Stands where a row refers to nothing.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Table {
    Files,
    Symbols,
    Links,
    /// Where each string starts in `Text`, and where the last ends.
    TextStarts,
    /// The strings that name a symbol, ordered by text.
    Names,
    /// The files, ordered by path.
    Paths,
    Spans,
    /// The paths of the files that are no source and were not read.
    UnreadTexts,
    // These are groups: see [`groups`].
    SymbolsByName,
    LinksByTarget,
    LinksByCaller,
    UnresolvedByName,
    ImplementationsByDeclared,
    DeclaredByImplementation,
    SubtypesByType,
    SupertypesByType,
    PlacesBySymbol,
    PlacesByName,
    // These are bytes, and come last so that the others stay aligned.
    Text,
    Lookups,
    Gaps,
}

pub const TABLES: usize = Table::Gaps as usize + 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Directory {
    /// Of the scan from which the graph was built.
    pub digest: u64,
    /// Where each table starts, and where the last ends.
    pub starts: [u64; TABLES + 1],
}

/// Ordered by language, then path. A file's symbols and links are consecutive.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FileRow {
    pub path: u32,
    pub language: u32,
    pub lines: u32,
    pub is_test: u32,
    /// As [`package_key`] gives it.
    pub package: u32,
    pub first_symbol: u32,
    pub symbols: u32,
    pub first_link: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SymbolRow {
    pub name: u32,
    pub owner: u32,
    pub file: u32,
    pub parent: u32,
    pub line: u32,
    pub first_line: u32,
    pub last_line: u32,
    /// A route's or a command's text.
    pub entry: u32,
    /// The text of its parameters' types.
    pub parameters: u32,
    pub is_overloaded: u32,
    /// A `SymbolKind`.
    pub kind: u8,
    pub is_implicit: u8,
    pub entry_kind: u8,
    pub is_test: u8,
}

pub const MAIN: u8 = 1;
pub const ROUTE: u8 = 2;
pub const COMMAND: u8 = 3;

/// A site and one of its targets, or `NONE` if that is unknown. Such a link is `POSSIBLE` if the site has others.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LinkRow {
    /// The line, above the flags.
    line_and_flags: u32,
    pub name: u32,
    pub caller: u32,
    pub target: u32,
}

impl LinkRow {
    pub const REFERENCE: u32 = 1;
    pub const DISPATCHED: u32 = 2;
    pub const POSSIBLE: u32 = 4;
    const FLAG_BITS: u32 = 3;

    pub fn new(line: u32, flags: u32, name: u32, caller: u32, target: u32) -> Self {
        Self { line_and_flags: line << Self::FLAG_BITS | flags, name, caller, target }
    }

    pub fn line(&self) -> u32 {
        self.line_and_flags >> Self::FLAG_BITS
    }

    pub fn is(&self, flag: u32) -> bool {
        self.line_and_flags & flag != 0
    }
}

pub fn package_key(package: Option<Name>) -> u32 {
    FxBuildHasher.hash_one(package) as u32
}

/// The lines of all files are counted through: first the source files, in order, and then the others.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SpanRow {
    /// The number of the line before the file's first.
    pub start: u32,
    pub path: u32,
}

/// Such a line, above a [`Form`].
#[derive(Clone, Copy, PartialEq)]
pub struct PlaceRow(pub u32);

impl PlaceRow {
    const FORM_BITS: u32 = 4;
    pub const MAX_LINE: u32 = u32::MAX >> Self::FORM_BITS;

    pub fn new(line: u32, form: Form) -> Self {
        Self(line << Self::FORM_BITS | form as u32)
    }

    pub fn line(self) -> u32 {
        self.0 >> Self::FORM_BITS
    }

    pub fn form(self) -> Form {
        Form::from_repr((self.0 % (1 << Self::FORM_BITS)) as usize).expect("the checksum held")
    }
}

/// A multimap from `0..keys` in one list: where each key's values start, and then the values, in the
/// order of `pairs`. A pair whose key is `NONE` is left out.
pub fn groups(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Vec<u32> {
    let pairs = pairs.filter(|(key, _)| *key != NONE);
    let mut table = vec![0; keys + 1];
    table[0] = keys as u32 + 1;
    pairs.clone().for_each(|(key, _)| table[key as usize + 1] += 1);
    (0..keys).for_each(|key| table[key + 1] += table[key]);
    let mut next = table.clone();
    table.resize(table[keys] as usize, 0);
    for (key, value) in pairs {
        table[next[key as usize] as usize] = value;
        next[key as usize] += 1;
    }
    table
}

/// The values of `key` in a table that [`groups`] made.
pub fn group(table: &[u32], key: u32) -> &[u32] {
    &table[table[key as usize] as usize..table[key as usize + 1] as usize]
}
