//! Which of a loop's iterations are a thread's own.

use super::track::room;
use super::{Divisor, FAR};

/// Iteration `n` belongs to thread `(position + n * slope) / block % THREADS`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Affinity {
    /// For how many iterations that holds.
    pub trips: i64,
    pub position: i64,
    pub slope: i64,
    pub block: Divisor,
}

impl Affinity {
    /// The first of `thread`'s iterations from `from` on, and its phase. If it has none, `trips`.
    #[inline(always)]
    pub fn first_of(&self, thread: i64, from: i64, threads: Divisor) -> (i64, i64) {
        let (slope, block, mut next) = (self.slope, self.block.value, from);
        while next < self.trips {
            let (blocks, phase) = self.block.split(self.position.wrapping_add(next.wrapping_mul(slope)));
            let ahead = thread - threads.split(blocks).1;
            if ahead == 0 {
                return (next, phase);
            }
            let ahead = if slope < 0 { -ahead } else { ahead };
            let between = (if ahead < 0 { ahead + threads.value } else { ahead } - 1).saturating_mul(block);
            match slope {
                1 => return (between.saturating_add(next + block - phase).min(self.trips), 0),
                0 => break,
                // Whole blocks at a time, it has been to every thread that it will ever reach.
                _ if next - from >= threads.value && slope % block == 0 => break,
                ..0 => {
                    next += (between.saturating_add(phase) as u64 / slope.unsigned_abs()).min(FAR as u64)
                        as i64
                        + 1
                }
                _ => next += (between.saturating_add(block - phase - 1) / slope).min(FAR) + 1,
            }
        }
        (self.trips, 0)
    }

    /// How many iterations stay in the block from `phase` on.
    #[inline(always)]
    pub fn room(&self, phase: i64) -> i64 {
        room(phase, self.slope, 1, self.block.value)
    }
}

/// How far apart a thread's iterations are, if each is `step` threads on from the last.
#[inline(always)]
pub fn own_stride(step: i64, threads: i64) -> i64 {
    let (mut common, mut rest) = (threads, step.abs());
    if rest == 1 {
        return threads;
    }
    while rest != 0 {
        (common, rest) = (rest, common % rest);
    }
    threads / common
}

/// A thread's blocks of `length` iterations each, from one that has `room` left.
#[derive(Clone, Copy)]
pub struct OwnBlocks {
    pub room: i64,
    pub length: i64,
    pub threads: i64,
}

impl OwnBlocks {
    /// How many of the next `all` iterations are the thread's.
    pub fn own_among(self, all: i64) -> i64 {
        if self.threads == 1 {
            return all;
        }
        let (before, round) = (self.length - self.room, self.length * self.threads);
        (all + before) / round * self.length + ((all + before) % round).min(self.length) - before
    }

    /// How many iterations on its next is, after `own` of them.
    pub fn all_after(self, own: i64) -> i64 {
        if self.threads == 1 {
            return own;
        }
        own + (own + self.length - self.room) / self.length * self.length * (self.threads - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn finds_the_first_own_iteration(
            position in -200..200_i64, slope in -20..20_i64, block in 1..12_i64,
            threads in 1..7_i64, thread in 0..7_i64, trips in 1..90_i64,
        ) {
            let (thread, at) = (thread % threads, |n: i64| position + n * slope);
            let first = (0..trips).find(|&n| at(n).div_euclid(block).rem_euclid(threads) == thread);
            let affinity = Affinity { trips, position, slope, block: Divisor::new(block) };
            let (skipped, phase) = affinity.first_of(thread, 0, Divisor::new(threads));
            prop_assert_eq!(skipped, first.unwrap_or(trips));
            prop_assert!(first.is_none() || phase == at(skipped).rem_euclid(block));
        }

        #[test]
        fn counts_own_iterations(length in 1..9_i64, room in 0..9_i64, threads in 1..6_i64, all in 1..200_i64) {
            let blocks = OwnBlocks { room: room % length + 1, length, threads };
            let mut own = (0..).filter(|n| (n + length - blocks.room) / length % threads == 0);
            let count = own.clone().take_while(|&n| n < all).count();
            prop_assert_eq!(blocks.own_among(all), count as i64);
            prop_assert_eq!(Some(blocks.all_after(count as i64)), own.nth(count));
        }
    }
}
