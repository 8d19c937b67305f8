//! Finds the runs of an optimised loop: stretches of iterations in which each access is a plain pointer
//! with a fixed stride (`include/upcr/walk.h`).
//!
//! The runs repeat once every stream is on the same thread again, at the same phase. One period's runs are
//! kept, and each later one then costs an addition for each stream.

mod affinity;
mod divisor;
mod finder;
mod maps;
#[cfg(test)]
mod tests;
mod track;
#[cfg(feature = "mpi")]
mod windows;

use std::ffi::c_int;
use std::{ptr, slice};

pub use affinity::Affinity;
pub use divisor::Divisor;
use finder::{Finder, Shape};
pub use maps::Maps;
use track::{Layout, Pointer, Track};

/// `UPCR_FAR`: more iterations than any run has.
const FAR: i64 = 1 << 46;

/// How a pointer-to-shared becomes an address.
pub struct Geometry {
    /// Null if there are other nodes.
    pub base: *mut u8,
    pub segment_stride: i64,
    pub offset_bits: u32,
    pub threads: Divisor,
    pub maps: Maps,
}

/// C's `upcr_loop_t`.
#[repr(C)]
pub struct Loop {
    block: Divisor,
    slope: i64,
    is_variable: c_int,
    shape: Shape,
    measure: i64,
    period: i64,
    memory: usize,
    streams: usize,
    layouts: *const Layout,
}

impl Loop {
    /// Whether it deals its iterations to each thread in turn, and works out its own pointers.
    #[inline(always)]
    pub fn is_simple(&self) -> bool {
        self.shape == Shape::Cyclic && self.streams == 0 && self.is_variable == 0 && self.measure == 1
    }
}

/// C's `upcr_found_t`, up to its pointers.
#[repr(C)]
pub struct Found {
    count: i64,
    direct: c_int,
    windows: c_int,
    first: i64,
    stride: i64,
    done: i64,
}

/// C's `upcr_walk_t`. A `Track` for each stream follows it, and then its memory: so many times a `Found`
/// with a `Pointer` for each stream.
#[repr(C)]
pub struct Walk {
    given_block: i64,
    given_slope: i64,
    done: i64,
    end: i64,
    of: &'static Loop,
    geometry: &'static Geometry,
    /// Negative if every iteration is wanted.
    thread: i64,
    affinity: Affinity,
    /// Where the next run goes, or is to be taken from.
    next: *mut Found,
    /// Where the runs end that are being played again. Null if none are.
    played_end: *mut Found,
    /// The iteration at which the kept runs begin. 0 if none are being kept.
    kept_from: i64,
    /// In iterations.
    period: i64,
    streams: usize,
}

// The bytes that generated code sets aside for each.
const _: () = assert!(matches!(
    [size_of::<Walk>(), size_of::<Track>(), size_of::<Found>(), size_of::<Pointer>()],
    [136, 32, 40, 24]
));

/// The array that follows `count` things from `first`.
#[inline(always)]
fn after<T, Next>(first: *mut T, count: usize) -> *mut Next {
    first.wrapping_add(count).cast()
}

/// All these functions need a `walk` that is laid out as its `Loop` says, and that nothing else uses meanwhile.
/// All but `begin` need one that has begun.
impl Walk {
    /// # Safety
    /// See above.
    #[inline(always)]
    pub unsafe fn begin(
        walk: *mut Walk,
        of: &'static Loop,
        geometry: &'static Geometry,
        ends: [i64; 2],
        position: i64,
        thread: i64,
    ) -> *const Found {
        let [end, trips] = ends;
        // SAFETY: the caller's promise. Generated code has set what is variable.
        unsafe {
            let (block, slope) = match of.is_variable {
                0 => (of.block, of.slope),
                _ => (Divisor::new((*walk).given_block), (*walk).given_slope),
            };
            let (tracks, affinity) = (after::<_, Track>(walk, 1), Affinity { trips, position, slope, block });
            for at in 0..of.streams {
                let layout = &*of.layouts.add(at);
                if layout.is_variable == 0 {
                    (*tracks.add(at)).slope = layout.slope;
                }
            }
            walk.write(Walk {
                given_block: 0,
                given_slope: 0,
                done: 0,
                end,
                of,
                geometry,
                thread,
                affinity,
                next: after(tracks, of.streams),
                played_end: ptr::null_mut(),
                kept_from: 0,
                period: 0,
                streams: of.streams,
            });
            Walk::work_out(walk)
        }
    }

