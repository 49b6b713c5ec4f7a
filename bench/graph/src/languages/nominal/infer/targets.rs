//! From the meaning of a site's expression to its targets, and the routes that lead to methods.

use super::members::Unseen;
use super::*;
use crate::source::{Site, SiteKind, SymbolId};

impl Inference<'_> {
    pub(super) fn targets(&mut self) -> Vec<(SiteId, Target)> {
        let sites = &self.program.project.files[self.file as usize].outline.sites;
        let mut targets = Vec::with_capacity(sites.len());
        for ((id, site), &expr) in sites.iter().zip(&self.facts().uses) {
            self.site_targets(site, expr, &mut |target| targets.push((id, target)));
        }
        targets.shrink_to_fit();
        targets
    }

    fn site_targets(&mut self, site: &Site, expr: ExprId, add: &mut impl FnMut(Target)) {
        let (program, &Site { kind, within, .. }) = (self.program, site);
        match self.meaning(self.here(expr)) {
            Meaning::Namespace(_) => add(Target::Foreign),
            Meaning::Type(ty) => match self.types.class_of(ty).filter(|&class| !program.classes[class].is_library) {
                Some(class) => program.class_definitions(class).map(Target::Named).for_each(add),
                None => add(Target::Foreign),
            },
            Meaning::Methods(Origin::Unknown) => {
                let context = self.context_within(within);
                let (members, unseen) = self.within(context, |this| this.named_methods(expr));
                for &member in &members {
                    add(program.member_definition(member).map_or(Target::Foreign, |to| match kind {
                        SiteKind::Mention => Target::Named(to),
                        _ if members.len() == 1 && unseen != Unseen::Anything => Target::Dispatched(to),
                        _ => Target::Possible(to),
                    }));
                }
                match unseen {
                    Unseen::Library if members.is_empty() => add(Target::Foreign),
                    _ if members.is_empty() || unseen == Unseen::Anything => add(Target::Unresolved),
                    _ => {}
                }
            }
            Meaning::Value(_, origin) | Meaning::Methods(origin) => self.origin_targets(kind, origin, add),
        }
    }

    /// That of the innermost named type around `symbol`.
    fn context_within(&self, symbol: Option<SymbolId>) -> Context {
        let symbols = &self.program.project.files[self.file as usize].outline.symbols;
        let mut around = std::iter::successors(symbol, |&inner| symbols[inner].parent);
        let found = around.find_map(|symbol| self.facts().types.iter().find(|(_, ty)| ty.symbol == Some(symbol)));
        found.map(|(id, ty)| Context { ty: Some(id), ..ty.context }).unwrap_or_default()
    }

    fn origin_targets(&self, kind: SiteKind, origin: Origin, add: &mut impl FnMut(Target)) {
        let program = self.program;
        let of = |member, target: fn(Definition) -> Target| {
            let is_generated = program.member(member).flags.has(Flags::GENERATED);
            program.member_definition(member).map_or(Target::Foreign, if is_generated { Target::Named } else { target })
        };
        match origin {
            Origin::Unknown => add(Target::Unresolved),
            Origin::Elsewhere => add(Target::Foreign),
            Origin::Field(field) if kind == SiteKind::Call => add(of(field, Target::Static)),
            Origin::Field(field) => {
                // The same field may stand on the other side of `#if`.
                let namesakes = program.members_named(program.owner(field), program.member(field).name);
                let is_twin = |&it: &MemberRef| {
                    program.member(it).parameters.is_none() && program.member(it).interface == UNKNOWN
                };
                if program.member(field).condition == ConditionId::default() {
                    add(of(field, Target::Named));
                } else {
                    namesakes.filter(is_twin).for_each(|twin| add(of(twin, Target::Named)));
                }
            }
            Origin::Method { member, is_virtual } => {
                add(of(member, if is_virtual { Target::Dispatched } else { Target::Static }));
                // Nothing names the class of an extension method, or the other parts of one that is constructed.
                let (class, declared) = (program.owner(member), program.member(member));
                if declared.flags.has(Flags::EXTENSION)
                    || (declared.name == CONSTRUCTOR && program.classes[class].parts.len() > 1)
                {
                    program.class_definitions(class).map(Target::Named).for_each(add);
                }
            }
            Origin::Class(class) => {
                let mut parts = program.class_definitions(class);
                add(parts.next().map_or(Target::Foreign, Target::Static));
                parts.map(Target::Named).for_each(add);
            }
            Origin::Choice(at) => {
                let choice = &self.choices[at as usize];
                choice.sure.into_iter().for_each(|sure| self.origin_targets(kind, sure, add));
                choice.possible.iter().for_each(|&member| add(of(member, Target::Possible)));
            }
        }
    }

    pub(super) fn note_entries(&mut self, findings: &mut Findings) {
        let (program, facts) = (self.program, self.facts());
        for (site, label) in &facts.handlers {
            for (_, target) in findings.targets.iter().filter(|(id, _)| id == site) {
                if let Target::Static(to) | Target::Dispatched(to) | Target::Possible(to) = *target {
                    findings.entries.push((to, EntryPoint::Route(label.clone())));
                }
            }
        }
        let symbols = &program.project.files[self.file as usize].outline.symbols;
        for route in &facts.routes {
            let ancestors = self.ancestors(program.class_of(self.here(route.owner)));
            let parts =
                ancestors.iter().filter_map(|&it| self.types.class_of(it)).flat_map(|it| &program.classes[it].parts);
            let prefix = parts.filter(|_| !route.is_absolute).find_map(|&it| program.declaration(it).route.as_deref());
            let segments = [prefix.unwrap_or_default(), &route.path].map(|it| it.trim_matches(['/', '~']));
            let method = &symbols[route.method];
            let path = Vec::from_iter(segments.into_iter().filter(|segment| !segment.is_empty()))
                .join("/")
                .replace("[controller]", method.owner.as_deref().unwrap_or_default().trim_end_matches("Controller"))
                .replace("[action]", &method.name);
            let label = format!("{} /{path}", route.verb);
            let method = Definition { file: self.file, symbol: route.method };
            findings.entries.push((method, EntryPoint::Route(label.trim_start().into())));
        }
    }
}
