//! One file's markup: its contracts, its map against its code, and the size of its blocks.

use gvg_lang::surface::{Definition, Surface};
use gvg_session::count_tokens;
use strum::VariantNames;

use crate::source::{Anchor, Section, Source};
use crate::words::list;
use crate::{Finding, Kind};

pub const MAX_BLOCK_TOKENS: usize = 500;

#[derive(Clone, Copy, strum::Display, strum::EnumString, VariantNames)]
#[strum(serialize_all = "UPPERCASE")]
enum Role {
    Runtime,
    Types,
    Test,
    Script,
    Barrel,
    Config,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, VariantNames)]
#[strum(serialize_all = "UPPERCASE")]
enum MapMode {
    Exports,
    Locals,
    Summary,
    None,
}

impl Role {
    fn map_mode(self) -> MapMode {
        match self {
            Self::Runtime | Self::Types => MapMode::Exports,
            Self::Test | Self::Script => MapMode::Locals,
            Self::Barrel => MapMode::Summary,
            Self::Config => MapMode::None,
        }
    }
}

struct Check<'s> {
    source: &'s Source,
    findings: Vec<Finding>,
}

pub fn check(source: &Source) -> Vec<Finding> {
    let mut check = Check { source, findings: source.markup.faults.clone() };
    for section in &source.markup.sections {
        match section.anchor {
            Anchor::ModuleContract => check.fields(section, &["PURPOSE", "SCOPE", "DEPENDS", "LINKS"]),
            Anchor::Contract(_) => check.fields(section, &["PURPOSE"]),
            Anchor::Block(_) => check.size(section),
            Anchor::ModuleMap | Anchor::ChangeSummary => {}
        }
    }
    match source.markup.section(&Anchor::ModuleContract) {
        Some(contract) => check.map(contract),
        None => {
            let remedy = "add START_MODULE_CONTRACT with PURPOSE, SCOPE, DEPENDS and LINKS";
            check.note(1, Kind::MissingModuleContract, "the file has markup, but no module contract", remedy);
        }
    }
    check.findings
}

impl Check<'_> {
    fn note(&mut self, line: u32, kind: Kind, message: impl Into<String>, remedy: impl Into<String>) {
        self.findings.push(self.source.at(line).finding(kind, message, remedy));
    }

    fn fields(&mut self, section: &Section, required: &[&str]) {
        let (anchor, fields) = (&section.anchor, section.fields());
        for (at, field) in fields.iter().enumerate() {
            if fields[..at].iter().any(|earlier| earlier.name == field.name) {
                self.note(
                    field.line,
                    Kind::DuplicateContractField,
                    format!("{anchor} gives {} twice", field.name),
                    "keep one",
                );
            }
        }
        let is_given = |name: &&&str| fields.iter().any(|field| field.name == **name && !field.value.is_empty());
        let missing = Vec::from_iter(required.iter().filter(|name| !is_given(name)));
        if !missing.is_empty() {
            let message = format!("{anchor} gives no {}", list(missing));
            self.note(section.first_line, Kind::MissingContractField, message, "fill in each, as `NAME: value`");
        }
    }

    fn size(&mut self, block: &Section) {
        let text = self.source.lines(block.first_line + 1, block.last_line - 1);
        // A token is at least a byte, and loading the vocabulary takes a while.
        let tokens = if text.len() > MAX_BLOCK_TOKENS { count_tokens(&text) } else { 0 };
        if tokens > MAX_BLOCK_TOKENS {
            let message = format!("{} holds {tokens} tokens", block.anchor);
            self.note(
                block.first_line,
                Kind::BlockTooLarge,
                message,
                format!("split it into blocks of at most {MAX_BLOCK_TOKENS}"),
            );
        }
    }

    /// The value of an optional field that has a fixed set of them.
    fn choice<T: std::str::FromStr + VariantNames>(&mut self, name: &str, kind: Kind) -> Option<(T, u32)> {
        let field = self.source.markup.field(name)?;
        let choice = field.value.trim_matches(['[', ']']).split(' ').next().and_then(|word| word.parse().ok());
        if choice.is_none() {
            self.note(
                field.line,
                kind,
                format!("`{}` is not a valid {name}", field.value),
                format!("use one of: {}", list(T::VARIANTS)),
            );
        }
        Some((choice?, field.line))
    }

    fn map_mode(&mut self) -> MapMode {
        let role = self.choice::<Role>("ROLE", Kind::InvalidRole).map(|(role, _)| role);
        let usual = role.unwrap_or(if self.source.is_test { Role::Test } else { Role::Runtime }).map_mode();
        let Some((mode, line)) = self.choice("MAP_MODE", Kind::InvalidMapMode) else { return usual };
        if let Some(role) = role.filter(|_| mode != usual) {
            let message = format!("ROLE {role} goes with MAP_MODE {usual}, not {mode}");
            self.note(line, Kind::RoleMapModeMismatch, message, "change one of them");
        }
        mode
    }

    fn map(&mut self, contract: &Section) {
        let (mode, source) = (self.map_mode(), self.source);
        match (mode, source.markup.section(&Anchor::ModuleMap)) {
            (MapMode::None, None) => {}
            (MapMode::None, Some(map)) => {
                self.note(
                    map.first_line,
                    Kind::ModuleMapForbidden,
                    "MAP_MODE is NONE, yet there is a map",
                    "remove the map",
                );
            }
            (_, None) => {
                let message = format!("MAP_MODE is {mode}, and there is no map");
                self.note(
                    contract.first_line,
                    Kind::ModuleMapMissing,
                    message,
                    "add START_MODULE_MAP after the contract",
                );
            }
            (MapMode::Summary, Some(map)) => {
                for item in map.items().iter().filter(|item| !item.is_described) {
                    self.note(
                        item.line,
                        Kind::SummaryItemUndescribed,
                        "this item has no description",
                        "write `name - what it is`",
                    );
                }
            }
            (_, Some(map)) => source.surface().into_iter().for_each(|surface| self.parity(map, surface, mode)),
        }
    }

    fn parity(&mut self, map: &Section, surface: &Surface, mode: MapMode) {
        let items = map.items();
        let is_default = |name: &str| surface.default_name.as_deref() == Some(name);
        for (line, name) in items.iter().flat_map(|item| item.names.iter().map(|name| (item.line, name))) {
            let fault = match surface.named(name).map(|definition| definition.is_exported).max() {
                _ if surface.is_open || is_default(name) => continue,
                None if name != "none" => "does not define",
                Some(false) if mode == MapMode::Exports => "does not export",
                _ => continue,
            };
            self.note(
                line,
                Kind::ModuleMapMismatch,
                format!("the map lists `{name}`, which the file {fault}"),
                "remove or correct it",
            );
        }
        let is_listed = |definition: &Definition| {
            let mut names = items.iter().flat_map(|item| &item.names);
            names.any(|name| {
                name.split('.').any(|part| part == definition.name)
                    || (definition.name == "default" && is_default(name))
            })
        };
        let (noun, expected) =
            if mode == MapMode::Exports { ("exports", surface.exports()) } else { ("definitions", surface.locals()) };
        let missing = Vec::from_iter(expected.into_iter().filter(|definition| !is_listed(definition)));
        if !missing.is_empty() {
            let names =
                list(missing.iter().map(|definition| format!("`{}` (line {})", definition.name, definition.line)));
            self.note(
                map.first_line,
                Kind::ModuleMapMismatch,
                format!("the map lacks these {noun}: {names}"),
                "add a line for each",
            );
        }
    }
}
