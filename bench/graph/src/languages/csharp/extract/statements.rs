//! Statements, and the locals that they bind.

use super::*;

impl Extractor {
    pub(super) fn statement(&mut self, node: Node) {
        match node.kind() {
            "block" => self.scoped(|this| this.block(parts(node))),
            "variable_declaration" => {
                let ty = self.optional_type(node.field("type"));
                for declarator in parts(node).filter(|part| part.kind() == "variable_declarator") {
                    let (name, value) = (declarator.field("name"), parts(declarator).skip(1).last());
                    if ty == UNKNOWN
                        && node.field("type").is_some_and(|it| it.text().starts_with("var") || it.kind() == "ref_type")
                    {
                        let value = value.map_or(UNKNOWN, |value| self.value(value));
                        self.bind_value(name, value);
                    } else {
                        self.bind_value(name, ty);
                        self.assign(ty, value);
                    }
                    if let Some(using) = node.parent().filter(|statement| statement.child("using").is_some()) {
                        let resource = name.and_then(|name| self.local(name.name())).unwrap_or_default();
                        let disposer = if using.child("await").is_some() { "DisposeAsync" } else { "Dispose" };
                        self.imply(using.child("using"), resource, Name::new(disposer));
                    }
                }
            }
            "return_statement" => {
                if let Some(value) = parts(node).next() {
                    let value = self.value(value);
                    self.give_back(node, value);
                }
            }
            "yield_statement" => {
                let item = self.add(Expr::Element(self.place.returns.unwrap_or_default()));
                self.assign(item, parts(node).next());
            }
            "for_statement" | "while_statement" | "using_statement" | "fixed_statement" | "catch_clause" => {
                self.scoped(|this| this.statements(node))
            }
            "expression_statement"
            | "local_declaration_statement"
            | "if_statement"
            | "throw_statement"
            | "try_statement"
            | "finally_clause"
            | "lock_statement"
            | "do_statement" => self.statements(node),
            "foreach_statement" => self.scoped(|this| {
                let (written, collection) =
                    (this.optional_type(node.field("type")), this.optional_expr(node.field("right")));
                let getter = if node.child("await").is_some() { "GetAsyncEnumerator" } else { "GetEnumerator" };
                this.imply(node.child("foreach"), collection, Name::new(getter));
                let item = if written == UNKNOWN { this.add(Expr::Element(collection)) } else { written };
                match node.field("left") {
                    Some(name) if name.kind() == "identifier" => this.bind_value(Some(name), item),
                    left => left.into_iter().for_each(|left| this.deconstruct(left, item)),
                }
                node.field("body").into_iter().for_each(|body| this.statement(body));
            }),
            "catch_declaration" => {
                let ty = self.optional_type(node.field("type"));
                self.bind_value(node.field("name"), ty);
            }
            "switch_statement" => {
                let subject = self.optional_expr(node.field("value"));
                self.scoped(|this| {
                    let all = parts_of(node.field("body")).flat_map(parts);
                    this.hoist(all.clone());
                    all.for_each(|part| this.case_part(part, subject));
                });
            }
            "local_function_statement" => self.local_function(node),
            "labeled_statement" => parts(node).skip(1).for_each(|part| self.statement(part)),
            "goto_statement" if node.child("case").is_none() => {}
            "break_statement" | "continue_statement" | "modifier" => {}
            _ => _ = self.expr(node),
        }
    }

    pub(super) fn statements(&mut self, node: Node) {
        parts(node).for_each(|part| self.statement(part));
    }

    pub(super) fn block<'t>(&mut self, statements: impl Iterator<Item = Node<'t>> + Clone) {
        self.hoist(statements.clone());
        statements.for_each(|statement| self.statement(statement));
    }

    /// A local function can be called before it is declared.
    fn hoist<'t>(&mut self, statements: impl Iterator<Item = Node<'t>>) {
        let functions = statements.filter(|statement| statement.kind() == "local_function_statement");
        for name in functions.filter_map(|function| function.field("name")) {
            let Some(owner) = self.place.ty else { return };
            let member = self.facts.members.add(Member { name: name.name(), owner, ..Member::default() });
            let function = self.add(Expr::LocalFunction(member));
            self.bind(name.name(), function);
        }
    }

    fn local_function(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let function = self.scoped(|this| {
            let symbol = this.enter_symbol(SymbolKind::Function, name, node);
            this.function(node, symbol, None)
        });
        if let Some(Expr::LocalFunction(id)) = self.local(name.name()).map(|local| self.facts.exprs[local]) {
            self.facts.members[id] = Member { name: name.name(), owner: self.facts.members[id].owner, ..function };
        }
    }

    /// Reads `value`, if there is one, which has to become a `to`.
    pub(super) fn assign(&mut self, to: ExprId, value: Option<Node>) -> ExprId {
        let Some(node) = value else { return UNKNOWN };
        let value = self.value(node);
        self.convert(node, to, value)
    }
}
