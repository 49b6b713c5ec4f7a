//! Namespaces, imports and types.

use super::types::last_name;
use super::*;

impl Extractor {
    pub(super) fn declaration(&mut self, node: Node) {
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.scoped(|this| {
                for name in node.field("name").map_or("", Node::text).split('.') {
                    let (outer, path) = (Some(this.place.level), [Name::new(name.trim())].into());
                    this.place.level = this.facts.levels.add(Level { outer, path });
                    this.outline.add_local(Name::new(name.trim()));
                }
                let inner = parts(node.field("body").unwrap_or(node)).filter(|part| part.field_name() != "name");
                inner.for_each(|part| this.declaration(part));
            }),
            "global_attribute" => parts(node).for_each(|attribute| self.attribute(attribute)),
            "class_declaration" | "union_declaration" => self.type_declaration(node, TypeKind::Class),
            "record_declaration" if node.child("struct").is_none() => self.type_declaration(node, TypeKind::Class),
            "record_declaration" | "struct_declaration" => self.type_declaration(node, TypeKind::Struct),
            "interface_declaration" => self.type_declaration(node, TypeKind::Interface),
            "enum_declaration" => self.type_declaration(node, TypeKind::Enum),
            "delegate_declaration" => self.type_declaration(node, TypeKind::Delegate),
            "extern_alias_directive" => {}
            "ERROR" => parts(node).for_each(|part| self.declaration(part)),
            _ => self.member(node),
        }
    }

    fn using(&mut self, node: Node) {
        let kind = node.field("name").map_or(ImportKind::All, |alias| ImportKind::As(alias.name()));
        let target = self.scoped(|this| {
            this.place.is_import = true;
            this.optional_type(parts(node).last())
        });
        if let (Some(alias), Some(name)) = (node.field("name"), parts(node).last().and_then(last_name)) {
            self.outline.add_rename(name.text(), alias.text());
        }
        self.import(node, kind, target, node.child("global").is_some());
    }

    fn type_declaration(&mut self, node: Node, kind: TypeKind) {
        let Some(name) = node.field("name") else { return };
        let arity = parts_of(node.child("type_parameter_list")).count().min(255) as u8;
        let route = attributes::route_prefix(node);
        let id =
            self.declare_type(name, TypeDeclaration { name: name.name(), arity, kind, route, ..Default::default() });
        self.scoped(|this| {
            let is_open = this.place.ty.is_none() || this.has_open_members();
            let symbol_kind = if kind == TypeKind::Interface { SymbolKind::Interface } else { SymbolKind::Type };
            let symbol = this.enter_symbol(symbol_kind, name, node);
            let variables = this.type_parameters(node, Some(id));
            // The arguments for the base's constructor follow the first base, or are a part of it.
            let (mut bases, mut chained) = (Vec::new(), None);
            let first_site = this.outline.sites.len();
            for base in parts_of(node.child("base_list")) {
                let written =
                    if base.kind() == "primary_constructor_base_type" { base.field("type") } else { Some(base) };
                chained =
                    chained.or(base.child("argument_list")).or(Some(base).filter(|it| it.kind() == "argument_list"));
                bases.extend(written.filter(|it| it.kind() != "argument_list").map(|it| (it, this.ty(it))));
            }
            let list = Vec::from_iter(bases.iter().map(|&(_, base)| base).filter(|_| kind != TypeKind::Enum));
            let list = this.list(&list);
            this.place.ty = Some(id);
            let flags = this.modifiers(node, is_open);
            this.describe(symbol, flags, None);
            let declared = &mut this.facts.types[id];
            (declared.symbol, declared.variables, declared.bases) = (Some(symbol), variables, list);
            // A static class has the type arguments of the class around it all the same.
            declared.flags |= flags.without(Flags::STATIC);

            parts_of(node.field("body")).for_each(|member| this.declaration(member));
            if kind == TypeKind::Delegate {
                let (ty, parameters) =
                    (this.optional_type(node.field("type")), this.parameters(node.field("parameters")));
                let (flags, parameters) = (parameters.flags, Some(parameters.list.into()));
                this.declare_member(name, Member { name: INVOKE, ty, flags, parameters, ..Member::default() });
            } else if let Some(list) = node.child("parameter_list") {
                this.primary_constructor(node, list, chained.is_some());
            }
            if let (Some(list), Some(&(written, ty))) = (chained, bases.first()) {
                let call = this.with_arguments(list, |arguments, context| Expr::New { ty, arguments, context });
                last_name(written).into_iter().for_each(|name| this.call_instead(first_site, name, call));
            }
        });
    }

    /// Its parameters are the properties of a record, and else fields that no other type can name.
    fn primary_constructor(&mut self, node: Node, list: Node, is_chained: bool) {
        let (symbol, is_record) = (self.place.within, node.kind() == "record_declaration");
        let parameters = self.parameters(Some(list));
        let nodes = parts(list)
            .filter_map(|it| if it.field_name() == "name" { Some((it, it)) } else { Some((it.field("name")?, it)) });
        for (&Parameter { name, ty, .. }, (name_node, definition)) in parameters.list.iter().zip(nodes) {
            let own = self.place.ty.iter().flat_map(|&ty| &self.facts.types[ty].members);
            if own.map(|&member| &self.facts.members[member]).all(|member| member.name != name) {
                let symbol =
                    is_record.then(|| self.scoped(|it| it.enter_symbol(SymbolKind::Value, name_node, definition)));
                let flags = Flags::PRIVATE.when(!is_record);
                self.declare_member(list, Member { name, ty, symbol, flags, ..Member::default() });
            }
        }
        let (flags, parameters) = (parameters.flags | Flags::CHAINED.when(is_chained), Some(parameters.list.into()));
        self.declare_member(list, Member { name: CONSTRUCTOR, symbol, flags, parameters, ..Member::default() });
    }

    pub(super) fn has_open_members(&self) -> bool {
        self.place.ty.is_some_and(|ty| matches!(self.facts.types[ty].kind, TypeKind::Interface | TypeKind::Enum))
    }
}
