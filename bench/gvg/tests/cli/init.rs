//! `gvg init`

use crate::context::Context;

#[test]
fn a_new_study_runs_from_outside_its_folder() {
    let context = Context::new();
    context.gvg(&["init", "étude one"]).ok();
    context.gvg(&["run", "étude one/plans/sample.toml"]).ok().says("32 runs finished");
    assert!(context.read("étude one/analysis/sample/report.md").contains("scripted"));
}

#[test]
fn nothing_is_overwritten() {
    for existing in ["repos.lock", "plans/sample.toml", "sample/mine.py"] {
        let context = Context::new();
        context.write(existing, "mine");
        context.gvg(&["init"]).exits(2).says("would be overwritten");
        assert_eq!(context.files("").into_keys().collect::<Vec<_>>(), [existing]);
    }
}

#[test]
fn a_gitignore_is_kept() {
    let context = Context::new();
    context.write(".gitignore", "mine\n");
    context.gvg(&["init"]).ok().says("add `repos.local` to your .gitignore");
    assert_eq!(context.read(".gitignore"), "mine\n");
}
