//! The chain requirement → module → verification → file → anchor → log event, and where it breaks.

mod chain;
mod events;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use chain::Chain;
use events::Event;
use gvg_base::{Problem, Result};
use serde::Serialize;

use crate::anchor::{Address, Target};
use crate::artifacts::{Module, Requirement};
use crate::words::{FLOW, count, is_id, list};
use crate::{Finding, Kind, Place, Project};

#[derive(Serialize)]
pub struct Trace<'p> {
    chains: Vec<Chain<'p>>,
    /// The broken links.
    pub findings: Vec<Finding>,
    notes: Vec<String>,
}

/// Gathers the modules that a subject leads to.
struct Tracer<'p> {
    project: &'p Project,
    modules: BTreeSet<&'p String>,
    /// If there are any, chains show no other files and anchors.
    focus: Vec<Target<'p>>,
    findings: Vec<Finding>,
}

/// Without a subject it starts from each event of `log`, or else from every requirement and module.
pub fn trace<'p>(
    project: &'p Project,
    subject: Option<&str>,
    log: Option<&Path>,
    allowed: &[Kind],
) -> Result<Trace<'p>> {
    project.require_modules()?;
    let mut logged = log.map(Event::in_log).transpose()?.unwrap_or_default();
    let mut tracer = Tracer { project, modules: BTreeSet::new(), focus: Vec::new(), findings: Vec::new() };
    match subject.map(str::trim) {
        Some(line) if line.starts_with('{') || line.contains("][") => {
            let remedy = "give JSON with an `anchor`, or a line with [function][BLOCK_NAME]";
            let event = Event::logged(Place::new("<argument>", 1), line)
                .ok_or_else(|| Problem::new("the event names no anchor", remedy))?;
            tracer.event(&event);
            logged.push(event);
        }
        Some(subject) => tracer.subject(subject)?,
        None if log.is_some() => logged.iter().for_each(|event| tracer.event(event)),
        None => {
            project
                .artifacts
                .requirements
                .iter()
                .filter(|requirement| requirement.id.is_some())
                .for_each(|it| tracer.requirement(it));
            tracer.modules.extend(project.artifacts.modules.keys());
        }
    }
    let Tracer { modules, focus, mut findings, .. } = tracer;
    let chain = |id| Chain::of(project, &project.artifacts.modules[id], &focus, &logged, &mut findings);
    let chains = modules.into_iter().map(chain).collect();
    findings.extend(project.artifacts.verification_errors.iter().cloned());
    findings.retain(|finding| !allowed.contains(&finding.kind));
    findings.sort();
    findings.dedup_by(|a, b| (&a.place, a.kind, &a.message) == (&b.place, b.kind, &b.message));
    Ok(Trace { chains, findings, notes: project.notes() })
}

impl<'p> Tracer<'p> {
    fn subject(&mut self, subject: &str) -> Result<()> {
        let (project, requirements) = (self.project, &self.project.artifacts.requirements);
        if let Some(module) = project.module(subject) {
            self.modules.insert(&module?.id);
        } else if let Some(requirement) =
            requirements.iter().find(|it| it.id.as_ref().is_some_and(|id| id.eq_ignore_ascii_case(subject)))
        {
            self.requirement(requirement);
        } else if let Some((flow, _)) = project.artifacts.flows.get_key_value(subject) {
            let through = project.artifacts.modules.values().filter(|module| serves(project, module, flow));
            self.modules.extend(through.map(|module| &module.id));
            if self.modules.is_empty() {
                return Err(Problem::new(
                    format!("{flow} names no module, and none names it"),
                    "name its modules in its entry",
                ));
            }
        } else if !self.anchor(&Address::parse(subject)) {
            let words = subject.to_lowercase();
            let matching = Vec::from_iter(
                requirements.iter().filter(|it| !words.is_empty() && it.text.to_lowercase().contains(&words)),
            );
            if matching.is_empty() {
                let remedy = "give a requirement's id or some of its words, a module's id, function:BLOCK_NAME, or a logged event";
                return Err(Problem::new(format!("`{subject}` is not a requirement, module or anchor"), remedy));
            }
            matching.into_iter().for_each(|requirement| self.requirement(requirement));
        }
        Ok(())
    }

