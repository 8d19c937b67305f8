//! Stands between the program and the runtime's entry points.
//!
//! `upcc` gives the linker `--wrap` for each symbol here. So the tools also see the barriers, locks and
//! allocations of files that were compiled without them, and the runtime's calls to itself go unseen.

use super::check::{Kind, allocation};
use super::operation::Argument::{Number, Pointer};
use super::operation::{Access, Argument, Collective, Operation, Order, Span};
use super::{copied, is_checking, site, watch, watch_attempt};
use crate::abi::{collective::reduction_name, foreign::own_part, locality::upcr_local_to_shared};
use crate::atomic::Domain;
use crate::designators::{Op, Type};
use crate::nonblocking::Memory;
use crate::program::Literal;
use crate::sync_mode::SyncMode;
use crate::{Ref, Thread, heap, job};
use std::ffi::c_int;

/// An argument or result that the tools only pass on.
type Word = usize;

/// Defines `__wrap_NAME`, in whose body `real` is a closure that makes the original call.
macro_rules! wrap {
    ($(fn $name:ident($($argument:ident: $ty:ty),* $(,)?) $(-> $result:ty)? = |$real:pat_param| $body:expr;)*) => {$(
        const _: () = {
            unsafe extern "C" {
                #[link_name = concat!("__real_", stringify!($name))]
                fn original($($argument: $ty),*) $(-> $result)?;
            }

            #[unsafe(export_name = concat!("__wrap_", stringify!($name)))]
            unsafe extern "C" fn wrapper($($argument: $ty),*) $(-> $result)? {
                // SAFETY: the program made this very call.
                let $real = || unsafe { original($($argument),*) };
                $body
            }
        };
    )*};
}

wrap! {
    fn upcr_notify(value: i64, at: Literal) = |real| site::within(at, || watch(Operation::Notify, real));
    fn upcr_wait(value: i64, at: Literal) = |real| site::within(at, || watch(Operation::Wait, real));
    fn upcr_barrier(value: i64, at: Literal) = |real| site::within(at, || watch(Operation::Barrier, real));
    fn upcr_waiting() = |real| watch(Operation::Spin, real);
    fn upc_global_exit(status: c_int) = |real| watch(Operation::GlobalExit, real);

    fn upcr_lock(lock: Ref) = |real| watch(Operation::Lock(lock), real);
    fn upcr_unlock(lock: Ref) = |real| watch(Operation::Unlock(lock), real);
    fn upcr_lock_attempt(lock: Ref) -> c_int = |real| attempt(Operation::LockAttempt(lock), real);

    fn upcr_sem_post(semaphore: Ref, count: u64) = |real| watch(Operation::Post(semaphore), real);
    fn upcr_sem_wait(semaphore: Ref, count: u64) = |real| watch(Operation::Take(semaphore, count), real);
    fn upcr_sem_try(semaphore: Ref, count: u64) -> c_int = |real| attempt(Operation::TakeAttempt(semaphore), real);
    fn upcr_memput_signal(to: Ref, from: Word, size: u64, semaphore: Ref, count: u64) = |real| {
        copied(to, size, Access::WRITE);
        watch(Operation::Post(semaphore), real)
    };

    fn upcr_start_copy(to: Memory, from: Memory, size: usize) -> Word = |real| {
        super::copied_between(to.shared, from.shared, size);
        real()
    };
    fn upcr_any_atomic(function: c_int, domain: u64, fetch: Word, op: u64, target: Ref, a: Word, b: Word) = |real| {
        let Some(domain) = Domain::from_offset(domain) else { return real() };
        let mut access = Access::ATOMIC;
        access.set(Access::STRICT, function & 1 == 1);
        access.set(Access::WRITE, op != Op::Get.bit());
        watch(Operation::Atomic { target, size: domain.operand.size() as u64, access, fetches: fetch != 0 }, real)
    };
}

/// The statement `upc_fence`, as against the fences around a strict access.
#[unsafe(no_mangle)]
extern "C" fn upcr_watched_fence(at: Literal) {
    site::within(at, || watch(Operation::Fence, crate::transfer::fence));
}

