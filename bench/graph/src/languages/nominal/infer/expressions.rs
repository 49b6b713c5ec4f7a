//! The type of each kind of expression.

use super::overloads::Argument;
use super::*;

impl Inference<'_> {
    pub(super) fn evaluate(&mut self, at: In<ExprId>, expr: Expr) -> Meaning {
        let facts = self.program.facts(at.file);
        match expr {
            Expr::Unknown => Meaning::UNKNOWN,
            Expr::Name { name, arity, role, context } => self.look_up(at.with(context), name, arity, role),
            Expr::Select { of, name, arity, role } => self.select(at.with(of), name, arity, role),
            Expr::FirstKnown(first, second) => match self.meaning(at.with(first)) {
                Meaning::Type(ty) if self.kind(ty).is_some() => Meaning::Type(ty),
                _ => self.meaning(at.with(second)),
            },
            Expr::Root => Meaning::Namespace(ROOT),

            Expr::Known(known) => Meaning::Type(self.program.known(known).map_or(Ty::UNKNOWN, |class| self.raw(class))),
            Expr::Generic(of, arguments) => match self.meaning(at.with(of)) {
                Meaning::Type(ty) => Meaning::Type(self.apply(ty, at.with(arguments))),
                other => other,
            },
            Expr::Declared(id) => Meaning::Type(self.this_type(self.program.class_of(at.with(id)))),
            Expr::Variable(id) => Meaning::Type(self.variable(at.with(id))),
            Expr::Array(element) => {
                let element = self.ty(at.with(element));
                Meaning::Type(self.types.add(Shape::Array(element)))
            }
            Expr::Nullable(inner) => {
                let inner = self.ty(at.with(inner));
                Meaning::Type(self.nullable(inner))
            }
            Expr::Wildcard(_, bound) if bound == UNKNOWN => Meaning::Type(Ty::ANY),
            Expr::Wildcard(variance, bound) => {
                let bound = self.ty(at.with(bound));
                Meaning::Type(self.types.add(Shape::Wildcard(variance, bound)))
            }
            Expr::Tuple(items) => {
                let label = |item: &ExprId| match facts.exprs[*item] {
                    Expr::Named(name, _) => self.types.add(Shape::Label(name)),
                    _ => Ty::UNKNOWN,
                };
                let labels = Vec::from_iter(facts.list(items).iter().map(label));
                let items = self.tys(at.with(items));
                let shape = Shape::Tuple(self.types.list(&items), self.types.list(&labels));
                Meaning::plain(self.types.add(shape))
            }

            Expr::Value(of) | Expr::Named(_, of) | Expr::ByReference(of) => Meaning::plain(self.ty(at.with(of))),
            Expr::Null => Meaning::plain(Ty::NULL),
            Expr::Free | Expr::Items(_) => Meaning::plain(Ty::FREE),
            Expr::Integer(_) => Meaning::plain(self.known(Known::Int, &[])),
            Expr::Interpolated => Meaning::plain(self.known(Known::String, &[])),
            Expr::Super(of) => {
                let Meaning::Type(named) = self.meaning(at.with(of)) else { return Meaning::UNKNOWN };
                let is_default = !matches!(facts.exprs[of], Expr::Declared(_))
                    && self.kind(named).is_none_or(|kind| kind == TypeKind::Interface);
                if !is_default {
                    return Meaning::plain(self.superclass(named));
                }
                let own = self.current_class().map_or(named, |class| self.this_type(class));
                Meaning::plain(self.as_head(own, named).first().copied().unwrap_or(named))
            }
            _ if expr.is_untyped_creation() => Meaning::Value(Ty::FREE, Origin::Unknown),
            Expr::Call { .. } | Expr::New { .. } | Expr::Index { .. } => self.call(at.id, None),
            Expr::Convert { to, value, context } => {
                let to = self.value(to);
                self.within(facts.contexts[context], |this| this.settle(value, to));
                Meaning::plain(to)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                Meaning::plain(self.binary(operator, left, right))
            }
            Expr::Either(branches) => {
                Meaning::plain(self.narrow_branch(branches).unwrap_or_else(|| self.common_of(branches)))
            }
            Expr::Element(of) => self.derived(of, Self::element),
            Expr::Part(of, position) => self.derived(of, |this, ty| this.part(ty, position as usize)),
            Expr::Await(of) => self.derived(of, Self::awaited),
            Expr::Unwrap(of) => self.derived(of, |this, ty| this.unwrap(ty)),
            Expr::Label(subject, name) => match (self.value(subject), facts.exprs[name]) {
                (subject, Expr::Name { name, .. }) if self.kind(subject) == Some(TypeKind::Enum) => {
                    self.member_value(subject, name, 0).unwrap_or(Meaning::plain(subject))
                }
                (subject, _) => match self.meaning(at.with(name)) {
                    Meaning::Type(_) if subject == Ty::UNKNOWN => Meaning::UNKNOWN,
                    found => found,
                },
            },
            Expr::Lambda(_) => Meaning::plain(Ty::UNKNOWN),
            Expr::Parameter(lambda, position) => {
                let bound = self.bindings[lambda.index()].map(|list| self.types.items(list));
                Meaning::plain(bound.and_then(|it| it.get(position as usize).copied()).unwrap_or(Ty::UNKNOWN))
            }
            Expr::LocalFunction(_) | Expr::Reference(_) => Meaning::Methods(Origin::Unknown),
            Expr::Out(call) => {
                self.meaning(at.with(call));
                self.slots[at.id.index()].meaning.unwrap_or(Meaning::UNKNOWN)
            }
        }
    }

    fn derived(&mut self, of: ExprId, derive: impl FnOnce(&mut Self, Ty) -> Ty) -> Meaning {
        let of = self.value(of);
        let ty = derive(self, of);
        Meaning::plain(self.upper(ty))
    }

    /// `ty` with its own type arguments, which follow those of the classes around it.
    fn apply(&mut self, ty: Ty, written: In<List>) -> Ty {
        let written = Vec::from_iter(self.tys(written).into_iter().map(|argument| self.boxed(argument)));
        let mut arguments = self.types.arguments(ty).to_vec();
        match arguments.len().checked_sub(written.len()) {
            _ if self.kind(ty).is_none() && written.is_empty() => arguments = vec![Ty::UNKNOWN],
            _ if self.kind(ty).is_none() => arguments = written,
            _ if written.is_empty() => arguments.fill(Ty::UNKNOWN),
            Some(outer) => arguments[outer..].copy_from_slice(&written),
            None => {}
        }
        self.types.with_arguments(ty, &arguments)
    }

    pub(super) fn superclass(&mut self, ty: Ty) -> Ty {
        let Some(class) = self.types.class_of(ty) else { return Ty::UNKNOWN };
        let bases = self.bases(class);
        // Of a foreign base it is not known whether it is an interface, but only a class can stand first.
        let is_class = |base: &&Ty| self.kind(**base).is_some_and(|kind| kind != TypeKind::Interface);
        let foreign = bases.first().filter(|&&base| self.kind(base).is_none());
        bases.iter().find(is_class).or(foreign).copied().unwrap_or(self.object)
    }

    /// In Java, a constant takes the narrower type of the other branch if it fits that.
    fn narrow_branch(&mut self, branches: List) -> Option<Ty> {
        let facts = self.facts();
        let &[first, second] = facts.list(branches) else { return None };
        [(first, second), (second, first)].into_iter().find_map(|(constant, other)| {
            let Expr::Integer(value) = facts.exprs[constant] else { return None };
            let other = self.rules.erases_generics.then(|| self.value(other))?;
            let narrow = self.unboxed(other).filter(|&known| known < Known::Int)?;
            (if narrow == Known::Char { Known::UShort } else { narrow }).holds(value).then(|| self.known(narrow, &[]))
        })
    }

    pub(super) fn common_of(&mut self, list: List) -> Ty {
        self.tys(self.here(list)).into_iter().fold(Ty::FREE, |known, next| self.common(known, next))
    }

    pub(super) fn element(&mut self, ty: Ty) -> Ty {
        if let Shape::Array(element) = self.types.shape(self.upper(ty)) {
            return element;
        }
        for known in [Known::Iterable, Known::AsyncIterable] {
            let head = self.known(known, &[]);
            if let Some(&view) = self.as_head(ty, head).first() {
                return self.types.last_argument(view);
            }
        }
        if self.is_span(ty) {
            return self.types.last_argument(ty);
        }
        let enumerator = self.invoke(ty, Name::of("GetEnumerator"), &[]);
        match self.member_value(enumerator, Name::of("Current"), 0) {
            Some(Meaning::Value(current, _)) => current,
            _ => self.unseen_result([enumerator]),
        }
    }

    fn awaited(&mut self, ty: Ty) -> Ty {
        let awaiter = self.invoke(ty, Name::of("GetAwaiter"), &[]);
        self.invoke(awaiter, Name::of("GetResult"), &[])
    }

    /// What a pattern finds at `position`: in a tuple, through `Deconstruct`, or as a record's component.
    fn part(&mut self, ty: Ty, position: usize) -> Ty {
        let ty = self.unwrap(ty);
        if matches!(self.types.shape(ty), Shape::Tuple(..)) {
            return self.types.arguments(ty).get(position).copied().unwrap_or(Ty::UNKNOWN);
        }
        let program = self.program;
        let mut sources = self.methods(ty, Name::of("Deconstruct"));
        let is_primary = |it: &Overload| {
            let member = program.member(it.member);
            member.symbol == program.declaration(it.member.with(member.owner)).symbol
        };
        let constructors = self.methods(ty, CONSTRUCTOR);
        sources.extend(constructors.iter().filter(|it| constructors.len() == 1 || is_primary(it)).copied());
        let found = sources.into_iter().find_map(|source| {
            let declared = *self.signature(source.member).parameters.get(position)?;
            Some(self.as_member_of(source.owner, declared))
        });
        found.unwrap_or_else(|| self.unseen_result([ty]))
    }

    fn binary(&mut self, operator: u8, left: Ty, right: Ty) -> Ty {
        let is_lifted = [left, right].iter().any(|&ty| self.as_known(ty) == Some(Known::Nullable));
        let (left, right) = (self.unwrap(left), self.unwrap(right));
        if let Some(string) = [left, right].into_iter().find(|&ty| self.as_known(ty) == Some(Known::String)) {
            return string;
        }
        let ty = match (self.unboxed(left), self.unboxed(right)) {
            (Some(Known::Bool), _) | (_, Some(Known::Bool)) => self.known(Known::Bool, &[]),
            (Some(shifted), _) if matches!(operator, b'<' | b'>') => self.known(shifted.max(Known::Int), &[]),
            (Some(left), Some(right)) => self.known(left.max(right).max(Known::Int), &[]),
            (Some(Known::Double), _) | (_, Some(Known::Double)) if operator != b'+' && self.rules.erases_generics => {
                self.known(Known::Double, &[])
            }
            _ if self.rules.erases_generics => Ty::OPAQUE,
            _ if matches!(self.kind(left), Some(TypeKind::Enum | TypeKind::Delegate)) => left,
            _ if self.kind(right) == Some(TypeKind::Enum) => right,
            _ => {
                let name = Name::new(char::from(operator).encode_utf8(&mut [0; 4]));
                let holder = if self.methods(left, name).is_empty() { right } else { left };
                if self.methods(holder, name).is_empty() {
                    return self.unseen_result([left, right]);
                }
                self.invoke(holder, name, &[left, right].map(Argument::of_type))
            }
        };
        if is_lifted { self.nullable(ty) } else { ty }
    }
}
