/* `lyapunov`: the growth rate of a tangent.  Chaos is what this is for, so no companion run can vouch for the
 * state.  Each lane shortens its own step instead, by local control or else by halving. */
#include "base/basics.h"
#include "integrate/blocks.h"
#include "integrate/halving_control.h"
#include "integrate/local_control.h"
#include "measures/measure.h"
#include "numerics/statistics.h"
#include <stdlib.h>

enum { TRANSIENT, EXPONENTS };
static const Setting options[] = {
    [TRANSIENT] = {"transient", TIME_UNITS, "time that passes before the measurement", .preset = {"0"},
                   .bound = NOT_NEGATIVE},
    /* It has no preset, so that the text of older studies, on which their work files' seal depends, stays as it
       was. */
    [EXPONENTS] = {"exponents", "1", "how many exponents; 1 if left out", .kind = WHOLE, .least = 1,
                   .most = 2 * MAX_BODIES},
    {0},
};

enum { EXPONENT, UNCERTAINTY, SPECTRUM };
static const Variable variables[] = {
    [EXPONENT] = {"lyapunov", RATE_UNITS, "largest Lyapunov exponent over the duration"},
    [UNCERTAINTY] = {"lyapunov_error", RATE_UNITS, "standard error of the Lyapunov exponent"},
    [SPECTRUM] = {"lyapunov_spectrum", RATE_UNITS, "Lyapunov exponents, falling", .dimension = {"exponent"}},
    {0},
};

/* The duration is cut into parts, whose scatter gives the uncertainty.  A part is a whole number of intervals
 * of a few steps, and is run as legs, after each of which the tangent is brought back to unit length. */
enum { PARTS = 10, TRANSIENT_PART = -1, INTERVALS_IN_A_LEG = 16 };
enum {
    INTERVALS_FOR_A_SPECTRUM = 2
}; /* in a leg; over more, the weaker tangents would be lost in the strongest */
/* Looser steps of local control can leap over a sharp moment that hardly moves the state, but turns the
 * tangent. */
static const double LOOSEST_TOLERANCE = 1e-6;
static const double SAMPLING = 0.7; /* leaves room below the sharpness at which a step is halved */

typedef struct {
    const StepPlan *plan;
    int part;
    int64_t intervals_left; /* in this part */
    double step;
    double growth[PARTS]; /* the logarithm of the tangent's, in each part */
    double *sums;         /* of the same over all parts, for every tangent */
} Lane;

typedef struct {
    const Batch *batch;
    Driver driver;
    HalvingControl halving;
    LocalControl local;
    int stride; /* the steps in an interval */
    int tangents;
    double *vectors, *growths, *sums; /* room for the tangents, a number for each, and those of every lane */
    StepPlan *const *waiting;
    int waiting_count;
    Lane lane[MAX_LANES];
} Measurement;

static double transient_of(const Batch *batch, const Point *point)
{
    return setting(options_of(batch->slots, point), TRANSIENT);
}

/* False if the part needs too many steps. */
static bool begin_part(const Measurement *measurement, Lane *lane, int part)
{
    const Point *point = lane->plan->point;
    const double length =
        part == TRANSIENT_PART ? transient_of(measurement->batch, point) : point->duration / PARTS;
    const double intervals = whole_steps_in(length, measurement->stride * plan_step(lane->plan));
    if (intervals * measurement->stride > MAX_STEPS) {
        point_flag(lane->plan->point, STATUS_INVALID);
        return false;
    }
    lane->part = part;
    lane->intervals_left = (int64_t)intervals;
    lane->step = length / (intervals * measurement->stride);
    return true;
}

static void begin_leg(Measurement *measurement, int index, bool continues)
{
    Lane *lane = &measurement->lane[index];
    const int most = measurement->tangents > 1 ? INTERVALS_FOR_A_SPECTRUM : INTERVALS_IN_A_LEG;
    const int64_t intervals = (lane->intervals_left - 1) % most + 1; /* any short leg comes first */
    lane->intervals_left -= intervals;
    Leg leg = plan_leg(lane->plan);
    leg.step = lane->step;
    leg.steps = intervals * measurement->stride;
    leg.duration = leg.step * (double)leg.steps;
    leg.tolerance = MIN(leg.tolerance, LOOSEST_TOLERANCE);
    leg.continues = continues;
    driver_begin_leg(&measurement->driver, index, leg);
}

