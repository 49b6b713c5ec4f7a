//! A report as it is to be read, in no format yet. All its text is plain: each format escapes it.

use serde::Serialize;

use super::chart::Chart;
use super::session::SessionView;
use super::table::Column;
use crate::wording::Tone;
use crate::wording::decision::Decision;

#[derive(Serialize)]
pub(crate) struct Document {
    pub format: u32,
    pub title: String,
    /// Who was measured, where, and on how much.
    pub subject: String,
    pub decision: Decision,
    /// The decision's.
    pub chart: Option<Chart>,
    /// What that chart shows, for a format that cannot draw it.
    #[serde(skip)]
    pub figures: TableBlock,
    pub sections: Vec<Section>,
    /// What it was made from.
    pub source: String,
}

#[derive(Serialize)]
pub(crate) struct Section {
    /// One word, for a link.
    pub name: String,
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "of", rename_all = "snake_case")]
pub(crate) enum Block {
    /// What a section comes to.
    Lead(String),
    Paragraph(String),
    /// Text from the study, with its line breaks.
    Quote(String),
    Heading(String),
    List(Vec<String>),
    Facts(Vec<Fact>),
    Table(TableBlock),
    Chart(Chart),
    Part(Part),
    /// Parts that may stand beside each other.
    Columns(Vec<Part>),
    Questions(Questions),
}

/// Sentences under a label.
pub(crate) type Fact = (String, Vec<String>);

#[derive(Serialize)]
pub(crate) struct TableBlock {
    pub columns: Vec<Column>,
    /// So many of its first columns repeat, so a format may print `headings` in their place.
    pub grouped_by: usize,
    /// One a row. It is present where a group starts.
    pub headings: Vec<Option<String>>,
    pub caption: String,
}

/// Blocks under a heading.
#[derive(Serialize)]
pub(crate) struct Part {
    pub title: String,
    pub badge: Option<(String, Tone)>,
    pub fold: Fold,
    pub blocks: Vec<Block>,
}

/// Whether a page lets the reader fold a part, and how it starts.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fold {
    Never,
    Open,
    Closed,
}

#[derive(Serialize)]
pub(crate) struct Questions {
    /// "question" or "task".
    pub noun: &'static str,
    /// The name of the only arm, or "arm"; then the baseline's.
    pub sides: [String; 2],
    /// "right" or "solved".
    pub success: &'static str,
    /// What the rows can be filtered by, each with its values. A row has one of each in its `facets`.
    pub facets: Vec<(&'static str, Vec<String>)>,
    pub rows: Vec<Question>,
}

/// One question or task, in an arm and in the baseline.
#[derive(Serialize)]
pub(crate) struct Question {
    pub id: String,
    pub facets: Vec<String>,
    /// The start of its prompt, or of what is its own in it.
    pub preview: Option<String>,
    pub prompt: Option<String>,
    /// The arm's median cost ÷ the baseline's.
    pub ratio: Option<f64>,
    pub change: String,
    pub sides: [Side; 2],
}

#[derive(Serialize)]
pub(crate) struct Side {
    pub arm: String,
    pub median_cost: f64,
    pub cost: String,
    pub accuracy: f64,
    /// "2/3".
    pub right: String,
    /// A line for each repetition.
    pub runs: Vec<String>,
    /// One of them by its number, and in detail, if it has a record.
    pub detailed_run: Option<u64>,
    pub session: Option<SessionView>,
}

impl Part {
    /// There is none without blocks.
    pub fn of(title: impl Into<String>, fold: Fold, blocks: Vec<Block>) -> Option<Self> {
        (!blocks.is_empty()).then(|| Self { title: title.into(), badge: None, fold, blocks })
    }
}

impl Document {
    pub fn charts(&self) -> Vec<&Chart> {
        fn within(block: &Block) -> Vec<&Chart> {
            match block {
                Block::Chart(chart) => vec![chart],
                Block::Part(part) => part.blocks.iter().flat_map(within).collect(),
                _ => Vec::new(),
            }
        }
        self.chart.iter().chain(self.sections.iter().flat_map(|section| &section.blocks).flat_map(within)).collect()
    }
}
