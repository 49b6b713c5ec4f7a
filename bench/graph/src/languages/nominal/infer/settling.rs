//! Hands to each expression what is expected of it, where that decides its meaning.

use super::choice::Outcome;
use super::overloads::Argument;
use super::*;

impl Inference<'_> {
    /// Whether the meaning of `id`, or of a part of it, depends on what is expected of it.
    pub(super) fn needs_target(&mut self, id: ExprId) -> bool {
        use Expr::*;
        let expr = self.facts().exprs[id];
        matches!(expr, Lambda(_) | Out(_) | Either(_) | Items(_) | Tuple(_) | Named(..))
            || expr.is_untyped_creation()
            || matches!(self.meaning(self.here(id)), Meaning::Methods(_))
            || self.slots[id.index()].is_open
    }

    /// Tells `id` what is expected of it in the end.
    pub(super) fn settle(&mut self, id: ExprId, target: Ty) {
        if !self.needs_target(id) {
            return;
        }
        let (facts, target) = (self.facts(), self.upper(target));
        self.guarded((), |this| match facts.exprs[id] {
            Expr::Lambda(lambda) => {
                let Some(function) = this.function(target) else {
                    let count = facts.list(facts.lambdas[lambda].parameters.unwrap_or_default()).len();
                    return this.bind(lambda, &vec![this.unseen_result([target]); count]);
                };
                this.bind(lambda, &function.parameters);
                let lambda = &facts.lambdas[lambda];
                let wanted = if lambda.is_async { this.types.last_argument(function.result) } else { function.result };
                facts.list(lambda.results).iter().for_each(|&result| this.settle(result, wanted));
            }
            Expr::Out(_) => this.slots[id.index()].meaning = Some(Meaning::plain(target)),
            Expr::Named(_, inner) => this.settle(inner, target),
            Expr::Either(branches) => facts.list(branches).iter().for_each(|&branch| this.settle(branch, target)),
            Expr::Items(items) => {
                let element = this.element(this.unwrap(target));
                facts.list(items).iter().for_each(|&item| this.settle(item, element));
            }
            Expr::Tuple(items) => {
                let wanted = this.types.arguments(this.unwrap(target));
                facts.list(items).iter().zip(&*wanted).for_each(|(&item, &wanted)| this.settle(item, wanted));
            }
            Expr::Call { .. } | Expr::New { .. } => _ = this.retarget(id, target),
            _ => {
                let origin = this.function(target).map(|function| this.choose_named(id, &function.parameters).0.origin);
                this.slots[id.index()].meaning = Some(Meaning::Methods(origin.unwrap_or(Origin::Unknown)));
            }
        });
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

    pub(super) fn settle_arguments(&mut self, arguments: &[Argument], outcome: &Outcome) {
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
            let first = wanted.first().copied().unwrap_or(if outcome.is_opaque && argument.is_function() {
                Ty::OPAQUE
            } else {
                Ty::UNKNOWN
            });
            let is_agreed =
                wanted.iter().all(|&other| other == first || (argument.is_function() && takes(other) == takes(first)));
            self.settle(argument.expr, if is_agreed { first } else { Ty::UNKNOWN });
        }
    }
}
