//! What both languages do as they walk a file: they keep its scopes, and write its outline and its facts.

use rustc_hash::FxHashMap;

use super::conditions::{ALWAYS, Condition, ConditionId};
use super::facts::*;
use super::rules::Known;
use crate::source::{Id, Name, NameMap, Node, Outline, SiteId, SiteKind, Symbol, SymbolId, SymbolKind};

/// Each language has its own state `S`, and adds the methods that read its grammar.
pub struct Extractor<S> {
    pub outline: Outline,
    pub facts: Facts,
    pub place: Place,
    /// The file describes the standard library.
    pub is_library: bool,
    /// The offsets from which each condition holds.
    pub regions: Vec<(u32, ConditionId)>,
    pub state: S,
    /// What the open lambdas return, innermost last.
    results: Vec<ExprId>,
    locals: NameMap<ExprId>,
    /// Each binding of the open scopes, with the one that it hides.
    shadowed: Vec<(Name, Option<ExprId>)>,
    shared: FxHashMap<Expr, ExprId>,
    contexts: FxHashMap<Context, ContextId>,
}

/// Where the walk is.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub within: Option<SymbolId>,
    pub ty: Option<TypeId>,
    pub level: LevelId,
    pub is_import: bool,
    pub is_in_body: bool,
    /// The type of the function's result. `None` in a lambda.
    pub returns: Option<ExprId>,
}

/// The parameters of a method, and how their types are shown.
#[derive(Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    pub shown: Vec<String>,
    pub flags: Flags,
}

impl<S: Default> Extractor<S> {
    /// The library has no path.
    pub fn new(path: &str) -> Self {
        let mut facts = Facts::default();
        facts.exprs.add(Expr::Unknown);
        facts.levels.add(Level::default());
        facts.conditions.add(Condition::All(Vec::new()));
        let mut outline = Outline::default();
        outline.is_test = gvg_lang::is_test_file(path);
        Self {
            outline,
            facts,
            place: Place { returns: Some(UNKNOWN), ..Place::default() },
            is_library: path.is_empty(),
            regions: Vec::new(),
            results: Vec::new(),
            state: S::default(),
            locals: NameMap::default(),
            shadowed: Vec::new(),
            shared: FxHashMap::default(),
            contexts: FxHashMap::default(),
        }
    }

    pub fn finish(self) -> (Outline, Facts) {
        let Self { mut outline, mut facts, .. } = self;
        let Facts { types, members, .. } = &mut facts;
        for ty in (0..types.len()).map(Id::at) {
            let own = &mut types[ty].members;
            own.sort_by_key(|&member| members[member].name);
            own.shrink_to_fit();
            for namesakes in own.chunk_by(|&a, &b| members[a].name == members[b].name) {
                let methods = namesakes.iter().map(|&id| &members[id]).filter(|it| it.parameters.is_some());
                if methods.clone().nth(1).is_some() {
                    methods.filter_map(|it| it.symbol).for_each(|symbol| outline.symbols[symbol].is_overloaded = true);
                }
            }
        }
        facts.shrink_to_fit();
        (outline, facts)
    }

    pub fn add(&mut self, expr: Expr) -> ExprId {
        self.facts.exprs.add(expr)
    }

    /// For an expression whose meaning does not depend on what is expected of it, and so is stored once.
    pub fn share(&mut self, expr: Expr) -> ExprId {
        *self.shared.entry(expr).or_insert_with(|| self.facts.exprs.add(expr))
    }

    pub fn list(&mut self, items: &[ExprId]) -> List {
        self.facts.add_list(items)
    }

    pub fn value_of(&mut self, ty: ExprId) -> ExprId {
        self.share(Expr::Value(ty))
    }

    pub fn literal(&mut self, known: Known) -> ExprId {
        let ty = self.share(Expr::Known(known));
        self.value_of(ty)
    }

    pub fn generic(&mut self, known: Known, arguments: &[ExprId]) -> ExprId {
        let (ty, arguments) = (self.share(Expr::Known(known)), self.list(arguments));
        self.add(Expr::Generic(ty, arguments))
    }

    pub fn own_type(&mut self) -> ExprId {
        self.place.ty.map_or(UNKNOWN, |ty| self.share(Expr::Declared(ty)))
    }

    pub fn either(&mut self, branches: &[ExprId]) -> ExprId {
        let branches = self.list(branches);
        self.add(Expr::Either(branches))
    }

