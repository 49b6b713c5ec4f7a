//! A tree-sitter tree, copied once into a flat list.
//!
//! Asking tree-sitter for a child, a field or a parent walks its tree again each time. Here each
//! is a few array reads, so a reader can look around freely. They are inlined, as other crates make most of the calls.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use super::Name;
use crate::abridged::Abridged;

/// Syntax nested deeper than this is cut off, which bounds every recursive walk over a tree.
pub const MAX_DEPTH: usize = 4096;

/// A tree-sitter grammar, with the names of its node kinds and fields at hand.
pub struct Grammar {
    pub language: tree_sitter::Language,
    kinds: Vec<Kind>,
    fields: Vec<String>,
    preparation: Preparation,
    /// The parts of a text that are passed over unread, in order.
    skipped: fn(&str) -> Vec<Range<usize>>,
    rewrite: Option<Rewrite>,
}

/// Changes every text before it is parsed, and moves no byte.
type Preparation = fn(&str) -> Cow<str>;

/// Turns syntax that is newer than a grammar into some that it knows, and moves no byte.
type Rewrite = fn(&Grammar, &str) -> String;

struct Kind {
    name: String,
    is_named: bool,
    is_comment: bool,
    /// A bracket, which fills no field.
    is_bracket: bool,
}

impl Grammar {
    pub fn new(language: impl Into<tree_sitter::Language>) -> Self {
        let language = language.into();
        let kinds = (0..language.node_kind_count() as u16)
            .map(|id| {
                let name = language.node_kind_for_id(id).unwrap_or_default().to_owned();
                let is_bracket = matches!(&*name, "(" | ")" | "[" | "]" | "{" | "}");
                let is_comment = name.ends_with("comment");
                Kind { is_named: language.node_kind_is_named(id), is_comment, is_bracket, name }
            })
            .collect();
        let fields = (0..=language.field_count() as u16)
            .map(|id| language.field_name_for_id(id).unwrap_or_default().to_owned())
            .collect();
        Self { language, kinds, fields, preparation: |text| text.into(), skipped: |_| Vec::new(), rewrite: None }
    }

    pub(crate) fn with_preparation(self, preparation: Preparation) -> Self {
        Self { preparation, ..self }
    }

    pub(crate) fn skipping(self, skipped: fn(&str) -> Vec<Range<usize>>) -> Self {
        Self { skipped, ..self }
    }

    pub(crate) fn with_rewrite(self, rewrite: Rewrite) -> Self {
        Self { rewrite: Some(rewrite), ..self }
    }

    /// Parses any text. What is not valid syntax becomes `ERROR` nodes; comments are dropped.
    pub fn parse<'t>(&'t self, source: &'t str) -> SyntaxTree<'t> {
        let gaps = (self.skipped)(source);
        let mut abridged = (!gaps.is_empty()).then(|| Abridged::new(source, &gaps));
        let mut parsed = self.parse_as_written(&(self.preparation)(abridged.as_ref().map_or(source, |it| &it.text)));
        if let Some(rewrite) = self.rewrite.filter(|_| parsed.root_node().has_error()) {
            // The nodes keep the text of `source`.
            (parsed, abridged) = (self.parse_as_written(&rewrite(self, source)), None);
        }
        let mut tree = SyntaxTree {
            grammar: self,
            source,
            slots: Vec::with_capacity(parsed.root_node().descendant_count()),
            has_errors: parsed.root_node().has_error(),
            is_cut: false,
        };
        tree.copy(parsed.walk());
        if let Some(abridged) = abridged {
            abridged.restore(tree.slots.iter_mut().map(|slot| (&mut slot.start, &mut slot.end)));
        }
        tree
    }

    pub(crate) fn accepts(&self, source: &str) -> bool {
        !self.parse_as_written(source).root_node().has_error()
    }

    fn parse_as_written(&self, source: &str) -> tree_sitter::Tree {
        thread_local!(static PARSER: RefCell<tree_sitter::Parser> = RefCell::default());
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.language).expect("the grammars are built with gvg");

            parser.parse(source, None).expect("parsing has no time-out")
        })
    }

    /// `None` for `ERROR`, whose id lies outside the grammar's table.
    #[inline]
    fn kind(&self, id: u16) -> Option<&Kind> {
        self.kinds.get(usize::from(id))
    }
}

pub struct SyntaxTree<'t> {
    grammar: &'t Grammar,
    source: &'t str,
    /// In document order, each node before its descendants.
    slots: Vec<Slot>,
    pub has_errors: bool,
    /// Some syntax lay deeper than [`MAX_DEPTH`].
    pub is_cut: bool,
}

struct Slot {
    kind: u16,
    field: u16,
    parent: u32,
    /// The first slot after this node's descendants.
    next: u32,
    start: u32,
    end: u32,
    line: u32,
}

