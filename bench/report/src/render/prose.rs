//! Commands within sentences, which a page sets as code.

pub(super) enum Piece<'a> {
    Words(&'a str),
    Command(&'a str),
}

/// Only a plain command of gvg between backticks is one, so the backticks in a user's text stay as they were typed.
pub(super) fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let is_plain = |command: &str| command.chars().all(|c| c.is_ascii_alphanumeric() || " -_.".contains(c));
    let mut pieces = Vec::new();
    while let Some(start) = text.find("`gvg ") {
        match text[start + 1..].split_once('`').filter(|(command, _)| is_plain(command)) {
            Some((command, rest)) => {
                pieces.extend([Piece::Words(&text[..start]), Piece::Command(command)]);
                text = rest;
            }
            None => break,
        }
    }
    pieces.push(Piece::Words(text));
    pieces
}
