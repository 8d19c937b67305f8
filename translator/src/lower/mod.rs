//! Rewrites UPC constructs as C that calls `upcr.h`.
//!
//! The output is the input with some nodes' text replaced. A node that has no UPC of its own is copied,
//! and its children are visited in turn. So plain C, comments aside, goes out exactly as it came in.

mod access;
mod atomics;
mod batches;
mod constructors;
mod debugger;
mod declaration;
mod expr;
mod late_statics;
mod local_pointers;
mod loops;
mod pointer;
pub mod readable;
mod runs;
mod spelling;
mod statics;
mod stmt;
mod streams;
pub mod tools;
mod unused;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;
use upcc_syntax::{AnnotationKind, ExprId, InitializerKind, Node, Span, StmtId};

use crate::diagnostic::Diagnostic;
use crate::opt::Analysis;
use crate::program::{Program, SymbolId};
use crate::splice::{AnnotationEdits, Splice};
use crate::types::RecordId;

/// Returns the C, and the optimiser's remarks.
pub fn lower(program: &Program) -> (String, Vec<Diagnostic>) {
    let analysis = Analysis::new(program);
    let spelled_records = RefCell::default();
    let edits = Lowerer::new(program, &analysis, &spelled_records, &[]).annotation_edits();
    loop {
        let mut lowerer = Lowerer::new(program, &analysis, &spelled_records, &edits);
        let (text, places) = lowerer.unit();
        // A later line can turn out to need a tag on, or an assertion about, a record already passed.
        if !lowerer.missed_a_record() {
            return (lowerer.without_unused(text, places), lowerer.remarks);
        }
    }
}

struct Lowerer<'a> {
    program: &'a Program<'a>,
    tree: &'a upcc_syntax::Tree<'a>,
    analysis: &'a Analysis<'a>,
    annotation_edits: &'a AnnotationEdits,
    /// Records that generated code names by their tags.
    spelled_records: &'a RefCell<BTreeSet<RecordId>>,
    /// Records that this pass has gone by, with the tag it gave each and whether it asserted its layout.
    passed_records: Vec<(RecordId, bool, bool)>,
    /// The records hidden by enumerations that kept their tags.
    left_hidden: Vec<RecordId>,
    /// Assertions to put after the current declaration.
    assertions: String,
    /// Block-scope shared objects that start-up code must name, so that their proxies are at file scope.
    hoisted: FxHashSet<SymbolId>,
    /// Array lengths that are kept in variables, since their declarators are gone.
    saved_lengths: FxHashSet<ExprId>,
    /// Expressions whose value nothing uses.
    discarded: FxHashSet<ExprId>,
    /// Shared lvalues that `asm` or `omp atomic` works on, which must stay lvalues.
    operated_in_place: FxHashSet<ExprId>,
    /// Names of shared arrays whose subscripts `--check` must test.
    accessed_arrays: FxHashSet<ExprId>,
    /// For `--check`, the lvalues that are not simply read.
    local_uses: rustc_hash::FxHashMap<ExprId, local_pointers::Use>,
    detours: late_statics::Detours,
    /// Among the members of a structure or union.
    in_record: bool,
    context: Context,
    loops: loops::State,
    temporaries: u32,
    remarks: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
struct Context {
    /// The body of the function being defined.
    function: Option<StmtId>,
    /// In `void main`, which is made to return 0.
    in_void_main: bool,
    /// Only the type matters, so accesses stay lvalues.
    unevaluated: bool,
    /// Among parameters, whose array lengths are evaluated outside the function's body.
    in_parameters: bool,
    /// In start-up code, far from the scope that the expression was written in.
    out_of_scope: bool,
    /// In start-up code, whose compound literals stand for objects of static storage.
    in_start_up: bool,
}

impl<'a> Lowerer<'a> {
    fn new(
        program: &'a Program<'a>,
        analysis: &'a Analysis<'a>,
        spelled_records: &'a RefCell<BTreeSet<RecordId>>,
        annotation_edits: &'a AnnotationEdits,
    ) -> Self {
        Lowerer {
            program,
            tree: program.tree,
            analysis,
            annotation_edits,
            spelled_records,
            passed_records: Vec::new(),
            left_hidden: Vec::new(),
            assertions: String::new(),
            hoisted: statics::hoisted_objects(program),
            saved_lengths: FxHashSet::default(),
            discarded: FxHashSet::default(),
            operated_in_place: FxHashSet::default(),
            accessed_arrays: FxHashSet::default(),
            local_uses: Default::default(),
            detours: late_statics::Detours::new(program),
            in_record: false,
            context: Context::default(),
            loops: loops::State::default(),
            temporaries: 0,
            remarks: Vec::new(),
        }
    }

