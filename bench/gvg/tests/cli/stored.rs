//! Each folder of `tests/stored` is a study as a release wrote it. Every later version must open it whole.

use serde_json::Value;

use crate::context::{Context, project};

fn each_release(check: impl Fn(&Context)) {
    let stored = Context::new().files(project().join("bench/gvg/tests/stored").to_str().unwrap());
    let releases = Vec::from_iter(stored.keys().filter_map(|path| path.strip_suffix("repos.lock")));
    assert!(!releases.is_empty());
    for release in releases {
        let context = Context::new();
        stored
            .iter()
            .for_each(|(path, bytes)| path.strip_prefix(release).into_iter().for_each(|it| context.write(it, bytes)));
        context.commit("");
        check(&context);
    }
}

/// The plans that have a file with this `ending` in `folder`.
fn plans_with(context: &Context, folder: &str, ending: &str) -> Vec<String> {
    let files = context.files(folder).into_keys();
    let plans =
        Vec::from_iter(files.filter_map(|path| Some(path.strip_suffix(ending)?.rsplit('/').next()?.to_owned())));
    assert!(!plans.is_empty());
    plans
}

/// `now` may have further keys, and other sentences.
fn keeps(then: &Value, now: &Value) -> bool {
    let is_sentence = |value: &Value| value.as_str().is_some_and(|text| text.ends_with('.'));
    match (then, now) {
        (Value::Object(then), _) => then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(then, now))),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(a, b)| keeps(a, b))
        }
        (Value::Number(then), Value::Number(now)) => (then.as_f64().unwrap() - now.as_f64().unwrap()).abs() < 1e-9,
        _ => then == now || (is_sentence(then) && is_sentence(now)),
    }
}

#[test]
fn its_records_give_the_same_figures() {
    each_release(|context| {
        for plan in plans_with(context, "analysis", "/report.json") {
            let then: Value = serde_json::from_str(&context.read(&format!("analysis/{plan}/report.json"))).unwrap();
            let now = context.gvg(&["report", &plan, "--format", "json"]).ok().json();
            for (key, then) in then.as_object().unwrap() {
                assert!(keeps(then, &now[key]), "{plan}: {key} was {then}\nand is {}", now[key]);
            }
        }
    });
}

#[test]
fn its_plans_and_records_still_fit_their_seals() {
    each_release(|context| {
        for plan in plans_with(context, "plans", ".seal.json") {
            context.gvg(&["report", &plan]);
            let findings = context.gvg(&["verify", &plan, "--json"]).exits(1).json()["findings"].take();
            let findings = findings.as_array().unwrap();
            let is_as_expected = if context.path(&format!("results/{plan}")).exists() {
                // The copy has another history.
                matches!(&findings[..], [only] if only["detail"].as_str().unwrap().contains("lies behind HEAD"))
            } else {
                findings.iter().all(|finding| finding["kind"] == "missing")
            };
            assert!(is_as_expected, "{plan}: {findings:?}");
        }
    });
}

#[test]
fn its_transcripts_open() {
    each_release(|context| {
        let files = context.files("results");
        let transcripts = Vec::from_iter(files.iter().filter(|(path, _)| path.contains("transcripts/")));
        assert!(!transcripts.is_empty());
        for (_, bytes) in transcripts {
            let then: Value = serde_json::from_slice(bytes).unwrap();
            let shown = context.gvg(&["show", then["run"].as_str().unwrap(), "--json"]).ok().json();
            assert!(keeps(&then, &shown["transcript"]), "{shown}");
        }
    });
}
