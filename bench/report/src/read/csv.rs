//! Runs from a flat CSV file, one a row.

use std::collections::BTreeMap;
use std::str::FromStr;

use gvg_analysis::{Actor, Answer, LeftOutReason, Measures, RunResult};
use gvg_base::sheet::{Row, Sheet, Text};
use gvg_base::{Problem, closest};
use gvg_session::Kind;
use strum::VariantNames;

use super::cost::StatedCost;
use super::sizes::Sizes;
use super::{GREP_ARM, ParsedRuns, keyword};
use crate::run_table::FORMULA_STARTS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Column {
    Agent,
    Model,
    Repo,
    Size,
    Question,
    Kind,
    Arm,
    Rep,
    Status,
    Correct,
    TokenEquiv,
    Input,
    CacheWrite,
    #[strum(serialize = "cache_write_1h")]
    CacheWrite1h,
    CacheRead,
    ModelCalls,
    FirstCallPrompt,
    GraphCalls,
    Output,
    WallMs,
    FailedAttempts,
    Wasted,
    FailedCost,
    Money,
    // Known, so that they are not reported as unknown, but in no table.
    PremiumRequests,
    Run,
    Used,
    Cause,
    Answer,
    Format,
    Functions,
    Distance,
    FunctionsSeen,
    FunctionsEdited,
    FunctionsFixed,
    CostToSee,
    CostToEdit,
    CostToFix,
    KeyOrigin,
    CandidatesRejected,
    GraphShare,
    QuestionShare,
}

const REQUIRED: [Column; 6] =
    [Column::Model, Column::Repo, Column::Question, Column::Kind, Column::Arm, Column::Correct];
const COST_PARTS: [Column; 3] = [Column::Input, Column::CacheWrite, Column::CacheRead];

impl Column {
    /// `token_equiv`, `tokenEquiv` and `Token equiv` are one name.
    fn named(name: &str) -> Option<Self> {
        let letters = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
        match letters(name).as_str() {
            "repository" => Some(Self::Repo),
            "repetition" => Some(Self::Rep),
            name => <Self as strum::VariantArray>::VARIANTS.iter().copied().find(|it| letters(&it.to_string()) == name),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
enum Status {
    Ok,
    Limit,
    Error,
    Leaked,
    Invalid,
    Unfinished,
    NotRun,
    Excluded,
}

pub(super) fn read(text: &Text, sizes: &Sizes) -> Result<ParsedRuns, Problem> {
    let sheet = Sheet::parse(text, |name| Column::named(name).is_some(), |field| field.parse::<Kind>().is_ok())?
        .ok_or_else(|| {
            text.line(1).problem(
                "this is neither JSON nor a CSV file of runs: no line names its columns",
                format!(
                    "start with a header that has {} and token_equiv",
                    REQUIRED.map(|it| it.to_string()).join(", ")
                ),
            )
        })?;
    let (columns, unknown) = columns(&sheet.header)?;
    // A near miss of `wall_ms` is likely to be another unit, and one of `money` another word.
    let is_absent = |it| it < Column::Money && it != Column::WallMs && !columns.contains_key(&it);
    let names = <Column as VariantNames>::VARIANTS.iter().copied();
    let absent = names.filter(|name| Column::named(name).is_some_and(is_absent));
    unknown.iter().try_for_each(|name| sheet.header.refuse_slip(name, absent.clone()))?;
    let runs = sheet
        .rows
        .iter()
        .map(|row| Ok((row.place.clone(), Fields { columns: &columns, row }.run(sizes)?)))
        .collect::<Result<_, Problem>>()?;
    let notes = unknown.iter().map(|name| {
        let hint = closest(name, absent.clone()).map(|meant| format!(" Did you mean {meant}?")).unwrap_or_default();
        format!("The column \"{name}\" of {} was not read.{hint}", sheet.header.place.file.display())
    });
    Ok(ParsedRuns { runs, notes: notes.collect(), ..ParsedRuns::default() })
}

/// Where each known column is, and the names of the others.
fn columns(header: &Row) -> Result<(BTreeMap<Column, usize>, Vec<&str>), Problem> {
    let (mut columns, mut unknown) = (BTreeMap::new(), Vec::new());
    for (at, name) in header.fields.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        match Column::named(name) {
            Some(column) if columns.insert(column, at).is_some() => {
                return Err(header.place.problem(format!("two columns are named {column}"), "keep one of them"));
            }
            Some(_) => {}
            None => unknown.push(name),
        }
    }
    let has_parts = COST_PARTS.iter().all(|part| columns.contains_key(part));
    let mut needed = REQUIRED.into_iter().chain((!has_parts).then_some(Column::TokenEquiv));
    let Some(missing) = needed.find(|column| !columns.contains_key(column)) else { return Ok((columns, unknown)) };
    let remedy = match closest(&missing.to_string(), unknown) {
        Some(name) => format!("rename `{name}` if that is the one, or else add it"),
        None if missing == Column::TokenEquiv => "add it, or its parts: input, cache_write and cache_read".to_owned(),
        None => "add it, with a value in every row".to_owned(),
    };
    Err(header.place.problem(format!("there is no column {missing}"), remedy))
}

struct Fields<'a> {
    columns: &'a BTreeMap<Column, usize>,
    row: &'a Row,
}

impl Fields<'_> {
    fn run(&self, sizes: &Sizes) -> Result<RunResult, Problem> {
        let place = &self.row.place;
        let repo = self.text(Column::Repo)?;
        let actor = Actor::new(self.get(Column::Agent).map(str::to_owned), self.text(Column::Model)?.to_owned());
        let size = self.get(Column::Size).map(|_| self.keyword(Column::Size)).transpose()?;
        let status =
            if self.columns.contains_key(&Column::Status) { self.keyword(Column::Status)? } else { Status::Ok };
        let (question, kind) = (self.text(Column::Question)?, self.keyword(Column::Kind)?);
        let (arm, rep) = (self.text(Column::Arm)?, self.count(Column::Rep)?.unwrap_or(1));
        let run = RunResult::new(actor, (repo, sizes.of(repo, size, place)?), (question, kind), arm, rep);
        let result = match status {
            Status::Ok => Ok(self.measures(Answer::graded(self.correct()?))?),
            Status::Limit => Ok(self.measures(Answer::Censored)?),
            Status::Error => Err(LeftOutReason::Error),
            Status::Leaked => Err(LeftOutReason::Leaked),
            Status::Invalid => Err(LeftOutReason::Invalid),
            Status::Unfinished => Err(LeftOutReason::Unfinished),
            Status::NotRun => Err(LeftOutReason::NotRun),
            Status::Excluded => Err(LeftOutReason::Excluded),
        };
        let run = RunResult { result, ..run };
        // The row of a failed run may hold anything where its cost would be.
        let own_waste = self.count(Column::TokenEquiv).ok().flatten().filter(|_| run.has_failed());
        let failed_attempts = self.count(Column::FailedAttempts)?.unwrap_or(0) as usize;
        let wasted = self.count(Column::Wasted)?.or(own_waste).unwrap_or(0);
        Ok(RunResult {
            failed_attempts: failed_attempts.max(usize::from(matches!(status, Status::Error | Status::Invalid))),
            wasted,
            failed_cost: self.count(Column::FailedCost)?.unwrap_or(wasted),
            ..run
        })
    }

