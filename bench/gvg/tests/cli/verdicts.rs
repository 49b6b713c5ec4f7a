//! One study of each truth in docs/reference/method.md, from a file to its verdict. `gvg-analysis` has their rates.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::context::Context;

/// 64 questions of each kind. `truth` gets whether one is structural and a uniform number, and gives its typical ratio
/// and whether the graph and grep are right.
fn summary(truth: impl Fn(bool, f64) -> (f64, [bool; 2]), flags: &[&str]) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut rows = "model,repo,size,question,kind,arm,token_equiv,correct\n".to_owned();
    for (question, (kind, size)) in [("structural", 30_000.0), ("exact", 10_000.0)].repeat(64).into_iter().enumerate() {
        let mut noise =
            |deviation: f64| (deviation * ((0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0)).exp();
        let (grep, noise) = (size * noise(0.6), noise(0.4));
        let (ratio, right) = truth(kind == "structural", random.random());
        for (arm, cost, is_right) in [("graph", grep * ratio * noise, right[0]), ("grep", grep, right[1])] {
            rows += &format!("m,shop,large,q{question},{kind},{arm},{cost:.0},{is_right}\n");
        }
    }
    let context = Context::new();
    context.write("runs.csv", rows);
    context.gvg(&[&["report", "runs.csv"], flags].concat()).ok().stdout.replace('\n', " ")
}

fn by_kind(is_structural: bool, structural: f64, exact: f64) -> f64 {
    if is_structural { structural } else { exact }
}

/// The arms disagree on 4% of questions.
fn alike(luck: f64) -> [bool; 2] {
    [luck >= 0.02, luck < 0.98]
}

#[track_caller]
fn assert_says(summary: &str, words: &str) {
    assert!(summary.contains(words), "`{words}` is not in {summary}");
}

#[test]
fn only_a_real_saving_is_mounted() {
    assert_says(&summary(|_, _| (0.5, [false; 2]), &[]), "no verdict on the graph: the baseline is hardly ever right");
    assert_says(&summary(|it, luck| (by_kind(it, 0.8, 2.0), alike(luck)), &[]), "Do not mount the graph: ");
    for summary in [
        summary(|_, luck| (0.923, alike(luck)), &[]),
        summary(
            |it, luck| if it { (0.5, [luck >= 0.17, luck < 0.98]) } else { (1.1, [luck >= 0.02, luck < 0.83]) },
            &[],
        ),
        summary(|it, luck| (by_kind(it, if (0.5..0.55).contains(&luck) { 13.0 } else { 0.6 }, 1.0), alike(luck)), &[]),
    ] {
        assert!(summary.starts_with("It is too early") || summary.starts_with("Do not mount"), "{summary}");
    }
    let saving = summary(|it, luck| (by_kind(it, 0.5, 1.1), alike(luck)), &[]);
    assert_says(&saving, "Mount the graph: the bill falls");
}

#[test]
fn a_model_that_was_not_asked_a_kind_of_the_mix_gets_no_verdict() {
    let rows = |(question, model, kind)| {
        format!("{model},a,small,q{question},{kind},grep,900,1\n{model},a,small,q{question},{kind},graph,100,1\n")
    };
    let asked = (0..60).map(|question| (question, "m", "structural")).chain([(60, "other", "exact")]);
    let context = Context::new();
    let rows = String::from_iter(asked.map(rows));
    context.write("runs.csv", format!("model,repo,size,question,kind,arm,token_equiv,correct\n{rows}"));
    let at = |mix| context.gvg(&["report", "runs.csv", "--format", "json", "--mix", mix]).ok().json();
    assert_eq!(at("structural=1,exact=9")["verdicts"][0]["withheld"], "outside_mix");
    assert_eq!(at("structural=1,exact=0")["verdicts"][0]["verdict"], "mount");
}

#[test]
fn another_mix_may_give_another_verdict() {
    let at = |mix| summary(|it, _| (by_kind(it, 0.4, 1.5), [true; 2]), &["--mix", mix]);
    let summary = at("structural=3,exact=1");
    assert_says(&summary, "Mount the graph: ");
    assert_says(&summary, "at your exploratory mix of 75% structural questions and 25% exact");
    assert_says(&at("Structural=0.02, exact=0.98"), "Do not mount the graph: ");
    let context = Context::new();
    context.write("runs.csv", "model,repo,size,question,kind,arm,token_equiv,correct\nm,a,small,q,exact,grep,1,1\nm,a,small,q,exact,graph,1,1");
    for (mix, cause) in
        [("exact", "KIND=WEIGHT"), ("exact=nan", "NaN"), ("exact=1,exact=2", "twice"), ("intent=1", "has intent")]
    {
        context.gvg(&["report", "runs.csv", "--mix", mix]).exits(2).says(cause);
    }
}
