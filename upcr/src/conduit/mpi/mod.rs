//! The conduit for clusters. A UPC thread is an MPI rank, and the ranks of a node map each other's segments.
//!
//! `access` sends each operation through the read `cache` or past it, to the `network`, whose packets
//! the home's UPC thread serves while it waits and its `progress` thread while it computes.

pub mod abi;
mod access;
mod cache;
mod deferred;
mod library;
mod network;
mod one_sided;
mod placement;
mod progress;
mod region;
mod settings;
mod solitude;
mod update;
mod view;

use super::{Conduit, Placement, Transfer};
use crate::job::Program;
use crate::message::{HandlerId, Urgency};
use crate::{Ref, Thread, failure, program};
use access::Cluster;
use cache::Cache;
use library::Communicator;
use network::{Counters, Message, Network};
use one_sided::Window;
use progress::Signals;
use settings::Settings;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, ptr, slice};

/// How long the other ranks get to flush their output when one ends the job.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// How long MPI gets to end the job. A launcher takes a rank that gives up and exits for a crash, and
/// may then change the status.
const ABORT_SECONDS: u32 = 5;
/// A non-blocking transfer of this size is worth waking the progress thread for.
const SHORTEST_OVERLAPPED: usize = 64 << 10;

pub struct Mpi {
    cluster: &'static Cluster,
    is_one_node: bool,
    reports_messages: bool,
    progress_thread: OnceLock<thread::Thread>,
    progress_handle: Mutex<Option<JoinHandle<()>>>,
}

/// A panic ends the job, so nothing is left to meet a poisoned lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mpi {
    /// Collective. Only one rank's error says anything.
    fn join(world: Communicator, program: &Program) -> Result<(Mpi, Placement), String> {
        let settings = placement::agree(world, Settings::from_environment())?;
        if let Some(wanted) = program.threads.filter(|&wanted| wanted != world.size()) {
            let started = world.size();
            let cause = format!(
                "this program needs {wanted} threads, but MPI started {started}; use `upcrun -n {wanted}`"
            );
            return placement::agree(world, Err(cause));
        }
        // Splitting is collective, so ranks whose environments differ must still decide alike.
        let node_size =
            Some(world.least(settings.node_size.unwrap_or(u32::MAX))).filter(|&size| size < u32::MAX);
        let placement = placement::place(world, program, node_size)?;
        let (layout, is_one_node) = (placement.layout, placement.topology.nodes() == 1);
        let arena = if is_one_node { Ok(&mut [][..]) } else { arena(settings.cache_bytes as usize) };
        let arena = placement::agree(
            world,
            arena.map_err(|error| format!("no room for the read cache ({error}); lower UPC_CACHE_MB")),
        )?;

        let tries_one_sided = !is_one_node && world.least(settings.tries_one_sided.into()) == 1;
        let window = tries_one_sided.then(|| Window::over_segments(world, &placement)).flatten();

        let views = abi::publish_views(&placement.origins, layout.offset_bits);
        let network = &*Box::leak(Box::new(Network::new(world, window, views, settings.aggregates)));
        let cache =
            Mutex::new(Cache::new(network, views, layout.offset_bits, layout.start()..layout.end(), arena));
        let (signals, aggregates) = (Signals::new(), settings.aggregates);
        let conduit = Mpi {
            cluster: Box::leak(Box::new(Cluster { network, signals, is_one_node, views, cache, aggregates })),
            is_one_node,
            reports_messages: settings.reports_messages,
            progress_thread: OnceLock::new(),
            progress_handle: Mutex::new(None),
        };
        Ok((conduit, placement))
    }

    fn wake_progress_thread(&self) {
        self.cluster.signals.hand_over();
        if let Some(thread) = self.progress_thread.get() {
            thread.unpark();
        }
    }

    fn overlap(&self, transfer: Transfer, size: usize) -> Transfer {
        if size >= SHORTEST_OVERLAPPED {
            self.wake_progress_thread();
        }
        transfer
    }
}

/// MPICH's launcher drops whatever is still in a rank's pipes when it hears of an abort.
fn await_output_taken(deadline: Instant) {
    let is_unread = |descriptor| {
        let mut bytes: libc::c_int = 0;
        // SAFETY: the call writes one `int`.
        unsafe { libc::ioctl(descriptor, libc::FIONREAD, &raw mut bytes) == 0 && bytes > 0 }
    };
    while [libc::STDOUT_FILENO, libc::STDERR_FILENO].into_iter().any(is_unread) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Memory that is committed as it is used.
fn arena(size: usize) -> io::Result<&'static mut [u8]> {
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE);
    // SAFETY: the calls touch only the new mapping, which is never unmapped.
    unsafe {
        let memory = libc::mmap(ptr::null_mut(), size, access, flags, -1, 0);
        if memory == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        libc::madvise(memory, size, libc::MADV_HUGEPAGE);
        Ok(slice::from_raw_parts_mut(memory.cast(), size))
    }
}

