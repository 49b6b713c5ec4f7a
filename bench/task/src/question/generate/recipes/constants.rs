//! The value of a setting or a constant.

use gvg_base::re;
use gvg_session::TaskType;

use super::{Pool, Recipe, Size, Subject, Writer, require};
use crate::question::generate::Rejection::{self, Ambiguous, Unconfirmed, Unsuitable};
use crate::question::generate::text::{Kind, Role, Site};
use crate::question::{Asks, Draft, Fact};

pub const CONFIG: &[Recipe] = &[
    Recipe { pool: Pool::Definitions, fits: is_setting, write: config },
    Recipe { pool: Pool::Definitions, fits: is_setting, write: config },
    Recipe { pool: Pool::Definitions, fits: is_constant, write: config },
];

fn is_constant(writer: &Writer, id: Subject) -> bool {
    let name = &writer.text.definition(id).name;
    // Elsewhere only capitals tell a setting from a field or a variable.
    let has = &writer.text.files[id.file].language.has;
    let is_fixed = has.capitalised_exports || has.only_methods || !name.contains(char::is_lowercase);
    writer.is(id, &[Kind::Value]) && is_fixed && value(writer, id).is_some()
}

fn is_setting(writer: &Writer, id: Subject) -> bool {
    is_constant(writer, id)
        && re!("(?i)default|max|min|limit|timeout|interval|retr(y|ies)|size|capacity|port|expir|ttl|threshold|delay")
            .is_match(&writer.text.definition(id).name)
}

/// A plain number or a short string. An expression has many spellings.
fn value(writer: &Writer, id: Subject) -> Option<String> {
    let written = writer.text.files[id.file].slice(writer.body(id)?);
    let name = &writer.text.definition(id).name;
    // `MAX_TOKENS` and `KEY_SIZE` are no secrets, so for a number only the last word counts.
    let secret_ending = re!(
        "(?:^|_|(?-i:[a-z]))(?:P(?i:in|at|ass|assword|asscode|wd|epper)|S(?i:ecret|alt)|K(?i:ey)|T(?i:oken)|OTP)(?i:_?code)?$"
    );
    if secret_ending.is_match(name) {
        return None;
    }
    // A letter after it gives its type, as in `5000L`.
    if let Some(number) = re!(r"^((?:[1-9][\d_]*|0)(?:\.\d+)?)[LlFfDdMm]?$").captures(written) {
        return Some(number[1].replace('_', ""));
    }
    // A key is shared more freely than its repository.
    let secret =
        re!("(?i)secret|pass|pwd|pepper|token|key|credential|salt|dsn|auth|cookie|private|(?-i:_ID|[a-z]I[Dd])$");
    let word = re!(r#"^["'](\w[\w./-]{1,30}\w)["']$"#);
    word.captures(written).filter(|_| !secret.is_match(name)).map(|found| found[1].into())
}

fn config(writer: &Writer, id: Subject, _: Size) -> Result<Draft, Rejection> {
    let (text, name) = (writer.text, &writer.text.definition(id).name);
    let value = value(writer, id).ok_or(Unsuitable)?;
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let is_guessable = ["0", "1"].contains(&&*value) || letters(name).contains(&letters(&value));
    require(!is_guessable, Unsuitable)?;
    let is_assignment = |site: Site| {
        let occurrence = text.occurrence(site);
        let after = text.files[site.file].text[occurrence.offset as usize + name.len()..].trim_start_matches(' ');
        let after = after.trim_start_matches([':', '+', '-', '*']);
        occurrence.role == Role::Other && after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>")
    };
    require(writer.is_unique(id) && !text.sites(id).any(is_assignment), Ambiguous)?;
    require(!text.unread.has_name(name), Unconfirmed)?;

    let question = writer.one_of(
        id,
        [
            format!("What value does the source code give `{name}`?"),
            format!("What is `{name}` set to in the source code?"),
        ],
    );
    let prompt = format!("{question} {} Give the value, and the file:line where it is set.", writer.leave_out());
    let written = writer.body(id).map(|body| text.files[id.file].slice(body).replace('_', ""));
    let or = Vec::from_iter(written.filter(|it| it.starts_with(|c: char| c.is_ascii_digit()) && *it != value));
    let fact = Fact { or, ..Fact::value(value, Asks::Line, writer.definition_evidence(id)) };
    Ok(writer.draft(TaskType::Config, id.file, name.to_string(), prompt, vec![fact]))
}
