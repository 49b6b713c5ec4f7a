//! Runs each chapter of the manual from top to bottom, in a folder of its own.
//!
//! | In a chapter | Is |
//! |---|---|
//! | A `console` block | Run, and held against the output that it shows. A line `...` stands for any lines. |
//! | A block with `file=PATH` after its language | Written to that file |
//! | `<!-- setup: COMMAND -->` | Run, for what a reader would have already |
//! | An `sh` block, on any page | Only parsed, since it needs the reader's own repository, key or agent |

use std::path::{Path, PathBuf};

use gvg_base::re;
use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::Page;
use super::stand_in::{self, StandIn};
use crate::agent_clis::namespace::{in_network_namespace, installed};
use crate::context::{Context, Output, project};

struct Terminal {
    context: Context,
    folder: PathBuf,
    programs: Vec<PathBuf>,
    stand_in: StandIn,
}

impl Terminal {
    fn new(programs: &[PathBuf]) -> Self {
        let context = Context::new();
        context.write("../.gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        let own = [context.path("../.local/bin")];
        let programs = programs.iter().map(PathBuf::as_path).chain([Path::new(env!("CARGO_BIN_EXE_gvg"))]);
        Self {
            programs: own.into_iter().chain(programs.map(|program| program.parent().unwrap().to_owned())).collect(),
            folder: context.path(""),
            stand_in: StandIn::start(context.path("").parent().unwrap()),
            context,
        }
    }

    /// What `command` prints on both streams, with its exit code unless that is 0. A `cd` lasts.
    fn run(&mut self, command: &str) -> String {
        let script = format!("exec 3>&2 2>&1\n{command}\ncode=$?; pwd >&3; exit $code");
        let usual = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(self.programs.iter().cloned().chain(std::env::split_paths(&usual))).unwrap();
        let mut shell = self.context.program("sh", &["-c", &script]);
        shell.current_dir(&self.folder).env("PATH", path).env("PROJECT", project()).envs(self.stand_in.variables());
        let Output { code, stdout, stderr } = shell.output().unwrap().into();
        self.folder = stderr.trim_end().into();
        let home = self.context.path("").parent().unwrap().display().to_string();
        let lines = stdout.replace(&home, "~");
        let exit = (code != 0).then(|| format!("[exit {code}]\n"));
        lines.lines().map(|line| format!("{}\n", line.trim_end())).chain(exit).collect()
    }

    /// The text of a `console` block, with the real output wherever it shows another.
    fn replay(&mut self, block: &str) -> String {
        let starts = Vec::from_iter(re!(r"(?m)^\$ ").find_iter(block).map(|start| start.start()).chain([block.len()]));
        let mut fresh = block[..starts[0]].to_owned();
        let is_marked = fresh.trim_end() == stand_in::MARK;
        for step in starts.windows(2).map(|ends| &block[ends[0]..ends[1]]) {
            let (typed, shown) = step.split_at(re!(r"[^\\]\n").find(step).unwrap().end());
            let command = typed[2..].trim_end();
            let calls = self.stand_in.calls();
            let real = self.run(&if is_marked { self.stand_in.in_command(command) } else { command.to_owned() });
            let is_scripted = self.stand_in.calls() > calls || real.contains(stand_in::NAME);
            assert!(is_marked || !is_scripted, "the block of `{command}` must start with\n{}", stand_in::MARK);
            let exit = |text: &str| re!(r"\[exit \d+\]\n\z").find(text).map(|exit| exit.as_str().to_owned());
            assert_eq!(exit(&real), exit(shown), "`{command}` printed:\n{real}");
            fresh += typed;
            fresh += if shows(shown, &real) { shown } else { &real };
        }
        fresh
    }
}

/// Whether `shown` is the `real` output, but for what it leaves out and what differs from run to run.
fn shows(shown: &str, real: &str) -> bool {
    let varying = re!(r"\d{4}-\d\d-\d\d(T[\d:]+Z)?|\b[\d.]+ ?(ms|s|seconds?)\b|127\.0\.0\.1:\d+");
    let [shown, real] = [shown, real].map(|text| varying.replace_all(text, "[varies]"));
    let lines = shown.lines().map(|line| if line == "..." { "(?:.*\n)+".into() } else { regex::escape(line) + "\n" });
    regex::Regex::new(&format!(r"\A{}\z", String::from_iter(lines))).unwrap().is_match(&real)
}

/// Each fenced block's info string and the range of its text, and each HTML comment as a block of the kind `comment`.
fn blocks(page: &Page) -> impl Iterator<Item = (String, std::ops::Range<usize>)> {
    page.parser().into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
            let fenced = &page.text[range.clone()];
            let (start, end) = (fenced.find('\n')?, fenced.trim_end().rfind('\n')?);
            Some((info.to_string(), range.start + start + 1..range.start + end + 1))
        }
        Event::Start(Tag::HtmlBlock) => Some(("comment".into(), range)),
        _ => None,
    })
}

