//! Reorders a sweep over a cyclic array, so that it takes all of one thread's elements and then the next's.
//!
//! In index order such an access changes thread at every step, and no stream can serve it. Every THREADS-th
//! iteration is on the same thread, though, so a run is made in that many *passes*, each of them a stream.
//!
//! This changes the order of iterations. It is legal if they are
//! independent: the loop cannot end early, its calls only compute values, and all that it writes is a
//! variable of the body's own, an integer sum, maximum or the like, or an element that no other iteration touches.

use upcc_syntax::{BinaryOp, ExprId, ExprKind, Loop, LoopKind, Node, StmtId, StmtKind};

use super::accesses::{Anchor, MAX_ACCESSES};
use super::counters::{Place, comma_parts, items_of};
use super::effects::{can_be_pointed_to, may_alias};
use super::ownership::Ownership;
use super::polynomial::Polynomial;
use super::streams::{Obstacle, SHORTEST_USEFUL_RUN, Stream, Streamer};
use super::touches::{Doubt, Survey, Touch};
use super::values::{Pointer, Values, is_within, type_interval};
use crate::program::{Program, SymbolId};
use crate::types::Rank;

/// A block that ends a run sooner leaves too little for each pass.
const SHORTEST_RUN: i64 = 64;

#[derive(Clone, PartialEq)]
pub struct Interleaving {
    /// A run has this many passes for each thread.
    pub period: i64,
    pub doubts: Vec<Doubt>,
    /// Additions to a total. In their new order they may overflow on the way, so they must wrap.
    pub sums: Vec<ExprId>,
}

/// An element that is a different one in each iteration.
#[derive(PartialEq)]
enum Walker<'a> {
    Shared(Pointer),
    Private(&'a str),
}

impl Streamer<'_, '_> {
    /// How to interleave a loop whose accesses, taken in order, gave these `streams` and `obstacles`.
    pub fn interleaving(
        &self,
        of: &Loop,
        streams: &[Stream],
        obstacles: &[(ExprId, Obstacle)],
    ) -> Option<Interleaving> {
        let values = &self.body.values;
        let periods = obstacles.iter().filter(|one| one.1 == Obstacle::ShortRuns);
        let period = periods.filter_map(|one| self.period_of(one.0)).max()?;
        let least_trips = values.threads().scaled(SHORTEST_USEFUL_RUN * period)?;
        let is_short = self.range.and_then(|range| range.greatest.minus(&range.least)?.minus(&least_trips));
        let pays = self.may_copy
            && is_short.is_none_or(|spare| values.interval(&spare).1 >= 0)
            && !streams.iter().any(|stream| stream.has_runs_under(SHORTEST_RUN))
            && self
                .ownership
                .and_then(Ownership::iterations_per_block)
                .is_none_or(|count| count >= SHORTEST_RUN);
        (pays && self.only_computes(of)).then(|| self.independence(of, period, &|_| false))?
    }

    /// Whether it has plain clauses, does not synchronise, and calls only what gives a value.
    pub fn only_computes(&self, of: &Loop) -> bool {
        let program = self.body.values.program;
        // Even `log` is out, since the last call to fail decides `errno`.
        let mut does_more_than_compute = |node| match node {
            Node::Expr(expr) if let ExprKind::Call(call) = &program.tree[expr].kind => program
                .symbol(call.callee)
                .is_none_or(|function| program.symbols[function].pure != Some(false)),
            _ => false,
        };
        self.has_plain_clauses(of)
            && !self.body.values.effects.writes_anything
            && !program.tree.any(Node::Stmt(of.body), &mut does_more_than_compute)
    }

    /// Whether only its test ends the loop, and its clauses do nothing but count.
    pub fn has_plain_clauses(&self, of: &Loop) -> bool {
        let values = &self.body.values;
        of.head.kind != LoopKind::Do
            && !(values.effects.leaves || self.body.may_break)
            && self.counters.iter().all(|counter| counter.place == Place::StepClause)
            && values.clauses_only_count(of, self.counters)
    }

    /// After how many iterations an access with small blocks is at the same phase again.
    fn period_of(&self, lvalue: ExprId) -> Option<i64> {
        let element = self.body.accesses.iter().find(|access| access.lvalue == lvalue)?.element.as_ref()?;
        let block = self.body.values.program.types.block_size(element.ty) as i64;
        let slope = self.constant_slope(&element.pointer)?;
        (1..=block)
            .take_while(|_| block < SHORTEST_USEFUL_RUN)
            .find(|period| slope % block * period % block == 0)
    }

