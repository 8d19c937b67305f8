//! The UPC runtime: a static library with the C ABI that `include/` declares.
//!
//! `conduit` is the only code that knows how bytes move between nodes. `transfer` and `message` choose
//! between it and a segment that is mapped here; everything above them is written once.

mod abi;
pub mod atomic;
pub mod barrier;
pub mod collective;
pub mod conduit;
pub mod control;
pub mod designators;
pub mod failure;
pub mod gather;
pub mod heap;
mod hint;
pub mod io;
pub mod job;
pub mod layout;
pub mod lock;
pub mod machine;
pub mod message;
pub mod nonblocking;
pub mod noncontiguous;
pub mod objects;
mod private_libc;
pub mod program;
pub mod runs;
pub mod segment;
pub mod semaphore;
pub mod start;
mod stated_heap;
pub mod streams;
pub mod sync;
pub mod sync_mode;
pub mod thread;
#[cfg(feature = "tools")]
mod tools;
pub mod topology;
pub mod transfer;
pub mod wait;

pub use job::job;
pub use segment::{Ref, Segment};
pub use thread::{PerThread, Thread};

/// Makes a property test quick and repeatable.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
