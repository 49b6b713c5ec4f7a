mod doubts;
mod hostile;
mod macros;
mod methods;
mod modules;
mod symbols;
mod values;

use super::Rust;
use crate::languages::fixture;

#[track_caller]
fn check(files: &str) {
    fixture::check::<Rust>(files);
}

/// A crate of one file.
#[track_caller]
fn check_lib(code: &str) {
    check(&format!("//- src/lib.rs\n{code}"));
}
