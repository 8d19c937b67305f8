//! The functions and variables of `include/upcr/remote.h`, and the scatter's of `irregular.h`.

use super::access::Cluster;
use super::cache::{Mode, Pieces};
use super::deferred;
use super::update::Update;
use super::view::View;
use crate::{Ref, job};
use std::ffi::{c_int, c_long};
use std::ptr;

#[unsafe(export_name = "upcr_views")]
static mut VIEWS: *const View = ptr::null();

unsafe extern "C" {
    safe fn upcr_set_own_views(first: c_long);
}

/// Makes the table of views, and returns the UPC thread's half. The other half is for helpers.
pub fn publish_views(origins: &[*mut u8], offset_bits: u32) -> &'static [View] {
    let count = origins.len().next_power_of_two();
    let views: &[View] = Vec::leak((0..2 * count).map(|_| View::default()).collect());
    for (thread, &origin) in origins.iter().enumerate().filter(|(_, origin)| !origin.is_null()) {
        let first = (thread as u64) << offset_bits;
        for view in [&views[thread], &views[count + thread]] {
            view.show(first..first + (1 << offset_bits), origin);
        }
    }
    // SAFETY: no code that reads it has run yet.
    unsafe { VIEWS = views.as_ptr() };
    upcr_set_own_views(count as c_long);
    &views[count..count + origins.len()]
}

fn cluster() -> &'static Cluster {
    job().conduit.cluster
}

fn place(thread: u64, offset: u64) -> Ref {
    Ref::new(thread as u32, offset)
}

fn place_of(address: u64) -> Ref {
    let bits = job().layout.offset_bits;
    place(address >> bits, address & ((1 << bits) - 1))
}

#[unsafe(no_mangle)]
extern "C" fn upcr_remote_miss(address: u64, size: u64) -> *const u8 {
    cluster().readable(place_of(address), size.max(1))
}

#[unsafe(no_mangle)]
extern "C" fn upcr_remote_log(address: u64, kind: u64, value: u64) {
    cluster().update(place_of(address), Update { kind: kind as u8, value });
}

#[unsafe(no_mangle)]
extern "C" fn upcr_apply_deferred() {
    deferred::apply_all(cluster());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_remote_get(to: *mut u8, thread: u64, offset: u64, size: u64) {
    // SAFETY: generated code passes an object of that size.
    unsafe { cluster().get(to, place(thread, offset), size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_remote_put(thread: u64, offset: u64, from: *const u8, size: u64) {
    // SAFETY: generated code passes an object of that size.
    unsafe { cluster().put(place(thread, offset), from, size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_remote_get_strict(to: *mut u8, thread: u64, offset: u64, size: u64) {
    // SAFETY: generated code passes an object of that size.
    unsafe { cluster().get_uncached(to, place(thread, offset), size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_remote_put_strict(thread: u64, offset: u64, from: *const u8, size: u64) {
    // SAFETY: generated code passes an object of that size.
    unsafe { cluster().put(place(thread, offset), from, size) };
    cluster().network.complete_writes();
}

#[unsafe(no_mangle)]
pub extern "C" fn upcr_remote_open(
    thread: u64,
    offset: u64,
    width: u64,
    stride: &mut c_long,
    count: &mut c_long,
    mode: c_int,
) -> *mut u8 {
    let mode = [Mode::Read, Mode::Overwrite, Mode::Update][mode as usize];
    let asked = Pieces { width, stride: *stride, count: (*count).max(1) as u64 };
    let Some((data, given)) = cluster().open_window(place(thread, offset), asked, mode) else {
        return ptr::null_mut();
    };
    (*stride, *count) = (given.stride, given.count as c_long);
    data
}

#[unsafe(no_mangle)]
pub extern "C" fn upcr_remote_close(windows: c_int, reached: c_long) {
    if windows > 0 {
        let mut cache = cluster().cache();
        (0..windows).for_each(|_| cache.close(reached as u64));
    }
}

#[unsafe(no_mangle)]
extern "C" fn upcr_messages_sent() -> u64 {
    let counters = cluster().network.counters();
    counters.messages + counters.one_sided
}

#[unsafe(no_mangle)]
extern "C" fn upcr_bytes_sent() -> u64 {
    cluster().network.counters().bytes
}
