//! What one file declares and computes, in the form to which both grammars are lowered.
//!
//! Types are expressions too. A local name is replaced by what it holds, so no scope within a body is stored.

mod declarations;
mod expressions;

use serde::{Deserialize, Serialize};

pub use declarations::*;
pub use expressions::*;

use super::conditions::{Condition, ConditionId};
use crate::source::{Arena, Id, Name, SiteId};

pub type ExprId = Id<Expr>;
pub type TypeId = Id<TypeDeclaration>;
pub type MemberId = Id<Member>;
pub type VariableId = Id<Variable>;
pub type LambdaId = Id<Lambda>;
pub type LevelId = Id<Level>;
pub type ContextId = Id<Context>;

/// The first expression of each file. It also stands where nothing is written.
pub const UNKNOWN: ExprId = Id::at(0);
/// The level of the file itself.
pub const TOP: LevelId = Id::at(0);

// The members that have no name of their own.
pub const CONSTRUCTOR: Name = Name::of("<new>");
pub const INDEXER: Name = Name::of("<index>");
pub const CONVERSION: Name = Name::of("<implicit>");
pub const INVOKE: Name = Name::of("Invoke");

#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    /// Each after its parts.
    pub exprs: Arena<Expr>,
    /// Each list follows its length.
    lists: Vec<ExprId>,
    /// Each after the one around it.
    pub types: Arena<TypeDeclaration>,
    pub members: Arena<Member>,
    pub variables: Arena<Variable>,
    pub lambdas: Arena<Lambda>,
    pub levels: Arena<Level>,
    pub imports: Vec<Import>,
    pub contexts: Arena<Context>,
    pub conditions: Arena<Condition>,
    /// What `#define` and `#undef` say.
    pub defines: Vec<(Name, bool)>,
    pub routes: Vec<Route>,
    /// The references that register a method for a route.
    pub handlers: Vec<(SiteId, Box<str>)>,
    /// The expression of each site.
    pub uses: Vec<ExprId>,
}

/// The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List(u32);

/// Where a name is written, as far as that decides what it means.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Context {
    pub ty: Option<TypeId>,
    pub level: LevelId,
    pub condition: ConditionId,
    /// The imports of one level do not see each other.
    pub is_import: bool,
}

/// The text that lies in one namespace, with imports of its own.
#[derive(Default, Serialize, Deserialize)]
pub struct Level {
    pub outer: Option<LevelId>,
    /// From the namespace of the outer level.
    pub path: Box<[Name]>,
}

#[derive(Serialize, Deserialize)]
pub struct Import {
    pub kind: ImportKind,
    pub target: ExprId,
    pub level: LevelId,
    pub condition: ConditionId,
    /// It holds in all files of the unit.
    pub is_global: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ImportKind {
    /// The target, under this name.
    As(Name),
    /// The target's static members of this name.
    Member(Name),
    All,
}

impl Facts {
    pub fn add_list(&mut self, items: &[ExprId]) -> List {
        if items.is_empty() {
            return List::default();
        }
        self.lists.push(Id::at(items.len()));
        self.lists.extend(items);
        List((self.lists.len() - items.len()) as u32)
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        match list.0 as usize {
            0 => &[],
            start => &self.lists[start..][..self.lists[start - 1].index()],
        }
    }

    pub fn members_named(&self, ty: TypeId, name: Name) -> impl Iterator<Item = MemberId> {
        let all = &self.types[ty].members;
        let rest = &all[all.partition_point(|&member| self.members[member].name < name)..];
        rest.iter().copied().take_while(move |&member| self.members[member].name == name)
    }

    pub fn shrink_to_fit(&mut self) {
        self.exprs.shrink_to_fit();
        self.lists.shrink_to_fit();
        self.types.shrink_to_fit();
        self.members.shrink_to_fit();
        self.lambdas.shrink_to_fit();
        self.imports.shrink_to_fit();
        self.uses.shrink_to_fit();
    }
}
