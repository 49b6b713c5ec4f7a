//! Lambdas and named methods, which take their parameters from what is expected of them.

use super::choice::Outcome;
use super::generics::{Relation, Solver};
use super::members::Unseen;
use super::overloads::{Argument, Form, Passed};
use super::*;

/// What a delegate or a functional interface takes and gives.
pub struct Function {
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

impl Inference<'_> {
    pub(super) fn function(&mut self, ty: Ty) -> Option<Function> {
        let ty = self.upper(ty);
        let ty = if self.as_known(ty) == Some(Known::Expression) { self.types.last_argument(ty) } else { ty };
        let method = self.abstract_method(self.types.class_of(ty)?)?;
        let (owner, signature) = (self.as_member_of(ty, method.owner), self.signature(method.member));
        let mut seen = |declared| {
            let ty = self.as_member_of(owner, declared);
            self.upper(ty)
        };
        Some(Function {
            parameters: signature.parameters.iter().map(|&it| seen(it)).collect(),
            result: seen(signature.result),
        })
    }

    /// The one method that a lambda has to supply.
    fn abstract_method(&mut self, class: ClassId) -> Option<Overload> {
        if let Some(known) = self.classes[class.index()].abstract_method {
            return known;
        }
        let program = self.program;
        let is_abstract = |at: MemberRef| program.member(at).flags.has(Flags::ABSTRACT);
        let mut found = Vec::new();
        match program.classes[class].kind {
            TypeKind::Delegate => found.extend(self.overloads(class, INVOKE).first().copied()),
            TypeKind::Interface if !self.rules.has_delegates => {
                let ancestors = Vec::from_iter(self.ancestors(class).iter().filter_map(|&it| self.types.class_of(it)));
                let methods =
                    ancestors.into_iter().flat_map(|above| program.members(above)).filter(|&it| is_abstract(it));
                for name in crate::source::distinct(methods.map(|at| program.member(at).name)) {
                    let all = self.overloads(class, name);
                    let is_of_object = |at| all.iter().any(|it| it.owner == self.object && it.hidden_by == Some(at));
                    let open = all.iter().filter(|it| it.hidden_by.is_none() && is_abstract(it.member));
                    found.extend(open.filter(|it| !is_of_object(it.member)).copied());
                    if found.len() > 1 {
                        break;
                    }
                }
            }
            _ => {}
        }
        *self.classes[class.index()].abstract_method.insert(found.first().copied().filter(|_| found.len() == 1))
    }

    /// Whether a function may be given for `wanted`, which is not known to be one.
    fn may_be_function(&mut self, wanted: Ty) -> Fit {
        match self.as_known(wanted) {
            // A C# function has a delegate type of its own.
            Some(Known::Object | Known::Delegate) => self.rules.has_delegates.into(),

            _ if wanted.is_vague() || matches!(self.types.shape(wanted), Shape::Foreign { .. }) => Fit::Maybe,
            _ if self.kind(wanted) == Some(TypeKind::Interface) && !self.rules.has_delegates => {
                let is_foreign = |this: &Self, ty| matches!(this.types.shape(ty), Shape::Foreign { .. });
                if self.supertypes(wanted).into_iter().any(|ty| is_foreign(self, ty)) { Fit::Maybe } else { Fit::No }
            }
            _ if wanted == Ty::FREE => Fit::Maybe,
            _ => Fit::No,
        }
    }

    /// By its parameters and by whether it returns anything.
    pub(super) fn lambda_fits(&mut self, id: LambdaId, wanted: Ty) -> Fit {
        let facts = self.facts();
        let lambda = &facts.lambdas[id];
        let written = lambda.parameters.map(|list| facts.list(list));
        let Some(function) = self.function(wanted) else {
            let has_own_type = written.is_some_and(|written| !written.contains(&UNKNOWN));
            let needs_own_type = wanted == self.object || (wanted == Ty::FREE && self.rules.has_delegates);
            return if needs_own_type && !has_own_type { Fit::No } else { self.may_be_function(wanted) };
        };
        let is_void = self.as_known(function.result) == Some(Known::Void);
        let returns_so = match lambda.returns {
            Returns::Value => !is_void,
            Returns::Nothing => is_void || lambda.is_async,
            Returns::Either => true,
        };
        let mut fit = Fit::from(returns_so && written.is_none_or(|written| written.len() == function.parameters.len()));
        for (&written, &given) in written.unwrap_or_default().iter().zip(&function.parameters) {
            if written != UNKNOWN && !self.rules.erases_generics {
                let written = self.value(written);
                fit = fit.min(self.is_same(written, given));
            }
        }
        fit
    }