    pub fn constant_slope(&self, pointer: &Pointer) -> Option<i64> {
        let mut pieces = Vec::new();
        let slope = self.body.values.pointer_slope(pointer, self.counters, &mut pieces)?;
        moves_steadily(&slope).filter(|_| pieces.is_empty())
    }

    /// The caller vouches for the private variables that are `settled`.
    pub fn independence(
        &self,
        of: &Loop,
        period: i64,
        settled: &dyn Fn(SymbolId) -> bool,
    ) -> Option<Interleaving> {
        let mut values = self.body.values.clone();
        values.begin_iteration(self.counters);
        let (program, effects) = (values.program, values.effects);
        let survey = Survey::of(values.analysis, effects, of.body);
        let all: Vec<(&Touch, bool)> = (survey.touches.iter().map(|touch| (touch, false)))
            .chain(survey.private.iter().map(|touch| (touch, true)))
            .collect();
        let is_volatile = |touch: &Touch| program.types.qualifiers(program.ty(touch.lvalue)).volatile;
        (all.len() <= MAX_ACCESSES && !all.iter().any(|one| is_volatile(one.0))).then_some(())?;
        let walkers: Vec<_> = all.iter().map(|one| self.walker(&mut values, one.0.lvalue)).collect();
        let mut interleaving = Interleaving { period, doubts: Vec::new(), sums: Vec::new() };
        for (&(write, is_private), walker) in all.iter().zip(&walkers).filter(|one| one.0.0.writes) {
            let variable = program.root_variable(write.lvalue).filter(|_| is_private);
            if variable.is_some_and(|variable| effects.declared.contains(&variable) || settled(variable)) {
                continue;
            }
            if walker.is_none() {
                if !self.is_extreme(of, &survey, variable?) {
                    interleaving.sums.extend(self.reduction(of, &survey, variable?)?);
                }
                continue;
            }
            for (&(other, is_others_private), _) in all.iter().zip(&walkers).filter(|one| one.1 != walker) {
                let is_pointed_to = |private: &Touch| {
                    let variable = program.root_variable(private.lvalue);
                    variable.is_some_and(|variable| can_be_pointed_to(program, variable))
                        && may_alias(program, write.ty, other.ty)
                };
                let is_apart = match [write, other].map(|touch| program.is_shared(touch.lvalue)) {
                    [true, _] if is_others_private => true,
                    [_, true] if is_private => true,
                    [true, _] => survey.keep_apart(write, other, &mut interleaving.doubts).is_some(),
                    [_, true] => survey.keep_apart(other, write, &mut interleaving.doubts).is_some(),
                    _ => match (is_private, is_others_private) {
                        (true, true) => variable != program.root_variable(other.lvalue),
                        (true, false) => !is_pointed_to(write),
                        (false, true) => !is_pointed_to(other),
                        (false, false) => !may_alias(program, write.ty, other.ty),
                    },
                };
                is_apart.then_some(())?;
            }
        }
        Some(interleaving)
    }

