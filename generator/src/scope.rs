//! The generator's state: what a case has declared so far, and what one point in it may use.

use std::fmt;

use fastrand::Rng;

use crate::MAX_THREADS;
use crate::atomic::Commuting;
use crate::data::{Array, View};

/// The number `fixed + per_thread * THREADS`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub fixed: i64,
    pub per_thread: i64,
}

impl Size {
    pub fn fixed(fixed: i64) -> Self {
        Self { fixed, per_thread: 0 }
    }

    pub fn per_thread(per_thread: i64) -> Self {
        Self { fixed: 0, per_thread }
    }

    pub fn at(self, threads: u32) -> i64 {
        self.fixed + self.per_thread * i64::from(threads)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { fixed: self.fixed + other.fixed, per_thread: self.per_thread + other.per_thread }
    }

    pub fn offset(self, amount: i64) -> Self {
        self.plus(Self::fixed(amount))
    }

    pub fn times(self, factor: i64) -> Self {
        Self { fixed: self.fixed * factor, per_thread: self.per_thread * factor }
    }

    /// Does that hold at every thread count?
    pub fn is_below(self, other: Self) -> bool {
        [1, MAX_THREADS].into_iter().all(|threads| self.at(threads) < other.at(threads))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.per_thread, self.fixed) {
            (0, fixed) => write!(formatter, "{fixed}"),
            (each, 0) => write!(formatter, "({each} * THREADS)"),
            (each, fixed @ ..0) => write!(formatter, "({each} * THREADS - {})", -fixed),
            (each, fixed) => write!(formatter, "({each} * THREADS + {fixed})"),
        }
    }
}

/// An integer expression that can be an operand as it stands, with values from `bottom` to `top`.
#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    pub bottom: i64,
    pub top: Size,
}

impl Term {
    pub fn new(text: impl Into<String>, top: Size) -> Self {
        Self { text: text.into(), bottom: 0, top }
    }

    pub fn constant(value: i64) -> Self {
        Self { text: value.to_string(), bottom: value, top: Size::fixed(value) }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let text = format!("({self} + {other})");
        Self { text, bottom: self.bottom + other.bottom, top: self.top.plus(other.top) }
    }

    pub fn offset(&self, amount: i64) -> Self {
        let text = match amount {
            0 => self.text.clone(),
            1.. => format!("({self} + {amount})"),
            _ => format!("({self} - {})", -amount),
        };
        Self { text, bottom: self.bottom + amount, top: self.top.offset(amount) }
    }

    pub fn times(&self, factor: i64) -> Self {
        let text = if factor == 1 { self.text.clone() } else { format!("({self} * {factor})") };
        Self { text, bottom: self.bottom * factor, top: self.top.times(factor) }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// The elements that one iteration of a shared-out loop has to itself: `width` of them along one
/// axis of a view, from `start`, with any subscript on the other axes.
#[derive(Clone, Debug)]
pub struct Slot {
    pub view: View,
    pub axis: usize,
    pub start: Term,
    pub width: i64,
    /// How far along the axis another slot of the same thread lies, if that is known.
    pub period: Option<Size>,
}

/// Which shared data may be written without a race.
#[derive(Clone, Debug, Default)]
pub enum Writes {
    #[default]
    Nothing,
    /// This thread works alone.
    Everything,
    Slot(Slot),
    /// This thread's own part of the target.
    OwnSegment,
    /// Integers may be added to the target, under the lock.
    Additions {
        lock_is_held: bool,
    },
    /// Any thread may apply these atomic operations to the target.
    Atomics(Commuting),
}

/// The ways in which control may leave the current loop body.
#[derive(Clone, Debug, Default)]
pub struct Exits {
    pub by_break: bool,
    pub by_continue: bool,
    pub by_return: bool,
    pub label: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Expressions that change with the enclosing loops, innermost last.
    pub inductions: Vec<Term>,
    /// Variables that no loop changes.
    pub invariants: Vec<Term>,
    pub views: Vec<View>,
    /// The type and name of each local variable that the above mention.
    pub locals: Vec<(String, String)>,
    /// The array that other threads are writing, which can be used only as `writes` says.
    pub target: Option<usize>,
    pub writes: Writes,
    pub exits: Exits,
    /// Enclosing loops and calls.
    pub depth: u32,
    pub in_forall: bool,
    /// Expressions must have the same value on every thread.
    pub single_valued: bool,
    /// Only thread 0 gets here.
    pub on_thread_zero: bool,
}

impl Scope {
    pub fn declare(&mut self, c_type: &str, name: &str, value: &str) -> String {
        self.locals.push((c_type.to_owned(), name.to_owned()));
        format!("{c_type} {name} = {value};")
    }
}

pub struct Generator {
    pub rng: Rng,
    pub seed: u64,
    /// The percentage of choices that may be unusual. One oddity is enough to turn the optimiser
    /// away from a loop, so many cases must have few.
    wildness: u32,
    /// Multiplies the length of arrays and outer loops, to cross large blocks and transfer buffers.
    pub scale: i64,
    pub arrays: Vec<Array>,
    /// Declarations and functions at file scope.
    pub file_scope: Vec<String>,
    /// What thread 0 does before the first step.
    pub setup: Vec<String>,
    /// The barriers and locks written so far.
    pub synchronisations: u32,
    omitted_synchronisation: Option<u32>,
    names: u32,
}

impl Generator {
    pub fn new(seed: u64, omitted_synchronisation: Option<u32>) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            wildness: [10, 30, 60, 100][rng.usize(..4)],
            scale: if rng.u32(..12) == 0 { 40 } else { 1 },
            rng,
            seed,
            arrays: Vec::new(),
            file_scope: Vec::new(),
            setup: Vec::new(),
            synchronisations: 0,
            omitted_synchronisation,
            names: 0,
        }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// A die for a `match` whose last arm is the usual choice.
    pub fn roll(&mut self, sides: u32) -> u32 {
        if self.chance(self.wildness) { self.rng.u32(..sides) } else { sides - 1 }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn local_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn global_name(&mut self, stem: &str) -> String {
        format!("{}_{}", self.local_name(stem), self.seed)
    }

    /// Counts one more barrier or lock, and says whether it is to be written.
    pub fn keeps_synchronisation(&mut self) -> bool {
        self.synchronisations += 1;
        self.omitted_synchronisation != Some(self.synchronisations - 1)
    }
}
