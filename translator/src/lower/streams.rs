//! The C for the optimiser's values and streams, and for the accesses that a stream serves.

use upcc_syntax::{ExprId, ExprKind, Node};

use super::Lowerer;
use crate::opt::{self, Anchor, Atom, Base, Pointer, Polynomial, Rounding, Stream, Transfer, Use};
use crate::program::SymbolId;
use crate::types::TypeId;

/// A copy keeps a stride that leaves no more than this many bytes between pieces (`upcr_window_gap`).
const WINDOW_GAP: u64 = 256;

/// No sum of a polynomial's terms overflows a `long` if each has fewer bits than this.
const SAFE_TERM_BITS: u32 = 58;
const THREAD_BITS: u32 = 24;

/// An element that is reached through a stream, as `pointer[index + offset]`.
pub struct Served {
    pub pointer: String,
    pub index: String,
    pub offset: Polynomial,
    /// If set, the element is so many bytes from `pointer` as this table says at `index + offset`.
    pub map: Option<String>,
}

/// `count` times `factor`, without the ones and zeros.
pub fn product(count: &str, factor: &str) -> String {
    match factor {
        "0" | "1" => if factor == "0" { factor } else { count }.to_owned(),
        _ if count == "1" => factor.to_owned(),
        _ if factor.contains(' ') => format!("{count} * ({factor})"),
        _ => format!("{count} * {factor}"),
    }
}

pub fn sum(one: &str, other: &str) -> String {
    match (one, other.strip_prefix('-')) {
        ("0", _) => other.to_owned(),
        _ if other == "0" => one.to_owned(),
        (_, Some(negated)) => format!("{one} - {negated}"),
        _ => format!("{one} + {other}"),
    }
}

