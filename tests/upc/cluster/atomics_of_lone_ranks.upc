// A rank that is alone on its node loses no atomic update to those that it makes inline, that its progress
// thread serves, or that other pthreads start to make while it is applying batches.
// spec: 7.6.4.3
// threads: 2
// conduits: mpi
// env: UPC_NODE_SIZE=1
#include <assert.h>
#include <pthread.h>
#include <upc_atomic.h>

enum { UPDATES = 400000, FETCHES = 200 };

static shared long counters[THREADS], highest[THREADS];
static shared double halves[THREADS];
static upc_atomicdomain_t *longs, *doubles;
static const long one = 1;
static int stop;

static void flood(void) {
    for (int k = 0; k < UPDATES * THREADS; k++) upc_atomic_relaxed(longs, NULL, UPC_ADD, &counters[k % THREADS], &one, NULL);
}

static void *add_inline(void *added) {
    long old, count = 0;
    for (; !__atomic_load_n(&stop, __ATOMIC_RELAXED); count++)
        upc_atomic_relaxed(longs, &old, UPC_ADD, &counters[MYTHREAD], &one, NULL);
    *(long *)added = count;
    return NULL;
}

static void *add_as_scatters(void *added) {
    long count = 0;
    for (; !__atomic_load_n(&stop, __ATOMIC_RELAXED); count += 100)
        for (int k = 0; k < 100; k++) upc_atomic_relaxed(longs, NULL, UPC_ADD, &counters[MYTHREAD], &one, NULL);
    *(long *)added = count;
    return NULL;
}

int main(void) {
    const double half = 0.5;
    long old, added;
    pthread_t helper;
    longs = upc_all_atomicdomain_alloc(UPC_LONG, UPC_ADD | UPC_MAX, 0);
    doubles = upc_all_atomicdomain_alloc(UPC_DOUBLE, UPC_ADD, 0);

    for (long k = 0; k < 5000; k++) upc_atomic_relaxed(longs, NULL, UPC_MAX, &highest[k / 2500], &k, NULL);
    for (int k = 0; k < 5000; k++) upc_atomic_relaxed(doubles, NULL, UPC_ADD, &halves[k % THREADS], &half, NULL);
    for (int turn = 0; turn < THREADS; turn++) {
        if (turn == MYTHREAD) flood();
        else for (int k = 0; k < FETCHES * THREADS; k++) upc_atomic_relaxed(longs, &old, UPC_ADD, &counters[k % THREADS], &one, NULL);
    }
    upc_barrier;
    assert(highest[MYTHREAD] == 2500 * MYTHREAD + 2499 && halves[MYTHREAD] == 2500);
    assert(counters[MYTHREAD] == (UPDATES + FETCHES) * THREADS);
    upc_barrier;

    assert(pthread_create(&helper, NULL, MYTHREAD ? add_inline : add_as_scatters, &added) == 0);
    flood();
    upc_barrier;
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    assert(pthread_join(helper, NULL) == 0);
    assert(counters[MYTHREAD] == (2 * UPDATES + FETCHES) * THREADS + added);
    return 0;
}
