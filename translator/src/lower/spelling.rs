//! Types, sizes and offsets as generated C spells them.

use upcc_syntax::{EnumSpecifier, RecordSpecifier, Span};

use super::Lowerer;
use crate::splice::Splice;
use crate::types::{Kind, Length, RecordId, Speller, TypeId, Types, spell};

pub const PHASELESS: &str = "upcr_pshared_ptr_t";
pub const PHASED: &str = "upcr_shared_ptr_t";

impl Speller for Lowerer<'_> {
    fn types(&self) -> &Types {
        &self.program.types
    }

    fn word(&self, ty: TypeId, qualified: bool) -> Option<String> {
        let (program, types) = (self.program, &self.program.types);
        let qualifiers = if qualified { self.qualifiers(ty) } else { String::new() };
        if let (Kind::Pointer(_), Some(target)) = (&types[ty].kind, types.shared_target(ty)) {
            return Some(qualifiers + self.pointer_type(target));
        }
        let alias = types[ty].alias?;
        let typedef = &program.symbols[alias];
        let is_usable = !typedef.hidden
            && typedef.function_depth == 0
            && (qualified || self.qualifiers(typedef.ty).is_empty());
        (is_usable || types.is_unknown(ty)).then(|| qualifiers + program.name_of(alias))
    }

    fn qualifiers(&self, ty: TypeId) -> String {
        let of = self.program.types[ty].qualifiers;
        let words = [(of.constant, "const "), (of.volatile, "volatile "), (of.atomic, "_Atomic ")];
        words.into_iter().filter(|word| word.0).map(|word| word.1).collect()
    }

    fn record(&self, record: RecordId) -> String {
        self.spelled_records.borrow_mut().insert(record);
        let of = &self.program.types.records[record];
        let tag =
            self.new_tag(record).unwrap_or_else(|| of.tag.map_or("", |tag| self.tree.name(tag)).to_owned());
        format!("{} {tag}", of.keyword())
    }

    fn length(&self, length: Length) -> String {
        match length {
            Length::Threads(factor) => format!("{factor} * upcr_threads()"),
            _ => self.program.length(length),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn pointer_type(&self, target: TypeId) -> &'static str {
        if self.program.types.is_phased(target) { PHASED } else { PHASELESS }
    }

    /// Declares a private variable that can hold a value of `ty`.
    pub(super) fn declare_value(&self, ty: TypeId, name: &str) -> String {
        spell(self, ty, name, false)
    }

    /// Declares `name`, which may be empty, as a plain pointer to `ty`.
    pub(super) fn declare_pointer(&self, ty: TypeId, name: &str) -> String {
        spell(self, ty, &format!("*{name}"), true)
    }

    /// The size of the innermost element.
    pub(super) fn element_size(&self, ty: TypeId) -> String {
        let element = self.program.types.element(ty);
        match self.context.out_of_scope.then(|| self.program.relied_on_size(element)).flatten() {
            Some(bytes) => bytes.to_string(),
            None => format!("sizeof({})", self.declare_value(element, "")),
        }
    }

    /// How many innermost elements a shared type has, as factors. None if it is not an array.
    pub(super) fn element_count(&mut self, ty: TypeId) -> Vec<String> {
        let (mut constant, mut factors) = (1_u64, Vec::new());
        for length in self.program.types.lengths(ty) {
            match length {
                Length::Fixed(length) => constant = constant.wrapping_mul(length),
                Length::Threads(factor) => {
                    constant = constant.wrapping_mul(factor);
                    factors.push("(long)upcr_threads()".to_owned());
                }
                Length::Variable(length) if self.saved_lengths.contains(&length) => {
                    factors.push(format!("__length_{}", length.index()))
                }
                Length::Variable(length) => factors.push(format!("(long){}", self.operand(length))),
                Length::Unspecified => {}
            }
        }
        factors.extend((constant != 1).then(|| format!("{constant}L")));
        factors
    }

    /// Whether generated code names `record`, or an outer one with the same tag.
    fn is_tag_needed(&self, record: RecordId) -> bool {
        std::iter::successors(Some(record), |&inner| self.program.types.records[inner].hides)
            .any(|outer| self.spelled_records.borrow().contains(&outer))
    }

    /// The tag that a record gets if its own will not do: it has none, or it hides one that is needed.
    fn new_tag(&self, record: RecordId) -> Option<String> {
        let records = &self.program.types.records;
        let needs_one = match records[record].tag {
            None => self.spelled_records.borrow().contains(&record),
            Some(_) => records[record].hides.is_some_and(|outer| self.is_tag_needed(outer)),
        };
        needs_one.then(|| {
            format!(
                "__upc_{}_{}",
                records[record].tag.map_or("record", |tag| self.tree.name(tag)),
                record.index()
            )
        })
    }

    /// Gives a record specifier its new tag if it has one, and asserts its layout if that is relied on.
    pub(super) fn record_head(&mut self, specifier: &RecordSpecifier, output: &mut Splice) {
        let Some(&record) = self.program.records.get(&specifier.keyword.start) else { return };
        let is_asserted = self.program.relied_on.borrow().contains(&record);
        let of = &self.program.types.records[record];
        if let Some(size) =
            of.body.as_ref().and_then(|body| body.size).filter(|_| is_asserted && specifier.members.is_some())
        {
            let name = self.record(record);
            self.assertions += &format!(
                " __extension__ _Static_assert(sizeof({name}) == {} && __alignof__({name}) == {}, \"upcc and the C compiler lay this out differently\");",
                size.bytes, size.alignment
            );
        }
        let tag = self.new_tag(record);
        self.passed_records.push((record, tag.is_some(), is_asserted));
        let after_keyword = Span::at(self.tree.annotations.with_trailing(specifier.keyword).end);
        tag.into_iter()
            .for_each(|tag| output.replace(specifier.tag.map_or(after_keyword, |tag| tag.1), &tag));
    }

    /// Gives an enumeration a new tag if its own hides one that is needed.
    pub(super) fn enum_head(&mut self, specifier: &EnumSpecifier, output: &mut Splice) {
        let hidden = self.program.hidden_by_enums.get(&specifier.keyword.start);
        let Some((&record, (tag, span))) = hidden.zip(specifier.tag) else { return };
        if self.is_tag_needed(record) {
            output.replace(span, &format!("__upc_{}_enum", self.tree.name(tag)));
        } else {
            self.left_hidden.push(record);
        }
    }

    pub(super) fn missed_a_record(&self) -> bool {
        let relied_on = self.program.relied_on.borrow();
        self.left_hidden.iter().any(|&record| self.is_tag_needed(record))
            || self.passed_records.iter().any(|&(record, tagged, asserted)| {
                (tagged, asserted) != (self.new_tag(record).is_some(), relied_on.contains(&record))
            })
    }
}
