//! What a name can mean where every function is a method: by the number of its arguments, and by the type that its
//! object is declared with in the same file.

use gvg_lang::overloads::count_arguments;
use gvg_lang::{CallForm, Name, is_word};

use super::text::{DefinitionId, File, Kind, Role, Site, Text};

/// Those of `named` that `site` can mean.
pub fn candidates(text: &Text, site: Site, mut named: Vec<DefinitionId>) -> Vec<DefinitionId> {
    let (file, occurrence) = (&text.files[site.file], text.occurrence(site));
    let (before, rest) = file.text.split_at(occurrence.offset as usize);
    let (before, after) = (before.trim_end(), rest.trim_start_matches(is_word));
    let kind = |id: &DefinitionId| text.definition(*id).kind;
    match occurrence.role {
        Role::Call(CallForm::New) => named.retain(|id| kind(id) == Kind::Type),
        Role::Call(form) => {
            let count = count_arguments(after);
            let takes_them = |id: &DefinitionId| {
                count.zip(text.definition(*id).parameters.as_ref()).is_none_or(|(count, own)| own.take(count))
            };
            named.retain(|id| kind(id).is_function() && takes_them(id));
            return by_receiver(text, site, form, before, named);
        }
        _ if file.language.has.method_references => named.retain(|id| kind(id).is_function() && before.ends_with("::")),
        _ => named.retain(|id| kind(id) != Kind::Type),
    }
    named
}

fn by_receiver(
    text: &Text,
    site: Site,
    form: CallForm,
    before: &str,
    mut methods: Vec<DefinitionId>,
) -> Vec<DefinitionId> {
    let (file, offset) = (&text.files[site.file], text.occurrence(site).offset);
    let object = before.trim_end_matches(['.', '?', '!']).trim_end();
    let (outer, variable) = object.split_at(object.trim_end_matches(is_word).len());
    let around = file.definitions.iter().rev().filter(|it| it.kind == Kind::Type && it.span.contains(&offset));
    let types = match form {
        CallForm::OnSelf if variable != "this" => around.take(1).flat_map(|own| own.bases.clone()).collect(),
        CallForm::PlainName | CallForm::OnSelf => around.map(|own| Name::new(&own.name)).collect(),
        CallForm::OnName => Vec::from_iter(type_of(text, file, variable)),
        CallForm::OnField if outer.ends_with("this.") => Vec::from_iter(type_of(text, file, variable)),
        _ => Vec::new(),
    };
    if let Some(found) = types.iter().map(|&name| members_of(text, name, &methods)).find(|found| !found.is_empty()) {
        return found;
    }
    if form.is_member() {
        let extends = |id: &DefinitionId| text.definition(*id).parameters.as_ref().is_some_and(|it| it.extends);
        methods.retain(|id| !text.definition(*id).is_local && (types.is_empty() || extends(id)));
    }
    methods
}

/// The type of a variable, or the one that `name` itself is.
fn type_of(text: &Text, file: &File, written: &str) -> Option<Name> {
    let name = Name::new(written);
    let is_type = text.hierarchy.has(name) || file.language.lines.is_standard_module(written);
    file.declared_types.get(&name).copied().unwrap_or(is_type.then_some(name))
}

/// Those of `methods` that the type has, but for any that another of them may override.
fn members_of(text: &Text, name: Name, methods: &[DefinitionId]) -> Vec<DefinitionId> {
    let (lineage, owner) = (text.hierarchy.lineage(name), |id: &DefinitionId| text.definition(*id).type_name());
    let own = Vec::from_iter(methods.iter().copied().filter(|id| owner(id).is_some_and(|it| lineage.contains(&it))));
    let overrides = |lower: &DefinitionId, upper: &DefinitionId| {
        owner(lower) != owner(upper)
            && owner(upper).is_some_and(|it| text.hierarchy.lineage_of(text.definition(*lower)).contains(&it))
    };
    own.iter().copied().filter(|upper| !own.iter().any(|lower| overrides(lower, upper))).collect()
}
