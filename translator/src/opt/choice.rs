//! Chooses a loop's shape, and with it the streams that can be had.

use upcc_syntax::{ExprId, Loop};

use super::accesses::Use;
use super::blocks::{self, Cuts, LARGEST_TILE};
use super::ownership::Ownership;
use super::plan::Shape;
use super::polynomial::Atom;
use super::streams::{LONGEST_MAPPED_STEP, Obstacle, Reach, SHORTEST_USEFUL_RUN, Stream, Streamer};

/// A loop with fewer iterations is not worth a call to the runtime for the sake of a sweep.
const SHORTEST_SWEEP: i128 = 64;
/// A smaller block gains little from having one pointer for all of it.
const SMALLEST_SWEPT_TILE: i64 = 4;

type Taken<'a> = &'a dyn Fn(ExprId) -> bool;

pub struct Choice {
    pub shape: Shape,
    pub streams: Vec<Stream>,
    pub obstacles: Vec<(ExprId, Obstacle)>,
}

impl Streamer<'_, '_> {
    /// `taken` says which accesses are served already.
    pub fn choose(&self, of: &Loop, taken: Taken) -> Choice {
        let plain = self.following_affinity(of, taken);
        let values = &self.body.values;
        // Between nodes the cache reads ahead in every thread's part at once, which a sweep's devices would not.
        let may_sweep = plain.shape == Shape::Straight
            && !values.program.options.remote_memory
            && !values.effects.has_loop
            && self.ownership.is_none_or(|of| of.cyclic_step().is_none());
        if !may_sweep {
            return plain;
        }
        let is_better = |other: &Choice| other.obstacles.len() < plain.obstacles.len();
        if let Some(tiled) = self.every_tile(of, taken)
            && tiled.obstacles.len() <= plain.obstacles.len()
        {
            return tiled;
        }
        let may_map = !plain.obstacles.is_empty() && self.is_likely_long() && !self.body.may_break;
        let mapped =
            may_map.then(|| Streamer { may_map, ..*self }.straight(taken, Shape::Straight)).filter(is_better);
        let in_passes = || {
            let interleaving = self.interleaving(of, &plain.streams, &plain.obstacles)?;
            let streamer = Streamer { period: Some(interleaving.period), ..*self };
            Some(streamer.straight(taken, Shape::Interleaved(interleaving))).filter(is_better)
        };
        match mapped {
            Some(mapped) if self.only_gathers(&mapped) => mapped,
            mapped => in_passes().or(mapped).unwrap_or(plain),
        }
    }

    /// The choice without the devices for sweeps.
    pub fn following_affinity(&self, of: &Loop, taken: Taken) -> Choice {
        let (program, effects) = (self.body.values.program, self.body.values.effects);
        // Between nodes any stream may fail, so each needs the second copy of the body.
        let (streams, obstacles) = if program.options.remote_memory && !self.may_copy {
            Default::default()
        } else {
            self.streams(taken)
        };
        let mut choice = Choice { shape: Shape::Straight, streams, obstacles };
        let per_block = self.ownership.and_then(Ownership::iterations_per_block);
        if let Some((ownership, per_block)) =
            self.ownership.zip(per_block).filter(|_| !effects.breaks && !effects.leaves)
        {
            let pace = (&ownership.position, &ownership.slope);
            let cuts: Vec<_> =
                choice.streams.iter().map(|stream| self.cuts(stream, pace, per_block)).collect();
            if blocks::can_span_all(self, of, &choice.streams, &cuts) {
                choice.shape = Shape::AllBlocks { per_block };
            } else if per_block <= LARGEST_TILE && !effects.has_loop && self.may_copy {
                self.make_tiles(&mut choice, per_block, cuts);
            }
        }
        if choice.shape == Shape::Straight {
            self.drop_short_runs(&mut choice);
        }
        choice
    }

    fn straight(&self, taken: Taken, shape: Shape) -> Choice {
        let (streams, obstacles) = self.streams(taken);
        let mut choice = Choice { shape, streams, obstacles };
        self.drop_short_runs(&mut choice);
        choice
    }

