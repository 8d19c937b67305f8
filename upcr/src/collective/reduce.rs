//! Reductions and prefix reductions (UPC 1.3 §7.4.3). Each thread reads only its own elements.

use super::few::{self, FEW_THREADS};
use super::operator::{Element, LongDouble, Operation, Operator};
use super::scan::Scan;
use super::share::Distribution;
use super::{Call, tree};
use crate::designators::{Op, Type};
use crate::{Ref, barrier, job, transfer};
use std::num::Wrapping;
use std::{fmt, slice};

/// Who receives what. The values are those of `<upcr/collective.h>`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    ToOne,
    ToAll,
    Prefix,
}

#[derive(Clone, Copy)]
pub struct Reduction {
    pub kind: Kind,
    pub dst: Ref,
    pub src: Ref,
    pub elements: usize,
    pub block: usize,
    pub operation: Operation,
}

impl Reduction {
    /// # Safety
    /// The arguments are as the specification says for `element`, and the same on every thread.
    #[inline]
    pub unsafe fn run(&self, call: Call, element: Type) {
        let run = match element {
            Type::I8 => Self::run_as::<Wrapping<i8>>,
            Type::U8 => Self::run_as::<Wrapping<u8>>,
            Type::I16 => Self::run_as::<Wrapping<i16>>,
            Type::U16 => Self::run_as::<Wrapping<u16>>,
            Type::I32 => Self::run_as::<Wrapping<i32>>,
            Type::U32 => Self::run_as::<Wrapping<u32>>,
            Type::I64 => Self::run_as::<Wrapping<i64>>,
            Type::U64 => Self::run_as::<Wrapping<u64>>,
            Type::Float => Self::run_as::<f32>,
            Type::Double => Self::run_as::<f64>,
            Type::LongDouble => Self::run_as::<LongDouble>,
            Type::Pointer => call.misuse("pointers-to-shared cannot be reduced"),
        };
        if self.elements > 0 {
            // SAFETY: the caller's promise.
            unsafe { run(self, &call) }
        }
    }

    unsafe fn run_as<T: Element>(&self, call: &Call) {
        // SAFETY: the promise of `run`.
        let known = unsafe { T::with_operator(self.operation, |operator| self.compute(call, operator)) };
        match (known, self.operation.op) {
            (Some(()), _) => {}
            (None, op @ (Op::Func | Op::NoncommFunc)) => call.misuse(format_args!("{op} needs a function")),
            (None, op) => call.misuse(format_args!("{op} is not a reduction of this type")),
        }
    }

    #[inline(always)]
    fn checked_distribution(&self, call: &Call, alignment: usize) -> Distribution {
        let Reduction { dst, src, .. } = *self;
        call.require_object("src", src);
        call.require_object("dst", dst);
        if (src.offset | dst.offset) & (alignment as u64 - 1) != 0 {
            call.misuse("`src` or `dst` is not aligned for its type");
        }
        if self.kind == Kind::ToAll {
            call.require_distributed("dst", dst);
        }
        self.distribution(call, "src", src)
    }

    #[inline(always)]
    fn distribution(&self, call: &Call, name: &str, first: Ref) -> Distribution {
        let (phase, block) = (first.phase, self.block);
        Distribution::new(job().threads, first.thread, phase, block, self.elements).unwrap_or_else(|| {
            call.misuse(fmt::from_fn(move |f| {
                write!(f, "`{name}` has phase {phase}, but the block size is {block}")
            }))
        })
    }

    /// UPC 1.3 has a prefix reduction's arrays agree in affinity and phase. Older programs' need not.
    #[inline]
    fn is_shifted(&self) -> bool {
        let Reduction { dst, src, .. } = self;
        self.kind == Kind::Prefix && (dst.thread != src.thread || (self.block > 1 && dst.phase != src.phase))
    }

    /// Scans into a buffer, and then writes each block's totals to whoever owns their places.
    #[cold]
    unsafe fn shifted_prefixes<T: Copy>(&self, call: &Call, scan: Scan<T>, values: &[T]) {
        let (source, target) = (scan.array, self.distribution(call, "dst", self.dst));
        let mut totals = values.to_vec();
        scan.prefixes(values, &mut totals);
        barrier::all(call.thread, call.function);
        for row in 0..source.rows(scan.rank) {
            let mut index = source.first_index(scan.rank, row);
            let mut rest = &totals[source.span(scan.rank, row..row + 1)];
            while !rest.is_empty() {
                let (thread, displacement, room) = target.locate(index);
                let piece;
                (piece, rest) = rest.split_at(room.min(rest.len()));
                let to = self.dst.on(thread).plus((displacement * size_of::<T>() as isize) as u64);
                // SAFETY: the piece lies within one block of `dst`.
                unsafe { transfer::put(to, piece.as_ptr().cast(), size_of_val(piece)) };
                index += piece.len();
            }
        }
        barrier::all(call.thread, call.function);
    }

