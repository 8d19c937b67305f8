// Sweeps that keep their order use tiles and tables of addresses. A maximum may be taken in any order.
// conduits: smp pthreads
// remark: 24: its blocks are small
// remark: 28: its blocks are small
// remark: 33: its blocks are small
// remark: 37: through a table of addresses
// remark: 41: through a table of addresses
// remark: 45: through a table of addresses
// remark: 50: its iterations are independent
// remark: 57: through a table of addresses
#include "parts/model.h"

/* Several times as long as one run through a table. */
#define N (1600 * THREADS)
shared int dealt[N];
shared [3] long threes[N];
shared [4] int fours[N];
shared [16] int sixteens[N], result[N];
shared [200] int wide[N];

/* Both ends are inside a block, and the neighbours cross every border. */
static int stencil(void) {
    int i;
    for (i = 3; i < N - 5; i++) result[i] = sixteens[i - 1] + 3 * sixteens[i + 2] + 5 * fours[i] + 7 * dealt[i] + wide[i];
    return i;
}
static void strides_backwards(void) {
    for (int i = N / 2 - 1; i >= 0; i--) { if (i % 5 == 0) continue; result[2 * i] = fours[N - 1 - i]; }
}

/* The phases are not what the translator supposes, unless they are equal. */
static void add(shared [16] int *to, shared [16] int *from, int n) {
    for (int i = 0; i < n; i++) to[i] += from[i];
}

static void running_total(shared int *p, int n) {
    for (int i = 1; i < n; i++) p[i] += p[i - 1];
}

static void running_total_backwards(void) {
    for (int i = N - 2; i >= 0; i--) { if (i == 700) continue; threes[i] += threes[i + 1]; }
}

static void under_blocks(void) {
    upc_forall (int i = 1; i < N / 2; i++; &wide[i]) wide[i] = dealt[2 * i] - (int)threes[i - 1];
}

static long extremes(void) {
    int least = N, most = -1;
    for (int i = 0; i < N; i++) { if (dealt[i] < least) least = dealt[i]; most = most > dealt[i] ? most : dealt[i]; }
    return least * 100000L + most;
}

/* Here the order shows. */
static int first_of_greatest(void) {
    int most = -1, where = -1;
    for (int i = 0; i < N; i++) if (dealt[i] > most) most = dealt[i], where = i;
    return where;
}

static int truncated_maximum(void) {
    unsigned char most = 0;
    for (int i = 0; i < N; i++) if (dealt[i] > most) most = dealt[i];
    return most;
}

static int search(int value) {
    int i;
    for (i = 0; i < N; i++) if (dealt[i] == value) break;
    return i;
}

int main(void) {
    FILL(dealt, N, n);
    FILL(fours, N, n);
    FILL(sixteens, N, n);
    FILL(wide, N, n);
    FILL(result, N, 0);
    if (MYTHREAD == 0) assert(stencil() == N - 5);
    EXPECT(result, N, n >= 3 && n < N - 5 ? 17 * n + 5 : 0);
    FILL(result, N, 0);
    if (MYTHREAD == 0) strides_backwards();
    EXPECT(result, N, n % 2 == 0 && n % 5 != 0 ? N - 1 - n / 2 : 0);
    EACH(shift, 3) {
        FILL(result, N, 1);
        if (MYTHREAD == 0) add(result + 17, sixteens + 16 + shift, N - 40);
        EXPECT(result, N, n >= 17 && n < N - 23 ? n + shift : 1);
    }
    assert(search(1234) == 1234 && search(-1) == N);
    assert(truncated_maximum() == (N - 1) % 256);

    FILL(threes, N, 1);
    if (MYTHREAD == 0) running_total_backwards();
    EXPECT(threes, N, n > 700 ? N - n : 701 - n);
    FILL(threes, N, n);
    under_blocks();
    EXPECT(wide, N, n >= 1 && n < N / 2 ? n + 1 : n);
    FILL(dealt, N, 1);
    if (MYTHREAD == 0) running_total(dealt + 5, N - 5);
    EXPECT(dealt, N, n < 5 ? 1 : n - 4);

    FILL(dealt, N, n == 1001 || n == 1004 ? 900 : 7 + n % 50);
    assert(extremes() == 700900 && first_of_greatest() == 1001);
    return 0;
}
