//! The loop optimiser. It decides how each loop is lowered, and changes nothing itself.
//!
//! **The problem.** A shared access divides by the block size and by THREADS to find its thread. That is
//! a dozen instructions, and it hides the stride from the C compiler, which then cannot vectorise.
//!
//! **The idea.** If an index moves by a fixed step, the address does too, until the end of a block. So a
//! counted loop is cut into *runs*, in each of which every such access is a plain pointer with a fixed
//! stride: a *stream*. A `upc_forall` also jumps over other threads' iterations.
//!
//! **Why it is right.** Iterations keep their order and accesses stay where they are, so dependences and
//! aliases need no analysis on one node. Only addresses are computed early. Each run starts from the
//! variables' real values and its length is a lower bound, so a doubt costs speed, not correctness: a
//! counter that may wrap, or a `%` in an index, just ends a run. What must be proved is that an address's
//! other operands do not change ([`effects`]), and that computing it early cannot fault. Between nodes a
//! run may work on a copy, which does need an alias test ([`transfers`]), as does reordering
//! ([`interleaving`], [`lanes`]).
//!
//! **What lost.** Setting up only innermost loops was simpler, but cost more than the work itself on short
//! rows. Assuming that `a[i][j]` stays in row `i` would prove more, but programs do run off the end of a
//! row, and other compilers let them. `restrict` on the streams is ignored by gcc.

mod accesses;
mod batches;
mod blocks;
mod choice;
mod conditions;
mod copies;
mod counters;
mod effects;
mod interleaving;
mod invariants;
mod lanes;
mod ownership;
mod plan;
mod polynomial;
mod posts;
mod ranges;
mod recursion;
mod remarks;
mod streams;
mod touches;
mod transfers;
mod values;
mod waiting;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use upcc_syntax::{ExprId, ExprKind, Loop, Node, StmtId};

pub use accesses::{Anchor, Use};
pub use batches::Batch;
pub use blocks::Cuts;
pub use conditions::{Relation, Side, Test};
pub use counters::{Counter, Piece};
pub use interleaving::Interleaving;
pub use lanes::{Kept, LANES, Lanes};
pub use ownership::{Owner, Ownership};
pub use plan::{Plan, Shape, Surroundings};
pub use polynomial::{Atom, Polynomial, Rounding};
pub use posts::{Post, TARGET_ARGUMENT, atomic_target};
pub use remarks::remark;
pub use streams::{Obstacle, Reach, SHORTEST_USEFUL_RUN, Stream, replaces};
pub use touches::Doubt;
pub use transfers::Transfer;
pub use values::{Base, Pointer, Ranges};
pub use waiting::Waiting;

use crate::program::Program;
use effects::{Effects, Summaries};

/// Each loop is analysed with all that it holds, so the work grows with the depth of a nest. Loops
/// inside more than this many others are lowered as they are written.
pub const MAX_LOOP_DEPTH: usize = 12;

pub struct Analysis<'a> {
    program: &'a Program<'a>,
    /// Without a shared access or an affinity anywhere, no loop needs a second look.
    has_shared_work: bool,
    summaries: OnceCell<Summaries>,
    loops: RefCell<FxHashMap<StmtId, Rc<Effects>>>,
    /// For each function's body, those of the functions that it names.
    named_functions: RefCell<FxHashMap<StmtId, FxHashSet<StmtId>>>,
}

impl<'a> Analysis<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let has_affinity = program.tree.stmts.iter().any(
            |(_, stmt)| matches!(&stmt.kind, upcc_syntax::StmtKind::Loop(of) if of.head.affinity.is_some()),
        );
        let has_shared_work =
            has_affinity || program.tree.exprs.iter().any(|(expr, _)| program.is_shared(expr));
        Analysis {
            program,
            has_shared_work,
            summaries: OnceCell::new(),
            loops: RefCell::default(),
            named_functions: RefCell::default(),
        }
    }

    fn summaries(&self) -> &Summaries {
        self.summaries.get_or_init(|| effects::summarise(self.program))
    }

    fn effects_of(&self, nodes: impl IntoIterator<Item = Node>) -> Effects {
        Effects::of(self.program, self.summaries(), nodes)
    }

    /// What one iteration may do.
    fn loop_effects(&self, stmt: StmtId, of: &Loop) -> Rc<Effects> {
        let mut loops = self.loops.borrow_mut();
        loops
            .entry(stmt)
            .or_insert_with(|| Rc::new(self.effects_of(effects::clauses(of).chain([Node::Stmt(of.body)]))))
            .clone()
    }

    /// Whether a call's value follows from its arguments, and it does nothing else.
    fn is_function_of_arguments(&self, call: ExprId) -> bool {
        let ExprKind::Call(call) = self.program.kind(call) else { return false };
        Effects::of_call(self.program, self.summaries(), call).is_function_of_arguments()
    }

    /// Whether a loop has anything in it for the optimiser or for [`Waiting`].
    pub fn concerns_shared_data(&self, stmt: StmtId, of: &Loop) -> bool {
        self.has_shared_work && {
            let effects = self.loop_effects(stmt, of);
            (effects.reads_shared || effects.writes_shared) && effects::repeats(self.program, of)
                || Owner::of(self.program, of).is_some()
        }
    }

    pub fn reads_shared(&self, body: StmtId) -> bool {
        self.has_shared_work
            && self
                .loops
                .borrow_mut()
                .entry(body)
                .or_insert_with(|| Rc::new(self.effects_of([Node::Stmt(body)])))
                .reads_shared
    }

    /// Whether a function that a loop's body calls may have a `upc_forall` of its own.
    pub fn may_call_forall(&self, stmt: StmtId, of: &Loop) -> bool {
        self.loop_effects(stmt, of).calls_forall
    }

    /// Whether a loop's inner loops can keep their place in an array between its iterations, in variables
    /// declared before it. Nothing may jump into it, `longjmp` included, or run its parts in parallel.
    pub fn can_keep_cursors(&self, stmt: StmtId, of: &Loop) -> bool {
        let effects = self.loop_effects(stmt, of);
        !effects.is_irregular && !effects.writes_anything
    }

    pub fn is_invariant_in(&'a self, stmt: StmtId, expr: ExprId) -> bool {
        values::Values::new(self, &self.effects_of([Node::Stmt(stmt)]), Ranges::default()).is_invariant(expr)
    }

    /// The intervals of the enclosing loops' counters, with this loop's added.
    pub fn ranges_inside(&'a self, stmt: StmtId, of: &Loop, outer: &Ranges) -> Ranges {
        let effects = Effects::default();
        let mut values = values::Values::new(self, &effects, outer.clone());
        self.range(stmt, of, outer).into_iter().for_each(|range| values.enter_range(&range));
        values.ranges
    }
}
