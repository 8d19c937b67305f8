//! A short form for logged updates that differ only in where they apply, as a histogram's do.
//!
//! After the record's first word come the bits that the updates' first words share, their value, and
//! then the low half of each offset. That is a quarter of the bytes.

use super::super::update;
use super::wire;
use crate::Segment;

/// Fewer would save less than looking at them costs.
const FEWEST: usize = 16;
/// The bits of an update's first word in which it may differ from the others.
const PLACE: u64 = (u32::MAX as u64) << 8;
/// How many are written out again at a time.
const BATCH: usize = 512;

pub struct Alike<'a>(&'a [[u64; 2]]);

impl<'a> Alike<'a> {
    /// `log` holds whole records. If they are all like an update, they are all updates.
    pub fn find(log: &'a [u64]) -> Option<Alike<'a>> {
        let (entries @ [[first, value], ..], []) = log.as_chunks::<2>() else { return None };
        let are_alike = |some: &[[u64; 2]]| {
            some.iter()
                .fold(0, |differences, entry| differences | (entry[0] ^ first) & !PLACE | entry[1] ^ value)
                == 0
        };
        let (sample, rest) = entries.split_at_checked(FEWEST)?;
        ((*first as u8) < wire::UPDATES && are_alike(sample) && are_alike(rest)).then_some(Alike(entries))
    }

    pub fn words(&self) -> usize {
        3 + self.0.len().div_ceil(2)
    }

    pub fn write(&self, record: &mut [u64]) {
        let [first, value] = self.0[0];
        record[..3].copy_from_slice(&[wire::record(wire::ALIKE, self.0.len() as u64), first & !PLACE, value]);
        let places: &mut [u32] = bytemuck::cast_slice_mut(&mut record[3..]);
        places.iter_mut().zip(self.0).for_each(|(place, entry)| *place = (entry[0] >> 8) as u32);
    }
}

/// Applies `count` updates of thread `from`'s, and returns how many words of `body` they took.
#[inline(never)]
pub fn apply(body: &[u64], count: usize, home: Segment, from: u32, is_alone: bool) -> usize {
    let mut entries = [[0, body[1]]; BATCH];
    for places in bytemuck::cast_slice::<u64, u32>(&body[2..])[..count].chunks(BATCH) {
        entries.iter_mut().zip(places).for_each(|(entry, &place)| entry[0] = body[0] | u64::from(place) << 8);
        update::apply_leading(entries[..places.len()].as_flattened(), home, from, is_alone);
    }
    2 + count.div_ceil(2)
}
