//! One step of a collective: copies between pairs of threads, each of which both ends ask for.
//!
//! Between nodes a copy is a message. On a node it is either direct, from one thread's data to the
//! other's, or staged through a slot of the sender's, which lets the sender go on at once and costs the
//! receiver a single cache miss for a few bytes.
//!
//! Every thread takes part in every step, if only by beginning and finishing it, so all number them
//! alike. A thread tells its neighbours how far it has come by storing step numbers on its own `Board`.
//! These only grow, so nothing is ever reset, and nobody writes to another's line.

use crate::conduit::{Conduit, Transfer};
use crate::{Ref, Segment, Thread, hint, job, transfer, wait};
use crossbeam_utils::CachePadded;
use std::cell::UnsafeCell;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// The most that a thread can offer in a staged step.
pub const SLOT_BYTES: usize = 4096;
/// A thread may run almost this many steps ahead of its slowest neighbour.
const SLOTS: u64 = 64;
/// Senders learn of free slots this many at a time.
const MILESTONE: u64 = SLOTS / 4;
/// A sender takes a slot's lines back from its readers this many steps early, so that storing does not stall.
const CLAIM_AHEAD: u64 = 8;
/// A receiver that lags behind fetches a slot this many steps early.
const READ_AHEAD: u64 = 8;
/// What fits beside a stamp in its own cache line, and in eight.
const BESIDE_STAMP: usize = 56;
const SHORT_BYTES: usize = 504;
/// How many messages a thread has under way before `limit_messages` waits for them.
const MESSAGE_WINDOW: usize = 64;
/// Copying this much takes longer than a poll, and less time than a message.
const COPIED_BETWEEN_POLLS: usize = 64 << 10;

/// What a thread shows its neighbours.
#[repr(C)]
pub struct Board {
    own: CachePadded<Counts>,
    /// The last step in which the thread's data was opened to direct copies.
    opened: CachePadded<AtomicU64>,
    /// The last step in which the thread has done with its neighbours' data and slots.
    finished: CachePadded<AtomicU64>,
    /// The same, rounded down to a multiple of `MILESTONE`, so that watching it does not slow its owner.
    milestone: CachePadded<AtomicU64>,
    pub(super) senders: super::permute::Senders,
    slots: [Slot; SLOTS as usize],
    /// Where each slot keeps more than `SHORT_BYTES`.
    annexes: [Bytes<SLOT_BYTES>; SLOTS as usize],
}

/// What only the board's owner uses.
struct Counts {
    steps: AtomicU64,
    /// Every neighbour has finished this step.
    finished_by_all: AtomicU64,
}

#[repr(C, align(64))]
struct Slot {
    /// The step's number times `STAMP_UNIT`, plus the bits below.
    stamp: AtomicU64,
    bytes: Bytes<SHORT_BYTES>,
}

const IN_ANNEX: u64 = 1;
const MARKED: u64 = 2;
const STAMP_UNIT: u64 = 4;

impl Slot {
    #[inline(never)]
    fn await_stamp(&self, step: u64, start: usize, size: usize) -> u64 {
        let mut stamp = 0;
        wait::until(|| {
            self.prefetch(start, size);
            stamp = self.stamp.load(Acquire);
            stamp / STAMP_UNIT == step
        });
        stamp
    }

    /// Starts to fetch the stamp together with `size` bytes from `start` on, if the slot could hold them.
    #[inline]
    fn prefetch(&self, start: usize, size: usize) {
        hint::will_read(ptr::from_ref(self).cast(), 1);
        if (BESIDE_STAMP + 1..=SHORT_BYTES).contains(&(start + size)) {
            hint::will_read(self.bytes.0.get().cast::<u8>().wrapping_add(start), size);
        }
    }
}

#[repr(transparent)]
struct Bytes<const SIZE: usize>(UnsafeCell<[u8; SIZE]>);

