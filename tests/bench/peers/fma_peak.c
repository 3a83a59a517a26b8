/* Prints how many double-precision fused multiply-adds one core does in a second, counting every lane. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
#define LANES 8
#elif defined(__AVX__)
#define LANES 4
#else
#define LANES 2
#endif
/* Enough independent sums to hide the latency, and few enough to stay in sixteen registers. */
#define SUMS 12
#define ROUNDS 20000000L
#define TRIALS 10

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double))));

/* Volatile, so that the compiler can neither work the loop out nor drop it. */
static volatile double factor_source = 0.999999, sink;

static double trial_seconds(void)
{
    Lanes factor = (Lanes){0} + factor_source, sums[SUMS];
    for (int i = 0; i < SUMS; i++) sums[i] = factor * (double)i;
    clock_t started = clock();
    for (long round = 0; round < ROUNDS; round++)
        for (int i = 0; i < SUMS; i++) sums[i] = sums[i] * factor + factor;
    for (int i = 0; i < SUMS; i++)
        for (int lane = 0; lane < LANES; lane++) sink = sums[i][lane];
    return (double)(clock() - started) / CLOCKS_PER_SEC;
}

int main(void)
{
    double best = trial_seconds();
    for (int trial = 1; trial < TRIALS; trial++) {
        double seconds = trial_seconds();
        if (seconds < best) best = seconds;
    }
    printf("%g\n", (double)ROUNDS * SUMS * LANES / best);
    return 0;
}
