//! Expressions other than names and calls.

use super::*;

impl Extractor {
    pub(super) fn optional_expr(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(UNKNOWN, |node| self.expr(node))
    }

    /// An expression that is handed on, and so may name a method.
    pub(super) fn value(&mut self, node: Node) -> ExprId {
        self.use_of_name(node, SiteKind::Reference).unwrap_or_else(|| self.compound(node))
    }

    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        self.use_of_name(node, SiteKind::Mention).unwrap_or_else(|| self.compound(node))
    }

    fn compound(&mut self, node: Node) -> ExprId {
        match node.kind() {
            "invocation_expression" => self.invocation(node),
            "string_literal" | "verbatim_string_literal" | "raw_string_literal" if node.text().ends_with('8') => {
                let byte = self.share(Expr::Known(Known::Byte));
                let bytes = self.generic(Known::ReadOnlySpan, &[byte]);
                self.add(Expr::Value(bytes))
            }
            "string_literal" | "verbatim_string_literal" | "raw_string_literal" => self.literal(Known::String),
            "interpolated_string_expression" => {
                self.statements(node);
                self.share(Expr::Interpolated)
            }
            "null_literal" => self.share(Expr::Null),
            "boolean_literal" => self.literal(Known::Bool),
            "character_literal" => self.literal(Known::Char),
            "integer_literal" => self.integer(node.text()),
            "real_literal" => self.literal(match node.text().chars().next_back() {
                Some('f' | 'F') => Known::Float,
                Some('m' | 'M') => Known::Decimal,
                _ => Known::Double,
            }),
            "this" => {
                let own = self.own_type();
                self.value_of(own)
            }
            "base" => {
                let own = self.own_type();
                self.share(Expr::Super(own))
            }
            "predefined_type" => self.ty(node),
            "object_creation_expression" | "implicit_object_creation_expression" => self.creation(node),
            "parenthesized_expression"
            | "checked_expression"
            | "ref_expression"
            | "postfix_unary_expression"
            | "collection_element"
            | "expression_element" => parts(node).next().map_or(UNKNOWN, |inner| self.value(inner)),
            "assignment_expression" => match (node.field("left"), node.field("right")) {
                (Some(left), right) if matches!(left.kind(), "tuple_expression" | "declaration_expression") => {
                    let value = self.optional_expr(right);
                    self.deconstruct(left, value);
                    value
                }
                (left, right) if left.is_some_and(|left| left.text() == "_") => self.optional_expr(right),
                (left, right) => {
                    let place = self.optional_expr(left);
                    self.assign(place, right)
                }
            },
            "binary_expression" => self.binary(node),
            "prefix_unary_expression" => {
                let operand = self.optional_expr(parts(node).next());
                match node.text().as_bytes().first() {
                    Some(b'!') => self.literal(Known::Bool),
                    Some(b'^') => self.literal(Known::Index),
                    Some(b'*') => self.add(Expr::Element(operand)),
                    Some(b'&') => UNKNOWN,
                    _ => self.add(Expr::Value(operand)),
                }
            }
            "conditional_expression" => {
                self.optional_expr(node.field("condition"));
                let branches =
                    ["consequence", "alternative"].map(|it| node.field(it).map_or(UNKNOWN, |it| self.value(it)));
                self.either(&branches)
            }
            "conditional_access_expression" => {
                let tested = self.optional_expr(node.field("condition"));
                self.state.tested = Some(self.add(Expr::Unwrap(tested)));
                let value = self.optional_expr(parts(node).skip(1).last());
                self.state.tested = None;
                let lifted = self.add(Expr::Nullable(value));
                self.add(Expr::Value(lifted))
            }
            "element_access_expression" => {
                let of = self.optional_expr(node.field("expression"));
                let list = node.field("subscript").unwrap_or(node);
                self.with_arguments(list, |arguments, context| Expr::Index { of, arguments, context })
            }
            "element_binding_expression" => match self.state.tested.take() {
                Some(of) => self.with_arguments(node, |arguments, context| Expr::Index { of, arguments, context }),
                None => self.with_arguments(node, |items, _| Expr::Items(items)),
            },
            "await_expression" => {
                let awaited = self.optional_expr(parts(node).next());
                self.add(Expr::Await(awaited))
            }
            "cast_expression" => {
                let ty = self.optional_type(node.field("type"));
                self.assign(ty, node.field("value"))
            }
            "as_expression" => {
                self.optional_expr(node.field("left"));
                let ty = self.optional_type(node.field("right"));
                self.value_of(ty)
            }
            "is_expression" | "is_pattern_expression" => {
                let subject = self.optional_expr(parts(node).next());
                node.field("right").into_iter().for_each(|ty| self.type_or_constant(ty));
                node.field("pattern").into_iter().for_each(|pattern| self.pattern(pattern, subject));
                self.literal(Known::Bool)
            }
            "typeof_expression" | "sizeof_expression" => {
                self.optional_type(node.field("type"));
                self.literal(if node.kind() == "typeof_expression" { Known::Class } else { Known::Int })
            }
            "default_expression" if node.field("type").is_some() => {
                let ty = self.optional_type(node.field("type"));
                self.value_of(ty)
            }
            "default_expression" | "throw_expression" => {
                self.statements(node);
                self.share(Expr::Free)
            }
            "range_expression" => {
                self.statements(node);
                self.literal(Known::Range)
            }
            "lambda_expression" | "anonymous_method_expression" => self.lambda_expression(node),
            "switch_expression" => {
                let subject = self.optional_expr(parts(node).next());
                let arms = Vec::from_iter(parts(node).skip(1).map(|arm| {
                    self.scoped(|this| {
                        parts(arm)
                            .take(parts(arm).count().saturating_sub(1))
                            .for_each(|it| this.case_part(it, subject));
                        parts(arm).last().map_or(UNKNOWN, |value| this.value(value))
                    })
                }));
                self.either(&arms)
            }
            "with_expression" => {
                let original = self.optional_expr(parts(node).next());
                parts(node).skip(1).for_each(|item| self.initializer(original, item));
                self.add(Expr::Value(original))
            }
            "query_expression" => self.scoped(|this| this.query(node)),
            _ => self.collection(node),
        }
    }

    fn collection(&mut self, node: Node) -> ExprId {
        let values = |this: &mut Self, list| Vec::from_iter(parts_of(list).map(|item| this.value(item)));
        match node.kind() {
            "collection_expression" | "initializer_expression" => {
                let items = values(self, Some(node));
                let items = self.list(&items);
                self.add(Expr::Items(items))
            }
            "spread_element" => {
                let spread = self.optional_expr(parts(node).next());
                self.add(Expr::Element(spread))
            }
            "array_creation_expression" | "stackalloc_expression" => {
                let mut ty = self.optional_type(node.field("type"));
                if let ("stackalloc_expression", Expr::Array(element)) = (node.kind(), self.facts.exprs[ty]) {
                    ty = self.generic(Known::Span, &[element]);
                }
                self.assign(ty, node.child("initializer_expression"));
                self.value_of(ty)
            }
            "implicit_array_creation_expression" | "implicit_stackalloc_expression" => {
                let items = values(self, node.child("initializer_expression"));
                let item = self.either(&items);
                let array = self.add(Expr::Array(item));
                self.add(Expr::Value(array))
            }
            "tuple_expression" | "anonymous_object_creation_expression" => {
                let (mut items, mut label) = (Vec::new(), None);
                for part in parts(node) {
                    let value = if part.kind() == "argument" { parts(part).last().unwrap_or(part) } else { part };
                    let rest = node.source().get(part.end() as usize..).unwrap_or_default().trim_start();
                    if part.kind() == "identifier" && rest.starts_with('=') {
                        label = Some(part);
                        continue;
                    }
                    // An item without a label takes that of the name which gives it.
                    let named = value.descendants().last().filter(|_| value.kind().ends_with("access_expression"));
                    let implied = Some(named.unwrap_or(value)).filter(|it| it.kind() == "identifier");
                    let written = label.take().or(part.field("name").filter(|_| part.kind() == "argument"));
                    let value = self.value(value);
                    items.push(match implied.filter(|_| written.is_none()) {
                        Some(name) => self.add(Expr::Named(name.name(), value)),
                        None => self.labelled(written, value),
                    });
                }
                let items = self.list(&items);
                self.add(Expr::Tuple(items))
            }
            "declaration_expression" => {
                self.deconstruct(node, UNKNOWN);
                UNKNOWN
            }
            _ => {
                self.statements(node);
                UNKNOWN
            }
        }
    }

    fn integer(&mut self, text: &str) -> ExprId {
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']).replace('_', "").to_lowercase();
        let radixes = [("0x", 16), ("0b", 2), ("", 10)];
        let value =
            radixes.into_iter().find_map(|(start, radix)| u64::from_str_radix(digits.strip_prefix(start)?, radix).ok());
        let (is_unsigned, value) = (text.contains(['u', 'U']), value.unwrap_or_default());
        match u32::try_from(value).ok().filter(|_| !text.contains(['l', 'L'])) {
            Some(small) if !is_unsigned && i32::try_from(small).is_ok() => self.share(Expr::Integer(small)),
            Some(_) => self.literal(Known::UInt),
            None => self.literal(if is_unsigned || i64::try_from(value).is_err() { Known::ULong } else { Known::Long }),
        }
    }

    fn binary(&mut self, node: Node) -> ExprId {
        let (left, operator) = (self.optional_expr(node.field("left")), node.field("operator").map_or("", Node::kind));
        if operator == "??" {
            let (left, right) =
                (self.add(Expr::Unwrap(left)), node.field("right").map_or(UNKNOWN, |it| self.value(it)));
            // What has no type of its own takes the left one's.
            let written = self.facts.exprs[right];
            if written.is_untyped_creation() || matches!(written, Expr::Items(_) | Expr::Lambda(_)) {
                return self.convert(node, left, right);
            }
            return self.either(&[left, right]);
        }
        let right = self.optional_expr(node.field("right"));
        if let (Expr::Integer(left), Expr::Integer(right)) = (self.facts.exprs[left], self.facts.exprs[right])
            && let Some(value) = fold(left, operator, right).filter(|&value| i32::try_from(value).is_ok())
        {
            return self.share(Expr::Integer(value));
        }
        match operator.as_bytes() {
            [_, b'='] | b"<" | b">" | b"&&" | b"||" | [] => self.literal(Known::Bool),
            [operator, ..] => self.add(Expr::Binary(*operator, left, right)),
        }
    }

    fn lambda_expression(&mut self, node: Node) -> ExprId {
        let Some(body) = node.field("body").or(node.child("block")) else { return UNKNOWN };
        self.modifiers(node, true);
        self.optional_type(node.field("type"));
        let mut parameters =
            Vec::from_iter(parts(node).filter(|it| it.kind() == "implicit_parameter").map(|it| (Some(it), UNKNOWN)));
        for parameter in parts_of(node.child("parameter_list")) {
            self.modifiers(parameter, true);
            parameters.push((parameter.field("name"), self.optional_type(parameter.field("type"))));
        }
        let returns = match body.kind() {
            "block" if parts(body).last().is_some_and(|last| last.kind() == "throw_statement") => Returns::Either,
            "block" => Returns::Nothing,
            "invocation_expression"
            | "object_creation_expression"
            | "assignment_expression"
            | "await_expression"
            | "postfix_unary_expression"
            | "prefix_unary_expression"
            | "conditional_access_expression"
            | "throw_expression" => Returns::Either,
            _ => Returns::Value,
        };
        let lambda = Lambda { returns, is_async: has_modifier(node, "async"), ..Lambda::default() };
        let has_list = node.field("parameters").is_some();
        self.lambda(lambda, has_list.then_some(&parameters), |this| {
            if body.kind() != "block" {
                return Some(this.value(body));
            }
            this.statement(body);
            None
        })
    }
}

fn fold(left: u32, operator: &str, right: u32) -> Option<u32> {
    match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "<<" => left.checked_shl(right),
        "|" => Some(left | right),
        "&" => Some(left & right),
        _ => None,
    }
}
