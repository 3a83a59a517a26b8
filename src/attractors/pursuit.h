/* One approach in one lane of a driver: its legs, and what is done when its triggers fire. */
#pragma once
#include "attractors/lookout.h"
#include "attractors/triggers.h"
#include "attractors/window.h"

/* What the lanes of a block share. */
typedef struct {
    const Theory *theory;
    Closer closer;
    Triggers triggers;
    Driver *driver; /* it has a tangent if the approaches are in their windows */
} Shared;

typedef struct {
    Shared *shared;
    int lane;
    Approach *approach;
    Lookout lookout;
    Leg leg;
    double end;        /* of the present part of the approach */
    int legs_in_cycle; /* under a drive, those left until the next multiple of its period */

    Window window;
    bool may_be_torus; /* so it needs a tight tolerance, and samples at exactly equal times */
    double spacing, next_sample;
    double record_growth; /* of the tangent, when the lookout last fell asleep */
} Pursuit;

/* Loads the approach into the pursuit's lane, unless it fails at once or is too slow for now. */
void pursuit_begin(Pursuit *pursuit, Approach *approach);
void pursuit_see_step(Pursuit *pursuit, const Triggered *triggered);
void pursuit_end_leg(Pursuit *pursuit, Status outcome);
