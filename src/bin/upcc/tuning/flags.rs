//! The flags themselves. The benchmark gives them to its twins too.

/// A small loop is otherwise bound by its own branch. One such as `out[next[key]++] = key` also misleads
/// AMD's store forwarding unless it is unrolled. The limit, and doing without the two passes that
/// unrolling turns on, halve the cost in compile time.
pub const UNROLL_SMALL_LOOPS: &[&str] =
    &["-funroll-loops", "--param=max-unrolled-insns=48", "-fno-web", "-fno-rename-registers"];

/// A short loop that lies across two lines of the instruction cache takes up to twice as long.
pub const ALIGN_LOOPS: &str = "-falign-loops=32";

/// To keep the exception flags exact, gcc makes a branch of `(int)(a > b ? a : b)` and vectorises no
/// conditional arithmetic.
pub const NO_TRAPS: &str = "-fno-trapping-math";
