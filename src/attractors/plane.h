/* A section for a motion without a drive: the plane through one place, normal to the flow there, and its images
 * under whole turns. */
#pragma once
#include "attractors/probe.h"

typedef struct {
    double through[MAX_ITEMS], normal[MAX_ITEMS];
} Plane;

/* In a step, lest an angle pass two images of a plane.  A step may overshoot it a little, but not pi. */
#define LONGEST_TURN 2.4

void plane_place(Plane *plane, Probe *probe, const double *x);
/* The lane's last step has risen through the plane, and ended at `now`.  Returns when it did, and x gets where.
 */
double plane_crossing(const Plane *plane, const Space *space, Driver *driver, int lane, const double *now,
                      double *x);

/* The first time within `length`, and after its very start, at which the motion from `from` passes through
 * `target` up to whole turns; NaN if it does not.  Under a drive it looks at the multiples of its period.
 * `turns` gets those from the target to where it is met. */
double time_to_reach(Probe *probe, const double *from, const double *target, double length, double *turns);
