// The runtime finds a loop's runs, and plays one period of them again for the rest.
// remark: 20: 3 shared accesses through plain pointers
// remark: 25: 2 shared accesses through plain pointers
// remark: 30: 2 shared accesses through plain pointers
#include "parts/model.h"

#define N (2400 * THREADS)
shared [40] int forty[N];
shared [60] int sixty[N];
shared [400] int wide[N];
shared int dealt[N];

struct vector {
    shared [40] int *data;
};

/* Both ends are inside a period. */
static int several_periods(void) {
    int i;
    upc_forall (i = 7; i < N - 9; i++; &forty[i]) forty[i] = sixty[i + 1] + 2 * sixty[N - 1 - i];
    return i;
}

static void cyclic_backwards(void) {
    upc_forall (long i = N - 1; i >= 0; i -= 3; i) dealt[i] = wide[i];
}

/* Only a thread that has an iteration may look at `of`. */
static void first_block_only(struct vector *of) {
    upc_forall (int i = 0; i < 40; i++; &forty[i]) of->data[i] = wide[i] + 1;
}

static int leaves_early(int limit) {
    int i, sum = 0;
    for (i = 0; i < N; i++) {
        if (wide[i] == limit) break;
        sum++;
    }
    return i + sum;
}

/* Every thread passes the same test, so all must end with the same counter. */
static long strides_past_everyone(void) {
    long i, own = 0;
    upc_forall (i = 0; i < 1000 * THREADS; i += 2 * THREADS; i) own++;
    assert(own == (MYTHREAD == 0 ? 500 : 0));
    return i;
}

static void every_iteration(int value) {
    upc_forall (int i = 0; i < N; i++; &forty[i]) forty[i] = sixty[i] + value;
}

/* A frame with room for a period's runs would overflow the stack. */
static int descend(int depth) {
    int found = 0;
    for (int i = 0; i < N; i++) if (wide[i] == 0) { found = depth > 0 ? descend(depth - 1) + 1 : 0; break; }
    upc_forall (int i = 0; i < 2; i++; &forty[i]) found += sixty[i] < 0;
    return found;
}

static void every_cyclic_iteration(int n) {
    upc_forall (int i = 0; i < n; i++; i) dealt[i] = i + 1;
}

int main(void) {
    struct vector whole = {forty};
    FILL(sixty, N, n);
    FILL(wide, N, n);
    FILL(forty, N, 0);
    assert(several_periods() == N - 9);
    EXPECT(forty, N, n >= 7 && n < N - 9 ? 2 * N - 1 - n : 0);
    FILL(dealt, N, -1);
    cyclic_backwards();
    EXPECT(dealt, N, (N - 1 - n) % 3 == 0 ? n : -1);
    first_block_only(MYTHREAD == 0 ? &whole : 0);
    EXPECT(forty, 40, n + 1);
    assert(leaves_early(2001) == 4002 && leaves_early(800) == 1600 && leaves_early(-1) == 2 * N);
    assert(strides_past_everyone() == 1000 * THREADS);
    upc_forall (int once = 0; once < 1; once++; THREADS - 1) every_iteration(5);
    EXPECT(forty, N, n + 5);
    upc_forall (int once = 0; once < 1; once++; 0) every_cyclic_iteration(N);
    EXPECT(dealt, N, n + 1);
    assert(descend(8000) == 8000);
    return 0;
}
