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
    /// A library's method that is not described is called, and knows no type of the project.
    pub is_opaque: bool,
}

impl Inference<'_> {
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
        let unseen = if is_plain || callee.name == CONSTRUCTOR { Unseen::Nothing } else { self.unseen(callee.holder) };
        if attempts.is_empty() {
            // The code compiles. So unless an overload that is not described is meant, a type was misjudged here.
            let has_described = callee.overloads.iter().any(|it| program.is_library(it.member.file));
            misfits.retain(|misfit| is_library(misfit) || !has_described || unseen == Unseen::Nothing);
            attempts = misfits;
        }
        attempts.iter_mut().for_each(|attempt| self.complete(attempt, target, false));
        let is_far_fetched = fit == Fit::No && unseen != Unseen::Nothing && !attempts.iter().all(is_library);
        let ty = if is_far_fetched { Ty::UNKNOWN } else { self.result(callee, arguments, &attempts) };
        let origin = callee.delegate.unwrap_or_else(|| self.origin(callee, &attempts, unseen));
        let given = arguments
            .iter()
            .map(|argument| argument.ty)
            .chain([callee.holder])
            .chain(callee.type_arguments.iter().copied());
        let is_opaque =
            unseen == Unseen::Library && !self.rules.infers_from_target && self.unseen_result(given) == Ty::OPAQUE;
        Outcome {
            ty,
            origin,
            fit: if unseen == Unseen::Nothing { fit } else { fit.max(Fit::Maybe) },
            attempts,
            is_opaque,
        }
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
            [only] if is_own(&only.overload.member) && self.is_sure(callee, only, unseen) => {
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
                Some(Origin::Method { member, is_virtual: callee.is_virtual })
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
    fn is_sure(&self, callee: &Callee, only: &Attempt, unseen: Unseen) -> bool {
        match only.passed.last() {
            _ if unseen == Unseen::Nothing => true,
            Some(receiver) if only.tier > 0 => receiver.fit == Fit::Yes && !receiver.argument.ty.is_vague(),
            _ => only.fit() != Fit::No && !callee.overloads.iter().any(|it| self.program.is_library(it.member.file)),
        }
    }
}
