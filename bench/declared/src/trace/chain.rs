//! The chain through one module.

use std::fmt;

use serde::Serialize;

use super::events::{Event, Origin};
use super::realises;
use crate::anchor::{Address, Target};
use crate::artifacts::{Criticality, Module, Requirement, Verification};
use crate::drift::structure;
use crate::project::ModuleSummary;
use crate::source::{Anchor, Section, Source};
use crate::words::list;
use crate::{Finding, Kind, Project, lint};

#[derive(Serialize)]
pub struct Chain<'p> {
    requirements: Vec<&'p Requirement>,
    module: ModuleSummary<'p>,
    verification: Vec<&'p Verification>,
    files: Vec<TracedFile<'p>>,
}

#[derive(Serialize)]
struct TracedFile<'p> {
    path: &'p str,
    anchors: Vec<Link>,
}

#[derive(Serialize)]
struct Link {
    name: String,
    line: u32,
    events: Vec<Event>,
}

impl<'p> Chain<'p> {
    /// Adds its broken links to `findings`.
    pub fn of(
        project: &'p Project,
        module: &'p Module,
        focus: &[Target<'p>],
        logged: &[Event],
        findings: &mut Vec<Finding>,
    ) -> Self {
        let id = &module.id;
        let sources = Vec::from_iter(project.files_of(id).filter(|source| !source.is_test));
        let verification = Vec::from_iter(project.artifacts.verifications_of(id));
        let requirements =
            Vec::from_iter(project.artifacts.requirements.iter().filter(|it| realises(project, module, it)));
        let mut events = Vec::from_iter(sources.iter().flat_map(|source| Event::in_code(source)));
        events.extend(verification.iter().flat_map(|entry| Event::expected_by(entry)).chain(logged.iter().cloned()));
        let events = Vec::from_iter(events.into_iter().map(|event| (event.address.targets(project), event)));

        let mut broken = structure::without_code(project, module);
        broken.extend(structure::unverified(project, module));
        broken.extend(verification.iter().flat_map(|entry| lint::verification(project, entry)));
        if requirements.is_empty() {
            let remedy = format!("name {id} in a requirement, or in a flow that a requirement names");
            broken.push(module.place.finding(
                Kind::ModuleWithoutRequirement,
                format!("no requirement leads to {id}"),
                remedy,
            ));
        }
        let stray = events.iter().filter(|(targets, event)| targets.is_empty() && event.origin != Origin::Log);
        broken.extend(stray.map(|(_, event)| unanchored(project, event)));

        let summary = project.summary(module);
        let mut files = Vec::new();
        for source in sources {
            let focused = Vec::from_iter(focus.iter().filter(|target| target.source.path == source.path));
            if !focus.is_empty() && focused.is_empty() {
                continue;
            }
            let is_in_focus = |section: &&Section| {
                focused.is_empty() || focused.iter().any(|target| target.section.is_none() || leads_to(target, section))
            };
            let mut anchors = Vec::new();
            for section in source.markup.code_sections().filter(is_in_focus) {
                let own = events.iter().filter(|(targets, _)| targets.iter().any(|target| leads_to(target, section)));
                let events = Vec::from_iter(own.map(|(_, event)| event.clone()));
                let is_silent = events.iter().all(|event| event.origin == Origin::Verification);
                // A block that a test expects in the log must log, however critical its module.
                if is_silent
                    && section.anchor.is_block()
                    && (summary.criticality == Criticality::Critical || !events.is_empty())
                {
                    let remedy = format!("log an event with the anchor `function:{}`", section.anchor);
                    broken.push(source.at(section.first_line).finding(
                        Kind::AnchorWithoutEvent,
                        format!("nothing logs {}", section.anchor),
                        remedy,
                    ));
                }
                anchors.push(Link { name: section.anchor.to_string(), line: section.first_line, events });
            }
            match structure::unmarked(source) {
                Some(finding) => broken.push(finding),
                None => broken.extend(unlinked(project, source, id).into_iter().chain(too_shallow(source, &summary))),
            }
            files.push(TracedFile { path: &source.path, anchors });
        }
        findings.extend(broken.into_iter().map(|finding| finding.of([id])));
        Self { requirements, module: summary, verification, files }
    }
}

fn leads_to(target: &Target, section: &Section) -> bool {
    target.section.is_some_and(|own| std::ptr::eq(own, section))
}

pub fn unanchored(project: &Project, Event { place, address, .. }: &Event) -> Finding {
    let elsewhere = Address { within: None, ..address.clone() };
    let elsewhere = address.block.as_ref().and_then(|_| elsewhere.targets(project).pop());
    let remedy = match elsewhere {
        Some(Target { source, section: Some(block) }) => {
            format!("name the function of the block at {}", source.at(block.first_line))
        }
        _ => "correct the name, or add the anchor".into(),
    };
    place.finding(
        Kind::EventWithoutAnchor,
        format!("the event names `{address}`, which is not an anchor in the code"),
        remedy,
    )
}

fn unlinked(project: &Project, source: &Source, id: &str) -> Option<Finding> {
    let contract = source.markup.section(&Anchor::ModuleContract)?;
    let is_owner =
        |link: &String| project.owners(&source.path).iter().any(|owner| link.trim_start_matches("V-") == owner);
    let is_linked = source.markup.ids("LINKS").iter().any(is_owner);
    let place = source.at(source.markup.field("LINKS").map_or(contract.first_line, |field| field.line));
    (!is_linked).then(|| {
        place.finding(
            Kind::FileNotLinked,
            format!("the file belongs to {id}, and does not link to it"),
            format!("add {id} to LINKS"),
        )
    })
}

/// An auxiliary module needs only its files' anchors, a standard one also contracts, and a critical one blocks too.
fn too_shallow(source: &Source, module: &ModuleSummary) -> Option<Finding> {
    let exports =
        source.surface().filter(|_| module.criticality > Criticality::Auxiliary && !source.is_generated())?.exports();
    let functions = Vec::from_iter(exports.into_iter().filter(|definition| definition.signature.is_some()));
    let contracted = Vec::from_iter(source.markup.contracts().flat_map(|(written, _)| crate::source::names(written)));
    let bare = Vec::from_iter(functions.iter().filter(|function| !contracted.contains(&function.name)));
    let mut lacks = Vec::new();
    if !bare.is_empty() {
        lacks.push(format!("contracts for {}", list(bare.iter().map(|function| format!("`{}`", function.name)))));
    }
    if module.criticality == Criticality::Critical && !functions.is_empty() && source.markup.blocks().next().is_none() {
        lacks.push("blocks".into());
    }
    let first = bare.first().copied().or(functions.first()).filter(|_| !lacks.is_empty())?;
    let message = format!("{} is {}, and this file has no {}", module.id, module.criticality, lacks.join(", and no "));
    Some(source.at(first.line).finding(Kind::MarkupTooShallow, message, "add them, or lower the module's criticality"))
}

impl fmt::Display for Chain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.requirements.iter().try_for_each(|it| writeln!(f, "requirement {} {}", it.label(), it.place))?;
        writeln!(f, "module {}", self.module)?;
        self.verification.iter().try_for_each(|entry| writeln!(f, "verify {entry}"))?;
        for file in &self.files {
            writeln!(f, "file {}", file.path)?;
            for anchor in &file.anchors {
                writeln!(f, "  {} line {}", anchor.name, anchor.line)?;
                for Event { origin, place, belief, .. } in &anchor.events {
                    writeln!(
                        f,
                        "    {origin} at {place}{}",
                        belief.as_ref().map(|belief| format!(": {belief}")).unwrap_or_default()
                    )?;
                }
            }
        }
        Ok(())
    }
}
