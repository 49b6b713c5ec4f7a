//! What charts are drawn with. Across they are measured in percent and down in pixels, so that a chart takes any width
//! while its text keeps its size.

use gvg_sandbox::Size;
use serde::Serialize;

use crate::wording::Tone;

#[derive(Serialize)]
pub(super) struct Panel {
    pub height: f64,
    shapes: Vec<Shape>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Serialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
enum Shape {
    Line { start: Point, end: Point, ink: Ink, stroke: Stroke },
    Dot { at: Point, ink: Ink, fill: Fill, tip: String },
    Bar { at: Point, width: f64, height: f64, ink: Ink, tip: String },
    Text { at: Point, font: Font, text: String },
}

/// A colour, by its name in `page.css` and in `figure.jinja`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Ink {
    #[serde(rename = "ink")]
    Text,
    Faint,
    Rule,
    Wash,
    Good,
    Bad,
    Warning,
    Blue,
    Orange,
    Purple,
    GreyBar,
    BlueBar,
    GoodBar,
    BadBar,
    WarningBar,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stroke {
    Thin,
    Thick,
    Dashed,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fill {
    Solid,
    Hollow,
    /// For dots that may lie on each other.
    Light,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Font {
    size: u8,
    is_bold: bool,
    ink: Ink,
    /// As SVG's `text-anchor`.
    anchor: &'static str,
}

impl Font {
    pub const PLAIN: Self = Self { size: 13, is_bold: false, ink: Ink::Text, anchor: "start" };
    pub const BOLD: Self = Self { is_bold: true, ..Self::PLAIN };
    pub const NOTE: Self = Self { size: 12, ink: Ink::Faint, ..Self::PLAIN };

    pub fn centred(self) -> Self {
        Self { anchor: "middle", ..self }
    }

    pub fn right(self) -> Self {
        Self { anchor: "end", ..self }
    }

    pub fn sized(self, size: u8) -> Self {
        Self { size, ..self }
    }

    pub fn in_ink(self, ink: Ink) -> Self {
        Self { ink, ..self }
    }
}

impl Ink {
    /// For text, then for a bar.
    pub fn of(tone: Tone) -> [Self; 2] {
        match tone {
            Tone::Plain => [Self::Blue, Self::BlueBar],
            Tone::Good => [Self::Good, Self::GoodBar],
            Tone::Bad => [Self::Bad, Self::BadBar],
            Tone::Warning => [Self::Warning, Self::WarningBar],
            Tone::Quiet => [Self::Faint, Self::GreyBar],
        }
    }

    pub fn of_size(size: Size) -> Self {
        match size {
            Size::Small => Self::Blue,
            Size::Medium => Self::Orange,
            Size::Large => Self::Purple,
        }
    }
}

/// Rounded, so that no platform's last digits reach a stored file.
fn rounded(value: f64) -> f64 {
    (100.0 * value).round() / 100.0
}

pub(super) fn at(x: f64, y: f64) -> Point {
    Point { x: rounded(x), y: rounded(y) }
}

impl Panel {
    pub fn new(height: f64) -> Self {
        Self { height, shapes: Vec::new() }
    }

    pub fn line(&mut self, start: Point, end: Point, ink: Ink, stroke: Stroke) {
        self.shapes.push(Shape::Line { start, end, ink, stroke });
    }

    pub fn dot(&mut self, at: Point, ink: Ink, fill: Fill, tip: String) {
        self.shapes.push(Shape::Dot { at, ink, fill, tip });
    }

    /// From `left` to `right`, with its middle at `y`.
    pub fn bar(&mut self, [left, right]: [f64; 2], (y, height): (f64, f64), ink: Ink, tip: String) {
        let (at, width) = (at(left, y - height / 2.0), rounded((right - left).max(0.0)));
        self.shapes.push(Shape::Bar { at, width, height, ink, tip });
    }

    pub fn text(&mut self, at: Point, font: Font, text: impl Into<String>) {
        let text = text.into();
        self.shapes.extend((!text.is_empty()).then_some(Shape::Text { at, font, text }));
    }
}

/// A picture cannot wrap, so a name that is wider than `most` letters loses its middle.
pub(super) fn ellipsised(name: &str, most: usize) -> String {
    let name = gvg_base::escape::plain(name);
    let mut characters = Vec::from_iter(name.chars());
    // Some scripts take two columns a character.
    let most = most * characters.len() / unicode_width::UnicodeWidthStr::width(&*name).max(characters.len()).max(1);
    if characters.len() > most {
        characters.splice(most / 2..characters.len() - most.saturating_sub(1) / 2, ['…']);
    }
    String::from_iter(characters)
}
