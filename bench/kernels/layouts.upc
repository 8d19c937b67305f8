/* Layouts and loop bodies that make runs short or hard to see. Everything fits in the cache. */
#include "kernel.h"

#define N 8400
#define TOTAL (N * THREADS)

struct particle {
  double position[3], velocity[3];
  int bounces;
};

SHARED(1) double a[N * THREADS], b[N * THREADS];
SHARED(4) double four_a[N * THREADS], four_b[N * THREADS];
SHARED(7) int seven_a[N * THREADS], seven_b[N * THREADS];
SHARED(16) double sixteen_a[N * THREADS], sixteen_b[N * THREADS];
SHARED(100) double hundred[N * THREADS];
SHARED(280) double x[N * THREADS], y[N * THREADS];
SHARED(*) long values[N * THREADS], running[N * THREADS];
SHARED(50) struct particle particles[2000 * THREADS];
SHARED(0) double *SHARED(1) directory[THREADS];

static double fill(void) {
  FORALL(int i = 0, i < TOTAL, i++, i) {
    a[i] = four_a[i] = sixteen_a[i] = x[i] = seven_a[i] = values[i] = i % 7;
    b[i] = four_b[i] = sixteen_b[i] = y[i] = seven_b[i] = hundred[i] = mix(i) % 13;
  }
  return start();
}

static void blocks_of_four(void) {
  double t = fill();
  SWEEPS(r, 60000) {
    FORALL(int i = 0, i < TOTAL, i++, &four_a[i]) four_a[i] += 3 * four_b[i];
  }
  REPORT_ALL(t, TOTAL, four_a[e]);
}

static void stencil_blocks_of_seven(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    FORALL(int i = 1, i < TOTAL - 1, i++, &seven_a[i]) seven_a[i] += seven_b[i - 1] - seven_b[i + 1];
  }
  REPORT_ALL(t, TOTAL, seven_a[e]);
}

static void stencil_cyclic(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    FORALL(int i = 1, i < TOTAL - 1, i++, i) a[i] = (b[i - 1] + 2 * b[i] + b[i + 1]) / 4;
  }
  REPORT_ALL(t, TOTAL, a[e]);
}

static void mixed_blocks(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    FORALL(int i = 0, i < TOTAL, i++, &x[i]) x[i] += hundred[i];
  }
  REPORT_ALL(t, TOTAL, x[e]);
}

static void cyclic_to_blocked(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    FORALL(int i = 0, i < TOTAL, i++, &x[i]) x[i] += b[i];
  }
  REPORT_ALL(t, TOTAL, x[e]);
}

static void one_thread_sweep(void) {
  double t = fill(), sum = 0;
  if (MYTHREAD == 0) {
    SWEEPS(r, 10000) {
      for (int i = 0; i < TOTAL; i++) sum += b[i];
    }
  }
  REPORT_ALL(t, 1, sum);
}

static void one_thread_update(void) {
  double t = fill();
  if (MYTHREAD == 0) {
    SWEEPS(r, 20000) {
      for (int i = 0; i < TOTAL; i++) a[i] += b[i];
    }
  }
  REPORT_ALL(t, TOTAL, a[e]);
}

static void one_thread_recurrence(void) {
  double t = fill();
  if (MYTHREAD == 0) {
    SWEEPS(r, 4000) {
      for (int i = 1; i < TOTAL; i++) a[i] = a[i - 1] / 2 + b[i];
    }
  }
  REPORT_ALL(t, TOTAL, a[e]);
}

static void one_thread_small_blocks(void) {
  double t = fill();
  if (MYTHREAD == 0) {
    SWEEPS(r, 20000) {
      for (int i = 0; i < TOTAL; i++) sixteen_a[i] += sixteen_b[i];
    }
  }
  REPORT_ALL(t, TOTAL, sixteen_a[e]);
}

static void coarsening(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    FORALL(int i = 1, i < TOTAL / 2, i++, &four_a[i]) four_a[i] = four_b[2 * i - 1] + 2 * four_b[2 * i] + four_b[2 * i + 1];
  }
  REPORT_ALL(t, TOTAL, four_a[e]);
}

static void three_block_sizes(void) {
  double t = fill();
  SWEEPS(r, 30000) {
    FORALL(int i = 0, i < TOTAL, i++, &four_a[i]) four_a[i] += b[i] * hundred[i];
  }
  REPORT_ALL(t, TOTAL, four_a[e]);
}

