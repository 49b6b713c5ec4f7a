//! What context policies and retrieval need to know about a repository, which the agent crate cannot read itself.

use std::collections::HashMap;
use std::sync::Arc;

use gvg_agent::Embeddings;
use gvg_agent::context::{Context, RECALL};
use gvg_base::{Digest, Problem, Result};
use gvg_graph::Graph;
use gvg_sandbox::Cache;
use gvg_session::{Payer, Policy, Tool};
use gvg_study::{Arm, Delivery, EmbeddingModel, Run};
use gvg_tools::condense::{self, Gists};
use gvg_tools::retrieval::{self, Retriever};

use crate::Redactor;

#[derive(Default)]
pub(crate) struct ContextSources {
    /// Present if an arm is `layered`.
    gists: Option<Arc<Gists>>,
    map: Vec<String>,
    /// By arm. Arms with the same ranking model share a retriever.
    retrievers: HashMap<String, Arc<Retriever>>,
}

impl ContextSources {
    pub(super) fn are_needed_by(arm: &Arm) -> bool {
        arm.policy() == Policy::Layered || arm.retrieval.is_some()
    }

    /// Nothing is sent to an embeddings server yet.
    pub(super) fn of(graph: Arc<Graph>, arms: &[Arm], cache: &Cache, redactor: &mut Redactor) -> Result<Self> {
        let mut sources = Self::default();
        let mut by_model = HashMap::new();
        for (arm, retrieval) in arms.iter().filter_map(|arm| Some((arm, arm.retrieval.as_ref()?))) {
            let model = retrieval.embeddings.as_ref();
            let key = model.map(|model| (&model.id, &model.base_url, &model.api_key_env));
            let retriever = match (by_model.get(&key), model) {
                (Some(shared), _) => Arc::clone(shared),
                (None, None) => Arc::new(Retriever::lexical(&graph)),
                (None, Some(model)) => Arc::new(semantic(&graph, model, cache, redactor)?),
            };
            by_model.insert(key, Arc::clone(&retriever));
            sources.retrievers.insert(arm.name.clone(), retriever);
        }
        if arms.iter().any(|arm| arm.policy() == Policy::Layered) {
            (sources.map, sources.gists) = (condense::map(&graph), Some(Arc::new(Gists(graph))));
        }
        Ok(sources)
    }

    /// Gets the vectors that the retrieval of `arm` needs, if any.
    pub async fn embed(&self, arm: &Arm, payer: &dyn Payer, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<()> {
        let Some(model) = arm.embeddings() else { return Ok(()) };
        self.retrievers[&arm.name].prepare(payer, progress).await.map_err(|cause| {
            problem(model, cause, "check `embeddings` and its server, and run again; what was embedded is kept")
        })
    }

    pub fn tool(&self, arm: &Arm, payer: Arc<dyn Payer>) -> Option<Arc<dyn Tool>> {
        let retrieval = arm.retrieval.as_ref().filter(|retrieval| retrieval.delivery == Delivery::Tool)?;
        Some(Arc::clone(&self.retrievers[&arm.name]).tool(retrieval.fragments as usize, payer))
    }

    /// The names of the tools that the policy and the retrieval of `arm` add.
    pub fn tool_names(&self, arm: &Arm) -> Vec<String> {
        let recall = (arm.policy() == Policy::Layered).then(|| RECALL.to_owned());
        arm.has_retrieve_tool().then(|| retrieval::NAME.to_owned()).into_iter().chain(recall).collect()
    }

    /// The context of `run`, still without its [`Self::fragments`].
    pub fn for_agent(&self, run: &Run) -> Context {
        let mut context = Context { budget: run.model.request_budget().map(|it| it as usize), ..Context::default() };
        if let Some(config) = &run.arm.context {
            (context.policy, context.summarizer) = (config.policy, config.summarizer);
            context.keep_rounds = config.keep_rounds as usize;
        }
        if context.policy == Policy::Layered {
            context.condenser = self.gists.clone().map(|gists| gists as _);
            // An arm that has no tools is there to show what the model knows without the repository.
            context.map = if run.arm.is_closed_book() { Vec::new() } else { self.map.clone() };
        }
        context
    }

    /// The code that is injected into the requests for `prompt`.
    pub async fn fragments(
        &self,
        arm: &Arm,
        prompt: &str,
        payer: &dyn Payer,
    ) -> std::result::Result<Vec<String>, String> {
        match arm.retrieval.as_ref().filter(|retrieval| retrieval.delivery == Delivery::Inject) {
            Some(it) => self.retrievers[&arm.name].search(prompt, it.fragments as usize, payer).await,
            None => Ok(Vec::new()),
        }
    }
}

fn semantic(graph: &Graph, model: &EmbeddingModel, cache: &Cache, redactor: &mut Redactor) -> Result<Retriever> {
    let key = model.api_key_env.as_ref().map(|name| {
        let key = std::env::var(name).ok().filter(|key| !key.trim().is_empty());
        key.ok_or_else(|| {
            problem(model, format!("it needs its API key in {name}, which is not set"), &format!("export {name}"))
        })
    });
    let key = key.transpose()?.inspect(|key| redactor.hide_secret(key));
    let embedder = Embeddings::new(model.base_url.clone(), key, model.id.clone())
        .map_err(|error| problem(model, error.to_string(), "correct that, and run again"))?;
    let folder = cache.embeddings().join(&Digest::of(&model.id).as_str()[..16]);
    Ok(Retriever::semantic(graph, Arc::new(embedder), folder))
}

fn problem(model: &EmbeddingModel, cause: String, remedy: &str) -> Problem {
    model.place.problem(format!("embedding model `{}`: {cause}", model.id), remedy)
}
