/* `linear_stability`: the growth rate of the linear model, from its eigenvalues or, under a drive, its Floquet
 * multipliers. */
#include "base/basics.h"
#include "integrate/local_control.h"
#include "integrate/step_guess.h"
#include "measures/measure.h"
#include "numerics/eigen.h"

static const Variable variables[] = {{"growth_rate", RATE_UNITS, "largest growth rate of the linear model"},
                                     {0}};

static const double TOLERANCE = 1e-13;   /* of a step, so that a period is good to 1e-10 */
static const double PHASE_OF_A_LEG = 20; /* after which the tangents are rescaled */
static const double MOST_LEGS = 1e6;

typedef struct {
    Point *point;
    int legs_left;
    Leg leg;
    double growth; /* the logarithm of what rescaling has taken off */
} Lane;

typedef struct {
    const Batch *batch;
    System linear;
    int items, next;
    Driver driver;
    LocalControl control;
    double *matrix, *state, *real_part, *imaginary_part;
    Lane lane[MAX_LANES];
} Stability;

/* False if the eigenvalues are not found. */
static bool find_eigenvalues(const Stability *stability, Point *point)
{
    bool finite = true;
    for (int i = 0; i < stability->items * stability->items; i++) finite &= isfinite(stability->matrix[i]);
    const bool found = finite && eigenvalues(stability->items, stability->matrix, stability->real_part,
                                             stability->imaginary_part);
    if (!found) point_flag(point, STATUS_UNCONVERGED);
    return found;
}

static void report_steady(const Stability *stability, Point *point)
{
    const System *system = stability->batch->solver->system;
    system->model->linear_matrix(system, point, stability->matrix);
    if (!find_eigenvalues(stability, point)) return;
    double largest = -INFINITY;
    for (int i = 0; i < stability->items; i++) largest = MAX(largest, stability->real_part[i]);
    *result_of(stability->batch->slots, point, 0) = largest;
}

/* The tangents are the columns of the matrix.  The motion itself plays no part, and starts from zero each time.
 */
static void load_matrix(Stability *stability, int lane)
{
    const System *linear = &stability->linear;
    memset(stability->state, 0, sizeof(double) * 2 * (size_t)linear->size);
    flow_set_state(&stability->driver.flow, lane, 0, stability->state);
    for (int column = 0; column < stability->items; column++) {
        for (int row = 0; row < stability->items; row++)
            stability->state[place_of_item(linear, row)] = stability->matrix[row * stability->items + column];
        flow_set_state(&stability->driver.flow, lane, 1 + column, stability->state);
    }
}

/* Divides it by its largest element, and returns the logarithm of that. */
static double read_matrix(Stability *stability, int lane)
{
    const int items = stability->items;
    double largest = 0;
    for (int column = 0; column < items; column++) {
        flow_get_state(&stability->driver.flow, lane, 1 + column, stability->state);
        for (int row = 0; row < items; row++) {
            stability->matrix[row * items + column] = stability->state[place_of_item(&stability->linear, row)];
            largest = MAX(largest, fabs(stability->matrix[row * items + column]));
        }
    }
    for (int i = 0; i < items * items; i++) stability->matrix[i] /= largest;
    return log(largest);
}

static bool begin_next_point(void *context, Driver *driver, int lane)
{
    Stability *stability = context;
    if (stability->next == stability->batch->count) return false;
    Point *point = stability->batch->points[stability->next++];
    const Scales scales = stability->linear.model->scales(&stability->linear, point);
    const double period = point->coefficient[stability->linear.drive_period];
    const double legs = 1 + floor(period * scales.frequency / PHASE_OF_A_LEG);
    if (!(legs <= MOST_LEGS)) {
        point_flag(point, STATUS_UNRESOLVED);
        return true;
    }
    stability->lane[lane] = (Lane){.point = point,
                                   .legs_left = (int)legs,
                                   .leg = guess_local_leg(&dop853, &scales, period / legs, TOLERANCE, 0)};
    for (int i = 0; i < stability->items * stability->items; i++)
        stability->matrix[i] = i % (stability->items + 1) == 0;
    flow_load(&driver->flow, lane, point->coefficient, point->start, 0);
    load_matrix(stability, lane);
    driver_begin_leg(driver, lane, stability->lane[lane].leg);
    return true;
}

