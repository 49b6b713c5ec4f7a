//! Assignments, which in JavaScript also declare: exports, prototypes and the properties of `this`.

use super::symbols::code_kind;
use super::*;
use crate::source::SymbolKind;

/// What an assignment adds a property to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Table(TableId),
    /// The variable or function that a name stands for in a scope.
    Variable(ScopeId, Name),
    /// The prototype of such a function.
    Prototype(ScopeId, Name),
}

impl<'t> Extractor<'t> {
    pub(super) fn assignment(&mut self, node: Node<'t>) -> TermId {
        let (Some(left), Some(right)) = (node.field("left").map(bare), node.field("right")) else { return UNKNOWN };
        if !matches!(node.field("operator").map(Node::kind), None | Some("??=" | "||=")) {
            self.expression(left, Expected::Operand);
            self.expression(right, Expected::Operand);
            return PRIMITIVE;
        }
        if left.text() == "module.exports" {
            self.is_module = true;
            return self.export_value(WHOLE_MODULE, left, node, right);
        }
        if let (Some(object), Some(name)) = (left.field("object"), left.field("property")) {
            return self.property_assignment(node, object, name, right);
        }
        let wanted =
            if left.kind() == "identifier" { self.path(left) } else { self.expression(left, Expected::Operand) };
        let value = self.expression(right, Expected::Type(wanted));
        self.assign(left, value);
        value
    }

    pub(super) fn assign(&mut self, left: Node<'t>, value: TermId) {
        if left.kind() == "identifier" {
            self.reassignments.push((self.at.scope, left.name(), value));
            self.note_assigned(left, value);
        }
    }

    fn property_assignment(&mut self, node: Node<'t>, object: Node<'t>, name: Node<'t>, value: Node<'t>) -> TermId {
        let receiver = self.expression(object, Expected::Operand);
        let expected = Expected::Type(self.term(Term::Member(receiver, name.name())));
        let code = code_kind(value, SymbolKind::Method);
        // `this.name = this.name.bind(this)` declares nothing.
        let is_rebinding =
            node.field("left").is_some_and(|left| value.text().starts_with(&format!("{}.bind(", left.text())));
        let holder = self.holder(object).filter(|_| !is_rebinding);
        let earlier = holder.and_then(|holder| self.assigned.get(&(holder, name.name())).copied());
        let holder = holder.filter(|_| earlier != Some(None));

        let is_export = holder == Some(Holder::Table(EXPORTS));
        let is_alias = is_export && (last_name(value).is_some() || calls::required(value).is_some());
        let is_member = holder.is_some() && (object.kind() == "this" || self.is_top_level()) && !is_alias;
        let is_prototype = name.name() == PROTOTYPE;
        let symbol = match (earlier.flatten(), code) {
            (Some(symbol), None) => Some(symbol),
            (_, None) if !is_member || is_prototype => None,
            _ if is_export => {
                let kind = code_kind(value, SymbolKind::Function).unwrap_or(SymbolKind::Value);
                Some(self.symbol(kind, name, node, None))
            }
            _ => Some(self.symbol(code.unwrap_or(SymbolKind::Value), name, node, self.owner_of(object))),
        };

        let expected = if holder.is_some() && self.is_javascript { Expected::Anything } else { expected };
        let term = self.nested(|this| {
            if uncast(value).kind() != "arrow_function" && code.is_some() {
                (this.at.this, this.at.holder) = (receiver, holder.filter(|_| !is_export));
            }
            match symbol.filter(|_| code.is_some() || this.at.within.is_none()) {
                Some(symbol) => this.defining(symbol, value, expected),
                None => this.expression(value, if is_alias { Expected::Operand } else { expected }),
            }
        });
        if let Some(symbol) = symbol.filter(|_| code.is_some()) {
            self.hand_on(name, symbol);
        }
        if let Some(holder) = holder {
            self.is_module |= is_export;
            let decl = self.decl(if is_alias { DeclKind::Alias(term) } else { DeclKind::Value(term) }, symbol);
            self.properties.push((holder, name.name(), decl));
            symbol.map(|symbol| self.assigned.entry((holder, name.name())).or_insert(Some(symbol)));
        }
        node.field("left").into_iter().for_each(|left| self.note_assigned(left, term));
        term
    }

