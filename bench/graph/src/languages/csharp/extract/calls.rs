//! Names, calls and the creation of objects.

use super::attributes::{VERBS, path};
use super::types::{last_name, split};
use super::*;

impl Extractor {
    /// A simple or selected name, with the identifier that has yet to get a site, if it needs one.
    fn name<'t>(&mut self, node: Node<'t>, kind: SiteKind) -> Option<(ExprId, Option<Node<'t>>)> {
        let (of, simple) = match node.kind() {
            "identifier" | "generic_name" => (None, node),
            "member_access_expression" => (Some(self.optional_expr(node.field("expression"))), node.field("name")?),
            "member_binding_expression" => (Some(self.state.tested.take().unwrap_or_default()), node.field("name")?),
            "qualified_name" => (Some(self.optional_expr(node.field("qualifier"))), node.field("name")?),
            "alias_qualified_name" => (Some(self.qualifier(node)), node.field("name")?),
            _ => return None,
        };
        let (identifier, arity) = split(simple);
        let (name, role) = (identifier.name(), Role::Any);
        if let Some(local) = self.local(name).filter(|_| of.is_none()) {
            let has_site = kind == SiteKind::Call || matches!(self.facts.exprs[local], Expr::LocalFunction(_));
            return Some((self.with_type_arguments(local, simple), has_site.then_some(identifier)));
        } else if name == Name::of("_") {
            return Some((UNKNOWN, None));
        }
        let expr = match of {
            Some(of) => Expr::Select { of, name, arity, role },
            None => self.name_at(identifier, name, arity, role),
        };
        // Which method a reference means depends on where it stands.
        let head = if kind == SiteKind::Mention { self.share(expr) } else { self.add(expr) };
        Some((self.with_type_arguments(head, simple), Some(identifier)))
    }

    /// `None` if `node` is no name.
    pub(super) fn use_of_name(&mut self, node: Node, kind: SiteKind) -> Option<ExprId> {
        let (expr, identifier) = self.name(node, kind)?;
        identifier.into_iter().for_each(|identifier| _ = self.site(kind, identifier, expr));
        Some(expr)
    }

    pub(super) fn member_named(&mut self, of: ExprId, name: Node) -> ExprId {
        let member = self.select(of, name.name());
        self.site(SiteKind::Mention, name, member);
        member
    }

    pub(super) fn invocation(&mut self, node: Node) -> ExprId {
        let (Some(mut function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return UNKNOWN;
        };
        if function.text() == "nameof" {
            parts(list).flat_map(parts).for_each(|named| _ = self.expr(named));
            return self.literal(Known::String);
        }
        while function.kind() == "postfix_unary_expression" {
            function = parts(function).next().unwrap_or(list);
        }
        let (callee, name) = self.name(function, SiteKind::Call).unwrap_or_else(|| (self.expr(function), None));
        let build = |arguments, context| Expr::Call { callee, arguments, context };
        let call = match name.and_then(|name| route_label(name, list)) {
            Some(label) => self.route_call(list, label, build),
            None => self.with_arguments(list, build),
        };
        name.into_iter().for_each(|name| _ = self.site(SiteKind::Call, name, call));
        call
    }

    /// A minimal API registers its last argument. A lambda there gets a symbol, which is named after the route.
    fn route_call(&mut self, list: Node, label: String, build: impl FnOnce(List, ContextId) -> Expr) -> ExprId {
        let handler = parts(list).last().and_then(|argument| parts(argument).last());
        let Some(lambda) = handler.filter(|handler| handler.kind() == "lambda_expression") else {
            let call = self.with_arguments(list, build);
            let last = self.outline.sites.iter().next_back().filter(|(_, site)| site.kind == SiteKind::Reference);
            self.facts.handlers.extend(last.map(|(site, _)| (site, label.into())));
            return call;
        };
        self.scoped(|this| {
            let symbol = this.enter_symbol(SymbolKind::Function, list, lambda);
            let symbol = &mut this.outline.symbols[symbol];
            (symbol.name, symbol.first_line) = (label.as_str().into(), symbol.line);
            symbol.entry = Some(EntryPoint::Route(label.into()));
            this.with_arguments(list, build)
        })
    }

    /// Reads the arguments in `list`, and adds the expression that `build` makes of them.
    pub(super) fn with_arguments(&mut self, list: Node, build: impl FnOnce(List, ContextId) -> Expr) -> ExprId {
        let mut outs = Vec::new();
        let arguments = Vec::from_iter(parts(list).map(|argument| self.argument(argument, &mut outs)));
        let (arguments, context) = (self.list(&arguments), self.context(list));
        let call = self.add(build(arguments, context));
        outs.into_iter().for_each(|out| self.facts.exprs[out] = Expr::Out(call));
        call
    }

    /// `outs` gathers the variables whose type the call has to give.
    fn argument(&mut self, node: Node, outs: &mut Vec<ExprId>) -> ExprId {
        let Some(inner) = parts(node).last() else { return UNKNOWN };
        let is_declared = inner.kind() == "declaration_expression";
        let value = if node.child("out").or(node.child("ref")).is_none() {
            self.value(inner)
        } else if is_declared || (inner.text() == "_" && self.local(inner.name()).is_none()) {
            let value = match self.optional_type(inner.field("type")) {
                ty if ty == UNKNOWN => *outs.push_mut(self.add(Expr::Out(UNKNOWN))),
                written => self.add(Expr::ByReference(written)),
            };
            self.bind_value(inner.field("name"), value);
            value
        } else {
            let place = self.expr(inner);
            self.add(Expr::ByReference(place))
        };
        self.labelled(node.field("name"), value)
    }

    pub(super) fn creation(&mut self, node: Node) -> ExprId {
        let (written, first_site) = (node.field("type"), self.outline.sites.len());
        let ty = match self.optional_type(written) {
            ty if ty == UNKNOWN && written.is_some() => self.value_of(UNKNOWN),
            ty => ty,
        };
        let build = |arguments, context| Expr::New { ty, arguments, context };
        let creation = match node.child("argument_list") {
            Some(list) => self.with_arguments(list, build),
            None => {
                let context = self.context(node);
                self.add(build(List::default(), context))
            }
        };
        if let Some(name) = written.map_or(node.child("new"), last_name) {
            self.call_instead(if written.is_some() { first_site } else { usize::MAX }, name, creation);
        }
        parts_of(node.child("initializer_expression")).for_each(|item| self.initializer(creation, item));
        creation
    }

    /// One item between the braces after a new object: it assigns to a member, or is added.
    pub(super) fn initializer(&mut self, object: ExprId, item: Node) {
        let (left, right) = match item.kind() {
            "assignment_expression" => (item.field("left"), item.field("right")),
            "with_initializer" => (parts(item).next(), parts(item).nth(1)),
            kind => {
                let values = if kind == "initializer_expression" { Vec::from_iter(parts(item)) } else { vec![item] };
                let values = Vec::from_iter(values.into_iter().map(|value| self.value(value)));
                let (callee, arguments, context) =
                    (self.select(object, Name::of("Add")), self.list(&values), self.context(item));
                let call = self.add(Expr::Call { callee, arguments, context });
                let brace = item.parent().and_then(|list| list.child("{"));
                return brace.into_iter().for_each(|brace| _ = self.site(SiteKind::Reference, brace, call));
            }
        };
        let member = match left {
            Some(name) if name.kind() == "identifier" => self.member_named(object, name),
            Some(list) if list.kind() == "element_binding_expression" => {
                self.with_arguments(list, |arguments, context| Expr::Index { of: object, arguments, context })
            }
            other => self.optional_expr(other),
        };
        match right.filter(|right| right.kind() == "initializer_expression") {
            Some(inner) => parts(inner).for_each(|item| self.initializer(member, item)),
            None => _ = self.assign(member, right),
        }
    }
}

/// As in `GET /users`, if `name` and `list` are those of a call such as `MapGet("/users", handler)`.
fn route_label(name: Node, list: Node) -> Option<String> {
    let verb = name.text().strip_prefix("Map").filter(|verb| VERBS.contains(verb))?;
    let literal = parts(parts(list).next()?).last().filter(|first| first.kind().contains("string"))?;
    Some(format!("{} /{}", verb.to_uppercase(), path(Some(literal)).trim_start_matches('/')))
}
