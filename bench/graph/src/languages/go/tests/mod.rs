mod doubts;
mod expressions;
mod generics;
mod imports;
mod interfaces;
mod methods;
mod outline;
mod robustness;
mod twins;

use super::Go;
use crate::languages::fixture;

#[track_caller]
fn check(files: &str) {
    fixture::check::<Go>(files);
}

/// For a package of one file.
#[track_caller]
fn check_file(body: &str) {
    check(&format!("//- a.go\npackage a{body}"));
}
