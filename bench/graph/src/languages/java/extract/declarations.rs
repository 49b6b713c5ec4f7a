//! Types and their members.

use super::types::last_name;
use super::*;
use crate::source::EntryPoint;

impl Extractor {
    fn is_in_interface(&self) -> bool {
        !self.place.is_in_body && self.place.ty.is_some_and(|ty| self.facts.types[ty].kind == TypeKind::Interface)
    }

    pub(super) fn member(&mut self, node: Node) {
        match node.kind() {
            "method_declaration" | "annotation_type_element_declaration" => self.method(node),
            "constructor_declaration" | "compact_constructor_declaration" => self.method(node),
            "field_declaration" | "constant_declaration" | "local_variable_declaration" => self.field(node),
            "enum_constant" => self.enum_constant(node),
            "enum_body_declarations" | "ERROR" => node.children().for_each(|child| self.member(child)),
            "block" | "static_initializer" => self.scoped(|this| {
                this.place.is_in_body = true;
                this.statement(node);
            }),
            _ => self.statement(node),
        }
    }

    pub(super) fn type_declaration(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let (kind, symbol_kind) = match node.kind() {
            "interface_declaration" | "annotation_type_declaration" => (TypeKind::Interface, SymbolKind::Interface),
            "enum_declaration" => (TypeKind::Enum, SymbolKind::Type),
            _ => (TypeKind::Class, SymbolKind::Type),
        };
        let is_in_interface = self.is_in_interface();
        let is_static = is_in_interface || node.kind() != "class_declaration";
        let route = annotations::route_prefix(node);
        let id = self.declare_type(node, TypeDeclaration { name: name.name(), kind, route, ..Default::default() });
        if self.place.is_in_body {
            let local = self.share(Expr::Declared(id));
            self.bind(name.name(), local);
        }
        self.scoped(|this| {
            let symbol = this.enter_symbol(symbol_kind, name, node);
            let flags = this.modifiers(node, is_in_interface) | Flags::STATIC.when(is_static);
            this.describe(symbol, flags, None);
            let variables = this.type_parameters(node, Some(id));
            let is_annotation = node.kind() == "annotation_type_declaration";
            let mut bases = Vec::from_iter(is_annotation.then(|| this.share(Expr::Known(Known::Annotation))));
            for clause in node.children() {
                match clause.kind() {
                    "superclass" => bases.push(this.optional_type(clause.children().next())),
                    "super_interfaces" | "extends_interfaces" => {
                        bases.extend(clause.children().flat_map(Node::children).map(|base| this.ty(base)))
                    }
                    "permits" => _ = this.types(clause.children().next()),
                    _ => {}
                }
            }
            let bases = this.list(&bases);
            let declared = &mut this.facts.types[id];
            (declared.symbol, declared.variables, declared.bases) = (Some(symbol), variables, bases);
            declared.flags |= flags;
            this.enter_type(id, node.field("body"));
            let components = node.field("parameters").map(|list| this.components(node, list));
            node.field("body").into_iter().flat_map(Node::children).for_each(|member| this.member(member));
            if let Some(components) = components {
                this.record_members(node, id, components);
            } else if kind == TypeKind::Enum {
                this.enum_members(node);
            }
            this.lombok(node, id);
        });
    }

    /// Within a scope of its own.
    fn enter_type(&mut self, id: TypeId, body: Option<Node>) {
        if self.facts.types[id].flags.has(Flags::LOCAL) {
            let fields = body.into_iter().flat_map(Node::children).flat_map(|member| member.fields("declarator"));
            fields.filter_map(|field| field.field("name")).for_each(|name| self.unbind(name.name()));
        }
        (self.place.ty, self.place.is_in_body) = (Some(id), false);
    }

    /// Reads the body of a class that extends or implements `base`, whose `name` is written unless it is an enum.
    /// Its members go by the name of the symbol around it.
    pub(super) fn anonymous_class(&mut self, base: ExprId, name: Option<Node>, body: Node) -> TypeId {
        let symbol = name.map(|name| {
            self.scoped(|this| {
                this.place.is_in_body = false;
                let symbol = this.enter_symbol(SymbolKind::Type, name, body);
                let own = &mut this.outline.symbols[symbol];
                (own.name, own.first_line) = (format!("new {}", name.text()).into(), own.line);
                symbol
            })
        });
        let bases = self.list(&[base]);
        let id = self.declare_type(body, TypeDeclaration { bases, symbol, flags: Flags::LOCAL, ..Default::default() });
        self.scoped(|this| {
            this.enter_type(id, Some(body));
            body.children().for_each(|member| this.member(member));
        });
        id
    }

