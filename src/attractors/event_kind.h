/* What can happen along a branch of orbits. */
#pragma once

/* These numbers are in stored maps. */
typedef enum {
    EVENT_FOLD,
    EVENT_PERIOD_DOUBLING,
    EVENT_MAX_PERIOD,
    EVENT_END,
    EVENT_BRANCH_POINT,
    EVENT_TORUS
} EventKind;

typedef enum { LIMIT_STEPS, LIMIT_EVENTS, LIMIT_BRANCHES, LIMIT_PERIOD, BRANCH_LIMITS } BranchLimit;

/* A stiff model's multipliers go round the circle hundreds of times, and each pass needs short steps.  They add
 * nothing to the curve, and so only some are listed and count towards max_steps.  These are the steps since the
 * last. */
typedef struct {
    double length, bend;
    int steps;
} Unlisted;

enum { MOST_UNLISTED = 100 };

/* Of the fastest swing's phase over a period, from one orbit of a branch to the next.  More could hide whole
 * turns of its multipliers. */
#define LONGEST_ROTATION 1.6
