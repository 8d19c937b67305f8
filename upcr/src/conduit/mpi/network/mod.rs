//! Gets, puts and active messages between ranks, over MPI's two-sided messages.
//!
//! Any pthread may send or serve. There are two locks, and the inbox's is taken first. Handlers run
//! under it alone, so they may send. Nobody waits while holding either, and every wait serves the
//! inbox, so two ranks that flood each other both advance.

mod alike;
mod cork;
mod inbox;
mod outbox;
mod requests;
mod transfers;
mod wire;

pub use inbox::Inbox;
pub use requests::Counters;
pub use transfers::LONGEST_COPIED_PUT;
pub use wire::Message;

use super::cache::Homes;
use super::library::{Buffer, Communicator};
use super::one_sided::Window;
use super::solitude;
use super::update::Update;
use super::view::View;
use crate::conduit::{Conduit, Transfer};
use crate::message::Urgency;
use crate::wait::{self, Patience};
use crate::{Ref, Thread, barrier, job};
use outbox::Outbox;
use requests::{Awaited, Purpose, Requests};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

/// For how many barriers after a promise another is thought likely.
const PROMISES_RECUR_WITHIN: u64 = 32;

pub struct Network {
    world: Communicator,
    views: &'static [View],
    inbox: Mutex<Inbox>,
    outbox: Mutex<Outbox>,
    /// Whether writes may be held back.
    combines: bool,
    /// The number of the barrier that this thread entered last, counting from 1.
    barrier: AtomicU64,
}

impl Network {
    pub fn new(
        world: Communicator,
        window: Option<Window>,
        views: &'static [View],
        combines: bool,
    ) -> Network {
        let mut requests = Requests::new(world, window);
        let inbox = Mutex::new(Inbox::new(&mut requests));
        let outbox = Mutex::new(Outbox::new(requests, world.rank(), views));
        Network { world, views, inbox, outbox, combines, barrier: AtomicU64::new(0) }
    }

