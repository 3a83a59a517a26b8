/* `branch` on the chain and on typed models. */
#include "attractors/family.h"
#include "measures/any_attractor.h"
#include "measures/branch_options.h"
#include "system/names.h"

enum { OF = BRANCH_OPTION_COUNT };
static const Setting options[] = {
    SHARED_BRANCH_OPTIONS,
    [VARY] = {"vary", NULL, "the parameter that is varied", .kind = WORD, .words_from = PARAMETER_NAMES,
              .required = true},
    [OF] = {"of", NULL, "the coordinate whose amplitude and tumbles are given; the first if left out",
            .kind = WORD, .words_from = POSITION_NAMES},
    {0},
};

static const char *const event_names[] = {"fold",         "period_doubling", "max_period", "end",
                                          "branch_point", "torus",           NULL};

enum {
    VALUE,
    PERIOD,
    AMPLITUDE,
    STABLE,
    FLOQUET_MAX,
    TUMBLES,
    KIND,
    AT_VALUE,
    AT_PERIOD,
    AT_AMPLITUDE,
    AT_TUMBLES,
    AT_BRANCH,
    AT_STATE
};
#define ALONG .dimension = {"branch", "branch_step"}
static const Variable variables[] = {
    [VALUE] = {"branch_value", NULL, "value of the varied parameter", ALONG},
    [PERIOD] = {"branch_period", TIME_UNITS, "period of the orbit", ALONG},
    [AMPLITUDE] = {"branch_amplitude", NULL, "half the range of the coordinate", ALONG},
    [STABLE] = {"branch_stable", "1", "whether the orbit is stable (1) or not (0)", ALONG,
                .storage = STORED_BYTE},
    [FLOQUET_MAX] = {"branch_floquet_max", "1", "largest modulus of a non-trivial Floquet multiplier", ALONG},
    [TUMBLES] = {"branch_tumbles", "1", "turns in one period on the branch", {"branch"}, .storage = STORED_INT},
    [KIND] = {"event_kind", NULL, "kind of event", {"event"}, STORED_BYTE, .words = event_names},
    [AT_VALUE] = {"event_value", NULL, "value of the varied parameter at the event", .dimension = {"event"}},
    [AT_PERIOD] = {"event_period", TIME_UNITS, "period at the event", .dimension = {"event"}},
    [AT_AMPLITUDE] = {"event_amplitude", NULL, "half the range of the coordinate at the event",
                      .dimension = {"event"}},
    [AT_TUMBLES] = {"event_tumbles", "1", "turns in one period at the event", {"event"}, .storage = STORED_INT},
    [AT_BRANCH] = {"event_branch", "1", "the branch on which the event lies", {"event"}, .storage = STORED_INT},
    [AT_STATE] =
        {"event_*", NULL, "* at one moment of the orbit of the event", {"event"}, .repeat = EACH_STATE_ITEM},
    {0},
};

static const double NEUTRAL = 1e-7;            /* a logarithm of a multiplier whose sign is not known */
static const double LOOSEST_TOLERANCE = 1e-11; /* of a step along a branch */

static ParameterChoice varied(const System *system, Settings given)
{
    return parameter_choice(system->model, (int)setting(given, VARY));
}

static const char *own_units(const System *system, Settings given, int variable)
{
    if (variable == VALUE || variable == AT_VALUE)
        return system->model->parameters[varied(system, given).parameter].units;
    return variable_of_item(system, MIN((int)setting(given, OF), system->size - 1))->units;
}

static double *copied(Arena *arena, const double *numbers, int count)
{
    double *copy = TAKE(arena, double, count);
    if (copy) copy_numbers(copy, numbers, count);
    return copy;
}

/* A point whose parameters can be changed. */
static Point copy_of(const System *system, const Point *point, Arena *arena)
{
    Point copy = *point;
    copy.values = copied(arena, point->values, system->value_count);
    copy.coefficient = copied(arena, point->coefficient, system->coefficients);
    copy.start = copied(arena, point->start, 2 * system->size);
    return copy;
}

