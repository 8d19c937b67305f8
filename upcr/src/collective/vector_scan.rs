//! Running totals of integers, a vector at a time.
//!
//! With W lanes, a total is the one W places before it, combined with the *window* of W elements that ends
//! at it. Windows come from doubling, with lanes shifted in from the vector before. So no identity is
//! needed, and only one operation of each vector waits for the last vector's result.

use super::operator::{InOrder, Operator};
use bytemuck::{Pod, cast_slice, cast_slice_mut, pod_read_unaligned};
use std::arch::asm;
use std::arch::x86_64::{__m256i, _mm256_alignr_epi8, _mm256_permute2x128_si256};
use std::slice;

const VECTOR: usize = size_of::<__m256i>();
/// In bytes. The first vector and the odd elements at the end go one by one.
pub const SHORTEST: usize = 4 * VECTOR;

/// As `Operator::scan`, for at least `SHORTEST` bytes.
#[target_feature(enable = "avx2")]
pub fn scan<T: Pod>(apply: &impl Fn(T, T) -> T, carry: Option<T>, values: &[T], totals: &mut [T]) {
    let lanes = VECTOR / size_of::<T>();
    let load = |elements: &[T]| pod_read_unaligned::<__m256i>(cast_slice(elements));
    let combine = |left, right| {
        let (left, mut right) = (whole(left), whole(right));
        InOrder(apply).combine(cast_slice(&[left]), cast_slice_mut(slice::from_mut(&mut right)));
        whole(right)
    };
    // The last vector's windows of 1, 2, 4, 8 and 16 bytes. Only those that lie within it are used, so
    // what the first vector is given does not matter.
    let mut before = [load(&values[..lanes]); 5];
    let mut windows = |mut window: __m256i| {
        macro_rules! double {
            ($($level:literal)*) => {$(
                if 1 << $level >= size_of::<T>() {
                    let straddling = _mm256_permute2x128_si256::<0x21>(before[$level], window);
                    before[$level] = window;
                    window = combine(_mm256_alignr_epi8::<{ 16 - (1 << $level) }>(window, straddling), window);
                }
            )*};
        }
        double!(0 1 2 3 4);
        window
    };

    InOrder(apply).scan(carry, &values[..lanes], &mut totals[..lanes]);
    windows(load(&values[..lanes]));
    let mut running = load(&totals[..lanes]);
    for (values, totals) in values[lanes..].chunks_exact(lanes).zip(totals[lanes..].chunks_exact_mut(lanes)) {
        running = combine(running, windows(load(values)));
        totals.copy_from_slice(cast_slice(&[running]));
    }
    let done = values.len() / lanes * lanes;
    if done < values.len() {
        InOrder(apply).scan(Some(totals[done - 1]), &values[done..], &mut totals[done..]);
    }
}

/// Hides a vector's lanes from LLVM, which would take it apart and put it together with more shuffles.
#[inline]
#[target_feature(enable = "avx2")]
fn whole(mut vector: __m256i) -> __m256i {
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags)) };
    vector
}