    fn period_of_runs(&self) -> Option<i64> {
        // These runs are one iteration each, with nothing else to them.
        let is_nested = self.thread < 0 && self.of.shape == Shape::Cyclic && self.streams == 0;
        if is_nested {
            Some(1)
        } else {
            (self.of.period > 0).then(|| self.of.period * self.geometry.threads.value)
        }
    }

    /// # Safety
    /// See above.
    #[inline(always)]
    pub unsafe fn step(walk: *mut Walk) -> *const Found {
        // SAFETY: the caller's promise. The runs before `played_end` were all written.
        unsafe {
            let (this, tracks) = (&mut *walk, after::<_, Track>(walk, 1));
            if this.done >= this.end {
                return ptr::null();
            }
            let found = this.next;
            if this.played_end.is_null() || (*found).done + this.period > this.end {
                return Walk::work_out_later(walk);
            }
            (*found).first += this.period;
            (*found).done += this.period;
            this.done = (*found).done;
            let pointers = after::<_, Pointer>(found, 1);
            for at in 0..this.streams {
                (*pointers.add(at)).at =
                    (*pointers.add(at)).at.wrapping_offset((*tracks.add(at)).period as isize);
            }
            this.next = after(pointers, this.streams);
            if this.next == this.played_end {
                this.next = after(tracks, this.streams);
            }
            found
        }
    }

    /// # Safety
    /// See above.
    #[inline(always)]
    unsafe fn work_out(walk: *mut Walk) -> *const Found {
        // SAFETY: the caller's promise. `next` always leads to room for a run. That holds whatever C left there,
        // as does a track's `period`, but all are plain numbers and are written before they are read.
        let (this, finder) = unsafe {
            let (found, streams) = ((*walk).next, (*walk).streams);
            let finder = Finder {
                layouts: if streams == 0 { &[] } else { slice::from_raw_parts((*walk).of.layouts, streams) },
                tracks: slice::from_raw_parts(after(walk, 1), streams),
                pointers: slice::from_raw_parts_mut(after(found, 1), streams),
                found: &mut *found,
                geometry: (*walk).geometry,
            };
            (&mut *walk, finder)
        };
        let is_empty;
        (this.done, is_empty) = finder.find(this);
        if is_empty { ptr::null() } else { this.next }
    }

    /// Works out a run after the first, which may have begun anywhere in a block and so need not come again.
    ///
    /// # Safety
    /// See above.
    #[inline(never)]
    unsafe fn work_out_later(walk: *mut Walk) -> *const Found {
        // SAFETY: the caller's promise. `next` moves on only while the memory has room.
        unsafe {
            let geometry = (*walk).geometry;
            if (*walk).period == 0
                && !geometry.base.is_null()
                && let Some(period) = (*walk).period_of_runs()
            {
                (*walk).period = period;
                (*walk).kept_from = (*walk).done;
            }
            (*walk).played_end = ptr::null_mut();
            let found = Walk::work_out(walk);
            let (this, tracks) = (&mut *walk, after::<_, Track>(walk, 1));
            let (memory, bytes) =
                (after(tracks, this.streams), size_of::<Found>() + this.streams * size_of::<Pointer>());
            let following = this.next.byte_add(bytes);
            if this.kept_from == 0 || this.done >= this.end {
                return found;
            }
            let kept = this.done - this.kept_from;
            if kept >= this.period && kept % this.period == 0 {
                this.period = kept;
                for at in 0..this.streams {
                    (*tracks.add(at)).set_period(&*this.of.layouts.add(at), this.period, geometry.threads);
                }
                (this.next, this.played_end) = (memory, following);
            } else if following < memory.byte_add(this.of.memory * bytes) {
                this.next = following;
                return found;
            }
            this.kept_from = 0;
            found
        }
    }
}
