//! From a callee and its arguments to the method that is called, and to its result.

use super::callees::Callee;
use super::members::Unseen;
use super::overloads::{Argument, Attempt, Given};
use super::*;

/// What a call comes to.
pub struct Outcome {
    pub ty: Ty,
    pub origin: Origin,
    pub fit: Fit,
    /// The overloads that are left.
    pub attempts: Vec<Attempt>,
}

impl Inference<'_> {
    /// Types the call, creation or indexing `id`, and settles its arguments.
    pub(super) fn call(&mut self, id: ExprId, target: Option<Ty>) -> Meaning {
        let facts = self.facts();
        let (Expr::Call { arguments, context, .. }
        | Expr::New { arguments, context, .. }
        | Expr::Index { arguments, context, .. }) = facts.exprs[id]
        else {
            return Meaning::UNKNOWN;
        };
        self.within(facts.contexts[context], |this| {
            let arguments = Vec::from_iter(facts.list(arguments).iter().map(|&argument| this.argument(argument)));
            let outcome = match facts.exprs[id] {
                Expr::Call { callee, .. } => {
                    let callee = this.callee(callee);
                    this.choose(&callee, &arguments, false, target)
                }
                Expr::Index { of, .. } => {
                    let of = this.value(of);
                    this.index(of, &arguments)
                }
                creation if creation.is_untyped_creation() => {
                    let ty = this.unwrap(target.unwrap_or(Ty::UNKNOWN));
                    this.construct(ty, false, &arguments, None)
                }
                Expr::New { ty, .. } => {
                    let is_diamond = matches!(facts.exprs[ty], Expr::Generic(_, list) if list == List::default());
                    let ty = this.value(ty);
                    this.construct(ty, is_diamond, &arguments, target)
                }
                _ => return Meaning::UNKNOWN,
            };
            this.settle_arguments(&arguments, &outcome);
            let is_open =
                this.types.contents(outcome.ty).has_free || outcome.attempts.iter().any(|it| it.solver.is_open());
            this.slots[id.index()].is_open |= is_open && this.rules.infers_from_target;
            Meaning::Value(outcome.ty, outcome.origin)
        })
    }

    /// The type of `id` where `target` is expected of it.
    pub(super) fn retarget(&mut self, id: ExprId, target: Ty) -> Ty {
        let standalone = self.value(id);
        let slot = self.slots[id.index()];
        let is_untyped = self.facts().exprs[id].is_untyped_creation();
        if !(slot.is_open || is_untyped) || slot.target == Some(target) || target == Ty::FREE || !self.spend() {
            return standalone;
        }
        let meaning = self.guarded(Meaning::UNKNOWN, |this| this.call(id, Some(target)));
        self.slots[id.index()] = Slot { meaning: Some(meaning), target: Some(target), ..slot };
        self.value(id)
    }

    fn settle_arguments(&mut self, arguments: &[Argument], outcome: &Outcome) {
        for (position, argument) in arguments.iter().enumerate() {
            if !self.needs_target(argument.expr) {
                continue;
            }
            let mut wanted = Vec::new();
            for attempt in &outcome.attempts {
                wanted.push(self.solved(&attempt.solver, attempt.passed[position].parameter));
            }
            // Overloads that differ only in what a lambda returns agree on its parameters.
            let mut takes = |ty: Ty| self.function(ty).map(|function| function.parameters);
            let first = wanted.first().copied().unwrap_or(Ty::UNKNOWN);
            let is_agreed =
                wanted.iter().all(|&other| other == first || (argument.is_function() && takes(other) == takes(first)));
            self.settle(argument.expr, if is_agreed { first } else { Ty::UNKNOWN });
        }
    }

    pub(super) fn construct(
        &mut self,
        ty: Ty,
        is_diamond: bool,
        arguments: &[Argument],
        target: Option<Ty>,
    ) -> Outcome {
        let plain = |ty, origin| Outcome { ty, origin, fit: Fit::Yes, attempts: Vec::new() };
        let Some(class) = self.types.class_of(ty) else {
            return plain(ty, if ty == Ty::UNKNOWN { Origin::Unknown } else { Origin::Elsewhere });
        };
        let (kind, is_library) = (self.program.classes[class].kind, self.program.classes[class].is_library);
        let holder = if is_diamond { self.this_type(class) } else { ty };
        let callee = Callee { is_virtual: false, ..self.member_callee(holder, CONSTRUCTOR) };
        let mut outcome = self.choose(&callee, arguments, is_diamond, target);
        if kind == TypeKind::Delegate {
            arguments.iter().for_each(|argument| self.settle(argument.expr, ty));
        }
        let is_default =
            kind == TypeKind::Struct && arguments.is_empty() && outcome.attempts.iter().all(|it| it.needs_defaults);
        if callee.overloads.is_empty() || is_default {
            outcome = plain(Ty::UNKNOWN, Origin::Class(class));
        }
        if !is_diamond {
            outcome.ty = ty;
        } else if outcome.attempts.is_empty() || self.types.class_of(outcome.ty) != Some(class) {
            let mut solver = generics::Solver::new(self.variables(class).to_vec());
            target.into_iter().for_each(|target| self.hint(&mut solver, holder, target));
            if arguments.iter().any(|argument| !self.is_primitive(argument.ty)) {
                self.blur(&mut solver, holder, Ty::UNKNOWN);
            }
            outcome.ty = self.solved(&solver, holder);
        }
        if is_library {
            outcome.origin = Origin::Elsewhere;
        }
        outcome
    }

    fn index(&mut self, of: Ty, arguments: &[Argument]) -> Outcome {
        let is_slice = arguments.first().is_some_and(|argument| self.as_known(argument.ty) == Some(Known::Range));
        let ty = match self.types.shape(self.upper(of)) {
            _ if is_slice => of,
            Shape::Array(element) => element,
            _ => {
                let callee = self.member_callee(of, INDEXER);
                return self.choose(&callee, arguments, false, None);
            }
        };
        Outcome { ty, origin: Origin::Elsewhere, fit: Fit::Yes, attempts: Vec::new() }
    }

    /// The result of a method that the language calls by its name.
    pub(super) fn invoke(&mut self, holder: Ty, name: Name, arguments: &[Argument]) -> Ty {
        let callee = Callee { is_of_value: true, ..self.member_callee(holder, name) };
        self.choose(&callee, arguments, false, None).ty
    }

    pub(super) fn choose(
        &mut self,
        callee: &Callee,
        arguments: &[Argument],
        is_diamond: bool,
        target: Option<Ty>,
    ) -> Outcome {
        let program = self.program;
        let given = Given { arguments, type_arguments: &callee.type_arguments, is_diamond };
        let (mut attempts, mut misfits) = (Vec::new(), Vec::new());
        for &overload in &callee.overloads {
            if let Some(attempt) = self.spend().then(|| self.attempt(overload, None, given)).flatten() {
                if attempt.fit() == Fit::No { &mut misfits } else { &mut attempts }.push(attempt);
            }
        }
        let is_settled = |attempts: &[Attempt]| {
            attempts.iter().any(|it| it.fit() == Fit::Yes && it.passed.iter().all(|it| !it.argument.is_function()))
        };
        if callee.is_of_value && !is_settled(&attempts) {
            for (tier, overload) in self.extensions(callee.name) {
                let attempt = self.spend().then(|| self.attempt(overload, Some(callee.holder), given)).flatten();
                attempts.extend(attempt.filter(|it| it.fit() != Fit::No).map(|attempt| Attempt { tier, ..attempt }));
            }
        }
        if attempts.len() > 1 {
            attempts.iter_mut().for_each(|attempt| self.complete(attempt, target, true));
            if attempts.iter().any(|attempt| attempt.fit() != Fit::No) {
                attempts.retain(|attempt| attempt.fit() != Fit::No);
            }
            self.keep_best(&mut attempts);
        }

        let fit = attempts.iter().map(Attempt::fit).max().unwrap_or(Fit::No);
        let is_library = |attempt: &Attempt| program.is_library(attempt.overload.member.file);
        let is_plain = fit == Fit::Yes && attempts.len() == 1 && callee.holder != Ty::UNKNOWN;
        let unseen = if is_plain { Unseen::Nothing } else { self.unseen(callee.holder) };
        if attempts.is_empty() {
            // The code compiles. So where nothing else can be meant, a type was misjudged here.
            let is_closed = unseen == Unseen::Nothing || callee.name == CONSTRUCTOR;
            misfits.retain(|misfit| is_closed || is_library(misfit));
            attempts = misfits;
        }
        attempts.iter_mut().for_each(|attempt| self.complete(attempt, target, false));
        let ty = self.result(callee, arguments, &attempts);
        let origin = callee.delegate.unwrap_or_else(|| self.origin(callee, &attempts, unseen));
        Outcome { ty, origin, fit: if unseen == Unseen::Nothing { fit } else { fit.max(Fit::Maybe) }, attempts }
    }

    fn result(&mut self, callee: &Callee, arguments: &[Argument], attempts: &[Attempt]) -> Ty {
        let mut results = Vec::with_capacity(attempts.len());
        for attempt in attempts {
            let declared = self.as_member_of(attempt.overload.owner, attempt.signature.result);
            let result = match self.solved(&attempt.solver, declared) {
                Ty::FREE if !self.rules.infers_from_target => Ty::UNKNOWN,
                Ty::FREE if !self.bounds(declared).is_empty() => self.erase(declared),
                result => self.upper(result),
            };
            results.push(result);
        }
        // The library describes one overload for all that have its result.
        let described = callee.overloads.iter().find(|overload| self.program.is_library(overload.member.file));
        if let Some(overload) = described.filter(|_| attempts.is_empty()) {
            let signature = self.signature(overload.member);
            let declared = self.as_member_of(overload.owner, signature.result);
            let mut solver = generics::Solver::new(signature.variables.clone());
            solver.fix(&callee.type_arguments);
            self.blur(&mut solver, declared, Ty::UNKNOWN);
            let result = self.solved(&solver, declared);
            results.push(self.upper(result));
        }
        let is_guess = callee.holder.is_vague() && attempts.iter().any(|attempt| attempt.tier > 0);
        match results[..] {
            [first, ..]
                if results.iter().all(|&other| other == first)
                    && !(is_guess && self.types.contents(first).has_vague) =>
            {
                first
            }
            [] if callee.holder != Ty::ANY && self.unseen(callee.holder) == Unseen::Library => {
                let given =
                    arguments.iter().map(|argument| if argument.is_function() { Ty::UNKNOWN } else { argument.ty });
                self.unseen_result(given.chain([callee.holder]).chain(callee.type_arguments.iter().copied()))
            }
            _ if is_guess && callee.holder == Ty::OPAQUE && !arguments.iter().any(|it| it.is_function()) => {
                self.unseen_result(results.into_iter().chain(arguments.iter().map(|argument| argument.ty)))
            }
            _ => Ty::UNKNOWN,
        }
    }

    fn origin(&mut self, callee: &Callee, attempts: &[Attempt], unseen: Unseen) -> Origin {
        let (program, viewer) = (self.program, self.viewer());
        let is_own = |member: &MemberRef| !program.is_library(member.file);
        let mut possible = Vec::new();
        let sure = match attempts {
            [only] if is_own(&only.overload.member) && self.is_sure(only, unseen) => {
                let (member, declared) = (only.overload.member, program.member(only.overload.member));
                // The same method stands on the other side of `#if`.
                let is_twin = |&other: &MemberRef| {
                    let count = |it: &Member| it.parameters.as_ref().map(|parameters| parameters.len());
                    !program.is_compiled_with(viewer, other.with(program.member(other).condition))
                        && count(program.member(other)) == count(declared)
                };
                if declared.condition != ConditionId::default() && viewer.id == ConditionId::default() {
                    possible.extend(program.members_named(program.owner(member), declared.name).filter(is_twin));
                }
                if declared.flags.has(Flags::ABSTRACT) && only.overload.owner != callee.holder {
                    possible.extend(self.equals_of(member, callee.holder).into_iter().filter(is_own));
                }
                Some(Origin::Method { member, is_virtual: callee.is_virtual && !declared.flags.has(Flags::STATIC) })
            }
            _ => {
                possible.extend(attempts.iter().map(|attempt| attempt.overload.member).filter(is_own));
                match unseen {
                    Unseen::Anything => Some(Origin::Unknown),
                    Unseen::Nothing if attempts.is_empty() => Some(Origin::Unknown),
                    _ => possible.is_empty().then_some(Origin::Elsewhere),
                }
            }
        };
        match sure {
            Some(sure) if possible.is_empty() => sure,
            _ => {
                self.choices.push(Choice { sure, possible });
                Origin::Choice(self.choices.len() as u32 - 1)
            }
        }
    }

    /// Whether the only overload that is seen to fit is the one, though the receiver may have others.
    fn is_sure(&self, only: &Attempt, unseen: Unseen) -> bool {
        match only.passed.last() {
            _ if unseen == Unseen::Nothing => true,
            Some(receiver) if only.tier > 0 => receiver.fit == Fit::Yes && !receiver.argument.ty.is_vague(),
            _ => true,
        }
    }
}
