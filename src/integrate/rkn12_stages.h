/* What the trial steps of rkn12 share.  The method takes no force of velocity, so the damping is transformed
 * away. With E = exp(damping t / 2) and the time t counted from the start of the step, u = E (q - q0)    obeys
 * u'' = E force + (damping / 2)^2 u. A stage has the mean slope S = u / h, and is stored as its kick K = h u''.
 */
#pragma once
#include "integrate/step_error.h"
#include "numerics/rkn12.h"

/* Items of Flow.stages: for each stage h E and h / E, and then two for the whole step. */
enum { GROWN_STEP, SHRUNK_STEP, RKN12_ITEMS, RKN12_PULL = RKN12_ITEMS * RKN12_STAGES, RKN12_DECAY };
_Static_assert((int)RKN12_DECAY < STAGE_DRIFT + STAGE_ITEMS * MAX_STAGES, "Flow.stages has room");

/* From the slope S and the rate u' at a time within the step, where 1 / E is `decay`. */
INLINE Change undo_transformation(real q0, real slope, real rate, real h, real damping, real decay)
{
    const real u = h * slope;
    return (Change){.q = q0 + decay * u, .v = decay * (rate - 0.5 * damping * u)};
}
