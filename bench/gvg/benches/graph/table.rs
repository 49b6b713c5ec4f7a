//! The results as a Markdown table: a row a measurement, a column a repository.

use std::fmt;

#[derive(Default)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<(String, Vec<String>)>,
}

impl Table {
    pub fn start_column(&mut self, name: &str) {
        self.columns.push(name.into());
    }

    /// Also tells stderr, since the whole table takes minutes.
    pub fn add(&mut self, label: &str, value: String) {
        let column = self.columns.len() - 1;
        eprintln!("{}: {label}: {value}", self.columns[column]);
        let at = self.rows.iter().position(|(other, _)| other == label).unwrap_or_else(|| {
            self.rows.push((label.into(), Vec::new()));
            self.rows.len() - 1
        });
        let cells = &mut self.rows[at].1;
        cells.resize(column, String::new());
        cells.push(value);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        writeln!(f, "| On {cores} cores | {} |", self.columns.join(" | "))?;
        write!(f, "|---|{}", "---|".repeat(self.columns.len()))?;
        self.rows.iter().try_for_each(|(label, cells)| write!(f, "\n| {label} | {} |", cells.join(" | ")))
    }
}
