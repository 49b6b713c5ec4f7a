//! Calls, creations and indexing.

use super::callees::Callee;
use super::choice::Outcome;
use super::overloads::Argument;
use super::*;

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

    pub(super) fn construct(
        &mut self,
        ty: Ty,
        is_diamond: bool,
        arguments: &[Argument],
        target: Option<Ty>,
    ) -> Outcome {
        let plain = |ty, origin| Outcome { ty, origin, fit: Fit::Yes, attempts: Vec::new(), is_opaque: false };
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
            (outcome.origin, outcome.fit) = (Origin::Elsewhere, outcome.fit.max(Fit::Maybe));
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
        Outcome { ty, origin: Origin::Elsewhere, fit: Fit::Yes, attempts: Vec::new(), is_opaque: false }
    }

    /// The result of a method that the language calls by its name.
    pub(super) fn invoke(&mut self, holder: Ty, name: Name, arguments: &[Argument]) -> Ty {
        let callee = Callee { is_of_value: true, ..self.member_callee(holder, name) };
        self.choose(&callee, arguments, false, None).ty
    }
}
