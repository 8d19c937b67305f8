//! Works out one run. One that is shorter than it could be is still right.

use super::affinity::{OwnBlocks, own_stride};
use super::track::{Layout, Pointer, Track};
use super::{FAR, Found, Geometry, Walk};

/// C's `upcr_shape_` constants.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "generated code makes them")]
pub enum Shape {
    Straight,
    Cyclic,
    AllBlocks,
    Tiles,
    EveryTile,
}

pub struct Finder<'a> {
    pub layouts: &'a [Layout],
    pub tracks: &'a [Track],
    pub geometry: &'a Geometry,
    pub found: &'a mut Found,
    pub pointers: &'a mut [Pointer],
}

impl Finder<'_> {
    /// Fills in the next run. Returns where the loop goes on, and whether the run is empty.
    #[inline(always)]
    pub fn find(mut self, walk: &Walk) -> (i64, bool) {
        let (is_owned, shape, threads) = (walk.thread >= 0, walk.of.shape, self.geometry.threads);
        let (first, phase) =
            if is_owned { walk.affinity.first_of(walk.thread, walk.done, threads) } else { (walk.done, 0) };
        let left = walk.end - first;
        if left <= 0 {
            return (first, true);
        }
        let (stride, count) = match shape {
            // When it takes every iteration, a stream that would have stayed on one thread does not.
            Shape::Cyclic if !is_owned => (1, 1),
            Shape::Cyclic => match own_stride(walk.of.measure, threads.value) {
                stride if stride == threads.value => (stride, threads.split(left - 1).0 + 1),
                stride => (stride, (left - 1) / stride + 1),
            },
            _ => (1, left),
        };
        let own_room = if is_owned && shape != Shape::Cyclic { walk.affinity.room(phase) } else { FAR };
        (self.found.first, self.found.stride, self.found.windows) = (first, stride, 0);
        let (reach, are_in_step) = self.locate(own_room);
        let passed = match shape {
            Shape::AllBlocks if are_in_step && left > own_room => self.all_blocks(walk, own_room),
            Shape::Tiles | Shape::EveryTile => self.tiles(walk, left.min(reach), own_room),
            _ => {
                self.open(count.min(own_room).min(reach));
                self.found.count * stride
            }
        };
        self.found.done = walk.affinity.trips.min(first + passed);
        (self.found.done, false)
    }

    /// Points the streams at the run's first iteration. Returns how far they all reach, and whether those that
    /// change block do so when the affinity does.
    #[inline(always)]
    fn locate(&mut self, own_room: i64) -> (i64, bool) {
        let (mut all, mut is_direct, mut are_in_step) = (FAR, true, true);
        for ((track, layout), pointer) in self.tracks.iter().zip(self.layouts).zip(&mut *self.pointers) {
            match track.point(layout, self.found.first, self.found.stride, self.geometry, pointer) {
                Some(count) => {
                    (all, are_in_step) = (all.min(count), are_in_step & (count == own_room || count == FAR))
                }
                None => is_direct = false,
            }
        }
        self.found.direct = (is_direct && all > 0).into();
        (all.max(1), are_in_step)
    }

    /// Settles the count. If there are other nodes, the streams' windows may lower it or make the run indirect.
    #[inline(always)]
    fn open(&mut self, count: i64) {
        self.found.count = count;
        #[cfg(feature = "mpi")]
        if self.geometry.base.is_null() && self.open_windows().is_none() {
            self.make_indirect();
        }
    }

    fn make_indirect(&mut self) {
        #[cfg(feature = "mpi")]
        crate::conduit::close_windows(self.found.windows, 0);
        (self.found.direct, self.found.windows) = (0, 0);
    }

    /// How many iterations a run that spans `blocks` passes. One that is not direct must stay in the first.
    fn across(&mut self, blocks: OwnBlocks) -> i64 {
        if self.found.direct == 0 {
            self.found.count = self.found.count.min(blocks.room);
        }
        blocks.all_after(self.found.count)
    }

    #[inline(never)]
    fn all_blocks(&mut self, walk: &Walk, room: i64) -> i64 {
        let blocks = OwnBlocks { room, length: walk.of.measure, threads: self.geometry.threads.value };
        self.open(blocks.own_among(walk.end - self.found.first));
        self.across(blocks)
    }

    #[inline(never)]
    fn tiles(&mut self, walk: &Walk, left: i64, room: i64) -> i64 {
        let mut blocks = OwnBlocks { room, length: walk.of.measure, threads: self.geometry.threads.value };
        let first = self.found.first;
        let is_sweep = walk.of.shape == Shape::EveryTile;
        if is_sweep {
            (blocks.room, blocks.threads) = (self.tracks[0].room_in_span(&self.layouts[0], first), 1);
        }
        let are_in_step =
            self.tracks.iter().zip(self.layouts).all(|(track, layout)| track.starts_tile(layout, first));
        let is_at_start = blocks.room == blocks.length && are_in_step;
        // Tiles cannot serve a nested loop, nor will streams that start one out of step ever fall in.
        let can_never_tile =
            if is_sweep { blocks.room == blocks.length && !are_in_step } else { walk.thread < 0 };
        if can_never_tile {
            (self.found.count, self.found.direct) = (left, 0);
            return left;
        }
        self.found.direct = is_at_start.into();
        self.open(blocks.own_among(left));
        match self.found.count - self.found.count % blocks.length {
            0 => self.make_indirect(),
            whole if self.found.direct != 0 => self.found.count = whole,
            _ => {}
        }
        self.across(blocks)
    }
}