static Variation variation_of(const System *system, Settings given, Point *point)
{
    const ParameterChoice choice = varied(system, given);
    const Setting *parameter = &system->model->parameters[choice.parameter];
    const int slot = system->parameter_slot[choice.parameter] + MAX(choice.body - 1, 0);
    const double first = point->values[slot];
    const double span = fmax(fabs(setting(given, TO) - first), 1e-2 * fabs(first));
    return (Variation){.point = point,
                       .parameter = choice.parameter,
                       .slot = slot,
                       .count = choice.body ? 1 : values_of(parameter, system->bodies),
                       .span = span > 0 ? span : 1};
}

/* Parameters may limit each other, as a rod's length limits the place of its spring. */
static Fault fault_at_end(const System *system, const Point *point, Settings given)
{
    Arena arena = {0};
    Point end = copy_of(system, point, &arena);
    Fault fault = {0};
    if (end.values && !arena.failed) {
        const Variation variation = variation_of(system, given, &end);
        fault = vary_to(system, &variation, setting(given, TO));
    }
    arena_free(&arena);
    return (Fault){.why = fault.why, .options = BIT(TO)};
}

static Fault check(const System *system, const Point *point, Settings given)
{
    const ParameterChoice choice = varied(system, given);
    const Setting *parameter = &system->model->parameters[choice.parameter];
    const int count = values_of(parameter, system->bodies);
    if (choice.body > count)
        return (Fault){.why = parameter->shape == PER_SPRING ? "the chain has no spring of that number"
                                                             : "the chain has no body of that number",
                       .options = BIT(VARY)};
    if (setting(given, OF) >= system->size)
        return (Fault){.why = "the chain has no body of that number", .options = BIT(OF)};
    if (!within_bound(parameter->bound, setting(given, TO)))
        return (Fault){.why = "`to` is outside the range of the varied parameter", .options = BIT(TO)};
    if (isnan(setting(given, GUESS_PERIOD)) && !isnan(setting(given, GUESS_TUMBLES)))
        return (Fault){.why = "guess_tumbles needs guess_period", .options = BIT(GUESS_TUMBLES)};
    const double *values = setting_list(parameters_of(system, point), choice.parameter);
    for (int body = 1; !choice.body && body < count; body++)
        if (values[body] != values[0])
            return (Fault){.why = "the bodies' values of the varied parameter differ; make them equal, or vary "
                                  "one body's, as in torque2",
                           .parameters = BIT(choice.parameter)};
    const Fault at_end = system->model->follow ? fault_at_end(system, point, given) : (Fault){0};
    return at_end.why ? at_end : needs_orbits(system, point, given);
}

/* One point's branches, and the room that they were found in. */
typedef struct {
    Arena arena;
    Report report;
    Point *point;
    Point varied; /* a copy that follows the parameter */
    int coordinate;
    Family family;
} Search;

static double amplitude_of(Search *search, const Cycle *cycle)
{
    Profile profile;
    return cycle_profile(&search->family.surveyor.closer.probe, cycle, NULL, &profile, NULL)
               ? amplitude_in(profile.of[search->coordinate])
               : NAN;
}

static double tumbles_of(const Search *search, const Cycle *cycle)
{
    return cycle->turns[item_of_coordinate(&search->family.surveyor.closer.probe.space, search->coordinate)];
}

static void note_orbit(void *context, int branch, int step, const Station *station)
{
    Search *search = context;
    const Report *report = &search->report;
    const int at = branch * search->family.max_steps + step;
    report_value(report, search->point, VALUE, at, station->cycle.value);
    report_value(report, search->point, PERIOD, at, station->cycle.period);
    report_value(report, search->point, AMPLITUDE, at, amplitude_of(search, &station->cycle));
    report_value(report, search->point, STABLE, at,
                 fabs(station->log_largest) >= NEUTRAL ? (double)(station->log_largest < 0) : NAN);
    report_value(report, search->point, FLOQUET_MAX, at,
                 isfinite(station->log_largest) ? exp(MIN(station->log_largest, 80)) : NAN);
    report_value(report, search->point, TUMBLES, branch, tumbles_of(search, &station->cycle));
}

