//! Whether a value in a block is a fact's.

use gvg_base::re;

use super::line::unwrapped;
use crate::question::{Fact, Symbol};

/// The value may follow the name of the `subject`, as in its declaration.
pub(super) fn is_of(written: &str, fact: &Fact, subject: Option<&Symbol>) -> bool {
    let named = re!(r"^`?(?:\w+(?:\.|::))*(\w+)`?:? +(.+)$");
    let assigned = re!(
        r"^(?:(?:pub(?:\(\w+\))?|export|const|static|let|var) )*`?(?:\w+(?:\.|::))*(\w+)`?(?::[^=]*| +[\w.]+)? *:?= *(.+?)[;,]?$"
    );
    let typed =
        re!(r"^(?:(?:public|private|protected|internal|static|final|const|readonly) )*[\w.?]+ (\w+) *= *(.+?);?$");
    let is_subject = |name: &str| subject.is_some_and(|subject| subject.name() == name);
    let declared = [named, assigned, typed].into_iter().filter_map(|pattern| pattern.captures(written));
    let declared = declared.map(|found| found.extract().1).filter(|[name, _]| is_subject(name)).map(|[_, value]| value);
    let mut readings = declared.chain([written]).map(|value| spelling(unwrapped(value)));
    readings.any(|given| fact.spellings().any(|right| spelling(right) == given))
}

/// Quotes, the grouping of digits, and spaces beside a sign do not matter. Letter case does.
fn spelling(value: &str) -> String {
    let quoted = re!(r#"^(?:"(.*)"|'(.*)'|“(.*)”|‘(.*)’)$"#).captures(value.trim());
    let value = quoted.and_then(|found| found.iter().skip(1).flatten().next()).map_or(value.trim(), |it| it.as_str());
    if re!(r"^-?(?:\d[\d_]*|\d{1,3}(?:,\d{3})+)(?:\.\d+)?[LlFfDdMm]?$").is_match(value) {
        // A letter after a number may give its type, as in `5_000L`, or its unit, as in `5m`. So it stays.
        return re!(r"[_,]|\.0+$").replace_all(value, "").into();
    }
    if re!(r"(?i)^(?:true|false)$").is_match(value) {
        return value.to_lowercase();
    }
    re!(r"\s*([^\w\s])\s*").replace_all(&value.replace('\'', "\""), "$1").into()
}