fn check(chapter: &str, programs: &[PathBuf]) {
    let page = Page::read(&format!("docs/{chapter}.md"));
    let mut terminal = Terminal::new(programs);
    let mut fresh = String::new();
    let mut copied = 0;
    for (info, range) in blocks(&page) {
        let text = &page.text[range.clone()];
        if info == "console" {
            fresh += &page.text[copied..range.start];
            fresh += &terminal.replay(text);
            copied = range.end;
        } else if let Some((_, file)) = info.split_once(" file=") {
            let path = terminal.folder.join(file);
            terminal.context.write(path.to_str().unwrap(), terminal.stand_in.in_plan(text));
        } else if let Some(setup) = re!(r"(?s)\A<!-- setup: (.*) -->").captures(text) {
            let output = terminal.run(&setup[1]);
            assert!(!output.contains("[exit "), "`{}` printed:\n{output}", &setup[1]);
        }
    }
    assert!(copied > 0, "{} has no commands", page.path);
    page.must_be(&(fresh + &page.text[copied..]));
}

#[test]
fn a_first_measurement() {
    check("first-measurement", &[]);
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn choosing_a_server_for_agent_clis() {
    in_network_namespace(|| check("choosing-a-server", &[installed("claude")]));
}

#[test]
#[ignore = "needs bubblewrap and the system's Python"]
fn editing_tasks() {
    // Another Python would be mounted, and the output would name its folder.
    check("editing-tasks", &["/usr/bin/python3".into()]);
}

#[test]
fn a_preregistered_study() {
    check("preregistered-study", &[]);
}

#[test]
fn your_own_questions() {
    check("your-own-questions", &[]);
}

#[test]
fn mounting_the_graph() {
    check("mounting-the-graph", &[]);
}

#[test]
fn reading_a_report() {
    check("reading-a-report", &[]);
}

#[test]
fn commands_that_are_not_run_are_valid_command_lines() {
    let mut terminal = Terminal::new(&[]);
    for page in Page::all() {
        for (info, range) in blocks(&page) {
            assert!(info != "console" || page.is_chapter(), "{} shows output that no test runs", page.path);
            let script = if info == "sh" { page.text[range].replace("\\\n", "") } else { continue };
            for command in re!(r"(?m)(?:^|\| |&& |-- )(gvg [^|<>#&\n]+)").captures_iter(&script) {
                // The arguments before `--help` are checked first.
                let output = terminal.run(&format!("{} --help", &command[1]));
                assert!(!output.contains("[exit "), "{}: `{}` gives\n{output}", page.path, &command[1]);
            }
        }
    }
}

#[test]
fn shown_output_may_differ_only_where_it_says_so_or_must() {
    assert!(shows("took 3 seconds\n...\nend\n", "took 41 seconds\none\ntwo\nend\n"));
    assert!(!shows("3 runs\n", "41 runs\n"));
    assert!(!shows("start\n", "start\nmore\n"));
    assert!(!shows("start\n...\nend\n", "start\nend\n"));
}
