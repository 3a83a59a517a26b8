/* The steady states of the pair. */
#pragma once
#include "integrate/solver.h"
#include "models/pair.h"

/* These numbers are in stored maps. */
typedef enum { STEADY_STABLE, STEADY_UNSTABLE, STEADY_SHILNIKOV } SteadyKind;

typedef struct {
    double theta[2];
    double soft, stiff; /* the eigenvalues of the potential's Hessian, rising */
    double residual;
} Steady;

SteadyKind steady_kind(Pair pair, const Steady *steady);
/* The largest real part among the flow's eigenvalues. */
double steady_growth_rate(Pair pair, const Steady *steady);

/* Newton's method from the angles of `state`; false if it finds nothing close by. */
bool steady_near(Pair pair, const double *state, Steady *steady);
/* Whether the state has too little energy ever to leave the well of this steady state. */
bool steady_traps(Pair pair, const Steady *steady, const double *state);

/* The searches take about 1/k steps, and refuse a k between 0 and this. */
#define SMALLEST_SEARCHED_K 1e-6
/* False where k, Ic or the spring's twist is so large that rounding would decide what they find. */
bool can_search_steady_states(Pair pair);

/* Visits each steady state once, theta1 in [-pi, pi) and in no promised order. */
void for_each_steady_state(const Solver *solver, Pair pair, void (*visit)(void *context, const Steady *steady),
                           void *context);
/* Visits the I > 0 of each fold; pair.I plays no part. */
void for_each_fold(const Solver *solver, Pair pair, void (*visit)(void *context, double torque), void *context);
