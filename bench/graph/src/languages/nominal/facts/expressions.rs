//! Expressions, among which are types.

use super::*;
use crate::languages::nominal::Known;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// `arity` counts the type arguments, where that is part of a type's name.
    Name {
        name: Name,
        arity: u8,
        role: Role,
        context: ContextId,
    },
    Select {
        of: ExprId,
        name: Name,
        arity: u8,
        role: Role,
    },
    /// The first, unless it names nothing that is known.
    FirstKnown(ExprId, ExprId),
    /// What `global::` stands for.
    Root,

    Known(Known),
    /// No arguments stand for `<>`.
    Generic(ExprId, List),
    Declared(TypeId),
    Variable(VariableId),
    Array(ExprId),
    Nullable(ExprId),
    Wildcard(Variance, ExprId),
    /// A tuple, its type, or an anonymous object. Its items may be `Named`.
    Tuple(List),

    /// A value of this type, or of the type of this value.
    Value(ExprId),
    Null,
    /// It takes any type, as `default` and `throw` do.
    Free,
    /// A constant `int`, where that fits narrower types too.
    Integer(u32),
    Interpolated,
    /// `super` or `base`, within the type given.
    Super(ExprId),
    Call {
        callee: ExprId,
        arguments: List,
        context: ContextId,
    },
    New {
        ty: ExprId,
        arguments: List,
        context: ContextId,
    },
    Index {
        of: ExprId,
        arguments: List,
        context: ContextId,
    },
    /// `value` is cast, assigned or returned to something of the type of `to`.
    Convert {
        to: ExprId,
        value: ExprId,
        context: ContextId,
    },
    /// An operator goes by its first character.
    Binary(u8, ExprId, ExprId),
    /// The branches of a conditional or a switch.
    Either(List),
    /// The items of a collection whose type is not written.
    Items(List),
    /// What a loop over it yields.
    Element(ExprId),
    /// One of the values that a pattern takes out of it.
    Part(ExprId, u32),
    Await(ExprId),
    /// The value where it is not null.
    Unwrap(ExprId),
    /// A case's name: a constant of the enum that is switched on, or else the second.
    Label(ExprId, ExprId),
    Lambda(LambdaId),
    Parameter(LambdaId, u32),
    LocalFunction(MemberId),
    /// `Type::name` or `value::name`, as a selection.
    Reference(ExprId),

    Named(Name, ExprId),
    ByReference(ExprId),
    /// `out var`, in this call.
    Out(ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// Only a type or a namespace can stand here.
    Type,
    Any,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Variance {
    #[default]
    None,
    /// `out T` or `? extends T`
    Out,
    /// `in T` or `? super T`
    In,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Lambda {
    /// The written types, or `UNKNOWN`. Without a list it takes any parameters.
    pub parameters: Option<List>,
    pub results: List,
    pub returns: Returns,
    pub is_async: bool,
    /// The expressions of its body, from the first to before the second.
    pub body: (ExprId, ExprId),
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Returns {
    Value,
    Nothing,
    /// Its body is an expression that may stand as a statement, or never ends.
    #[default]
    Either,
}

impl Expr {
    /// Whether it is `new(..)`, which makes what is expected of it.
    pub fn is_untyped_creation(self) -> bool {
        matches!(self, Self::New { ty, .. } if ty == UNKNOWN)
    }
}
