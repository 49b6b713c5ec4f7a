//! How a function of the index becomes a prompt and a key.

use std::collections::BTreeSet;

use gvg_session::TaskType;

use super::Writer;
use super::functions::{FunctionId, Use};
use crate::question::generate::Rejection::{self, Ambiguous, Unconfirmed, Unsuitable};
use crate::question::generate::recipes::{
    CLOSURES, MOST_AFFECTED, MOST_CALLS, MOST_STEPS, SHORTEST_END, Size, require,
};
use crate::question::{Asks, Checked, Draft, Evidence, Fact, Key};

type Written = Result<Draft, Rejection>;

const LEAVE_OUT: &str = "Leave out tests and vendored code.";

impl Writer {
    pub(super) fn write(&self, question_type: TaskType, id: FunctionId, size: Size) -> Written {
        require(self.functions.is_nameable(id), Ambiguous)?;
        match question_type {
            TaskType::Callers => self.callers(id, size),
            TaskType::Callees => self.callees(id, size),
            TaskType::Impact => self.impact(id, size),
            TaskType::Chain => self.chain(id, size),
            _ => self.definition(id, size),
        }
    }

    fn some_callers(&self, id: FunctionId, size: Size) -> Result<Vec<(FunctionId, Use)>, Rejection> {
        require((size.least(2)..=MOST_CALLS).contains(&self.functions.all[id].uses.len()), Unsuitable)?;
        let calls = self.functions.callers(id)?;
        require(BTreeSet::from_iter(calls.iter().map(|(caller, _)| caller)).len() >= size.least(2), Unsuitable)?;
        Ok(calls)
    }

    fn callers(&self, id: FunctionId, size: Size) -> Written {
        let calls = self.some_callers(id, size)?;
        let mut facts = Vec::from_iter(calls.iter().map(|(caller, call)| self.call(*caller, call, Asks::Line)));
        facts.dedup();
        let prompt = format!(
            "Which functions call {}?{CLOSURES} {LEAVE_OUT} For each call, give the calling function and the file:line.",
            self.phrase(id)
        );
        Ok(self.draft(TaskType::Callers, id, prompt, facts))
    }

    fn callees(&self, id: FunctionId, size: Size) -> Written {
        let (called, named) = self.functions.callees(id)?;
        require((size.least(3)..=MOST_CALLS).contains(&called.len()), Unsuitable)?;
        let optional = named.iter().map(|id| Fact { optional: true, ..self.defined(*id) });
        let facts = called.iter().map(|id| self.defined(*id)).chain(optional).collect();
        let dispatch = match called.iter().any(|id| !self.functions.related(*id).is_empty()) {
            true => " Where a method may be overridden, give that of the type through which it is called.",
            false => "",
        };
        let prompt = format!(
            "Which of this project's own functions and methods does {} call directly? Count calls in its closures, and \
             leave out libraries, macros, constructors, destructors and operators.{dispatch} Give each name with the \
             file that defines it.",
            self.phrase(id)
        );
        Ok(self.draft(TaskType::Callees, id, prompt, facts))
    }

    fn impact(&self, id: FunctionId, size: Size) -> Written {
        let mut calls = self.some_callers(id, size)?;
        let direct = BTreeSet::from_iter(calls.iter().map(|(caller, _)| *caller));
        for caller in &direct {
            calls.extend(self.functions.callers(*caller)?);
        }
        let mut affected = BTreeSet::new();
        let mut facts = Vec::<Fact>::new();
        for (caller, _) in calls.iter().filter(|(caller, _)| affected.insert(*caller)) {
            let mut own = calls.iter().filter(|(other, _)| other == caller).map(|(_, call)| call);
            let first = own.next().expect("it made this call");
            let lines = BTreeSet::from_iter(own.map(|call| call.line).filter(|line| *line != first.line));
            let also = lines.into_iter().map(|line| self.evidence(first.file, line)).collect();
            facts.push(Fact { also, ..self.call(*caller, first, Asks::File) });
        }
        require(!affected.contains(&id), Ambiguous)?;
        require((direct.len() + size.least(2)..=MOST_AFFECTED).contains(&facts.len()), Unsuitable)?;
        let prompt = format!(
            "The behaviour of {} is about to change. Which functions call it, and which call those?{CLOSURES} \
             {LEAVE_OUT} Give each function's name with the file that defines it.",
            self.phrase(id)
        );
        Ok(Draft { depth: Some(2), ..self.draft(TaskType::Impact, id, prompt, facts) })
    }

