//! Expresses the integers and pointers of a loop in terms of its counters and of what never changes in it.

use rustc_hash::FxHashMap;
use upcc_syntax::{BinaryOp, ExprId, ExprKind, Node, UnaryOp};

use super::Analysis;
use super::effects::Effects;
use super::polynomial::{Atom, Division, Interval, Polynomial, Rounding};
use crate::address::Address;
use crate::program::{Conversion, Program, SymbolId};
use crate::types::{Integer, Length, Rank, TypeId};

/// An expression deeper than this is not worth analysing.
const MAX_DEPTH: u32 = 48;
/// An index with more possible values than this is of no use as a bounded one.
const MAX_BOUNDED_WIDTH: i128 = 1 << 20;

const ANY_LONG: Interval = (i64::MIN as i128, i64::MAX as i128);

/// A pointer-to-shared: `base`, moved by `index` innermost elements.
#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub base: Base,
    pub index: Polynomial,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// A declared shared object: on thread 0, at phase 0, and apart from every other.
    Object(SymbolId),
    Invariant(ExprId),
    /// A pointer that the loop steps, as it was when the iteration began.
    Counter(SymbolId),
}

#[derive(Clone)]
pub enum Value {
    Integer(Polynomial),
    Pointer(Pointer),
    Between(Interval),
}

/// The intervals that the counters of enclosing loops stay in.
pub type Ranges = FxHashMap<SymbolId, Interval>;

#[derive(Clone)]
pub struct Values<'a> {
    pub program: &'a Program<'a>,
    pub analysis: &'a Analysis<'a>,
    /// What the loop does, which decides what is invariant.
    pub effects: &'a Effects,
    /// The variables that change in the loop, and whose value at the current point is known.
    pub known: FxHashMap<SymbolId, Value>,
    /// Counters that the current statement steps: their values before and after.
    pub stepping: FxHashMap<SymbolId, (Value, Value)>,
    pub ranges: Ranges,
    /// One expression for each text. Within a loop, invariants that read the same are equal.
    invariants: FxHashMap<&'a str, ExprId>,
    depth: u32,
}

pub fn type_interval(ty: Integer) -> Interval {
    match (ty.bits(), ty.signed) {
        _ if ty.rank == Rank::Bool => (0, 1),
        (64.., _) => ANY_LONG,
        (bits, true) => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
        (bits, false) => (0, (1 << bits) - 1),
    }
}

pub fn is_within(inner: Interval, outer: Interval) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

impl<'a> Values<'a> {
    pub fn new(analysis: &'a Analysis<'a>, effects: &'a Effects, ranges: Ranges) -> Self {
        let (known, stepping, invariants) = Default::default();
        Values { program: analysis.program, analysis, effects, known, stepping, ranges, invariants, depth: 0 }
    }

    pub fn threads(&self) -> Polynomial {
        self.program.options.static_threads.map_or(Atom::Threads.into(), |count| i64::from(count).into())
    }

    pub fn integer_type(&self, expr: ExprId) -> Option<Integer> {
        // A bit-field's arithmetic has a width of its own.
        let ty = self.program.types.integer(self.program.ty(expr)).filter(|ty| ty.bits() <= 64)?;
        match self.program.bit_width(expr) {
            Some(..32) => Some(Integer::INT),
            Some(width) if width != u64::from(ty.bits()) => None,
            _ => Some(ty),
        }
    }

    pub fn integer(&mut self, expr: ExprId) -> Option<Polynomial> {
        let (expr, ty) = (self.program.bare(expr), self.integer_type(expr)?);
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let value = self.by_structure(expr, ty);
        self.depth -= 1;
        let value = value.or_else(|| self.invariant(expr).map(|expr| Atom::Invariant(expr).into()));
        value.or_else(|| self.bounds(expr, ty).map(|bounds| Atom::Bounded(expr, bounds).into()))
    }

