//! Type arguments: inferring them, and putting them in.

use super::*;

/// How a type that holds the parameters being inferred stands to one that is known.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Same,
    /// The known type is below it.
    Above,
    Below,
}

/// What is known of the type parameters of one call.
#[derive(Clone, Default)]
pub struct Solver {
    pub variables: Vec<Ty>,
    bounds: Vec<Bounds>,
}

#[derive(Clone, Copy, Default)]
struct Bounds {
    exact: Option<Ty>,
    lower: Option<Ty>,
    upper: Option<Ty>,
    /// What the call's target suggests.
    hint: Option<Ty>,
    /// What it is if nothing else tells: an argument that would have is of unknown type.
    vague: Option<Ty>,
}

impl Solver {
    pub fn new(variables: Vec<Ty>) -> Self {
        Self { bounds: vec![Bounds::default(); variables.len()], variables }
    }

    pub fn fix(&mut self, arguments: &[Ty]) {
        self.bounds.iter_mut().zip(arguments).for_each(|(bounds, &argument)| bounds.exact = Some(argument));
    }

    /// `Free` where nothing is known.
    pub fn solution(&self) -> Vec<Ty> {
        let solve = |it: &Bounds| it.exact.or(it.lower).or(it.upper).or(it.hint).or(it.vague).unwrap_or(Ty::FREE);
        self.bounds.iter().map(solve).collect()
    }

    /// Whether an argument has yet to give one of the types.
    pub fn is_open(&self) -> bool {
        self.bounds.iter().any(|bounds| bounds.exact.or(bounds.lower).or(bounds.vague).is_none())
    }
}

impl Relation {
    fn within(self, variance: Variance) -> Self {
        match (self, variance) {
            (_, Variance::None) => Self::Same,
            (Self::Below, Variance::Out) | (Self::Same | Self::Above, Variance::In) => Self::Below,
            _ => Self::Above,
        }
    }
}

