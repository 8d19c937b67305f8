//! Integer values as sums of products, so that indexes can be compared, differenced and bounded.
//!
//! A polynomial stands for its value as a `long`. Where C computes in a narrower type that may wrap,
//! the wrapping is spelled out as a remainder.

use std::collections::BTreeMap;
use std::rc::Rc;

use upcc_syntax::ExprId;

use crate::program::SymbolId;

/// Real indexes are far smaller, and these limits keep the algebra quick and free of overflow.
const MAX_TERMS: usize = 24;
const MAX_DEGREE: usize = 4;
const MAX_COEFFICIENT: i64 = 1 << 48;
const MAX_NESTED_DIVISIONS: u8 = 4;

/// The least and the greatest value.
pub type Interval = (i128, i128);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Atom {
    Threads,
    MyThread,
    /// A loop's counter, as it was when the iteration began.
    Counter(SymbolId),
    /// An expression that has one value throughout the loop.
    Invariant(ExprId),
    /// An expression of which only bounds are known.
    Bounded(ExprId, Interval),
    Division(Rc<Division>),
    /// How many iterations apart a thread's own are, in a loop that deals them out cyclically.
    OwnStride,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Division {
    pub numerator: Polynomial,
    pub divisor: Polynomial,
    pub rounding: Rounding,
    pub gives_remainder: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rounding {
    TowardZero,
    /// The divisor is a positive constant.
    Down,
    /// Both operands are `unsigned long`.
    Unsigned,
}

/// Each product of atoms, in order, with its coefficient, which is not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Vec<Atom>, i64>);

impl From<i64> for Polynomial {
    fn from(value: i64) -> Self {
        Polynomial((value != 0).then_some((Vec::new(), value)).into_iter().collect())
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Self {
        Polynomial([(vec![atom], 1)].into())
    }
}

impl Polynomial {
    pub fn number(value: i128) -> Option<Self> {
        i64::try_from(value).ok().map(Polynomial::from)
    }

    pub fn division(division: Division) -> Option<Self> {
        let depth = division.numerator.division_depth().max(division.divisor.division_depth());
        (depth < MAX_NESTED_DIVISIONS).then(|| Atom::Division(Rc::new(division)).into())
    }

    fn division_depth(&self) -> u8 {
        let depth = |atom: &Atom| match atom {
            Atom::Division(of) => 1 + of.numerator.division_depth().max(of.divisor.division_depth()),
            _ => 0,
        };
        self.0.keys().flatten().map(depth).max().unwrap_or(0)
    }

    pub fn from_terms(terms: impl IntoIterator<Item = (Vec<Atom>, i64)>) -> Option<Self> {
        let mut sum = BTreeMap::new();
        for (mut atoms, coefficient) in terms {
            atoms.sort();
            let entry = sum.entry(atoms).or_insert(0_i64);
            *entry = entry.checked_add(coefficient)?;
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        let is_small = |(atoms, coefficient): (&Vec<Atom>, &i64)| {
            atoms.len() <= MAX_DEGREE && coefficient.unsigned_abs() <= MAX_COEFFICIENT as u64
        };
        (sum.len() <= MAX_TERMS && sum.iter().all(is_small)).then_some(Polynomial(sum))
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[Atom], i64)> {
        self.0.iter().map(|(atoms, &coefficient)| (atoms.as_slice(), coefficient))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn constant_term(&self) -> i64 {
        self.0.get(&[][..]).copied().unwrap_or(0)
    }

    pub fn constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant_term())
    }

    /// The division that this is, if it is nothing more.
    pub fn as_division(&self) -> Option<&Division> {
        match self.terms().collect::<Vec<_>>()[..] {
            [([Atom::Division(division)], 1)] => Some(division),
            _ => None,
        }
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::from_terms(self.0.clone().into_iter().chain(other.0.clone()))
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.scaled(-1)?)
    }

    pub fn scaled(&self, factor: i64) -> Option<Self> {
        self.times(&factor.into())
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let products = self.terms().flat_map(|one| {
            other.terms().map(move |other| Some(([one.0, other.0].concat(), one.1.checked_mul(other.1)?)))
        });
        Self::from_terms(products.collect::<Option<Vec<_>>>()?)
    }

    /// The quotient by a single term, if that divides every term of this.
    pub fn exactly_over(&self, divisor: &Self) -> Option<Self> {
        let [(factors, by)] = divisor.terms().collect::<Vec<_>>()[..] else { return None };
        let divided = self.terms().map(|(atoms, coefficient)| {
            let mut atoms = atoms.to_vec();
            for factor in factors {
                atoms.remove(atoms.iter().position(|atom| atom == factor)?);
            }
            (coefficient.checked_rem(by)? == 0).then(|| (atoms, coefficient / by))
        });
        Self::from_terms(divided.collect::<Option<Vec<_>>>()?)
    }

    /// The largest divisor of `period` that divides every term but the constant one.
    pub fn granularity(&self, period: i64) -> i64 {
        self.terms()
            .filter(|(atoms, _)| !atoms.is_empty())
            .fold(period, |so_far, (_, coefficient)| gcd(so_far, coefficient))
    }

    /// Whether `test` holds for any atom, inside divisions too.
    pub fn has(&self, test: &impl Fn(&Atom) -> bool) -> bool {
        self.0.keys().flatten().any(|atom| atom.has(test))
    }
}

impl Atom {
    pub fn has(&self, test: &impl Fn(&Atom) -> bool) -> bool {
        test(self) || matches!(self, Atom::Division(of) if of.numerator.has(test) || of.divisor.has(test))
    }
}

pub fn gcd(mut one: i64, mut other: i64) -> i64 {
    while other != 0 {
        (one, other) = (other, one % other);
    }
    one.abs()
}
