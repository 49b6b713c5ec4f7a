//! From a plan as it was typed to a plan that can be run: every check, and every default.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use gvg_session::Limits;
use toml::Spanned;

use super::file::{HypothesisTable, ModelTable, PlanFile, Text};
use super::{AgentKind, Analysis, Arm, Budget, Cell, Connection, Hypothesis, Metric, Model, Plan, ToolName};
use crate::document::Document;
use crate::{Problem, Question, Result, Study};

const REPETITIONS: RangeInclusive<u32> = 1..=10_000;
const LARGEST_INTEGER: u64 = i64::MAX as u64;

impl Plan {
    pub(crate) fn read(path: &Path, study: &Study) -> Result<Self> {
        let document = Document::read(path)?;
        let file = document.parse()?;
        Resolver { document, file }.plan(study)
    }
}

struct Resolver {
    document: Document,
    file: PlanFile,
}

impl Resolver {
    fn plan(&self, study: &Study) -> Result<Plan> {
        let PlanFile { limits, budget, analysis, .. } = &self.file;
        let (usual_limits, usual_analysis) = (Limits::default(), Analysis::default());
        let mut plan = Plan {
            name: self.document.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            title: self.optional("title", &self.file.title)?,
            hypotheses: Vec::new(),
            questions: self.questions(study)?,
            models: self.models()?,
            arms: self.arms()?,
            baseline: self.baseline()?,
            limits: Limits {
                turns: self.within("turns", &limits.turns, 1..=100_000)?.unwrap_or(usual_limits.turns),
                tokens: self.within("tokens", &limits.tokens, 1..=LARGEST_INTEGER)?.unwrap_or(usual_limits.tokens),
                seconds: self.within("seconds", &limits.seconds, 1..=604_800)?.unwrap_or(usual_limits.seconds),
            },
            attempts: self.within("attempts", &limits.attempts, 1..=10)?.unwrap_or(2),
            budget: Budget {
                runs: self.within("runs", &budget.runs, 1..=LARGEST_INTEGER)?,
                token_equiv: self.within("token_equiv", &budget.token_equiv, 1..=LARGEST_INTEGER)?,
            },
            seed: self.file.seed,
            cache: self.file.cache,
            analysis: Analysis {
                test: analysis.test.unwrap_or(usual_analysis.test),
                alpha: self.within("alpha", &analysis.alpha, 0.0001..=0.5)?.unwrap_or(usual_analysis.alpha),
                confidence: self
                    .within("confidence", &analysis.confidence, 0.5..=0.9999)?
                    .unwrap_or(usual_analysis.confidence),
            },
        };
        if plan.models.iter().any(|model| model.agent() == AgentKind::Scripted)
            && let Some(question) = plan.questions.iter().find(|question| question.topic.is_none())
        {
            let cause = format!("the scripted agent needs a subject, and `{}` has none", question.id);
            return Err(question.place.problem(cause, "add `subject`: the symbol or text that it asks about"));
        }
        self.document.distinct("hypothesis", self.file.hypothesis.iter().map(|table| &table.id))?;
        let cells = plan.cells();
        plan.hypotheses =
            self.file.hypothesis.iter().map(|table| self.hypothesis(table, &cells)).collect::<Result<_>>()?;
        Ok(plan)
    }

    fn questions(&self, study: &Study) -> Result<Vec<Question>> {
        let sets = &self.file.questions;
        if sets.get_ref().is_empty() {
            return Err(self.document.problem(sets.span(), "the plan has no questions", "name a set in questions/"));
        }
        self.document.distinct("question set", sets.get_ref())?;
        let lock = study.lock()?;
        let mut questions = Vec::new();
        for set in sets.get_ref() {
            let path = study.question_set(set.get_ref()).map_err(|problem| self.document.place(set.span(), problem))?;
            questions.extend(Question::read_set(&path, &lock)?);
        }
        let mut seen = HashMap::new();
        for question in &questions {
            if let Some(first) = seen.insert(&question.id, question) {
                let cause = format!("question `{}` already stands at {}", question.id, first.place);
                return Err(question.place.problem(cause, "give each question of a plan an id of its own"));
            }
        }
        Ok(questions)
    }

