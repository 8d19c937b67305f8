//! Writes several iterations of a nest side by side. The text of each phase stands once, in a loop over the lanes.

use std::rc::Rc;

use upcc_syntax::StmtId;

use super::{Route, Runs};
use crate::lower::Lowerer;
use crate::lower::streams::product;
use crate::opt::{Kept, LANES, Lanes, Reach};

/// What goes around the work of one lane.
#[derive(Clone)]
pub struct Lane {
    /// The variable that counts the lanes.
    number: String,
    /// It sets the counters, and gives the variables their lane's values.
    opening: String,
    closing: String,
}

impl Lane {
    pub fn around(&self, work: &str) -> String {
        let Lane { number, opening, closing } = self;
        format!(
            "\n#pragma GCC unroll {LANES}\nfor ({number} = 0; {number} < {LANES}; {number}++) {{ {opening}{work} {closing}}}"
        )
    }
}

impl Lowerer<'_> {
    /// The loop that takes a run's iterations `LANES` at a time. It leaves the rest to the plain loop.
    pub(super) fn in_lanes(&mut self, runs: &mut Runs, routes: &[Route], lanes: &Lanes) {
        let [run, k, number] = ["run", "k", "lane"].map(|purpose| runs.name(purpose));
        let iteration = format!("({k} + {number})");
        let (mut loads, mut stores, mut changes) = (String::new(), String::new(), String::new());
        let are_apart = self.and_apart(&lanes.doubts);
        runs.line(format!(
            "if ({run}.count >= {LANES}{are_apart}) for (; {k} + {LANES} <= {run}.count; {k} += {LANES}) {{"
        ));
        runs.line(format!("long {number};"));
        for &Kept { variable, is_local, changes_in_loop } in &lanes.kept {
            let (name, ty) = (self.program.name_of(variable), self.program.symbols[variable].ty);
            let all = runs.name(&format!("{name}_lanes"));
            // A type may be aligned beyond its size, and then has no arrays.
            runs.line(format!("struct {{ {}; }} {all}[{LANES}];", self.declare_value(ty, "value")));
            let target = if is_local { self.declare_value(ty, name) } else { name.to_owned() };
            loads += &format!("{target} = {all}[{number}].value; (void){name}; ");
            let store = format!("{all}[{number}].value = {name}; ");
            changes += if changes_in_loop { &store } else { "" };
            stores += &store;
        }
        let counters = self.counters_at(runs, &iteration);
        let lane = |opening: &str, closing: &str| Lane {
            number: number.clone(),
            opening: format!("{counters}{opening}"),
            closing: closing.to_owned(),
        };
        let phases = self.with_routes(
            runs,
            routes,
            |_| iteration.clone(),
            |this, runs| {
                (this.loops.in_fallback, this.loops.in_forall) =
                    (true, this.loops.in_forall || runs.of.head.affinity.is_some());
                let before = lane("", &stores).around(&this.statements(&lanes.before));
                let after = lane(&loads, "").around(&this.statements(&lanes.after));
                this.loops.lane = Some(Rc::new(lane(&loads, &changes)));
                [before, this.on_its_line(lanes.inner), after]
            },
        );
        runs.lines.extend([phases.concat() + ";", "}".to_owned()]);
        let counters = self.counters_at(runs, &k);
        runs.lines.extend((!counters.is_empty()).then_some(counters));
    }

    fn statements(&mut self, items: &[StmtId]) -> String {
        items.iter().map(|&item| self.on_its_line(item) + &self.mark_idle(item)).collect()
    }

    /// Statements that set the counters for an iteration of the run, unless it spans blocks and so needs none.
    fn counters_at(&mut self, runs: &Runs, iteration: &str) -> String {
        let stride = if runs.plan.is_cyclic() { runs.name("stride") } else { "1".to_owned() };
        let passed = format!("({}->first + {})", runs.name("found"), product(iteration, &stride));
        let counters = runs.plan.counters.iter().filter(|_| !runs.plan.spans_blocks());
        counters
            .map(|counter| self.advanced(counter, &self.first_of(runs, counter), &passed) + "; ")
            .collect()
    }

    /// In an inner loop that lanes share, has each lane do the set-up from line `from` on, and keep its own pointers.
    pub(super) fn set_up_each_lane(&mut self, runs: &mut Runs, from: usize, routes: &[Route]) {
        let Some(outer) = self.loops.lane.clone() else { return };
        let (mut work, mut lane) = (runs.lines.split_off(from).join(" "), Lane::clone(&outer));
        let mut keep = |name: &str, all: String, one: String| {
            runs.lines.push(all + ";");
            work += &format!(" {name}_lanes[{}] = {name};", lane.number);
            lane.opening += &format!("{one} = {name}_lanes[{}]; (void){name}; ", lane.number);
        };
        for (stream, name, stride) in routes {
            let all = self.declare_pointer(stream.ty, &format!("{name}_lanes[{LANES}]"));
            keep(name, all, self.declare_pointer(stream.ty, name));
            if matches!(stream.reach, Reach::Undecided(_)) {
                keep(stride, format!("long {stride}_lanes[{LANES}]"), format!("const long {stride}"));
            }
        }
        runs.line(outer.around(&work) + ";");
        self.loops.lane = Some(Rc::new(lane));
    }
}
