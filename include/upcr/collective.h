/* The runtime's collectives, shared by <upc_collective.h> and the Berkeley extensions. */
#ifndef UPCR_COLLECTIVE_H
#define UPCR_COLLECTIVE_H

void upcr_all_broadcast(upcr_ref_t, upcr_ref_t, size_t, upc_flag_t);
void upcr_all_scatter(upcr_ref_t, upcr_ref_t, size_t, upc_flag_t);
void upcr_all_gather(upcr_ref_t, upcr_ref_t, size_t, upc_flag_t);
void upcr_all_gather_all(upcr_ref_t, upcr_ref_t, size_t, upc_flag_t);
void upcr_all_exchange(upcr_ref_t, upcr_ref_t, size_t, upc_flag_t);
void upcr_all_permute(upcr_ref_t, upcr_ref_t, upcr_ref_t, size_t, upc_flag_t);

/* Who receives what: one thread the total, every thread the total, or each element its prefix. */
enum { upcr_reduce_to_one, upcr_reduce_to_all, upcr_reduce_prefix };

/* *right = *left op *right, for the one type that Rust lacks. */
static __inline__ void upcr_long_double(const long double *__left, long double *__right, upc_op_t __op,
                                        void (*__func)(void)) {
    long double __a = *__left, __b = *__right;
    switch (__op) {
    case UPC_ADD: *__right = __a + __b; break;
    case UPC_MULT: *__right = __a * __b; break;
    case UPC_LOGAND: *__right = __a && __b; break;
    case UPC_LOGOR: *__right = __a || __b; break;
    case UPC_MIN: *__right = __a < __b ? __a : __b; break;
    case UPC_MAX: *__right = __a > __b ? __a : __b; break;
    default: *__right = ((long double (*)(long double, long double))__func)(__a, __b);
    }
}

typedef void (*upcr_long_double_t)(const long double *, long double *, upc_op_t, void (*)(void));

/* The arguments of §7.4.3.1, and then the kind of reduction, the type and `upcr_long_double`. The pointers
 * come first to travel in registers: one copied from the stack waits for all of the caller's stores. */
void upcr_all_reduce(upcr_ref_t, upcr_ref_t, upc_op_t, size_t, size_t, void (*)(void), upc_flag_t, int, upc_type_t,
                     upcr_long_double_t);

#endif