    /// A record's components are its fields.
    fn components(&mut self, record: Node, list: Node) -> Vec<Member> {
        let mut accessors = Vec::new();
        for component in list.children() {
            let Some(name) = parameter_name(component) else { continue };
            self.scoped(|this| {
                let symbol = Some(this.enter_symbol(SymbolKind::Value, name, component));
                let ty = this.parameter_type(component);
                let flags = Flags::VARIADIC.when(component.kind() == "spread_parameter");
                this.declare_member(record, Member { name: name.name(), symbol, ty, ..Member::default() });
                accessors.push(Member { name: name.name(), symbol, ty, flags, ..Member::default() });
            });
        }
        accessors
    }

    /// The accessors and the canonical constructor, where they are not written.
    fn record_members(&mut self, record: Node, id: TypeId, components: Vec<Member>) {
        let parameters = components.iter().map(|it| Parameter { name: it.name, ty: it.ty, ..Parameter::default() });
        let parameters: Box<[_]> = parameters.collect();
        let shown = record.field("parameters").into_iter().flat_map(Node::children).map(shown_parameter);
        let shown: Box<str> = Vec::from_iter(shown).join(", ").into();
        let flags = components.last().map_or(Flags::NONE, |last| last.flags);
        let mut has_canonical = false;
        let mut accessors = components;
        for member in self.facts.types[id].members.clone() {
            let member = &mut self.facts.members[member];
            let Some(symbol) = member.symbol.map(|symbol| &mut self.outline.symbols[symbol]) else { continue };
            if member.name == CONSTRUCTOR && member.parameters.is_none() {
                (member.parameters, symbol.parameters) = (Some(parameters.clone()), Some(shown.clone()));
                member.flags |= flags;
            }
            has_canonical |= member.name == CONSTRUCTOR && symbol.parameters.as_ref() == Some(&shown);
            // Patterns and serializers call an accessor that is written.
            let takes_nothing = member.parameters.as_ref().is_some_and(|it| it.is_empty());
            symbol.is_implicit |= accessors.extract_if(.., |it| it.name == member.name && takes_nothing).count() > 0;
        }
        for accessor in accessors {
            self.declare_member(record, Member { parameters: Some(Box::new([])), flags: Flags::NONE, ..accessor });
        }
        if !has_canonical {
            let (symbol, parameters) = (self.facts.types[id].symbol, Some(parameters));
            self.declare_member(record, Member { name: CONSTRUCTOR, symbol, flags, parameters, ..Member::default() });
        }
    }

    fn enum_members(&mut self, node: Node) {
        let (own, string) = (self.own_type(), self.share(Expr::Known(Known::String)));
        let all = self.share(Expr::Array(own));
        let name = vec![Parameter { ty: string, ..Parameter::default() }];
        for (name, ty, parameters) in [("values", all, Vec::new()), ("valueOf", own, name)] {
            let (name, parameters) = (Name::new(name), Some(parameters.into()));
            self.declare_member(node, Member { name, ty, parameters, flags: Flags::STATIC, ..Member::default() });
        }
    }

    fn enum_constant(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        self.scoped(|this| {
            let (symbol, ty) = (Some(this.enter_symbol(SymbolKind::Value, name, node)), this.own_type());
            this.modifiers(node, true);
            let member = Member { name: name.name(), symbol, ty, flags: Flags::STATIC, ..Member::default() };
            this.declare_member(node, member);
            this.place.is_in_body = true;
            if let Some(list) = node.field("arguments") {
                let (arguments, context) = (this.arguments(Some(list)), this.context(node));
                let creation = this.add(Expr::New { ty, arguments, context });
                this.site(SiteKind::Call, name, creation);
            }
            node.field("body").into_iter().for_each(|body| _ = this.anonymous_class(ty, None, body));
        });
    }

