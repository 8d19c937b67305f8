//! A case: a few arrays, and a few steps between barriers. Each step has one reason to be race-free.

use crate::atomic::{COMMUTING, has_atomics};
use crate::counter::Range;
use crate::data::{RECORD, View, ViewKind};
use crate::loops::Sharing;
use crate::scope::{Generator, Scope, Size, Term, Writes};
use crate::statement::with_results;
use crate::text::{block, either, model};

impl Generator {
    /// The text of the case, which ends with the function `case_SEED`.
    pub fn case(&mut self) -> String {
        let views = (0..self.rng.u32(2..=3)).map(|_| self.declare_array()).collect();
        let scope = Scope { views, ..Scope::default() };
        let steps = if self.chance(12) {
            // What one trip wrote, the next must see.
            self.write_loop(&scope, Sharing::Lockstep, |generator, scope| {
                [generator.two_steps(scope), vec![generator.barrier()]].concat()
            })
        } else {
            self.two_steps(&scope)
        };
        let barrier = || vec![either("upc_barrier;", "barrier();")];
        let mut lines: Vec<_> = self.arrays.iter().flat_map(|array| array.open()).collect();
        lines.extend(barrier());
        if !self.setup.is_empty() {
            lines.extend([block("if (MYTHREAD == 0)", self.setup.clone()), barrier()].concat());
        }
        lines.extend([steps, barrier()].concat());
        lines.extend(self.arrays.iter().flat_map(|array| array.close()));
        let function = block(&format!("static void case_{}(void)", self.seed), with_results(lines));
        [self.file_scope.clone(), function].concat().join("\n")
    }

    fn two_steps(&mut self, scope: &Scope) -> Vec<String> {
        [self.step_of_case(scope), vec![self.barrier()], self.step_of_case(scope)].concat()
    }

    fn barrier(&mut self) -> String {
        let spelling =
            self.pick(&["upc_barrier;", "upc_barrier;", "upc_barrier 3;", "upc_notify; upc_wait;"]);
        // Without the barrier the model still changes threads here, so the values stay sane.
        if self.keeps_synchronisation() { either(spelling, "barrier();") } else { model("pass_on();") }
    }

    fn step_of_case(&mut self, outer: &Scope) -> Vec<String> {
        let mut scope = Scope { single_valued: false, ..outer.clone() };
        let target =
            self.rng.usize(..self.arrays.iter().take_while(|array| !array.extents.is_empty()).count());
        let target_view = scope.views[target].clone();
        let has_segments = self.arrays[target].block > 0 && self.arrays[target].segment_length() > 0;
        let element = self.arrays[target].element;
        let (mut head, mut lines) = (String::new(), Vec::new());
        let mut sharing = Sharing::Unshared;
        scope.target = Some(target);
        match self.rng.u32(..100) {
            0..=27 => {
                scope.on_thread_zero = self.chance(60);
                let thread =
                    if scope.on_thread_zero { "0" } else { self.pick(&["THREADS - 1", "1 % THREADS"]) };
                head = format!("if (MYTHREAD == {thread})");
                (scope.target, scope.writes) = (None, Writes::Everything);
            }
            28..=33 => scope.target = None,
            34..=41 if has_segments => {
                lines.extend(self.declare_segment(&mut scope, &target_view, true));
                scope.writes = Writes::OwnSegment;
            }
            42..=46 => scope.writes = Writes::Additions { lock_is_held: self.chance(50) },
            47..=52 => sharing = Sharing::ByHeader(Range::Dealt),
            53..=57 => sharing = Sharing::ByHeader(Range::Chunk),
            58..=63 => sharing = Sharing::ByTest,
            64..=75 if has_atomics(element) || element == RECORD && self.chance(30) => {
                scope.writes = Writes::Atomics(self.pick(&COMMUTING));
                sharing = self.pick(&[Sharing::Unshared, Sharing::Unshared, Sharing::Forall]);
            }
            _ => sharing = Sharing::Forall,
        }
        lines.extend(self.declare_views(&mut scope, &outer.views));

        let write = |generator: &mut Self, scope: &Scope| generator.work(scope, sharing);
        let mut work = if self.chance(30) {
            // A call is no level of nesting here, so that the loops inside can be as deep as any.
            self.outline(&scope, |generator, scope| {
                write(generator, &Scope { depth: scope.depth - 1, ..scope.clone() })
            })
        } else {
            write(self, &scope)
        };
        if let Writes::Additions { lock_is_held: true } = scope.writes {
            work = self.locked(work);
        }
        block(&head, [lines, work].concat())
    }

    fn declare_views(&mut self, scope: &mut Scope, outer_views: &[View]) -> Vec<String> {
        let mut lines = Vec::new();
        if self.chance(40) {
            let (name, value) = (self.local_name("w"), self.rng.i64(0..9));
            let c_type = self.pick(&["int", "long", "unsigned"]);
            lines.push(scope.declare(c_type, &name, &format!("{value} + zero")));
            scope.invariants.push(Term::new(name, Size::fixed(value)));
        }
        for whole in outer_views.iter().filter(|view| view.kind == ViewKind::Fixed) {
            while self.chance(35) {
                match self.rng.u32(..10) {
                    0 | 1 => lines.extend(self.declare_segment(scope, whole, true)),
                    2 => lines.extend(self.declare_segment(scope, whole, false)),
                    3 | 4 if whole.extents.len() == 2 => lines.extend(self.declare_row_pointer(scope, whole)),
                    _ => lines.extend(self.declare_pointer(scope, whole)),
                }
            }
        }
        lines
    }

    fn work(&mut self, scope: &Scope, sharing: Sharing) -> Vec<String> {
        let long_sweeps = match scope.writes {
            Writes::Everything => 35,
            Writes::Atomics(_) => 60,
            _ => 0,
        };
        if self.chance(long_sweeps) {
            return self.long_sweep(scope);
        }
        if sharing != Sharing::Unshared && scope.depth == 0 && self.chance(15) {
            return self
                .write_loop(scope, Sharing::Lockstep, |generator, scope| generator.work(scope, sharing));
        }
        self.write_loop(scope, sharing, Self::body)
    }
}