    fn holder(&self, object: Node) -> Option<Holder> {
        let scope = self.at.scope;
        match object.kind() {
            _ if self.is_own_module(object) => Some(Holder::Table(EXPORTS)),
            "this" if self.is_javascript => self.at.holder,
            "identifier" if self.is_javascript || self.is_top_level() => Some(Holder::Variable(scope, object.name())),
            "member_expression" if self.is_javascript => {
                constructor_of(object).map(|f| Holder::Prototype(scope, f.name()))
            }
            _ => None,
        }
    }

    /// The `Type` of `Type.name`, for a property of `object`.
    fn owner_of(&self, object: Node) -> Option<Box<str>> {
        if object.kind() == "this" {
            let within = &self.outline.symbols[self.at.within?];
            return within.owner.clone().or_else(|| Some(within.name.clone()));
        }
        constructor_of(object).or_else(|| last_name(object)).map(|name| name.text().into())
    }

    pub(super) fn is_own_module(&self, node: Node) -> bool {
        self.is_javascript && matches!(node.text(), "exports" | "module.exports")
    }

    /// `inherits(Child, Base)` or `Object.setPrototypeOf(Child.prototype, Base.prototype)`.
    pub(super) fn note_inheritance(&mut self, node: Node<'t>, call: CallId) -> Option<()> {
        let base = self.facts.list(self.facts.calls[call].arguments).nth(1).filter(|_| self.is_javascript)?;
        let child = node.field("arguments")?.children().next()?;
        let (child, base) = match last_name(node.field("function")?)?.text() {
            "inherits" => (child, self.term(Term::InstanceOf(base, Run::EMPTY))),
            "setPrototypeOf" => (constructor_of(child)?, base),
            _ => return None,
        };
        let decl = self.decl(DeclKind::Value(base), None);
        self.properties.push((Holder::Variable(self.at.scope, child.name()), PROTOTYPE, decl));
        Some(())
    }

    /// Gives each variable that is assigned properties a namespace of them, which merges with it.
    pub(super) fn attach_properties(&mut self) {
        let mut tables: FxHashMap<Holder, TableId> = FxHashMap::default();
        let mut bindings = Vec::new();
        let mut properties = std::mem::take(&mut self.properties);
        // A prototype's own methods come before those that it is made from.
        properties.sort_by_key(|(holder, ..)| !matches!(holder, Holder::Prototype(..)));
        for (holder, property, decl) in properties {
            let (Holder::Variable(from, name) | Holder::Prototype(from, name)) = holder else {
                if let Holder::Table(table) = holder {
                    self.facts.tables.bind(table, property, decl);
                }
                continue;
            };
            let Some(scope) = self.extensible(from, name) else { continue };
            let mut table = *tables.entry(Holder::Variable(scope, name)).or_insert_with(|| {
                let table = self.table();
                bindings.push((scope, name, self.decl(DeclKind::Namespace(table), None)));
                table
            });
            if matches!(holder, Holder::Prototype(..)) {
                table = *tables.entry(Holder::Prototype(scope, name)).or_insert_with(|| {
                    let prototype = self.table();
                    self.add_member(table, PROTOTYPE, DeclKind::Namespace(prototype), None);
                    prototype
                });
            }
            self.facts.tables.bind(table, property, decl);
        }
        if !bindings.is_empty() {
            bindings.into_iter().for_each(|(scope, name, decl)| self.scopes.bind(scope, name, decl));
            self.scopes.seal();
        }
    }

    /// The scope of `name`, if this file made its value: a parameter's or an import's properties are declared elsewhere.
    fn extensible(&self, from: ScopeId, name: Name) -> Option<ScopeId> {
        let (scope, mut decls) = self.visible(from, name, Meaning::Value)?;
        let decl = self.facts.decls[decls.next()?];
        let is_made_here = match decl.kind {
            DeclKind::Class(_) => self.is_javascript,
            DeclKind::Value(term) => match self.facts.terms[term] {
                Term::Function(_) => true,
                Term::Instance(_) => self.is_javascript,
                _ => decl.symbol.is_some() && (self.is_javascript || decl.is_code),
            },
            _ => false,
        };
        is_made_here.then_some(scope)
    }
}

/// The `Type` of `Type.prototype`.
fn constructor_of(node: Node) -> Option<Node> {
    node.field("property").filter(|property| property.text() == "prototype")?;
    node.field("object").filter(|object| object.kind() == "identifier")
}

/// Whether a chain of assignments includes `module.exports = ...`.
pub fn assigns_whole_module(value: Node) -> bool {
    let value = bare(value);
    value.kind() == "assignment_expression"
        && (value.field("left").is_some_and(|left| left.text() == "module.exports")
            || value.field("right").is_some_and(assigns_whole_module))
}
