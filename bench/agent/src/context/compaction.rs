//! When a window is rewritten, and what goes first.

use std::ops::Range;

use gvg_session::{Compaction, Level, Policy};

use super::size::Part;
use super::window::Window;
use super::{memory, summary};

/// In hundredths of tokenEquiv: a token read from the cache, and what it costs more to write it again.
const READ: usize = 10;
const REWRITE: usize = 125 - READ;
/// A compaction aims at this percentage of the free room, so that the next one is some rounds away.
const LOW_WATER: usize = 60;

impl Window {
    pub(super) fn compact(&mut self, room: usize) {
        match self.context.policy {
            Policy::Full => return,
            Policy::Mask => {}
            Policy::Layered => self.cut_what_can_never_fit(room),
        }
        let cause = if self.total() > room {
            Compaction::Window
        } else if self.pays() {
            Compaction::Cost
        } else {
            return;
        };
        (self.compaction, self.surplus_sent) = (Some(cause), 0);
        for at in self.older() {
            self.lower(at..at + 1, self.level_by_age(at));
        }
        if self.context.policy == Policy::Mask { self.mask(room) } else { self.layer(room) }
    }

    /// Nobody knows how many calls are still to come. So this waits until reading the surplus has cost as much as
    /// rewriting the cache would: a short session never pays for a rewrite, and a long one only now and then.
    fn pays(&mut self) -> bool {
        let surplus = |at: usize| self.rounds[at].surplus(self.level_by_age(at), &self.shares);
        let (sections, shares) = (self.sections(), self.shares);
        let notes = sections.summary + sections.memory;
        // What would go, how long the notes might be afterwards, and the first round that would not stay cached.
        let (removed, new_notes, first) = match self.context.policy {
            Policy::Layered if sections.older > shares.older => {
                (sections.older, shares.summary + shares.memory, Some(self.folded))
            }
            Policy::Layered => (self.older().map(surplus).sum(), sections.summary + shares.memory, Some(self.folded)),
            _ => (self.older().map(surplus).sum(), 0, self.older().find(|at| surplus(*at) > 0)),
        };
        let spared = (removed + notes).saturating_sub(new_notes);
        let Some(first) = first.filter(|_| spared > 0) else { return false };
        let cached: usize = self.rounds[first..self.rounds.len() - 1].iter().map(|round| round.tokens()).sum();
        self.surplus_sent += spared;
        self.surplus_sent * READ >= (cached + notes).saturating_sub(spared) * REWRITE
    }

    fn level_by_age(&self, at: usize) -> Level {
        match self.context.policy {
            Policy::Layered if at + self.context.keep_rounds >= self.first_recent() => Level::Excerpt,
            Policy::Layered => Level::Summary,
            Policy::Full | Policy::Mask => Level::Stub,
        }
    }

    fn mask(&mut self, room: usize) {
        for at in self.recent_but_the_latest() {
            if self.total() > room {
                self.lower(at..at + 1, Level::Stub);
            }
        }
    }

    /// Low sections go first, then normal ones, then high ones, and each only if the request is still too long.
    fn layer(&mut self, room: usize) {
        let critical = self.sections().critical();
        let target = critical + room.saturating_sub(critical) / 100 * LOW_WATER;
        self.recollect();
        if self.total() > target {
            self.lower(self.older(), Level::Summary);
            self.recollect();
        }
        if self.total() > target || self.sections().older > self.shares.older {
            self.fold(self.first_recent());
        }
        if self.total() > room {
            self.map = self.shortened(&self.map, target);
        }
        for level in [Level::Excerpt, Level::Summary] {
            if self.total() > room {
                self.lower(self.recent_but_the_latest(), level);
                self.recollect();
            }
        }
        if self.total() > room {
            self.fold(self.rounds.len().saturating_sub(1));
        }
        let over = self.total().saturating_sub(room);
        if let Some(latest) = self.rounds[self.folded..].last_mut().filter(|_| over > 0) {
            latest.cut_to(latest.tokens().saturating_sub(over));
        }
        if self.total() > room {
            self.fold(self.rounds.len());
        }
        self.retrieved = self.shortened(&self.retrieved, room);
        self.memory = self.shortened(&self.memory, room);
        self.summary = self.shortened(&self.summary, room);
    }

    /// A round that would not fit even alone is cut before it is first sent. That breaks no cache, and it does not
    /// push all the others out in vain.
    fn cut_what_can_never_fit(&mut self, room: usize) {
        let sections = self.sections();
        let free = room.saturating_sub(sections.critical() + sections.memory + sections.summary + sections.retrieved);
        if let Some(latest) = self.rounds[self.folded..].last_mut().filter(|latest| latest.tokens() > free) {
            latest.cut_to(free / 3 * 2);
        }
    }

    fn lower(&mut self, rounds: Range<usize>, level: Level) {
        for round in &mut self.rounds[rounds] {
            round.lower(level, &self.shares, self.context.condenser.as_deref());
        }
    }

    fn fold(&mut self, until: usize) {
        if until > self.folded {
            self.lower(self.folded..until, Level::Folded);
            self.folded = until;
            self.summary =
                summary::by_rules(&self.rounds[..until], self.context.condenser.as_deref(), self.shares.summary);
            self.recollect();
        }
    }

    fn recollect(&mut self) {
        let condenser = self.context.condenser.as_deref();
        self.memory = memory::recollect(&self.rounds, &self.question.text, condenser, self.shares.memory);
    }

    /// What is left of `part` if the whole is to take `room` at most.
    fn shortened(&self, part: &Part, room: usize) -> Part {
        part.shortened(room.saturating_sub(self.total() - part.tokens))
    }

    fn older(&self) -> Range<usize> {
        self.folded..self.first_recent()
    }

    fn recent_but_the_latest(&self) -> Range<usize> {
        self.first_recent()..self.rounds.len().saturating_sub(1).max(self.first_recent())
    }
}
