//! The parts of a repository that are compiled separately: projects, or modules and their source sets.

use rustc_hash::FxHashSet;

use super::facts::Facts;
use crate::source::NameSet;

#[derive(Default)]
pub struct Units {
    pub list: Vec<Unit>,
    /// The position in `list` of each file's unit.
    pub of_file: Vec<usize>,
}

#[derive(Default)]
pub struct Unit {
    pub references: FxHashSet<usize>,
    /// It sees no unit but those that it is known to refer to. Else these are only preferred.
    pub is_closed: bool,
    pub is_test: bool,
    pub defines: NameSet,
    /// The imports that its manifest gives to each of its files.
    pub prelude: Option<Facts>,
}

impl Units {
    /// Adds to the references of each unit all that they lead to.
    pub fn with_indirect_references(mut self) -> Self {
        let reach = |unit: &Unit| {
            let (mut found, mut pending) = (unit.references.clone(), Vec::from_iter(unit.references.iter().copied()));
            while let Some(next) = pending.pop() {
                pending.extend(self.list[next].references.iter().filter(|&&other| found.insert(other)));
            }
            let is_closed = unit.is_closed && found.iter().all(|&other| self.list[other].is_closed);
            (found, is_closed)
        };
        let reached = Vec::from_iter(self.list.iter().map(reach));
        for (unit, reached) in self.list.iter_mut().zip(reached) {
            (unit.references, unit.is_closed) = reached;
        }
        self
    }

    /// How near the unit `to` is to `from`: the higher the nearer, and `None` if it cannot be seen from there.
    pub fn nearness(&self, from: usize, to: usize) -> Option<u8> {
        let unit = &self.list[from];
        match () {
            () if from == to => Some(3),
            () if unit.references.contains(&to) => Some(2),
            () if unit.is_closed || (self.list[to].is_test && !unit.is_test) => None,
            () => Some(1),
        }
    }
}
