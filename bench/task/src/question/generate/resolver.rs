//! Which definition a name means: by a compiler's index, or else by the graph and the text if the two agree.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use gvg_graph::score::{CompilerIndex, TargetKind};
use gvg_graph::{Graph, UseKind};
use gvg_lang::{CallForm, Name, is_word};

use super::members;
use super::text::{Definition, DefinitionId, Kind, Language, Role, Site, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Defined(DefinitionId),
    /// Something of the project's that is no single definition: a field, a variant, or overloads.
    Vague,
    /// A library's, or a local variable.
    Outside,
    Unknown,
}

/// The graph's calls in one file, by line and name.
type Claims<'a> = HashMap<(u32, Name), Vec<gvg_graph::Site<'a>>>;

pub struct Resolver<'a> {
    text: &'a Text,
    graph: &'a Graph,
    compiled: Option<&'a CompilerIndex>,
    compiled_languages: BTreeSet<Language>,
    claims: Vec<OnceLock<Claims<'a>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(text: &'a Text, graph: &'a Graph, compiled: Option<&'a CompilerIndex>) -> Self {
        let covered = compiled.into_iter().flat_map(CompilerIndex::files);
        let compiled_languages = covered.filter_map(Language::of).collect();
        Self { text, graph, compiled, compiled_languages, claims: text.files.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn is_compiler(&self, language: Language) -> bool {
        self.compiled_languages.contains(&language)
    }

    pub fn target(&self, site: Site) -> Target {
        match self.compiled.filter(|_| self.is_compiler(self.text.files[site.file].language)) {
            Some(compiled) => self.by_compiler(compiled, site),
            None => self.by_agreement(site),
        }
    }

    fn by_compiler(&self, compiled: &CompilerIndex, site: Site) -> Target {
        let occurrence = self.text.occurrence(site);
        let found = compiled.target(&self.text.files[site.file].path, occurrence.offset as usize);
        let places = found.places.iter().map(|&(path, line)| self.text.defined_at(path, line, occurrence.name));
        let places = BTreeSet::from_iter(places.map(|id| id.map(|id| self.as_named(id))));
        // A class comes with its constructor.
        let class = places.iter().flatten().find(|id| self.text.definition(**id).kind == Kind::Type);
        match (found.kind, class, &Vec::from_iter(&places)[..]) {
            // It may hold the project's function of that name, as in `const { save } = useStore()`.
            (TargetKind::Local, ..) if occurrence.role != Role::Other && self.names_a_function(site) => Target::Vague,
            (TargetKind::Outside | TargetKind::Local, ..) => Target::Outside,
            // scip-python gives all names of one `import *` the symbol of the first.
            (TargetKind::Symbol, None, [Some(id)])
                if Name::new(&self.text.definition(*id).name) != occurrence.name && self.names_a_function(site) =>
            {
                Target::Unknown
            }
            (TargetKind::Symbol, Some(id), _) | (TargetKind::Symbol, _, [Some(id)]) => Target::Defined(*id),
            (TargetKind::Symbol, _, [None]) => Target::Vague,
            (TargetKind::Unknown, ..) if self.candidates(site).is_empty() => Target::Outside,
            _ => Target::Unknown,
        }
    }

    /// The type, for a constructor that has its name.
    fn as_named(&self, id: DefinitionId) -> DefinitionId {
        let (file, own) = (&self.text.files[id.file], self.text.definition(id));
        let is_its_type =
            |it: &Definition| own.kind == Kind::Constructor && it.kind == Kind::Type && it.name == own.name;
        DefinitionId { at: file.definitions[..id.at].iter().rposition(is_its_type).unwrap_or(id.at), ..id }
    }

    fn names_a_function(&self, site: Site) -> bool {
        self.text.named(self.text.occurrence(site).name).iter().any(|id| self.text.definition(*id).kind.is_function())
    }

    fn by_agreement(&self, site: Site) -> Target {
        let occurrence = self.text.occurrence(site);
        let Role::Call(form) = occurrence.role else {
            return if self.candidates(site).is_empty() { Target::Outside } else { Target::Unknown };
        };
        let claims = self.claims(site.file).get(&(occurrence.line, occurrence.name)).map_or(&[][..], Vec::as_slice);
        let is_resolved_to = |claim: &gvg_graph::Site, id| {
            let target = claim.target().filter(|_| claim.kind() == UseKind::Resolved);
            let target = target.and_then(|it| self.text.defined_at(it.file().path(), it.line(), occurrence.name));
            target.map(|target| self.as_named(target)) == Some(id)
        };
        let has_own_name = form.is_member() || self.text.files[site.file].language.has.only_methods;
        match self.candidates(site)[..] {
            // A plain name that nothing defines may be an import's other name for something.
            [] if claims.iter().all(|claim| claim.target().is_none() && has_own_name) => Target::Outside,
            [id] if !claims.is_empty() && claims.iter().all(|claim| is_resolved_to(claim, id)) => Target::Defined(id),
            // Overloads with as many parameters are never told apart in a key, so the first stands for them all.
            ref all @ [first, _, ..]
                if all.iter().all(|id| self.text.first_overload(*id) == self.text.first_overload(first))
                    && !claims.is_empty()
                    && claims.iter().all(|claim| all.iter().any(|id| is_resolved_to(claim, *id))) =>
            {
                Target::Defined(first)
            }
            _ => Target::Unknown,
        }
    }

    fn claims(&self, file: usize) -> &Claims<'a> {
        self.claims[file].get_or_init(|| {
            let mut claims = HashMap::<_, Vec<_>>::new();
            let symbols = self.graph.file(&self.text.files[file].path).into_iter().flat_map(|file| file.symbols());
            for site in symbols.flat_map(|symbol| symbol.outgoing()).filter(|site| site.kind() != UseKind::Reference) {
                claims.entry((site.line(), Name::new(site.name()))).or_default().push(site);
            }
            claims
        })
    }

    /// Whether the graph's resolved calls give a shorter chain between the ends of `functions`, or two as short. It
    /// follows what no name shows, such as a constructor that is inherited.
    pub fn knows_a_rival(&self, functions: &[DefinitionId]) -> bool {
        let symbol = |id: &DefinitionId| {
            self.graph.file(&self.text.files[id.file].path)?.symbol_at(self.text.definition(*id).line)
        };
        let ends = functions.first().and_then(symbol).zip(functions.last().and_then(symbol));
        ends.is_some_and(|(from, to)| {
            let chain = self.graph.chain(Some(from), to, false);
            let is_sure = !chain.steps.is_empty() && chain.steps.iter().all(|step| step.kind == UseKind::Resolved);
            let calls = functions.len() - 1;
            is_sure && (chain.steps.len() < calls || (chain.steps.len() == calls && chain.has_equal))
        })
    }

    /// What a name may mean where it has no single target: its candidates, and wherever the graph leads. Either can be
    /// wrong, as when a file has an attribute that is named like a function which it imports.
    pub fn possible_targets(&self, site: Site) -> impl Iterator<Item = DefinitionId> {
        let occurrence = self.text.occurrence(site);
        let claims = self.claims(site.file).get(&(occurrence.line, occurrence.name)).into_iter().flatten();
        let claimed = claims.filter_map(|claim| claim.target());
        let claimed = claimed.filter_map(|it| self.text.defined_at(it.file().path(), it.line(), Name::new(it.name())));
        self.candidates(site).into_iter().chain(claimed.map(|id| self.as_named(id)))
    }

    /// The definitions that a name can mean, as far as its own line shows.
    pub fn candidates(&self, site: Site) -> Vec<DefinitionId> {
        let (text, file, occurrence) = (self.text, &self.text.files[site.file], self.text.occurrence(site));
        let named = text.named(occurrence.name).iter().copied().filter(|id| {
            text.files[id.file].language == file.language && (id.file == site.file || !text.definition(*id).is_local)
        });
        if file.language.has.only_methods {
            return members::candidates(text, site, named.collect());
        }
        let narrowed = |all: &[DefinitionId], fits: &dyn Fn(DefinitionId) -> bool| {
            Some(Vec::from_iter(all.iter().copied().filter(|id| fits(*id)))).filter(|found| !found.is_empty())
        };
        let before = file.text[..occurrence.offset as usize].trim_end();
        let is_member = match occurrence.role {
            Role::Call(form) if form != CallForm::Jsx && form != CallForm::New => form.is_member(),
            _ => (before.ends_with('.') && !before.ends_with("..")) || before.ends_with("::"),
        };
        if !is_member {
            let free = Vec::from_iter(named.filter(|id| !text.definition(*id).kind.is_method()));
            let at_home = narrowed(&free, &|id| text.files[id.file].home() == file.home());
            return at_home.unwrap_or(if file.language.has.folder_packages { Vec::new() } else { free });
        }

        let members = Vec::from_iter(named);
        let object = before.trim_end_matches(['.', ':', '?']);
        let qualifier = &object[object.trim_end_matches(is_word).len()..];
        let is_owned_by = |id, owner: Option<&str>| owner.is_some() && text.definition(id).owner.as_deref() == owner;
        let is_own = ["self", "Self", "this", "cls"].contains(&qualifier);
        let found = if is_own {
            let owner =
                text.function_at(site.file, occurrence.offset).and_then(|id| text.definition(id).owner.as_deref());
            narrowed(&members, &|id| id.file == site.file && is_owned_by(id, owner))
        } else {
            let is_in_module =
                |id: DefinitionId| text.definition(id).owner.is_none() && text.files[id.file].module() == qualifier;
            narrowed(&members, &|id| is_owned_by(id, Some(qualifier)) || is_in_module(id))
        };
        let is_another_type = before.ends_with("::") && qualifier.starts_with(char::is_uppercase) && !is_own;
        let is_on_object = file.language.has.colon_paths && before.ends_with('.');
        found.unwrap_or_else(|| {
            let fits = |id: &DefinitionId| match text.definition(*id).kind {
                Kind::Declared => true,
                kind => !is_another_type && (kind.is_method() || !is_on_object),
            };
            members.iter().copied().filter(fits).collect()
        })
    }
}
