//! What gcc needs at `-O3` to match clang's defaults, on which UPC programs have been tuned.

use crate::request::Request;

/// A small loop is otherwise bound by its own branch. One such as `out[next[key]++] = key` also misleads
/// AMD's store forwarding unless it is unrolled. The limit, and doing without the two passes that
/// unrolling turns on, halve the cost in compile time.
const UNROLL_SMALL_LOOPS: &[&str] =
    &["-funroll-loops", "--param=max-unrolled-insns=48", "-fno-web", "-fno-rename-registers"];

/// What reads or unmasks floating-point exceptions. Translation drops the declarations that are not used.
const WATCH_EXCEPTIONS: &[&str] = &["fetestexcept", "fegetexceptflag", "feenableexcept", "mxcsr"];

/// Flags for compiling the preprocessed `c`. They go before the user's, which therefore win.
pub fn gcc_flags(request: &Request, c: &[u8]) -> Vec<&'static str> {
    let level = request.common_flags.iter().rfind(|flag| flag.as_encoded_bytes().starts_with(b"-O"));
    if !level.is_some_and(|level| level == "-O3" || level == "-Ofast") {
        return Vec::new();
    }
    let mut flags = Vec::new();
    if !request.has_flag_starting("-funroll-") && !request.has_flag("-fno-unroll-loops") {
        flags.extend(UNROLL_SMALL_LOOPS);
    }
    // To keep the exception flags exact, gcc makes a branch of `(int)(a > b ? a : b)` and vectorises no
    // conditional arithmetic. It ignores `#pragma STDC FENV_ACCESS`, so a use of the flags stands for that.
    if !WATCH_EXCEPTIONS.iter().any(|name| memchr::memmem::find(c, name.as_bytes()).is_some()) {
        flags.push("-fno-trapping-math");
    }
    flags
}