    fn by_structure(&mut self, expr: ExprId, ty: Integer) -> Option<Polynomial> {
        match *self.program.kind(expr) {
            ExprKind::Threads => Some(Atom::Threads.into()),
            ExprKind::MyThread => Some(Atom::MyThread.into()),
            ExprKind::Name(_) | ExprKind::Step { .. } => match self.variable(expr) {
                Some(Value::Integer(value)) => Some(value),
                Some(Value::Between(bounds)) => Some(Atom::Bounded(expr, bounds).into()),
                _ => self.constant(expr),
            },
            ExprKind::Cast(_, operand) => self.converted(operand, ty).or_else(|| self.constant(expr)),
            ExprKind::Unary(UnaryOp::Plus, operand) => self.integer(operand),
            ExprKind::Unary(op @ (UnaryOp::Minus | UnaryOp::Complement), operand) => {
                let negated = self.modular(operand, ty)?.scaled(-1)?;
                self.result(negated.minus(&i64::from(op == UnaryOp::Complement).into())?, ty)
            }
            ExprKind::Binary(op, left, right) => {
                self.binary(op, left, right, ty).or_else(|| self.constant(expr))
            }
            _ => self.constant(expr),
        }
    }

    fn constant(&self, expr: ExprId) -> Option<Polynomial> {
        let (value, layouts) = self.program.constant_with_layouts(expr)?;
        // A size that only the optimiser wants is not worth an assertion that could fail.
        layouts.is_empty().then(|| Polynomial::from(value as i64))
    }

