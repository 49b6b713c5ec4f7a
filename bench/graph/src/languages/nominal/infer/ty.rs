//! Types, each stored once, so that they are compared and copied as numbers.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::facts::{VariableId, Variance};
use super::super::program::ClassId;
use crate::languages::In;
use crate::source::Name;

/// A type that would nest deeper is unknown. Generic types can grow without end.
const MAX_NESTING: u8 = 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(u32);

/// A list of types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tys(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Unknown,
    /// Unknown, but none of the project's.
    Opaque,
    /// Whatever is expected of it.
    Free,
    Null,
    /// `?`, and each argument of a raw type.
    Any,
    /// The arguments of the classes around an inner class come first.
    Class(ClassId, Tys),
    /// A type that is neither declared nor described, by its simple name. It may be `is_own` all the same, if generated.
    Foreign {
        name: Name,
        arguments: Tys,
        is_own: bool,
    },
    Array(Ty),
    Variable(In<VariableId>),
    Wildcard(Variance, Ty),
    /// The items, and a `Label` or `Unknown` for each.
    Tuple(Tys, Tys),
    Label(Name),
}

impl Ty {
    pub const UNKNOWN: Self = Self(0);
    pub const OPAQUE: Self = Self(1);
    pub const FREE: Self = Self(2);
    pub const NULL: Self = Self(3);
    pub const ANY: Self = Self(4);

    pub fn is_vague(self) -> bool {
        self == Self::UNKNOWN || self == Self::OPAQUE
    }
}

impl Tys {
    pub const EMPTY: Self = Self(0);
}

/// What a type or any of its parts is.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub has_variables: bool,
    pub has_free: bool,
    pub has_vague: bool,
    /// A value of it may give one of the project's types.
    pub may_hold_own: bool,
    nesting: u8,
}

pub struct Types {
    shapes: Vec<(Shape, Contents)>,
    ids: FxHashMap<Shape, Ty>,
    lists: Vec<Rc<[Ty]>>,
    list_ids: FxHashMap<Rc<[Ty]>, Tys>,
    /// The library's classes come after the project's.
    own_classes: usize,
}

impl Types {
    pub fn new(own_classes: usize) -> Self {
        let (ids, list_ids) = Default::default();
        let mut types = Self { shapes: Vec::new(), ids, lists: vec![Rc::from([])], list_ids, own_classes };
        for shape in [Shape::Unknown, Shape::Opaque, Shape::Free, Shape::Null, Shape::Any] {
            types.add(shape);
        }
        types
    }

    pub fn add(&mut self, shape: Shape) -> Ty {
        if let Some(&known) = self.ids.get(&shape) {
            return known;
        }
        let mut contents = Contents {
            has_variables: matches!(shape, Shape::Variable(_)),
            has_free: shape == Shape::Free,
            has_vague: matches!(shape, Shape::Unknown | Shape::Opaque),
            may_hold_own: match shape {
                Shape::Class(class, _) => class.index() < self.own_classes,
                Shape::Foreign { is_own, .. } => is_own,
                _ => matches!(shape, Shape::Unknown | Shape::Variable(_)),
            },
            nesting: 0,
        };
        let parts = match &shape {
            Shape::Array(part) | Shape::Wildcard(_, part) => std::slice::from_ref(part),
            Shape::Class(_, parts) | Shape::Foreign { arguments: parts, .. } | Shape::Tuple(parts, _) => {
                &self.lists[parts.0 as usize]
            }
            _ => &[],
        };
        for part in parts.iter().map(|&part| self.contents(part)) {
            contents.has_variables |= part.has_variables;
            contents.has_free |= part.has_free;
            contents.has_vague |= part.has_vague;
            contents.may_hold_own |= part.may_hold_own;
            contents.nesting = contents.nesting.max(part.nesting + 1);
        }
        if contents.nesting > MAX_NESTING {
            return Ty::UNKNOWN;
        }
        self.shapes.push((shape, contents));
        *self.ids.entry(shape).or_insert(Ty(self.shapes.len() as u32 - 1))
    }

    pub fn class(&mut self, class: ClassId, arguments: &[Ty]) -> Ty {
        let arguments = self.list(arguments);
        self.add(Shape::Class(class, arguments))
    }

    pub fn list(&mut self, items: &[Ty]) -> Tys {
        if items.is_empty() {
            return Tys::EMPTY;
        }
        self.list_ids.get(items).copied().unwrap_or_else(|| {
            let (list, id) = (Rc::<[Ty]>::from(items), Tys(self.lists.len() as u32));
            self.lists.push(list.clone());
            self.list_ids.insert(list, id);
            id
        })
    }

    pub fn shape(&self, ty: Ty) -> Shape {
        self.shapes[ty.0 as usize].0
    }

    pub fn contents(&self, ty: Ty) -> Contents {
        self.shapes[ty.0 as usize].1
    }

    pub fn items(&self, list: Tys) -> Rc<[Ty]> {
        self.lists[list.0 as usize].clone()
    }

    pub fn class_of(&self, ty: Ty) -> Option<ClassId> {
        if let Shape::Class(class, _) = self.shape(ty) { Some(class) } else { None }
    }

    pub fn arguments(&self, ty: Ty) -> Rc<[Ty]> {
        self.items(match self.shape(ty) {
            Shape::Class(_, arguments) | Shape::Foreign { arguments, .. } | Shape::Tuple(arguments, _) => arguments,
            _ => Tys::EMPTY,
        })
    }

    /// `Unknown` if there is none.
    pub fn last_argument(&self, ty: Ty) -> Ty {
        self.arguments(ty).last().copied().unwrap_or(Ty::UNKNOWN)
    }

    pub fn with_arguments(&mut self, ty: Ty, arguments: &[Ty]) -> Ty {
        let arguments = self.list(arguments);
        self.add(match self.shape(ty) {
            Shape::Class(class, _) => Shape::Class(class, arguments),
            Shape::Foreign { name, is_own, .. } => Shape::Foreign { name, arguments, is_own },
            Shape::Tuple(_, labels) => Shape::Tuple(arguments, labels),
            shape => shape,
        })
    }

    /// Whether they are one class, or foreign namesakes, whatever their arguments.
    pub fn have_same_head(&self, a: Ty, b: Ty) -> bool {
        match (self.shape(a), self.shape(b)) {
            (Shape::Class(a, _), Shape::Class(b, _)) => a == b,
            (Shape::Foreign { name: a, .. }, Shape::Foreign { name: b, .. }) => a == b,
            (Shape::Tuple(a, _), Shape::Tuple(b, _)) => self.items(a).len() == self.items(b).len(),
            _ => false,
        }
    }
}
