//! The methods that libraries may call through their own interfaces, which cannot be seen.

use super::facts::Facts;
use crate::languages::{Definition, Project, Resolution, Target};
use crate::source::{Name, NameSet, SymbolKind};

/// The methods of the standard library's interfaces, and of the like in common encoders.
const WELL_KNOWN: &str = "\
    Accept As Close Deadline Done Enabled Err Error Flush Format GoString GobDecode GobEncode Handle Header Hijack Is \
    Len Less Lock LogValue MarshalBinary MarshalJSON MarshalText MarshalXML MarshalYAML Open Pop Push Read ReadAt \
    ReadByte ReadFrom ReadRune RoundTrip Scan Seek ServeHTTP Set String Swap Unlock UnmarshalBinary UnmarshalJSON \
    UnmarshalText UnmarshalXML UnmarshalYAML Unwrap Value Write WriteAt WriteByte WriteHeader WriteString WriteTo";

/// The exported methods that have a well-known name, or that nothing outside tests leads to.
pub fn find(project: &Project<Facts>, resolution: &Resolution) -> Vec<Definition> {
    let mut is_used: Vec<_> = project.files.iter().map(|file| vec![false; file.outline.symbols.len()]).collect();
    let product = project.files.iter().zip(&resolution.targets).filter(|(file, _)| !file.outline.is_test);
    for (_, target) in product.flat_map(|(_, targets)| targets) {
        if let Target::Static(to) | Target::Dispatched(to) | Target::Possible(to) = target {
            is_used[to.file as usize][to.symbol.index()] = true;
        }
    }
    for pair in &resolution.implementations {
        let is_declared_used = is_used[pair.declared.file as usize][pair.declared.symbol.index()];
        is_used[pair.by.file as usize][pair.by.symbol.index()] |= is_declared_used;
    }

    let well_known: NameSet = WELL_KNOWN.split_whitespace().map(Name::new).collect();
    let mut found = Vec::new();
    for ((file, source), is_used) in (0..).zip(&project.files).zip(&is_used) {
        for (symbol, method) in source.outline.symbols.iter().filter(|(_, it)| it.kind == SymbolKind::Method) {
            let is_abstract = method.parent.is_some_and(|it| source.outline.symbols[it].kind == SymbolKind::Interface);
            let is_offered = !is_abstract && method.name.starts_with(char::is_uppercase);
            if is_offered && (!is_used[symbol.index()] || well_known.contains(&Name::new(&method.name))) {
                found.push(Definition { file, symbol });
            }
        }
    }
    found
}