impl Conduit for Mpi {
    fn start(program: &Program) -> Result<(Self, Placement), String> {
        // Open MPI would report crashes itself, without naming the thread or flushing its output.
        let world =
            failure::signals::keeping_handlers(|| library::start(program::link_options().uses_mpi != 0))?;
        Mpi::join(world, program).inspect_err(|cause| {
            if !cause.is_empty() {
                failure::report(format_args!("{cause}"));
            }
            // SAFETY: every rank has failed, before it started any operation.
            unsafe { library::finish() };
            failure::exit_now(1)
        })
    }

    fn serve(&'static self) {
        // The program's own blocking calls have no other way to let a neighbour run.
        if program::link_options().uses_mpi == 0 {
            library::stop_yielding();
        }
        let handle = progress::spawn(self.cluster)
            .unwrap_or_else(|error| Thread::current().fatal("cannot start a progress thread", error));
        self.progress_thread.get_or_init(|| handle.thread().clone());
        *lock(&self.progress_handle) = Some(handle);
    }

    unsafe fn get(&self, to: *mut u8, from: Ref, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.cluster.get(to, from, size as u64) }
    }

    unsafe fn put(&self, to: Ref, from: *const u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.cluster.put(to, from, size as u64) }
    }

    unsafe fn start_get(&self, to: *mut u8, from: Ref, size: usize) -> Transfer {
        // SAFETY: the caller's promise.
        self.overlap(unsafe { self.cluster.start_get(to, from, size as u64) }, size)
    }

    unsafe fn start_put(&self, to: Ref, from: *const u8, size: usize) -> Transfer {
        // SAFETY: the caller's promise.
        self.overlap(unsafe { self.cluster.start_put(to, from, size as u64) }, size)
    }

    unsafe fn start_send(&self, to: u32, from: *const u8, size: usize) -> Transfer {
        // SAFETY: the caller's promise.
        unsafe { self.cluster.network.start_send(to, from, size as u64) }
    }

    unsafe fn start_receive(&self, from: u32, to: *mut u8, size: usize) -> Transfer {
        // SAFETY: the caller's promise.
        unsafe { self.cluster.network.start_receive(from, to, size as u64) }
    }

    fn is_done(&self, transfer: Transfer) -> bool {
        self.cluster.is_done(transfer)
    }

    fn call(&self, to: u32, handler: HandlerId, request: &[u8], payload: &[u8], reply: &mut [u8]) {
        access::check_thread(to);
        self.cluster.network.call(to, Message { handler, request, payload }, reply);
    }

    #[inline]
    fn send(&self, to: u32, handler: HandlerId, request: &[u8], payload: &[u8], urgency: Urgency) {
        self.cluster.send(to, Message { handler, request, payload }, urgency);
    }

    #[inline]
    fn settle(&self, at: Ref, size: usize) {
        self.cluster.settle(at, size as u64);
    }

    #[inline]
    fn before_atomic(&self) {
        self.cluster.network.before_atomic();
    }

    #[inline]
    fn complete_writes(&self) {
        if !self.is_one_node {
            self.cluster.network.complete_writes();
        }
    }

    #[inline]
    fn forget_reads(&self) {
        if !self.is_one_node {
            self.cluster.cache().forget();
        }
    }

    #[inline]
    fn enter_barrier(&self) {
        if !self.is_one_node {
            self.cluster.network.complete_writes();
            self.cluster.network.enter_barrier();
            self.cluster.cache().forget();
        }
    }

    #[inline]
    fn read_beyond_barrier(&self, messaged: impl FnOnce() -> Option<u32>) {
        if !self.is_one_node && self.cluster.cache().await_barrier() {
            self.cluster.network.flush(messaged());
        }
    }

    #[inline]
    fn leave_barrier(&self) {
        if !self.is_one_node {
            self.cluster.network.keep_promises();
            self.cluster.cache().leave_barrier();
        }
    }

    #[inline]
    fn progress(&self) -> bool {
        !self.is_one_node && self.cluster.poll()
    }

    fn before_sleep(&self) {
        if !self.is_one_node {
            self.cluster.signals.note_sleep();
            self.wake_progress_thread();
        }
    }

    fn finish(&self) {
        // A launcher may kill this rank as soon as another exits with a non-zero status.
        failure::flush_all();
        self.cluster.signals.stop();
        self.wake_progress_thread();
        if let Some(handle) = lock(&self.progress_handle).take() {
            // A panic there has ended the job already.
            _ = handle.join();
        }
        if self.reports_messages {
            let Counters { messages, one_sided, bytes } = self.cluster.network.counters();
            let thread = Thread::current().number();
            failure::report(format_args!(
                "thread {thread}: {messages} messages, {one_sided} one-sided transfers, {bytes} bytes"
            ));
        }
        self.cluster.network.close();
        // SAFETY: the network is closed, and the progress thread gone.
        unsafe { library::finish() };
    }

    fn end_job(&self, status: i32) -> ! {
        // SAFETY: `alarm` has no conditions. It moves the deadline that `failure` set for the flush.
        unsafe { libc::alarm(ABORT_SECONDS) };
        self.cluster.network.announce_ending(status as u8, Instant::now() + LAST_WORDS);
        await_output_taken(Instant::now() + LAST_WORDS);
        library::abort(status);
        failure::await_end()
    }
}
