/* What generated loops call: the nesting of `upc_forall`, and the set-up of runs (docs/optimiser.md).
 * That is inline for a loop that may be short. Any other leaves it to the runtime: see walk.h.
 *
 * A `position` counts elements from the start of some block, and moves by `slope` each iteration. */
#ifndef UPCR_LOOP_H
#define UPCR_LOOP_H

/* Is a controlling `upc_forall` under way on this thread (§6.6.2)? Then others run every iteration. */
UPCR_INLINE int upcr_in_forall(void) { return UPCR_IN_FORALL; }

UPCR_INLINE int upcr_enter_forall(void) {
    int nested = UPCR_IN_FORALL;
    UPCR_IN_FORALL = 1;
    return nested;
}

/* Runs as a cleanup, since real programs do leave by `return` or `goto`. */
UPCR_INLINE void upcr_leave_forall(const int *nested) { UPCR_IN_FORALL = *nested; }

/* The next `count` iterations. Unless `direct`, some pointer for them could not be had. */
typedef struct {
    long count;
    int direct, windows;
} upcr_run_t;

/* Below this, products of positions and counts cannot overflow, and dividing by THREADS is exact. */
#define UPCR_FAR (1L << 46)

UPCR_INLINE upcr_run_t upcr_run_of(unsigned long count) {
    upcr_run_t run;
    run.count = count < UPCR_FAR ? (long)count : UPCR_FAR;
    run.direct = 1;
    run.windows = 0;
    return run;
}

/* Most loops are a run or two. Told so, the C compiler does not take each level of runs for another level
 * of loops, and does not starve a shallower nest of registers for the sake of a deeper one. */
UPCR_INLINE int upcr_is_over(const upcr_run_t *run) { return (int)UPCR_OFTEN(run->count == 0); }

UPCR_INLINE void upcr_at_most(upcr_run_t *run, long count) {
    if (count < run->count) run->count = count > 1 ? count : 1;
}

/* How many iterations surely pass a test whose sides come `closing` nearer each time. */
UPCR_INLINE unsigned long upcr_trips_within(unsigned long gap, long closing) {
    return closing > 0 ? (gap < UPCR_FAR ? gap : UPCR_FAR) / (unsigned long)closing + 1 : 1;
}

UPCR_INLINE unsigned long upcr_trips(long low, long high, int inclusive, long closing) {
    long gap;
    /* Spelled so, the C compiler sees that two ints cannot be far apart, and drops the clamping. */
    if (__builtin_sub_overflow(high, low, &gap)) return low < high ? upcr_trips_within(UPCR_FAR, closing) : 0;
    return gap < !inclusive ? 0 : upcr_trips_within((unsigned long)(gap - !inclusive), closing);
}

UPCR_INLINE unsigned long upcr_trips_unsigned(unsigned long low, unsigned long high, int inclusive, long closing) {
    if (inclusive ? low > high : low >= high) return 0;
    return upcr_trips_within(high - low - !inclusive, closing);
}

UPCR_INLINE unsigned long upcr_trips_until(long from, long to, long closing) {
    if (from == to) return 0;
    return from < to ? upcr_trips(from, to, 0, closing) : upcr_trips(to, from, 0, -closing);
}

UPCR_INLINE unsigned long upcr_fewer(unsigned long one, unsigned long other) { return one < other ? one : other; }

/* Divisions for indexes that are worked out early. The program itself may never divide by zero. */
UPCR_INLINE long upcr_signed_div(long n, long divisor) { return divisor ? n / divisor : 0; }
UPCR_INLINE long upcr_signed_mod(long n, long divisor) { return divisor ? n % divisor : 0; }
UPCR_INLINE long upcr_unsigned_div(unsigned long n, unsigned long divisor) { return divisor ? (long)(n / divisor) : 0; }
UPCR_INLINE long upcr_unsigned_mod(unsigned long n, unsigned long divisor) { return divisor ? (long)(n % divisor) : 0; }

/* For how many iterations `width` elements from `phase` stay in their block: 0 if they overhang it. */
UPCR_INLINE long upcr_room_from_phase(long phase, long slope, long width, long block) {
    long spare = block - width - phase;
    if (width > 1 && spare < 0) return 0;
    if (slope == 0) return UPCR_FAR;
    return (long)(slope > 0 ? (unsigned long)spare / (unsigned long)slope : (unsigned long)phase / -(unsigned long)slope) + 1;
}

UPCR_INLINE long upcr_room(long position, long slope, long width, long block) {
    return upcr_room_from_phase(upcr_floor_mod(position, block), slope, width, block);
}

UPCR_INLINE void upcr_stay_from_phase(upcr_run_t *run, long phase, long slope, long width, long block) {
    long room = upcr_room_from_phase(phase, slope, width, block);
    if (width > 1 && room == 0) {
        run->direct = 0;
        room = 1;
    }
    if (room < run->count) run->count = room;
}

UPCR_INLINE void upcr_stay_in_block(upcr_run_t *run, long position, long slope, long width, long block) {
    upcr_stay_from_phase(run, upcr_floor_mod(position, block), slope, width, block);
}

