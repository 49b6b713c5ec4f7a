//! Code inside macros, which the grammar leaves as tokens.
//!
//! Most arguments are chains such as `a.b(c)`, which are read straight from the tokens, whatever
//! syntax stands between them. Tokens that bind a name, spell a type or declare an item are parsed again.

use super::attributes::inside;
use super::items::is_item;
use super::{Extractor, is_capitalised, name_of};
use crate::languages::rust::GRAMMAR;
use crate::languages::rust::facts::{
    Condition, Expr, ExprId, ItemKind, List, PathId, Prefix, Type, UNKNOWN_EXPR, UNKNOWN_TYPE, UNNAMED,
};
use crate::source::{Id, Name, Node, SiteKind, SymbolKind};

/// Macros within macros are parsed again this often at most, which keeps the work linear.
const MAX_EXPANSIONS: u8 = 6;

impl Extractor {
    pub(super) fn macro_call(&mut self, node: Node) -> Option<ExprId> {
        let (path, tree) = (node.field("macro")?, node.child("token_tree")?);
        let name = path.field("name").unwrap_or(path);
        let path = self.path(path);
        Some(self.invocation(path, name, tree))
    }

    pub(super) fn macro_among_items(&mut self, node: Node) -> Option<()> {
        let (path, tree) = (node.field("macro")?, node.child("token_tree")?);
        let name = path.field("name").unwrap_or(path);
        if name.text() == "cfg_if" {
            self.cfg_if(tree);
            return Some(());
        }
        if self.declarations(name.text(), tree).is_some() {
            return Some(());
        }
        if self.here.is_test || self.outline.is_test {
            // Such a macro defines a test, as a rule under the name that it is given first.
            let given = match inside(tree)[..] {
                [given, comma, ..] if given.kind() == "identifier" && comma.kind() == "," => given,
                _ => name,
            };
            self.here.within = Some(self.add_symbol(SymbolKind::Function, given, node));
        }
        let code = self.macro_call(node)?;
        self.add_item(UNNAMED, ItemKind::Constant(UNKNOWN_TYPE, code));
        Some(())
    }

    /// The right side of a rule of `macro_rules!`.
    pub(super) fn template(&mut self, tree: Node) -> ExprId {
        let values = self.nested(|this| this.loose(&inside(tree)));
        self.sequence(values, UNKNOWN_EXPR)
    }

    /// Takes a macro's arguments for the items that they spell, if they do.
    fn declarations(&mut self, name: &str, tree: Node) -> Option<()> {
        let keyword = |token: Node| {
            matches!(
                token.text(),
                "fn" | "struct" | "enum" | "mod" | "use" | "impl" | "trait" | "static" | "const" | "type"
            )
        };
        if !tree.tokens().any(|token| token.kind() != "token_tree" && keyword(token)) {
            return None;
        }
        let text = match name {
            "lazy_static" => content(tree).replace("static ref ", "static "),
            _ => content(tree).to_owned(),
        };
        let first = self.facts.items.len();
        self.reparse(tree, &format!("{text}\n;"), |this, root| {
            root.children().any(|child| is_item(child) || child.kind() == "macro_invocation").then(|| this.items(root))
        })??;
        if name == "thread_local" {
            self.wrap_thread_locals(first);
        }
        Some(())
    }

    fn wrap_thread_locals(&mut self, first: usize) {
        for id in (first..self.facts.items.len()).map(Id::at) {
            if let ItemKind::Constant(ty, value) = self.facts.items[id].kind {
                let std = self.segment(Prefix::Extern, Name::of("std"), List::EMPTY);
                let arguments = self.facts.add_list(&[ty]);
                let key = self.segment(Prefix::Path(std), Name::of("LocalKey"), arguments);
                self.facts.items[id].kind = ItemKind::Constant(self.add_type(Type::Path(key)), value);
            }
        }
    }

    /// `if #[cfg(a)] { items } else { items }`
    fn cfg_if(&mut self, tree: Node) {
        let mut condition = None;
        for token in inside(tree) {
            if is_group(token, '[') {
                condition = token.child("token_tree").map(|predicate| self.condition(predicate));
            } else if is_group(token, '{') {
                self.nested(|this| {
                    condition.into_iter().for_each(|condition| this.require(condition));
                    this.declarations("", token);
                });
                if let Some(condition) = condition.take() {
                    let otherwise = self.facts.conditions.add(Condition::Not(condition));
                    self.require(otherwise);
                }
            }
        }
    }

