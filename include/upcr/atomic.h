/* Atomic operations, shared by <upc_atomic.h> and the Berkeley extensions. Those that the processor
 * does in one instruction are inline when the target is on this node; the runtime has all of them. */
#ifndef UPCR_ATOMIC_H
#define UPCR_ATOMIC_H

/* A pointer to a upc_atomicdomain_t points nowhere: its offset is the domain itself, so that an
 * operation reads nothing but its target. From the bottom up, the offset holds the kind of operand
 * (4 bits), the set of operations (15) and a serial number. */
enum {
    upcr_atomic_i32, upcr_atomic_u32, upcr_atomic_i64, upcr_atomic_u64, upcr_atomic_float, upcr_atomic_double,
    upcr_atomic_pointer, upcr_atomic_wide_pointer
};
enum { upcr_atomic_any_op = 0x7fff << 4 };

enum {
    upcr_op_add = UPC_ADD,
    upcr_op_get = 0x200,
    upcr_op_set = 0x400,
    upcr_op_cswap = 0x800,
    upcr_op_sub = 0x1000,
    upcr_op_inc = 0x2000,
    upcr_op_dec = 0x4000
};

/* Which function was called. */
enum { upcr_atomic_strict = 1, upcr_atomic_berkeley = 2 };

/* After the function, the arguments of §7.6.4.3. */
void upcr_any_atomic(int, unsigned long, void *, upc_op_t, upcr_ref_t, const void *, const void *);

/* Each returns 0, having done nothing, if the operation is not one of its own or lacks an argument. */
#define UPCR_INSTRUCTIONS(name, type)                                                                      \
    UPCR_INLINE int name(int __order, void *__fetch, upc_op_t __op, void *__target, const void *__first,   \
                         const void *__second) {                                                           \
        type *__p = (type *)__target, __a = 1, __b, __old;                                                 \
        if (__op != upcr_op_get && __op != upcr_op_inc && __op != upcr_op_dec) {                           \
            if (!__first) return 0;                                                                        \
            __builtin_memcpy(&__a, upcr_any_size(__first, sizeof __a), sizeof __a);                        \
        }                                                                                                  \
        if (__op == upcr_op_add || __op == upcr_op_inc) __old = __atomic_fetch_add(__p, __a, __order);     \
        else if (__op == upcr_op_sub || __op == upcr_op_dec) __old = __atomic_fetch_sub(__p, __a, __order); \
        else if (__op == UPC_AND) __old = __atomic_fetch_and(__p, __a, __order);                           \
        else if (__op == UPC_OR) __old = __atomic_fetch_or(__p, __a, __order);                             \
        else if (__op == UPC_XOR) __old = __atomic_fetch_xor(__p, __a, __order);                           \
        else if (__op == upcr_op_set) __old = __atomic_exchange_n(__p, __a, __order);                      \
        else if (__op == upcr_op_get && __fetch) __old = __atomic_load_n(__p, __order);                    \
        else if (__op == upcr_op_cswap && __second) {                                                      \
            __builtin_memcpy(&__b, upcr_any_size(__second, sizeof __b), sizeof __b);                       \
            __old = __a;                                                                                   \
            __atomic_compare_exchange_n(__p, &__old, __b, 0, __order, __order);                            \
        } else return 0;                                                                                   \
        if (__fetch) __builtin_memcpy(upcr_any_size(__fetch, sizeof __old), &__old, sizeof __old);         \
        return 1;                                                                                          \
    }

/* An operand's size is known only at run time. This hides which object `p` points to, so that the C
 * compiler does not warn about the code for the other size. */
UPCR_INLINE void *upcr_any_size(const void *__p, size_t __size) {
    unsigned long __address = (unsigned long)__p;
    if (__size > 4) __asm__("" : "+r"(__address));
    return (void *)__address;
}

UPCR_INSTRUCTIONS(upcr_atomic_instruction32, unsigned)
UPCR_INSTRUCTIONS(upcr_atomic_instruction64, unsigned long)

#undef UPCR_INSTRUCTIONS

