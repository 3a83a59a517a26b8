/* Short looks at one point's equations: their value at a place, and stretches of motion under local control. */
#pragma once
#include "attractors/space.h"
#include "integrate/local_control.h"
#include "integrate/solver.h"

#define TIGHTEST_TOLERANCE 1e-14 /* of a step; a tighter one gains nothing against rounding */

typedef struct {
    Space space;
    const Solver *solver;
    Arena *arena;
    Driver plain, with_tangents;
    LocalControl control;
    States spot[2]; /* without and with tangents */
    Rows force[2];

    /* From probe_aim(): */
    const Point *point;
    const Method *method;
    double tolerance; /* of the true error of a step */
    Leg leg;
} Probe;

/* Check arena->failed before using the probe. */
void probe_create(Probe *probe, const Solver *solver, Arena *arena);
/* For motions with these scales, with this tolerance on a step. */
void probe_aim(Probe *probe, const Point *point, const Method *method, const Scales *scales, double tolerance);
void probe_set_tolerance(Probe *probe, double tolerance);
/* By tightening the tolerance to suit. */
void probe_halve_steps(Probe *probe);

/* F(x, t), and unless `jacobian` is NULL also dF/dx, by rows. */
void probe_rates(Probe *probe, const double *x, double time, double *rates, double *jacobian);
/* Without a drive: F at each of `count` places. */
void probe_rates_at(Probe *probe, int count, const double *places, double *rates);
/* Whether these whole turns of the angles leave the equations as they are, which a torsion spring may not. */
bool turns_are_free(Probe *probe, const double *x, const double *turns);

/* Stretches of equal length, each of which begins at the time at which the one before it ends. */
typedef struct {
    int count;
    double first_time, length;
    const double *from;
    double *to;        /* may be `from`, or NULL */
    double *jacobians; /* of each end by its start, by rows; or NULL */
    /* Optional, and only without jacobians: sees each step. */
    void (*watch)(void *context, Driver *driver, int lane);
    void *context;
} Segments;

/* Returns the steps that they took in all, or 0 if any has failed or was cancelled. */
int64_t probe_run(Probe *probe, const Segments *segments);
/* Moves x on by one stretch. */
bool probe_advance(Probe *probe, double *x, double time, double length);
