//! What a SCIP symbol's spelling says about it.

use scip::types::descriptor::Suffix;

use crate::source::Name;

const TYPESCRIPT_CONSTRUCTOR: &str = "`<constructor>`().";
const CONSTRUCTORS: [&str; 3] = [TYPESCRIPT_CONSTRUCTOR, "__init__().", "__new__()."];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Function,
    Type,
    /// A module's or a type's variable.
    Value,
    /// A parameter, or anything declared in a function's body.
    Local,
    Macro,
    Module,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Symbol {
    pub id: Name,
    pub sort: Sort,
    /// Its package and module. A symbol that only its own file knows has none.
    pub module: Option<Name>,
    pub package: Option<Name>,
}

impl Symbol {
    pub fn parse(spelling: &str, file: &str) -> Self {
        let spelling = spelling.strip_suffix(TYPESCRIPT_CONSTRUCTOR).unwrap_or(spelling);
        if spelling.starts_with("local ") {
            return Self {
                id: Name::new(&format!("{spelling} {file}")),
                sort: Sort::Local,
                module: None,
                package: None,
            };
        }
        let id = Name::new(spelling);
        let Ok(parsed) = scip::symbol::parse_symbol(spelling) else {
            return Self { id, sort: Sort::Value, module: Some(id), package: None };
        };
        let suffixes: Vec<_> =
            parsed.descriptors.iter().map(|descriptor| descriptor.suffix.enum_value_or_default()).collect();
        let is_module = |suffix: &Suffix| matches!(suffix, Suffix::Namespace | Suffix::Package);
        let sort = match suffixes[..] {
            [.., Suffix::Method] => Sort::Function,
            [.., Suffix::Type] => Sort::Type,
            [.., Suffix::Macro] => Sort::Macro,
            [.., Suffix::Parameter | Suffix::TypeParameter | Suffix::Local] | [.., Suffix::Method, Suffix::Term] => {
                Sort::Local
            }
            [.., Suffix::Meta] if spelling.ends_with("/__init__:") => Sort::Module,
            [.., ref last] if is_module(last) => Sort::Module,
            _ => Sort::Value,
        };
        let depth = suffixes.iter().take_while(|suffix| is_module(suffix)).count();
        let names = parsed.descriptors[..depth].iter().map(|descriptor| descriptor.name.as_str());
        let module: Vec<_> = [parsed.package.name.as_str(), &parsed.package.version].into_iter().chain(names).collect();
        let package = (!parsed.package.name.is_empty()).then(|| Name::new(&module[..2].join(" ")));
        Self { id, sort, module: Some(Name::new(&module.join(" "))), package }
    }

    /// The class that `spelling` constructs, if it is a constructor.
    pub fn constructed(spelling: &str) -> Option<Name> {
        let class = CONSTRUCTORS.iter().find_map(|constructor| spelling.strip_suffix(constructor))?;
        class.ends_with('#').then(|| Name::new(class))
    }
}
