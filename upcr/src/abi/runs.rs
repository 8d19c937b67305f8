//! The functions of `include/upcr/walk.h`.

use crate::job;
use crate::runs::{Affinity, Divisor, Found, Loop, Walk};
use std::ffi::c_int;

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_first_run(
    walk: *mut Walk,
    of: &'static Loop,
    end: i64,
    trips: i64,
    position: i64,
    thread: c_int,
) -> *const Found {
    // SAFETY: generated code declares the walk and its description together.
    unsafe {
        // The commonest loop gets a copy of the code to itself, of which the compiler can leave most out.
        match of.is_simple() {
            true => Walk::begin(walk, of, &job().geometry, [end, trips], position, thread.into()),
            false => begin_any(walk, of, end, trips, position, thread),
        }
    }
}

/// # Safety
/// As for `Walk::begin`.
#[inline(never)]
unsafe fn begin_any(
    walk: *mut Walk,
    of: &'static Loop,
    end: i64,
    trips: i64,
    position: i64,
    thread: c_int,
) -> *const Found {
    // SAFETY: the caller's promise.
    unsafe { Walk::begin(walk, of, &job().geometry, [end, trips], position, thread.into()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_next_run(walk: *mut Walk) -> *const Found {
    // SAFETY: generated code has begun the walk.
    unsafe { Walk::step(walk) }
}

#[unsafe(no_mangle)]
extern "C" fn upcr_count_others(position: i64, slope: i64, block: Divisor, trips: i64, thread: c_int) -> i64 {
    Affinity { trips, position, slope, block }.first_of(thread.into(), 0, job().geometry.threads).0
}
