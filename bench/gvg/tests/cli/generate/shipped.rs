//! The project's own question sets. `gvg questions check` holds them against their repositories, which tests lack.

use std::collections::BTreeSet;

use gvg_session::Kind;
use gvg_study::Study;
use gvg_task::Task;
use gvg_task::question::{Checked, Key, Question};

use crate::context::{Context, project};

#[test]
fn every_repository_has_a_full_set_with_a_compilers_structural_keys() {
    let context = Context::new();
    context.write("repos.lock", std::fs::read(project().join("repos.lock")).unwrap());
    for name in ["fastapi-template", "ripgrep", "dub", "theia", "terraform", "kubernetes", "gson", "jellyfin"] {
        let set = format!("questions/{name}.toml");
        context.write(&set, std::fs::read(project().join(&set)).unwrap());
        let model = "[[model]]\nname = \"scripted\"\nagent = \"scripted\"";
        context.write(
            "plans/one.toml",
            format!("format = 1\nquestions = [\"{name}\"]\narms = [\"grep\", \"graph\"]\n{model}\n"),
        );
        let (study, _) = Study::open_plan(&context.path("plans/one.toml")).unwrap();
        let set = context.path(&format!("questions/{name}.toml"));
        let questions = Question::read_set(&set, &study.lock().unwrap().repos).unwrap();

        // gson reads no environment variable.
        let types = if name == "gson" { 7 } else { 8 };
        assert_eq!(BTreeSet::from_iter(questions.iter().map(|it| it.question_type.to_string())).len(), types, "{name}");
        let (structural, exact): (Vec<_>, Vec<_>) = questions.iter().partition(|it| it.kind() == Kind::Structural);
        assert!(structural.len() >= 16 && exact.len() >= 16, "{name}");
        assert!(
            structural.iter().all(|it| matches!(it.key, Key::Facts { checked: Checked::CompilerIndex, .. })),
            "{name}"
        );
    }
}
