//! Cursors: an inner loop remembers which block it was in, so that a short one, such as a sparse
//! matrix's row, starts with a comparison and not with divisions.

use std::cell::RefCell;
use std::collections::BTreeMap;

use upcc_syntax::StmtId;

use super::Runs;
use crate::lower::Lowerer;
use crate::lower::spelling::PHASELESS;
use crate::opt::{Base, Reach, Shape, Stream};

/// With fewer iterations to a block, the next loop would seldom start in the same one.
const LEAST_ITERATIONS: i64 = 64;

/// The variables that a loop holds for those directly inside it.
pub struct Cursors {
    pub host: StmtId,
    pub declarations: RefCell<String>,
}

impl Lowerer<'_> {
    /// Keeps the run in the blocks of those streams that can have a cursor, and notes their places.
    pub(super) fn follow_cursors(&mut self, runs: &mut Runs) {
        let plan = runs.plan;
        let is_wanted = plan.may_be_short && plan.shape == Shape::Straight;
        let Some(cursors) = self.loops.outer_cursors.clone().filter(|_| is_wanted) else { return };
        // Streams at the same position change block together.
        let mut groups = BTreeMap::<(String, i64), Vec<(usize, &Stream)>>::new();
        for (at, stream) in plan.streams.iter().enumerate() {
            let has_fixed_base = || match stream.first.base {
                Base::Object(_) => true,
                Base::Invariant(base) => self.analysis.is_invariant_in(cursors.host, base),
                Base::Counter(_) => false,
            };
            let is_slow = |slope: i64| slope.abs() <= stream.block / LEAST_ITERATIONS;
            if matches!(&stream.reach, Reach::Block(step) if step.constant().is_some_and(is_slow))
                && has_fixed_base()
            {
                groups.entry((self.stream_position(stream), stream.block)).or_default().push((at, stream));
            }
        }
        for ((position, block), streams) in groups {
            let start = self.temporary("block");
            let mut declarations = format!("long {start} = upcr_no_block(); ");
            runs.line(format!("if (upcr_enters_block(&{start}, {position}, {block})) {{"));
            for &(at, stream) in &streams {
                let (origin, size) = (self.temporary("origin"), self.element_size(stream.ty));
                declarations += &format!("{PHASELESS} {origin} = 0; ");
                let place = self.stream_place(stream, "0");
                runs.line(format!("{origin} = upcr_add_indefinite({place}, -({position}), {size});"));
                runs.places.insert(at, format!("upcr_add_indefinite({origin}, {position}, {size})"));
            }
            runs.line("}".to_owned());
            for (_, stream) in streams {
                let (run, slope) = (runs.name("run"), self.polynomial(&stream.slope));
                runs.line_once(format!(
                    "upcr_stay_from_phase(&{run}, {position} - {start}, {slope}, {}, {block});",
                    stream.width
                ));
            }
            *cursors.declarations.borrow_mut() += &declarations;
        }
    }
}
