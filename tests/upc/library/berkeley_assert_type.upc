// A mismatch gives 0, even where UPC could not compare pointers to the two types.
// threads: 1
#include <assert.h>
#include <upc.h>

shared [10] int tens[10 * THREADS];

int main(void) {
    assert(bupc_assert_type(tens[0], shared [10] int));
    assert(!bupc_assert_type(shared [10] int, shared [2] int));
    assert(!bupc_assert_type(shared int, int));
    assert(!bupc_assert_type(long, int));
    return 0;
}