static void end_leg(void *context, Driver *driver, int index, Status outcome)
{
    Stability *stability = context;
    Lane *lane = &stability->lane[index];
    point_flag(lane->point, outcome);
    if (outcome != STATUS_OK) return;
    lane->growth += read_matrix(stability, index);
    lane->legs_left--;
    if (lane->legs_left) {
        lane->leg.continues = true;
        load_matrix(stability, index);
        driver_begin_leg(driver, index, lane->leg);
    } else if (find_eigenvalues(stability, lane->point)) {
        double largest = 0;
        for (int i = 0; i < stability->items; i++)
            largest = MAX(largest, hypot(stability->real_part[i], stability->imaginary_part[i]));
        const double period = lane->point->coefficient[stability->linear.drive_period];
        *result_of(stability->batch->slots, lane->point, 0) = (lane->growth + log(largest)) / period;
    }
}

static void run_periods(Stability *stability, Arena *arena)
{
    const Batch *batch = stability->batch;
    Driver *driver = &stability->driver;
    driver_create(driver, &stability->linear,
                  (DriverOptions){.tangents = stability->items, .cancel = batch->solver->cancel}, arena);
    local_control_create(&stability->control, &stability->linear, arena);
    if (arena->failed) return;
    driver_begin(driver, &dop853, true, MIN(batch->count, block_lanes(stability->linear.isa)));
    local_control_begin(&stability->control, driver);
    driver_run(driver, &(LaneTask){.context = stability, .refill = begin_next_point, .at_end = end_leg});

    /* A cancel leaves these unfinished. */
    EACH_LANE(lane, driver->busy) point_flag(stability->lane[lane].point, STATUS_PENDING);
    for (int i = stability->next; i < batch->count; i++) point_flag(batch->points[i], STATUS_PENDING);
}

static bool evaluate(const Batch *batch)
{
    const System *system = batch->solver->system;
    const int items = state_items(system);
    Arena arena = {0};
    Stability stability = {.batch = batch,
                           .linear = *system,
                           .items = items,
                           .matrix = TAKE(&arena, double, (size_t)items *items),
                           .state = TAKE(&arena, double, 2 * system->size),
                           .real_part = TAKE(&arena, double, items),
                           .imaginary_part = TAKE(&arena, double, items)};
    stability.linear.model = system->model->linearised;
    if (system->linear_is_driven) run_periods(&stability, &arena);
    for (int i = 0; !system->linear_is_driven && !arena.failed && i < batch->count; i++)
        report_steady(&stability, batch->points[i]);
    const bool enough_memory = !arena.failed;
    arena_free(&arena);
    return enough_memory;
}

static Fault check(const System *system, const Point *point, Settings options)
{
    if (system->linear_is_driven && !system->drive_period)
        return (Fault){.why = "the linear model's coefficients depend on t, so linear_stability needs the "
                              "model's drive_period"};
    return needs_linear_model(system, point, options);
}

static const char *doubt(const System *system, const Point *point, Settings options)
{
    (void)options;
    if (system->model->swings_nonlinearly(system, point)) return NULL;
    return "`about` is not an equilibrium at every point, so growth_rate describes the linear model there and "
           "not "
           "the stability of a true motion";
}

const Measure linear_stability = {
    .name = "linear_stability",
    .summary = "how fast small departures from `about` grow: the largest real part of an eigenvalue or Floquet "
               "exponent",
    .needs = HAS_JACOBIAN,
    .kind = IGNORES_START,
    .options = no_options,
    .variables = variables,
    .kernels = NEEDS_LINEAR,
    .ignores = NAMES(NO_INTEGRATION),
    .check = check,
    .doubt = doubt,
    .seconds = 2e-5,
    .evaluate = evaluate,
};
