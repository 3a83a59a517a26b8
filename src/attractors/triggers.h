/* Tests all lanes of a block after each step, so that the slower code for one approach runs only where
 * something has happened. */
#pragma once
#include "attractors/space.h"
#include "integrate/local_control.h"

/* Items of Triggers.rows.  The lane's plane follows them: first the place that it passes through, then its
 * normal.
 */
enum {
    STEPS_TAKEN,
    STEP_ALARM,
    TIME_ALARM,
    SLOW_FROM,    /* the time from which a short move is of interest */
    LONGEST_MOVE, /* in state space, since this was last set */
    OBSERVABLE_INTEGRAL,
    OBSERVABLE_LEAST,
    OBSERVABLE_MOST,
    PLANE_ITEMS
};

typedef struct {
    const Space *space;
    Rows rows;
    double short_move;
    const double *observable; /* or NULL */
    LocalControl *control;    /* whose next steps are kept short enough to see every plane; or NULL */
} Triggers;

typedef struct {
    LaneSet due;     /* an alarm has gone off */
    LaneSet slow;    /* the move was short */
    LaneSet crossed; /* the motion rose through its plane */
    LaneSet turned;  /* the observable turned, and may have set a record there */
} Triggered;

/* Under a drive it only counts the steps. */
typedef Triggered (*TriggerKernel)(const Triggers *triggers, const Driver *driver);
