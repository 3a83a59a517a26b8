/* The equations of two torque-driven, damped pendulums on a torsion spring, in scaled time. */
#pragma once
#include "lanes/real.h"
#include "system/model.h"

/* Parameters, and the coefficients that they become. */
enum { PAIR_I, PAIR_IC, PAIR_K, PAIR_DAMPING };
enum { COUPLING = DAMPING + 1, DRIVE, PAIR_COEFFICIENTS = DRIVE + 2 };

typedef struct {
    double I, Ic, k, damping; /* in the order of the parameters */
} Pair;

static inline Pair pair_at(const System *system, const Point *point)
{
    const Settings given = parameters_of(system, point);
    return (Pair){.I = setting(given, PAIR_I),
                  .Ic = setting(given, PAIR_IC),
                  .k = setting(given, PAIR_K),
                  .damping = setting(given, PAIR_DAMPING)};
}

static inline double *pair_parameter(Pair *pair, int which)
{
    double *const parameters[] = {&pair->I, &pair->Ic, &pair->k, &pair->damping};
    return parameters[which];
}

static inline void pair_coefficients(Pair pair, double *p)
{
    p[DAMPING] = pair.damping;
    p[COUPLING] = pair.k;
    p[DRIVE] = pair.I + pair.Ic;
    p[DRIVE + 1] = pair.I - pair.Ic;
}

static inline Pair pair_with(const double *p)
{
    return (Pair){.I = (p[DRIVE] + p[DRIVE + 1]) / 2,
                  .Ic = (p[DRIVE] - p[DRIVE + 1]) / 2,
                  .k = p[COUPLING],
                  .damping = p[DAMPING]};
}

INLINE void pair_force(const real *p, int size, const real *q, const real *sine, const real *cosine,
                       real *force)
{
    (void)size;
    (void)cosine;
    const real twist = q[0] - q[1];
    force[0] = p[DRIVE] - p[COUPLING] * twist - sine[0];
    force[1] = p[DRIVE + 1] + p[COUPLING] * twist - sine[1];
}

INLINE void pair_tangent(const real *p, const real *cosine, const real *dq, real *change)
{
    const real torsion = p[COUPLING] * (dq[0] - dq[1]);
    change[0] = -torsion - cosine[0] * dq[0];
    change[1] = torsion - cosine[1] * dq[1];
}

/* The time derivative of a state (theta1, theta2, omega1, omega2). */
void pair_rates(Pair pair, const double *state, double *rates);
Scales pair_scales(Pair pair, const double *start, double duration);
