//! A set's file, and how plans and seals treat it.

use gvg_session::Kind;
use gvg_study::{SealContent, Study};

use super::history::{self, SET, pin};
use crate::context::Context;

fn study() -> (Context, String) {
    let context = Context::new();
    let history::History { base, fix, .. } = history::made(&context);
    pin(&context);
    let task = |id, base| {
        format!("[[task]]\nid = '{id}'\nbase = '{base}'\nfix = '{fix}'\nfail_to_pass = ['new']\npass_to_pass = [1]\n")
    };
    let head = "format = 1\nrepo = 'till'\n[environment]\ntest = 'run {report}'\n";
    let set = format!("{head}{}{}[[group]]\nid = 1\ntests = ['old']\n", task("one", &base), task("two", &fix));
    context.write(SET, &set);
    let model = "[[model]]\nname = 'any'\nprovider = 'anthropic'\nid = 'claude-haiku-4-5'";
    context.write(
        "plans/edits.toml",
        format!("format = 1\nquestions = ['till-edits']\narms = ['grep', 'graph']\n{model}\n"),
    );
    (context, set)
}

#[test]
fn runs_and_seals_follow_a_task_s_base_and_commands_and_seals_its_tests() {
    let (context, set) = study();
    let state = |set: &str| {
        context.write(SET, set);
        let (_, plan) = Study::open_plan(&context.path("plans/edits.toml")).unwrap();
        assert!(plan.cells().iter().all(|cell| cell.kind == Kind::Edit) && plan.repeated_tasks().is_empty());
        (Vec::from_iter(plan.runs().map(|run| run.setup())), SealContent::of(&plan, &[]))
    };
    let (setups, seal) = state(&set);
    assert_eq!(state(&format!("\u{feff}# Saved anew.\n{set}").replace('\n', "\r\n")), (setups.clone(), seal.clone()));

    let (same_setups, other_seal) = state(&set.replace("'old'", "'older'"));
    assert!(same_setups == setups && other_seal != seal);
    let (other_setups, other_seal) = state(&set.replace("test =", "setup = 'install'\ntest ="));
    assert!(other_setups != setups && other_seal != seal);

    history::commit(&context, "Move on", &[("NEWS", "")]);
    pin(&context);
    assert_eq!(state(&set).0, setups);
}

#[test]
fn a_slip_in_a_set_is_named_with_its_line() {
    let (context, set) = study();
    let slips = [
        ("['new']", "[]", ":9: the task requires no test to pass"),
        ("[1]", "[2]", ":10: there is no group 2"),
        ("base = '", "base = 'x", ":7: `x"),
        (" {report}", "", ":4: the test command does not say"),
        ("'two'", "'one'", "is already used at"),
        ("fix =", "fixx =", "`fix`"),
        ("fail_to_pass", "stated_by = 'instance'\nfail_to_pass", "statement cannot come from `instance`"),
    ];
    for (from, to, cause) in slips {
        context.write(SET, set.replacen(from, to, 1));
        context.gvg(&["tasks", "check", "till-edits"]).exits(2).says(cause);
    }
    context.write(SET, set);
    context.gvg(&["questions", "check", "till-edits"]).exits(2).says("gvg tasks check");
}
