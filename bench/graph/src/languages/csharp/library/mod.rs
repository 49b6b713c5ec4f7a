//! The signatures that carry a project's types through .NET, ASP.NET Core, Entity Framework and common mocks.
//!
//! They are written as C# and read like any source file. Every type has all its described supertypes, but only the
//! members that bear on types, and one overload stands for all with its result. No name needs an import, all is public,
//! a property is written as a field, and an enum lists no constants. An interface names all its methods, unless it is
//! `partial`.

use super::extract;
use crate::languages::nominal::Known;
use crate::languages::nominal::facts::Facts;
use crate::source::Language;

pub const SOURCE: &str = concat!(
    include_str!("system.csi"),
    include_str!("collections.csi"),
    include_str!("linq.csi"),
    include_str!("others.csi")
);

pub const KNOWN: &[(Known, &str)] = &[
    (Known::SByte, "SByte"),
    (Known::Byte, "Byte"),
    (Known::Short, "Int16"),
    (Known::UShort, "UInt16"),
    (Known::Char, "Char"),
    (Known::Int, "Int32"),
    (Known::UInt, "UInt32"),
    (Known::Long, "Int64"),
    (Known::ULong, "UInt64"),
    (Known::Float, "Single"),
    (Known::Double, "Double"),
    (Known::Decimal, "Decimal"),
    (Known::Bool, "Boolean"),
    (Known::Void, "Void"),
    (Known::Object, "Object"),
    (Known::String, "String"),
    (Known::Formattable, "FormattableString"),
    (Known::Array, "ArrayOf`1"),
    (Known::Enum, "Enum"),
    (Known::ValueType, "ValueType"),
    (Known::Nullable, "Nullable`1"),
    (Known::Delegate, "Delegate"),
    (Known::Expression, "Expression`1"),
    (Known::Class, "Type"),
    (Known::Iterable, "IEnumerable`1"),
    (Known::AsyncIterable, "IAsyncEnumerable`1"),
    (Known::Grouping, "IGrouping`2"),
    (Known::Span, "Span`1"),
    (Known::ReadOnlySpan, "ReadOnlySpan`1"),
    (Known::Task, "Task"),
    (Known::TaskOf, "Task`1"),
    (Known::Index, "Index"),
    (Known::Range, "Range"),
];

pub fn facts() -> Facts {
    let tree = Language::CSharp.grammar().parse(SOURCE);
    debug_assert!(!tree.has_errors, "the library is valid C#");
    extract::extract("", tree.root()).1
}
