//! What takes values apart and binds their parts: patterns, deconstruction and queries.

use super::*;

impl Extractor {
    /// A pattern, a guard or a statement of a switch over `subject`.
    pub(super) fn case_part(&mut self, node: Node, subject: ExprId) {
        if node.kind().ends_with("_pattern") { self.pattern(node, subject) } else { self.statement(node) }
    }

    pub(super) fn pattern(&mut self, node: Node, subject: ExprId) {
        match node.kind() {
            "constant_pattern" | "type_pattern" => parts(node).for_each(|part| self.type_or_constant(part)),
            "declaration_pattern" | "var_pattern" | "recursive_pattern" => {
                let ty = match self.optional_type(node.field("type")) {
                    written if written != UNKNOWN => written,
                    _ if node.kind() == "recursive_pattern" => self.add(Expr::Unwrap(subject)),
                    _ => subject,
                };
                let value = self.value_of(ty);
                for (position, part) in (0..).zip(parts_of(node.child("positional_pattern_clause"))) {
                    let part_value = self.add(Expr::Part(value, position));
                    parts(part).last().into_iter().for_each(|inner| self.pattern(inner, part_value));
                }
                for part in parts_of(node.child("property_pattern_clause")) {
                    let member = parts(part).next().map_or(UNKNOWN, |path| self.member_path(value, path));
                    parts(part).skip(1).for_each(|inner| self.pattern(inner, member));
                }
                self.designate(node, value);
            }
            "list_pattern" => {
                let item = self.add(Expr::Element(subject));
                for part in parts(node).filter(|part| part.kind().ends_with("_pattern")) {
                    self.pattern(part, if part.kind() == "slice_pattern" { subject } else { item });
                }
                self.designate(node, subject);
            }
            "relational_pattern" => self.statements(node),
            _ => parts(node).for_each(|inner| self.pattern(inner, subject)),
        }
    }

    /// The grammar cannot tell a type from a constant after `is` or `case`.
    pub(super) fn type_or_constant(&mut self, node: Node) {
        match node.kind() {
            "identifier" if self.local(node.name()).is_none() => {
                let [ty, value] = [Role::Type, Role::Any].map(|role| {
                    let name = self.name_at(node, node.name(), 0, role);
                    self.share(name)
                });
                let either = self.share(Expr::FirstKnown(ty, value));
                self.site(SiteKind::Mention, node, either);
            }
            "array_type" | "nullable_type" | "tuple_type" => _ = self.ty(node),
            _ => _ = self.expr(node),
        }
    }

    /// The `A.B` of `{ A.B: 1 }`.
    fn member_path(&mut self, of: ExprId, path: Node) -> ExprId {
        let of = path.field("expression").map_or(of, |start| self.member_path(of, start));
        let of = self.add(Expr::Unwrap(of));
        self.member_named(of, path.field("name").unwrap_or(path))
    }

    /// Binds the name that `node` ends in, or the names in its brackets.
    fn designate(&mut self, node: Node, value: ExprId) {
        self.bind_value(node.field("name"), value);
        node.child("parenthesized_variable_designation").into_iter().for_each(|names| self.deconstruct(names, value));
    }

    pub(super) fn deconstruct(&mut self, node: Node, value: ExprId) {
        match node.kind() {
            "declaration_expression" => {
                let written = self.optional_type(node.field("type"));
                self.designate(node, if written == UNKNOWN { value } else { written })
            }
            "tuple_expression" | "parenthesized_variable_designation" => {
                self.imply(node.child("("), value, Name::of("Deconstruct"));
                for (position, part) in (0..).zip(parts(node)) {
                    let item = self.add(Expr::Part(value, position));
                    match part.kind() {
                        "identifier" => self.bind_value(Some(part), item),
                        "argument" => parts(part).last().into_iter().for_each(|inner| self.deconstruct(inner, item)),
                        _ => self.deconstruct(part, item),
                    }
                }
            }
            _ => _ = self.expr(node),
        }
    }

    /// A query is typed as if its source were a plain sequence.
    pub(super) fn query(&mut self, node: Node) -> ExprId {
        let mut item = UNKNOWN;
        for clause in parts(node) {
            let mut values =
                parts(clause).filter(|part| part.field_name().is_empty() && part.kind() != "join_into_clause");
            match clause.kind() {
                "from_clause" | "join_clause" => {
                    let (written, source) =
                        (self.optional_type(clause.field("type")), self.optional_expr(values.next()));
                    let range = if written == UNKNOWN { self.add(Expr::Element(source)) } else { written };
                    self.bind_value(clause.field("name"), range);
                    values.for_each(|key| _ = self.expr(key));
                    let group = self.generic(Known::Iterable, &[range]);
                    self.bind_value(clause.child("join_into_clause").and_then(|into| into.field("name")), group);
                }
                "let_clause" => {
                    let value = self.optional_expr(values.next());
                    self.bind_value(clause.field("name"), value);
                }
                "select_clause" => item = self.optional_expr(values.next()),
                "group_clause" => {
                    let (element, key) = (self.optional_expr(values.next()), self.optional_expr(values.next()));
                    item = self.generic(Known::Grouping, &[key, element]);
                }
                "identifier" => self.bind_value(Some(clause), item),
                _ => self.statements(clause),
            }
        }
        let sequence = self.generic(Known::Iterable, &[item]);
        self.add(Expr::Value(sequence))
    }
}