static void report_events(Search *search)
{
    Closer *closer = &search->family.surveyor.closer;
    const System *system = closer->probe.solver->system;
    const Report *report = &search->report;
    for (int i = 0; i < search->family.event_count; i++) {
        Landmark *event = &search->family.events[i];
        double state[2 * MAX_ITEMS];
        double shown[MAX_ITEMS];
        closer_adopt(closer, &event->cycle);
        state_of_items(&closer->probe.space, event->cycle.x, state);
        system->model->show_state(system, &search->varied, state, shown);
        report_value(report, search->point, KIND, i, event->kind);
        report_value(report, search->point, AT_VALUE, i, event->cycle.value);
        report_value(report, search->point, AT_PERIOD, i, event->cycle.period);
        report_value(report, search->point, AT_AMPLITUDE, i, amplitude_of(search, &event->cycle));
        report_value(report, search->point, AT_TUMBLES, i, tumbles_of(search, &event->cycle));
        report_value(report, search->point, AT_BRANCH, i, event->branch);
        report_values(report, search->point, AT_STATE, i, shown);
    }
}

/* The period and the turns of the orbit that the start leads to, and a place on it. */
static Status settle_first(Search *search, Settings given, Cycle *orbit, double *x)
{
    const Probe *probe = &search->family.surveyor.closer.probe;
    Approach *approach = take_approaches(probe->solver->system, &search->arena, 1);
    if (search->arena.failed) return STATUS_PENDING;
    begin_approach_at(approach, &probe->space, search->point, given, search->point->start);
    search->arena.failed |= !find_any_fates(probe->solver, approach, 1);
    const Fate *fate = &approach->fate;
    if (fate->status != STATUS_OK) return fate->status;
    if (fate->regime != REGIME_PERIODIC) return STATUS_NO_ORBIT;
    orbit->period = fate->number[FATE_PERIOD];
    for (int i = 0; i < probe->space.size; i++)
        orbit->turns[item_of_coordinate(&probe->space, i)] = fate->list[FATE_TURNS][i];
    copy_numbers(x, fate->x, probe->space.items);
    return STATUS_OK;
}

static Status find_first_orbit(Search *search, Settings given, Cycle *orbit)
{
    Closer *closer = &search->family.surveyor.closer;
    Probe *probe = &closer->probe;
    const Space *space = &probe->space;
    double x[MAX_ITEMS];
    double end[MAX_ITEMS];
    items_of_state(space, search->point->start, x);
    orbit->period = setting(given, GUESS_PERIOD);
    const bool is_guessed = !isnan(orbit->period);
    const Status settled = is_guessed ? STATUS_OK : settle_first(search, given, orbit, x);
    if (settled != STATUS_OK) return settled;
    if (space->drive_period)
        orbit->drive_cycles =
            (int)clamp(round(orbit->period / search->point->coefficient[space->drive_period]), 1, 1e6);
    closer_adopt(closer, orbit);
    const int64_t steps =
        probe_run(probe, &(Segments){.count = 1, .length = orbit->period, .from = x, .to = end});
    for (int i = 0; steps && is_guessed && i < space->items; i++)
        orbit->turns[i] = turns_between(space, end, x, i);
    if (!isnan(setting(given, GUESS_TUMBLES)))
        orbit->turns[item_of_coordinate(space, search->coordinate)] = setting(given, GUESS_TUMBLES);
    const Goal goal = {.accuracy = 1e-8, .largest_correction = 10, .most_iterations = 20};
    Closure closure;
    const bool is_found = steps && turns_are_free(probe, x, orbit->turns) &&
                          cycle_lay_out(probe, orbit, x, nodes_for_steps(space, (double)steps / 1.5)) &&
                          close_cycle(closer, orbit, &goal, &closure) &&
                          cycle_extent(probe, orbit) > LEAST_EXTENT;
    return is_found ? STATUS_OK : STATUS_NO_ORBIT;
}

