//! Calls of `upc_atomic_relaxed`, which the model makes as plain assignments.

use crate::access::Place;
use crate::data::is_real;
use crate::scope::{Generator, Scope};
use crate::text::{block, checked, either};

/// An operation's name after `UPC_`, and the value that it leaves.
type Operation = (&'static str, &'static str);

/// Operations whose result does not depend on their order.
pub type Commuting = &'static [Operation];

const SUMS: Commuting =
    &[("ADD", "old + operand"), ("SUB", "old - operand"), ("INC", "old + 1"), ("DEC", "old - 1")];

/// Sums are the most common in real programs.
pub const COMMUTING: [Commuting; 9] = [
    SUMS,
    SUMS,
    SUMS,
    &[("XOR", "old ^ operand")],
    &[("OR", "old | operand")],
    &[("AND", "old & operand")],
    &[("MULT", "old * operand")],
    &[("MIN", "operand < old ? operand : old")],
    &[("MAX", "operand > old ? operand : old")],
];

const ORDERED: [Operation; 3] =
    [("GET", "old"), ("SET", "operand"), ("CSWAP", "old == operand ? replacement : old")];

/// The types that have a domain in `program.upc`.
pub fn has_atomics(c_type: &str) -> bool {
    matches!(c_type, "int" | "unsigned" | "long" | "float" | "double")
}

impl Place {
    pub fn allows_atomics(&self) -> bool {
        has_atomics(self.c_type) && !self.is_in_segment
    }
}

impl Generator {
    /// An update of a place that other threads may be updating. What it would fetch is left to chance.
    pub fn contended_atomic(&mut self, scope: &Scope, place: &Place, operations: Commuting) -> Vec<String> {
        if !place.allows_atomics() {
            return Vec::new();
        }
        let operation = self.operation_for(place, operations);
        let target = checked(&format!("CONTEND({}, ", self.arrays[place.array].object()), &place.text, ")");
        self.atomic(scope, place, &target, operation, false)
    }

    /// Any operation on a place that this thread has to itself, among its plain accesses.
    pub fn uncontended_atomic(&mut self, scope: &Scope, place: &Place) -> Vec<String> {
        let operations = if self.chance(30) { &ORDERED } else { self.pick(&COMMUTING) };
        let operation = self.operation_for(place, operations);
        let (target, fetches) = match operation {
            ("GET", _) => (self.read(place), true),
            _ => (self.write(place), self.chance(30)),
        };
        self.atomic(scope, place, &target, operation, fetches)
    }

    /// One of `operations`, or a sum if the type lacks them or they would overflow it.
    fn operation_for(&mut self, place: &Place, operations: &[Operation]) -> Operation {
        let suits = match operations[0].0 {
            "XOR" | "OR" | "AND" => !is_real(place.c_type),
            "MULT" => place.c_type == "unsigned",
            _ => true,
        };
        self.pick(if suits { operations } else { SUMS })
    }

    fn atomic(
        &mut self,
        scope: &Scope,
        place: &Place,
        target: &str,
        (name, result): Operation,
        fetches: bool,
    ) -> Vec<String> {
        let (c_type, value) = (place.c_type, self.value(scope, false));
        // Sums of small integers are exact in any order, and no zero's sign can matter.
        let operand = if is_real(c_type) { format!("(({value}) & 15) + 1") } else { value };
        let (mut lines, mut arguments) = (Vec::new(), Vec::new());
        for (variable, value) in [("operand", operand.as_str()), ("replacement", "7")] {
            let is_used = result.contains(variable);
            lines.extend(is_used.then(|| format!("{c_type} {variable} = {value};")));
            arguments.push(if is_used { format!("&{variable}") } else { "NULL".to_owned() });
        }
        let (declaration, fetch) =
            if fetches { (format!("{c_type} old; "), "&old") } else { (String::new(), "NULL") };
        let arguments = arguments.join(", ");
        lines.push(either(
            format!("{declaration}upc_atomic_relaxed({c_type}_domain, {fetch}, UPC_{name}, &{target}, {arguments});"),
            format!("{c_type} *target = &{target}, old = *target; *target = {result};"),
        ));
        lines.extend(fetches.then(|| "real += old;".to_owned()));
        block("", lines)
    }
}
