/* The methods of integration, as tables. */
#pragma once
#include <stdbool.h>

enum { MAX_STAGES = 18, MAX_TABLEAU = 17 };

/* Butcher's tableau.  The row after the method's stages is the step itself; any later ones serve dense output.
 */
typedef struct {
    int rows;
    double a[MAX_TABLEAU][MAX_TABLEAU];
} Tableau;

/* A row of weights in Nystrom's form, which needs only the stages' accelerations A:
 *     change of v = h sum velocity[j] A[j],    change of q = h node v + h^2 sum position[j] A[j]. */
typedef struct {
    double node, velocity[MAX_TABLEAU], position[MAX_TABLEAU];
} NystromRow;

NystromRow nystrom_row(const Tableau *tableau, const double *weights);

/* kick[0], then (drift[i], kick[i + 1]) for each stage.  Both sequences are symmetric and sum to one, so only
 * their leading weights are listed. */
typedef struct {
    double drift[MAX_STAGES / 2], kick[MAX_STAGES / 2];
} Splitting;

/* The limits are on a rate (1/time) multiplied by the step. */
typedef struct {
    const char *name, *summary;
    int order, stages;
    int sure_order; /* if it is lower: that which its error still follows at the steps of a companion run */
    const Tableau *tableau; /* one of these two, except in rkn12 */
    const Splitting *splitting;
    double cost;         /* of a step, in force evaluations of a splitting method */
    double stable_swing; /* beyond this an oscillation grows */
    double stable_decay; /* and beyond this a damped motion does */
    double coarse_swing; /* beyond this a given step draws a warning */
    double sharpest;     /* the fastest feature that a step still resolves */
    double longest;      /* a tolerance never chooses more: errors stop following the order there */
    /* For the first guess only: a bound on error / (amplitude x phase covered x (rate x step)^order), and the
     * part of a motion's sharpness that counts in that rate.  tests/bench/bench_constants.py refits the first
     * on the chain. */
    double error_constant, sharpness_weight;
    int fine_steps, coarse_steps; /* the companion run that estimates the error takes coarse for fine steps */
} Method;

extern const Method rk4, split6, split8, dop853;
/* No study names it: `fastest` takes it with a tolerance, where the force is one of position. */
extern const Method rkn12;
enum { MAX_LISTED_METHODS = 15 };
extern const Method *const methods[]; /* ends with NULL */

double splitting_drift(const Method *method, int stage);
double splitting_kick(const Method *method, int stage);

static inline double companion_step_ratio(const Method *method)
{
    return (double)method->fine_steps / method->coarse_steps;
}
