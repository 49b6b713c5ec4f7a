//! The languages that are read, and the grammar for each file.

use std::sync::LazyLock;

use super::Grammar;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Go,
    Python,
    Rust,
    /// JavaScript too.
    TypeScript,
}

/// A language, as one grammar reads it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Go,
    Python,
    Rust,
    TypeScript { has_jsx: bool },
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Dialect::of(path).map(Dialect::language)
    }

    /// As indexes and JSON give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Go => "go",
            Self::Python => "python",
            Self::Rust => "rust",
            Self::TypeScript => "typescript",
        }
    }

    /// What starts a comment that ends with its line.
    pub fn comment(self) -> &'static str {
        if self == Self::Python { "#" } else { "//" }
    }
}

impl Dialect {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "go" => Self::Go,
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            "ts" | "mts" | "cts" => Self::TypeScript { has_jsx: false },
            "tsx" | "js" | "jsx" | "mjs" | "cjs" => Self::TypeScript { has_jsx: true },
            _ => return None,
        })
    }

    pub fn language(self) -> Language {
        match self {
            Self::Go => Language::Go,
            Self::Python => Language::Python,
            Self::Rust => Language::Rust,
            Self::TypeScript { .. } => Language::TypeScript,
        }
    }

    pub fn grammar(self) -> &'static Grammar {
        static GO: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));
        static PYTHON: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE));
        static RUST: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE));
        static TS: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT));
        static TSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX));
        match self {
            Self::Go => &GO,
            Self::Python => &PYTHON,
            Self::Rust => &RUST,
            Self::TypeScript { has_jsx: false } => &TS,
            Self::TypeScript { has_jsx: true } => &TSX,
        }
    }
}
