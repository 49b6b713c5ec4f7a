//! Turns what the languages found into the stored tables.

use std::io;
use std::path::Path;

use bytemuck::cast_slice;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::place_writer::{FilePlaces, Known, joined, spans};
use super::tables::{
    COMMAND, Directory, FileRow, LinkRow, MAIN, NONE, ROUTE, SymbolRow, TABLES, Table, group, groups, package_key,
};
use crate::Gap;
use crate::checksummed::ChecksummedFile;
use crate::languages::{Definition, Implementation, Target};
use crate::source::{EntryPoint, Mention, Name, Outline, SiteId, SiteKind, SymbolId, SymbolKind};

/// One language's result.
pub struct Analysis {
    pub language: &'static str,
    pub files: Vec<AnalysedFile>,
    pub implementations: Vec<Implementation>,
    pub subtypes: Vec<Implementation>,
}

/// A file that is no source.
pub struct TextFile {
    pub path: String,
    /// `None` if it was not read.
    pub mentions: Option<Vec<Mention>>,
}

pub struct AnalysedFile {
    pub path: String,
    pub lines: u32,
    pub outline: Outline,
    pub targets: Vec<(SiteId, Target)>,
}

pub fn write(path: &Path, analyses: &[Analysis], texts: &[TextFile], gaps: &[Gap], digest: u64) -> io::Result<()> {
    let mut rows = Rows::default();
    analyses.iter().for_each(|analysis| rows.add(analysis));
    let places = rows.places(analyses, texts);
    let Rows { mut strings, files, symbols, links, mut implementations, mut subtypes } = rows;
    for pairs in [&mut implementations, &mut subtypes] {
        pairs.par_sort_unstable();
        pairs.dedup();
    }
    let text_paths = texts.iter().map(|text| strings.id(&text.path));
    let spans = spans(&places, files.iter().map(|file| file.path).chain(text_paths))?;
    let unread = texts.iter().filter(|text| text.mentions.is_none());
    let unread: Vec<_> = unread.map(|text| strings.id(&text.path)).collect();

    let strings = strings.list;
    let text = strings.concat();
    let mut text_starts = vec![0];
    strings.iter().for_each(|string| text_starts.push(text_starts[text_starts.len() - 1] + string.len() as u32));
    let by_name = groups(strings.len(), symbols.iter().map(|symbol| symbol.name).zip(0..));
    let mut names: Vec<u32> = (0..strings.len() as u32).filter(|&name| !group(&by_name, name).is_empty()).collect();
    names.par_sort_unstable_by_key(|&name| strings[name as usize]);
    let mut paths: Vec<u32> = (0..files.len() as u32).collect();
    paths.sort_by_key(|&file| strings[files[file as usize].path as usize]);
    let (by_target, by_caller) = rayon::join(
        || groups(symbols.len(), links.iter().map(|link| link.target).zip(0..)),
        || groups(symbols.len(), links.iter().map(|link| link.caller).zip(0..)),
    );
    let unresolved = links.iter().map(|link| if link.target == NONE { link.name } else { NONE });
    let unresolved = groups(strings.len(), unresolved.zip(0..));
    let by_declared = groups(symbols.len(), implementations.iter().copied());
    let by_implementation = groups(symbols.len(), implementations.iter().map(|&(declared, by)| (by, declared)));
    let by_type = groups(symbols.len(), subtypes.iter().copied());
    let by_subtype = groups(symbols.len(), subtypes.iter().map(|&(declared, by)| (by, declared)));
    let (places_by_symbol, places_by_name) = rayon::join(
        || groups(symbols.len(), joined(&places, &spans, |file| &file.by_symbol)),
        || groups(strings.len(), joined(&places, &spans, |file| &file.by_name)),
    );
    let outlines = (0_u32..).zip(analyses.iter().flat_map(|analysis| &analysis.files));
    let lookups: Vec<_> = outlines.flat_map(|(at, file)| file.outline.lookups.iter().map(move |it| (at, it))).collect();
    let lookups = postcard::to_stdvec(&lookups).map_err(io::Error::other)?;
    let gaps = postcard::to_stdvec(gaps).map_err(io::Error::other)?;

    let mut tables: [&[u8]; TABLES] = Default::default();
    tables[Table::Files as usize] = cast_slice(&files);
    tables[Table::Symbols as usize] = cast_slice(&symbols);
    tables[Table::Links as usize] = cast_slice(&links);
    tables[Table::TextStarts as usize] = cast_slice(&text_starts);
    tables[Table::Names as usize] = cast_slice(&names);
    tables[Table::Paths as usize] = cast_slice(&paths);
    tables[Table::Spans as usize] = cast_slice(&spans);
    tables[Table::UnreadTexts as usize] = cast_slice(&unread);
    tables[Table::SymbolsByName as usize] = cast_slice(&by_name);
    tables[Table::LinksByTarget as usize] = cast_slice(&by_target);
    tables[Table::LinksByCaller as usize] = cast_slice(&by_caller);
    tables[Table::UnresolvedByName as usize] = cast_slice(&unresolved);
    tables[Table::ImplementationsByDeclared as usize] = cast_slice(&by_declared);
    tables[Table::DeclaredByImplementation as usize] = cast_slice(&by_implementation);
    tables[Table::SubtypesByType as usize] = cast_slice(&by_type);
    tables[Table::SupertypesByType as usize] = cast_slice(&by_subtype);
    tables[Table::PlacesBySymbol as usize] = cast_slice(&places_by_symbol);
    tables[Table::PlacesByName as usize] = cast_slice(&places_by_name);
    tables[Table::Text as usize] = text.as_bytes();
    tables[Table::Lookups as usize] = &lookups;
    tables[Table::Gaps as usize] = &gaps;

    let mut starts = [size_of::<Directory>() as u64; TABLES + 1];
    (0..TABLES).for_each(|at| starts[at + 1] = starts[at] + tables[at].len() as u64);
    ChecksummedFile::write(path, &[&[bytemuck::bytes_of(&Directory { digest, starts })], &tables[..]].concat())
}

