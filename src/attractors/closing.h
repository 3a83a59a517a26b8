/* Closes an orbit by Newton's method on the gaps between its nodes (multiple shooting). */
#pragma once
#include "attractors/cycle.h"

/* The parameter that a branch varies: `count` of a point's values, from `slot` on.  The point is the probe's.
 */
typedef struct {
    Point *point;
    int parameter, slot, count;
    double span; /* a large change of it */
} Variation;

/* Gives the parameter this value, and prepares the point anew. */
Fault vary_to(const System *system, const Variation *variation, double value);

/* One more equation for a change: the sum of these weights times its node 0, its period and its value is 0. */
typedef struct {
    double x[MAX_ITEMS], period, value;
} Constraint;

typedef struct {
    Probe probe;
    Variation variation; /* with no point if the parameters are fixed */

    /* The last linearisation: */
    int capacity;
    int64_t steps;
    double *ends, *rates, *jacobians, *by_value, *pivots, *work; /* the rates are those at the ends */
    Cycle correction;
    Cycle tangent; /* the change that keeps the orbit closed, and makes the constraint's sum 1 */
} Closer;

void closer_create(Closer *closer, const Solver *solver, Arena *arena);
/* Gives the probe's point the cycle's value, and a driven cycle the period that follows.  False if the model
 * refuses. */
bool closer_adopt(Closer *closer, Cycle *cycle);
/* Runs the segments with their jacobians. */
bool closer_linearise(Closer *closer, Cycle *cycle);

/* Without a drive: takes out of a change the slide along the orbit that its node 0 has. */
void drop_slide(Closer *closer, const Cycle *cycle, Cycle *change);

typedef struct {
    const Constraint *constraint; /* NULL to hold the value */
    double accuracy;              /* of the last correction */
    double largest_correction;    /* beyond which it gives up */
    int most_iterations;
} Goal;

typedef struct {
    int iterations;
    double correction[2]; /* the sizes of the first two */
    double residual;      /* the widest gap before the last one */
} Closure;

bool close_cycle(Closer *closer, Cycle *cycle, const Goal *goal, Closure *progress);
/* After close_cycle(), with new ends in the closer: corrects once more, by the old jacobians.  Returns the size
 * of that correction, or NaN. */
double correct_again(Closer *closer, Cycle *cycle, double *residual);

/* ---- From correction.c. ---- */

/* After the blocks of columns for the nodes. */
enum { PERIOD_COLUMN, VALUE_COLUMN, GAP_COLUMN, LAST_COLUMNS };
static inline int width_of(const Space *space) { return 3 * space->items + LAST_COLUMNS; }

/* From the last linearisation, into closer->correction.  With a constraint it also finds closer->tangent.  The
 * ends become the gaps, and `residual` gets the widest. */
bool find_correction(Closer *closer, const Cycle *cycle, const Constraint *constraint, double *residual);
