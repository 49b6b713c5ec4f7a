//! The output that the manual shows, in which a line `...` stands for some lines that are left out.

use gvg_base::re;
use similar::{Algorithm, DiffTag, capture_diff_slices};

const GAP: &str = "...";

/// Without dates, durations and ports.
fn masked(text: &str) -> Vec<String> {
    let varying = re!(r"\d{4}-\d\d-\d\d(T[\d:]+Z)?|\b[\d.]+ ?(ms|s|seconds?)\b|127\.0\.0\.1:\d+");
    text.lines().map(|line| varying.replace_all(line, "[varies]").into_owned()).collect()
}

fn fits(shown: &[String], real: &[String]) -> bool {
    match shown.split_first() {
        None => real.is_empty(),
        Some((line, rest)) if line == GAP => (1..=real.len()).any(|left_out| fits(rest, &real[left_out..])),
        Some((line, rest)) => real.first() == Some(line) && fits(rest, &real[1..]),
    }
}

/// `shown` if it is true of the `real` output, and otherwise that output with gaps in the same places.
pub fn refreshed(shown: &str, real: &str) -> String {
    let (old, new, lines) = (masked(shown), masked(real), Vec::from_iter(real.lines()));
    if fits(&old, &new) {
        return shown.to_owned();
    }
    let parts = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().map(|change| {
        let (tag, was, now) = change.as_tag_tuple();
        let (was, now) = (&old[was], &lines[now]);
        let is_gap = |line: &String| tag != DiffTag::Equal && line == GAP;
        match was.iter().position(is_gap).zip(was.iter().rev().position(is_gap)) {
            Some((before, after)) if now.len() > before + after => {
                [&now[..before], &[GAP], &now[now.len() - after..]].concat()
            }
            _ => now.to_vec(),
        }
    });
    parts.flatten().map(|line| format!("{line}\n")).collect()
}

#[test]
fn only_gaps_and_what_varies_may_differ() {
    let shown = "took 3 seconds\n...\n5 runs\n";
    assert_eq!(refreshed(shown, "took 41 seconds\none\ntwo\n5 runs\n"), shown);
    assert_eq!(refreshed(shown, "took 3 seconds\none\ntwo\n6 runs\n"), "took 3 seconds\n...\n6 runs\n");
    assert_eq!(refreshed(shown, "took 3 seconds\n5 runs\n"), "took 3 seconds\n5 runs\n");
    assert_eq!(refreshed("start\n", "start\nmore\n"), "start\nmore\n");
}