/* A strict operation needs a fence on each side. On one x86 node its locked instruction is both. */
UPCR_INLINE int upcr_atomic_needs_fences(int __function, upc_op_t __op) {
#if defined __x86_64__ && !defined UPCR_MPI
    if (__op != upcr_op_get) return 0;
#endif
    (void)__op;
    return __function & upcr_atomic_strict;
}

/* An operand of 4 or 8 bytes. What the C compiler knows of its object usually saves asking which. */
UPCR_INLINE unsigned long upcr_atomic_operand(const void *__p, int __is_narrow) {
    if (__builtin_object_size(__p, 2) >= 8) return upcr_load_word(__p, 8) & ~0UL >> 32 * __is_narrow;
    if (__builtin_object_size(__p, 0) < 8 || __is_narrow) return upcr_load_word(__p, 4);
    return upcr_load_word(upcr_any_size(__p, 8), 8);
}

/* A relaxed operation that fetches nothing joins the small writes in its target's log. Returns 0, having done
 * nothing, unless that is wanted, the operation fits one word and the arguments are sound. The tests are
 * arithmetic, so that all but one can leave a loop. */
UPCR_INLINE int upcr_atomic_post(int __is_wanted, unsigned long __domain, upc_op_t __op, upcr_pshared_ptr_t __place,
                                 const void *__first) {
#ifdef UPCR_MPI
    unsigned long __operand = __domain & 15;
    unsigned long __allowed = (__domain & upcr_atomic_any_op) >> 4 & ~(upc_op_t)(upcr_op_get | upcr_op_cswap);
    int __is_narrow = (1 << upcr_atomic_i32 | 1 << upcr_atomic_u32 | 1 << upcr_atomic_float) >> __operand & 1;
    int __has_operand = __op != upcr_op_inc && __op != upcr_op_dec;
    int __is_refused = !__is_wanted | !(__op & __allowed) | (__operand >= upcr_atomic_wide_pointer) |
                       ((__op & (__op - 1)) != 0) | (__has_operand && !__first);
    if (!UPCR_LIKELY((((unsigned long)__place & 7UL >> __is_narrow) | (unsigned long)__is_refused) == 0)) return 0;
    upcr_remote_append(__place, 4 * upcr_plain_updates + 8 * (unsigned long)__builtin_ctzl(__op) + __operand,
                       __has_operand ? upcr_atomic_operand(__first, __is_narrow) : 0);
    return 1;
#else
    (void)__is_wanted, (void)__domain, (void)__op, (void)__place, (void)__first;
    return 0;
#endif
}

UPCR_INLINE void upcr_atomic(int __function, unsigned long __domain, void *__fetch, upc_op_t __op,
                             upcr_shared_ptr_t __target, const void *__first, const void *__second) {
    upcr_pshared_ptr_t __place = upcr_phaseless(__target);
    int __order = __function & upcr_atomic_strict ? __ATOMIC_SEQ_CST : __ATOMIC_RELAXED;
    unsigned long __allowed = (__op << 4) & upcr_atomic_any_op;
    unsigned long __asked = __domain & (__allowed | 14); /* Signedness does not matter here. */
    if (UPCR_LIKELY(!UPCR_WATCHED && !upcr_atomic_needs_fences(__function, __op) && __place)) {
        if (!upcr_is_mapped(__place)) {
            if (upcr_atomic_post(!__fetch, __domain, __op, __place, __first)) return;
#ifdef UPCR_MPI
        } else if (!upcr_may_inline_atomics()) {
            /* The runtime does it. */
#endif
        } else if (UPCR_LIKELY(__asked == (__allowed | upcr_atomic_i64))) {
            if (upcr_atomic_instruction64(__order, __fetch, __op, upcr_at(__place), __first, __second)) return;
        } else if (__asked == (__allowed | upcr_atomic_i32)) {
            if (upcr_atomic_instruction32(__order, __fetch, __op, upcr_at(__place), __first, __second)) return;
        }
    }
    upcr_any_atomic(__function, __domain, __fetch, __op, upcr_unpack(__target), __first, __second);
}

#endif
