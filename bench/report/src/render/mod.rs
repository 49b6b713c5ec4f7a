//! A report as text for people.

mod forecast;
mod markdown;
mod phrases;
mod table;
mod terminal;

pub(crate) use self::forecast::forecast;
pub(crate) use markdown::markdown;
pub(crate) use terminal::terminal;
