#include <stdio.h>
#include <string.h>
#include <upc.h>
#include <upc_atomic.h>

typedef shared void *array_t;

static shared unsigned long digests[THREADS];
static unsigned long digest;
int scratch[SCRATCH_LENGTH];
int zero;
upc_lock_t *lock;
upc_atomicdomain_t *int_domain, *unsigned_domain, *long_domain, *float_domain, *double_domain;

/* The element's address if this thread owns it. It avoids the blocked arithmetic that is under test. */
static void *own_element(array_t array, long block, long count, size_t size, long index) {
  if (block == 0) block = count;
  if (index / block % THREADS != MYTHREAD) return NULL;
  return (char *)((shared char *)array + MYTHREAD) + (index / block / THREADS * block + index % block) * size;
}

static void report(unsigned long seed, unsigned long mine) {
  unsigned long all = 0;
  digests[MYTHREAD] = mine;
  upc_barrier;
  if (MYTHREAD == 0) {
    for (int thread = 0; thread < THREADS; thread++) all = all * 31 + digests[thread];
    printf("%lu %lx\n", seed, all);
    fflush(stdout);
  }
  upc_barrier;
}

/* CASES */

/* An argument is the number of cases to skip. */
int main(int argc, char **argv) {
  upc_op_t numeric = UPC_GET | UPC_SET | UPC_CSWAP | UPC_ADD | UPC_SUB | UPC_INC | UPC_DEC | UPC_MULT | UPC_MIN | UPC_MAX;
  upc_op_t all = numeric | UPC_AND | UPC_OR | UPC_XOR;
  int_domain = upc_all_atomicdomain_alloc(UPC_INT, all, 0);
  unsigned_domain = upc_all_atomicdomain_alloc(UPC_UINT, all, 0);
  long_domain = upc_all_atomicdomain_alloc(UPC_LONG, all, 0);
  float_domain = upc_all_atomicdomain_alloc(UPC_FLOAT, numeric, 0);
  double_domain = upc_all_atomicdomain_alloc(UPC_DOUBLE, numeric, 0);
  lock = upc_all_lock_alloc();
  for (size_t next = argc > 1 ? atoi(argv[1]) : 0; next < sizeof cases / sizeof *cases; next++)
    run_case(cases[next].body, cases[next].seed);
  return 0;
}