// SAFETY: the owner writes them before it stores their slot's stamp, and not again until all have finished
// that step. Neighbours read them only in between.
unsafe impl<const SIZE: usize> Sync for Bytes<SIZE> {}

/// How bytes pass between threads of one node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Staged,
    /// Both ends must be shared memory. The flags say whether the thread that copies waits for the other
    /// to open its data, and whether that one waits for the copy.
    Direct {
        await_entry: bool,
        await_exit: bool,
    },
    /// As between nodes, for private buffers that would not fit a slot. It needs a job of several nodes.
    Messages,
}

impl Route {
    /// The most private bytes that a thread can offer in one step.
    pub fn private_limit() -> usize {
        if job().topology.nodes() > 1 { 64 * SLOT_BYTES } else { SLOT_BYTES }
    }

    pub fn for_private(size: usize) -> Route {
        if size <= SLOT_BYTES { Route::Staged } else { Route::Messages }
    }
}

/// A thread that copies to many `offer`s its bytes and `give`s a part to each, which `take`s it. A thread
/// that copies from many `open`s its data and `collect`s from each, which `deliver`s. Either way the many
/// do the direct copies, side by side. A thread may be its own partner, except in `deliver`.
///
/// # Safety
/// The unsafe methods need their bytes to be valid, and otherwise unused, until `complete_messages` or
/// `finish`; and the partner to make the matching call, with the same size, in the same step.
pub struct Step {
    me: u32,
    board: &'static Board,
    number: u64,
    route: Route,
    offered: *const u8,
    mark: u64,
    messages: Vec<Transfer>,
    /// Neighbours whose direct copies `finish` waits for.
    visitors: Vec<&'static Board>,
}

impl Step {
    #[inline]
    pub fn begin(thread: Thread, route: Route) -> Step {
        Step::on_board(thread.number(), &thread.control().collectives, route)
    }

    /// As `begin`, for a thread that has its board at hand.
    #[inline]
    pub fn on_board(me: u32, board: &'static Board, route: Route) -> Step {
        let number = board.own.steps.load(Relaxed) + 1;
        board.own.steps.store(number, Relaxed);
        let (messages, visitors) = (Vec::new(), Vec::new());
        Step { me, board, number, route, offered: ptr::null(), mark: 0, messages, visitors }
    }

    #[inline]
    pub fn open(&self) {
        if let Route::Direct { await_entry: true, .. } = self.route {
            // ORDERING: Release pairs with the Acquire in `visit`, which then sees the thread's data.
            self.board.opened.store(self.number, Release);
        }
    }

    #[inline(always)]
    pub unsafe fn offer(&mut self, bytes: *const u8, size: usize) {
        self.offered = bytes;
        self.open();
        if self.route == Route::Staged && job().neighbours().len() > 1 {
            assert!(size <= SLOT_BYTES);
            self.await_free_slot();
            let stamp = STAMP_UNIT * self.number + self.mark + u64::from(size > SHORT_BYTES) * IN_ANNEX;
            // SAFETY: the caller vouches for `bytes`; they fit the slot, which nobody is reading.
            unsafe { ptr::copy_nonoverlapping(bytes, self.board.staging(stamp), size) };
            // ORDERING: Release pairs with the Acquire in `await_stamp`, which then sees the bytes.
            self.board.slot(self.number).stamp.store(stamp, Release);
            hint::will_write(ptr::from_ref(self.board.slot(self.number + CLAIM_AHEAD)).cast(), 1);
            if size > BESIDE_STAMP {
                hint::will_write(self.board.staging(stamp + STAMP_UNIT * CLAIM_AHEAD), size);
            }
        }
    }

    /// Adds one bit of news to the offer that follows, in a staged step.
    pub fn mark(&mut self) {
        self.mark = MARKED;
    }

    /// Waits for a neighbour's staged offer of `size` bytes, and says whether it is marked.
    pub fn is_marked(&self, neighbour: Segment, size: usize) -> bool {
        self.await_stamp(&neighbour.control().collectives, 0, size) & MARKED != 0
    }

