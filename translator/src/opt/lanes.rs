//! Runs several iterations of a nest side by side, if its inner loop is a floating-point sum.
//!
//! Such a sum must keep its order, so each addition waits for the last. The sums of different outer iterations
//! need not wait for each other. The body is cut into three phases: before the inner loop, its body, and after
//! it. Each phase is made for every *lane* in turn.
//!
//! It is legal if the outer iterations are independent ([`super::interleaving`]), the inner loop makes the same
//! trips in each, and every variable that two phases share is given its value in the first.

use upcc_syntax::{BinaryOp, ExprId, ExprKind, Loop, LoopKind, Node, StmtId, StmtKind};

use super::accesses::Element;
use super::counters::{comma_parts, definitions, items_of};
use super::effects::{can_be_pointed_to, clauses, names};
use super::ownership::Owner;
use super::polynomial::Atom;
use super::streams::{SHORTEST_USEFUL_RUN, Stream, Streamer};
use super::touches::Doubt;
use super::values::{Base, Pointer, Ranges, Values};
use crate::program::{Program, SymbolId, SymbolKind};

/// Enough to hide the latency of an addition, and few enough for the registers.
pub const LANES: i64 = 4;
/// The processor overlaps shorter sums by itself.
const SHORTEST_SUM: i128 = 32;
/// In a body with more expressions than this, the additions are not what takes the time.
const LARGEST_BODY: usize = 40;

pub struct Lanes {
    pub before: Vec<StmtId>,
    pub inner: StmtId,
    pub after: Vec<StmtId>,
    /// Variables that each lane keeps from phase to phase.
    pub kept: Vec<Kept>,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Copy)]
pub struct Kept {
    pub variable: SymbolId,
    /// The first phase declares it, so the others must do so again.
    pub is_local: bool,
    pub changes_in_loop: bool,
}

/// Whether the first of some statements to name a variable just gives it a value.
fn is_set_first(program: &Program, items: &[StmtId], variable: SymbolId) -> bool {
    for &item in items {
        let all = definitions(program, item);
        let is_named = |nodes: Vec<Node>| names(program, nodes).contains(&variable);
        if all.iter().any(|one| one.0 == variable) {
            let is_all_definitions = match program.tree[item].kind {
                StmtKind::Expr(expr) => comma_parts(program, expr).len() == all.len(),
                _ => true,
            };
            return is_all_definitions && !is_named(all.iter().map(|one| Node::Expr(one.1)).collect());
        }
        if is_named(vec![Node::Stmt(item)]) {
            return false;
        }
    }
    false
}

impl Streamer<'_, '_> {
    /// `taken` says which accesses an outer loop serves.
    pub fn lanes(&self, of: &Loop, streams: &[Stream], taken: &dyn Fn(ExprId) -> bool) -> Option<Lanes> {
        let (values, program) = (&self.body.values, self.body.values.program);
        let (effects, items) = (values.effects, items_of(program, of.body));
        let at = items.iter().position(|&item| matches!(program.tree[item].kind, StmtKind::Loop(_)))?;
        let (before, stmt, after) = (&items[..at], items[at], &items[at + 1..]);
        let StmtKind::Loop(inner) = &program.tree[stmt].kind else { return None };
        let (within, phase) = (values.analysis.loop_effects(stmt, inner), |items: &[StmtId]| {
            items.iter().map(|&item| Node::Stmt(item)).collect::<Vec<_>>()
        });
        let is_plain = self.may_copy
            && !program.options.remote_memory
            && inner.head.kind == LoopKind::For
            && Owner::of(program, inner).is_none()
            && !(effects.continues || within.continues || within.breaks || within.has_loop)
            && !values.analysis.effects_of(phase(before).into_iter().chain(phase(after))).has_loop
            && program.tree.annotations.at(program.tree[stmt].span.start).is_empty()
            && self.is_long_sum(stmt, inner)
            && self.only_computes(of)
            && self.gains_from_lanes(streams, taken);
        let counter = is_plain.then(|| self.lone_counter(stmt, inner))??;

        let [first, second, third] =
            [phase(before), vec![Node::Stmt(inner.body)], phase(after)].map(|nodes| names(program, nodes));
        let declared_first = values.analysis.effects_of(phase(before)).declared;
        let is_counter_apart =
            ![&first, &third, &declared_first].iter().any(|names| names.contains(&counter));
        is_counter_apart.then_some(())?;
        let is_scalar = |variable: SymbolId| {
            let symbol = &program.symbols[variable];
            symbol.kind == SymbolKind::Automatic
                && program.types.is_arithmetic(symbol.ty)
                && !can_be_pointed_to(program, variable)
        };
        // Any other that outlives an iteration is memory, for the test of independence.
        let mut variables: Vec<SymbolId> = effects.assigned.keys().chain(&declared_first).copied().collect();
        variables.retain(|&variable| {
            variable != counter
                && (effects.declared.contains(&variable) || is_scalar(variable))
                && !self.counters.iter().any(|outer| outer.symbol == variable)
        });
        variables.sort();
        variables.dedup();

        let mut kept = Vec::new();
        for &variable in &variables {
            let is_local = declared_first.contains(&variable);
            is_scalar(variable).then_some(())?;
            match [
                first.contains(&variable) || is_local,
                second.contains(&variable),
                third.contains(&variable),
            ] {
                // The lanes take these phases in their old order.
                [_, false, false] | [false, false, _] => {}
                [false, true, false] if within.declared.contains(&variable) => {}
                [false, true, false] => {
                    is_set_first(program, &items_of(program, inner.body), variable).then_some(())?
                }
                _ => {
                    is_set_first(program, before, variable).then_some(())?;
                    kept.push(Kept {
                        variable,
                        is_local,
                        changes_in_loop: within.assigned.contains_key(&variable),
                    });
                }
            }
        }
        let is_settled = |variable| variable == counter || variables.contains(&variable);
        let doubts = self.independence(of, 1, &is_settled).filter(|found| found.sums.is_empty())?.doubts;
        Some(Lanes { before: before.to_vec(), inner: stmt, after: after.to_vec(), kept, doubts })
    }

