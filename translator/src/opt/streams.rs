//! Groups a loop's accesses into streams: plain pointers that move by a fixed stride throughout a run.
//!
//! In one iteration an access touches a window of elements: just one, or all that the inner loops around
//! it can reach. While the window stays in one block the access is a plain C access. So a whole nest can
//! be a run, and its inner loops then need no set-up of their own.

use upcc_syntax::{ExprId, ExprKind};

use super::accesses::{Access, Anchor, Body, Element, MAX_ACCESSES, Use};
use super::blocks::cuts_tiles_alike;
use super::counters::{Counter, Piece, Place};
use super::ownership::Ownership;
use super::polynomial::{Atom, Polynomial, Rounding};
use super::ranges::Range;
use super::transfers::Transfer;
use super::values::{Base, Pointer, Values};
use crate::program::Program;
use crate::types::TypeId;

/// Setting up a run costs about as much as this many accesses one by one.
pub const SHORTEST_USEFUL_RUN: i64 = 8;
/// Each stream wants a register, and its set-up is code.
const MAX_STREAMS: usize = 32;
/// How far apart the entries may be that one iteration reads from a map, or two in a row.
pub const LONGEST_MAPPED_STEP: i64 = 8;

pub struct Stream {
    pub ty: TypeId,
    /// 0 if indefinite.
    pub block: i64,
    /// The window's first element.
    pub first: Pointer,
    pub width: i64,
    /// Elements moved from one iteration of the loop to the next.
    pub slope: Polynomial,
    pub pieces: Vec<Piece>,
    pub reach: Reach,
    /// The window might lie across the end of a block.
    pub may_straddle: bool,
    /// Its address can be worked out only for an iteration that is made.
    pub may_fault: bool,
    /// An iteration may read what the last one wrote, one element away.
    pub is_recurrence: bool,
    pub uses: Vec<StreamUse>,
    /// How a run that is on another node is moved.
    pub transfer: Transfer,
}

pub struct StreamUse {
    /// Its index among the body's accesses.
    pub access: usize,
    pub anchor: Anchor,
    /// Where in the window it is.
    pub offset: Polynomial,
}

/// How far a stream can go. Strides are in elements of one thread's memory, per iteration of the run.
#[derive(Clone, PartialEq)]
pub enum Reach {
    /// It never leaves its block.
    Unlimited(Polynomial),
    /// Each step is a whole number of rounds of the threads, so it stays on one thread.
    WholeRounds(Polynomial),
    /// To the end of the block.
    Block(Polynomial),
    /// One of the last two, or too short to bother: the step decides when the loop starts.
    Undecided(Polynomial),
    /// Its blocks are too small for a stride, so it goes through a table of their elements' places.
    Mapped(Polynomial),
}

/// Why an access is made one element at a time.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    NotAffine,
    MayFault,
    ShortRuns,
    /// It does not change block as often as the affinity does.
    OutOfStep,
    TooMany,
    /// An inner loop has it, or it needs no help.
    None,
}

#[derive(Clone, Copy)]
pub struct Streamer<'a, 'b> {
    pub body: &'b Body<'a>,
    pub counters: &'b [Counter],
    pub ownership: Option<&'b Ownership>,
    /// This loop's own range, if it is known.
    pub range: Option<&'b Range>,
    /// There may be a second copy of the body for when a stream cannot be used.
    pub may_copy: bool,
    /// Set if a run is made in passes, each of every so many times THREADS-th iteration.
    pub period: Option<i64>,
    /// Set if a loop with no affinity is made in tiles of so many iterations.
    pub tile: Option<i64>,
    pub may_map: bool,
}

impl Stream {
    pub fn stride(&self) -> &Polynomial {
        let (Reach::Unlimited(stride)
        | Reach::WholeRounds(stride)
        | Reach::Block(stride)
        | Reach::Undecided(stride)
        | Reach::Mapped(stride)) = &self.reach;
        stride
    }

    /// Whether one of its uses is the body's access with this index.
    pub fn serves(&self, access: usize) -> bool {
        self.uses.iter().any(|one| one.access == access)
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.reach, Reach::Mapped(_))
    }

    pub fn may_fail(&self) -> bool {
        self.may_straddle || matches!(self.reach, Reach::Undecided(_))
    }

    /// Whether it crosses a block in fewer than so many iterations.
    pub fn has_runs_under(&self, iterations: i64) -> bool {
        let Reach::Block(step) = &self.reach else { return false };
        step.constant().is_some_and(|step| step.abs() > self.block / iterations)
    }

    /// Whether it can serve a run of any length.
    pub fn never_ends(&self) -> bool {
        !matches!(self.reach, Reach::Block(_) | Reach::Mapped(_))
            && !self.may_fail()
            && self.pieces.is_empty()
    }
}

