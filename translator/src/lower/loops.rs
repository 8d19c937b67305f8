//! Loops: the choice between runs and plain lowering, and the plain lowering itself, in which
//! `upc_forall` tests each iteration's affinity (§6.6.2).

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upcc_syntax::{ExprId, Loop, LoopKind, Node, Span, StmtId};

use super::Lowerer;
use super::batches::OpenBatch;
use super::runs::{Cursors, Lane};
use super::streams::Served;
use crate::opt::{self, Anchor, MAX_LOOP_DEPTH, Obstacle, Ranges, Surroundings, Waiting};
use crate::program::SymbolId;
use crate::splice::Splice;

/// What the loops around the current point have set up.
#[derive(Clone, Default)]
pub struct State {
    pub depth: usize,
    /// Inside a `upc_forall` with an affinity, so that no other here can be the controlling one.
    pub in_forall: bool,
    /// In the second copy of a body. Loops here get no second copy, which keeps the code's size linear.
    pub in_fallback: bool,
    /// Under an OpenMP pragma that needs the nest as it is written.
    pub is_frozen: bool,
    ranges: Ranges,
    /// The variable that says how far apart a thread's iterations are.
    pub own_stride: String,
    pub served: FxHashMap<Anchor, Rc<Served>>,
    /// Conditions whose value is known.
    pub settled: Vec<(ExprId, bool)>,
    /// Variables that may have lost all their uses, after the statements that set them.
    pub idle: Vec<(StmtId, SymbolId)>,
    pub batches: Vec<Rc<OpenBatch>>,
    /// The accesses that the innermost loop makes one at a time, unless it makes all so.
    pub unserved: Option<Vec<(ExprId, Obstacle)>>,
    /// Where the innermost loop keeps the cursors of those inside it, and where its own are kept.
    inner_cursors: Option<Rc<Cursors>>,
    pub outer_cursors: Option<Rc<Cursors>>,
    /// Set for the inner loop of a nest whose iterations run side by side.
    pub lane: Option<Rc<Lane>>,
    /// Additions whose order has changed.
    pub wrapping_sums: Vec<ExprId>,
}

