//! The floor: reading and parsing every source file with tree-sitter and rayon, and nothing else.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use tree_sitter::{Language, Parser};

/// `list` holds one path a line.
pub fn parse_all(list: &Path) -> Result<()> {
    let list = fs::read_to_string(list)?;
    let paths: Vec<_> = list.lines().collect();
    paths.par_iter().with_max_len(4).try_for_each_init(Parser::new, |parser, path| {
        parser.set_language(&grammar(path)?)?;
        parser.parse(fs::read(path)?, None).map(drop).context("the parser gave up")
    })
}

fn grammar(path: &str) -> Result<Language> {
    let grammar = match path.rsplit('.').next() {
        Some("go") => tree_sitter_go::LANGUAGE,
        Some("py" | "pyi") => tree_sitter_python::LANGUAGE,
        Some("rs") => tree_sitter_rust::LANGUAGE,
        Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Some("tsx" | "js" | "jsx" | "mjs" | "cjs") => tree_sitter_typescript::LANGUAGE_TSX,
        _ => anyhow::bail!("the floor has no grammar for {path}, which gvg indexes; add one"),
    };
    Ok(grammar.into())
}
