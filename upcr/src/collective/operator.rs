//! The arithmetic of reductions (UPC 1.3 §7.4.3): each operation on each type, as loops over slices.
//!
//! No operation needs an identity, so a lone element comes out as it went in, as the specification has it.

#[cfg(target_arch = "x86_64")]
use super::vector_scan;
use crate::designators::Op;
use bytemuck::Pod;
use num_traits::Num;
use std::num::Wrapping;
use std::ops::{BitAnd, BitOr, BitXor};
use std::{array, mem};

/// An associative operation.
pub trait Operator<T: Copy> {
    fn apply(&self, left: T, right: T) -> T;

    /// `values` is not empty.
    fn fold(&self, values: &[T]) -> T {
        values[1..].iter().fold(values[0], |total, &value| self.apply(total, value))
    }

    /// Applies each of `left` to its counterpart in `right`, as far as both go.
    fn combine(&self, left: &[T], right: &mut [T]) {
        for (&left, right) in left.iter().zip(right) {
            *right = self.apply(left, *right);
        }
    }

    /// Writes the running totals of `values`, which is not empty, starting from `carry`.
    fn scan(&self, carry: Option<T>, values: &[T], totals: &mut [T]) {
        let mut running = carry.map_or(values[0], |carry| self.apply(carry, values[0]));
        totals[0] = running;
        for (&value, total) in values[1..].iter().zip(&mut totals[1..]) {
            running = self.apply(running, value);
            *total = running;
        }
    }
}

/// A call to C, which gains nothing from being reordered and may not allow it.
pub(super) struct InOrder<F>(pub F);

impl<T: Copy, F: Fn(T, T) -> T> Operator<T> for InOrder<F> {
    fn apply(&self, left: T, right: T) -> T {
        self.0(left, right)
    }
}

/// A type that Rust computes on.
trait Number: Pod + Num + PartialOrd {
    /// Whether regrouping never changes a result. If it might, regrouped running totals could even fall.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only the vector scan asks"))]
    const IS_EXACT: bool;
}

/// `WIDEST` is the size of the widest integers on which it takes AVX2 only an instruction or two.
struct Commutative<F, const WIDEST: usize>(F);

/// Independent partial totals. They fill vector registers and hide the latency of floating point.
const LANES: usize = 16;

impl<T: Number, F: Fn(T, T) -> T, const WIDEST: usize> Operator<T> for Commutative<F, WIDEST> {
    fn apply(&self, left: T, right: T) -> T {
        self.0(left, right)
    }

    fn fold(&self, values: &[T]) -> T {
        #[cfg(target_arch = "x86_64")]
        if values.len() >= LANES && is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.fold_with_avx2(values) };
        }
        self.fold_in_lanes(values)
    }

    fn scan(&self, carry: Option<T>, values: &[T], totals: &mut [T]) {
        #[cfg(target_arch = "x86_64")]
        if const { T::IS_EXACT && size_of::<T>() <= WIDEST }
            && size_of_val(values) >= vector_scan::SHORTEST
            && is_x86_feature_detected!("avx2")
        {
            // SAFETY: the processor has AVX2.
            return unsafe { vector_scan::scan(&self.0, carry, values, totals) };
        }
        InOrder(&self.0).scan(carry, values, totals);
    }
}

impl<F, const WIDEST: usize> Commutative<F, WIDEST> {
    /// The lanes are the same at any vector width, and so is a floating-point total.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn fold_with_avx2<T: Copy>(&self, values: &[T]) -> T
    where
        F: Fn(T, T) -> T,
    {
        self.fold_in_lanes(values)
    }

    #[inline(always)]
    fn fold_in_lanes<T: Copy>(&self, values: &[T]) -> T
    where
        F: Fn(T, T) -> T,
    {
        let (chunks, rest) = values.as_chunks::<LANES>();
        let Some((&(mut lanes), chunks)) = chunks.split_first() else { return InOrder(&self.0).fold(values) };
        for chunk in chunks {
            lanes = array::from_fn(|i| self.0(lanes[i], chunk[i]));
        }
        rest.iter().fold(InOrder(&self.0).fold(&lanes), |total, &value| self.0(total, value))
    }
}

/// The program's `func`, cast to one type for all element types.
pub type Function = Option<unsafe extern "C" fn()>;
/// `upcr_long_double` of `<upcr/collective.h>`.
pub type LongDoubleArithmetic = unsafe extern "C" fn(*const LongDouble, *mut LongDouble, u64, Function);

/// An operation as the program names it.
#[derive(Clone, Copy)]
pub struct Operation {
    pub op: Op,
    pub function: Function,
    pub long_double: LongDoubleArithmetic,
}

/// A type that can be reduced.
pub trait Element: Copy + 'static {
    /// Runs `work` with the operator for `operation`, unless this type has none.
    ///
    /// # Safety
    /// If the operation uses `function`, that takes two of this type and returns one.
    unsafe fn with_operator(operation: Operation, work: impl FnOnce(&dyn Operator<Self>)) -> Option<()>;
}