    /// Reads `text`, which starts on the line of `tree`, if it is valid Rust.
    fn reparse<T>(&mut self, tree: Node, text: &str, read: impl FnOnce(&mut Self, Node) -> T) -> Option<T> {
        if self.here.expansions == MAX_EXPANSIONS {
            return None;
        }
        let parsed = GRAMMAR.parse(text);
        (!parsed.has_errors).then(|| {
            self.nested(|this| {
                this.here.line_offset += tree.line() - 1;
                this.here.expansions += 1;
                read(this, parsed.root())
            })
        })
    }

    /// The value of the one statement in `text`.
    fn reparse_expr(&mut self, tree: Node, text: &str) -> Option<ExprId> {
        self.reparse(tree, text, |this, root| root.children().next().map(|statement| this.expr(statement)))?
    }

    fn invocation(&mut self, path: PathId, name: Node, tree: Node) -> ExprId {
        let site = self.add_site(SiteKind::Call, name);
        let arguments = match name.text() {
            // These quote code and do not run it.
            "quote" | "quote_spanned" | "parse_quote" | "parse_quote_spanned" | "stringify" | "cfg" => Vec::new(),
            "matches" | "assert_matches" | "debug_assert_matches" => self.matches(tree),
            "thread_local" | "lazy_static" if self.declarations(name.text(), tree).is_some() => Vec::new(),
            _ => self.group(tree),
        };
        let arguments = self.facts.add_list(&arguments);
        self.add(Expr::Macro(path, arguments, site))
    }

    /// `matches!(value, pattern if guard)`
    fn matches(&mut self, tree: Node) -> Vec<ExprId> {
        let tokens = inside(tree);
        let Some(comma) = tokens.iter().position(|token| token.kind() == ",") else { return self.group(tree) };
        if tokens[comma..].iter().any(|token| token.kind() == "if") {
            let (value, arm) = content(tree).split_at((tokens[comma].start() - tree.start() - 1) as usize);
            let text = format!("match ({value}) {{{}\n=> ()}}", arm[1..].trim_end().trim_end_matches(','));
            if let Some(choice) = self.reparse_expr(tree, &text) {
                return vec![choice];
            }
        }
        self.nested(|this| this.loose(&tokens[..comma]))
    }

    /// The values between the brackets of `tree`.
    fn group(&mut self, tree: Node) -> Vec<ExprId> {
        let tokens = inside(tree);
        let binds = |token: &Node| matches!(token.kind(), "|" | "||" | "let" | "match" | "for" | "fn" | "use");
        let names_type = |pair: &[Node]| matches!([pair[0].kind(), pair[1].kind()], ["::", "<"] | [">" | ">>", "::"]);
        if (tokens.iter().any(binds) || tokens.windows(2).any(names_type))
            && !tokens.iter().any(|token| token.text().starts_with('$'))
        {
            let has = |kind: &str| tokens.iter().any(|token| token.kind() == kind);
            let parsed = if has(";") || (is_group(tree, '{') && !has(",")) {
                self.reparse_expr(tree, &format!("{{{}}}", content(tree))).map(|block| vec![block])
            } else {
                self.reparse(tree, &format!("f({});", content(tree)), |this, root| {
                    root.descendants().find(|node| node.kind() == "arguments").map(|list| this.operands(list))
                })
                .flatten()
            };
            if let Some(values) = parsed {
                return values;
            }
        }
        self.nested(|this| this.loose(&tokens))
    }

    /// One value for each stretch between commas.
    fn loose(&mut self, tokens: &[Node]) -> Vec<ExprId> {
        self.hide_bound_names(tokens);
        let stretches = tokens.split(|token| matches!(token.kind(), "," | ";")).filter(|stretch| !stretch.is_empty());
        stretches.map(|stretch| self.stretch(stretch)).collect()
    }

