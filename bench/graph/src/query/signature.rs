//! The parameters that people write after a method's name, to say which overload they mean.

use gvg_base::re;

/// The types for which C# has a keyword that is spelt otherwise.
const KEYWORDS: [(&str, &str); 5] =
    [("int16", "short"), ("int32", "int"), ("int64", "long"), ("single", "float"), ("boolean", "bool")];

/// Each parameter's type, in the form in which symbols show it.
pub struct Signature(Vec<String>);

impl Signature {
    /// `None` unless `text` ends in a list.
    pub fn parse(text: &str) -> Option<Self> {
        let (_, list) = text.trim().trim_matches('`').trim_end_matches(';').strip_suffix(')')?.split_once('(')?;
        Some(Self::of(list))
    }

    fn of(list: &str) -> Self {
        let (mut parameters, mut angles, mut brackets) = (vec![String::new()], 0_u32, 0_u32);
        for c in list.chars() {
            angles += u32::from(c == '<');
            brackets = (brackets + u32::from(c == '(')).saturating_sub(u32::from(c == ')'));
            match parameters.last_mut().filter(|_| angles == 0) {
                Some(_) if c == ',' && brackets == 0 => parameters.push(String::new()),
                Some(last) => last.push(c),
                None => angles -= u32::from(c == '>'),
            }
        }
        Self(parameters.iter().filter(|it| !it.trim().is_empty()).map(|it| plain_type(it)).collect())
    }

    /// How well it fits the parameters that a symbol shows: the higher the better.
    pub fn likeness(&self, shown: &str) -> Option<u8> {
        let shown = Self::of(shown);
        let loose = |it: &String| {
            let plain = it.trim_start_matches('&').replace('?', "").to_lowercase();
            KEYWORDS.iter().fold(plain, |plain, (name, keyword)| plain.replace(name, keyword))
        };
        if self.0 == shown.0 { Some(1) } else { self.0.iter().map(loose).eq(shown.0.iter().map(loose)).then_some(0) }
    }
}

/// Without annotations, modifiers, qualifiers, a name and a default. `&` stands for `ref` and `out`.
fn plain_type(parameter: &str) -> String {
    let parameter = parameter.split('=').next().unwrap_or_default().replace("...", "[] ");
    let bare = re!(r"@\w+|\b(final|this|params|in|scoped|readonly)\s|\w+\.").replace_all(&parameter, "");
    let bare = re!(r"\b(ref|out)\s+").replace(&bare, "&");
    // A name follows a type after a space.
    let bare = re!(r"([\w\]?)])\s+\w+\s*$").replace(&bare, "$1");
    re!(r"([\w\]?])\s+\w+\s*([,)])").replace_all(&bare, "$1$2").split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_fits_however_fully_it_is_written() {
        for (written, shown, likeness) in [
            ("f(Object, Type)", "Object, Type", Some(1)),
            ("f(final java.lang.Object src, @Nullable Map<K, List<V>> of)", "Object, Map", Some(1)),
            ("f(String... rest)", "String...", Some(1)),
            ("f(params int[] all, (int A, int B) pair = default)", "int[], (int, int)", Some(1)),
            ("f()", "", Some(1)),
            ("f(String, Int32)", "string, out int?", Some(0)),
            ("f(Object)", "Object, Type", None),
            ("f(int[])", "int", None),
        ] {
            assert_eq!(Signature::parse(written).unwrap().likeness(shown), likeness, "{written}");
        }
    }
}
