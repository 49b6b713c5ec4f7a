//! The study that `gvg init` writes, as the ground for other tests.

use serde_json::Value;

use crate::context::Context;

pub const PLAN: &str = "plans/sample.toml";
pub const QUESTIONS: &str = "questions/sample.toml";

impl Context {
    pub fn with_sample() -> Self {
        let context = Self::new();
        context.gvg(&["init"]).ok();
        context
    }

    /// Replaces the first `old` in a file, and returns the line on which it began.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) -> usize {
        let text = self.read(path);
        let (before, after) = text.split_once(old).unwrap_or_else(|| panic!("`{old}` is not in {path}"));
        self.write(path, format!("{before}{new}{after}"));
        1 + before.matches('\n').count()
    }

    /// Keeps only the sample's first `count` questions, which are structural, and no hypothesis.
    pub fn shorten_sample(&self, count: usize) {
        let questions = self.read(QUESTIONS);
        self.write(QUESTIONS, questions.split("[[question]]").take(count + 1).collect::<Vec<_>>().join("[[question]]"));
        let plan = self.read(PLAN);
        self.write(
            PLAN,
            [&plan[..plan.find("[[hypothesis]]").unwrap()], &plan[plan.find("[limits]").unwrap()..]].concat(),
        );
    }

    /// The first batch's file of the sample's results that ends in `extension`.
    pub fn results_file(&self, extension: &str) -> String {
        let name = self.files("results/sample").into_keys().find(|name| name.ends_with(extension)).unwrap();
        format!("results/sample/{name}")
    }

    /// Every whole record of `plan`, oldest batch first.
    pub fn records(&self, plan: &str) -> Vec<Value> {
        let folder = std::fs::read_dir(self.path(&format!("results/{plan}"))).into_iter().flatten();
        let mut files: Vec<_> = folder
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension() == Some("jsonl".as_ref()))
            .collect();
        files.sort();
        let texts: Vec<_> = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
        texts.iter().flat_map(|text| text.lines()).filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}
