// Reductions of at most a block a thread are right in all nine modes, from any first thread to any root, also
// in place; and so is a broadcast that its root copies in several pieces.
// spec: 7.4.3, 7.3.4
// threads: 1 3 4
// stdout: passed
#include "parts/check.h"
#include <upc_collective.h>

enum { BLOCK = 45, LONG_BLOCK = 50001 };
enum { TO_ONE, TO_ALL, PREFIX, IN_PLACE, KINDS };

static shared [BLOCK] int src[2 * BLOCK * THREADS], dst[2 * BLOCK * THREADS];
static shared [LONG_BLOCK] int sent[THREADS][LONG_BLOCK], received[THREADS][LONG_BLOCK];
static shared int total[THREADS];
static int trial;

static int element(int i) { return (i * 31 + trial) % 101 - 40; }

static void reduce(int kind, int count, upc_flag_t in, upc_flag_t out) {
    int first = ++trial / KINDS % THREADS * BLOCK, root = trial / 7 % THREADS, sum = 0;
    shared [BLOCK] int *prefixes = kind == IN_PLACE ? &src[first] : &dst[first];
    upc_forall (int i = 0; i < count; i++; &src[first + i]) src[first + i] = element(i);

    if (in == UPC_IN_NOSYNC) upc_barrier;
    if (kind == TO_ONE) upc_all_reduceI(&total[root], &src[first], UPC_ADD, count, BLOCK, NULL, in | out);
    else if (kind == TO_ALL) bupc_all_reduce_allI(total, &src[first], UPC_ADD, count, BLOCK, NULL, in | out);
    else upc_all_prefix_reduceI(prefixes, &src[first], UPC_ADD, count, BLOCK, NULL, in | out);
    if (out == UPC_OUT_NOSYNC) upc_barrier;

    for (int i = 0; i < count; i++) {
        sum += element(i);
        if (kind >= PREFIX && upc_threadof(&prefixes[i]) == (size_t)MYTHREAD) CHECK(prefixes[i] == sum);
    }
    if (kind == TO_ALL || (kind == TO_ONE && MYTHREAD == root)) CHECK(total[MYTHREAD] == sum);
}

static void broadcast(upc_flag_t in, upc_flag_t out) {
    int root = ++trial % THREADS, *mine = (int *)sent[MYTHREAD], *copy = (int *)received[MYTHREAD];
    for (int i = 0; i < LONG_BLOCK; i++) mine[i] = i * THREADS + MYTHREAD + trial;
    if (in == UPC_IN_NOSYNC) upc_barrier;
    upc_all_broadcast(received, sent[root], LONG_BLOCK * sizeof(int), in | out);
    if (out == UPC_OUT_NOSYNC) upc_barrier;
    for (int i = 0; i < LONG_BLOCK; i++) CHECK(copy[i] == i * THREADS + root + trial);
}

int main(void) {
    static const upc_flag_t ins[] = {UPC_IN_NOSYNC, UPC_IN_MYSYNC, UPC_IN_ALLSYNC};
    static const upc_flag_t outs[] = {UPC_OUT_NOSYNC, UPC_OUT_MYSYNC, UPC_OUT_ALLSYNC};
    const int counts[] = {1, BLOCK, BLOCK + 1, BLOCK * THREADS - 3, BLOCK * THREADS};
    for (int mode = 0; mode < 9; mode++) {
        for (size_t c = 0; c < COUNT(counts); c++)
            for (int kind = 0; kind < KINDS; kind++) reduce(kind, counts[c], ins[mode / 3], outs[mode % 3]);
        broadcast(ins[mode / 3], outs[mode % 3]);
    }
    return passed();
}