#[derive(Default)]
struct Rows<'a> {
    strings: Strings<'a>,
    files: Vec<FileRow>,
    symbols: Vec<SymbolRow>,
    links: Vec<LinkRow>,
    /// A declared method and one that implements it.
    implementations: Vec<(u32, u32)>,
    subtypes: Vec<(u32, u32)>,
}

#[derive(Default)]
struct Strings<'a> {
    ids: FxHashMap<&'a str, u32>,
    list: Vec<&'a str>,
}

impl<'a> Strings<'a> {
    fn id(&mut self, string: &'a str) -> u32 {
        *self.ids.entry(string).or_insert_with(|| {
            self.list.push(string);
            self.list.len() as u32 - 1
        })
    }
}

/// The row of a symbol in the file whose symbols start at `first`.
fn row(first: u32, symbol: Option<SymbolId>) -> u32 {
    symbol.map_or(NONE, |symbol| first + symbol.index() as u32)
}

impl<'a> Rows<'a> {
    fn add(&mut self, analysis: &'a Analysis) {
        let firsts: Vec<u32> = analysis.files.iter().map(|file| self.add_file(analysis.language, file)).collect();
        let locate = |definition: Definition| row(firsts[definition.file as usize], Some(definition.symbol));
        let symbols = analysis.files.iter().flat_map(|file| file.outline.symbols.iter());
        let functions = symbols.filter(|(_, symbol)| symbol.can_be_handed_on()).map(|(_, symbol)| &*symbol.name);
        let functions = functions.collect();
        for (file, at) in analysis.files.iter().zip(self.files.len() - firsts.len()..) {
            self.files[at].first_link = self.links.len() as u32;
            self.add_links(file, self.files[at].first_symbol, &functions, locate);
        }
        for (rows, pairs) in
            [(&mut self.implementations, &analysis.implementations), (&mut self.subtypes, &analysis.subtypes)]
        {
            let others = pairs.iter().filter(|pair| pair.declared != pair.by);
            rows.extend(others.map(|pair| (locate(pair.declared), locate(pair.by))));
        }
    }

    /// For each source file, and then for each of `texts`.
    fn places(&self, analyses: &[Analysis], texts: &[TextFile]) -> Vec<FilePlaces> {
        let names = self.symbols.iter().map(|symbol| (Name::new(self.strings.list[symbol.name as usize]), symbol.name));
        let known = Known { symbols: &self.symbols, names: names.collect() };
        let mut places = Vec::new();
        for analysis in analyses {
            let first = places.len();
            let locate = |to: Definition| row(self.files[first + to.file as usize].first_symbol, Some(to.symbol));
            let files = analysis.files.par_iter().enumerate();
            places.par_extend(files.map(|(at, file)| known.places_of_source(file, (first + at) as u32, locate)));
        }
        places.par_extend(
            texts.par_iter().map(|text| known.places_of_text(text.mentions.as_deref().unwrap_or_default())),
        );
        places
    }

