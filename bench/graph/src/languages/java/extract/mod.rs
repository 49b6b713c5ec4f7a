//! One walk over a file's syntax, which writes its outline and its facts.

mod annotations;
mod declarations;
mod expressions;
mod lombok;
mod statements;
mod types;

use crate::languages::nominal::facts::*;
use crate::languages::nominal::{self, Known, Parameters};
use crate::source::{MAX_DEPTH, Name, Node, Outline, SiteKind, SymbolId, SymbolKind};

type Extractor = nominal::Extractor<State>;

#[derive(Default)]
struct State {
    /// What the open switches yield, innermost last.
    yields: Vec<ExprId>,
}

pub fn extract(path: &str, root: Node) -> (Outline, Facts) {
    let mut extractor = Extractor::new(path);
    extractor.outline.add_local(Name::of("var"));
    for node in root.children() {
        match node.kind() {
            "package_declaration" => extractor.package(node),
            "import_declaration" => extractor.import_declaration(node),
            // A compact source file is the body of a class.
            "method_declaration" | "local_variable_declaration" => {
                if extractor.place.ty.is_none() {
                    let unnamed = TypeDeclaration { flags: Flags::LOCAL, ..TypeDeclaration::default() };
                    extractor.place.ty = Some(extractor.declare_type(node, unnamed));
                }
                extractor.member(node);
            }
            _ => extractor.member(node),
        }
    }
    extractor.finish()
}

impl Extractor {
    fn package(&mut self, node: Node) {
        let Some(name) = node.children().find(|child| child.kind().ends_with("identifier")) else { return };
        let path = name.text().split('.').map(|part| Name::new(part.trim())).collect();
        self.place.level = self.facts.levels.add(Level { outer: Some(TOP), path });
    }

    /// The packages in an import have no nodes, so it is read as text.
    fn import_declaration(&mut self, node: Node) {
        let is_static = node.child("static").is_some();
        let words = node.text().split(|c| !gvg_lang::is_word(c)).filter(|word| !word.is_empty());
        let mut path = Vec::from_iter(words.skip(1 + usize::from(is_static)).map(Name::new));
        let Some(&last) = path.last() else { return };
        let kind = match node.child("asterisk") {
            Some(_) => ImportKind::All,
            None if is_static => ImportKind::Member(path.pop().unwrap_or(last)),
            None => ImportKind::As(last),
        };
        let target = self.scoped(|this| {
            (this.place.level, this.place.is_import) = (TOP, true);
            path.into_iter().take(MAX_DEPTH).fold(None, |of, name| {
                let expr = match of {
                    Some(of) => Expr::Select { of, name, arity: 0, role: Role::Type },
                    None => this.name_at(node, name, 0, Role::Type),
                };
                Some(this.share(expr))
            })
        });
        self.import(node, kind, target.unwrap_or_default(), false);
    }
}