impl Streamer<'_, '_> {
    fn values(&self) -> &Values<'_> {
        &self.body.values
    }

    /// Streams for the accesses that are not `taken`, and what kept each of the others out.
    pub fn streams(&self, taken: &dyn Fn(ExprId) -> bool) -> (Vec<Stream>, Vec<(ExprId, Obstacle)>) {
        let (mut streams, mut obstacles) = (Vec::<Stream>::new(), Vec::new());
        let program = self.values().program;
        for (index, access) in
            self.body.accesses.iter().enumerate().filter(|(_, access)| !taken(access.lvalue))
        {
            if streams
                .iter()
                .flat_map(|stream| &stream.uses)
                .any(|one| replaces(program, one.anchor, &one.offset, access.lvalue))
            {
                continue;
            }
            let stream = access
                .element
                .as_ref()
                .ok_or(if index < MAX_ACCESSES { Obstacle::NotAffine } else { Obstacle::TooMany })
                .and_then(|element| self.stream(index, access, element));
            match stream.map(|stream| self.merge_into(&mut streams, stream)) {
                Ok(Some(stream)) if streams.len() < MAX_STREAMS => streams.push(stream),
                Ok(Some(_)) if access.inner.is_none() => obstacles.push((access.lvalue, Obstacle::TooMany)),
                Err(obstacle) if access.inner.is_none() && obstacle != Obstacle::None => {
                    obstacles.push((access.lvalue, obstacle))
                }
                _ => {}
            }
        }
        (streams, obstacles)
    }

    fn stream(&self, index: usize, access: &Access, element: &Element) -> Result<Stream, Obstacle> {
        let (values, program) = (self.values(), self.values().program);
        let is_scalar = matches!(program.kind(element.anchor.expr()), ExprKind::Name(_));
        let block = if is_scalar { 0 } else { program.types.block_size(element.ty) as i64 };
        let (least, width) = values
            .window(&element.pointer.index, access.inner.as_deref().unwrap_or_default())
            .ok_or(Obstacle::NotAffine)?;
        let (first, mut pieces) = (Pointer { base: element.pointer.base, index: least }, Vec::new());
        let slope = values.pointer_slope(&first, self.counters, &mut pieces).ok_or(Obstacle::NotAffine)?;
        let offset = element.pointer.index.minus(&first.index).ok_or(Obstacle::NotAffine)?;
        // In the body, such a variable no longer holds what it did when the iteration began.
        let has_moved = |atom: &Atom| {
            self.counters
                .iter()
                .any(|counter| *atom == Atom::Counter(counter.symbol) && counter.place != Place::StepClause)
        };
        if offset.has(&has_moved) {
            return Err(Obstacle::NotAffine);
        }
        let has_invariant = |value: &Polynomial, test: &dyn Fn(ExprId) -> bool| {
            value.has(&|atom| matches!(*atom, Atom::Invariant(expr) if test(expr)))
        };
        let first_has = |test: &dyn Fn(ExprId) -> bool| {
            has_invariant(&first.index, test) || matches!(first.base, Base::Invariant(expr) if test(expr))
        };
        let is_unsafe = |expr| values.may_fault(expr) && !self.is_always_evaluated(expr);
        if !access.is_certain && (first_has(&is_unsafe) || has_invariant(&offset, &is_unsafe)) {
            return Err(Obstacle::MayFault);
        }
        let may_fault = first_has(&|expr| values.may_fault(expr));
        let reach = self
            .reach(&first, &slope, width, block)
            .filter(|_| pieces.iter().all(is_long))
            .ok_or(Obstacle::ShortRuns)?;
        let may_straddle = !matches!(reach, Reach::Mapped(_)) && !fits_in_block(&first, width, block);
        let uses = vec![StreamUse { access: index, anchor: element.anchor, offset }];
        let stream = Stream {
            ty: element.ty,
            block,
            first,
            width,
            slope,
            pieces,
            reach,
            may_straddle,
            may_fault,
            is_recurrence: false,
            uses,
            transfer: Transfer::None,
        };
        if stream.may_straddle && (width > block / 2 || matches!(stream.reach, Reach::Undecided(_)))
            || stream.may_fail() && !self.may_copy
            || self.period.is_some() && (stream.may_fail() || !stream.pieces.is_empty())
        {
            return Err(Obstacle::ShortRuns);
        }
        if self.is_worthwhile(access, &stream) { Ok(stream) } else { Err(Obstacle::None) }
    }

    /// Whether an invariant is part of an address that every iteration works out.
    fn is_always_evaluated(&self, invariant: ExprId) -> bool {
        let certain = self.body.accesses.iter().filter(|access| access.is_certain);
        certain.filter_map(|access| access.element.as_ref()).any(|Element { pointer, .. }| {
            pointer.base == Base::Invariant(invariant)
                || pointer.index.has(&|atom| *atom == Atom::Invariant(invariant))
        })
    }

    fn is_worthwhile(&self, access: &Access, stream: &Stream) -> bool {
        let (values, is_fixed) = (self.values(), stream.slope.is_zero() && stream.pieces.is_empty());
        let effects = values.effects;
        match values.program.options.remote_memory {
            // The C compiler moves a fixed address out of the loop by itself.
            false => !is_fixed,
            // An outer loop that met remote data would have to run its inner loops element by element.
            true if effects.has_loop => self.is_own(stream),
            // A loop that can leave may be waiting for the value to change.
            true => {
                !is_fixed
                    || access.usage == Use::Read
                        && !self.body.may_break
                        && !effects.leaves
                        && !effects.writes_anything
            }
        }
    }

    /// Whether a stream is where the affinity is.
    fn is_own(&self, stream: &Stream) -> bool {
        let Some(ownership) = self.ownership else { return false };
        let has_same_origin = match (stream.first.base, ownership.base) {
            (Base::Object(_), None | Some(Base::Object(_))) => true,
            (own, affinitys) => Some(own) == affinitys,
        };
        let ahead = || {
            stream
                .first
                .index
                .times(&ownership.block)?
                .minus(&ownership.position.scaled(stream.block)?)?
                .constant()
        };
        let step = || stream.slope.times(&ownership.block)?.constant();
        has_same_origin
            && !stream.may_straddle
            && ahead()
                .zip(step())
                .is_some_and(|(ahead, step)| ahead.abs() < step.abs() && (ahead >= 0 || stream.width > 1))
    }

    fn reach(&self, first: &Pointer, slope: &Polynomial, width: i64, block: i64) -> Option<Reach> {
        let values = self.values();
        let cyclic_step = self.ownership.and_then(Ownership::cyclic_step);
        let is_strided = cyclic_step.is_some() || self.period.is_some();
        let step = if is_strided { slope.times(&Atom::OwnStride.into())? } else { slope.clone() };
        if block == 0 || slope.is_zero() || self.stays_in_block(first, width, block) {
            return Some(Reach::Unlimited(step));
        }
        if let Some(stride) = self.stride_in_rounds(slope, &step, block) {
            return Some(Reach::WholeRounds(stride));
        }
        if let Some(period) = self.period {
            let slope = slope.constant()?;
            return match slope.checked_mul(period)? {
                stride if stride % block == 0 => Some(Reach::WholeRounds(stride.into())),
                _ => (slope.abs() <= block / SHORTEST_USEFUL_RUN).then_some(Reach::Block(step)),
            };
        }
        let has_loop = values.effects.has_loop;
        let Some(distance) = step.constant().map(i64::abs) else {
            return (!has_loop).then_some(Reach::Undecided(step));
        };
        let per_block = self.ownership.and_then(Ownership::iterations_per_block).or(self.tile);
        let keeps_pace = per_block.and_then(|count| count.checked_mul(distance)) == Some(block);
        let fills_tile = keeps_pace && self.tile.is_some();
        if self.may_map
            && !fills_tile
            && block < SHORTEST_USEFUL_RUN
            && distance.max(width) <= LONGEST_MAPPED_STEP
        {
            return Some(Reach::Mapped(step));
        }
        // An iteration that holds a whole inner loop repays the set-up sooner.
        let shortest_run = if has_loop && width > 1 { 2 } else { SHORTEST_USEFUL_RUN };
        let suits_tiles =
            !has_loop && per_block.is_some_and(|count| cuts_tiles_alike(block, distance, count));
        if keeps_pace || suits_tiles || distance <= block / shortest_run {
            return Some(Reach::Block(step));
        }
        let may_be_rounds =
            distance % block == 0 && distance > block && values.program.options.static_threads.is_none();
        (may_be_rounds && !has_loop).then_some(Reach::Undecided(step))
    }

    /// The stride in one thread's memory, if each `step` of the run is whole rounds of the threads.
    fn stride_in_rounds(&self, slope: &Polynomial, step: &Polynomial, block: i64) -> Option<Polynomial> {
        let values = self.values();
        let follows_affinity = |&threads: &i64| {
            block.checked_mul(threads).is_some_and(|round| slope.exactly_over(&round.into()).is_some())
        };
        match self.ownership.and_then(Ownership::cyclic_step).filter(follows_affinity) {
            Some(1 | -1) => Some(slope.clone()),
            Some(_) => values.divided(step.clone(), values.threads(), Rounding::TowardZero, false),
            None => {
                step.exactly_over(&values.threads().scaled(block)?).and(step.exactly_over(&values.threads()))
            }
        }
    }

    /// Whether everything that the whole loop touches through this window is in one block.
    fn stays_in_block(&self, first: &Pointer, width: i64, block: i64) -> bool {
        let is_only_counter = |range: &&Range| {
            !matches!(first.base, Base::Counter(_))
                && !first
                    .index
                    .has(&|atom| matches!(atom, Atom::Counter(counter) if *counter != range.counter))
        };
        let whole = self
            .range
            .filter(is_only_counter)
            .and_then(|range| self.values().window(&first.index, std::slice::from_ref(range)));
        whole.is_some_and(|(index, extent)| {
            fits_in_block(&Pointer { base: first.base, index }, extent - 1 + width, block)
        })
    }

    /// Adds a stream to one that it moves with, or gives it back.
    fn merge_into(&self, streams: &mut [Stream], new: Stream) -> Option<Stream> {
        streams.iter_mut().all(|old| self.absorb(old, &new).is_none()).then_some(new)
    }

    /// Widens `old`'s window to serve `new`'s uses too, if that is possible and pays.
    fn absorb(&self, old: &mut Stream, new: &Stream) -> Option<()> {
        let (program, has_loop) = (self.values().program, self.values().effects.has_loop);
        let move_together = old.first.base == new.first.base
            && old.reach == new.reach
            && old.pieces == new.pieces
            && program.types.compatible(old.ty, new.ty);
        move_together.then_some(())?;
        let apart = new.first.index.minus(&old.first.index)?.constant()?;
        let first = if apart < 0 { &new.first } else { &old.first }.clone();
        let width = old.width.max(apart + new.width) - apart.min(0);
        let fits = if old.is_mapped() {
            width <= LONGEST_MAPPED_STEP
        } else {
            fits_in_block(&first, width, old.block)
        };
        let writes =
            old.uses.iter().chain(&new.uses).any(|one| self.body.accesses[one.access].usage != Use::Read);
        // One pointer lets the C compiler see that an iteration reads what the last one wrote.
        let is_recurrence = writes
            && matches!(old.reach, Reach::Block(_))
            && width <= 4
            && old.block >= 16 * width
            && self.may_copy
            && self.tile.is_none();
        let is_whole_loop_in_block =
            matches!(old.reach, Reach::Unlimited(_)) && old.block != 0 && !old.slope.is_zero();
        let can_share = if is_whole_loop_in_block {
            self.stays_in_block(&first, width, old.block)
        } else {
            fits || is_recurrence
        };
        // Between nodes, all that lies between the two would be fetched as well.
        let is_close = !program.options.remote_memory
            || width <= 2 * (old.width + new.width) + SHORTEST_USEFUL_RUN && !has_loop;
        let is_same = width == old.width && width == new.width;
        (is_same || can_share && is_close).then_some(())?;
        let shifted = |one: &StreamUse, by: i64| {
            Some(StreamUse { offset: one.offset.plus(&by.max(0).into())?, ..*one })
        };
        let old_uses = old.uses.iter().map(|one| shifted(one, -apart));
        old.uses = old_uses.chain(new.uses.iter().map(|one| shifted(one, apart))).collect::<Option<_>>()?;
        old.is_recurrence =
            writes && width == 2 && old.slope.constant().is_some_and(|slope| slope.abs() == 1);
        (old.first, old.width, old.may_straddle) = (first, width, !fits && !is_whole_loop_in_block);
        Some(())
    }
}

/// Whether an access is only part of an element's address, so that a stream for the element removes it.
pub fn replaces(program: &Program, anchor: Anchor, offset: &Polynomial, access: ExprId) -> bool {
    let holds = |whole: ExprId| program.tree[whole].span.contains(program.tree[access].span);
    holds(anchor.operand(program))
        && !offset.has(&|atom| matches!(*atom, Atom::Bounded(kept, _) if holds(kept)))
}

/// Whether a window lies within one block wherever the counters put it. An object starts a block, so
/// this follows from what divides the index.
pub fn fits_in_block(first: &Pointer, width: i64, block: i64) -> bool {
    let is_aligned = || {
        let granularity = first.index.granularity(block);
        matches!(first.base, Base::Object(_))
            && first.index.constant_term().rem_euclid(granularity) + width <= granularity
    };
    block == 0 || width == 1 || is_aligned()
}

/// Whether a piece can be expected to last for many iterations.
pub fn is_long(piece: &Piece) -> bool {
    match (piece.period.constant(), piece.slope.constant()) {
        (Some(period), Some(slope)) => period / SHORTEST_USEFUL_RUN >= slope.abs(),
        (Some(period), None) => period >= 1 << 16,
        (None, _) => piece.period != Atom::Threads.into(),
    }
}
