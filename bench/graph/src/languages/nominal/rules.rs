//! What differs between the languages once a file is lowered.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::facts::Facts;
use crate::source::Symbol;

pub struct Rules {
    /// The signatures of the standard library, as far as they bear on types.
    pub library: LazyLock<Facts>,
    /// The library's names for the types that the language itself uses. A backtick precedes a number of parameters.
    pub known: &'static [(Known, &'static str)],
    /// The namespaces that need no import, parted by spaces.
    pub implicit_imports: &'static str,
    /// A namespace sees those within it.
    pub nests_namespaces: bool,
    /// Type arguments do not tell overloads apart, and a primitive is boxed to be one.
    pub erases_generics: bool,
    /// What is expected of a call helps to infer its type arguments.
    pub infers_from_target: bool,
    /// A method that fits hides all overloads in the types above. Else the overloads that need neither boxing nor
    /// varargs come first.
    pub prefers_derived: bool,
    /// A method's name is a value, and a field may be called.
    pub has_delegates: bool,
    /// A method replaces that of a base class only if it says so. Else it may say so for an interface's too.
    pub needs_override: bool,
    /// Whether the language or its common libraries look for a member of this name.
    pub is_conventional: fn(&str) -> bool,
    /// Whether some library looks for such a method, so that one which nothing calls is likely there for it.
    pub may_be_sought: fn(&Symbol) -> bool,
}

/// The numbers come first, each before those that it widens to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumCount)]
pub enum Known {
    SByte,
    Byte,
    Short,
    UShort,
    Char,
    Int,
    UInt,
    Long,
    ULong,
    Float,
    Double,
    Decimal,
    Bool,
    Void,
    Object,
    String,
    /// What an interpolated string may be besides.
    Formattable,
    /// Has the members and the bases of an array of its parameter.
    Array,
    Enum,
    Annotation,
    ValueType,
    Nullable,
    Delegate,
    /// A lambda as a tree.
    Expression,
    /// What `Name.class` or `typeof` gives.
    Class,
    Iterable,
    AsyncIterable,
    Grouping,
    Span,
    ReadOnlySpan,
    Task,
    TaskOf,
    Index,
    Range,
}

impl Known {
    pub fn is_number(self) -> bool {
        self <= Self::Decimal
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Byte | Self::UShort | Self::Char | Self::UInt | Self::ULong)
    }

    pub fn widens_to(self, to: Self) -> bool {
        use Known::*;
        match (self, to) {
            _ if !to.is_number() || self >= to => false,
            (_, Char) | (Float | Double, Decimal) => false,
            _ => self.is_unsigned() || !to.is_unsigned(),
        }
    }

    /// Whether a constant of type `int` converts to this.
    pub fn holds(self, value: u32) -> bool {
        match self {
            Self::SByte => value < 1 << 7,
            Self::Byte => value < 1 << 8,
            Self::Short => value < 1 << 15,
            Self::UShort => value < 1 << 16,
            known => known.is_number() && known != Self::Char,
        }
    }
}
