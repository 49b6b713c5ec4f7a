//! From what a person or a model writes to the symbols and files that they mean.

use gvg_lang::lines::Kind;

use super::signature::Signature;
use super::written::{Written, lies_in};
use crate::source::{SymbolKind, distinct};
use crate::{File, Graph, Symbol};

const MAX_SUGGESTIONS: usize = 8;
/// The least Jaro-Winkler likeness of a near miss.
const NEAR: f64 = 0.85;

impl Graph {
    /// The symbols that `text` may mean: `name`, `Type.name`, `module.name`, `path:name` or `path:line`.
    /// A path may be a file's end or a folder. The types of parameters choose among overloads.
    pub fn find(&self, text: &str) -> Vec<Symbol<'_>> {
        let mut found = self.find_by_name(text);
        let classes = Vec::from_iter(found.iter().copied().filter(|symbol| symbol.is_class()));
        let is_constructor = |symbol: &Symbol| classes.iter().any(|class| symbol.parent() == Some(*class));
        match Signature::parse(text) {
            Some(signature) => self.keep_overloads(&mut found, text, &signature),
            // A class stands for its constructors.
            None => found.retain(|symbol| symbol.parameters().is_none() || !is_constructor(symbol)),
        }
        found
    }

    /// If no overload has these parameters, all are left, for the answer to list.
    fn keep_overloads<'g>(&'g self, found: &mut Vec<Symbol<'g>>, text: &str, signature: &Signature) {
        let likeness = |symbol: &Symbol| symbol.parameters().and_then(|it| signature.likeness(it));
        if found.iter().all(|symbol| likeness(symbol).is_none()) {
            // `Type.name` finds the type's own overloads first, but it has those of its bases too.
            let Written { name, qualifiers, .. } = Written::parse(text);
            if let Some((owner, modules)) = qualifiers.split_last().filter(|_| !found.is_empty()) {
                let owners = self.named(owner).filter(|owner| lies_in(*owner, modules));
                found.extend(distinct(owners.flat_map(|it| self.inherited(it, name, |it| likeness(&it).is_some()))));
            }
        }
        let best = found.iter().filter_map(likeness).max();
        narrow(found, |symbol| best.is_some() && likeness(symbol) == best);
    }

    fn find_by_name(&self, text: &str) -> Vec<Symbol<'_>> {
        let verbatim = self.displayed_as(text);
        if !verbatim.is_empty() {
            return verbatim;
        }
        let written = Written::parse(text);
        if let (Some(path), Ok(line)) = (written.path, written.whole.parse()) {
            return self.find_files(path).into_iter().flat_map(|file| at_line(file, line)).collect();
        }
        let mut found = self.displayed_as(written.whole);
        if found.is_empty() {
            found = self.named(written.name).filter(|symbol| written.names_owner_of(*symbol)).collect();
        }
        // A path or a module before a type says where the type is, and not where its base has the member.
        self.keep_within(&mut found, written.path);
        if found.is_empty()
            && let Some((owner, modules)) = written.qualifiers.split_last()
        {
            let mut owners = self.named(owner).filter(|owner| lies_in(*owner, modules)).collect();
            self.keep_within(&mut owners, written.path);
            found = distinct(owners.into_iter().flat_map(|owner| self.inherited(owner, written.name, |_| true)));
        }
        if found.is_empty() {
            found = self.named(written.name).filter(|symbol| lies_in(*symbol, &written.qualifiers)).collect();
            narrow(&mut found, |symbol| symbol.owner().is_none() || written.qualifiers.is_empty());
            self.keep_within(&mut found, written.path);
        }
        if found.is_empty()
            && let Some((module, outer)) = written.qualifiers.split_last()
        {
            let free = self.named(written.name).filter(|symbol| symbol.owner().is_none() && lies_in(*symbol, outer));
            found = free.filter(|symbol| follows_module(*symbol, module)).collect();
            self.keep_within(&mut found, written.path);
        }
        narrow(&mut found, |symbol| written.is_macro && symbol.kind() == SymbolKind::Macro);
        found
    }

    fn keep_within(&self, symbols: &mut Vec<Symbol>, path: Option<&str>) {
        if let Some(path) = path.map(|path| self.relative(path)) {
            symbols.retain(|symbol| ends_with(symbol.file().path(), path) || is_within(symbol.file().path(), path));
            narrow(symbols, |symbol| symbol.file().path() == path);
        }
    }

    /// Whatever an answer displays can be asked about, though a handler's name may hold any character.
    fn displayed_as(&self, text: &str) -> Vec<Symbol<'_>> {
        let members = text.match_indices('.').flat_map(|(dot, _)| {
            self.named(&text[dot + 1..]).filter(move |symbol| symbol.owner() == Some(&text[..dot]))
        });
        self.named(text).chain(members).collect()
    }

    /// The file at `path`, or else those whose path ends with it.
    pub fn find_files(&self, path: &str) -> Vec<File<'_>> {
        let path = self.relative(path);
        self.file(path)
            .map_or_else(|| self.files().filter(|file| ends_with(file.path(), path)).collect(), |file| vec![file])
    }

    /// Symbols whose name is like that in `text`, the likest first.
    pub fn near_misses(&self, text: &str) -> Vec<Symbol<'_>> {
        let plain = |name: &str| name.replace(['_', '#'], "").to_lowercase();
        let written = Written::parse(text);
        let wanted = plain(written.name);
        let likeness = |name: &str| match plain(name) {
            name if wanted.len() > 3 && name.contains(&wanted) => strsim::jaro_winkler(&name, &wanted).max(NEAR),
            name => strsim::jaro_winkler(&name, &wanted),
        };
        let names = self.names().map(|name| (likeness(name), name)).filter(|(likeness, _)| *likeness >= NEAR);
        let mut near: Vec<_> =
            names.flat_map(|(likeness, name)| self.named(name).map(move |symbol| (likeness, symbol))).collect();
        let rank = |symbol: Symbol| (!written.names_owner_of(symbol), symbol.is_test(), !symbol.incoming().len());
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| rank(a.1).cmp(&rank(b.1))));
        near.into_iter().take(MAX_SUGGESTIONS).map(|(_, symbol)| symbol).collect()
    }

    /// `path` as the graph writes it. The repository itself is the empty path.
    pub fn relative<'a>(&self, path: &'a str) -> &'a str {
        let inside = std::path::Path::new(path).strip_prefix(self.root()).ok().and_then(|inside| inside.to_str());
        let path = inside.unwrap_or(path).trim().trim_start_matches("./").trim_end_matches('/');
        if path == "." { "" } else { path }
    }
}

/// Whether the last module that is opened in the symbol's file before it is called `name`.
fn follows_module(symbol: Symbol, name: &str) -> bool {
    let Some(text) = symbol.file().text() else { return false };
    let headers = text.lines().take(symbol.line() as usize).filter_map(symbol.file().profile().lines.header);
    headers.filter(|header| header.kind == Kind::Module).last().is_some_and(|header| header.name == name)
}

/// The symbols named on `line`, or else the innermost around it.
fn at_line(file: File<'_>, line: u32) -> Vec<Symbol<'_>> {
    let named: Vec<_> = file.symbols().filter(|symbol| symbol.line() == line).collect();
    let around = file.symbols().filter(|symbol| symbol.lines().contains(&line));
    if named.is_empty() { around.max_by_key(|symbol| *symbol.lines().start()).into_iter().collect() } else { named }
}

/// Keeps only the items that are `better`, if there are any.
fn narrow<T>(items: &mut Vec<T>, better: impl Fn(&T) -> bool) {
    if items.iter().any(&better) {
        items.retain(better);
    }
}

fn ends_with(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

pub(super) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}
