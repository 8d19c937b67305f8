//! The lines that tell a thread's own iterations from the others'.

use super::Runs;
use crate::lower::Lowerer;
use crate::opt::{Base, Owner, Ownership, Shape};

/// An affinity at the start of a run, as C expressions.
pub struct Affinity {
    pub position: String,
    pub slope: String,
    pub block: String,
    /// A test that the next iteration is to be made, whatever the others say.
    pub takes_all: String,
}

impl Lowerer<'_> {
    pub(super) fn affinity(&mut self, runs: &mut Runs, ownership: &Ownership) -> Affinity {
        let [index, slope, block] =
            [&ownership.position, &ownership.slope, &ownership.block].map(|value| self.wrapping(value));
        let origin = match ownership.base {
            None | Some(Base::Object(_)) => String::new(),
            Some(base) => format!("upcr_position({}, {block}) + ", self.base(base)),
        };
        let mut affinity =
            Affinity { position: runs.name("position"), slope, block, takes_all: runs.nested() };
        runs.line(format!("const long {} = {origin}{index};", affinity.position));
        if ownership.needs_sign {
            self.decide_irregular(runs, ownership.owner, &mut affinity);
        }
        if runs.plan.skips_first() {
            self.skip_others(runs, &affinity);
        }
        affinity
    }

    /// Where the formula does not hold, has the program's own test decide on one iteration.
    fn decide_irregular(&mut self, runs: &mut Runs, owner: Owner, affinity: &mut Affinity) {
        let is_anothers = match owner {
            Owner::Affinity(expr) => format!("!{} && {}", runs.nested(), self.is_anothers(expr)),
            Owner::Test { condition, when_own, .. } => {
                format!("{}{}", if when_own { "!" } else { "" }, self.operand(condition))
            }
        };
        let is_irregular = format!("!upcr_is_regular({}, {})", affinity.position, affinity.block);
        let advance = self.advance(runs, "1");
        runs.lines.extend([
            format!("if ({is_irregular}) {{"),
            format!("if ({is_anothers}) {{ {advance}; continue; }}"),
            format!("{}.count = 1;", runs.name("run")),
            "}".to_owned(),
        ]);
        affinity.takes_all = format!("({} || {is_irregular})", affinity.takes_all);
    }

    fn skip_others(&mut self, runs: &mut Runs, Affinity { position, slope, block, takes_all }: &Affinity) {
        let [run, others] = ["run", "others"].map(|purpose| runs.name(purpose));
        runs.line(format!(
            "const long {others} = {takes_all} ? 0 : upcr_others(&{run}, {position}, {slope}, {block});"
        ));
        let advance = self.advance(runs, &others);
        runs.line(match runs.plan.shape {
            Shape::OneAtATime => format!("{advance}; if ({others} == {run}.count) continue;"),
            _ => format!("if ({others} > 0) {{ {advance}; continue; }}"),
        });
    }
}
