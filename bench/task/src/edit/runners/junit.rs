//! JUnit XML, as its many writers vary it. Several documents may follow each other.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::{Case, TestOutcome};

/// A case that is cut off does not count.
pub fn read(report: &str) -> Vec<Case> {
    if !report.trim_start().starts_with('<') {
        return Vec::new();
    }
    let mut reader = Reader::from_str(report);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut cases = Vec::new();
    let mut suites = Vec::new();
    let mut open: Option<Case> = None;
    // The summary of the failure whose text is being read.
    let mut summary: Option<String> = None;
    while let Ok(event) = reader.read_event() {
        match (event, &mut open) {
            (Event::Eof, _) => break,
            (Event::Start(tag), None) if tag.name().as_ref() == b"testsuite" => suites.push(attribute(&tag, "name")),
            (Event::End(tag), None) if tag.name().as_ref() == b"testsuite" => drop(suites.pop()),
            (Event::Start(tag), None) if tag.name().as_ref() == b"testcase" => open = Some(case(&tag, suites.last())),
            (Event::End(tag), Some(_)) if tag.name().as_ref() == b"testcase" => cases.extend(open.take()),
            (Event::Start(tag), Some(case)) => match tag.name().as_ref() {
                b"failure" | b"error" => {
                    case.outcome = TestOutcome::Failed;
                    summary = Some(attribute(&tag, "message"));
                }
                b"skipped" if case.outcome == TestOutcome::Passed => {
                    let is_expected = attribute(&tag, "type").ends_with("xfail");
                    case.outcome = if is_expected { TestOutcome::ExpectedFailure } else { TestOutcome::Skipped };
                }
                _ => {}
            },
            (Event::End(_), Some(case)) => {
                let is_news = |summary: &String| !case.message.contains(summary.lines().next().unwrap_or_default());
                if let Some(summary) = summary.take().filter(is_news) {
                    case.message = format!("{summary}\n{}", case.message);
                }
            }
            (Event::Text(text), Some(case)) if summary.is_some() => case.message += &String::from_utf8_lossy(&text),
            (Event::CData(text), Some(case)) if summary.is_some() => case.message += &String::from_utf8_lossy(&text),
            (Event::GeneralRef(name), Some(case)) if summary.is_some() => {
                case.message += &unescaped(&format!("&{};", String::from_utf8_lossy(&name)));
            }
            _ => {}
        }
    }
    cases
}

fn case(tag: &BytesStart, suite: Option<&String>) -> Case {
    let class = Some(attribute(tag, "classname")).filter(|class| !class.is_empty());
    let outcome = match attribute(tag, "status").as_str() {
        "notrun" | "disabled" | "skipped" => TestOutcome::Skipped,
        "fail" | "failed" => TestOutcome::Failed,
        _ => TestOutcome::Passed,
    };
    Case {
        suite: class.or(suite.cloned()).unwrap_or_default(),
        name: attribute(tag, "name"),
        outcome,
        message: String::new(),
    }
}

/// Empty if the tag lacks it.
pub fn attribute(tag: &BytesStart, name: &str) -> String {
    let found = tag.try_get_attribute(name).ok().flatten();
    found.map(|found| unescaped(&String::from_utf8_lossy(&found.value))).unwrap_or_default()
}

pub fn unescaped(text: &str) -> String {
    unescape(text).unwrap_or(text.into()).into_owned()
}
