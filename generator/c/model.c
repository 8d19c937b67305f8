/* The serial model. Each UPC thread is a coroutine that runs until its next barrier, and a shared
 * array is a plain one. Every access is checked, so a case that is not a valid, race-free UPC
 * program at this thread count gets a verdict instead of a digest. */
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { MAX_TRIPS = 200000, STACK_BYTES = 1 << 18 };

/* Two accesses under the same guard do not race. */
enum guard { UNGUARDED, LOCKED, ATOMIC, GUARDS };

/* Sets of threads that touched one byte since the last barrier. */
struct history { unsigned char readers[GUARDS], writers[GUARDS]; };

typedef struct object {
  char *base;
  long block, count, size, epoch;
  struct history *histories;
} *array_t;

static int THREADS, MYTHREAD;
static struct thread {
  ucontext_t context;
  unsigned long digest_;
  int scratch_[SCRATCH_LENGTH], in_forall, locked;
} threads[MAX_THREADS];
static unsigned long current_seed, all_digests;
static long epoch, trips;
static int zero;

#define ME threads[MYTHREAD]
#define digest ME.digest_
#define scratch ME.scratch_

static void conclude(const char *verdict) {
  dprintf(STDOUT_FILENO, "%lu %s\n", current_seed, verdict);
  _exit(0);
}

static int tick(void) {
  if (++trips > MAX_TRIPS) conclude("invalid: too long");
  return 1;
}

static long within(long index, long count) {
  if (index < 0 || index >= count) conclude("invalid: out of bounds");
  return index;
}

static void touch(array_t array, const void *address, long size, int writing, enum guard guard) {
  long bytes = array->count * array->size, first = within((const char *)address - array->base, bytes);
  unsigned me = 1u << MYTHREAD;
  if (array->epoch != epoch) memset(array->histories, 0, bytes * sizeof(struct history));
  array->epoch = epoch;
  for (struct history *byte = array->histories + first; size-- > 0; byte++) {
    for (enum guard other = 0; other < GUARDS; other++) {
      if (other == guard && guard != UNGUARDED) continue;
      if ((byte->writers[other] | (writing ? byte->readers[other] : 0)) & ~me) conclude("race");
    }
    (writing ? byte->writers : byte->readers)[guard] |= me;
  }
}

#define ACCESS(object, place, writing, guard) \
  (*({ __auto_type address = &(place); touch(object, address, sizeof *address, writing, guard); address; }))
#define READ(object, place) ACCESS(object, place, 0, ME.locked ? LOCKED : UNGUARDED)
#define WRITE(object, place) ACCESS(object, place, 1, ME.locked ? LOCKED : UNGUARDED)
#define CONTEND(object, place) ACCESS(object, place, 1, ATOMIC)

static long index_of(array_t array, const void *address) {
  return within((const char *)address - array->base, (array->count + 1) * array->size) / array->size;
}

static size_t upc_threadof(array_t array, const void *address) {
  return array->block ? index_of(array, address) / array->block % THREADS : 0;
}

static size_t upc_phaseof(array_t array, const void *address) {
  return array->block ? index_of(array, address) % array->block : 0;
}

/* The index of the element that stands at `position` in a thread's own part of the array. */
static long in_segment(array_t array, long thread, long position) {
  long block = array->block ? array->block : array->count;
  return (within(position, array->count) / block * THREADS + thread) * block + position % block;
}

static void *own_element(array_t array, long block, long count, size_t size, long index) {
  if (!array->base)
    *array = (struct object){calloc(count, size), block, count, size, 0, calloc(count * size, sizeof(struct history))};
  char *element = array->base + index * size;
  return upc_threadof(array, element) == MYTHREAD ? element : NULL;
}

enum turn { SKIPPED, CONTROLLING, NESTED };

static enum turn enter_iteration(__int128 affinity) {
  if (ME.in_forall) return NESTED;
  ME.in_forall = (affinity % THREADS + THREADS) % THREADS == MYTHREAD;
  return ME.in_forall ? CONTROLLING : SKIPPED;
}

static enum turn leave_iteration(enum turn turn) {
  ME.in_forall = turn == NESTED;
  return SKIPPED;
}

/* Guards the body of a `upc_forall`. As a loop of one trip, it lets `continue` work. */
#define OWNED(affinity) for (enum turn turn = enter_iteration(affinity); turn; turn = leave_iteration(turn))

static void pass_on(void) {
  ucontext_t *mine = &ME.context;
  MYTHREAD = (MYTHREAD + 1) % THREADS;
  if (THREADS > 1) swapcontext(mine, &ME.context);
}

static void barrier(void) {
  epoch += MYTHREAD == THREADS - 1;
  pass_on();
}

static void report(unsigned long seed, unsigned long mine) {
  char text[20];
  all_digests = all_digests * 31 + mine;
  if (fetestexcept(FE_OVERFLOW | FE_INVALID)) conclude("invalid: not a finite number");
  pass_on();
  sprintf(text, "%lx", all_digests);
  conclude(text);
}

/* CASES */

static size_t next;

/* A trap is an expected outcome, so it should leave no core dump. */
static void on_trap(int number) { conclude(number == SIGSEGV ? "invalid: crash" : "invalid: undefined arithmetic"); }

static void start_thread(void) { run_case(cases[next].body, current_seed); }

/* The argument is the thread count. A case has a process of its own, so it can stop anywhere. */
int main(int argc, char **argv) {
  THREADS = atoi(argv[1]);
  signal(SIGILL, on_trap);
  signal(SIGTRAP, on_trap);
  signal(SIGSEGV, on_trap);
  for (next = 0; next < sizeof cases / sizeof *cases; next++) {
    int status;
    current_seed = cases[next].seed;
    if (fork() == 0) {
      for (struct thread *thread = threads; thread < threads + THREADS; thread++) {
        getcontext(&thread->context);
        thread->context.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
        makecontext(&thread->context, start_thread, 0);
      }
      setcontext(&threads[0].context);
    }
    if (wait(&status) < 0 || status != 0) return 1;
  }
  return 0;
}
