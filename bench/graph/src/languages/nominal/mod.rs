//! What Java and C# share: declared classes, generics, overloads and lambdas, typed much as their compilers do.
//!
//! A language lowers each file to [`facts`] with an `extractor`, divides the files into `units`, and states its
//! `rules`. `program` joins the files, and `infer` gives each expression its type and each call its method. `implicit`
//! picks what frameworks call.

mod conditions;
mod extractor;
pub mod facts;
mod implicit;
mod infer;
mod program;
mod rules;
mod units;
mod xml;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use extractor::{Extractor, Parameters};
pub use rules::{Known, Rules};
pub use units::{Unit, Units};
pub use xml::Element;

use super::{FileId, Project, Resolution};
use facts::Facts;
use infer::Inference;
use program::Program;

/// A thread takes so many files at a time. Neighbours use the same types.
const FILES_PER_TURN: usize = 8;

pub fn resolve(rules: &'static Rules, project: &Project<Facts>, units: &Units) -> Resolution {
    let program = Program::new(rules, project, units);
    // Each thread keeps what it has learnt of types from file to file, and shares nothing.
    let next = AtomicUsize::new(0);
    let by_thread = rayon::broadcast(|_| {
        let mut inference = Inference::new(&program);
        let starts = std::iter::repeat_with(|| next.fetch_add(FILES_PER_TURN, Ordering::Relaxed));
        let files = starts.flat_map(|start| start..start + FILES_PER_TURN).take_while(|&it| it < project.files.len());
        Vec::from_iter(files.map(|file| (file, inference.resolve(file as FileId))))
    });
    let mut files = Vec::from_iter(by_thread.into_iter().flatten());
    files.sort_unstable_by_key(|&(file, _)| file);

    let (mut resolution, mut offered) = (Resolution::default(), Vec::new());
    for (file, found) in files {
        resolution.targets.push(found.targets);
        resolution.implementations.extend(found.implementations);
        resolution.subtypes.extend(found.subtypes);
        resolution.entries.extend(found.entries);
        resolution.implicit.extend(found.implicit);
        offered.extend(found.offered);
        resolution.test_files.extend(units.list[units.of_file[file]].is_test.then_some(file as FileId));
    }
    let unused = implicit::unused(project, &resolution, offered);
    resolution.implicit.extend(unused);
    resolution
}

/// The names in the library of `rules` that lead to none of its types.
#[cfg(test)]
pub fn undescribed(rules: &'static Rules, text: &str) -> Vec<String> {
    use crate::source::{Name, NameSet, distinct};
    use facts::{Expr, Role};

    let declared: NameSet = rules.library.types.iter().map(|(_, ty)| ty.name).collect();
    let named = rules.library.exprs.iter().filter_map(|(_, expr)| match expr {
        Expr::Name { name, role: Role::Type, .. } if !declared.contains(name) => Some(*name),
        _ => None,
    });
    let named: NameSet = named.collect();
    distinct(text.split(|c| !gvg_lang::is_word(c)).filter(|word| named.contains(&Name::new(word))).map(String::from))
}
