/* Accepts or rejects each lane's trial step, and chooses the next. */
#include "integrate/local_control.h"
#include "numerics/hermite.h"

static const double SAFETY = 0.85;
static const double MOST_GROWTH = 6;
/* The error changes with the phase of a swing, and a step that followed it would often be rejected.  So a step
 * grows slowly, unless it is far shorter than it could be. */
static const double SLOW_GROWTH = 1.03;
static const double FAR_SHORTER = 0.7;
static const double MOST_SHRINKING = 0.2;
static const double LAST_STEP_STRETCH = 1.01; /* rather than leave a sliver of the leg */
static const double SHORTEST_STEP = 1e-14;    /* of the time at the end of the leg, which has two more digits */
static const double SHORT_OF_A_FEATURE =
    0.999; /* of the time until it, so that no stage lies beyond a switch */
static const double CROSSING_STEP =
    1e-11; /* of the time at the end of the leg: the step that goes through one */

/* The time at which the step that is being tried ends. */
INLINE real time_reached(const real *record, real time)
{
    const real step = record[LOCAL_NEXT_STEP];
    const mask is_last = (step > 0) & (time + LAST_STEP_STRETCH * step >= record[LOCAL_END]);
    return pick(is_last, record[LOCAL_END], time + step);
}

/* The sum of |x| over the motion's items; NaN if any item is not finite, a tangent's included. */
static real trial_size(const Flow *flow, int vector)
{
    const real *q = vector_in(flow->trial.q, vector);
    const real *v = vector_in(flow->trial.v, vector);
    real size = splat(0);
    for (int i = 0; i < flow->now.coordinates; i++)
        size += (i < flow->now.size ? 1.0 : 0.0) * (magnitude(q[i]) + magnitude(v[i]));
    return size;
}

static void accept_trial(Flow *flow, int vector, mask accepted)
{
    real *q = vector_in(flow->now.q, vector);
    real *v = vector_in(flow->now.v, vector);
    for (int i = 0; i < flow->now.coordinates; i++) {
        q[i] = pick(accepted, vector_in(flow->trial.q, vector)[i], q[i]);
        v[i] = pick(accepted, vector_in(flow->trial.v, vector)[i], v[i]);
    }
}

/* SAFETY (tolerance / error)^(1/8), or ^(3/32) for the estimate of rkn12, which goes as h^11.  This is good to
 * a few per cent, as the bits of a double are nearly its logarithm. */
INLINE real growth_for(const Flow *flow, real error, real tolerance)
{
    const bits eighth = ((bits)tolerance >> 3) - ((bits)error >> 3);
    const bits less = flow->method->tableau ? (bits){0} : ((bits)tolerance >> 5) - ((bits)error >> 5);
    return (real)((bits)splat(SAFETY) + eighth - less);
}

/* Accepts or rejects the trial step in each lane of a vector, and chooses the next. */
static void judge_trial(LocalControl *control, Driver *driver, int vector, Advance *done, LaneSet *failed)
{
    Flow *flow = &driver->flow;
    real *record = vector_in(control->record, vector);
    real *time = vector_in(flow->now.time, vector);
    const real h = *vector_in(flow->step, vector);
    const real reached = time_reached(record, *time);
    const mask busy = record[LOCAL_NEXT_STEP] > 0;

    const real size = trial_size(flow, vector);
    const real error = *vector_in(flow->error, vector);
    real *rejected = vector_in(flow->rejected, vector);
    const mask is_number = (size < INFINITY) & (error < INFINITY);
    const mask accepted = busy & is_number & (error <= record[LOCAL_TOLERANCE]);
    const mask arrived = accepted & (reached == record[LOCAL_END]);
    accept_trial(flow, vector, accepted);
    *time = pick(accepted, reached, *time);
    *vector_in(driver->interval, vector) = pick(accepted, h, splat(0));

    /* A step does not grow just after a rejection. */
    const real possible = growth_for(flow, error, record[LOCAL_TOLERANCE]);
    const real most =
        pick(*rejected != 0, splat(1), within(FAR_SHORTER * possible, splat(SLOW_GROWTH), splat(MOST_GROWTH)));
    const real factor = within(possible, splat(MOST_SHRINKING), most);
    const real next = smaller(h * pick(is_number, factor, splat(MOST_SHRINKING)), record[LOCAL_LONGEST_STEP]);
    /* A last step was cut short, and says nothing of a leg that may follow. */
    record[LOCAL_NEXT_STEP] = pick(busy & ~arrived, next, record[LOCAL_NEXT_STEP]);
    record[LOCAL_NEXT_STEP] =
        larger(record[LOCAL_NEXT_STEP], pick(accepted, record[LOCAL_WANTED_STEP], splat(0)));
    *rejected = pick(accepted, splat(0), splat(1));
    record[LOCAL_TRIAL_SIZE] = size;
    record[LOCAL_TRIES_LEFT] -= 1;

    const mask collapsed =
        busy & ~arrived & ((next <= SHORTEST_STEP * record[LOCAL_END]) | (record[LOCAL_TRIES_LEFT] <= 0));
    const mask blown_up = accepted & (size >= LARGEST_STATE);
    const int first_lane = vector * LANES;
    done->moved |= lanes_in(accepted) << first_lane;
    done->ended |= lanes_in(arrived | collapsed | blown_up) << first_lane;
    *failed |= lanes_in(collapsed | blown_up) << first_lane;
}

static void stop_short_of_features(const LocalControl *control, const Flow *flow)
{
    real rate[BLOCK_VECTORS];
    flow->equations->foresight(&flow->now, (Rows){.data = (double *)rate, .count = 1});
    for (int vector = 0; vector < flow->now.vectors; vector++) {
        real *record = vector_in(control->record, vector);
        const real longest = larger(SHORT_OF_A_FEATURE / rate[vector], CROSSING_STEP * record[LOCAL_END]);
        const mask is_cut = longest < record[LOCAL_NEXT_STEP];
        record[LOCAL_WANTED_STEP] = pick(is_cut, record[LOCAL_NEXT_STEP], splat(0));
        record[LOCAL_NEXT_STEP] = pick(is_cut, longest, record[LOCAL_NEXT_STEP]);
    }
}

static Advance try_step(LocalControl *control, Driver *driver, LaneSet *failed)
{
    Flow *flow = &driver->flow;
    if (flow->equations->foresight) stop_short_of_features(control, flow);
    /* As a difference of two times a step is exact, so rounding does not build up in the time. */
    for (int vector = 0; vector < flow->now.vectors; vector++) {
        const real time = *vector_in(flow->now.time, vector);
        *vector_in(flow->step, vector) = time_reached(vector_in(control->record, vector), time) - time;
    }
    control->method->take_trial_step(flow);

    Advance done = {0};
    for (int vector = 0; vector < flow->now.vectors; vector++)
        judge_trial(control, driver, vector, &done, failed);
    return done;
}

const TryKernel KERNEL(try_kernel) = try_step;