    fn drop_short_runs(&self, choice: &mut Choice) {
        let has_loop = self.body.values.effects.has_loop;
        self.drop_streams(choice, Obstacle::ShortRuns, |stream| {
            !has_loop && stream.has_runs_under(SHORTEST_USEFUL_RUN)
        });
    }

    fn drop_streams(
        &self,
        choice: &mut Choice,
        obstacle: Obstacle,
        mut must_go: impl FnMut(&Stream) -> bool,
    ) {
        let uses = choice.streams.extract_if(.., |stream| must_go(stream)).flat_map(|stream| stream.uses);
        choice.obstacles.extend(uses.map(|one| (self.body.accesses[one.access].lvalue, obstacle)));
    }

    /// Keeps only the streams that have cuts.
    fn make_tiles(&self, choice: &mut Choice, per_block: i64, cuts: Vec<Option<Cuts>>) {
        let mut each = cuts.iter();
        self.drop_streams(choice, Obstacle::OutOfStep, |_| each.next().is_some_and(Option::is_none));
        choice.shape = Shape::Tiles { per_block, cuts: cuts.into_iter().flatten().collect() };
    }

    /// A loop that starts at a fixed place is taken to sweep an array, and not to be a sparse matrix's row.
    fn is_likely_long(&self) -> bool {
        let Some(range) = self.range else { return false };
        let extent = range.greatest.minus(&range.least).map(|extent| self.body.values.interval(&extent));
        let starts_at_fixed_place = !range.least.has(&|atom| matches!(atom, Atom::Invariant(_)));
        extent.is_some_and(|(least, most)| if starts_at_fixed_place { most } else { least } >= SHORTEST_SWEEP)
    }

    /// Whether the mapped streams are only read, for something else to be written in order. Passes would scatter that.
    fn only_gathers(&self, choice: &Choice) -> bool {
        let (values, accesses) = (&self.body.values, &self.body.accesses);
        let mut mapped = choice.streams.iter().filter(|stream| stream.is_mapped());
        (values.effects.writes_shared || values.effects.writes_through_pointers())
            && mapped.all(|stream| stream.uses.iter().all(|one| accesses[one.access].usage == Use::Read))
    }

    /// For a plain loop over small blocks: tiles that follow the first stream's blocks, whoever has them.
    fn every_tile(&self, of: &Loop, taken: Taken) -> Option<Choice> {
        (self.ownership.is_none() && self.may_copy && self.is_likely_long() && self.has_plain_clauses(of))
            .then_some(())?;
        let (program, accesses) = (self.body.values.program, &self.body.accesses);
        let per_block = |block: i64, slope: i64| {
            Some(block / slope.abs())
                .filter(|count| block % slope == 0 && (SMALLEST_SWEPT_TILE..=LARGEST_TILE).contains(count))
        };
        let elements = accesses
            .iter()
            .filter(|access| !taken(access.lvalue))
            .filter_map(|access| access.element.as_ref());
        let length = elements
            .filter_map(|element| {
                per_block(program.types.block_size(element.ty) as i64, self.constant_slope(&element.pointer)?)
            })
            .max()?;
        let (mut streams, obstacles) = Streamer { tile: Some(length), may_map: true, ..*self }.streams(taken);
        let leads = |stream: &Stream| {
            matches!(stream.reach, Reach::Block(_))
                && stream.pieces.is_empty()
                && stream.slope.constant().and_then(|slope| per_block(stream.block, slope)) == Some(length)
        };
        let leader = streams.iter().position(leads)?;
        streams.swap(0, leader);
        let pace = (&streams[0].first.index, &streams[0].slope);
        let cuts: Vec<_> = (streams.iter())
            .map(|stream| match stream.has_runs_under(2 * LARGEST_TILE) {
                true => (self.cuts(stream, pace, length))
                    .filter(|_| {
                        stream.slope.constant().is_some_and(|slope| slope.abs() <= LONGEST_MAPPED_STEP)
                    })
                    .map(|cuts| Cuts { needs_new_pointers: true, is_mapped: true, ..cuts }),
                false => (!stream.may_fail()).then_some(Cuts::none(length)),
            })
            .collect();
        cuts[0]?;
        let mut choice = Choice { shape: Shape::Straight, streams, obstacles };
        self.make_tiles(&mut choice, length, cuts);
        Some(choice)
    }
}