    fn requirement(&mut self, requirement: &'p Requirement) {
        let (project, label) = (self.project, requirement.label());
        let stale = Vec::from_iter(requirement.links.iter().filter(|id| project.artifacts.lacks(id)));
        if !stale.is_empty() {
            let message = format!("{label} names what is not declared: {}", list(stale));
            self.findings.push(requirement.place.finding(
                Kind::StaleCrosslinks,
                message,
                "correct each id, or declare it",
            ));
        }
        let modules =
            Vec::from_iter(project.artifacts.modules.values().filter(|module| realises(project, module, requirement)));
        if modules.is_empty() {
            let remedy = "name a module in it, or a flow that names one";
            self.findings.push(requirement.place.finding(
                Kind::RequirementWithoutModule,
                format!("{label} leads to no module"),
                remedy,
            ));
        }
        self.modules.extend(modules.into_iter().map(|module| &module.id));
    }

    /// Returns whether it exists.
    fn anchor(&mut self, address: &Address) -> bool {
        let targets = address.targets(self.project);
        for Target { source, section } in &targets {
            let owners = self.project.owners(&source.path);
            self.modules.extend(owners);
            if owners.is_empty() {
                let (place, message) = (
                    source.at(section.map_or(1, |it| it.first_line)),
                    format!("no module owns the file of `{address}`"),
                );
                self.findings.push(place.finding(Kind::CodeWithoutModule, message, "name its module in LINKS"));
            }
        }
        let exists = !targets.is_empty();
        self.focus.extend(targets);
        exists
    }

    fn event(&mut self, event: &Event) {
        let (project, address) = (self.project, &event.address);
        if !self.anchor(address) {
            return self.findings.push(chain::unanchored(project, event));
        }
        let owners = BTreeSet::from_iter(
            address.targets(project).into_iter().flat_map(|target| project.owners(&target.source.path)),
        );
        let leads_here = |id: &String| {
            let mut named =
                project.artifacts.requirements.iter().filter(|requirement| requirement.id.as_ref() == Some(id));
            named.any(|requirement| {
                owners.iter().any(|owner| realises(project, &project.artifacts.modules[*owner], requirement))
            })
        };
        let module = event.module.iter().filter(|id| is_id(id) && !owners.contains(id));
        for claim in module.chain(event.requirement.iter().filter(|id| is_id(id) && !leads_here(id))) {
            let message = format!("the event names {claim}, which does not lead to `{address}` in {}", list(&owners));
            self.findings.push(event.place.finding(
                Kind::EventMismatch,
                message,
                "correct the log statement, or the artifacts",
            ));
        }
    }
}

/// Either may name the other, or both the same flow.
fn realises(project: &Project, module: &Module, requirement: &Requirement) -> bool {
    let flows = requirement.links.iter().filter(|id| id.starts_with(FLOW));
    requirement.links.contains(&module.id) || flows.chain(&requirement.id).any(|id| serves(project, module, id))
}

/// Whether the flow `id` names the module, or the module or one of its files names `id`.
fn serves(project: &Project, module: &Module, id: &String) -> bool {
    project.artifacts.flows.get(id).is_some_and(|named| named.contains(&module.id))
        || module.mentions.contains(id)
        || project
            .files_of(&module.id)
            .any(|source| source.text.contains(id) && source.markup.ids("LINKS").contains(id))
}

impl fmt::Display for Trace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.chains.iter().try_for_each(|chain| writeln!(f, "{chain}"))?;
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        write!(f, "{} in {}", count(self.findings.len(), "broken link"), count(self.chains.len(), "module"))
    }
}
