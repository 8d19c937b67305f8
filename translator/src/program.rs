//! The typed tree: the syntax tree with what the checker found out about it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use upcc_syntax::{
    AnnotationKind, Arena, ArraySize, Declarator, DeclaratorId, DeclaratorKind, Expr, ExprId, ExprKind, Id,
    Name, Node, Span, StmtId, Table, Tree, TypeNameId,
};

use crate::Options;
use crate::types::{Block, Field, Length, Qualifiers, RecordId, Speller, TypeId, Types, spell};

pub type SymbolId = Id<Symbol>;

/// One for all declarations of an entity.
pub struct Symbol {
    pub name: Name,
    /// The name in the first declaration.
    pub span: Span,
    pub ty: TypeId,
    pub kind: SymbolKind,
    /// How many function definitions enclose it. Zero at file scope and for anything with linkage.
    pub function_depth: u32,
    pub external: bool,
    /// The declarator that defines it here: the one with an initialiser, or else the last tentative one.
    pub definition: Option<DeclaratorId>,
    pub initialised: bool,
    /// Code that does not name it may read or write it.
    pub escapes: bool,
    /// Some inner scope uses its name for something else.
    pub hidden: bool,
    pub in_system_header: bool,
    pub thread_local: bool,
    /// Declared `const` or `pure`, and whether it may read memory.
    pub pure: Option<bool>,
    pub noreturn: bool,
    /// A function that C would give no external definition here: each declaration says `inline` alone.
    pub only_inline: bool,
    /// How often a function is named other than to call it.
    pub uses_as_value: u32,
    pub weak: bool,
    pub has_cleanup: bool,
    pub alignment: u64,
    /// The value of an enumerator or a `constexpr` object, and the records whose layout gave it.
    pub value: Option<Box<(i128, Vec<RecordId>)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Automatic,
    Static,
    Function,
    Typedef,
    Enumerator,
}

#[derive(Clone, Copy)]
pub struct Typed {
    /// Before decay. Only an lvalue's type is shared.
    pub ty: TypeId,
    pub symbol: Option<SymbolId>,
    pub conversion: Conversion,
    /// `#pragma upc strict` is in force here.
    pub strict_by_default: bool,
}

/// What must be done to a value for the place where it is used (§6.4.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    None,
    ToNull,
    DropPhase,
    ToLocal,
}

/// An address in a static initialiser that is known only at start-up.
#[derive(Clone, Copy)]
pub struct Patch {
    pub value: ExprId,
    pub ty: TypeId,
    pub offset: u64,
}

pub struct Program<'a> {
    pub tree: &'a Tree<'a>,
    pub options: &'a Options,
    pub types: Types,
    pub symbols: Arena<Symbol>,
    pub typed: Table<Expr, Typed>,
    /// The type that each part of a declarator is applied to. For the name, the declared type.
    pub applied_to: Table<Declarator, TypeId>,
    /// What each whole declarator declares.
    pub declared: Table<Declarator, Option<SymbolId>>,
    /// The record that a specifier names, by the position of its keyword.
    pub records: FxHashMap<u32, RecordId>,
    /// The record whose tag an enumeration hides, by the position of each `enum` that names the latter.
    pub hidden_by_enums: FxHashMap<u32, RecordId>,
    /// The operand that a `_Generic` or `__builtin_choose_expr` stands for.
    pub chosen: FxHashMap<ExprId, ExprId>,
    pub patches: FxHashMap<SymbolId, Vec<Patch>>,
    pub patched_values: FxHashSet<ExprId>,
    pub function_bodies: FxHashMap<SymbolId, StmtId>,
    pub largest_block: u64,
    /// Records whose layout the output depends on, so that it must assert it.
    pub relied_on: RefCell<BTreeSet<RecordId>>,
}