    fn chain(&self, start: FunctionId, size: Size) -> Written {
        let name = |id: &FunctionId| &self.functions.all[*id].name;
        require(!self.functions.defined_elsewhere.contains(name(&start)), Unconfirmed)?;
        let chains = self.functions.chains(start, MOST_STEPS);
        // With a name twice in it, an answer could not show its order.
        let is_fit = |steps: &&Vec<FunctionId>| {
            steps.len() > 1 + size.least(2)
                && name(&steps[steps.len() - 1]).len() >= size.least(SHORTEST_END)
                && BTreeSet::from_iter(steps.iter().map(name)).len() == steps.len()
        };
        let sure = chains.iter().filter(|chain| chain.is_sure).map(|chain| &chain.functions);
        let Some(steps) = sure.filter(is_fit).min_by_key(|steps| self.rank(TaskType::Chain, steps[steps.len() - 1]))
        else {
            return Err(if chains.iter().any(|chain| is_fit(&&chain.functions)) { Ambiguous } else { Unsuitable });
        };
        let end = steps[steps.len() - 1];
        let facts = steps.iter().map(|id| Fact { optional: [start, end].contains(id), ..self.defined(*id) }).collect();
        let prompt = format!(
            "What is the shortest chain of calls from {} to {}?{CLOSURES} Give its functions in order, each with the \
             file that defines it.",
            self.phrase(start),
            self.phrase(end)
        );
        Ok(Draft { from: Some(self.subject(start)), ..self.draft(TaskType::Chain, end, prompt, facts) })
    }

    fn definition(&self, id: FunctionId, size: Size) -> Written {
        let function = &self.functions.all[id];
        let (file, line) = function.definitions[0];
        let has_code = self.functions.files[file].source.definitions(&function.name).any(|(_, it)| it.first == line);
        require(has_code && function.name.len() >= size.least(SHORTEST_END), Unsuitable)?;
        // The path would be half of the answer.
        require(!self.needs_path(id), Ambiguous)?;
        require(!self.functions.unaccounted.contains(&function.name), Unconfirmed)?;
        let prompt = format!(
            "Where is {} defined? {LEAVE_OUT} Give the file:line on which its name stands above its code, and no mere \
             declaration.",
            self.phrase(id)
        );
        Ok(self.draft(TaskType::Definition, id, prompt, vec![Fact::place(Asks::Line, self.evidence(file, line))]))
    }

    fn needs_path(&self, id: FunctionId) -> bool {
        let function = &self.functions.all[id];
        let others = self.functions.named(&function.name).iter().filter(|other| **other != id);
        function.owner.is_none() && others.map(|other| &self.functions.all[*other]).any(|it| !it.definitions.is_empty())
    }

    /// With no more of its place than makes it the only one.
    fn phrase(&self, id: FunctionId) -> String {
        let (function, source) = (&self.functions.all[id], self.source(id));
        let name = [&function.outer[..], &[function.qualified()]].concat().join(".");
        let name = if source.language == "C/C++" { name.replace('.', "::") } else { name };
        if self.needs_path(id) { format!("the function `{name}` in {}", source.path) } else { format!("`{name}`") }
    }

    fn subject(&self, id: FunctionId) -> String {
        let name = self.functions.all[id].qualified();
        if self.needs_path(id) { format!("{}:{name}", self.source(id).path) } else { name }
    }

    fn call(&self, caller: FunctionId, call: &Use, asks: Asks) -> Fact {
        Fact::symbol(self.functions.all[caller].qualified(), asks, self.evidence(call.file, call.line))
    }

    /// The header that declares it is as right, since that is where many tools lead.
    fn defined(&self, id: FunctionId) -> Fact {
        let function = &self.functions.all[id];
        let mut places = function.definitions.iter().chain(&function.declarations).map(|it| self.evidence(it.0, it.1));
        let own = places.next().expect("it is nameable");
        Fact { also: places.collect(), ..Fact::symbol(function.qualified(), Asks::File, own) }
    }

    fn evidence(&self, file: usize, line: u32) -> Evidence {
        let source = &self.functions.files[file].source;
        Evidence::of_line(&source.path, line, &source.text[source.span(line, line)])
    }

    fn draft(&self, question_type: TaskType, id: FunctionId, prompt: String, facts: Vec<Fact>) -> Draft {
        let key = Key::Facts { facts, checked: Checked::CompilerIndex };
        Draft {
            id: String::new(),
            question_type,
            subject: Some(self.subject(id)),
            from: None,
            depth: None,
            prompt,
            key,
        }
    }
}
