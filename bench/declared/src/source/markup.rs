//! The anchors in a file's comments: paired markers, and the fields or map items between them.

use gvg_base::re;
use gvg_lang::surface::LineKind;
use serde::Serialize;

use crate::{Finding, Kind, Place, words};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Anchor {
    ModuleContract,
    ModuleMap,
    ChangeSummary,
    #[strum(to_string = "CONTRACT: {0}")]
    Contract(String),
    #[strum(to_string = "BLOCK_{0}")]
    Block(String),
}

#[derive(Debug)]
pub struct Section {
    pub anchor: Anchor,
    pub first_line: u32,
    /// That of the end marker. Without one, that of the last comment which follows the start.
    pub last_line: u32,
    /// The comments that follow the start, without their prefixes. A block has none: it holds code.
    pub body: Vec<(u32, String)>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Field {
    pub name: String,
    pub value: String,
    pub line: u32,
}

/// One line of a module map.
pub struct Item {
    pub names: Vec<String>,
    pub is_described: bool,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct Markup {
    /// In the order in which they start.
    pub sections: Vec<Section>,
    pub marker_lines: Vec<u32>,
    /// Markers that do not pair up.
    pub faults: Vec<Finding>,
}

pub fn may_be_in(text: &str) -> bool {
    re!("(START|END)_(MODULE_|CHANGE_SUMMARY|CONTRACT|BLOCK)").is_match(text)
}

impl Markup {
    pub fn read(path: &str, text: &str, kinds: &[LineKind]) -> Self {
        let mut markup = Self::default();
        let mut open: Vec<usize> = Vec::new();
        let mut collecting = None::<usize>;
        for ((line, text), kind) in (1..).zip(text.lines()).zip(kinds) {
            if *kind == LineKind::Code {
                collecting = None;
                continue;
            }
            let comment = uncommented(text);
            let Some((is_start, anchor)) = marker(comment.trim()) else {
                if resembles_marker(comment.trim()) {
                    let message = format!("`{}` is not a marker", comment.trim());
                    let remedy =
                        "write it like START_BLOCK_LOAD_USER or START_CONTRACT: name, with any remark after ` - `";
                    markup.faults.push(Place::new(path, line).finding(Kind::MalformedMarker, message, remedy));
                    markup.marker_lines.push(line);
                    collecting = None;
                }
                collecting.iter().for_each(|at| markup.sections[*at].body.push((line, comment.into())));
                continue;
            };
            markup.marker_lines.push(line);
            collecting = (is_start && !anchor.is_block()).then_some(markup.sections.len());
            if is_start {
                markup.start(Place::new(path, line), anchor, &mut open);
            } else {
                markup.end(Place::new(path, line), &anchor, &mut open);
            }
        }
        for at in open {
            let section = &mut markup.sections[at];
            // Nothing says where it stops, so the comments that are not laid out as its first line are someone else's.
            let margin = section.body.first().map_or(0, |(_, text)| indent(text));
            let is_own = |(_, text): &&(u32, String)| !text.trim().is_empty() && indent(text) >= margin;
            section.body.truncate(section.body.iter().take_while(is_own).count());
            section.last_line = section.body.last().map_or(section.first_line, |(line, _)| *line);
            let (anchor, place) = (&section.anchor, Place::new(path, section.first_line));
            let (message, remedy) = (format!("START_{anchor} is never ended"), format!("add END_{anchor}"));
            markup.faults.push(place.finding(Kind::MissingEndMarker, message, remedy));
        }
        markup
    }

    fn start(&mut self, place: Place, anchor: Anchor, open: &mut Vec<usize>) {
        if let Some(earlier) = self.section(&anchor) {
            let message = format!("{anchor} already starts on line {}", earlier.first_line);
            self.faults.push(place.finding(Kind::DuplicateMarker, message, "give each anchor of a file its own name"));
        }
        let outer = open.last().map(|at| &self.sections[*at]);
        if let Some(outer) = outer.filter(|outer| !(outer.anchor.is_block() && anchor.is_block())) {
            let message = format!("{anchor} starts within {} of line {}", outer.anchor, outer.first_line);
            self.faults.push(place.finding(Kind::OverlappingMarkers, message, "only blocks nest, and only in blocks"));
        }
        open.push(self.sections.len());
        self.sections.push(Section { anchor, first_line: place.line, last_line: place.line, body: Vec::new() });
    }

    fn end(&mut self, place: Place, anchor: &Anchor, open: &mut Vec<usize>) {
        let Some(&innermost) = open.last() else {
            let (message, remedy) = (format!("END_{anchor} ends nothing"), format!("put START_{anchor} before it"));
            return self.faults.push(place.finding(Kind::ReversedMarker, message, remedy));
        };
        let Section { anchor: expected, first_line, .. } = &self.sections[innermost];
        if expected != anchor {
            let message = format!("END_{anchor} stands where {expected} of line {first_line} is open");
            self.faults.push(place.finding(Kind::MismatchedMarker, message, format!("write END_{expected} first")));
        }
        // A name that is not open is taken for a misspelling, so that one slip makes one finding.
        let position = open.iter().rposition(|at| self.sections[*at].anchor == *anchor).unwrap_or(open.len() - 1);
        self.sections[open.remove(position)].last_line = place.line;
    }

    pub fn section(&self, anchor: &Anchor) -> Option<&Section> {
        self.sections.iter().find(|section| section.anchor == *anchor)
    }

