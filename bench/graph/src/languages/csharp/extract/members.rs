//! Fields, properties, events and all kinds of method.

use super::*;

impl Extractor {
    pub(super) fn member(&mut self, node: Node) {
        match node.kind() {
            "field_declaration" | "event_field_declaration" => self.field(node),
            "property_declaration" | "event_declaration" | "enum_member_declaration" => self.property(node),
            "method_declaration"
            | "constructor_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "indexer_declaration" => self.method(node, None),
            "extension_declaration" => {
                for member in parts_of(node.child("extension_body")) {
                    if member.kind() == "method_declaration" {
                        self.method(member, Some(node))
                    } else {
                        self.member(member)
                    }
                }
            }
            _ => self.statement(node),
        }
    }

    fn field(&mut self, node: Node) {
        let (declaration, is_open) = (node.child("variable_declaration"), self.has_open_members());
        // The first of the names accounts for what they share.
        let mut shared = None;
        for declarator in parts_of(declaration).filter(|part| part.kind() == "variable_declarator") {
            let Some(name) = declarator.field("name") else { continue };
            self.scoped(|this| {
                let symbol = this.enter_symbol(SymbolKind::Value, name, node);
                let written = declaration.and_then(|it| it.field("type"));
                let (flags, ty) =
                    *shared.get_or_insert_with(|| (this.modifiers(node, is_open), this.optional_type(written)));
                this.describe(symbol, flags, None);
                let member = Member { name: name.name(), symbol: Some(symbol), ty, flags, ..Member::default() };
                this.declare_member(name, member);
                this.place.is_in_body = true;
                this.assign(ty, parts(declarator).skip(1).last());
            });
        }
    }

    fn property(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        self.scoped(|this| {
            let symbol = this.enter_symbol(SymbolKind::Value, name, node);
            let (interface, is_constant) = (this.explicit_interface(node), node.field("type").is_none());
            let flags = this.modifiers(node, this.has_open_members()) | Flags::STATIC.when(is_constant);
            let ty = if is_constant { this.own_type() } else { this.optional_type(node.field("type")) };
            this.describe(symbol, flags, None);
            let member = Member { name: name.name(), symbol: Some(symbol), ty, flags, interface, ..Member::default() };
            this.declare_member(name, member);
            this.bodies(node, ty);
        });
    }

    fn explicit_interface(&mut self, node: Node) -> ExprId {
        self.optional_type(parts_of(node.child("explicit_interface_specifier")).next())
    }

    /// Reads the body, the accessors and the initial value of something whose result is of type `ty`.
    fn bodies(&mut self, node: Node, ty: ExprId) {
        (self.place.returns, self.place.is_in_body) = (Some(ty), true);
        for accessor in parts_of(node.field("accessors")) {
            self.scoped(|this| {
                this.modifiers(accessor, true);
                if let Some(body) = accessor.field("body") {
                    let value = this.value_of(ty);
                    this.bind(Name::of("field"), value);
                    if accessor.child("get").is_none() {
                        this.bind(Name::of("value"), value);
                        this.place.returns = Some(UNKNOWN);
                    }
                    this.body(body);
                }
            });
        }
        node.field("body").or(node.field("value")).into_iter().for_each(|body| self.body(body));
    }

    fn body(&mut self, body: Node) {
        if body.kind() == "block" {
            return self.statement(body);
        }
        let value = if body.kind() == "arrow_expression_clause" { parts(body).next() } else { Some(body) };
        let value = value.map_or(UNKNOWN, |value| self.value(value));
        self.give_back(body, value);
    }

    /// `extension` is the block that gives the method its receiver.
    fn method(&mut self, node: Node, extension: Option<Node>) {
        let Some((name, key, shown)) = method_name(node) else { return };
        self.scoped(|this| {
            let symbol = this.enter_symbol(SymbolKind::Method, name, node);
            let member = this.function(node, symbol, extension);
            // The language calls what has no name of its own, and a static constructor.
            let is_static = member.flags.has(Flags::STATIC);
            let is_unnamed = shown.is_some() || (key == CONSTRUCTOR && is_static);
            let own = &mut this.outline.symbols[symbol];
            own.is_implicit |= is_unnamed || member.flags.has(Flags::PARTIAL);
            own.name = shown.map_or(own.name.clone(), Box::from);
            own.entry = (is_static && name.text() == "Main").then_some(EntryPoint::Main);
            this.route(node, symbol);
            if !(key == CONSTRUCTOR && is_static) {
                this.declare_member(name, Member { name: key, ..member });
            }
        });
    }

