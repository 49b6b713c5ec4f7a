//! The meaning of each expression of a file.
//!
//! An expression is typed on its own first. What needs a target, as a lambda does, is then settled by the call or
//! the assignment around it. So a file is evaluated from its last expression backwards, each before its parts.

mod callees;
mod calls;
mod choice;
mod conversions;
mod expressions;
mod functions;
mod generics;
mod hierarchy;
mod members;
mod names;
mod overloads;
mod overrides;
mod ranking;
mod settling;
mod targets;
mod ty;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::conditions::ConditionId;
use super::facts::*;
use super::program::{ClassId, Holder, MemberRef, NamespaceId, Program, ROOT};
use super::rules::{Known, Rules};
use crate::languages::{Definition, FileId, Implementation, In, Target};
use crate::source::{EntryPoint, MAX_DEPTH, Name, SiteId};
use conversions::Fit;
use members::{Overload, Signature};
use ty::{Shape, Ty, Types, Tys};

/// How many steps a file may take: nested lambdas are typed once for each overload of each call around them.
const BASE_FUEL: usize = 20_000;
const FUEL_PER_EXPRESSION: usize = 200;

pub struct Inference<'p> {
    program: &'p Program<'p>,
    rules: &'static Rules,
    types: Types,
    object: Ty,

    // These are learnt once, for all files.
    classes: Vec<ClassFacts>,
    names: FxHashMap<In<ExprId>, Meaning>,
    bounds: FxHashMap<Ty, Rc<[Ty]>>,
    signatures: FxHashMap<MemberRef, Rc<Signature>>,
    overloads: FxHashMap<(ClassId, Name), Rc<[Overload]>>,

    // These are of the file at hand.
    file: FileId,
    /// Of the call or the assignment being typed.
    context: Context,
    slots: Vec<Slot>,
    /// The types of each lambda's parameters, as they are taken to be for now.
    bindings: Vec<Option<Tys>>,
    choices: Vec<Choice>,
    depth: usize,
    fuel: usize,
}

#[derive(Clone, Default)]
struct ClassFacts {
    this: Option<Ty>,
    bases: Option<Rc<[Ty]>>,
    ancestors: Option<Rc<[Ty]>>,
    abstract_method: Option<Option<Overload>>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    meaning: Option<Meaning>,
    /// It is a call whose arguments leave a type argument to its target.
    is_open: bool,
    /// The target for which it was last typed.
    target: Option<Ty>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Namespace(NamespaceId),
    Type(Ty),
    Value(Ty, Origin),
    /// Methods that are named and not called. Their target chooses among them.
    Methods(Origin),
}

/// What a value is read from, or what is called for it.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Unknown,
    /// No symbol of the project.
    Elsewhere,
    Field(MemberRef),
    Method {
        member: MemberRef,
        is_virtual: bool,
    },
    /// A constructor that nobody wrote.
    Class(ClassId),
    /// A position in `Inference::choices`.
    Choice(u32),
}

struct Choice {
    sure: Option<Origin>,
    possible: Vec<MemberRef>,
}

/// All that one file adds to the resolution.
#[derive(Default)]
pub struct Findings {
    pub targets: Vec<(SiteId, Target)>,
    pub implementations: Vec<Implementation>,
    pub subtypes: Vec<Implementation>,
    pub entries: Vec<(Definition, EntryPoint)>,
    pub implicit: Vec<Definition>,
    /// What is implicit if nothing else uses it.
    pub offered: Vec<Definition>,
}

impl Meaning {
    const UNKNOWN: Self = Self::Value(Ty::UNKNOWN, Origin::Unknown);

    fn plain(ty: Ty) -> Self {
        Self::Value(ty, Origin::Elsewhere)
    }
}