    pub(super) fn methods_fit(&mut self, expr: ExprId, wanted: Ty) -> Fit {
        match self.function(wanted) {
            Some(function) => self.choose_named(expr, &function.parameters).0.fit,
            None => self.may_be_function(wanted),
        }
    }

    /// Finds what the function in `passed` returns, and what that says of the call's type arguments.
    pub(super) fn type_function(&mut self, solver: &mut Solver, passed: &mut Passed, is_contested: bool) {
        let declared = if solver.variables.contains(&passed.parameter) {
            self.solved(solver, passed.parameter)
        } else {
            passed.parameter
        };
        let Some(function) = self.function(declared) else { return self.blur(solver, passed.parameter, Ty::UNKNOWN) };
        let facts = self.facts();
        let mut is_checked = is_contested;
        let mut may_be_void = true;
        if let Form::Lambda(id) = passed.argument.form {
            let lambda = &facts.lambdas[id];
            let written = lambda.parameters.map(|list| facts.list(list)).unwrap_or_default();
            for (&written, &parameter) in written.iter().zip(&function.parameters).filter(|(it, _)| **it != UNKNOWN) {
                let written = self.value(written);
                self.infer(solver, parameter, written, Relation::Same);
            }
            // Java does not choose by the body of a lambda whose parameters it has to infer.
            is_checked &= !self.rules.erases_generics || !written.contains(&UNKNOWN);
            may_be_void = lambda.returns == Returns::Either;
        }
        let is_void = self.as_known(function.result) == Some(Known::Void);
        if is_void && passed.argument.form != Form::Methods
            || !(is_checked
                || self.types.contents(function.result).has_variables
                || passed.argument.form == Form::Methods)
        {
            return;
        }
        let parameters = Vec::from_iter(function.parameters.iter().map(|&it| self.solved(solver, it)));
        passed.result = match passed.argument.form {
            Form::Lambda(id) => {
                self.bind(id, &parameters);
                let wanted = self.solved(solver, function.result);
                self.lambda_result(id, wanted)
            }
            _ => {
                let (outcome, takes) = self.choose_named(passed.argument.expr, &parameters);
                for ((&declared, &given), takes) in function.parameters.iter().zip(&parameters).zip(takes) {
                    if given == Ty::FREE {
                        self.infer(solver, declared, takes, Relation::Below);
                    }
                }
                outcome.ty
            }
        };
        let gives_nothing = self.as_known(passed.result) == Some(Known::Void);
        if !gives_nothing {
            self.infer(solver, function.result, passed.result, Relation::Above);
        }

        if is_checked {
            let takes_any = solver.variables.contains(&function.result) || function.result == self.object;
            let wanted = self.solved(solver, function.result);
            passed.fit = passed.fit.min(match () {
                () if is_void => (gives_nothing || passed.result.is_vague() || !self.rules.has_delegates).into(),
                () if gives_nothing => Fit::No,
                () if takes_any && passed.result.is_vague() && may_be_void => Fit::Maybe,
                () if takes_any => Fit::Yes,
                () => self.converts(passed.result, wanted),
            });
        }
    }

    /// Takes the parameters of a lambda to be of these types, and forgets what followed from others.
    pub(super) fn bind(&mut self, id: LambdaId, parameters: &[Ty]) {
        let parameters = Vec::from_iter(parameters.iter().map(|&it| if it == Ty::FREE { Ty::UNKNOWN } else { it }));
        let (bound, lambda) = (self.types.list(&parameters), &self.facts().lambdas[id]);
        let is_inferred = lambda.parameters.is_some_and(|list| self.facts().list(list).contains(&UNKNOWN));
        if self.bindings[id.index()] != Some(bound) && is_inferred && self.spend() {
            self.bindings[id.index()] = Some(bound);
            self.slots[lambda.body.0.index()..lambda.body.1.index()].fill(Slot::default());
        }
    }

