//! Questions as rows of a CSV file.

use gvg_base::document::parse_keyword;
use gvg_base::sheet::{Row, Sheet, Text};
use gvg_base::{Result, re};
use gvg_session::TaskType;

use super::original::Word;
use super::{Imported, ImportedQuestion};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Column {
    Id,
    Repo,
    Kind,
    Type,
    Prompt,
    Subject,
    From,
    Depth,
    /// There may be several, as in "key 1" and "key 2".
    Key,
}

const OPTIONAL: [&str; 6] = ["repo", "repository", "kind", "subject", "from", "depth"];
const KEYS: [&str; 4] = ["key", "must", "answer", "expected"];

impl Column {
    fn named(heading: &str) -> Option<Self> {
        Some(match heading.to_lowercase().replace(|c: char| !c.is_alphabetic(), "").as_str() {
            "id" | "questionid" => Self::Id,
            "repo" | "repository" => Self::Repo,
            "kind" => Self::Kind,
            "type" | "questiontype" => Self::Type,
            "prompt" | "question" => Self::Prompt,
            "subject" => Self::Subject,
            "from" => Self::From,
            "depth" => Self::Depth,
            "key" | "keys" | "must" | "mustcontain" | "answer" | "answerkey" | "expected" => Self::Key,
            _ => return None,
        })
    }
}

pub(super) fn entries(text: &Text, imported: &mut Imported) -> Result<Vec<ImportedQuestion>> {
    const REMEDY: &str = "name the columns `type`, `prompt` and `key`; `id`, `repo` and `subject` may be added";
    let is_type = |field: &str| parse_keyword::<TaskType>("type", field).is_ok();
    let sheet = Sheet::parse(text, |heading| Column::named(heading).is_some(), is_type)?;
    let Sheet { header, rows } = sheet.ok_or_else(|| text.line(1).problem("no header was found", REMEDY))?;
    let columns = Vec::from_iter(header.fields.iter().map(Column::named));
    let name = |column: Column| format!("{column:?}").to_lowercase();
    if let Some(&lacking) = [Column::Type, Column::Prompt, Column::Key].iter().find(|it| !columns.contains(&Some(**it)))
    {
        return Err(header.place.problem(format!("there is no column `{}`", name(lacking)), REMEDY));
    }
    for (at, heading) in header.fields.iter().enumerate() {
        match columns[at] {
            Some(column) if column != Column::Key && columns[..at].contains(&Some(column)) => {
                return Err(header.place.problem(format!("two columns give the {}", name(column)), "rename one"));
            }
            None if !heading.is_empty() => {
                let absent = OPTIONAL.into_iter().filter(|name| !columns.contains(&Column::named(name)));
                header.refuse_slip(heading.trim_end_matches(|c: char| !c.is_alphabetic()), absent.chain(KEYS))?;
                imported.notes.push(format!("the column \"{heading}\" was not read"));
            }
            _ => {}
        }
    }
    let entry = |row: &Row| {
        let cells = |column| row.fields.iter().zip(&columns).filter(move |(_, it)| **it == Some(column)).map(|it| it.0);
        let cell = |column| cells(column).next().unwrap_or_default().to_owned();
        ImportedQuestion {
            place: row.place.clone(),
            id: cell(Column::Id),
            repo: cell(Column::Repo),
            kind: cell(Column::Kind),
            question_type: cell(Column::Type),
            prompt: cell(Column::Prompt),
            subject: cell(Column::Subject),
            from: cell(Column::From),
            depth: cell(Column::Depth),
            key: cells(Column::Key).flat_map(words).collect(),
        }
    };
    Ok(rows.iter().map(entry).collect())
}

/// A cell lists its words as JSON, or parts them by the first of these that it has: line ends, `;`, `|` and `,`.
/// What stands in backticks is one word.
fn words(cell: &str) -> Vec<String> {
    if let Ok(words) = serde_json::from_str::<Vec<Word>>(cell) {
        return words.iter().map(Word::text).collect();
    }
    let outside = re!(r"`[^`\n]*`").replace_all(cell, "");
    let part = match ['\n', ';', '|'].into_iter().find(|separator| outside.contains(*separator)) {
        Some('\n') => re!(r".+"),
        Some(';') => re!(r"(?:`[^`]*`|[^;])+"),
        Some(_) => re!(r"(?:`[^`]*`|[^|])+"),
        // The comma of 20,000 parts nothing.
        None => re!(r"\s*\d{1,3}(?:,\d{3})+\s*(?:,|$)|(?:`[^`]*`|[^,])+"),
    };
    let parts = part.find_iter(cell).map(|part| part.as_str());
    let word = |part: &str| part.trim().trim_end_matches([',', ';']).trim_matches('`').trim().to_owned();
    parts.map(word).filter(|word| !word.is_empty()).collect()
}
