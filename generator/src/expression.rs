//! Values and conditions. None has a side effect, so the order of evaluation cannot matter.

use crate::SCRATCH_LENGTH;
use crate::data::{View, ViewKind, is_real};
use crate::scope::{Exits, Generator, Scope, Size, Term};
use crate::text::{block, checked};

impl Generator {
    /// An expression of integer type, or with `real` of any arithmetic type.
    pub fn value(&mut self, scope: &Scope, real: bool) -> String {
        let mut value = self.operand(scope, real);
        for _ in 0..self.pick(&[0, 1, 1, 2]) {
            let (operator, operand) = (self.pick(&["+", "+", "-", "+ 2 *"]), self.operand(scope, real));
            value = format!("{value} {operator} {operand}");
        }
        // Keeping values small spares most cases an overflow.
        match self.rng.u32(..4) {
            0 if real => format!("({value}) * 0.25"),
            0 | 1 if !real => format!("({value}) % 1009"),
            _ => value,
        }
    }

    fn operand(&mut self, scope: &Scope, real: bool) -> String {
        match self.roll(30) {
            0..=2 => format!("(int){}", self.induction(scope)),
            3 => self.rng.i64(1..10).to_string(),
            4 | 5 => self.private_element(scope),
            6 | 7 => self.guarded_read(scope),
            8 => self.pointer_query(scope),
            9 if scope.depth < 4 => self.call_of_reader(scope),
            10 => format!("({} ? {} : 1)", self.condition(scope), self.load(scope, real)),
            _ => self.load(scope, real),
        }
    }

    fn load(&mut self, scope: &Scope, real: bool) -> String {
        let place = self.readable(scope);
        let cast = if is_real(place.c_type) && !real { "(long)" } else { "" };
        format!("{cast}{}", self.read(&place))
    }

    pub fn private_element(&mut self, scope: &Scope) -> String {
        // Under -pthreads the array is thread-local. gcc folds a huge constant of the index into the
        // address of such an array, in plain C too, and the linker then refuses it.
        let is_modest =
            |term: &Term| term.text.split(|c: char| !c.is_ascii_digit()).all(|digits| digits.len() < 9);
        let inductions = scope.inductions.iter().filter(|term| is_modest(term)).cloned().collect();
        let index = self.index(&Scope { inductions, ..scope.clone() }, Size::fixed(SCRATCH_LENGTH));
        format!("scratch[{}]", checked("within(", &index.text, ", SCRATCH_LENGTH)"))
    }

    /// A read that would be far out of range, or would divide by zero, in the iterations that skip it.
    fn guarded_read(&mut self, scope: &Scope) -> String {
        let Some(view) = self.view(scope, |view| {
            view.is_flat() && view.kind != ViewKind::Cursor && Some(view.array) != scope.target
        }) else {
            return "0".to_owned();
        };
        let (i, extent, margin) = (self.induction(scope), view.extents[0], self.rng.i64(1..9));
        let (guard, index) = match self.rng.u32(..6) {
            0 | 1 => (format!("{i} >= {margin}"), format!("({i} - {margin})")),
            2 => (format!("{i} < {margin}"), format!("({extent} - {margin} + {i})")),
            3 => (format!("{i} == {margin}"), format!("(((long){i} - {margin}) * 100000007)")),
            4 => ("zero".to_owned(), format!("({i} + (1L << 40))")),
            _ => ("zero != 0".to_owned(), format!("({i} + {margin} / zero)")),
        };
        let element = self.element(&view, &[Term::new(index, extent)]);
        let place = self.scalar_in(scope, element);
        match self.chance(70) {
            true => format!("({guard} ? (long){} : 0)", self.read(&place)),
            false => format!("({guard} && {} > 20)", self.read(&place)),
        }
    }

    fn pointer_query(&mut self, scope: &Scope) -> String {
        let view = self.blocked_view(scope);
        let (element, function) =
            (self.any_element(scope, &view), self.pick(&["upc_threadof", "upc_phaseof"]));
        format!("(int){}", self.arrays[view.array].query(function, &format!("&{}", element.text)))
    }

    /// A view whose elements' addresses have the array's own block size.
    pub fn blocked_view(&mut self, scope: &Scope) -> View {
        self.view(scope, |view| !matches!(view.kind, ViewKind::Segment(_))).expect("the arrays are in scope")
    }

    fn call_of_reader(&mut self, scope: &Scope) -> String {
        let value = self.value(&callee_scope(scope), false);
        self.define_function(scope, "long", vec![format!("return {value};")])
    }

    /// Defines a function that receives every local of `scope`, and returns a call of it.
    pub fn define_function(&mut self, scope: &Scope, result: &str, body: Vec<String>) -> String {
        let name = self.global_name("f");
        let parameters: Vec<_> =
            scope.locals.iter().map(|(c_type, name)| format!("{c_type} {name}")).collect();
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        let linkage = self.pick(&["static ", "static ", ""]);
        self.file_scope.extend(block(&format!("{linkage}{result} {name}({parameters})"), body));
        let arguments: Vec<_> = scope.locals.iter().map(|(_, name)| name.as_str()).collect();
        format!("{name}({})", arguments.join(", "))
    }

    pub fn condition(&mut self, scope: &Scope) -> String {
        let (i, small) = (self.induction(scope), self.rng.i64(2..12));
        match self.rng.u32(..6) {
            0 => format!("{i} % {small} != 1"),
            1 => format!("{i} {} {small}", self.pick(&["<", ">", ">=", "!="])),
            2 => format!("{i} % THREADS == MYTHREAD"),
            3 => format!("{i} == {small}"),
            _ => format!("{} > {}", self.load(scope, true), small * 6),
        }
    }
}

/// The scope inside a function made by `define_function`.
pub fn callee_scope(caller: &Scope) -> Scope {
    Scope { exits: Exits { by_return: true, ..Exits::default() }, depth: caller.depth + 1, ..caller.clone() }
}
