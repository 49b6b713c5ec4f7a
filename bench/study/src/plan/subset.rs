//! Picking some of a plan's questions or cells by lists of values.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use gvg_base::document::{Document, Text};
use gvg_base::{Problem, Result};
use gvg_sandbox::Size;
use gvg_session::{Kind, TaskType};
use gvg_task::Task;
use serde::Deserialize;
use toml::Spanned;

/// Each list filters the plan's tasks. A missing list filters nothing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubsetTable {
    repos: Option<Vec<Text>>,
    sizes: Option<Vec<Spanned<Size>>>,
    kinds: Option<Vec<Spanned<Kind>>>,
    types: Option<Vec<Spanned<TaskType>>>,
    ids: Option<Vec<Text>>,
}

impl SubsetTable {
    pub fn select<'a>(
        filter: &Spanned<Self>,
        document: &'a Document,
        all: &'a [Arc<dyn Task>],
    ) -> Result<Vec<&'a Arc<dyn Task>>> {
        let lists = filter.get_ref();
        Selection::of("question", all, document)
            .narrow("repository", &lists.repos, |task| task.repo().name.clone())?
            .narrow("size", &lists.sizes, |task| task.repo().size)?
            .narrow("kind", &lists.kinds, |task| task.kind())?
            .narrow("type", &lists.types, |task| task.task_type())?
            .narrow("id", &lists.ids, |task| task.id().to_owned())?
            .finish(filter.span())
    }
}

pub struct Selection<'a, T> {
    noun: &'static str,
    items: Vec<&'a T>,
    document: &'a Document,
}

impl<'a, T> Selection<'a, T> {
    pub fn of(noun: &'static str, all: &'a [T], document: &'a Document) -> Self {
        Self { noun, items: all.iter().collect(), document }
    }

    /// Keeps the items whose `facet` is `wanted`. A wanted value that selects nothing is an error.
    pub fn narrow<V: PartialEq + Display>(
        mut self,
        what: &str,
        wanted: &Option<Vec<Spanned<V>>>,
        facet: impl Fn(&T) -> V,
    ) -> Result<Self> {
        let Some(wanted) = wanted else { return Ok(self) };
        let present: Vec<_> = self.items.iter().map(|item| facet(item)).collect();
        if let Some(absent) = wanted.iter().find(|value| !present.contains(value.get_ref())) {
            let known: BTreeSet<_> = present.iter().map(V::to_string).collect();
            let mut problem = Problem::unknown(what, &absent.get_ref().to_string(), known.iter().map(String::as_str));
            problem.cause = format!("no {} that this applies to has {what} `{}`", self.noun, absent.get_ref());
            return Err(self.document.place(absent.span(), problem));
        }
        self.items.retain(|item| wanted.iter().any(|value| facet(item) == *value.get_ref()));
        Ok(self)
    }

    pub fn finish(self, span: Range<usize>) -> Result<Vec<&'a T>> {
        if self.items.is_empty() {
            let remedy = "fill the empty list, or leave it out to mean all";
            return Err(self.document.problem(span, format!("this covers no {}", self.noun), remedy));
        }
        Ok(self.items)
    }
}
