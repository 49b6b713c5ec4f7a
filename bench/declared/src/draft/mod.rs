//! A first declared layer, from the computed graph and the doc comments. It invents no purpose and approves nothing.

mod artifacts;
mod comments;
mod markup;
mod modules;

use gvg_base::{Problem, Result};
use rayon::prelude::*;
use serde::Serialize;

use gvg_lang::surface::Surface;
pub use modules::Grouping;
use modules::Modules;

use crate::artifacts::layout4;
use crate::source::{Source, rules};
use crate::tree::rewrite;
use crate::{Project, diff, words};

pub struct Draft<'p> {
    project: &'p Project,
    modules: Modules<'p>,
    edits: Vec<Edit>,
    /// Files that get no markup, and why.
    pub notes: Vec<String>,
}

struct Edit {
    path: String,
    /// `None` for a new file.
    before: Option<String>,
    after: String,
}

#[derive(Serialize)]
pub struct Summary<'d> {
    modules: Vec<&'d modules::Module<'d>>,
    files: Vec<&'d str>,
    notes: &'d [String],
    written: bool,
    patch: String,
}

impl<'p> Draft<'p> {
    pub fn of(project: &'p Project, grouping: Grouping) -> Result<Self> {
        let root = &project.tree.root;
        if project.artifacts.layout.is_some() || root.join(layout4::FOLDER).is_symlink() {
            let remedy = "run `gvg declared mode migration`, and `gvg declared drift` proposes changes to it";
            return Err(Problem::new("it already declares a graph", remedy).in_file(root));
        }
        project.parse_all();
        let modules = Modules::of(project, grouping);
        if modules.all.is_empty() {
            return Err(Problem::new("it holds no source files", "name a repository with --repo").in_file(root));
        }
        let unmarked =
            |source: &&Source| source.is_governed() && !source.is_generated() && source.markup.marker_lines.is_empty();
        let sources = Vec::from_iter(project.sources.values().filter(unmarked));
        let (mut edits, notes): (Vec<_>, Vec<_>) =
            sources.into_par_iter().partition_map(|source| match edit(project, &modules, source) {
                Ok(edit) => rayon::iter::Either::Left(edit),
                Err(reason) => rayon::iter::Either::Right(format!("{} gets no markup: {reason}", source.path)),
            });
        edits.extend(artifacts::files(&modules).into_iter().map(|(path, after)| Edit { path, before: None, after }));
        Ok(Self { project, modules, edits, notes })
    }

    /// For `git apply`.
    pub fn patch(&self) -> String {
        let diff = |Edit { path, before, after }: &Edit| {
            let old = if before.is_some() { format!("a/{path}") } else { "/dev/null".into() };
            let hunks = diff::unified(before.as_deref().unwrap_or_default(), after);
            if hunks.is_empty() { hunks } else { format!("--- {old}\n+++ b/{path}\n{hunks}") }
        };
        self.edits.iter().map(diff).collect()
    }

    /// The artifacts come last, so a draft that was cut short among the source files can simply be made again.
    pub fn write(&self) -> Result<()> {
        self.edits.iter().try_for_each(|edit| rewrite(&self.project.tree.root.join(&edit.path), &edit.after))
    }

    pub fn summary(&self, written: bool) -> Summary<'_> {
        let files = self.edits.iter().map(|edit| edit.path.as_str()).collect();
        Summary {
            modules: self.modules.all.values().collect(),
            files,
            notes: &self.notes,
            written,
            patch: self.patch(),
        }
    }

    pub fn extent(&self) -> String {
        let marked = self.edits.iter().filter(|edit| edit.before.is_some()).count();
        format!("{}, and markup in {}", words::count(self.modules.all.len(), "module"), words::count(marked, "file"))
    }
}

fn edit(project: &Project, modules: &Modules, source: &Source) -> std::result::Result<Edit, &'static str> {
    rules(&source.path).ok_or("the declared graph parses only Go, Python, Rust, TypeScript and JavaScript")?;
    let surface = source.surface().ok_or("it is too large to parse")?;
    let before = std::fs::read_to_string(project.tree.root.join(&source.path)).map_err(|_| "it is not UTF-8")?;
    if before.replace("\r\n", "").contains('\r') {
        return Err("its lines end in a bare carriage return");
    }
    let mark = before.strip_suffix(&source.text).ok_or("it changed meanwhile")?;
    let marked = markup::add(source, surface, modules);
    if Surface::of(&source.path, &marked).is_none_or(|after| after.code_digest != surface.code_digest) {
        return Err("comments would change how it parses");
    }
    Ok(Edit { path: source.path.clone(), after: format!("{mark}{marked}"), before: Some(before) })
}