    /// In syntax that we cannot parse, a name that seems to be bound must not be taken for an outer one.
    fn hide_bound_names(&mut self, tokens: &[Node]) {
        for (at, &token) in tokens.iter().enumerate() {
            let kind_at = |at: usize| tokens.get(at).map_or("", |token| token.text());
            let (before, after) = (kind_at(at.wrapping_sub(1)), kind_at(at + 1));
            // `pattern = future => body` binds, while `key = value` does not.
            let heads_arm =
                || tokens[at..].iter().take_while(|next| next.kind() != ",").take(64).any(|next| next.kind() == "=>");
            let is_bound = matches!(before, "let" | "for")
                || (before == "mut" && kind_at(at.wrapping_sub(2)) == "let")
                || (token.kind() == "identifier"
                    && (before == "|" || after == "|")
                    && before != "."
                    && after != "."
                    && !after.starts_with('('))
                || after == "in"
                || (after == "=>"
                    && is_group(token, '(')
                    && tokens[at.saturating_sub(1)].kind() == "identifier"
                    && before.starts_with(char::is_uppercase))
                || (after == "=" && (is_group(token, '(') || heads_arm()));
            if is_bound {
                let names = std::iter::once(token).chain(token.descendants());
                names
                    .filter(|&name| name.kind() == "identifier" && !is_capitalised(name))
                    .for_each(|name| _ = self.bind_local(name));
            }
        }
    }

    fn stretch(&mut self, tokens: &[Node]) -> ExprId {
        let prefixes =
            tokens.iter().take_while(|token| matches!(token.kind(), "&" | "*" | "mutable_specifier")).count();
        let (mut chains, mut at) = (Vec::new(), prefixes);
        while at < tokens.len() {
            let start = at;
            let chain = self.chain(tokens, &mut at);
            if start == prefixes && at == tokens.len() {
                return self.prefixed(&tokens[..prefixes], chain);
            }
            chains.push(chain);
        }
        self.sequence(chains, UNKNOWN_EXPR)
    }

    fn prefixed(&mut self, prefixes: &[Node], value: ExprId) -> ExprId {
        match prefixes {
            [] => value,
            [rest @ .., _, last] if last.kind() == "mutable_specifier" => {
                let value = self.add(Expr::Unique(value));
                self.prefixed(rest, value)
            }
            [rest @ .., last] => {
                let value = self.add(if last.kind() == "*" { Expr::Deref(value) } else { Expr::Shared(value) });
                self.prefixed(rest, value)
            }
        }
    }

    /// Reads a value and the fields, calls and indexes after it. Takes at least one token.
    fn chain(&mut self, tokens: &[Node], at: &mut usize) -> ExprId {
        let mut value = self.head(tokens, at);
        loop {
            value = match tokens[*at..] {
                [dot, word, ..] if dot.kind() == "." && word.kind() == "await" => {
                    *at += 2;
                    self.add(Expr::Await(value))
                }
                [dot, name, ..] if dot.kind() == "." && (is_name(name) || name.kind() == "integer_literal") => {
                    *at = after_turbofish(tokens, *at + 2);
                    match tokens.get(*at).filter(|&&next| is_name(name) && is_group(next, '(')) {
                        Some(&arguments) => {
                            *at += 1;
                            let arguments = self.group(arguments);
                            self.method(value, name, List::EMPTY, arguments)
                        }
                        None => self.field(value, name),
                    }
                }
                [mark, ..] if mark.kind() == "?" => {
                    *at += 1;
                    self.add(Expr::Try(value))
                }
                [next, ..] if value != UNKNOWN_EXPR && (is_group(next, '(') || is_group(next, '[')) => {
                    *at += 1;
                    let arguments = self.group(next);
                    let expr = match arguments[..] {
                        [index]
                            if is_group(next, '[') && next.tokens().all(|token| !token.kind().starts_with("..")) =>
                        {
                            Expr::Index(value, index)
                        }
                        _ if is_group(next, '[') => {
                            let ends = self.facts.add_list(&arguments);
                            Expr::Index(value, self.add(Expr::Range(ends)))
                        }
                        _ => Expr::Call(value, self.facts.add_list(&arguments)),
                    };
                    self.add(expr)
                }
                _ => return value,
            };
        }
    }

    fn head(&mut self, tokens: &[Node], at: &mut usize) -> ExprId {
        let token = tokens[*at];
        let before = tokens[..*at].last().map_or("", |before| before.text());
        *at += 1;
        match token.kind() {
            "token_tree" if is_group(token, '[') && matches!(before, "#" | "!") => UNKNOWN_EXPR,
            "token_tree" | "token_repetition" => match self.group(token)[..] {
                [only] if is_group(token, '(') => only,
                ref values if is_group(token, '[') => {
                    let values = self.facts.add_list(values);
                    self.add(Expr::Array(values))
                }
                ref values => self.sequence(values.to_vec(), UNKNOWN_EXPR),
            },
            "string_literal" | "raw_string_literal" => self.text(token),
            _ if is_name(token) && !matches!(before, "fn" | "struct" | "$" | "'" | "#" | "@" | ".") => {
                self.path_in_tokens(tokens, at)
            }
            _ => UNKNOWN_EXPR,
        }
    }

