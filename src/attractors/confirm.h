/* Puts a suspicion of rest or of an orbit to Newton's method. */
#pragma once
#include "attractors/closing.h"
#include "attractors/fate.h"

typedef enum {
    NOT_CONFIRMED,
    IS_NEAR,     /* a stable orbit, which has not yet captured the motion */
    CONFIRMED,   /* and the approach's fate says so */
    IS_BALANCED, /* the motion sits on something unstable, as a symmetric start can for ever */
} Finding;

#define STILL_MOVE 2e-3 /* a step in state space that is so short suggests rest */

/* For a rest that is already in the approach's fate, with its exponent. */
Finding report_rest(const Space *space, Approach *approach);
/* Without a drive.  With one, a rest is found as an orbit that has no extent.  The closer has the approach's
 * point. */
Finding confirm_rest(Closer *closer, Approach *approach);
/* `cycle` is the last period of the motion, in which that has passed its section `returns` times. */
Finding confirm_orbit(Closer *closer, const Theory *theory, Approach *approach, Cycle *cycle, int returns);
