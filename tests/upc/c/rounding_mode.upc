// `round` takes halves away from zero in every rounding mode.
// threads: 1
// stdout: 3 -3
#include <fenv.h>
#include <math.h>
#include <stdio.h>

volatile double half = 2.5;

int main(void) {
    fesetround(FE_DOWNWARD);
    printf("%g %g\n", round(half), round(-half));
    return 0;
}
