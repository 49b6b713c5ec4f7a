//! What is left of a type once a condition is known to hold, or not to.

use super::*;

const FUNCTION: Name = Name::of("function");
const OBJECT: Name = Name::of("object");
const UNDEFINED: Name = Name::of("undefined");

impl Infer<'_> {
    pub(super) fn narrow(&mut self, frame: Frame, ty: Ty, guard: GuardId, holds: bool) -> Ty {
        match self.facts(frame.file).guards[guard] {
            Guard::Not(guard) => self.narrow(frame, ty, guard, !holds),
            Guard::Either(first, second) => {
                let arms = [first, second].map(|guard| self.bounded(|this| this.narrow(frame, ty, guard, holds)));
                self.types.union(&arms.map(|arm| arm.unwrap_or(ty)))
            }
            Guard::Is(candidate) => {
                let candidate = self.eval(frame, candidate);
                self.narrow_to(ty, candidate, holds)
            }
            Guard::Passes(call, subject) => {
                self.asserted(frame, call, subject).map_or(ty, |candidate| self.narrow_to(ty, candidate, holds))
            }
            _ if !matches!(ty, Ty::Union(_) | Ty::Unknown) => ty,
            Guard::Tagged(name, tag) => {
                let tag @ Ty::Literal(_) = self.eval(frame, tag) else { return ty };
                self.retain(ty, |this, arm| {
                    let own = this.member(arm, name);
                    let tags = this.types.arms(own);
                    let may_be = |own: &Ty| *own == tag || !matches!(own, Ty::Literal(_));
                    if holds { tags.iter().any(may_be) } else { own != tag }
                })
            }
            Guard::Has(name) => self.retain(ty, |this, arm| this.has_member(arm, name) == holds),
            Guard::TypeOf(UNDEFINED) => ty,
            Guard::TypeOf(FUNCTION) => self.retain(ty, |this, arm| this.signatures(arm, false).is_empty() != holds),
            Guard::TypeOf(OBJECT) => {
                self.retain(ty, |_, arm| (arm.is_plain() || matches!(arm, Ty::Function(..))) != holds)
            }
            Guard::TypeOf(_) if holds => Ty::Primitive,
            Guard::TypeOf(_) => self.retain(ty, |_, arm| !arm.is_plain()),
            Guard::Assigned(_) if ty == Ty::Unknown => ty,
            Guard::Assigned(value) => {
                let value = self.eval(frame, value);
                let values = self.types.arms(value);
                self.retain(ty, |this, arm| values.iter().any(|&value| this.is_subtype(value, arm)))
            }
        }
    }

    /// The type that a call says its subject has, if the function is a type predicate.
    fn asserted(&mut self, frame: Frame, call: CallId, subject: Subject) -> Option<Ty> {
        let call = self.facts(frame.file).calls[call];
        let callee = self.eval(frame, call.callee);
        self.signatures(callee, false).iter().find_map(|&(signature, _)| self.signature(signature).predicate)?;
        let (signature, env) = self.applied(frame, call, callee, None)?;
        let (_, asserted) = self.signature(signature).predicate.filter(|&(about, _)| about == subject)?;
        Some(self.eval(Frame { file: signature.file, env }, asserted))
    }

    fn narrow_to(&mut self, ty: Ty, candidate: Ty, holds: bool) -> Ty {
        if !holds {
            return self.retain(ty, |this, arm| !this.is_subtype(arm, candidate));
        }
        let mut related = Vec::new();
        for &arm in self.types.arms(ty).iter() {
            if self.is_subtype(arm, candidate) {
                related.push(arm);
            } else if self.is_subtype(candidate, arm) {
                related.push(candidate);
            }
        }
        if !related.is_empty() && self.types.arms(ty).contains(&Ty::Unknown) {
            related.push(candidate);
        }
        match ty {
            _ if !related.is_empty() => self.types.union(&related),
            Ty::Unknown | Ty::Union(_) => candidate,
            _ => self.types.all(&[candidate, ty]),
        }
    }

    /// By declaration, not by structure.
    pub(super) fn is_subtype(&mut self, ty: Ty, of: Ty) -> bool {
        match of {
            Ty::Instance(shape, _) => self.upcast(ty, shape).is_some(),
            Ty::Union(arms) => self.types.parts(arms).iter().any(|&arm| self.is_subtype(ty, arm)),
            Ty::All(parts) => self.types.parts(parts).iter().all(|&part| self.is_subtype(ty, part)),
            Ty::Unknown | Ty::Foreign => false,
            _ => ty == of || ty.is_plain() && of == Ty::Primitive,
        }
    }

    /// The alternatives that pass. If no known one does, the test has told nothing that is understood here.
    fn retain(&mut self, ty: Ty, mut passes: impl FnMut(&mut Self, Ty) -> bool) -> Ty {
        let Ty::Union(arms) = ty else { return ty };
        let arms = self.types.parts(arms);
        let kept: Vec<_> = arms.iter().copied().filter(|&arm| arm == Ty::Unknown || passes(self, arm)).collect();
        if kept.iter().all(|&arm| arm == Ty::Unknown) { ty } else { self.types.union(&kept) }
    }
}
