//! A chain of calls, sought from both ends.
//!
//! Going up from the end takes one search a level, while going down from the start takes whole bodies. So the script
//! reads the start's body and goes up until it meets a name from it. It goes down only where callers are too many.

use std::collections::BTreeMap;

use futures::StreamExt;
use futures::future::join_all;
use futures::stream::select_all;

use super::Search;
use super::callers::calls_of;
use crate::source::Definition;
use crate::subject::Subject;

const MOST_STEPS: usize = 20;
/// Following all that one body calls costs about as much as finding the callers of so many functions.
const BODY_IN_SEARCHES: usize = 8;
/// No more functions than this are followed in one step.
const WIDEST: usize = 40;

struct Side {
    /// Each function that has been reached, with the next one towards the end that it was reached from.
    links: BTreeMap<Definition, Option<Definition>>,
    frontier: Vec<Definition>,
}

impl Side {
    fn new(ends: Vec<Definition>) -> Self {
        Self { links: ends.iter().map(|end| (end.clone(), None)).collect(), frontier: ends }
    }

    fn take_frontier(&mut self) -> Vec<Definition> {
        std::mem::take(&mut self.frontier).into_iter().take(WIDEST).collect()
    }

    /// Whether the function is new.
    fn add(&mut self, function: &Definition, known: &Definition) -> bool {
        let is_new = !self.links.contains_key(function);
        if is_new {
            self.links.insert(function.clone(), Some(known.clone()));
            self.frontier.push(function.clone());
        }
        is_new
    }

    /// From `function` to this side's end.
    fn trail<'a>(&'a self, function: &'a Definition) -> impl Iterator<Item = &'a Definition> {
        std::iter::successors(Some(function), |function| self.links[function].as_ref())
    }
}

impl Search<'_> {
    pub async fn answer_chain(&self, from: Subject<'_>, to: Subject<'_>) -> Vec<String> {
        let (starts, ends) = futures::join!(self.locate_with_body(from), self.locate_among_mentions(to));
        let (mut down, mut up) = (Side::new(starts), Side::new(ends));
        // Whether the bodies of the lowest functions on the way down are at hand.
        let mut has_bodies = true;
        for _ in 0..MOST_STEPS {
            if has_bodies {
                let mut goals = Vec::from_iter(up.links.keys());
                goals.sort_by_key(|goal| up.trail(goal).count());
                self.join(&mut down, &up, &goals).await;
            }
            let met = down.links.keys().filter(|function| up.links.contains_key(function));
            if let Some(middle) = met.min_by_key(|middle| down.trail(middle).count() + up.trail(middle).count()) {
                let mut chain = Vec::from_iter(down.trail(middle));
                chain.reverse();
                return chain.into_iter().chain(up.trail(middle).skip(1)).map(Definition::described).collect();
            }
            if down.frontier.is_empty() && up.frontier.is_empty() {
                break;
            }
            let can_go_down = (1..=WIDEST).contains(&down.frontier.len());
            if !can_go_down || !self.is_crowded(&up.frontier, down.frontier.len()).await {
                self.go_up(&mut up, &mut down, has_bodies).await;
            } else if std::mem::replace(&mut has_bodies, true) {
                self.go_down(&mut down).await;
                has_bodies = false;
            }
        }
        Vec::new()
    }

    /// Takes the way down on to the first of `goals` that one of its lowest functions calls, if the ways have not met.
    async fn join(&self, down: &mut Side, up: &Side, goals: &[&Definition]) -> bool {
        if down.links.keys().any(|function| up.links.contains_key(function)) {
            return true;
        }
        let pairs = goals.iter().flat_map(|goal| down.frontier.iter().take(WIDEST).map(move |caller| (*goal, caller)));
        let checks =
            pairs.map(|(goal, caller)| async move { self.calls(caller, goal).await.then(|| (goal, caller.clone())) });
        let found = join_all(Vec::from_iter(checks)).await.into_iter().flatten().next();
        found.is_some_and(|(goal, caller)| down.add(goal, &caller))
    }

    /// Whether a step up from `functions` leads nowhere, or would cost more than a step down from `bodies` functions.
    async fn is_crowded(&self, functions: &[Definition], bodies: usize) -> bool {
        if functions.is_empty() || functions.len() > BODY_IN_SEARCHES * bodies {
            return true;
        }
        let pages = join_all(functions.iter().take(WIDEST).map(|function| self.first_mentions(function))).await;
        let calls = functions.iter().zip(&pages).map(|(function, page)| calls_of(function.name(), &page.lines).len());
        pages.iter().any(|page| page.rest.is_some()) || calls.sum::<usize>() > 2 * BODY_IN_SEARCHES * bodies
    }

    async fn go_down(&self, down: &mut Side) {
        let frontier = down.take_frontier();
        let found = join_all(frontier.iter().map(|function| self.next_steps(function))).await;
        for (function, callees) in frontier.iter().zip(found) {
            for callee in callees.iter().filter(|callee| callee.holds_code()) {
                down.add(callee, function);
            }
        }
    }

    /// Takes callers as they become known, and stops at the first that closes the chain.
    async fn go_up(&self, up: &mut Side, down: &mut Side, has_bodies: bool) {
        let frontier = up.take_frontier();
        let searches = frontier.iter().map(|callee| self.callers(callee).map(move |caller| (callee, caller)).boxed());
        let mut found = select_all(Vec::from_iter(searches));
        while let Some((callee, caller)) = found.next().await {
            let new = Vec::from_iter(caller.functions().filter(|function| up.add(function, callee)));
            if self.join(down, up, if has_bodies { &new } else { &[] }).await {
                return;
            }
        }
    }
}
