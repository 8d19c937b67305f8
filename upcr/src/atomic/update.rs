//! One atomic operation on memory that is mapped here (UPC 1.3 §7.6.4.3).
//!
//! Operands travel as bits, in the low end of a `u128`. An update is a hardware atomic unless its maker is
//! alone, so one made for another node is atomic against those that neighbours make inline.

use crate::designators::Op;
use crate::job;
use portable_atomic::Ordering::{Relaxed, SeqCst};
use portable_atomic::{AtomicU32, AtomicU64, AtomicU128};
use strum::FromRepr;

/// The kind of a domain's operands, as `<upcr/atomic.h>` numbers them.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum Operand {
    I32 = 0,
    U32 = 1,
    I64 = 2,
    U64 = 3,
    Float = 4,
    Double = 5,
    Pointer = 6,
    WidePointer = 7,
}

impl Operand {
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Operand::I32 | Operand::U32 | Operand::Float => 4,
            Operand::I64 | Operand::U64 | Operand::Double | Operand::Pointer => 8,
            Operand::WidePointer => 16,
        }
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self, Operand::I32 | Operand::U32 | Operand::I64 | Operand::U64)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub operand: Operand,
    pub op: Op,
    pub first: u128,
    pub second: u128,
}

impl Update {
    /// Updates `target` and returns its old value.
    ///
    /// # Safety
    /// `target` holds an operand and is aligned to its size. If the caller `is_alone`, nobody else updates it.
    #[inline(always)]
    pub unsafe fn apply(self, target: *mut u8, is_alone: bool) -> u128 {
        macro_rules! apply_to {
            ($atomic:ty) => {{
                // SAFETY: the caller's promise.
                let cell = unsafe { <$atomic>::from_ptr(target.cast()) };
                let next = |old| self.next(u128::from(old)).map(|new| new as _);
                match self.addend() {
                    addend if is_alone => {
                        let old = cell.load(Relaxed);
                        if let Some(new) =
                            addend.map(|addend| old.wrapping_add(addend as _)).or_else(|| next(old))
                        {
                            cell.store(new, Relaxed);
                        }
                        old
                    }
                    Some(addend) => cell.fetch_add(addend as _, SeqCst),
                    None => cell.fetch_update(SeqCst, SeqCst, next).unwrap_or_else(|old| old),
                }
            }};
        }
        match self.operand.size() {
            4 => apply_to!(AtomicU32).into(),
            8 => apply_to!(AtomicU64).into(),
            _ => apply_to!(AtomicU128),
        }
    }

    /// What it adds to an integer, which takes one instruction and no retries.
    #[inline]
    fn addend(self) -> Option<u128> {
        match self.op {
            _ if !self.operand.is_integer() => None,
            Op::Add => Some(self.first),
            Op::Sub => Some(self.first.wrapping_neg()),
            Op::Inc => Some(1),
            Op::Dec => Some(u128::MAX),
            _ => None,
        }
    }

    /// What replaces `old`, unless it stays. Bits beyond the operand's size do not matter.
    #[inline]
    fn next(self, old: u128) -> Option<u128> {
        let first = self.first;
        match (self.op, self.operand) {
            (Op::Get, _) => None,
            (Op::Set, _) => Some(first),
            (Op::Cswap, _) => self.equals_first(old).then_some(self.second),
            (Op::And, _) => Some(old & first),
            (Op::Or, _) => Some(old | first),
            (Op::Xor, _) => Some(old ^ first),
            (_, Operand::Float) => self.compute(float(old), float(first)).map(|new| new.to_bits().into()),
            (_, Operand::Double) => self.compute(double(old), double(first)).map(|new| new.to_bits().into()),
            (_, Operand::I32) => self.compute_wrapping((old as i32).into(), (first as i32).into()),
            (_, Operand::I64) => self.compute_wrapping((old as i64).into(), (first as i64).into()),
            _ => self.compute_wrapping(old as i128, first as i128),
        }
    }

    fn compute_wrapping(self, old: i128, first: i128) -> Option<u128> {
        self.compute(std::num::Wrapping(old), std::num::Wrapping(first)).map(|new| new.0 as u128)
    }

    fn compute<T: num_traits::Num + PartialOrd>(self, old: T, first: T) -> Option<T> {
        match self.op {
            Op::Add => Some(old + first),
            Op::Sub => Some(old - first),
            Op::Mult => Some(old * first),
            Op::Inc => Some(old + T::one()),
            Op::Dec => Some(old - T::one()),
            // §7.3.1 keeps the target only if it wins the comparison, which decides what a NaN does.
            Op::Min if old < first => None,
            Op::Max if old > first => None,
            Op::Min | Op::Max => Some(first),
            op => unreachable!("no domain allows {op}"),
        }
    }

    /// Compares as C's `==` does: the two zeroes are equal, and a pointer's phase does not count.
    fn equals_first(self, old: u128) -> bool {
        match self.operand {
            Operand::Float => float(old) == float(self.first),
            Operand::Double => double(old) == double(self.first),
            Operand::Pointer | Operand::WidePointer => {
                let layout = job().layout;
                (old ^ self.first).trailing_zeros() >= layout.offset_bits + layout.thread_bits
            }
            _ => old == self.first,
        }
    }
}

fn float(bits: u128) -> f32 {
    f32::from_bits(bits as u32)
}

fn double(bits: u128) -> f64 {
    f64::from_bits(bits as u64)
}
