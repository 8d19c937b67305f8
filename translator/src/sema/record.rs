//! Structures, unions and enumerations.

use upcc_syntax::{Declaration, EnumSpecifier, Name, RecordSpecifier, Span, StmtId, StmtKind};

use super::Checker;
use super::scope::Tagged;
use super::specifier::Attributes;
use crate::diagnostic::Diagnostic;
use crate::program::SymbolKind;
use crate::types::{Field, Integer, Kind, Placement, Rank, Record, RecordBody, TypeId, Types, lay_out};

impl Checker<'_> {
    /// `stands_alone` is for `struct tag;`, which declares a new type even if an outer scope has one.
    pub(super) fn record(&mut self, specifier: &RecordSpecifier, span: Span, stands_alone: bool) -> TypeId {
        let tag = specifier.tag.map(|tag| tag.0);
        let defines = specifier.members.is_some();
        let tags = &self.scopes.tags;
        let known =
            tag.and_then(
                |tag| if defines || stands_alone { tags.get_in_this_scope(tag) } else { tags.get(tag) },
            );
        let types = &self.program.types;
        let known = known
            .map(|known| known.ty)
            .filter(|&ty| types.record(ty).is_some() && !(defines && types.is_complete(ty)));
        let ty = known.unwrap_or_else(|| self.new_record(specifier));
        let Some(record) = self.program.types.record(ty) else { return ty };
        self.program.records.insert(specifier.keyword.start, record);
        if let Some(members) = &specifier.members {
            let attributes = self.body_attributes(specifier.keyword, span);
            let body = self.record_body(members, specifier.is_union, attributes);
            if self.within_depth_limit(body.depth, span) {
                self.program.types.records[record].body.get_or_insert(body);
            }
        }
        ty
    }

    fn new_record(&mut self, specifier: &RecordSpecifier) -> TypeId {
        let (tag, types) = (specifier.tag.map(|tag| tag.0), &mut self.program.types);
        let hides =
            tag.filter(|_| !self.scopes.at_file_scope()).and_then(|tag| self.scopes.tags.get(tag)?.record);
        let span = specifier.tag.map_or(specifier.keyword, |tag| tag.1);
        let record = types.records.add(Record { is_union: specifier.is_union, tag, span, hides, body: None });
        let ty = types.plain(Kind::Record(record));
        if let Some(tag) = tag {
            self.scopes.tags.bind(tag, Tagged { ty, record: Some(record) });
        }
        ty
    }

    /// Attributes after the keyword or the closing brace belong to the type.
    fn body_attributes(&mut self, keyword: Span, whole: Span) -> Attributes {
        let mut attributes = Attributes::default();
        self.add_attributes(keyword.end, &mut attributes);
        let first = std::mem::take(&mut attributes.alignment);
        self.add_attributes(whole.end, &mut attributes);
        // Of two alignments, gcc takes the last and clang the greater.
        if attributes.alignment == 0 || self.tree.dialect.clang {
            attributes.alignment = attributes.alignment.max(first);
        }
        attributes
    }

    fn record_body(&mut self, members: &[StmtId], is_union: bool, attributes: Attributes) -> RecordBody {
        let mut fields = Vec::new();
        for &member in members {
            match &self.tree[member].kind {
                StmtKind::Declaration(declaration) => {
                    self.members(declaration, self.tree[member].span, &mut fields)
                }
                _ => self.stmt(member),
            }
        }
        let types = &self.program.types;
        let whole = Placement { most_alignment: self.pragmas.pack(), ..placement(attributes) };
        let mut body = RecordBody {
            size: lay_out(types, &mut fields, is_union, whole, self.tree.dialect.clang),
            fields: Vec::with_capacity(fields.len()),
            ..RecordBody::default()
        };
        for (index, (field, _)) in fields.into_iter().enumerate() {
            let inner = types
                .body(field.ty)
                .filter(|_| field.name.is_none())
                .into_iter()
                .flat_map(|inner| inner.by_name.keys());
            body.by_name.extend(field.name.iter().chain(inner).map(|&name| (name, index)));
            body.holds_pointers |= types.holds_pointers(field.ty);
            // What a member points to is never walked through it, so a long linked chain is shallow.
            let is_pointer = matches!(types[types.element(field.ty)].kind, Kind::Pointer(_));
            body.depth = body.depth.max(if is_pointer { 1 } else { types.depth(field.ty) });
            body.has_padding |= types.body(types.element(field.ty)).is_some_and(|inner| inner.has_padding);
            body.has_constant |= types.holds_constant(field.ty);
            body.fields.push(field);
        }
        let bits =
            |field: &Field| field.bit_width.or_else(|| Some(types.size(field.ty)?.bytes.saturating_mul(8)));
        let used = body.fields.iter().filter_map(bits).fold(0, u64::saturating_add);
        body.has_padding |= body.size.is_some_and(|size| used / 8 < size.bytes);
        body
    }

    fn members(&mut self, declaration: &Declaration, span: Span, fields: &mut Vec<(Field, Placement)>) {
        if self.has_keyword_for_name(declaration) {
            return;
        }
        let specified = self.specifiers(&declaration.specifiers, false);
        let types = &self.program.types;
        let is_anonymous =
            types.record(specified.ty).is_some_and(|record| types.records[record].tag.is_none());
        if declaration.declarators.is_empty() && is_anonymous && types[specified.ty].alias.is_none() {
            let ty = self.member_type(specified.ty, None, span);
            fields.push((
                Field { name: None, ty, bit_width: None, bit_offset: 0 },
                placement(specified.attributes),
            ));
        }
        for item in &declaration.declarators {
            let (ty, attributes) = self.declared_type(
                &specified,
                item.declarator,
                item.bit_width.map_or(item.end, |width| self.tree[width].span.end),
            );
            let name = self.tree.declared_name(item.declarator);
            let mut ty = self.member_type(ty, name.map(|name| name.0), name.map_or(span, |name| name.1));
            let bit_width = item.bit_width.map(|width| {
                self.unsigned_constant(width).unwrap_or_else(|| {
                    self.require_constant(width, "a bit-field's width");
                    ty = Types::UNKNOWN;
                    1
                })
            });
            if bit_width.is_some() && self.program.types.is_shared_pointer(ty) {
                self.report(Diagnostic::error(span, "a bit-field cannot be a pointer-to-shared"));
            }
            fields.push((
                Field { name: name.map(|name| name.0), ty, bit_width, bit_offset: 0 },
                placement(attributes),
            ));
        }
    }

    /// §6.5.1.1p5: a member may point to shared data, but is shared only by being in a shared record.
    fn member_type(&mut self, ty: TypeId, name: Option<Name>, span: Span) -> TypeId {
        let types = &self.program.types;
        if types.is_shared(ty) {
            let member =
                name.map_or("a member".to_owned(), |name| format!("member `{}`", self.tree.name(name)));
            let error = Diagnostic::error(span, format!("{member} cannot be shared"))
                .label(format!("its type is {}", self.describe(ty)));
            return self.fail(error.clause("6.5.1.1p5").help(
                "make the whole structure shared where you declare it, or keep a pointer-to-shared here",
            ));
        }
        if self.returns.is_empty() && types.has_threads(ty) {
            return self.fail(self.size_needs_static_threads("a member", span));
        }
        // An incomplete member is an error in C. Kept, it could make a record contain itself.
        if types.is_complete(types.element(ty)) { ty } else { Types::UNKNOWN }
    }

    pub(super) fn enumeration(&mut self, specifier: &EnumSpecifier, span: Span) -> TypeId {
        if specifier.enumerators.is_none() && specifier.underlying.is_empty() {
            let known = specifier.tag.and_then(|tag| self.scopes.tags.get(tag.0));
            let Some(Tagged { ty, record }) = known else {
                return self.program.types.integer_type(Rank::Int, false);
            };
            let hidden = record.filter(|_| self.program.types.record(ty).is_none());
            self.program.hidden_by_enums.extend(hidden.map(|record| (specifier.keyword.start, record)));
            return ty;
        }
        let fixed =
            (!specifier.underlying.is_empty()).then(|| self.specifiers(&specifier.underlying, false).ty);
        let (mut next, mut range, mut beyond_int) = (Some((0, Vec::new())), (0, 0), Vec::new());
        for enumerator in specifier.enumerators.iter().flatten() {
            if let Some(value) = enumerator.value {
                self.expr(value);
                next = self.program.constant_with_layouts(value);
                if next.is_none() {
                    self.require_constant(value, "an enumerator's value");
                }
            }
            let value = next.as_ref().map_or(0, |next| next.0);
            range = (value.min(range.0), value.max(range.1));
            let ty = fixed.unwrap_or_else(|| self.smallest_holding((value.min(-1), value), Rank::Int));
            let symbol = self.new_symbol((enumerator.name, enumerator.span), SymbolKind::Enumerator, ty);
            // Each enumerator may build on the last, and must not carry all the earlier layouts along.
            if let Some((_, layouts)) = next.as_mut().filter(|(_, layouts)| layouts.len() > 8) {
                self.program.relied_on.get_mut().extend(layouts.drain(..));
            }
            self.program.symbols[symbol].value = next.clone().map(Box::new);
            beyond_int.extend((ty != Types::INT).then_some(symbol));
            next = next.map(|(value, layouts)| (value.wrapping_add(1), layouts));
        }
        let least = if self.body_attributes(specifier.keyword, span).packed { Rank::Char } else { Rank::Int };
        let ty = fixed.unwrap_or_else(|| self.smallest_holding(range, least));
        beyond_int.into_iter().for_each(|symbol| self.program.symbols[symbol].ty = ty);
        if let Some((tag, _)) = specifier.tag {
            // A record of this same scope is not hidden: that is an error for the C compiler to report.
            let clashes = |known: Tagged| self.program.types.record(known.ty).is_some();
            let tags = &mut self.scopes.tags;
            let record = tags
                .get(tag)
                .filter(|_| !tags.get_in_this_scope(tag).is_some_and(clashes))
                .and_then(|known| known.record);
            tags.bind(tag, Tagged { ty, record });
            self.program.hidden_by_enums.extend(record.map(|record| (specifier.keyword.start, record)));
        }
        ty
    }

    fn smallest_holding(&mut self, (low, high): (i128, i128), least: Rank) -> TypeId {
        let ranks =
            [Rank::Char, Rank::Short, Rank::Int, Rank::Long].into_iter().filter(|&rank| rank >= least);
        let holds = |integer: &Integer| integer.wrap(low) == low && integer.wrap(high) == high;
        let integer = ranks.map(|rank| Integer { rank, signed: low < 0 }).find(holds);
        self.program.types.plain(Kind::Integer(integer.unwrap_or(Integer::SIZE)))
    }
}

fn placement(attributes: Attributes) -> Placement {
    Placement { packed: attributes.packed, least_alignment: attributes.alignment, most_alignment: None }
}
