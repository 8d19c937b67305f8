//! The thread that serves other ranks while the UPC thread computes, and makes held data expire.
//!
//! MPI offers nothing to sleep on, so it naps between polls. It often shares a processor with the
//! UPC thread, so it naps longer the less it finds, and does not yield to it: that would cost a whole
//! time slice, where waking from a nap takes the processor back at once.

use super::Cluster;
use crate::{job, wait};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, mem, ptr};

const SHORTEST_NAP: Duration = Duration::from_micros(20);
/// A wake-up costs the UPC thread some 5 µs, which this makes half a percent.
const LONGEST_NAP: Duration = Duration::from_millis(1);
/// The longest nap while a transfer is under way, or while the UPC thread sleeps in a wait.
const WATCHFUL_NAP: Duration = Duration::from_micros(80);
/// On one node there is nothing to serve but the end of the job.
const ONE_NODE_NAP: Duration = Duration::from_millis(20);
/// After serving a request it polls for this long, since another often follows a round trip later.
const LINGER: Duration = Duration::from_micros(40);
/// The same while the UPC thread sleeps, and has left a processor with nothing else to do.
const LINGER_IN_ITS_PLACE: Duration = Duration::from_micros(500);
/// A poll that takes this long has moved data, though MPI reports nothing until all has arrived.
const FRUITFUL_POLL: Duration = Duration::from_micros(8);
/// A write is held back for no longer than about this.
const HOLD: Duration = Duration::from_millis(1);
/// A thread that polled this recently is taken to be in the middle of an exchange.
const MID_EXCHANGE: Duration = Duration::from_micros(40);

pub struct Signals {
    started: Instant,
    /// When the program's own threads last polled, in nanoseconds from `started`. 0 if they have handed over.
    last_poll: AtomicU64,
    /// Set whenever the program's own threads poll.
    attended: AtomicBool,
    asleep: AtomicBool,
    /// The progress thread has left it to the next poll to make held data expire.
    expiry_due: AtomicBool,
    stop: AtomicBool,
}

impl Signals {
    pub fn new() -> Signals {
        let [attended, asleep, expiry_due, stop] = Default::default();
        Signals { started: Instant::now(), last_poll: AtomicU64::new(0), attended, asleep, expiry_due, stop }
    }

    #[inline]
    pub fn note_poll(&self) {
        self.attended.store(true, Relaxed);
        self.last_poll.store(self.started.elapsed().as_nanos() as u64, Relaxed);
    }

    /// The caller leaves its transfers to the progress thread, however recently it polled.
    pub fn hand_over(&self) {
        self.last_poll.store(0, Relaxed);
    }

    fn is_mid_exchange(&self) -> bool {
        self.started.elapsed() < Duration::from_nanos(self.last_poll.load(Relaxed)) + MID_EXCHANGE
    }

    #[inline]
    pub fn take_expiry(&self) -> bool {
        self.expiry_due.load(Relaxed) && self.expiry_due.swap(false, Relaxed)
    }

    pub fn note_sleep(&self) {
        self.attended.store(false, Relaxed);
        self.asleep.store(true, Relaxed);
    }

    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }
}

pub fn spawn(cluster: &'static Cluster) -> io::Result<JoinHandle<()>> {
    // SAFETY: the sets are plain data, filled before they are read.
    unsafe {
        // The new thread inherits this mask, which leaves the program's signals to its own threads.
        let (mut all, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut all);
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT] {
            libc::sigdelset(&mut all, fault);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let thread = thread::Builder::new().name("upc-progress".into()).spawn(|| run(cluster));
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        thread
    }
}

fn run(cluster: &Cluster) {
    // SAFETY: it only stops the kernel from lengthening this thread's naps, by default by 50 µs.
    unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, 1000) };
    ask_for_short_slices();
    let signals = &cluster.signals;
    let (mut nap, mut last_expiry) = (LONGEST_NAP, Instant::now());
    while !signals.stop.load(Relaxed) {
        let attended = signals.attended.swap(false, Relaxed);
        if attended {
            signals.asleep.store(false, Relaxed);
        }
        if cluster.network.is_being_polled() || signals.is_mid_exchange() {
            // This thread has probably interrupted the poller. It would wait for its locks, and then linger
            // on its processor for requests that the poller has yet to provoke.
            signals.expiry_due.store(true, Relaxed);
            nap = (2 * nap).min(LONGEST_NAP);
            thread::park_timeout(nap);
            continue;
        }
        let served = serve_while_asked(cluster);
        let now = Instant::now();
        if now - last_expiry >= HOLD {
            cluster.expire(now);
            last_expiry = now;
        }
        let longest = if !attended && cluster.network.is_transferring() {
            WATCHFUL_NAP
        } else if cluster.is_one_node {
            ONE_NODE_NAP
        } else if signals.asleep.load(Relaxed) {
            WATCHFUL_NAP
        } else {
            LONGEST_NAP
        };
        nap = if served && !attended { SHORTEST_NAP } else { (2 * nap).min(longest) };
        thread::park_timeout(nap);
    }
}

/// Polls until the requests stop or the UPC thread takes over, and says whether there were any.
fn serve_while_asked(cluster: &Cluster) -> bool {
    let (network, signals) = (&cluster.network, &cluster.signals);
    let start = Instant::now();
    // The first poll of a cold thread is slow, and only takes a packet in; the second reports it.
    if !(network.poll() || network.poll() || network.is_transferring()) {
        return false;
    }
    let linger = if signals.asleep.load(Relaxed) && !job().crowded { LINGER_IN_ITS_PLACE } else { LINGER };
    let (mut last_served, mut now) = (start, start);
    while now - last_served < linger && now - start < HOLD && !signals.attended.load(Relaxed) {
        let (before, served) = (now, network.poll());
        now = Instant::now();
        if served || now - before > FRUITFUL_POLL {
            last_served = now;
        } else if now - last_served > LINGER {
            // The rank that is to ask next may be waiting for this very processor.
            wait::give_way();
            now = Instant::now();
        }
    }
    true
}

/// Since Linux 6.12, a thread that wakes is sure to take the processor only from one with longer slices.
/// Older kernels ignore the request.
fn ask_for_short_slices() {
    const SHORTEST_SLICE_NANOS: u64 = 100_000;
    // SAFETY: zeroes are a valid `sched_attr`, the calls are told its size, and they affect only this thread.
    unsafe {
        let mut attributes: libc::sched_attr = mem::zeroed();
        if libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size_of_val(&attributes), 0) == 0 {
            attributes.sched_runtime = SHORTEST_SLICE_NANOS;
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        }
    }
}
