//! A code graph that needs no build.
//!
//! `source` holds what every language shares, and `languages` one module a language.

pub mod languages;
pub mod source;
