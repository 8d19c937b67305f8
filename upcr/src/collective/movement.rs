//! Broadcast, scatter, gather, gather-all and exchange (UPC 1.3 §7.4.2).
//!
//! # Safety
//! Each function needs `dst` and `src` to hold what the specification says, for blocks of `size` bytes,
//! and every thread to call it with the same arguments.

#![expect(clippy::missing_safety_doc, reason = "stated once, above")]

use super::step::{Route, Step};
use super::tree::Tree;
use super::{Call, Wait};
use crate::{Ref, job};
use std::ops::Range;
use std::ptr;

/// Small blocks travel in bundles along the tree once the root would otherwise send many messages.
fn worth_bundling(size: usize) -> bool {
    job().topology.nodes() > 4 && size <= 1024
}

pub unsafe fn broadcast(call: Call, dst: Ref, src: Ref, size: usize) {
    call.require_distributed("dst", dst);
    call.require_object("src", src);
    let tree = Tree::of(call.thread, src.thread);
    // A thread that passes data on has it only some time after entering.
    let relayed = job().topology.nodes() > 1;
    let mut step = Call { entry: if relayed { Wait::Partners } else { call.entry }, ..call }.step(size);
    // SAFETY: the caller's promise; each child takes what its parent passes down.
    unsafe {
        if let Some(parent) = tree.parent {
            step.take(call.own(dst), if parent == src.thread { src } else { dst.on(parent) }, 0, size);
            step.complete_messages();
            tree.pass_down(&mut step, call.own(dst), size);
        } else {
            tree.pass_down(&mut step, call.own(src), size);
            if dst.offset != src.offset {
                step.copy_meanwhile(call.own(dst), call.own(src), size);
            }
        }
    }
    step.finish();
}

pub unsafe fn scatter(call: Call, dst: Ref, src: Ref, size: usize) {
    call.require_distributed("dst", dst);
    call.require_object("src", src);
    // SAFETY: the caller's promise; the root gives each thread the block that it takes.
    unsafe {
        if worth_bundling(size) {
            return scatter_bundles(call, dst, src, size);
        }
        let all = size * job().threads as usize;
        let mut step = call.step(all);
        if call.me() == src.thread {
            step.offer(call.own(src), all);
            for thread in 0..job().threads {
                step.give(thread, thread as usize * size, size);
                step.limit_messages();
            }
            step.complete_messages();
        }
        step.take(call.own(dst), src, call.me() as usize * size, size);
        step.finish();
    }
}

pub unsafe fn gather(call: Call, dst: Ref, src: Ref, size: usize) {
    call.require_object("dst", dst);
    call.require_distributed("src", src);
    let mine = call.me() as usize * size;
    // SAFETY: the caller's promise; the root collects the block that each other thread delivers.
    unsafe {
        if worth_bundling(size) {
            return gather_bundles(call, dst, src, size);
        }
        let mut step = call.step(size);
        if call.me() == dst.thread {
            step.open();
            ptr::copy(call.own(src), call.own(dst).add(mine), size);
            for thread in (0..job().threads).filter(|&thread| thread != dst.thread) {
                step.collect(call.own(dst).add(thread as usize * size), thread, size);
                step.limit_messages();
            }
        } else {
            step.deliver(dst.plus(mine as u64), call.own(src), size);
        }
        step.finish();
    }
}

pub unsafe fn gather_all(call: Call, dst: Ref, src: Ref, size: usize) {
    call.require_distributed("dst", dst);
    call.require_distributed("src", src);
    // SAFETY: the caller's promise.
    unsafe {
        if worth_bundling(size) {
            gather_bundles(call, dst, src, size);
            broadcast(call, dst, dst, size * job().threads as usize);
        } else {
            all_to_all(call, dst, src, size, 0);
        }
    }
}

pub unsafe fn exchange(call: Call, dst: Ref, src: Ref, size: usize) {
    call.require_distributed("dst", dst);
    call.require_distributed("src", src);
    // SAFETY: the caller's promise.
    unsafe { all_to_all(call, dst, src, size, size) }
}

/// Every thread sends thread t the block at `t * stride` in its `src`.
#[inline]
unsafe fn all_to_all(call: Call, dst: Ref, src: Ref, size: usize, stride: usize) {
    let (me, threads) = (call.me(), job().threads);
    let offered = size + stride * (threads as usize - 1);
    let wrap = |thread| if thread < threads { thread } else { thread - threads };
    // A thread copies its own block while it would otherwise wait: for neighbours to arrive, or for messages.
    let first = u32::from(job().topology.nodes() > 1);
    let mut step = call.step(offered);
    // SAFETY: the caller's promise. At each distance every thread gives what another takes, so the
    // messages that `limit_messages` waits for need nothing from a greater distance.
    unsafe {
        step.offer(call.own(src), offered);
        for distance in first..first + threads {
            let (to, from) = (wrap(me + distance), wrap(me + threads - distance));
            step.give(to, to as usize * stride, size);
            step.take(call.own(dst).add(from as usize * size), src.on(from), me as usize * stride, size);
            step.limit_messages();
        }
    }
    step.finish();
}

/// The blocks of a subtree's threads, in order: in the program's array at the root, else in a buffer.
struct Bundle {
    tree: Tree,
    block: usize,
    bytes: *mut u8,
    _buffer: Vec<u8>,
}

impl Bundle {
    fn new(call: Call, array: Ref, block: usize) -> Bundle {
        let tree = Tree::of(call.thread, array.thread);
        let mut buffer = vec![0; tree.parent.map_or(0, |_| tree.span.len() * block)];
        let bytes = tree.parent.map_or(call.own(array), |_| buffer.as_mut_ptr());
        Bundle { tree, block, bytes, _buffer: buffer }
    }

    fn start(&self, thread: u32) -> usize {
        (thread - self.tree.span.start) as usize * self.block
    }

    fn size(&self, threads: &Range<u32>) -> usize {
        threads.len() * self.block
    }
}

unsafe fn scatter_bundles(call: Call, dst: Ref, src: Ref, size: usize) {
    let bundle = Bundle::new(call, src, size);
    let whole = bundle.size(&bundle.tree.span);
    let mut step = Step::begin(call.thread, Route::Messages);
    // SAFETY: the caller's promise; a child's span is its part of the bundle, which outlives the step.
    unsafe {
        if let Some(parent) = bundle.tree.parent {
            step.take(bundle.bytes, Ref::new(parent, 0), 0, whole);
            step.complete_messages();
        }
        step.offer(bundle.bytes, whole);
        for child in bundle.tree.children() {
            step.give(child.start, bundle.start(child.start), bundle.size(&child));
        }
        ptr::copy(bundle.bytes.add(bundle.start(call.me())), call.own(dst), size);
    }
    step.finish();
}

unsafe fn gather_bundles(call: Call, dst: Ref, src: Ref, size: usize) {
    let bundle = Bundle::new(call, dst, size);
    let mut step = Step::begin(call.thread, Route::Messages);
    // SAFETY: as for `scatter_bundles`.
    unsafe {
        ptr::copy(call.own(src), bundle.bytes.add(bundle.start(call.me())), size);
        for child in bundle.tree.children() {
            step.collect(bundle.bytes.add(bundle.start(child.start)), child.start, bundle.size(&child));
        }
        step.complete_messages();
        if let Some(parent) = bundle.tree.parent {
            step.deliver(Ref::new(parent, 0), bundle.bytes, bundle.size(&bundle.tree.span));
        }
    }
    step.finish();
}
