/* Access to a thread whose segment is not mapped here. Only the MPI conduit has any. */
#if !defined UPCR_REMOTE_H && defined UPCR_MPI
#define UPCR_REMOTE_H

/* Relaxed accesses, of any size. They may be cached or combined. */
void upcr_remote_get(void *to, unsigned long thread, unsigned long offset, unsigned long size);
void upcr_remote_put(unsigned long thread, unsigned long offset, const void *from, unsigned long size);

/* Strict accesses: complete on return. The caller supplies the fences. */
void upcr_remote_get_strict(void *to, unsigned long thread, unsigned long offset, unsigned long size);
void upcr_remote_put_strict(unsigned long thread, unsigned long offset, const void *from, unsigned long size);

/* What can be done to one thread's segment without calling the runtime.
 *
 * An address `p` with `p - first < limit` starts `upcr_view_width` bytes that can be read at
 * `bias + p`. The view of a mapped segment is all of it, and that of any other is a stretch of the
 * read cache, so one test serves both and irregular reads mispredict nothing.
 *
 * While `next < end`, a small write is two words appended at `next`. */
typedef struct {
    unsigned long first, limit, bias;
    unsigned long *next, *end;
    unsigned long padding[3];
} upcr_view_t;

enum { upcr_view_width = 16 };

/* Only the UPC thread itself may use the cache and the logs unlocked. For any other pthread, such
 * as an OpenMP worker, `upcr_own_views` is 0 and selects views of the mapped segments alone. */
extern upcr_view_t *const upcr_views;
extern __thread const long upcr_own_views __attribute__((__tls_model__("initial-exec")));

UPCR_INLINE upcr_view_t *upcr_view(upcr_pshared_ptr_t p) { return upcr_views + upcr_own_views + upcr_thread(p); }

/* A rank that is alone on its node applies atomic updates with plain instructions. Any other pthread must have
 * the runtime put an end to that, by a call, before it makes one inline. */
extern unsigned char upcr_solitude_ended;

UPCR_INLINE int upcr_may_inline_atomics(void) {
    return UPCR_LIKELY(upcr_own_views != 0) || __atomic_load_n(&upcr_solitude_ended, __ATOMIC_ACQUIRE);
}

/* Makes the `size` bytes at `address` readable, and returns where. They last until the next call. */
const void *upcr_remote_miss(unsigned long address, unsigned long size) __attribute__((__cold__));

/* Logs a small write for which the view has no room. Were it marked cold, gcc would take the test for room as cold too. */
void upcr_remote_log(unsigned long address, unsigned long kind, unsigned long value);

UPCR_INLINE void upcr_remote_append(upcr_pshared_ptr_t p, unsigned long kind, unsigned long value) {
    upcr_view_t *view = upcr_view(0);
    unsigned long *entry;
    __asm__("" : "+r"(view)); /* Keeps gcc from finding the table only after it has the thread. */
    view += upcr_thread(p);
    entry = view->next;
    if (UPCR_NEARLY_ALWAYS((unsigned long)entry < (unsigned long)view->end)) {
        entry[0] = upcr_remote_offset(p) << 8 | kind;
        entry[1] = value;
        /* The progress thread sends entries that linger. */
        __atomic_store_n(&view->next, entry + 2, __ATOMIC_RELEASE);
    } else {
        upcr_remote_log((unsigned long)p, kind, value);
    }
}

/* Applies `operation`, one of access.h's, to the 1, 2, 4 or 8 bytes at `p`. */
UPCR_INLINE void upcr_remote_update(upcr_pshared_ptr_t p, int operation, unsigned long value, unsigned long size) {
    upcr_remote_append(p, (unsigned long)(operation << 2 | __builtin_ctzl(size)), value);
}

/* A window is a private copy of what one access touches during one run of an optimised loop:
 * `*count` pieces of `width` bytes, `*stride` bytes apart. The stride may be zero, negative or less
 * than the width. The copy keeps the alignment. It keeps the stride too, unless that leaves gaps
 * of more than `upcr_window_gap` bytes: then the pieces are packed, and `*stride` is changed. */
enum {
    upcr_window_read,      /* fetched, never written, and dropped on closing */
    upcr_window_overwrite, /* not fetched; the loop writes every byte of each piece that it reaches */
    upcr_window_update     /* fetched; each piece that the loop changed is written back, whole */
};

enum { upcr_window_gap = 256 };

/* Opens a window and returns the copy of its first piece. It may lower `*count`, but not below 1.
 * Pieces that the loop does not access need not be allocated. It returns null if it cannot serve:
 * the window is too wide, or it overlaps itself or an open one and either is written. The loop then
 * goes element by element.
 * Windows count as relaxed accesses. While one is open the thread makes other relaxed accesses,
 * though none that conflicts with it, and may open more, but it does not synchronise. */
void *upcr_remote_open(unsigned long thread, unsigned long offset, unsigned long width, long *stride, long *count,
                       int mode);

/* Closes the `windows` opened last, of which the loop reached the first `reached` pieces (maybe 0). */
void upcr_remote_close(int windows, long reached);

/* How many MPI messages and one-sided transfers this thread has started so far, and their bytes. */
unsigned long upcr_messages_sent(void);
unsigned long upcr_bytes_sent(void);

#endif
