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

fn findings(context: &Context, plan: &str) -> Vec<String> {
    let findings = context.gvg(&["verify", plan, "--json"]).json()["findings"].take();
    findings.as_array().unwrap().iter().map(|it| format!("{} {}", it["kind"], it["detail"])).collect()
}

/// `now` may have further keys.
fn keeps(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), _) => then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(then, now))),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(a, b)| keeps(a, b))
        }
        (Value::Number(then), Value::Number(now)) => (then.as_f64().unwrap() - now.as_f64().unwrap()).abs() < 1e-9,
        _ => then == now,
    }
}

#[test]
fn its_records_give_the_same_figures() {
    each_release(|context| {
        let then: Value = serde_json::from_str(&context.read("analysis/made/report.json")).unwrap();
        let now = context.gvg(&["report", "made", "--format", "json"]).ok().json();
        for key in ["runs_used", "left_out", "cells", "overhead", "repositories", "runs", "amendments"] {
            assert!(
                !then[key].is_null() && keeps(&then[key], &now[key]),
                "{key} was {}\nand is {}",
                then[key],
                now[key]
            );
        }
        // The copy has another history, and that is all that is wrong with it.
        let findings = findings(context, "made");
        assert!(matches!(&findings[..], [only] if only.contains("lies behind HEAD")), "{findings:?}");
    });
}

#[test]
fn a_plan_with_every_kind_of_setting_still_fits_its_seal() {
    each_release(|context| {
        context.gvg(&["report", "wide"]);
        let findings = findings(context, "wide");
        let is_unrun = |finding: &String| finding.starts_with("\"missing\"") || finding.starts_with("\"analysis\"");
        assert!(!findings.is_empty() && findings.iter().all(is_unrun), "{findings:?}");
    });
}
