//! The conditions of `#if`, and a configuration under which each holds.

use gvg_base::re;
use gvg_lang::conditionals::{MAX_NESTING, directives};
use serde::{Deserialize, Serialize};

use super::facts::Facts;
use crate::source::{Id, Name, distinct};

pub type ConditionId = Id<Condition>;

/// The first condition of each file.
pub const ALWAYS: ConditionId = Id::at(0);

/// A longer condition is cut, which bounds the recursion over it.
const MAX_TOKENS: usize = 200;

/// Past so many in a file, a branch has the condition of the text before it.
const MAX_CONDITIONS: usize = 4096;
/// So many symbols of a condition are tried both ways.
const MAX_FLIPPED: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub enum Condition {
    Defined(Name),
    Not(ConditionId),
    All(Vec<ConditionId>),
    Any(Vec<ConditionId>),
}

impl Facts {
    /// Notes the conditions of `text`, and returns the offsets from which each holds.
    pub fn read_conditions(&mut self, text: &str) -> Vec<(u32, ConditionId)> {
        // For each open `#if`: what holds around it, and where none of its earlier branches is taken.
        let mut open: Vec<(ConditionId, ConditionId)> = Vec::new();
        let (mut regions, mut current) = (Vec::new(), ALWAYS);
        for directive in directives(text) {
            match directive.keyword {
                "if" => open.push((current, current)),
                "elif" | "else" => {}
                "endif" => current = open.pop().map_or(ALWAYS, |(around, _)| around),
                "define" | "undef" => self.defines.push((Name::new(directive.argument), directive.keyword == "define")),
                _ => continue,
            }
            let is_branch = matches!(directive.keyword, "if" | "elif" | "else")
                && open.len() <= MAX_NESTING
                && self.conditions.len() < MAX_CONDITIONS;
            if let Some((_, rest)) = open.last_mut().filter(|_| is_branch) {
                let tokens = re!(r"\w+|&&|\|\||[!=]=|[!()]").find_iter(directive.argument).take(MAX_TOKENS);
                let mut tokens = Vec::from_iter(tokens.map(|token| token.as_str()));
                tokens.reverse();
                let own = if tokens.is_empty() { ALWAYS } else { self.any(&mut tokens) };
                let not_own = self.conditions.add(Condition::Not(own));
                current = self.conditions.add(Condition::All(vec![*rest, own]));
                *rest = self.conditions.add(Condition::All(vec![*rest, not_own]));
            }
            regions.push((directive.line.end as u32, current));
        }
        regions
    }

    /// `tokens` are taken from the end.
    fn any(&mut self, tokens: &mut Vec<&str>) -> ConditionId {
        let mut alternatives = Vec::new();
        loop {
            let mut terms = vec![self.term(tokens)];
            while tokens.pop_if(|token| *token == "&&").is_some() {
                terms.push(self.term(tokens));
            }
            alternatives.push(self.conditions.add(Condition::All(terms)));
            if tokens.pop_if(|token| *token == "||").is_none() {
                return self.conditions.add(Condition::Any(alternatives));
            }
        }
    }

    fn term(&mut self, tokens: &mut Vec<&str>) -> ConditionId {
        let condition = match tokens.pop().unwrap_or_default() {
            "!" => Condition::Not(self.term(tokens)),
            "(" => {
                let inner = self.any(tokens);
                tokens.pop();
                Condition::All(vec![inner])
            }
            "true" => Condition::All(Vec::new()),
            "false" => Condition::Not(ALWAYS),
            symbol => Condition::Defined(Name::new(symbol)),
        };
        let term = self.conditions.add(condition);
        match tokens.pop_if(|token| token.ends_with('=')) {
            Some(operator) if (operator == "==") != (tokens.pop() == Some("true")) => {
                self.conditions.add(Condition::Not(term))
            }
            _ => term,
        }
    }

    pub fn holds(&self, condition: ConditionId, is_defined: &impl Fn(Name) -> bool) -> bool {
        match &self.conditions[condition] {
            Condition::Defined(name) => is_defined(*name),
            Condition::Not(inner) => !self.holds(*inner, is_defined),
            Condition::All(parts) => parts.iter().all(|&part| self.holds(part, is_defined)),
            Condition::Any(parts) => parts.iter().any(|&part| self.holds(part, is_defined)),
        }
    }

    /// The fewest symbols that have to be set otherwise for `condition` to hold, each with its new value.
    pub fn flips(&self, condition: ConditionId, is_defined: &impl Fn(Name) -> bool) -> Vec<(Name, bool)> {
        let (mut symbols, mut pending) = (Vec::new(), vec![condition]);
        while let Some(next) = pending.pop().filter(|_| symbols.len() < MAX_TOKENS) {
            match &self.conditions[next] {
                Condition::Defined(name) => symbols.push(*name),
                Condition::Not(inner) => pending.push(*inner),
                Condition::All(parts) | Condition::Any(parts) => pending.extend(parts),
            }
        }
        let symbols = distinct(symbols);
        let chosen =
            |mask: u32| symbols.iter().take(MAX_FLIPPED).enumerate().filter(move |(at, _)| mask >> at & 1 == 1);
        let mut masks = Vec::from_iter(0..1_u32 << symbols.len().min(MAX_FLIPPED));
        masks.sort_by_key(|mask| mask.count_ones());
        let is_enough =
            |&mask: &u32| self.holds(condition, &|name| is_defined(name) != chosen(mask).any(|(_, it)| *it == name));
        let mask = masks.into_iter().find(is_enough).unwrap_or(0);
        chosen(mask).map(|(_, &name)| (name, !is_defined(name))).collect()
    }
}
