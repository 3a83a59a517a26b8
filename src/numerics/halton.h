/* A low-discrepancy sample: Halton's sequence, scrambled digit by digit after Owen.  Stored studies name their
 * draws by the seed alone, so these numbers must never change. */
#pragma once
#include "base/arena.h"
#include <stdint.h>

enum { MAX_HALTON_POINTS = 10000000 };

/* One coordinate of the sample. */
typedef struct {
    uint32_t base;
    uint64_t key;
    const uint16_t *shuffled; /* the digits */
} Halton;

/* Check arena->failed before using it. */
Halton halton_create(int dimension, uint64_t seed, Arena *arena);
/* Strictly between 0 and 1.  A longer sample begins with the points of a shorter one. */
double halton_at(const Halton *halton, uint32_t index);

/* The x below which the standard normal distribution has this share. */
double normal_quantile(double share);