/* The caller frees the search's arena. */
static void search_point(Search *search, const Batch *batch, Point *point, bool takes_notes)
{
    const System *system = batch->solver->system;
    const Settings given = options_of(batch->slots, point);
    const int shown = place_of_item(system, (int)setting(given, OF));
    *search = (Search){.point = point, .coordinate = shown % system->size};
    report_begin(&search->report, batch, variables);
    search->varied = copy_of(system, point, &search->arena);

    Family *family = &search->family;
    family->doublings = (int)setting(given, DOUBLINGS);
    family->max_steps = (int)setting(given, MOST_STEPS);
    family->max_branches = most_branches(given);
    family->max_events = (int)setting(given, MAX_EVENTS);
    family->note = takes_notes ? note_orbit : NULL;
    family->context = search;
    family->surveyor.target = setting(given, TO);
    family->surveyor.max_period = setting(given, MAX_PERIOD);
    Closer *closer = &family->surveyor.closer;
    closer_create(closer, batch->solver, &search->arena);
    if (!search->varied.values || search->arena.failed) return;

    closer->variation = variation_of(system, given, &search->varied);
    Cycle first = {.value = point->values[closer->variation.slot]};
    const double tolerance =
        point->tolerance > 0 ? clamp(point->tolerance / 1e3, 1e-13, LOOSEST_TOLERANCE) : LOOSEST_TOLERANCE;
    const Stepping stepping = plan_stepping(batch->solver, point, point->start, setting(given, MAX_TIME), 0);
    probe_aim(&closer->probe, &search->varied, stepping.for_orbits, &stepping.scales, tolerance);
    /* An error of the orbit changes the flow by the frequency, or in an acceleration by its square. */
    const double frequency = stepping.scales.frequency;
    family->surveyor.frequency = frequency;
    family->surveyor.least_speed = 100 * tolerance * frequency * MAX(frequency, 1);
    family->status = find_first_orbit(search, given, &first);
    if (family->status == STATUS_OK) follow_family(family, &first);
    point_flag(point, family->status);
    note_branch_limits(batch->slots, point, family->has_met);
}

static bool evaluate(const Batch *batch)
{
    Arena arena = {0};
    Search *search = TAKE(&arena, Search, 1);
    bool enough_memory = search;
    for (int i = 0; enough_memory && i < batch->count; i++) {
        search_point(search, batch, batch->points[i], true);
        report_events(search);
        flag_if_cancelled(batch, batch->points[i]);
        enough_memory = !search->arena.failed;
        arena_free(&search->arena);
    }
    arena_free(&arena);
    return enough_memory;
}

static bool trace_event(Search *search, const OrbitRequest *request, Error *error)
{
    Closer *closer = &search->family.surveyor.closer;
    Cycle *cycle = &search->family.events[request->event].cycle;
    if (cycle->period / request->every > MAX_TRACE_ROWS) return REFUSE(error, TOO_MANY_ROWS, request->every);
    closer_adopt(closer, cycle);
    for (int64_t row = 0;; row++) {
        const bool last = (double)row * request->every >= cycle->period * (1 - 1e-12);
        const double time = last ? cycle->period : (double)row * request->every;
        double x[MAX_ITEMS];
        double state[2 * MAX_ITEMS];
        if (!cycle_place_at(&closer->probe, cycle, time, x)) return FAIL(error, "the orbit cannot be followed");
        state_of_items(&closer->probe.space, x, state);
        if (!request->row(request->context, &search->varied, time, state)) return false;
        if (last) return true;
    }
}

/* One stored state cannot hold a very unstable orbit, so the branch is followed again. */
static bool trace_orbit(const Batch *batch, const OrbitRequest *request, Error *error)
{
    Search search;
    search_point(&search, batch, batch->points[0], false);
    const bool done = (!search.arena.failed || OUT_OF_MEMORY(error)) &&
                      has_event(request->event, search.family.event_count, search.family.status, error) &&
                      trace_event(&search, request, error);
    arena_free(&search.arena);
    return done;
}

const Measure any_branch = {
    .name = "branch",
    .summary = "a periodic orbit followed in one parameter, through its folds, doublings and tori",
    .needs = HAS_PLAIN_STATE,
    .kind = FINDS_ORBITS,
    .options = options,
    .variables = variables,
    SETTLING_SOLVER,
    .why_idle = branch_why_idle,
    .extent = branch_extent,
    .own_units = own_units,
    .check = check,
    .seconds = 0.1,
    .one_at_a_time = true,
    .evaluate = evaluate,
    .trace_orbit = trace_orbit,
};