    /// Lets thread `to` have `size` of the offered bytes, from `start` on.
    #[inline(always)]
    pub unsafe fn give(&mut self, to: u32, start: usize, size: usize) {
        match self.neighbour(to) {
            _ if to == self.me => {}
            Some(neighbour) => self.expect_visit(neighbour),
            None => {
                // SAFETY: the caller's promise.
                self.messages.push(unsafe { job().conduit.start_send(to, self.offered.add(start), size) })
            }
        }
    }

    /// Copies part of what `offer.thread` offers. Only a direct step needs `offer.offset`, where that is.
    #[inline(always)]
    pub unsafe fn take(&mut self, to: *mut u8, offer: Ref, start: usize, size: usize) {
        let source = match self.neighbour(offer.thread) {
            _ if offer.thread == self.me => self.offered,
            Some(neighbour) if self.route == Route::Staged => {
                let board = &neighbour.control().collectives;
                board.staging(self.await_stamp(board, start, size))
            }
            Some(neighbour) => self.visit(neighbour, offer.offset),
            None => {
                // SAFETY: the caller's promise.
                self.messages.push(unsafe { job().conduit.start_receive(offer.thread, to, size) });
                return;
            }
        };
        // SAFETY: the caller's promise, and the offer stands until this thread has finished.
        unsafe { ptr::copy(source.add(start), to, size) }
    }

    /// Only a direct step needs `to.offset`.
    #[inline]
    pub unsafe fn deliver(&mut self, to: Ref, bytes: *const u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match (self.neighbour(to.thread), self.route) {
                (Some(neighbour), Route::Direct { .. }) => {
                    ptr::copy(bytes, self.visit(neighbour, to.offset), size)
                }
                (Some(_), _) => self.offer(bytes, size),
                (None, _) => self.messages.push(job().conduit.start_send(to.thread, bytes, size)),
            }
        }
    }

    #[inline]
    pub unsafe fn collect(&mut self, to: *mut u8, from: u32, size: usize) {
        match (self.neighbour(from), self.route) {
            (Some(neighbour), Route::Direct { .. }) => self.expect_visit(neighbour),
            // SAFETY: the caller's promise.
            _ => unsafe { self.take(to, Ref::new(from, 0), 0, size) },
        }
    }

    /// Waits for the messages so far. Copies from neighbours are complete when `take` returns.
    #[inline(always)]
    pub fn complete_messages(&mut self) {
        if !self.messages.is_empty() {
            finish_all(&mut self.messages);
        }
    }

    /// Copies between the thread's own bytes, in the time that its messages leave idle.
    #[inline]
    pub unsafe fn copy_meanwhile(&mut self, to: *mut u8, from: *const u8, size: usize) {
        let mut done = 0;
        while !self.messages.is_empty() && size - done > COPIED_BETWEEN_POLLS {
            // SAFETY: the caller's promise.
            unsafe { ptr::copy(from.add(done), to.add(done), COPIED_BETWEEN_POLLS) };
            done += COPIED_BETWEEN_POLLS;
            self.messages.pop_if(|&mut message| transfer::is_done(message));
        }
        // SAFETY: the caller's promise.
        unsafe { ptr::copy(from.add(done), to.add(done), size - done) };
    }

    /// Bounds the messages under way. Their partners must not need anything that the caller does later.
    pub fn limit_messages(&mut self) {
        if self.messages.len() >= MESSAGE_WINDOW {
            self.complete_messages();
        }
    }

    /// Ends the step. Taking it by value would copy it, which stalls a short collective.
    #[inline(always)]
    pub fn finish(&mut self) {
        // ORDERING: Release pairs with the Acquire in `await_count`: this thread's copies come before
        // whatever the waiter does next with its data or its slot.
        self.board.finished.store(self.number, Release);
        if self.number.is_multiple_of(MILESTONE) {
            self.board.milestone.store(self.number, Release);
        }
        self.complete_messages();
        for visitor in &self.visitors {
            await_count(&visitor.finished, self.number);
        }
    }

    /// The segment of a thread that is reached without messages.
    #[inline]
    fn neighbour(&self, thread: u32) -> Option<Segment> {
        Segment::of(thread).filter(|_| self.route != Route::Messages)
    }

    #[inline]
    fn expect_visit(&mut self, neighbour: Segment) {
        if let Route::Direct { await_exit: true, .. } = self.route {
            self.visitors.push(&neighbour.control().collectives);
        }
    }

    #[inline]
    fn visit(&self, neighbour: Segment, offset: u64) -> *mut u8 {
        if let Route::Direct { await_entry: true, .. } = self.route {
            await_count(&neighbour.control().collectives.opened, self.number);
        }
        neighbour.at(offset)
    }

    /// Waits for a staged offer, of which the caller will read `size` bytes from `start` on.
    #[inline(always)]
    fn await_stamp(&self, board: &Board, start: usize, size: usize) -> u64 {
        let slot = board.slot(self.number);
        slot.prefetch(start, size);
        let stamp = slot.stamp.load(Acquire);
        if stamp / STAMP_UNIT != self.number {
            return slot.await_stamp(self.number, start, size);
        }
        // A sender that needs nothing from this thread may be far ahead. Fetching a slot that it has yet
        // to fill would stall it.
        let ahead = self.number + READ_AHEAD;
        if self.offered.is_null() && board.milestone.load(Relaxed) >= ahead {
            board.slot(ahead).prefetch(start, size);
        }
        stamp
    }

    /// Waits until no neighbour needs this step's slot, nor the one that is about to be claimed.
    #[inline(always)]
    fn await_free_slot(&self) {
        let finished_by_all = &self.board.own.finished_by_all;
        let last_served = (self.number + CLAIM_AHEAD).saturating_sub(SLOTS);
        if last_served > finished_by_all.load(Relaxed) {
            finished_by_all.store(await_milestone(last_served), Relaxed);
        }
    }
}