fn attempt(operation: Operation, real: impl FnOnce() -> c_int) -> c_int {
    watch_attempt(operation, || real() != 0).into()
}

wrap! {
    fn upcr_alloc(blocks: u64, size: u64) -> Ref = |real| local(Kind::Local, blocks.saturating_mul(size), real);
    fn upcr_global_lock_alloc() -> Ref = |real| local(Kind::Lock, 1, real);
    fn upcr_sem_alloc(flags: c_int) -> Ref = |real| local(Kind::Semaphore, 1, real);
    fn upcr_global_alloc(blocks: u64, size: u64) -> Ref = |real| {
        if is_checking() { allocation::global(blocks, size) } else { real() }
    };
    fn upcr_all_alloc(blocks: u64, size: u64) -> Ref = |real| {
        all_alloc(blocks, size, || if is_checking() { allocation::all(blocks, size) } else { real() })
    };
    fn upcr_all_lock_alloc() -> Ref = |real| collective("upc_all_lock_alloc", &[], Order::Barrier, || {
        if is_checking() { allocation::all_lock(real()) } else { real() }
    });

    fn upcr_free(block: Ref) = |real| if is_checking() { allocation::free("upc_free", block, false) } else { real() };
    fn upcr_lock_free(lock: Ref) = |real| {
        if is_checking() { allocation::free("upc_lock_free", lock, true) } else { real() }
    };
    fn upcr_all_free(block: Ref) = |real| all_free("upc_all_free", block, false, real);
    fn upcr_all_lock_free(lock: Ref) = |real| all_free("upc_all_lock_free", lock, true, real);
}

wrap! {
    fn bupc_extern_notify(value: c_int) = |real| watch(Operation::Notify, real);
    fn bupc_extern_wait(value: c_int) = |real| watch(Operation::Wait, real);
    fn bupc_extern_barrier(value: c_int) = |real| watch(Operation::Barrier, real);
    fn bupc_extern_alloc(size: u64) -> *mut u8 = |real| match is_checking() {
        true => own_part(allocation::local(Kind::Local, size, || heap::alloc(Thread::current(), size))),
        false => real(),
    };
    fn bupc_extern_all_alloc(blocks: u64, size: u64) -> *mut u8 = |real| {
        all_alloc(blocks, size, || if is_checking() { own_part(allocation::all(blocks, size)) } else { real() })
    };
    fn bupc_extern_free(address: *const u8, thread: c_int) = |real| match is_checking() {
        true => allocation::free("bupc_extern_free", upcr_local_to_shared(address, thread, 0), false),
        false => real(),
    };
}

fn all_alloc<R>(blocks: u64, size: u64, run: impl FnOnce() -> R) -> R {
    collective("upc_all_alloc", &[("nblocks", Number(blocks)), ("nbytes", Number(size))], Order::Barrier, run)
}

fn local(kind: Kind, size: u64, real: impl Fn() -> Ref) -> Ref {
    if is_checking() { allocation::local(kind, size, real) } else { real() }
}

fn all_free(name: &'static str, block: Ref, is_lock: bool, real: impl FnOnce()) {
    let run = || if is_checking() { allocation::all_free(name, block, is_lock) } else { real() };
    collective(name, &[("ptr", Pointer(block))], Order::Barrier, run);
}

