/* Each collective from 8 bytes to 8 MB a block: as UPC under MYSYNC, or as C with MPI. UPC's reductions
 * take an array, so their twins total or scan the thread's own block and combine one value. UPC's broadcast
 * fills the root's destination too, so its twin makes that copy. */
#include <math.h>
#include "mpi_twin.h"

enum { BROADCAST, SCATTER, GATHER, GATHER_ALL, EXCHANGE, PERMUTE, REDUCE, REDUCE_ALL, PREFIX, KINDS };
static const char *const names[KINDS] = {"broadcast", "scatter", "gather",     "gather_all", "exchange",
                                         "permute",   "reduce",  "reduce_all", "prefix"};
/* The best of many short batches counts, since one lost time slice outweighs thousands of calls. */
enum { LARGEST = 8 << 20, BATCHES = 15 };

static long *my_src, *my_dst;

#ifdef __UPC__
#include <upc_collective.h>

static shared long *src, *dst;
static shared int perm[THREADS];

static void allocate(void) {
    src = upc_all_alloc(THREADS, (size_t)THREADS * LARGEST);
    dst = upc_all_alloc(THREADS, (size_t)THREADS * LARGEST);
    my_src = (long *)&src[MYTHREAD];
    my_dst = (long *)&dst[MYTHREAD];
    perm[MYTHREAD] = (MYTHREAD + 1) % THREADS;
}

static void collective(int kind, size_t size) {
    const upc_flag_t mine = UPC_IN_MYSYNC | UPC_OUT_MYSYNC;
    size_t block = size / sizeof(long), all = block * THREADS;
    switch (kind) {
    case BROADCAST: upc_all_broadcast(dst, src, size, mine); break;
    case SCATTER: upc_all_scatter(dst, src, size, mine); break;
    case GATHER: upc_all_gather(dst, src, size, mine); break;
    case GATHER_ALL: upc_all_gather_all(dst, src, size, mine); break;
    case EXCHANGE: upc_all_exchange(dst, src, size, mine); break;
    case PERMUTE: upc_all_permute(dst, src, perm, size, mine); break;
    case REDUCE: upc_all_reduceL(dst, src, UPC_ADD, all, block, NULL, mine); break;
    case REDUCE_ALL: bupc_all_reduce_allL(dst, src, UPC_ADD, all, block, NULL, mine); break;
    case PREFIX: upc_all_prefix_reduceL(dst, src, UPC_ADD, all, block, NULL, mine); break;
    }
}
#else
static void allocate(void) {
    my_src = aligned_alloc(64, (size_t)THREADS * LARGEST);
    my_dst = aligned_alloc(64, (size_t)THREADS * LARGEST);
}

static long own_total(size_t block) {
    long total = 0;
    for (size_t i = 0; i < block; i++) total += my_src[i];
    return total;
}

static void prefix(size_t block) {
    long total = own_total(block), running = 0;
    MPI_Exscan(&total, &running, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (MYTHREAD == 0) running = 0;
    for (size_t i = 0; i < block; i++) my_dst[i] = running += my_src[i];
}

static void collective(int kind, size_t size) {
    MPI_Comm all = MPI_COMM_WORLD;
    int n = size / sizeof(long);
    long total = kind == REDUCE || kind == REDUCE_ALL ? own_total(n) : 0;
    switch (kind) {
    case BROADCAST:
        MPI_Bcast(MYTHREAD ? my_dst : my_src, n, MPI_LONG, 0, all);
        if (MYTHREAD == 0) memcpy(my_dst, my_src, size);
        break;
    case SCATTER: MPI_Scatter(my_src, n, MPI_LONG, my_dst, n, MPI_LONG, 0, all); break;
    case GATHER: MPI_Gather(my_src, n, MPI_LONG, my_dst, n, MPI_LONG, 0, all); break;
    case GATHER_ALL: MPI_Allgather(my_src, n, MPI_LONG, my_dst, n, MPI_LONG, all); break;
    case EXCHANGE: MPI_Alltoall(my_src, n, MPI_LONG, my_dst, n, MPI_LONG, all); break;
    case PERMUTE:
        MPI_Sendrecv(my_src, n, MPI_LONG, (MYTHREAD + 1) % THREADS, 0, my_dst, n, MPI_LONG,
                     (MYTHREAD + THREADS - 1) % THREADS, 0, all, MPI_STATUS_IGNORE);
        break;
    case REDUCE: MPI_Reduce(&total, my_dst, 1, MPI_LONG, MPI_SUM, 0, all); break;
    case REDUCE_ALL: MPI_Allreduce(&total, my_dst, 1, MPI_LONG, MPI_SUM, all); break;
    case PREFIX: prefix(n); break;
    }
}
#endif

static void measure(int kind, size_t size, const char *label) {
    char name[64];
    snprintf(name, sizeof name, "%s_%s", names[kind], label);
    if (!bench_wants(name)) return;

    size_t words = size / sizeof(long) * THREADS;
    for (size_t i = 0; i < words; i++) my_src[i] = (i + MYTHREAD) % 1000, my_dst[i] = 0;
    int calls = 1 + BUDGET / (size + CALL_COST);
    double seconds = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        double started = start();
        for (int call = 0; call < calls; call++) collective(kind, size);
        seconds = fmin(seconds, longest(start() - started));
    }

    long checksum = 0;
    for (size_t i = 0; i < words; i++) checksum = (checksum + my_dst[i] * (long)(i % 7 + 1)) % 1000000007;
    report(name, seconds, checksum);
}

int main(int argc, char **argv) {
    static const char *const labels[] = {"8B", "128B", "2KB", "32KB", "512KB", "8MB"};
    begin(&argc, &argv);
    allocate();
    /* New processes often share a processor until the scheduler parts them, which takes longer than a kernel. */
    for (double began = start(); longest(start() - began) < 0.2;) continue;
    for (int kind = 0; kind < KINDS; kind++)
        for (int s = 0; s < 6; s++) measure(kind, (size_t)8 << 4 * s, labels[s]);
    return end();
}
