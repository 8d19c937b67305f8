//! Reductions that keep element order: prefixes, and totals under `UPC_NONCOMM_FUNC`.
//!
//! Both need each block's *carry*, the total of all elements before it. Threads total their own blocks,
//! and recursive doubling gives each the total of the blocks to its left in the same row. The last rank
//! then knows each row's total, and tells everyone the totals of the rows above. Rows go a batch at a
//! time, so a cyclic array costs vector operations and few messages, and buffers stay small.

use super::operator::Operator;
use super::share::Distribution;
use super::step::{Route, Step};
use super::tree;
use crate::{Ref, Thread, job};
use smallvec::SmallVec;
use std::ops::Range;

/// A value for each row of a batch. Most arrays have one row, which then needs no allocation.
type Rows<T> = SmallVec<[T; 2]>;

pub struct Scan<'a, T> {
    pub thread: Thread,
    pub array: Distribution,
    pub rank: usize,
    pub operator: &'a dyn Operator<T>,
}

impl<T: Copy> Scan<'_, T> {
    /// Turns this thread's elements into their running totals.
    pub fn prefixes(&self, values: &[T], totals: &mut [T]) {
        self.for_each_batch(values, |rows, carries| {
            let first_carried = rows.end - carries.len();
            if self.array.is_cyclic() {
                totals[rows.clone()].copy_from_slice(&values[rows.clone()]);
                return self.operator.combine(carries, &mut totals[first_carried..rows.end]);
            }
            for row in rows {
                let block = self.array.span(self.rank, row..row + 1);
                let carry = row.checked_sub(first_carried).map(|index| carries[index]);
                self.operator.scan(carry, &values[block.clone()], &mut totals[block]);
            }
        });
    }

    /// The total of all threads' elements, on every thread.
    pub fn total(&self, values: &[T]) -> Option<T> {
        let mut carry = None;
        self.for_each_batch(values, |_, carries| carry = carries.last().copied());
        let last_rank = (self.array.blocks() - 1) % job().threads as usize;
        let mut total = [(self.rank == last_rank).then(|| {
            let rows = self.array.rows(self.rank);
            let block = self.operator.fold(&values[self.array.span(self.rank, rows - 1..rows)]);
            carry.map_or(block, |carry| self.operator.apply(carry, block))
        })];
        tree::spread(self.thread, self.array.thread_of(last_rank), &mut total);
        total[0]
    }

    /// Calls `visit` with consecutive ranges of this thread's rows and the carries of their blocks. The
    /// array's first block has none, so there the carries are one fewer than the rows.
    fn for_each_batch(&self, values: &[T], mut visit: impl FnMut(Range<usize>, &[T])) {
        let (all_rows, batch_rows) = (self.array.rows(0), Route::private_limit() / size_of::<T>());
        let (mut totals, mut carries, mut buffer) = (Rows::new(), Rows::new(), Rows::new());
        let mut above = None;
        for start in (0..all_rows).step_by(batch_rows) {
            let batch = start..all_rows.min(start + batch_rows);
            let rows = start..start + self.rows_in(&batch, self.rank);
            totals.clear();
            if self.array.is_cyclic() {
                totals.extend_from_slice(&values[rows.clone()]);
            } else {
                let blocks = rows.clone().map(|row| &values[self.array.span(self.rank, row..row + 1)]);
                totals.extend(blocks.map(|block| self.operator.fold(block)));
            }
            self.scan_along_rows(&batch, &mut totals, &mut carries, &mut buffer);
            if all_rows > 1 {
                self.add_rows_above(&batch, &totals, &mut above, &mut carries, &mut buffer);
            }
            if !rows.is_empty() {
                visit(rows, &carries);
            }
        }
    }

    fn rows_in(&self, batch: &Range<usize>, rank: usize) -> usize {
        self.array.rows(rank).min(batch.end) - batch.start
    }

    /// Extends each of `totals` over the blocks to its left, and leaves the total of just those in `left`.
    fn scan_along_rows(
        &self,
        batch: &Range<usize>,
        totals: &mut [T],
        left: &mut Rows<T>,
        received: &mut Rows<T>,
    ) {
        let ranks = self.array.blocks().min(job().threads as usize);
        left.clear();
        for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < ranks) {
            let mut step = Step::begin(self.thread, Route::for_private(batch.len() * size_of::<T>()));
            let wanted =
                if self.rank + distance < ranks { self.rows_in(batch, self.rank + distance) } else { 0 };
            let receives = self.rank >= distance && !totals.is_empty();
            // SAFETY: both ends count the receiver's rows, of which the sender has at least as many, and
            // neither vector is touched until the step has finished.
            unsafe {
                if wanted > 0 {
                    step.offer(totals.as_ptr().cast(), wanted * size_of::<T>());
                    step.give(self.array.thread_of(self.rank + distance), 0, wanted * size_of::<T>());
                }
                if receives {
                    received.resize(totals.len(), totals[0]);
                    let from = Ref::new(self.array.thread_of(self.rank - distance), 0);
                    step.take(received.as_mut_ptr().cast(), from, 0, size_of_val(totals));
                }
            }
            step.finish();
            if receives {
                self.operator.combine(received, totals);
                if left.is_empty() {
                    left.extend_from_slice(received)
                } else {
                    self.operator.combine(received, left)
                }
            }
        }
    }

    /// Extends `carries` over all earlier rows. `above` is the total of the rows before the batch, and
    /// becomes that of the rows before the next.
    fn add_rows_above(
        &self,
        batch: &Range<usize>,
        totals: &[T],
        above: &mut Option<T>,
        carries: &mut Rows<T>,
        running: &mut Rows<T>,
    ) {
        let last_rank = job().threads as usize - 1;
        // There are several rows, so every thread has had a block: in this batch, or else in an earlier one.
        let filler = above.unwrap_or_else(|| totals[0]);
        let inherited = usize::from(above.is_some());
        running.clear();
        running.resize(inherited + self.rows_in(batch, last_rank), filler);
        if running.len() > inherited {
            if self.rank == last_rank {
                self.operator.scan(*above, totals, &mut running[inherited..]);
            }
            tree::spread(self.thread, self.array.thread_of(last_rank), &mut running[inherited..]);
        }
        *above = running.last().copied();
        let topmost = 1 - inherited;
        if self.rank == 0 {
            carries.extend_from_slice(&running[..totals.len() - topmost]);
        } else {
            self.operator.combine(running, &mut carries[topmost..]);
        }
    }
}
