/* A typed model as the rest of the program sees it, and what is done for it once a point. */
#include "base/basics.h"
#include "expr/expression.h"
#include "typed/internal.h"

enum { OBSERVED_STRIDE = 4 }; /* over which interpolation is as good as RK4 itself, whatever the harmonics */
static const double STEPS_OF_A_COORDINATE =
    10; /* of a tape, which cost about as much as a pendulum of the chain */
static const double SAME_DAMPING = 1e-14;

static void shape(System *system, Settings constants, Arena *arena)
{
    (void)constants;
    const Typed *typed = typed_of(system);
    const int n = typed->size;
    int *order = TAKE(arena, int, 2 * n);
    system->coefficients = typed->hoisted.count;
    system->first_order = n - typed->second_order;
    system->is_angle = typed->is_angle;
    system->share_items = typed->hoisted.count + 2;
    system->state_order = order;
    system->about = ABOUT;
    system->force_cost =
        MAX(typed->function[FREE_FORCE].count, typed->function[FULL_FORCE].count) / STEPS_OF_A_COORDINATE;
    system->drive_period = typed->drive_period == NO_TERM ? 0 : DRIVE_PERIOD;
    system->linear_is_driven = typed->linear_is_driven;
    system->longest_observed_stride = OBSERVED_STRIDE;
    for (int i = 0; order && i < n; i++) order[i] = place_of_coordinate(system, typed->as_listed[i]);
    for (int i = 0; order && i < typed->second_order; i++) order[n + i] = n + i;
}

static bool is_damped_uniformly(const System *system, const Point *point)
{
    const Typed *typed = typed_of(system);
    if (typed->always_splits || !typed->may_split) return typed->always_splits;
    double matrix[MAX_COORDINATES * MAX_COORDINATES];
    run_at(system, point, &typed->damping, point->start, 0, matrix);
    for (int i = 0; i < typed->size * typed->size; i++)
        if (!(i % (typed->size + 1) ? matrix[i] == 0
                                    : fabs(matrix[i] - matrix[0]) <= SAME_DAMPING * fabs(matrix[0])))
            return false;
    return true;
}

static Fault prepare(const System *system, Point *point)
{
    const Typed *typed = typed_of(system);
    double *p = point->coefficient;
    run_at(system, point, &typed->constants, point->start, 0, p);
    point->has_drag = !is_damped_uniformly(system, point);
    if (point->has_drag) p[DAMPING] = 0;
    state_about(system, point, point->start);
    for (int item = 0; item < state_items(system); item++) {
        const double given = setting(start_of(system, point), item);
        if (!isnan(given)) point->start[place_of_item(system, item)] = given;
    }
    survey_about(system, point);
    for (int i = 0; i < typed->size; i++)
        if (!isfinite(p[ABOUT + i]))
            return (Fault){.why = "a value of `about` is not a finite number", .parameters = ALL_SETTINGS};
    if (system->drive_period && !within_bound(POSITIVE, p[DRIVE_PERIOD]))
        return (Fault){.why = "drive_period must be a finite number above 0", .parameters = ALL_SETTINGS};
    return (Fault){0};
}

/* Compares the equations a period apart, and a whole run apart, at a few states and times that no symmetry is
 * likely to spoil. */
bool keeps_its_period(const System *system, const Point *point)
{
    enum { TIMES = 7 };
    const double allowed = 1e-6; /* of how much they vary; 6.2831853 passes for 2 pi, and 6.283 does not */
    const Typed *typed = typed_of(system);
    const double period = point->coefficient[DRIVE_PERIOD];
    for (int trial = 0; trial < 3; trial++) {
        const double periods = trial < 2 ? 1 : fmax(1, floor(point->duration / period));
        double state[2 * MAX_COORDINATES];
        double survey[MAX_SURVEY];
        double first[TIMES][MAX_COORDINATES];
        double change[MAX_COORDINATES] = {0};
        for (int i = 0; i < 2 * typed->size; i++)
            state[i] = point->start[i] + 0.1 * trial * sin(1 + 2.4 * i + trial);
        for (int at = 0; at < TIMES; at++)
            for (int later = 0; later <= 1; later++) {
                run_at(system, point, &typed->survey, state,
                       (fmod(0.1 + at * M_SQRT2, 1) + later * periods) * period, survey);
                for (int i = 0; i < typed->size; i++)
                    if (later)
                        change[i] = fmax(change[i], fabs(survey[SURVEY_HIGHEST + i] - first[at][i]));
                    else
                        first[at][i] = survey[SURVEY_HIGHEST + i];
            }
        for (int i = 0; i < typed->size; i++) {
            double variation = 0;
            for (int at = 1; at < TIMES; at++) variation = fmax(variation, fabs(first[at][i] - first[0][i]));
            if (change[i] > periods * (allowed * variation + 1e-12 * fabs(first[0][i]))) return false;
        }
    }
    return true;
}

