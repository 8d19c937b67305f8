//! The variables of `include/upcr/job.h`, which generated C takes for constants.

use crate::job::Job;
use crate::thread::Thread;
use std::ffi::c_int;
use std::mem::MaybeUninit;

/// C's `upcr_job_t`.
#[repr(C)]
struct Constants {
    base: *mut u8,
    segments: *const *mut u8,
    address_mask: u64,
    offset_mask: u64,
    reciprocal: u64,
    bias_rounds: u64,
    bias: u64,
    one: u64,
    segment_stride: u64,
    reciprocal_shift: c_int,
    offset_bits: c_int,
    phase_shift: c_int,
    threads: c_int,
}

#[unsafe(export_name = "upcr_job")]
static mut CONSTANTS: MaybeUninit<Constants> = MaybeUninit::zeroed();
#[unsafe(export_name = "upcr_process_number")]
static mut PROCESS_NUMBER: c_int = 0;
#[unsafe(export_name = "upcr_process_in_forall")]
static mut PROCESS_IN_FORALL: c_int = 0;

unsafe extern "C" {
    safe fn upcr_set_pthread_number(number: c_int);
}

pub fn publish_job(job: &'static Job) {
    let threads = u64::from(job.threads);
    let phase_shift = job.layout.offset_bits + job.layout.thread_bits;
    let (reciprocal_shift, bias_bits) = if cfg!(feature = "mpi") { (threads.ilog2(), 62) } else { (0, 47) };
    let bias_rounds = (1 << bias_bits) / threads;
    let constants = Constants {
        base: job.geometry.base,
        segments: job.origins().as_ptr(),
        address_mask: (1 << phase_shift) - 1,
        offset_mask: (1 << job.layout.offset_bits) - 1,
        reciprocal: (((1u128 << (64 + reciprocal_shift)) - 1) / u128::from(threads)) as u64,
        bias_rounds,
        bias: bias_rounds * threads + 1,
        one: 1,
        segment_stride: job.geometry.segment_stride as u64,
        reciprocal_shift: reciprocal_shift as c_int,
        offset_bits: job.layout.offset_bits as c_int,
        phase_shift: phase_shift as c_int,
        threads: job.threads as c_int,
    };
    // SAFETY: no code that reads it has run yet.
    unsafe { CONSTANTS = MaybeUninit::new(constants) };
}

pub fn publish_thread(job: &Job, thread: Thread) {
    if job.pthreads {
        upcr_set_pthread_number(thread.number() as c_int);
    } else {
        // SAFETY: this process is one thread, and no code that reads its number has run yet.
        unsafe { PROCESS_NUMBER = thread.number() as c_int };
    }
}
