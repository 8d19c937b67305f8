//! `upc_all_permute` (UPC 1.3 §7.4.2.6).
//!
//! A thread knows where its block goes but not whose it gets. Reading all of `perm` would cost O(THREADS)
//! and wait for every thread, so each sender announces itself to its receiver instead.
//!
//! A short block is not worth a second transfer for that. To another node it travels in the announcement.
//! On a node, a sender whose receiver is the same as last time only marks its offer, and a receiver looks
//! first at the offer of its last sender.

use super::step::{Route, Step};
use super::{Call, Wait};
use crate::message::{self, Delivery, Handler, Urgency};
use crate::{Ref, Segment, Thread, barrier, job, transfer, wait};
use crossbeam_utils::CachePadded;
use std::collections::BTreeMap;
use std::slice;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

/// A barrier once in this many calls keeps a fast sender from overwriting an unread announcement.
const RING: u32 = 256;
/// Up to this size, keeping a copy of a block costs less than a second message.
const ENCLOSED_BYTES: usize = 48 << 10;

/// Only a process that is one thread gets any.
static ENCLOSURES: Mutex<Enclosures> = Mutex::new(Enclosures { early: BTreeMap::new(), expected: None });

/// Where the blocks that come with announcements go.
struct Enclosures {
    /// Those of calls that the thread has yet to reach, by call.
    early: BTreeMap<u32, Vec<u8>>,
    /// The last call that it has reached, with its destination and size.
    expected: Option<(u32, Ref, usize)>,
}

impl Enclosures {
    /// # Safety
    /// The thread's `dst` may be written, for `size` bytes, until call `number` has been announced to it.
    unsafe fn expect(&mut self, number: u32, dst: Ref, size: usize) {
        self.expected = Some((number, dst, size));
        if let Some(block) = self.early.remove(&number) {
            self.receive(number, &block);
        }
    }

    fn receive(&mut self, number: u32, block: &[u8]) {
        match self.expected.take_if(|expected| expected.0 == number) {
            // SAFETY: the promise of `expect`.
            Some((_, dst, size)) => unsafe { transfer::put(dst, block.as_ptr(), block.len().min(size)) },
            None => _ = self.early.insert(number, block.to_vec()),
        }
    }
}

#[repr(C)]
pub struct Senders {
    own: CachePadded<History>,
    /// A call's number, above the thread that sends in it.
    ring: [AtomicU64; RING as usize],
}

/// What only the owner uses.
struct History {
    /// Wrapping.
    calls: AtomicU32,
    /// The partners in the last call, plus one; zero before the first.
    receiver: AtomicU32,
    sender: AtomicU32,
}

impl Senders {
    fn entry(&self, call: u32) -> &AtomicU64 {
        &self.ring[(call % RING) as usize]
    }
}

/// # Safety
/// The arguments are as the specification says, and the same on every thread.
pub unsafe fn permute(call: Call, dst: Ref, src: Ref, perm: Ref, size: usize) {
    for (name, place) in [("dst", dst), ("src", src), ("perm", perm)] {
        call.require_distributed(name, place);
    }
    // SAFETY: `perm` has one element on each thread.
    let entry = unsafe { call.own(perm).cast::<i32>().read_unaligned() };
    let Some(to) = u32::try_from(entry).ok().filter(|&to| to < job().threads) else {
        call.misuse(format_args!("perm[{}] is {entry}, which is not a thread", call.me()))
    };
    if job().topology.nodes() == 1 && call.entry != Wait::Partners && call.exit != Wait::Partners {
        // SAFETY: the caller's promise.
        return unsafe { transfer::put(dst.on(to), call.own(src), size) };
    }
    let number = count(call);
    let mut step = call.step(size);
    let is_enclosed = |partner| size <= ENCLOSED_BYTES && Segment::of(partner).is_none();
    // SAFETY: the caller's promise; `from` is the one thread that gives to this one.
    unsafe {
        let block = slice::from_raw_parts(call.own(src), size);
        if marking_partner(call, &history(call).receiver, size).is_some_and(|last| last.thread() == to) {
            step.mark();
        } else {
            message::send::<Announce>(to, number, if is_enclosed(to) { block } else { &[] }, Urgency::Signal);
        }
        step.offer(block.as_ptr(), size);
        if size <= ENCLOSED_BYTES && job().topology.nodes() > 1 {
            ENCLOSURES.lock().unwrap().expect(number, dst.on(call.me()), size);
        }
        let from = await_sender(call, &step, number, size);
        // A long block that left sooner could hold up, on a shared connection, this thread's call for its own.
        if !is_enclosed(to) {
            step.give(to, 0, size);
        }
        if !is_enclosed(from) {
            step.take(call.own(dst), src.on(from), 0, size);
        }
        history(call).receiver.store(to + 1, Relaxed);
        history(call).sender.store(from + 1, Relaxed);
    }
    step.finish();
}

fn history(call: Call) -> &'static History {
    &call.board.senders.own
}

/// Returns the call's number.
fn count(call: Call) -> u32 {
    let number = history(call).calls.load(Relaxed).wrapping_add(1);
    history(call).calls.store(number, Relaxed);
    if number.is_multiple_of(RING) {
        barrier::all(call.thread, call.function);
    }
    number
}

/// A partner from the last call, if a mark can pass between it and this thread.
fn marking_partner(call: Call, last: &AtomicU32, size: usize) -> Option<Segment> {
    let partner = last.load(Relaxed).checked_sub(1)?;
    Segment::of(partner).filter(|_| partner != call.me() && call.route(size) == Route::Staged)
}

fn await_sender(call: Call, step: &Step, number: u32, size: usize) -> u32 {
    let last = marking_partner(call, &history(call).sender, size);
    if let Some(last) = last.filter(|&last| step.is_marked(last, size)) {
        // Recording it shows up any second sender.
        Announce::handle(Delivery { home: call.segment, from: last.thread() }, number, &[]);
    }
    let entry = call.board.senders.entry(number);
    // ORDERING: Acquire pairs with the Release in `Announce::handle`, after which the enclosure is there.
    wait::until(|| entry.load(Acquire) >> 32 == number.into());
    entry.load(Relaxed) as u32
}

pub(crate) struct Announce;

impl Handler for Announce {
    type Request = u32;
    type Reply = ();

    fn handle(delivery: Delivery, number: u32, block: &[u8]) {
        if !block.is_empty() {
            ENCLOSURES.lock().unwrap().receive(number, block);
        }
        let entry = delivery.home.control().collectives.senders.entry(number);
        let earlier = entry.swap(u64::from(number) << 32 | u64::from(delivery.from), Release);
        if earlier >> 32 == number.into() {
            let twice = delivery.home.thread();
            Thread::current().fatal("upc_all_permute", format_args!("`perm` names thread {twice} twice"));
        }
    }
}