    pub fn condition(&self, node: Node) -> ConditionId {
        let passed = self.regions.partition_point(|&(start, _)| start <= node.start());
        self.regions[..passed].last().map_or(ALWAYS, |&(_, condition)| condition)
    }

    fn surroundings(&self, node: Node) -> Context {
        let Place { ty, level, is_import, .. } = self.place;
        Context { ty, level, is_import, condition: self.condition(node) }
    }

    pub fn context(&mut self, node: Node) -> ContextId {
        let context = self.surroundings(node);
        *self.contexts.entry(context).or_insert_with(|| self.facts.contexts.add(context))
    }

    /// `name` as it is looked up at `node`, whatever local has that name.
    pub fn name_at(&mut self, node: Node, name: Name, arity: u8, role: Role) -> Expr {
        Expr::Name { name, arity, role, context: self.context(node) }
    }

    pub fn select(&mut self, of: ExprId, name: Name) -> ExprId {
        self.add(Expr::Select { of, name, arity: 0, role: Role::Any })
    }

    /// A type's simple name, or its name within `of`.
    pub fn type_name(&mut self, of: Option<ExprId>, node: Node, arity: u8) -> ExprId {
        let (name, role) = (node.name(), Role::Type);
        let local = self.local(name).filter(|_| of.is_none());
        let id = match (local.map(|id| (id, self.facts.exprs[id])), of) {
            (Some((id, Expr::Variable(_))), _) => return id,
            (Some((id, Expr::Declared(_))), _) => id,
            (_, Some(of)) => self.share(Expr::Select { of, name, arity, role }),
            (_, None) => {
                let expr = self.name_at(node, name, arity, role);
                self.share(expr)
            }
        };
        if !self.place.is_import {
            self.site(SiteKind::Mention, node, id);
        }
        id
    }

    /// Notes that `value` has to become a `to`, and returns the result.
    pub fn convert(&mut self, node: Node, to: ExprId, value: ExprId) -> ExprId {
        if matches!(self.facts.exprs[value], Expr::Unknown | Expr::Value(_) | Expr::Null | Expr::Integer(_)) {
            return self.value_of(to);
        }
        let context = self.context(node);
        self.add(Expr::Convert { to, value, context })
    }

    pub fn give_back(&mut self, node: Node, value: ExprId) {
        match self.place.returns {
            Some(to) => _ = self.convert(node, to, value),
            None => self.results.push(value),
        }
    }

    pub fn site(&mut self, kind: SiteKind, name: Node, expr: ExprId) -> SiteId {
        self.facts.uses.push(expr);
        self.outline.add_site(kind, name, self.place.within)
    }

    /// Notes that the statement with `keyword` calls the method `name` of `value`.
    pub fn imply(&mut self, keyword: Option<Node>, value: ExprId, name: Name) {
        if let Some(keyword) = keyword {
            let (value, role) = (self.value_of(value), Role::Any);
            let method = self.share(Expr::Select { of: value, name, arity: 0, role });
            let reference = self.add(Expr::Reference(method));
            self.site(SiteKind::Reference, keyword, reference);
        }
    }

    /// Makes a call of the mention that `name` has among the sites since `first`.
    pub fn call_instead(&mut self, first: usize, name: Node, call: ExprId) {
        let sites = &self.outline.sites;
        let is_it = |&at: &SiteId| sites[at].line == name.line() && self.outline.site_name(&sites[at]) == name.text();
        match (first..sites.len()).map(Id::at).find(is_it) {
            Some(site) => (self.outline.sites[site].kind, self.facts.uses[site.index()]) = (SiteKind::Call, call),
            None => _ = self.site(SiteKind::Call, name, call),
        }
    }

    pub fn local(&self, name: Name) -> Option<ExprId> {
        self.locals.get(&name).copied()
    }

    pub fn bind(&mut self, name: Name, expr: ExprId) {
        self.outline.add_local(name);
        self.shadowed.push((name, self.locals.insert(name, expr)));
    }

    /// Binds a variable of type `of`, or of the type of the value `of`.
    pub fn bind_value(&mut self, name: Option<Node>, of: ExprId) {
        if let Some(name) = name {
            let value = self.value_of(of);
            self.bind(name.name(), value);
        }
    }

    /// A field of a type within a body hides the local of that name.
    pub fn unbind(&mut self, name: Name) {
        self.shadowed.push((name, self.locals.remove(&name)));
    }

