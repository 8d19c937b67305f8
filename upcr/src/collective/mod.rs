//! Collectives (UPC 1.3 §7.4).
//!
//! Each is a few `Step`s of copies between pairs of threads. A step knows how bytes best pass between
//! two given threads, so the algorithms here are the same on one node and on many.
//!
//! Only `ALLSYNC` costs a barrier. `MYSYNC` makes a thread wait for just the threads that it exchanges
//! data with, and on one node `NOSYNC` data movement waits for nobody.

mod few;
pub mod movement;
pub mod operator;
pub mod permute;
pub mod reduce;
mod scan;
mod share;
mod step;
mod tree;
pub mod values;
#[cfg(target_arch = "x86_64")]
mod vector_scan;

pub use step::Board;

use crate::sync_mode::{SyncMode, Wait};
use crate::{Ref, Segment, Thread, barrier};
use std::fmt::Display;
use step::{Route, Step};

/// Up to this size, copying twice through a slot is faster than two threads waiting for each other.
const STAGED_BYTES: usize = 2048;

/// One thread's part in one call of a collective function.
#[derive(Clone, Copy)]
pub struct Call {
    thread: Thread,
    segment: Segment,
    board: &'static Board,
    function: &'static str,
    entry: Wait,
    exit: Wait,
}

impl Call {
    /// `UPC_IN_MYSYNC | UPC_OUT_MYSYNC`.
    const MYSYNC: i32 = 2 | 2 << 3;

    /// Runs `work` between the barriers that `flags` asks for.
    #[inline]
    pub fn run(function: &'static str, flags: i32, work: impl FnOnce(Call)) {
        let thread = Thread::current();
        let SyncMode { entry, exit } = SyncMode::parse(thread, function, flags);
        barrier::forbid_split_phase(thread, function);
        let segment = thread.segment();
        let control = segment.control();
        crate::failure::stranded::note_collective(control);
        if entry == Wait::Everybody {
            barrier::all(thread, function);
        }
        work(Call { thread, segment, board: &control.collectives, function, entry, exit });
        if exit == Wait::Everybody {
            barrier::all(thread, function);
        }
    }

    fn me(self) -> u32 {
        self.thread.number()
    }

    #[cold]
    fn misuse(&self, cause: impl Display) -> ! {
        self.thread.fatal(self.function, cause)
    }

    /// The fastest route that honours the modes, if no thread offers more than `size` bytes.
    fn route(self, size: usize) -> Route {
        match self.exit {
            Wait::Partners if size <= STAGED_BYTES => Route::Staged,
            exit => Route::Direct {
                await_entry: self.entry == Wait::Partners,
                await_exit: exit == Wait::Partners,
            },
        }
    }

    fn step(self, size: usize) -> Step {
        self.step_by(self.route(size))
    }

    #[inline]
    fn step_by(self, route: Route) -> Step {
        Step::on_board(self.me(), self.board, route)
    }

    /// The caller's own bytes at `place`'s offset.
    fn own(self, place: Ref) -> *mut u8 {
        self.segment.at(place.offset)
    }

    #[inline]
    fn require_object(&self, name: &str, place: Ref) {
        if place.is_null() {
            self.misplaced(name, None);
        }
    }

    /// Checks an argument that stands for one block on every thread.
    #[inline]
    fn require_distributed(&self, name: &str, place: Ref) {
        self.require_object(name, place);
        if place.thread != 0 {
            self.misplaced(name, Some(place.thread));
        }
    }

    /// Apart from the checks, so that they need not put their arguments in memory for the message.
    #[cold]
    #[inline(never)]
    fn misplaced(&self, name: &str, affinity: Option<u32>) -> ! {
        match affinity {
            None => self.misuse(format_args!("`{name}` is a null pointer")),
            Some(thread) => {
                self.misuse(format_args!("`{name}` has affinity to thread {thread}, not to thread 0"))
            }
        }
    }
}
