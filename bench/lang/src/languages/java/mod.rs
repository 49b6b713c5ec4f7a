//! Java.

mod definitions;
mod lines;
mod mentions;
mod skipped;

use std::sync::LazyLock;

use gvg_base::re;

use super::class_based::{follows_new, is_declaration, line_of};
use crate::call::{CallForm, Mention, after_angles};
use crate::{Dialect, Features, FileNames, Grammar, Language, Profile};

pub static PROFILE: LazyLock<Profile> = LazyLock::new(|| Profile {
    name: "java",
    dialects: &DIALECTS,
    titles: &["Java"],
    is_test_path,
    line_comment: "//",
    interface: "an interface or abstract class",
    constructor: None,
    has: Features {
        overloads: true,
        only_methods: true,
        method_references: true,
        cr_line_ends: true,
        ..Features::default()
    },
    files: FileNames {
        declarations: &["module-info.java", "package-info.java"],
        generated: &["OuterClass.java", "Grpc.java", "_.java"],
        ..FileNames::default()
    },
    call,
    syntax: &definitions::RULES,
    lines: &lines::RULES,
    mentions: &mentions::RULES,
    surface: None,
});

static DIALECTS: [Dialect; 1] = [Dialect::new(Language::Java, &["java"], &[], || {
    Grammar::new(tree_sitter_java::LANGUAGE).skipping(skipped::skipped)
})];

/// Maven and Gradle keep each set of sources in `src/SET`, and the set decides: a product may have a package `test`.
fn is_test_path(path: &str) -> bool {
    match re!(r"(?:^|/)src/(?:(main)|([\w-]+)/(?:java[\w-]*|groovy|kotlin|scala|resources))/").captures(path) {
        Some(found) => found.get(2).is_some_and(|set| re!(r"^(it|jmh)$|(^|-)test|Test").is_match(set.as_str())),
        None => re!(r"(^|/)(tests?|javatests|src/it)/|(Tests?|TestCase|[a-z]IT)\.java$").is_match(path),
    }
}

fn call(mention @ Mention { before, after, .. }: Mention) -> Option<CallForm> {
    if follows_new(before) {
        let rest = if after.starts_with('<') { after_angles(after)? } else { after };
        return rest.trim_start().starts_with('(').then_some(CallForm::New);
    }
    let arguments = after.trim_start_matches([' ', '\t']).strip_prefix('(')?;
    // Type arguments stand before the name, as in `List.<T>of()`.
    if let Some(types) = re!(r"\.\s*<[\w\s,.<>\[\]?]*>\s*$").find(line_of(before)) {
        return Mention { before: &before[..=before.len() - types.len()], ..mention }.call_before(after);
    }
    let is_annotation = mention.before_chain().ends_with('@');
    mention.call_before(after).filter(|_| !is_annotation && !is_declaration(before, arguments))
}
