//! Loop headers: a counter of any type that runs over a range of positions in any manner.
//!
//! The counter's value is an origin plus a small position, so that indexes stay small while the
//! counter itself is negative, huge or wrapping around.

use crate::access::my_thread;
use crate::data::{View, ViewKind};
use crate::invariant::{Held, Holding};
use crate::scope::{Generator, Scope, Size, Term};

/// An integer type, its unsigned counterpart, and its largest value.
const INTEGER_TYPES: [(&str, &str, i128); 9] = [
    ("int", "unsigned", i32::MAX as i128),
    ("long", "unsigned long", i64::MAX as i128),
    ("unsigned", "unsigned", u32::MAX as i128),
    ("size_t", "size_t", u64::MAX as i128),
    ("long long", "unsigned long long", i64::MAX as i128),
    ("short", "unsigned short", i16::MAX as i128),
    ("unsigned short", "unsigned short", u16::MAX as i128),
    ("signed char", "unsigned char", i8::MAX as i128),
    ("unsigned char", "unsigned char", u8::MAX as i128),
];

/// Room below the type's largest value for the last step, and for a body that moves the counter.
const HEADROOM: i64 = 16;

/// How the threads share the positions out, as far as the header is concerned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Range {
    Whole,
    /// Each thread takes every THREADS-th position.
    Dealt,
    /// Each thread takes one stretch.
    Chunk,
}

#[derive(Default)]
pub struct Header {
    pub prologue: Vec<String>,
    pub c_type: String,
    pub counter: String,
    pub initial: String,
    pub condition: String,
    pub steps: Vec<String>,
    /// Statements that would disturb the counting, for a body that wants one.
    pub disturbances: Vec<String>,
    /// Integers whose values after the loop go into the digest.
    pub results: Vec<String>,
}

/// The positions from `first` to just before `end`.
struct Span {
    first: Term,
    end: Term,
}

struct Counter {
    c_type: &'static str,
    origin: i128,
    wraps: bool,
    unsigned_type: &'static str,
}

impl Counter {
    fn is_unsigned(&self) -> bool {
        self.c_type == self.unsigned_type
    }

    fn origin(&self) -> String {
        // A wide counter may start just below the top of an `int`, where a sum of plain constants would overflow.
        let is_wide = self.c_type != "int" && self.origin > i16::MAX.into();
        format!(
            "{}{}",
            self.origin,
            if self.is_unsigned() {
                "u"
            } else if is_wide {
                "L"
            } else {
                ""
            }
        )
    }

    fn value_at(&self, position: &Term) -> String {
        if self.origin == 0 {
            position.text.clone()
        } else {
            format!("({})({} + {position})", self.c_type, self.origin())
        }
    }

    fn position(&self, name: &str) -> String {
        match self.origin {
            0 => name.to_owned(),
            _ if self.wraps => format!("({})({name} - {})", self.unsigned_type, self.origin()),
            _ => format!("({name} - {})", self.origin()),
        }
    }
}

impl Generator {
    /// Writes a header, and adds its counter to `scope`.
    pub fn header(&mut self, scope: &mut Scope, range: Range) -> Header {
        let span = self.span(scope, range);
        let reach = span.end.top.offset(HEADROOM);
        let swept = self.view(scope, |view| view.is_flat() && reach.is_below(view.extents[0]));
        match swept {
            Some(view) if self.chance(8) => self.pointer_header(scope, &span, &view, range),
            _ => self.integer_header(scope, &span, range),
        }
    }

    fn span(&mut self, scope: &Scope, range: Range) -> Span {
        let start = self.pick(&[0, 0, 0, 1, 1, 2, 3, 7]);
        let length = if scope.inductions.is_empty() { 36 * self.scale } else { 14 };
        let size = match self.rng.u32(..20) {
            0 => Size::fixed(self.rng.i64(0..3)),
            1..=8 if scope.inductions.len() < 2 => {
                Size::per_thread(self.rng.i64(2..length)).offset(self.rng.i64(-1..4))
            }
            _ => Size::fixed(self.rng.i64(3..length + 8)),
        };
        let (first, end) =
            (Term::constant(start), Term { bottom: size.at(1), ..Term::new(size.to_string(), size) });
        let nested = !scope.inductions.is_empty();
        match (range, self.rng.u32(..12)) {
            (Range::Dealt, _) => Span { first: my_thread().offset(start), end },
            (Range::Chunk, _) => {
                let each = self.pick(&[4, 5, 8, 13, 16, 32]);
                Span {
                    first: my_thread().times(each).offset(start),
                    end: my_thread().offset(1).times(each).offset(start),
                }
            }
            (_, 0 | 1) if nested => Span { first: self.outer(scope).offset(start), end },
            (_, 2 | 3) if nested => Span { first, end: self.outer(scope).offset(start) },
            (_, 4) if nested => {
                let tile = self.outer(scope);
                Span { end: tile.offset(self.rng.i64(1..6)), first: tile }
            }
            (_, 5) if !scope.single_valued => Span { first, end: self.loaded_term(scope, Size::fixed(12)) },
            _ => Span { first, end },
        }
    }