impl SyntaxTree<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, at: 0 }
    }

    /// Puts each line where `lines` says, if it says anything.
    pub(crate) fn move_lines(&mut self, lines: &[u32]) {
        let Some(&last) = lines.last() else { return };
        for slot in &mut self.slots {
            slot.line = lines.get(slot.line as usize - 1).copied().unwrap_or(last);
        }
    }

    /// A step of the cursor is dear, even one that fails. So the children are counted, and no such step is tried.
    fn copy(&mut self, mut cursor: tree_sitter::TreeCursor) {
        // The nodes around the cursor, each with the number of its children that are still to come.
        let mut open: Vec<(u32, usize)> = Vec::new();
        loop {
            let node = cursor.node();
            let id = node.kind_id();
            let kind = self.grammar.kind(id);
            if !kind.is_some_and(|kind| kind.is_comment) {
                let at = self.slots.len() as u32;
                let field = if kind.is_some_and(|kind| kind.is_bracket) { None } else { cursor.field_id() };
                self.slots.push(Slot {
                    kind: id,
                    field: field.map_or(0, u16::from),
                    parent: open.last().map_or(0, |&(parent, _)| parent),
                    next: at + 1,
                    start: node.start_byte() as u32,
                    end: node.end_byte() as u32,
                    line: node.start_position().row as u32 + 1,
                });
                let children = node.child_count() as usize;
                if open.len() == MAX_DEPTH {
                    self.is_cut |= children > 0;
                } else if children > 0 && cursor.goto_first_child() {
                    open.push((at, children - 1));
                    continue;
                }
            }
            loop {
                let Some((parent, to_come)) = open.last_mut() else { return };
                if *to_come > 0 && cursor.goto_next_sibling() {
                    *to_come -= 1;
                    break;
                }
                self.slots[*parent as usize].next = self.slots.len() as u32;
                open.pop();
                cursor.goto_parent();
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t SyntaxTree<'t>,
    at: u32,
}

impl<'t> Node<'t> {
    #[inline]
    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.at as usize]
    }

    /// The grammar's name for this node; for a keyword or punctuation, its text.
    #[inline]
    pub fn kind(self) -> &'t str {
        self.tree.grammar.kind(self.slot().kind).map_or("ERROR", |kind| &kind.name)
    }

    /// Not a keyword or punctuation.
    #[inline]
    pub fn is_named(self) -> bool {
        self.tree.grammar.kind(self.slot().kind).is_none_or(|kind| kind.is_named)
    }

    /// The field that this node fills in its parent, or the empty string.
    #[inline]
    pub fn field_name(self) -> &'t str {
        &self.tree.grammar.fields[usize::from(self.slot().field)]
    }

    #[inline]
    pub fn text(self) -> &'t str {
        self.tree.source.get(self.start() as usize..self.end() as usize).unwrap_or_default()
    }

    /// The text of the whole file.
    pub fn source(self) -> &'t str {
        self.tree.source
    }

    #[inline]
    pub fn name(self) -> Name {
        Name::new(self.text())
    }

    /// The offset of the first byte.
    #[inline]
    pub fn start(self) -> u32 {
        self.slot().start
    }

    /// The offset after the last byte.
    #[inline]
    pub fn end(self) -> u32 {
        self.slot().end
    }

    #[inline]
    pub fn line(self) -> u32 {
        self.slot().line
    }

    pub fn last_line(self) -> u32 {
        let last = Node { at: self.slot().next - 1, ..self };
        last.line() + last.text().trim_end().matches('\n').count() as u32
    }

    /// Whether any part of this node's tree is not valid syntax.
    pub fn is_in_broken_tree(self) -> bool {
        self.tree.has_errors
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.at != 0).then(|| Node { at: self.slot().parent, ..self })
    }

    /// From the parent outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// All children, keywords and punctuation included.
    #[inline]
    pub fn tokens(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.slot().next;
        let within = move |at: u32| (at < end).then_some(Node { at, ..self });
        std::iter::successors(within(self.at + 1), move |child| within(child.slot().next))
    }

    /// The named children.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(|child| child.is_named())
    }

    /// The first child that fills `field`.
    #[inline]
    pub fn field(self, field: &str) -> Option<Self> {
        self.fields(field).next()
    }

    #[inline]
    pub fn fields(self, field: &str) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(move |child| child.field_name() == field)
    }

    /// The first child of `kind`, which may be a keyword or punctuation.
    #[inline]
    pub fn child(self, kind: &str) -> Option<Self> {
        self.tokens().find(|child| child.kind() == kind)
    }

    /// Every node below this one, in document order.
    #[inline]
    pub fn descendants(self) -> impl Iterator<Item = Self> + Clone {
        (self.at + 1..self.slot().next).map(move |at| Node { at, ..self })
    }
}

impl PartialEq for Node<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}
