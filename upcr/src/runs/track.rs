//! Where a stream is, and how far it can go from there.

use super::{Divisor, FAR, Geometry, maps};
use std::ffi::c_int;

/// A step of more than this part of a block makes runs too short to pay.
const SHORTEST_USEFUL_RUN: i64 = 8;

/// C's `upcr_reach_` constants.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "generated code makes them")]
pub enum Reach {
    Unlimited,
    Rounds,
    Block,
    Undecided,
    Tile,
    Mapped,
}

/// C's `upcr_layout_t`.
#[repr(C)]
pub struct Layout {
    pub block: Divisor,
    pub slope: i64,
    pub is_variable: c_int,
    pub reach: Reach,
    pub size: i64,
    pub width: i64,
    pub window: c_int,
    pub span: i64,
    pub first: i64,
    pub lead: i64,
}

/// C's `upcr_track_t`. A stream that the loop never uses may hold anything, so all arithmetic wraps.
#[repr(C)]
pub struct Track {
    pub block_start: i64,
    pub position: i64,
    pub slope: i64,
    /// How many bytes it moves in one period of the loop.
    pub period: i64,
}

/// A stream in one run.
#[repr(C)]
pub struct Pointer {
    /// Between nodes this is a pointer-to-shared until its window is opened.
    pub at: *mut u8,
    pub stride: i64,
    pub map: *const i64,
}

/// For how many iterations `width` elements from `phase` stay in their block: 0 if they overhang it.
#[inline(always)]
pub fn room(phase: i64, slope: i64, width: i64, block: i64) -> i64 {
    let spare = block - width - phase;
    match slope {
        _ if spare < 0 => 0,
        1 => spare + 1,
        0 => FAR,
        -1 => phase + 1,
        _ => ((if slope > 0 { spare } else { phase }) as u64 / slope.unsigned_abs()) as i64 + 1,
    }
}

impl Track {
    fn position_at(&self, iteration: i64) -> i64 {
        self.position.wrapping_add(iteration.wrapping_mul(self.slope))
    }

    /// Points at an iteration's element. Returns for how many iterations, taken `apart`, the pointer serves:
    /// 0 if the first overhangs its block, and none if its steps are too long.
    #[inline(always)]
    pub fn point(
        &self,
        layout: &Layout,
        iteration: i64,
        apart: i64,
        geometry: &Geometry,
        pointer: &mut Pointer,
    ) -> Option<i64> {
        let (mut address, position) = (self.block_start, self.position_at(iteration));
        let (mut element, mut phase, mut thread) = (position, 0, 0);
        if layout.block.value != 0 {
            let (blocks, rounds);
            (blocks, phase) = layout.block.split(position.wrapping_add(layout.lead));
            let from = (self.block_start as u64 >> geometry.offset_bits) as i64;
            (rounds, thread) = geometry.threads.split(from.wrapping_add(blocks));
            address = address.wrapping_add((thread - from).wrapping_mul(geometry.segment_stride));
            element = rounds.wrapping_mul(layout.block.value).wrapping_add(phase - layout.lead);
        }
        pointer.at =
            geometry.base.wrapping_offset(address.wrapping_add(element.wrapping_mul(layout.size)) as isize);
        if layout.reach == Reach::Mapped {
            return Some(self.map(layout, thread * layout.block.value + phase, geometry, pointer));
        }
        self.reach(layout, phase, apart, geometry.threads, &mut pointer.stride)
    }

    /// Moves `pointer` back to the start of the round in which it is at `position`.
    #[inline(never)]
    fn map(&self, layout: &Layout, position: i64, geometry: &Geometry, pointer: &mut Pointer) -> i64 {
        let bytes;
        (bytes, pointer.map) = maps::entry(layout.block.value, layout.size, position, geometry);
        pointer.at = pointer.at.wrapping_offset(-bytes as isize);
        // Runs of whole rounds can be played again.
        let (longest, round) =
            (maps::LONGEST_RUN / self.slope.abs(), layout.block.value * geometry.threads.value);
        if longest > round { longest - longest % round } else { longest }
    }

    #[inline(always)]
    fn reach(
        &self,
        layout: &Layout,
        phase: i64,
        apart: i64,
        threads: Divisor,
        stride: &mut i64,
    ) -> Option<i64> {
        let (step, block) = (self.slope.wrapping_mul(apart), layout.block.value);
        *stride = step;
        if layout.reach == Reach::Block {
            return Some(room(phase, step, layout.width, block));
        }
        if layout.reach == Reach::Undecided {
            let (blocks, spare) = layout.block.split(step);
            let (rounds, spare_blocks) = threads.split(blocks);
            if spare != 0 || spare_blocks != 0 {
                let is_short = step.unsigned_abs() <= (block / SHORTEST_USEFUL_RUN) as u64;
                return is_short.then(|| room(phase, step, layout.width, block));
            }
            *stride = rounds * block;
        } else if cfg!(feature = "mpi") && layout.reach == Reach::Rounds {
            *stride = threads.split(step).0;
        }
        Some(if block != 0 && phase + layout.width > block { 0 } else { FAR })
    }

    /// Notes how far it moves in `period` iterations, which are whole rounds unless it stays in a block.
    pub fn set_period(&mut self, layout: &Layout, period: i64, threads: Divisor) {
        let iterations = if layout.reach == Reach::Unlimited { period } else { threads.split(period).0 };
        self.period = iterations.wrapping_mul(self.slope).wrapping_mul(layout.size);
    }

    /// How many iterations it has left in the stretch that a tile's code takes for contiguous.
    pub fn room_in_span(&self, layout: &Layout, iteration: i64) -> i64 {
        room(self.position_at(iteration).rem_euclid(layout.span), self.slope, layout.width, layout.span)
    }

    /// Whether it stands where the code of a tile expects.
    pub fn starts_tile(&self, layout: &Layout, iteration: i64) -> bool {
        layout.span == 0 || self.room_in_span(layout, iteration) == layout.first
    }
}
