/* How a loop has the runtime find its runs (docs/optimiser.md). What is constant goes in a table, so that
 * the C compiler has little more to compile than the loop as it was written.
 *
 * A `position` counts elements from the start of some block, and moves by `slope` each iteration. */
#ifndef UPCR_WALK_H
#define UPCR_WALK_H

typedef struct {
    long value;
    unsigned long reciprocal; /* ~0UL / value */
} upcr_divisor_t;

/* How far a stream can go in one run. */
enum {
    upcr_reach_unlimited, /* it never leaves its block */
    upcr_reach_rounds,    /* each step is whole rounds of the threads */
    upcr_reach_block,     /* to the end of its block */
    upcr_reach_undecided, /* one of the last two, or else it cannot be had */
    upcr_reach_tile,      /* it keeps pace with the tiles */
    upcr_reach_mapped     /* as far as its table of addresses */
};

/* What the translator knows of a stream. */
typedef struct {
    upcr_divisor_t block; /* 0 if indefinite */
    long slope;
    int is_variable; /* if set, the slope is in the track */
    int reach;
    long size, width; /* each iteration touches `width` elements of `size` bytes */
    int window;       /* MPI: how a part on another node is copied */
    long span, first; /* tiles: it must have `first` iterations left in a stretch of `span` elements */
    long lead;        /* tiles: its pointer is for the block that lies so many elements on */
} upcr_layout_t;

/* Which iterations a run takes. All but the first have a `measure`. */
enum {
    upcr_shape_straight,   /* consecutive ones */
    upcr_shape_cyclic,     /* every so many; each iteration is `measure` threads on from the last */
    upcr_shape_all_blocks, /* those of all the thread's blocks, which have `measure` each */
    upcr_shape_tiles,      /* the same, but whole blocks only */
    upcr_shape_every_tile  /* whole blocks of the first stream, of `measure` iterations, whoever has them */
};

/* What the translator knows of a loop. */
typedef struct {
    upcr_divisor_t block; /* this and the next two are the affinity's */
    long slope;
    int is_variable; /* if set, the block and the slope are in the walk */
    int shape;
    long measure;
    long period; /* its runs repeat after so many times THREADS iterations; 0 if they may not */
    long memory; /* how many runs the walk has room for */
    long streams;
    const upcr_layout_t *layouts;
} upcr_loop_t;

/* A walk is a structure of this, a track for each stream, and the memory for its runs. Iterations count from its start. */
typedef struct {
    long block, slope;
    long done; /* where the loop goes on */
    long runtimes_own[14];
} upcr_walk_t;

/* Where a stream is as the walk begins. */
typedef struct {
    unsigned long block_start;
    long position, slope;
    long runtimes_own;
} upcr_track_t;

/* A run takes every `stride`-th iteration from `first`. */
typedef struct {
    upcr_run_t run;
    long first, stride, done;
    struct {
        void *at;
        long stride;     /* only if it is undecided, or under MPI */
        const long *map; /* only if it is mapped: how many bytes from `at` each element is */
    } streams[64];
} upcr_found_t;

/* What a run takes of a walk's memory, which holds only as many streams as its loop has. */
enum { upcr_words_a_run = 5, upcr_words_a_stream = 3 };

/* These return the next run, or null. The affinity, at `position`, is linear for `trips` iterations, and
 * the streams for `end`. A `thread` of -1 takes every iteration. */
const upcr_found_t *upcr_first_run(void *walk, const upcr_loop_t *loop, long end, long trips, long position, int thread)
    __attribute__((__nothrow__, __leaf__));
const upcr_found_t *upcr_next_run(void *walk) __attribute__((__nothrow__, __leaf__));

UPCR_INLINE int upcr_is_found(const upcr_found_t *found) { return (int)UPCR_OFTEN(found); }

/* How many of the next `trips` iterations come before the first that is `thread`'s. */
long upcr_count_others(long position, long slope, upcr_divisor_t block, long trips, int thread)
    __attribute__((__nothrow__, __const__));

UPCR_INLINE long upcr_others(const upcr_run_t *run, long position, long slope, long block) {
    upcr_divisor_t divisor;
    divisor.value = block;
    divisor.reciprocal = ~0UL / (unsigned long)block;
    return upcr_count_others(position, slope, divisor, run->count, upcr_mythread());
}

/* For a stream at `p + index`, where `p` has a phase. */
UPCR_INLINE void upcr_follow(upcr_track_t *track, upcr_shared_ptr_t p, long index, unsigned long size) {
    track->block_start = (unsigned long)upcr_phaseless(p) - (unsigned long)upcr_phase(p) * size;
    track->position = upcr_phase(p) + index;
}

UPCR_INLINE void *upcr_bytes_on(const volatile void *at, long bytes) { return (char *)at + bytes; }

/* A pointer's position, counted from thread 0's block. */
UPCR_INLINE long upcr_position(upcr_shared_ptr_t p, long block) {
    return upcr_thread(upcr_phaseless(p)) * block + (block > 1 ? upcr_phase(p) : 0);
}

UPCR_INLINE int upcr_is_regular(long position, long block) {
    return (unsigned long)position < UPCR_FAR && block > 0 && block <= UPCR_FAR;
}

#endif
