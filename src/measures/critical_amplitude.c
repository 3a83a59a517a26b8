/* `critical_amplitude`: searches each point's release angles from below, running one trial of every point at a
 * time. */
#include "base/basics.h"
#include "integrate/trajectory.h"
#include "measures/linear_error.h"

enum { SOURCE, THRESHOLD, SHAPE };
#define THRESHOLD_OPTION \
    [THRESHOLD] = {"tol_rel", "1", "the err_rel that the angle reaches", .preset = {"0.1"}, .bound = POSITIVE}

static const Setting options[] = {
    [SOURCE] = {"source", "1", "the pendulum that is released", .preset = {"n"}, .kind = WHOLE,
                .names_body = true, .rival = "shape"},
    THRESHOLD_OPTION,
    [SHAPE] = {"shape", "1", "the release, in units of the amplitude", .shape = PER_BODY, .is_recent = true,
               .rival = "source"},
    {0},
};
static const Setting typed_options[] = {
    [SOURCE] = {"source", NULL, "the angle that is released; the last if left out", .kind = WORD,
                .words_from = ANGLE_NAMES},
    THRESHOLD_OPTION,
    {0},
};

static const Variable variables[] = {
    {"critical_amplitude", "degree", "smallest release angle at which err_rel reaches tol_rel"}, {0}};

static const double HIGHEST = 179.99 * DEGREE;
static const double WANDERS_ABOVE = 1.1; /* up to here err_rel grows steadily with the angle */
/* At this angle err_rel is the integrator's alone.  A tenth of tol_rel moves the answer by up to 5 %. */
static const double PROBE_ANGLE = 1e-9;
static const double MOST_OWN_ERROR = 0.1;
static const double SAFE_THRESHOLD = 1e-6; /* from here up, a trial's tolerance keeps that error far smaller */
/* The search ends on a step or a bracket this small, relative to the angle. */
static const double LAST_STEP = 2e-6;
static const double NARROWEST_BRACKET = 1e-7;
/* A trial's tolerance, relative to the error that it looks for, and the tightest that rounding allows. */
static const double TRIAL_TOLERANCE = 2e-5;
static const double TIGHTEST_TOLERANCE = 1e-11;
enum { MAX_TRIALS = 500, TRIALS_BEFORE_BISECTING = 5 };

typedef struct {
    Point *point, trial;
    double results[LINEAR_ERROR_VARIABLES];
    double below, above; /* the bracket; `above` starts infinite */
    double angle, last_angle, last_error;
    int trials, since_bracketed;
    bool probing;
} Search;

/* Until the answer is bracketed the angle rises in bounded steps, so as not to leap over the first crossing. */
static double next_upwards(const Search *search, double error, double threshold, double estimate)
{
    const double angle = search->angle;
    if (threshold > WANDERS_ABOVE)
        estimate = MIN(estimate, MAX(angle + 0.5 * DEGREE, angle * sqrt(WANDERS_ABOVE / error)));
    return MIN(MIN(estimate, 3 * angle), MIN(angle + 30 * DEGREE, HIGHEST));
}

/* Returns whether the search can begin. */
static bool judge_probe(Search *search, const StepPlan *plan, double threshold)
{
    search->probing = false;
    if (plan->status != STATUS_OK)
        point_flag(search->point, plan->status);
    else if (search->results[ERR_REL] <= MOST_OWN_ERROR * threshold)
        return true;
    else
        point_flag(search->point, plan->control == CONTROL_GLOBAL ? STATUS_UNCONVERGED : STATUS_UNRESOLVED);
    return false;
}

