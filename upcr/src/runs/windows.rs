//! The pointers of a run in a job of several nodes: in place on this node, or else into a copy.

use super::finder::Finder;
use crate::conduit::open_window;
use crate::job;

/// `upcr_window_none`: the stream may not work on a copy.
const NO_WINDOW: i32 = -1;

impl Finder<'_> {
    /// Turns each pointer-to-shared into an address. It fails at the first that cannot be had.
    pub fn open_windows(&mut self) -> Option<()> {
        let (bits, found) = (self.geometry.offset_bits, &mut *self.found);
        for (pointer, layout) in self.pointers.iter_mut().zip(self.layouts) {
            let (thread, offset) = (pointer.at.addr() >> bits, pointer.at.addr() & ((1 << bits) - 1));
            // The pointer may be one that the loop never uses, and hold anything.
            let origin = job().origins().get(thread)?;
            if !origin.is_null() {
                pointer.at = origin.wrapping_add(offset);
                continue;
            }
            (found.direct != 0 && layout.window != NO_WINDOW && layout.size > 0).then_some(())?;
            let (width, mut bytes) =
                ((layout.width * layout.size) as u64, pointer.stride.wrapping_mul(layout.size));
            pointer.at =
                open_window(thread as u64, offset as u64, width, &mut bytes, &mut found.count, layout.window);
            (!pointer.at.is_null()).then_some(())?;
            pointer.stride = bytes / layout.size;
            found.windows += 1;
        }
        Some(())
    }
}
