/* Berkeley's collectives: reductions whose total goes to every thread, and collectives on private
 * values. A root of -1 means every thread. */
#ifndef BUPC_COLLECTIVE_H
#define BUPC_COLLECTIVE_H

#include <upcr/collective.h>

#define UPCR_REDUCE_ALL(code, dst, src, op, nelems, blk_size, func, flags)                                \
    upcr_all_reduce(upcr_ref(dst), upcr_ref(src), op, nelems, blk_size, (void (*)(void))(func), flags,    \
                    upcr_reduce_to_all, code, upcr_long_double)

#define bupc_all_reduce_allC(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_CHAR, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allUC(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_UCHAR, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allS(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_SHORT, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allUS(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_USHORT, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allI(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_INT, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allUI(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_UINT, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allL(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_LONG, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allUL(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_ULONG, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allF(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_FLOAT, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allD(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_DOUBLE, d, s, op, n, b, f, flags)
#define bupc_all_reduce_allLD(d, s, op, n, b, f, flags) UPCR_REDUCE_ALL(UPC_LDOUBLE, d, s, op, n, b, f, flags)

/* Each takes the address and size of the caller's value, and leaves its result there. */
void upcr_allv_broadcast(void *, size_t, int);
void upcr_allv_scatter(void *, size_t, int, const void *);
void upcr_allv_permute(void *, size_t, int);
void upcr_allv_reduce(void *, size_t, int, upcr_long_double_t, int, upc_op_t);
void upcr_allv_prefix_reduce(void *, size_t, int, upcr_long_double_t, upc_op_t);
/* Returns the array that it fills. */
void *upcr_allv_gather(const void *, size_t, int, void *);

/* Describes a type by its size and by 0 if it is unsigned, 1 if signed and 2 if floating. */
#define UPCR_ARITHMETIC(type) sizeof(type), ((type)-1 < (type)1) + ((type)1 / 2 > 0), upcr_long_double

#define UPCR_ALLV(type, value, call) \
    __extension__({                  \
        type __upc_value = (value);  \
        call;                        \
        __upc_value;                 \
    })

#define bupc_allv_broadcast(type, value, root) \
    UPCR_ALLV(type, value, upcr_allv_broadcast(&__upc_value, sizeof(type), root))
#define bupc_allv_permute(type, value, to) \
    UPCR_ALLV(type, value, upcr_allv_permute(&__upc_value, sizeof(type), to))
#define bupc_allv_reduce(type, value, root, op) \
    UPCR_ALLV(type, value, upcr_allv_reduce(&__upc_value, UPCR_ARITHMETIC(type), root, op))
#define bupc_allv_reduce_all(type, value, op) bupc_allv_reduce(type, value, -1, op)
#define bupc_allv_prefix_reduce(type, value, op) \
    UPCR_ALLV(type, value, upcr_allv_prefix_reduce(&__upc_value, UPCR_ARITHMETIC(type), op))

#define bupc_allv_scatter(type, root, array)                        \
    __extension__({                                                 \
        type __upc_value;                                           \
        upcr_allv_scatter(&__upc_value, sizeof(type), root, array); \
        __upc_value;                                                \
    })

#define bupc_allv_gather(type, value, root, array)                         \
    __extension__({                                                        \
        type __upc_value = (value);                                        \
        (type *)upcr_allv_gather(&__upc_value, sizeof(type), root, array); \
    })
#define bupc_allv_gather_all(type, value, array) bupc_allv_gather(type, value, -1, array)

#endif
