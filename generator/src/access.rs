//! Indexes, and the shared elements that they name.

use crate::data::{RECORD, View, ViewKind, is_real};
use crate::scope::{Generator, Scope, Size, Slot, Term, Writes};
use crate::text::{checked, either};

/// A shared lvalue.
#[derive(Clone, Debug)]
pub struct Place {
    pub array: usize,
    pub text: String,
    pub c_type: &'static str,
    /// It is reached through a pointer that may be local.
    pub is_in_segment: bool,
}

impl Generator {
    /// One of the values that change with the loops, most often the innermost.
    pub fn induction(&mut self, scope: &Scope) -> Term {
        match scope.inductions.last() {
            None => Term::constant(self.rng.i64(0..9)),
            Some(innermost) if self.chance(55) => innermost.clone(),
            Some(_) => self.pick(&scope.inductions),
        }
    }

    /// An index that stays below `extent`.
    pub fn index(&mut self, scope: &Scope, extent: Size) -> Term {
        let mut attempts = 0;
        loop {
            let affine = self.affine(scope);
            let index = if self.roll(8) > 0 { affine } else { self.irregular(scope, &affine) };
            attempts += 1;
            if index.top.is_below(extent) {
                return index;
            }
            if attempts == 8 && self.roll(2) > 0 {
                return Term::constant(self.rng.i64(0..extent.at(1).max(1)));
            } else if attempts == 8 {
                return Term::new(format!("({index} % {extent})"), extent.offset(-1));
            }
        }
    }

    fn affine(&mut self, scope: &Scope) -> Term {
        let induction = self.induction(scope);
        let mut term = self.injective(&induction);
        if self.chance(25) {
            let (other, factor) = (self.induction(scope), self.pick(&[1, 1, 2, 5, 8]));
            term = match scope.invariants.first() {
                Some(width) if self.chance(30) => Term::new(
                    format!("({other} * {width} + {term})"),
                    other.top.times(width.top.fixed).plus(term.top),
                ),
                _ => other.times(factor).plus(&term),
            };
        }
        match self.rng.u32(..20) {
            0 | 1 if !scope.invariants.is_empty() => term.plus(&self.pick(&scope.invariants)),
            2 if !scope.single_valued => term.plus(&my_thread().times(self.pick(&[1, 4, 16]))),
            3 if term.top.per_thread == 0 => {
                let thread = if scope.single_valued { "0" } else { "MYTHREAD" };
                Term::new(format!("({term} * THREADS + {thread})"), Size::per_thread(term.top.fixed + 1))
            }
            4 => Term::constant(self.rng.i64(0..12)),
            _ => term,
        }
    }

    /// An affine function of `term` that keeps different values apart.
    pub fn injective(&mut self, term: &Term) -> Term {
        let scaled = term.times(self.pick(&[1, 1, 1, 1, 1, 1, 2, 2, 3, 4]));
        match self.rng.u32(..12) {
            0 => Term::new(format!("({} - {scaled})", scaled.top), scaled.top),
            1..=3 => scaled.offset(self.rng.i64(1..4)),
            4 => scaled.offset(self.rng.i64(4..20)),
            5 | 6 => scaled.offset(-self.rng.i64(0..=scaled.bottom.clamp(0, 3))),
            _ => scaled,
        }
    }

    fn irregular(&mut self, scope: &Scope, term: &Term) -> Term {
        let (top, small) = (term.top, self.rng.i64(2..9));
        match self.rng.u32(..10) {
            0 => Term::new(format!("({term} / {small})"), top),
            1 => Term::new(format!("({term} % {small})"), Size::fixed(small)),
            2 => Term::new(format!("({term} / THREADS)"), top),
            3 => Term::new(format!("(({term} + {small}) % {})", top.offset(1)), top),
            4 => Term::new(format!("({term} ^ 1)"), top.offset(1)),
            5 => Term::new(format!("({term} < {small} ? {small} : {term})"), top.offset(small)),
            6 => Term::new(format!("(unsigned char)({term} + 250)"), Size::fixed(255)),
            7 => Term::new(format!("({term} * {term} % 41)"), Size::fixed(40)),
            _ if scope.single_valued => term.clone(),
            _ => self.loaded_term(scope, Size::per_thread(small * 5)),
        }
    }

    /// A number below `limit` that depends on shared data.
    pub fn loaded_term(&mut self, scope: &Scope, limit: Size) -> Term {
        let place = self.readable(scope);
        let cast = if is_real(place.c_type) { "(unsigned)(long)" } else { "(unsigned)" };
        Term::new(format!("(int)({cast}{} % {limit})", self.read(&place)), limit.offset(-1))
    }

    pub fn read(&self, place: &Place) -> String {
        self.arrays[place.array].read(&place.text)
    }

    pub fn write(&self, place: &Place) -> String {
        self.arrays[place.array].write(&place.text)
    }

    /// One of the views that `suits`, preferring the newest.
    pub fn view(&mut self, scope: &Scope, suits: impl Fn(&View) -> bool) -> Option<View> {
        let views: Vec<_> = scope.views.iter().filter(|view| suits(view)).collect();
        let newest = *views.last()?;
        Some(if self.chance(25) { newest } else { self.pick(&views) }.clone())
    }

    pub fn readable_view(&mut self, scope: &Scope) -> View {
        self.view(scope, |view| Some(view.array) != scope.target).expect("a case has at least two arrays")
    }

