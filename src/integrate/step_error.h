/* The size of a trial step's error under local control.  For kernel files. */
#pragma once
#include "integrate/flow.h"
#include "lanes/real.h"

/* To one per cent: a guess from the bits, and a step of Newton's method.  A division takes many times as long.
 */
INLINE real rough_inverse(real x)
{
    const real guess = (real)(0x7fde623822fc16e6 - (bits)x);
    return guess * (2 - x * guess);
}

typedef struct {
    real q, v;
} Change;

/* The error of an angle is absolute, and that of any other item of the motion is relative to 1 + |x|.  An item
 * of first order has no position. */
INLINE Change weights_of_motion(const System *system, int i, real q, real v)
{
    const bool is_angle = system->is_angle && system->is_angle[i];
    if (i >= system->size - system->first_order)
        return (Change){.q = splat(0), .v = is_angle ? splat(1) : rough_inverse(1 + magnitude(v))};
    return (Change){.q = is_angle ? splat(1) : rough_inverse(1 + magnitude(q)),
                    .v = rough_inverse(1 + magnitude(v))};
}

/* That of a tangent is relative to its largest item. */
INLINE real weight_of_tangent(int size, const real *dq, const real *dv)
{
    real largest = splat(0);
    EACH(i, size) largest = larger(larger(magnitude(dq[i]), magnitude(dv[i])), largest);
    return rough_inverse(largest);
}

INLINE Change weights_in_tangent(const System *system, int i, real of_tangent)
{
    return (Change){.q = i < system->size - system->first_order ? of_tangent : splat(0), .v = of_tangent};
}

/* `sums` are over the stages, for a row of weights that add up to zero.  That for q lacks a factor h, beside
 * v's. */
INLINE real raise_error(real error, Change weight, Change sums, real h)
{
    return larger(larger(weight.q * magnitude(h * sums.q), weight.v * magnitude(sums.v)), error);
}
