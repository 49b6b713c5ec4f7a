//! Charts as lists of shapes, which a template draws on the page and in a file of their own.

mod axis;
mod by_arm;
mod forest;
mod plots;
mod shapes;
mod tokens;

use serde::Serialize;

pub(super) use self::by_arm::cost_and_accuracy;
pub(super) use self::forest::forest;
pub(super) use self::plots::{context_growth, paired_costs};
use self::shapes::{Fill, Ink, Panel, Stroke, at};
pub(super) use self::tokens::tokens;

/// A figure is copied without its report, so it says more than a table does.
const SCRIPTED: &str = "Scripted runs: a fixed script stood in for the model, so these are not a model's results.";
/// The letters of a title that a phone has room for.
const SHORT_TITLE: usize = 44;

#[derive(Serialize)]
pub(crate) struct Chart {
    #[serde(skip)]
    name: Name,
    pub title: &'static str,
    pub caption: String,
    /// What must stay with the picture wherever it is copied.
    footnote: Option<&'static str>,
    legend: Vec<Key>,
    /// At least one, and all of one height.
    panels: Vec<Panel>,
    /// Present if its one panel takes the whole width: the same, drawn for little room.
    for_phones: Option<Panel>,
}

#[derive(Clone, Copy, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
enum Name {
    CostAndAccuracy,
    Tokens,
    Ratios,
    PairedCosts,
    ContextGrowth,
}

/// One entry of a legend.
#[derive(Serialize)]
struct Key {
    mark: Panel,
    label: String,
}

impl Chart {
    /// There is none without a panel.
    fn new(name: Name, caption: &str, has_scripted_runs: bool, legend: Vec<Key>, panels: Vec<Panel>) -> Option<Self> {
        let title = match name {
            Name::CostAndAccuracy => "Cost and accuracy by arm",
            Name::Tokens => "Where the tokens went",
            Name::Ratios => "Cost ratios",
            Name::PairedCosts => "Cost in both arms, one by one",
            Name::ContextGrowth => "How the prompt grows",
        };
        let footnote = has_scripted_runs.then_some(SCRIPTED);
        let caption = footnote.map_or(caption.to_owned(), |footnote| format!("{caption} {footnote}"));
        (!panels.is_empty()).then_some(Self { name, title, caption, footnote, legend, panels, for_phones: None })
    }

    /// Its path in the analysis folder.
    pub fn file(&self) -> String {
        self.name.file()
    }
}

impl Name {
    fn file(self) -> String {
        format!("figures/{self}.svg")
    }
}

/// Every file that a chart may have.
pub(crate) fn chart_files() -> impl Iterator<Item = String> {
    <Name as strum::VariantArray>::VARIANTS.iter().map(|name| name.file())
}

impl Key {
    fn new(label: impl ToString, draw: impl FnOnce(&mut Panel)) -> Self {
        let mut mark = Panel::new(16.0);
        draw(&mut mark);
        Self { mark, label: label.to_string() }
    }

    fn dot(label: impl ToString, ink: Ink, fill: Fill) -> Self {
        Self::new(label, |mark| mark.dot(at(50.0, 8.0), ink, fill, String::new()))
    }

    fn line(label: &str, stroke: Stroke) -> Self {
        Self::new(label, |mark| mark.line(at(0.0, 8.0), at(100.0, 8.0), Ink::Faint, stroke))
    }

    fn bar(label: &str, ink: Ink) -> Self {
        Self::new(label, |mark| mark.bar([12.0, 88.0], (8.0, 12.0), ink, String::new()))
    }
}

/// How much of the width a column of `names` takes on a wide page, in percent. They are cut at [`LONGEST_NAME`].
fn room_for<'a>(names: impl Iterator<Item = &'a str>) -> f64 {
    let longest = names.map(unicode_width::UnicodeWidthStr::width).max().unwrap_or(0);
    2.5 + 1.2 * longest.clamp(5, LONGEST_NAME) as f64
}

const LONGEST_NAME: usize = 22;
