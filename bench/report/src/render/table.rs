//! A table of plain text, which each format escapes and lays out in its own way.

use gvg_analysis::Actor;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::wording::{Tone, names};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Align {
    Left,
    Right,
}

#[derive(Serialize)]
pub(crate) struct Column {
    pub align: Align,
    /// The heading, then one entry a row.
    pub entries: Vec<String>,
    /// One a row, or none.
    pub tones: Vec<Tone>,
}

/// Builds a table column by column, so that each heading stands beside what fills it.
pub(super) struct Table<'a, Row> {
    pub rows: &'a [Row],
    pub columns: Vec<Column>,
    pub has_scripted_runs: bool,
}

impl<'a, Row> Table<'a, Row> {
    pub fn of(rows: &'a [Row]) -> Self {
        Self { rows, columns: Vec::new(), has_scripted_runs: false }
    }

    /// A table that starts with each row's model and arm.
    pub fn by_arm(rows: &'a [Row], owner: impl Fn(&'a Row) -> (&'a Actor, &'a String)) -> Self {
        let table = Self { has_scripted_runs: rows.iter().any(|row| owner(row).0.scripted), ..Self::of(rows) };
        table.text("model", |row| names::model(owner(row).0)).text("arm", |row| owner(row).1)
    }

    pub fn text<T: ToString>(self, heading: &str, entry: impl Fn(&'a Row) -> T) -> Self {
        self.column(Align::Left, heading, entry)
    }

    pub fn number<T: ToString>(self, heading: &str, entry: impl Fn(&'a Row) -> T) -> Self {
        self.column(Align::Right, heading, entry)
    }

    fn column<T: ToString>(mut self, align: Align, heading: &str, entry: impl Fn(&'a Row) -> T) -> Self {
        let entries = self.rows.iter().map(|row| entry(row).to_string());
        let entries = [heading.to_owned()].into_iter().chain(entries).collect();
        self.columns.push(Column { align, entries, tones: Vec::new() });
        self
    }

    /// Leaves the last column out, unless it `is_needed`.
    pub fn only_if(mut self, is_needed: bool) -> Self {
        self.columns.truncate(self.columns.len() - usize::from(!is_needed));
        self
    }

    /// Colours the last column.
    pub fn toned(mut self, tone: impl Fn(&'a Row) -> Tone) -> Self {
        if let Some(column) = self.columns.last_mut() {
            column.tones = self.rows.iter().map(tone).collect();
        }
        self
    }

    /// For a terminal: the headings, then the rows.
    pub fn lines(&self) -> Vec<String> {
        let lines = padded(&self.columns, gvg_base::escape::plain);
        lines.iter().map(|entries| entries.join("  ").trim_end().to_owned()).collect()
    }
}

/// The heading line and the rows, with every entry escaped and padded to its column's width.
pub(super) fn padded(columns: &[Column], escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let mut lines = vec![Vec::new(); columns.first().map_or(0, |column| column.entries.len())];
    for column in columns {
        let entries: Vec<String> = column.entries.iter().map(|entry| escape(entry)).collect();
        let width = entries.iter().map(|entry| entry.width()).max().unwrap_or(0);
        for (line, entry) in lines.iter_mut().zip(entries) {
            let padding = " ".repeat(width - entry.width());
            line.push(if column.align == Align::Left { entry + &padding } else { padding + &entry });
        }
    }
    lines
}
