// Outer iterations make their floating-point sums side by side, unless one could tell.
// conduits: smp pthreads
// remark: 24: side by side
// remark: 34: side by side
// remark: 44: side by side
// remark: 56: side by side
// remark: 68: side by side
#include "parts/model.h"

/* No thread's share is a whole number of lanes. */
#define ROWS (19 * THREADS)
#define COLS 48
#define BELOW(n) ((n) * ((n) - 1) / 2.0)
shared [COLS] double rows[ROWS][COLS];
shared [19 * COLS] double plate[ROWS][COLS];
shared double x[COLS * THREADS], y[ROWS];
shared [19] double blocked[ROWS];
shared [] double bytes[256];
double own[19 * 4];

static void matrix_vector(void) {
    int i, j;
    /* The total is in memory, and the counters outlive the loop. */
    upc_forall (i = 0; i < ROWS; i++; i) {
        y[i] = 1;
        for (j = 0; j < COLS; j++) y[i] += rows[i][j] * x[j];
    }
    assert(i == ROWS && j == COLS);
}

/* Each lane has a pointer of its own, which changes block in the middle of the sum. */
static double column_sums(void) {
    double total = 0;
    upc_forall (int j = 1; j < COLS; j++; j) {
        const double weight = j;
        double sum = 0;
        for (int i = 0; i < ROWS; i++) sum = sum + weight * plate[i][j];
        total += x[j] = sum;
    }
    return total;
}

static void through_pointers(shared [19] double *to, shared [19 * COLS] double *matrix, shared [19] double *from, int n) {
    upc_forall (int i = 0; i < ROWS; i++; &to[i]) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += matrix[i * COLS + j] * from[j % ROWS];
        to[i] = sum;
    }
}

/* Afterwards each variable holds what the last iteration left in it. */
static void old_style(void) {
    int i, j, count;
    double sum, term;
    sum = term = count = -1;
    for (i = ROWS - 1; i >= 0; i--) {
        sum = 0, count = i;
        for (j = 0; j < COLS; j += 2) { term = rows[i][j]; sum += term; count++; }
        own[i] = sum + count;
    }
    assert(term == COLS - 2 && count == COLS / 2 && sum == 2 * BELOW(COLS / 2));
    EACH(n, ROWS) assert(own[n] == COLS / 2 * n + 2 * BELOW(COLS / 2) + n + COLS / 2);
}

/* The body names no counter, so one run spans all of a thread's blocks. */
static void all_blocks(void) {
    int j;
    upc_forall (int i = 0; i < ROWS; i++; &blocked[i]) for (j = 0; j < COLS; j++) blocked[i] += plate[i][j];
}

/* Each lane's index wraps round at another trip. */
static void wrapping_indexes(int n) {
    typedef double padded __attribute__((aligned(32)));
    for (int i = 0; i < 16; i++) {
        padded sum = 0;
        unsigned char k = 250 - i * 16;
        for (int j = 0; j < n; j++) { sum += bytes[k]; k++; }
        own[i] = sum;
    }
    EACH(i, 16) EACH(j, n) own[i] -= (250 - i * 16 + j) % 256;
    EACH(i, 16) assert(own[i] == 0);
}

/* The second time, one lane's reads would repay a private copy. */
static void stepped_base(int n) {
    shared [] double *p = bytes + 48;
    for (int i = 0; i < 4; i++, p -= 16) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += p[j & 7];
        own[i] = sum;
    }
    EACH(i, 4) assert(own[i] == n * (48 - 16 * i + 3.5));
}

/* Whether a column's step allows a plain pointer is known only when the loop runs. */
static void columns(shared [19 * COLS] double *matrix, int step, int n) {
    for (int i = 0; i < 9; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += matrix[j * step + i];
        own[i] = sum;
    }
    EACH(i, 9) EACH(j, n) own[i] -= (j * step + i) / COLS + (j * step + i) % COLS;
    EACH(i, 9) assert(own[i] == 0);
}

static void dependent_nests(void) {
    double carried = 0, last = 0;
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLS; j++) carried += rows[i][j] - i - j + 1;
        own[i] = carried;
    }
    EACH(n, ROWS) assert(own[n] == COLS * (n + 1));
    for (int i = 0; i < ROWS; i++) {
        double sum = last;
        for (int j = 0; j < COLS; j++) sum += rows[i][j] - i - j + 1;
        last = own[i] = sum;
    }
    EACH(n, ROWS) assert(own[n] == COLS * (n + 1));
    for (int i = 0; i < ROWS; i++) {
        double sum = 0;
        for (int j = 0; j < i; j++) sum += rows[i][0];
        own[i] = sum;
    }
    EACH(n, ROWS) assert(own[n] == n * n);
    for (int i = 0; i < ROWS; i++) {
        double sum = 0;
        for (int j = 0; j < COLS; j++) { if (j == 1) last = i; sum += last + 0 * rows[i][j]; }
        own[i] = sum;
    }
    EACH(n, ROWS - 1) assert(own[n + 1] == COLS * (n + 1) - 1);
    y[0] = 0;
    for (int i = 1; i < ROWS; i++) {
        y[i] = 1;
        for (int j = 0; j < COLS; j++) y[i] += j == 40 ? y[i - 1] + 0 * rows[i][j] : 0;
    }
    EACH(n, ROWS) assert(y[n] == n);
}

int main(void) {
    if (MYTHREAD == 0) EACH(i, ROWS) EACH(j, COLS) rows[i][j] = plate[i][j] = i + j;
    FILL(x, COLS, 2);
    matrix_vector();
    EXPECT(y, ROWS, 1 + 2 * (COLS * n + BELOW(COLS)));
    double total = column_sums();
    EXPECT(x, COLS, n == 0 ? 2 : n * (ROWS * n + BELOW(ROWS)));
    EACH(n, COLS) if (n > 0 && n % THREADS == MYTHREAD) total -= x[n];
    assert(total == 0);

    shared [19] double *ones = upc_all_alloc(THREADS, 19 * sizeof(double));
    FILL(ones, ROWS, 1);
    through_pointers(blocked, &plate[0][0], ones, COLS);
    EXPECT(blocked, ROWS, COLS * n + BELOW(COLS));
    all_blocks();
    EXPECT(blocked, ROWS, 2 * (COLS * n + BELOW(COLS)));
    /* Here the pointers overlap. Nested, one thread makes all the iterations, and each reads the first's result. */
    upc_forall (int once = 0; once < 1; once++; 0) through_pointers(ones, &plate[0][1], ones, 1);
    EXPECT(ones, ROWS, n + 1);
    FILL(ones, ROWS, 2);
    upc_forall (int once = 0; once < 1; once++; 0) through_pointers(ones, &plate[0][2], ones, 1);
    EXPECT(ones, ROWS, n == 0 ? 4 : 4 * (n + 2));

    FILL(bytes, 256, n);
    wrapping_indexes(100);
    EACH(n, 2) stepped_base(20000);
    columns(&plate[0][0], COLS, ROWS);
    columns(&plate[0][0], 4 * COLS, ROWS / 4);
    old_style();
    if (MYTHREAD == 0) dependent_nests();
    return 0;
}
