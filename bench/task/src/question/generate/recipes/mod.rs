//! For each type of question: which subjects it may be about, and how a subject becomes a prompt and a key.

mod constants;
mod definitions;
mod literals;
mod structural;
mod wording;

use gvg_graph::Graph;
use gvg_graph::source::EntryPoint;
use gvg_session::TaskType;

pub use self::structural::{MOST_AFFECTED, MOST_CALLS, MOST_STEPS, SHORTEST_END};
pub use self::wording::CLOSURES;
use super::Rejection;
use super::calls::Calls;
use super::text::{DefinitionId, File, Kind, Span, Text};
use crate::question::{Asks, Checked, Draft, Evidence, Fact, Key};

/// One way to ask a type of question. The recipes of a type are its strata, and take turns.
pub struct Recipe {
    pub pool: Pool,
    /// Looks at the subject alone, never at where its name leads.
    pub fits: fn(&Writer, Subject) -> bool,
    pub write: fn(&Writer, Subject, Size) -> Result<Draft, Rejection>,
}

/// The list of a file in which a subject stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pool {
    Definitions,
    Variables,
    Messages,
}

/// A file's position, and a position in one of its pools.
pub type Subject = DefinitionId;

/// How much an answer must hold for the question to be worth asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Usual,
    /// For a repository that has too few of the usual, and for a subject that the user chose.
    Any,
}

pub struct Writer<'a> {
    pub text: &'a Text,
    pub calls: Calls<'a>,
    pub graph: &'a Graph,
    pub seed: u64,
}

pub fn of(question_type: TaskType) -> &'static [Recipe] {
    match question_type {
        TaskType::Callers => structural::CALLERS,
        TaskType::Callees => structural::CALLEES,
        TaskType::Chain => structural::CHAIN,
        TaskType::Impact => structural::IMPACT,
        TaskType::Config => constants::CONFIG,
        TaskType::Env => literals::ENV,
        TaskType::Error => literals::ERROR,
        TaskType::Definition => definitions::DEFINITION,
        // No text or graph says what code is for.
        TaskType::Owner | TaskType::Verifier | TaskType::Overview | TaskType::Edit => &[],
    }
}

impl Pool {
    pub fn size(self, file: &File) -> usize {
        match self {
            Self::Definitions => file.definitions.len(),
            Self::Variables => file.variables.len(),
            Self::Messages => file.messages.len(),
        }
    }

    /// The subject's name, or its text.
    pub fn text(self, text: &Text, subject: Subject) -> &str {
        let file = &text.files[subject.file];
        match self {
            Self::Definitions => &file.definitions[subject.at].name,
            Self::Variables => file.slice(&file.variables[subject.at]),
            Self::Messages => file.slice(&file.messages[subject.at]),
        }
    }
}

impl Size {
    pub fn least(self, usual: usize) -> usize {
        if self == Self::Usual { usual } else { 1 }
    }
}

impl Writer<'_> {
    /// A position in the seeded order. It depends on nothing else in the repository, so an edit reshuffles little.
    pub fn rank(&self, file: usize, name: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(format!("{}\0{name}", self.text.files[file].path).as_bytes(), self.seed)
    }

    fn is_unique(&self, id: DefinitionId) -> bool {
        self.text.namesakes(id).len() == 1
    }

    fn is(&self, id: DefinitionId, kinds: &[Kind]) -> bool {
        let definition = self.text.definition(id);
        kinds.contains(&definition.kind) && !definition.is_local
    }

    /// Whether it is where a program, an HTTP route or a command starts.
    fn entry(&self, id: DefinitionId) -> Option<EntryPoint> {
        let (definition, file) = (self.text.definition(id), self.graph.file(&self.text.files[id.file].path)?);
        file.symbols().filter(|symbol| symbol.line() == definition.line).find_map(|symbol| symbol.entry())
    }

    fn evidence(&self, file: usize, line: u32) -> Evidence {
        let file = &self.text.files[file];
        Evidence::in_file(&file.path, line, &file.text).expect("the line was read from this text")
    }

    fn evidence_at(&self, file: usize, offset: u32) -> Evidence {
        self.evidence(file, self.text.files[file].line_of(offset))
    }

    fn definition_evidence(&self, id: DefinitionId) -> Evidence {
        self.evidence(id.file, self.text.definition(id).line)
    }

    fn symbol(&self, id: DefinitionId, asks: Asks, evidence: Evidence) -> Fact {
        Fact::symbol(self.text.definition(id).qualified(), asks, evidence)
    }

    fn body(&self, id: DefinitionId) -> Option<&Span> {
        self.text.definition(id).body.as_ref()
    }

    /// A question without its id. `file` is the subject's.
    fn draft(&self, question_type: TaskType, file: usize, subject: String, prompt: String, facts: Vec<Fact>) -> Draft {
        let is_compiled = question_type.kind() == gvg_session::Kind::Structural
            && self.calls.resolver.is_compiler(self.text.files[file].language);
        let key = Key::Facts { facts, checked: if is_compiled { Checked::CompilerIndex } else { Checked::TextSearch } };
        let (id, subject) = (String::new(), Some(subject));
        Draft { id, question_type, subject, from: None, depth: None, prompt, key }
    }
}

/// Rejects the subject unless `is_so`.
pub fn require(is_so: bool, otherwise: Rejection) -> Result<(), Rejection> {
    if is_so { Ok(()) } else { Err(otherwise) }
}