    /// Not if each lane would work out an address for every element. Nor if the inner loop needs no set-up and
    /// neighbouring lanes read neighbouring elements: the C compiler then does better, with whole vectors.
    fn gains_from_lanes(&self, streams: &[Stream], taken: &dyn Fn(ExprId) -> bool) -> bool {
        let (values, mut suits_vectors) = (&self.body.values, true);
        for (number, access) in self.body.accesses.iter().enumerate() {
            let Some(ranges) = &access.inner else { continue };
            let is_served = taken(access.lvalue) || streams.iter().any(|stream| stream.serves(number));
            let needs_divisions = |element: &Element| {
                let is_outer = |symbol| self.counters.iter().any(|counter| counter.symbol == symbol);
                let differs = matches!(element.pointer.base, Base::Counter(_))
                    || element
                        .pointer
                        .index
                        .has(&|atom| matches!(*atom, Atom::Counter(symbol) if is_outer(symbol)));
                differs
                    && (1..SHORTEST_USEFUL_RUN as u64).contains(&values.program.types.block_size(element.ty))
            };
            // An element that the inner loop never leaves costs nothing.
            let moves = |element: &Element| {
                values.window(&element.pointer.index, ranges).is_none_or(|window| window.1 > 1)
            };
            if !is_served
                && access.element.as_ref().is_none_or(|element| needs_divisions(element) && moves(element))
            {
                return false;
            }
            let slope = || {
                let pointer = &access.element.as_ref()?.pointer;
                let first = Pointer { base: pointer.base, index: values.window(&pointer.index, ranges)?.0 };
                values.pointer_slope(&first, self.counters, &mut Vec::new())?.constant()
            };
            suits_vectors &= is_served && slope().is_some_and(|slope| slope.abs() <= 1);
        }
        !suits_vectors
    }

    /// Whether a small loop with many trips adds floating-point values into one place.
    fn is_long_sum(&self, stmt: StmtId, inner: &Loop) -> bool {
        let (analysis, program) = (self.body.values.analysis, self.body.values.program);
        let within = analysis.loop_effects(stmt, inner);
        let (values, mut size, mut adds) = (Values::new(analysis, &within, Ranges::default()), 0, false);
        let text = |expr| program.tree.text(program.tree[program.bare(expr)].span);
        program.tree.each(Node::Stmt(inner.body), &mut |node| {
            let Node::Expr(expr) = node else { return };
            size += 1;
            let ExprKind::Assign(op, total, value) = program.tree[expr].kind else { return };
            let is_sum = match (op, program.kind(value)) {
                (Some(op), _) => matches!(op, BinaryOp::Add | BinaryOp::Sub),
                (None, &ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, old, _)) => text(old) == text(total),
                _ => false,
            };
            let ty = program.ty(total);
            adds |= is_sum
                && program.types.is_arithmetic(ty)
                && program.types.integer(ty).is_none()
                && values.has_invariant_address(total);
        });
        adds && size <= LARGEST_BODY
    }

    /// The inner loop's counter, if its clauses do nothing but count, and do so alike in every outer iteration.
    fn lone_counter(&self, stmt: StmtId, inner: &Loop) -> Option<SymbolId> {
        let mut values =
            Values::new(self.body.values.analysis, self.body.values.effects, self.body.values.ranges.clone());
        let (program, range) = (values.program, values.range(stmt, inner)?);
        let head: Vec<Node> = clauses(inner).chain(inner.head.init.map(Node::Stmt)).collect();
        let mut effects = values.analysis.effects_of(head.iter().copied());
        effects.assigned.remove(&range.counter);
        let changes = |name: &SymbolId| *name != range.counter && values.effects.assigned.contains_key(name);
        let is_alike = effects.is_pure() && !names(program, head).iter().any(changes);
        let is_long = values.interval(&range.greatest.minus(&range.least)?).1 >= SHORTEST_SUM;
        let is_private = !can_be_pointed_to(program, range.counter)
            && program.symbols[range.counter].kind == SymbolKind::Automatic;
        (is_alike && is_long && is_private).then_some(range.counter)
    }
}
