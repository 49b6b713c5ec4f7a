//! Lines that fit a terminal, in colour if it has that.

use gvg_base::escape::plain;
use unicode_width::UnicodeWidthStr;

use crate::render::table::{Column, padded};
use crate::wording::Tone;

pub(super) const WIDTH: usize = 100;

/// The parameters of an ANSI escape. They use the terminal's own palette, so they suit a light and a dark one.
#[derive(Clone, Copy)]
pub(super) struct Style(&'static str);

impl Style {
    pub const PLAIN: Self = Self("");
    pub const BOLD: Self = Self("1");
    pub const DIM: Self = Self("2");

    pub fn of(tone: Tone) -> Self {
        Self(match tone {
            Tone::Plain => "36",
            Tone::Good => "32",
            Tone::Bad => "31",
            Tone::Warning => "33",
            Tone::Quiet => "",
        })
    }

    pub fn bold(tone: Tone) -> Self {
        Self(match tone {
            Tone::Plain => "1;36",
            Tone::Good => "1;32",
            Tone::Bad => "1;31",
            Tone::Warning => "1;33",
            Tone::Quiet => "1",
        })
    }
}

pub(super) struct Screen {
    pub text: String,
    pub has_colour: bool,
}

impl Screen {
    fn painted(&self, text: &str, Style(style): Style) -> String {
        let is_plain = !self.has_colour || style.is_empty() || text.trim().is_empty();
        if is_plain { text.to_owned() } else { format!("\x1b[{style}m{text}\x1b[0m") }
    }

    pub fn gap(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn say(&mut self, text: &str, style: Style) {
        self.say_after(("", Style::PLAIN), text, style);
    }

    /// A paragraph whose `opening` has a style of its own.
    pub fn say_after(&mut self, (opening, opening_style): (&str, Style), text: &str, style: Style) {
        let mut left = plain(opening).chars().count();
        for line in wrap(&format!("{opening}{text}")) {
            let (start, rest) = line.split_at(line.char_indices().nth(left).map_or(line.len(), |(at, _)| at));
            left = left.saturating_sub(line.chars().count() + 1);
            self.text += &format!("{}{}\n", self.painted(start, opening_style), self.painted(rest, style));
        }
    }

    /// The headings of a table, then its rows. One that is too wide is left plain, to be wrapped.
    pub fn lines(&self, columns: &[Column]) -> Vec<String> {
        let line = |(row, entries): (usize, Vec<String>)| {
            let whole = entries.join("  ").trim_end().to_owned();
            if whole.width() > WIDTH {
                return wrap(&whole).join("\n");
            }
            let style = |column: &Column| match row {
                0 => Style::DIM,
                _ => column.tones.get(row - 1).map_or(Style::PLAIN, |tone| Style::of(*tone)),
            };
            let painted = entries.iter().zip(columns).map(|(entry, column)| self.painted(entry, style(column)));
            Vec::from_iter(painted).join("  ").trim_end().to_owned()
        };
        padded(columns, plain).into_iter().enumerate().map(line).collect()
    }

    pub fn print(&mut self, lines: impl IntoIterator<Item = String>) {
        self.text.extend(lines.into_iter().map(|line| line + "\n"));
    }
}

/// Breaks between words, or within one that is wider than a line.
pub(in crate::render) fn wrap(text: &str) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for c in plain(text).chars() {
        line.push(c);
        if line.trim_end().width() > WIDTH {
            let rest = line.split_off(line.rfind(' ').map_or(line.len() - c.len_utf8(), |space| space + 1));
            lines.push(std::mem::replace(&mut line, rest).trim_end().to_owned());
        }
    }
    lines.push(line.trim_end().to_owned());
    lines
}
