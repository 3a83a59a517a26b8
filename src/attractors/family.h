/* Follows an orbit of any system in one parameter, through its bifurcations, and then the branches born at its
 * doublings. */
#pragma once
#include "attractors/event_kind.h"
#include "attractors/locate.h"

typedef struct {
    EventKind kind;
    int branch, generation;
    bool is_followed; /* a doubled branch has left from it, or arrived at it */
    Cycle cycle;
} Landmark;

typedef struct {
    /* For the caller to fill in, with the surveyor's closer, target and max_period: */
    Surveyor surveyor;
    int doublings, max_steps, max_branches, max_events;
    /* Optional.  It sees each orbit along each branch, with the probe aimed at it; `step` is below max_steps.
     */
    void (*note)(void *context, int branch, int step, const Station *station);
    void *context;

    /* What has been found: */
    Status status;
    Landmark *events;
    int event_count;
    bool has_met[BRANCH_LIMITS]; /* the period's only if it kept a doubled branch from being followed */

    /* The branch that is being followed: */
    int branch, generation;
    int steps, steps_taken; /* those that are listed, and all */
    double last_length;
    bool is_searching; /* the last step was kept short by the tests */
    Station first, here, next, zero[TEST_COUNT];
    Bracket bracket;
} Family;

/* `orbit` is closed already. */
void follow_family(Family *family, const Cycle *orbit);
