//! Which iterations are this thread's, in `upc_forall` and in a `for` that tests `MYTHREAD` itself.
//!
//! Every affinity that textbooks use is `position / block % THREADS`, with a position that moves by the
//! same amount each iteration. A pointer's position counts elements from thread 0's block.

use upcc_syntax::{BinaryOp, ExprId, ExprKind, Loop, Node, StmtKind, UnaryOp};

use super::accesses::Anchor;
use super::counters::{Counter, Piece, items_of};
use super::polynomial::{Atom, Polynomial, Rounding};
use super::values::{Base, Pointer, Values};
use crate::program::Program;
use crate::types::TypeId;

/// No run is longer, and no position in memory is further (`UPCR_FAR`).
pub const FAR: i64 = 1 << 46;

#[derive(Clone, Copy)]
pub enum Owner {
    Affinity(ExprId),
    /// The condition of an `if` around the body, or of an `if (...) continue;` that starts it: the
    /// condition, the thread number in it, and the condition's value in this thread's iterations.
    Test {
        condition: ExprId,
        thread: ExprId,
        when_own: bool,
    },
}

pub struct Ownership {
    pub owner: Owner,
    pub base: Option<Base>,
    pub position: Polynomial,
    pub slope: Polynomial,
    pub block: Polynomial,
    /// The formula holds only for a position that is not negative and a block that is positive.
    /// Elsewhere the program's own expression decides.
    pub needs_sign: bool,
}

impl Owner {
    pub fn of(program: &Program, of: &Loop) -> Option<Owner> {
        if let Some(affinity) = of.head.affinity {
            return Some(Owner::Affinity(affinity));
        }
        let items = items_of(program, of.body);
        let StmtKind::If(condition, then, None) = program.tree[*items.first()?].kind else { return None };
        let ExprKind::Binary(op, one, other) = *program.kind(condition) else { return None };
        let is_me =
            |side: ExprId| matches!(program.kind(without_widening(program, side)), ExprKind::MyThread);
        let thread = [(one, other), (other, one)].into_iter().find(|sides| is_me(sides.0))?.1;
        let only_continues = matches!(items_of(program, then)[..], [only] if matches!(program.tree[only].kind, StmtKind::Continue));
        let governs_body =
            op == BinaryOp::Equal && items.len() == 1 || op == BinaryOp::NotEqual && only_continues;
        governs_body.then_some(Owner::Test {
            condition: program.bare(condition),
            thread,
            when_own: op == BinaryOp::Equal,
        })
    }
}

/// Looks through casts that keep every thread number.
fn without_widening(program: &Program, expr: ExprId) -> ExprId {
    match *program.kind(expr) {
        ExprKind::Cast(_, operand)
            if program.types.integer(program.ty(expr)).is_some_and(|ty| ty.bits() >= 32) =>
        {
            without_widening(program, operand)
        }
        _ => expr,
    }
}

/// The pointer whose thread an expression gives.
fn pointer_in(program: &Program, expr: ExprId) -> Option<ExprId> {
    match program.kind(without_widening(program, expr)) {
        ExprKind::Call(call)
            if program.callee_name(call.callee) == Some("upc_threadof")
                && program.symbol(call.callee).is_some_and(|of| program.symbols[of].in_system_header) =>
        {
            call.arguments.first().copied()
        }
        _ => Some(expr),
    }
    .filter(|&pointer| program.shared_target(pointer).is_some())
}

impl Ownership {
    /// How many threads on each iteration moves, if that is a whole number other than zero.
    pub fn cyclic_step(&self) -> Option<i64> {
        self.slope.exactly_over(&self.block)?.constant().filter(|&threads| threads != 0)
    }

    /// How many iterations each block holds, if that is the same for all and more than one.
    pub fn iterations_per_block(&self) -> Option<i64> {
        let (block, slope) = (self.block.constant()?, self.slope.constant()?.abs());
        (slope != 0 && block % slope == 0 && block > slope).then(|| block / slope)
    }
}

