/* Pointers-to-shared and their arithmetic (UPC 1.3 §6.4.2). Nothing here communicates.
 *
 * A pointer is one unsigned integer: phase, thread and offset, from the top down. Null is zero.
 * Its address, thread * segment_stride + offset, always fits the low 64 bits. Being a scalar, it
 * is tested, zeroed, passed and initialised as C does any pointer, and both kinds alias each other.
 *
 * `block` is a block size and `size` the size of an innermost element. Offsets may be negative, so
 * every division rounds down. */
#ifndef UPCR_POINTER_H
#define UPCR_POINTER_H

__extension__ typedef unsigned __int128 upcr_uint128_t;

#ifdef UPCR_WIDE
#define UPCR_WORD upcr_uint128_t
#define UPCR_PHASE_SHIFT 64
#define UPCR_ADDRESS_MASK (~0UL)
#else
#define UPCR_WORD unsigned long long
#define UPCR_PHASE_SHIFT upcr_job.phase_shift
#define UPCR_ADDRESS_MASK upcr_job.address_mask
#endif

/* Phased: `shared void *`, and block sizes above 1. */
__extension__ typedef UPCR_WORD upcr_shared_ptr_t;
/* Phaseless: block sizes 0 and 1. Every access goes through one of these. */
__extension__ typedef UPCR_WORD upcr_pshared_ptr_t;

/* A pointer taken apart, which is all that the runtime sees. Null has offset 0; no object does. */
typedef struct {
    unsigned long offset;
    unsigned thread, phase;
} upcr_ref_t;

UPCR_INLINE upcr_pshared_ptr_t upcr_phaseless(upcr_shared_ptr_t p) { return p & UPCR_ADDRESS_MASK; }
UPCR_INLINE long upcr_phase(upcr_shared_ptr_t p) { return (long)(p >> UPCR_PHASE_SHIFT); }
UPCR_INLINE long upcr_thread(upcr_pshared_ptr_t p) { return (long)((unsigned long)p >> upcr_job.offset_bits); }
UPCR_INLINE unsigned long upcr_offset(upcr_shared_ptr_t p) {
    return (unsigned long)upcr_phaseless(p) - (unsigned long)upcr_thread(upcr_phaseless(p)) * upcr_job.segment_stride;
}

/* The same for a job of several nodes, whose `segment_stride` is a power of two. */
UPCR_INLINE unsigned long upcr_remote_offset(upcr_pshared_ptr_t p) { return (unsigned long)p & upcr_job.offset_mask; }

UPCR_INLINE upcr_shared_ptr_t upcr_with_phase(upcr_pshared_ptr_t p, long phase) {
    return p | (upcr_shared_ptr_t)phase << UPCR_PHASE_SHIFT;
}

UPCR_INLINE upcr_ref_t upcr_unpack(upcr_shared_ptr_t p) {
    upcr_ref_t ref;
    ref.offset = upcr_offset(p);
    ref.thread = (unsigned)upcr_thread(upcr_phaseless(p));
    ref.phase = (unsigned)upcr_phase(p);
    return ref;
}

UPCR_INLINE upcr_shared_ptr_t upcr_pack(upcr_ref_t ref) {
    return upcr_with_phase(ref.thread * upcr_job.segment_stride + ref.offset, ref.phase);
}

/* n / divisor, rounded down, for a positive divisor. If that is a constant, n is above -2^62. */
UPCR_INLINE long upcr_floor_div(long n, long divisor) {
    long sign = n >> 63;
    if (__builtin_constant_p(divisor)) {
        unsigned long by = (unsigned long)divisor, bias = (1UL << 62) / by + 1;
        if ((by & (by - 1)) == 0) return n >> __builtin_ctzl(by);
#ifdef UPCR_PTHREADS
        /* gcc would fold a known bias into the address of a thread-local array, where it cannot be linked. */
        if (!__builtin_constant_p(n)) bias *= upcr_job.one;
#endif
        return (long)(((unsigned long)n + bias * by) / by - bias);
    }
    return (long)((unsigned long)(n ^ sign) / (unsigned long)divisor) ^ sign;
}

UPCR_INLINE long upcr_floor_mod(long n, long divisor) { return n - upcr_floor_div(n, divisor) * divisor; }

/* (successor - 1) / THREADS by one multiplication. Rounding the reciprocal down and the dividend up
 * is exact for THREADS == 1 too. One node's memory is too small to need the shift. */
UPCR_INLINE unsigned long upcr_times_reciprocal(unsigned long successor) {
    unsigned long high = (unsigned long)((upcr_uint128_t)successor * upcr_job.reciprocal >> 64);
#ifdef UPCR_MPI
    high >>= upcr_job.reciprocal_shift;
#endif
    return high;
}

/* How many whole rounds of the threads `blocks` blocks make: blocks / THREADS, rounded down. */
UPCR_INLINE long upcr_rounds(long blocks) {
#ifdef __UPC_STATIC_THREADS__
    return upcr_floor_div(blocks, THREADS);
#else
    return (long)(upcr_times_reciprocal((unsigned long)blocks + upcr_job.bias) - upcr_job.bias_rounds);
#endif
}

UPCR_INLINE long upcr_rounds_unsigned(unsigned long blocks) {
#ifdef __UPC_STATIC_THREADS__
    return (long)(blocks / THREADS);
#else
    /* Knowing the 1, gcc would keep the whole 128-bit product up to date in a loop. */
    return (long)upcr_times_reciprocal(blocks + upcr_job.one);
#endif
}

