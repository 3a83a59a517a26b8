/* A block of states and the method that steps them, each lane with a step of its own.  A lane whose step is
 * zero stands still.  Only controllers call flow_advance(); see driver.h. */
#pragma once
#include "numerics/method.h"
#include "system/model.h"

/* Those of DOP853, by the order of the embedded method. */
enum { FIFTH_ORDER, THIRD_ORDER, ERROR_ESTIMATES };

/* The weights of a method, in the form that its stepper uses. */
typedef struct {
    double drift[MAX_STAGES], kick[MAX_STAGES + 1];
    NystromRow row[MAX_TABLEAU], error[ERROR_ESTIMATES];
    const struct Rkn12 *nystrom;
} Weights;

typedef struct Flow {
    const System *system;
    int tangents;
    const Equations *equations;
    const Method *method;
    const struct FlowKernels *kernels;
    Stepper *stepper;
    Weights weights;

    States now;
    States trial; /* within a step */
    Rows step;
    Rows time_rounding; /* what the sum of the steps has lost; a drive would feel it after a million of them */
    /* Splitting keeps the force at `now`, and DOP853 the acceleration, except in the lanes marked `changed`. */
    Rows force, changed;
    unsigned retimed, moved;        /* vectors that hold a new step, and a new state */
    Rows stages;                    /* each lane's own weights of a splitting method, or of rkn12 */
    Rows acceleration[MAX_TABLEAU]; /* at each stage of a tableau */
    /* Under local control: */
    bool estimates_error;
    Rows error;    /* of the trial step, in its worst item; DOP853 first puts both its estimates here */
    Rows rejected; /* 1 if the last trial was */
} Flow;

/* The rows of Flow.acceleration lie this many vectors apart.  The odd one spreads them over the cache. */
static inline ptrdiff_t stage_stride(int coordinates) { return (ptrdiff_t)BLOCK_VECTORS * coordinates + 1; }

/* Items of `stages`: the last decay and the first kick, then a drift and a kick for each stage.  There
 * is one such set for each of the system's dampings. */
enum { STEP_DECAY, FIRST_KICK, STAGE_DRIFT, STAGE_KICK, STAGE_ITEMS = 2 };
enum { SPLIT_WEIGHTS = STAGE_DRIFT + STAGE_ITEMS * MAX_STAGES };

static inline int distinct_dampings(const System *system) { return system->damping_stride ? system->size : 1; }

typedef struct FlowKernels {
    Stepper *runge_kutta, *inlined_dop853, *rkn12, *split;
    void (*refresh_splitting)(Flow *flow);
    void (*pass_time)(Flow *flow, int steps);
} FlowKernels;

/* Check arena->failed before using the flow. */
void flow_create(Flow *flow, const System *system, int tangents, Arena *arena);
/* Readies the first `lanes` lanes, all standing still at time 0. */
void flow_begin(Flow *flow, const Method *method, bool has_drag, int lanes);
/* Lets RK4 carry sines and cosines through its stages, if the model can.  For small turns only. */
void flow_carry_sines(Flow *flow, bool damped);
/* Lets a splitting method use sines that are good to 5e-9, if the model can. */
void flow_allow_low_precision(Flow *flow);

static inline void flow_mark_moved(Flow *flow, int lane)
{
    *cell(flow->changed, 0, lane) = 1;
    flow->moved |= 1U << vector_of_lane(flow->step, lane);
}

static inline void flow_set_step(Flow *flow, int lane, double step)
{
    *cell(flow->step, 0, lane) = step;
    flow->retimed |= 1U << vector_of_lane(flow->step, lane);
}

/* A state is the positions and then the velocities.  Part 0 is the motion, and part j its j-th tangent. */
static inline void flow_set_state(Flow *flow, int lane, int part, const double *state)
{
    const int size = flow->now.size;
    lane_write(flow->now.q, lane, part * size, size, state);
    lane_write(flow->now.v, lane, part * size, size, state + size);
    flow_mark_moved(flow, lane);
}

static inline void state_in_lane(const States *states, int lane, int part, double *state)
{
    const int size = states->size;
    lane_read(states->q, lane, part * size, size, state);
    lane_read(states->v, lane, part * size, size, state + size);
}

static inline void flow_get_state(const Flow *flow, int lane, int part, double *state)
{
    state_in_lane(&flow->now, lane, part, state);
}

static inline double flow_time(const Flow *flow, int lane) { return *cell(flow->now.time, 0, lane); }

/* Puts a new motion into a lane. */
static inline void flow_load(Flow *flow, int lane, const double *coefficient, const double *state, double time)
{
    lane_write(flow->now.coefficient, lane, 0, flow->now.coefficient.count, coefficient);
    *cell(flow->now.time, 0, lane) = time;
    *cell(flow->time_rounding, 0, lane) = 0;
    flow->retimed |=
        1U << vector_of_lane(flow->step, lane); /* the weights of a splitting depend on the damping */
    flow_set_state(flow, lane, 0, state);
}

/* The same for the first `lanes` lanes at once, just after flow_begin(). */
void flow_load_lanes(Flow *flow, int lanes, const double *const *coefficients, const double *const *states);

/* Samples one vector of `at`, which is the flow's states now or earlier. */
void flow_sample_vector(const Flow *flow, const States *at, int vector, Rows sample);

#define LARGEST_STATE 1e12 /* an angle beyond this has few digits left */
bool flow_is_bounded(const Flow *flow, int lane);

/* Brings the first tangent to unit length, and returns the logarithm of the length that it had. */
double flow_rescale_tangent(Flow *flow, int lane);

void flow_advance(Flow *flow, int steps);
