//! What is known about a value.

use std::rc::Rc;

use crate::languages::FileId;
use crate::languages::python::facts::{Class, Expr, Function};
use crate::languages::python::modules::ModuleId;
use crate::source::{Id, Name};

/// Something in the facts of some file.
pub type At<T> = (FileId, Id<T>);

/// A union of more types than this says nothing useful.
const MAX_ALTERNATIVES: usize = 24;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Unknown,
    /// `None`, or no value at all. It has no members, so unions leave it out.
    Nothing,
    /// A string, number or truth value.
    Plain,
    /// A module, class or function of the standard library, by its last name.
    Standard(Name),
    /// The same of any other library.
    Library(Name),
    /// An instance of a library's class.
    Opaque,
    Module(ModuleId),
    Class(Object),
    Instance(Object),
    /// With what it was looked up on, if it is a method.
    Function(At<Function>, Option<Rc<Type>>),
    /// The second, with its members looked up after the first.
    Super(At<Class>, Object),
    Container(Shape, Rc<[Type]>),
    /// A member of a library's object, which tells more once it is called.
    Method(Rc<Type>, Name),
    /// An annotation such as `list[int]`, with the type that it stands for.
    Form(Rc<Type>),
    /// A type variable, by the expression that made it.
    Variable(At<Expr>),
    Union(Rc<[Type]>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Object {
    pub class: At<Class>,
    pub arguments: Option<Rc<[Type]>>,
    pub fit: Fit,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fit {
    /// This very class, called by its name.
    Exact,
    /// This class or a subclass.
    Derived,
    /// The class of `self`, which a caller may know better.
    This,
}

/// The library types whose contents are followed, each with its arguments.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// The element.
    Sequence,
    /// The key and the value.
    Mapping,
    /// Each item.
    Tuple,
    /// What a queue or context variable holds.
    Holder,
    /// The result.
    Awaitable,
    /// What `with` binds.
    Context,
    /// The result.
    Callable,
    /// The model whose objects a database query gives.
    Query,
}

impl Object {
    pub fn new(class: At<Class>, fit: Fit) -> Self {
        Self { class, arguments: None, fit }
    }

    pub fn arguments(&self) -> &[Type] {
        self.arguments.as_deref().unwrap_or_default()
    }

    /// The same, allowing for subclasses.
    pub fn loosened(&self) -> Self {
        Self { fit: if self.fit == Fit::Exact { Fit::Derived } else { self.fit }, ..self.clone() }
    }
}

impl Shape {
    pub fn of<const N: usize>(self, arguments: [Type; N]) -> Type {
        Type::Container(self, arguments.into())
    }
}

impl Type {
    pub fn alternatives(&self) -> &[Type] {
        match self {
            Self::Union(all) => all,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (a, b) if b.alternatives().iter().all(|one| a.alternatives().contains(one)) => a,
            (a, b) => {
                let added = b.alternatives().iter().filter(|one| !a.alternatives().contains(one));
                let all: Rc<[_]> = a.alternatives().iter().chain(added).cloned().collect();
                if all.len() > MAX_ALTERNATIVES { Self::Unknown } else { Self::Union(all) }
            }
        }
    }

    /// For a library's method that exists under one name both with and without `async`.
    pub fn or_awaitable(self) -> Self {
        self.clone().or(Shape::Awaitable.of([self]))
    }

    pub fn any_of(types: impl IntoIterator<Item = Self>) -> Self {
        types.into_iter().fold(Self::Nothing, Self::or)
    }

    /// The union of what `change` makes of each alternative.
    pub fn map(&self, change: impl FnMut(&Self) -> Self) -> Self {
        Self::any_of(self.alternatives().iter().map(change))
    }

    /// The types written inside this one.
    pub fn parts(&self) -> &[Type] {
        match self {
            Self::Class(object) | Self::Instance(object) | Self::Super(_, object) => object.arguments(),
            Self::Container(_, parts) | Self::Union(parts) => parts,
            Self::Function(_, Some(part)) | Self::Method(part, _) | Self::Form(part) => std::slice::from_ref(part),
            _ => &[],
        }
    }

    pub fn part(&self, index: usize) -> Self {
        self.parts().get(index).cloned().unwrap_or(Self::Unknown)
    }

    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    /// Adds the type variables in this type to `found`, in the order of their first use.
    pub fn variables(&self, found: &mut Vec<At<Expr>>) {
        match self {
            Self::Variable(variable) if !found.contains(variable) => found.push(*variable),
            _ => self.parts().iter().for_each(|part| part.variables(found)),
        }
    }

    /// Whether a [`Substitution`] could change it.
    pub fn is_open(&self) -> bool {
        match self {
            Self::Variable(_) => true,
            Self::Class(object) | Self::Instance(object) if object.fit == Fit::This => true,
            _ => self.parts().iter().any(Self::is_open),
        }
    }

    /// The class of this value.
    pub fn class(&self) -> Self {
        self.map(|one| match one {
            Self::Instance(object) => Self::Class(object.loosened()),
            Self::Unknown | Self::Nothing => one.clone(),
            _ => Self::Form(one.clone().into()),
        })
    }
}

/// What `self` and the type variables stand for at one use.
#[derive(Default)]
pub struct Substitution {
    pub this: Option<Object>,
    pub variables: Vec<(At<Expr>, Type)>,
}

impl Substitution {
    pub fn get(&self, variable: At<Expr>) -> Option<&Type> {
        self.variables.iter().find(|entry| entry.0 == variable).map(|entry| &entry.1)
    }

    pub fn apply(&self, to: &Type) -> Type {
        if !to.is_open() {
            return to.clone();
        }
        let all = |parts: &[Type]| parts.iter().map(|part| self.apply(part)).collect();
        let object = |object: &Object| match &self.this {
            Some(this) if object.fit == Fit::This => this.loosened(),
            _ => Object { arguments: object.arguments.as_deref().map(all), ..object.clone() },
        };
        to.map(|one| match one {
            Type::Variable(variable) => self.get(*variable).unwrap_or(one).clone(),
            Type::Class(class) => Type::Class(object(class)),
            Type::Instance(instance) => Type::Instance(object(instance)),
            Type::Container(shape, parts) => Type::Container(*shape, all(parts)),
            Type::Function(function, Some(receiver)) => Type::Function(*function, Some(self.apply(receiver).into())),
            Type::Form(meant) => Type::Form(self.apply(meant).into()),
            _ => one.clone(),
        })
    }
}