/* Gram and Schmidt's method.  Each tangent's growth is the logarithm of the length that it has beside those
 * before it. */
static void make_orthonormal(Measurement *measurement, int lane)
{
    Flow *flow = &measurement->driver.flow;
    const int length = 2 * flow->now.size;
    measurement->growths[0] = flow_rescale_tangent(flow, lane);
    for (int j = 0; measurement->tangents > 1 && j < measurement->tangents; j++) {
        double *tangent = measurement->vectors + (ptrdiff_t)j * length;
        flow_get_state(flow, lane, 1 + j, tangent);
        if (j == 0) continue;
        for (const double *earlier = measurement->vectors; earlier < tangent; earlier += length) {
            const double along = dot_product(earlier, tangent, length);
            for (int i = 0; i < length; i++) tangent[i] -= along * earlier[i];
        }
        const double size = sqrt(dot_product(tangent, tangent, length));
        for (int i = 0; i < length; i++) tangent[i] /= size;
        measurement->growths[j] = log(size);
        flow_set_state(flow, lane, 1 + j, tangent);
    }
}

/* The first lies along (1, 2, ...) in the state, and the others along its second item, its third, and so on. */
static void start_tangents(Measurement *measurement, int lane)
{
    const System *system = measurement->batch->solver->system;
    double *tangent = measurement->vectors;
    for (int j = 0; j < measurement->tangents; j++) {
        memset(tangent, 0, sizeof(double) * 2 * (size_t)system->size);
        for (int item = 0; item < state_items(system); item++)
            tangent[place_of_item(system, item)] = j ? item == j : system->model->even_tangent ? 1 : item + 1;
        flow_set_state(&measurement->driver.flow, lane, 1 + j, tangent);
    }
    make_orthonormal(measurement, lane);
}

static bool begin_next_point(void *context, Driver *driver, int index)
{
    Measurement *measurement = context;
    if (!measurement->waiting_count) return false;
    measurement->waiting_count--;
    Lane *lane = &measurement->lane[index];
    *lane = (Lane){.plan = *measurement->waiting++,
                   .sums = measurement->sums + (ptrdiff_t)index * measurement->tangents};
    memset(lane->sums, 0, sizeof(double) * (size_t)measurement->tangents);
    const Point *point = lane->plan->point;
    if (!begin_part(measurement, lane, transient_of(measurement->batch, point) > 0 ? TRANSIENT_PART : 0))
        return true;
    flow_load(&driver->flow, index, point->coefficient, point->start, 0);
    start_tangents(measurement, index);
    begin_leg(measurement, index, false);
    return true;
}

