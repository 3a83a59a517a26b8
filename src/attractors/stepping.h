/* How an approach is stepped: under local control, or by equal steps if the study gives one. */
#pragma once
#include "integrate/solver.h"
#include "integrate/step_guess.h"

typedef struct {
    Scales scales;
    const Method *method;
    const Method *for_orbits; /* which are always under local control */
    int stride;               /* equal steps from one look to the next; 0 under local control */
    double speed_limit;       /* with equal steps: a sharpness for which they, or their stride, are too long */
    Status status;            /* pending, unless the steps cannot work */
} Stepping;

/* `sharpness` is one that an earlier try has met, or 0. */
Stepping plan_stepping(const Solver *solver, const Point *point, double *start, double max_time,
                       double sharpness);
/* The equal steps of a leg, in whole strides. */
void divide_leg(const Stepping *stepping, double longest_step, Leg *leg);