static void reversal(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    FORALL(int i = 0, i < TOTAL, i++, &x[i]) x[i] += y[TOTAL - 1 - i];
  }
  REPORT_ALL(t, TOTAL, x[e]);
}

SEPARATE static void axpy(SHARED(280) double *to, const SHARED(280) double *from, double s, int n) {
  FORALL(int i = 0, i < n, i++, &to[i]) to[i] += s * from[i];
}

static void unequal_phases(void) {
  double t = fill();
  SWEEPS(r, 40000) axpy(x + 37, y + 301, 2, TOTAL - 301);
  REPORT_ALL(t, TOTAL, x[e]);
}

static void prefix_sum(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    int first = MYTHREAD * N;
    running[first] = values[first] + r;
    for (int i = first + 1; i < first + N; i++) running[i] = running[i - 1] + values[i];
  }
  REPORT_ALL(t, TOTAL, running[e]);
}

static void struct_members(void) {
  FORALL(int i = 0, i < 2000 * THREADS, i++, &particles[i])
    for (int d = 0; d < 3; d++) particles[i].velocity[d] = (i + d) % 9 - 4;
  double t = start();
  SWEEPS(r, 40000) {
    FORALL(int i = 0, i < 2000 * THREADS, i++, &particles[i]) {
      for (int d = 0; d < 3; d++) particles[i].position[d] += 0.5 * particles[i].velocity[d];
      if (particles[i].position[2] > 1000) {
        particles[i].position[2] = 0;
        particles[i].bounces++;
      }
    }
  }
  REPORT_ALL(t, 2000 * THREADS, particles[e].position[e % 3] + particles[e].bounces);
}

static void guarded_edges(void) {
  double t = fill();
  SWEEPS(r, 20000) {
    FORALL(int i = 0, i < TOTAL, i++, &x[i]) {
      double left = i > 0 ? y[i - 1] : 0;
      if (i + 1 < TOTAL) x[i] += y[i + 1] - left;
    }
  }
  REPORT_ALL(t, TOTAL, x[e]);
}

SEPARATE static double clamp(double value) { return value > 1000 ? 1000 : value; }

static void call_in_body(void) {
  double t = fill();
  SWEEPS(r, 10000) {
    FORALL(int i = 0, i < TOTAL, i++, &x[i]) x[i] = clamp(x[i]) + y[i];
  }
  REPORT_ALL(t, TOTAL, x[e]);
}

static double difference(int i) { return y[i + 1] - y[i]; }

static void access_in_callee(void) {
  double t = fill();
  SWEEPS(r, 40000) {
    FORALL(int i = 0, i < TOTAL - 1, i++, &x[i]) x[i] += difference(i);
  }
  REPORT_ALL(t, TOTAL, x[e]);
}

static void directory_of_blocks(void) {
#ifdef __UPC__
  directory[MYTHREAD] = upc_alloc(N * sizeof(double));
#else
  directory[MYTHREAD] = malloc(N * sizeof(double));
#endif
  for (int i = 0; i < N; i++) directory[MYTHREAD][i] = i % 11 + MYTHREAD;
  double t = fill();
  int me = MYTHREAD, neighbour = (me + 1) % THREADS;
  SWEEPS(r, 20000) {
    for (int i = 0; i < N / 2; i++) directory[me][i] += directory[neighbour][N / 2 + i];
  }
  REPORT_ALL(t, TOTAL, directory[e / N][e % N]);
}

int main(void) {
  EVERY_THREAD {
    RUN(blocks_of_four);
    RUN(stencil_blocks_of_seven);
    RUN(stencil_cyclic);
    RUN(mixed_blocks);
    RUN(cyclic_to_blocked);
    RUN(one_thread_sweep);
    RUN(one_thread_update);
    RUN(one_thread_recurrence);
    RUN(one_thread_small_blocks);
    RUN(coarsening);
    RUN(three_block_sizes);
    RUN(reversal);
    RUN(unequal_phases);
    RUN(prefix_sum);
    RUN(struct_members);
    RUN(guarded_edges);
    RUN(call_in_body);
    RUN(access_in_callee);
    RUN(directory_of_blocks);
  }
  return 0;
}
