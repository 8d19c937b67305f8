//! Tables of where each element of a layout is, for streams whose blocks are too small for runs.

use super::Geometry;
use std::sync::OnceLock;

/// A run covers at most so many entries, so that they stay in the processor's nearest cache.
pub const LONGEST_RUN: i64 = 512;
/// The entries before and after one round of the threads. No window is wider than a run is long.
const MARGIN: i64 = 2 * LONGEST_RUN;

/// A list. A program has only as many as it has layouts, so they are kept for good.
#[derive(Default)]
pub struct Maps(OnceLock<Box<Map>>);

struct Map {
    block: i64,
    size: i64,
    offsets: Box<[i64]>,
    rest: Maps,
}

/// How many bytes from the start of a round the element at `position` is, and where the table says so.
pub fn entry(block: i64, size: i64, position: i64, geometry: &Geometry) -> (i64, *const i64) {
    let mut maps = &geometry.maps;
    loop {
        let new =
            || Box::new(Map { block, size, offsets: offsets(block, size, geometry), rest: Maps::default() });
        let (map, index) = (maps.0.get_or_init(new), (MARGIN + position) as usize);
        if (map.block, map.size) == (block, size) {
            return (map.offsets[index], map.offsets.as_ptr().wrapping_add(index));
        }
        maps = &map.rest;
    }
}

fn offsets(block: i64, size: i64, geometry: &Geometry) -> Box<[i64]> {
    let offset = |position: i64| {
        let (rounds, thread) = geometry.threads.split(position.div_euclid(block));
        thread * geometry.segment_stride + (rounds * block + position.rem_euclid(block)) * size
    };
    (-MARGIN..block * geometry.threads.value + MARGIN).map(offset).collect()
}
