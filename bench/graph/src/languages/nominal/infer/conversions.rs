//! Whether a value of one type may stand where another is wanted.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It hangs on a type that is not known.
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Inference<'_> {
    /// By any implicit conversion.
    pub(super) fn converts(&mut self, from: Ty, to: Ty) -> Fit {
        let standard = self.converts_plainly(from, to);
        if standard == Fit::Yes || !self.rules.has_delegates {
            return standard;
        }
        // An operator is lifted to nullable values only if its result may be null.
        let is_lifted = self.as_known(to) == Some(Known::Nullable) || !self.is_value_type(to);
        let (plain, to) = (self.unwrap(from), self.unwrap(to));
        let from = if is_lifted { plain } else { from };
        // Many types of libraries are made from strings.
        let is_string = self.as_known(from) == Some(Known::String);
        let mut best =
            if is_string && matches!(self.types.shape(to), Shape::Foreign { .. }) { Fit::Maybe } else { standard };
        let holders = self.supertypes(plain).into_iter().chain([to]);
        for holder in holders {
            let Some(class) = self.types.class_of(holder) else { continue };
            for operator in self.program.members_named(class, CONVERSION) {
                let signature = self.signature(operator);
                let Some(&taken) = signature.parameters.first() else { continue };
                let (taken, made) = (self.as_member_of(holder, taken), self.as_member_of(holder, signature.result));
                best = best.max(self.converts_plainly(from, taken).min(self.converts_plainly(made, to)));
            }
        }
        best
    }

    /// Without an operator that somebody wrote.
    fn converts_plainly(&mut self, from: Ty, to: Ty) -> Fit {
        let (from, to) = (self.upper(from), self.upper(to));
        if from == to && !from.is_vague() {
            return Fit::Yes;
        }
        if self.as_known(to) == Some(Known::Nullable) && from != Ty::NULL {
            return self.converts_plainly(self.unwrap(from), self.unwrap(to));
        }
        if self.is_primitive(to) && !from.is_vague() && from != Ty::FREE {
            let (from, to) = (self.unboxed(from), self.as_known(to));
            return from.zip(to).is_some_and(|(from, to)| from == to || from.widens_to(to)).into();
        }
        if let (Shape::Tuple(..), true) = (self.types.shape(from), self.types.have_same_head(from, to)) {
            let (from, to) = (self.types.arguments(from), self.types.arguments(to));
            return from.iter().zip(&*to).map(|(&from, &to)| self.converts(from, to)).min().unwrap_or(Fit::Yes);
        }
        self.is_subtype(from, to)
    }

    /// By identity, by inheritance or by boxing.
    pub(super) fn is_subtype(&mut self, from: Ty, to: Ty) -> Fit {
        let (from, to) = (self.upper(from), self.upper(to));
        if self.as_known(from) == Some(Known::Void) || (to == self.object && self.is_span(from)) {
            return (from == to).into();
        }
        if (from == to && !from.is_vague()) || to == self.object || to == Ty::FREE || from == Ty::FREE {
            return Fit::Yes;
        }
        let is_own = |this: &Self, class: ClassId| !this.program.classes[class].is_library;
        match (self.types.shape(from), self.types.shape(to)) {
            (Shape::Opaque, Shape::Class(class, _)) if is_own(self, class) => Fit::No,
            _ if from.is_vague() || to.is_vague() => Fit::Maybe,
            (Shape::Null, _) => (!self.is_value_type(to) || self.as_known(to) == Some(Known::Nullable)).into(),
            (Shape::Variable(_), Shape::Variable(_)) => self.bounds(from).contains(&to).into(),
            (Shape::Array(from), Shape::Array(to)) if self.is_value_type(from) || self.is_value_type(to) => {
                if self.rules.erases_generics && to == Ty::FREE { Fit::No } else { self.is_same(from, to) }
            }
            (Shape::Array(from), Shape::Array(to)) => self.is_subtype(from, to),
            (Shape::Tuple(..), Shape::Tuple(..)) => self.is_same(from, to),
            (_, Shape::Class(..) | Shape::Foreign { .. }) => {
                let views = self.as_head(from, to);
                let fits = views.into_iter().map(|view| self.guarded(Fit::Maybe, |it| it.arguments_fit(view, to)));
                fits.max().unwrap_or_else(|| self.may_derive(from, to))
            }
            _ => Fit::No,
        }
    }

    /// Whether a type that is not described may lead from `from` to `to`.
    fn may_derive(&mut self, from: Ty, to: Ty) -> Fit {
        let class = self.types.class_of(to).map(|class| &self.program.classes[class]);
        let is_final = class.is_some_and(|class| {
            !matches!(class.kind, TypeKind::Class | TypeKind::Interface) || class.known == Some(Known::String)
        });
        let is_own = class.is_some_and(|class| !class.is_library);
        let above = if is_final || self.is_primitive(to) { Vec::new() } else { self.supertypes(from) };
        let leads = |&above: &Ty| matches!(self.types.shape(above), Shape::Foreign { is_own: it, .. } if it || !is_own);
        if above.iter().any(leads) { Fit::Maybe } else { Fit::No }
    }

    /// For two types with the same head.
    fn arguments_fit(&mut self, from: Ty, to: Ty) -> Fit {
        let variables = self.types.class_of(to).map(|class| self.variables(class)).unwrap_or_default();
        let (given, wanted) = (self.types.arguments(from), self.types.arguments(to));
        let mut fit = Fit::Yes;
        for (position, (&given, &wanted)) in given.iter().zip(&*wanted).enumerate() {
            if given == wanted || [given, wanted].iter().any(|&ty| ty == Ty::ANY || ty == Ty::FREE) {
                continue;
            }
            let variance = variables.get(position).and_then(|&it| self.declared_variable(it)).map(|it| it.variance);
            fit = fit.min(match variance {
                _ if !self.spend() => Fit::Maybe,
                // Wildcards are not captured, so only unrelated types are told apart.
                _ if self.rules.erases_generics => {
                    let (given, wanted) = (self.erase(given), self.erase(wanted));
                    (self.is_subtype(given, wanted) != Fit::No || self.is_subtype(wanted, given) != Fit::No).into()
                }
                Some(Variance::Out) if !self.is_value_type(given) => self.is_subtype(given, wanted),
                Some(Variance::In) if !self.is_value_type(wanted) => self.is_subtype(wanted, given),
                Some(_) => self.is_same(given, wanted),
                None => self.is_same(given, wanted).max(Fit::Maybe),
            });
        }
        fit
    }

    /// The names of a tuple's items do not count.
    pub(super) fn is_same(&mut self, a: Ty, b: Ty) -> Fit {
        match (self.types.shape(a), self.types.shape(b)) {
            _ if a.is_vague() || b.is_vague() => Fit::Maybe,
            _ if a == b || [a, b].iter().any(|&ty| ty == Ty::FREE || ty == Ty::ANY) => Fit::Yes,
            (Shape::Array(a), Shape::Array(b)) => self.is_same(a, b),
            _ if self.types.have_same_head(a, b) => {
                let (a, b) = (self.types.arguments(a), self.types.arguments(b));
                a.iter().zip(&*b).map(|(&a, &b)| self.is_same(a, b)).min().unwrap_or(Fit::Yes)
            }
            _ => Fit::No,
        }
    }

    /// The narrowest type that holds both.
    pub(super) fn common(&mut self, a: Ty, b: Ty) -> Ty {
        match (a, b) {
            _ if a == b => a,
            (Ty::FREE, other) | (other, Ty::FREE) => other,
            (Ty::NULL, other) | (other, Ty::NULL) => {
                let boxed = self.boxed(other);
                self.nullable(boxed)
            }
            _ if a.is_vague() || b.is_vague() => self.unseen_result([a, b]),
            _ => {
                let (wide, narrow) = if self.types.contents(a).has_free { (b, a) } else { (a, b) };
                if self.converts(narrow, wide) == Fit::Yes {
                    return wide;
                } else if self.converts(wide, narrow) == Fit::Yes {
                    return narrow;
                }
                let shared = self.supertypes(wide).into_iter().find(|&above| !self.as_head(narrow, above).is_empty());
                let is_open = [a, b].into_iter().any(|ty| self.may_derive(ty, Ty::OPAQUE) == Fit::Maybe);
                shared.filter(|&shared| shared != self.object || !is_open).unwrap_or(Ty::UNKNOWN)
            }
        }
    }

    pub(super) fn is_primitive(&self, ty: Ty) -> bool {
        self.as_known(ty).is_some_and(|known| known <= Known::Bool)
    }

    /// A span is never boxed, and is no type argument.
    pub(super) fn is_span(&self, ty: Ty) -> bool {
        matches!(self.as_known(ty), Some(Known::Span | Known::ReadOnlySpan))
    }

    pub(super) fn is_value_type(&mut self, ty: Ty) -> bool {
        match self.types.shape(ty) {
            _ if self.rules.erases_generics => self.is_primitive(ty),
            Shape::Variable(_) => self.bounds(ty).iter().any(|&it| self.as_known(it) == Some(Known::ValueType)),
            Shape::Tuple(..) => true,
            _ => matches!(self.kind(ty), Some(TypeKind::Struct | TypeKind::Enum)),
        }
    }

    /// Where primitives are boxed, each is described as extending its box.
    pub(super) fn boxed(&mut self, ty: Ty) -> Ty {
        let is_boxed = self.rules.erases_generics && self.as_known(ty).is_some_and(|known| known <= Known::Void);
        let class = self.types.class_of(ty);
        class.filter(|_| is_boxed).and_then(|class| self.bases(class).first().copied()).unwrap_or(ty)
    }

    /// The primitive that `ty` is, or that it is the box of.
    pub(super) fn unboxed(&mut self, ty: Ty) -> Option<Known> {
        let ty = self.upper(ty);
        if self.is_primitive(ty) || !self.rules.erases_generics {
            return self.as_known(ty).filter(|_| self.is_primitive(ty));
        }
        let ty = self.erase(ty);
        self.types.class_of(ty).filter(|&class| self.program.classes[class].is_library)?;
        let mut primitives = self.rules.known.iter().map(|&(known, _)| known).filter(|&known| known <= Known::Bool);
        primitives.find(|&known| {
            let primitive = self.known(known, &[]);
            self.boxed(primitive) == ty
        })
    }

    /// `T?`, which is another type only for a value type.
    pub(super) fn nullable(&mut self, ty: Ty) -> Ty {
        let is_wrapped = !self.rules.erases_generics && self.is_value_type(ty);
        match self.as_known(ty) {
            Some(Known::Nullable | Known::Void) => ty,
            _ if is_wrapped => self.known(Known::Nullable, &[ty]),
            _ => ty,
        }
    }

    pub(super) fn unwrap(&self, ty: Ty) -> Ty {
        if self.as_known(ty) == Some(Known::Nullable) { self.types.last_argument(ty) } else { ty }
    }
}
