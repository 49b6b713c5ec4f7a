//! Expressions, and the sites within them.

use super::declarations::parameter_name;
use super::types::last_name;
use super::*;

impl Extractor {
    pub(super) fn optional_expr(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.expr(node))
    }

    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" => self.identifier(node),
            "method_invocation" => self.invocation(node),
            "field_access" => self.field_access(node),
            "string_literal" => self.literal(Known::String),
            "this" => {
                let own = self.own_type();
                self.value_of(own)
            }
            "super" => {
                let own = self.own_type();
                self.share(Expr::Super(own))
            }
            "null_literal" => self.share(Expr::Null),
            "true" | "false" => self.literal(Known::Bool),
            "character_literal" => self.literal(Known::Char),
            "decimal_integer_literal" | "hex_integer_literal" | "octal_integer_literal" | "binary_integer_literal" => {
                self.literal(if node.text().ends_with(['l', 'L']) { Known::Long } else { Known::Int })
            }
            "decimal_floating_point_literal" | "hex_floating_point_literal" => {
                self.literal(if node.text().ends_with(['f', 'F']) { Known::Float } else { Known::Double })
            }
            "parenthesized_expression" | "update_expression" => self.optional_expr(node.children().next()),
            "object_creation_expression" => self.creation(node),
            "binary_expression" => {
                let (left, right) = (self.optional_expr(node.field("left")), self.optional_expr(node.field("right")));
                match node.field("operator").map_or("", Node::kind).as_bytes() {
                    [_, b'='] | b"<" | b">" | b"&&" | b"||" | [] => self.literal(Known::Bool),
                    [operator, ..] => self.add(Expr::Binary(*operator, left, right)),
                }
            }
            "unary_expression" => {
                let operand = self.optional_expr(node.field("operand"));
                if node.text().starts_with('!') {
                    self.literal(Known::Bool)
                } else {
                    self.add(Expr::Binary(b'-', operand, operand))
                }
            }
            "assignment_expression" => {
                let (left, right) = (self.optional_expr(node.field("left")), self.optional_expr(node.field("right")));
                self.convert(node, left, right)
            }
            "cast_expression" => {
                let types = Vec::from_iter(node.fields("type").map(|ty| self.ty(ty)));
                let value = self.optional_expr(node.field("value"));
                self.convert(node, types.first().copied().unwrap_or_default(), value)
            }
            "instanceof_expression" => {
                let (subject, ty) = (self.optional_expr(node.field("left")), self.optional_type(node.field("right")));
                self.bind_value(node.field("name"), ty);
                node.field("pattern").into_iter().for_each(|pattern| self.pattern(pattern, subject));
                self.literal(Known::Bool)
            }
            "ternary_expression" => self.scoped(|this| {
                this.optional_expr(node.field("condition"));
                let branches = ["consequence", "alternative"].map(|field| {
                    match node.field(field).and_then(|it| it.text().parse().ok()) {
                        Some(constant) => this.share(Expr::Integer(constant)),
                        None => this.optional_expr(node.field(field)),
                    }
                });
                this.either(&branches)
            }),
            "class_literal" => {
                let ty = self.optional_type(node.children().next());
                let class = self.generic(Known::Class, &[ty]);
                self.add(Expr::Value(class))
            }
            "array_access" => {
                let array = self.optional_expr(node.field("array"));
                self.optional_expr(node.field("index"));
                self.add(Expr::Element(array))
            }
            "array_creation_expression" => {
                let element = self.optional_type(node.field("type"));
                node.fields("dimensions").for_each(|dimension| self.statements(dimension));
                let (ty, items) = (self.with_dimensions(element, node), self.optional_expr(node.field("value")));
                self.convert(node, ty, items)
            }
            "array_initializer" => {
                let items = self.arguments(Some(node));
                self.add(Expr::Items(items))
            }
            "lambda_expression" => self.lambda_expression(node),
            "method_reference" => self.reference(node),
            "switch_expression" => self.switch(node),
            "annotation" | "marker_annotation" => {
                self.annotation(node);
                UNKNOWN
            }
            "type_identifier" | "scoped_type_identifier" | "generic_type" | "array_type" => self.ty(node),
            _ => {
                self.statements(node);
                UNKNOWN
            }
        }
    }

    fn identifier(&mut self, node: Node) -> ExprId {
        let name = node.name();
        let id = match self.local(name) {
            Some(local) if !matches!(self.facts.exprs[local], Expr::Declared(_)) => return local,
            Some(local_class) => local_class,
            None => {
                let expr = self.name_at(node, name, 0, Role::Any);
                self.share(expr)
            }
        };
        self.site(SiteKind::Mention, node, id);
        id
    }

    /// What stands before the last dot. `Type.super` is an interface's default, or the base of an outer class.
    fn object(&mut self, node: Node) -> Option<ExprId> {
        let object = self.expr(node.field("object")?);
        let has_super = node.children().skip(1).any(|child| child.kind() == "super");
        Some(if has_super { self.add(Expr::Super(object)) } else { object })
    }

    fn field_access(&mut self, node: Node) -> ExprId {
        let object = self.object(node).unwrap_or_default();
        match node.field("field") {
            Some(name) if name.kind() == "identifier" => {
                let field = self.share(Expr::Select { of: object, name: name.name(), arity: 0, role: Role::Any });
                self.site(SiteKind::Mention, name, field);
                field
            }
            // `Outer.this` has the type arguments that the outer class has within itself.
            _ => {
                let outer = node.field("object").and_then(|object| object.text().rsplit('.').next()).map(Name::new);
                let mut around = std::iter::successors(self.place.ty, |&ty| self.facts.types[ty].context.ty);
                let outer = around.find(|&ty| Some(self.facts.types[ty].name) == outer);
                let ty = outer.map_or(object, |outer| self.share(Expr::Declared(outer)));
                self.value_of(ty)
            }
        }
    }

    pub(super) fn arguments(&mut self, list: Option<Node>) -> List {
        let arguments = Vec::from_iter(list.into_iter().flat_map(Node::children).map(|argument| self.expr(argument)));
        self.list(&arguments)
    }

    fn invocation(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field("name") else { return UNKNOWN };
        let callee = match self.object(node) {
            Some(of) => Expr::Select { of, name: name.name(), arity: 0, role: Role::Any },
            None => self.name_at(node, name.name(), 0, Role::Any),
        };
        let mut callee = self.add(callee);
        if let Some(list) = node.field("type_arguments") {
            let types = self.types(Some(list));
            callee = self.add(Expr::Generic(callee, types));
        }
        let (arguments, context) = (self.arguments(node.field("arguments")), self.context(node));
        let call = self.add(Expr::Call { callee, arguments, context });
        self.site(SiteKind::Call, name, call);
        call
    }

    fn creation(&mut self, node: Node) -> ExprId {
        let Some((written, name)) = node.field("type").and_then(|ty| Some((ty, last_name(ty)?))) else {
            return UNKNOWN;
        };
        // In `outer.new Inner()`, the class is a member of the object's.
        let outer = node.tokens().next().filter(|first| first.is_named()).map(|outer| self.expr(outer));
        let first_site = self.outline.sites.len();
        let ty = match outer {
            Some(outer) => self.type_name(Some(outer), name, 0),
            None => self.ty(written),
        };
        let (arguments, context) = (self.arguments(node.field("arguments")), self.context(node));
        let creation = self.add(Expr::New { ty, arguments, context });
        self.call_instead(first_site, name, creation);
        let Some(body) = node.child("class_body") else { return creation };
        let class = self.anonymous_class(ty, Some(name), body);
        if written.text().ends_with("<>") {
            return creation;
        }
        let class = self.share(Expr::Declared(class));
        self.value_of(class)
    }

    fn lambda_expression(&mut self, node: Node) -> ExprId {
        let (Some(list), Some(body)) = (node.field("parameters"), node.field("body")) else { return UNKNOWN };
        let parameters = match list.kind() {
            "formal_parameters" => list.children().map(|it| (parameter_name(it), self.parameter_type(it))).collect(),
            "inferred_parameters" => list.children().map(|name| (Some(name), UNKNOWN)).collect(),
            _ => vec![(Some(list), UNKNOWN)],
        };
        let returns = match body.kind() {
            "block" if body.children().last().is_some_and(never_ends) => Returns::Either,
            "block" => Returns::Nothing,
            "method_invocation" | "object_creation_expression" | "assignment_expression" | "update_expression" => {
                Returns::Either
            }
            _ => Returns::Value,
        };
        self.lambda(Lambda { returns, ..Lambda::default() }, Some(&parameters), |this| {
            if body.kind() != "block" {
                return Some(this.expr(body));
            }
            this.statement(body);
            None
        })
    }

    fn reference(&mut self, node: Node) -> ExprId {
        let (Some(qualifier), Some(name)) = (node.children().next(), node.tokens().last()) else { return UNKNOWN };
        let of = self.expr(qualifier);
        self.types(node.child("type_arguments"));
        let selected = self.select(of, if name.kind() == "new" { CONSTRUCTOR } else { name.name() });
        let reference = self.add(Expr::Reference(selected));
        self.site(SiteKind::Reference, name, reference);
        reference
    }
}

fn never_ends(statement: Node) -> bool {
    statement.kind() == "throw_statement" || statement.field("condition").is_some_and(|it| it.text() == "(true)")
}