    /// The value of a variable that changes in the loop, or of the `++` or `--` that steps it.
    fn variable(&self, expr: ExprId) -> Option<Value> {
        match *self.program.kind(expr) {
            ExprKind::Step { operand, prefix, .. } => {
                let (before, after) = self.stepping.get(&self.program.symbol(operand)?)?;
                Some(if prefix { after } else { before }.clone())
            }
            _ => self.known.get(&self.program.symbol(expr)?).cloned(),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, ty: Integer) -> Option<Polynomial> {
        use BinaryOp::*;
        let rounding = if ty.signed { Rounding::TowardZero } else { Rounding::Unsigned };
        let power = |this: &mut Self| {
            this.integer(right)?
                .constant()
                .filter(|shift| (0..i64::from(ty.bits().min(48))).contains(shift))
                .map(|shift| 1_i64 << shift)
        };
        let exact = match op {
            Add => self.modular(left, ty)?.plus(&self.modular(right, ty)?)?,
            Sub => self.modular(left, ty)?.minus(&self.modular(right, ty)?)?,
            Mul => self.modular(left, ty)?.times(&self.modular(right, ty)?)?,
            // GNU C defines a signed shift into the sign bit.
            Shl => {
                let shifted = self.modular(left, ty)?.scaled(power(self)?)?;
                return self.wrapped(shifted, ty);
            }
            Div | Rem => {
                let (numerator, divisor) = (self.converted(left, ty)?, self.converted(right, ty)?);
                return self.divided(numerator, divisor, rounding, op == Rem);
            }
            Shr => {
                let (numerator, divisor) = (self.converted(left, ty)?, power(self)?.into());
                return self.divided(
                    numerator,
                    divisor,
                    if ty.signed { Rounding::Down } else { rounding },
                    false,
                );
            }
            BitAnd => {
                let period = self
                    .converted(right, ty)?
                    .constant()?
                    .checked_add(1)
                    .filter(|&period| period > 0 && period.count_ones() == 1)?;
                let numerator = self.modular(left, ty)?;
                return self.divided(numerator, period.into(), Rounding::Down, true);
            }
            _ => return None,
        };
        self.result(exact, ty)
    }

    /// An operand of `+`, `-` or `*`. If the result is wrapped, the operand need not be.
    fn modular(&mut self, operand: ExprId, ty: Integer) -> Option<Polynomial> {
        let value = self.integer(operand)?;
        let is_wrap = |of: &&Division| {
            of.gives_remainder && of.rounding == Rounding::Down && of.divisor.constant() == Some(1 << 32)
        };
        Some(
            value
                .as_division()
                .filter(is_wrap)
                .filter(|_| ty.bits() == 32 && !ty.signed)
                .map_or(value.clone(), |of| of.numerator.clone()),
        )
    }

    /// The result of arithmetic in `ty`. Signed overflow is undefined, so it is taken not to happen,
    /// except in a constant: there the C compiler only warns, and wraps it.
    fn result(&self, exact: Polynomial, ty: Integer) -> Option<Polynomial> {
        if ty.signed && !self.program.options.signed_overflow_wraps && exact.constant().is_none() {
            Some(exact)
        } else {
            self.wrapped(exact, ty)
        }
    }

    pub fn converted(&mut self, expr: ExprId, to: Integer) -> Option<Polynomial> {
        let (from, value) = (self.integer_type(expr)?, self.integer(expr)?);
        if is_within(type_interval(from), type_interval(to)) { Some(value) } else { self.wrapped(value, to) }
    }

    pub fn wrapped(&self, value: Polynomial, ty: Integer) -> Option<Polynomial> {
        let (least, greatest) = type_interval(ty);
        if is_within(self.interval(&value), (least, greatest)) {
            return Some(value);
        }
        let (least, period) = (
            Polynomial::number(least)?,
            Polynomial::number(greatest - least + 1).filter(|_| ty.rank != Rank::Bool)?,
        );
        self.divided(value.minus(&least)?, period, Rounding::Down, true)?.plus(&least)
    }

    pub fn divided(
        &self,
        numerator: Polynomial,
        divisor: Polynomial,
        rounding: Rounding,
        gives_remainder: bool,
    ) -> Option<Polynomial> {
        let (dividends, divisors) = (self.interval(&numerator), self.interval(&divisor));
        let is_natural = dividends.0 >= 0 && divisors.0 >= 0;
        let rounding = if is_natural && divisor.constant().is_some_and(|divisor| divisor > 0) {
            Rounding::Down
        } else if is_natural {
            Rounding::TowardZero
        } else {
            rounding
        };
        let pick = |quotient: Polynomial| {
            if gives_remainder { numerator.minus(&quotient.times(&divisor)?) } else { Some(quotient) }
        };
        if is_natural && dividends.1 < divisors.0 {
            return pick(0.into());
        }
        match (numerator.constant(), divisor.constant(), rounding) {
            (_, Some(0), _) => None,
            (Some(value), Some(by), Rounding::Down) => pick(value.div_euclid(by).into()),
            (Some(value), Some(by), Rounding::TowardZero) => pick(value.checked_div(by)?.into()),
            _ => Polynomial::division(Division { numerator, divisor, rounding, gives_remainder }),
        }
    }

    /// Bounds that hold whatever an expression's operands are.
    fn bounds(&mut self, expr: ExprId, ty: Integer) -> Option<Interval> {
        let by_constant = match *self.program.kind(expr) {
            ExprKind::Binary(BinaryOp::BitAnd, _, mask) => self
                .program
                .constant(mask)
                .map(|mask| ty.wrap(mask))
                .filter(|&mask| mask >= 0)
                .map(|mask| (0, mask)),
            ExprKind::Binary(BinaryOp::Rem, _, divisor) => self
                .program
                .constant(divisor)
                .filter(|&divisor| divisor > 0)
                .map(|divisor| (if ty.signed { 1 - divisor } else { 0 }, divisor - 1)),
            _ => None,
        };
        let bounds = by_constant.unwrap_or(type_interval(ty));
        (bounds.1 - bounds.0 < MAX_BOUNDED_WIDTH && self.analysis.effects_of([Node::Expr(expr)]).is_pure())
            .then_some(bounds)
    }

    pub fn interval(&self, value: &Polynomial) -> Interval {
        let times = |one: Interval, other: Interval| {
            let corners =
                [one.0, one.1].map(|one| [other.0, other.1].map(|other| one.saturating_mul(other))).concat();
            corners
                .iter()
                .fold((i128::MAX, i128::MIN), |so_far, &corner| (so_far.0.min(corner), so_far.1.max(corner)))
        };
        let products = value.terms().map(|(atoms, by)| {
            atoms.iter().fold((by.into(), by.into()), |so_far, atom| times(so_far, self.atom_interval(atom)))
        });
        let sum = products.fold((0_i128, 0_i128), |sum, term: Interval| {
            (sum.0.saturating_add(term.0), sum.1.saturating_add(term.1))
        });
        if is_within(sum, ANY_LONG) { sum } else { ANY_LONG }
    }

    pub fn atom_interval(&self, atom: &Atom) -> Interval {
        let of_variable = |symbol: SymbolId| self.ranges.get(&symbol).copied();
        let of_type = |ty: Option<Integer>| ty.map_or(ANY_LONG, type_interval);
        match *atom {
            Atom::Threads | Atom::OwnStride => (1, i32::MAX.into()),
            Atom::MyThread => {
                (0, self.program.options.static_threads.map_or(i32::MAX.into(), i128::from) - 1)
            }
            Atom::Counter(symbol) => of_variable(symbol)
                .unwrap_or_else(|| of_type(self.program.types.integer(self.program.symbols[symbol].ty))),
            Atom::Invariant(expr) => self
                .program
                .symbol(expr)
                .and_then(of_variable)
                .unwrap_or_else(|| of_type(self.integer_type(expr))),
            Atom::Bounded(_, bounds) => bounds,
            Atom::Division(ref of) => {
                match (self.interval(&of.numerator), self.interval(&of.divisor), of.rounding) {
                    (_, (..1, _), _) => ANY_LONG,
                    ((..0, _), (_, most), Rounding::TowardZero) if of.gives_remainder => (1 - most, most - 1),
                    (_, (_, most), _) if of.gives_remainder => (0, most - 1),
                    ((..0, _), _, Rounding::Unsigned) => ANY_LONG,
                    ((least @ 0.., most), (smallest, largest), _) => (least / largest, most / smallest),
                    ((least, most), (smallest, _), _) => (least.div_euclid(smallest), most.max(0) / smallest),
                }
            }
        }
    }

    pub fn pointer(&mut self, address: &Address) -> Option<Pointer> {
        let program = self.program;
        let whole = |base| Pointer { base, index: 0.into() };
        let mut pointer = match (program.declared_array(address.base), self.variable(address.base)) {
            (Some(array), _) => whole(Base::Object(array)),
            (_, Some(Value::Pointer(pointer))) => pointer,
            _ => whole(Base::Invariant(self.invariant(program.bare(address.base))?)),
        };
        for step in &address.steps {
            let elements = self.integer(step.index)?.times(&self.elements(step.unit)?)?;
            pointer.index = if step.backwards {
                pointer.index.minus(&elements)?
            } else {
                pointer.index.plus(&elements)?
            };
        }
        Some(pointer)
    }

    /// How many innermost elements a shared type has, unless a length is variable.
    pub fn elements(&self, ty: TypeId) -> Option<Polynomial> {
        self.program.types.lengths(ty).try_fold(Polynomial::from(1), |count, length| match length {
            Length::Fixed(length) => count.scaled(length.try_into().ok()?),
            Length::Threads(factor) => count.scaled(factor.try_into().ok()?)?.times(&Atom::Threads.into()),
            _ => None,
        })
    }

    fn invariant(&mut self, expr: ExprId) -> Option<ExprId> {
        let text = self.program.tree.text(self.program.tree[expr].span);
        (self.program.typed[expr].conversion == Conversion::None && self.is_invariant(expr))
            .then(|| *self.invariants.entry(text).or_insert(expr))
    }
}
