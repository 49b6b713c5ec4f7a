//! The types met in one function body, and their unification.

use crate::languages::rust::modules::ItemRef;
use crate::source::Name;

/// The steps that one expression may take. It bounds every recursion over types, cyclic ones included.
const FUEL: u32 = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ty(u32);

/// It unifies with any type, and teaches nothing.
pub const UNKNOWN: Ty = Ty(0);

/// A type without its arguments. A bound is a type too, headed by its trait.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Head {
    Unknown,
    /// Not yet inferred.
    Variable,
    Item(ItemRef),
    /// A primitive, or a foreign type or trait of which we know only the name.
    Foreign(Name),
    /// A generic parameter, seen from inside its item.
    Parameter(Name),
    /// An associated type of its argument, which is generic.
    Projection(Name),
    Shared,
    Unique,
    Tuple,
    Slice,
    Array,
    /// The inputs, then the output.
    Function,
    Future,
    /// What pin-project's `project` gives: a borrow of each field of its argument.
    PinProjection,
    /// Any type that meets the bounds in its arguments.
    Bounded,
    /// The argument `Name = T` of a bound.
    Associated(Name),
}

#[derive(Clone, Copy)]
enum Slot {
    Type { head: Head, start: u32, len: u32 },
    Link(Ty),
}

pub struct Table {
    slots: Vec<Slot>,
    arguments: Vec<Ty>,
    /// The variables that have been linked, so that a trial can be undone.
    trail: Vec<Ty>,
    fuel: u32,
}

impl Default for Table {
    fn default() -> Self {
        let slots = vec![Slot::Type { head: Head::Unknown, start: 0, len: 0 }];
        Self { slots, arguments: Vec::new(), trail: Vec::new(), fuel: FUEL }
    }
}

impl Table {
    pub fn clear(&mut self) {
        self.slots.truncate(1);
        self.arguments.clear();
        self.trail.clear();
        self.refuel();
    }

    pub fn refuel(&mut self) {
        self.fuel = FUEL;
    }

    /// Takes a step, unless there have been too many.
    pub fn step(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    pub fn make(&mut self, head: Head, arguments: &[Ty]) -> Ty {
        self.slots.push(Slot::Type { head, start: self.arguments.len() as u32, len: arguments.len() as u32 });
        self.arguments.extend(arguments);
        Ty(self.slots.len() as u32 - 1)
    }

    /// A type whose arguments are still to be [`set`](Self::set).
    pub fn reserve(&mut self, head: Head, arity: usize) -> Ty {
        self.slots.push(Slot::Type { head, start: self.arguments.len() as u32, len: arity as u32 });
        self.arguments.resize(self.arguments.len() + arity, UNKNOWN);
        Ty(self.slots.len() as u32 - 1)
    }

    pub fn set(&mut self, ty: Ty, position: usize, argument: Ty) {
        let (_, _, start, _) = self.follow(ty);
        self.arguments[start + position] = argument;
    }

    pub fn variable(&mut self) -> Ty {
        self.make(Head::Variable, &[])
    }

    fn follow(&self, mut ty: Ty) -> (Ty, Head, usize, usize) {
        loop {
            match self.slots[ty.0 as usize] {
                Slot::Link(next) => ty = next,
                Slot::Type { head, start, len } => return (ty, head, start as usize, len as usize),
            }
        }
    }

    pub fn head(&self, ty: Ty) -> Head {
        self.follow(ty).1
    }

    pub fn arguments(&self, ty: Ty) -> &[Ty] {
        let (_, _, start, len) = self.follow(ty);
        &self.arguments[start..start + len]
    }

    pub fn arity(&self, ty: Ty) -> usize {
        self.follow(ty).3
    }

    pub fn argument(&self, ty: Ty, position: usize) -> Ty {
        self.arguments(ty).get(position).copied().unwrap_or(UNKNOWN)
    }

    pub fn is_known(&self, ty: Ty) -> bool {
        !matches!(self.head(ty), Head::Unknown | Head::Variable)
    }

    /// What a reference points to.
    pub fn referent(&self, ty: Ty) -> Option<Ty> {
        matches!(self.head(ty), Head::Shared | Head::Unique).then(|| self.argument(ty, 0))
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets all that was inferred since `mark`.
    pub fn undo(&mut self, mark: usize) {
        for variable in self.trail.drain(mark..) {
            self.slots[variable.0 as usize] = Slot::Type { head: Head::Variable, start: 0, len: 0 };
        }
    }

    /// Makes the two equal as far as they can be, and says whether they are.
    pub fn unify(&mut self, left: Ty, right: Ty) -> bool {
        let ((left, left_head, _, arity), (right, right_head, _, right_arity)) =
            (self.follow(left), self.follow(right));
        match (left_head, right_head) {
            _ if left == right || !self.step() => true,
            (Head::Unknown, _) | (_, Head::Unknown) => true,
            (Head::Variable, _) => self.link(left, right),
            (_, Head::Variable) => self.link(right, left),
            _ if left_head != right_head => false,
            (Head::Tuple | Head::Function, _) if arity != right_arity => false,
            // `dyn A + Send` has the methods of `dyn A`.
            (Head::Bounded, _) => self.unify(self.argument(left, 0), self.argument(right, 0)),
            _ => (0..arity.min(right_arity)).all(|at| self.unify(self.argument(left, at), self.argument(right, at))),
        }
    }

    /// Unifies the two, or leaves them as they were.
    pub fn try_unify(&mut self, left: Ty, right: Ty) -> bool {
        let mark = self.mark();
        let is_equal = self.unify(left, right);
        if !is_equal {
            self.undo(mark);
        }
        is_equal
    }

    fn link(&mut self, variable: Ty, ty: Ty) -> bool {
        self.slots[variable.0 as usize] = Slot::Link(ty);
        self.trail.push(variable);
        true
    }
}
