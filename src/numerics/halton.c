/* Coordinate d of point i mirrors the digits of i, in the d-th prime base, about the point.  Each digit is
 * shuffled in a way that depends on those before it, which keeps the points evenly spread and leaves different
 * coordinates uncorrelated. */
#include "numerics/halton.h"
#include "base/basics.h"

/* The finaliser of SplitMix64. */
static uint64_t mixed(uint64_t x)
{
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static uint32_t below(uint32_t limit, uint64_t random) { return (uint32_t)((random >> 32) * limit >> 32); }

/* Counted from 0. */
static uint32_t nth_prime(int n)
{
    for (uint32_t number = 2;; number++) {
        uint32_t divisor = 2;
        while (number % divisor) divisor++;
        if (divisor == number && n-- == 0) return number;
    }
}

Halton halton_create(int dimension, uint64_t seed, Arena *arena)
{
    const uint32_t base = nth_prime(dimension);
    const uint64_t key = mixed(mixed(seed) + (uint64_t)dimension);
    uint16_t *digits = TAKE(arena, uint16_t, base);
    for (uint32_t i = 0; digits && i < base; i++) {
        const uint32_t other = below(i + 1, mixed(~key + i));
        digits[i] = digits[other];
        digits[other] = (uint16_t)i;
    }
    return (Halton){.base = base, .key = key, .shuffled = digits};
}

double halton_at(const Halton *halton, uint32_t index)
{
    const uint32_t base = halton->base;
    uint64_t cell = 0;
    uint64_t cells = 1;
    for (; cells < MAX_HALTON_POINTS; cells *= base, index /= base) {
        const uint32_t shifted = index % base + below(base, mixed(halton->key + cells + cell));
        cell = cell * base + halton->shuffled[shifted < base ? shifted : shifted - base];
    }
    const double within_cell = ((double)(mixed(halton->key + cells + cell) >> 48) + 0.5) * 0x1p-16;
    return ((double)cell + within_cell) / (double)cells;
}

/* Hastings's approximation (Abramowitz and Stegun, 26.2.23) is good to 5e-4, and each of Halley's steps triples
 * its digits. */
double normal_quantile(double share)
{
    const double tail = MIN(share, 1 - share);
    const double t = sqrt(-2 * log(tail));
    double x =
        t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    for (int step = 0; step < 2; step++) {
        const double newton = (0.5 * erfc(x * M_SQRT1_2) - tail) * sqrt(TWO_PI) * exp(x * x / 2);
        x += newton / (1 - x * newton / 2);
    }
    return share < 0.5 ? -x : x;
}
