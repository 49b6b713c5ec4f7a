//! What one file declares and computes, in the form to which both grammars are lowered.
//!
//! Types are expressions too. A local name is replaced by what it holds, so no scope within a body is stored.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

use super::conditions::{Condition, ConditionId};
use super::rules::Known;
use crate::source::{Arena, Id, Name, SiteId, SymbolId};

pub type ExprId = Id<Expr>;
pub type TypeId = Id<TypeDeclaration>;
pub type MemberId = Id<Member>;
pub type VariableId = Id<Variable>;
pub type LambdaId = Id<Lambda>;
pub type LevelId = Id<Level>;
pub type ContextId = Id<Context>;

/// The first expression of each file. It also stands where nothing is written.
pub const UNKNOWN: ExprId = Id::at(0);
/// The level of the file itself.
pub const TOP: LevelId = Id::at(0);

// The members that have no name of their own.
pub const CONSTRUCTOR: Name = Name::of("<new>");
pub const INDEXER: Name = Name::of("<index>");
pub const CONVERSION: Name = Name::of("<implicit>");
pub const INVOKE: Name = Name::of("Invoke");

#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    /// Each after its parts.
    pub exprs: Arena<Expr>,
    /// Each list follows its length.
    lists: Vec<ExprId>,
    /// Each after the one around it.
    pub types: Arena<TypeDeclaration>,
    pub members: Arena<Member>,
    pub variables: Arena<Variable>,
    pub lambdas: Arena<Lambda>,
    pub levels: Arena<Level>,
    pub imports: Vec<Import>,
    pub contexts: Arena<Context>,
    pub conditions: Arena<Condition>,
    /// What `#define` and `#undef` say.
    pub defines: Vec<(Name, bool)>,
    pub routes: Vec<Route>,
    /// The references that register a method for a route.
    pub handlers: Vec<(SiteId, Box<str>)>,
    /// The expression of each site.
    pub uses: Vec<ExprId>,
}

/// The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List(u32);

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
    Integer(u32),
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

/// Where a name is written, as far as that decides what it means.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Context {
    pub ty: Option<TypeId>,
    pub level: LevelId,
    pub condition: ConditionId,
    /// The imports of one level do not see each other.
    pub is_import: bool,
}

/// The text that lies in one namespace, with imports of its own.
#[derive(Default, Serialize, Deserialize)]
pub struct Level {
    pub outer: Option<LevelId>,
    /// From the namespace of the outer level.
    pub path: Box<[Name]>,
}

#[derive(Serialize, Deserialize)]
pub struct Import {
    pub kind: ImportKind,
    pub target: ExprId,
    pub level: LevelId,
    pub condition: ConditionId,
    /// It holds in all files of the unit.
    pub is_global: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ImportKind {
    /// The target, under this name.
    As(Name),
    /// The target's static members of this name.
    Member(Name),
    All,
}

#[derive(Default, Serialize, Deserialize)]
pub struct TypeDeclaration {
    pub name: Name,
    pub arity: u8,
    pub kind: TypeKind,
    pub flags: Flags,
    pub symbol: Option<SymbolId>,
    /// Of the text around it.
    pub context: Context,
    pub variables: List,
    pub bases: List,
    /// Ordered by name.
    pub members: Vec<MemberId>,
    /// What the paths of its routes start with.
    pub route: Option<Box<str>>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum TypeKind {
    #[default]
    Class,
    Interface,
    Struct,
    Enum,
    Delegate,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Member {
    pub name: Name,
    pub flags: Flags,
    pub owner: TypeId,
    pub symbol: Option<SymbolId>,
    pub condition: ConditionId,
    /// Of its value or its result.
    pub ty: ExprId,
    /// The only interface through which it can be reached, if any.
    pub interface: ExprId,
    pub variables: List,
    /// A field, property or event has none.
    pub parameters: Option<Box<[Parameter]>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Name,
    pub ty: ExprId,
    pub is_optional: bool,
    pub is_by_reference: bool,
}

/// A type parameter.
#[derive(Default, Serialize, Deserialize)]
pub struct Variable {
    pub bounds: List,
    pub variance: Variance,
    /// It stands for no value type.
    pub is_reference: bool,
    /// Its type and its position there, unless it is a method's.
    pub owner: Option<(TypeId, u32)>,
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

#[derive(Serialize, Deserialize)]
pub struct Route {
    pub method: SymbolId,
    pub owner: TypeId,
    /// Empty for any.
    pub verb: Box<str>,
    pub path: Box<str>,
    /// Its type's prefix does not apply.
    pub is_absolute: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Flags(u16);

impl Expr {
    /// Whether it is `new(..)`, which makes what is expected of it.
    pub fn is_untyped_creation(self) -> bool {
        matches!(self, Self::New { ty, .. } if ty == UNKNOWN)
    }
}

impl Flags {
    pub const NONE: Self = Self(0);
    pub const STATIC: Self = Self(1);
    pub const PRIVATE: Self = Self(1 << 1);
    pub const PROTECTED: Self = Self(1 << 2);
    /// Its own package can reach it.
    pub const PACKAGE: Self = Self(1 << 3);
    pub const ABSTRACT: Self = Self(1 << 4);
    pub const OVERRIDE: Self = Self(1 << 5);
    pub const VARIADIC: Self = Self(1 << 6);
    pub const EXTENSION: Self = Self(1 << 7);
    pub const PARTIAL: Self = Self(1 << 8);
    pub const CONSTANT: Self = Self(1 << 9);
    /// A tool writes it, and its symbol is the field for which it stands.
    pub const GENERATED: Self = Self(1 << 10);
    /// An annotation may hand it to a framework.
    pub const MARKED: Self = Self(1 << 11);
    /// A type within a body, which has no name outside it.
    pub const LOCAL: Self = Self(1 << 12);
    /// A constructor that names the one that runs before it.
    pub const CHAINED: Self = Self(1 << 13);
    pub const TEST: Self = Self(1 << 14);
    pub const ASYNC: Self = Self(1 << 15);

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    pub fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
    }

    pub fn when(self, applies: bool) -> Self {
        if applies { self } else { Self::NONE }
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Facts {
    pub fn add_list(&mut self, items: &[ExprId]) -> List {
        if items.is_empty() {
            return List::default();
        }
        self.lists.push(Id::at(items.len()));
        self.lists.extend(items);
        List((self.lists.len() - items.len()) as u32)
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        match list.0 as usize {
            0 => &[],
            start => &self.lists[start..][..self.lists[start - 1].index()],
        }
    }

    pub fn members_named(&self, ty: TypeId, name: Name) -> impl Iterator<Item = MemberId> {
        let all = &self.types[ty].members;
        let rest = &all[all.partition_point(|&member| self.members[member].name < name)..];
        rest.iter().copied().take_while(move |&member| self.members[member].name == name)
    }

    pub fn shrink_to_fit(&mut self) {
        self.exprs.shrink_to_fit();
        self.lists.shrink_to_fit();
        self.types.shrink_to_fit();
        self.members.shrink_to_fit();
        self.lambdas.shrink_to_fit();
        self.imports.shrink_to_fit();
        self.uses.shrink_to_fit();
    }
}
