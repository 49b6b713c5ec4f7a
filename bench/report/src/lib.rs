//! Reads runs from files, has `gvg-analysis` judge them, and puts the result in words, tables and charts.
//!
//! `read` turns each kind of input into an experiment. `report` holds its figures, with the sentences of `notes` and
//! `wording`, in the shape of the JSON. `render` and `run_table` print that in the other formats.

mod compare;
mod forecast;
mod measured;
mod notes;
mod predictions;
mod read;
mod render;
mod report;
mod run_table;
mod show;
mod status;
mod stored;
mod wording;

pub use compare::{Compared, StudyComparison};
pub use forecast::{Forecast, check_tests_can_pass};
pub use gvg_analysis::{Counterparts, DiffFinding, Tolerance};
pub use notes::models::model_notes;
pub use predictions::Predictions;
pub use read::FileOptions;
pub use render::workload as workload_text;
pub use report::Report;
pub use show::{Attempt, RunAttempts};
pub use status::StudyStatus;
pub use wording::money::Unit;
pub use wording::not_working::sentence as not_working;
pub use wording::stopping::progress as sequence_progress;
