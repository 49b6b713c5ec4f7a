//! Which models, arms and questions of two studies stand for each other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gvg_base::{Digest, Problem, Result};
use serde::Serialize;

use super::ModelArm;
use crate::{Experiment, RunResult};

/// A repository's name, and a question's id.
pub(super) type QuestionId<'a> = (&'a str, &'a str);

/// Names in the earlier study, each with its name in the later one. Where some are given, only those are compared.
#[derive(Debug, Default)]
pub struct Counterparts {
    pub models: Vec<[String; 2]>,
    pub arms: Vec<[String; 2]>,
}

#[derive(Debug, Serialize)]
pub struct SetAside {
    pub question: String,
    pub reason: SetAsideReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetAsideReason {
    OtherCode,
    OtherQuestion,
    OtherKey,
    OnlyBefore,
    OnlyAfter,
}

impl SetAsideReason {
    pub(super) fn differs(self) -> bool {
        !matches!(self, Self::OnlyBefore | Self::OnlyAfter)
    }
}

impl Counterparts {
    pub(super) fn arms_of<'a>(&self, all: &[Vec<&'a ModelArm>; 2]) -> Result<Vec<[&'a ModelArm; 2]>> {
        let actors =
            all.each_ref().map(|arms| BTreeSet::from_iter(arms.iter().map(|it| &it.actor)).into_iter().collect());
        let mut pairs = Vec::new();
        for actors in matched("model", actors, &self.models, |actor| [actor.to_string(), actor.model.clone()])? {
            let own = [0, 1].map(|at| all[at].iter().copied().filter(|it| it.actor == *actors[at]).collect());
            pairs.extend(matched("arm", own, &self.arms, |it| [it.arm.clone(), it.arm.to_lowercase()])?);
        }
        Ok(pairs)
    }
}

/// The pairs that are `given`. Without any, those that have one of their `names` in common, and then the rest if each
/// side has just one left.
fn matched<T: Copy>(
    what: &str,
    mut sides: [Vec<T>; 2],
    given: &[[String; 2]],
    names: impl Fn(T) -> [String; 2],
) -> Result<Vec<[T; 2]>> {
    let find = |side: &[T], name: &String| {
        let known = Vec::from_iter(side.iter().map(|it| names(*it)[1].clone()));
        let found = side.iter().copied().find(|it| names(*it).contains(name));
        found.ok_or_else(|| Problem::unknown(what, name, known.iter().map(String::as_str)))
    };
    if !given.is_empty() {
        return given.iter().map(|[before, after]| Ok([find(&sides[0], before)?, find(&sides[1], after)?])).collect();
    }
    let (mut pairs, [before, after]) = (Vec::new(), &mut sides);
    for which in [0, 1] {
        before.retain(|&own| {
            let other = after.iter().position(|&other| names(other)[which] == names(own)[which]);
            pairs.extend(other.map(|at| [own, after.remove(at)]));
            other.is_none()
        });
    }
    if let ([before], [after]) = (&before[..], &after[..]) {
        pairs.push([*before, *after]);
    }
    if pairs.is_empty() {
        let [before, after] =
            sides.map(|side| Vec::from_iter(side.into_iter().map(|it| names(it)[1].clone())).join(", "));
        let cause = format!("no {what} has the same name in both: one study has {before}, and the other {after}");
        return Err(Problem::new(cause, format!("pair them with --{what} BEFORE=AFTER")));
    }
    Ok(pairs)
}

pub(super) fn id_of(run: &RunResult) -> QuestionId<'_> {
    (&run.repo, &run.question)
}

/// The questions that are the same in both, as far as the inputs tell, and the others.
pub(super) fn questions<'a>(studies: [&'a Experiment; 2]) -> Result<(BTreeSet<QuestionId<'a>>, Vec<SetAside>)> {
    let has_plans = studies.iter().all(|study| study.plan.is_some());
    let [before, after] = studies.map(|study| marks(study, has_plans));
    let (mut same, mut set_aside) = (BTreeSet::new(), Vec::new());
    for id in BTreeSet::from_iter(before.keys().chain(after.keys()).copied()) {
        let reason = match (before.get(&id), after.get(&id)) {
            (Some(before), Some(after)) => {
                let differs = |((reason, before), (_, after)): (&Mark, &Mark)| {
                    (before.as_ref()? != after.as_ref()?).then_some(*reason)
                };
                before.iter().zip(after).find_map(differs)
            }
            (Some(_), None) => Some(SetAsideReason::OnlyBefore),
            (None, _) => Some(SetAsideReason::OnlyAfter),
        };
        match reason {
            Some(reason) => set_aside.push(SetAside { question: id.1.to_owned(), reason }),
            None => drop(same.insert(id)),
        }
    }
    if same.is_empty() {
        let cause = match set_aside.iter().map(|it| it.reason).min() {
            Some(SetAsideReason::OtherCode) => "the two studies ask about different versions of the code",
            Some(SetAsideReason::OtherQuestion) => "the two studies ask different questions under the same ids",
            Some(SetAsideReason::OtherKey) => "the two studies grade each question by a different key",
            _ => "the two studies have no question in common",
        };
        return Err(Problem::new(cause, "run one set of questions, on one pinned commit, in both"));
    }
    Ok((same, set_aside))
}

/// The digest of something that must be the same, if the input has it.
type Mark = (SetAsideReason, Option<Digest>);

fn marks<'a>(study: &'a Experiment, by_plan: bool) -> BTreeMap<QuestionId<'a>, [Mark; 4]> {
    let tasks = study.plan.iter().filter(|_| by_plan).flat_map(|plan| &plan.tasks);
    let tasks = HashMap::<_, _>::from_iter(tasks.map(|task| (task.id(), task)));
    let mut runs = Vec::from_iter(study.runs.iter().filter(|run| run.kind.is_judged()));
    // Of a question's runs, the last one stands for it.
    runs.sort_by_key(|run| run.record().is_some());
    let of = |run: &RunResult| {
        let (task, record) = (tasks.get(run.question.as_str()), run.record());
        let code = task.map(|task| Digest::of(&task.pin())).or(record.map(|record| Digest::of(&record.repo.pin)));
        let asked = task.map(|task| Digest::of(&(task.prompt(), task.setting())));
        [
            (SetAsideReason::OtherCode, code),
            (SetAsideReason::OtherQuestion, Some(Digest::of(&run.kind))),
            (SetAsideReason::OtherQuestion, asked.or(record.and_then(|record| record.subject.clone()))),
            (SetAsideReason::OtherKey, task.map(|task| Digest::of(&task.key()))),
        ]
    };
    let by_question = BTreeMap::from_iter(runs.into_iter().map(|run| (id_of(run), run)));
    by_question.into_iter().map(|(id, run)| (id, of(run))).collect()
}
