//! A report as text for people.

mod markdown;
mod phrases;
mod table;
mod terminal;

pub(crate) use markdown::markdown;
pub(crate) use terminal::terminal;
