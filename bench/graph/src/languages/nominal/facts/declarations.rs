//! Types and their members.

use std::ops::{BitOr, BitOrAssign};

use super::*;
use crate::source::SymbolId;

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
    /// Among the overloads of its type that fit, only those with the highest count.
    pub priority: i8,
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
