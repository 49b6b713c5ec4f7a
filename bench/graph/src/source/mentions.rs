//! Every name in a source file that its extractor has not accounted for.
//!
//! This reads only the leaves of the syntax tree, and knows no resolver. So whatever an extractor overlooks, or a
//! grammar fails to parse, is still found, and an answer can check its claim to be complete.

use gvg_lang::mentions::Special;
use gvg_lang::{Code, is_word};
use rustc_hash::FxHashMap;

use super::lookup::is_literal;
use super::words::{Setting, each_name, holds_word};
use super::{Form, Id, Language, Lookup, Mention, Name, NameMap, NameSet, Node, Outline, paths};

/// Where an import leads, going by how it is written.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// It is relative, or there is none.
    Project,
    MaybeLibrary,
    Standard,
}

/// The ends of the kinds of node whose `name` declares something, or is a plain element's.
const DECLARING: [&str; 9] =
    ["definition", "declaration", "declarator", "signature", "parameter", "_item", "_spec", "_elem", "_element"];

/// Adds to `outline` the names that it lacks of `code`, whose tree is `root`. If that is only a script within `file`,
/// the rest is read as text. `is_foreign` says which modules are certainly no project's.
pub fn note_mentions(outline: &mut Outline, is_foreign: fn(&str) -> bool, code: &Code, root: Node, file: &str) {
    let parsed = &*code.text;
    let mut reader = Reader::new(code.dialect.language, is_foreign, parsed, outline.take_locals());
    let forms: Vec<_> =
        (outline.sites.iter()).map(|(_, site)| reader.account(site.line, Name::new(outline.site_name(site)))).collect();
    outline.symbols.iter().for_each(|(_, symbol)| _ = reader.account(symbol.line, Name::new(&symbol.name)));
    root.descendants().for_each(|node| reader.read(node));
    reader.comments(
        parsed.len(),
        root.last_line() + parsed.get(reader.end as usize..).unwrap_or_default().matches('\n').count() as u32,
    );
    if let Some(script) = code.embedded_lines() {
        reader.surroundings(file, &Vec::from_iter(script));
    }

    for (site, form) in forms.into_iter().enumerate() {
        outline.sites[Id::at(site)].form = reader.accounted[form].form;
    }
    let Reader { mut mentions, lookups, locals, .. } = reader;
    mentions.retain(|mention| !(matches!(mention.form, Form::Bare) && locals.contains(&mention.name)));
    mentions.shrink_to_fit();
    (outline.mentions, outline.lookups) = (mentions, lookups);
}

struct Reader<'t> {
    language: Language,
    is_foreign: fn(&str) -> bool,
    text: &'t str,
    positions: FxHashMap<(u32, Name), usize>,
    accounted: Vec<Accounted>,
    locals: NameSet,
    /// The words of the file's imports.
    imported: NameMap<Origin>,
    /// What the names that imports have changed were before.
    originals: NameMap<Name>,
    /// Where the last leaf ended, and what it was.
    end: u32,
    previous: &'t str,
    /// The last identifier, and the first of the path that it ends.
    qualifier: Name,
    path_root: &'t str,
    /// The end of the import being read.
    import: (u32, Origin),
    module: &'t str,
    mentions: Vec<Mention>,
    lookups: Vec<Lookup>,
}

/// The symbols and sites of one name on one line.
struct Accounted {
    /// How many of them no leaf has been matched with yet.
    open: u32,
    form: Form,
}

impl<'t> Reader<'t> {
    fn new(language: Language, is_foreign: fn(&str) -> bool, text: &'t str, locals: NameSet) -> Self {
        Self {
            language,
            is_foreign,
            text,
            positions: FxHashMap::with_capacity_and_hasher(text.len() / 32, Default::default()),
            accounted: Vec::new(),
            locals,
            imported: NameMap::default(),
            originals: NameMap::default(),
            end: 0,
            previous: "",
            qualifier: Name::default(),
            path_root: "",
            import: (0, Origin::Project),
            module: "",
            mentions: Vec::new(),
            lookups: Vec::new(),
        }
    }

    fn account(&mut self, line: u32, name: Name) -> usize {
        let position = *self.positions.entry((line, name)).or_insert(self.accounted.len());
        if position == self.accounted.len() {
            self.accounted.push(Accounted { open: 0, form: Form::Bare });
        }
        self.accounted[position].open += 1;
        position
    }

