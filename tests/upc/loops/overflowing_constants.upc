// A constant that overflows is wrong C, but the C compiler accepts it, and the optimiser must read it alike.
// flags: -w
#include "parts/model.h"

shared long marks[16 * THREADS];

int main(void) {
    FILL(marks, 16, 0);
    upc_forall (long i = 2147483640; i < 2147483640 + 12; i++; i) marks[i - 2147483640] = 1;
    EXPECT(marks, 16, 0);
    return 0;
}