/* err_rel goes as a power of the angle, the square at first.  Returns whether another trial is needed. */
static bool judge(Search *search, const StepPlan *plan, double threshold, double *critical)
{
    if (search->probing) return judge_probe(search, plan, threshold);
    const double error = search->results[ERR_REL];
    const double angle = search->angle;
    const bool exceeded = isnan(error) ? !isnan(search->results[T_VALID_REL]) : error >= threshold;
    if (plan->status != STATUS_OK && !exceeded) {
        point_flag(search->point, plan->status);
        return false;
    }
    *(exceeded ? &search->above : &search->below) = angle;
    if (search->below >= HIGHEST) return false;
    const double power = search->trials ? log(error / search->last_error) / log(angle / search->last_angle) : 2;
    double next = power > 0 ? angle * pow(threshold / error, 1 / power) : INFINITY;
    const bool inside = next >= search->below && next <= search->above && isfinite(next);
    if (search->trials &&
        (fabs(next - angle) < LAST_STEP * angle || search->above - search->below < NARROWEST_BRACKET * angle)) {
        *critical = (inside ? next : angle) / DEGREE;
        return false;
    }
    if (isinf(search->above))
        next = next_upwards(search, error, threshold, inside ? next : INFINITY);
    else if (!inside || (++search->since_bracketed > TRIALS_BEFORE_BISECTING && search->since_bracketed % 2))
        next = (search->below + search->above) / 2;
    search->last_angle = angle;
    search->last_error = error;
    search->angle = next == angle ? angle * (1 + 1e-4) : next;
    if (++search->trials == MAX_TRIALS) point_flag(search->point, STATUS_UNCONVERGED);
    return search->trials < MAX_TRIALS;
}

/* A coordinate's release at unit amplitude. */
static double shape_at(const System *system, Settings given, int i)
{
    const Model *model = system->model;
    const double source = setting(given, SOURCE);
    if (model->angles) return i == index_of(model->angles[(int)source], model->coordinates);
    if (!isnan(source)) return i + 1 == source;
    const double own = setting_list(given, SHAPE)[i];
    return isnan(own) ? 0 : own;
}

static double widest_in_shape(const System *system, Settings given)
{
    double widest = 0;
    for (int i = 0; i < system->size; i++) widest = MAX(widest, fabs(shape_at(system, given, i)));
    return widest;
}

static Fault check_shape(const System *system, const Point *point, Settings given)
{
    (void)point;
    if (widest_in_shape(system, given) > 0) return (Fault){0};
    return (Fault){.why = "shape releases no pendulum; at least one of its values must not be 0",
                   .options = BIT(SHAPE)};
}

/* At rest, and away from `about` in the shape that is asked for, with this as its widest angle. */
static void release(const Batch *batch, Point *trial, double angle)
{
    const System *system = batch->solver->system;
    const Settings given = options_of(batch->slots, trial);
    const double amplitude = angle / widest_in_shape(system, given);
    for (int i = 0; i < system->size; i++)
        trial->start[place_of_coordinate(system, i)] =
            (system->about ? trial->coefficient[system->about + i] : 0) +
            amplitude * shape_at(system, given, i);
}

/* A given step needs none if the error that it is expected to leave is a hundred times too small to matter. */
static bool needs_probe(const Solver *solver, Point *trial, double threshold)
{
    if (solver->local_control || threshold < SAFE_THRESHOLD) return true;
    if (trial->step == 0) return false;
    const StepPlan plan = plan_steps(solver, trial, 1);
    const double rate = error_rate(plan.method, &plan.scales);
    const double expected = plan.method->error_constant * (1 + rate * trial->duration) *
                            pow(rate * trial->step, plan.method->order);
    return !(100 * expected < MOST_OWN_ERROR * threshold);
}

static void begin_search(const Batch *batch, Search *search, Point *point, double *states)
{
    const System *system = batch->solver->system;
    *search = (Search){.point = point, .trial = *point, .above = INFINITY};
    search->trial.start = states;
    search->trial.end = states + (ptrdiff_t)2 * system->size;
    search->trial.results = search->results;
    release(batch, &search->trial, 0);
    const Scales scales = system->model->scales(system, &search->trial);
    const double threshold = setting(options_of(batch->slots, point), THRESHOLD);
    const double aim = MIN(threshold, 0.5);
    search->probing = needs_probe(batch->solver, &search->trial, threshold);
    /* A swing of A falls behind by A^2 / 16 of its phase.  The first trial aims a little beyond that. */
    search->angle = MIN(sqrt(25 * aim / (1 + scales.frequency * scales.memory)), 30 * DEGREE);
}