impl Lowerer<'_> {
    pub(super) fn is_in_run(&self, lvalue: ExprId) -> bool {
        !self.loops.served.is_empty()
            && Anchor::around(self.program, lvalue)
                .iter()
                .any(|anchor| self.loops.served.contains_key(anchor))
    }

    /// Whether an access is gone, having been part of an address that a stream has replaced.
    pub(super) fn is_replaced(&self, lvalue: ExprId) -> bool {
        self.loops
            .served
            .iter()
            .any(|(&anchor, served)| opt::replaces(self.program, anchor, &served.offset, lvalue))
    }

    /// An element as a C lvalue, if a stream serves it. Any `++` in its address is still carried out.
    pub(super) fn run_element(&mut self, anchor: Anchor) -> Option<String> {
        let served = self.loops.served.get(&anchor)?.clone();
        let (pointer, index) = (&served.pointer, sum(&served.index, &self.polynomial(&served.offset)));
        let element = match &served.map {
            Some(map) => format!("(*(__typeof__({pointer}))upcr_bytes_on({pointer}, {map}[{index}]))"),
            None => format!("{pointer}[{index}]"),
        };
        let mut steps = Vec::new();
        self.tree.each(Node::Expr(anchor.operand(self.program)), &mut |node| {
            steps.extend(if let Node::Expr(part) = node {
                matches!(self.tree[part].kind, ExprKind::Step { .. }).then_some(part)
            } else {
                None
            });
        });
        let steps: String = steps.into_iter().map(|step| format!("(void){}, ", self.operand(step))).collect();
        Some(if steps.is_empty() { element } else { format!("(*({steps}&{element}))") })
    }

    /// A polynomial as an expression of type `long`, or a number.
    pub(super) fn polynomial(&mut self, value: &Polynomial) -> String {
        self.sum_of_products(value, Self::atom)
    }

    /// The same for a value that need not be an index. The program may hash with it, modulo 2^64.
    pub(super) fn wrapping(&mut self, value: &Polynomial) -> String {
        let is_small = |(atoms, coefficient): (&[Atom], i64)| {
            let bits: u32 = atoms.iter().map(|atom| self.atom_bits(atom)).sum();
            bits + coefficient.unsigned_abs().ilog2() < SAFE_TERM_BITS
        };
        let has_no_arithmetic = matches!(value.terms().collect::<Vec<_>>()[..], [([], _) | ([_], 1)]);
        if has_no_arithmetic || value.terms().all(is_small) {
            return self.polynomial(value);
        }
        let unsigned = |this: &mut Self, atom: &Atom| {
            let text = this.atom(atom);
            format!("(unsigned long){}", text.strip_prefix("(long)").unwrap_or(&text))
        };
        format!("(long)({})", self.sum_of_products(value, unsigned))
    }

    fn atom_bits(&self, atom: &Atom) -> u32 {
        let ty = match *atom {
            Atom::Counter(symbol) => self.program.symbols[symbol].ty,
            Atom::Invariant(expr) | Atom::Bounded(expr, _) => self.program.ty(expr),
            Atom::Threads | Atom::MyThread | Atom::OwnStride => return THREAD_BITS,
            Atom::Division(_) => return u64::BITS,
        };
        self.program.types.integer(ty).map_or(u64::BITS, |ty| ty.bits())
    }

    fn sum_of_products(&mut self, value: &Polynomial, factor: impl Fn(&mut Self, &Atom) -> String) -> String {
        let (constant, variable): (Vec<_>, Vec<_>) = value.terms().partition(|(atoms, _)| atoms.is_empty());
        variable.into_iter().chain(constant).fold("0".to_owned(), |text, (atoms, coefficient)| {
            let mut factors: Vec<String> = atoms.iter().map(|atom| factor(self, atom)).collect();
            match coefficient.unsigned_abs() {
                1 if !factors.is_empty() => {}
                size if coefficient == i64::MIN => return sum(&text, &format!("(long){size}UL")),
                size => factors.push(size.to_string()),
            }
            sum(&text, &format!("{}{}", if coefficient < 0 { "-" } else { "" }, factors.join(" * ")))
        })
    }

    /// A counter as an lvalue.
    pub(super) fn counter(&self, symbol: SymbolId) -> String {
        self.private_name(symbol).unwrap_or_else(|| self.program.name_of(symbol).to_owned())
    }

    fn atom(&mut self, atom: &Atom) -> String {
        match *atom {
            Atom::Threads => "(long)upcr_threads()".to_owned(),
            Atom::MyThread => "(long)upcr_mythread()".to_owned(),
            Atom::OwnStride => self.loops.own_stride.clone(),
            Atom::Counter(symbol) => format!("(long){}", self.counter(symbol)),
            Atom::Invariant(expr) | Atom::Bounded(expr, _) => format!("(long){}", self.operand(expr)),
            Atom::Division(ref of) => {
                let (numerator, divisor) = (self.wrapping(&of.numerator), self.wrapping(&of.divisor));
                let function = match of.rounding {
                    Rounding::Down => "floor",
                    Rounding::TowardZero => "signed",
                    Rounding::Unsigned => "unsigned",
                };
                format!(
                    "upcr_{function}_{}({numerator}, {divisor})",
                    if of.gives_remainder { "mod" } else { "div" }
                )
            }
        }
    }

    pub(super) fn base(&mut self, base: Base) -> String {
        match base {
            Base::Object(object) => self.proxy(object),
            Base::Invariant(expr) => self.value(expr),
            Base::Counter(symbol) => self.counter(symbol),
        }
    }

    pub(super) fn pointer(&mut self, pointer: &Pointer, target: TypeId) -> String {
        let (base, index) = (self.base(pointer.base), self.polynomial(&pointer.index));
        if pointer.index.is_zero() { base } else { self.add(&base, &index, target) }
    }

    /// Where a stream's window begins, counted from the start of a block.
    pub(super) fn stream_position(&mut self, stream: &Stream) -> String {
        let index = self.polynomial(&stream.first.index);
        match stream.first.base {
            base if stream.block > 1 && !matches!(base, Base::Object(_)) => {
                sum(&format!("upcr_phase({})", self.base(base)), &index)
            }
            _ => index,
        }
    }

    /// Where a stream's window begins. With a `lead`, it is the place in the block that the stream is in
    /// that many elements on, moved back so that the same indexes serve.
    pub(super) fn stream_place(&mut self, stream: &Stream, lead: &str) -> String {
        let (base, size, block) = (self.base(stream.first.base), self.element_size(stream.ty), stream.block);
        let index = sum(&self.polynomial(&stream.first.index), lead);
        let place = match (stream.first.base, block) {
            (Base::Object(_), _) | (_, 0 | 1) if index == "0" => base,
            (_, 0) => format!("upcr_add_indefinite({base}, {index}, {size})"),
            (Base::Object(_), _) => format!("upcr_array_place({base}, {index}, {block}, {size})"),
            (_, 1) => format!("upcr_add_cyclic({base}, {index}, {size})"),
            _ => format!("upcr_element({base}, {index}, {block}, {size})"),
        };
        if lead == "0" { place } else { format!("upcr_add_indefinite({place}, -({lead}), {size})") }
    }

    /// How a stream's run is copied from another node. Its pointer may be one of several.
    pub(super) fn window_mode(&self, stream: &Stream, is_only: bool) -> Option<String> {
        let mode = match stream.transfer {
            Transfer::None => "none",
            Transfer::Copy(Use::Read) => "read",
            // Each of a stream's two pointers reaches only some of its pieces.
            Transfer::Copy(Use::Overwrite) if is_only => "overwrite",
            Transfer::Copy(_) => "update",
        };
        self.program.options.remote_memory.then(|| format!("upcr_window_{mode}"))
    }

    /// Whether a copy may have a shorter stride than the data.
    pub(super) fn may_be_packed(&self, stream: &Stream, stride: &str) -> bool {
        let gap = || {
            stride.parse::<i64>().ok()?.unsigned_abs().checked_mul(self.program.relied_on_size(stream.ty)?)
        };
        stream.transfer != Transfer::None
            && !matches!(stride, "0" | "1" | "-1")
            && gap().is_none_or(|gap| gap > WINDOW_GAP)
    }

    /// Declares a pointer to `place`. Returns the stride to use.
    pub(super) fn declare_stream(
        &mut self,
        stream: &Stream,
        name: &str,
        stride: &str,
        place: String,
        run: &str,
        lines: &mut Vec<String>,
    ) -> String {
        let (size, mut stride, mut packed) =
            (self.element_size(stream.ty), stride.to_owned(), "0".to_owned());
        if self.may_be_packed(stream, &stride) {
            lines.push(format!("long {name}_step = {stride};"));
            (packed, stride) = (format!("&{name}_step"), format!("{name}_step"));
        }
        let address = match self.window_mode(stream, true) {
            Some(mode) => {
                format!("upcr_open(&{run}, {place}, {}, {stride}, {packed}, {size}, {mode})", stream.width)
            }
            None => format!("upcr_at({place})"),
        };
        lines.push(self.stream_declaration(stream, name, address));
        stride
    }

    pub(super) fn stream_declaration(&mut self, stream: &Stream, name: &str, address: String) -> String {
        let object = if let Base::Object(object) = stream.first.base { Some(object) } else { None };
        format!(
            "{} = upcr_stream({});",
            self.declare_pointer(stream.ty, name),
            self.anchored(object, address)
        )
    }

    /// A name for a stream's pointer, after the variable that it walks.
    pub(super) fn stream_name(&mut self, stream: &Stream) -> String {
        let variable = match stream.first.base {
            Base::Object(symbol) | Base::Counter(symbol) => Some(symbol),
            Base::Invariant(expr) => self.program.symbol(expr).or_else(|| self.program.root_variable(expr)),
        };
        self.temporary(variable.map_or("data", |variable| self.program.name_of(variable)))
    }
}
