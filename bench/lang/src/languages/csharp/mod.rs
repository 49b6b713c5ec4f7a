//! C#.

mod definitions;
mod lines;
mod mentions;

use std::sync::LazyLock;

use gvg_base::re;

use super::class_based::{follows_new, is_declaration, line_of};
use crate::call::{CallForm, Mention, after_angles, after_closer};
use crate::{Dialect, Features, FileNames, Grammar, Language, Profile};

pub static PROFILE: LazyLock<Profile> = LazyLock::new(|| Profile {
    name: "csharp",
    dialects: &DIALECTS,
    titles: &["C#"],
    is_test_path,
    line_comment: "//",
    interface: "an interface or abstract class",
    constructor: None,
    has: Features { overloads: true, only_methods: true, cr_line_ends: true, ..Features::default() },
    files: FileNames {
        generated: &[".g.cs", ".g.i.cs", ".Designer.cs", ".designer.cs", "ModelSnapshot.cs", "AssemblyInfo.cs"],
        ..FileNames::default()
    },
    call,
    syntax: &definitions::RULES,
    lines: &lines::RULES,
    mentions: &mentions::RULES,
    surface: None,
});

static DIALECTS: [Dialect; 1] = [Dialect::new(Language::CSharp, &["cs"], &[], || {
    Grammar::new(tree_sitter_c_sharp::LANGUAGE).with_preparation(crate::conditionals::open_branches)
})];

/// Tests are projects of their own, in folders such as `tests`, `Shop.Tests` and `Shop.UnitTests`.
fn is_test_path(path: &str) -> bool {
    re!(r"(^|[/.])[Tt]ests?/|\.Tests?\.[\w.]+/|[a-z]Tests/|\.(Unit|Integration)Test/|\.Specs/|Tests\.cs$")
        .is_match(path)
}

fn call(mention @ Mention { before, name, after, .. }: Mention) -> Option<CallForm> {
    let rest = if after.starts_with('<') { after_angles(after)? } else { after };
    if follows_new(before) {
        return rest.trim_start().starts_with(['(', '{']).then_some(CallForm::New);
    }
    let arguments = rest.trim_start_matches([' ', '\t', '!']).strip_prefix('(')?;
    match name {
        "new" => Some(CallForm::New),
        _ if is_declaration(before, arguments) || is_attribute(mention.before_chain(), rest) => None,
        _ if re!(r"(^|[^\w.])base\.$").is_match(line_of(before)) => Some(CallForm::OnSelf),
        _ => mention.call_before(rest.trim_start_matches('!')),
    }
}

/// Whether a name heads an attribute, as in `[Route("a")]`. A declaration follows that, and none follows a list.
fn is_attribute(before: &str, after: &str) -> bool {
    re!(r"(^|[(,\]])\s*\[(\w+: )?([\w.]+(\(.*\))?, *)*$").is_match(line_of(before))
        && after_closer(after).is_some_and(|(closer, rest)| closer == ']' && re!(r"^\s*([\w\[(#/]|$)").is_match(rest))
}
