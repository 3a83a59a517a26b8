/* What the inlined steppers share.  Most hold a group of vectors in registers, and step them side by side. */
#pragma once
#include "integrate/flow.h"
#include "lanes/real.h"

/* A file whose force holds the time defines this as 1.  The time then follows the positions, as q[size]. */
#ifndef WITH_TIME
#define WITH_TIME 0
#endif

/* A file whose coordinates each have their own damping defines this as its System.damping_stride. */
#ifndef DAMPING_STRIDE
#define DAMPING_STRIDE 0
#endif
#define DAMPING_OF(i) (DAMPING + (i)*DAMPING_STRIDE)

/* A file whose force holds all of its damping, at every point, defines this as 0. */
#ifndef WITH_DAMPING
#define WITH_DAMPING 1
#endif

/* A force that depends on position alone.  A sine or cosine that it ignores is optimised away. */
typedef void PositionForce(const real *coefficient, int size, const real *q, const real *sine,
                           const real *cosine, real *force);

/* One that may depend on velocity too. */
typedef void StateForce(const real *coefficient, int size, const real *q, const real *v, const real *sine,
                        const real *cosine, real *force);

_Static_assert(BLOCK_VECTORS % MAX_GROUP == 0, "a block holds whole groups");

typedef real Coordinates[MAX_GROUP][MAX_SIZE + WITH_TIME];

/* `steps` after the flow's own time. */
INLINE real time_after(const Flow *flow, int vector, double steps)
{
    return *vector_in(flow->now.time, vector) + steps * *vector_in(flow->step, vector);
}
