//! Each folder of `tests/stored` is a study as a release wrote it. Every later version must open it whole.

mod release_0_1;
mod release_0_2;

use serde_json::{Value, json};

use crate::context::{Context, project};

/// A copy of the study of `release`, in a repository of its own.
fn study_of(release: &str) -> Context {
    let context = Context::new();
    let folder = project().join("bench/gvg/tests/stored").join(release);
    for (path, bytes) in context.files(folder.to_str().unwrap()) {
        context.write(&path, bytes);
    }
    context.commit("");
    context
}

fn each_release(check: impl Fn(&str, &Context)) {
    let folders = std::fs::read_dir(project().join("bench/gvg/tests/stored")).unwrap();
    let folders = folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let releases = Vec::from_iter(folders.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()));
    assert!(releases.len() >= 2, "{releases:?}");
    for release in releases {
        check(&release, &study_of(&release));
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

fn stored_json(context: &Context, path: &str) -> Value {
    serde_json::from_str(&context.read(path)).unwrap()
}

fn report(context: &Context, plan: &str) -> Value {
    context.gvg(&["report", plan, "--format", "json"]).ok().json()
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-9
}

/// `now` may have further keys, and other or further sentences.
fn keeps(then: &Value, now: &Value) -> bool {
    let is_sentence = |value: &Value| value.as_str().is_some_and(|text| text.ends_with('.'));
    match (then, now) {
        (Value::Object(then), _) => then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(then, now))),
        (Value::Array(then), Value::Array(now)) if now.iter().any(is_sentence) => then.len() <= now.len(),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(a, b)| keeps(a, b))
        }
        (Value::Number(then), Value::Number(now)) => is_near(then.as_f64().unwrap(), now.as_f64().unwrap()),
        _ => then == now || (is_sentence(then) && is_sentence(now)),
    }
}

#[test]
fn its_records_give_the_same_figures() {
    each_release(|release, context| {
        for plan in plans_with(context, "analysis", "/report.json") {
            // Reporting writes over the stored file, so that is read first.
            let mut then = stored_json(context, &format!("analysis/{plan}/report.json"));
            let mut now = report(context, &plan);
            if release == release_0_1::RELEASE {
                release_0_1::allow_for_known_changes(&plan, &mut then, &mut now);
            }
            for (key, then) in then.as_object().unwrap() {
                assert!(keeps(then, &now[key]), "{release}, {plan}: {key} was {then}\nand is {}", now[key]);
            }
        }
    });
}

#[test]
fn its_plans_and_records_still_fit_their_seals() {
    each_release(|release, context| {
        for plan in plans_with(context, "plans", ".seal.json") {
            context.gvg(&["report", &plan]);
            let findings = context.gvg(&["verify", &plan, "--json"]).exits(1).json()["findings"].take();
            let findings = findings.as_array().unwrap();
            let is_as_expected = if context.path(&format!("results/{plan}")).exists() {
                // The copy has another history.
                matches!(&findings[..], [only] if only["detail"].as_str().unwrap().contains("history of HEAD"))
            } else {
                let is_known =
                    |finding: &Value| release == release_0_1::RELEASE && release_0_1::is_known(&plan, finding);
                findings.iter().all(|finding| finding["kind"] == "missing" || is_known(finding))
            };
            assert!(is_as_expected, "{release}, {plan}: {findings:?}");
        }
    });
}

#[test]
fn its_transcripts_and_their_patches_open() {
    each_release(|release, context| {
        let files = context.files("results");
        let names = files.keys().filter(|path| path.contains("transcripts/"));
        let names = Vec::from_iter(names.filter_map(|path| path.strip_suffix(".json")));
        assert!(!names.is_empty());
        for name in names {
            let then = stored_json(context, &format!("results/{name}.json"));
            let (run, attempt) = (then["run"].as_str().unwrap(), then["attempt"].to_string());
            let shown = context.gvg(&["show", run, "--attempt", &attempt, "--json"]).ok().json();
            assert!(keeps(&then, &shown["transcript"]), "{release}, {name}: {shown}");
            let patch = files.get(&format!("{name}.patch")).map(Vec::as_slice);
            assert_eq!(shown["patch"].as_str().map(str::as_bytes), patch, "{release}, {name}");
        }
    });
}

#[test]
fn the_status_reads_each_plan_and_finds_no_run_outdated() {
    each_release(|release, context| {
        let status = context.gvg(&["status", "--json"]).ok().json();
        let plans = status["plans"].as_array().unwrap();
        assert_eq!(plans.len(), plans_with(context, "plans", ".toml").len(), "{release}: {status}");
        assert_eq!(status["results_without_plan"], json!([]));
        for plan in plans {
            let name = plan["plan"].as_str().unwrap();
            assert!(plan["problem"].is_null() && plan["outdated"] == 0, "{release}: {plan}");
            assert_eq!(plan["seal"] == "frozen", context.path(&format!("plans/{name}.seal.json")).exists(), "{plan}");
            assert_eq!(plan["finished"] == 0, context.records(name).is_empty(), "{release}: {plan}");
        }
    });
}

/// `plan` allows three turns, and some of its runs needed more.
fn assert_a_raised_limit_keeps_the_other_runs(context: &Context, plan: &str) {
    let left_out = || report(context, plan)["left_out"].take();
    let stopped = context.records(plan).iter().filter(|record| record["limit"] == "turns").count();
    assert!(stopped > 0 && left_out()["not_in_plan"].is_null());
    context.edit(&format!("plans/{plan}.toml"), "turns = 3", "turns = 40");
    assert_eq!(left_out()["not_run"], stopped);
}