impl<'a> Program<'a> {
    pub fn new(tree: &'a Tree<'a>, options: &'a Options) -> Self {
        let untyped = Typed {
            ty: Types::UNKNOWN,
            symbol: None,
            conversion: Conversion::None,
            strict_by_default: false,
        };
        Program {
            tree,
            options,
            types: Types::new(options.wide_pointers),
            symbols: Arena::default(),
            typed: tree.exprs.table(untyped),
            applied_to: tree.declarators.table(Types::UNKNOWN),
            declared: tree.declarators.table(None),
            records: FxHashMap::default(),
            hidden_by_enums: FxHashMap::default(),
            chosen: FxHashMap::default(),
            patches: FxHashMap::default(),
            patched_values: FxHashSet::default(),
            function_bodies: FxHashMap::default(),
            largest_block: 0,
            relied_on: RefCell::default(),
        }
    }

    pub fn ty(&self, expr: ExprId) -> TypeId {
        self.typed[expr].ty
    }

    pub fn declared_type(&self, declarator: DeclaratorId) -> TypeId {
        self.applied_to[self.tree.declarator_parts(declarator).last().unwrap_or(declarator)]
    }

    pub fn named_type(&self, name: TypeNameId) -> TypeId {
        self.declared_type(self.tree[name].declarator)
    }

