/* Exact solutions of linear systems over one interval.  A series and doublings need no cases for under-,
 * over- or critical damping; they reach rounding error while every rate times the interval is below 8. */
#pragma once
#include "lanes/real.h"

enum { PROPAGATOR_TERMS = 14, PROPAGATOR_DOUBLINGS = 4 };

/* x'' = drive - stiffness x - damping x', over an interval. */
typedef struct {
    real stiffness, damping, interval;
} Oscillator;

/* x at the end, from unit x', and from unit drive. */
typedef struct {
    real by_velocity, by_drive;
} Response;

/* For a block's vectors side by side, since each term must wait for the one before. */
INLINE void oscillator_responses(const Oscillator of[BLOCK_VECTORS], Response response[BLOCK_VECTORS])
{
    real x[BLOCK_VECTORS] = {0};
    real v[BLOCK_VECTORS] = {0};
    UNROLL(16)
    for (int term = PROPAGATOR_TERMS; term > 0; term--)
        EACH(g, BLOCK_VECTORS) {
            const real dt = of[g].interval * (1.0 / (term << PROPAGATOR_DOUBLINGS));
            const real a = 1 - of[g].stiffness * x[g] - of[g].damping * v[g];
            x[g] = dt * v[g];
            v[g] = dt * a;
        }
    EACH(doubling, PROPAGATOR_DOUBLINGS)
        EACH(g, BLOCK_VECTORS) {
            const real kept = 2 - of[g].stiffness * x[g];
            x[g] = x[g] * kept + v[g] * v[g];
            v[g] *= 2 * kept - 2 - of[g].damping * v[g];
        }
    EACH(g, BLOCK_VECTORS) response[g] = (Response){.by_velocity = v[g], .by_drive = x[g]};
}

typedef struct {
    real at[4][4];
} Matrix4;

static inline Matrix4 matrix_product(const Matrix4 *a, const Matrix4 *b)
{
    Matrix4 product;
    for (int i = 0; i < 4; i++)
        EACH(j, 4) {
            product.at[i][j] = splat(0);
            EACH(k, 4) product.at[i][j] += a->at[i][k] * b->at[k][j];
        }
    return product;
}

/* exp(rates x interval) - 1, which keeps its digits when the interval is short. */
static inline Matrix4 matrix_change(const Matrix4 *rates, real interval)
{
    Matrix4 change = {0};
    for (int term = PROPAGATOR_TERMS; term > 0; term--) {
        const Matrix4 product = matrix_product(rates, &change);
        const real dt = interval * (1.0 / (term << PROPAGATOR_DOUBLINGS));
        for (int i = 0; i < 4; i++)
            EACH(j, 4) change.at[i][j] = dt * (rates->at[i][j] + product.at[i][j]);
    }
    for (int doubling = 0; doubling < PROPAGATOR_DOUBLINGS; doubling++) {
        const Matrix4 product = matrix_product(&change, &change);
        for (int i = 0; i < 4; i++)
            EACH(j, 4) change.at[i][j] = 2 * change.at[i][j] + product.at[i][j];
    }
    return change;
}
