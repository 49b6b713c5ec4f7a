mod generics;
mod members;
mod names;
mod outline;
mod overloads;
mod robustness;

use super::Java;
use crate::languages::fixture;

#[track_caller]
fn check(files: &str) {
    fixture::check::<Java>(files);
}

/// For one file, which sees the JDK's collections, functions and streams.
#[track_caller]
fn check_file(body: &str) {
    check(&format!("//- A.java\nimport java.util.*; import java.util.function.*; import java.util.stream.*;{body}"));
}

#[test]
fn the_library_describes_every_type_that_it_names() {
    assert_eq!(crate::languages::nominal::undescribed(&super::RULES, super::library::SOURCE), [""; 0]);
}