    pub fn name_of(&self, symbol: SymbolId) -> &'a str {
        self.tree.name(self.symbols[symbol].name)
    }

    /// The expression inside any parentheses and selections.
    pub fn bare(&self, expr: ExprId) -> ExprId {
        let expr = self.tree.without_parens(expr);
        match self.tree[expr].kind {
            ExprKind::Generic(_) | ExprKind::Call(_) => {
                self.chosen.get(&expr).map_or(expr, |&chosen| self.bare(chosen))
            }
            _ => expr,
        }
    }

    pub fn kind(&self, expr: ExprId) -> &'a ExprKind {
        &self.tree[self.bare(expr)].kind
    }

    /// The symbol that an expression names, if it is just a name.
    pub fn symbol(&self, expr: ExprId) -> Option<SymbolId> {
        self.typed[self.bare(expr)].symbol
    }

    /// The name that a call's callee consists of, declared or not.
    pub fn callee_name(&self, callee: ExprId) -> Option<&'a str> {
        if let ExprKind::Name(name) = *self.kind(callee) { Some(self.tree.name(name)) } else { None }
    }

    /// Whether a selection has a shared type in it, so that the C compiler could not make it.
    pub fn selects_by_upc(&self, selection: ExprId) -> bool {
        let mut found = false;
        self.tree.children(Node::Expr(selection), &mut |child| {
            found |= match child {
                Node::Expr(operand) => self.types.mentions_shared(self.ty(operand)),
                Node::TypeName(name) => self.types.mentions_shared(self.named_type(name)),
                _ => false,
            };
        });
        found && self.chosen.contains_key(&selection)
    }

    pub fn compares_shared_types(&self, expr: ExprId) -> bool {
        let ExprKind::Call(call) = &self.tree[expr].kind else { return false };
        self.callee_name(call.callee) == Some("__builtin_types_compatible_p")
            && call.arguments.iter().any(|&argument| self.types.mentions_shared(self.ty(argument)))
    }

    pub fn is_shared(&self, expr: ExprId) -> bool {
        self.types.is_shared(self.ty(expr))
    }

    /// What the expression's value points to, if that is shared.
    pub fn shared_target(&self, expr: ExprId) -> Option<TypeId> {
        self.types.shared_target(self.ty(expr))
    }

    /// The operands of `a[b]` or `a + b`, the pointer first.
    pub fn pointer_first(&self, one: ExprId, other: ExprId) -> (ExprId, ExprId) {
        if self.types.target(self.ty(other)).is_some() { (other, one) } else { (one, other) }
    }

    /// §6.5.1.1: a qualifier decides, or else the pragma in force where the access is written.
    pub fn is_strict(&self, lvalue: ExprId) -> bool {
        self.types.qualifiers(self.ty(lvalue)).strict.unwrap_or(self.typed[lvalue].strict_by_default)
    }

    /// Whether an OpenMP pragma with this word in it stands before the statement.
    pub fn is_under_pragma(&self, stmt: Span, word: &str) -> bool {
        let mut pragmas = self
            .tree
            .annotations
            .at(stmt.start)
            .iter()
            .filter(|one| matches!(one.kind, AnnotationKind::OpenMp(_)));
        self.tree.dialect.openmp
            && pragmas.any(|pragma| {
                self.tree
                    .text(pragma.span)
                    .split(|letter: char| !letter.is_alphabetic())
                    .any(|one| one == word)
            })
    }

    /// The record and field that `a.b` or `a->b` names.
    pub fn member(&self, expr: ExprId) -> Option<(TypeId, Field)> {
        let ExprKind::Member { base, name, arrow } = *self.kind(expr) else { return None };
        let record = if arrow { self.types.target(self.ty(base))? } else { self.ty(base) };
        Some((record, self.types.field(record, name)?))
    }

    pub fn bit_width(&self, expr: ExprId) -> Option<u64> {
        self.member(expr)?.1.bit_width
    }

    /// The lengths of shared arrays in a type name that must be evaluated exactly once.
    pub fn lengths_with_effects(&self, name: TypeNameId) -> Vec<ExprId> {
        let parts = self.tree.declarator_parts(self.tree[name].declarator);
        let lengths = parts.filter_map(|part| match self.tree[part].kind {
            DeclaratorKind::Array(_, _, ArraySize::Expr(length))
                if self.types.is_shared(self.applied_to[part]) =>
            {
                Some(length)
            }
            _ => None,
        });
        lengths.filter(|&length| self.constant(length).is_none() && self.has_effects(length)).collect()
    }

    pub fn has_effects(&self, expr: ExprId) -> bool {
        self.tree.any(Node::Expr(expr), &mut |node| {
            let Node::Expr(part) = node else { return false };
            matches!(self.tree[part].kind, ExprKind::Call(_) | ExprKind::Assign(..) | ExprKind::Step { .. })
        })
    }

    /// The alignment that the declaration of the variable which `expr` names asks for, or 0.
    pub fn asked_alignment(&self, expr: ExprId) -> u64 {
        self.symbol(expr).map_or(0, |symbol| self.symbols[symbol].alignment)
    }

    /// Whether an expression's conversion takes a call. That of a null pointer, however cast, does not.
    pub fn converts_at_run_time(&self, expr: ExprId) -> bool {
        let uncast = |&part: &ExprId| {
            if let ExprKind::Cast(_, operand) = *self.kind(part) { Some(operand) } else { None }
        };
        matches!(self.typed[expr].conversion, Conversion::DropPhase | Conversion::ToLocal)
            && !std::iter::successors(uncast(&expr), uncast).any(|operand| self.is_null_constant(operand))
    }

    pub fn is_lvalue(&self, expr: ExprId) -> bool {
        match *self.kind(expr) {
            ExprKind::Member { base, arrow, .. } => arrow || self.is_lvalue(base),
            ExprKind::Name(_) | ExprKind::Index(..) | ExprKind::CompoundLiteral(..) => true,
            ExprKind::Unary(op, _) => op == upcc_syntax::UnaryOp::Deref,
            _ => false,
        }
    }

    /// Whether an expression is an array that is a member of a record, or a row of one.
    pub fn is_member_array(&self, array: ExprId) -> bool {
        self.types.is_array(self.ty(array))
            && match *self.kind(array) {
                ExprKind::Member { .. } => true,
                ExprKind::Index(base, _) => self.is_member_array(base),
                _ => false,
            }
    }

    /// The variable that an lvalue is part of, if it is reached through no pointer.
    pub fn root_variable(&self, lvalue: ExprId) -> Option<SymbolId> {
        let is_array = |expr: &ExprId| self.types.is_array(self.ty(*expr));
        let within = |pointer: ExprId| {
            let array = Some(pointer).filter(is_array).unwrap_or_else(|| self.pointer_address(pointer).base);
            is_array(&array).then(|| self.root_variable(array))?
        };
        match *self.kind(lvalue) {
            ExprKind::Name(_) => self.symbol(lvalue),
            ExprKind::Member { base, arrow: false, .. }
            | ExprKind::Unary(upcc_syntax::UnaryOp::ComplexPart { .. }, base) => self.root_variable(base),
            ExprKind::Member { base, .. } | ExprKind::Unary(upcc_syntax::UnaryOp::Deref, base) => {
                within(base)
            }
            ExprKind::Index(base, index) => {
                let base = self.pointer_first(base, index).0;
                if self.types.target(self.ty(base)).is_none() {
                    self.root_variable(base)
                } else {
                    within(base)
                }
            }
            _ => None,
        }
    }

    /// Whether, under `-pthreads`, each thread needs its own copy of this private object. A constant
    /// that cannot hold an address is the same for all. The C library's variables are its own affair,
    /// except for `getopt`'s, which the runtime keeps for each thread.
    pub fn is_per_thread(&self, symbol: SymbolId) -> bool {
        let of = &self.symbols[symbol];
        let qualifiers = self.types.qualifiers(of.ty);
        let is_getopts = || matches!(self.name_of(symbol), "optind" | "optarg" | "opterr" | "optopt");
        let is_librarys = || {
            of.external
                && (of.in_system_header || self.name_of(symbol) == "environ")
                && of.definition.is_none()
                && !is_getopts()
        };
        self.options.pthreads
            && of.kind == SymbolKind::Static
            && !of.thread_local
            && qualifiers.shared.is_none()
            && (!qualifiers.constant || self.types.holds_pointers(of.ty))
            && !is_librarys()
    }

    /// The size of a type, which the output will then assert if it is a record's.
    pub fn relied_on_size(&self, ty: TypeId) -> Option<u64> {
        let size = self.types.size(ty)?;
        self.relied_on.borrow_mut().extend(self.types.record(self.types.element(ty)));
        Some(size.bytes)
    }

    /// The type as a UPC programmer would write it, in backquotes.
    pub fn describe(&self, ty: TypeId) -> String {
        format!("`{}`", spell(self, ty, "", true))
    }
}

