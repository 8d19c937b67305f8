//! Rewrites declarations. A pointer-to-shared becomes an integer type, whatever it points to, and a
//! shared object becomes its proxy: a pointer-to-shared of the same name, set at start-up.
//!
//! So `shared int *p, a[THREADS]` has a different C base type for each declarator. Where the base
//! changes, the declaration is split in two.

use upcc_syntax::{
    ArraySize, Declaration, DeclaratorId, DeclaratorKind, ExprId, Function, InitDeclarator, Node, Parameters,
    Qualifier, Span, Specifier, SpecifierKind, StmtId, StmtKind, Storage, TypeNameId,
};

use super::spelling::PHASELESS;
use super::{Context, Lowerer};
use crate::program::{SymbolId, SymbolKind};
use crate::splice::Splice;
use crate::types::{Kind, Speller};

/// What a declarator needs of the specifiers.
#[derive(Clone, Default, PartialEq)]
struct Base {
    /// Stands for the type specifiers and qualifiers.
    replacement: Option<String>,
    thread_local: bool,
    /// Stands for `inline`.
    inline: Option<&'static str>,
}

/// What becomes of one declarator.
struct Rewrite {
    base: Base,
    /// The part that stays. What is around it goes.
    kept: DeclaratorId,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Parameter,
    /// An object, function, typedef or member.
    Declared(Option<SymbolId>),
}

