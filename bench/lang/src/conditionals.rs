//! The directives of C#'s preprocessor. Its grammar reads only the first branch of an `#if`.

use std::borrow::Cow;
use std::ops::Range;

use gvg_base::re;

/// The branches of an `#if` that lies deeper are not told apart.
pub const MAX_NESTING: usize = 32;

pub struct Directive<'t> {
    pub keyword: &'t str,
    /// Without a comment.
    pub argument: &'t str,
    pub line: Range<usize>,
}

/// A line within a string or a comment may seem one too, but not one that ends either.
pub fn directives(text: &str) -> impl Iterator<Item = Directive<'_>> {
    let starts = text.match_indices('#').map(|(at, _)| at);
    starts.filter_map(|start| {
        let before = text[..start].trim_end_matches([' ', '\t', '\u{feff}']);
        let line = (before.is_empty() || before.ends_with('\n')).then(|| text[start..].lines().next())??;
        let rest = line[1..].split("//").next()?.trim();
        let (keyword, argument) = rest.split_at(rest.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(rest.len()));
        let is_directive = matches!(keyword, "if" | "elif" | "else" | "endif" | "define" | "undef")
            || matches!(keyword, "region" | "endregion" | "pragma" | "nullable");
        let directive = Directive { keyword, argument: argument.trim(), line: start..start + line.len() };
        (is_directive && !argument.contains('"') && !line.contains("*/")).then_some(directive)
    })
}

/// Blanks the directives, so that all branches are read one after the other. Branches that are alternatives for a
/// part of a declaration or a statement cannot be, and keep theirs.
pub(crate) fn open_branches(text: &str) -> Cow<'_, str> {
    let mut opened = Cow::Borrowed(text);
    let blank = |line: &Range<usize>, opened: &mut Cow<str>| {
        opened.to_mut().replace_range(line.clone(), &" ".repeat(line.len()));
    };
    // The lines of each `#if` that is open.
    let mut groups: Vec<Vec<Range<usize>>> = Vec::new();
    for Directive { keyword, line, .. } in directives(text) {
        let is_shallow = groups.len() <= MAX_NESTING;
        match (keyword, groups.last_mut()) {
            ("if", _) => groups.push(vec![line]),
            ("elif" | "else", Some(group)) => group.push(line),
            ("endif", Some(group)) => {
                group.push(line);
                let mut branches = group.windows(2).map(|pair| &text[pair[0].end..pair[1].start]);
                if group.len() == 2 || (is_shallow && follows_whole(&text[..group[0].start]) && branches.all(is_whole))
                {
                    group.iter().for_each(|line| blank(line, &mut opened));
                }
                groups.pop();
            }
            _ => blank(&line, &mut opened),
        }
    }
    opened
}

/// The lines of `text` that hold code, without their comments.
fn code_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let lines =
        text.lines().map(|line| line.trim()).filter(|line| !line.starts_with(['#', '*']) && !line.starts_with("/*"));
    let code = lines.map(|line| line.rsplit_once("//").filter(|(_, rest)| !rest.contains('"')).map_or(line, |it| it.0));
    code.map(|code| code.trim_end_matches(['/', ' ', '\t'])).filter(|code| !code.is_empty() && !code.starts_with("//"))
}

fn follows_whole(before: &str) -> bool {
    code_lines(before).next_back().is_none_or(|line| line.ends_with([';', '{', '}', ']', ',', ':']))
}

/// Whether `branch` holds only whole declarations, statements, attributes or items of a list.
fn is_whole(branch: &str) -> bool {
    let is_balanced = |open, close| {
        let count = |bracket: char| code_lines(branch).map(|line| line.matches(bracket).count()).sum::<usize>();
        count(open) == count(close)
    };
    let goes_on = code_lines(branch).next().is_some_and(|line| re!(r"^(else|catch|finally)\b").is_match(line));
    let ends = code_lines(branch).next_back().is_none_or(|line| line.ends_with([';', '}', ']', ',']));
    ends && !goes_on && is_balanced('{', '}') && is_balanced('(', ')')
}

#[cfg(test)]
mod tests {
    use crate::Language;

    #[test]
    fn all_branches_are_parsed_that_can_follow_each_other() {
        let text = "#if A\nusing B;\n#else\nusing C; // c\n#endif\n#region r\n\
                    #if A\nclass D : E\n#else\nclass D\n#endif\n{\n#if A\nvoid F() {}\n#elif B\nvoid G() {}\n#endif\n}\n#endregion\n";
        let tree = Language::CSharp.grammar().parse(text);
        let names = tree.root().descendants().filter(|node| node.kind() == "identifier").map(|node| node.text());
        assert_eq!((Vec::from_iter(names), tree.has_errors), (vec!["B", "C", "A", "D", "E", "F", "G"], false));
    }
}
