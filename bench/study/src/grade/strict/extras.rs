//! Items that an answer adds to the key's: a caller too many, or a second line for good measure.
//!
//! A name counts only where it is put forward as an answer: at the head of an item, in a row with right names, or as
//! a party to a call. Elsewhere it is explanation.

use std::fmt;

use gvg_session::{Kind, QuestionType, re};

use super::super::answer::{Location, Section, Statement, Symbol, Term, Token, excuses};
use super::{Reading, symbols_of};
use crate::{Asks, has_word};

pub(super) struct Extra {
    name: Option<String>,
    pub place: Option<String>,
}

/// Words that label or link an item's parts, and are never its name.
const FILLER: &[&str] = &[
    "a",
    "an",
    "the",
    "and",
    "or",
    "in",
    "at",
    "on",
    "of",
    "to",
    "by",
    "from",
    "via",
    "then",
    "also",
    "it",
    "is",
    "which",
    "function",
    "functions",
    "method",
    "methods",
    "class",
    "caller",
    "callers",
    "callee",
    "callees",
    "call",
    "calls",
    "called",
    "site",
    "sites",
    "name",
    "file",
    "files",
    "path",
    "line",
    "lines",
    "location",
    "level",
    "step",
    "direct",
    "directly",
    "indirect",
    "answer",
    "none",
    "possibly",
    "probably",
    "maybe",
    "perhaps",
    "async",
    "def",
    "fn",
    "func",
    "defined",
    "definition",
    "source",
    "value",
    "message",
    "code",
    "respectively",
    "etc",
    "too",
    "both",
    "twice",
    "once",
    "see",
    "here",
    "there",
    "so",
    "again",
    "only",
    "others",
    "more",
];

/// One statement, with what is known of its tokens.
struct Claims<'a> {
    reading: &'a Reading<'a>,
    statement: &'a Statement,
    tokens: &'a [Token],
    named: &'a [Vec<usize>],
}

impl Reading<'_> {
    pub(super) fn extras(&self) -> Vec<Extra> {
        let all = self.statements.iter().zip(&self.named);
        let all = Vec::from_iter(all.map(|(statement, named)| Claims {
            reading: self,
            statement,
            tokens: &statement.tokens,
            named,
        }));
        let known = Vec::from_iter(all.iter().enumerate().flat_map(|(number, claims)| {
            (0..claims.tokens.len()).filter(|&at| claims.is_known(at)).map(move |at| (number, at))
        }));
        let start = known.iter().find(|&&(number, at)| all[number].is_start(at)).or(known.first());
        // What comes before a chain's start or after its end is no wrong step.
        let is_on_the_way = |place: (usize, usize)| {
            self.question.question_type != QuestionType::Chain
                || start.is_some_and(|start| *start < place) && known.last().is_some_and(|last| place < *last)
        };
        let mut extras = Vec::<Extra>::new();
        let mut is_about_calls = false;
        for (number, claims) in all.iter().enumerate().filter(|(_, it)| it.statement.section < Section::Aside) {
            // Who calls the function is background to an exact question.
            if claims.statement.opens {
                is_about_calls =
                    claims.tokens.iter().any(|token| token.is_any(&["called", "calls", "callers", "call"]));
            }
            if is_about_calls && self.question.kind() == Kind::Exact {
                continue;
            }
            let mut wrong = [claims.wrong_names(), claims.wrong_places()].concat();
            wrong.retain(|&at| is_on_the_way((number, at)) && !claims.is_excused(at));
            for extra in wrong.into_iter().map(|at| claims.extra(at)) {
                match extras.last_mut() {
                    // A name, with its place on the next line.
                    Some(last) if last.place.is_none() && extra.name.is_none() => last.place = extra.place,
                    _ => extras.push(extra),
                }
            }
        }
        extras
    }
}