    fn outbox(&self) -> MutexGuard<'_, Outbox> {
        super::lock(&self.outbox)
    }

    /// Advances transfers and serves a packet, unless another pthread is doing so. Says whether anything happened.
    pub fn poll(&self) -> bool {
        let Ok(mut inbox) = self.inbox.try_lock() else { return false };
        let mut outbox = self.outbox();
        outbox.uncork();
        let advanced = outbox.requests.advance();
        let arrived = std::mem::take(&mut outbox.requests.packet_arrived);
        if arrived {
            inbox.take_packet(&mut outbox.requests);
            outbox.note_arrived(inbox.header());
        }
        drop(outbox);
        if arrived {
            inbox.serve_packet(self);
        }
        inbox.keep_promises(self);
        advanced
    }

    /// Whether some pthread is in the middle of a poll.
    pub fn is_being_polled(&self) -> bool {
        self.inbox.try_lock().is_err()
    }

    /// Runs `work`, which must not poll, and tells it whether `solitude::holds` meanwhile.
    pub fn alone_if_possible(&self, work: impl FnOnce(bool)) {
        let inbox = solitude::is_possible().then(|| self.inbox.try_lock().ok()).flatten();
        work(inbox.as_deref().is_some_and(solitude::holds));
    }

    /// Must precede an atomic update that the caller makes in place, unless it is serving.
    #[inline]
    pub fn before_atomic(&self) {
        if Thread::is_helper() && !solitude::has_ended() {
            solitude::end(&super::lock(&self.inbox));
        }
    }

    /// Serves others until `ready` gives a value. It never sleeps: MPI moves data only while it is called.
    fn wait_for<R>(&self, mut ready: impl FnMut(&mut Outbox) -> Option<R>) -> R {
        let mut patience = Patience::new();
        loop {
            if let Some(result) = ready(&mut self.outbox()) {
                return result;
            }
            // On one node a pause does not poll.
            if !patience.pause() || job().topology.nodes() == 1 {
                self.poll();
                wait::give_way();
            }
        }
    }

    fn wait_until(&self, mut ready: impl FnMut(&mut Outbox) -> bool) {
        self.wait_for(|outbox| ready(outbox).then_some(()));
    }

    /// Has `write` add to what is held for `to`, and then waits while there is too much of it.
    fn write(&self, to: u32, write: impl FnOnce(&mut Outbox)) {
        let mut outbox = self.outbox();
        let sent_before = outbox.requests.counters.messages;
        write(&mut outbox);
        if !self.combines {
            outbox.flush(to);
        }
        if outbox.requests.counters.messages != sent_before {
            drop(outbox);
            // A thread that sends much is probably being sent as much. MPI takes a packet in on one call and
            // reports it on the next. Polling as the program's own thread keeps the progress thread asleep.
            while job().conduit.progress() || job().conduit.progress() {}
            self.wait_until(|outbox| !outbox.is_congested(to));
        }
    }

    /// Has `start` send a request, given a tag for the reply.
    fn with_tag<R>(&self, mut start: impl FnMut(&mut Outbox, i32) -> R) -> R {
        self.wait_for(|outbox| outbox.requests.take_tag().map(|tag| start(outbox, tag)))
    }

    fn new_transfer(&self) -> Transfer {
        self.outbox().requests.new_transfer(Awaited::Parts(0))
    }

    pub fn update(&self, at: Ref, update: Update) {
        let record = [wire::record(update.kind, at.offset), update.value];
        self.write(at.thread, |outbox| outbox.write(at.thread, 2).copy_from_slice(&record));
    }

    /// Lets the UPC thread append writes for `to` without a call.
    ///
    /// # Safety
    /// The caller is the UPC thread.
    pub unsafe fn renew_log(&self, to: u32) {
        // SAFETY: the caller's promise.
        self.write(to, |outbox| unsafe { outbox.renew_log(to) });
    }

    /// Appends `message` to `to`'s log, if that is open and has room.
    #[inline]
    pub fn try_log(&self, to: u32, message: Message) -> bool {
        // SAFETY: only the UPC thread gets that far.
        !Thread::is_helper()
            && unsafe { self.views[to as usize].try_log(message.words(), |record| message.write(0, record)) }
    }

    pub fn send(&self, to: u32, message: Message, urgency: Urgency) {
        if urgency == Urgency::Batched {
            return self.write(to, |outbox| message.write(0, outbox.write(to, message.words())));
        }
        let mut outbox = self.outbox();
        if urgency == Urgency::Signal {
            message.write(0, outbox.request(to, message.words()));
            return outbox.flush_signal(to);
        }
        message.write(0, outbox.write(to, message.words()));
        outbox.flush_soon(to);
        drop(outbox);
        self.wait_until(|outbox| !outbox.is_congested(to));
    }

    pub fn call(&self, to: u32, message: Message, reply: &mut [u8]) {
        let (transfer, reply) = (self.new_transfer(), Buffer::dense(reply.as_mut_ptr(), reply.len() as u64));
        self.with_tag(|outbox, tag| {
            message.write(tag, outbox.request(to, message.words()));
            outbox.flush(to);
            // SAFETY: `reply` is borrowed until the transfer is finished.
            unsafe { outbox.requests.receive(Some(to), tag, reply, Purpose::Part(transfer, Some(tag))) };
        });
        self.finish(transfer);
    }

    pub fn complete_writes(&self) {
        let mut outbox = self.outbox();
        if outbox.is_idle() {
            return;
        }
        if !Thread::is_helper() {
            // SAFETY: this is the UPC thread.
            unsafe { outbox.close_logs() };
        }
        outbox.ask_all();
        drop(outbox);
        self.wait_until(Outbox::is_answered);
    }

    /// Sends what is held back, except to a peer that is about to be sent something anyway.
    pub fn flush(&self, spared: Option<u32>) {
        self.outbox().flush_all(spared);
    }

    pub fn enter_barrier(&self) {
        // ORDERING: Release pairs with `has_passed`, which must not see an earlier barrier's state.
        self.barrier.store(self.barrier.load(Ordering::Relaxed) + 1, Ordering::Release);
    }

    /// Whether every thread has entered the barrier of that number, as far as this node knows.
    fn has_passed(&self, number: u64) -> bool {
        let entered = self.barrier.load(Ordering::Acquire);
        entered > number || entered == number && barrier::is_released((number - 1) as u32 % 2)
    }

    /// Sends what others have asked to have after this barrier, before this thread goes off to compute.
    pub fn keep_promises(&self) {
        let mut inbox = super::lock(&self.inbox);
        let number = self.barrier.load(Ordering::Relaxed);
        if inbox.last_promise.is_none_or(|last| last + PROMISES_RECUR_WITHIN < number) {
            return;
        }
        inbox.keep_promises(self);
        drop(inbox);
        // A request that took another way than the barrier's messages may be waiting inside MPI, which
        // takes it from the network on one call and reports it on the next.
        while self.poll() || self.poll() {}
        self.wait_until(|outbox| outbox.requests.serving == 0);
    }

    /// Whether an operation is under way besides the wait for the next packet.
    pub fn is_transferring(&self) -> bool {
        self.outbox().requests.len() > 1
    }

    pub fn counters(&self) -> Counters {
        self.outbox().requests.counters
    }

    /// Collective: completes everything under way. Nothing may be sent or served afterwards.
    pub fn close(&self) {
        let transfer = self.new_transfer();
        self.outbox().requests.add(self.world.start_barrier(), Purpose::Part(transfer, None));
        self.finish(transfer);
        self.outbox().requests.close();
    }

    /// Has every other rank flush its output, or as many as can by `deadline`.
    pub fn announce_ending(&self, status: u8, deadline: Instant) {
        let others = (0..self.world.size()).filter(|&rank| rank != self.world.rank());
        for rank in others.take_while(|_| Instant::now() < deadline) {
            let mut outbox = self.outbox();
            outbox.write(rank, 1)[0] = wire::record(wire::ENDING, status.into());
            outbox.ask(rank);
        }
        while !self.outbox().is_answered() && Instant::now() < deadline {
            // A handler that ends the job cannot poll, but its messages must still leave.
            self.outbox().requests.advance();
            self.poll();
            wait::give_way();
        }
    }
}