impl Inference<'_> {
    pub(super) fn substitute(&mut self, ty: Ty, variables: &[Ty], arguments: &[Ty]) -> Ty {
        if !self.types.contents(ty).has_variables || variables == arguments {
            return ty;
        }
        match self.types.shape(ty) {
            Shape::Variable(_) => match variables.iter().zip(arguments).find(|(variable, _)| **variable == ty) {
                Some((_, &Ty::ANY)) => match self.erase(ty) {
                    bound if bound == self.object => Ty::ANY,
                    bound => self.types.add(Shape::Wildcard(Variance::Out, bound)),
                },
                Some((_, &argument)) => argument,
                None => ty,
            },
            Shape::Array(element) => {
                let element = self.substitute(element, variables, arguments);
                self.types.add(Shape::Array(self.upper(element)))
            }
            Shape::Wildcard(variance, bound) => match self.substitute(bound, variables, arguments) {
                open @ (Ty::ANY | Ty::FREE) => open,
                bound => self.types.add(Shape::Wildcard(variance, self.upper(bound))),
            },
            _ => {
                let own = self.types.arguments(ty);
                let own = Vec::from_iter(own.iter().map(|&it| self.substitute(it, variables, arguments)));
                self.types.with_arguments(ty, &own)
            }
        }
    }

    pub(super) fn solved(&mut self, solver: &Solver, ty: Ty) -> Ty {
        if solver.variables.is_empty() || !self.types.contents(ty).has_variables {
            return ty;
        }
        self.substitute(ty, &solver.variables, &solver.solution())
    }

    /// Notes what the target of a call says of the type parameters in its `result`.
    pub(super) fn hint(&mut self, solver: &mut Solver, result: Ty, target: Ty) {
        let mut hints = Solver::new(solver.variables.clone());
        self.infer(&mut hints, result, target, Relation::Below);
        for (bounds, hint) in solver.bounds.iter_mut().zip(hints.solution()) {
            let hint = Some(self.upper(hint)).filter(|&it| it != Ty::FREE && (it != self.object || hint != Ty::ANY));
            if hint.is_some_and(Ty::is_vague) { bounds.vague = hint } else { bounds.hint = hint }
        }
    }

    pub(super) fn infer(&mut self, solver: &mut Solver, pattern: Ty, actual: Ty, relation: Relation) {
        if !self.types.contents(pattern).has_variables || actual == Ty::NULL || actual == Ty::FREE {
            return;
        }
        if let Some(position) = solver.variables.iter().position(|&variable| variable == pattern) {
            return self.bound(&mut solver.bounds[position], actual, relation);
        }
        let (shape, plain) = (self.types.shape(pattern), self.upper(actual));
        let pair = match (shape, self.types.shape(plain)) {
            (Shape::Variable(_), _) => return,
            (Shape::Wildcard(Variance::In, _), _) if actual == Ty::ANY => return,
            (Shape::Wildcard(variance, bound), _) => {
                let actual = if actual == Ty::ANY { actual } else { plain };
                return self.infer(solver, bound, actual, Relation::Same.within(variance));
            }
            (Shape::Array(element), Shape::Array(actual)) => return self.infer(solver, element, actual, relation),
            _ if self.as_known(pattern) == Some(Known::Nullable) => {
                return self.infer(solver, self.unwrap(pattern), self.unwrap(plain), relation);
            }
            _ if self.is_span(pattern) => {
                let element = self.element(plain);
                return self.infer(solver, self.types.last_argument(pattern), element, Relation::Above);
            }
            _ if relation == Relation::Below => self.as_head(pattern, plain).first().map(|&view| (view, plain)),
            _ => self.as_head(plain, pattern).first().map(|&view| (pattern, view)),
        };
        let Some((pattern, actual)) = pair else {
            let is_vague = plain.is_vague() || actual == Ty::ANY || self.converts(plain, pattern) == Fit::Maybe;
            if is_vague {
                self.blur(solver, pattern, self.unseen_result([plain]));
            }
            return;
        };
        let variables = self.types.class_of(pattern).map(|class| self.variables(class)).unwrap_or_default();
        let (patterns, actuals) = (self.types.arguments(pattern), self.types.arguments(actual));
        for (position, (&pattern, &actual)) in patterns.iter().zip(&*actuals).enumerate() {
            let declared = variables.get(position).and_then(|&variable| self.declared_variable(variable));
            let variance = declared.map_or(Variance::Out, |declared| declared.variance);
            self.guarded((), |this| this.infer(solver, pattern, actual, relation.within(variance)));
        }
    }

    fn bound(&mut self, bounds: &mut Bounds, actual: Ty, relation: Relation) {
        let actual = self.boxed(actual);
        if self.upper(actual).is_vague() {
            bounds.vague = bounds.vague.filter(|&known| known == Ty::UNKNOWN).or(Some(self.upper(actual)));
            return;
        }
        match relation {
            Relation::Same if bounds.exact.is_some_and(|it| it != Ty::ANY && !self.types.contents(it).has_free) => {}
            Relation::Same => bounds.exact = Some(actual),
            Relation::Above => bounds.lower = Some(bounds.lower.map_or(actual, |known| self.common(known, actual))),
            Relation::Below if bounds.upper.is_some_and(|known| self.is_subtype(known, actual) == Fit::Yes) => {}
            Relation::Below => bounds.upper = Some(actual),
        }
    }

    /// Notes that the parameters within `pattern` would follow from a type that is not known.
    pub(super) fn blur(&mut self, solver: &mut Solver, pattern: Ty, vague: Ty) {
        for (&variable, bounds) in solver.variables.iter().zip(&mut solver.bounds) {
            if self.substitute(pattern, &[variable], &[Ty::UNKNOWN]) != pattern {
                self.bound(bounds, vague, Relation::Above);
            }
        }
    }

    /// Whether the solution keeps to the declared bounds. These may in turn give other parameters.
    pub(super) fn check_bounds(&mut self, solver: &mut Solver) -> Fit {
        let mut fit = Fit::Yes;
        for (position, solved) in solver.solution().into_iter().enumerate() {
            let variable = solver.variables[position];
            if solved == Ty::FREE || solved == Ty::ANY {
                continue;
            }
            let needs_reference = self.declared_variable(variable).is_some_and(|it| it.is_reference);
            if self.is_span(solved) || (needs_reference && self.is_value_type(solved)) {
                return Fit::No;
            }
            for &bound in self.bounds(variable).iter() {
                if self.rules.erases_generics && !solver.variables.contains(&bound) {
                    self.infer(solver, bound, solved, Relation::Above);
                }
                let bound = match self.types.shape(bound) {
                    Shape::Variable(_) => continue,
                    _ => self.erase(bound),
                };
                let is_struct = self.as_known(bound) == Some(Known::ValueType);
                fit = fit.min(match self.as_known(solved) {
                    Some(Known::Nullable) if is_struct => Fit::No,
                    _ if is_struct && self.is_value_type(solved) => Fit::Yes,
                    // The library leaves out many an interface that only serves as a bound.
                    _ if self.kind(bound).is_none() && !self.types.contents(solved).may_hold_own => {
                        self.is_subtype(solved, bound).max(Fit::Maybe)
                    }
                    _ => self.is_subtype(solved, bound),
                });
            }
        }
        fit
    }
}
