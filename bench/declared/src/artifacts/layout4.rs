//! GRACE 4: `.grace/`, whose indexes route to the documents that hold the entries.

use std::collections::BTreeSet;

use super::xml::Element;
use super::{ArtifactReader, bundles, requirements};
use crate::Kind;
use crate::tree::Pattern;
use crate::words::{FLOW, MODULE, VERIFICATION};

pub const FOLDER: &str = ".grace";
pub const VERSION: &str = "4.0";

/// The files of `context/`, with their roots.
pub const CONTEXT: [(&str, &str); 5] = [
    ("requirements", "GraceRequirements"),
    ("technology", "GraceTechnology"),
    ("principles", "GracePrinciples"),
    ("deployment", "GraceDeployment"),
    ("ux-guidelines", "GraceUXGuidelines"),
];

/// An index and its documents.
pub struct IndexedFolder {
    pub folder: &'static str,
    /// As in `GraceGraphIndex`.
    pub noun: &'static str,
    pub route: &'static str,
    entries: &'static [&'static str],
}

pub const GRAPH: IndexedFolder =
    IndexedFolder { folder: "graph", noun: "Graph", route: "GD-", entries: &[MODULE, FLOW] };
pub const VERIFICATIONS: IndexedFolder =
    IndexedFolder { folder: "verification", noun: "Verification", route: "VD-", entries: &[VERIFICATION] };

pub(super) fn read(reader: &mut ArtifactReader) {
    CONTEXT.into_iter().for_each(|(name, root)| context(reader, name, root));
    reader.artifacts.graph_errors = reader.fatal_errors_of(|reader| GRAPH.read(reader));
    reader.artifacts.verification_errors = reader.fatal_errors_of(|reader| VERIFICATIONS.read(reader));
    bundles::read(reader);
}

/// A document's root, which is used even if it is not the one expected.
pub(super) fn read_root(reader: &mut ArtifactReader, path: &str, expected: &str) -> Option<Element> {
    let root = reader.document(path)?;
    if root.name != expected || root.attribute("graceVersion") != Some(VERSION) {
        let version = root.attribute("graceVersion").unwrap_or("none");
        let message = format!("the root is <{}>, with graceVersion {version}", root.name);
        reader.note(
            path,
            root.line,
            Kind::WrongRoot,
            message,
            format!("write <{expected} graceVersion=\"{VERSION}\">"),
        );
    }
    Some(root)
}

fn context(reader: &mut ArtifactReader, name: &str, expected: &str) {
    let path = format!("{FOLDER}/context/{name}.xml");
    let Some(root) = read_root(reader, &path, expected) else { return };
    let is_waived = root.field(&["Applicability"]).is_some_and(|word| word.eq_ignore_ascii_case("not-applicable"));
    let fault = if root.is_empty() {
        Some(("it says nothing", "fill it in"))
    } else if is_waived && !matches!(name, "deployment" | "ux-guidelines") {
        Some(("only deployment and ux-guidelines may be not-applicable", "fill it in"))
    } else {
        (is_waived && root.field(&["Reason"]).is_none())
            .then_some(("it is marked not-applicable, but gives no reason", "add a <Reason>"))
    };
    if let Some((message, remedy)) = fault {
        reader.note(&path, root.line, Kind::EmptyContext, message, remedy);
    }
    if name == "requirements" {
        reader.artifacts.requirements = requirements::read(&path, &root);
    }
}

impl IndexedFolder {
    fn read(&self, reader: &mut ArtifactReader) {
        let folder = format!("{FOLDER}/{}", self.folder);
        let index_path = format!("{folder}/index.xml");
        let index = read_root(reader, &index_path, &format!("Grace{}Index", self.noun));
        let mut unrouted = reader.tree.below(&folder);
        unrouted.retain(|path| path.ends_with(".xml") && *path != index_path);
        for route in index.iter().flat_map(Element::all).filter(|tag| tag.name.starts_with(self.route)) {
            let paths = Vec::from_iter(route.children(&["Path"]).map(|path| Pattern::new(&path.text()).text));
            match paths.as_slice() {
                [path] if unrouted.remove(&format!("{FOLDER}/{path}")) => {
                    self.document(reader, &format!("{FOLDER}/{path}"), Some((&index_path, route)));
                }
                _ => {
                    let message = format!("{} does not lead to a document of its own in {folder}/", route.name);
                    let remedy = format!("give it one <Path>, such as {}/main.xml", self.folder);
                    reader.note(&index_path, route.line, Kind::InvalidRoute, message, remedy);
                }
            }
        }
        // Their entries still count, so that one fault in an index does not show as drift everywhere.
        for path in unrouted {
            if index.is_some() {
                reader.note(&path, 1, Kind::InvalidRoute, "no route leads here", format!("add one to {index_path}"));
            }
            self.document(reader, &path, None);
        }
    }

    fn document(&self, reader: &mut ArtifactReader, path: &str, route: Option<(&str, &Element)>) {
        let Some(root) = read_root(reader, path, &format!("Grace{}Document", self.noun)) else { return };
        let wrapper = root.children.iter().find(|tag| tag.name.starts_with(self.route)).unwrap_or(&root);
        let is_entry = |tag: &&Element| self.entries.iter().any(|prefix| tag.name.starts_with(prefix));
        let mut entries = Vec::new();
        let mut pending = Vec::from_iter(root.children.iter().rev());
        while let Some(tag) = pending.pop() {
            if !is_entry(&tag) {
                pending.extend(tag.children.iter().rev());
            } else if wrapper.children.iter().any(|child| std::ptr::eq(child, tag)) {
                entries.push(tag);
            } else if !tag.is_empty() {
                let message = format!("{} is not a direct child of <{}>", tag.name, wrapper.name);
                reader.note(path, tag.line, Kind::InvalidAnchor, message, "move it there");
                entries.push(tag);
            }
        }
        entries.iter().for_each(|entry| reader.entry(path, entry));

        let Some((index, route)) = route else { return };
        if wrapper.name != route.name {
            let message = format!("the index calls this document {}, but it holds <{}>", route.name, wrapper.name);
            reader.note(
                path,
                wrapper.line,
                Kind::IndexMismatch,
                message,
                format!("wrap its entries in <{}>", route.name),
            );
        }
        let owned = Vec::from_iter(route.children(&["Owns"]).flat_map(|owns| &owns.children));
        let names = |tags: &[&Element]| BTreeSet::from_iter(tags.iter().map(|tag| tag.name.clone()));
        let (listed, held) = (names(&owned), names(&entries));
        for tag in owned.iter().filter(|tag| !held.contains(&tag.name)) {
            let message = format!("{} owns {}, which {path} does not hold", route.name, tag.name);
            reader.note(index, tag.line, Kind::IndexMismatch, message, "remove it here, or add its entry");
        }
        for tag in entries.iter().filter(|tag| !listed.contains(&tag.name)) {
            let remedy = format!("add <{}/> to <Owns> at {index}:{}", tag.name, route.line);
            reader.note(path, tag.line, Kind::IndexMismatch, format!("the index does not list {}", tag.name), remedy);
        }
    }
}
