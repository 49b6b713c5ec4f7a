//! Requirements. The format is free: some have an id as their tag, and most have none.

use serde::Serialize;

use super::xml::Element;
use crate::Place;
use crate::words::{is_id, is_node};

#[derive(Debug, Serialize)]
pub struct Requirement {
    pub id: Option<String>,
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
    /// The modules and flows that it names.
    #[serde(skip)]
    pub links: Vec<String>,
}

pub(super) fn read(path: &str, root: &Element) -> Vec<Requirement> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(root.children.iter().rev()));
    while let Some(element) = pending.pop() {
        let is_tagged = is_id(&element.name) && !is_node(&element.name);
        let links = Vec::from_iter(element.ids().filter(|id| is_node(id)).map(String::from));
        let is_linked_text = !links.is_empty() && !element.own_text.trim().is_empty();
        if element.is(&["NonGoals", "Risks", "OpenQuestions", "Deviations", "Annotation"]) {
            continue;
        } else if is_tagged || is_linked_text || element.is(&["Requirement", "UseCase", "Goal", "Feature"]) {
            let id = element.attribute("id").or(is_tagged.then_some(&element.name)).map(String::from);
            found.push(Requirement { id, place: Place::new(path, element.line), text: element.text(), links });
        } else {
            pending.extend(element.children.iter().rev());
        }
    }
    found
}

impl Requirement {
    /// Its id, or else its first words.
    pub fn label(&self) -> String {
        let cut = self.text.char_indices().nth(60).map(|(at, _)| format!("\"{}...\"", &self.text[..at]));
        self.id.clone().or(cut).unwrap_or_else(|| format!("\"{}\"", self.text))
    }
}
