//! An answer as a reader takes it in: statements, which name symbols and places.

mod layout;
mod location;
mod namesakes;
mod remarks;
mod symbol;
mod tokens;

pub(super) use location::Location;
pub(super) use remarks::{Section, excuses, is_denied};
pub use symbol::Symbol;
pub(super) use tokens::{Term, Token, Vocabulary};

pub(super) struct Answer {
    pub statements: Vec<Statement>,
}

/// A sentence, a list's item or a table's row.
pub(super) struct Statement {
    pub tokens: Vec<Token>,
    /// It starts an item of a list or a table.
    pub listed: bool,
    /// What follows is listed under it.
    pub opens: bool,
    pub section: Section,
}

impl Answer {
    pub fn read(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut statements = Vec::new();
        let mut sections = remarks::Sections::default();
        for line in layout::lines(text) {
            let tokens = tokens::of(&line, vocabulary);
            let last_sentence = tokens.rsplit(|token| token.term == Term::Stop).next().unwrap_or_default();
            let heads_namesakes = line.opens && vocabulary.is_about_a_namesake(last_sentence, None, line.listed);
            let section = sections.enter(&line, heads_namesakes);
            let sentences = tokens.split(|token| token.term == Term::Stop).filter(|sentence| !sentence.is_empty());
            statements.extend(sentences.enumerate().map(|(number, sentence)| Statement {
                tokens: sentence.to_vec(),
                listed: line.listed && number == 0,
                opens: line.opens,
                section,
            }));
        }
        location::give_lines_their_files(&mut statements);
        Self { statements }
    }
}

impl Statement {
    pub fn locations(&self) -> impl Iterator<Item = (usize, &Location)> {
        self.tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.location()?)))
    }
}
