//! The header and rows of a CSV file, as people and spreadsheets save it.

mod text;

use crate::mistyped;
use csv::{ReaderBuilder, StringRecord, Trim};

pub use text::Text;

use crate::{Place, Problem};

const SEPARATORS: [u8; 3] = *b",;\t";
/// How far down the header is looked for, below titles and export details.
const HEADER_WITHIN_LINES: usize = 50;
/// Read as a last row. If it does not come out as one, an open quote has swallowed it and the rows before it.
const END: &str = "\0end";

pub struct Row {
    pub place: Place,
    pub fields: StringRecord,
}

pub struct Sheet {
    pub header: Row,
    /// Each has a field for every column that has a name.
    pub rows: Vec<Row>,
}

impl Sheet {
    /// The header is the line, and the separator the one, that gives the most names for which `is_column` holds.
    /// Every row has a field for which `is_keyword` holds, which tells one that strayed above the header from a title.
    pub fn parse(
        text: &Text,
        is_column: impl Fn(&str) -> bool,
        is_keyword: impl Fn(&str) -> bool,
    ) -> Result<Option<Self>, Problem> {
        let Some((start, separator)) = find_header(&text.content, is_column) else { return Ok(None) };
        let mut rows = rows_from(text, start, separator)?.into_iter();
        let Some(header) = rows.next() else { return Ok(None) };
        let named = filled(&header.fields);
        if let Some(line) = text.content[..start].lines().position(|line| is_row(line, &is_keyword)) {
            return Err(text.line(line + 1).problem(
                format!("this looks like a row, but is above the header on line {}", header.place.line),
                "put the header first and delete any title; keep tables with other columns in files of their own",
            ));
        }
        // Files joined end to end repeat their header.
        let rows: Vec<Row> = rows.filter(|row| row.fields != header.fields).collect();
        match rows.iter().find(|row| row.fields.len() < named || filled(&row.fields) > header.fields.len()) {
            Some(row) => Err(row.place.problem(
                format!("this row has {} fields, and the header has {named}", row.fields.len()),
                "give it one field for each column, with quotes around any field that contains the separator, or \
                 delete it",
            )),
            None => Ok(Some(Self { header, rows })),
        }
    }
}

impl Row {
    /// To skip a misspelt column would change the result, so a `heading` that is nearly an `absent` one is refused.
    pub fn refuse_slip<'a>(&self, heading: &str, absent: impl IntoIterator<Item = &'a str>) -> Result<(), Problem> {
        let Some(meant) = mistyped(heading, absent) else { return Ok(()) };
        let remedy = format!("did you mean `{meant}`? If not, give it a name that is less alike");
        Err(self.place.problem(format!("unknown column `{heading}`"), remedy))
    }
}

/// The number of fields up to the last that holds something.
fn filled(fields: &StringRecord) -> usize {
    fields.len() - fields.iter().rev().take_while(|field| field.is_empty()).count()
}

fn records(content: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    // A flexible reader of valid text in memory has no way to fail.
    builder.from_reader(content.as_bytes()).into_records().flatten().map(unquoted)
}

/// The reader takes a quote for text if a space precedes it, as in `"a", "b"`.
fn unquoted(record: StringRecord) -> StringRecord {
    let fields =
        record.iter().map(|field| field.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(field));
    let mut unquoted = StringRecord::from_iter(fields);
    unquoted.set_position(record.position().cloned());
    unquoted
}

fn find_header(content: &str, is_column: impl Fn(&str) -> bool) -> Option<(usize, u8)> {
    let (mut best, mut most, mut start) = (None, 1, 0);
    for line in content.split_inclusive('\n').take(HEADER_WITHIN_LINES) {
        for separator in SEPARATORS {
            let known = count_fields(line, separator, &is_column);
            if known > most {
                (best, most) = (Some((start, separator)), known);
            }
        }
        start += line.len();
    }
    best
}

fn is_row(line: &str, is_keyword: impl Fn(&str) -> bool) -> bool {
    let count = |separator, is_such: &dyn Fn(&str) -> bool| count_fields(line, separator, is_such);
    SEPARATORS.into_iter().any(|it| count(it, &is_keyword) > 0 && count(it, &|field| !field.is_empty()) > 2)
}

fn count_fields(line: &str, separator: u8, is_such: impl Fn(&str) -> bool) -> usize {
    records(line, separator).map(|row| row.iter().filter(|field| is_such(field)).count()).sum()
}

fn rows_from(text: &Text, start: usize, separator: u8) -> Result<Vec<Row>, Problem> {
    let content = format!("{}\n{END}", &text.content[start..]);
    let mut rows: Vec<Row> = records(&content, separator)
        .filter(|fields| filled(fields) > 0)
        .map(|fields| {
            // A record's position is that of the empty lines before it.
            let after_last = fields.position().map_or(0, |position| position.byte() as usize);
            let empty_lines = content.bytes().skip(after_last).take_while(|&byte| byte == b'\n').count();
            Row { place: text.place(start + after_last + empty_lines), fields }
        })
        .collect();
    match rows.pop() {
        Some(last) if last.fields != *[END].as_slice() => {
            Err(last.place.problem("a quote opens in this row and never closes", "close the quote, or remove it"))
        }
        _ => Ok(rows),
    }
}
