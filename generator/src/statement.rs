//! Loop bodies.

use crate::access::Place;
use crate::counter::cursor_view;
use crate::data::{View, ViewKind, is_real};
use crate::expression::callee_scope;
use crate::loops::Sharing;
use crate::scope::{Generator, Scope, Size, Term, Writes};
use crate::text::{block, either, model, upc};

/// No loop or call is started inside this many of them.
const MAX_DEPTH: u32 = 3;

const ABSORB: &str = "absorb(sum, real);";

/// A function body with the private results that statements add to.
pub fn with_results(lines: Vec<String>) -> Vec<String> {
    [vec!["unsigned long sum = 0;".to_owned(), "double real = 0;".to_owned()], lines, vec![ABSORB.to_owned()]]
        .concat()
}

impl Generator {
    pub fn body(&mut self, scope: &mut Scope) -> Vec<String> {
        scope.single_valued = false;
        let mut lines = Vec::new();
        while self.chance(15) {
            lines.extend(self.derived_local(scope));
        }
        if scope.depth < MAX_DEPTH && self.chance(10) {
            return [lines, self.inner_sum(scope)].concat();
        }
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            lines.extend(self.statement(scope));
        }
        lines
    }

    /// A long floating-point sum between other statements, which several outer iterations may make side by side.
    fn inner_sum(&mut self, outer: &Scope) -> Vec<String> {
        let (mut scope, counter) = (Scope { depth: outer.depth + 1, ..outer.clone() }, self.local_name("i"));
        let (total, trips) = (self.local_name("total"), self.rng.i64(33..50));
        scope.locals.push(("int".to_owned(), counter.clone()));
        scope.inductions.push(Term::new(&counter, Size::fixed(trips - 1)));
        let perhaps = |generator: &mut Self, scope, chance| {
            if generator.chance(chance) { generator.assignment(scope) } else { Vec::new() }
        };
        let [before, within, after] =
            [(outer, 20), (&scope, 10), (outer, 40)].map(|(scope, chance)| perhaps(self, scope, chance));
        let start = format!("double {total} = {};", self.value(outer, true));
        let addition = format!("{total} += {};", self.value(&scope, true));
        let head = format!("for (int {counter} = 0; {counter} < {trips}; {counter}++)");
        [
            before,
            vec![start],
            block(&head, [vec![addition], within].concat()),
            after,
            vec![format!("real += {total};")],
        ]
        .concat()
    }

    pub fn plain_loop(&mut self, scope: &Scope) -> Vec<String> {
        self.write_loop(scope, Sharing::Unshared, Self::body)
    }

    /// A loop over most of an array, with a few assignments. Only long loops are reordered, and only those
    /// that have already read much get a gather.
    pub fn long_sweep(&mut self, outer: &Scope) -> Vec<String> {
        let (mut scope, counter) = (Scope { depth: outer.depth + 1, ..outer.clone() }, self.local_name("i"));
        let largest = self.pick(&[7, 7, 32]);
        let has_small_blocks =
            |view: &View| view.is_flat() && (1..=largest).contains(&self.arrays[view.array].block);
        if scope.target.is_none() && scope.views.iter().any(has_small_blocks) {
            scope.views.retain(has_small_blocks);
        }
        let trips = Size::per_thread(self.pick(&[60, 100, 200]) * self.scale);
        scope.locals.push(("int".to_owned(), counter.clone()));
        scope.inductions.push(Term::new(&counter, trips.offset(-1)));
        let head = match self.chance(75) {
            true => format!("for (int {counter} = 0; {counter} < {trips}; {counter}++)"),
            false => format!("for (int {counter} = {trips} - 1; {counter} >= 0; {counter}--)"),
        };
        let body = (0..self.pick(&[1, 1, 2])).flat_map(|_| self.assignment(&scope)).collect();
        // Sweeps inside other loops must count towards the model's limit on a case's length.
        let sweep = block(&head, [vec![model(format!("if ({counter} % 64 == 0) tick();"))], body].concat());
        if self.scale > 1 || self.chance(70) {
            return sweep;
        }
        let many = block("for (int again = 0; again < 25; again++)", sweep);
        block("for (int turn = 0; turn < 2; turn++)", [vec![upc("upc_fence;")], many].concat())
    }

    /// Moves what `body` writes into a function, where the locals are parameters, and calls it.
    pub fn outline(
        &mut self,
        scope: &Scope,
        body: impl FnOnce(&mut Self, &Scope) -> Vec<String>,
    ) -> Vec<String> {
        let lines = with_results(body(self, &callee_scope(scope)));
        vec![self.define_function(scope, "void", lines) + ";"]
    }

    fn statement(&mut self, scope: &Scope) -> Vec<String> {
        let may_nest = scope.depth < MAX_DEPTH;
        if may_nest && self.chance(22) {
            return self.plain_loop(scope);
        }
        let special = match self.roll(60) {
            0..=2 if may_nest => Some(self.outline(scope, Self::plain_loop)),
            3 | 4 if may_nest => Some(self.outline(scope, Self::assignment)),
            5..=12 => Some(self.branch(scope)),
            13..=18 => self.exit(scope).map(|line| vec![line]),
            19..=21 => self.whole_copy(scope).map(|line| vec![line]),
            22..=24 => self.move_pointer(scope).map(|line| vec![line]),
            25..=27 if may_nest => self.stepping_copy(scope),
            28 => Some(vec![upc("upc_fence;")]),
            _ => None,
        };
        special.unwrap_or_else(|| self.assignment(scope))
    }

    /// An integer or a pointer computed from the counters.
    fn derived_local(&mut self, scope: &mut Scope) -> Vec<String> {
        let view = self.readable_view(scope);
        if self.chance(60) || !matches!(view.kind, ViewKind::Fixed | ViewKind::Variable) {
            let (name, index) = (self.local_name("d"), self.index(scope, Size::per_thread(120)));
            let c_type = self.pick(&["int", "int", "const int", "long", "unsigned", "short"]);
            let mut lines = vec![scope.declare(c_type, &name, &index.text)];
            if c_type != "const int" && self.chance(15) {
                lines.push(format!("if ({}) {name} /= 2;", self.condition(scope)));
            }
            scope.inductions.push(Term::new(name, index.top));
            return lines;
        }
        let row = if view.is_flat() { Size::fixed(24) } else { view.extents[view.extents.len() - 1] };
        let mut indexes: Vec<_> = view.extents.iter().map(|&extent| self.index(scope, extent)).collect();
        *indexes.last_mut().expect("a view has an extent") = match view.extents[..] {
            [extent] if row.is_below(extent.offset(-1)) => self.index(scope, extent.plus(row.times(-1))),
            _ => Term::constant(0),
        };
        let (name, c_type) = (self.local_name("row"), self.arrays[view.array].pointer_type());
        let address = format!("({c_type})&{}", self.element(&view, &indexes).text);
        let extents =
            vec![if view.is_flat() && view.extents[0].is_below(row) { view.extents[0] } else { row }];
        let declaration = scope.declare(&c_type, &name, &address);
        scope.views.push(View { array: view.array, name, extents, kind: ViewKind::Fixed });
        vec![declaration]
    }

    fn assignment(&mut self, scope: &Scope) -> Vec<String> {
        let element = if self.chance(80) { self.writable_element(scope) } else { None };
        let Some(element) = element else { return vec![self.private_assignment(scope)] };
        let place = self.scalar_in(scope, element);
        if let Writes::Additions { lock_is_held } = scope.writes {
            // Sums of small integers are exact in any order.
            let addition = vec![format!("{} += ({}) & 15;", self.write(&place), self.value(scope, false))];
            return if lock_is_held { addition } else { self.locked(addition) };
        }
        if let Writes::Atomics(operations) = scope.writes {
            return self.contended_atomic(scope, &place, operations);
        }
        if place.allows_atomics() && self.roll(8) == 0 {
            return self.uncontended_atomic(scope, &place);
        }
        let (target, value) = (self.write(&place), self.value(scope, is_real(place.c_type)));
        vec![match self.rng.u32(..16) {
            0..=3 => format!("{target} += {value};"),
            4 => format!("{target} -= {value};"),
            5 if !is_real(place.c_type) => format!("{target} ^= {value};"),
            6 => format!("sum += (long){target}++;"),
            7 => format!("real += ({target} = {value});"),
            _ => format!("{target} = {value};"),
        }]
    }

    fn private_assignment(&mut self, scope: &Scope) -> String {
        match self.rng.u32(..6) {
            5 => {
                let (value, test) =
                    (format!("(unsigned)({})", self.value(scope, false)), self.pick(&["<", ">", ">="]));
                format!("if ({value} {test} sum) sum = {value};")
            }
            0 => format!("real += {};", self.value(scope, true)),
            1 => format!("sum += {};", self.value(scope, false)),
            2 => format!("{} = {};", self.private_element(scope), self.value(scope, false)),
            _ => format!("sum = sum * 31 + ({});", self.value(scope, false)),
        }
    }

    pub fn locked(&mut self, lines: Vec<String>) -> Vec<String> {
        if !self.keeps_synchronisation() {
            return lines;
        }
        let (take, release) =
            (either("upc_lock(lock);", "ME.locked = 1;"), either("upc_unlock(lock);", "ME.locked = 0;"));
        [vec![take], lines, vec![release]].concat()
    }

    fn branch(&mut self, scope: &Scope) -> Vec<String> {
        let head = format!("if ({})", self.condition(scope));
        let mut lines = block(&head, self.statement(scope));
        if self.chance(40) {
            lines.extend(block("else", self.assignment(scope)));
        }
        lines
    }

    fn exit(&mut self, scope: &Scope) -> Option<String> {
        let exits = &scope.exits;
        let jumps = [
            exits.by_break.then(|| "break;".to_owned()),
            exits.by_continue.then(|| "continue;".to_owned()),
            exits.by_return.then(|| format!("{{ {ABSORB} return; }}")),
            exits.label.as_ref().map(|label| format!("goto {label};")),
        ];
        let jump = self.rng.choice(jumps.into_iter().flatten().collect::<Vec<_>>())?;
        Some(format!("if ({}) {jump}", self.condition(scope)))
    }

    /// Two elements of one type, the first writable and the second readable.
    fn copyable(&mut self, scope: &Scope) -> Option<(Place, Place)> {
        if matches!(scope.writes, Writes::Additions { .. } | Writes::Atomics(_)) {
            return None;
        }
        let to = self.writable_element(scope)?;
        let view = self.readable_view(scope);
        let from = self.any_element(scope, &view);
        let from = if from.c_type == to.c_type { from } else { self.writable_element(scope)? };
        (from.c_type == to.c_type).then_some((to, from))
    }

    /// Copies an element, which may be a struct, by assignment or through the library.
    fn whole_copy(&mut self, scope: &Scope) -> Option<String> {
        let (to, from) = self.copyable(scope)?;
        let assignment = format!("{} = {};", self.write(&to), self.read(&from));
        if to.is_in_segment || from.is_in_segment || self.chance(50) {
            return Some(assignment);
        }
        let through_buffer = format!(
            "{{ {} buffer; upc_memget(&buffer, (array_t)&{}, sizeof buffer); upc_memput((array_t)&{}, &buffer, sizeof buffer); }}",
            to.c_type, from.text, to.text
        );
        Some(either(through_buffer, assignment))
    }

    /// Moves a pointer that otherwise looks invariant.
    fn move_pointer(&mut self, scope: &Scope) -> Option<String> {
        if !matches!(scope.writes, Writes::Everything) {
            return None;
        }
        let View { name, .. } = self.view(scope, |view| view.kind == ViewKind::Variable)?;
        let (i, is_global) = (self.induction(scope), scope.locals.iter().all(|(_, local)| *local != name));
        let statement = format!("{name}++;");
        let statement =
            if is_global && self.chance(60) { self.change_by_call(&statement) } else { statement };
        Some(format!("if ({i} == {}) {statement}", self.rng.i64(1..9)))
    }

    /// `while (n--) *p++ = *q++;` and its relatives.
    fn stepping_copy(&mut self, scope: &Scope) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        let mut cursor = |generator: &mut Self| {
            let view = generator.view(scope, |view| {
                view.is_flat() && Some(view.array) != scope.target && view.extents[0].at(1) > 100
            })?;
            let (name, start) = (generator.local_name("q"), generator.index(scope, Size::fixed(40)));
            let c_type = generator.arrays[view.array].pointer_type();
            lines.push(format!("{c_type} {name} = {} + 30 + {start};", view.name));
            let stepped = generator.pick(&[format!("{name}++"), format!("{name}++"), format!("--{name}")]);
            let element = generator.element(&cursor_view(view.array, &stepped), &[Term::constant(0)]);
            Some(generator.scalar_in(&Scope { inductions: Vec::new(), ..scope.clone() }, element))
        };
        let (to, from) = (cursor(self)?, cursor(self)?);
        let (n, value) = (self.local_name("n"), format!("(long){}", self.read(&from)));
        lines.push(format!(
            "{} {n} = {};",
            self.pick(&["int", "size_t", "unsigned char"]),
            self.rng.i64(0..30)
        ));
        let body = match scope.writes {
            Writes::Everything => format!("{} = {value};", self.write(&to)),
            _ => format!("sum = sum * 31 + {value} - (long){};", self.read(&to)),
        };
        lines.push(format!("while ({}) {body}", self.pick(&[format!("{n}--"), format!("{n}-- > 0")])));
        lines.push(format!("sum += {n};"));
        Some(lines)
    }
}
