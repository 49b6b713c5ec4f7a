//! The methods that the name in a call may mean.

use super::members::Unseen;
use super::*;

pub struct Callee {
    pub name: Name,
    pub overloads: Vec<Overload>,
    pub type_arguments: Vec<Ty>,
    /// The type in which the name was sought.
    pub holder: Ty,
    /// It is selected from a value, so it may be an extension method.
    pub is_of_value: bool,
    /// It is not selected from `super`.
    pub is_virtual: bool,
    /// The field or variable that holds the delegate being called.
    pub delegate: Option<Origin>,
}

impl Inference<'_> {
    pub(super) fn callee(&mut self, expr: ExprId) -> Callee {
        let facts = self.facts();
        match facts.exprs[expr] {
            Expr::Reference(inner) => self.callee(inner),
            Expr::Generic(inner, arguments) => {
                Callee { type_arguments: self.tys(self.here(arguments)), ..self.callee(inner) }
            }
            Expr::Name { name, context, .. } => self.within(facts.contexts[context], |this| this.unqualified(name)),
            Expr::Select { of, name, .. } => self.qualified(of, name),
            Expr::LocalFunction(id) => {
                let member = self.here(id);
                let overload =
                    Overload { member, owner: self.object, introduced_by: self.program.owner(member), hidden_by: None };
                Callee::new(facts.members[id].name, self.object, vec![overload])
            }
            _ => {
                let ty = self.value(expr);
                self.delegate(ty, Origin::Elsewhere)
            }
        }
    }

    pub(super) fn member_callee(&mut self, holder: Ty, name: Name) -> Callee {
        Callee::new(name, holder, self.methods(holder, name))
    }

    fn delegate(&mut self, ty: Ty, origin: Origin) -> Callee {
        Callee { delegate: Some(origin), ..self.member_callee(ty, INVOKE) }
    }

    /// The methods of `holder`, or else its field that can be called.
    fn invocable(&mut self, holder: Ty, name: Name) -> Callee {
        let callee = self.member_callee(holder, name);
        if callee.overloads.is_empty()
            && self.rules.has_delegates
            && let Some(Meaning::Value(ty, origin)) = self.member_value(holder, name, 0)
            && self.kind(ty).is_none_or(|kind| kind == TypeKind::Delegate)
            && !matches!(self.types.shape(ty), Shape::Array(_) | Shape::Tuple(..))
        {
            return self.delegate(ty, origin);
        }
        callee
    }

    fn unqualified(&mut self, name: Name) -> Callee {
        let program = self.program;
        // Where the name comes from if it is found nowhere.
        let mut holder = Ty::OPAQUE;
        for class in program.outwards(self.current_class()) {
            let this = self.this_type(class);
            let callee = self.invocable(this, name);
            if !callee.overloads.is_empty() || callee.delegate.is_some() {
                return callee;
            }
            if holder == Ty::OPAQUE && self.unseen(this) != Unseen::Nothing {
                holder = this;
            }
        }
        let (viewer, mut has_foreign) = (self.viewer(), false);
        for kind in [ImportKind::Member(name), ImportKind::All] {
            let mut all = Callee::new(name, self.object, Vec::new());
            let imports = program.levels(self.here(self.context.level)).flat_map(|level| program.imports(level));
            for import in imports.filter(|&import| import.id.kind == kind && program.holds_for(viewer, import)) {
                let Meaning::Type(owner) = self.meaning(import.with(import.id.target)) else { continue };
                let callee = self.invocable(owner, name);
                if callee.delegate.is_some() {
                    return callee;
                }
                has_foreign |= self.unseen(owner) != Unseen::Nothing;
                for overload in callee.overloads {
                    let is_new = all.overloads.iter().all(|known| known.member != overload.member);
                    if is_new && program.member(overload.member).flags.has(Flags::STATIC) {
                        if all.overloads.is_empty() || self.unseen(owner) > self.unseen(all.holder) {
                            all.holder = owner;
                        }
                        all.overloads.push(overload);
                    }
                }
            }
            if !all.overloads.is_empty() {
                return all;
            } else if has_foreign {
                // It may be generic in its result, as the matchers of mocks are.
                return Callee::new(name, Ty::ANY, Vec::new());
            }
        }
        Callee::new(name, if holder == Ty::OPAQUE { Ty::UNKNOWN } else { holder }, Vec::new())
    }

    fn qualified(&mut self, of: ExprId, name: Name) -> Callee {
        let (program, written) = (self.program, self.facts().exprs[of]);
        let (holder, is_of_value) = match self.meaning(self.here(of)) {
            // A name that nothing declares may be a value as well as a type.
            Meaning::Type(ty) if self.kind(ty).is_none() && matches!(written, Expr::Name { role: Role::Any, .. }) => {
                (self.value(of), self.rules.has_delegates)
            }
            Meaning::Type(ty) => (ty, false),
            Meaning::Value(ty, _) => (ty, true),
            Meaning::Namespace(_) | Meaning::Methods(_) => (Ty::UNKNOWN, true),
        };
        let is_virtual = !matches!(written, Expr::Super(_));
        let mut callee = self.invocable(holder, name);
        if callee.delegate.is_some() {
            return callee;
        }
        // A property that is named after its type stands for both.
        let type_name = self.types.class_of(holder).map(|class| program.declaration(program.first_part(class)).name);
        let is_both = matches!(written, Expr::Name { name, .. } if Some(name) == type_name) && is_of_value;
        let fits = |it: &Overload| program.member(it.member).flags.has(Flags::STATIC) != is_of_value;
        if self.rules.has_delegates && !is_both && (is_of_value || callee.overloads.iter().any(fits)) {
            callee.overloads.retain(fits);
        }
        Callee { is_of_value, is_virtual, ..callee }
    }

    /// The extension methods called `name` that the current code sees, each after its tier, the nearest first.
    pub(super) fn extensions(&mut self, name: Name) -> Vec<(usize, Overload)> {
        let (program, viewer) = (self.program, self.viewer());
        let Some(all) = program.extensions.get(&name) else { return Vec::new() };
        let mut holders = Vec::new();
        for (tier, level) in (1..).step_by(2).zip(program.levels(self.here(self.context.level))) {
            holders.push((tier, Holder::Namespace(program.namespace_of(level))));
            let imports =
                program.imports(level).filter(|&it| it.id.kind == ImportKind::All && program.holds_for(viewer, it));
            for import in imports {
                holders.extend(match self.meaning(import.with(import.id.target)) {
                    Meaning::Namespace(namespace) => Some((tier + 1, Holder::Namespace(namespace))),
                    Meaning::Type(ty) => self.types.class_of(ty).map(|class| (tier + 1, Holder::Class(class))),
                    _ => None,
                });
            }
            if level.id == TOP {
                holders.extend(program.implicit_imports.iter().map(|&it| (tier + 1, Holder::Namespace(it))));
            }
        }
        let mut found = Vec::new();
        for &member in all {
            let class = program.owner(member);
            let homes = [Holder::Class(class), Holder::Namespace(program.classes[class].namespace)];
            if let Some(&(tier, _)) = holders.iter().find(|(_, holder)| homes.contains(holder))
                && let Some(nearness) = program.nearness(self.file, member.file)
                && program.is_compiled_with(viewer, member.with(program.member(member).condition))
                && self.can_reach(member)
            {
                let overload = Overload { member, owner: self.object, introduced_by: class, hidden_by: None };
                found.push((tier, overload, nearness));
            }
        }
        // Projects that each have a copy of one class use their own.
        let key = |it: &Overload| {
            let class = it.introduced_by;
            (program.classes[class].namespace, program.declaration(program.first_part(class)).name)
        };
        let is_copy = |(_, own, nearness): &&(usize, Overload, u8)| {
            *nearness > 0 && found.iter().any(|(_, other, nearer)| nearer > nearness && key(other) == key(own))
        };
        let mut found = Vec::from_iter(found.iter().filter(|it| !is_copy(it)).map(|&(tier, it, _)| (tier, it)));
        found.sort_by_key(|&(tier, _)| tier);
        found
    }
}

impl Callee {
    pub fn new(name: Name, holder: Ty, overloads: Vec<Overload>) -> Self {
        let type_arguments = Vec::new();
        Self { name, overloads, type_arguments, holder, is_of_value: false, is_virtual: true, delegate: None }
    }
}
