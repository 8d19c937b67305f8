//! Small writes: an operation on 1, 2, 4 or 8 bytes, which is applied at the home and to cached copies.

use crate::atomic::{self, Operand};
use crate::designators::Op;
use crate::{Segment, failure, hint, job};

/// The kinds below this are plain updates: `operation << 2 | log2(size)`, as `upcr/remote.h` logs them.
const PLAIN_KINDS: u8 = (ADD_REAL + 1) << 2;
/// The others below this are atomic ones, which `upcr/atomic.h` logs.
pub const KINDS: u8 = atomic_kind(Op::Dec, Operand::WidePointer);

const fn atomic_kind(op: Op, operand: Operand) -> u8 {
    PLAIN_KINDS + 8 * op as u8 + operand as u8
}

// The operations of `upcr/access.h`.
const STORE: u8 = 0;
const ADD: u8 = 1;
const XOR: u8 = 2;
const OR: u8 = 3;
const AND: u8 = 4;
const ADD_REAL: u8 = 5;

#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub kind: u8,
    pub value: u64,
}

impl Update {
    #[inline]
    pub fn size(self) -> u64 {
        self.atomic().map_or(1 << (self.kind & 3), |update| update.operand.size() as u64)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.kind >= PLAIN_KINDS
    }

    #[inline(always)]
    fn atomic(self) -> Option<atomic::Update> {
        let number = self.kind.checked_sub(PLAIN_KINDS)?;
        let (op, operand) = Op::from_repr(number / 8).zip(Operand::from_repr(number % 8))?;
        Some(atomic::Update { operand, op, first: self.value.into(), second: 0 })
    }

    /// # Safety
    /// `place` is readable and writable for `self.size()` bytes, and aligned if the update is atomic.
    #[inline(always)]
    pub unsafe fn apply(self, place: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { self.apply_with(place, false) }
    }

    /// # Safety
    /// As for `apply`, and `is_alone` is true only while `solitude::holds`.
    #[inline(always)]
    unsafe fn apply_with(self, place: *mut u8, is_alone: bool) {
        if let Some(update) = self.atomic() {
            // SAFETY: the caller's promise.
            unsafe { update.apply(place, is_alone) };
            return;
        }
        macro_rules! apply_as {
            ($integer:ty, $add_real:expr) => {{
                let (place, value) = (place.cast::<$integer>(), self.value as $integer);
                // SAFETY: the caller's promise.
                let old = || unsafe { place.read_unaligned() };
                let new = match self.kind >> 2 {
                    STORE => value,
                    ADD => old().wrapping_add(value),
                    XOR => old() ^ value,
                    OR => old() | value,
                    AND => old() & value,
                    _ => $add_real(old(), value),
                };
                // SAFETY: the caller's promise.
                unsafe { place.write_unaligned(new) }
            }};
        }
        match self.kind & 3 {
            3 => apply_as!(u64, |a, b| (f64::from_bits(a) + f64::from_bits(b)).to_bits()),
            2 => apply_as!(u32, |a, b| (f32::from_bits(a) + f32::from_bits(b)).to_bits()),
            1 => apply_as!(u16, |_, _| unreachable!("no real type has 2 bytes")),
            _ => apply_as!(u8, |_, _| unreachable!("no real type has 1 byte")),
        }
    }
}

/// Applies the logged updates at the start of `records`, which thread `from` made, and returns the rest.
/// `is_alone` says whether `solitude::holds`.
pub fn apply_leading(mut records: &[u64], home: Segment, from: u32, is_alone: bool) -> &[u64] {
    let leading = records.iter().step_by(2).take_while(|&&first| (first as u8) < KINDS);
    leading.take(PREFETCH_DISTANCE).for_each(|first| hint::will_write(home.at(first >> 8), 1));
    while let [first, _, ..] = records
        && (*first as u8) < KINDS
    {
        // Random updates are bound by cache misses, and the shorter the loop, the more of those overlap.
        macro_rules! with_constant_kind {
            ($($common:expr),*) => {
                match *first as u8 {
                    $(kind if kind == $common => apply_alike($common, records, home, from, is_alone),)*
                    kind => apply_alike(kind, records, home, from, is_alone),
                }
            };
        }
        records = with_constant_kind!(
            STORE << 2 | 3,
            ADD << 2 | 3,
            XOR << 2 | 3,
            ADD_REAL << 2 | 3,
            STORE << 2 | 2,
            ADD << 2 | 2,
            atomic_kind(Op::Add, Operand::I64),
            atomic_kind(Op::Add, Operand::U64),
            atomic_kind(Op::Inc, Operand::I64),
            atomic_kind(Op::Inc, Operand::U64)
        );
    }
    records
}

#[inline(always)]
fn apply_alike(kind: u8, records: &[u64], home: Segment, from: u32, is_alone: bool) -> &[u64] {
    let (layout, size) = (job().layout, Update { kind, value: 0 }.size());
    let (start, room) = (layout.start(), layout.end() - layout.start() - size);
    let entries = records.as_chunks::<2>().0;
    for (index, &[first, value]) in entries.iter().enumerate() {
        if let Some([ahead, _]) = entries.get(index + PREFETCH_DISTANCE) {
            hint::will_write(home.at(ahead >> 8), 1);
        }
        if first as u8 != kind {
            return &records[2 * index..];
        }
        if (first >> 8).wrapping_sub(start) > room {
            failure::fail(
                1,
                format_args!("thread {from}: write through a null or invalid pointer-to-shared"),
            );
        }
        // SAFETY: the bytes are in the segment.
        unsafe { Update { kind, value }.apply_with(home.at(first >> 8), is_alone) };
    }
    &records[2 * entries.len()..]
}

const PREFETCH_DISTANCE: usize = 48;