    /// An outer loop's position, signed so that a bound just below it does not wrap.
    fn outer(&mut self, scope: &Scope) -> Term {
        let term = self.induction(scope);
        Term { text: format!("(int){term}"), ..term }
    }

    fn counter(&mut self, span: &Span, range: Range) -> Counter {
        let reach = i128::from(
            span.end.top.at(crate::MAX_THREADS).max(span.first.top.at(crate::MAX_THREADS)) + HEADROOM,
        );
        let wanted = if self.chance(45) { INTEGER_TYPES[0] } else { self.pick(&INTEGER_TYPES) };
        let (c_type, unsigned_type, largest) = if reach < wanted.2 { wanted } else { INTEGER_TYPES[0] };
        let may_wrap = (c_type == unsigned_type || largest < i128::from(i32::MAX)) && range != Range::Dealt;
        let (origin, wraps) = match self.roll(9) {
            0 if c_type != unsigned_type => (-self.rng.i128(1..40), false),
            1 => (largest - reach, false),
            2 if largest > 1 << 32 => (self.pick(&[1 << 31, 1 << 32]) - self.rng.i128(1..9), false),
            3 | 4 if may_wrap && span.is_ordered() => (largest - self.rng.i128(0..12), true),
            _ => (0, false),
        };
        Counter { c_type, origin, wraps, unsigned_type }
    }

    fn integer_header(&mut self, scope: &mut Scope, span: &Span, range: Range) -> Header {
        let counter = self.counter(span, range);
        let name = self.local_name("i");
        let mut header =
            Header { c_type: counter.c_type.to_owned(), counter: name.clone(), ..Header::default() };
        let stride = match (range, self.rng.u32(..20)) {
            (Range::Dealt, _) => "THREADS".to_owned(),
            _ if counter.wraps => "1".to_owned(),
            (_, 0..=3) => self.pick(&["2", "2", "3", "4", "5", "8"]).to_owned(),
            (_, 4) => "THREADS".to_owned(),
            (_, 5 | 6) => {
                let value = self.pick(&["1", "2", "3"]);
                let held = self
                    .hold(scope, &Holding { c_type: "int", value, is_plain_number: true, change: "+= 1" });
                header.adopt(held)
            }
            _ => "1".to_owned(),
        };
        let mut bottom = span.first.bottom;
        if range != Range::Dealt && self.chance(28) {
            if self.count_down(scope, &mut header, &counter, span, &stride, range) {
                bottom = 0;
            }
        } else {
            self.count_up(scope, &mut header, &counter, span, &stride);
        }
        header.results.push(name.clone());
        scope.locals.push((header.c_type.clone(), name.clone()));
        if counter.wraps && counter.c_type == "unsigned char" {
            scope.inductions.push(Term::new(&name, Size::fixed(255)));
        }
        let top = if span.end.top.at(1) > 0 { span.end.top.offset(-1) } else { span.end.top };
        scope.inductions.push(Term { text: counter.position(&name), bottom, top });
        header
    }

    /// The counter's value at `position`, kept somewhere.
    fn bound(
        &mut self,
        scope: &Scope,
        header: &mut Header,
        counter: &Counter,
        position: &Term,
        change: &str,
    ) -> String {
        let is_plain_number =
            counter.origin == 0 && position.text.replace("THREADS", "").chars().all(|c| !c.is_alphabetic());
        // A bound of another type brings the usual arithmetic conversions into the comparison.
        let c_type = match counter.origin == 0 && position.bottom >= 0 && self.chance(25) {
            true => self.pick(&["int", "long", "unsigned", "size_t", "short"]),
            false => counter.c_type,
        };
        header.adopt(
            self.hold(
                scope,
                &Holding { c_type, value: &counter.value_at(position), is_plain_number, change },
            ),
        )
    }

    fn count_up(&mut self, scope: &Scope, header: &mut Header, counter: &Counter, span: &Span, stride: &str) {
        let i = header.counter.clone();
        let inclusive = !counter.wraps && span.end.bottom > 0 && self.chance(20);
        let n = self.bound(scope, header, counter, &span.end.offset(-i64::from(inclusive)), "-= 1");
        header.initial = counter.value_at(&span.first);
        header.condition = match self.roll(12) {
            _ if counter.wraps => format!("{i} != {n}"),
            0..=3 if inclusive => format!("{n} >= {i}"),
            _ if inclusive => format!("{i} <= {n}"),
            0..=2 if stride == "1" && span.is_ordered() => format!("{i} != {n}"),
            3 => format!("{n} > {i}"),
            4 => format!("!({i} >= {n})"),
            5 => format!("{i} + 1 < {n}"),
            6 if counter.origin == 0 => format!("(long){n} - (long){i} > 0"),
            7 if counter.origin == 0 => format!("2 * {i} < {n}"),
            8 if counter.origin == 0 => format!("{i} < {n} && {i} < {}", self.rng.i64(5..30)),
            9 if counter.origin == 0 && self.chance(30) => format!("{i} < {n} - 0.5"),
            _ => format!("{i} < {n}"),
        };
        let doubles = counter.origin == 0 && counter.c_type == "int" && stride == "2" && self.chance(30);
        header.steps.push(if doubles { format!("{i} = 2 * {i} + 1") } else { self.step(&i, '+', stride) });
        if !counter.wraps && !header.condition.contains("!=") {
            header.disturbances.push(format!("{i}++;"));
        }
    }

