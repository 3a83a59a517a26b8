/* The pair's splitting stepper with one tangent, for Lyapunov exponents, and with four, for shooting. */
#define MAX_SIZE 10
#define MAX_GROUP 1
#define LONGEST_UNROLLED MAX_SIZE
#include "integrate/steppers.h"
#include "models/pair.h"

INLINE void force_with_tangents(const real *p, int size, const real *q, const real *sine, const real *cosine,
                                real *force)
{
    pair_force(p, 2, q, sine, cosine, force);
    EACH(tangent, size / 2 - 1)
        pair_tangent(p, cosine, q + 2 + tangent + tangent, force + 2 + tangent + tangent);
}

void KERNEL(pair_split_one_tangent)(Flow *flow, int steps)
{
    inline_split(force_with_tangents, 4, false, flow, steps);
}
void KERNEL(pair_split_four_tangents)(Flow *flow, int steps)
{
    inline_split(force_with_tangents, 10, false, flow, steps);
}
