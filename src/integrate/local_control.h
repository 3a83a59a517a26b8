/* The controller of `control: local`: DOP853 or rkn12, with a step for each lane that follows its motion.  A
 * rejected step is an interval of no length.  docs/methods.md has the formulas. */
#pragma once
#include "integrate/driver.h"
#include "numerics/dop853.h"
#include "numerics/rkn12.h"

/* Items of LocalControl.record. */
enum {
    LOCAL_NEXT_STEP,   /* 0 in an idle lane */
    LOCAL_WANTED_STEP, /* what that was before a feature of the force cut it short, or else 0 */
    LOCAL_LONGEST_STEP,
    LOCAL_END, /* the time at which the leg ends */
    LOCAL_TOLERANCE,
    LOCAL_TRIES_LEFT,
    LOCAL_TRIAL_SIZE, /* the sum of |x| over the motion's items after the last try */
    LOCAL_ITEMS
};

typedef struct LocalControl LocalControl;

typedef struct {
    /* From Flow.now by Flow.step, into Flow.trial and Flow.error. */
    TrialStepper *take_trial_step;
    Interpolation *interpolate;
} LocalMethod;

/* Tries one step in every lane.  `failed` gets those among the ended that did not reach their end. */
typedef Advance (*TryKernel)(LocalControl *control, Driver *driver, LaneSet *failed);

struct LocalControl {
    Controller controller;
    TryKernel try_step;
    const LocalMethod *method;
    Rows record;
    NystromRow dop853_dense[DOP853_DENSE_TERMS];
    Rkn12Row rkn12_dense[MAX_DEGREE - 1];
    bool has_rkn12_dense;
};

void local_control_create(LocalControl *control, const System *system, Arena *arena);
/* From the next step on, in place of the leg's own. */
void local_control_set_longest_step(LocalControl *control, int lane, double step);
/* The driver's method must be dop853 or rkn12. */
void local_control_begin(LocalControl *control, Driver *driver);
