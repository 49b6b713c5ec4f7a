//! What a framework may be there to call, as nothing else does.

use super::facts::Facts;
use crate::languages::{Definition, Project, Resolution, Target};

/// Those of `offered` that nothing outside tests leads to.
pub fn unused(project: &Project<Facts>, resolution: &Resolution, mut offered: Vec<Definition>) -> Vec<Definition> {
    let mut is_used: Vec<_> = project.files.iter().map(|file| vec![false; file.outline.symbols.len()]).collect();
    let mut is_test: Vec<_> = project.files.iter().map(|file| file.outline.is_test).collect();
    resolution.test_files.iter().for_each(|&file| is_test[file as usize] = true);
    for (targets, _) in resolution.targets.iter().zip(is_test).filter(|(_, is_test)| !is_test) {
        for (_, target) in targets {
            if let Target::Static(to) | Target::Dispatched(to) = target {
                is_used[to.file as usize][to.symbol.index()] = true;
                // To call a constructor is to use its class.
                let symbols = &project.files[to.file as usize].outline.symbols;
                if let Some(class) = symbols[to.symbol].parent.filter(|&it| symbols[it].name == symbols[to.symbol].name)
                {
                    is_used[to.file as usize][class.index()] = true;
                }
            }
        }
    }
    for pair in &resolution.implementations {
        let is_declared_used = is_used[pair.declared.file as usize][pair.declared.symbol.index()];
        is_used[pair.by.file as usize][pair.by.symbol.index()] |= is_declared_used;
    }
    offered.retain(|it| !is_used[it.file as usize][it.symbol.index()]);
    offered
}
