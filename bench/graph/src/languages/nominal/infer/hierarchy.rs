//! The types above a type, with their arguments filled in.

use super::*;
use crate::languages::MAX_ANCESTORS;

impl Inference<'_> {
    /// The class with its own type parameters as arguments.
    pub(super) fn this_type(&mut self, class: ClassId) -> Ty {
        if let Some(known) = self.classes[class.index()].this {
            return known;
        }
        let part = self.program.first_part(class);
        let declared = self.program.declaration(part);
        let outer = self.program.classes[class].outer.filter(|_| !declared.flags.has(Flags::STATIC | Flags::LOCAL));
        let mut variables = outer.map(|outer| self.variables(outer).to_vec()).unwrap_or_default();
        variables.extend(self.tys(part.with(declared.variables)));
        *self.classes[class.index()].this.insert(self.types.class(class, &variables))
    }

    pub(super) fn variables(&mut self, class: ClassId) -> Rc<[Ty]> {
        let this = self.this_type(class);
        self.types.arguments(this)
    }

    pub(super) fn raw(&mut self, class: ClassId) -> Ty {
        let count = self.variables(class).len();
        self.types.class(class, &vec![Ty::ANY; count])
    }

    /// A partial type's parameters are those of its first part.
    pub(super) fn variable(&mut self, at: In<VariableId>) -> Ty {
        let program = self.program;
        let first = program.facts(at.file).variables[at.id].owner.and_then(|(owner, position)| {
            let part = program.first_part(program.class_of(at.with(owner)));
            let facts = program.facts(part.file);
            match facts.exprs[*facts.list(facts.types[part.id].variables).get(position as usize)?] {
                Expr::Variable(id) => Some(part.with(id)),
                _ => None,
            }
        });
        self.types.add(Shape::Variable(first.unwrap_or(at)))
    }

    pub(super) fn declared_variable(&self, ty: Ty) -> Option<&Variable> {
        let Shape::Variable(at) = self.types.shape(ty) else { return None };
        Some(&self.program.facts(at.file).variables[at.id])
    }

    /// The types that a type parameter extends, also by way of other parameters.
    pub(super) fn bounds(&mut self, variable: Ty) -> Rc<[Ty]> {
        if let Some(known) = self.bounds.get(&variable) {
            return known.clone();
        }
        let mut found = vec![variable];
        let mut next = 0;
        while let Some(&ty) = found.get(next).filter(|_| next < MAX_ANCESTORS) {
            next += 1;
            if let Shape::Variable(at) = self.types.shape(ty) {
                let mut bounds = self.tys(at.with(self.program.facts(at.file).variables[at.id].bounds));
                bounds.retain(|bound| !found.contains(bound));
                found.extend(bounds);
            }
        }
        self.bounds.entry(variable).or_insert(found[1..].into()).clone()
    }

    /// The direct ones, in terms of the class's own parameters.
    pub(super) fn bases(&mut self, class: ClassId) -> Rc<[Ty]> {
        if let Some(known) = &self.classes[class.index()].bases {
            return known.clone();
        }
        self.classes[class.index()].bases = Some(Rc::from([]));
        let program = self.program;
        let declared = &program.classes[class];
        let is_active =
            |part: &&In<TypeId>| program.is_active(part.with(program.declaration(**part).context.condition));
        let has_active = declared.parts.iter().any(|part| is_active(&part));
        let mut bases = Vec::new();
        for &part in declared.parts.iter().filter(|part| !has_active || is_active(part)) {
            bases.extend(self.tys(part.with(program.declaration(part).bases)));
        }
        let implied = match declared.kind {
            TypeKind::Enum => Some(Known::Enum),
            TypeKind::Struct => Some(Known::ValueType),
            TypeKind::Delegate => Some(Known::Delegate),
            TypeKind::Class | TypeKind::Interface => None,
        };
        if let Some(base) = implied.and_then(|known| program.known(known)) {
            let arguments = vec![self.this_type(class); self.variables(base).len()];
            bases.insert(0, self.types.class(base, &arguments));
        }
        bases.retain(|&base| matches!(self.types.shape(base), Shape::Class(..) | Shape::Foreign { .. }));
        self.classes[class.index()].bases.insert(bases.into()).clone()
    }

    /// The class itself and its base classes, then its interfaces, each before those that it extends, and `Object`.
    pub(super) fn ancestors(&mut self, class: ClassId) -> Rc<[Ty]> {
        if let Some(known) = &self.classes[class.index()].ancestors {
            return known.clone();
        }
        let (this, object) = (self.this_type(class), self.object);
        // A class that extends itself finds this.
        self.classes[class.index()].ancestors = Some(Rc::from([this]));
        let mut all = vec![this];
        for &base in self.bases(class).iter() {
            let above = self.guarded(Vec::new(), |it| it.supertypes(base));
            all.retain(|known| *known == this || !above.contains(known));
            all.extend(above.into_iter().filter(|&ty| self.types.class_of(ty) != Some(class) && ty != object));
            if all.len() > MAX_ANCESTORS {
                self.program.project.cuts.note(self.program.first_part(class).file);
                all.truncate(MAX_ANCESTORS);
                break;
            }
        }
        all[1..].sort_by_key(|&ty| self.kind(ty) == Some(TypeKind::Interface));
        all.extend((this != object).then_some(object));
        self.classes[class.index()].ancestors.insert(all.into()).clone()
    }

    /// The classes and foreign types in which the members of `ty` are sought.
    pub(super) fn views(&mut self, ty: Ty) -> Vec<Ty> {
        let ty = self.upper(ty);
        match self.types.shape(ty) {
            Shape::Class(..) => vec![ty],
            Shape::Foreign { .. } => vec![ty, self.object],
            Shape::Array(element) => vec![self.known(Known::Array, &[element])],
            Shape::Variable(_) => {
                let bounds = self.bounds(ty);
                let named = bounds.iter().copied().filter(|&bound| self.declared_variable(bound).is_none());
                let mut views = Vec::from_iter(named);
                views.extend(views.iter().all(|&view| self.kind(view).is_none()).then_some(self.object));
                views
            }
            _ => vec![self.object],
        }
    }

    /// All that a value of `ty` is.
    pub(super) fn supertypes(&mut self, ty: Ty) -> Vec<Ty> {
        let mut all = Vec::new();
        for view in self.views(ty) {
            match self.types.class_of(view) {
                Some(class) => all.extend(self.ancestors(class).iter().map(|&above| self.as_member_of(view, above))),
                None => all.push(view),
            }
        }
        all
    }

    /// `ty` as the class or the foreign type that `head` is, once for each way in which it is one.
    pub(super) fn as_head(&mut self, ty: Ty, head: Ty) -> Vec<Ty> {
        if self.types.have_same_head(ty, head) {
            return vec![ty];
        }
        let mut found = Vec::new();
        for view in self.views(ty) {
            let Some(class) = self.types.class_of(view) else {
                found.extend(self.types.have_same_head(view, head).then_some(view));
                continue;
            };
            for &above in self.ancestors(class).iter() {
                if self.types.have_same_head(above, head) {
                    found.push(self.as_member_of(view, above));
                }
            }
        }
        found
    }

    pub(super) fn derives(&mut self, class: ClassId, base: ClassId) -> bool {
        self.ancestors(class).iter().any(|&above| self.types.class_of(above) == Some(base))
    }

    /// `ty`, which is written within the class of `owner`, with the arguments that `owner` gives.
    pub(super) fn as_member_of(&mut self, owner: Ty, ty: Ty) -> Ty {
        match self.types.shape(owner) {
            Shape::Class(class, arguments) if arguments != Tys::EMPTY && self.types.contents(ty).has_variables => {
                let (variables, arguments) = (self.variables(class), self.types.items(arguments));
                self.substitute(ty, &variables, &arguments)
            }
            _ => ty,
        }
    }

    /// What can be read from a place of type `ty`.
    pub(super) fn upper(&self, ty: Ty) -> Ty {
        match self.types.shape(ty) {
            Shape::Wildcard(_, bound) => self.upper(bound),
            Shape::Any => self.object,
            _ => ty,
        }
    }

    /// `ty` without its arguments, and a type parameter as its first bound.
    pub(super) fn erase(&mut self, ty: Ty) -> Ty {
        let ty = self.upper(ty);
        match self.types.shape(ty) {
            Shape::Class(class, _) => self.raw(class),
            Shape::Foreign { .. } => self.types.with_arguments(ty, &[]),
            Shape::Array(element) => {
                let element = self.erase(element);
                self.types.add(Shape::Array(element))
            }
            Shape::Variable(_) => {
                let first = self.views(ty)[0];
                if matches!(self.types.shape(first), Shape::Array(_)) { self.object } else { self.erase(first) }
            }
            _ => ty,
        }
    }
}