static void show_state(const System *system, const Point *point, const double *state, double *shown)
{
    (void)point;
    for (int item = 0; item < state_items(system); item++) shown[item] = state[place_of_item(system, item)];
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it has no bodies */
static double energy(const System *system, const Point *point, const double *state, double time,
                     double *of_body)
{
    (void)of_body;
    double total = NAN;
    run_at(system, point, &typed_of(system)->energy, state, time, &total);
    return total;
}

static const char *why_idle(const System *system, int parameter)
{
    const Typed *typed = typed_of(system);
    return vocabulary_find(typed->vocabulary, typed->parameter_names[parameter])->progress == NOT_USED
               ? "no expression uses it"
               : NULL;
}

static bool has_finite_linear_model(const System *system, const Point *point)
{
    const Typed *typed = typed_of(system);
    bool finite = isfinite(point->coefficient[LINEAR_RATE]);
    for (int i = typed->first_linear_constant; i < system->coefficients; i++)
        finite &= isfinite(point->coefficient[i]);
    if (!finite || !typed->may_have_kinks) return finite;
    double state[2 * MAX_COORDINATES];
    state_about(system, point, state);
    return is_continuous(system, point, &typed->survey, state, SURVEY_HIGHEST + typed->size,
                         typed->element_count);
}

/* The force at `about` must be lost in the rounding of `about` itself, at every phase of a drive. */
static bool swings_nonlinearly(const System *system, const Point *point)
{
    const Typed *typed = typed_of(system);
    const double rate = point->coefficient[LINEAR_RATE];
    double state[2 * MAX_COORDINATES];
    double survey[MAX_SURVEY];
    state_about(system, point, state);
    for (int at = 0; at < (typed->model.is_driven ? 16 : 1); at++) {
        run_at(system, point, &typed->survey, state, fmod(at * M_SQRT2, 1) * fmax(point->duration, 1 / rate),
               survey);
        for (int i = 0; i < typed->size; i++) {
            const double rounding =
                1e-13 * (1 + fabs(point->coefficient[ABOUT + i])) * pow(rate, order_of_coordinate(typed, i));
            if (!(fabs(survey[SURVEY_HIGHEST + i]) <= rounding)) return false;
        }
    }
    return true;
}

/* Its items are the positions of second order, and then all velocities. */
static void linear_matrix(const System *system, const Point *point, double *matrix)
{
    const Typed *typed = typed_of(system);
    const int count = state_items(system);
    const int second = typed->second_order;
    double state[2 * MAX_COORDINATES];
    double survey[MAX_SURVEY];
    state_about(system, point, state);
    run_at(system, point, &typed->survey, state, 0, survey);
    memset(matrix, 0, sizeof(double) * (size_t)count * (size_t)count);
    for (int i = 0; i < second; i++) matrix[i * count + second + i] = 1;
    for (int at = 0; at < typed->element_count; at++) {
        const Element element = typed->elements[at];
        const int column = element.column < typed->size ? element.column : element.column - system->first_order;
        matrix[(second + element.row) * count + column] = survey[SURVEY_HIGHEST + typed->size + at];
    }
}

static Scales linear_scales(const System *system, const Point *point)
{
    (void)system;
    return (Scales){.frequency = point->coefficient[LINEAR_RATE], .amplitude = 1};
}

/* The coefficients, and then the two parts. */
static bool share_setup(const System *system, const Point *point, bool linear, int source, int target,
                        double *setup)
{
    (void)linear;
    copy_numbers(setup, point->coefficient, system->coefficients);
    setup[system->coefficients] = source;
    setup[system->coefficients + 1] = target;
    return true;
}

static const char *kept(Arena *arena, Phrase text) { return arena_copy(arena, text.text, strlen(text.text)); }

/* As UDUNITS reads them. */
static const char *per_time(Arena *arena, const char *units, const char *time)
{
    if (same_text(time, "1")) return units;
    const Phrase inverse = phrase(is_identifier(time) ? "%s-1" : "(%s)-1", time);
    return kept(arena, same_text(units, "1") ? inverse : phrase("%s %s", units, inverse.text));
}

static void describe_state(Typed *typed, Variable *state, Setting *start, Arena *arena)
{
    const char *time = typed->model.time_units;
    for (int item = 0; item < typed->size + typed->second_order; item++) {
        const bool is_rate = item >= typed->size;
        const int i = is_rate ? item - typed->size : typed->as_listed[item];
        const char *name = typed->coordinates[i];
        state[item] = (Variable){.name = is_rate ? kept(arena, phrase("%s_dot", name)) : name,
                                 .units = is_rate ? per_time(arena, typed->units[i], time) : typed->units[i],
                                 .long_name = is_rate ? kept(arena, phrase("rate of %s", name)) : name};
        start[item] =
            (Setting){.name = state[item].name, .units = state[item].units, .meaning = state[item].long_name};
    }
}

DECLARE_KERNELS(ModelKernels, typed_kernels);
DECLARE_KERNELS(ModelKernels, linearised_kernels);

enum { OF_EVERY_TYPED_MODEL = HAS_LINEAR_MODEL | HAS_NAMED_COORDINATES | HAS_JACOBIAN | HAS_PLAIN_STATE };

const Model any_typed_model = {
    .name = "typed",
    .capabilities = OF_EVERY_TYPED_MODEL | HAS_ENERGY | HAS_NORMAL_MODES | HAS_SWING_ANGLES | HAS_PART_SHARES,
    .state =
        (const Variable[]){
            {.name = "Q", .units = "1", .long_name = "each coordinate"},
            {.name = "Q_dot", .units = "1", .long_name = "the rate of each coordinate of second order"},
            {0}},
    .position_units = "1",
    .time_units = "1",
    .rate_units = "1",
    .energy_units = "1",
};

bool describe_typed(Typed *typed, Arena *arena)
{
    const Model given = typed->model;
    Variable *state = TAKE(arena, Variable, 2 * typed->size + 1);
    Setting *start = TAKE(arena, Setting, 2 * typed->size + 1);
    if (!state || !start) return false;
    describe_state(typed, state, start, arena);
    bool is_driven = false;
    bool has_one_unit = true;
    for (int i = 0; i < typed->size; i++) {
        has_one_unit &= same_text(typed->units[i], typed->units[0]);
        is_driven |= term_uses(typed->graph, typed->load[i], USES(FROM_TIME));
        for (int j = 0; j < typed->size; j++)
            is_driven |= term_uses(typed->graph, typed->mass[i][j], USES(FROM_TIME));
    }
    typed->model = (Model){
        .name = given.name,
        .capabilities = OF_EVERY_TYPED_MODEL | (typed->kinetic != NO_TERM ? HAS_ENERGY : 0) |
                        (has_normal_modes(typed) ? HAS_NORMAL_MODES : 0) |
                        (typed->angles[0] ? HAS_SWING_ANGLES : 0) | (typed->part_count ? HAS_PART_SHARES : 0),
        .parameters = given.parameters,
        .start = start,
        .state = state,
        .position_units = has_one_unit ? typed->units[0] : "1",
        .time_units = given.time_units,
        .rate_units = per_time(arena, "1", given.time_units),
        .energy_units = given.energy_units,
        .bodies = 1,
        .coordinates = typed->coordinates,
        .angles = typed->angles,
        .parts = typed->part_names,
        .is_driven = is_driven,
        .checks_own_range = true,
        .shape = shape,
        .prepare = prepare,
        .why_idle = why_idle,
        .scales = typed_scales,
        .show_state = show_state,
        .energy = energy,
        .has_finite_linear_model = has_finite_linear_model,
        .force_jumps = force_jumps,
        .linear_matrix = linear_matrix,
        .linearised = &typed->linearised,
        .swings_nonlinearly = swings_nonlinearly,
        .normal_modes = typed_normal_modes,
        .share_setup = share_setup,
        .kernels = KERNELS(typed_kernels),
    };
    typed->linearised =
        (Model){.name = given.name, .scales = linear_scales, .kernels = KERNELS(linearised_kernels)};
    return !arena->failed;
}
