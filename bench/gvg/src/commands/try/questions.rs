//! Where `try` gets its questions: from the user's file, or from a draw, with a compiler's keys if a rival is measured.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gvg_base::document::Document;
use gvg_base::{Problem, write_atomic};
use gvg_graph::score::ScipFile;
use gvg_graph::{Freshness, Index};
use gvg_sandbox::{Cache, Checkout, Repo};
use gvg_session::Kind;
use gvg_study::Study;
use gvg_task::is_smaller_part;
use gvg_task::question::generate::{Generated, Indexer};
use gvg_task::question::import;

use super::coverage::Coverage;
use crate::commands::questions::generate::DrawOptions;
use crate::output::{self, count};
use crate::progress::Progress;

/// Writes the set that has the repository's name.
pub struct Questions<'a> {
    pub study: &'a Study,
    pub repo: &'a Repo,
    pub checkout: &'a Checkout,
    pub coverage: &'a Coverage<'a>,
    pub cache: Cache,
}

impl Questions<'_> {
    fn path(&self) -> PathBuf {
        self.study.questions_folder().join(format!("{}.toml", self.repo.name))
    }

    /// Returns the kind of each question. `indexes` are those that gvg made itself.
    pub fn draw(&self, options: &DrawOptions, indexes: &[ScipFile]) -> anyhow::Result<Vec<Kind>> {
        let draw = |indexes| options.draw_with(indexes, &self.repo.name, self.repo, self.checkout, &self.cache);
        let generated = match (!indexes.is_empty()).then(|| draw(indexes)) {
            Some(Ok(generated)) if self.is_usable(&generated) => generated,
            failed => {
                let why = failed.map(|it| it.map_or_else(|error| error.to_string(), |_| "it covers too little".into()));
                why.iter().for_each(|why| output::note(format_args!("the compiler's index is not used: {why}")));
                if !options.has_index() && is_smaller_part(self.coverage.parsed_share()) {
                    return Err(self.coverage.refuse_questions(self.coverage.parsed_share()));
                }
                draw(&[])?
            }
        };
        generated.set.write(&self.path())?;
        let (kinds, share) = self.read()?;
        if is_smaller_part(share) {
            return Err(self.coverage.refuse_questions(share));
        }
        output::note(format_args!("drew {}", count(kinds.len() as u64, "question")));
        self.coverage.print(share);
        options.print_caveats(&generated.tallies);
        Ok(kinds)
    }

    fn is_usable(&self, generated: &Generated) -> bool {
        let lines = generated.set.drawn.as_ref().and_then(|drawn| drawn.lines);
        !is_smaller_part(lines.and_then(|lines| self.coverage.census.share(lines)))
            && generated.tallies.iter().any(|tally| tally.by_compiler > 0)
    }

    /// Runs the installed indexers of the repository's main languages, and keeps their output in `scratch`.
    pub fn make_indexes(&self, users_folder: &Path, scratch: &Path) -> anyhow::Result<Vec<ScipFile>> {
        let mut indexes = Vec::new();
        for indexer in Indexer::all_for(&self.coverage.census) {
            let Indexer { program, command, .. } = indexer;
            if !indexer.is_installed() {
                output::note(format_args!("with {program} installed, the keys would come from a compiler's index"));
                continue;
            }
            output::note(format_args!("another server is measured, so {program} indexes a copy in the sandbox"));
            let waiting = Progress::spinner(format!("running {program}"));
            let index = indexer.run(&self.checkout.path, vec![users_folder.to_owned()], &self.cache);
            drop(waiting);
            match index {
                Ok(index) => {
                    let path = scratch.join(format!("{program}.scip"));
                    write_atomic(&path, index)?;
                    indexes.push(ScipFile { path, prefix: PathBuf::new() });
                }
                Err(problem) => output::note(format_args!(
                    "{program} gave no index: {}\nTo use it, run `{command}` in the repository, and add --scip {}.",
                    problem.cause,
                    Indexer::OUTPUT
                )),
            }
        }
        Ok(indexes)
    }

    /// Takes a question set, or a file that `gvg questions import` reads, whichever repository it names.
    pub fn take(&self, file: &Path) -> anyhow::Result<Vec<Kind>> {
        let is_set = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if is_set {
            self.copy(file)?
        } else {
            self.import(file)?
        }
        // The copy is about to be removed, and has the same lines.
        let in_original = |problem: Problem| match is_set && problem.file.is_some() {
            true => problem.in_file(file),
            false => problem,
        };
        let (kinds, share) = self.read().map_err(in_original)?;
        output::note(format_args!("took {} from {}", count(kinds.len() as u64, "question"), file.display()));
        self.coverage.print(share);
        Ok(kinds)
    }

    fn copy(&self, file: &Path) -> anyhow::Result<()> {
        let mut text = Document::read(file)?.text;
        let named = toml_edit::Document::parse(text.as_str()).ok().and_then(|set| set.get("repo")?.span());
        if let Some(span) = named {
            text.replace_range(span, &toml_edit::Value::from(&self.repo.name).to_string());
        }
        Ok(write_atomic(&self.path(), text)?)
    }

    fn import(&self, file: &Path) -> anyhow::Result<()> {
        let mut imported = import::read(file, Some(&self.repo.name))?;
        let names = Vec::from_iter(imported.sets.iter().map(|set| set.repo.clone()));
        let Some(at) = names.iter().position(|name| *name == self.repo.name || names.len() == 1) else {
            return Err(Problem::unknown("repository", &self.repo.name, names.iter().map(String::as_str))
                .in_file(file)
                .into());
        };
        if imported.has_places(&names[at]) {
            let graph = Index::new(&self.checkout.path, &self.cache.indexes(), Freshness::Live)?.graph()?;
            imported.check_places(&Repo { name: names[at].clone(), ..self.repo.clone() }, &graph)?;
        }
        imported.notes.iter().for_each(output::note);
        let set = &mut imported.sets[at];
        set.repo.clone_from(&self.repo.name);
        set.assign_ids(&self.repo.name, &HashSet::new());
        Ok(set.write(&self.path())?)
    }

    /// The kind of each question of the written set, and the share of the source that they cover.
    fn read(&self) -> Result<(Vec<Kind>, Option<f64>), Problem> {
        let tasks = gvg_task::read_set(&self.path(), std::slice::from_ref(self.repo))?;
        tasks.iter().try_for_each(|task| task.check_checkout(&self.checkout.path))?;
        let keys = Vec::from_iter(tasks.iter().map(|task| task.provenance()));
        Ok((tasks.iter().map(|task| task.kind()).collect(), self.coverage.census.question_share(keys.iter())))
    }
}