    fn measures(&self, answer: Answer) -> Result<Measures, Problem> {
        let is_grep = self.text(Column::Arm)?.eq_ignore_ascii_case(GREP_ARM);
        let stated = StatedCost {
            token_equiv: self.count(Column::TokenEquiv)?,
            input: self.count(Column::Input)?,
            cache_write: self.count(Column::CacheWrite)?,
            cache_write_1h: self.count(Column::CacheWrite1h)?.unwrap_or(0),
            cache_read: self.count(Column::CacheRead)?,
        };
        Ok(Measures {
            model_calls: self.count(Column::ModelCalls)?,
            first_call_prompt: self.count(Column::FirstCallPrompt)?,
            graph_calls: self.count(Column::GraphCalls)?.filter(|_| !is_grep),
            output: self.count(Column::Output)?,
            wall_ms: self.count(Column::WallMs)?,
            money: self.money(),
            ..stated.measures(answer, &self.row.place)?
        })
    }

    fn get(&self, column: Column) -> Option<&str> {
        let field = self.row.fields.get(*self.columns.get(&column)?).filter(|field| !field.is_empty())?;
        Some(field.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(field))
    }

    fn text(&self, column: Column) -> Result<&str, Problem> {
        self.get(column).ok_or_else(|| {
            self.row.place.problem(format!("{column} is empty"), "fill it in, or delete the row if it is not a run")
        })
    }

    fn keyword<T: FromStr + VariantNames>(&self, column: Column) -> Result<T, Problem> {
        keyword(&column.to_string(), self.text(column)?, &self.row.place)
    }

    fn correct(&self) -> Result<bool, Problem> {
        let word = self.text(Column::Correct)?;
        match without_zero_decimals(word).to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err(self.row.place.problem(format!("correct is `{word}`"), "write true or false")),
        }
    }

    /// A spreadsheet may add a currency sign, or write a decimal comma. What is no amount is unknown.
    fn money(&self) -> Option<f64> {
        let amount = self.get(Column::Money)?.trim_matches(|c: char| "$€£".contains(c) || c.is_whitespace());
        amount.replace(',', ".").parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
    }

    fn count(&self, column: Column) -> Result<Option<u64>, Problem> {
        let parse = |number: &str| {
            without_zero_decimals(number).parse().map_err(|_| {
                self.row.place.problem(
                    format!("{column} is `{number}`, which is not a plain whole number"),
                    "write digits only, with no sign, fraction, unit or thousands separator",
                )
            })
        };
        self.get(column).map(parse).transpose()
    }
}

/// Data frames write 12 as `12.0`. Three zeros stay, and are refused: `12.000` may be twelve thousand.
fn without_zero_decimals(number: &str) -> &str {
    [".0", ".00", ",0", ",00"].iter().find_map(|zeros| number.strip_suffix(zeros)).unwrap_or(number)
}
