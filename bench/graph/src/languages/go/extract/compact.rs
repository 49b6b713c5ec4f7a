//! Drops the expressions that resolution will never ask for, and merges equal ones.

use rustc_hash::FxHashMap;

use super::super::facts::{ExprId, Facts, NOTHING};
use crate::source::{Arena, Id};

pub fn compact(facts: &mut Facts) {
    let old = std::mem::take(&mut facts.exprs);
    let mut is_needed = vec![false; old.len()];
    is_needed[NOTHING.index()] = true;
    for_each_root(facts, |root| is_needed[root.index()] = true);
    // Operands come first, so one pass backwards reaches them all.
    for (id, expr) in old.iter().rev() {
        if is_needed[id.index()] {
            expr.map_operands(|operand| {
                is_needed[operand.index()] = true;
                operand
            });
        }
    }

    let mut exprs = Arena::default();
    let mut ids = FxHashMap::with_capacity_and_hasher(old.len() / 4, Default::default());
    let mut moved = vec![NOTHING; old.len()];
    for (id, expr) in old.iter().filter(|(id, _)| is_needed[id.index()]) {
        let expr = expr.map_operands(|operand| moved[operand.index()]);
        moved[id.index()] = *ids.entry(expr).or_insert_with(|| exprs.add(expr));
    }
    for_each_root(facts, |root| *root = moved[root.index()]);

    facts.exprs = exprs;
    facts.exprs.shrink_to_fit();
    facts.declarations.shrink_to_fit();
    facts.imports.shrink_to_fit();
    facts.members.shrink_to_fit();
    facts.uses.shrink_to_fit();
}

fn for_each_root(facts: &mut Facts, mut visit: impl FnMut(&mut ExprId)) {
    facts.uses.iter_mut().for_each(&mut visit);
    facts.members.iter_mut().for_each(|member| visit(&mut member.ty));
    (0..facts.declarations.len()).for_each(|at| visit(&mut facts.declarations[Id::at(at)].expr));
    (0..facts.type_parameters.len()).for_each(|at| visit(&mut facts.type_parameters[Id::at(at)].bound));
}