    fn models(&self) -> Result<Vec<Model>> {
        if self.file.model.is_empty() {
            let remedy = "add a [[model]] table with `name`, and `provider` or `agent = \"scripted\"`";
            return Err(self.document.problem(0..0, "the plan has no model", remedy));
        }
        self.document.distinct("model", self.file.model.iter().map(|table| &table.name))?;
        let repetitions = self.within("repetitions", &self.file.repetitions, REPETITIONS)?.unwrap_or(1);
        let model = |table: &ModelTable| {
            let name = self.document.filled("name", &table.name)?;
            Ok(Model {
                repetitions: self.within("repetitions", &table.repetitions, REPETITIONS)?.unwrap_or(repetitions),
                connection: match table.agent.unwrap_or(AgentKind::Builtin) {
                    AgentKind::Builtin => Some(self.connection(table, &name)?),
                    AgentKind::Scripted => self.refuse_connection(table).map(|()| None)?,
                },
                place: self.document.place_of(table.name.span()),
                name,
            })
        };
        self.file.model.iter().map(model).collect()
    }

    fn connection(&self, table: &ModelTable, name: &str) -> Result<Connection> {
        let provider = *table.provider.as_ref().map(Spanned::get_ref).ok_or_else(|| {
            let remedy = "add `provider` (anthropic, openai, openrouter, vllm, ollama or llama.cpp), \
                          or `agent = \"scripted\"`";
            self.document.problem(table.name.span(), format!("model `{name}` has no provider"), remedy)
        })?;
        if let Some(url) = table.base_url.as_ref().filter(|url| !is_plain_url(url.get_ref())) {
            let remedy = "write http:// or https://, a host and a path; the key goes in `api_key_env`";
            return Err(self.document.problem(url.span(), "`base_url` is not a plain HTTP address", remedy));
        }
        // The value is not repeated in the message, since it may well be the key itself.
        if let Some(variable) = table.api_key_env.as_ref().filter(|variable| !is_variable_name(variable.get_ref())) {
            let remedy = "put the key in a variable, and write that variable's name here";
            return Err(self.document.problem(variable.span(), "`api_key_env` is not a variable's name", remedy));
        }
        let base_url = self.optional("base_url", &table.base_url)?.unwrap_or_else(|| provider.usual_url().to_owned());
        // A vendor's key goes to another address only if the plan says so.
        let usual_key =
            provider.usual_key_variable().filter(|_| base_url.trim_end_matches('/') == provider.usual_url());
        Ok(Connection {
            provider,
            id: self.optional("id", &table.id)?.unwrap_or_else(|| name.to_owned()),
            base_url,
            api_key_env: self.optional("api_key_env", &table.api_key_env)?.or(usual_key.map(str::to_owned)),
            max_output_tokens: self
                .within("max_output_tokens", &table.max_output_tokens, 1..=u32::MAX)?
                .unwrap_or(4096),
            temperature: self.within("temperature", &table.temperature, 0.0..=2.0)?,
            extra_body: table.extra_body.clone().map(Spanned::into_inner).unwrap_or_default(),
        })
    }

    fn refuse_connection(&self, table: &ModelTable) -> Result<()> {
        let settings = [
            table.provider.as_ref().map(Spanned::span),
            table.id.as_ref().map(Spanned::span),
            table.base_url.as_ref().map(Spanned::span),
            table.api_key_env.as_ref().map(Spanned::span),
            table.max_output_tokens.as_ref().map(Spanned::span),
            table.temperature.as_ref().map(Spanned::span),
            table.extra_body.as_ref().map(Spanned::span),
        ];
        settings.into_iter().flatten().next().map_or(Ok(()), |span| {
            let remedy = "remove this line, or remove `agent = \"scripted\"` to use the model";
            Err(self.document.problem(span, "the scripted agent calls no model, so this has no effect", remedy))
        })
    }

    fn arms(&self) -> Result<Vec<Arm>> {
        let names = &self.file.arms;
        if names.get_ref().len() < 2 {
            let remedy = "name at least two, as in `arms = [\"grep\", \"graph\"]`";
            return Err(self.document.problem(names.span(), "a comparison needs a baseline and another arm", remedy));
        }
        self.document.distinct("arm", names.get_ref())?;
        if let Some(unused) = self.file.arm.keys().find(|name| !names.get_ref().contains(name)) {
            let cause = format!("arm `{}` is described here but never run", unused.get_ref());
            return Err(self.document.problem(unused.span(), cause, "add it to `arms`, or remove this table"));
        }
        names.get_ref().iter().map(|name| self.arm(name)).collect()
    }

    fn arm(&self, name: &Text) -> Result<Arm> {
        use ToolName::{Glob, Graph, Grep, View};
        let table = self.file.arm.get(name);
        let tools = match (table.and_then(|table| table.tools.as_deref()), name.get_ref().as_str()) {
            (Some(tools), _) => tools,
            (None, "grep") => &[View, Grep, Glob],
            (None, "graph") => &[View, Grep, Glob, Graph],
            (None, other) => {
                let mut problem = Problem::unknown("arm", other, ["grep", "graph"]);
                problem.remedy.push_str(&format!(" (an arm of your own needs `tools` under [arm.{other}])"));
                return Err(self.document.place(name.span(), problem));
            }
        };
        Ok(Arm {
            name: name.get_ref().clone(),
            tools: tools.iter().copied().collect(),
            routing: table.and_then(|table| table.routing.as_ref()).map(|rule| rule.trim().replace("\r\n", "\n")),
        })
    }