/* The same for C's `/` and `%`, which follow the blocks only from zero up. */
UPCR_INLINE void upcr_stay_in_quotient(upcr_run_t *run, long n, long slope, long divisor) {
    upcr_at_most(run, n < 0 || divisor <= 0 ? 1 : upcr_room(n, slope, 1, divisor));
}

/* A cursor is the position at which some block starts. This moves it to the block of `position`. */
UPCR_INLINE int upcr_enters_block(long *cursor, long position, long block) {
    if (UPCR_LIKELY((unsigned long)position - (unsigned long)*cursor < (unsigned long)block)) return 0;
    *cursor = position - upcr_floor_mod(position, block);
    return 1;
}

UPCR_INLINE long upcr_no_block(void) { return -__LONG_MAX__; }

/* An interleaved run has `period` passes for each thread. Each needs a few iterations to pay for itself. */
UPCR_INLINE int upcr_repays_passes(const upcr_run_t *run, long period, long shortest) {
    return run->count >= shortest * period * upcr_threads();
}

/* How many passes to make. They are kept short, so that what one brings into the cache serves the next. */
UPCR_INLINE long upcr_passes(upcr_run_t *run, long period) {
    if (!run->direct) return 1;
    upcr_at_most(run, 512 * period * upcr_threads());
    return period * upcr_threads();
}

/* The stride of a stream whose slope the translator could not judge. */
UPCR_INLINE long upcr_decide(upcr_run_t *run, long position, long slope, long width, long block) {
    long rounds = upcr_rounds(upcr_floor_div(slope, block));
    if (rounds * block * upcr_threads() == slope) return rounds * block;
    if (slope > block / 8 || slope < -(block / 8)) run->direct = 0;
    else upcr_stay_in_block(run, position, slope, width, block);
    return slope;
}

/* Where array[n] would be, for a declared array. A run's first element may lie before the array. */
UPCR_INLINE upcr_pshared_ptr_t upcr_array_place(upcr_pshared_ptr_t array, long n, long block, unsigned long size) {
    long blocks = upcr_floor_div(n, block);
    return upcr_move(array, n, blocks, upcr_rounds(blocks), block, size);
}

/* `address`, which the C compiler now takes to be inside the array `anchor`.
 *
 * Each declared shared object has an anchor: a weak symbol that nothing defines, so its address is 0.
 * The compiler then knows that two objects do not overlap, as it would for private arrays, and still
 * supposes that any other pointer or call may reach either. */
UPCR_INLINE void *upcr_anchored(char *anchor, void *address) {
#ifdef __has_feature
#if __has_feature(undefined_behavior_sanitizer)
    (void)anchor;
    return address;
#endif
#endif
    return anchor + (unsigned long)address;
}

/* Keeps the C compiler from taking a stream's address apart again and adding it up inside the loop. */
UPCR_INLINE void *upcr_stream(void *address) { return __builtin_assume_aligned(address, 1); }

UPCR_INLINE long upcr_least(long one, long other) { return one < other ? one : other; }

UPCR_INLINE unsigned long upcr_variable_length(unsigned long length) { return length * upcr_job.one; }

/* Copies `count` elements of a declared array, from index `first`, into index order. Any that the
 * array's `length` does not cover are left out. */
UPCR_INLINE void upcr_copy_out(void *to, upcr_pshared_ptr_t array, long first, long count, long length, long block,
                               unsigned long size) {
    long next = first > 0 ? first : 0, end = upcr_least(first + count, length);
    while (next < end) {
        long piece = block == 1 ? 1 : upcr_least(block - next % block, end - next);
        upcr_get((char *)to + (unsigned long)(next - first) * size, upcr_array_element(array, next, block, size),
                 (unsigned long)piece * size);
        next += piece;
    }
}

#ifdef UPCR_MPI
enum { upcr_window_none = -1 };

/* Where a stream's first element is: in place if it is on this node, or else in a copy. `width` and the
 * stride count elements. A stride that the copy may change is passed in `*packed` as well. */
UPCR_INLINE void *upcr_open(upcr_run_t *run, upcr_pshared_ptr_t first, unsigned long width, long stride, long *packed,
                            unsigned long size, int mode) {
    void *copy = (void *)0;
    if (upcr_one_node()) return upcr_at(first);
    /* The pointer may be one that the loop never uses, and hold anything. */
    if (upcr_thread(first) < upcr_threads()) {
        long bytes = stride * (long)size, count = run->count;
        if (upcr_is_mapped(first)) return upcr_at(first);
        if (run->direct && mode != upcr_window_none && size > 0)
            copy = upcr_remote_open(UPCR_PLACE(first), width * size, &bytes, &count, mode);
        if (copy) {
            run->count = count;
            run->windows++;
            if (packed) *packed = bytes / (long)size;
        }
    }
    if (!copy) run->direct = 0;
    return copy;
}

UPCR_INLINE void upcr_close(upcr_run_t *run, long reached) {
    if (run->windows > 0) upcr_remote_close(run->windows, reached);
    run->windows = 0;
}
#endif

#endif