/// The qualifiers in `of` that `already` lacks.
fn upc_qualifiers(of: Qualifiers, already: Qualifiers) -> String {
    let shared = match of.shared.filter(|_| of.shared != already.shared) {
        None => String::new(),
        Some(Block::Default) => "shared ".to_owned(),
        Some(Block::Star) => "shared [*] ".to_owned(),
        Some(Block::Size(0)) => "shared [] ".to_owned(),
        Some(Block::Size(size)) => format!("shared [{size}] "),
    };
    let words = |of: Qualifiers| {
        [(of.constant, "const "), (of.volatile, "volatile "), (of.atomic, "_Atomic ")]
            .into_iter()
            .chain([(of.strict == Some(true), "strict "), (of.strict == Some(false), "relaxed ")])
    };
    let added = words(of).zip(words(already)).filter(|(word, before)| word.0 && !before.0);
    added.map(|(word, _)| word.1).collect::<String>() + &shared
}

impl Speller for Program<'_> {
    fn types(&self) -> &Types {
        &self.types
    }

    fn word(&self, ty: TypeId, _qualified: bool) -> Option<String> {
        let alias = self.types[ty].alias?;
        let aliased = self.symbols[alias].ty;
        // What a message is about is often the block size, which a typedef would hide.
        let hides_layout =
            self.types.shared_target(aliased).is_some_and(|target| self.types.is_complete(target))
                || self.types.is_shared(aliased) && self.types.is_complete(aliased);
        (!hides_layout).then(|| {
            upc_qualifiers(self.types[ty].qualifiers, self.types[aliased].qualifiers) + self.name_of(alias)
        })
    }

    fn qualifiers(&self, ty: TypeId) -> String {
        upc_qualifiers(self.types[ty].qualifiers, Qualifiers::default())
    }

    fn record(&self, record: RecordId) -> String {
        let record = &self.types.records[record];
        format!("{} {}", record.keyword(), record.tag.map_or("{...}", |tag| self.tree.name(tag)))
    }

    fn length(&self, length: Length) -> String {
        match length {
            Length::Unspecified => String::new(),
            Length::Fixed(length) => length.to_string(),
            Length::Threads(1) => "THREADS".to_owned(),
            Length::Threads(factor) => format!("{factor} * THREADS"),
            Length::Variable(length) => self.tree.text(self.tree[length].span).to_owned(),
        }
    }
}