    /// Afterwards the locals and the place are as before.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (start, place) = (self.shadowed.len(), self.place);
        let result = read(self);
        self.place = place;
        for (name, hidden) in self.shadowed.drain(start..).rev() {
            match hidden {
                Some(local) => self.locals.insert(name, local),
                None => self.locals.remove(&name),
            };
        }
        result
    }

    /// `parameters` have their written types, and `read` gives the value of a body that is an expression.
    pub fn lambda(
        &mut self,
        lambda: Lambda,
        parameters: Option<&[(Option<Node>, ExprId)]>,
        read: impl FnOnce(&mut Self) -> Option<ExprId>,
    ) -> ExprId {
        let (id, first, first_result) = (self.facts.lambdas.add(lambda), self.facts.exprs.len(), self.results.len());
        let value = self.scoped(|this| {
            (this.place.returns, this.place.is_in_body) = (None, true);
            for (position, &(name, written)) in (0..).zip(parameters.unwrap_or_default()) {
                let of = if written == UNKNOWN { this.add(Expr::Parameter(id, position)) } else { written };
                this.bind_value(name, of);
            }
            read(this)
        });
        let results = Vec::from_iter(self.results.drain(first_result..).chain(value));
        let parameters = parameters.map(|all| self.list(&Vec::from_iter(all.iter().map(|&(_, written)| written))));
        let (list, end) = (self.list(&results), self.add(Expr::Lambda(id)));
        let lambda = &mut self.facts.lambdas[id];
        (lambda.parameters, lambda.results, lambda.body) = (parameters, list, (Id::at(first), end));
        if value.is_none() && !results.is_empty() {
            lambda.returns = Returns::Value;
        }
        end
    }

    /// Adds a symbol, and moves into it. It is a member of the one around it, unless it stands in a body.
    pub fn enter_symbol(&mut self, kind: SymbolKind, name: Node, definition: Node) -> SymbolId {
        let around = self.place.within.map(|parent| &self.outline.symbols[parent]);
        let symbol = Symbol {
            owner: around.filter(|_| !self.place.is_in_body).map(|around| around.name.clone()),
            is_test: around.is_some_and(|around| around.is_test),
            ..Symbol::new(kind, name, definition, self.place.within)
        };
        *self.place.within.insert(self.outline.symbols.add(symbol))
    }

    /// Adds a type that stands at `node`. The walk stays outside it.
    pub fn declare_type(&mut self, node: Node, mut declared: TypeDeclaration) -> TypeId {
        declared.context = self.surroundings(node);
        declared.flags |= Flags::LOCAL.when(self.place.is_in_body);
        self.facts.types.add(declared)
    }

    /// Binds the type parameters of a type or a method. Their bounds are read afterwards, as they may name any.
    pub fn declare_variables<'t>(
        &mut self,
        names: impl Iterator<Item = (Node<'t>, Variance)>,
        owner: Option<TypeId>,
    ) -> List {
        let mut all = Vec::new();
        for (position, (name, variance)) in (0..).zip(names) {
            let owner = owner.map(|owner| (owner, position));
            let id = self.facts.variables.add(Variable { variance, owner, ..Variable::default() });
            all.push(self.add(Expr::Variable(id)));
            self.bind(name.name(), all[position as usize]);
        }
        self.list(&all)
    }

    pub fn variable(&mut self, name: Node) -> Option<&mut Variable> {
        let Expr::Variable(id) = self.facts.exprs[self.local(name.name())?] else { return None };
        Some(&mut self.facts.variables[id])
    }

    /// Adds a member to the type that the walk is in, if any.
    pub fn declare_member(&mut self, node: Node, member: Member) {
        if let Some(owner) = self.place.ty {
            let id = self.facts.members.add(Member { owner, condition: self.condition(node), ..member });
            self.facts.types[owner].members.push(id);
        }
    }

    /// Completes the symbol of a member by what its modifiers and annotations say.
    pub fn describe(&mut self, symbol: SymbolId, flags: Flags, parameters: Option<&Parameters>) {
        let symbol = &mut self.outline.symbols[symbol];
        symbol.is_test |= flags.has(Flags::TEST);
        symbol.is_implicit |= flags.has(Flags::MARKED | Flags::TEST);
        symbol.parameters = parameters.map(|parameters| parameters.shown.join(", ").into());
    }

    pub fn import(&mut self, node: Node, kind: ImportKind, target: ExprId, is_global: bool) {
        let (level, condition) = (self.place.level, self.condition(node));
        self.facts.imports.push(Import { kind, target, level, condition, is_global });
    }
}
