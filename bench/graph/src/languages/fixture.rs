//! Tests a language on a few inline files, with the expected edges written beside the code.
//!
//! ```text
//! //- app/db.py
//! from app.crud import create as make
//! def init():
//!     make()      #> init -> app/crud.py:create
//!     x.create()  #> init -> ?create
//! //- app/crud.py
//! def create(): ...
//! ```
//!
//! A mark starts with `#>` or `//>` and lists the line's edges, parted by `;`. `->` is a resolved
//! call, `~>` a possible one and `&>` a reference. `?name` is an unresolved target, and `-` stands for
//! code outside any symbol. A target in the same file needs no path. The marks must be complete: an
//! edge that is not marked fails the test, so a call without a mark is asserted to be foreign.

use std::collections::BTreeSet;

use gvg_lang::Code;

use super::{Definition, File, Frontend, Manifest, Project, STACK_BYTES, Target};
use crate::source::{SiteKind, Symbol};

#[track_caller]
pub fn check<L: Frontend>(fixture: &str) {
    let found = on_large_stack(|| edges::<L>(&project::<L>(fixture)));
    let marked = marks(fixture);
    let missing: Vec<_> = marked.difference(&found).collect();
    let unexpected: Vec<_> = found.difference(&marked).collect();
    assert!(missing.is_empty() && unexpected.is_empty(), "missing {missing:#?}\nunexpected {unexpected:#?}");
}

/// The fixture's symbols, each as `path:line Kind Owner.name`, then `test` and its entry if so.
pub fn symbols<L: Frontend>(fixture: &str) -> Vec<String> {
    let mut project = on_large_stack(|| project::<L>(fixture));
    let mut resolution = on_large_stack(|| L::resolve(&project));
    project.mark(&mut resolution);
    let describe = |file: &File<L::Facts>, symbol: &Symbol| {
        let test = if symbol.is_test || file.outline.is_test { " test" } else { "" };
        let entry = symbol.entry.as_ref().map(|entry| format!(" {entry:?}")).unwrap_or_default();
        format!("{}:{} {:?} {}{test}{entry}", file.path, symbol.line, symbol.kind, qualified(symbol))
    };
    project
        .files
        .iter()
        .flat_map(|file| file.outline.symbols.iter().map(|(_, symbol)| describe(file, symbol)))
        .collect()
}

/// The symbols that may be called where no site names them, each as `Owner.name`.
pub fn implicit<L: Frontend>(fixture: &str) -> Vec<String> {
    let mut project = on_large_stack(|| project::<L>(fixture));
    let mut resolution = on_large_stack(|| L::resolve(&project));
    project.mark(&mut resolution);
    let symbols = project.files.iter().flat_map(|file| file.outline.symbols.iter());
    symbols.filter(|(_, symbol)| symbol.is_implicit).map(|(_, symbol)| qualified(symbol)).collect()
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap().install(work)
}

fn files(fixture: &str) -> Vec<(&str, &str)> {
    let mut files: Vec<_> = fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()).collect();
    assert!(!files.is_empty(), "a fixture starts each file with `//- path`");
    files.sort();
    files
}

fn project<L: Frontend>(fixture: &str) -> Project<L::Facts> {
    let mut project = Project { files: Vec::new(), manifests: Vec::new(), cuts: Default::default() };
    for (path, text) in files(fixture) {
        if let Some(code) = Code::of(path, text).ok().filter(|code| code.dialect.language == L::LANGUAGE) {
            let (outline, facts) = L::extract(path, code.parse().root());
            // Through the cache's encoding, so that every fixture also tests that nothing is lost in it.
            let facts = postcard::from_bytes(&postcard::to_stdvec(&facts).unwrap()).unwrap();
            project.files.push(File { path: path.into(), outline, facts });
        } else {
            assert!(L::is_manifest(path), "{path} is neither source nor manifest");
            project.manifests.push(Manifest { path: path.into(), text: text.into() });
        }
    }
    project
}

fn marks(fixture: &str) -> BTreeSet<String> {
    let mut marks = BTreeSet::new();
    for (path, text) in files(fixture) {
        for (line, code) in (1..).zip(text.lines()) {
            if let Some((_, edges)) = code.split_once("#> ").or_else(|| code.split_once("//> ")) {
                marks.extend(edges.split(';').map(|edge| format!("{path}:{line} {}", edge.trim())));
            }
        }
    }
    marks
}

fn edges<L: Frontend>(project: &Project<L::Facts>) -> BTreeSet<String> {
    let resolution = L::resolve(project);
    let symbols = project.files.iter().flat_map(|file| file.outline.symbols.iter());
    let functions: BTreeSet<_> = symbols.filter(|(_, it)| it.can_be_handed_on()).map(|(_, it)| &*it.name).collect();
    let mut edges = BTreeSet::new();
    for (file, targets) in project.files.iter().zip(&resolution.targets) {
        let label = |definition: Definition| {
            let home = &project.files[definition.file as usize];
            let name = qualified(&home.outline.symbols[definition.symbol]);
            if home.path == file.path { name } else { format!("{}:{name}", home.path) }
        };
        for (id, site) in file.outline.sites.iter().filter(|(_, site)| site.kind != SiteKind::Mention) {
            let caller = site.within.map_or("-".into(), |symbol| qualified(&file.outline.symbols[symbol]));
            let mut add = |arrow: &str, target: String| {
                edges.insert(format!("{}:{} {caller} {arrow} {target}", file.path, site.line));
            };
            let is_call = site.kind == SiteKind::Call;
            let mut targets = targets.iter().filter(|(site, _)| *site == id).peekable();
            if (is_call && targets.peek().is_none()) || targets.clone().any(|(_, to)| *to == Target::Unresolved) {
                for name in file.outline.sought_names(site).filter(|name| is_call || functions.contains(name)) {
                    add(if is_call { "->" } else { "&>" }, format!("?{name}"));
                }
            }
            for &(_, target) in targets {
                match target {
                    Target::Named(_) | Target::Foreign | Target::Unresolved => {}
                    Target::Static(to) | Target::Dispatched(to) | Target::Possible(to) if !is_call => {
                        add("&>", label(to))
                    }
                    Target::Static(to) => add("->", label(to)),
                    Target::Possible(to) => add("~>", label(to)),
                    Target::Dispatched(to) => {
                        add("->", label(to));
                        for implementation in resolution.implementations.iter().filter(|i| i.declared == to) {
                            add("~>", label(implementation.by));
                        }
                    }
                }
            }
        }
    }
    edges
}

fn qualified(symbol: &Symbol) -> String {
    let owner = symbol.owner.as_ref().map(|owner| format!("{owner}.")).unwrap_or_default();
    let parameters = symbol.parameters.as_ref().filter(|_| symbol.is_overloaded).map(|types| format!("({types})"));
    format!("{owner}{}{}", symbol.name, parameters.unwrap_or_default())
}
