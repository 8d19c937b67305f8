//! Reductions among few threads, which send their totals straight to all who need them, in one step.

use super::Call;
use super::operator::Operator;
use super::share::Distribution;
use super::step::Route;
use crate::Ref;
use std::mem::MaybeUninit;
use std::ops::Range;

/// Up to this many threads, that beats passing totals on in rounds.
pub const FEW_THREADS: usize = 8;

/// Gives `own` to the ranks in `takers`, and merges in order the totals of the first `givers` ranks.
///
/// # Safety
/// A rank is among another's `givers` exactly if it has a total and the other is among its `takers`.
#[inline(always)]
pub unsafe fn merge<T: Copy>(
    call: &Call,
    array: &Distribution,
    own: Option<T>,
    takers: Range<usize>,
    givers: usize,
    operator: &dyn Operator<T>,
) -> Option<T> {
    let rank = array.rank_of(call.me());
    let mut totals = [MaybeUninit::uninit(); FEW_THREADS];
    let mut step = call.step_by(Route::Staged);
    // SAFETY: the caller's promise. Both variables outlive the step, which fills the givers' totals.
    unsafe {
        if let Some(own) = &own
            && takers.len() > usize::from(takers.contains(&rank))
        {
            step.offer((&raw const *own).cast(), size_of::<T>());
            takers.for_each(|taker| step.give(array.thread_of(taker), 0, size_of::<T>()));
        }
        for (giver, total) in totals[..givers].iter_mut().enumerate() {
            match own.filter(|_| giver == rank) {
                Some(own) => _ = total.write(own),
                None => {
                    let from = Ref::new(array.thread_of(giver), 0);
                    step.take(total.as_mut_ptr().cast(), from, 0, size_of::<T>());
                }
            }
        }
        step.finish();
        totals[..givers].assume_init_ref().iter().copied().reduce(|left, right| operator.apply(left, right))
    }
}
