//! Finds functions that may call themselves, whose stack frames must stay small.

use rustc_hash::FxHashSet;
use upcc_syntax::{Node, StmtId};

use super::Analysis;
use super::effects::names;

/// A function that reaches more than so many others is taken to recurse, to keep the search short.
const MOST_CALLEES: usize = 200;

impl Analysis<'_> {
    /// Whether the function with this body leads back to itself through this file's functions.
    pub fn may_recurse(&self, body: StmtId) -> bool {
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![body]);
        while let Some(next) = waiting.pop() {
            let mut named = self.named_functions.borrow_mut();
            let callees = named.entry(next).or_insert_with(|| self.functions_in(next));
            if callees.contains(&body) || seen.len() + callees.len() > MOST_CALLEES {
                return true;
            }
            waiting.extend(callees.iter().filter(|&&callee| seen.insert(callee)));
        }
        false
    }

    fn functions_in(&self, body: StmtId) -> FxHashSet<StmtId> {
        let named = names(self.program, [Node::Stmt(body)]);
        named.iter().filter_map(|symbol| self.program.function_bodies.get(symbol).copied()).collect()
    }
}
