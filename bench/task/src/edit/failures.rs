//! How the tests of a red build fail, in words that are the same whenever and wherever they are derived.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gvg_base::re;

use super::testbed::Trial;

/// Characters of one failure, and of all.
const EACH: usize = 2000;
const ALL: usize = 8000;

/// From two trials without the fix. What differs between them is left out.
pub fn describe(tests: &[String], trials: [&Trial; 2], fixed: &Trial, mounts: &[PathBuf]) -> String {
    let mut parts = Vec::new();
    let mut add = |title: &str, texts: [&str; 2]| {
        let [first, second] = texts.map(|text| normalise(text, mounts));
        let text = shorten(&common(&first, &second));
        parts.extend((!text.is_empty()).then(|| format!("{title}:\n{text}")));
    };
    let said = |test: &String| Some([trials[0].messages.get(test)?.as_str(), trials[1].messages.get(test)?]);
    // A test that did not run is explained by what kept it from running.
    if tests.iter().any(|test| said(test).is_none()) {
        let obstacles = trials[0].messages.keys().filter(|it| fixed.run.outcome(it).is_none());
        let obstacles = Vec::from_iter(obstacles.filter_map(|test| Some((test, said(test)?))));
        obstacles.iter().for_each(|(test, texts)| add(test, *texts));
        if obstacles.is_empty() || obstacles.iter().any(|(_, texts)| texts[0].contains("[build failed]")) {
            add("The command prints", trials.map(|trial| from_first_error(&trial.output)));
        }
    }
    tests.iter().filter_map(|test| Some((test, said(test)?))).for_each(|(test, texts)| add(test, texts));
    let mut length = 0;
    let shown = parts.iter().take_while(|part| {
        length += part.chars().count();
        length <= ALL
    });
    let shown = Vec::from_iter(shown.map(String::as_str));
    let rest = if shown.len() < parts.len() { "\n\nThe other failures are left out." } else { "" };
    shown.join("\n\n") + rest
}

/// The end of a command's output, indented, for a message to the user.
pub fn last_lines(output: &str) -> String {
    const SHOWN: usize = 12;
    let output = without_colour(output);
    let lines = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    let shown = lines[lines.len().saturating_sub(SHOWN)..].iter();
    Vec::from_iter(shown.map(|line| format!("    {}", String::from_iter(line.chars().take(300))))).join("\n")
}

fn without_colour(text: &str) -> String {
    re!(r"(?:\x1b|#x1B)\[[\d;]*[A-Za-z]").replace_all(text, "").into_owned()
}

/// Before its first error a build lists its steps, in any order.
fn from_first_error(output: &str) -> &str {
    // The compilers of Java and C# name the place first. Tests of other modules may have failed before them.
    let of_compiler = re!(r"(?m)^.*\.(?:java:(?:\d+: error|\[\d+,\d+\])|cs\(\d+,\d+\): error)").find(output);
    let first = of_compiler.or_else(|| re!(r"(?mi)^\W*(?:error|fatal)\b").find(output));
    &output[first.map_or(0, |found| found.start())..]
}

/// Without what names this machine or this moment.
fn normalise(text: &str, mounts: &[PathBuf]) -> String {
    let mut text = without_colour(text);
    for mount in mounts {
        text = text.replace(&*mount.to_string_lossy(), "<toolchain>");
    }
    let passing = [
        (re!(r"\b0x[0-9a-f]{6,}\b"), "0x..."),
        (re!(r"\b\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d\S*"), "<time>"),
        (re!(r"(\bin |\(|\t)\d+(?:\.\d+)? ?(?:[mµn]?s)\b"), "$1<duration>"),
        (re!(r"\b(goroutine |127\.0\.0\.1:|localhost:)\d+"), "$1..."),
        (re!(r"(thread '[^']*') \(\d+\)"), "$1"),
        (re!(r"(?m)^\s*(?:Compiling|Blocking|warning: build failed).*\n"), ""),
        (re!(r"(?m)^(?:Passed!|Failed!|Results File:|Test run for|Time Elapsed|BUILD FAILED in) .*\n"), ""),
    ];
    for (pattern, replacement) in passing {
        text = pattern.replace_all(&text, replacement).into_owned();
    }
    text
}

/// `first`, with `...` for each word that the same line of `second` lacks.
fn common(first: &str, second: &str) -> String {
    let others = BTreeSet::from_iter(second.lines());
    let line = |(line, other): (&str, &str)| {
        let other = BTreeSet::from_iter(other.split(' '));
        let word =
            |word| if others.contains(line) || str::is_empty(word) || other.contains(word) { word } else { "..." };
        Vec::from_iter(line.split(' ').map(word)).join(" ").trim_end().to_owned()
    };
    let lines = first.lines().zip(second.lines().chain(std::iter::repeat("")));
    Vec::from_iter(lines.map(line)).join("\n").trim_matches('\n').to_owned()
}

/// Some runners say what is wrong first, and others last.
fn shorten(text: &str) -> String {
    let characters = Vec::from_iter(text.chars());
    if characters.len() <= EACH {
        return text.to_owned();
    }
    let [start, end] = [&characters[..EACH / 2], &characters[characters.len() - EACH / 2..]].map(String::from_iter);
    format!("{start}\n[...]\n{end}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_s_error_is_shown_and_not_the_failures_of_other_modules_before_it() {
        let errors =
            ["[ERROR] /tree/A.java:[4,9] cannot", "/tree/A.java:4: error: cannot", "/tree/A.cs(4,9): error CS0117"];
        for error in errors {
            assert_eq!(from_first_error(&format!("[ERROR] Tests run: 2, Failures: 1\n{error}")), error);
        }
    }

    #[test]
    fn two_derivations_give_one_text_which_keeps_the_values() {
        let said = |n: u32, home: &str| {
            let text = format!(
                "\x1b[31mthread 'a' (1{n}) at {home}/lib.py:3\n  <A at 0x7f00000{n}> in /tmp/x{n}y\n  3s != 4s (0.{n}s)\n"
            );
            normalise(&text, &[home.into()])
        };
        let expected = "thread 'a' at <toolchain>/lib.py:3\n  <A at 0x...> in ...\n  3s != 4s (<duration>)";
        assert_eq!(common(&said(1, "/a/python"), &said(2, "/a/python")), expected);
        assert_eq!(common(&said(3, "/b/3.11"), &said(4, "/b/3.11")), expected);
    }
}
