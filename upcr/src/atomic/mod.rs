//! Atomic memory operations (UPC 1.3 §7.6).
//!
//! An operation is an active message to its target's thread, so on this node it runs in place. One that
//! is relaxed and fetches nothing is a write like any other: it may travel later, together with others.

mod domain;
mod update;

pub use domain::Domain;
pub use update::{Operand, Update};

use crate::conduit::Conduit;
use crate::designators::Op;
use crate::message::{self, Delivery, Handler, Urgency};
use crate::{Ref, job, transfer};
use bytemuck::{Pod, Zeroable};

/// The arguments of `upc_atomic_relaxed` and `upc_atomic_strict`, after the domain.
pub struct Arguments {
    pub fetch: *mut u8,
    pub op: u64,
    pub target: Ref,
    pub first: *const u8,
    pub second: *const u8,
}

/// Fails, having done nothing, if the arguments do not suit each other.
///
/// # Safety
/// Each pointer that is not null points to an operand of the domain's type.
#[inline]
pub unsafe fn perform(domain: Domain, strict: bool, arguments: Arguments) -> Result<(), String> {
    let Arguments { fetch, target, .. } = arguments;
    // SAFETY: the caller's promise.
    let update = unsafe { checked_update(domain, &arguments)? };
    let size = domain.operand.size();
    if strict {
        transfer::fence();
    }
    job().conduit.before_atomic();
    transfer::settle(target, size);
    if fetch.is_null() && !strict && update.op != Op::Cswap && size <= 8 {
        message::send::<Post>(target.thread, Brief::new(target, update), &[], Urgency::Batched);
        return Ok(());
    }
    let request = Request { brief: Brief::new(target, update), high: (update.first >> 64) as u64 };
    let old = message::call::<Exchange>(target.thread, request, &update.second.to_ne_bytes());
    if !fetch.is_null() {
        // SAFETY: the caller's promise.
        unsafe { store(fetch, old, size) };
    }
    if strict {
        transfer::fence();
    }
    Ok(())
}

#[inline]
unsafe fn checked_update(domain: Domain, arguments: &Arguments) -> Result<Update, String> {
    let (op, size) = (Op::from_bits(arguments.op).map_err(|error| error.to_string())?, domain.operand.size());
    if !domain.allows(op) {
        return Err(format!("{op} is not among the domain's operations"));
    } else if arguments.target.is_null() {
        return Err("`target` is a null pointer".into());
    } else if arguments.target.offset & (size as u64 - 1) != 0 {
        return Err(format!("`target` is not aligned to {size} bytes"));
    } else if op == Op::Get && arguments.fetch.is_null() {
        return Err(format!("{op} needs `fetch_ptr`"));
    }
    let operand = |name, address: *const u8, needed| match needed {
        false => Ok(0),
        true if address.is_null() => Err(format!("{op} needs `{name}`")),
        // SAFETY: the promise of `perform`.
        true => Ok(unsafe { load(address, size) }),
    };
    let first = operand("operand1", arguments.first, !matches!(op, Op::Get | Op::Inc | Op::Dec))?;
    let second = operand("operand2", arguments.second, op == Op::Cswap)?;
    Ok(Update { operand: domain.operand, op, first, second })
}

#[inline]
unsafe fn load(address: *const u8, size: usize) -> u128 {
    // SAFETY: the caller's `address` holds `size` bytes.
    unsafe {
        match size {
            4 => address.cast::<u32>().read_unaligned().into(),
            8 => address.cast::<u64>().read_unaligned().into(),
            _ => address.cast::<u128>().read_unaligned(),
        }
    }
}

#[inline]
unsafe fn store(address: *mut u8, bits: u128, size: usize) {
    // SAFETY: the caller's `address` holds `size` bytes.
    unsafe {
        match size {
            4 => address.cast::<u32>().write_unaligned(bits as u32),
            8 => address.cast::<u64>().write_unaligned(bits as u64),
            _ => address.cast::<u128>().write_unaligned(bits),
        }
    }
}

/// An update with one operand of at most 8 bytes, in as few bytes as it takes.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Brief {
    offset: u64,
    first: u64,
    operand: u8,
    op: u8,
}

impl Brief {
    #[inline]
    fn new(target: Ref, update: Update) -> Brief {
        Brief {
            offset: target.offset,
            first: update.first as u64,
            operand: update.operand as u8,
            op: update.op as u8,
        }
    }

    #[inline]
    fn apply(self, delivery: Delivery, high: u64, second: u128) -> u128 {
        let (operand, op) =
            Operand::from_repr(self.operand).zip(Op::from_repr(self.op)).expect("made by `new`");
        let first = u128::from(high) << 64 | u128::from(self.first);
        // SAFETY: only `perform` sends this; it checks the alignment, and its caller vouches for the target.
        unsafe { Update { operand, op, first, second }.apply(delivery.home.at(self.offset), false) }
    }
}

pub(crate) struct Post;

impl Handler for Post {
    type Request = Brief;
    type Reply = ();

    #[inline]
    fn handle(delivery: Delivery, brief: Brief, _: &[u8]) {
        brief.apply(delivery, 0, 0);
    }
}

/// Any update. The payload is the second operand, and the reply the old value.
pub(crate) struct Exchange;

#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Request {
    brief: Brief,
    /// The rest of a wide pointer's first operand.
    high: u64,
}

impl Handler for Exchange {
    type Request = Request;
    type Reply = u128;

    #[inline]
    fn handle(delivery: Delivery, request: Request, second: &[u8]) -> u128 {
        request.brief.apply(delivery, request.high, bytemuck::pod_read_unaligned(second))
    }
}
