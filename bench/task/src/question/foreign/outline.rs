//! Where a function starts and ends, by its layout. Indentation and brackets have to agree.

use gvg_base::re;

use super::ForeignFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    /// The line of its name.
    pub first: u32,
    pub last: u32,
    /// Otherwise it is laid out unusually, and may go on.
    pub is_sure: bool,
}

impl Extent {
    pub fn holds(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }
}

impl ForeignFile {
    /// That of whatever starts on the line `first`.
    pub fn extent(&self, first: u32) -> Extent {
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let lines = self.code[self.span(first, first).start..].lines();
        let margin = lines.clone().next().map_or(0, indentation);
        let (mut depth, mut last) = (0, first);
        for (number, line) in (first..).zip(lines) {
            let text = line.trim();
            // The preprocessor's lines stand at the left edge.
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            if number > first && indentation(line) <= margin {
                let goes_on = match depth {
                    0 => re!(r"^(?:\{|(?:rescue|ensure|else)\b)").is_match(text),
                    _ => re!(r"^(?:[{})\]]|\w+:|case\b)").is_match(text),
                };
                if !goes_on {
                    break;
                }
            }
            depth += text.matches(['(', '[', '{']).count() as i64 - text.matches([')', ']', '}']).count() as i64;
            last = number;
            if depth < 0 {
                break;
            }
        }
        Extent { first, last, is_sure: depth == 0 }
    }

    /// Whether the `name` at `offset` is that of a function which is defined or declared there.
    pub fn is_header(&self, name: &str, offset: usize) -> bool {
        let (before, after) = (self.before(offset), &self.code[offset + name.len()..]);
        if has_keyword(before) {
            return true;
        }
        let is_typed = matches!(self.language, "C/C++" | "Dart" | "Groovy" | "Objective-C" | "D" | "Apex" | "CUDA");
        let head = re!(r"<[\w\s:,*&<>?]*>|\[\[.*\]\]").replace_all(before, "");
        let head = re!(r"(?:\w+::)*~?$").replace(&head, "");
        let is_result = re!(r"^\s*(?:[\w:]+[*&?]*\s+)*[\w:]*\w(?:[*&?]*\s+|\s*[*&]+)$").is_match(&head)
            && !re!(r"\b(?:return|else|new|delete|throw|await|yield|case|do|not|and|or|assert|co_\w+)\b")
                .is_match(&head);
        // At the left edge stands a constructor, or a name whose result type has a line of its own.
        is_typed && after.trim_start().starts_with('(') && (head.is_empty() || is_result)
    }

    /// The functions called `name` that have their code in this file, each with the offset of its name.
    pub fn definitions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (usize, Extent)> {
        let headers = self.places(name).filter(|&at| self.is_header(name, at));
        headers.map(|at| (at, self.extent(self.line_of(at)))).filter(|&(at, extent)| {
            let rest = &self.code[at..self.span(extent.first, extent.last).end];
            has_keyword(self.before(at)) || rest.contains('{') || rest.contains("=>")
        })
    }
}

fn has_keyword(before: &str) -> bool {
    re!(r"\b(?:def[pn]?|fu?n|func|function|sub|proc|procedure)\s+(?:<[^()]*>\s*)?(?:[\w<>?]+[.:])*&?$").is_match(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(name: &str, language: &'static str, text: &str) -> Vec<(u32, u32, bool)> {
        let file = ForeignFile::new("a".into(), language, text.into());
        file.definitions(name).map(|(_, it)| (it.first, it.last, it.is_sure)).collect()
    }

    #[test]
    fn a_function_is_found_in_each_usual_layout() {
        let cases = [
            (
                "C/C++",
                "int open();\nStatus Till::open(int a,\n    int b) {\n#if X\n  go(\"}\");\n#endif\nout:\n}\nint b;",
                (2, 8),
            ),
            ("C/C++", "static int\nopen(void)\n{\n\treturn open(); // }\n}\n", (2, 5)),
            ("C/C++", "class A {\n  const std::map<int, B>& open() { return b; }\n private:\n};", (2, 2)),
            ("C/C++", "open::open()\r\n    : a_{1},\r\n      b_(2) {\r\n}\r\n", (1, 4)),
            ("Ruby", "class A\n  def self.open # {\n    go\n  rescue B\n    stop\n  end\n  def b; end\nend", (2, 5)),
            ("Kotlin", "interface A {\n  fun <T> List<T>.open() =\n    go()\n  fun b() {\n  }\n}", (2, 3)),
            ("PHP", "class A\n{\n  public function open(\n    $a\n  ): int\n  {\n    return 1;\n  }\n}", (3, 8)),
        ];
        for (language, text, (first, last)) in cases {
            assert_eq!(lines_of("open", language, text), [(first, last, true)], "{text}");
        }
    }

    #[test]
    fn a_call_is_no_header_and_an_unusual_layout_is_not_trusted() {
        for call in
            ["return open(1) {", "x = open({1});", "Till::open({1});", "a && open({});", "a, open({});", "a * open({})"]
        {
            assert_eq!(lines_of("open", "C/C++", &format!("void f() {{\n  {call}\n}}")), [], "{call}");
        }
        assert_eq!(lines_of("open", "C/C++", "void open() {\ngo();\n}"), [(1, 1, false)]);
    }
}
