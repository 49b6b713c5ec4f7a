//! Statements and patterns, and the locals that they bind.

use super::*;

impl Extractor {
    pub(super) fn statement(&mut self, node: Node) {
        match node.kind() {
            "expression_statement" => node.children().for_each(|child| _ = self.expr(child)),
            "local_variable_declaration" => {
                self.modifiers(node, true);
                let ty = self.local_type(node);
                node.fields("declarator").for_each(|declarator| self.variable_declarator(declarator, ty));
            }
            "return_statement" => {
                if let Some(value) = node.children().next() {
                    let value = self.expr(value);
                    self.give_back(node, value);
                }
            }
            // A pattern's variable outlives a statement only where the pattern is negated.
            "if_statement" | "while_statement" if node.field("condition").is_some_and(|it| it.text().contains('!')) => {
                self.statements(node)
            }
            "block"
            | "constructor_body"
            | "if_statement"
            | "while_statement"
            | "for_statement"
            | "catch_clause"
            | "try_with_resources_statement" => self.scoped(|this| this.statements(node)),
            "throw_statement"
            | "try_statement"
            | "finally_clause"
            | "resource_specification"
            | "do_statement"
            | "static_initializer"
            | "synchronized_statement"
            | "assert_statement" => self.statements(node),
            "enhanced_for_statement" => self.scoped(|this| {
                this.modifiers(node, true);
                let (written, collection) = (this.local_type(node), this.optional_expr(node.field("value")));
                this.imply(node.child("for"), collection, Name::of("iterator"));
                let ty = if written == UNKNOWN { this.add(Expr::Element(collection)) } else { written };
                let ty = this.with_dimensions(ty, node);
                this.bind_value(node.field("name"), ty);
                node.field("body").into_iter().for_each(|body| this.statement(body));
            }),
            "resource" if node.field("name").is_some() => {
                let ty = self.local_type(node);
                self.variable_declarator(node, ty);
                let resource = node.field("name").and_then(|name| self.local(name.name())).unwrap_or_default();
                self.imply(node.child("="), resource, Name::of("close"));
            }
            "catch_formal_parameter" => {
                let types = self.types(node.child("catch_type"));
                let ty = self.add(Expr::Either(types));
                self.bind_value(node.field("name"), ty);
            }
            "yield_statement" => {
                let value = self.optional_expr(node.children().next());
                self.state.yields.push(value);
            }
            "explicit_constructor_invocation" => self.constructor_call(node),
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.type_declaration(node),
            "labeled_statement" => node.children().skip(1).for_each(|child| self.statement(child)),
            "break_statement" | "continue_statement" | "module_declaration" => {}
            _ => _ = self.expr(node),
        }
    }

    pub(super) fn statements(&mut self, node: Node) {
        node.children().for_each(|child| self.statement(child));
    }

    /// `UNKNOWN` if it is left to the value, as by `var` and by Lombok's `val`.
    fn local_type(&mut self, declaration: Node) -> ExprId {
        self.optional_type(declaration.field("type").filter(|ty| ty.text() != "val"))
    }

    fn variable_declarator(&mut self, declarator: Node, ty: ExprId) {
        let name = declarator.field("name");
        if ty == UNKNOWN {
            let value = self.optional_expr(declarator.field("value"));
            return self.bind_value(name, value);
        }
        let ty = self.with_dimensions(ty, declarator);
        self.bind_value(name, ty);
        let value = self.optional_expr(declarator.field("value"));
        self.convert(declarator, ty, value);
    }

    fn constructor_call(&mut self, node: Node) {
        let Some(keyword) = node.field("constructor") else { return };
        self.optional_expr(node.field("object"));
        let own = self.own_type();
        let ty = if keyword.kind() == "super" { self.share(Expr::Super(own)) } else { own };
        let (arguments, context) = (self.arguments(node.field("arguments")), self.context(node));
        let call = self.add(Expr::New { ty, arguments, context });
        self.site(SiteKind::Call, keyword, call);
    }

    pub(super) fn switch(&mut self, node: Node) -> ExprId {
        let (subject, first) = (self.optional_expr(node.field("condition")), self.state.yields.len());
        self.scoped(|this| {
            for case in node.field("body").into_iter().flat_map(Node::children) {
                let read = |this: &mut Self| {
                    for part in case.children() {
                        match part.kind() {
                            "switch_label" => part.children().for_each(|label| this.label(label, subject)),
                            "expression_statement" if case.kind() == "switch_rule" => {
                                let value = this.optional_expr(part.children().next());
                                this.state.yields.push(value);
                            }
                            _ => this.statement(part),
                        }
                    }
                };
                if case.kind() == "switch_rule" { this.scoped(read) } else { read(this) }
            }
        });
        let values = self.state.yields.split_off(first);
        self.either(&values)
    }

    fn label(&mut self, node: Node, subject: ExprId) {
        match node.kind() {
            "identifier" if self.local(node.name()).is_none() => {
                let name = self.name_at(node, node.name(), 0, Role::Any);
                let name = self.share(name);
                let label = self.add(Expr::Label(subject, name));
                self.site(SiteKind::Mention, node, label);
            }
            "pattern" => node.children().for_each(|pattern| self.pattern(pattern, subject)),
            _ => _ = self.expr(node),
        }
    }

    pub(super) fn pattern(&mut self, node: Node, subject: ExprId) {
        let written = self.optional_type(node.children().next());
        let ty = if written == UNKNOWN { subject } else { written };
        match node.child("record_pattern_body") {
            Some(body) => {
                for (position, component) in (0..).zip(body.children()) {
                    let part = self.add(Expr::Part(ty, position));
                    self.pattern(component, part);
                }
            }
            None => self.bind_value(node.children().skip(1).last(), ty),
        }
    }
}