    fn field(&mut self, node: Node) {
        let is_in_interface = self.is_in_interface();
        // The first of the names accounts for what they share.
        let mut shared = None;
        for declarator in node.fields("declarator") {
            let Some(name) = declarator.field("name") else { continue };
            self.scoped(|this| {
                let symbol = this.enter_symbol(SymbolKind::Value, name, node);
                let read = || (this.modifiers(node, is_in_interface), this.optional_type(node.field("type")));
                let (flags, ty) = *shared.get_or_insert_with(read);
                let (flags, ty) = (flags | Flags::STATIC.when(is_in_interface), this.with_dimensions(ty, declarator));
                this.describe(symbol, flags, None);
                let member = Member { name: name.name(), symbol: Some(symbol), ty, flags, ..Member::default() };
                this.declare_member(node, member);
                this.place.is_in_body = true;
                if let Some(value) = declarator.field("value") {
                    let value = this.expr(value);
                    this.convert(node, ty, value);
                }
            });
        }
    }

    fn method(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let (is_in_interface, body) = (self.is_in_interface(), node.field("body"));
        self.scoped(|this| {
            let symbol = this.enter_symbol(SymbolKind::Method, name, node);
            let mut flags = this.modifiers(node, is_in_interface);
            let variables = this.type_parameters(node, None);
            // In the library, only the method of a functional interface is abstract, and it says so.
            flags |= Flags::ABSTRACT.when(is_in_interface && body.is_none() && !this.is_library);
            this.annotations(Some(node));
            let ty = this.optional_type(node.field("type"));
            let ty = this.with_dimensions(ty, node);
            let parameters = this.parameters(node.field("parameters"));
            this.types(node.child("throws"));
            this.describe(symbol, flags, Some(&parameters));
            this.route(node, symbol);
            if name.text() == "main" && (flags.has(Flags::STATIC) || this.outline.symbols[symbol].owner.is_none()) {
                this.outline.symbols[symbol].entry = Some(EntryPoint::Main);
            }
            let is_chained = body.is_some_and(|body| body.child("explicit_constructor_invocation").is_some());
            let member = Member {
                name: if node.field("type").is_some() { name.name() } else { CONSTRUCTOR },
                flags: flags | parameters.flags | Flags::CHAINED.when(is_chained),
                symbol: Some(symbol),
                // A compact constructor gets those of its record.
                parameters: (node.kind() != "compact_constructor_declaration").then(|| parameters.list.into()),
                ty,
                variables,
                ..Member::default()
            };
            this.declare_member(node, member);
            (this.place.returns, this.place.is_in_body) = (Some(ty), true);
            body.or(node.field("value")).into_iter().for_each(|body| this.statement(body));
        });
    }

    fn parameters(&mut self, list: Option<Node>) -> Parameters {
        let mut parameters = Parameters::default();
        for node in list.into_iter().flat_map(Node::children) {
            let Some(name) = parameter_name(node) else { continue };
            let ty = self.parameter_type(node);
            self.bind_value(Some(name), ty);
            parameters.list.push(Parameter { name: name.name(), ty, ..Parameter::default() });
            parameters.shown.push(shown_parameter(node));
            parameters.flags |= Flags::VARIADIC.when(node.kind() == "spread_parameter");
        }
        parameters
    }

    pub(super) fn parameter_type(&mut self, parameter: Node) -> ExprId {
        self.modifiers(parameter, true);
        let ty = self.optional_type(written_type(parameter));
        let ty = self.with_dimensions(ty, parameter);
        if parameter.kind() == "spread_parameter" { self.share(Expr::Array(ty)) } else { ty }
    }
}

pub fn parameter_name(parameter: Node) -> Option<Node> {
    parameter.child("variable_declarator").unwrap_or(parameter).field("name")
}

fn written_type(parameter: Node) -> Option<Node> {
    parameter.field("type").or_else(|| parameter.children().find(|child| child.kind() != "modifiers"))
}

/// The parameter's type without qualifiers and type arguments.
fn shown_parameter(parameter: Node) -> String {
    let Some(ty) = written_type(parameter) else { return String::new() };
    let element = ty.field("element").unwrap_or(ty);
    let brackets = [ty, parameter].map(|node| node.field("dimensions").map_or(0, |it| it.text().matches('[').count()));
    let dots = if parameter.kind() == "spread_parameter" { "..." } else { "" };
    [last_name(element).unwrap_or(element).text(), &"[]".repeat(brackets[0] + brackets[1]), dots].concat()
}