    /// Reads the path whose first name is just before `at`.
    fn path_in_tokens(&mut self, tokens: &[Node], at: &mut usize) -> ExprId {
        let first = *at - 1;
        let mut prefix = match tokens[..first] {
            [.., before, colons]
                if colons.kind() == "::" && (before.text().starts_with('$') || before.kind().starts_with('>')) =>
            {
                Prefix::Qualified(UNKNOWN_TYPE, None)
            }
            [.., colons] if colons.kind() == "::" => Prefix::Root,
            _ => Prefix::None,
        };
        let mut name = tokens[first];
        loop {
            *at = after_turbofish(tokens, *at);
            let [colons, next, ..] = tokens[*at..] else { break };
            if colons.kind() != "::" || !is_name(next) {
                break;
            }
            prefix = Prefix::Path(self.segment(prefix, name_of(name), List::EMPTY));
            (name, *at) = (next, *at + 2);
        }
        let kind = match tokens[*at..] {
            [bang, tree, ..] if bang.kind() == "!" && tree.kind() == "token_tree" => {
                *at += 2;
                let path = self.segment(prefix, name_of(name), List::EMPTY);
                return self.invocation(path, name, tree);
            }
            // A pattern, a key or a struct literal.
            [group, next, ..]
                if is_group(group, '(') && is_capitalised(name) && matches!(next.kind(), "=>" | "=" | "|" | "if") =>
            {
                return UNKNOWN_EXPR;
            }
            [next, ..] if matches!(next.kind(), ":" | "=" | "::") => return UNKNOWN_EXPR,
            [next, ..] if is_group(next, '{') && is_capitalised(name) => return UNKNOWN_EXPR,
            [next, ..] if is_group(next, '(') => SiteKind::Call,
            _ => SiteKind::Reference,
        };
        if let Some(variable) = (prefix == Prefix::None).then(|| self.variable(name, kind)).flatten() {
            return variable;
        }
        let path = self.segment(prefix, name_of(name), List::EMPTY);
        match kind {
            // In an unknown syntax, a capitalised name may as well be a type or a pattern.
            SiteKind::Reference if is_capitalised(name) => self.add(Expr::Path(path, None)),
            _ => self.item_value(path, name, kind),
        }
    }
}

/// Whether a template is `match $value { Ok(inner) => inner, ... }`, or the like for `Some` or `Ready`.
pub fn unwraps(template: Node) -> bool {
    match inside(template)[..] {
        [block] if is_group(block, '{') => unwraps(block),
        [keyword, value, arms] if keyword.kind() == "match" && value.kind() == "metavariable" => {
            inside(arms).windows(5).any(|arm| {
                matches!(arm[0].text(), "Ok" | "Some" | "Ready")
                    && [arm[2].kind(), arm[3].text(), arm[4].kind()] == ["=>", content(arm[1]), ","]
            })
        }
        _ => false,
    }
}

fn content<'t>(tree: Node<'t>) -> &'t str {
    tree.text().get(1..tree.text().len().saturating_sub(1)).unwrap_or_default()
}

fn is_group(token: Node, opening: char) -> bool {
    token.kind() == "token_tree" && token.text().starts_with(opening)
}

fn is_name(token: Node) -> bool {
    match token.kind() {
        "identifier" => !matches!(token.text(), "in" | "else" | "move" | "dyn" | "ref" | "Fn" | "FnMut" | "FnOnce"),
        "metavariable" => token.text() == "$crate",
        kind => matches!(kind, "self" | "super" | "crate" | "primitive_type" | "default" | "union" | "gen"),
    }
}

/// The position after the `::<...>` at `at`, if there is one.
fn after_turbofish(tokens: &[Node], at: usize) -> usize {
    if !matches!(tokens[at..], [colons, open, ..] if colons.kind() == "::" && open.kind() == "<") {
        return at;
    }
    let mut depth = 0;
    let closes = tokens[at + 1..].iter().position(|token| {
        depth += match token.kind() {
            "<" => 1,
            ">" => -1,
            ">>" => -2,
            _ => 0,
        };
        depth <= 0
    });
    closes.map_or(tokens.len(), |closes| at + closes + 2)
}
