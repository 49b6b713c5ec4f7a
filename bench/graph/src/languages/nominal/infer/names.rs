//! What a name means: in the classes around it, and then in each namespace with its imports.

use super::*;

impl Inference<'_> {
    pub(super) fn look_up(&mut self, at: In<ContextId>, name: Name, arity: u8, role: Role) -> Meaning {
        let program = self.program;
        let context = program.facts(at.file).contexts[at.id];
        let (viewer, innermost) = (at.with(context.condition), context.ty.map(|ty| program.class_of(at.with(ty))));
        let may_be_nested = program.nested_names.contains(&name);
        for class in program.outwards(innermost).filter(|_| role == Role::Any || may_be_nested) {
            let this = self.this_type(class);
            let value = (role == Role::Any).then(|| self.within(context, |it| it.member_value(this, name, arity)));
            if let Some(found) = value.flatten().or_else(|| self.member_type(this, name, arity, viewer)) {
                return found;
            }
        }
        if let Some(&class) = program.library_classes.get(&(name, arity)).filter(|_| program.is_library(at.file)) {
            return Meaning::Type(self.raw(class));
        }
        for level in program.levels(at.with(context.level)) {
            let is_open = !(context.is_import && level.id == context.level);
            if let Some(found) = self.look_up_at(level, is_open, viewer, name, arity, role) {
                return found;
            }
        }
        let mut implicit = program.implicit_imports.iter().filter(|_| !context.is_import || context.level != TOP);
        if let Some(class) = implicit.find_map(|&it| program.class_in(Holder::Namespace(it), name, arity, viewer)) {
            return Meaning::Type(self.raw(class));
        }
        // A base class that is not described may lend a field of a type that it was given.
        let bases = program.outwards(innermost).filter(|_| role == Role::Any);
        let bases = Vec::from_iter(bases.flat_map(|class| self.ancestors(class).to_vec()));
        let is_foreign = |ty: Ty| matches!(self.types.shape(ty), Shape::Foreign { .. });
        let is_own = bases.iter().any(|&base| is_foreign(base) && self.types.contents(base).may_hold_own);
        self.foreign(name, is_own)
    }

    fn look_up_at(
        &mut self,
        level: In<LevelId>,
        has_imports: bool,
        viewer: In<ConditionId>,
        name: Name,
        arity: u8,
        role: Role,
    ) -> Option<Meaning> {
        let program = self.program;
        let imports = program.imports(level).filter(|it| has_imports && self.program.holds_for(viewer, *it));
        let imports = Vec::from_iter(imports.filter(|import| match import.id.kind {
            ImportKind::As(own) | ImportKind::Member(own) => own == name && arity == 0,
            ImportKind::All => true,
        }));
        for import in imports.iter().filter(|import| import.id.kind != ImportKind::All) {
            let found = match (import.id.kind, self.meaning(import.with(import.id.target))) {
                (ImportKind::Member(_), Meaning::Type(owner)) => match self.types.shape(owner) {
                    Shape::Foreign { is_own, .. } => Some(self.foreign(name, is_own)),
                    _ => self.static_member(owner, name, arity, role, viewer),
                },
                (_, target) => Some(target),
            };
            if found.is_some() {
                return found;
            }
        }
        let namespace = program.namespace_of(level);
        if let Some(class) = program.class_in(Holder::Namespace(namespace), name, arity, viewer) {
            return Some(Meaning::Type(self.raw(class)));
        }
        let sees_inner = arity == 0 && (self.rules.nests_namespaces || namespace == ROOT);
        if let Some(inner) = program.namespace_in(namespace, name).filter(|_| sees_inner) {
            return Some(Meaning::Namespace(inner));
        }
        let mut wildcards = imports.iter().filter(|import| import.id.kind == ImportKind::All);
        wildcards.find_map(|import| match self.meaning(import.with(import.id.target)) {
            Meaning::Namespace(imported) => {
                let class = program.class_in(Holder::Namespace(imported), name, arity, viewer)?;
                Some(Meaning::Type(self.raw(class)))
            }
            Meaning::Type(owner) if self.kind(owner).is_some() => self.static_member(owner, name, arity, role, viewer),
            _ => None,
        })
    }

    fn static_member(&mut self, ty: Ty, name: Name, arity: u8, role: Role, viewer: In<ConditionId>) -> Option<Meaning> {
        let value = (role == Role::Any).then(|| self.member_value(ty, name, arity)).flatten();
        let is_of_object = |it: &Meaning| matches!(it, Meaning::Value(_, Origin::Field(field)) if !self.program.member(*field).flags.has(Flags::STATIC));
        value.filter(|it| !is_of_object(it)).or_else(|| self.member_type(ty, name, arity, viewer))
    }

    fn foreign(&mut self, name: Name, is_own: bool) -> Meaning {
        Meaning::Type(self.types.add(Shape::Foreign { name, arguments: Tys::EMPTY, is_own }))
    }

    pub(super) fn select(&mut self, of: In<ExprId>, name: Name, arity: u8, role: Role) -> Meaning {
        let program = self.program;
        // A qualified name is seen as the name that starts it is.
        let facts = program.facts(of.file);
        let start = std::iter::successors(Some(of.id), |&id| match facts.exprs[id] {
            Expr::Select { of, .. } | Expr::Generic(of, _) => Some(of),
            _ => None,
        });
        let viewer = || match start.last().map(|id| facts.exprs[id]) {
            Some(Expr::Name { context, .. }) => of.with(facts.contexts[context].condition),
            _ => of.with(ConditionId::default()),
        };
        match self.meaning(of) {
            Meaning::Namespace(namespace) => {
                match program.class_in(Holder::Namespace(namespace), name, arity, viewer()) {
                    Some(class) => Meaning::Type(self.raw(class)),
                    None => (program.namespace_in(namespace, name).map(Meaning::Namespace))
                        .unwrap_or_else(|| self.foreign(name, program.namespaces[namespace].is_own)),
                }
            }
            Meaning::Type(ty) => {
                let value = (role == Role::Any).then(|| self.member_value(ty, name, arity)).flatten();
                match value.or_else(|| self.member_type(ty, name, arity, viewer())) {
                    Some(found) => found,
                    None if role == Role::Type => self.foreign(name, self.types.contents(ty).may_hold_own),
                    // The library's enums are described without their constants.
                    None if self.kind(ty) == Some(TypeKind::Enum) && !self.types.contents(ty).may_hold_own => {
                        Meaning::plain(ty)
                    }
                    None => self.missing_member(ty, name),
                }
            }
            Meaning::Value(ty, _) if role == Role::Type => {
                self.member_type(ty, name, arity, viewer()).unwrap_or(Meaning::UNKNOWN)
            }
            Meaning::Value(ty, _) => {
                self.member_value(ty, name, arity).unwrap_or_else(|| self.missing_member(ty, name))
            }
            Meaning::Methods(_) => Meaning::UNKNOWN,
        }
    }

    fn missing_member(&mut self, ty: Ty, name: Name) -> Meaning {
        match self.unseen(ty) {
            members::Unseen::Library => Meaning::plain(self.unseen_result([ty])),
            members::Unseen::Nothing if self.program.extensions.contains_key(&name) => {
                Meaning::Methods(Origin::Unknown)
            }
            _ => Meaning::UNKNOWN,
        }
    }

    /// The type called `name` that `ty` declares or inherits. It asks for direct bases only, since those of a class
    /// may well be sought among its own members.
    fn member_type(&mut self, ty: Ty, name: Name, arity: u8, viewer: In<ConditionId>) -> Option<Meaning> {
        if !self.program.nested_names.contains(&name) {
            return None;
        }
        let (mut holders, mut next) = (vec![ty], 0);
        while let Some(&holder) = holders.get(next).filter(|_| next < crate::languages::MAX_ANCESTORS) {
            next += 1;
            let Some(class) = self.types.class_of(holder) else { continue };
            if let Some(inner) = self.program.class_in(Holder::Class(class), name, arity, viewer) {
                let part = self.program.first_part(inner);
                let declared = self.program.declaration(part);
                if next > 1 && declared.flags.has(Flags::PRIVATE) && part.file != viewer.file {
                    continue;
                }
                let raw = self.raw(inner);
                let mut arguments = self.types.arguments(raw).to_vec();
                if !declared.flags.has(Flags::STATIC) {
                    arguments.iter_mut().zip(&*self.types.arguments(holder)).for_each(|(own, outer)| *own = *outer);
                }
                return Some(Meaning::Type(self.types.class(inner, &arguments)));
            }
            for &base in self.bases(class).iter() {
                if !holders.iter().any(|&known| self.types.have_same_head(known, base)) {
                    holders.push(self.as_member_of(holder, base));
                }
            }
        }
        None
    }
}

impl Program<'_> {
    /// Whether `import` is compiled with `viewer`.
    pub(super) fn holds_for(&self, viewer: In<ConditionId>, import: In<&Import>) -> bool {
        self.is_compiled_with(viewer, import.with(import.id.condition))
    }
}
