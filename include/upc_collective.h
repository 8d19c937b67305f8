/* Collectives (UPC 1.3 §7.4). */
#ifndef UPC_COLLECTIVE_H
#define UPC_COLLECTIVE_H

#include <upc.h>
#include <upcr/collective.h>

#define UPC_FUNC 0x8000UL
#define UPC_NONCOMM_FUNC 0x10000UL

#define UPCR_MOVEMENT(name)                                                                        \
    UPCR_INLINE void upc_all_##name(shared void *__dst, shared const void *__src, size_t __nbytes, \
                                    upc_flag_t __flags) {                                          \
        upcr_all_##name(upcr_ref(__dst), upcr_ref(__src), __nbytes, __flags);                \
    }

UPCR_MOVEMENT(broadcast)
UPCR_MOVEMENT(scatter)
UPCR_MOVEMENT(gather)
UPCR_MOVEMENT(gather_all)
UPCR_MOVEMENT(exchange)

UPCR_INLINE void upc_all_permute(shared void *__dst, shared const void *__src, shared const int *__perm,
                                 size_t __nbytes, upc_flag_t __flags) {
    upcr_all_permute(upcr_ref(__dst), upcr_ref(__src), upcr_ref(__perm), __nbytes, __flags);
}

#define UPCR_REDUCTION(name, kind, type, code)                                                           \
    UPCR_INLINE void name(shared void *__dst, shared const void *__src, upc_op_t __op, size_t __nelems,  \
                          size_t __blk_size, type (*__func)(type, type), upc_flag_t __flags) {           \
        upcr_all_reduce(upcr_ref(__dst), upcr_ref(__src), __op, __nelems, __blk_size,                    \
                        (void (*)(void))__func, __flags, kind, code, upcr_long_double);                  \
    }

#define UPCR_REDUCTIONS(suffix, type, code)                                \
    UPCR_REDUCTION(upc_all_reduce##suffix, upcr_reduce_to_one, type, code) \
    UPCR_REDUCTION(upc_all_prefix_reduce##suffix, upcr_reduce_prefix, type, code)

UPCR_REDUCTIONS(C, signed char, UPC_CHAR)
UPCR_REDUCTIONS(UC, unsigned char, UPC_UCHAR)
UPCR_REDUCTIONS(S, short, UPC_SHORT)
UPCR_REDUCTIONS(US, unsigned short, UPC_USHORT)
UPCR_REDUCTIONS(I, int, UPC_INT)
UPCR_REDUCTIONS(UI, unsigned, UPC_UINT)
UPCR_REDUCTIONS(L, long, UPC_LONG)
UPCR_REDUCTIONS(UL, unsigned long, UPC_ULONG)
UPCR_REDUCTIONS(F, float, UPC_FLOAT)
UPCR_REDUCTIONS(D, double, UPC_DOUBLE)
UPCR_REDUCTIONS(LD, long double, UPC_LDOUBLE)

#undef UPCR_MOVEMENT
#undef UPCR_REDUCTION
#undef UPCR_REDUCTIONS

#endif
