//! Relaxed and strict accesses to other nodes: which go through the cache, and which past it.

use super::cache::{Cache, Homes, Mode, Pieces};
use super::deferred;
use super::network::{LONGEST_COPIED_PUT, Message, Network};
use super::progress::Signals;
use super::region::Region;
use super::update::Update;
use super::view::{self, View};
use crate::conduit::Transfer;
use crate::message::Urgency;
use crate::{Ref, Segment, Thread, job};
use std::cell::UnsafeCell;
use std::ptr;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

/// A longer get goes straight to the caller's memory.
const LONGEST_CACHED_GET: u64 = 32 << 10;
/// Marks a `Transfer` as a put that has bypassed the order of the packets.
const BULK_PUT: u64 = 1 << 63;

/// Everything of this rank's that faces other ranks.
pub struct Cluster {
    pub network: &'static Network,
    pub signals: Signals,
    pub is_one_node: bool,
    pub(super) views: &'static [View],
    /// Taken before the network's locks. Handlers never take it.
    pub(super) cache: Mutex<Cache<'static, Network>>,
    pub(super) aggregates: bool,
}

impl Cluster {
    pub fn cache(&self) -> MutexGuard<'_, Cache<'static, Network>> {
        super::lock(&self.cache)
    }

    /// Whether the caller may fetch into the cache, and append to logs.
    #[inline]
    fn may_aggregate(&self) -> bool {
        self.aggregates && !Thread::is_helper()
    }

    /// Makes the few bytes at `at` readable until the caller's next access, and returns where.
    pub fn readable(&self, at: Ref, size: u64) -> *const u8 {
        thread_local! {
            static UNCACHED: UnsafeCell<[u8; view::WIDTH as usize]> = const { UnsafeCell::new([0; _]) };
        }
        check(at, size);
        self.may_aggregate().then(|| self.cache().show(at, size)).flatten().unwrap_or_else(|| {
            let copy = UNCACHED.with(UnsafeCell::get).cast();
            // SAFETY: generated code asks for no more than `view::WIDTH` bytes.
            unsafe { self.get_uncached(copy, at, size) };
            copy
        })
    }

    /// # Safety
    /// `to` is writable for `size` bytes.
    pub unsafe fn get(&self, to: *mut u8, from: Ref, size: u64) {
        if size == 0 {
            return;
        }
        check(from, size);
        let copy =
            (size <= LONGEST_CACHED_GET && self.may_aggregate()).then(|| self.cache().read(from, size));
        // SAFETY: the caller's promise, and only this pthread could have the copy replaced.
        unsafe {
            match copy.flatten() {
                Some(copy) => ptr::copy_nonoverlapping(copy, to, size as usize),
                None => self.get_uncached(to, from, size),
            }
        }
    }

    /// # Safety
    /// `to` is writable for `size` bytes.
    pub unsafe fn get_uncached(&self, to: *mut u8, from: Ref, size: u64) {
        // SAFETY: the caller's promise.
        let transfer = unsafe { self.start_get(to, from, size) };
        if transfer != Transfer::COMPLETE {
            self.network.finish(transfer);
        }
    }

    /// # Safety
    /// `to` is writable for `size` bytes until the transfer is done.
    pub unsafe fn start_get(&self, to: *mut u8, from: Ref, size: u64) -> Transfer {
        if size == 0 {
            return Transfer::COMPLETE;
        }
        check(from, size);
        // SAFETY: the caller's promise.
        unsafe { self.network.start_get(to, from, size) }
    }

    /// # Safety
    /// `from` is readable for `size` bytes.
    pub unsafe fn put(&self, to: Ref, from: *const u8, size: u64) {
        if size == 0 {
            return;
        }
        check(to, size);
        // SAFETY: the caller's promise.
        unsafe { self.cache().write(to.thread, Region::dense(to.offset, size), from, 0) }
    }

    /// # Safety
    /// `from` is readable for `size` bytes until the transfer is done.
    pub unsafe fn start_put(&self, to: Ref, from: *const u8, size: u64) -> Transfer {
        if size == 0 {
            return Transfer::COMPLETE;
        }
        check(to, size);
        // SAFETY: the caller's promise.
        unsafe {
            if size > LONGEST_COPIED_PUT {
                return Transfer(self.network.start_bulk_put(to, from, size).0 | BULK_PUT);
            }
            self.put(to, from, size);
        }
        self.network.acknowledgement(to.thread)
    }

    pub fn is_done(&self, transfer: Transfer) -> bool {
        let handle = Transfer(transfer.0 & !BULK_PUT);
        let done = self.network.is_done(handle) || self.poll() && self.network.is_done(handle);
        if done && transfer != handle {
            // Read-ahead may have copied the bytes before they changed.
            self.cache().forget();
        }
        done
    }

    /// A small write for which generated code found no room in the log.
    pub fn update(&self, at: Ref, update: Update) {
        check(at, update.size());
        if let Some(home) = Segment::of(at.thread) {
            if self.may_aggregate() {
                deferred::renew(self, home);
            } else if update.is_atomic() {
                self.network.before_atomic();
            }
            // SAFETY: the bytes are in the segment.
            return unsafe { update.apply(home.at(at.offset)) };
        }
        let mut cache = self.cache();
        cache.update(at, update);
        self.network.update(at, update);
        self.renew_log(&mut cache, at.thread);
    }

    #[inline]
    pub fn send(&self, to: u32, message: Message, urgency: Urgency) {
        check_thread(to);
        if urgency != Urgency::Batched {
            self.network.send(to, message, urgency);
        } else if !self.network.try_log(to, message) {
            self.network.send(to, message, urgency);
            self.renew_log(&mut self.cache(), to);
        }
    }

    fn renew_log(&self, cache: &mut Cache<Network>, to: u32) {
        if self.may_aggregate() && cache.permits_logging(to) {
            // SAFETY: this is the UPC thread.
            unsafe { self.network.renew_log(to) };
        }
    }

    #[inline]
    pub fn settle(&self, at: Ref, size: u64) {
        if !self.views.get(at.thread as usize).is_some_and(View::is_logging) && size > 0 {
            check(at, size);
            self.cache().discard(at, size);
        }
    }

    #[inline]
    pub fn open_window(&self, at: Ref, pieces: Pieces, mode: Mode) -> Option<(*mut u8, Pieces)> {
        (self.may_aggregate() && at.thread < job().threads).then(|| self.cache().open(at, pieces, mode))?
    }

    /// A poll by one of the program's own threads.
    #[inline]
    pub fn poll(&self) -> bool {
        self.signals.note_poll();
        if self.signals.take_expiry() {
            self.expire(Instant::now());
        }
        self.network.poll()
    }

    /// Sends the writes that are held back, and forgets the reads that are old.
    pub fn expire(&self, now: Instant) {
        self.network.flush(None);
        if let Ok(mut cache) = self.cache.try_lock() {
            cache.expire(now);
        }
    }
}

/// Ends the job, here rather than at the home, if the bytes are in no segment.
#[inline]
fn check(at: Ref, size: u64) {
    check_thread(at.thread);
    let layout = job().layout;
    if at.offset < layout.start() || at.offset.saturating_add(size) > layout.end() {
        let cause =
            if at.thread == 0 && at.offset < layout.start() { "null" } else { "outside shared memory" };
        Thread::current().fatal("invalid pointer-to-shared", format_args!("it is {cause}"));
    }
}

#[inline]
pub fn check_thread(thread: u32) {
    if thread >= job().threads {
        crate::conduit::no_such_thread(thread);
    }
}
