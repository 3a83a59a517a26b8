/* Newton's method for running orbits by multiple shooting, one segment to a lane, and their multipliers. */
#pragma once
#include "numerics/cyclic.h"
#include "orbits/orbit.h"
#include "trajectory/solver.h"

typedef struct {
    const Solver *solver;
    Arena *arena;
    Flow plain, with_tangents;
    double tolerance; /* of the integration; it sets the step */
    Segment *segments;
    State *ends;
    int capacity;
} Shooter;

void shooter_create(Shooter *shooter, const Solver *solver, Arena *arena);

typedef struct {
    int free[MAX_FREE];  /* the numbers of the orbit that may change: one, or two along with `across` */
    const Orbit *across; /* if given, corrections are orthogonal to it */
    Orbit *tangent;      /* and this receives the unit tangent of the family, on the side of `across` */
    double accuracy;     /* stop once a correction is this small */
    int most_iterations;
} Aim;

typedef struct {
    int iterations;
    double first, second; /* the sizes of the first two corrections */
    double residual;
} Convergence;

/* On success the shooter keeps the orbit's Jacobians, which the next three calls use. */
bool shoot(Shooter *shooter, Orbit *orbit, const Aim *aim, Convergence *convergence);

/* The multipliers are 1, `contraction`, and two more with this sum and with the product `contraction`. */
typedef struct {
    double contraction, sum, product; /* the product as integrated, for checking */
} Floquet;

/* The sum is NaN if the orbit passes so near a steady state that its direction is lost in rounding. */
Floquet floquet_of(const Shooter *shooter, const Orbit *orbit);
double floquet_largest(Floquet floquet);

/* Runs the orbit with half the step, gathers its separation and corrects it once more.  Returns the size of
 * that correction, which measures the error that the orbit had; NaN on failure. */
double shooter_check(Shooter *shooter, Orbit *orbit, Separation *separation, double *residual);

/* For an orbit that has a second multiplier at 1: the direction that belongs to it, not yet scaled. */
bool shooter_null_direction(Shooter *shooter, const Orbit *orbit, Orbit *direction);

/* Doubles the nodes by adding one in the middle of each segment. */
bool shooter_refine(Shooter *shooter, Orbit *orbit);
/* Rough nodes for the orbit through `state`, however unstable.  The orbit's other numbers are given. */
bool shooter_guess(Shooter *shooter, Orbit *orbit, const double *state);
/* The state at a time within the period. */
void shooter_state_at(Shooter *shooter, const Orbit *orbit, double time, double *state);
