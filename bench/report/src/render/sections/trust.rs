//! How far to trust the result: what was measured, how it was judged, and what may be wrong with it.

use std::collections::BTreeSet;

use gvg_sandbox::Pin;

use super::{SectionWriter, paragraph, parts};
use crate::measured::{Measured, Model, Repository};
use crate::render::document::{Block, Fact, Fold, Part};
use crate::wording::audit::{self, ThreatReport, ThreatStatus};
use crate::wording::numbers::{capitalised, counted, joined, listed, shortened};
use crate::wording::{Label, Tone, phrases, verdict};

/// Each editing task has a commit of its own, and the JSON has them all.
const MOST_COMMITS: usize = 4;

impl SectionWriter<'_> {
    pub(super) fn trust(&self) -> Vec<Block> {
        let report = self.report;
        let lead = phrases::exploratory_cells(report).into_iter().chain([audit::summary(&report.audit)]);
        let parts = parts([
            ("What was measured", Fold::Never, vec![Block::Facts(self.measured())]),
            ("The verdicts in full", Fold::Never, self.verdicts()),
            ("The arms against each other", Fold::Never, self.rankings()),
            ("The audit", Fold::Never, self.audit()),
            (
                "Notes",
                Fold::Never,
                Vec::from_iter((!report.notes.is_empty()).then(|| Block::List(report.notes.clone()))),
            ),
            ("Amendments", Fold::Never, self.amendments()),
        ]);
        [Block::Lead(joined(lead, " "))].into_iter().chain(parts).collect()
    }

    fn measured(&self) -> Vec<Fact> {
        let report = self.report;
        let Measured { repositories, models, servers, gvg_versions, seal_commits } = &report.measured;
        let of_arm = |arm: &String| {
            let versions = servers.get(arm).into_iter().flatten();
            let versions = Vec::from_iter(versions.map(|(name, versions)| format!("{name} ({})", listed(versions))));
            match (*arm == report.method.baseline, &versions[..]) {
                (true, []) => format!("{arm}, the baseline"),
                (true, _) => format!("{arm}, the baseline, with {}", listed(versions)),
                (false, []) => arm.clone(),
                (false, [server]) => format!("{arm}, with the server {server}"),
                (false, _) => format!("{arm}, with the servers {}", listed(versions)),
            }
        };
        let arms = BTreeSet::from_iter(report.runs.iter().map(|it| (it.arm != report.method.baseline, &it.arm)));
        let is_exploratory = report.cells.iter().any(|cell| cell.exploratory.is_some());
        let seal = (!seal_commits.is_empty()).then(|| {
            format!(
                "The seal is in commit {} of the study.",
                listed(seal_commits.iter().map(|it| it.get(..12).unwrap_or(it)))
            )
        });
        let meaning = is_exploratory.then(|| {
            "An exploratory result may depend on choices made after the runs. Before you rely on it, repeat it \
             under a plan that `gvg plan freeze` has sealed."
                .to_owned()
        });
        let facts = [
            (
                if repositories.len() == 1 { "Repository" } else { "Repositories" },
                repositories.iter().map(repository).collect(),
            ),
            (if models.len() == 1 { "Model" } else { "Models" }, models.iter().map(model).collect()),
            ("Arms", arms.into_iter().map(|(_, arm)| of_arm(arm)).collect()),
            ("Answer keys", vec![report.keys.origin.join(" ")]),
            ("Coverage", report.keys.coverage.clone()),
            ("Harness", Vec::from_iter((!gvg_versions.is_empty()).then(|| format!("gvg {}", listed(gvg_versions))))),
            ("Runs", vec![format!("{} {}", phrases::runs(report), verdict::scope(report.names.work))]),
            ("Plan", seal.into_iter().chain(meaning).collect()),
        ];
        facts
            .into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(label, lines)| (label.to_owned(), lines))
            .collect()
    }

    fn audit(&self) -> Vec<Block> {
        let such = |status| Vec::from_iter(self.report.audit.iter().filter(|finding| finding.status == status));
        let [found, unknown, clear] = [ThreatStatus::Found, ThreatStatus::CannotTell, ThreatStatus::Clear].map(such);
        let name = |finding: &ThreatReport| capitalised(finding.threat.label());
        let part = |title: String, badge: &str, tone, blocks| {
            Block::Part(Part { title, badge: Some((badge.to_owned(), tone)), fold: Fold::Closed, blocks })
        };
        let mut blocks =
            vec![paragraph("gvg checks every study for faults that are known to mislead such comparisons.")];
        blocks.extend(found.iter().map(|it| {
            let facts =
                vec![("Seen".to_owned(), it.evidence.clone()), ("What to do".to_owned(), vec![it.remedy.to_owned()])];
            part(name(it), "found", Tone::Warning, vec![Block::Facts(facts)])
        }));
        if !unknown.is_empty() {
            let facts = Block::Facts(unknown.iter().map(|it| (name(it), it.evidence.clone())).collect());
            blocks.push(part(
                format!("{} that this data cannot show", counted(unknown.len(), "fault")),
                "unknown",
                Tone::Quiet,
                vec![facts],
            ));
        }
        if !clear.is_empty() {
            let names = paragraph(format!("{}.", capitalised(&listed(clear.iter().map(|it| it.threat.label())))));
            blocks.push(part(
                format!("{} checked for and not found", counted(clear.len(), "fault")),
                "clear",
                Tone::Good,
                vec![names],
            ));
        }
        blocks
    }

    fn amendments(&self) -> Vec<Block> {
        let blocks = |entry: &gvg_study::SealEntry| {
            [paragraph(phrases::amendment(entry)), Block::List(entry.changes.iter().map(ToString::to_string).collect())]
        };
        self.report.amendments.iter().flat_map(blocks).collect()
    }
}

fn repository(Repository { name, size, pins }: &Repository) -> String {
    let digits = shortened(pins.iter().map(Pin::short), MOST_COMMITS).join(", ");
    match &pins[..] {
        [] => format!("{name} ({size}), at a commit that the runs do not name"),
        [Pin::Digest(_)] => format!("{name} ({size}), a folder with the digest {digits}"),
        [_] => format!("{name} ({size}), at commit {digits}"),
        _ => format!("{name} ({size}), at commits {digits}"),
    }
}

fn model(Model { actor, served_as, agent_versions }: &Model) -> String {
    if actor.scripted {
        return format!("{}, a script that stands in for a model", actor.model);
    }
    let mut text = actor.model.clone();
    if served_as.iter().any(|name| *name != actor.model) {
        text += &format!(" (served as {})", listed(served_as));
    }
    match actor.agent.as_deref() {
        None => text + ", in an agent that the runs do not name",
        Some("builtin") => text + ", in gvg's own agent",
        Some(agent) => format!("{text}, in {agent} {}", listed(agent_versions)).trim_end().to_owned(),
    }
}