static int by_falling(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static void report(const Slots *slots, const Lane *lane, int tangents)
{
    Point *point = lane->plan->point;
    const Estimate growth = mean_with_error(lane->growth, PARTS);
    if (!isfinite(growth.mean + dot_product(lane->sums, lane->sums, tangents))) {
        point_flag(point, STATUS_DIVERGED);
        return;
    }
    *result_of(slots, point, EXPONENT) = growth.mean * PARTS / point->duration;
    *result_of(slots, point, UNCERTAINTY) = growth.error * PARTS / point->duration;
    if (tangents == 1) return;
    double *spectrum = result_of(slots, point, SPECTRUM);
    for (int j = 0; j < tangents; j++) spectrum[j] = lane->sums[j] / point->duration;
    qsort(spectrum, (size_t)tangents, sizeof *spectrum, by_falling);
}

static void end_leg(void *context, Driver *driver, int index, Status outcome)
{
    Measurement *measurement = context;
    Lane *lane = &measurement->lane[index];
    if (outcome == STATUS_OK && !flow_is_bounded(&driver->flow, index)) outcome = STATUS_DIVERGED;
    if (outcome != STATUS_OK) {
        point_flag(lane->plan->point, outcome);
        return;
    }
    make_orthonormal(measurement, index);
    if (lane->part != TRANSIENT_PART) {
        lane->growth[lane->part] += measurement->growths[0];
        for (int j = 0; j < measurement->tangents; j++) lane->sums[j] += measurement->growths[j];
    }
    /* A very short transient must not hand its step on to local control. */
    const bool starts_afresh =
        measurement->batch->solver->local_control && lane->part == TRANSIENT_PART && !lane->intervals_left;
    if (!lane->intervals_left && lane->part + 1 == PARTS)
        report(measurement->batch->slots, lane, measurement->tangents);
    else if (lane->intervals_left || begin_part(measurement, lane, lane->part + 1))
        begin_leg(measurement, index, !starts_afresh);
}

/* The plans are of one kind. */
static void run_plans(Measurement *measurement, StepPlan *const *plans, int count)
{
    const Solver *solver = measurement->batch->solver;
    Driver *driver = &measurement->driver;
    measurement->waiting = plans;
    measurement->waiting_count = count;
    driver_begin(driver, plans[0]->method, plans[0]->point->has_drag,
                 MIN(count, block_lanes(solver->system->isa)));
    if (solver->local_control) {
        measurement->stride = 4; /* a leg ends on a step that is cut short, so legs should be long */
        local_control_begin(&measurement->local, driver);
    } else {
        measurement->stride = plans[0]->method == &rk4 ? 8 : 1; /* either way, about one look in a radian */
        halving_control_begin(&measurement->halving, driver, measurement->stride);
    }
    driver_run(driver, &(LaneTask){.context = measurement, .refill = begin_next_point, .at_end = end_leg});

    /* A cancel leaves these unfinished. */
    EACH_LANE(index, driver->busy) point_flag(measurement->lane[index].plan->point, STATUS_PENDING);
    for (int i = 0; i < measurement->waiting_count; i++)
        point_flag(measurement->waiting[i]->point, STATUS_PENDING);
}

/* Returns how many plans are to be run now, and lists them in `order`. */
static int plan_points(const Batch *batch, StepPlan *plans, StepPlan **order)
{
    const Solver *solver = batch->solver;
    int count = 0;
    for (int i = 0; i < batch->count; i++) {
        Point *point = batch->points[i];
        plans[i] = plan_steps(solver, point, solver->local_control ? 0 : SAMPLING);
        const double seconds = plan_nominal_seconds(&plans[i], solver->system) *
                               (1 + transient_of(batch, point) / point->duration);
        if (plans[i].status == STATUS_PENDING && !is_too_slow(solver, seconds))
            order[count++] = &plans[i];
        else
            point_flag(point, plans[i].status);
    }
    plans_sort(order, count);
    return count;
}

static int exponents_in(Settings given) { return (int)fmax(setting(given, EXPONENTS), 1); }

static int extent(const System *system, Settings given, const char *dimension)
{
    (void)system;
    (void)dimension;
    return exponents_in(given) > 1 ? exponents_in(given) : 0;
}

static Fault check(const System *system, const Point *point, Settings given)
{
    const Fault fault = needs_tangents(system, point);
    if (fault.why) return fault;
    if (exponents_in(given) <= state_items(system)) return (Fault){0};
    return (Fault){.why = "there are only as many exponents as the state has items", .options = BIT(EXPONENTS)};
}

static bool evaluate(const Batch *batch)
{
    const Solver *solver = batch->solver;
    const System *system = solver->system;
    Arena arena = {0};
    const int tangents = exponents_in(options_of(batch->slots, batch->points[0]));
    Measurement measurement = {.batch = batch,
                               .tangents = tangents,
                               .vectors = TAKE(&arena, double, 2 * system->size * tangents),
                               .growths = TAKE(&arena, double, tangents),
                               .sums = TAKE(&arena, double, MAX_LANES *tangents)};
    const DriverOptions with_tangent = {
        .tangents = tangents, .looks_back = !solver->local_control, .cancel = solver->cancel};
    driver_create(&measurement.driver, system, with_tangent, &arena);
    if (solver->local_control)
        local_control_create(&measurement.local, system, &arena);
    else
        halving_control_create(&measurement.halving, system, &arena);
    StepPlan *plans = TAKE(&arena, StepPlan, batch->count);
    StepPlan **order = TAKE(&arena, StepPlan *, batch->count);

    const bool enough_memory = !arena.failed;
    if (enough_memory) {
        const int count = plan_points(batch, plans, order);
        for (int first = 0; first < count;) {
            const int alike = plans_of_a_kind(order + first, count - first, count);
            run_plans(&measurement, order + first, alike);
            first += alike;
        }
    }
    arena_free(&arena);
    return enough_memory;
}

const Measure lyapunov = {
    .name = "lyapunov",
    .summary = "how fast nearby motions part, from the tangent equations",
    .kind = RUNS_FOR_DURATION,
    .options = options,
    .variables = variables,
    .kernels = NEEDS_TANGENTS,
    .extent = extent,
    .check = check,
    .runs = 4,
    .evaluate = evaluate,
};
