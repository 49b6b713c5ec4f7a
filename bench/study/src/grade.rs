//! Answer keys, and grading by whole words.

use serde::{Deserialize, Serialize};

/// What a right answer must contain.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Key(pub(crate) Vec<String>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grade {
    pub correct: bool,
    /// The entries of the key that the answer lacks.
    pub missing: Vec<String>,
}

impl Key {
    /// Right if every entry stands in `answer` as a whole word, in any letter case.
    pub fn grade(&self, answer: &str) -> Grade {
        let answer = answer.to_lowercase();
        let missing: Vec<_> =
            self.0.iter().filter(|entry| !has_word(&answer, &entry.to_lowercase())).cloned().collect();
        Grade { correct: missing.is_empty(), missing }
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '_');
    let runs_on = |left: &str, right: &str| is_word(left.chars().next_back()) && is_word(right.chars().next());
    text.char_indices().any(|(start, _)| {
        text[start..].strip_prefix(word).is_some_and(|after| !runs_on(&text[..start], word) && !runs_on(word, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(entry: &str, answer: &str) -> bool {
        Key(vec![entry.to_owned()]).grade(answer).correct
    }

    #[test]
    fn part_of_a_word_does_not_pass() {
        assert!(!passes("init", "init_db and reinit"));
        assert!(!passes("db.py:12", "db.py:120"));
        assert!(!passes("db.py", "test_db.py"));
        assert!(!passes("größe", "größer"));
    }

    #[test]
    fn case_and_punctuation_around_a_word_do_not_matter() {
        assert!(passes("init", "init_db calls `INIT()`."));
        assert!(passes("db.py:12", "**app/db.py:12**"));
        assert!(passes("/health", "GET host/health"));
        assert!(passes("a.a", "ba.a.a"));
    }

    #[test]
    fn the_grade_names_what_is_missing() {
        let grade = Key(vec!["Open".into(), "Close".into()]).grade("open");
        assert_eq!(grade, Grade { correct: false, missing: vec!["Close".into()] });
    }
}
