//! Runs each chapter of the manual from top to bottom, in a folder of its own.
//!
//! | In a chapter | Is |
//! |---|---|
//! | A `console` block | Run, and held against the output that it shows. A line `...` stands for any lines. |
//! | A block with `file=PATH` after its language | Written to that file |
//! | An `sh` block, on any page | Only parsed, since it needs the reader's own repository, key or agent |

use std::path::{Path, PathBuf};

use gvg_base::re;
use pulldown_cmark::{CodeBlockKind, Event, Tag};
use serde_json::json;

use super::Page;
use super::shown::refreshed;
use super::stand_in::{self, StandIn};
use crate::agent_clis::namespace::in_network_namespace;
use crate::agent_clis::recipes::program_folders;
use crate::context::{Context, Output};

struct Terminal {
    context: Context,
    folder: PathBuf,
    /// These come first in `PATH`.
    program_folders: Vec<PathBuf>,
    stand_in: StandIn,
}

impl Terminal {
    fn new() -> Self {
        let context = Context::new();
        context.write("../.gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        Self {
            program_folders: vec![Path::new(env!("CARGO_BIN_EXE_gvg")).with_file_name("")],
            folder: context.path(""),
            stand_in: StandIn::start(context.path("").parent().unwrap()),
            context,
        }
    }

    /// What `command` prints on both streams, with its exit code unless that is 0. A `cd` lasts.
    fn run(&mut self, command: &str) -> String {
        let script = format!("exec 3>&2 2>&1\n{command}\ncode=$?; pwd >&3; exit $code");
        let usual = std::env::var_os("PATH").unwrap();
        let path =
            std::env::join_paths(self.program_folders.iter().cloned().chain(std::env::split_paths(&usual))).unwrap();
        let mut shell = self.context.program("sh", &["-c", &script]);
        shell.current_dir(&self.folder).env("PATH", path).envs(self.stand_in.variables());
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
            fresh += &refreshed(shown, &real);
        }
        fresh
    }
}

/// Each fenced block's info string, and the range of its text.
fn blocks(page: &Page) -> impl Iterator<Item = (String, std::ops::Range<usize>)> {
    page.parser().into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
            let fenced = &page.text[range.clone()];
            let (start, end) = (fenced.find('\n')?, fenced.trim_end().rfind('\n')?);
            Some((info.to_string(), range.start + start + 1..range.start + end + 1))
        }
        _ => None,
    })
}

fn check(chapter: &str, mut terminal: Terminal) {
    let page = Page::read(&format!("docs/{chapter}.md"));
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
        }
    }
    assert!(copied > 0, "{} has no commands", page.path);
    page.must_be(&(fresh + &page.text[copied..]));
}

#[test]
fn a_first_measurement() {
    check("first-measurement", Terminal::new());
}

#[test]
#[ignore = "needs the CLIs that .ci/clis installs"]
fn choosing_a_server_for_agent_clis() {
    in_network_namespace(|| {
        let mut terminal = Terminal::new();
        terminal.program_folders.extend(program_folders(&terminal.context));
        check("choosing-a-server", terminal);
    });
}

#[test]
#[ignore = "needs bubblewrap and the system's Python"]
fn editing_tasks() {
    let mut terminal = Terminal::new();
    // Another Python would be mounted, and the output would name its folder.
    terminal.program_folders.push("/usr/bin".into());
    check("editing-tasks", terminal);
}

#[test]
fn a_preregistered_study() {
    check("preregistered-study", Terminal::new());
}

#[test]
fn your_own_questions() {
    check("your-own-questions", Terminal::new());
}

#[test]
fn mounting_the_graph() {
    check("mounting-the-graph", Terminal::new());
}

#[test]
fn reading_a_report() {
    let terminal = Terminal::new();
    for session in 0..300 {
        terminal.context.write(&format!("../.claude/projects/shed/{session}.jsonl"), made_up_log(session));
    }
    check("reading-a-report", terminal);
}

/// As Claude Code saves a session. There are ten a day, and every third one edits.
fn made_up_log(session: usize) -> String {
    let last = if session.is_multiple_of(3) { "Edit" } else { "Bash" };
    let calls = ["Grep", "Read", "WebFetch", last].map(|tool| {
        let id = format!("{session}{tool}");
        let message = json!({
            "id": id, "model": "claude-haiku-4-5", "stop_reason": "tool_use",
            "content": [{"type": "tool_use", "id": id, "name": tool, "input": {}}],
            "usage": {"input_tokens": 90_000, "output_tokens": 200},
        });
        let time = format!("2026-06-{:02}T10:00:00Z", 1 + session / 10);
        json!({"type": "assistant", "sessionId": session.to_string(), "timestamp": time, "message": message})
            .to_string()
    });
    calls.join("\n") + "\n"
}

#[test]
fn commands_that_are_not_run_are_valid_command_lines() {
    let mut terminal = Terminal::new();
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
