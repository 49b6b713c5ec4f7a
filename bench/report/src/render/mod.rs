//! A report for people. `sections` describes it once as a `Document`, which `markdown` and `html` print. `terminal` and
//! `latex` print parts of it.

mod chart;
mod comparison;
mod document;
mod forecast;
mod html;
mod latex;
mod markdown;
mod patch;
mod prose;
mod sections;
mod session;
mod standings;
mod status;
mod table;
mod terminal;
mod workload;

pub(crate) use self::chart::chart_files;
pub(crate) use self::comparison::comparison;
pub(crate) use self::forecast::forecast;
pub(crate) use self::html::{html, svg};
pub(crate) use self::latex::latex;
pub(crate) use self::markdown::markdown;
pub(crate) use self::sections::{document, read_transcripts};
pub(crate) use self::session::{SessionView, Step};
pub(crate) use self::status::status;
pub(crate) use self::terminal::terminal;
pub use self::workload::workload;