fn collective<R>(
    name: &str,
    arguments: &[(&'static str, Argument)],
    order: Order,
    real: impl FnOnce() -> R,
) -> R {
    watch(Operation::Collective(Collective { name, arguments, order, data: &[] }), real)
}

fn order(name: &str, flags: c_int) -> Order {
    Order::Flags(SyncMode::parse(Thread::current(), name, flags))
}

fn movement(
    name: &str,
    dst: Ref,
    src: Ref,
    size: u64,
    flags: c_int,
    [to, from]: [Span; 2],
    real: impl FnOnce(),
) {
    let arguments = &[
        ("dst", Pointer(dst)),
        ("src", Pointer(src)),
        ("nbytes", Number(size)),
        ("flags", Number(flags as u64)),
    ];
    let data = &[(from, Access::READ), (to, Access::WRITE)];
    watch(Operation::Collective(Collective { name, arguments, order: order(name, flags), data }), real);
}

fn for_all(size: u64) -> u64 {
    size.saturating_mul(job().threads.into())
}

wrap! {
    fn upcr_all_broadcast(dst: Ref, src: Ref, size: u64, flags: c_int) = |real| {
        let spans = [Span::on_each(dst, size), Span::on_one(src, size)];
        movement("upc_all_broadcast", dst, src, size, flags, spans, real)
    };
    fn upcr_all_scatter(dst: Ref, src: Ref, size: u64, flags: c_int) = |real| {
        let spans = [Span::on_each(dst, size), Span::on_one(src, for_all(size))];
        movement("upc_all_scatter", dst, src, size, flags, spans, real)
    };
    fn upcr_all_gather(dst: Ref, src: Ref, size: u64, flags: c_int) = |real| {
        let spans = [Span::on_one(dst, for_all(size)), Span::on_each(src, size)];
        movement("upc_all_gather", dst, src, size, flags, spans, real)
    };
    fn upcr_all_gather_all(dst: Ref, src: Ref, size: u64, flags: c_int) = |real| {
        let spans = [Span::on_each(dst, for_all(size)), Span::on_each(src, size)];
        movement("upc_all_gather_all", dst, src, size, flags, spans, real)
    };
    fn upcr_all_exchange(dst: Ref, src: Ref, size: u64, flags: c_int) = |real| {
        let spans = [dst, src].map(|start| Span::on_each(start, for_all(size)));
        movement("upc_all_exchange", dst, src, size, flags, spans, real)
    };
    fn upcr_all_permute(dst: Ref, src: Ref, perm: Ref, size: u64, flags: c_int) = |real| {
        let name = "upc_all_permute";
        let arguments = &[
            ("dst", Pointer(dst)),
            ("src", Pointer(src)),
            ("perm", Pointer(perm)),
            ("nbytes", Number(size)),
            ("flags", Number(flags as u64)),
        ];
        let data = &[
            (Span::on_each(perm, size_of::<c_int>() as u64), Access::READ),
            (Span::on_each(src, size), Access::READ),
            (Span::on_each(dst, size), Access::WRITE),
        ];
        watch(Operation::Collective(Collective { name, arguments, order: order(name, flags), data }), real)
    };
    fn upcr_all_reduce(
        dst: Ref, src: Ref, op: u64, count: u64, block: u64, function: Word, flags: c_int,
        kind: crate::collective::reduce::Kind, element: c_int, long_double: Word,
    ) = |real| {
        use crate::collective::reduce::Kind::{Prefix, ToAll, ToOne};
        let Some(element) = Type::from_code(element) else { return real() };
        let (name, size) = (reduction_name(kind, element), size_of_element(element));
        let arguments = &[
            ("dst", Pointer(dst)),
            ("src", Pointer(src)),
            ("op", Number(op)),
            ("nelems", Number(count)),
            ("blk_size", Number(block)),
            ("flags", Number(flags as u64)),
        ];
        let result = match kind {
            ToOne => Span::on_one(dst, size),
            ToAll => Span::on_each(dst, size),
            Prefix => Span::of_elements(dst, count, block, size),
        };
        let data = &[(Span::of_elements(src, count, block, size), Access::READ), (result, Access::WRITE)];
        watch(Operation::Collective(Collective { name, arguments, order: order(name, flags), data }), real)
    };
}

fn size_of_element(element: Type) -> u64 {
    match element {
        Type::I8 | Type::U8 => 1,
        Type::I16 | Type::U16 => 2,
        Type::I32 | Type::U32 | Type::Float => 4,
        Type::I64 | Type::U64 | Type::Double | Type::Pointer => 8,
        Type::LongDouble => 16,
    }
}

/// Collectives of which the tools need only the name and the single-valued integer arguments.
macro_rules! wrap_collectives {
    ($(fn $symbol:ident $parameters:tt $(-> $result:ty)? = $name:expr, [$($same:ident),*];)*) => {
        wrap! {$(
            fn $symbol $parameters $(-> $result)? = |real| {
                collective($name, &[$((stringify!($same), Number($same as u64))),*], Order::Partial, real)
            };
        )*}
    };
}

/// The name of a file transfer of this `kind`.
macro_rules! transfer_name {
    ($kind:ident, $memory:literal) => {
        [
            concat!("upc_all_fread_", $memory),
            concat!("upc_all_fwrite_", $memory),
            concat!("upc_all_fread_", $memory, "_async"),
            concat!("upc_all_fwrite_", $memory, "_async"),
        ][$kind as usize]
    };
}

wrap_collectives! {
    fn upcr_all_atomicdomain_alloc(element: c_int, ops: Word, size: Word) -> Ref =
        "upc_all_atomicdomain_alloc", [element, ops];

    fn upcr_allv_broadcast(value: Word, size: Word, root: c_int) = "bupc_allv_broadcast", [size, root];
    fn upcr_allv_scatter(value: Word, size: Word, root: c_int, array: Word) = "bupc_allv_scatter", [size, root];
    fn upcr_allv_gather(value: Word, size: Word, root: c_int, array: Word) -> Word = "bupc_allv_gather", [size, root];
    fn upcr_allv_permute(value: Word, size: Word, to: c_int) = "bupc_allv_permute", [size];
    fn upcr_allv_reduce(value: Word, size: Word, class: c_int, long_double: Word, root: c_int, op: Word) =
        "bupc_allv_reduce", [size, root, op];
    fn upcr_allv_prefix_reduce(value: Word, size: Word, class: c_int, long_double: Word, op: Word) =
        "bupc_allv_prefix_reduce", [size, op];

    fn upcr_io_open(name: Word, flags: c_int, count: Word, hints: Word) -> Ref = "upc_all_fopen", [flags];
    fn upcr_io_close(file: Ref) -> c_int = "upc_all_fclose", [];
    fn upcr_io_sync(file: Ref) -> c_int = "upc_all_fsync", [];
    fn upcr_io_get_size(file: Ref) -> i64 = "upc_all_fget_size", [];
    fn upcr_io_set_size(file: Ref, size: i64) -> c_int = "upc_all_fset_size", [size];
    fn upcr_io_preallocate(file: Ref, size: i64) -> c_int = "upc_all_fpreallocate", [size];
    fn upcr_io_seek(file: Ref, offset: i64, origin: c_int) -> i64 = "upc_all_fseek", [];
    fn upcr_io_control(file: Ref, cmd: c_int, argument: Word) -> c_int = "upc_all_fcntl", [cmd];
    fn upcr_io_wait(file: Ref) -> i64 = "upc_all_fwait_async", [];
    fn upcr_io_test(file: Ref, is_complete: Word) -> i64 = "upc_all_ftest_async", [];
    fn upcr_io_local(kind: c_int, file: Ref, buffer: Word, size: Word, count: Word, flags: c_int) -> i64 =
        transfer_name!(kind, "local"), [flags];
    fn upcr_io_shared(kind: c_int, file: Ref, buffer: Ref, block: Word, size: Word, count: Word, flags: c_int) -> i64 =
        transfer_name!(kind, "shared"), [flags];
    fn upcr_io_list_local(
        kind: c_int, file: Ref, entries: Word, memory: Word, extents: Word, places: Word, flags: c_int,
    ) -> i64 = transfer_name!(kind, "list_local"), [flags];
    fn upcr_io_list_shared(
        kind: c_int, file: Ref, entries: Word, memory: Word, entry: Word, extents: Word, places: Word, flags: c_int,
    ) -> i64 = transfer_name!(kind, "list_shared"), [flags];
}
