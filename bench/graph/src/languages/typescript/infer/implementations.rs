//! Which methods may run in place of a declared one.

use super::members::Found;
use super::targets::Origin;
use super::*;
use crate::languages::{Definition, Implementation};
use crate::source::SymbolKind;

/// Enough for any real hierarchy, and an end to one that has none.
const MAX_ANCESTORS: usize = 128;

impl Infer<'_> {
    /// Those that the classes and objects of `file` provide.
    pub(super) fn implementations(&mut self, file: FileId) -> Vec<Implementation> {
        let facts = self.facts(file);
        let mut found = self.constructors(file);
        for (id, shape) in facts.shapes.iter() {
            let has_members = || facts.tables.all_in(shape.members).any(|(_, &decl)| may_run(&facts.decls[decl]));
            let declared = match shape.kind {
                ShapeKind::Class { .. } => self.supertypes(Ty::Instance(At { file, id }, Env::EMPTY)),
                ShapeKind::Object if !shape.implements.is_empty() && has_members() => {
                    self.eval_all(Frame::of(file), shape.implements)
                }
                _ => continue,
            };
            for ancestor in self.ancestors(declared) {
                self.implement(At { file, id }, ancestor, &mut found);
            }
        }
        found
    }

    /// `new` targets the class, which leads on to its own constructor or to the one that it inherits.
    fn constructors(&mut self, file: FileId) -> Vec<Implementation> {
        let facts = self.facts(file);
        let mut found = Vec::new();
        for (id, _) in facts.shapes.iter().filter(|(_, shape)| matches!(shape.kind, ShapeKind::Class { .. })) {
            let class = Ty::Class(At { file, id }, Env::EMPTY);
            if let Some(symbol) = facts.shapes[id].symbol
                && let Found::Declared(table, _) = self.find(class, class, CONSTRUCT)
                && let Some(decl) = self.program.declared(table, CONSTRUCT).last()
                && let DeclKind::Value(term) = self.decl(decl).kind
                && let Term::Function(signature) = self.facts(decl.file).terms[term]
                && let Some(constructor) = self.signature(At { file: decl.file, id: signature }).symbol
                && !self.program.is_library(decl.file)
            {
                let by = Definition { file: decl.file, symbol: constructor };
                found.push(Implementation { declared: Definition { file, symbol }, by });
            }
        }
        found
    }

    fn ancestors(&mut self, mut pending: Vec<Ty>) -> Vec<At<Shape>> {
        let (mut shapes, mut seen) = (Vec::new(), Vec::new());
        while let Some(ty) = pending.pop().filter(|_| seen.len() < MAX_ANCESTORS) {
            match ty {
                _ if seen.contains(&ty) => continue,
                Ty::Union(arms) => pending.extend(self.types.parts(arms).iter()),
                Ty::Instance(shape, _) if self.program.is_library(shape.file) || shapes.contains(&shape) => {}
                Ty::Instance(shape, _) => {
                    shapes.push(shape);
                    pending.extend(self.supertypes(Ty::Instance(shape, Env::EMPTY)));
                }
                _ => pending.extend(self.supertypes(ty)),
            }
            seen.push(ty);
        }
        shapes
    }

    fn implement(&mut self, at: At<Shape>, ancestor: At<Shape>, found: &mut Vec<Implementation>) {
        let (shape, instance) = (self.shape(at), Ty::Instance(at, Env::EMPTY));
        let declarations = Table { file: ancestor.file, id: self.shape(ancestor).members };
        // A class may fulfil an interface with methods that it inherits. Otherwise only its own members are new.
        let may_inherit =
            !shape.bases.is_empty() && !shape.implements.is_empty() && self.shape(ancestor).kind == ShapeKind::Type;
        let names = if may_inherit { declarations } else { Table { file: at.file, id: shape.members } };
        for (name, _) in self.facts(names.file).tables.all_in(names.id) {
            let Some(declared) = self.program.declared(declarations, name).find_map(|decl| self.definition(decl))
            else {
                continue;
            };
            if let Found::Declared(table, _) = self.find(instance, instance, name)
                && let Some(by) = self.program.declared(table, name).find_map(|decl| self.runnable(decl, declared))
                && by != declared
            {
                found.push(Implementation { declared, by });
            }
        }
    }

    fn runnable(&mut self, member: At<Decl>, declared: Definition) -> Option<Definition> {
        let Origin::Symbol { decl, .. } = self.origin_of(member) else { return None };
        let is_code = self.decl(decl).is_code || self.kind(declared) == SymbolKind::Method;
        self.definition(decl).filter(|_| is_code)
    }
}

fn may_run(member: &Decl) -> bool {
    member.symbol.is_some() || matches!(member.kind, DeclKind::Alias(_))
}
