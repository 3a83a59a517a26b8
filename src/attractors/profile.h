/* The means and extremes of an orbit. */
#pragma once
#include "attractors/cycle.h"
#include "numerics/hermite.h"

typedef struct {
    double least, mean, most;
} Excursion;

/* Of a weighted sum of the positions, over the lane's last step. */
Polynomial path_of_observable(const double *observable, Driver *driver, int lane);
/* Takes in the extremes of one step. */
void widen_excursion(Excursion *excursion, const Polynomial *path);

typedef struct {
    const double *observable; /* NULL to follow each coordinate that does not run */
    Excursion of[MAX_ITEMS];  /* the observable, or each coordinate; NaN for one that runs */
    const Space *space;
    const Cycle *cycle;
} Profile;

/* Runs the cycle's segments.  `ends` may be NULL. */
bool cycle_profile(Probe *probe, const Cycle *cycle, const double *observable, Profile *profile, double *ends);
static inline double amplitude_in(Excursion excursion) { return (excursion.most - excursion.least) / 2; }

/* The most that the rates at node 0 would change it in a period, at several uneven phases of any drive, or its
 * amplitude if that is more.  It stops counting at the least that makes an orbit. */
double cycle_extent(Probe *probe, const Cycle *cycle);
#define LEAST_EXTENT 1e-6
