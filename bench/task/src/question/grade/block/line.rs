//! The ways to read a line of a block. Values and paths may hold spaces, so only the key can choose among them.

use gvg_base::re;

use super::place::{Place, Places};

/// In bytes. No fact is longer, and the readings of a line take time by the square of its length.
const LONGEST_LINE: usize = 1000;

pub(super) struct Reading {
    pub claim: Option<String>,
    pub places: Vec<Place>,
}

/// It is blank, or a bullet or a rule alone.
pub(super) fn is_empty(line: &str) -> bool {
    re!(r"^(?:[-•>]?|-{3,})$").is_match(line)
}

pub(super) fn says_none(line: &str) -> bool {
    re!(r"(?i)^\W*none\W*$").is_match(line)
}

pub(super) fn readings(line: &str, places: &Places) -> Vec<Reading> {
    if line.len() > LONGEST_LINE {
        return Vec::new();
    }
    let bare = re!(r"^(?:(?:[-*+•>]|\d{1,3}[.)])\s+)+").replace(line, "");
    // These labels say how a fact came to be in the answer, and take nothing back.
    let label = re!(concat!(
        r"(?i)\s+[(\[](?:(?:in)?direct(?: call(?:er)?)?|(?:level|depth) \d|(?:via|calls) `?[\w.:]+`?",
        r"|(?:in (?:a )?)?closure|constructor|function|method|definition)[)\]]$"
    ));
    let bare = label.replace(&bare, "");
    let bare = bare.trim_end_matches([',', ';', '.']);
    // A value may start or end like a decoration, so the line is also read as it stands.
    let mut texts = vec![unwrapped(bare), bare, line];
    texts.dedup();
    texts.into_iter().flat_map(|text| cuts(text, places)).collect()
}

/// `text` without the backticks or stars around it.
pub(super) fn unwrapped(mut text: &str) -> &str {
    let inside = |text, mark| str::strip_prefix(text, mark)?.strip_suffix(mark).filter(|it: &&str| !it.contains(mark));
    while let Some(inner) = ["**", "`"].into_iter().find_map(|mark: &str| inside(text, mark)) {
        text = inner.trim();
    }
    text
}

fn cuts(text: &str, places: &Places) -> Vec<Reading> {
    let reading = |claim: &str, place: &str| {
        let claim = Some(unwrapped(claim.trim()).to_owned()).filter(|claim| !claim.is_empty());
        Some(Reading { claim, places: places.read(place.trim())? })
    };
    let mut readings = Vec::from_iter(reading("", text));
    let joints = Vec::from_iter(re!(r"[,:;]?\s+(?:(?:[-–—|@→:]|->|at|in)\s+)?").find_iter(text));
    let other_spaces = re!(r"\s+").find_iter(text).filter(|space| !joints.contains(space));
    for joint in joints.iter().copied().chain(other_spaces) {
        let (before, after) = (&text[..joint.start()], &text[joint.end()..]);
        readings.extend(reading(before, after).into_iter().chain(reading(after, before)));
    }
    // As in `shed/mail.py:send_now`.
    let named = re!(r"^(\S+?\.\w+)::?([^\s\d:]\S*)$").captures(text);
    readings.extend(named.and_then(|named| reading(&named[2], &named[1])));
    readings.push(Reading { claim: Some(text.to_owned()), places: Vec::new() });
    readings
}
