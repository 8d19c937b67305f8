//! How the program enters and leaves the runtime: constructors, `main`, `exit`, and `<bupc_extern.h>`.

use crate::job::Job;
use crate::program::Tables;
use crate::start::{self, Arguments, Main};
use crate::{Thread, failure, io};
use std::ffi::{c_char, c_int};

/// Every object file refers to this, which also draws the constructor below out of the archive.
#[unsafe(export_name = "upcr_contract_2")]
static CONTRACT: c_char = 0;

/// Priorities up to 100 are the implementation's: they start before the program's, and end after.
#[cfg(not(test))]
#[used]
#[unsafe(link_section = ".init_array.00100")]
static START: unsafe extern "C" fn(c_int, *mut *mut c_char) = {
    unsafe extern "C" fn start(count: c_int, vector: *mut *mut c_char) {
        // SAFETY: glibc gives constructors the arguments of `main`.
        start::start_job(unsafe { Arguments::new(count, vector) });
    }
    start
};

#[cfg(not(test))]
#[used]
#[unsafe(link_section = ".fini_array.00100")]
static FINISH: extern "C" fn() = {
    extern "C" fn finish() {
        start::finish_process();
    }
    finish
};

/// A shared library's constructor calls this with the bounds of its sections.
#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_add_library(bounds: &[*const (); 6]) {
    // SAFETY: the linker gave the bounds.
    let tables = unsafe { Tables::new(bounds) };
    if Job::started().is_none() {
        tables.add_as_library();
    } else if let Some(file) = tables.first_file() {
        Thread::current()
            .fatal("dlopen", format_args!("{file} is UPC, so its library must be linked to the program"));
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_main(count: c_int, vector: *mut *mut c_char) -> c_int {
    unsafe extern "C" {
        fn __real_main(count: c_int, vector: *mut *mut c_char, environment: *mut *mut c_char) -> c_int;
    }
    // SAFETY: these are the arguments of `main`.
    start::run_main(__real_main, unsafe { Arguments::new(count, vector) })
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_exit(status: c_int) -> ! {
    start::exit_thread(status)
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_atexit(handler: extern "C" fn()) -> c_int {
    unsafe extern "C" {
        safe fn __real_atexit(handler: extern "C" fn()) -> c_int;
    }
    if start::at_thread_exit(handler) { 0 } else { __real_atexit(handler) }
}

#[unsafe(no_mangle)]
extern "C" fn upc_global_exit(status: c_int) -> ! {
    io::close_all(Thread::current());
    failure::global_exit(status)
}

/// The job started before `main`, so there is nothing left to do.
#[unsafe(no_mangle)]
extern "C" fn bupc_init(_: *mut c_int, _: *mut *mut *mut c_char) {
    if start::threads_are_held() {
        Thread::current().fatal("bupc_init", "under -pthreads, call bupc_init_reentrant instead");
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bupc_init_reentrant(count: &c_int, vector: &*mut *mut c_char, main: Main) -> ! {
    // SAFETY: these are the arguments of `main`.
    start::run_on_all_threads(main, unsafe { Arguments::new(*count, *vector) })
}

#[unsafe(no_mangle)]
extern "C" fn bupc_exit(status: c_int) -> ! {
    start::exit_thread(status)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bupc_getenv(name: *const c_char) -> *mut c_char {
    // SAFETY: the caller passes a string.
    unsafe { libc::getenv(name) }
}
