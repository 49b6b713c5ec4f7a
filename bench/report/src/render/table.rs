//! A table of plain text, which each format escapes and lays out in its own way.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Align {
    Left,
    Right,
}

pub(super) struct Column {
    pub align: Align,
    /// The heading, then one entry a row.
    pub entries: Vec<String>,
}

/// Builds a table column by column, so that each heading stands beside what fills it.
pub(super) struct Table<'a, Row> {
    pub rows: &'a [Row],
    pub columns: Vec<Column>,
}

impl<'a, Row> Table<'a, Row> {
    pub fn of(rows: &'a [Row]) -> Self {
        Self { rows, columns: Vec::new() }
    }

    pub fn text<T: ToString>(self, heading: &str, entry: impl Fn(&'a Row) -> T) -> Self {
        self.column(Align::Left, heading, entry)
    }

    pub fn number<T: ToString>(self, heading: &str, entry: impl Fn(&'a Row) -> T) -> Self {
        self.column(Align::Right, heading, entry)
    }

    fn column<T: ToString>(mut self, align: Align, heading: &str, entry: impl Fn(&'a Row) -> T) -> Self {
        let entries = self.rows.iter().map(|row| entry(row).to_string());
        self.columns.push(Column { align, entries: [heading.to_owned()].into_iter().chain(entries).collect() });
        self
    }

    /// The heading line and the rows, with every entry escaped and padded to its column's width.
    pub fn padded(&self, escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
        let mut lines = vec![Vec::new(); self.rows.len() + 1];
        for column in &self.columns {
            let entries: Vec<String> = column.entries.iter().map(|entry| escape(entry)).collect();
            let width = entries.iter().map(|entry| entry.width()).max().unwrap_or(0);
            for (line, entry) in lines.iter_mut().zip(entries) {
                let padding = " ".repeat(width - entry.width());
                line.push(if column.align == Align::Left { entry + &padding } else { padding + &entry });
            }
        }
        lines
    }
}
