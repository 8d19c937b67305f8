//! Walks random loops as generated code does, and compares every address with the layout's formula.

use super::track::Reach;
use super::*;
use proptest::prelude::*;

const OFFSET_BITS: u32 = 30;
const SEGMENT_STRIDE: i64 = (1 << OFFSET_BITS) + 4096;
const OFFSET: i64 = 1 << 28;
const BASE: usize = 1 << 40;
const MEMORY: usize = 24;

#[derive(Clone, Debug)]
struct Stream {
    block: i64,
    size: i64,
    thread: i64,
    position: i64,
    slope: i64,
    is_mapped: bool,
}

impl Stream {
    fn address(&self, iteration: i64, threads: i64) -> usize {
        let position = self.thread % threads * self.block + self.position + iteration * self.slope;
        let (blocks, phase) = (position.div_euclid(self.block), position.rem_euclid(self.block));
        let element = blocks.div_euclid(threads) * self.block + phase;
        BASE + (blocks.rem_euclid(threads) * SEGMENT_STRIDE + OFFSET + element * self.size) as usize
    }

    fn layout(&self) -> Layout {
        Layout {
            block: Divisor::new(self.block),
            slope: self.slope,
            is_variable: 0,
            reach: if self.is_mapped { Reach::Mapped } else { Reach::Block },
            size: self.size,
            width: 1,
            window: 0,
            span: 0,
            first: 0,
            lead: 0,
        }
    }
}

fn streams() -> impl Strategy<Value = Stream> {
    let block = prop::sample::select(vec![1, 2, 3, 4, 6, 12]);
    (block, 1..9_i64, 0..8_i64, -50..50_i64, prop::sample::select(vec![1, 1, -1, 2, -3]), any::<bool>())
        .prop_map(|(block, size, thread, position, slope, is_mapped)| Stream {
            block,
            size,
            thread,
            position,
            slope,
            is_mapped,
        })
}

/// Each iteration that the walk makes, with its streams' addresses.
fn walked(of: Loop, streams: &[Stream], threads: i64, affinity: [i64; 3]) -> Vec<(i64, Vec<usize>)> {
    let [trips, position, thread] = affinity;
    let geometry = Box::leak(Box::new(Geometry {
        base: ptr::without_provenance_mut(BASE),
        segment_stride: SEGMENT_STRIDE,
        offset_bits: OFFSET_BITS,
        threads: Divisor::new(threads),
        maps: Maps::default(),
    }));
    let (mut words, mut visits) =
        (vec![0_i64; 17 + streams.len() * 4 + MEMORY * (5 + 3 * streams.len())], Vec::new());
    let walk = words.as_mut_ptr().cast::<Walk>();
    // SAFETY: `words` has the size that generated code gives a walk, and a map has an entry for each iteration.
    unsafe {
        for (at, stream) in streams.iter().enumerate() {
            let track = &mut *after::<_, Track>(walk, 1).add(at);
            (track.block_start, track.position) =
                (stream.thread % threads * SEGMENT_STRIDE + OFFSET, stream.position);
        }
        let mut next = Walk::begin(walk, Box::leak(Box::new(of)), geometry, [trips, trips], position, thread);
        while let Some(found) = next.as_ref() {
            let pointers = slice::from_raw_parts(after::<_, Pointer>(next.cast_mut(), 1), streams.len());
            for k in 0..found.count {
                let address = |(stream, pointer): (&Stream, &Pointer)| {
                    let index = k * found.stride * stream.slope;
                    let bytes = if stream.is_mapped {
                        *pointer.map.offset(index as isize)
                    } else {
                        index * stream.size
                    };
                    pointer.at.wrapping_offset(bytes as isize).addr()
                };
                visits.push((
                    found.first + k * found.stride,
                    streams.iter().zip(pointers).map(address).collect(),
                ));
            }
            next = Walk::step(walk);
        }
        assert_eq!((*walk).done, trips);
    }
    visits
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn runs_cover_a_threads_iterations_in_order(
        mut streams in prop::collection::vec(streams(), 0..4),
        threads in 1..5_i64, thread in -1..4_i64, trips in 1..1500_i64,
        block in prop::sample::select(vec![1, 2, 4, 12]), slope in -2..4_i64, position in -30..30_i64,
    ) {
        let (thread, is_cyclic) = (thread.min(threads - 1), slope != 0 && slope % block == 0);
        streams.iter_mut().for_each(|stream| stream.is_mapped &= !is_cyclic);
        let layouts: Vec<Layout> = streams.iter().map(Stream::layout).collect();
        let of = Loop {
            block: Divisor::new(block),
            slope,
            is_variable: 0,
            shape: if is_cyclic { Shape::Cyclic } else { Shape::Straight },
            measure: slope / block,
            period: 12,
            memory: MEMORY,
            streams: streams.len(),
            layouts: layouts.as_ptr(),
        };
        let is_own = |n: &i64| thread < 0 || (position + n * slope).div_euclid(block).rem_euclid(threads) == thread;
        let addresses = |n| streams.iter().map(|stream| stream.address(n, threads)).collect();
        let expected: Vec<_> = (0..trips).filter(is_own).map(|n| (n, addresses(n))).collect();
        prop_assert_eq!(walked(of, &streams, threads, [trips, position, thread]), expected);
    }
}