    fn read(&mut self, node: Node<'t>) {
        if node.start() < self.end {
            return;
        }
        let kind = node.kind();
        let is_leaf = node.tokens().next().is_none();
        let is_string = node.is_named() && (kind.ends_with("_content") || kind.ends_with("string_fragment"));
        if !is_leaf && !is_string && !self.is_inert(node) {
            return;
        }
        self.comments(node.start() as usize, node.line());
        if is_string {
            self.string(node);
        } else if is_leaf && node.is_named() {
            if kind.ends_with("identifier") || kind.ends_with("identifier_pattern") {
                self.identifier(node);
            } else if matches!(kind, "crate" | "self" | "super" | "metavariable") {
                self.path_root = "self";
            } else if kind == "ERROR" || (kind != "jsx_text" && node.text().contains('(')) {
                // The parser gave up on it, or it lies too deep.
                self.words(node.text(), node.line(), Setting::Data);
            }
        }
        (self.end, self.previous) = (node.end(), kind);
    }

    /// Takes note of what is special about a node that has children. True if they are to be passed over.
    fn is_inert(&mut self, node: Node<'t>) -> bool {
        match (self.language.mentions.special)(node) {
            Some(Special::Inert) => return true,
            Some(Special::Import(module)) => {
                self.import = (node.end(), self.origin(module));
                self.module = module;
            }
            Some(Special::Lookup { key, .. }) if is_literal(key.text()) => {
                self.add(key.text().trim_matches(|c| !is_word(c)), key.line(), Form::Text)
            }
            Some(Special::Lookup { holder, key, is_called }) => {
                let imported_as = |name| self.imported.get(&name).map(|_| *self.originals.get(&name).unwrap_or(&name));
                let lookup = Lookup::new(holder, key, is_called, imported_as, |name| self.locals.contains(&name));
                self.lookups.extend(lookup);
            }
            None => {}
        }
        false
    }

    fn origin(&self, module: &str) -> Origin {
        match module.split(|c| !is_word(c)).next().unwrap_or_default() {
            "" if module.is_empty() || module.starts_with(['.', '{']) => Origin::Project,
            "crate" | "self" | "super" => Origin::Project,
            first if (self.is_foreign)(first) => Origin::Standard,
            _ => Origin::MaybeLibrary,
        }
    }

    fn form(&mut self, node: Node<'t>, name: Name) -> Form {
        let qualifier = std::mem::replace(&mut self.qualifier, name);
        let origin = match self.previous {
            _ if node.start() < self.import.0 => {
                self.imported.insert(name, self.import.1);
                if node.parent().is_some_and(|it| matches!(it.kind(), "namespace_import" | "variable_declarator")) {
                    self.originals.insert(name, Name::new(paths::file_name(self.language.module_path(self.module))));
                } else if self.previous == "as" {
                    self.originals.insert(name, qualifier);
                }
                return Form::Import;
            }
            "." | "?." | "optional_chain" => self.imported.get(&qualifier).copied(),
            // A crate needs no import, and a type that has none is the file's own.
            "::" => Some(self.imported.get(&Name::new(self.path_root)).copied().unwrap_or_else(|| {
                if self.path_root.starts_with(char::is_uppercase) {
                    Origin::Project
                } else {
                    self.origin(self.path_root)
                }
            })),
            _ => {
                self.path_root = node.text();
                return match self.imported.get(&name) {
                    _ if is_key(node) => Form::Key,
                    Some(Origin::MaybeLibrary) => Form::LibraryName,
                    Some(Origin::Standard) => Form::Standard,
                    _ => Form::Bare,
                };
            }
        };
        match origin {
            Some(Origin::Project) => Form::Path,
            Some(Origin::MaybeLibrary) => Form::LibraryPath,
            Some(Origin::Standard) => Form::Standard,
            None => Form::Member,
        }
    }