    /// A field of the module contract.
    pub fn field(&self, name: &str) -> Option<Field> {
        self.section(&Anchor::ModuleContract)?.fields().into_iter().find(|field| field.name == name)
    }

    /// The ids in a field of the module contract.
    pub fn ids(&self, name: &str) -> Vec<String> {
        self.field(name).map(|field| field.ids()).unwrap_or_default()
    }

    /// The function contracts, each with the name that it gives.
    pub fn contracts(&self) -> impl Iterator<Item = (&str, &Section)> {
        self.sections.iter().filter_map(|section| match &section.anchor {
            Anchor::Contract(name) => Some((name.as_str(), section)),
            _ => None,
        })
    }

    /// The function contracts and the blocks.
    pub fn code_sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| matches!(section.anchor, Anchor::Contract(_) | Anchor::Block(_)))
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.anchor.is_block())
    }

    /// The innermost one.
    pub fn block_at(&self, line: u32) -> Option<&Section> {
        self.blocks().filter(|block| (block.first_line..=block.last_line).contains(&line)).last()
    }
}

impl Section {
    /// A value may go on over further lines, which are indented more or name no field.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields: Vec<Field> = Vec::new();
        for (line, text, is_continued) in self.entries() {
            if let Some((_, [name, value])) =
                re!(r"^\s*([A-Z][A-Z_]+):(.*)").captures(text).filter(|_| !is_continued).map(|found| found.extract())
            {
                fields.push(Field { name: name.into(), value: value.trim().into(), line });
            } else if let Some(field) = fields.last_mut() {
                field.value = words::one_line(&format!("{} {text}", field.value));
            }
        }
        fields
    }

    pub fn items(&self) -> Vec<Item> {
        let item = |(line, text, _): (u32, &str, bool)| {
            let mut parts = re!(r"[-–—]+(\s|$)|:\s").splitn(text.trim().trim_start_matches("- "), 2);
            let names = names(parts.next().unwrap_or_default());
            Item { names, is_described: parts.next().is_some_and(|rest| !rest.trim().is_empty()), line }
        };
        self.entries().filter(|(_, _, is_continued)| !is_continued).map(item).collect()
    }

    /// The lines that say something, and whether each is indented clearly more than the first.
    fn entries(&self) -> impl Iterator<Item = (u32, &str, bool)> {
        let lines = self.body.iter().filter(|(_, text)| !text.trim().is_empty());
        let margin = lines.clone().next().map_or(0, |(_, text)| indent(text));
        lines.map(move |(line, text)| (*line, text.as_str(), indent(text) > margin + 2))
    }
}

impl Field {
    /// Those in remarks do not count.
    pub fn ids(&self) -> Vec<String> {
        words::ids(&words::items(&self.value).join(" ")).map(String::from).collect()
    }
}

impl Anchor {
    pub fn is_block(&self) -> bool {
        matches!(self, Self::Block(_))
    }
}

/// The identifiers of a list such as `load / save()` or `Config::new, Row`, written with dots. Prose gives none.
pub fn names(text: &str) -> Vec<String> {
    let text = re!(r"\(.*?\)|<.*?>|[`!]").replace_all(text, "").replace("::", ".");
    let names = text.split([',', '/', '|']).map(str::trim);
    names.filter(|name| re!(r"^[\w$#]+(\.[\w$#]+)*$").is_match(name)).map(String::from).collect()
}

/// A comment's text, with the indentation that follows its prefix.
pub fn uncommented(line: &str) -> &str {
    const OPENERS: &[&str] = &[
        "#region",
        "#endregion",
        "{/*",
        "/**",
        "/*",
        "//!",
        "///",
        "//",
        "#",
        "<!--",
        "--",
        ";;",
        ";",
        "*",
        "\"\"\"",
        "'''",
        "r\"\"\"",
        "r'''",
    ];
    let start = line.trim_start();
    let text = OPENERS.iter().find_map(|opener| start.strip_prefix(opener)).unwrap_or(line).trim_end();
    ["*/}", "*/", "-->", "\"\"\"", "'''"].iter().find_map(|closer| text.strip_suffix(closer)).unwrap_or(text)
}

fn indent(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

/// A sentence about markers, as with `START_BLOCK_*`, does not.
fn resembles_marker(comment: &str) -> bool {
    re!(r"^(START|END)_((MODULE_(CON|MA)|CHANGE_SUM)\w*\W*$|BLOCK(_\w|[\s:-]|$)|CONTRACT([\s:_-]+\S*)?$)")
        .is_match(comment)
}

/// Whether it starts its anchor, and which that is.
fn marker(comment: &str) -> Option<(bool, Anchor)> {
    let marker = re!(
        r"^(START|END)_(MODULE_CONTRACT|MODULE_MAP|CHANGE_SUMMARY|BLOCK_\w+|CONTRACT\s*:\s*\S.*?)(?:\s+[-–—(].*|:\s.*)?$"
    );
    let (_, [end, name]) = marker.captures(comment)?.extract();
    let anchor = match name {
        "MODULE_CONTRACT" => Anchor::ModuleContract,
        "MODULE_MAP" => Anchor::ModuleMap,
        "CHANGE_SUMMARY" => Anchor::ChangeSummary,
        _ => match name.strip_prefix("BLOCK_") {
            Some(block) => Anchor::Block(block.into()),
            None => Anchor::Contract(name.split_once(':')?.1.trim().into()),
        },
    };
    Some((end == "START", anchor))
}