impl Lowerer<'_> {
    fn rewrite(&self, declarator: DeclaratorId, role: Role) -> Rewrite {
        let (program, types) = (self.program, &self.program.types);
        let name = self.tree.declarator_parts(declarator).last().unwrap_or(declarator);
        let ty = program.applied_to[name];
        let symbol = if let Role::Declared(symbol) = role { symbol } else { None };
        let thread_local = symbol.is_some_and(|symbol| {
            program.is_per_thread(symbol) && program.symbols[symbol].definition.is_some()
        });
        let inline = symbol.and_then(|symbol| self.linkable_inline(symbol));
        let only_name = |replacement: String| Rewrite {
            base: Base { replacement: Some(replacement), thread_local, inline },
            kept: name,
        };
        let is_typedef = symbol.is_some_and(|symbol| program.symbols[symbol].kind == SymbolKind::Typedef);
        if types.is_shared(ty) && role == Role::Parameter {
            return only_name(self.pointer_type(ty).to_owned());
        }
        if types.is_shared(ty) && symbol.is_some() && !is_typedef {
            return only_name(PHASELESS.to_owned());
        }
        // C never sees these types used: they only ever describe shared data.
        if types.is_array(ty)
            && (types.is_shared(ty) || is_typedef && self.context.function.is_none() && types.has_threads(ty))
        {
            return only_name(format!("__typeof__({})", self.declare_value(types.element(ty), "")));
        }
        // Start-up writes to it, and the C compiler must not fold its initialiser.
        if types.qualifiers(ty).constant && symbol.is_some_and(|symbol| program.patches.contains_key(&symbol))
        {
            let ty = symbol
                .filter(|_| program.types.lengths(ty).next() == Some(crate::types::Length::Unspecified))
                .map_or(ty, |symbol| program.symbols[symbol].ty);
            return only_name(format!("__typeof__({})", self.declare_value(ty, "")));
        }
        if symbol.is_some_and(|symbol| self.is_main(symbol)) && self.returns_void(declarator) {
            return Rewrite {
                base: Base { replacement: Some("int".to_owned()), thread_local, inline },
                kept: declarator,
            };
        }
        let parts =
            self.tree.declarator_parts(declarator).filter(|&part| types.is_shared(program.applied_to[part]));
        let last_pointer = parts
            .filter_map(|part| {
                if let DeclaratorKind::Pointer(inner, _) = self.tree[part].kind { Some(inner) } else { None }
            })
            .last();
        let replacement = last_pointer.and_then(|inner| self.word(program.applied_to[inner], true));
        Rewrite { base: Base { replacement, thread_local, inline }, kept: last_pointer.unwrap_or(declarator) }
    }

    fn declarator(&mut self, whole: DeclaratorId, kept: DeclaratorId, output: &mut Splice) {
        let (outer, inner) = (self.tree[whole].span, self.tree[kept].span);
        if whole != kept {
            let is_left_hanging =
                inner.start == inner.end && self.tree.source[..outer.start as usize].ends_with(' ');
            let attributes = self.tree.annotations.attributes_start(inner.start).max(outer.start);
            output.replace(Span::new(outer.start - u32::from(is_left_hanging), attributes), "");
        }
        self.declarator_part(kept, output);
        if whole != kept {
            output.replace(Span::new(inner.end, outer.end), "");
        }
    }

    pub(super) fn declarator_part(&mut self, part: DeclaratorId, output: &mut Splice) {
        match &self.tree[part].kind {
            DeclaratorKind::Pointer(inner, qualifiers) => {
                self.specifiers(qualifiers, &Base::default(), false, output);
                self.declarator_part(*inner, output);
            }
            DeclaratorKind::Function(inner, Parameters::Prototype { list, .. }) => {
                self.declarator_part(*inner, output);
                self.within(Context { in_parameters: true, ..self.context }, |this| {
                    list.iter().for_each(|&parameter| this.type_name(parameter, true, output))
                });
            }
            // A variable length is evaluated even within `sizeof` or `typeof`.
            DeclaratorKind::Array(..) => {
                let context = Context { unevaluated: false, ..self.context };
                self.within(context, |this| this.children(Node::Declarator(part), output));
            }
            _ => self.children(Node::Declarator(part), output),
        }
    }

    pub(super) fn type_name(&mut self, name: TypeNameId, is_parameter: bool, output: &mut Splice) {
        let name = &self.tree[name];
        let mut rewrite =
            self.rewrite(name.declarator, if is_parameter { Role::Parameter } else { Role::Declared(None) });
        if let Some(replacement) = &mut rewrite.base.replacement
            && let Some(size) = self.defining_size(&name.specifiers)
        {
            *replacement = format!("__typeof__(({replacement}){size})");
        }
        self.specifiers(
            &name.specifiers,
            &rewrite.base,
            self.specifies_shared_pointer(name.declarator),
            output,
        );
        self.declarator(name.declarator, rewrite.kept, output);
    }

    /// For specifiers that are replaced inside an expression: a `sizeof` that keeps the type they define.
    pub(super) fn defining_size(&mut self, list: &[Specifier]) -> Option<String> {
        let specifier = list.iter().find(|one| one.has_body())?;
        let span = self.tree.annotations.with_trailing(specifier.span);
        Some(format!("sizeof({})", self.edited(span, |this, output| this.type_specifier(specifier, output))))
    }

    fn specifies_shared_pointer(&self, declarator: DeclaratorId) -> bool {
        let types = &self.program.types;
        types.is_shared_pointer(types.element(self.program.applied_to[declarator]))
    }

    /// `is_integer_now` says that the specifiers name a pointer-to-shared, which cannot be `restrict`.
    fn specifiers(&mut self, list: &[Specifier], base: &Base, is_integer_now: bool, output: &mut Splice) {
        let class = list
            .iter()
            .position(|one| matches!(one.kind, SpecifierKind::Storage(Storage::Static | Storage::Extern)));
        let last_of_type = list.iter().rposition(|one| !matches!(one.kind, SpecifierKind::Storage(_)));
        for (at, specifier) in list.iter().enumerate() {
            if base.thread_local && class.is_none() && at == 0 {
                output.insert(specifier.span.start, "__thread ");
            }
            match (&specifier.kind, &base.replacement) {
                (SpecifierKind::Storage(Storage::Constexpr), Some(_)) => output.remove(specifier.span),
                (SpecifierKind::Storage(Storage::Inline), _) => {
                    base.inline.into_iter().for_each(|words| output.replace(specifier.span, words))
                }
                (SpecifierKind::Storage(_), _) => {}
                (_, Some(replacement)) if Some(at) == last_of_type => {
                    output.replace(specifier.span, replacement)
                }
                (_, Some(_)) => output.remove(specifier.span),
                (SpecifierKind::Qualifier(Qualifier::Restrict), _) if is_integer_now => {
                    output.remove(specifier.span)
                }
                _ if specifier.is_upc_qualifier() => output.remove(specifier.span),
                _ => self.type_specifier(specifier, output),
            }
            if base.thread_local && class == Some(at) {
                output.insert(specifier.span.end, " __thread");
            }
        }
    }

    fn type_specifier(&mut self, specifier: &Specifier, output: &mut Splice) {
        let types = &self.program.types;
        match specifier.kind {
            SpecifierKind::Typeof { operand, .. } if types.is_shared(self.program.operand_type(operand)) => {
                let element = types.element(self.program.operand_type(operand));
                let text = format!("__typeof__({})", crate::types::spell(self, element, "", true));
                return output.replace(specifier.span, &text);
            }
            SpecifierKind::Record(ref record) => self.record_head(record, output),
            SpecifierKind::Enum(ref of) => self.enum_head(of, output),
            _ => {}
        }
        let outer =
            std::mem::replace(&mut self.in_record, matches!(specifier.kind, SpecifierKind::Record(_)));
        self.unevaluated(|this| specifier.children(&mut |child| this.node(child, output)));
        self.in_record = outer;
    }

    /// The specifiers again, for a declarator that cannot share the earlier ones'.
    fn repeated_specifiers(
        &mut self,
        list: &[Specifier],
        mut base: Base,
        declarator: DeclaratorId,
    ) -> String {
        let (Some(first), Some(last)) = (list.first(), list.last()) else {
            return if base.thread_local { "__thread int" } else { "int" }.to_owned();
        };
        if base.replacement.is_none() && list.iter().any(Specifier::has_body) {
            base.replacement = Some(crate::types::spell(self, self.program.applied_to[declarator], "", true));
        }
        let annotations = &self.tree.annotations;
        let end = if last.has_body() { last.span.end } else { annotations.with_trailing(last.span).end };
        let span = Span::new(annotations.attributes_start(first.span.start), end);
        let is_integer_now = self.specifies_shared_pointer(declarator);
        self.edited(span, |this, output| this.specifiers(list, &base, is_integer_now, output))
    }

    /// The specifier that declares a tag, if `base` replaces it.
    fn displaced<'s>(&self, list: &'s [Specifier], base: &Base) -> Option<&'s Specifier> {
        let introduces = |specifier: &&Specifier| match &specifier.kind {
            SpecifierKind::Record(record) if record.members.is_none() => {
                let first = self
                    .program
                    .records
                    .get(&record.keyword.start)
                    .map(|&id| self.program.types.records[id].span);
                !self.in_record && first == record.tag.map(|tag| tag.1)
            }
            _ => specifier.has_body(),
        };
        list.iter().find(introduces).filter(|_| base.replacement.is_some())
    }

    /// The tag that replaced specifiers would have declared, as a declaration of its own.
    fn displaced_tag(&mut self, list: &[Specifier], base: &Base) -> String {
        let Some(specifier) = self.displaced(list, base) else { return String::new() };
        if let SpecifierKind::Record(record) = &specifier.kind {
            // Without a tag it would declare nothing, or an anonymous member.
            self.spelled_records.borrow_mut().extend(self.program.records.get(&record.keyword.start));
        }
        let span = if specifier.has_body() {
            self.tree.annotations.with_trailing(specifier.span)
        } else {
            specifier.span
        };
        self.edited(span, |this, output| this.type_specifier(specifier, output)) + "; "
    }

    /// The variable lengths of a shared array type that a declarator has and C will not see.
    fn hidden_lengths(&self, declarator: DeclaratorId) -> Vec<ExprId> {
        let program = self.program;
        let is_variable = |length: ExprId| {
            program.constant(length).is_none() && program.multiple_of_threads(length).is_none()
        };
        (self.tree.declarator_parts(declarator))
            .filter_map(|part| match self.tree[part].kind {
                DeclaratorKind::Array(_, _, ArraySize::Expr(length))
                    if program.types.is_shared(program.applied_to[part]) =>
                {
                    Some(length)
                }
                _ => None,
            })
            .filter(|&length| self.context.function.is_some() && !self.in_record && is_variable(length))
            .collect()
    }

    /// Variables that hold those lengths. With the typedefs, C refuses a jump past them as it should.
    fn save_lengths(&mut self, declarator: DeclaratorId) -> String {
        let lengths = self.hidden_lengths(declarator);
        self.saved_lengths.extend(&lengths);
        lengths
            .into_iter()
            .map(|length| {
                format!(
                    "const long __length_{0} = {1}; typedef char (*__scope_{0})[__length_{0}] __attribute__((unused)); ",
                    length.index(),
                    self.value(length)
                )
            })
            .collect()
    }

    /// Whether a declaration becomes more than one, so that it cannot stay in the head of a `for`.
    pub(super) fn becomes_several(&self, stmt: StmtId) -> bool {
        let StmtKind::Declaration(declaration) = &self.tree[stmt].kind else { return false };
        let bases: Vec<Base> = declaration
            .declarators
            .iter()
            .map(|item| self.rewrite(item.declarator, Role::Declared(None)).base)
            .collect();
        bases.windows(2).any(|pair| pair[0] != pair[1])
            || bases.first().is_some_and(|base| self.displaced(&declaration.specifiers, base).is_some())
            || declaration.declarators.iter().any(|item| !self.hidden_lengths(item.declarator).is_empty())
    }

    pub(super) fn declaration(
        &mut self,
        declaration: &Declaration,
        span: Span,
        are_parameters: bool,
        output: &mut Splice,
    ) {
        let Declaration { specifiers, declarators } = declaration;
        if declarators.is_empty() {
            return self.specifiers(specifiers, &Base::default(), false, output);
        }
        let (mut earlier, mut after) = (None::<(Base, u32)>, String::new());
        for item in declarators {
            let symbol = self.program.declared[item.declarator];
            let Rewrite { base, kept } = self.rewrite(
                item.declarator,
                if are_parameters { Role::Parameter } else { Role::Declared(symbol) },
            );
            let lengths = if are_parameters { String::new() } else { self.save_lengths(item.declarator) };
            match earlier {
                None => {
                    self.leading_specifiers(specifiers, &base, item.declarator, span.start, &lengths, output)
                }
                Some((before, _)) if before == base && lengths.is_empty() => {}
                Some((_, end)) => {
                    let text = format!(
                        "; {lengths}{} ",
                        self.repeated_specifiers(specifiers, base.clone(), item.declarator)
                    );
                    let next = self.tree.annotations.with_leading(self.tree[item.declarator].span).start;
                    output.replace(Span::new(end, next), &text);
                }
            }
            self.declarator(item.declarator, kept, output);
            self.declarator_tail(item, symbol, output);
            if let Some(symbol) = symbol.filter(|&symbol| self.program.symbols[symbol].function_depth > 0) {
                after += &self.block_scope_setup(symbol, item);
            }
            let last = item.initializer.map(Node::Initializer).or(item.bit_width.map(Node::Expr));
            earlier = Some((
                base,
                self.tree
                    .annotations
                    .with_trailing(last.map_or(Span::at(item.end), |last| self.tree.span(last)))
                    .end,
            ));
        }
        output.insert(span.end, &after);
    }

    fn leading_specifiers(
        &mut self,
        list: &[Specifier],
        base: &Base,
        declarator: DeclaratorId,
        start: u32,
        before: &str,
        output: &mut Splice,
    ) {
        let before = format!("{before}{}", self.displaced_tag(list, base));
        output.insert(self.tree.annotations.attributes_start(start), &before);
        if list.is_empty() && base.thread_local {
            output.insert(start, "__thread int ");
        }
        self.specifiers(list, base, self.specifies_shared_pointer(declarator), output);
    }

    /// A declarator's width or initialiser.
    fn declarator_tail(&mut self, item: &InitDeclarator, symbol: Option<SymbolId>, output: &mut Splice) {
        let program = self.program;
        let entry = symbol.map(|symbol| &program.symbols[symbol]);
        let end = self.tree.annotations.with_trailing(Span::at(item.end)).end;
        let is_shared = entry.is_some_and(|entry| program.types.is_shared(entry.ty));
        if is_shared && entry.is_some_and(|entry| entry.function_depth > 0) {
            output.insert(end, " __attribute__((unused))");
        }
        // Thread-local storage has no common symbols, and tentative definitions repeat between files.
        if symbol.zip(entry).is_some_and(|(symbol, entry)| {
            program.is_per_thread(symbol)
                && entry.external
                && !entry.initialised
                && entry.definition == Some(item.declarator)
        }) {
            output.insert(end, " __attribute__((weak))");
        }
        item.bit_width.into_iter().for_each(|width| self.expr(width, output));
        match item.initializer {
            // `extern` with an initialiser defines the object, and so must define its proxy.
            Some(initializer) if is_shared => {
                output.replace(Span::new(end, self.tree[initializer].span.end), " = 0")
            }
            Some(initializer) => self.node(Node::Initializer(initializer), output),
            None => {}
        }
    }

    pub(super) fn function(&mut self, function: &Function, output: &mut Splice) {
        let (program, head) = (self.program, &function.head);
        let symbol = program.declared[head.declarator];
        let is_main = symbol.is_some_and(|symbol| self.is_main(symbol));
        let in_void_main = is_main && self.returns_void(head.declarator);
        let rewrite = self.rewrite(head.declarator, Role::Declared(symbol));
        if symbol.is_some_and(|symbol| self.deserves_inlining(symbol, function)) {
            output.insert(head.span.start, "__inline__ ");
        }
        self.leading_specifiers(
            &head.specifiers,
            &rewrite.base,
            head.declarator,
            head.span.start,
            "",
            output,
        );
        self.declarator(head.declarator, rewrite.kept, output);
        let mut parameters = Vec::new();
        if let Some(Parameters::Prototype { list, .. }) = self.tree.declared_parameters(head.declarator) {
            parameters.extend(list.iter().map(|&parameter| self.tree[parameter].declarator));
        }
        for &stmt in &function.old_style {
            if let StmtKind::Declaration(declaration) = &self.tree[stmt].kind {
                self.within(Context { in_parameters: true, ..self.context }, |this| {
                    this.declaration(declaration, this.tree[stmt].span, true, output)
                });
                parameters.extend(declaration.declarators.iter().map(|item| item.declarator));
            }
        }
        let body = self.tree[function.body].span;
        let outer_loops = std::mem::take(&mut self.loops);
        self.temporaries = if self.context.function.is_none() { 0 } else { self.temporaries };
        self.within(Context { function: Some(function.body), in_void_main, ..Context::default() }, |this| {
            let lengths: String =
                parameters.into_iter().map(|parameter| this.save_lengths(parameter)).collect();
            let brace = if this.tree.text(body).starts_with('{') { 1 } else { 2 };
            output.insert(body.start + brace, &lengths);
            this.stmt(function.body, output);
            // The runtime uses main's value, which C89 leaves undefined at the closing brace.
            if in_void_main || is_main && !this.tree.dialect.c99 {
                output.insert(body.end - brace, "return 0; ");
            }
        });
        self.loops = outer_loops;
    }

    /// Programs written for other UPC compilers define functions with a bare `inline`, often in a header,
    /// and never externally. C17 §6.7.4p7 lets a call use that definition, so each file gets its own;
    /// where the address is taken it must be the same in all, so the linker picks one.
    fn linkable_inline(&self, symbol: SymbolId) -> Option<&'static str> {
        let of = &self.program.symbols[symbol];
        let is_defined = self.program.function_bodies.contains_key(&symbol) && !of.in_system_header;
        let words = if of.uses_as_value == 0 {
            "__attribute__((unused)) static __inline__"
        } else {
            "__attribute__((weak))"
        };
        (of.only_inline && is_defined && self.tree.dialect.standard_inline).then_some(words)
    }

    /// Shared accesses make a small function look large to the C compiler, which would have inlined its
    /// C twin. Only a static function with no attributes or earlier declaration is given the hint.
    fn deserves_inlining(&self, symbol: SymbolId, function: &Function) -> bool {
        const SMALL_BODY_BYTES: u32 = 500;
        let (of, head, body) = (&self.program.symbols[symbol], &function.head, self.tree[function.body].span);
        let is_plain = |one: &Specifier| {
            !matches!(one.kind, SpecifierKind::Storage(Storage::Inline))
                && self.tree.annotations.at(one.span.start).is_empty()
                && self.tree.annotations.at(one.span.end).is_empty()
        };
        self.program.options.optimise
            && !of.external
            && of.function_depth == 0
            && head.span.contains(of.span)
            && head.specifiers.iter().all(is_plain)
            && body.end - body.start <= SMALL_BODY_BYTES
            && self.analysis.reads_shared(function.body)
    }

    fn is_main(&self, symbol: SymbolId) -> bool {
        self.program.symbols[symbol].external && self.program.name_of(symbol) == "main"
    }

    fn returns_void(&self, declarator: DeclaratorId) -> bool {
        let types = &self.program.types;
        matches!(types[self.program.declared_type(declarator)].kind, Kind::Function { returns, .. } if types.is_void(returns))
    }
}
