//! The elements of a Maven or MSBuild manifest.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

/// Reading stops at an element that lies deeper.
const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    /// The root, as far as it is well-formed.
    pub fn parse(text: &str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let string = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let plain = |text: String| unescape(&text).map(String::from).unwrap_or(text);
        let (mut current, mut outer) = (Self::default(), Vec::new());
        loop {
            match reader.read_event() {
                Ok(Event::Start(tag)) if outer.len() < MAX_DEPTH => {
                    let attributes = tag.attributes().flatten();
                    let attributes = attributes.map(|it| (string(it.key.as_ref()), plain(string(&it.value)))).collect();
                    let inner = Self { name: string(tag.local_name().as_ref()), attributes, ..Self::default() };
                    outer.push(std::mem::replace(&mut current, inner));
                }
                Ok(Event::End(_)) if outer.len() > 1 => {
                    let inner = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                    current.children.push(inner);
                }
                Ok(Event::Text(text)) => current.text += string(&text).trim(),
                Ok(Event::Start(_) | Event::End(_) | Event::Eof) | Err(_) => {
                    return outer.into_iter().nth(1).unwrap_or(current);
                }
                Ok(_) => {}
            }
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.name == name)
    }
}
