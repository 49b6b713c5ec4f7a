//! One walk over a file's syntax, which writes its outline and its facts.

mod annotations;
mod declarations;
mod expressions;
mod lombok;
mod statements;
mod types;

use crate::languages::nominal::facts::*;
use crate::languages::nominal::{self, Known, Parameters};
use crate::source::{Name, Node, Outline, SiteKind, SymbolId, SymbolKind};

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

    fn import_declaration(&mut self, node: Node) {
        let Some(path) = node.children().next() else { return };
        let (kind, target) = match (path.field("scope"), path.field("name")) {
            _ if node.child("asterisk").is_some() => (ImportKind::All, path),
            (Some(owner), Some(name)) if node.child("static").is_some() => (ImportKind::Member(name.name()), owner),
            (_, name) => (ImportKind::As(name.unwrap_or(path).name()), path),
        };
        let target = self.scoped(|this| {
            (this.place.level, this.place.is_import) = (TOP, true);
            this.ty(target)
        });
        self.import(node, kind, target, false);
    }
}
