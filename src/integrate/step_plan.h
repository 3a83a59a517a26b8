/* How one point is to be integrated over its duration: its method, controller, steps and samples. */
#pragma once
#include "integrate/solver.h"
#include "integrate/step_guess.h"

#define MAX_STEPS 1e10
#define SMALLEST_LOCAL_TOLERANCE 1e-16 /* about the rounding of 1 */

typedef enum {
    CONTROL_FIXED,  /* the study gives the step */
    CONTROL_GLOBAL, /* its tolerance bounds the error of the whole run */
    CONTROL_LOCAL,  /* or that of one step */
} Control;

typedef struct {
    Point *point;
    Scales scales;
    double sampling; /* see step_guess.h */
    const Method *method;
    Control control;
    int64_t steps; /* under local control, only the number expected */
    int stride;    /* steps from one sample to the next */
    int longest_stride;
    double longest_step;          /* under local control */
    bool carries_sines;           /* RK4 turns them along with the angles */
    bool low_precision_companion; /* its sines may be short of digits, since their error only widens the gap */
    int kind;                     /* equal for plans that can share a block */

    /* What step_review.c has made of the runs so far. */
    int attempts, setbacks;
    int64_t first_steps;
    double last_error;
    Status status;        /* pending while it has yet to be run, or run again */
    double trusted_until; /* INFINITY if the status is ok */
} StepPlan;

StepPlan plan_steps(const Solver *solver, Point *point, double sampling);
/* Begins a plan under global control again, with the fastest of the other methods. */
void plan_without_rkn12(StepPlan *plan);
/* For `verify`: the plan of an unobserved run of a copy of the point, with half the step or, under local
 * control, a hundredth of the tolerance. */
StepPlan plan_refined(const StepPlan *plan, Point *twin);
/* Sets about this many steps, and all that follows from them and the scales. */
void plan_lay_out(StepPlan *plan, double steps);
/* Whether the motion, by its scales as they now stand, is much faster than the plan was laid out for. */
bool plan_is_outpaced(const StepPlan *plan);

/* A motion this many times as fast as expected is run again. */
#define PACE_MARGIN 1.5
#define CARRIED_PHASE 0.5 /* the most pace x step at which RK4 is planned to carry its sines */

/* The fewest steps no longer than `step` that cover `time`.  Rounding adds none to a whole number of them. */
static inline double whole_steps_in(double time, double step)
{
    return fmax(ceil(time / step * (1 - 1e-12)), time > 0);
}

static inline double plan_step(const StepPlan *plan) { return plan->point->duration / (double)plan->steps; }
/* That of the companion run, if there is one. */
double plan_widest_step(const StepPlan *plan);

static inline Leg plan_leg(const StepPlan *plan)
{
    return (Leg){.step = plan_step(plan),
                 .steps = plan->steps,
                 .duration = plan->point->duration,
                 .tolerance = plan->point->tolerance,
                 .longest_step = plan->longest_step};
}

/* A rough cost on one core, the same on every machine. */
double plan_nominal_seconds(const StepPlan *plan, const System *system);
