//! Which modules a file belongs to.
//!
//! People use `LINKS` both for a file's own module and for its neighbours, so a module that names the very
//! file comes first. Then come the file's links, the verification entries of a test, and the closest folder or glob.

use std::collections::BTreeMap;

use crate::artifacts::{Artifacts, Module};
use crate::source::Source;
use crate::words::MODULE;

/// The modules' ids, by the file's path.
pub fn assign<'a>(artifacts: &Artifacts, sources: impl Iterator<Item = &'a Source>) -> BTreeMap<String, Vec<String>> {
    let tests = Vec::from_iter(artifacts.verifications.iter().map(|entry| (&entry.module, entry.tests())));
    let owners = |source: &Source| {
        let (path, links) = (source.path.as_str(), source.markup.ids("LINKS"));
        let modules = |is_wanted: &dyn Fn(&Module) -> bool| {
            Vec::from_iter(artifacts.modules.values().filter(|module| is_wanted(module)))
        };
        let closeness = |module: &Module| {
            module
                .paths
                .iter()
                .filter(|pattern| pattern.value.covers(path))
                .map(|pattern| pattern.value.precision())
                .max()
        };
        let verifies = |module: &Module| {
            let mut own = tests.iter().filter(|(id, _)| **id == module.id);
            own.any(|(_, tests)| tests.iter().any(|test| test.covers(path)))
        };
        let closest = artifacts.modules.values().filter_map(closeness).max();
        // If the first link is not declared, the file's own module is missing, and the others are only neighbours.
        let is_orphan = links.iter().find(|link| link.starts_with(MODULE)).is_some_and(|link| artifacts.lacks(link));
        let links_verification = |module: &Module| links.contains(&format!("V-{}", module.id));
        let rules: [&dyn Fn(&Module) -> bool; 7] = [
            &|module| module.paths.iter().any(|pattern| pattern.value.text == path),
            &|module| links_verification(module) && module.covers(path),
            &|module| links_verification(module),
            &|module| links.contains(&module.id) && module.covers(path),
            &|module| links.contains(&module.id) && !is_orphan,
            &|module| source.is_test && verifies(module),
            &|module| closest.is_some() && closeness(module) == closest,
        ];
        let mut owners = rules.into_iter().map(modules).find(|owners| !owners.is_empty()).unwrap_or_default();
        owners.sort_by_key(|module| links.iter().position(|link| *link == module.id).unwrap_or(usize::MAX));
        owners.into_iter().map(|module| module.id.clone()).collect()
    };
    sources.map(|source| (source.path.clone(), owners(source))).collect()
}
