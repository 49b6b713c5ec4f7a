//! Types as they are written.

use super::*;

impl Extractor {
    pub(super) fn ty(&mut self, node: Node) -> ExprId {
        let known = match node.kind() {
            "type_identifier" | "identifier" if node.text() == "var" => return UNKNOWN,
            "type_identifier" | "identifier" => return self.type_name(None, node, 0),
            "scoped_type_identifier" | "scoped_identifier" => {
                let (Some(scope), Some(name)) = (node.children().next(), node.children().last()) else {
                    return UNKNOWN;
                };
                let scope = self.ty(scope);
                return self.type_name(Some(scope), name, 0);
            }
            "generic_type" => {
                let head = self.optional_type(node.children().next());
                let arguments = self.types(node.child("type_arguments"));
                return self.add(Expr::Generic(head, arguments));
            }
            "array_type" => {
                let element = self.optional_type(node.field("element"));
                return self.with_dimensions(element, node);
            }
            "annotated_type" => {
                self.annotations(Some(node));
                return self.optional_type(node.children().last());
            }
            "wildcard" => {
                let bound = node.children().last().filter(|last| !last.kind().ends_with("annotation"));
                let variance = if node.child("super").is_some() { Variance::In } else { Variance::Out };
                let bound = self.optional_type(bound);
                return self.share(Expr::Wildcard(variance, bound));
            }
            "void_type" => Known::Void,
            "boolean_type" => Known::Bool,
            "integral_type" | "floating_point_type" => match node.text() {
                "byte" => Known::SByte,
                "short" => Known::Short,
                "char" => Known::Char,
                "int" => Known::Int,
                "long" => Known::Long,
                "float" => Known::Float,
                _ => Known::Double,
            },
            _ => return UNKNOWN,
        };
        self.share(Expr::Known(known))
    }

    pub(super) fn optional_type(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.ty(node))
    }

    pub(super) fn types(&mut self, list: Option<Node>) -> List {
        let types = Vec::from_iter(list.into_iter().flat_map(Node::children).map(|node| self.ty(node)));
        self.list(&types)
    }

    /// `ty` within the brackets that `node` has.
    pub(super) fn with_dimensions(&mut self, ty: ExprId, node: Node) -> ExprId {
        let brackets = node.fields("dimensions").flat_map(Node::tokens).filter(|token| token.kind() == "[");
        brackets.fold(ty, |element, _| self.share(Expr::Array(element)))
    }

    pub(super) fn type_parameters(&mut self, declaration: Node, owner: Option<TypeId>) -> List {
        let Some(list) = declaration.field("type_parameters") else { return List::default() };
        let named = list.children().filter_map(|parameter| Some((parameter, parameter.child("type_identifier")?)));
        let variables = self.declare_variables(named.clone().map(|(_, name)| (name, Variance::None)), owner);
        for (parameter, name) in named {
            let bounds = self.types(parameter.child("type_bound"));
            self.variable(name).into_iter().for_each(|variable| variable.bounds = bounds);
        }
        variables
    }
}

/// The name that a type ends in, without its arguments and brackets.
pub fn last_name(mut node: Node) -> Option<Node> {
    loop {
        node = match node.kind() {
            "type_identifier" | "identifier" => return Some(node),
            "generic_type" => node.children().next()?,
            "scoped_type_identifier" | "scoped_identifier" | "annotated_type" => node.children().last()?,
            _ => return None,
        };
    }
}
