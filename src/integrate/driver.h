/* The one loop that steps lanes.  A task says what to run and what to make of it, and a controller chooses the
 * steps.
 *
 * A lane runs one leg at a time: a stretch of one motion, which may be all of it.  Each turn of the loop
 *     1. asks the task to refill the idle lanes,
 *     2. has the controller advance all lanes by an interval, which is one step or a few,
 *     3. shows the task the block, then each lane that moved, and then each lane whose leg has ended.
 * Until the next turn, dense.h and events.h give the motion within that interval. */
#pragma once
#include "integrate/flow.h"
#include <stdatomic.h>

#define ENDLESS (INT64_MAX / 2) /* the steps of a leg that the task itself will end */

typedef struct {
    double step; /* under local control, the first to try */
    int64_t steps;
    bool continues; /* it follows a leg of the same motion, so the controller keeps what it has learnt */
    /* For local control alone: */
    double duration, tolerance, longest_step;
} Leg;

typedef struct Driver Driver;
typedef struct Controller Controller;

typedef struct {
    LaneSet moved; /* the others stood still, or their step was rejected */
    LaneSet ended; /* Driver.outcome says how */
} Advance;

/* Writes one vector of Driver.dense: for each item of the state, a polynomial over the last interval. */
typedef void Interpolation(Controller *controller, Driver *driver, int vector);

/* Each kind of controller is a struct that begins with this one. */
struct Controller {
    void (*begin_leg)(Controller *controller, Driver *driver, int lane, const Leg *leg);
    Advance (*advance)(Controller *controller, Driver *driver);
    /* Optional: the lane has fallen idle. */
    void (*halt)(Controller *controller, int lane);
    Interpolation *interpolate; /* optional, in place of Hermite's */
};

/* Every member is optional. */
typedef struct {
    void *context;
    /* Loads the next motion into an idle lane and begins its leg; false if there are no more. */
    bool (*refill)(void *context, Driver *driver, int lane);
    /* Sees all lanes at once; false ends the run. */
    bool (*observe)(void *context, Driver *driver);
    /* May change the lane's state or release the lane, and may replace a leg that has not ended. */
    void (*at_step)(void *context, Driver *driver, int lane);
    /* The lane is idle, unless this begins another leg. */
    void (*at_end)(void *context, Driver *driver, int lane, Status outcome);
} LaneTask;

typedef struct {
    int tangents;
    bool looks_back;           /* keeps the states at the start of each interval, as dense output needs */
    const atomic_bool *cancel; /* once it is set, a run returns early; may be NULL */
} DriverOptions;

struct Driver {
    Flow flow;
    DriverOptions options;
    Controller *controller;
    LaneSet open;         /* may be refilled */
    LaneSet busy;         /* have a leg */
    LaneSet running;      /* had one at the last advance */
    LaneSet moved, ended; /* by that advance */
    Status outcome[MAX_LANES];

    /* The last interval.  Without `looks_back`, `before` holds only its time. */
    States before;
    Rows interval;
    unsigned retimed; /* vectors whose interval has changed; for the task to clear */
    Rows dense, samples[2];
    unsigned interpolated; /* vectors of `dense` that are up to date */
};

/* Check arena->failed before using the driver. */
void driver_create(Driver *driver, const System *system, DriverOptions options, Arena *arena);
/* Readies the first `lanes` lanes, all idle.  A controller's own begin function comes next. */
void driver_begin(Driver *driver, const Method *method, bool has_drag, int lanes);

static inline void driver_begin_leg(Driver *driver, int lane, Leg leg)
{
    driver->busy |= only_lane(lane);
    driver->outcome[lane] = STATUS_OK;
    driver->controller->begin_leg(driver->controller, driver, lane, &leg);
}

/* Ends a lane's leg early, with no call of at_end. */
static inline void driver_release(Driver *driver, int lane) { driver->busy &= ~only_lane(lane); }

/* One turn; false once there is nothing more to do, or the run is cancelled. */
bool driver_step(Driver *driver, const LaneTask *task);
/* All turns.  Lanes that are still busy after it were cut short. */
void driver_run(Driver *driver, const LaneTask *task);

/* For controllers. */
static inline void driver_set_interval(Driver *driver, int lane, double interval)
{
    *cell(driver->interval, 0, lane) = interval;
    driver->retimed |= 1U << vector_of_lane(driver->interval, lane);
}
