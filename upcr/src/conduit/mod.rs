//! How threads start and how bytes move between nodes. A build of the runtime has one conduit.
//!
//! Code above the conduit calls `transfer` and `message`, which come here only for a thread whose
//! segment is not mapped in this process.

use crate::job::Program;
use crate::layout::Layout;
use crate::message::{HandlerId, Urgency};
use crate::topology::Topology;
use crate::{Ref, machine};
use std::ffi::c_int;
use std::ptr;

#[cfg(feature = "mpi")]
mod mpi;
#[cfg(not(feature = "mpi"))]
mod shared_memory;
#[cfg(not(feature = "mpi"))]
mod supervisor;

#[cfg(feature = "mpi")]
pub type Active = mpi::Mpi;
#[cfg(feature = "mpi")]
pub use mpi::abi::{upcr_remote_close as close_windows, upcr_remote_open as open_window};
#[cfg(not(feature = "mpi"))]
pub type Active = shared_memory::SharedMemory;

/// Where a newly started process finds itself.
pub struct Placement {
    /// The thread that this process is; 0 under `-pthreads`.
    pub thread: u32,
    /// The same on every thread.
    pub layout: Layout,
    pub topology: Topology,
    /// For each thread of this node, where offset 0 of its segment would be; null for the others.
    /// Offsets `layout.start()..layout.end()` are mapped, and read as zeroes.
    pub origins: Vec<*mut u8>,
    /// Whether this machine runs more threads than it has processors.
    pub crowded: bool,
}

/// A non-blocking transfer: C's `upc_handle_t`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer(pub u64);

impl Transfer {
    pub const COMPLETE: Transfer = Transfer(0);
}

/// Any method may be called from any pthread of the process.
///
/// Transfers and messages keep program order with this thread's earlier relaxed accesses to the same
/// bytes. Messages from one process to one thread are handled in the order in which they were sent.
pub trait Conduit: Sync + Sized {
    /// Starts or joins the job and maps this node's segments. It returns once in each process.
    fn start(program: &Program) -> Result<(Self, Placement), String>;

    /// Starts answering other nodes. From now on `job()` works, and with it `message::dispatch`.
    fn serve(&'static self) {}

    /// # Safety
    /// `to` is writable for `size` bytes.
    unsafe fn get(&self, to: *mut u8, from: Ref, size: usize);

    /// On return `from` may be reused; the bytes have arrived by the end of the next `fence`.
    ///
    /// # Safety
    /// `from` is readable for `size` bytes.
    unsafe fn put(&self, to: Ref, from: *const u8, size: usize);

    /// # Safety
    /// `to` is writable for `size` bytes until the transfer is done.
    unsafe fn start_get(&self, to: *mut u8, from: Ref, size: usize) -> Transfer;

    /// The transfer is done once the bytes have arrived.
    ///
    /// # Safety
    /// `from` is readable for `size` bytes until the transfer is done.
    unsafe fn start_put(&self, to: Ref, from: *const u8, size: usize) -> Transfer;

    /// Sends bytes that thread `to`, on any node, asks for with `start_receive`. The sends and receives
    /// between two threads pair up in order, and agree in size. Only jobs of several nodes use them.
    ///
    /// # Safety
    /// `from` is readable for `size` bytes until the transfer is done.
    unsafe fn start_send(&self, to: u32, from: *const u8, size: usize) -> Transfer;

    /// # Safety
    /// `to` is writable for `size` bytes until the transfer is done.
    unsafe fn start_receive(&self, from: u32, to: *mut u8, size: usize) -> Transfer;

    /// Makes progress and says whether `transfer` is done. Once it is, the handle is spent.
    fn is_done(&self, transfer: Transfer) -> bool;

    /// Has `to` run `message::dispatch` on `request` followed by `payload`, and waits for the reply.
    fn call(&self, to: u32, handler: HandlerId, request: &[u8], payload: &[u8], reply: &mut [u8]);

    /// As `call`, but one way. A message, here as there, has at most 60 KB.
    /// Handlers may send, with `Urgency::Signal`, which never blocks.
    fn send(&self, to: u32, handler: HandlerId, request: &[u8], payload: &[u8], urgency: Urgency);

    /// Orders any held-back writes to these bytes before later messages, and forgets cached copies of them.
    fn settle(&self, _at: Ref, _size: usize) {}

    /// Must precede an atomic update that the caller makes in place.
    fn before_atomic(&self) {}

    /// Completes this thread's puts and its messages other than signals.
    fn complete_writes(&self) {}

    /// Forgets all cached reads.
    fn forget_reads(&self) {}

    /// Completes this thread's writes and forgets its reads, as it arrives at a barrier.
    fn enter_barrier(&self) {}

    /// May ask for data to be read as the barrier completes. The thread's writes are complete, and it makes
    /// no access until it leaves. It is about to send `messaged` a signal, with which requests can travel.
    fn read_beyond_barrier(&self, _messaged: impl FnOnce() -> Option<u32>) {}

    /// Forgets all reads made before the barrier completed.
    fn leave_barrier(&self) {}

    /// Handles messages that have arrived, and says whether there were any. Every wait calls it.
    fn progress(&self) -> bool {
        false
    }

    /// The caller is about to sleep until a handler or a neighbour wakes it, and will make no progress.
    fn before_sleep(&self) {}

    /// Leaves the job in good order. Every thread has passed the last barrier.
    fn finish(&self) {}

    /// Ends every thread now, with `status` as the job's. The caller has flushed its own output.
    fn end_job(&self, status: i32) -> !;
}

/// Maps a node's segments side by side, without committing memory, and returns the origin of the first.
fn reserve(layout: Layout, threads: u32, flags: c_int, file: c_int) -> Option<*mut u8> {
    let size = u64::from(threads) << layout.offset_bits;
    if size > machine::address_space() {
        return None;
    }
    let flags = flags | libc::MAP_NORESERVE;
    // SAFETY: the calls touch only the new mapping.
    unsafe {
        let base =
            libc::mmap(ptr::null_mut(), size as usize, libc::PROT_READ | libc::PROT_WRITE, flags, file, 0);
        if base == libc::MAP_FAILED {
            return None;
        }
        // A core dump would commit every page.
        libc::madvise(base, size as usize, libc::MADV_DONTDUMP);
        // Null pointers-to-shared lead here.
        libc::mprotect(base, layout.start() as usize, libc::PROT_NONE);
        Some(base.cast())
    }
}

/// Only a corrupt pointer leads here.
#[cold]
fn no_such_thread(thread: u32) -> ! {
    crate::Thread::current().fatal("invalid pointer-to-shared", format_args!("there is no thread {thread}"))
}
