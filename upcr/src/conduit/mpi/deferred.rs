//! Logs of updates to segments that are mapped here, for a scatter (`upcr/irregular.h`).
//!
//! Only the UPC thread has any, and only until its loop ends.

use super::access::Cluster;
use super::update;
use crate::{Segment, Thread};
use std::cell::RefCell;
use std::slice;

const LOG_WORDS: usize = 2048;

#[derive(Default)]
struct Logs {
    /// Generated C writes the words behind Rust's back, so they are reached only through raw pointers.
    open: Vec<(Segment, Vec<u64>)>,
    spare: Vec<Vec<u64>>,
}

thread_local! {
    static LOGS: RefCell<Logs> = RefCell::default();
}

/// Applies what is logged for `home`, and gives generated C an empty log.
pub fn renew(cluster: &Cluster, home: Segment) {
    LOGS.with_borrow_mut(|Logs { open, spare }| {
        let known = open.iter().position(|(segment, _)| segment.thread() == home.thread());
        let index = known.inspect(|&index| apply(cluster, home, &open[index].1)).unwrap_or_else(|| {
            open.push((home, spare.pop().unwrap_or_else(|| vec![0; LOG_WORDS])));
            open.len() - 1
        });
        cluster.views[home.thread() as usize].open_log(open[index].1.as_mut_ptr(), LOG_WORDS);
    });
}

pub fn apply_all(cluster: &Cluster) {
    LOGS.with_borrow_mut(|Logs { open, spare }| {
        for (home, log) in open.drain(..) {
            apply(cluster, home, &log);
            cluster.views[home.thread() as usize].close_log();
            spare.push(log);
        }
    });
}

#[expect(clippy::ptr_arg, reason = "a slice would claim the words that generated C writes")]
fn apply(cluster: &Cluster, home: Segment, log: &Vec<u64>) {
    let view = &cluster.views[home.thread() as usize];
    // SAFETY: the view's cursor is in this log, and the words before it are complete.
    let entries =
        unsafe { slice::from_raw_parts(log.as_ptr(), view.logged().offset_from_unsigned(log.as_ptr())) };
    let me = Thread::current().number();
    cluster.network.alone_if_possible(|is_alone| _ = update::apply_leading(entries, home, me, is_alone));
}
