//! Tries one method against the arguments of a call.

use super::generics::{Relation, Solver};
use super::*;

#[derive(Clone, Copy)]
pub struct Argument {
    /// `UNKNOWN` if only its type is given.
    pub expr: ExprId,
    pub ty: Ty,
    pub name: Option<Name>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// The receiver of an extension method.
    Receiver,
    /// A constant `int`, which fits narrower types too.
    Constant(u32),
    Interpolated,
    ByReference,
    /// A call that leaves a type argument to its target.
    Open,
    Lambda(LambdaId),
    Methods,
    Items(List),
}

/// A method as one call would use it.
pub struct Attempt {
    pub overload: Overload,
    pub signature: Rc<Signature>,
    pub solver: Solver,
    /// For each argument, and last for the receiver of an extension method.
    pub passed: Vec<Passed>,
    /// Extension methods come after an object's own, and the nearer before the farther.
    pub tier: usize,
    pub keeps_bounds: Fit,
    /// The last arguments are gathered into one parameter.
    pub is_expanded: bool,
    pub needs_boxing: bool,
    pub needs_defaults: bool,
    pub is_complete: bool,
}

#[derive(Clone, Copy)]
pub struct Passed {
    pub argument: Argument,
    /// The parameter's type, which may hold the method's own type parameters.
    pub parameter: Ty,
    pub fit: Fit,
    /// What a lambda or a named method gives.
    pub result: Ty,
}

/// The arguments of one call.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub arguments: &'a [Argument],
    pub type_arguments: &'a [Ty],
    /// The class's type arguments are to be inferred too.
    pub is_diamond: bool,
}

impl Argument {
    pub fn of_type(ty: Ty) -> Self {
        Self { expr: UNKNOWN, ty, name: None, form: Form::Plain }
    }

    pub fn is_function(self) -> bool {
        matches!(self.form, Form::Lambda(_) | Form::Methods)
    }
}

impl Attempt {
    pub fn fit(&self) -> Fit {
        self.passed.iter().map(|passed| passed.fit).fold(self.keeps_bounds, Fit::min)
    }
}

