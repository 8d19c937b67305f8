// A file that watches floating-point exceptions raises only its own, though -O may vectorise its loops.
// threads: 1
// stdout: 0.25 0 1
#include <fenv.h>
#include <stdio.h>

#ifdef __clang__
#pragma STDC FENV_ACCESS ON
#endif

double divisors[64], inverses[64];

__attribute__((noinline)) static void invert(void) {
    for (int i = 0; i < 64; i++) inverses[i] = divisors[i] != 0 ? 1 / divisors[i] : 0;
}

int main(void) {
    volatile double zero = 0;
    divisors[3] = 4;
    feclearexcept(FE_ALL_EXCEPT);
    invert();
    int guarded = fetestexcept(FE_DIVBYZERO) != 0;
    zero = 1 / zero;
    printf("%g %d %d\n", inverses[3], guarded, fetestexcept(FE_DIVBYZERO) != 0);
    return 0;
}
