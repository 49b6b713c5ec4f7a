//! Answers with the `graph` tool, as the graph arm's routing rule says: ask it first, and check what it is unsure of.

use futures::future::join_all;
use gvg_session::{TaskType, Topic};
use serde_json::{Value, json};

use super::grep::Within;
use super::policy::levels;
use super::search::{Search, describe};
use super::source::{Call, Language, calls, re};
use super::subject::Subject;
use super::tool_queue::ToolRequest;

const MOST_PAGES: usize = 6;
/// Of the meanings of an ambiguous name, so many are asked about.
const MOST_MEANINGS: usize = 6;
/// Of the lines that the graph is unsure of, so many are read.
const MOST_CHECKS: usize = 20;

/// A line such as `Type.name path:12,40 [marks]`.
#[derive(Clone)]
struct Item {
    name: String,
    path: String,
    lines: Vec<u32>,
    marks: String,
}

/// Nothing if the question is not for the graph, or the graph has no answer to it.
pub(super) async fn answer(search: &Search<'_>, topic: &Topic) -> Option<Vec<String>> {
    let op = match topic.question_type {
        TaskType::Callers => "callers",
        TaskType::Callees => "callees",
        TaskType::Chain => "chain",
        TaskType::Impact => "impact",
        TaskType::Definition => "def",
        TaskType::Config | TaskType::Env | TaskType::Error => return None,
        TaskType::Owner | TaskType::Verifier | TaskType::Overview | TaskType::Edit => return None,
    };
    let question = json!({ "op": op, "symbol": topic.subject, "from": topic.from, "depth": topic.depth });
    let text = ask_until_clear(search, question).await?;
    let asked = items(&text).filter(|item| item.is_asked_for(topic.question_type));
    let (doubtful, sure): (Vec<Item>, Vec<Item>) = asked.partition(|item| item.unresolved_name().is_some());
    let mut answer: Vec<String> = match topic.question_type {
        // The lines after a definition's source are about other symbols.
        TaskType::Definition => {
            let described = sure.iter().filter(|item| !item.marks.is_empty());
            // A field may have the name of the method that reads it.
            let (values, others): (Vec<_>, Vec<_>) = described.partition(|item| item.marks.starts_with("value"));
            if others.is_empty() { values } else { others }.into_iter().flat_map(Item::places).collect()
        }
        TaskType::Chain if sure.is_empty() => return None,
        _ => sure.iter().flat_map(Item::places).collect(),
    };
    let checks = doubtful.iter().take(MOST_CHECKS).map(|item| check(search, topic, item, &text));
    if topic.question_type != TaskType::Chain {
        answer.extend(join_all(checks).await.concat());
    }
    Some(answer)
}

