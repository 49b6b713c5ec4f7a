//! A function's callers, callees and chains, given only if the index accounts for all that the text shows.

use std::collections::{BTreeMap, BTreeSet};

use super::functions::{FunctionId, Functions, Use, UseKind};
use crate::question::generate::Rejection::{self, Ambiguous, Unconfirmed};

/// A shortest chain of calls.
#[derive(Clone)]
pub struct Chain {
    pub functions: Vec<FunctionId>,
    /// Each step is a plain call, and nothing that only might be a call gives another chain as short.
    pub is_sure: bool,
}

impl Functions {
    /// Every call of `callee` outside tests, with the function that makes it.
    pub fn callers(&self, callee: FunctionId) -> Result<Vec<(FunctionId, Use)>, Rejection> {
        if !self.is_nameable(callee) || self.related(callee).iter().any(|other| !self.all[*other].uses.is_empty()) {
            return Err(Ambiguous);
        }
        if self.unaccounted.contains(&self.all[callee].name) {
            return Err(Unconfirmed);
        }
        let call = |used: &Use| {
            let caller = self.holder(used.file, used.line).filter(|_| used.kind == UseKind::Call);
            caller.filter(|caller| *caller != callee && self.is_nameable(*caller)).map(|caller| (caller, *used))
        };
        self.all[callee].uses.iter().map(call).collect::<Option<_>>().ok_or(Ambiguous)
    }

    /// The project's functions that `caller` calls, and those that it only names, which an answer may fairly add.
    pub fn callees(&self, caller: FunctionId) -> Result<(Vec<FunctionId>, Vec<FunctionId>), Rejection> {
        let (file, extent) = self.bodies(caller).next().filter(|_| self.is_nameable(caller)).ok_or(Ambiguous)?;
        let is_defined_elsewhere = |id: FunctionId| self.defined_elsewhere.contains(&self.all[id].name);
        if is_defined_elsewhere(caller) || file.unindexed.iter().any(|(line, _)| extent.holds(*line)) {
            return Err(Unconfirmed);
        }
        let (mut called, mut named) = (Vec::new(), Vec::new());
        for used in file.uses.iter().filter(|used| extent.holds(used.line)) {
            let (id, function) = (used.function, &self.all[used.function]);
            let is_own = !function.definitions.is_empty() || !function.declarations.is_empty();
            if function.is_implicit() {
                continue;
            } else if is_defined_elsewhere(id) {
                return Err(Unconfirmed);
            } else if !is_own {
                continue;
            }
            let is_plain = id != caller && self.is_nameable(id) && self.holder(used.file, used.line) == Some(caller);
            match used.kind {
                UseKind::Call if is_plain => called.extend((!called.contains(&id)).then_some(id)),
                UseKind::Mention if is_plain => named.extend((!named.contains(&id)).then_some(id)),
                _ => return Err(Ambiguous),
            }
        }
        named.retain(|id| !called.contains(id));
        Ok((called, named))
    }

    /// A shortest chain from `start` to each function that it may reach in `most_calls` steps.
    pub fn chains(&self, start: FunctionId, most_calls: usize) -> Vec<Chain> {
        let mut level = BTreeMap::from([(start, Chain { functions: vec![start], is_sure: true })]);
        let (mut reached, mut chains) = (BTreeSet::from([start]), Vec::new());
        for _ in 0..most_calls {
            let mut next = BTreeMap::<_, Chain>::new();
            for (&from, chain) in &level {
                for (to, is_sure) in self.steps(from).into_iter().filter(|(to, _)| !reached.contains(to)) {
                    let longer = || Chain {
                        functions: [&chain.functions[..], &[to]].concat(),
                        is_sure: is_sure && chain.is_sure,
                    };
                    next.entry(to).and_modify(|rival| rival.is_sure = false).or_insert_with(longer);
                }
            }
            reached.extend(next.keys());
            chains.extend(next.values().cloned());
            if next.values().all(|chain| !chain.is_sure) {
                break;
            }
            level = next;
        }
        chains
    }

    /// Each of the project's functions that `from` may call, and whether it surely does.
    fn steps(&self, from: FunctionId) -> BTreeMap<FunctionId, bool> {
        let mut steps = BTreeMap::new();
        for (file, extent) in self.bodies(from) {
            for used in file.uses.iter().filter(|used| extent.holds(used.line)) {
                let (to, related) = (used.function, self.related(used.function));
                *steps.entry(to).or_default() |= used.kind == UseKind::Call
                    && related.is_empty()
                    && self.holder(used.file, used.line) == Some(from)
                    && self.is_nameable(to)
                    && !self.unaccounted.contains(&self.all[to].name);
                related.into_iter().for_each(|other| *steps.entry(other).or_default() |= false);
            }
            let unindexed = file.unindexed.iter().filter(|(line, _)| extent.holds(*line));
            unindexed.flat_map(|(_, name)| self.named(name)).for_each(|to| *steps.entry(*to).or_default() |= false);
        }
        steps.retain(|to, _| !self.all[*to].definitions.is_empty());
        steps
    }
}
