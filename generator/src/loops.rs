//! Whole loops: a header in one of C's forms or as `upc_forall`, shared out among the threads or not.

use crate::counter::{Header, Range, cursor_view};
use crate::data::{View, ViewKind};
use crate::scope::{Exits, Generator, Scope, Size, Slot, Term, Writes};
use crate::text::{block, checked, either, upc};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Whoever reaches the loop runs all of it.
    Unshared,
    /// The same, but every thread must make the same trips, since there is a collective inside.
    Lockstep,
    Forall,
    /// The header picks this thread's iterations.
    ByHeader(Range),
    /// An `if` in the body picks them.
    ByTest,
}

enum Form {
    For,
    /// With the affinity, unless it has none.
    Forall(Option<Affinity>),
    While,
    DoWhile,
    /// `for (;;)`, with the test as a `break`.
    Endless,
}

enum Affinity {
    Integer(String),
    Pointer { array: usize, address: String },
}

impl Generator {
    pub fn write_loop(
        &mut self,
        outer: &Scope,
        sharing: Sharing,
        body: impl FnOnce(&mut Self, &mut Scope) -> Vec<String>,
    ) -> Vec<String> {
        let unshared = sharing == Sharing::Unshared;
        let mut scope = Scope { depth: outer.depth + 1, single_valued: !unshared, ..outer.clone() };
        let range = if let Sharing::ByHeader(range) = sharing { range } else { Range::Whole };
        let mut header = self.header(&mut scope, range);
        let position = scope.inductions.last().expect("the header adds its counter").clone();
        self.add_followers(&mut scope, &mut header, range);

        let owner = matches!(sharing, Sharing::Forall | Sharing::ByTest);
        let slot = match sharing {
            Sharing::Unshared | Sharing::Lockstep => None,
            _ if matches!(scope.writes, Writes::Atomics(_)) => None,
            _ => self.slot(&scope, outer.views.len(), &position),
        };
        let (affinity, slot) = self.affinity(&scope, &header, &position, slot, owner);
        if let Some(slot) = slot {
            scope.writes = Writes::Slot(slot);
        }
        let guard = (sharing == Sharing::ByTest).then(|| self.owner_test(&affinity));
        let form = match (sharing, self.rng.u32(..20)) {
            (Sharing::Forall, _) => Form::Forall(Some(affinity)),
            (Sharing::Unshared, 0..=7) if outer.in_forall => Form::Forall(Some(affinity)),
            (Sharing::Lockstep, 0..=3) => Form::Forall(None),
            (_, 8..=11) => Form::While,
            (_, 12) => Form::DoWhile,
            (_, 13) => Form::Endless,
            _ => Form::For,
        };
        let is_forall = matches!(form, Form::Forall(_));
        let label = (unshared && !is_forall && self.chance(15)).then(|| self.local_name("out"));
        scope.exits = match form {
            Form::Forall(_) => Exits { by_continue: true, ..Exits::default() },
            _ => Exits {
                by_break: true,
                by_continue: matches!(form, Form::For),
                by_return: outer.exits.by_return,
                label: outer.exits.label.clone().or(label.clone()),
            },
        };
        scope.in_forall |= sharing == Sharing::Forall;
        scope.single_valued = sharing == Sharing::Lockstep;

        let mut lines = body(self, &mut scope);
        if unshared && !is_forall && !header.disturbances.is_empty() && self.chance(18) {
            let disturbance =
                format!("if ({position} % 7 == {}) {}", self.rng.i64(0..7), self.pick(&header.disturbances));
            lines.push(disturbance);
        }
        if let Some(guard) = guard {
            lines = block(&format!("if ({guard})"), lines);
        }
        self.assemble(header, &form, lines, label)
    }

    /// Adds further integers and pointers that are stepped along with the counter.
    fn add_followers(&mut self, scope: &mut Scope, header: &mut Header, range: Range) {
        let trips = scope.inductions.last().expect("the header adds its counter").top.offset(1);
        if self.chance(12) {
            let (name, stride) = (self.local_name("k"), self.rng.i64(1..4));
            let c_type = self.pick(&["int", "long", "unsigned"]);
            header.prologue.push(scope.declare(c_type, &name, "1"));
            header.steps.push(self.step(&name, '+', &stride.to_string()));
            header.results.push(name.clone());
            scope.inductions.push(Term::new(name, trips.times(stride).offset(1)));
        }
        while self.chance(15) {
            let stride = self.pick(&[1, 1, 1, 2, 3]);
            let reach = trips.times(stride).offset(8);
            // Threads that each make their own trips would all step over the same elements.
            let suits = |view: &View| range == Range::Whole || Some(view.array) != scope.target;
            let Some(view) =
                self.view(scope, |view| view.is_flat() && reach.is_below(view.extents[0]) && suits(view))
            else {
                return;
            };
            let (name, base) = (self.local_name("q"), &view.name);
            let (start, sign) = if self.chance(75) {
                (Size::fixed(self.rng.i64(0..5)), '+')
            } else {
                (reach.offset(-4), '-')
            };
            let c_type = self.arrays[view.array].pointer_type();
            header.prologue.push(scope.declare(&c_type, &name, &format!("{base} + {start}")));
            header.steps.push(self.step(&name, sign, &stride.to_string()));
            header.disturbances.push(format!("{name}++;"));
            header.results.push(format!("{name} - {base}"));
            scope.views.push(cursor_view(view.array, &name));
        }
    }

