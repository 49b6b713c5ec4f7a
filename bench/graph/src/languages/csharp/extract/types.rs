//! Types as they are written.

use super::*;

impl Extractor {
    pub(super) fn ty(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "identifier" if matches!(node.text(), "var" | "dynamic") => UNKNOWN,
            "identifier" | "generic_name" => self.simple_type(None, node),
            "predefined_type" => predefined(node.text()).map_or(UNKNOWN, |known| self.share(Expr::Known(known))),
            "qualified_name" | "alias_qualified_name" => {
                let of = self.qualifier(node);
                node.field("name").map_or(UNKNOWN, |name| self.simple_type(Some(of), name))
            }
            "nullable_type" => {
                let inner = self.optional_type(node.field("type"));
                self.share(Expr::Nullable(inner))
            }
            "array_type" | "pointer_type" => {
                let element = self.optional_type(node.field("type"));
                parts_of(node.field("rank")).for_each(|length| _ = self.expr(length));
                self.share(Expr::Array(element))
            }
            "ref_type" | "scoped_type" => self.optional_type(node.field("type")),
            "tuple_type" => {
                let items = Vec::from_iter(parts(node).map(|item| {
                    let ty = self.optional_type(item.field("type"));
                    self.labelled(item.field("name"), ty)
                }));
                let items = self.list(&items);
                self.add(Expr::Tuple(items))
            }
            _ => UNKNOWN,
        }
    }

    pub(super) fn optional_type(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.ty(node))
    }

    /// What stands before the last name of a qualified one.
    pub(super) fn qualifier(&mut self, node: Node) -> ExprId {
        match node.field("alias") {
            Some(alias) if alias.text() == "global" => self.share(Expr::Root),
            alias => self.optional_type(alias.or(node.field("qualifier"))),
        }
    }

    pub(super) fn labelled(&mut self, name: Option<Node>, value: ExprId) -> ExprId {
        name.map_or(value, |name| {
            self.outline.add_local(name.name());
            self.add(Expr::Named(name.name(), value))
        })
    }

    fn simple_type(&mut self, of: Option<ExprId>, node: Node) -> ExprId {
        let (name, arity) = split(node);
        let head = self.type_name(of, name, arity);
        self.with_type_arguments(head, node)
    }

    pub(super) fn with_type_arguments(&mut self, head: ExprId, node: Node) -> ExprId {
        let Some(list) = node.child("type_argument_list") else { return head };
        let arguments = Vec::from_iter(parts(list).map(|argument| self.ty(argument)));
        let arguments = self.list(&arguments);
        self.add(Expr::Generic(head, arguments))
    }

    pub(super) fn type_parameters(&mut self, declaration: Node, owner: Option<TypeId>) -> List {
        let names = parts_of(declaration.child("type_parameter_list")).filter_map(|parameter| {
            let variances = [("out", Variance::Out), ("in", Variance::In)];
            let variance = variances.into_iter().find(|(word, _)| parameter.child(word).is_some());
            Some((parameter.field("name")?, variance.map_or(Variance::None, |(_, variance)| variance)))
        });
        let variables = self.declare_variables(names, owner);
        for clause in parts(declaration).filter(|part| part.kind() == "type_parameter_constraints_clause") {
            let (mut bounds, mut is_reference) = (Vec::new(), false);
            for constraint in parts(clause).skip(1) {
                match constraint.text() {
                    "struct" | "unmanaged" => bounds.push(self.share(Expr::Known(Known::ValueType))),
                    "class" | "class?" => is_reference = true,
                    "notnull" => {}
                    _ => bounds.extend(constraint.field("type").map(|bound| self.ty(bound))),
                }
            }
            let bounds = self.list(&bounds);
            if let Some(variable) = parts(clause).next().and_then(|name| self.variable(name)) {
                (variable.bounds, variable.is_reference) = (bounds, is_reference);
            }
        }
        variables
    }
}

/// The identifier of a name that may be generic, and the number of its type arguments.
pub fn split(node: Node) -> (Node, u8) {
    let arity = |list: Node| list.tokens().filter(|token| token.kind() == ",").count().min(254) as u8 + 1;
    (node.child("identifier").unwrap_or(node), node.child("type_argument_list").map_or(0, arity))
}

/// The identifier that a type's name ends in.
pub fn last_name(node: Node) -> Option<Node> {
    match node.kind() {
        "identifier" | "generic_name" => Some(split(node).0),
        "qualified_name" | "alias_qualified_name" => last_name(node.field("name")?),
        "nullable_type" => last_name(node.field("type")?),
        _ => None,
    }
}

/// Without qualifiers, type arguments and question marks.
pub fn shown(node: Node) -> String {
    match (node.kind(), node.field("type")) {
        ("array_type", Some(element)) => shown(element) + "[]",
        ("nullable_type", Some(inner)) if inner.text() != "string" && inner.kind() == "predefined_type" => {
            node.text().into()
        }
        ("tuple_type", _) => format!("({})", Vec::from_iter(parts(node).map(shown)).join(", ")),
        (_, Some(inner)) => shown(inner),
        _ => last_name(node).unwrap_or(node).text().into(),
    }
}

fn predefined(keyword: &str) -> Option<Known> {
    Some(match keyword {
        "string" => Known::String,
        "int" => Known::Int,
        "void" => Known::Void,
        "bool" => Known::Bool,
        "object" => Known::Object,
        "long" => Known::Long,
        "byte" => Known::Byte,
        "char" => Known::Char,
        "double" => Known::Double,
        "float" => Known::Float,
        "decimal" => Known::Decimal,
        "short" => Known::Short,
        "sbyte" => Known::SByte,
        "uint" => Known::UInt,
        "ulong" => Known::ULong,
        "ushort" => Known::UShort,
        _ => return None,
    })
}
