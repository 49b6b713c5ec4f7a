//! Run records to tables, in Markdown and JSON.
//!
//! `read` turns each kind of input into runs, `analysis` turns runs into a [`Report`], and `render` prints it.
//! `forecast` looks ahead, from a plan and a pilot.

mod analysis;
mod figures;
mod forecast;
mod group;
mod read;
mod render;
mod run;
mod stored;

use std::path::PathBuf;

use gvg_study::{Plan, Result, Study};

pub use analysis::Report;
pub use forecast::{Forecast, Reach};
pub use read::FileOptions;

impl Report {
    /// From a plan's raw records, graded by today's keys.
    pub fn of_plan(study: &Study, plan: &Plan) -> Result<Self> {
        read::plan(study, plan).map(analysis::analyse)
    }

    /// From any mix of CSV files, the published study's JSON files, and files or folders of records.
    pub fn of_files(paths: &[PathBuf], options: &FileOptions) -> Result<Self> {
        read::files(paths, options).map(analysis::analyse)
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has string keys") + "\n"
    }

    pub fn markdown(&self) -> String {
        render::markdown(self)
    }

    /// The main table and the notes, within 100 columns.
    pub fn terminal(&self) -> String {
        render::terminal(self)
    }
}
