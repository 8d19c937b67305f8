//! Which elements of a reduction's array each thread owns (UPC 1.3 §7.4.3.1).
//!
//! Threads are ranked from the one that owns the first element, so block k belongs to rank k % THREADS
//! and lies in row k / THREADS. Only the first and last blocks may be short, and only the last row.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct Distribution {
    threads: usize,
    first_thread: usize,
    phase: usize,
    block: usize,
    elements: usize,
    blocks: usize,
    /// Whole rows, and the blocks after them.
    full_rows: usize,
    further_blocks: usize,
}

impl Distribution {
    /// `elements` is positive. A `block` of 0 is indefinite. Fails if `phase` lies outside the block.
    #[inline]
    pub fn new(threads: u32, first_thread: u32, phase: u32, block: usize, elements: usize) -> Option<Self> {
        let (phase, block) = match block {
            0 => (0, elements),
            1 => (0, 1),
            _ => (phase as usize, block),
        };
        let (threads, first_thread) = (threads as usize, first_thread as usize);
        let blocks = (phase + elements).div_ceil(block);
        let (full_rows, further_blocks) = match blocks.checked_sub(threads) {
            // The usual single row is worth a branch to spare it a second division.
            None => (0, blocks),
            Some(0) => (1, 0),
            Some(_) => (blocks / threads, blocks % threads),
        };
        (phase < block).then_some(Self {
            threads,
            first_thread,
            phase,
            block,
            elements,
            blocks,
            full_rows,
            further_blocks,
        })
    }

    pub fn is_cyclic(&self) -> bool {
        self.block == 1
    }

    pub fn blocks(&self) -> usize {
        self.blocks
    }

    pub fn rank_of(&self, thread: u32) -> usize {
        let thread = thread as usize;
        thread + if thread < self.first_thread { self.threads } else { 0 } - self.first_thread
    }

    pub fn thread_of(&self, rank: usize) -> u32 {
        let thread = self.first_thread + rank;
        (if thread < self.threads { thread } else { thread - self.threads }) as u32
    }

    /// The number of rows in which `rank` has a block.
    pub fn rows(&self, rank: usize) -> usize {
        self.full_rows + usize::from(rank < self.further_blocks)
    }

    /// How many elements from the first element's offset `rank`'s own begin. They are contiguous.
    pub fn displacement(&self, rank: usize) -> isize {
        let wrapped = if self.first_thread + rank >= self.threads { self.block } else { 0 };
        if rank == 0 { 0 } else { wrapped.wrapping_sub(self.phase) as isize }
    }

    /// The index in the array at which `rank`'s block in `row` begins.
    pub fn first_index(&self, rank: usize, row: usize) -> usize {
        ((row * self.threads + rank) * self.block).saturating_sub(self.phase)
    }

    /// An element's thread, its displacement, and the room from it to the end of its block.
    pub fn locate(&self, index: usize) -> (u32, isize, usize) {
        let (block, phase) = ((self.phase + index) / self.block, (self.phase + index) % self.block);
        let rounds = (self.first_thread + block) / self.threads;
        (
            self.thread_of(block % self.threads),
            (rounds * self.block + phase) as isize - self.phase as isize,
            self.block - phase,
        )
    }

    /// Where some of its rows lie among `rank`'s own elements.
    #[inline]
    pub fn span(&self, rank: usize, rows: Range<usize>) -> Range<usize> {
        self.before(rank, rows.start)..self.before(rank, rows.end)
    }

    /// The elements that `rank` owns in the rows before `row`.
    #[inline]
    fn before(&self, rank: usize, row: usize) -> usize {
        let Some(last) = row.checked_sub(1) else { return 0 };
        let in_last =
            (self.phase + self.elements - (last * self.threads + rank) * self.block).min(self.block);
        last * self.block + in_last - if rank == 0 { self.phase } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps a pointer-to-shared through the array, noting each element's thread and offset.
    fn walk(threads: u32, mut thread: u32, mut phase: u32, block: u32, elements: usize) -> Vec<(u32, isize)> {
        let mut places = Vec::new();
        let mut offset = 0;
        for _ in 0..elements {
            places.push((thread, offset));
            (phase, offset) = (phase + 1, offset + 1);
            if phase == block {
                (phase, thread) = (0, (thread + 1) % threads);
                offset -= if thread == 0 { 0 } else { block as isize };
            }
        }
        places
    }

    #[test]
    fn blocks_in_rank_order_are_the_elements_in_index_order() {
        for (threads, block) in (1..5).flat_map(|threads| (0..5).map(move |block| (threads, block))) {
            for (first, phase) in
                (0..threads).flat_map(|first| (0..block.max(1)).map(move |phase| (first, phase)))
            {
                for elements in 1..40 {
                    let array = Distribution::new(threads, first, phase, block as usize, elements).unwrap();
                    let mut places = Vec::new();
                    for k in 0..array.blocks() {
                        let (row, rank) = (k / threads as usize, k % threads as usize);
                        assert!(row < array.rows(rank));
                        assert_eq!(array.first_index(rank, row), places.len());
                        assert_eq!(array.rank_of(array.thread_of(rank)), rank);
                        let place =
                            |index| (array.thread_of(rank), array.displacement(rank) + index as isize);
                        places.extend(array.span(rank, row..row + 1).map(place));
                    }
                    assert_eq!(places, walk(threads, first, phase, block, elements), "{array:?}");
                    let located = (0..elements).map(|index| array.locate(index));
                    assert!(located.map(|(thread, displacement, _)| (thread, displacement)).eq(places));
                }
            }
        }
    }
}
