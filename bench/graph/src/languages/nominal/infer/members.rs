//! The fields and methods that a type declares or inherits.

use super::*;

/// A member's types, in terms of its own type parameters and its class's.
pub struct Signature {
    pub variables: Vec<Ty>,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

#[derive(Clone, Copy)]
pub struct Overload {
    pub member: MemberRef,
    /// The class that declares it, with the arguments that it has for the receiver.
    pub owner: Ty,
    /// The class of the first method that it overrides, or else its own.
    pub introduced_by: ClassId,
    /// The method with the same parameters in a class below.
    pub hidden_by: Option<MemberRef>,
}

/// What members a type may have beyond those that are known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unseen {
    Nothing,
    Library,
    Anything,
}

impl Inference<'_> {
    pub(super) fn signature(&mut self, at: MemberRef) -> Rc<Signature> {
        if let Some(known) = self.signatures.get(&at) {
            return known.clone();
        }
        let member = self.program.member(at);
        let signature = Signature {
            variables: self.tys(at.with(member.variables)),
            parameters: member.parameters.iter().flatten().map(|it| self.ty(at.with(it.ty))).collect(),
            result: match member.name {
                CONSTRUCTOR => self.this_type(self.program.owner(at)),
                _ => self.ty(at.with(member.ty)),
            },
        };
        self.signatures.entry(at).or_insert(Rc::new(signature)).clone()
    }

    /// The field of `ty` that is called `name`, or its methods where they are values.
    pub(super) fn member_value(&mut self, ty: Ty, name: Name, arity: u8) -> Option<Meaning> {
        let program = self.program;
        if let Shape::Tuple(items, labels) = self.types.shape(self.upper(ty)) {
            let is_it = |&(position, label): &(usize, &Ty)| {
                self.types.shape(*label) == Shape::Label(name) || Name::new(&format!("Item{}", position + 1)) == name
            };
            let (position, _) = self.types.items(labels).iter().enumerate().find(is_it)?;
            return Some(Meaning::plain(self.types.items(items)[position]));
        }
        for view in self.views(ty) {
            let Some(class) = self.types.class_of(view) else { continue };
            for &above in self.ancestors(class).iter() {
                let Some(holder) = self.types.class_of(above) else { continue };
                let mut best = None;
                for at in program.members_named(holder, name) {
                    let member = program.member(at);
                    let is_value = if member.parameters.is_some() { self.rules.has_delegates } else { arity == 0 };
                    // A private field of a base does not hide what lies further out.
                    let is_hidden = holder != class
                        && member.flags.has(Flags::PRIVATE)
                        && !program.classes[holder].parts.iter().any(|part| part.file == self.file);
                    if is_value && !is_hidden && member.interface == UNKNOWN {
                        let is_active = program.is_active(at.with(member.condition));
                        best = best.filter(|_| !is_active).or(Some(at));
                        if is_active {
                            break;
                        }
                    }
                }
                let Some(at) = best else { continue };
                if program.member(at).parameters.is_some() {
                    return Some(Meaning::Methods(Origin::Unknown));
                }
                let (owner, declared) = (self.as_member_of(view, above), self.signature(at).result);
                let ty = self.as_member_of(owner, declared);
                return Some(Meaning::Value(self.upper(ty), Origin::Field(at)));
            }
        }
        None
    }

    /// The methods called `name` of a class and of all above it, the nearest first.
    pub(super) fn overloads(&mut self, class: ClassId, name: Name) -> Rc<[Overload]> {
        if let Some(known) = self.overloads.get(&(class, name)) {
            return known.clone();
        }
        let program = self.program;
        let mut found: Vec<Overload> = Vec::new();
        for &owner in self.ancestors(class).iter().take(if name == CONSTRUCTOR { 1 } else { usize::MAX }) {
            let Some(holder) = self.types.class_of(owner) else { continue };
            let below = found.len();
            for member in program.members_named(holder, name) {
                let declared = program.member(member);
                if declared.parameters.is_none() || declared.interface != UNKNOWN {
                    continue;
                }
                let mut overload = Overload { member, owner, introduced_by: holder, hidden_by: None };
                for nearer in &mut found[..below] {
                    if overload.hidden_by.is_some() || !self.have_same_parameters(*nearer, overload) {
                        continue;
                    }
                    if nearer.hidden_by.is_none() && self.narrows(overload, *nearer) {
                        nearer.hidden_by = Some(member);
                        continue;
                    }
                    overload.hidden_by = Some(nearer.member);
                    if program.member(nearer.member).flags.has(Flags::OVERRIDE)
                        && program.classes[holder].kind != TypeKind::Interface
                    {
                        nearer.introduced_by = holder;
                    }
                }
                found.push(overload);
            }
        }
        self.overloads.entry((class, name)).or_insert(found.into()).clone()
    }

    /// The abstract methods that `holder` inherits side by side with `member`. A compiler may pick any of them.
    pub(super) fn equals_of(&mut self, member: MemberRef, holder: Ty) -> Vec<MemberRef> {
        let (program, Some(class)) = (self.program, self.types.class_of(holder)) else { return Vec::new() };
        let all = self.overloads(class, program.member(member).name);
        let hidden = all.iter().filter(|it| it.hidden_by == Some(member)).map(|it| it.member);
        hidden.filter(|&it| !self.derives(program.owner(member), program.owner(it))).collect()
    }

    /// Of two abstract methods that are inherited side by side, the one with the narrower result is called.
    fn narrows(&mut self, later: Overload, earlier: Overload) -> bool {
        let is_abstract = self.program.member(earlier.member).flags.has(Flags::ABSTRACT);
        let classes = (self.program.owner(earlier.member), self.program.owner(later.member));
        if !is_abstract || self.rules.needs_override || self.derives(classes.0, classes.1) {
            return false;
        }
        let [later, earlier] = [later, earlier].map(|it| {
            let declared = self.signature(it.member).result;
            let result = self.as_member_of(it.owner, declared);
            self.erase(result)
        });
        later != earlier && self.is_subtype(later, earlier) == Fit::Yes
    }

    pub(super) fn have_same_parameters(&mut self, own: Overload, base: Overload) -> bool {
        let [own_list, base_list] = [own, base].map(|it| self.program.member(it.member).parameters.as_deref());
        let (Some(own_list), Some(base_list)) = (own_list, base_list) else {
            return own_list.is_none() == base_list.is_none();
        };
        if own_list.len() != base_list.len()
            || own_list.iter().zip(base_list).any(|(a, b)| a.is_by_reference != b.is_by_reference)
        {
            return false;
        }
        let (a, b) = (self.signature(own.member), self.signature(base.member));
        if a.variables.len() != b.variables.len() && !self.rules.erases_generics {
            return false;
        }
        a.parameters.iter().zip(&b.parameters).all(|(&written, &above)| {
            let (ours, theirs) = (self.as_member_of(own.owner, written), self.as_member_of(base.owner, above));
            if self.rules.erases_generics {
                let (ours, theirs, declared) = (self.erase(ours), self.erase(theirs), self.erase(above));
                theirs == Ty::UNKNOWN
                    || self.is_same(ours, theirs) == Fit::Yes
                    || (self.erase(written) == declared && own.owner != base.owner && ours == declared)
            } else {
                let theirs = self.substitute(theirs, &b.variables, &a.variables);
                ours == theirs || self.is_same(ours, theirs) == Fit::Yes
            }
        })
    }

    /// The methods called `name` that the current code can call on `ty`. Those that are not compiled with it, or that
    /// it may not reach, count only if there are no others.
    pub(super) fn methods(&mut self, ty: Ty, name: Name) -> Vec<Overload> {
        let (program, viewer) = (self.program, self.viewer());
        let is_compiled = |at: MemberRef| program.is_compiled_with(viewer, at.with(program.member(at).condition));
        let (mut found, mut others): (Vec<Overload>, _) = (Vec::new(), Vec::new());
        for view in self.views(ty) {
            let Some(class) = self.types.class_of(view) else { continue };
            let earlier = found.len();
            for &overload in self.overloads(class, name).iter() {
                if overload.hidden_by.is_some_and(|it| is_compiled(it) && self.can_reach(it)) {
                    continue;
                }
                let overload = Overload { owner: self.as_member_of(view, overload.owner), ..overload };
                if found[..earlier].iter().any(|&known| self.have_same_parameters(known, overload)) {
                    continue;
                }
                match (is_compiled(overload.member), self.can_reach(overload.member)) {
                    (true, true) => found.push(overload),
                    (false, true) if !program.is_active(viewer) => others.push(overload),
                    _ => {}
                }
            }
        }
        if found.is_empty() { others } else { found }
    }

    pub(super) fn can_reach(&mut self, at: MemberRef) -> bool {
        let (program, flags) = (self.program, self.program.member(at).flags);
        // An anonymous class reaches the protected constructors of its base.
        let is_open = !flags.has(Flags::PRIVATE | Flags::PROTECTED | Flags::PACKAGE)
            || (flags.has(Flags::PROTECTED) && program.member(at).name == CONSTRUCTOR && !self.rules.has_delegates);
        if is_open || program.is_library(at.file) {
            return true;
        }
        let (owner, here) = (program.owner(at), self.current_class());
        let namespace = program.namespace_of(self.here(self.context.level));
        // Java's classes share what is private with all in the same outermost class.
        let shares_private = if self.rules.nests_namespaces {
            program.outwards(here).any(|class| class == owner)
        } else {
            at.file == self.file
        };
        shares_private
            || (flags.has(Flags::PACKAGE) && program.classes[owner].namespace == namespace)
            || (flags.has(Flags::PROTECTED) && program.outwards(here).any(|class| self.derives(class, owner)))
    }

    pub(super) fn unseen(&mut self, ty: Ty) -> Unseen {
        if ty == Ty::UNKNOWN || ty == Ty::FREE {
            return Unseen::Anything;
        }
        let mut unseen =
            if ty == Ty::OPAQUE || self.upper(ty) == self.object { Unseen::Library } else { Unseen::Nothing };
        for view in self.views(ty) {
            let ancestors = self.types.class_of(view).map_or_else(|| Rc::from([view]), |class| self.ancestors(class));
            for &above in ancestors.iter().filter(|&&above| above != self.object) {
                unseen = unseen.max(match self.types.shape(above) {
                    Shape::Foreign { is_own: true, .. } | Shape::Unknown => Unseen::Anything,
                    Shape::Class(class, _) if !self.program.classes[class].is_library => Unseen::Nothing,
                    _ => Unseen::Library,
                });
            }
        }
        unseen
    }
}
