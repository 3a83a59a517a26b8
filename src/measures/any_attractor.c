/* `attractor` on the chain and on typed models. */
#include "measures/any_attractor.h"
#include "system/names.h"

const char *const all_regime_names[] = {"rest",      "periodic",      "chaotic", "uncoupled",
                                        "undecided", "quasiperiodic", NULL};

static const Setting options[] = {SETTLING_OPTIONS, {0}};

enum {
    REGIME,
    NUMBERS,
    LISTS = NUMBERS + FATE_NUMBERS,
    BODY_TUMBLES = LISTS + FATE_LISTS,
    MEAN_OMEGA,
    REST_THETA
};
static const Variable variables[] = {
    [REGIME] = {"regime", NULL, "what the motion settles to", .storage = STORED_BYTE,
                .words = all_regime_names},
    [NUMBERS + FATE_PERIOD] = {"period", TIME_UNITS, "least period"},
    [NUMBERS + FATE_CYCLES] = {"cycles", "1", "drive periods in one period", .storage = STORED_INT,
                               .repeat = IF_DRIVEN},
    [NUMBERS + FATE_FLOQUET] = {"floquet_max", "1", "largest modulus of a non-trivial Floquet multiplier"},
    [NUMBERS + FATE_LYAPUNOV] = {"attractor_lyapunov", RATE_UNITS, "largest non-trivial Lyapunov exponent"},
    [NUMBERS + FATE_TIME] = {"t_settle", TIME_UNITS, "time integrated before the decision"},
    [NUMBERS + FATE_RESIDUAL] = {"residual", "1", "last residual of the Newton iteration"},
    [LISTS + FATE_TURNS] = {"*_tumbles", "1", "turns of * in one period", .storage = STORED_INT,
                            .repeat = EACH_ANGLE},
    [LISTS + FATE_RATE] = {"*_rate", RATE_UNITS, "mean rate of *", .repeat = EACH_ANGLE},
    [LISTS + FATE_MEAN] = {"*_mean", NULL, "mean of * on the attractor", .repeat = EACH_COORDINATE},
    [LISTS + FATE_AMPLITUDE] = {"*_amplitude", NULL, "half the range of * on the attractor",
                                .repeat = EACH_COORDINATE},
    [BODY_TUMBLES] = {"body_tumbles", "1", "turns in one period", {"body"}, STORED_INT, .repeat = IF_BODIES},
    [MEAN_OMEGA] = {"mean_omega", "rad s-1", "mean angular velocity", {"body"}, .repeat = IF_BODIES},
    [REST_THETA] = {"rest_theta", "rad", "angle at rest", {"body"}, .repeat = IF_BODIES},
    {0},
};

void report_begin(Report *report, const Batch *batch, const Variable *patterns)
{
    const System *system = batch->solver->system;
    report->slots = batch->slots;
    report->patterns = patterns;
    report->size = system->size;
    for (int i = 0, count = 0; patterns[i].name; i++) {
        assert(i < MOST_PATTERNS);
        report->candidates[i] = repeat_count(system, patterns[i].repeat);
        for (int candidate = 0; candidate < report->candidates[i]; candidate++) {
            Phrase name;
            report->variable[i][candidate] =
                repeat_name(system, patterns[i].repeat, candidate, &name) ? count++ : -1;
        }
    }
}

void report_values(const Report *report, const Point *point, int pattern, int entry, const double *values)
{
    const int length = report->patterns[pattern].repeat == IF_BODIES ? report->size : 1;
    for (int candidate = 0; candidate < report->candidates[pattern]; candidate++) {
        const int variable = report->variable[pattern][candidate];
        if (variable >= 0)
            copy_numbers(result_of(report->slots, point, variable) + (ptrdiff_t)entry * length,
                         values + candidate, length);
    }
}

Fault needs_orbits(const System *system, const Point *point, Settings given)
{
    (void)given;
    if (!system->model->is_driven || system->drive_period) return needs_tangents(system, point);
    return (Fault){.why = "the equations hold t, so their attractors and orbits need the model's drive_period"};
}

const char *doubt_max_time(const System *system, const Point *point, Settings given)
{
    if (!system->drive_period || setting(given, MAX_TIME) >= 20 * point->coefficient[system->drive_period])
        return NULL;
    return "max_time is under 20 drive periods, which is too short for most motions to settle; at least two "
           "are run";
}

void begin_approach_at(Approach *approach, const Space *space, const Point *point, Settings given,
                       const double *state)
{
    approach_begin(approach, space, point, state);
    approach->max_time = setting(given, MAX_TIME);
    approach->max_tumbles = (int)setting(given, MAX_TUMBLES);
}

bool find_any_fates(const Solver *solver, Approach *approaches, int count)
{
    return find_fates(solver, &(Theory){0}, approaches, count);
}

static void report_fate(const Report *report, Point *point, const Fate *fate)
{
    report_value(report, point, REGIME, 0, fate->regime);
    for (int i = 0; i < FATE_NUMBERS; i++) report_value(report, point, NUMBERS + i, 0, fate->number[i]);
    for (int i = 0; i < FATE_LISTS; i++) report_values(report, point, LISTS + i, 0, fate->list[i]);
    report_values(report, point, BODY_TUMBLES, 0, fate->list[FATE_TURNS]);
    report_values(report, point, MEAN_OMEGA, 0, fate->list[FATE_RATE]);
    if (fate->regime == REGIME_REST) report_values(report, point, REST_THETA, 0, fate->list[FATE_MEAN]);
}

void offer_for_trace(const Batch *batch, const Fate *fate)
{
    Settled *settled = batch->settled;
    if (!settled || settled->entries++ != settled->entry) return;
    const Space space = space_of(batch->solver->system);
    state_of_items(&space, fate->x, settled->state);
    settled->period = fate->regime == REGIME_PERIODIC ? fate->number[FATE_PERIOD] : NAN;
    settled->is_undecided = fate->regime == REGIME_UNDECIDED;
}

bool settle_each_point(const Batch *batch, FateFinder *find, const Variable *patterns, FateReport *report_one)
{
    const Space space = space_of(batch->solver->system);
    Arena arena = {0};
    Approach *approaches = take_approaches(batch->solver->system, &arena, batch->count);
    for (int i = 0; !arena.failed && i < batch->count; i++) {
        const Point *point = batch->points[i];
        begin_approach_at(&approaches[i], &space, point, options_of(batch->slots, point), point->start);
    }
    const bool done = !arena.failed && find(batch->solver, approaches, batch->count);
    Report report = {0};
    report_begin(&report, batch, patterns);
    for (int i = 0; done && i < batch->count; i++) {
        const Fate *fate = &approaches[i].fate;
        point_flag(batch->points[i], fate->status);
        if (fate->status != STATUS_OK) continue;
        report_one(&report, batch->points[i], fate);
        state_of_items(&space, fate->x, batch->points[i]->end);
        offer_for_trace(batch, fate);
    }
    arena_free(&arena);
    return done;
}

static bool evaluate(const Batch *batch)
{
    return settle_each_point(batch, find_any_fates, variables, report_fate);
}

const Measure any_attractor = {
    .name = "attractor",
    .summary = "what the start settles to: rest, a periodic orbit, a torus or chaos",
    .needs = HAS_PLAIN_STATE,
    .kind = SETTLES,
    .options = options,
    .variables = variables,
    SETTLING_SOLVER,
    .check = needs_orbits,
    .doubt = doubt_max_time,
    .seconds = 1e-4,
    .evaluate = evaluate,
};