    /// Returns whether the loop goes all the way down to position zero.
    fn count_down(
        &mut self,
        scope: &Scope,
        header: &mut Header,
        counter: &Counter,
        span: &Span,
        stride: &str,
        range: Range,
    ) -> bool {
        let i = header.counter.clone();
        let (last, below) = (span.end.offset(-1), span.first.offset(-1));
        let wraps_at_zero = counter.is_unsigned() && counter.origin == 0;
        let by_one = stride == "1";
        header.initial = counter.value_at(&last);
        if wraps_at_zero && range == Range::Whole && self.chance(50) {
            header.condition = format!("{i} < {}", self.bound(scope, header, counter, &span.end, "+= 1"));
            header.steps.push(self.step(&i, '-', stride));
            return true;
        }
        if counter.wraps || (by_one && span.is_ordered() && self.chance(20)) {
            header.condition = format!("{i} != ({})({})", counter.c_type, counter.value_at(&below));
            header.steps.push(self.step(&i, '-', stride));
        } else if wraps_at_zero || (by_one && self.chance(20)) {
            header.initial = counter.value_at(&span.end);
            header.condition = format!("{i}-- > {}", self.bound(scope, header, counter, &span.first, "+= 1"));
        } else {
            // An unsigned bound would never let a signed counter pass below zero.
            let signed = Term { bottom: -1, ..span.first.clone() };
            header.condition = match self.chance(60) {
                true => format!("{i} >= {}", self.bound(scope, header, counter, &signed, "+= 1")),
                false => format!("{} < {i}", self.bound(scope, header, counter, &signed, "+= 1")),
            };
            header.steps.push(self.step(&i, '-', stride));
            header.disturbances.push(format!("{i}--;"));
        }
        false
    }

    fn pointer_header(&mut self, scope: &mut Scope, span: &Span, view: &View, range: Range) -> Header {
        let (p, base) = (self.local_name("q"), &view.name);
        let (first, end) = (format!("{base} + {}", span.first), format!("{base} + {}", span.end));
        let stride = if range == Range::Dealt { "THREADS" } else { self.pick(&["1", "1", "1", "2", "3"]) };
        let (initial, condition, sign) = match self.rng.u32(..5) {
            0 if stride == "1" => (end, format!("{p} > {first}"), '-'),
            1 if stride == "1" && span.is_ordered() => (first, format!("{p} != {end}"), '+'),
            _ => (first, format!("{p} < {end}"), '+'),
        };
        let c_type = self.arrays[view.array].pointer_type();
        scope.locals.push((c_type.clone(), p.clone()));
        scope.inductions.push(Term::new(format!("({p} - {base})"), span.end.top));
        scope.views.push(cursor_view(view.array, &p));
        let (steps, results) = (vec![self.step(&p, sign, stride)], vec![format!("{p} - {base}")]);
        Header { c_type, counter: p, initial, condition, steps, results, ..Header::default() }
    }

    /// One of the spellings of adding or subtracting `stride`.
    pub fn step(&mut self, name: &str, sign: char, stride: &str) -> String {
        match self.rng.u32(..10) {
            0..=4 if stride == "1" => format!("{name}{sign}{sign}"),
            5 | 6 if stride == "1" => format!("{sign}{sign}{name}"),
            7 => format!("{name} = {name} {sign} {stride}"),
            8 if sign == '+' => format!("{name} = {stride} + {name}"),
            8 => format!("{name} += -{stride}"),
            _ => format!("{name} {sign}= {stride}"),
        }
    }
}

pub fn cursor_view(array: usize, name: &str) -> View {
    View { array, name: name.to_owned(), extents: vec![Size::fixed(3)], kind: ViewKind::Cursor }
}

impl Span {
    /// Is `first` sure not to lie beyond `end`?
    fn is_ordered(&self) -> bool {
        self.first.top.is_below(Size::fixed(self.end.bottom + 1))
    }
}

impl Header {
    /// Takes over what sets and changes a held value, and returns the expression that reads it.
    fn adopt(&mut self, held: Held) -> String {
        self.prologue.extend(held.prologue);
        self.disturbances.extend(held.change);
        held.text
    }
}