impl Inference<'_> {
    pub(super) fn argument(&mut self, expr: ExprId) -> Argument {
        let untyped = |form| Argument { expr, ty: Ty::FREE, name: None, form };
        match self.facts().exprs[expr] {
            Expr::Named(name, inner) => return Argument { name: Some(name), ..self.argument(inner) },
            Expr::ByReference(inner) => return Argument { form: Form::ByReference, ..self.argument(inner) },
            Expr::Out(_) => return untyped(Form::ByReference),
            creation if creation.is_untyped_creation() => return untyped(Form::Plain),
            Expr::Lambda(lambda) => return untyped(Form::Lambda(lambda)),
            Expr::Items(items) => return untyped(Form::Items(items)),
            _ => {}
        }
        let form = match (self.meaning(self.here(expr)), self.facts().exprs[expr]) {
            (Meaning::Methods(_), _) => return untyped(Form::Methods),
            (_, Expr::Interpolated) => Form::Interpolated,
            (_, Expr::Integer(value)) => Form::Constant(value),
            (Meaning::Value(ty, Origin::Field(field)), _)
                if self.program.member(field).flags.has(Flags::CONSTANT) && self.as_known(ty) == Some(Known::Int) =>
            {
                Form::Constant(1)
            }
            (Meaning::Value(ty, Origin::Method { member, .. }), _) if self.slots[expr.index()].is_open => {
                // A result that is only known by its bound becomes what the parameter wants.
                let signature = self.signature(member);
                if signature.variables.contains(&signature.result) && self.erase(signature.result) == ty {
                    return untyped(Form::Open);
                }
                Form::Open
            }
            _ if self.slots[expr.index()].is_open => Form::Open,
            _ => Form::Plain,
        };
        Argument { ty: self.value(expr), ..untyped(form) }
    }

    /// `None` if the number or the names of the arguments do not fit. The bodies of lambdas are not looked at yet.
    pub(super) fn attempt(&mut self, overload: Overload, receiver: Option<Ty>, given: Given) -> Option<Attempt> {
        let normal = self.attempt_as(overload, receiver, given, false);
        let is_variadic = self.program.member(overload.member).flags.has(Flags::VARIADIC);
        if !is_variadic || normal.as_ref().is_some_and(|normal| normal.fit() != Fit::No) {
            return normal;
        }
        self.attempt_as(overload, receiver, given, true).or(normal)
    }

    fn attempt_as(
        &mut self,
        overload: Overload,
        receiver: Option<Ty>,
        given: Given,
        is_expanded: bool,
    ) -> Option<Attempt> {
        let member = self.program.member(overload.member);
        let declared = member.parameters.as_deref()?;
        let first = usize::from(receiver.is_some());
        let count = first + given.arguments.len();
        let required = declared.iter().filter(|it| !it.is_optional).count().saturating_sub(is_expanded.into());
        if count < required
            || (count > declared.len() && !is_expanded)
            || declared.len() < first + usize::from(is_expanded)
        {
            return None;
        }
        let signature = self.signature(overload.member);
        let mut solver = Solver::new(signature.variables.clone());
        if given.is_diamond {
            solver = Solver::new([&self.types.arguments(overload.owner), &signature.variables[..]].concat());
        } else if given.type_arguments.len() == signature.variables.len() {
            solver.fix(given.type_arguments);
        } else if !given.type_arguments.is_empty() && !self.rules.erases_generics {
            return None;
        }

        let receiver = receiver.map(|ty| (0, Argument { form: Form::Receiver, ..Argument::of_type(ty) }));
        let (mut passed, mut filled) = (Vec::with_capacity(count), 0);
        for (position, argument) in (first..).zip(given.arguments.iter().copied()).chain(receiver) {
            let position = match argument.name {
                Some(name) => declared.iter().position(|parameter| parameter.name == name)?,
                None => position.min(declared.len() - 1),
            };
            let mut parameter = self.as_member_of(overload.owner, signature.parameters[position]);
            if is_expanded && position == declared.len() - 1 {
                parameter = self.element(parameter);
            } else {
                filled += usize::from(!declared[position].is_optional);
            }
            let is_passed_so = declared[position].is_by_reference == (argument.form == Form::ByReference);
            let fit = (is_passed_so || argument.form == Form::Receiver || argument.expr == UNKNOWN).into();
            passed.push(Passed { argument, parameter: self.upper(parameter), fit, result: Ty::UNKNOWN });
        }
        if filled < required {
            return None;
        }
        let mut attempt = Attempt {
            overload,
            signature,
            solver,
            passed,
            tier: 0,
            keeps_bounds: Fit::Yes,
            is_expanded,
            needs_boxing: false,
            needs_defaults: count < declared.len() - usize::from(is_expanded),
            is_complete: false,
        };
        self.check_arguments(&mut attempt);
        Some(attempt)
    }

    fn check_arguments(&mut self, attempt: &mut Attempt) {
        let Attempt { solver, passed, .. } = attempt;
        if !solver.variables.is_empty() {
            for &Passed { argument, parameter, .. } in passed.iter() {
                match argument.form {
                    Form::Items(items) => {
                        let (element, item) = (self.element(parameter), self.common_of(items));
                        self.infer(solver, element, item, Relation::Above);
                    }
                    Form::Open if !solver.variables.contains(&parameter) => {}
                    _ => self.infer(solver, parameter, argument.ty, Relation::Above),
                }
            }
            attempt.keeps_bounds = self.check_bounds(solver);
        }
        let is_erased = self.rules.erases_generics;
        let solution = if is_erased { vec![Ty::FREE; solver.variables.len()] } else { solver.solution() };
        for passed in passed {
            let wanted = self.substitute(passed.parameter, &solver.variables, &solution);
            let given = passed.argument.ty;
            // A parameter that takes the type of its argument fits it, whatever that is.
            if !(given.is_vague() && solver.variables.contains(&passed.parameter) && wanted.is_vague()) {
                passed.fit = passed.fit.min(self.argument_fits(passed.argument, wanted));
            }
            let is_known = !given.is_vague() && (given != Ty::FREE || passed.argument.form == Form::Open);
            attempt.needs_boxing |= is_erased && is_known && self.is_primitive(given) != self.is_primitive(wanted);
        }
    }

    pub(super) fn argument_fits(&mut self, argument: Argument, wanted: Ty) -> Fit {
        match argument.form {
            Form::Lambda(lambda) => self.lambda_fits(lambda, wanted),
            Form::Methods => self.methods_fit(argument.expr, wanted),
            Form::ByReference => self.is_same(argument.ty, wanted),
            Form::Receiver if self.is_span(wanted) => self.converts(argument.ty, wanted),
            Form::Receiver => self.is_subtype(argument.ty, wanted),
            Form::Constant(value) => {
                let plain = self.unwrap(wanted);
                let is_held = self.as_known(plain).is_some_and(|known| known.holds(value))
                    || (value == 0 && self.kind(plain) == Some(TypeKind::Enum));
                if is_held { Fit::Yes } else { self.converts(argument.ty, wanted) }
            }
            Form::Items(_) if self.as_known(wanted) == Some(Known::String) || wanted == self.object => Fit::No,
            Form::Items(items) => match self.element(self.unwrap(wanted)) {
                Ty::UNKNOWN if self.unseen(wanted) == members::Unseen::Nothing => Fit::No,
                _ if self.is_primitive(self.unwrap(wanted)) => Fit::No,
                element => {
                    let item = self.common_of(items);
                    self.converts(item, element)
                }
            },

            Form::Interpolated if self.as_known(wanted) == Some(Known::Formattable) => Fit::Yes,
            Form::Plain | Form::Open | Form::Interpolated => self.converts(argument.ty, wanted),
        }
    }

    /// Types the arguments that need their parameter's type, which may give further type arguments. `is_contested`
    /// says that the results of lambdas may decide between overloads.
    pub(super) fn complete(&mut self, attempt: &mut Attempt, target: Option<Ty>, is_contested: bool) {
        let Attempt { solver, passed, .. } = attempt;
        if std::mem::replace(&mut attempt.is_complete, true) || (solver.variables.is_empty() && !is_contested) {
            return;
        }
        if let Some(target) = target {
            let result = self.as_member_of(attempt.overload.owner, attempt.signature.result);
            self.hint(solver, result, target);
        }
        for passed in passed.iter_mut() {
            if passed.argument.is_function() {
                self.type_function(solver, passed, is_contested);
            } else if passed.argument.form == Form::Open && !solver.variables.is_empty() {
                let wanted = self.solved(solver, passed.parameter);
                let found = self.retarget(passed.argument.expr, wanted);
                self.infer(solver, passed.parameter, found, Relation::Above);
            }
        }
        if !self.rules.infers_from_target && solver.solution().contains(&Ty::FREE) {
            attempt.keeps_bounds = Fit::No;
        }
    }
}