    fn annotation_edits(&mut self) -> Vec<(Span, String)> {
        let mut edits = Vec::new();
        for annotation in self.tree.annotations.all() {
            if annotation.kind.is_upcs() {
                edits.push((annotation.span, String::new()));
            }
            self.context.function = matches!(annotation.kind, AnnotationKind::OpenMp(_))
                .then(|| self.tree.items.first().copied())
                .flatten();
            for &expr in annotation.kind.expressions() {
                edits.push((self.tree[expr].span, self.value(expr)));
            }
        }
        edits.extend(self.misplaced_hints().map(|hint| (hint, String::new())));
        edits.sort_by_key(|(span, _)| *span);
        edits
    }

    /// Attributes for pointers, in items that declare a pointer-to-shared: C would refuse them on an integer.
    fn misplaced_hints(&self) -> impl Iterator<Item = Span> {
        let (program, annotations) = (self.program, &self.tree.annotations);
        self.tree.items.iter().flat_map(move |&item| {
            let hints = annotations.within(annotations.with_leading(program.tree[item].span)).iter();
            let hints: Vec<Span> = hints
                .filter_map(|one| if let AnnotationKind::PointerHint(hint) = one.kind { Some(hint) } else { None })
                .collect();
            let mut is_shared = |node| matches!(node, Node::Declarator(part) if program.types.mentions_shared(program.applied_to[part]));
            if !hints.is_empty() && program.tree.any(Node::Stmt(item), &mut is_shared) { hints } else { Vec::new() }
        })
    }

    /// The output, and where in it each of the system headers' items is.
    fn unit(&mut self) -> (String, Vec<(StmtId, Range<usize>)>) {
        let (mut output, mut places) = (self.splice_from(0), Vec::new());
        let mut prelude = Some(self.prelude());
        for &item in &self.tree.items {
            let span = self.tree[item].span;
            let is_systems = self.tree.lines.position(span.end).system;
            if !is_systems {
                output.insert(
                    self.tree.annotations.with_leading(span).start,
                    &prelude.take().unwrap_or_default(),
                );
            }
            let start = output.length_at(self.tree.annotations.attributes_start(span.start));
            self.block_item(item, &mut output);
            places.extend(is_systems.then(|| (item, start..output.length_at(span.end))));
        }
        (self.with_epilogue(output.finish(self.tree.source.len() as u32)), places)
    }

    fn splice_from(&self, start: u32) -> Splice<'a> {
        Splice::new(self.tree, self.annotation_edits, start)
    }

    fn node(&mut self, node: Node, output: &mut Splice) {
        match node {
            Node::Expr(expr) => self.expr(expr, output),
            Node::Stmt(stmt) => self.stmt(stmt, output),
            Node::TypeName(name) => self.type_name(name, false, output),
            Node::Declarator(part) => self.declarator_part(part, output),
            Node::Initializer(initializer) => match self.tree[initializer].kind {
                InitializerKind::Expr(value) if self.program.patched_values.contains(&value) => {
                    output.replace(self.tree[value].span, "0")
                }
                _ => self.children(node, output),
            },
        }
    }

    fn children(&mut self, node: Node, output: &mut Splice) {
        self.tree.walk(node, &mut |part| match part {
            _ if part == node => true,
            Node::Expr(expr) => !self.replace_expr(expr, output),
            Node::Stmt(stmt) if self.is_plain_if(stmt) => true,
            _ => {
                self.node(part, output);
                false
            }
        });
    }

    /// The text of `span` after `edit` has worked on it.
    fn edited(&mut self, span: Span, edit: impl FnOnce(&mut Self, &mut Splice)) -> String {
        let mut output = self.splice_from(span.start);
        edit(self, &mut output);
        output.finish(span.end)
    }

    fn render(&mut self, node: Node) -> String {
        self.edited(self.tree.span(node), |this, output| this.node(node, output))
    }

    fn within<T>(&mut self, context: Context, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = body(self);
        self.context = outer;
        result
    }

    fn unevaluated<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Context { unevaluated: true, ..self.context }, body)
    }

    /// A name that says what a temporary holds, and hides no other.
    fn temporary(&mut self, purpose: &str) -> String {
        self.temporaries += 1;
        format!("__{purpose}_{}", self.temporaries)
    }
}