impl Lowerer<'_> {
    pub(super) fn iteration(&mut self, stmt: StmtId, of: &Loop, output: &mut Splice) {
        if self.loops.depth >= MAX_LOOP_DEPTH {
            let may_wait = self.context.function.is_some_and(|body| self.analysis.reads_shared(body));
            let in_forall = self.loops.in_forall;
            self.plain_loop(stmt, of, if may_wait { Waiting::Perhaps } else { Waiting::Never }, output);
            self.loops.in_forall = in_forall;
            return;
        }
        let (outer, span) = (self.loops.clone(), self.tree[stmt].span);
        self.loops.depth += 1;
        self.loops.outer_cursors = self.loops.inner_cursors.take().filter(|_| self.loops.lane.is_none());
        self.loops.is_frozen |=
            ["collapse", "ordered", "tile"].iter().any(|word| self.program.is_under_pragma(span, word));
        if !self.analysis.concerns_shared_data(stmt, of) {
            self.plain_loop(stmt, of, Waiting::Never, output);
            self.loops = outer;
            return;
        }
        let waiting = self.analysis.waiting(stmt, of);
        let plan =
            (self.program.options.optimise && !self.loops.is_frozen).then(|| self.plan(stmt, of)).flatten();
        if plan.as_ref().is_some_and(opt::Plan::changes_anything) {
            self.analysis.hints(stmt).for_each(|hint| output.replace(hint, ""));
        }
        if self.program.options.optimise {
            self.loops.ranges = self.analysis.ranges_inside(stmt, of, &outer.ranges);
        }
        self.loops.unserved = plan.as_ref().map(|plan| plan.obstacles.clone());
        let plan = plan.filter(|plan| plan.changes_anything());
        self.with_set_up(stmt, of, output, |this, output| match plan {
            Some(plan) => output.replace(span, &this.runs(stmt, of, &plan, waiting)),
            None => this.plain_loop(stmt, of, waiting, output),
        });
        self.loops = outer;
    }

    /// Has `lower` write a loop, inside a block that declares whatever batches and cursors it comes to use.
    fn with_set_up(
        &mut self,
        stmt: StmtId,
        of: &Loop,
        output: &mut Splice,
        lower: impl FnOnce(&mut Self, &mut Splice),
    ) {
        let span = self.tree[stmt].span;
        // A pragma must stay next to its loop, and one batch cannot serve lanes with different pointers.
        if !self.program.options.optimise
            || self.loops.lane.is_some()
            || self.loops.is_frozen
            || !self.tree.annotations.at(span.start).is_empty()
        {
            return lower(self, output);
        }
        let cursors = Rc::new(Cursors { host: stmt, declarations: Default::default() });
        self.loops.inner_cursors = self.analysis.can_keep_cursors(stmt, of).then(|| cursors.clone());
        let outer_batches = self.begin_batches(stmt);
        let text = self.edited(span, lower);
        let declarations = self.end_batches(outer_batches) + &cursors.declarations.borrow();
        output.replace(
            span,
            &if declarations.is_empty() { text } else { format!("{{ {declarations}{text} }}") },
        );
    }

    fn plan(&mut self, stmt: StmtId, of: &Loop) -> Option<opt::Plan> {
        let (state, is_streamed) = (&self.loops, |lvalue| self.is_in_run(lvalue) || self.is_replaced(lvalue));
        let around = Surroundings {
            in_forall: state.in_forall,
            may_copy: !state.in_fallback || state.lane.is_some(),
            may_recurse: self.context.function.is_some_and(|body| self.analysis.may_recurse(body)),
            has_lanes: state.lane.is_some(),
            ranges: &state.ranges,
            is_streamed: &is_streamed,
        };
        let plan = self.analysis.plan(stmt, of, &around);
        let span = self.tree[stmt].span;
        if self.program.options.remarks && !state.in_fallback && !self.tree.lines.position(span.start).system
        {
            let outer =
                state.served.keys().filter(|anchor| span.contains(self.tree[anchor.expr()].span)).count();
            self.remarks.push(opt::remark(self.program, of, &plan, outer));
        }
        plan.ok()
    }

    fn plain_loop(&mut self, stmt: StmtId, of: &Loop, waiting: Waiting, output: &mut Splice) {
        let (head, span) = (&of.head, self.tree[stmt].span);
        let mut first = before_waiting_trip(waiting).to_owned();
        if head.kind == LoopKind::Do {
            self.stmt_after(&first, of.body, output);
            return head.condition.into_iter().for_each(|condition| self.expr(condition, output));
        }
        let hoisted = head.init.filter(|&init| self.becomes_several(init));
        if let Some(init) = hoisted {
            let declarations = self.render(Node::Stmt(init));
            output.replace(
                Span::new(span.start, self.tree[init].span.end),
                &format!("{{ {declarations} for (;"),
            );
        } else {
            if matches!(head.kind, LoopKind::Forall(_)) {
                output.replace(Span::new(span.start, span.start + "upc_forall".len() as u32), "for");
            }
            head.init.into_iter().for_each(|init| self.stmt(init, output));
        }
        head.step.into_iter().for_each(|step| self.discard(step));
        [head.condition, head.step].into_iter().flatten().for_each(|clause| self.expr(clause, output));
        if let LoopKind::Forall(semicolon) = head.kind {
            output.replace(Span::new(semicolon, head.span.end), ")");
        }
        // Every thread evaluates the affinity, whether or not it decides anything.
        match head.affinity {
            Some(affinity) if self.loops.in_forall => first += &format!(" (void){};", self.operand(affinity)),
            Some(affinity) => {
                first += &format!(" if ({} && !upcr_in_forall()) continue;", self.is_anothers(affinity));
                first += &self.enter_forall(stmt, of);
            }
            None => {}
        }
        match self.loops.lane.take() {
            Some(lane) => output.replace(
                self.tree.annotations.with_leading(self.tree[of.body].span),
                &lane.around(&self.on_its_line(of.body)),
            ),
            None => self.stmt_after(&first, of.body, output),
        }
        output.insert(span.end, if hoisted.is_some() { " }" } else { "" });
    }

    /// A test that an affinity names another thread.
    pub(super) fn is_anothers(&mut self, affinity: ExprId) -> String {
        let value = self.value(affinity);
        let thread = match self.program.types.integer(self.program.ty(affinity)) {
            None => format!("upcr_thread({})", self.without_phase(affinity, value)),
            Some(integer) if integer.bits() > 64 => format!("(int)(({value}) % (unsigned)upcr_threads())"),
            Some(integer) if integer.signed => format!("upcr_affinity_thread({value})"),
            Some(_) => format!("upcr_unsigned_affinity_thread({value})"),
        };
        format!("{thread} != upcr_mythread()")
    }

    /// What starts the body of a `upc_forall`, to tell any in the functions it calls that they are nested.
    pub(super) fn enter_forall(&mut self, stmt: StmtId, of: &Loop) -> String {
        self.loops.in_forall = true;
        if self.loops.depth < MAX_LOOP_DEPTH && !self.analysis.may_call_forall(stmt, of) {
            return String::new();
        }
        format!(
            " const int {} __attribute__((cleanup(upcr_leave_forall), unused)) = upcr_enter_forall();",
            self.temporary("was_nested")
        )
    }
}

pub fn before_waiting_trip(waiting: Waiting) -> &'static str {
    match waiting {
        Waiting::Never => "",
        Waiting::Perhaps => " upcr_reread();",
        Waiting::Only => " upcr_waiting();",
    }
}