impl Claims<'_> {
    fn question_type(&self) -> QuestionType {
        self.reading.question.question_type
    }

    fn wrong_names(&self) -> Vec<usize> {
        let is_structural = self.question_type().kind() == Kind::Structural;
        let is_asked = is_structural || matches!(self.question_type(), QuestionType::Env | QuestionType::Error);
        if !is_asked || !self.reading.facts.iter().any(|fact| fact.is_symbol()) {
            return Vec::new();
        }
        let names = Vec::from_iter((0..self.tokens.len()).filter(|&at| self.is_known(at) || self.is_stranger(at)));
        let mut wrong = Vec::new();
        for row in names.chunk_by(|&a, &b| self.are_in_a_row(a, b)) {
            let is_put_forward = |&at: &usize| match is_structural {
                _ if !self.named[at].is_empty() => true,
                true => self.is_stranger(at) && (self.heads_an_item(at) || self.is_party_to_a_call(at)),
                false => self.is_stranger(at) && self.heads_an_item(at) && self.is_bare() && self.has_line(at),
            };
            if row.iter().any(is_put_forward) {
                wrong.extend(row.iter().filter(|&&at| self.is_stranger(at)));
            }
        }
        wrong
    }

    /// Places that are in a row with a right one, or that make up an item of their own.
    fn wrong_places(&self) -> Vec<usize> {
        use QuestionType::{Callees, Callers, Chain, Config, Definition, Env, Error, Impact};
        let facts = self.reading.facts;
        let asks = facts.iter().filter(|fact| !fact.optional).map(|fact| fact.asks).max().unwrap_or(Asks::NoPlace);
        let question_type = self.question_type();
        if asks == Asks::NoPlace
            || !matches!(question_type, Callers | Callees | Impact | Config | Env | Error | Definition)
        {
            return Vec::new();
        }
        let is_right = |given: &Location| {
            let asks = |asks: Asks| if given.lines.is_some() { asks } else { Asks::File };
            facts.iter().any(|fact| fact.places().any(|place| given.shows(place, asks(fact.asks))))
        };
        let places = Vec::from_iter(self.statement.locations().filter(|(at, _)| !self.tokens[*at].quoted));
        let mut wrong = Vec::new();
        if !matches!(question_type, Callees | Chain) {
            let is_joint = |token: &Token| token.is_any(&[",", "and", "or", "&", "also", "at", "in", "on", "possibly"]);
            let are_in_a_row = |a: &(usize, &Location), b: &(usize, &Location)| {
                let gap = &self.tokens[a.0 + 1..b.0];
                a.1.lines.is_some() == b.1.lines.is_some()
                    && gap.iter().all(is_joint)
                    && gap.iter().any(|token| token.is_any(&[",", "and", "or", "&"]))
            };
            for row in places.chunk_by(are_in_a_row).filter(|row| row.iter().any(|(_, given)| is_right(given))) {
                wrong.extend(row.iter().filter(|(_, given)| !is_right(given)).map(|(at, _)| *at));
            }
        }
        let is_label = |token: &Token| token.is_any(&["defined", "definition", "def"]) && question_type != Definition;
        let is_about_subject = (0..self.tokens.len()).any(|at| self.is_subject(at)) && self.named.concat().is_empty();
        let is_item = self.is_bare()
            && question_type != Config
            && !self.statement.opens
            && !self
                .tokens
                .iter()
                .any(|token| is_label(token) || question_type == Callees && token.is_any(&["called"]))
            && (!is_about_subject || question_type == Definition)
            && !(0..self.tokens.len())
                .any(|at| self.is_stranger(at) && self.reading.facts.iter().any(|it| it.is_symbol()));
        if is_item && !places.iter().any(|(_, given)| is_right(given)) {
            wrong.extend(places.first().map(|(at, _)| *at));
        }
        wrong
    }

    fn is_known(&self, at: usize) -> bool {
        !self.named[at].is_empty() || self.is_subject(at)
    }

    fn is_start(&self, at: usize) -> bool {
        let start = self.reading.question.topic.as_ref().and_then(|topic| topic.from.as_deref());
        start.zip(self.tokens[at].symbol()).is_some_and(|(start, given)| given.has_name_of(&Symbol::parse(start)))
    }

    fn is_subject(&self, at: usize) -> bool {
        let (token, question) = (&self.tokens[at], self.reading.question);
        let Some(given) = token.symbol().filter(|_| !token.is_any(FILLER)) else { return false };
        let ends = question.topic.iter().flat_map(|topic| std::iter::once(&topic.subject).chain(&topic.from));
        match ends.map(|end| Symbol::parse(end)).find(|end| given.has_name_of(end)) {
            Some(_) => true,
            None => matches!(token.term, Term::Code(_)) && has_word(&question.prompt, given.name()),
        }
    }

    /// A name that neither the key nor the question knows.
    fn is_stranger(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        let Some(given) = token.symbol().filter(|_| !token.quoted && !self.is_known(at)) else { return false };
        let is_in_call = token.depth > 0 && !self.is_in_list_in_parentheses(at);
        let holds_a_fact = self.reading.facts.iter().any(|fact| {
            symbols_of(fact).iter().any(|symbol| symbol.owner() == Some(given.name()))
                || fact.evidence.path.split(['/', '.']).any(|step| step == given.name()) && !self.has_line(at)
        });
        if is_in_call || holds_a_fact || token.is_any(FILLER) {
            return false;
        }
        match token.term {
            // A class may head the list of its methods.
            Term::Code(_) => {
                let is_type = given.owner().is_none() && given.name().starts_with(char::is_uppercase);
                !(is_type && self.statement.opens && !self.has_line(at) && self.is_type_heading(at))
            }
            _ => !self.reading.marks_names && self.stands_as_a_name(at),
        }
    }

    /// Whether a word that could be English stands where only a name would.
    fn stands_as_a_name(&self, at: usize) -> bool {
        let (before, after) = (self.tokens[..at].last(), self.tokens.get(at + 1));
        let is_led =
            before.is_none_or(|it| !it.is_word() || it.is_any(FILLER) && !it.is_any(&["a", "an", "the", "is"]));
        let is_closed = after.is_none_or(|it| match it.term {
            Term::Mark => it.spaced || !it.is_any(&["-", "'", "/"]),
            _ => it.location().is_some() || it.is_any(&["and", "or", "in", "at", "on", "calls"]),
        });
        let has_own_place = self.place_of(at).is_some();
        let is_label =
            after.is_some_and(|it| it.is_any(&[":"])) || self.tokens[at].text.starts_with(char::is_uppercase);
        let is_alike = match is_label {
            true => self.has_line(at) && self.named.concat().is_empty() && !self.gives_a_right_place(),
            false => {
                has_own_place || self.statement.locations().all(|(it, _)| (0..it).all(|it| self.named[it].is_empty()))
            }
        };
        is_led && is_closed && is_alike && !self.statement.opens
    }

    fn is_type_heading(&self, at: usize) -> bool {
        self.question_type() != QuestionType::Impact || self.tokens[at + 1..].iter().all(|it| it.location().is_none())
    }

    /// "three callers (a, b and c)"
    fn is_in_list_in_parentheses(&self, at: usize) -> bool {
        let depth = self.tokens[at].depth;
        let start = (0..at).rev().take_while(|&it| self.tokens[it].depth >= depth).last().unwrap_or(at);
        self.tokens[start].spaced && self.named.get(start + 1).is_some_and(|facts| !facts.is_empty())
    }

    fn gives_a_right_place(&self) -> bool {
        let places = || self.reading.facts.iter().flat_map(|fact| fact.places());
        self.statement.locations().any(|(_, given)| places().any(|place| given.shows(place, Asks::Line)))
    }

    /// Only joints, places and remarks in parentheses stand between the names at `a` and `b`.
    fn are_in_a_row(&self, a: usize, b: usize) -> bool {
        let depth = self.tokens[a].depth;
        let gap = Vec::from_iter(self.tokens[a + 1..b].iter().filter(|token| token.depth <= depth));
        let follows_calls = matches!(self.question_type(), QuestionType::Chain | QuestionType::Impact);
        let is_joint = |token: &&Token| {
            token.is_any(&[",", "and", "or", "&"]) || follows_calls && token.is_any(&["→", "←", ">", "then"])
        };
        let is_padding = |token: &&Token| {
            token.location().is_some()
                || token.is_any(&["in", "at", "on", "of", "by", "from", "also", "possibly", "\"", "'"])
        };
        depth == self.tokens[b].depth && gap.iter().any(is_joint) && gap.iter().all(|it| is_joint(it) || is_padding(it))
    }

    fn heads_an_item(&self, at: usize) -> bool {
        let is_lead = |it: usize| {
            let token = &self.tokens[it];
            token.symbol().is_none() || token.depth > 0 || token.is_any(FILLER) || self.is_subject(it)
        };
        // "Callers of `a`: `b`" and, in a table of levels, "`a` | `b`".
        let start = (0..at).rev().find(|&it| self.tokens[it].is_any(&[":", "|"]) && self.tokens[it].depth == 0);
        let is_label = |end: usize| {
            self.question_type() == QuestionType::Impact && (0..end).all(|it| is_lead(it) || self.is_known(it))
                || self.tokens[..end].iter().any(|token| token.is_any(&["callers", "callees", "functions"]))
        };
        let start = start.filter(|&start| is_label(start)).unwrap_or(0);
        let is_sentence = self.next_words(at).first().is_some_and(|word| word.is_any(&["is", "are", "was", "has"]));
        let is_object = self.question_type() != QuestionType::Callees
            && self.tokens[start..at].iter().any(|token| token.is_any(&["calls", "via", "call"]));
        (start..at).all(is_lead) && !is_sentence && !is_object && (self.statement.listed || start > 0 || self.is_bare())
    }

    fn is_party_to_a_call(&self, at: usize) -> bool {
        let is_adverb =
            |token: &&Token| token.is_any(&["also", "directly", "the", "function", "method", "then", "turn"]);
        let mut before = (0..at).rev().filter(|&it| !is_adverb(&&self.tokens[it]) && self.tokens[it].depth == 0);
        let (last, earlier) = (before.next(), before.next());
        let is = |at: Option<usize>, words: &[&str]| at.is_some_and(|at| self.tokens[at].is_any(words));
        if self.question_type() == QuestionType::Callees {
            return is(last, &["calls", "invokes"]) && (0..at).all(|it| self.named[it].is_empty());
        }
        let after = self.next_words(at);
        let mut after =
            after.iter().skip_while(|it| is_adverb(it) || it.is_any(&["which", "in", "is", "a", "another"]));
        let calls = after.next().is_some_and(|verb| verb.is_any(&["calls", "call", "invokes", "caller", "does"]));
        let is_called_by = is(last, &["by", "from", "in"]) && is(earlier, &["called", "invoked"])
            || is(last, &["is", "are"]) && is(earlier, &["caller", "callers"]);
        // Who calls a caller is beside the point, unless the question is about impact.
        let is_about_a_caller = self.question_type() == QuestionType::Callers
            && match calls {
                true => after.next().is_some_and(|it| self.is_named(it)),
                false => (0..at).any(|it| !self.named[it].is_empty()),
            };
        (calls || is_called_by) && !is_about_a_caller
    }

    fn is_named(&self, token: &Token) -> bool {
        self.tokens.iter().zip(self.named).any(|(it, facts)| std::ptr::eq(it, token) && !facts.is_empty())
    }

    /// What follows a name, without its place and its remarks.
    fn next_words(&self, at: usize) -> Vec<&Token> {
        let is_word = |token: &&Token| token.depth <= self.tokens[at].depth && token.symbol().is_some();
        self.tokens[at + 1..].iter().filter(is_word).skip_while(|it| it.is_any(&["in", "at", "on"])).take(6).collect()
    }

    /// The statement is an item and no sentence: it has one name at most, and otherwise only places and labels.
    fn is_bare(&self) -> bool {
        let is_wordy = |&at: &usize| {
            let token = &self.tokens[at];
            token.is_word() && token.depth == 0 && !self.is_known(at) && !token.is_any(FILLER)
        };
        let has_verb =
            self.tokens.iter().any(|token| token.depth == 0 && token.is_any(&["is", "it", "calls", "called"]));
        let mut words = (0..self.tokens.len()).filter(is_wordy);
        let is_first_name = |at: usize| self.tokens[..at].iter().all(|it| it.symbol().is_none() || it.is_any(FILLER));
        !has_verb && words.all(|at| is_first_name(at) && self.reading.facts.iter().any(|fact| fact.is_symbol()))
    }

    /// The place that goes with the name `at`.
    fn place_of(&self, at: usize) -> Option<&Location> {
        let is_other_name = |it: usize| !self.named[it].is_empty() && self.tokens[it].depth == 0;
        let near = |side: &mut dyn Iterator<Item = usize>| {
            let side = side.take_while(|&it| !is_other_name(it));
            side.filter_map(|it| self.tokens[it].location()).take(2).min_by_key(|place| place.lines.is_none())
        };
        near(&mut (at + 1..self.tokens.len()))
            .or_else(|| near(&mut (0..at).rev()).filter(|_| !(0..at).any(is_other_name)))
    }

    fn has_line(&self, at: usize) -> bool {
        self.place_of(at).is_some_and(|place| place.lines.is_some())
    }

    fn is_excused(&self, at: usize) -> bool {
        let is_bound = |it: &usize| {
            self.tokens[*it].depth == 0 && (!self.named[*it].is_empty() || self.tokens[*it].is_any(&["but"]))
        };
        let is_remark_on_other = |it: &usize| self.tokens[*it].depth > self.tokens[at].depth;
        let start =
            (0..at).rev().find(is_bound).map_or(0, |it| (it + 1..at).find(|it| !is_remark_on_other(it)).unwrap_or(at));
        let end = (at + 1..self.tokens.len()).find(|&it| is_bound(&it) && !self.tokens[it].is_any(&["but"]));
        let extra = self.extra(at).to_string();
        let is_test = re!(r"(?i)(?:\b|_)(?:tests?|spec)(?:\b|_)|\bTest[A-Z]").is_match(&extra);
        let is_full = self.tokens[at].symbol().is_some() && self.has_line(at);
        // "a, b and c, but not d" says nothing against c.
        let is_turn = |&it: &usize| self.tokens[it].is_any(&["but"]) && (0..at).any(|it| !self.named[it].is_empty());
        let end = (at + 1..end.unwrap_or(self.tokens.len())).find(is_turn).or(end).unwrap_or(self.tokens.len());
        let is_in_passing = !self.statement.listed && !self.is_bare() && self.named.concat().is_empty();
        is_test && (self.statement.section == Section::AboutTests || is_in_passing)
            || excuses(&self.tokens[start..end], is_full, is_test)
    }

    fn extra(&self, at: usize) -> Extra {
        match self.tokens[at].location() {
            Some(place) => Extra { name: None, place: Some(place.to_string()) },
            None => {
                Extra { name: Some(self.tokens[at].text.clone()), place: self.place_of(at).map(Location::to_string) }
            }
        }
    }
}

impl fmt::Display for Extra {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter([&self.name, &self.place].into_iter().flatten().cloned()).join(" at "))
    }
}
