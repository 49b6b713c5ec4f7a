//! What the members of a type override or implement, and which of them something unseen may call.

use super::*;

/// Whether a type above a class has methods that are not known, and that the class may implement without a sign.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unlisted {
    None,
    Unlikely,
    Likely,
}

impl Inference<'_> {
    pub(super) fn note_overrides(&mut self, part: In<TypeId>, findings: &mut Findings) {
        let program = self.program;
        let (class, declared) = (program.class_of(part), program.declaration(part));
        let ancestors = self.ancestors(class);
        if let Some(by) = program.definition(part.file, declared.symbol) {
            // A framework may scan for all that extend a certain type.
            let is_concrete = declared.kind == TypeKind::Class && !declared.flags.has(Flags::ABSTRACT | Flags::LOCAL);
            findings.offered.extend((is_concrete && declared.bases != List::default()).then_some(by));
            for base in self.bases(class).iter().filter_map(|&base| self.types.class_of(base)) {
                findings
                    .subtypes
                    .extend(program.class_definitions(base).map(|declared| Implementation { declared, by }));
            }
        }
        let unlisted = ancestors[1..].iter().map(|&above| self.unlisted(above, part)).max().unwrap_or(Unlisted::None);
        for &member in &declared.members {
            self.note_member(part.with(member), &ancestors, unlisted, findings);
        }
        if part == program.first_part(class) && declared.kind == TypeKind::Class {
            self.note_inherited(class, &ancestors, findings);
        }
    }

    fn unlisted(&self, above: Ty, part: In<TypeId>) -> Unlisted {
        let program = self.program;
        // Where overrides are marked at all, the other methods are taken to be none.
        let is_override = |&id: &MemberId| program.member(part.with(id)).flags.has(Flags::OVERRIDE);
        let marks_overrides =
            || !self.rules.needs_override && program.declaration(part).members.iter().any(is_override);
        let Some(class) = self.types.class_of(above) else {
            return if marks_overrides() { Unlisted::Unlikely } else { Unlisted::Likely };
        };
        let (declared, class) = (program.declaration(program.first_part(class)), &program.classes[class]);
        let is_base = class.kind == TypeKind::Class && class.known.is_none() && !self.rules.needs_override;
        match class.is_library {
            true if declared.flags.has(Flags::PARTIAL) => Unlisted::Likely,
            true if is_base && !marks_overrides() => Unlisted::Unlikely,
            _ => Unlisted::None,
        }
    }

    fn note_member(&mut self, at: MemberRef, ancestors: &[Ty], unlisted: Unlisted, findings: &mut Findings) {
        let (program, rules) = (self.program, self.rules);
        let (member, class) = (program.member(at), program.owner(at));
        let Some(by) = program.member_definition(at).filter(|_| !member.flags.has(Flags::GENERATED)) else { return };
        let symbol = &program.project.files[at.file as usize].outline.symbols[by.symbol];
        let is_marked = program.declaration(at.with(member.owner)).flags.has(Flags::MARKED);
        if !program.is_active(at.with(member.condition))
            || (member.parameters.is_some() && (rules.is_conventional)(&symbol.name))
        {
            findings.implicit.push(by);
        }
        if member.name == CONSTRUCTOR {
            // Containers and serializers make objects, and the latter get at private constructors too.
            let is_hidden =
                member.flags.has(Flags::PRIVATE) && member.parameters.as_ref().is_some_and(|it| !it.is_empty());
            if is_marked { &mut findings.implicit } else { &mut findings.offered }.extend((!is_hidden).then_some(by));
            return;
        }
        let is_explicit = member.interface != UNKNOWN;
        if (member.flags.has(Flags::PRIVATE) && !is_explicit) || (member.parameters.is_none() && !rules.has_delegates) {
            return;
        }

        let own = Overload { member: at, owner: ancestors[0], introduced_by: class, hidden_by: None };
        let interface = self.ty(at.with(member.interface));
        let (is_static, mut has_declaration) = (member.flags.has(Flags::STATIC), false);
        for &above in &ancestors[1..] {
            let Some(holder) = self.types.class_of(above) else { continue };
            let is_interface = program.classes[holder].kind == TypeKind::Interface;
            let may_replace = match () {
                () if is_explicit => self.types.have_same_head(above, interface),
                () if is_interface && rules.needs_override && self.has_explicit_twin(at, above) => false,
                () if is_static => is_interface && rules.needs_override,
                () => is_interface || !rules.needs_override || member.flags.has(Flags::OVERRIDE),
            };
            for base in program.members_named(holder, member.name).filter(|_| may_replace) {
                let flags = program.member(base).flags;
                if flags.has(Flags::PRIVATE) || flags.has(Flags::STATIC) != is_static {
                    continue;
                }
                match program.member_definition(base) {
                    // The library describes only some overloads.
                    None => findings.implicit.push(by),
                    Some(declared)
                        if self.have_same_parameters(own, Overload { member: base, owner: above, ..own }) =>
                    {
                        findings.implementations.push(Implementation { declared, by });
                        has_declaration = true;
                        // Annotations on an interface's method are meant for its implementations.
                        findings.implicit.extend(flags.has(Flags::MARKED).then_some(by));
                    }
                    Some(_) => {}
                }
            }
        }
        let is_open = !is_static && (!member.flags.has(Flags::PROTECTED) || !rules.needs_override);
        if !has_declaration
            && (is_explicit || member.flags.has(Flags::OVERRIDE) || (is_open && unlisted == Unlisted::Likely))
        {
            findings.implicit.push(by);
        } else if (is_open && (unlisted != Unlisted::None || is_marked)) || (rules.may_be_sought)(symbol) {
            findings.offered.push(by);
        }
    }

    /// Whether the class of `at` implements the same method of `interface` explicitly.
    fn has_explicit_twin(&mut self, at: MemberRef, interface: Ty) -> bool {
        let (program, class) = (self.program, self.program.owner(at));
        let own = Overload { member: at, owner: self.this_type(class), introduced_by: class, hidden_by: None };
        program.members_named(class, program.member(at).name).any(|member| {
            let written = member.with(program.member(member).interface);
            written.id != UNKNOWN
                && self.ty(written) == interface
                && self.have_same_parameters(own, Overload { member, ..own })
        })
    }

    /// A class may implement an interface with the methods of a base that does not.
    fn note_inherited(&mut self, class: ClassId, ancestors: &[Ty], findings: &mut Findings) {
        let program = self.program;
        let base = self.superclass(ancestors[0]);
        let Some(base) = self.types.class_of(base).filter(|&base| !program.classes[base].is_library) else { return };
        for &above in &ancestors[1..] {
            let Some(interface) = self.types.class_of(above).filter(|&it| !self.derives(base, it)) else { continue };
            for declared in program.members(interface).filter(|&it| program.member(it).parameters.is_some()) {
                let overloads = self.overloads(class, program.member(declared).name);
                let lent = overloads.iter().find(|it| it.member == declared).and_then(|it| it.hidden_by);
                let Some(by) = lent
                    .filter(|&it| self.derives(base, program.owner(it)))
                    .and_then(|it| program.member_definition(it))
                else {
                    continue;
                };
                match program.member_definition(declared) {
                    Some(declared) => findings.implementations.push(Implementation { declared, by }),
                    None => findings.implicit.push(by),
                }
            }
        }

        // A constructor that names no other runs that of the base which takes nothing.
        let mut constructors = program.members_named(class, CONSTRUCTOR).peekable();
        if constructors.peek().is_none() || constructors.any(|it| !program.member(it).flags.has(Flags::CHAINED)) {
            let takes_nothing = |&at: &MemberRef| {
                let member = program.member(at);
                member.parameters.iter().flatten().filter(|it| !it.is_optional).count()
                    <= member.flags.has(Flags::VARIADIC).into()
            };
            let run = program.members_named(base, CONSTRUCTOR).filter(takes_nothing);
            findings.implicit.extend(run.filter_map(|at| program.member_definition(at)));
        }
    }
}
