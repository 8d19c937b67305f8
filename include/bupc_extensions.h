/* The extensions of Berkeley UPC. <upc.h> includes this, so it keeps to prototypes and macros where
 * it can. */
#ifndef BUPC_EXTENSIONS_H
#define BUPC_EXTENSIONS_H

#include <upc.h>

#include <bupc/atomic.h>
#include <bupc/collective.h>
#include <bupc/copy.h>
#include <bupc/semaphore.h>
#include <bupc_extern.h>

/* Serves other threads' requests and lets the next relaxed read see new data. */
void bupc_poll(void);
#define upc_poll bupc_poll

typedef unsigned long bupc_tick_t;

#define BUPC_TICK_MIN ((bupc_tick_t)0)
#define BUPC_TICK_MAX (~(bupc_tick_t)0)

bupc_tick_t bupc_ticks_now(void) __asm__("upc_ticks_now");
unsigned long bupc_ticks_to_ns(bupc_tick_t) __asm__("upc_ticks_to_ns");
double bupc_tick_granularityus(void);
double bupc_tick_overheadus(void);
#define bupc_ticks_to_us(ticks) (bupc_ticks_to_ns(ticks) / 1000)
#define bupc_ticks_granularityus bupc_tick_granularityus
#define bupc_ticks_overheadus bupc_tick_overheadus

#define BUPC_THREADS_SAME 0
#define BUPC_THREADS_VERYNEAR 1 /* on one node */
#define BUPC_THREADS_NEAR 2
#define BUPC_THREADS_FAR 3
#define BUPC_THREADS_VERYFAR 4 /* on different nodes */

unsigned bupc_thread_distance(int, int);

/* Whether a thread is on the caller's node. The name is for the message if there is no such thread. */
int upcr_thread_castable(const char *, size_t);
upcr_ref_t upcr_inverse_cast(const void *);
upcr_ref_t upcr_local_to_shared(const void *, int, int);
int upcr_dump_shared(upcr_ref_t, char *, int);

#define bupc_cast(p) upcr_to_local(upcr_phaseless(upcr_word(p)))
#define bupc_castable(p) upcr_is_near(p)
#define bupc_thread_castable(thread) upcr_thread_castable("bupc_thread_castable", thread)
#define bupc_inverse_cast(p) upcr_from_ref(upcr_inverse_cast(p))
#define bupc_local_to_shared(p, thread, phase) upcr_from_ref(upcr_local_to_shared(p, thread, phase))

#define BUPC_DUMP_MIN_LENGTH 100
#define bupc_dump_shared(p, buffer, length) upcr_dump_shared(upcr_ref(p), buffer, length)

/* p + n, for a block size and an element size known only at run time. */
UPCR_INLINE shared void *bupc_ptradd(shared const void *__p, size_t __block, size_t __size, long __n) {
    upcr_shared_ptr_t __word = upcr_word(__p);
    if (__block == 0) __word = upcr_add_indefinite(upcr_phaseless(__word), __n, __size);
    else if (__block == 1) __word = upcr_add_cyclic(upcr_phaseless(__word), __n, __size);
    else __word = upcr_add(__word, __n, (long)__block, __size);
    return upcr_from_word(__word);
}

/* Whether two expressions or types have the same type. */
#define bupc_assert_type(one, other) __builtin_types_compatible_p(__typeof__(one) *, __typeof__(other) *)

/* There is no tracing. These behave as in a build of Berkeley UPC that has none. */
#define bupc_trace_getmask() ""
#define bupc_stats_getmask() ""
#define bupc_trace_gettracelocal() 0
#define bupc_trace_setmask(mask) ((void)(mask))
#define bupc_stats_setmask(mask) ((void)(mask))
#define bupc_trace_settracelocal(on) ((void)(on))
#define bupc_trace_printf(arguments) ((void)0)

#ifdef BUPC_USE_UPC_NAMESPACE
#include <bupc/namespace.h>
#endif

#endif
