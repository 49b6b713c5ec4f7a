//! Help, completions, colour and pipes.

use std::process::Stdio;

use crate::context::{Context, Output};

#[test]
fn every_command_shows_an_example() {
    let context = Context::new();
    let help = context.gvg(&["--help"]).ok().stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names =
        Vec::from_iter(listed.filter(|line| !line.starts_with("   ")).map(|line| line.split(' ').nth(2).unwrap()));
    assert!(names.len() > 10, "{help}");
    for name in names.into_iter().filter(|name| *name != "help") {
        let help = context.gvg(&[name, "--help"]).ok().stdout;
        assert!(help.contains(&format!("Examples:\n  gvg {name}")), "{help}");
    }
}

#[test]
fn bash_completes_flags_and_the_commands_that_are_for_users() {
    let context = Context::new();
    context.write("gvg.bash", context.gvg(&["completions", "bash"]).ok().stdout);
    for (typed, offered) in [
        ("COMP_WORDS=(gvg run --dr); COMP_CWORD=2; _gvg gvg --dr run", "--dry-run\n"),
        ("COMP_WORDS=(gvg re); COMP_CWORD=1; _gvg gvg re gvg", "repo report\n"),
    ] {
        let script = format!("source gvg.bash; {typed}; echo ${{COMPREPLY[@]}}");
        assert_eq!(Output::from(context.program("bash", &["-c", &script]).output().unwrap()).ok().stdout, offered);
    }
}

#[test]
fn no_color_outranks_a_wish_for_colour() {
    let context = Context::new();
    let is_coloured = |no_color| {
        let help = context.command(&["--help"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap();
        help.stdout.contains(&0x1b)
    };
    assert_eq!([is_coloured(""), is_coloured("1")], [true, false]);
}

#[test]
fn a_piped_report_has_colour_only_on_request() {
    let context = Context::with_sample();
    context.gvg(&["run", "sample"]).ok();
    let is_coloured = |no_color| {
        let mut report = context.command(&["report", "sample"]);
        report.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!([is_coloured(""), is_coloured("1")], [true, false]);
    assert!(!context.gvg(&["report", "sample"]).ok().stdout.contains('\x1b'));
}

#[test]
fn off_a_terminal_a_batch_shows_no_progress() {
    let context = Context::with_sample();
    let output = context.gvg(&["run", "sample"]).ok();
    assert!(!format!("{}{}", output.stdout, output.stderr).contains(['\x1b', '\r']));
    assert!(output.stderr.lines().count() <= 6, "{}", output.stderr);
}

#[test]
fn a_check_fails_though_nobody_reads_it() {
    let context = Context::with_sample();
    for arguments in [&["verify", "sample"][..], &["grade", "sample", "sample-callers-1"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = context.command(arguments).stdin(Stdio::null()).stdout(writer).status().unwrap();
        assert_eq!(status.code(), Some(1));
    }
}
