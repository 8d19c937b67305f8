//! What is fixed when the job starts.

use crate::conduit::{Active, Placement};
use crate::control::Control;
use crate::layout::Layout;
use crate::machine;
use crate::runs::{Divisor, Geometry};
use crate::topology::Topology;
use std::process;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// What the program's object files and its command line ask for.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// THREADS, if the files, the user or the link line chose it. Under MPI the launcher does.
    pub threads: Option<u32>,
    pub largest_block: u64,
    pub wide: bool,
    pub pthreads: bool,
}

pub struct Job {
    pub conduit: Active,
    pub threads: u32,
    pub layout: Layout,
    pub topology: Topology,
    pub geometry: Geometry,
    /// The node that this process is on.
    pub node: u32,
    /// Whether UPC threads are pthreads of one process.
    pub pthreads: bool,
    /// Whether this machine runs more threads than it has processors, so that spinning only delays them.
    pub crowded: bool,
    /// Whether pointers-to-shared have 128 bits.
    pub wide: bool,
    origins: Vec<*mut u8>,
    node_control: &'static Control,
    process: u32,
    under_valgrind: bool,
    sealed: AtomicBool,
}

// SAFETY: the pointers in `origins` and `geometry` are never changed, and what they lead to is shared by design.
unsafe impl Send for Job {}
// SAFETY: as for `Send`.
unsafe impl Sync for Job {}

static JOB: OnceLock<Job> = OnceLock::new();

#[inline]
pub fn job() -> &'static Job {
    Job::started().expect("the UPC runtime was called before it had started")
}

impl Job {
    #[inline]
    pub fn started() -> Option<&'static Job> {
        JOB.get()
    }

    pub fn install(conduit: Active, placement: Placement, program: &Program) -> &'static Job {
        let Placement { thread, layout, topology, origins, crowded } = placement;
        let leader = topology.leader(topology.node_of(thread));
        let is_one_node = topology.nodes() == 1;
        JOB.get_or_init(|| Job {
            geometry: Geometry {
                base: if is_one_node { origins[0] } else { std::ptr::null_mut() },
                segment_stride: if is_one_node { layout.stride() as i64 } else { 1 << layout.offset_bits },
                offset_bits: layout.offset_bits,
                threads: Divisor::new(topology.threads().into()),
                maps: Default::default(),
            },
            // SAFETY: a `Placement` maps all of this node's segments.
            node_control: unsafe { Control::in_segment(origins[leader as usize], layout) },
            process: process::id(),
            under_valgrind: machine::is_valgrind(),
            sealed: AtomicBool::new(false),
            wide: program.wide,
            conduit,
            threads: topology.threads(),
            node: topology.node_of(thread),
            pthreads: program.pthreads,
            layout,
            topology,
            crowded,
            origins,
        })
    }

    /// The threads on this node, in ascending order.
    pub fn neighbours(&self) -> &[u32] {
        self.topology.members(self.node)
    }

    /// The node leader's control area, which holds what the node shares.
    #[inline]
    pub fn node_control(&self) -> &'static Control {
        self.node_control
    }

    /// Whether this process is the whole job, so that the segments are its private memory.
    pub fn is_one_process(&self) -> bool {
        !cfg!(feature = "mpi") && (self.pthreads || self.threads == 1)
    }

    /// False in a child that the program itself forked.
    pub fn owns_this_process(&self) -> bool {
        self.process == process::id()
    }

    /// Whether `address` is where a null pointer-to-shared, or a small offset from one, leads.
    pub fn is_near_null(&self, address: *mut u8) -> bool {
        let origin = self.origin(0);
        !origin.is_null() && (address.addr().wrapping_sub(origin.addr()) as u64) < self.layout.start()
    }

    /// Hides the segments from valgrind's leak check, as the process ends.
    pub fn seal_segments(&self) {
        if !self.under_valgrind {
            return;
        }
        self.sealed.store(true, SeqCst);
        let (first, size) =
            (self.origin(self.neighbours()[0]), self.neighbours().len() << self.layout.offset_bits);
        // SAFETY: a node's segments lie side by side, and a thread that faults there now is held.
        unsafe { libc::mprotect(first.cast(), size, libc::PROT_NONE) };
    }

    pub fn is_sealed(&self) -> bool {
        self.sealed.load(SeqCst)
    }

    pub(crate) fn origins(&self) -> &[*mut u8] {
        &self.origins
    }

    /// Where offset 0 of `thread`'s segment would be, or null if it is not mapped here.
    #[inline]
    pub(crate) fn origin(&self, thread: u32) -> *mut u8 {
        self.origins.get(thread as usize).copied().unwrap_or_default()
    }
}
