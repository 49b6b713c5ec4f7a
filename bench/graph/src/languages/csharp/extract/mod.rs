//! One walk over a file's syntax, which writes its outline and its facts.

mod attributes;
mod calls;
mod declarations;
mod expressions;
mod members;
mod patterns;
mod statements;
mod types;

use crate::languages::nominal::facts::*;
use crate::languages::nominal::{self, Known, Parameters};
use crate::source::{EntryPoint, Name, Node, Outline, SiteKind, SymbolId, SymbolKind};

type Extractor = nominal::Extractor<State>;

#[derive(Default)]
struct State {
    /// What stands before the `?` whose `.name` or `[index]` is about to be read.
    tested: Option<ExprId>,
}

pub fn extract(path: &str, root: Node) -> (Outline, Facts) {
    let mut extractor = Extractor::new(path);
    extractor.regions = extractor.facts.read_conditions(root.source());
    ["_", "var", "dynamic", "nameof", "global"].into_iter().for_each(|it| extractor.outline.add_local(Name::new(it)));
    parts(root).filter(|node| node.kind() != "global_statement").for_each(|node| extractor.declaration(node));
    extractor.top_level(root);
    extractor.finish()
}

/// The children that are code. A directive may stand anywhere, and `this` and `base` are mere keywords.
fn parts(node: Node) -> impl Iterator<Item = Node> + Clone {
    node.tokens().filter(|child| match child.kind() {
        "this" | "base" => true,
        kind => child.is_named() && !kind.starts_with("preproc"),
    })
}

fn parts_of(node: Option<Node>) -> impl Iterator<Item = Node> + Clone {
    node.into_iter().flat_map(parts)
}

fn has_modifier(node: Node, word: &str) -> bool {
    node.tokens().any(|token| token.kind() == "modifier" && token.text() == word)
}

impl Extractor {
    /// Top-level statements are the body of `Program.Main`.
    fn top_level(&mut self, root: Node) {
        let statements = parts(root).filter(|node| node.kind() == "global_statement").flat_map(parts);
        let (Some(first), Some(last)) = (statements.clone().next(), statements.clone().last()) else { return };
        let program = TypeDeclaration { name: Name::of("Program"), flags: Flags::PARTIAL, ..Default::default() };
        self.place.ty = Some(self.declare_type(first, program));
        let main = self.enter_symbol(SymbolKind::Function, first, first);
        let main = &mut self.outline.symbols[main];
        (main.name, main.last_line, main.entry) = ("Main".into(), last.last_line(), Some(EntryPoint::Main));
        self.place.is_in_body = true;
        let string = self.share(Expr::Known(Known::String));
        let strings = self.share(Expr::Array(string));
        let arguments = self.value_of(strings);
        self.bind(Name::of("args"), arguments);
        self.block(statements);
    }
}