/// Asks again for each meaning of an ambiguous name.
async fn ask_until_clear(search: &Search<'_>, question: Value) -> Option<String> {
    let text = ask(search, question.clone()).await?;
    if !text.contains("` is ambiguous") || question["op"] == "def" {
        return Some(text);
    }
    let mut questions = vec![question.clone()];
    for field in ["symbol", "from"] {
        let heading = format!("`{}` is ambiguous", question[field].as_str().unwrap_or_default());
        let Some((_, rest)) = text.split_once(&heading) else { continue };
        let meanings = items(rest.split("\n`").next().unwrap_or_default()).take(MOST_MEANINGS);
        let narrowed = meanings.flat_map(|item| {
            let mut copies = questions.clone();
            copies.iter_mut().for_each(|copy| copy[field] = format!("{}:{}", item.path, item.lines[0]).into());
            copies
        });
        questions = narrowed.collect();
    }
    let answers = join_all(questions.into_iter().map(|question| ask(search, question))).await;
    Some(answers.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

/// One question, with all of its pages that matter.
async fn ask(search: &Search<'_>, mut question: Value) -> Option<String> {
    let mut text = String::new();
    for _ in 0..MOST_PAGES {
        let (_, page) = search.queue.ask(ToolRequest::Other("graph", question.clone())).await?;
        text = if text.is_empty() { page.clone() } else { format!("{text}\n{page}") };
        let is_enough = page.contains("[un") || page.contains("` is ambiguous") || question["op"] == "def";
        match re!(r"(?m)^Note: .*offset=(\d+)\.").captures(&page).and_then(|hint| hint[1].parse::<u32>().ok()) {
            Some(offset) if !is_enough => question["offset"] = offset.into(),
            _ => break,
        }
    }
    Some(text)
}

/// Reads a call that the graph could not resolve, and gives what it adds to the answer.
async fn check(search: &Search<'_>, topic: &Topic, item: &Item, text: &str) -> Vec<String> {
    let Some(call) = read_call(search, item).await else { return Vec::new() };
    if topic.question_type == TaskType::Callees {
        return describe(&search.targets(&call).await).into_iter().collect();
    }
    let candidates = search.candidates(&call, Within::Language(call.language)).await.definitions;
    // The graph gives the place of the subject, but of a caller only the file.
    let is_subject = |place: String| text.contains(&format!("(defined at {place})"));
    let is_caller =
        |path: &str| items(text).any(|item| item.path == path && Subject::parse(&item.name).name == call.name);
    for target in &candidates {
        let is_direct = is_subject(target.line.place());
        if (is_direct || is_caller(target.path())) && search.may_mean(&call, target, &candidates).await {
            let mut found: Vec<String> = item.places().collect();
            if is_direct && levels(topic) > 1 {
                let symbol = format!("{}:{}", item.path, item.name);
                let further =
                    ask(search, json!({ "op": "impact", "symbol": symbol, "depth": levels(topic) - 1 })).await;
                let further = further.unwrap_or_default();
                found.extend(
                    items(&further)
                        .filter(|item| item.unresolved_name().is_none() && item.is_asked_for(topic.question_type))
                        .flat_map(|item| item.places().collect::<Vec<_>>()),
                );
            }
            return found;
        }
    }
    Vec::new()
}

async fn read_call(search: &Search<'_>, item: &Item) -> Option<Call> {
    let name = item.unresolved_name()?;
    let lines = search.view(&item.path, item.lines[0]..=item.lines[0]).await;
    calls(&lines).into_iter().find(|call| call.name == name)
}

fn items(text: &str) -> impl Iterator<Item = Item> {
    re!(r"(?m)^([^\s\d`]\S*?(?:\([^\n:]*\))?) (\S.*?\.\w+):(\d+(?:,\d+)*)(?: \[(.*)\])?$")
        .captures_iter(text)
        .filter_map(|found| {
            let lines = found[3].split(',').map(|number| number.parse().ok()).collect::<Option<_>>()?;
            let marks = found.get(4).map_or("", |marks| marks.as_str()).into();
            Some(Item { name: found[1].into(), path: found[2].into(), lines, marks })
                .filter(|item| item.name != "Note:")
        })
}

impl Item {
    /// Questions ask for calls of functions. The graph also lists references, variants and implementations.
    fn is_asked_for(&self, question_type: TaskType) -> bool {
        let is_variant = Language::of(&self.path).is_some_and(|it| it.has.variant_calls)
            && re!(r"(^|\.)[A-Z]\w*$").is_match(&self.name);
        let Subject { owner, name, .. } = Subject::parse(&self.name);
        let is_constructor =
            Language::of(&self.path).is_some_and(|it| it.has.only_methods) && owner.is_none_or(|owner| owner == name);
        match question_type {
            TaskType::Callees if is_constructor && self.unresolved_name().is_none() => false,
            _ if self.marks.starts_with("unchecked") => false,
            TaskType::Definition if self.marks.starts_with("possible") => false,
            TaskType::Chain | TaskType::Definition => true,
            TaskType::Callees if is_variant || self.marks.starts_with("possible; through") => false,
            _ => !self.marks.starts_with("reference"),
        }
    }

    fn unresolved_name(&self) -> Option<&str> {
        ["unresolved call of ", "unresolved reference to "].iter().find_map(|mark| self.marks.strip_prefix(mark))
    }

    /// One line of the answer for each of the item's lines. What the graph doubts stays marked.
    fn places(&self) -> impl Iterator<Item = String> {
        let doubt = ["possible", "reference"].into_iter().find(|doubt| self.marks.starts_with(doubt));
        let doubt = doubt.map(|doubt| format!(" ({doubt})")).unwrap_or_default();
        self.lines.iter().map(move |line| format!("{} {}:{line}{doubt}", self.name, self.path))
    }
}