impl Values<'_> {
    /// A pointer and its target type. For the address of a member, that of its record, which has a layout.
    fn with_same_thread(&mut self, pointer: ExprId) -> Option<(Pointer, TypeId)> {
        let program = self.program;
        let lvalue = match *program.kind(pointer) {
            ExprKind::Unary(UnaryOp::AddressOf, lvalue) => Some(program.bare(lvalue)),
            _ => program.types.is_array(program.ty(pointer)).then(|| program.bare(pointer)),
        };
        let record = lvalue.and_then(|lvalue| {
            Anchor::around(program, lvalue).pop().filter(|&outermost| outermost != Anchor::Lvalue(lvalue))
        });
        match record.filter(|_| self.analysis.effects_of([Node::Expr(pointer)]).is_pure()) {
            Some(record) => self.element(record).map(|element| (element.pointer, element.ty)),
            None => Some((self.pointer(&program.pointer_address(pointer))?, program.shared_target(pointer)?)),
        }
    }

    pub fn ownership(
        &mut self,
        owner: Owner,
        counters: &[Counter],
        pieces: &mut Vec<Piece>,
    ) -> Option<Ownership> {
        let program = self.program;
        let (Owner::Affinity(thread) | Owner::Test { thread, .. }) = owner;
        if let Some(expr) = pointer_in(program, thread) {
            let (pointer, target) = self.with_same_thread(expr)?;
            let slope = self.pointer_slope(&pointer, counters, pieces)?;
            let block = program.types.block_size(target);
            let is_fixed = block == 0 || program.types.is_void(target);
            let (position, slope) = if is_fixed { (0.into(), 0.into()) } else { (pointer.index, slope) };
            let block = Polynomial::number(block.max(1).into())?;
            return Some(Ownership {
                owner,
                base: Some(pointer.base),
                position,
                slope,
                block,
                needs_sign: false,
            });
        }
        let (mut position, mut block) = (self.integer(thread)?, Polynomial::from(1));
        let mut is_floored = self.integer_type(thread)?.signed;
        match position.as_division().filter(|of| of.gives_remainder && of.divisor == self.threads()) {
            Some(of) => (is_floored, position) = (of.rounding == Rounding::Down, of.numerator.clone()),
            // Only an affinity is taken modulo THREADS without saying so.
            None if matches!(owner, Owner::Test { .. }) => return None,
            None => {}
        }
        let varies = |atom: &Atom| matches!(atom, Atom::Counter(_) | Atom::Bounded(..));
        if let Some(of) = position.as_division().filter(|of| !of.gives_remainder && !of.divisor.has(&varies))
        {
            (is_floored, block, position) =
                (is_floored && of.rounding == Rounding::Down, of.divisor.clone(), of.numerator.clone());
        }
        let slope = self.slope(&position, counters, pieces)?;
        // A position beyond what memory could hold may be a hash, which wraps round.
        let (positions, blocks) = (self.interval(&position), self.interval(&block));
        let is_signed_counter = |counter: &Counter| {
            position == Atom::Counter(counter.symbol).into()
                && program.types.integer(program.symbols[counter.symbol].ty).is_some_and(|ty| ty.signed)
                && !program.options.signed_overflow_wraps
        };
        let cannot_wrap = positions.0 >= (-FAR).into() && positions.1 <= FAR.into()
            || block.constant() == Some(1) && counters.iter().any(is_signed_counter);
        let needs_sign = !is_floored && (positions.0 < 0 || blocks.0 < 1) || !cannot_wrap;
        if needs_sign {
            pieces.push(Piece {
                position: position.clone(),
                slope: slope.clone(),
                period: FAR.into(),
                needs_sign,
            });
        }
        Some(Ownership { owner, base: None, position, slope, block, needs_sign })
    }
}
