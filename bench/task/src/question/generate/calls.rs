//! A function's callers and callees, given only if every occurrence that could matter is accounted for.

use std::collections::BTreeSet;

use gvg_base::re;
use gvg_lang::CallForm;

use super::Rejection::{self, Ambiguous, Unconfirmed};
use super::resolver::{Resolver, Target};
use super::text::{DefinitionId, FileRole, Kind, Role, Site, Span, Text};

pub struct Calls<'a> {
    pub text: &'a Text,
    pub resolver: Resolver<'a>,
}

#[derive(Debug, Clone, Copy)]
pub struct Call {
    pub site: Site,
    pub caller: DefinitionId,
    pub callee: DefinitionId,
}

impl Calls<'_> {
    /// Whether all readers would give this function the same name and place, and none would take it for a test.
    pub fn is_nameable(&self, id: DefinitionId) -> bool {
        self.is_listable(id)
            && self.text.definition(id).kind != Kind::Constructor
            && !self.text.has_twin(id)
            && !self.adds_an_overload(id)
    }

    /// Whether it is an extension method that only the types of a call's arguments may tell from a namesake.
    fn adds_an_overload(&self, id: DefinitionId) -> bool {
        let parameters = |id: DefinitionId| self.text.definition(id).parameters.as_ref();
        parameters(id).filter(|own| own.extends).is_some_and(|own| {
            self.text
                .namesakes(id)
                .iter()
                .any(|&other| other != id && parameters(other).is_some_and(|it| it.overlap(own)))
        })
    }

    /// Whether it is an overload that the number of a call's arguments singles out. Their types may be hard to know.
    pub fn is_plain_overload(&self, id: DefinitionId) -> bool {
        let (own, parameters) = (self.text.definition(id), |id| self.text.definition(id).parameters.as_ref());
        let differs = |twin| parameters(twin).zip(parameters(id)).is_some_and(|(a, b)| !a.overlap(b));
        own.kind.is_method() && self.text.has_twin(id) && self.text.twins(id).all(differs) && self.is_listable(id)
    }

    fn can_be_subject(&self, id: DefinitionId) -> bool {
        self.is_nameable(id) || self.is_plain_overload(id)
    }

    /// Whether an answer can list it. That takes only its name, which overloads share, and some constructors have.
    fn is_listable(&self, id: DefinitionId) -> bool {
        let (definition, file) = (self.text.definition(id), &self.text.files[id.file]);
        let has = &file.language.has;
        let overlaps = |error: &Span| error.start < definition.span.end && definition.span.start < error.end;
        definition.kind.is_function()
            && !file.errors.iter().chain(&file.skipped).any(overlaps)
            && (definition.kind != Kind::Constructor || has.only_methods)
            && !definition.is_local
            // A blanket `impl` has a type parameter where readers expect a type.
            && definition.owner.as_ref().is_none_or(|owner| owner.len() > 1 || !definition.inherits)
            && definition.name.chars().all(gvg_lang::is_word)
            && file.role != FileRole::Doubtful
            && (has.overloads || !self.text.has_twin(id))
    }

    /// The function that a reader would say holds this place.
    pub fn holder(&self, file: usize, offset: u32) -> Result<DefinitionId, Rejection> {
        self.text.function_at(file, offset).filter(|id| self.is_listable(*id)).ok_or(Ambiguous)
    }

    /// How often the name of `id` is written as a call, whatever it means there.
    pub fn apparent_calls(&self, id: DefinitionId) -> usize {
        self.text.sites(id).filter(|site| matches!(self.text.occurrence(*site).role, Role::Call(_))).count()
    }

    /// How many names that the project defines are written as calls in `id`, whatever they mean there.
    pub fn apparent_callees(&self, id: DefinitionId) -> usize {
        let written = self.text.sites_in(id).map(|site| self.text.occurrence(site));
        let calls = written.filter(|it| matches!(it.role, Role::Call(_)) && !self.text.named(it.name).is_empty());
        BTreeSet::from_iter(calls.map(|call| call.name)).len()
    }

    /// Every call of `callee` outside tests.
    pub fn callers(&self, callee: DefinitionId) -> Result<Vec<Call>, Rejection> {
        let definition = self.text.definition(callee);
        let language = self.text.files[callee.file].language;
        let implements_trait = language.has.traits && definition.inherits;
        // Statements and libraries call such a method without naming it.
        let is_implicit = language.has.only_methods
            && language.lines.is_standard_method(&definition.name)
            && self.may_dispatch(Target::Outside, callee);
        if !self.can_be_subject(callee) || is_implicit || definition.is_default_export || implements_trait {
            return Err(Ambiguous);
        }
        if self.text.unread.has_name(&definition.name) {
            return Err(Unconfirmed);
        }
        let mut calls = Vec::new();
        for site in self.text.sites(callee) {
            let occurrence = self.text.occurrence(site);
            match (occurrence.role, self.resolver.target(site)) {
                (_, Target::Unknown) => return Err(Unconfirmed),
                (Role::Call(form), Target::Defined(id)) if id == callee && form != CallForm::Macro => {
                    calls.push(Call { site, caller: self.holder(site.file, occurrence.offset)?, callee });
                }
                // Handed on or renamed, it is called where its name is not written.
                (_, Target::Defined(id)) if id == callee => return Err(Ambiguous),
                (Role::Call(form), other)
                    if (form.is_member() || language.has.only_methods) && self.may_dispatch(other, callee) =>
                {
                    return Err(Ambiguous);
                }
                // `questions check` could not tell it from a call that the key lacks.
                (Role::Call(_), Target::Outside)
                    if language.has.only_methods && !self.resolver.is_compiler(language) =>
                {
                    return Err(Unconfirmed);
                }
                _ => {}
            }
        }
        if calls.iter().any(|call| call.caller == callee) { Err(Ambiguous) } else { Ok(calls) }
    }

    /// Whether a call of `called`, which has the same name, might count as a call of `method`.
    pub fn may_dispatch(&self, called: Target, method: DefinitionId) -> bool {
        let definition = self.text.definition(method);
        if self.text.files[method.file].language.has.only_methods {
            return self.may_override(called, method);
        }
        let called = match called {
            Target::Defined(id) => Some(self.text.definition(id).kind),
            _ => None,
        };
        match (definition.kind, called) {
            (_, Some(kind)) if !kind.is_method() => false,
            (Kind::Declared, called) => called.is_some(),
            (Kind::Method, called) => match &self.text.files[method.file].language.has {
                has if has.traits => definition.inherits && called != Some(Kind::Method),
                has if has.implicit_interfaces => called != Some(Kind::Method),
                _ => definition.inherits || called != Some(Kind::Method),
            },
            _ => false,
        }
    }

    /// The same where types say what they extend.
    fn may_override(&self, called: Target, method: DefinitionId) -> bool {
        let (own, hierarchy) = (self.text.definition(method), &self.text.hierarchy);
        match called {
            Target::Defined(id) => {
                let other = self.text.definition(id);
                let overlap = own.parameters.as_ref().zip(other.parameters.as_ref()).is_none_or(|(a, b)| a.overlap(b));
                let is_overload = id.file == method.file && own.type_name() == other.type_name();
                own.kind.is_method()
                    && other.kind.is_method()
                    && overlap
                    && !is_overload
                    && hierarchy.are_related(own, other)
            }
            // Every type extends the language's `Object`.
            _ => hierarchy.has_foreign_base(own) || re!("^(?i:toString|equals|(get)?hashCode)$").is_match(&own.name),
        }
    }

    /// Every call of one of the project's functions in the body of `caller`.
    ///
    /// With them comes what an answer may fairly add: the types that it constructs, and the functions that it hands on.
    pub fn callees(&self, caller: DefinitionId) -> Result<(Vec<Call>, Vec<DefinitionId>), Rejection> {
        let (file, definition) = (&self.text.files[caller.file], self.text.definition(caller));
        let body = definition.body.as_ref().filter(|_| self.can_be_subject(caller)).ok_or(Ambiguous)?;
        if self.text.unread.has_name_in_code(&definition.name) {
            return Err(Unconfirmed);
        }
        let (mut calls, mut allowed) = (Vec::new(), Vec::new());
        for site in self.text.sites_in(caller) {
            let occurrence = self.text.occurrence(site);
            let Role::Call(form) = occurrence.role else {
                allowed.extend(self.handed_on(site).filter(|id| *id != caller));
                continue;
            };
            let builds_a_variant =
                file.language.has.variant_calls && file.word_at(occurrence.offset).starts_with(char::is_uppercase);
            if form == CallForm::Macro || builds_a_variant {
                continue;
            }
            match self.resolver.target(site) {
                // The prompt leaves constructors out.
                Target::Unknown | Target::Outside if form == CallForm::New && file.language.has.only_methods => {}
                Target::Outside if self.text.unread_modules(site).next().is_some() => return Err(Unconfirmed),
                Target::Outside => {}
                Target::Unknown => return Err(Unconfirmed),
                Target::Vague => return Err(Ambiguous),
                Target::Defined(id) if self.text.definition(id).kind == Kind::Type => allowed.push(id),
                Target::Defined(callee) => {
                    let is_own =
                        body.contains(&occurrence.offset) && self.holder(site.file, occurrence.offset)? == caller;
                    let is_renamed = *self.text.definition(callee).name != *file.word_at(occurrence.offset);
                    if !is_own || is_renamed || callee == caller || !self.is_listable(callee) {
                        return Err(Ambiguous);
                    }
                    calls.push(Call { site, caller, callee });
                }
            }
        }
        Ok((calls, allowed))
    }

    fn handed_on(&self, site: Site) -> Option<DefinitionId> {
        let meant = match (self.text.occurrence(site).role, self.resolver.target(site)) {
            (Role::Other, Target::Defined(id)) => vec![id],
            (Role::Other, Target::Unknown) => self.resolver.candidates(site),
            _ => Vec::new(),
        };
        meant.first().copied().filter(|id| meant.len() == 1 && self.is_listable(*id))
    }
}