    /// Short reductions are bound by instructions, so those among few threads keep all in registers here.
    #[inline(never)]
    unsafe fn compute<T: Copy>(&self, call: &Call, operator: &dyn Operator<T>) {
        let array = self.checked_distribution(call, align_of::<T>());
        let (threads, rank) = (job().threads as usize, array.rank_of(call.me()));
        let owners = array.blocks().min(threads);
        let keeps_order = self.kind == Kind::Prefix || self.operation.op == Op::NoncommFunc;
        let involved = if self.kind == Kind::ToAll { threads } else { owners };
        // SAFETY: the promise of `run`. Each case names the same pairs of ranks from both ends.
        unsafe {
            if involved > FEW_THREADS || (keeps_order && array.blocks() > threads) || self.is_shifted() {
                return self.compute_in_rounds(call, operator);
            }
            let values = self.own_values(call, &array);
            let root = array.rank_of(self.dst.thread);
            let (takers, givers) = match self.kind {
                Kind::ToOne => (root..root + 1, if rank == root { owners } else { 0 }),
                Kind::ToAll => (0..threads, owners),
                Kind::Prefix => (rank + 1..owners, if rank < owners { rank } else { 0 }),
            };
            let own = (!values.is_empty() && !takers.is_empty()).then(|| operator.fold(values));
            let merged = few::merge(call, &array, own, takers, givers, operator);
            if self.kind != Kind::Prefix {
                self.store_total(call, merged);
            } else if !values.is_empty() {
                self.store_prefixes(call, &array, values, |values, totals| {
                    operator.scan(merged, values, totals)
                });
            }
        }
    }

    #[inline(never)]
    unsafe fn compute_in_rounds<T: Copy>(&self, call: &Call, operator: &dyn Operator<T>) {
        let (thread, array) = (call.thread, self.distribution(call, "src", self.src));
        let scan = Scan { thread, array, rank: array.rank_of(call.me()), operator };
        // SAFETY: the promise of `run`.
        unsafe {
            let values = self.own_values(call, &array);
            if self.is_shifted() {
                self.shifted_prefixes(call, scan, values);
            } else if self.kind == Kind::Prefix {
                self.store_prefixes(call, &array, values, |values, totals| scan.prefixes(values, totals));
            } else if self.operation.op == Op::NoncommFunc {
                self.store_total(call, scan.total(values));
            } else {
                let partial = (!values.is_empty()).then(|| operator.fold(values));
                let merge =
                    |a: Option<T>, b: Option<T>| a.zip(b).map(|(a, b)| operator.apply(a, b)).or(a).or(b);
                let mut total = [tree::merge(thread, self.dst.thread, partial, merge)];
                if self.kind == Kind::ToAll {
                    tree::spread(thread, self.dst.thread, &mut total);
                }
                self.store_total(call, total[0]);
            }
        }
    }

    #[inline(always)]
    unsafe fn store_total<T>(&self, call: &Call, total: Option<T>) {
        if self.kind == Kind::ToAll || self.dst.thread == call.me() {
            // SAFETY: `dst` holds an aligned `T` on this thread.
            unsafe { call.own(self.dst).cast::<T>().write(total.expect("some thread has an element")) }
        }
    }

    /// Has `scan` fill this thread's elements of `dst` from its `values`.
    #[inline(always)]
    unsafe fn store_prefixes<T: Copy>(
        &self,
        call: &Call,
        array: &Distribution,
        values: &[T],
        scan: impl FnOnce(&[T], &mut [T]),
    ) {
        // The specification forbids overlap, but programs do scan in place.
        let overlaps = self.src.offset.abs_diff(self.dst.offset) < size_of_val(values) as u64;
        let copy = overlaps.then(|| values.to_vec());
        // SAFETY: `dst` is laid out as `src` is, and what the scan reads lies elsewhere.
        let totals = unsafe { slice::from_raw_parts_mut(own_first(call, array, self.dst), values.len()) };
        scan(copy.as_deref().unwrap_or(values), totals);
    }

    #[inline(always)]
    unsafe fn own_values<'a, T>(&self, call: &Call, array: &Distribution) -> &'a [T] {
        let rank = array.rank_of(call.me());
        let count = array.span(rank, 0..array.rows(rank)).end;
        // SAFETY: these are the thread's own elements, which are aligned and which nobody is writing.
        unsafe { slice::from_raw_parts(own_first(call, array, self.src), count) }
    }
}

/// The first of the caller's elements in an array that starts at `first`.
#[inline(always)]
fn own_first<T>(call: &Call, array: &Distribution, first: Ref) -> *mut T {
    call.own(first).cast::<T>().wrapping_offset(array.displacement(array.rank_of(call.me())))
}