    fn lambda_result(&mut self, id: LambdaId, wanted: Ty) -> Ty {
        let facts = self.facts();
        let lambda = &facts.lambdas[id];
        let mut found = if lambda.returns == Returns::Nothing { self.known(Known::Void, &[]) } else { Ty::FREE };
        for &result in facts.list(lambda.results) {
            let ty = match facts.exprs[result] {
                creation if creation.is_untyped_creation() => Ty::FREE,
                _ => self.retarget(result, wanted),
            };
            found = self.common(found, ty);
        }
        match self.as_known(found) {
            _ if !lambda.is_async => found,
            Some(Known::Void) => self.task_like(wanted, Known::Task, &[]),
            _ => self.task_like(wanted, Known::TaskOf, &[found]),
        }
    }

    /// An async lambda makes whichever kind of task is wanted.
    fn task_like(&mut self, wanted: Ty, otherwise: Known, arguments: &[Ty]) -> Ty {
        let is_awaitable = self.kind(wanted) == Some(TypeKind::Struct) && !self.is_primitive(wanted);
        if is_awaitable && self.types.arguments(wanted).len() == arguments.len() {
            self.types.with_arguments(wanted, arguments)
        } else {
            self.known(otherwise, arguments)
        }
    }

    /// The method that `expr` names, for a function that is given `parameters`, and the types that it takes.
    pub(super) fn choose_named(&mut self, expr: ExprId, parameters: &[Ty]) -> (Outcome, Vec<Ty>) {
        let (program, facts) = (self.program, self.facts());
        let arguments = Vec::from_iter(parameters.iter().map(|&parameter| Argument::of_type(parameter)));
        let takes = |this: &mut Self, outcome: &Outcome| match &outcome.attempts[..] {
            [only] => only.passed.iter().map(|passed| this.solved(&only.solver, passed.parameter)).collect(),
            _ => vec![Ty::UNKNOWN; parameters.len()],
        };
        let qualifier = match facts.exprs[expr] {
            Expr::Reference(inner) => match facts.exprs[inner] {
                Expr::Select { of, name, .. } => Some((self.meaning(self.here(of)), name)),
                _ => None,
            },
            _ => None,
        };
        let Some((Meaning::Type(ty), name)) = qualifier else {
            let callee = self.callee(expr);
            let outcome = self.choose(&callee, &arguments, false, None);
            let takes = takes(self, &outcome);
            return (outcome, takes);
        };
        if name == CONSTRUCTOR {
            let outcome = self.construct(ty, self.types.arguments(ty).contains(&Ty::ANY), &arguments, None);
            let takes = takes(self, &outcome);
            return (outcome, takes);
        }

        // `Type::name` is a static method, or one that is called on the first parameter.
        let is_static = |it: &Overload| program.member(it.member).flags.has(Flags::STATIC);
        let mut callee = self.member_callee(ty, name);
        callee.overloads.retain(is_static);
        let of_type = self.choose(&callee, &arguments, false, None);
        if let Some(&first) = parameters.first() {
            let receiver =
                self.as_head(first, ty).first().copied().filter(|_| self.types.arguments(ty).contains(&Ty::ANY));
            let receiver = receiver.unwrap_or_else(|| {
                let open = vec![if first == Ty::FREE { Ty::FREE } else { Ty::UNKNOWN }; self.types.arguments(ty).len()];
                if self.types.arguments(ty).contains(&Ty::ANY) { self.types.with_arguments(ty, &open) } else { ty }
            });
            let mut callee = self.member_callee(receiver, name);
            callee.overloads.retain(|overload| !is_static(overload));
            let of_value = self.choose(&callee, &arguments[1..], false, None);
            let rank = |outcome: &Outcome| (outcome.attempts.iter().map(|it| it.fit()).max(), !outcome.ty.is_vague());
            if rank(&of_value) >= rank(&of_type) {
                let takes = [vec![receiver], takes(self, &of_value)].concat();
                return (of_value, takes);
            }
        }
        let takes = takes(self, &of_type);
        (of_type, takes)
    }

    /// The project's methods that `id` may name, where no target has chosen, and whether there may be others.
    pub(super) fn named_methods(&mut self, id: ExprId) -> (Vec<MemberRef>, Unseen) {
        let callee = self.callee(id);
        let mut found = Vec::from_iter(callee.overloads.iter().map(|overload| overload.member));
        if found.is_empty() && callee.is_of_value {
            found.extend(self.extensions(callee.name).into_iter().map(|(_, overload)| overload.member));
        }
        (found, self.unseen(callee.holder))
    }
}
