//! Sets a loop's counters for an iteration, without passing through those before it.

use super::Runs;
use crate::lower::Lowerer;
use crate::lower::streams::product;
use crate::opt::Counter;

impl Lowerer<'_> {
    pub(super) fn is_pointer(&self, counter: &Counter) -> bool {
        self.program.types.is_shared_pointer(self.program.symbols[counter.symbol].ty)
    }

    /// The variable that keeps a counter's value from the start of a run or a walk.
    pub(super) fn first_of(&self, runs: &Runs, counter: &Counter) -> String {
        runs.name(&format!("first_{}", self.program.name_of(counter.symbol)))
    }

    pub(super) fn keep_first(&mut self, runs: &mut Runs, counter: &Counter) {
        let (name, value) = (self.program.name_of(counter.symbol), self.counter(counter.symbol));
        runs.line(format!("const __typeof__({name}) {} = {value};", self.first_of(runs, counter)));
    }

    /// Puts a counter `iterations` on from the value that was kept.
    pub(super) fn set_from_first(&mut self, runs: &mut Runs, counter: &Counter, iterations: &str) {
        runs.line(self.advanced(counter, &self.first_of(runs, counter), iterations) + ";");
    }

    /// An assignment that puts a counter `iterations` on from the value `from`.
    pub(super) fn advanced(&mut self, counter: &Counter, from: &str, iterations: &str) -> String {
        let (name, amount) =
            (self.counter(counter.symbol), product(iterations, &self.polynomial(&counter.step)));
        match self.program.types.shared_target(self.program.symbols[counter.symbol].ty) {
            Some(target) => format!("{name} = {}", self.add(from, &amount, target)),
            // Unsigned, since the step past a thread's last iteration may overflow where the loop would not.
            None => format!("{name} = (__typeof__({name}))((unsigned long){from} + {amount})"),
        }
    }

    /// Steps every counter over some iterations.
    pub(super) fn advance(&mut self, runs: &Runs, iterations: &str) -> String {
        let steps: Vec<String> = runs
            .plan
            .counters
            .iter()
            .map(|counter| self.advanced(counter, &self.counter(counter.symbol), iterations))
            .collect();
        steps.join(", ")
    }
}
