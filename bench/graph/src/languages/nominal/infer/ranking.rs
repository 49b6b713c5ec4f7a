//! Picks among the overloads that fit.

use std::cmp::Ordering;

use super::overloads::{Argument, Attempt, Form, Passed};
use super::*;

/// How one parameter compares with another as the target of an argument.
#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Better,
    Equal,
    Worse,
    Neither,
    Unknown,
}

impl Inference<'_> {
    /// Drops each attempt that another certainly beats. More than one is left if the choice hangs on an unknown type.
    pub(super) fn keep_best(&mut self, attempts: &mut Vec<Attempt>) {
        let mut is_beaten = vec![false; attempts.len()];
        for (at, attempt) in attempts.iter().enumerate() {
            let mut rivals = attempts.iter().enumerate().filter(|&(other, _)| other != at && !is_beaten[other]);
            is_beaten[at] = rivals.any(|(_, rival)| self.spend() && self.beats(rival, attempt));
        }
        let mut is_beaten = is_beaten.into_iter();
        attempts.retain(|_| is_beaten.next() != Some(true));
    }

    /// Whether `own` is chosen in any case in which `other` fits.
    fn beats(&mut self, own: &Attempt, other: &Attempt) -> bool {
        let (ours, theirs) = (self.compared_types(own), self.compared_types(other));
        for (at, passed) in own.passed.iter().enumerate().filter(|(_, passed)| passed.fit != Fit::Yes) {
            let is_implied = theirs.get(at).is_some_and(|&theirs| {
                theirs == ours[at] || (!passed.argument.is_function() && self.is_subtype(theirs, ours[at]) == Fit::Yes)
            });
            if !is_implied {
                return false;
            }
        }
        if own.keeps_bounds < other.keeps_bounds {
            return false;
        }
        if let Some(is_first) = self.precedes(own, other) {
            return is_first;
        }

        let mut is_better = false;
        for ((passed, &ours), &theirs) in own.passed.iter().zip(&ours).zip(&theirs) {
            match self.rank(*passed, ours, theirs) {
                Rank::Better => is_better = true,
                Rank::Equal => {}
                Rank::Neither if self.rules.prefers_derived => {}
                Rank::Worse | Rank::Neither | Rank::Unknown => return false,
            }
        }
        is_better || self.wins_tie(own, other)
    }

    /// Whether `own` is tried before `other` whatever their parameters, or after it.
    fn precedes(&mut self, own: &Attempt, other: &Attempt) -> Option<bool> {
        if own.tier != other.tier {
            return Some(own.tier < other.tier);
        }
        if !self.rules.prefers_derived {
            let [own, other] = [own, other].map(|it| if it.is_expanded { 2 } else { u8::from(it.needs_boxing) });
            return (own != other).then_some(own < other);
        }
        let (ours, theirs) = (own.overload.introduced_by, other.overload.introduced_by);
        if ours == theirs {
            let [own, other] = [own, other].map(|it| self.program.member(it.overload.member).priority);
            return (own != other).then_some(own > other);
        } else if own.tier > 0 {
            return None;
        }
        let is_below = self.derives(ours, theirs);
        (is_below || self.derives(theirs, ours)).then_some(is_below)
    }

    /// Java compares the parameters as they are declared, and C# with their type arguments.
    fn compared_types(&mut self, attempt: &Attempt) -> Vec<Ty> {
        let variables = &attempt.solver.variables;
        let arguments =
            if self.rules.erases_generics { vec![Ty::ANY; variables.len()] } else { attempt.solver.solution() };
        let compared = attempt.passed.iter().map(|passed| {
            let ty = self.substitute(passed.parameter, variables, &arguments);
            self.upper(ty)
        });
        compared.collect()
    }

    fn rank(&mut self, passed: Passed, ours: Ty, theirs: Ty) -> Rank {
        let given = passed.argument.ty;
        if ours == theirs || self.is_same(ours, theirs) == Fit::Yes {
            return Rank::Equal;
        }
        if passed.argument.is_function()
            && let (Some(ours), Some(theirs)) = (self.function(ours), self.function(theirs))
        {
            let [is_ours_void, is_theirs_void] =
                [ours.result, theirs.result].map(|result| self.as_known(result) == Some(Known::Void));
            return match is_ours_void.cmp(&is_theirs_void) {
                Ordering::Less => Rank::Better,
                Ordering::Greater => Rank::Worse,
                Ordering::Equal => self.rank(
                    Passed { argument: Argument::of_type(passed.result), ..passed },
                    ours.result,
                    theirs.result,
                ),
            };
        }
        if passed.argument.is_function() && theirs == Ty::UNKNOWN && self.function(ours).is_some() {
            // The other is a type parameter, which takes the function's own type at best.
            return Rank::Better;
        }
        if given != Ty::FREE && !self.rules.erases_generics {
            // A type parameter that is inferred from an unknown argument has that argument's very type.
            let is_exact = |this: &mut Self, ty: Ty| if ty == given { Fit::Yes } else { this.is_same(given, ty) };
            match (is_exact(self, ours), is_exact(self, theirs)) {
                (Fit::Yes, Fit::Maybe) => return Rank::Unknown,
                (Fit::Yes, _) => return Rank::Better,
                (_, Fit::Yes) => return Rank::Worse,
                _ => {}
            }
        }
        let is_span = |ty| self.as_known(ty) == Some(Known::ReadOnlySpan);
        if matches!(passed.argument.form, Form::Items(_)) && is_span(ours) != is_span(theirs) {
            return if is_span(ours) { Rank::Better } else { Rank::Worse };
        }
        match (self.converts(ours, theirs), self.converts(theirs, ours)) {
            (Fit::Yes, Fit::Yes) => Rank::Equal,
            (Fit::Yes, _) => Rank::Better,
            (_, Fit::Yes) => Rank::Worse,
            // No type that an argument fits lies below the argument's own.
            _ if self.types.have_same_head(given, ours) && !self.types.have_same_head(given, theirs) => Rank::Better,
            (Fit::No, Fit::No) => {
                match [ours, theirs].map(|ty| self.as_known(self.unwrap(ty)).filter(|it| it.is_number())) {
                    [Some(ours), Some(theirs)] if ours.is_unsigned() != theirs.is_unsigned() => {
                        if theirs.is_unsigned() { Rank::Better } else { Rank::Worse }
                    }
                    _ => Rank::Neither,
                }
            }
            _ => Rank::Unknown,
        }
    }

    /// For two methods that take the arguments equally well.
    fn wins_tie(&mut self, own: &Attempt, other: &Attempt) -> bool {
        let members = [own, other].map(|attempt| self.program.member(attempt.overload.member));
        if own.is_expanded && other.is_expanded && self.rules.erases_generics {
            let [ours, theirs] = [own, other].map(|it| {
                let last = it.signature.parameters.last().copied().unwrap_or(Ty::UNKNOWN);
                let element = self.element(last);
                self.erase(element)
            });
            if ours != theirs {
                return self.converts(ours, theirs) == Fit::Yes;
            }
        }
        let [ours, theirs] = [(own, members[0]), (other, members[1])].map(|(attempt, member)| {
            let written = attempt.signature.parameters.iter().map(|&parameter| self.concreteness(parameter));
            let gathers_span = attempt.is_expanded
                && attempt
                    .signature
                    .parameters
                    .last()
                    .is_some_and(|&it| self.as_known(it) == Some(Known::ReadOnlySpan));
            (
                (attempt.signature.variables.is_empty(), !attempt.is_expanded),
                if attempt.is_expanded { attempt.signature.parameters.len() } else { 0 },
                (!attempt.needs_defaults, gathers_span),
                if attempt.needs_defaults { 0 } else { written.sum::<usize>() },
                // The part of a partial method that has the body.
                !member.flags.has(Flags::ABSTRACT),
            )
        });
        // Which of the library's overloads is taken matters only for the result.
        let [is_ours_library, is_theirs_library] =
            [own, other].map(|it| self.program.is_library(it.overload.member.file));
        ours > theirs
            || (ours == theirs && is_ours_library && is_theirs_library && own.overload.member < other.overload.member)
    }

    /// How much of a type is no type parameter.
    fn concreteness(&self, ty: Ty) -> usize {
        match self.types.shape(ty) {
            Shape::Variable(_) | Shape::Any => 0,
            Shape::Wildcard(_, inner) => self.concreteness(inner),
            Shape::Array(element) => 1 + self.concreteness(element),
            _ => 1 + self.types.arguments(ty).iter().map(|&it| self.concreteness(it)).sum::<usize>(),
        }
    }
}
