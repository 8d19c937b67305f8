//! The lines that work out inline how long a run may be.

use super::Runs;
use crate::lower::Lowerer;
use crate::opt::{Piece, Reach, Relation, Side, Test};

impl Lowerer<'_> {
    pub(super) fn trips(&mut self, test: &Test) -> String {
        let closing = self.polynomial(&test.closing);
        let (low, high) = match (&test.low, &test.high) {
            (Side::Pointer(low, target), Side::Pointer(high, _)) => {
                let (block, size) = (self.program.types.block_size(*target), self.element_size(*target));
                (
                    "0".to_owned(),
                    format!(
                        "upcr_subtract({}, {}, {block}, {size})",
                        self.pointer(high, *target),
                        self.pointer(low, *target)
                    ),
                )
            }
            (Side::Integer(low), Side::Integer(high)) => (self.wrapping(low), self.wrapping(high)),
            _ => unreachable!("a test's sides are of one kind"),
        };
        match test.relation {
            Relation::Differs => format!("upcr_trips_until({low}, {high}, {closing})"),
            relation => format!(
                "upcr_trips{}({low}, {high}, {}, {closing})",
                if test.is_unsigned { "_unsigned" } else { "" },
                u8::from(relation == Relation::AtMost)
            ),
        }
    }

    pub(super) fn stay_in_pieces(&mut self, runs: &mut Runs, pieces: &[Piece]) {
        for piece in pieces {
            let [position, slope, period] =
                [&piece.position, &piece.slope, &piece.period].map(|value| self.wrapping(value));
            runs.line(match piece.needs_sign {
                true => {
                    format!("upcr_stay_in_quotient(&{}, {position}, {slope}, {period});", runs.name("run"))
                }
                false => {
                    format!("upcr_stay_in_block(&{}, {position}, {slope}, 1, {period});", runs.name("run"))
                }
            });
        }
    }

    pub(super) fn stay_in_blocks(&mut self, runs: &mut Runs) {
        self.follow_cursors(runs);
        for (at, stream) in runs.plan.streams.iter().enumerate() {
            let slope = match &stream.reach {
                _ if runs.places.contains_key(&at) => continue,
                // The passes together take every iteration.
                Reach::Block(_) if runs.plan.interleaving().is_some() => self.polynomial(&stream.slope),
                Reach::Block(step) => self.polynomial(step),
                Reach::Unlimited(_) | Reach::WholeRounds(_) if stream.may_straddle => "0".to_owned(),
                _ => continue,
            };
            runs.line_once(format!(
                "upcr_stay_in_block(&{}, {}, {slope}, {}, {});",
                runs.name("run"),
                self.stream_position(stream),
                stream.width,
                stream.block
            ));
        }
    }
}
