//! When atomic updates need no locked instruction, which takes four times as long as a plain one.
//!
//! On a node of one rank, only this process's pthreads touch the segment. They make atomic updates as:
//! - the UPC thread, which does one thing at a time;
//! - whoever serves other ranks, under the inbox's lock;
//! - helpers, such as OpenMP workers, on their own account.
//!
//! A helper's first update comes to the runtime, which ends the solitude for good, under the inbox's lock.
//! Until then, the UPC thread excludes everyone else by holding that lock.

use super::network::Inbox;
use crate::{Thread, job};
use std::sync::atomic::{AtomicBool, Ordering};

/// `upcr/remote.h` reads it, to keep helpers from making atomic updates inline until it is set.
#[unsafe(export_name = "upcr_solitude_ended")]
static ENDED: AtomicBool = AtomicBool::new(false);

/// Whether no other pthread or process can make an atomic update here while the caller holds the inbox.
pub fn holds(_locked: &Inbox) -> bool {
    is_possible() && !Thread::is_helper()
}

/// Whether it is worth taking the lock to ask.
pub fn is_possible() -> bool {
    !has_ended() && job().neighbours().len() == 1
}

pub fn has_ended() -> bool {
    // ORDERING: Acquire pairs with the Release in `end`, which comes after the last plain update.
    ENDED.load(Ordering::Acquire)
}

pub fn end(_locked: &Inbox) {
    ENDED.store(true, Ordering::Release);
}