    fn walker<'a>(&self, values: &mut Values<'a>, lvalue: ExprId) -> Option<Walker<'a>> {
        let program = values.program;
        if program.is_shared(lvalue) {
            // With more anchors it is an index into a member, which may run past the end of the record.
            let [anchor] = Anchor::around(program, lvalue)[..] else { return None };
            let pointer = values.element(anchor)?.pointer;
            return self.constant_slope(&pointer).map(|_| Walker::Shared(pointer));
        }
        let ExprKind::Index(base, index) = *program.kind(lvalue) else { return None };
        let (index, mut pieces) = (values.integer(index)?, Vec::new());
        moves_steadily(&values.slope(&index, self.counters, &mut pieces)?)?;
        (pieces.is_empty() && values.is_invariant(base))
            .then(|| Walker::Private(program.tree.text(program.tree[lvalue].span)))
    }

    /// Whether the body's only use of an integer variable is `if (value > it) it = value;`, or the same with
    /// another comparison, or as `it = value > it ? value : it;`.
    fn is_extreme(&self, of: &Loop, survey: &Survey, variable: SymbolId) -> bool {
        let (values, program) = (&self.body.values, self.body.values.program);
        let is_it = |expr| program.symbol(expr) == Some(variable);
        let text = |expr| program.tree.text(program.tree[program.bare(expr)].span);
        let assigned = |stmt| match items_of(program, stmt)[..] {
            [only] if let StmtKind::Expr(expr) = program.tree[only].kind => match *program.kind(expr) {
                ExprKind::Assign(None, target, value) if is_it(target) => Some((target, value)),
                _ => None,
            },
            _ => None,
        };
        // The variable, the test, the new value, and how often these name the variable.
        let choice = |stmt: StmtId| match program.tree[stmt].kind {
            StmtKind::If(test, then, None) => assigned(then).map(|(it, value)| (it, test, value, 2)),
            StmtKind::Expr(_) => assigned(stmt).and_then(|(it, whole)| match *program.kind(whole) {
                ExprKind::Conditional(test, Some(value), same)
                | ExprKind::Conditional(test, Some(same), value)
                    if is_it(same) =>
                {
                    Some((it, test, value, 3))
                }
                _ => None,
            }),
            _ => None,
        };
        let uses =
            survey.private.iter().filter(|touch| program.symbol(touch.lvalue) == Some(variable)).count();
        let is_only_choice = |(it, test, value, names): (ExprId, ExprId, ExprId, usize)| {
            let ExprKind::Binary(op, left, right) = *program.kind(test) else { return false };
            let (Some(own), Some(given)) = (values.integer_type(it), values.integer_type(value)) else {
                return false;
            };
            op.is_ordering()
                && [(left, right), (right, left)]
                    .iter()
                    .any(|sides| is_it(sides.0) && text(sides.1) == text(value))
                && own.signed == given.signed
                && is_within(type_interval(given), type_interval(own))
                && values.analysis.effects_of([Node::Expr(value)]).is_pure()
                && uses == names
        };
        !can_be_pointed_to(program, variable)
            && !has_statement_expression(program, of.body)
            && program.tree.any(
                Node::Stmt(of.body),
                &mut |node| matches!(node, Node::Stmt(stmt) if choice(stmt).is_some_and(is_only_choice)),
            )
    }

    /// The additions to an integer variable, if the body uses it only to combine values in one way.
    fn reduction(&self, of: &Loop, survey: &Survey, variable: SymbolId) -> Option<Vec<ExprId>> {
        let (values, program) = (&self.body.values, self.body.values.program);
        let is_integer = |expr| values.integer_type(expr).is_some();
        let mut updates = Vec::new();
        program.tree.each(Node::Stmt(of.body), &mut |node| match node {
            Node::Stmt(stmt) if let StmtKind::Expr(whole) = program.tree[stmt].kind => {
                updates.extend(comma_parts(program, whole).into_iter().map(|part| program.bare(part)))
            }
            _ => {}
        });
        let operator = |update: ExprId| match program.tree[update].kind {
            ExprKind::Step { operand, .. } => Some((operand, BinaryOp::Add)),
            ExprKind::Assign(Some(op), target, value) if is_integer(value) => {
                Some((target, if op == BinaryOp::Sub { BinaryOp::Add } else { op }))
            }
            _ => None,
        };
        updates.retain(|&update| operator(update).is_some_and(|one| program.symbol(one.0) == Some(variable)));
        let (target, op) = operator(*updates.first()?)?;
        let uses = survey.private.iter().filter(|touch| program.symbol(touch.lvalue) == Some(variable));
        let is_reduction = uses.count() == updates.len()
            && matches!(op, BinaryOp::Add | BinaryOp::BitXor | BinaryOp::BitOr | BinaryOp::BitAnd)
            && updates.iter().all(|&update| operator(update).is_some_and(|one| one.1 == op))
            && values.integer_type(target)?.rank != Rank::Bool
            && !can_be_pointed_to(program, variable)
            && !has_statement_expression(program, of.body);
        is_reduction.then(|| if op == BinaryOp::Add { updates } else { Vec::new() })
    }
}

/// The last statement of one gives its value, so an assignment there is also a read.
fn has_statement_expression(program: &Program, body: StmtId) -> bool {
    let mut is_one =
        |node| matches!(node, Node::Expr(expr) if matches!(program.tree[expr].kind, ExprKind::Block(_)));
    program.tree.any(Node::Stmt(body), &mut is_one)
}

fn moves_steadily(slope: &Polynomial) -> Option<i64> {
    slope.constant().filter(|&slope| slope != 0)
}
