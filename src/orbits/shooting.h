/* Newton's method for running orbits, by multiple shooting. */
#pragma once
#include "orbits/floquet.h"
#include "orbits/mesh.h"

typedef struct {
    int free[MAX_FREE];  /* the numbers of the orbit that may change: one, or two along with `across` */
    const Orbit *across; /* if given, corrections are orthogonal to it */
    Orbit *tangent;      /* and this receives the unit tangent of the family, on the side of `across` */
    double accuracy;     /* stop once a correction is this small */
    int most_iterations;
} Aim;

typedef struct {
    int iterations;
    double first, second, last; /* the sizes of those corrections */
    double residual;
} Convergence;

/* On success the shooter keeps the orbit's Jacobians, which floquet_of() and shooter_check() use. */
bool shoot(Shooter *shooter, Orbit *orbit, const Aim *aim, Convergence *convergence);

/* Runs the orbit with half the step, gathers its separation and corrects it once more.  Returns the size of
 * that correction, which measures the error that the orbit had; NaN on failure. */
double shooter_check(Shooter *shooter, Orbit *orbit, Separation *separation, double *residual);

/* For an orbit that is run twice at its period doubling: the direction in which the doubled branch leaves. */
bool shooter_null_direction(Shooter *shooter, const Orbit *orbit, Orbit *direction);