fn arithmetic<T: Number>(op: Op) -> Option<&'static dyn Operator<T>> {
    fn truth<T: Num>(holds: bool) -> T {
        if holds { T::one() } else { T::zero() }
    }
    Some(match op {
        Op::Add => &Commutative::<_, 8>(|a: T, b: T| a + b),
        Op::Mult => &Commutative::<_, 4>(|a: T, b: T| a * b),
        Op::Logand => &Commutative::<_, 8>(|a: T, b: T| truth(!a.is_zero() & !b.is_zero())),
        Op::Logor => &Commutative::<_, 8>(|a: T, b: T| truth(!a.is_zero() | !b.is_zero())),
        Op::Min => &Commutative::<_, 4>(|a: T, b: T| if a < b { a } else { b }),
        Op::Max => &Commutative::<_, 4>(|a: T, b: T| if a > b { a } else { b }),
        _ => return None,
    })
}

fn arithmetic_or_bitwise<T>(op: Op) -> Option<&'static dyn Operator<T>>
where
    T: Number + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>,
{
    match op {
        Op::And => Some(&Commutative::<_, 8>(|a: T, b: T| a & b)),
        Op::Or => Some(&Commutative::<_, 8>(|a: T, b: T| a | b)),
        Op::Xor => Some(&Commutative::<_, 8>(|a: T, b: T| a ^ b)),
        _ => arithmetic(op),
    }
}

macro_rules! elements {
    ($built_in:ident, exact = $is_exact:literal: $($element:ty),*) => {$(
        impl Number for $element {
            const IS_EXACT: bool = $is_exact;
        }

        impl Element for $element {
            #[inline]
            unsafe fn with_operator(operation: Operation, work: impl FnOnce(&dyn Operator<Self>)) -> Option<()> {
                if let Op::Func | Op::NoncommFunc = operation.op {
                    // SAFETY: the caller's promise.
                    let function: extern "C" fn(Self, Self) -> Self = unsafe { mem::transmute(operation.function?) };
                    work(&InOrder(|a, b| function(a, b)));
                } else {
                    work($built_in(operation.op)?);
                }
                Some(())
            }
        }
    )*};
}

elements!(arithmetic_or_bitwise, exact = true: Wrapping<i8>, Wrapping<i16>, Wrapping<i32>, Wrapping<i64>);
elements!(arithmetic_or_bitwise, exact = true: Wrapping<u8>, Wrapping<u16>, Wrapping<u32>, Wrapping<u64>);
elements!(arithmetic, exact = false: f32, f64);

/// C's `long double`, on which only C can compute.
#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct LongDouble([u8; 16]);

impl Element for LongDouble {
    unsafe fn with_operator(operation: Operation, work: impl FnOnce(&dyn Operator<Self>)) -> Option<()> {
        let Operation { op, function, long_double } = operation;
        match op {
            Op::Func | Op::NoncommFunc => _ = function?,
            _ => _ = arithmetic::<f64>(op)?,
        }
        work(&InOrder(|left, mut right| {
            // SAFETY: both operands are live, and the caller vouches for `function`.
            unsafe { long_double(&left, &mut right, op.bit(), function) };
            right
        }));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each operation, on every length and with and without a carry, against `apply` alone.
    fn check<T>(element: fn(u64) -> T)
    where
        T: Number + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + std::fmt::Debug,
    {
        let noise = |i: u64| (i + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
        for op in [Op::Add, Op::Mult, Op::And, Op::Or, Op::Xor, Op::Logand, Op::Logor, Op::Min, Op::Max] {
            // These keep the running total changing, where noise would soon settle it.
            let value = |i: u64| match op {
                Op::And => !(1 << (i / 23)),
                Op::Or => 1 << (i / 23),
                Op::Logand => u64::from(i != 150) * 6,
                Op::Logor => u64::from(i == 150) * 6,
                Op::Min => 250 - i + noise(i) % 5,
                Op::Max => i + noise(i) % 5,
                _ => noise(i) | 1,
            };
            let values: Vec<T> = (0..200).map(value).map(element).collect();
            let operator = arithmetic_or_bitwise(op).unwrap();
            let mut expected = values.clone();
            InOrder(|a, b| operator.apply(a, b)).scan(None, &values, &mut expected);
            for end in 2..=values.len() {
                assert_eq!(operator.fold(&values[..end]), expected[end - 1], "{op} of {end}");
                for (start, carry) in [(0, None), (1, Some(values[0]))] {
                    let mut totals = vec![T::zero(); end - start];
                    operator.scan(carry, &values[start..end], &mut totals);
                    assert_eq!(totals, expected[start..end], "{op} from {start} to {end}");
                }
            }
        }
    }

    #[test]
    fn folds_and_scans_in_lanes_equal_those_in_order() {
        check(|bits| Wrapping(bits as i8));
        check(|bits| Wrapping(bits as u16));
        check(|bits| Wrapping(bits as i32));
        check(Wrapping);
    }
}