    /// Chooses the part of the target that belongs to the iteration at `position`. The views from
    /// `first_cursor` on are this loop's own cursors.
    fn slot(&mut self, scope: &Scope, first_cursor: usize, position: &Term) -> Option<Slot> {
        let is_target = |view: &View| Some(view.array) == scope.target;
        if let Some(cursor) = scope.views[first_cursor..].iter().find(|view| is_target(view)) {
            return Some(Slot {
                view: cursor.clone(),
                axis: 0,
                start: Term::constant(0),
                width: 1,
                period: None,
            });
        }
        (0..12).find_map(|_| {
            let view = self.view(scope, |view| {
                is_target(view) && matches!(view.kind, ViewKind::Fixed | ViewKind::Variable)
            })?;
            let axis = self.rng.usize(..view.extents.len());
            let width = if view.extents.len() == 1 { self.pick(&[1, 1, 1, 2, 4, 7]) } else { 1 };
            let start = self.injective(position).times(width);
            start.top.offset(width).is_below(view.extents[axis]).then_some(Slot {
                view,
                axis,
                start,
                width,
                period: None,
            })
        })
    }

    /// An affinity that depends on `position` alone. If it `decides` the owner and is the slot's own
    /// address, the slot learns where the same thread's next one lies.
    fn affinity(
        &mut self,
        scope: &Scope,
        header: &Header,
        position: &Term,
        mut slot: Option<Slot>,
        decides: bool,
    ) -> (Affinity, Option<Slot>) {
        let alone = Scope { inductions: vec![position.clone()], single_valued: true, ..scope.clone() };
        let element = match (&mut slot, self.rng.u32(..10)) {
            (Some(slot), 0..=4) => {
                let period = Size::per_thread(self.arrays[slot.view.array].block.max(1));
                let fits = slot.start.top.plus(period).offset(slot.width).is_below(slot.view.extents[0]);
                slot.period = (decides && slot.view.is_flat() && slot.width == 1 && fits).then_some(period);
                let mut indexes = vec![Term::constant(0); slot.view.extents.len()];
                indexes[slot.axis] = slot.start.clone();
                self.element(&slot.view, &indexes)
            }
            (_, 5 | 6) => {
                let view = self.blocked_view(&alone);
                self.any_element(&alone, &view)
            }
            _ => return (Affinity::Integer(self.integer_affinity(header, position)), slot),
        };
        (Affinity::Pointer { array: element.array, address: format!("&{}", element.text) }, slot)
    }

    fn integer_affinity(&mut self, header: &Header, i: &Term) -> String {
        let small = self.pick(&[2, 3, 4, 5, 8, 16]);
        match self.rng.u32(..20) {
            0 => format!("{i} + {small}"),
            1 => format!("{i} - {small}"),
            2 | 3 => format!("{i} / {small}"),
            4 => format!("{i} % THREADS"),
            5 => format!("{i} * {small}"),
            6 => format!("{small} - {i}"),
            7 => format!("{i} * THREADS / {}", i.top.offset(1)),
            8 => format!("({i} / {small}) % THREADS"),
            9 => format!("{i} / THREADS"),
            10 => format!("{i} % {small}"),
            11 => format!("{i} + (1L << 32)"),
            12 => self.pick(&["0", "THREADS - 1", "5"]).to_owned(),
            13 => format!("{i} >> 1"),
            _ if header.c_type.ends_with('*') => i.text.clone(),
            _ => header.counter.clone(),
        }
    }

    fn owner_test(&mut self, affinity: &Affinity) -> String {
        let owner = match affinity {
            Affinity::Integer(value) => format!("({value}) % THREADS"),
            Affinity::Pointer { array, address } => self.arrays[*array].query("upc_threadof", address),
        };
        if self.chance(50) { format!("{owner} == MYTHREAD") } else { format!("MYTHREAD == {owner}") }
    }

    fn forall_head(&mut self, clauses: &str, affinity: Option<&Affinity>) -> String {
        let affinity = match affinity {
            None => upc(self.pick(&["; continue", ";"])),
            Some(affinity) => {
                let owner = match affinity {
                    Affinity::Integer(value) => value.clone(),
                    Affinity::Pointer { array, address } => {
                        let query = self.arrays[*array].query("upc_threadof", address);
                        if self.chance(10) { query } else { either(address, query) }
                    }
                };
                either("; ", ") OWNED(") + &owner
            }
        };
        format!("{} ({clauses}{affinity})", either("upc_forall", "for"))
    }

    fn assemble(
        &mut self,
        header: Header,
        form: &Form,
        mut body: Vec<String>,
        label: Option<String>,
    ) -> Vec<String> {
        let Header { prologue: mut lines, c_type, counter, initial, steps, mut results, .. } = header;
        let condition = checked("tick() && (", &header.condition, ")");
        let definition = format!("{c_type} {counter} = {initial}");
        let counted = matches!(form, Form::For | Form::Forall(_));
        let start = if counted && self.chance(60) {
            results.remove(0);
            definition
        } else if counted {
            lines.push(format!("{c_type} {counter};"));
            format!("{counter} = {initial}")
        } else {
            lines.push(definition + ";");
            body.extend(steps.iter().map(|step| format!("{step};")));
            String::new()
        };
        let clauses = format!("{start}; {condition}; {}", steps.join(", "));
        lines.extend(match form {
            Form::For => block(&format!("for ({clauses})"), body),
            Form::Forall(affinity) => block(&self.forall_head(&clauses, affinity.as_ref()), body),
            Form::While => block(&format!("while ({condition})"), body),
            Form::Endless => block("for (;;)", [vec![format!("if (!({condition})) break;")], body].concat()),
            Form::DoWhile => {
                let mut lines = block(&format!("if ({condition}) do"), body);
                lines.pop();
                [lines, vec![format!("}} while ({condition});")]].concat()
            }
        });
        lines.extend(label.map(|label| format!("{label}:;")));
        if self.chance(60) {
            lines.extend(results.iter().map(|result| format!("sum = sum * 31 + ({result});")));
        }
        lines
    }
}