    fn baseline(&self) -> Result<String> {
        let arms = self.file.arms.get_ref().iter().map(|name| name.get_ref().as_str());
        let name = self.file.baseline.as_ref().map_or("grep", |name| name.get_ref());
        if arms.clone().any(|arm| arm == name) {
            return Ok(name.to_owned());
        }
        Err(match &self.file.baseline {
            Some(baseline) => self.document.place(baseline.span(), Problem::unknown("arm", name, arms)),
            None => {
                let remedy = "say which arm the others are compared with, as in `baseline = \"name\"`";
                self.document.problem(self.file.arms.span(), "no arm is called `grep`, the usual baseline", remedy)
            }
        })
    }

    fn hypothesis(&self, table: &HypothesisTable, family: &[Cell]) -> Result<Hypothesis> {
        let mut cells = family.to_vec();
        if let Some(filter) = &table.cells {
            let lists = filter.get_ref();
            self.narrow(&mut cells, "model", &lists.models, |cell| &cell.model)?;
            self.narrow(&mut cells, "arm", &lists.arms, |cell| &cell.arm)?;
            self.narrow(&mut cells, "size", &lists.sizes, |cell| &cell.size)?;
            self.narrow(&mut cells, "kind", &lists.kinds, |cell| &cell.kind)?;
            if cells.is_empty() {
                let remedy = "fill the empty list, or leave it out to mean all";
                return Err(self.document.problem(filter.span(), "the hypothesis covers no cell", remedy));
            }
        }
        let threshold = *table.threshold.get_ref();
        let (fits, remedy) = match table.metric {
            Metric::Cost => (threshold > 0.0, "write a ratio above 0: 0.8 is a fifth cheaper"),
            Metric::Accuracy => (threshold.abs() <= 1.0, "write a share from -1 to 1: 0.1 is ten points better"),
            Metric::Overhead => (true, "write a number of tokens"),
        };
        if !fits || !threshold.is_finite() {
            let cause = format!("{threshold} cannot be a threshold for {}", table.metric);
            return Err(self.document.problem(table.threshold.span(), cause, remedy));
        }
        Ok(Hypothesis {
            id: self.document.filled("id", &table.id)?,
            claim: self.document.filled("claim", &table.claim)?,
            cells,
            metric: table.metric,
            direction: table.direction,
            threshold,
        })
    }

    /// Keeps the cells whose `facet` is `wanted`. Each wanted value must select something.
    fn narrow<T: PartialEq + Display>(
        &self,
        cells: &mut Vec<Cell>,
        what: &str,
        wanted: &Option<Vec<Spanned<T>>>,
        facet: impl Fn(&Cell) -> &T,
    ) -> Result<()> {
        let Some(wanted) = wanted else { return Ok(()) };
        if let Some(absent) = wanted.iter().find(|value| !cells.iter().any(|cell| facet(cell) == value.get_ref())) {
            let present: BTreeSet<_> = cells.iter().map(|cell| facet(cell).to_string()).collect();
            let mut problem = Problem::unknown(what, &absent.get_ref().to_string(), present.iter().map(String::as_str));
            problem.cause = format!("no cell that this hypothesis could cover has {what} `{}`", absent.get_ref());
            return Err(self.document.place(absent.span(), problem));
        }
        cells.retain(|cell| wanted.iter().any(|value| facet(cell) == value.get_ref()));
        Ok(())
    }

    fn optional(&self, key: &str, text: &Option<Text>) -> Result<Option<String>> {
        text.as_ref().map(|text| self.document.filled(key, text)).transpose()
    }

    fn within<T>(&self, key: &str, value: &Option<Spanned<T>>, range: RangeInclusive<T>) -> Result<Option<T>>
    where
        T: Copy + PartialOrd + Display,
    {
        match value {
            Some(value) if !range.contains(value.get_ref()) => {
                let remedy = format!("write a number from {} to {}", range.start(), range.end());
                Err(self.document.problem(value.span(), format!("`{key}` cannot be {}", value.get_ref()), remedy))
            }
            value => Ok(value.as_ref().map(|value| *value.get_ref())),
        }
    }
}

fn is_plain_url(url: &str) -> bool {
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    rest.is_some_and(|rest| !rest.is_empty() && !rest.starts_with('/') && !rest.contains(['@', '?', '#', ' ']))
}

fn is_variable_name(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
