/* What a motion of the pair settles to.  attractors/ does the work, and this adds the pair's closed forms. */
#pragma once
#include "attractors/fate.h"

/* As find_fates().  The damping is above zero, and each fate's observable is the separation, theta1 - theta2.
 */
bool find_pair_fates(const Solver *solver, Approach *approaches, int count);

/* Maps a place in the cube [0, 1)^4 into a box of states that holds every attractor. */
void place_in_pair_box(const Point *point, const double *cube, double *state);
/* As is_same_attractor(), by statistics alone. */
bool is_same_pair_attractor(Probe *probe, const Fate *a, const Fate *b);
