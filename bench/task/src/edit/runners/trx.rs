//! TRX, the report of `dotnet test`. It lists the results first, and then the tests that they belong to.

use std::collections::HashMap;

use gvg_base::re;
use quick_xml::Reader;
use quick_xml::events::Event;

use super::junit::{attribute, unescaped};
use super::{Case, TestOutcome};

/// A project may be tested once for each of several frameworks, so a name ends with its own, as in `Adds[net8.0]`.
pub fn read(report: &str) -> Vec<Case> {
    if !report.trim_start().starts_with('<') {
        return Vec::new();
    }
    let mut reader = Reader::from_str(report);
    reader.config_mut().expand_empty_elements = true;
    // Each with the id of its test.
    let mut results = Vec::<(String, Case)>::new();
    let mut methods = HashMap::new();
    let (mut test, mut is_in_error) = (String::new(), false);
    while let Ok(event) = reader.read_event() {
        let mut say = |text: &str| {
            let failed = results.last_mut().filter(|(_, case)| is_in_error && case.outcome == TestOutcome::Failed);
            failed.into_iter().for_each(|(_, case)| case.message += text);
        };
        match event {
            Event::Eof => break,
            Event::Start(tag) => match tag.name().as_ref() {
                b"UnitTestResult" => {
                    let (name, outcome) = (attribute(&tag, "testName"), outcome(&attribute(&tag, "outcome")));
                    let case = Case { suite: String::new(), name, outcome, message: String::new() };
                    results.push((attribute(&tag, "testId"), case));
                }
                b"Message" | b"StackTrace" => is_in_error = true,
                b"UnitTest" => test = attribute(&tag, "id"),
                b"TestMethod" => {
                    methods.insert(test.clone(), (attribute(&tag, "className"), attribute(&tag, "codeBase")));
                }
                _ => {}
            },
            Event::End(_) => {
                say("\n");
                is_in_error = false;
            }
            Event::Text(text) => say(&String::from_utf8_lossy(&text)),
            Event::GeneralRef(name) => say(&unescaped(&format!("&{};", String::from_utf8_lossy(&name)))),
            _ => {}
        }
    }
    let cases = results.into_iter().filter_map(|(test, case)| {
        let (class, assembly) = methods.get(&test)?;
        let suite = class.split(", ").next().unwrap_or_default().to_owned();
        // xUnit repeats the class in a test's name, and the other frameworks do not.
        let name = case.name.strip_prefix(&format!("{suite}.")).unwrap_or(&case.name);
        let framework = re!(r"[/_](net(?:coreapp)?\d[\w.-]*)/").captures_iter(assembly).last();
        let name = framework.map_or(name.to_owned(), |framework| format!("{name}[{}]", &framework[1]));
        Some(Case { suite, name, ..case })
    });
    // The order of the results is that in which they ended, and namesakes are numbered by it.
    let mut cases = Vec::from_iter(cases);
    cases.sort_by(|a, b| (&a.suite, &a.name, a.outcome).cmp(&(&b.suite, &b.name, b.outcome)));
    cases
}

fn outcome(word: &str) -> TestOutcome {
    match word {
        "Passed" => TestOutcome::Passed,
        "NotExecuted" | "Inconclusive" => TestOutcome::Skipped,
        _ => TestOutcome::Failed,
    }
}