static bool search_all(const Batch *batch, Search **open, StepPlan *plans, int count)
{
    const int threshold_slot = batch->slots->option[THRESHOLD];
    Slots slots = {.option = {[TOL_ABS] = threshold_slot, [TOL_REL] = threshold_slot}};
    for (int i = 0; i < LINEAR_ERROR_VARIABLES; i++) slots.result[i] = i;
    const Watch watch = {.observer = linear_error.observer[batch->solver->system->isa], .slots = &slots};
    while (count && !cancelled(batch->solver)) {
        for (int i = 0; i < count; i++) {
            Search *search = open[i];
            release(batch, &search->trial, search->probing ? PROBE_ANGLE : search->angle);
            for (int j = 0; j < LINEAR_ERROR_VARIABLES; j++) search->results[j] = NAN;
            /* The error that is sought may be small beside the tolerance. */
            const double sought = search->point->values[threshold_slot] * search->angle;
            search->trial.tolerance =
                MIN(search->point->tolerance, MAX(TRIAL_TOLERANCE * sought, TIGHTEST_TOLERANCE));
            plans[i] = plan_steps(batch->solver, &search->trial, watch.observer->sampling);
        }
        if (!follow(batch->solver, plans, count, &watch, 1)) return false;
        int left = 0;
        for (int i = 0; i < count; i++) {
            Point *point = open[i]->point;
            double *critical = result_of(batch->slots, point, 0);
            if (judge(open[i], &plans[i], point->values[threshold_slot], critical))
                open[left++] = open[i];
            else
                *critical /= widest_in_shape(batch->solver->system, options_of(batch->slots, point));
        }
        count = left;
    }
    for (int i = 0; i < count; i++) point_flag(open[i]->point, STATUS_PENDING);
    return true;
}

static bool evaluate(const Batch *batch)
{
    const System *system = batch->solver->system;
    Arena arena = {0};
    Search *searches = TAKE(&arena, Search, batch->count);
    Search **open = TAKE(&arena, Search *, batch->count);
    StepPlan *plans = TAKE(&arena, StepPlan, batch->count);
    double *states = TAKE(&arena, double, batch->count * 4 * system->size);
    int count = 0;
    for (int i = 0; !arena.failed && i < batch->count; i++, states += (ptrdiff_t)4 * system->size) {
        if (!system->model->swings_nonlinearly(system, batch->points[i])) continue;
        begin_search(batch, &searches[i], batch->points[i], states);
        open[count++] = &searches[i];
    }
    const bool done = !arena.failed && search_all(batch, open, plans, count);
    arena_free(&arena);
    return done;
}

static bool adopt_start(const Batch *batch)
{
    const System *system = batch->solver->system;
    Point *point = batch->points[0];
    const double amplitude = *result_of(batch->slots, point, 0) * DEGREE;
    if (!isfinite(amplitude)) return false;
    for (int i = 0; i < 2 * system->size; i++) point->start[i] = 0;
    release(batch, point, amplitude * widest_in_shape(system, options_of(batch->slots, point)));
    return true;
}

const Measure critical_amplitude = {
    .name = "critical_amplitude",
    .summary = "the release angle up to which the linear model holds for `duration`",
    .needs = HAS_SWING_ANGLES | HAS_LINEAR_MODEL,
    .kind = IGNORES_START,
    .options = options,
    .variables = variables,
    .check = check_shape,
    .runs = 8,
    .evaluate = evaluate,
    .adopt_start = adopt_start,
};

const Measure typed_critical_amplitude = {
    .name = "critical_amplitude",
    .summary = "the release angle, from `about`, up to which the linear model holds for `duration`",
    .needs = HAS_SWING_ANGLES | HAS_LINEAR_MODEL | HAS_NAMED_COORDINATES,
    .kind = IGNORES_START,
    .options = typed_options,
    .variables = variables,
    .kernels = NEEDS_LINEAR | NEEDS_SAMPLES,
    .check = needs_linear_model,
    .runs = 8,
    .evaluate = evaluate,
    .adopt_start = adopt_start,
};
