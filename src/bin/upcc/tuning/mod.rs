//! What gcc needs at `-O3` to make the most of small loops, and to match clang, on which UPC programs have been tuned.

mod flags;

use std::path::Path;
use std::{fs, io};

use crate::request::Request;
use flags::{ALIGN_LOOPS, NO_TRAPS, UNROLL_SMALL_LOOPS};

/// What reads or unmasks floating-point exceptions, or changes the rounding, which gcc's inline `round` takes
/// for granted. Translation drops the declarations that are not used.
const WATCH_EXCEPTIONS: &[&str] =
    &["fetestexcept", "fegetexceptflag", "feenableexcept", "fesetround", "fesetenv", "mxcsr"];

/// Flags for compiling the preprocessed file `c`. They go before the user's, which therefore win.
pub fn gcc_flags(request: &Request, c: &Path) -> io::Result<Vec<&'static str>> {
    let level = request.common_flags.iter().rfind(|flag| flag.as_encoded_bytes().starts_with(b"-O"));
    if !level.is_some_and(|level| level == "-O3" || level == "-Ofast") {
        return Ok(Vec::new());
    }
    let mut flags = vec![ALIGN_LOOPS];
    if !request.has_flag_starting("-funroll-") && !request.has_flag("-fno-unroll-loops") {
        flags.extend(UNROLL_SMALL_LOOPS);
    }
    let text = fs::read(c)?;
    // gcc ignores `#pragma STDC FENV_ACCESS`, so a use of the exception flags stands for that.
    if !WATCH_EXCEPTIONS.iter().any(|name| memchr::memmem::find(&text, name.as_bytes()).is_some()) {
        flags.push(NO_TRAPS);
    }
    Ok(flags)
}
