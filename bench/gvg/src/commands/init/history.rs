//! The git history from which the sample's editing tasks come: the sample with three bugs, and a commit that fixes each.

use std::io::{Seek, Write};
use std::path::Path;

use gvg_base::{OrProblem, Problem, Result, git};

/// Its name in the starter's lock.
pub const NAME: &str = "sample-history";
/// It is bare, so that a study can commit it as plain files.
pub const FOLDER: &str = "sample-history.git";

const RUNNER: [(&str, &str); 2] = [
    ("run_tests.py", include_str!("../../../starter/history/run_tests.py")),
    ("tests/test_fees.py", include_str!("../../../starter/history/tests/test_fees.py")),
];

struct Fix {
    message: &'static str,
    file: &'static str,
    wrong: &'static str,
    /// As the sample has it.
    right: &'static str,
    test: (&'static str, &'static str),
}

const FIXES: [Fix; 3] = [
    Fix {
        message: "Allow three renewals, not four",
        file: "shed/rules.py",
        wrong: "loan.renewals > settings",
        right: "loan.renewals >= settings",
        test: ("tests/test_renewals.py", include_str!("../../../starter/history/tests/test_renewals.py")),
    },
    Fix {
        message: "A tool that is not yet due is not late",
        file: "shed/clock.py",
        wrong: "return (today() - day).days",
        right: "return max(0, (today() - day).days)",
        test: ("tests/test_lateness.py", include_str!("../../../starter/history/tests/test_lateness.py")),
    },
    Fix {
        message: "Write cents with two digits",
        file: "shed/fees.py",
        wrong: "{cents % 100}",
        right: "{cents % 100:02}",
        test: ("tests/test_debts.py", include_str!("../../../starter/history/tests/test_debts.py")),
    },
];

/// `sources` are the sample's files, by their paths in it. The commits have the same ids on every machine.
pub fn write(study: &Path, sources: &[(&str, &str)]) -> Result<()> {
    let folder = study.join(FOLDER);
    let failure =
        |error| Problem::new(format!("git cannot write the sample's history: {error}"), "check git").in_file(&folder);
    let init = ["init", "--quiet", "--bare", "--template=", "--object-format=sha1", "--initial-branch=main", "--"];
    git::output(git::command(&init).arg(&folder)).map_err(failure)?;
    let stream = || -> std::io::Result<_> {
        let mut file = tempfile::tempfile()?;
        file.write_all(commits(sources).as_bytes())?;
        file.rewind().map(|()| file)
    };
    let stream = stream().or_problem("write", &std::env::temp_dir())?;
    let mut import = git::command(&["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"]);
    git::output(import.env("GIT_DIR", &folder).stdin(stream)).map(drop).map_err(failure)
}

/// As `git fast-import` reads them.
fn commits(sources: &[(&str, &str)]) -> String {
    let data = |text: &str| format!("data {}\n{text}\n", text.len());
    let mut stream = String::new();
    for fixed in 0..=FIXES.len() {
        let (done, open) = FIXES.split_at(fixed);
        let message = done.last().map_or("Lend tools", |fix| fix.message);
        let time = 1_700_000_000 + 86_400 * fixed;
        stream += &format!("commit refs/heads/main\ncommitter gvg <> {time} +0000\n{}", data(message));
        for (path, text) in sources.iter().chain(&RUNNER).chain(done.iter().map(|fix| &fix.test)) {
            let bugs = open.iter().filter(|fix| fix.file == *path);
            let text = bugs.fold(text.replace("\r\n", "\n"), |text, fix| text.replace(fix.right, fix.wrong));
            stream += &format!("M 100644 inline {path}\n{}", data(&text));
        }
    }
    stream
}