    /// Returns the row of the file's first symbol.
    fn add_file(&mut self, language: &'a str, file: &'a AnalysedFile) -> u32 {
        let first_symbol = self.symbols.len() as u32;
        for (_, symbol) in file.outline.symbols.iter() {
            let (entry_kind, entry) = match &symbol.entry {
                None => (0, NONE),
                Some(EntryPoint::Main) => (MAIN, NONE),
                Some(EntryPoint::Route(route)) => (ROUTE, self.strings.id(route)),
                Some(EntryPoint::Command(command)) => (COMMAND, self.strings.id(command)),
            };
            self.symbols.push(SymbolRow {
                name: self.strings.id(&symbol.name),
                owner: symbol.owner.as_ref().map_or(NONE, |owner| self.strings.id(owner)),
                file: self.files.len() as u32,
                parent: row(first_symbol, symbol.parent),
                line: symbol.line,
                first_line: symbol.first_line,
                last_line: symbol.last_line,
                entry,
                parameters: symbol.parameters.as_ref().map_or(NONE, |parameters| self.strings.id(parameters)),
                is_overloaded: symbol.is_overloaded.into(),
                kind: symbol.kind as u8,
                is_implicit: symbol.is_implicit.into(),
                entry_kind,
                is_test: (symbol.is_test || file.outline.is_test).into(),
            });
        }
        self.files.push(FileRow {
            path: self.strings.id(&file.path),
            language: self.strings.id(language),
            lines: file.lines,
            is_test: file.outline.is_test.into(),
            package: package_key(file.outline.package),
            first_symbol,
            symbols: file.outline.symbols.len() as u32,
            first_link: 0,
        });
        first_symbol
    }

    /// An unresolved reference is mostly data, and gets a link only if it has the name of one of `functions`.
    fn add_links(
        &mut self,
        file: &'a AnalysedFile,
        first_symbol: u32,
        functions: &FxHashSet<&str>,
        locate: impl Fn(Definition) -> u32,
    ) {
        // Stand-ins for the targets that have no row. They sort last.
        const UNRESOLVED: u32 = NONE - 1;
        const NO_CALL: u32 = NONE;
        let mut targets: Vec<(SiteId, u32, u32)> = (file.targets.iter())
            .filter(|(site, _)| file.outline.sites[*site].kind != SiteKind::Mention)
            .map(|&(site, target)| match target {
                Target::Static(to) => (site, locate(to), 0),
                Target::Dispatched(to) => (site, locate(to), LinkRow::DISPATCHED),
                Target::Possible(to) => (site, locate(to), LinkRow::POSSIBLE),
                Target::Named(_) | Target::Foreign => (site, NO_CALL, 0),
                Target::Unresolved => (site, UNRESOLVED, 0),
            })
            .collect();
        targets.sort_unstable();
        targets.dedup_by_key(|(site, target, _)| (*site, *target));

        let first_link = self.links.len();
        let mut rest = &targets[..];
        for (id, site) in file.outline.sites.iter().filter(|(_, site)| site.kind != SiteKind::Mention) {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|(site, ..)| *site == id).count());
            let is_call = site.kind == SiteKind::Call;
            let mut add = |name, flags, target| {
                let (name, flags) = (self.strings.id(name), flags | if is_call { 0 } else { LinkRow::REFERENCE });
                self.links.push(LinkRow::new(site.line, flags, name, row(first_symbol, site.within), target));
            };
            let (known, others) = own.split_at(own.partition_point(|(_, target, _)| *target < UNRESOLVED));
            known.iter().for_each(|&(_, to, flags)| add(file.outline.site_name(site), flags, to));
            if others.first().map_or(is_call && known.is_empty(), |(_, target, _)| *target == UNRESOLVED) {
                let names = file.outline.sought_names(site).filter(|name| is_call || functions.contains(name));
                for (earlier, name) in (known.len()..).zip(names) {
                    add(name, if earlier > 0 { LinkRow::POSSIBLE } else { 0 }, NONE);
                }
            }
        }
        self.hand_on_unnamed(file, first_symbol, first_link);
        self.links[first_link..].sort_by_key(LinkRow::line);
    }

    /// A function within another, that no site of its file names, is handed on where it stands, as a
    /// command's handler is. Without this reference, chains and impact would end at it.
    fn hand_on_unnamed(&mut self, file: &AnalysedFile, first_symbol: u32, first_link: usize) {
        let symbols = &file.outline.symbols;
        let is_function = |id: SymbolId| matches!(symbols[id].kind, SymbolKind::Function | SymbolKind::Method);
        let mut named = None;
        for (id, symbol) in
            symbols.iter().filter(|(id, symbol)| is_function(*id) && symbol.parent.is_some_and(is_function))
        {
            let links = &self.links[first_link..];
            let named: &FxHashSet<u32> = named.get_or_insert_with(|| links.iter().map(|link| link.target).collect());
            let (caller, target) = (row(first_symbol, symbol.parent), row(first_symbol, Some(id)));
            if !named.contains(&target) {
                let name = self.symbols[target as usize].name;
                self.links.push(LinkRow::new(symbol.line, LinkRow::REFERENCE, name, caller, target));
            }
        }
    }
}
