//! A text without the parts that the parser need not read, and the way back to the offsets of the whole.

use std::ops::Range;

pub struct Abridged {
    /// It has all line ends, so lines keep their numbers.
    pub text: String,
    /// Where something was left out of `text`, with how many bytes are missing from there on.
    cuts: Vec<(u32, u32)>,
}

impl Abridged {
    /// `gaps` are in order.
    pub fn new(whole: &str, gaps: &[Range<usize>]) -> Self {
        let (mut text, mut cuts, mut next) = (String::with_capacity(whole.len()), Vec::new(), 0);
        for gap in gaps {
            text += &whole[next..gap.start];
            let at = text.len();
            text.extend(std::iter::repeat_n('\n', memchr::memchr_iter(b'\n', whole[gap.clone()].as_bytes()).count()));
            cuts.push((at as u32, (gap.end - text.len()) as u32));
            next = gap.end;
        }
        Self { text: text + &whole[next..], cuts }
    }

    /// Moves each start and end to its place in the whole text. The starts are in order.
    pub fn restore<'s>(&self, spans: impl Iterator<Item = (&'s mut u32, &'s mut u32)>) {
        let (mut ahead, mut missing) = (&self.cuts[..], 0);
        for (start, end) in spans {
            while let Some((&(_, more), rest)) = ahead.split_first().filter(|((at, _), _)| at <= start) {
                (ahead, missing) = (rest, more);
            }
            let within = match ahead.first() {
                Some((at, _)) if at < end => ahead[ahead.partition_point(|(at, _)| at < end) - 1].1,
                _ => missing,
            };
            (*start, *end) = (*start + missing, *end + within);
        }
    }
}