/* Moves `n` elements on, which cross `blocks` block borders and pass the last thread `rounds` times.
 * The three terms are independent, so most of each leaves a loop. */
UPCR_INLINE upcr_pshared_ptr_t upcr_move(upcr_pshared_ptr_t p, long n, long blocks, long rounds, long block,
                                         unsigned long size) {
    unsigned long bytes = (unsigned long)block * size;
    unsigned long round = bytes - (unsigned long)upcr_threads() * upcr_job.segment_stride;
    unsigned long in_round = block == 1 ? (unsigned long)n * upcr_job.segment_stride
                                        : (unsigned long)n * size + (unsigned long)blocks * (upcr_job.segment_stride - bytes);
    return (unsigned long)p + in_round + (unsigned long)rounds * round;
}

/* p + n for each kind of block size. */
UPCR_INLINE upcr_pshared_ptr_t upcr_add_indefinite(upcr_pshared_ptr_t p, long n, unsigned long size) {
    return (unsigned long)p + (unsigned long)n * size;
}

UPCR_INLINE upcr_pshared_ptr_t upcr_add_cyclic(upcr_pshared_ptr_t p, long n, unsigned long size) {
    return upcr_move(p, n, n, upcr_rounds(upcr_thread(p) + n), 1, size);
}

/* Where p[n] is, for a block size above 1. An access needs no phase. */
UPCR_INLINE upcr_pshared_ptr_t upcr_element(upcr_shared_ptr_t p, long n, long block, unsigned long size) {
    upcr_pshared_ptr_t from = upcr_phaseless(p);
    long blocks = upcr_floor_div(upcr_phase(p) + n, block);
    return upcr_move(from, n, blocks, upcr_rounds(upcr_thread(from) + blocks), block, size);
}

UPCR_INLINE upcr_shared_ptr_t upcr_add(upcr_shared_ptr_t p, long n, long block, unsigned long size) {
    return upcr_with_phase(upcr_element(p, n, block, size), upcr_floor_mod(upcr_phase(p) + n, block));
}

/* Where array[n] is, for a declared array: it starts on thread 0 at phase 0, and n is not negative. */
UPCR_INLINE upcr_pshared_ptr_t upcr_array_element(upcr_pshared_ptr_t array, long n, long block,
                                                  unsigned long size) {
    unsigned long blocks = (unsigned long)n / (unsigned long)block;
    return upcr_move(array, n, (long)blocks, upcr_rounds_unsigned(blocks), block, size);
}

/* The same for an array with one block on each thread. Only a program that overruns it needs the division. */
UPCR_INLINE upcr_pshared_ptr_t upcr_first_round_element(upcr_pshared_ptr_t array, long n, long block,
                                                        unsigned long size) {
    unsigned long blocks = (unsigned long)n / (unsigned long)block;
    if (UPCR_NEARLY_ALWAYS(blocks < (unsigned long)upcr_threads())) return upcr_move(array, n, (long)blocks, 0, block, size);
    return upcr_array_element(array, n, block, size);
}

/* The same for array[row + column], where the `length` elements from `row` are in one block. */
UPCR_INLINE upcr_pshared_ptr_t upcr_row_element(upcr_pshared_ptr_t array, long row, long column, unsigned long length,
                                                long block, unsigned long size) {
    upcr_pshared_ptr_t first = upcr_array_element(array, row, block, size);
    if (UPCR_NEARLY_ALWAYS((unsigned long)column < length)) return upcr_add_indefinite(first, column, size);
    return upcr_array_element(array, row + column, block, size);
}

UPCR_INLINE upcr_pshared_ptr_t upcr_member(upcr_pshared_ptr_t record, unsigned long offset) {
    return (unsigned long)record + offset;
}

/* p - q, in innermost elements. */
UPCR_INLINE long upcr_subtract(upcr_shared_ptr_t p, upcr_shared_ptr_t q, long block, unsigned long size) {
    long apart, phases;
    if (block == 0) return (long)((unsigned long)p - (unsigned long)q) / (long)size;
    apart = (long)(upcr_offset(p) - upcr_offset(q)) / (long)size;
    phases = block == 1 ? 0 : upcr_phase(p) - upcr_phase(q);
    return (apart - phases) * upcr_threads() +
           (upcr_thread(upcr_phaseless(p)) - upcr_thread(upcr_phaseless(q))) * block + phases;
}

/* The thread that an integer affinity names (§6.6.2). It may be any 64-bit value, such as a hash. */
UPCR_INLINE long upcr_affinity_thread(long affinity) {
    if (UPCR_NEARLY_ALWAYS((unsigned long)affinity >> 46 == 0))
        return affinity - upcr_rounds_unsigned((unsigned long)affinity) * upcr_threads();
    return (affinity % upcr_threads() + upcr_threads()) % upcr_threads();
}

UPCR_INLINE long upcr_unsigned_affinity_thread(unsigned long affinity) {
    if (UPCR_NEARLY_ALWAYS(affinity >> 46 == 0)) return upcr_affinity_thread((long)affinity);
    return (long)(affinity % (unsigned long)upcr_threads());
}

/* The program's own `n / THREADS`. It too should need no hardware division. */
UPCR_INLINE long upcr_over_threads(long n) {
    return UPCR_NEARLY_ALWAYS((unsigned long)n >> 46 == 0) ? upcr_rounds_unsigned((unsigned long)n) : n / upcr_threads();
}

UPCR_INLINE long upcr_modulo_threads(long n) { return n - upcr_over_threads(n) * upcr_threads(); }

#endif