    fn identifier(&mut self, node: Node<'t>) {
        let (name, line) = (node.name(), node.line());
        let after = self.text.get(node.end() as usize..).unwrap_or_default();
        let (mut form, mut is_called) = (self.form(node, name), after.starts_with('('));
        let is_local = form == Form::Bare && self.locals.contains(&name);
        if is_local && !is_called {
            return;
        }
        if let Some(accounted) = self.positions.get(&(line, name)).map(|&at| &mut self.accounted[at]) {
            if accounted.open > 0 {
                accounted.open -= 1;
                accounted.form = if matches!(accounted.form, Form::Bare | Form::Key) { form } else { accounted.form };
                return;
            } else if accounted.form == Form::Key {
                // In `name=value.name()`, the key came first and was taken for the site.
                (accounted.form, form, is_called) = (form, Form::Key, false);
            }
        }

        let is_module =
            after.starts_with("::") && !after.starts_with("::<") && node.text().starts_with(char::is_lowercase);
        let is_standard = form == Form::Standard || (form == Form::Import && self.import.1 == Origin::Standard);
        let is_unselected = matches!(form, Form::Bare | Form::Key | Form::LibraryName);
        let parent = node.parent().map_or("", Node::kind);
        let is_declared =
            matches!(node.field_name(), "name" | "pattern") && DECLARING.iter().any(|it| parent.ends_with(it));
        if is_unselected && (is_declared || matches!(self.previous, "fn" | "def" | "function" | "struct")) {
            self.locals.extend(parent.contains("parameter").then_some(name));
        } else if !(is_local || is_module || is_standard) {
            self.mentions.push(Mention { name, line, form: if is_called { Form::Call } else { form.unresolved() } });
        }
    }

    fn string(&mut self, node: Node<'t>) {
        if node.start() >= self.import.0 {
            self.words(node.text(), node.line(), Setting::String);
        } else if node.parent().is_some_and(|literal| literal.field_name() == "path") {
            // The import gives no name, so the package goes by the end of its path.
            self.imported.insert(Name::new(paths::file_name(node.text())), self.import.1);
        } else if node.ancestors().take(2).all(|around| !matches!(around.field_name(), "source" | "arguments")) {
            self.add(node.text(), node.line(), Form::Import);
        }
    }

    /// Reads what lies between the last leaf and `end`, which is on `line`.
    fn comments(&mut self, end: usize, line: u32) {
        let Some(gap) = self.text.get(self.end as usize..end).filter(|gap| !gap.trim_ascii_start().is_empty()) else {
            return;
        };
        let code_in_comment = self.language.mentions.code_in_comment;
        if code_in_comment.is_none() && memchr::memchr(b'\r', gap.as_bytes()).is_none() {
            return;
        }
        for (line, text) in (1..=line).rev().zip(gap.rsplit('\n')) {
            // The grammars take a comment to go on past a carriage return, where some languages end it.
            let past_return = text.trim_end().split_once('\r').map(|(_, code)| code);
            if let Some(code) = past_return.or_else(|| code_in_comment?(text)) {
                let form = if past_return.is_some() { Form::Call } else { Form::Path };
                code.split(|c| !is_word(c)).for_each(|word| self.add(word, line, form));
            }
        }
    }

    /// Reads the template or the notebook around the script.
    fn surroundings(&mut self, file: &str, script: &[(u32, &str)]) {
        for (line, text) in (1..).zip(file.lines()) {
            let code = script[script.partition_point(|it| it.0 < line)..].iter().take_while(|it| it.0 == line);
            each_name(text, Setting::Data, |word, form| {
                if !code.clone().any(|(_, code)| holds_word(code, word)) {
                    self.add(word, line, form);
                }
            });
        }
    }

    fn words(&mut self, text: &str, first_line: u32, setting: Setting) {
        for (line, text) in (first_line..).zip(text.split('\n')) {
            each_name(text, setting, |word, form| self.add(word, line, form));
        }
    }

    /// An extractor may have read a string as code.
    fn add(&mut self, word: &str, line: u32, form: Form) {
        let name = Name::new(word);
        if self.positions.get(&(line, name)).is_none_or(|&at| self.accounted[at].open == 0) {
            self.mentions.push(Mention { name, line, form });
        }
    }
}

/// Whether an identifier that follows no dot names a member, as a key or a keyword argument does.
fn is_key(node: Node) -> bool {
    ["property", "field", "shorthand"].iter().any(|start| node.kind().starts_with(start))
        || node.parent().is_some_and(|parent| match parent.kind() {
            "keyword_argument" => node.field_name() == "name",
            "shorthand_field_initializer" => true,
            _ => parent.field_name() == "key",
        })
}
