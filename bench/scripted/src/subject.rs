//! A symbol as a topic writes it: `name`, `Type.name` or `path/to/file.py:name`.

use gvg_lang::overloads::split_symbol;

use super::source::re;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Subject<'a> {
    /// The path, or its end.
    pub path: Option<&'a str>,
    pub owner: Option<&'a str>,
    pub name: &'a str,
    /// An overload's, as in `(Object, Type)`.
    pub parameters: Option<&'a str>,
}

impl<'a> Subject<'a> {
    pub fn parse(written: &'a str) -> Self {
        let (written, parameters) = split_symbol(written.trim());
        let (path, symbol) = match re!(r"^(.+?\.\w+):([^:].*)").captures(written).map(|parts| parts.extract()) {
            Some((_, [path, symbol])) => (Some(path), symbol),
            None => (None, written),
        };
        let mut parts = symbol.rsplit(['.', ':']).filter(|part| !part.is_empty());
        Self { path, name: parts.next().unwrap_or(symbol), owner: parts.next(), parameters }
    }

    pub fn may_be_in(&self, path: &str) -> bool {
        self.path.is_none_or(|own| std::path::Path::new(path).ends_with(own.trim_start_matches("./")))
    }
}

impl std::fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.iter().try_for_each(|path| write!(f, "{path}:"))?;
        self.owner.iter().try_for_each(|owner| write!(f, "{owner}."))?;
        write!(f, "{}{}", self.name, self.parameters.unwrap_or_default())
    }
}
