//! The signatures that carry a project's types through the JDK and a few common libraries.
//!
//! They are written as Java and read like any source file. Every class has all its described supertypes, but only the
//! members that bear on types, and one overload stands for all with its result. No name needs an import, all is public,
//! and `abstract` marks the method of a functional interface. A primitive is a class that extends its box.

use super::extract;
use crate::languages::nominal::Known;
use crate::languages::nominal::facts::Facts;
use crate::source::Language;

pub const SOURCE: &str = concat!(
    include_str!("lang.javai"),
    include_str!("util.javai"),
    include_str!("others.javai"),
    include_str!("frameworks.javai")
);

pub const KNOWN: &[(Known, &str)] = &[
    (Known::Bool, "$boolean"),
    (Known::SByte, "$byte"),
    (Known::Short, "$short"),
    (Known::Char, "$char"),
    (Known::Int, "$int"),
    (Known::Long, "$long"),
    (Known::Float, "$float"),
    (Known::Double, "$double"),
    (Known::Void, "$void"),
    (Known::Array, "$array"),
    (Known::Object, "Object"),
    (Known::String, "String"),
    (Known::Enum, "Enum"),
    (Known::Annotation, "Annotation"),
    (Known::Class, "Class"),
    (Known::Iterable, "Iterable"),
];

pub fn facts() -> Facts {
    let tree = Language::Java.grammar().parse(SOURCE);
    debug_assert!(!tree.has_errors, "the library is valid Java");
    extract::extract("", tree.root()).1
}