    /// Reads a method or a local function, within a scope of its own.
    pub(super) fn function(&mut self, node: Node, symbol: SymbolId, extension: Option<Node>) -> Member {
        let mut flags = self.modifiers(node, self.place.is_in_body || self.has_open_members());
        let mut variables = extension.map(|block| self.type_parameters(block, None)).unwrap_or_default();
        let own_variables = self.type_parameters(node, None);
        if own_variables != List::default() {
            let all = [self.facts.list(variables), self.facts.list(own_variables)].concat();
            variables = self.list(&all);
        }
        let (interface, ty) =
            (self.explicit_interface(node), self.optional_type(node.field("returns").or(node.field("type"))));
        let mut parameters = self.parameters(node.field("parameters"));
        self.describe(symbol, flags, Some(&parameters));
        if let Some(receiver) =
            extension.and_then(|block| block.child("receiver_parameter")).filter(|_| !flags.has(Flags::STATIC))
        {
            let (name, ty) = (receiver.field("name").map(Node::name), self.optional_type(receiver.field("type")));
            parameters.list.insert(0, Parameter { name: name.unwrap_or_default(), ty, ..Parameter::default() });
            flags |= Flags::STATIC | Flags::EXTENSION;
        }
        for parameter in &parameters.list {
            let value = self.value_of(parameter.ty);
            self.bind(parameter.name, value);
        }
        self.place.is_in_body = true;
        let chained = node.child("constructor_initializer");
        if let (Some(keyword), Some(list)) = (parts_of(chained).next(), parts_of(chained).last()) {
            let own = self.own_type();
            let ty = if keyword.kind() == "base" { self.share(Expr::Super(own)) } else { own };
            let call = self.with_arguments(list, |arguments, context| Expr::New { ty, arguments, context });
            self.site(SiteKind::Call, keyword, call);
        }
        let result = if flags.has(Flags::ASYNC) { self.add(Expr::Await(ty)) } else { ty };
        self.bodies(node, result);
        flags |= parameters.flags | Flags::CHAINED.when(chained.is_some());
        flags |= Flags::ABSTRACT.when(flags.has(Flags::PARTIAL) && node.field("body").is_none());
        let (parameters, priority) = (Some(parameters.list.into()), attributes::priority(node));
        Member { symbol: Some(symbol), priority, flags, ty, interface, variables, parameters, ..Member::default() }
    }

    pub(super) fn parameters(&mut self, list: Option<Node>) -> Parameters {
        let mut parameters = Parameters::default();
        for node in parts_of(list) {
            // The type and the name after `params` are children of the list itself.
            let is_gathering = node.field_name() == "type";
            let (name, written) = match list {
                Some(list) if is_gathering => (list.field("name"), Some(node)),
                _ if node.kind() == "parameter" => (node.field("name"), node.field("type")),
                _ => continue,
            };
            let (ty, is_optional) = (self.optional_type(written), !is_gathering && node.child("=").is_some());
            let passing =
                ["out", "ref"].into_iter().find(|word| has_modifier(node, word) && !has_modifier(node, "readonly"));
            if !is_gathering {
                self.modifiers(node, true);
                self.assign(ty, parts(node).last().filter(|_| is_optional));
            }
            let name = name.map(Node::name).unwrap_or_default();
            self.outline.add_local(name);
            parameters.list.push(Parameter { name, ty, is_optional, is_by_reference: passing.is_some() });
            let shown = written.map(types::shown).unwrap_or_default();
            parameters.shown.push(passing.map_or(shown.clone(), |word| format!("{word} {shown}")));
            parameters.flags |= Flags::VARIADIC.when(is_gathering) | Flags::EXTENSION.when(has_modifier(node, "this"));
        }
        parameters
    }
}

/// Where a method's name stands, the name by which it is found, and how it is shown if it has none of its own.
fn method_name(node: Node) -> Option<(Node, Name, Option<String>)> {
    Some(match node.kind() {
        "constructor_declaration" => (node.field("name")?, CONSTRUCTOR, None),
        "indexer_declaration" => (node.child("this")?, INDEXER, Some("this[]".into())),
        "destructor_declaration" => {
            let name = node.field("name")?;
            (name, Name::of("~"), Some(format!("~{}", name.text())))
        }
        "operator_declaration" => {
            let operator = node.field("operator")?;
            (operator, operator.name(), Some(format!("operator {}", operator.text())))
        }
        "conversion_operator_declaration" => {
            let key = if node.child("implicit").is_some() { CONVERSION } else { Name::of("<explicit>") };
            (node.child("operator")?, key, Some(format!("operator {}", types::shown(node.field("type")?))))
        }
        _ => (node.field("name")?, node.field("name")?.name(), None),
    })
}