impl<'p> Inference<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut types = Types::new(program.classes.iter().take_while(|(_, class)| !class.is_library).count());
        Self {
            program,
            rules: program.rules,
            object: program.known(Known::Object).map_or(Ty::UNKNOWN, |object| types.class(object, &[])),
            types,
            classes: vec![ClassFacts::default(); program.classes.len()],
            names: FxHashMap::default(),
            bounds: FxHashMap::default(),
            signatures: FxHashMap::default(),
            overloads: FxHashMap::default(),
            file: 0,
            context: Context::default(),
            slots: Vec::new(),
            bindings: Vec::new(),
            choices: Vec::new(),
            depth: 0,
            fuel: 0,
        }
    }

    pub fn resolve(&mut self, file: FileId) -> Findings {
        let facts = self.program.facts(file);
        self.file = file;
        self.context = Context::default();
        self.slots.clear();
        self.slots.resize(facts.exprs.len(), Slot::default());
        self.bindings = vec![None; facts.lambdas.len()];
        self.choices.clear();
        self.fuel = BASE_FUEL + FUEL_PER_EXPRESSION * facts.exprs.len();
        for (id, expr) in facts.exprs.iter().rev() {
            if matches!(expr, Expr::Call { .. } | Expr::New { .. } | Expr::Index { .. } | Expr::Convert { .. }) {
                self.meaning(self.here(id));
            }
        }
        let mut findings = Findings { targets: self.targets(), ..Findings::default() };
        self.note_entries(&mut findings);
        facts.types.iter().for_each(|(id, _)| self.note_overrides(In { file, id }, &mut findings));
        findings
    }

    fn facts(&self) -> &'p Facts {
        self.program.facts(self.file)
    }

    fn here<T>(&self, id: T) -> In<T> {
        In { file: self.file, id }
    }

    fn viewer(&self) -> In<ConditionId> {
        self.here(self.context.condition)
    }

    fn current_class(&self) -> Option<ClassId> {
        self.context.ty.map(|ty| self.program.class_of(self.here(ty)))
    }

    fn within<T>(&mut self, context: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = work(self);
        self.context = outer;
        result
    }

    /// Does `work`, unless the recursion is too deep.
    fn guarded<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= 2 * MAX_DEPTH {
            self.program.project.cuts.note(self.file);
            return otherwise;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Whether the file may take another step.
    fn spend(&mut self) -> bool {
        if self.fuel == 1 {
            self.program.project.cuts.note(self.file);
        }
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// Of another file, only types are asked for.
    fn meaning(&mut self, at: In<ExprId>) -> Meaning {
        let expr = self.program.facts(at.file).exprs[at.id];
        if at.file == self.file {
            if let Some(known) = self.slots[at.id.index()].meaning {
                return known;
            }
            // An expression that depends on itself finds this.
            self.slots[at.id.index()].meaning = Some(Meaning::UNKNOWN);
            let found = self.guarded(Meaning::UNKNOWN, |this| this.evaluate(at, expr));
            *self.slots[at.id.index()].meaning.insert(found)
        } else if !matches!(expr, Expr::Name { .. } | Expr::Select { .. }) {
            self.guarded(Meaning::UNKNOWN, |this| this.evaluate(at, expr))
        } else if let Some(&known) = self.names.get(&at) {
            known
        } else {
            let found = self.guarded(Meaning::UNKNOWN, |this| this.evaluate(at, expr));
            self.names.insert(at, found);
            found
        }
    }

    /// The type that `at` names, or that of its value.
    fn ty(&mut self, at: In<ExprId>) -> Ty {
        match self.meaning(at) {
            // A value's name that nothing declares comes from a library, or from a base class of one.
            Meaning::Type(ty)
                if matches!(self.program.facts(at.file).exprs[at.id], Expr::Name { role: Role::Any, .. })
                    && matches!(self.types.shape(ty), Shape::Foreign { .. }) =>
            {
                self.unseen_result([ty])
            }
            Meaning::Type(ty) | Meaning::Value(ty, _) => ty,
            Meaning::Namespace(_) | Meaning::Methods(_) => Ty::UNKNOWN,
        }
    }

    fn value(&mut self, id: ExprId) -> Ty {
        self.ty(self.here(id))
    }

    fn tys(&mut self, at: In<List>) -> Vec<Ty> {
        self.program.facts(at.file).list(at.id).iter().map(|&item| self.ty(at.with(item))).collect()
    }

    /// What a member that is not described may give, if it is handed values of the types `given`.
    fn unseen_result(&self, given: impl IntoIterator<Item = Ty>) -> Ty {
        if given.into_iter().any(|ty| self.types.contents(ty).may_hold_own) { Ty::UNKNOWN } else { Ty::OPAQUE }
    }

    fn known(&mut self, known: Known, arguments: &[Ty]) -> Ty {
        self.program.known(known).map_or(Ty::UNKNOWN, |class| self.types.class(class, arguments))
    }

    fn as_known(&self, ty: Ty) -> Option<Known> {
        self.program.classes[self.types.class_of(ty)?].known
    }

    fn kind(&self, ty: Ty) -> Option<TypeKind> {
        Some(self.program.classes[self.types.class_of(ty)?].kind)
    }
}
