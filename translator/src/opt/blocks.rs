//! How a loop with a blocked affinity passes from one of its thread's blocks to the next.

use upcc_syntax::{Loop, Node};

use super::counters::{Counter, Place};
use super::effects::can_be_pointed_to;
use super::ownership::Owner;
use super::polynomial::{Atom, Polynomial};
use super::streams::{Reach, Stream, Streamer};
use crate::program::{SymbolId, SymbolKind};

/// Blocks of up to this many iterations are unrolled whole.
pub const LARGEST_TILE: i64 = 32;

/// How a stream's blocks divide a tile, which is the iterations of one block of the affinity.
#[derive(Clone, Copy, PartialEq)]
pub struct Cuts {
    /// The stream is contiguous within each so many elements. 0 if it is so throughout the run.
    pub span: i64,
    /// The iterations before the first cut, and between two cuts.
    pub first: i64,
    pub spacing: i64,
    /// How many parts the cuts leave. Each has its own pointer.
    pub parts: i64,
    /// From one of a thread's tiles to the next, it does not go whole rounds of the threads.
    pub needs_new_pointers: bool,
    /// The new pointers come from a table of addresses.
    pub is_mapped: bool,
}

impl Cuts {
    pub fn none(per_block: i64) -> Self {
        Cuts {
            span: 0,
            first: per_block,
            spacing: per_block,
            parts: 1,
            needs_new_pointers: false,
            is_mapped: false,
        }
    }
    /// Whether it has so few pointers, each for the whole run, that the runtime provides them.
    pub fn has_fixed_pointers(self) -> bool {
        self.parts <= 2 && !self.needs_new_pointers
    }

    /// How many elements on from one part the next is.
    pub fn lead(self, stream: &Stream) -> i64 {
        self.spacing * stream.slope.constant().unwrap_or(0)
    }
}

/// Whether blocks of `block` elements cut every tile alike, for a stream that moves by `distance`.
pub fn cuts_tiles_alike(block: i64, distance: i64, per_block: i64) -> bool {
    let divide = |one: i64, other: i64| one % other == 0 || other % one == 0;
    per_block <= LARGEST_TILE
        && divide(block, distance)
        && distance.checked_mul(per_block).is_some_and(|tile| divide(block, tile))
}

/// Whether one run can cover all of a thread's blocks, given each stream's `cuts`.
pub fn can_span_all(streamer: &Streamer, of: &Loop, streams: &[Stream], cuts: &[Option<Cuts>]) -> bool {
    cuts.iter().all(|cuts| cuts.is_some_and(|cuts| cuts.parts == 1 && !cuts.needs_new_pointers))
        && !body_needs_counters(streamer, of, streams)
}

impl Streamer<'_, '_> {
    /// Where a stream is expected to change block, if it can serve a run of many of the affinity's. This
    /// supposes that pointers have equal phases, which is checked when the loop runs.
    /// The `pace` is the position and the slope of what the tiles follow.
    pub fn cuts(&self, stream: &Stream, pace: (&Polynomial, &Polynomial), per_block: i64) -> Option<Cuts> {
        if stream.slope.is_zero() {
            return stream.never_ends().then_some(Cuts::none(per_block));
        }
        let slope = stream.slope.constant()?;
        let tile = slope.abs().checked_mul(per_block)?;
        let is_regular =
            matches!(stream.reach, Reach::Block(_)) && !stream.may_straddle && stream.pieces.is_empty();
        // Between nodes each pointer has a copy that reaches over the whole run.
        let is_local = !self.body.values.program.options.remote_memory;
        (is_regular
            && (tile == stream.block || is_local && cuts_tiles_alike(stream.block, slope.abs(), per_block)))
        .then_some(())?;
        let span = stream.block.min(tile);
        let spacing = (span / slope.abs()).max(1);
        let expected = || {
            let direction = pace.1.constant().filter(|slope| slope.abs() == 1)?;
            let apart = stream.first.index.minus(&pace.0.scaled(slope * direction)?)?;
            let first_position = if direction > 0 { 0 } else { per_block - 1 };
            let phase =
                apart.constant_term().checked_add(slope * direction * first_position)?.rem_euclid(span);
            Some(if slope > 0 { span - 1 - phase } else { phase } / slope.abs() + 1)
        };
        let first = expected().unwrap_or(spacing);
        let parts = per_block / spacing + i64::from(first < spacing);
        Some(Cuts { span, first, spacing, parts, needs_new_pointers: span < stream.block, is_mapped: false })
    }
}

/// Whether the body can see a counter other than through the addresses of its streams.
fn body_needs_counters(streamer: &Streamer, of: &Loop, streams: &[Stream]) -> bool {
    let (program, tree) = (streamer.body.values.program, streamer.body.values.program.tree);
    let is_counter = |symbol: SymbolId| streamer.counters.iter().any(|counter| counter.symbol == symbol);
    let uses = || streams.iter().flat_map(|stream| &stream.uses);
    let mut gone: Vec<_> = uses().map(|one| tree[one.anchor.operand(program)].span).collect();
    gone.extend(streamer.ownership.and_then(|of| {
        if let Owner::Test { condition, .. } = of.owner { Some(tree[condition].span) } else { None }
    }));
    let is_visible = |counter: &Counter| {
        can_be_pointed_to(program, counter.symbol)
            || program.symbols[counter.symbol].kind == SymbolKind::Static
            || counter.place != Place::StepClause
    };
    let may_read_counter = |atom: &Atom| match *atom {
        Atom::Counter(symbol) => is_counter(symbol),
        _ => matches!(atom, Atom::Bounded(..)),
    };
    let mut still_names_counter = |node| {
        let Node::Expr(expr) = node else { return false };
        program.typed[expr].symbol.is_some_and(is_counter)
            && !gone.iter().any(|span| span.contains(tree[expr].span))
    };
    streamer.counters.iter().any(is_visible)
        || uses().any(|one| one.offset.has(&may_read_counter))
        || tree.any(Node::Stmt(of.body), &mut still_names_counter)
}