impl Board {
    fn slot(&self, step: u64) -> &Slot {
        &self.slots[slot_index(step)]
    }

    /// Where the bytes under `stamp` are.
    fn staging(&self, stamp: u64) -> *mut u8 {
        let index = slot_index(stamp / STAMP_UNIT);
        if stamp & IN_ANNEX != 0 {
            self.annexes[index].0.get().cast()
        } else {
            self.slots[index].bytes.0.get().cast()
        }
    }
}

/// Slots are used out of order, or a reader's processor would guess the next and take it from its writer.
#[inline]
fn slot_index(step: u64) -> usize {
    const ORDER: [u8; SLOTS as usize] = {
        let (mut order, mut index) = ([0; SLOTS as usize], 0);
        while index < order.len() {
            order[index] = (index as u8).reverse_bits() >> (u8::BITS - SLOTS.ilog2());
            index += 1;
        }
        order
    };
    usize::from(ORDER[(step % SLOTS) as usize]) % SLOTS as usize
}

#[inline(never)]
fn finish_all(messages: &mut Vec<Transfer>) {
    messages.drain(..).for_each(transfer::finish);
}

/// Waits until every neighbour has shown that it finished `step`, and returns their last common milestone.
#[inline(never)]
fn await_milestone(step: u64) -> u64 {
    let segments = job().neighbours().iter().filter_map(|&thread| Segment::of(thread));
    segments.map(|segment| await_count(&segment.control().collectives.milestone, step)).min().unwrap_or(step)
}

/// Waits until a count on a board has reached `step`, and returns it.
#[inline]
fn await_count(count: &AtomicU64, step: u64) -> u64 {
    let mut reached = 0;
    wait::until(|| {
        reached = count.load(Acquire);
        reached >= step
    });
    reached
}
