//! Finds threads that wait for one that has exited.
//!
//! The barrier at exit notices that only once every thread has come to a barrier. One that waits for a
//! lock, or in a collective without barriers, never does. So threads note what they wait for, though only
//! on paths that are slow already, and the first to fall asleep in the barrier at exit looks at the others
//! now and then. Each finding is certain, so a slow thread is never mistaken for a stranded one.

use crate::barrier::Site;
use crate::conduit::Conduit;
use crate::control::Control;
use crate::message::{self, Delivery, Handler};
use crate::wait::SharedMutex;
use crate::{Ref, Thread, barrier, failure, job, lock, transfer};
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// `--check` finds a deadlock in a second, and says more about it.
const BETWEEN_LOOKS: Duration = Duration::from_millis(if cfg!(feature = "tools") { 1500 } else { 300 });
/// Nothing wakes the watcher, so this is the most that it can delay the job's end.
const LONGEST_NAP: Duration = Duration::from_millis(10);

#[repr(C)]
pub struct State {
    doing: SharedMutex<Doing>,
    collectives: AtomicU64,
    /// In a node's leader, and in thread 0: whether somebody has offered to watch.
    node_has_watcher: AtomicBool,
    job_has_watcher: AtomicBool,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Doing {
    /// The lock that the thread waits for, or null.
    lock: Ref,
    /// How many collective calls it has begun. `Look` fills this in.
    collectives: u64,
    /// One more than its exit status, or zero while it runs.
    exit: u32,
    /// One more than the phase of the barrier in which it sleeps, or zero.
    barrier: u32,
    /// The end of that barrier's name, padded with zeroes.
    site: [u8; 256],
}

fn note(thread: Thread, change: impl FnOnce(&mut Doing)) {
    thread.control().stranded.doing.with(change);
}

#[inline]
pub fn note_collective(own: &Control) {
    let count = &own.stranded.collectives;
    count.store(count.load(Relaxed) + 1, Relaxed);
}

#[cold]
pub fn note_sleep_in_barrier(thread: Thread, phase: u32, site: Site) {
    let text = site.to_string();
    note(thread, |doing| {
        (doing.barrier, doing.site) = (phase + 1, Zeroable::zeroed());
        let tail = &text.as_bytes()[text.len().saturating_sub(doing.site.len())..];
        _ = (&mut doing.site[..]).write(tail);
    });
}

#[cold]
pub fn note_barrier_passed(thread: Thread) {
    note(thread, |doing| doing.barrier = 0);
}

pub fn while_queued(thread: Thread, lock: Ref, wait: impl FnOnce()) {
    note(thread, |doing| doing.lock = lock);
    wait();
    note(thread, |doing| doing.lock = Ref::NULL);
}

pub fn note_exit(thread: Thread, status: i32) {
    // An unlock may still be on its way.
    transfer::fence();
    note(thread, |doing| doing.exit = (status as u32 & 0xff) + 1);
}

/// The caller is about to sleep in the barrier at exit. If it is the first, it watches until that completes.
#[cold]
pub fn watch(phase: u32) {
    let job = job();
    if job.node_control().stranded.node_has_watcher.swap(true, Relaxed)
        || message::call::<Volunteer>(0, (), &[]) == 0
    {
        return;
    }
    let (mut exited, since, mut next_look) = (BTreeMap::new(), Instant::now(), BETWEEN_LOOKS);
    while !barrier::is_released(phase) {
        job.conduit.before_sleep();
        thread::sleep((since.elapsed() / 16).min(LONGEST_NAP));
        if since.elapsed() > next_look {
            look_at_all(phase, &mut exited);
            next_look = since.elapsed() + BETWEEN_LOOKS;
        }
    }
}

/// `exited` keeps the status and the number of collective calls of each thread that is known to have.
fn look_at_all(phase: u32, exited: &mut BTreeMap<u32, (i32, u64)>) {
    let look = |thread| (thread, message::call::<Look>(thread, (), &[]));
    let threads = (0..job().threads).take_while(|_| !barrier::is_released(phase));
    let mut running: Vec<_> = threads.filter(|thread| !exited.contains_key(thread)).map(look).collect();
    let gone = running.extract_if(.., |(_, doing)| doing.exit != 0);
    exited.extend(gone.map(|(thread, doing)| (thread, (doing.exit as i32 - 1, doing.collectives))));

    for (waiter, doing) in running {
        let is_at_barrier = doing.barrier == phase + 1;
        let missed = |(_, (_, calls)): &(&u32, &(i32, u64))| is_at_barrier || *calls < doing.collectives;
        if let Some((&gone, &(status, _))) =
            exited.iter().filter(missed).max_by_key(|(_, (status, _))| status)
        {
            let site = String::from_utf8_lossy(&doing.site);
            match is_at_barrier {
                true => report(gone, status, waiter, format_args!("at {}", site.trim_end_matches('\0'))),
                false => report(gone, status, waiter, "in a collective call"),
            }
        }
        // The waiter may have had its turn since the look above, and before the holder exited.
        if !doing.lock.is_null()
            && let Some((&gone, &(status, _))) =
                lock::holder(doing.lock).and_then(|it| exited.get_key_value(&it))
            && look(waiter).1.lock == doing.lock
        {
            report(gone, status, waiter, "for a lock that it holds");
        }
    }
}

pub fn report(gone: u32, status: i32, waiter: u32, place: impl Display) -> ! {
    let message =
        format_args!("thread {gone} exited with status {status} while thread {waiter} waits {place}");
    failure::fail(status.max(1), message)
}

/// Replies 1 to the first who asks.
pub(crate) struct Volunteer;

impl Handler for Volunteer {
    type Request = ();
    type Reply = u8;

    fn handle(at: Delivery, (): (), _: &[u8]) -> u8 {
        (!at.home.control().stranded.job_has_watcher.swap(true, Relaxed)).into()
    }
}

pub(crate) struct Look;

impl Handler for Look {
    type Request = ();
    type Reply = Doing;

    fn handle(at: Delivery, (): (), _: &[u8]) -> Doing {
        let state = &at.home.control().stranded;
        state.doing.with(|doing| Doing { collectives: state.collectives.load(Relaxed), ..*doing })
    }
}
