//! The members that Lombok generates, as far as they carry types.

use super::annotations::{element, named};
use super::*;

struct Field<'t> {
    name: &'t str,
    ty: ExprId,
    symbol: Option<SymbolId>,
    is_boolean: bool,
    /// It is final or `@NonNull`, and has no initial value.
    is_required: bool,
    is_assignable: bool,
    declaration: Node<'t>,
}

fn annotation<'t>(declaration: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    named(declaration.child("modifiers")).find(|(name, _)| names.contains(name)).map(|(_, annotation)| annotation)
}

fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

impl Extractor {
    /// Adds to the type `id`, whose own members have been read.
    pub(super) fn lombok(&mut self, node: Node, id: TypeId) {
        let top = node.ancestors().last().into_iter().flat_map(Node::children);
        let mut imports = top.take_while(|it| matches!(it.kind(), "package_declaration" | "import_declaration"));
        if !imports.any(|import| import.text().starts_with("import lombok.")) {
            return;
        }
        let (fields, own) = (self.instance_fields(node, id), self.own_type());
        for field in &fields {
            let find = |names: &[&str]| annotation(field.declaration, names).or_else(|| annotation(node, names));
            let is_on =
                |key| find(&["Accessors"]).and_then(|it| element(it, &[key])).is_some_and(|it| it.kind() == "true");
            let has_prefix = field.name.strip_prefix("is").is_some_and(|rest| rest.starts_with(char::is_uppercase));
            let property = capitalised(if field.is_boolean && has_prefix { &field.name[2..] } else { field.name });
            let name = |prefix: &str| if is_on("fluent") { field.name.into() } else { format!("{prefix}{property}") };
            if find(&["Getter", "Data", "Value"]).is_some() {
                self.generate(node, &name(if field.is_boolean { "is" } else { "get" }), field.symbol, &[], field.ty);
            }
            if find(&["Setter", "Data"]).is_some() {
                let result = if is_on("fluent") || is_on("chain") { own } else { self.share(Expr::Known(Known::Void)) };
                self.generate(node, &name("set"), field.symbol, &[field.ty], result);
            }
            if find(&["With"]).is_some() {
                self.generate(node, &format!("with{property}"), field.symbol, &[field.ty], own);
            }
        }

        let is_written = |&member: &MemberId| self.facts.members[member].name == CONSTRUCTOR;
        let is_bare = !self.facts.types[id].members.iter().any(is_written);
        let types =
            |is_taken: &dyn Fn(&Field) -> bool| Vec::from_iter(fields.iter().filter(|it| is_taken(it)).map(|it| it.ty));
        let implied = |names: &[&str]| annotation(node, names).filter(|_| is_bare);
        let constructors = [
            (annotation(node, &["NoArgsConstructor"]), Vec::new()),
            (annotation(node, &["RequiredArgsConstructor"]).or(implied(&["Data"])), types(&|it| it.is_required)),
            (
                annotation(node, &["AllArgsConstructor"]).or(implied(&["Value", "Builder"])),
                types(&|it| it.is_assignable),
            ),
        ];
        let mut made: Vec<Vec<ExprId>> = Vec::new();
        for (annotation, types) in constructors {
            let Some(annotation) = annotation.filter(|_| !made.contains(&types)) else { continue };
            let (symbol, parameters) = (self.facts.types[id].symbol, Some(parameters(&types)));
            self.declare_member(node, Member { name: CONSTRUCTOR, symbol, parameters, ..Member::default() });
            if let Some(factory) = element(annotation, &["staticName", "staticConstructor"]) {
                self.generate(node, factory.text().trim_matches('"'), symbol, &types, own);
            }
            made.push(types);
        }
        let members = node.field("body").into_iter().flat_map(Node::children);
        let constructors = members.filter(|member| member.kind() == "constructor_declaration");
        if [node].into_iter().chain(constructors).any(|it| annotation(it, &["Builder", "SuperBuilder"]).is_some()) {
            self.builder(node, id, &fields);
        }
    }

    fn instance_fields<'t>(&self, node: Node<'t>, id: TypeId) -> Vec<Field<'t>> {
        let members = node.field("body").into_iter().flat_map(Node::children);
        let of_enum = members.clone().filter(|it| it.kind() == "enum_body_declarations").flat_map(Node::children);
        let members = members.chain(of_enum);
        let components = node.field("parameters").into_iter().flat_map(Node::children).map(|it| (it, it));
        let declarators = members.flat_map(|member| member.fields("declarator").map(move |it| (member, it)));
        let field = |(declaration, declarator): (Node<'t>, Node<'t>)| {
            let name = declarator.field("name")?;
            let mut own = self.facts.types[id].members.iter().map(|&member| &self.facts.members[member]);
            let member = own.find(|it| it.name == name.name() && it.parameters.is_none())?;
            let is_final = declaration.child("modifiers").is_some_and(|it| it.child("final").is_some());
            let has_value = declarator.field("value").is_some();
            (!member.flags.has(Flags::STATIC)).then(|| Field {
                name: name.text(),
                ty: member.ty,
                symbol: member.symbol,
                is_boolean: self.facts.exprs[member.ty] == Expr::Known(Known::Bool),
                is_required: !has_value && (is_final || annotation(declaration, &["NonNull"]).is_some()),
                is_assignable: !(is_final && has_value),
                declaration,
            })
        };
        components.chain(declarators).filter_map(field).collect()
    }

    fn builder(&mut self, node: Node, id: TypeId, fields: &[Field]) {
        let name = Name::new(&format!("{}Builder", node.field("name").map_or("", Node::text)));
        let is_written = |(_, ty): &(TypeId, &TypeDeclaration)| ty.name == name && ty.context.ty == Some(id);
        let written = self.facts.types.iter().find(is_written).map(|(builder, _)| builder);
        let new = TypeDeclaration { name, flags: Flags::STATIC, ..TypeDeclaration::default() };
        let builder = written.unwrap_or_else(|| self.declare_type(node, new));
        let (own, ty) = (self.own_type(), self.share(Expr::Declared(builder)));
        for name in ["builder", "toBuilder"] {
            self.generate(node, name, None, &[], ty);
        }
        self.scoped(|this| {
            this.place.ty = Some(builder);
            fields.iter().for_each(|field| this.generate(node, field.name, field.symbol, &[field.ty], ty));
            this.generate(node, "build", this.facts.types[id].symbol, &[], own);
        });
    }

    /// Lombok leaves out a method if one of its name and number of parameters is written.
    fn generate(&mut self, node: Node, name: &str, symbol: Option<SymbolId>, types: &[ExprId], ty: ExprId) {
        let name = Name::new(name);
        let own = self.place.ty.iter().flat_map(|&ty| &self.facts.types[ty].members);
        let mut own = own.map(|&member| &self.facts.members[member]);
        if !own.any(|it| it.name == name && it.parameters.as_ref().is_some_and(|it| it.len() == types.len())) {
            let parameters = Some(parameters(types));
            self.declare_member(
                node,
                Member { name, symbol, ty, parameters, flags: Flags::GENERATED, ..Member::default() },
            );
        }
    }
}

fn parameters(types: &[ExprId]) -> Box<[Parameter]> {
    types.iter().map(|&ty| Parameter { ty, ..Parameter::default() }).collect()
}
