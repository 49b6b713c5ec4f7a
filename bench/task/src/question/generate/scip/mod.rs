//! Draws questions from a SCIP index alone, for a language of which gvg has no grammar. The graph has no part in it.
//!
//! `index` reads the files, and `functions` lays them over the text. `calls` accounts for all that matters to a subject,
//! and `recipes` words it.

mod calls;
mod functions;
mod index;
mod recipes;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gvg_base::Result;
use gvg_graph::Graph;
use gvg_session::{Kind, TaskType};
use scip::types::Document;

use self::functions::{FunctionId, Functions};
pub use self::index::Documents;
use super::draw::PATIENCE;
use super::recipes::Size;
use super::{FileRole, Request, Tally};
use crate::question::foreign::{ForeignFile, foreign_language};
use crate::question::{Draft, Symbol};

pub struct Writer {
    functions: Functions,
    seed: u64,
    /// The names that earlier questions are about. Questions that share one are not independent.
    taken: BTreeSet<String>,
}

impl Writer {
    pub fn new(graph: &Graph, documents: &HashMap<String, Document>, seed: u64) -> Result<Self> {
        Ok(Self { functions: Functions::read(graph, documents)?, seed, taken: BTreeSet::new() })
    }

    /// Whether subjects are drawn from the file at `path`.
    pub fn covers(&self, path: &str) -> bool {
        let found = self.functions.files.binary_search_by(|file| file.source.path.as_str().cmp(path));
        foreign_language(path).is_some() && found.is_ok_and(|at| self.functions.files[at].is_indexed)
    }

    /// The functions that `request` may mean.
    pub fn find(&self, request: &Request) -> Vec<FunctionId> {
        let symbol = Symbol::parse(&request.subject);
        let is_meant = |id: &FunctionId| {
            self.is_subject(request.question_type, *id)
                && symbol.owner().is_none_or(|owner| self.functions.all[*id].owner.as_deref() == Some(owner))
                && symbol.path.as_ref().is_none_or(|end| std::path::Path::new(&self.source(*id).path).ends_with(end))
        };
        self.functions.named(symbol.name()).iter().copied().filter(is_meant).collect()
    }

    /// The `requests`, and further questions until there are `wanted`.
    pub fn draw(
        &mut self,
        question_type: TaskType,
        requests: &[&Request],
        wanted: usize,
    ) -> Result<(Vec<Draft>, Tally)> {
        let (mut drafts, mut rejected) = (Vec::<Draft>::new(), BTreeMap::new());
        for request in requests {
            let meant = self.find(request);
            let [id] = meant[..] else {
                let spelled =
                    |id: &FunctionId| format!("{}:{}", self.source(*id).path, self.functions.all[*id].qualified());
                return Err(request.choice(meant.iter().map(spelled).collect()));
            };
            drafts.push(self.write(question_type, id, Size::Any).map_err(|rejection| request.refusal(rejection))?);
            self.taken.insert(self.functions.all[id].name.clone());
        }
        let fits = |id: &FunctionId| self.is_subject(question_type, *id) && self.source(*id).role == FileRole::Product;
        let mut subjects = Vec::from_iter((0..self.functions.all.len()).filter(fits));
        subjects.sort_by_cached_key(|id| self.rank(question_type, *id));
        for size in [Size::Usual, Size::Any] {
            let mut failures = 0;
            for &id in &subjects {
                if drafts.len() >= wanted || failures == PATIENCE {
                    break;
                } else if self.taken.contains(&self.functions.all[id].name) {
                    continue;
                }
                match self.write(question_type, id, size) {
                    Ok(draft) if drafts.iter().all(|earlier| earlier.subject != draft.subject) => {
                        self.taken.insert(self.functions.all[id].name.clone());
                        rejected.remove(&id);
                        drafts.push(draft);
                        failures = 0;
                    }
                    failed => {
                        rejected.insert(id, failed.err().unwrap_or(super::Rejection::Unsuitable));
                        failures += 1;
                    }
                }
            }
        }
        let tally = Tally::of(question_type, &drafts, rejected.into_values());
        Ok((drafts, tally))
    }

    /// An index says nothing of strings and values, so of the exact types it gives only definitions.
    fn is_subject(&self, question_type: TaskType, id: FunctionId) -> bool {
        let function = &self.functions.all[id];
        (question_type.kind() == Kind::Structural || question_type == TaskType::Definition)
            && !function.definitions.is_empty()
            && !function.is_unwritten
            && !function.is_implicit()
            && self.covers(&self.source(id).path)
    }

    fn source(&self, id: FunctionId) -> &ForeignFile {
        &self.functions.files[self.functions.all[id].definitions[0].0].source
    }

    /// A position in the seeded order.
    fn rank(&self, question_type: TaskType, id: FunctionId) -> u64 {
        let salted = format!("{}\0{question_type} {}", self.source(id).path, self.functions.all[id].qualified());
        xxhash_rust::xxh3::xxh3_64_with_seed(salted.as_bytes(), self.seed)
    }
}
