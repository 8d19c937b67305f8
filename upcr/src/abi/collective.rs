//! `<upcr/collective.h>` and `<bupc_collectivev.h>`.
//!
//! Each function is unsafe because it trusts the program's arguments as far as the specification does.

use crate::collective::operator::{Function, LongDoubleArithmetic, Operation};
use crate::collective::reduce::{Kind, Reduction};
use crate::collective::values::Value;
use crate::collective::{Call, movement, permute};
use crate::designators::{Op, Type};
use crate::{Ref, Thread};
use std::ffi::c_int;

macro_rules! movements {
    ($($symbol:ident => $name:ident,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol(dst: Ref, src: Ref, size: usize, flags: c_int) {
            // SAFETY: the program's promise.
            let work = |call| unsafe { movement::$name(call, dst, src, size) };
            Call::run(concat!("upc_all_", stringify!($name)), flags, work);
        }
    )*};
}

movements! {
    upcr_all_broadcast => broadcast,
    upcr_all_scatter => scatter,
    upcr_all_gather => gather,
    upcr_all_gather_all => gather_all,
    upcr_all_exchange => exchange,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_all_permute(dst: Ref, src: Ref, perm: Ref, size: usize, flags: c_int) {
    // SAFETY: the program's promise.
    Call::run("upc_all_permute", flags, |call| unsafe { permute::permute(call, dst, src, perm, size) });
}

/// The UPC function that reduces `element` in this way.
pub fn reduction_name(kind: Kind, element: Type) -> &'static str {
    macro_rules! names {
        ($($element:ident $suffix:literal),*) => {
            match element {
                $(Type::$element => &[
                    concat!("upc_all_reduce", $suffix),
                    concat!("bupc_all_reduce_all", $suffix),
                    concat!("upc_all_prefix_reduce", $suffix),
                ],)*
            }
        };
    }
    let names: &[&str; 3] = names!(I8 "C", U8 "UC", I16 "S", U16 "US", I32 "I", U32 "UI", I64 "L", U64 "UL",
           Float "F", Double "D", LongDouble "LD", Pointer "");
    names[kind as usize]
}

#[inline]
fn operation(name: &str, op: u64, function: Function, long_double: LongDoubleArithmetic) -> Operation {
    let op = Op::from_bits(op).unwrap_or_else(|unknown| Thread::current().fatal(name, unknown));
    Operation { op, function, long_double }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_all_reduce(
    dst: Ref,
    src: Ref,
    op: u64,
    elements: usize,
    block: usize,
    function: Function,
    flags: c_int,
    kind: Kind,
    element: c_int,
    long_double: LongDoubleArithmetic,
) {
    let element = Type::from_code(element).expect("the header names a type");
    let name = reduction_name(kind, element);
    let operation = operation(name, op, function, long_double);
    let reduction = Reduction { kind, dst, src, elements, block, operation };
    // SAFETY: the program's promise.
    Call::run(name, flags, |call| unsafe { reduction.run(call, element) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_allv_broadcast(address: *mut u8, size: usize, root: c_int) {
    // SAFETY: the program's promise.
    unsafe { Value { address, size }.broadcast(root) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_allv_scatter(address: *mut u8, size: usize, root: c_int, array: *const u8) {
    // SAFETY: the program's promise.
    unsafe { Value { address, size }.scatter(root, array) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_allv_gather(address: *mut u8, size: usize, root: c_int, array: *mut u8) -> *mut u8 {
    // SAFETY: the program's promise.
    unsafe { Value { address, size }.gather(root, array) };
    array
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_allv_permute(address: *mut u8, size: usize, to: c_int) {
    // SAFETY: the program's promise.
    unsafe { Value { address, size }.permute(to) }
}

/// The type that `UPCR_ARITHMETIC` describes.
fn arithmetic_type(name: &str, size: usize, class: c_int) -> Type {
    match (class, size) {
        (0, 1) => Type::U8,
        (0, 2) => Type::U16,
        (0, 4) => Type::U32,
        (0, 8) => Type::U64,
        (1, 1) => Type::I8,
        (1, 2) => Type::I16,
        (1, 4) => Type::I32,
        (1, 8) => Type::I64,
        (2, 4) => Type::Float,
        (2, 8) => Type::Double,
        (2, 16) => Type::LongDouble,
        _ => Thread::current().fatal(name, "this type cannot be reduced"),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_allv_reduce(
    address: *mut u8,
    size: usize,
    class: c_int,
    long_double: LongDoubleArithmetic,
    root: c_int,
    op: u64,
) {
    let name = "bupc_allv_reduce";
    let (element, operation) = (arithmetic_type(name, size, class), operation(name, op, None, long_double));
    // SAFETY: the program's promise.
    unsafe { Value { address, size }.reduce(name, element, Some(root), operation) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn upcr_allv_prefix_reduce(
    address: *mut u8,
    size: usize,
    class: c_int,
    long_double: LongDoubleArithmetic,
    op: u64,
) {
    let name = "bupc_allv_prefix_reduce";
    let (element, operation) = (arithmetic_type(name, size, class), operation(name, op, None, long_double));
    // SAFETY: the program's promise.
    unsafe { Value { address, size }.reduce(name, element, None, operation) }
}
