// A sweep over cyclic arrays is reordered only if no iteration can tell.
// conduits: smp pthreads
// flags: -fsanitize=signed-integer-overflow -fsanitize-undefined-trap-on-error
// remark: 21: its iterations are independent
// remark: 26: its iterations are independent
// remark: 31: its iterations are independent
// remark: 35: its iterations are independent
// remark: 39: through a table of addresses
#include "parts/model.h"

#define N (1200 * THREADS)
shared int dealt[N], other[N];
shared [3] int threes[N];
shared [100] int wide[N];
shared int total;
int own[1200 * 4], last;
struct { int of[4]; } weights = {{0, 1, 2, 3}};
/* Every second term alone would overflow. */
static int alternating_sum(void) {
    int sum = 0, i;
    for (i = 1; i < N; i++) sum += dealt[i];
    return i == N ? sum : -1;
}

static void backwards(void) {
    for (int i = N - 2; i >= 5; i -= 2) threes[i] = dealt[i + 1] + i;
}

/* Whether the pointers overlap is known only when the loop runs. */
static void add(shared int *to, shared int *from, int n) {
    for (int i = 0; i < n; i++) to[i] += from[i];
}

static void fetch(int *to, int n) {
    for (int i = 0; i < n; i++) if ((to[i] = dealt[i]) < 0) dealt[i] = 0;
}

static void under_blocks(void) {
    upc_forall (int i = 3; i < N; i++; &wide[i]) wide[i] += dealt[i];
}

static void dependent_loops(void) {
    int sum = 0, mixed = 0, at = 0;
    unsigned hash = 0, expected = 0;
    for (int i = 0; i < N; i++) last = dealt[N - 1 - i];
    assert(last == 0);
    for (int i = 0; i < N - 1; i++) total = dealt[i];
    assert(total == N - 2);
    for (int i = 0; i < N; i++) own[i] = sum += dealt[i];
    EACH(n, N) assert(own[n] == n * (n + 1) / 2);
    for (int i = 1; i < N; i++) own[i] = own[i - 1] + dealt[i] - i + 2;
    EACH(n, N) assert(own[n] == 2 * n);
    for (int i = 0; i < N; i++) own[at++] = dealt[i];
    EACH(n, N) assert(own[n] == n);
    for (int i = 0; i < N; i++) own[i / 2] = dealt[N - 1 - i];
    EACH(n, N / 2) assert(own[n] == N - 2 - 2 * n);
    for (int i = 0; i < N; i++) hash += (unsigned)dealt[i], hash ^= 5;
    EACH(n, N) expected = (expected + (unsigned)n) ^ 5;
    assert(hash == expected);
    for (int i = 0; i < N; i++) {
        if (mixed < 10) mixed += dealt[i];
    }
    assert(mixed == 10);
    for (int i = 0; i < N; i++) {
        int pair[2] = {i, 2 * i};
        other[i] = *(pair + 1) + *(weights.of + (i & 3));
    }
    EACH(n, N) assert(other[n] == 2 * n + n % 4);
    for (int i = 1; i < N; i++) dealt[i] = dealt[i - 1] + 3;
}

int main(void) {
    FILL(dealt, N, n % 2 ? 2000000000 : -2000000000);
    assert(alternating_sum() == 2000000000);

    FILL(dealt, N, n);
    FILL(threes, N, 0);
    if (MYTHREAD == 0) backwards();
    EXPECT(threes, N, n % 2 == 0 && n >= 5 ? 2 * n + 1 : 0);
    FILL(wide, N, 1);
    under_blocks();
    EXPECT(wide, N, n >= 3 ? n + 1 : 1);
    fetch(own, N - 1);
    EXPECT(own, N, n < N - 1 ? n : 0);

    FILL(other, N, 1);
    if (MYTHREAD == 0) add(other, dealt, N);
    EXPECT(other, N, n + 1);
    FILL(other, N, 1);
    if (MYTHREAD == 0) add(other + 1, other, N - 1);
    EXPECT(other, N, n + 1);

    if (MYTHREAD == 0) dependent_loops();
    EXPECT(dealt, N, 3 * n);

    /* Thread 0's elements are overwritten, through a pointer-to-local, before they are read. */
    FILL(dealt, N, n);
    if (MYTHREAD == 0) {
        EACH(n, N) own[n] = n;
        EACH(n, 600) own[(n + 1) * THREADS] = own[n];
        fetch((int *)dealt + 1, 600);
        EACH(n, N) assert(dealt[n] == own[n]);
    }
    return 0;
}