    /// A scalar that no other thread is writing.
    pub fn readable(&mut self, scope: &Scope) -> Place {
        let may_read_target = matches!(scope.writes, Writes::Slot(_) | Writes::OwnSegment);
        let own = if may_read_target && self.chance(30) { self.writable_element(scope) } else { None };
        let element = own.unwrap_or_else(|| {
            let view = self.readable_view(scope);
            self.any_element(scope, &view)
        });
        self.scalar_in(scope, element)
    }

    /// An element that no other thread is using.
    pub fn writable_element(&mut self, scope: &Scope) -> Option<Place> {
        let is_target = |view: &View| Some(view.array) == scope.target;
        let view = match &scope.writes {
            Writes::Nothing => None,
            Writes::Everything => self.view(scope, |_| true),
            Writes::Additions { .. } => self.view(scope, is_target),
            Writes::Atomics(_) => {
                self.view(scope, |view| is_target(view) && !matches!(view.kind, ViewKind::Segment(_)))
            }
            Writes::Slot(slot) => return Some(self.slot_element(scope, slot)),
            Writes::OwnSegment if self.chance(50) => return self.own_element(scope),
            Writes::OwnSegment => {
                self.view(scope, |view| is_target(view) && view.kind == ViewKind::Segment("MYTHREAD".into()))
            }
        }?;
        Some(self.any_element(scope, &view))
    }

    fn slot_element(&mut self, scope: &Scope, slot: &Slot) -> Place {
        let mut along = slot.start.clone();
        if slot.width > 1 {
            along = along.plus(&self.index(scope, Size::fixed(slot.width)));
        }
        if let Some(period) = slot.period
            && self.chance(35)
        {
            along = along.plus(&Term::new(period.to_string(), period));
        }
        let mut indexes: Vec<_> = slot.view.extents.iter().map(|&extent| self.index(scope, extent)).collect();
        indexes[slot.axis] = along;
        self.element(&slot.view, &indexes)
    }

    /// An element of the target with affinity to this thread, named by its global index.
    fn own_element(&mut self, scope: &Scope) -> Option<Place> {
        let array = self.arrays[scope.target?].clone();
        let (block, position) = (array.block, self.index(scope, Size::fixed(array.segment_length())));
        let index = match block {
            1 => format!("{position} * THREADS + MYTHREAD"),
            _ if position.top.fixed < block && position.top.per_thread == 0 => {
                format!("MYTHREAD * {block} + {position}")
            }
            _ => format!("({position} / {block} * THREADS + MYTHREAD) * {block} + {position} % {block}"),
        };
        let text = format!("(({}){})[{index}]", array.pointer_type(), array.name);
        Some(Place { array: scope.target?, text, c_type: array.element, is_in_segment: false })
    }

    pub fn any_element(&mut self, scope: &Scope, view: &View) -> Place {
        let indexes: Vec<_> = match view.kind {
            ViewKind::Cursor => vec![Term::constant(self.pick(&[0, 0, 0, 1, 2]))],
            _ => view.extents.iter().map(|&extent| self.index(scope, extent)).collect(),
        };
        self.element(view, &indexes)
    }

    pub fn element(&mut self, view: &View, indexes: &[Term]) -> Place {
        let (array, name) = (self.arrays[view.array].clone(), &view.name);
        let text = match (&view.kind, indexes) {
            (ViewKind::Segment(thread), [index]) => {
                let start = format!(
                    "(({} *){})[in_segment({}, {thread}, ",
                    array.element,
                    array.name,
                    array.object()
                );
                format!("{}{index}{}", either(format!("{name}["), start), either("]", ")]"))
            }
            (_, [index]) if index.text == "0" => format!("(*{name})"),
            (_, [index]) => match self.roll(12) {
                0 | 1 => format!("(*({name} + {index}))"),
                2 => format!("({name} + 2)[(long){index} - 2]"),
                3 => format!("(*({index} + {name}))"),
                _ => format!("{name}[{index}]"),
            },
            _ => {
                let subscripts = indexes.iter().zip(&view.extents).map(|(index, extent)| {
                    format!("[{}]", checked("within(", &index.text, &format!(", {extent})")))
                });
                name.clone() + &subscripts.collect::<String>()
            }
        };
        let is_in_segment = matches!(view.kind, ViewKind::Segment(_));
        Place { array: view.array, text, c_type: array.element, is_in_segment }
    }

    /// The element itself, or one of its members.
    pub fn scalar_in(&mut self, scope: &Scope, element: Place) -> Place {
        if element.c_type != RECORD {
            return element;
        }
        let (member, c_type) = match self.rng.u32(..4) {
            0 => ("weight".to_owned(), "double"),
            1 => ("key".to_owned(), "int"),
            2 => ("tag".to_owned(), "unsigned"),
            _ => {
                let index = self.index(scope, Size::fixed(4));
                (format!("parts[{}]", checked("within(", &index.text, ", 4)")), "short")
            }
        };
        let text = match self.chance(20) {
            true => format!("(&{})->{member}", element.text),
            false => format!("{}.{member}", element.text),
        };
        Place { text, c_type, ..element }
    }
}

pub fn my_thread() -> Term {
    Term::new("MYTHREAD", Size::per_thread(1).offset(-1))
}
