mod expressions;
mod names;
mod outline;
mod overloads;
mod projects;
mod robustness;

use super::CSharp;
use crate::languages::fixture;

#[track_caller]
fn check(files: &str) {
    fixture::check::<CSharp>(files);
}

#[track_caller]
fn check_file(body: &str) {
    check(&format!("//- A.cs{body}"));
}

#[test]
fn the_library_describes_every_type_that_it_names() {
    assert_eq!(crate::languages::nominal::undescribed(&super::RULES, super::library::SOURCE), [""; 0]);
}
