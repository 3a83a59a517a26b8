/* The period of a nonlinear mode, found with ever shorter steps until two tries agree. */
#include "base/basics.h"
#include "integrate/step_guess.h"
#include "orbits/mode.h"

static const double PHASE_OF_A_STEP = 0.45; /* on the second try; with split8, good to about 1e-12 */
static const double LONGEST_PHASE = 200;    /* of the slowest swing: enough for a release 1e-15 from upright */
static const double MOST_STEPS = 1e6;
static const double LARGEST_ANGLE = 1e3; /* beyond it, rounding hides whether the orbit has closed */
static const double CLOSING_GAP = 1e-7;  /* from the start, relative to its largest angle */
static const double LANDED = 1e-10;      /* the last of Newton's steps, relative to an ordinary one */
enum { MOST_LANDING_STEPS = 10 };

static const double REFINEMENT = 1.3;        /* of the step, from one try to the next */
static const double GAP_PER_ERROR = 3;       /* between two tries; the eighth order would allow 7 */
static const double USUAL_TOLERANCE = 1e-6;  /* of a study that gives a step */
static const double ENERGY_ROUNDING = 1e-15; /* relative, in one step; measured against 4 K / w0 */
static const double PERIOD_ROUNDING = 1e-12; /* relative */
enum { MOST_TRIES = 8 };

void mode_finder_create(ModeFinder *finder, const Solver *solver, Arena *arena)
{
    const System *system = solver->system;
    const int n = system->size;
    *finder = (ModeFinder){.solver = solver,
                           .sample = rows_take(arena, system->isa, SAMPLE_PARTS * n),
                           .state = TAKE(arena, double, 2 * n),
                           .response = TAKE(arena, double, (size_t)n *n)};
    driver_create(&finder->plain, system, (DriverOptions){.cancel = solver->cancel}, arena);
    driver_create(&finder->with_tangent, system, (DriverOptions){.tangents = 1, .cancel = solver->cancel},
                  arena);
}

/* The component of the sampled VELOCITY or ACCELERATION along the first pull. */
static double along_pull(const ModeFinder *finder, int lane, int part)
{
    const int n = finder->solver->system->size;
    double sum = 0;
    for (int i = 0; i < n; i++) sum += finder->modes[lane].pull[i] * *cell(finder->sample, part * n + i, lane);
    return sum;
}

static void begin_mode(const ModeFinder *finder, int lane)
{
    const System *system = finder->solver->system;
    const int n = system->size;
    Mode *mode = &finder->modes[lane];
    Point *point = mode->point;
    lane_read(finder->sample, lane, ACCELERATION * n, n, mode->pull);
    for (int i = 0; system->model->inertia && i < n; i++) mode->pull[i] *= system->model->inertia(point, i);
    const double length = sqrt(dot_product(mode->pull, mode->pull, n));
    for (int i = 0; i < n; i++) mode->pull[i] /= length;
    mode->first_pull = along_pull(finder, lane, ACCELERATION);
    const Scales scales = system->model->scales(system, point);
    mode->step = REFINEMENT * PHASE_OF_A_STEP / pace_of(&scales);
    mode->time_limit = MIN(LONGEST_PHASE / mode->slowest_frequency, MOST_STEPS * mode->step);

    bool can_close = scales.decay == 0 && mode->first_pull > 0 && isfinite(mode->step);
    for (int i = 0; i < n; i++) {
        const bool lost_in_rounding = fabs(point->start[i]) > LARGEST_ANGLE;
        if (lost_in_rounding) point_flag(point, STATUS_UNRESOLVED);
        can_close &= point->start[n + i] == 0 && !lost_in_rounding;
    }
    mode->stage = can_close ? MODE_OUTWARD : MODE_OPEN;
    mode->settled = !can_close;
}

static bool is_back_at_start(const ModeFinder *finder, int lane)
{
    const int n = finder->solver->system->size;
    const Mode *mode = &finder->modes[lane];
    const double frequency = TWO_PI / mode->time;
    double gap = 0;
    double amplitude = 0;
    for (int i = 0; i < n; i++) {
        gap = MAX(gap, fabs(*cell(finder->sample, i, lane) - mode->point->start[i]));
        gap = MAX(gap, fabs(*cell(finder->sample, n + i, lane)) / frequency);
        amplitude = MAX(amplitude, fabs(mode->point->start[i]));
    }
    return gap < CLOSING_GAP * amplitude;
}

/* The speed along the first pull turns negative at the far end, and comes back to zero after one period.
 * Newton's method lands on that moment by real steps, which keeps the full order where interpolation would not.
 * Returns the next step, or 0 at the end. */
static double next_step(const ModeFinder *finder, int lane)
{
    Mode *mode = &finder->modes[lane];
    const double speed = along_pull(finder, lane, VELOCITY);
    const double acceleration = along_pull(finder, lane, ACCELERATION);
    mode->top_speed = MAX(mode->top_speed, fabs(speed));
    mode->top_pull = MAX(mode->top_pull, fabs(acceleration));
    if (mode->stage == MODE_OUTWARD && speed < 0) mode->stage = MODE_HOMEWARD;
    if (mode->stage == MODE_HOMEWARD && speed >= 0) mode->stage = MODE_LANDING;
    if (mode->time > mode->time_limit) mode->stage = MODE_OPEN;
    if (mode->stage != MODE_LANDING) return mode->stage == MODE_OPEN ? 0 : mode->step;

    const double step = -speed / acceleration;
    mode->landing_steps++;
    if (fabs(step) < LANDED * mode->step)
        mode->stage = is_back_at_start(finder, lane) ? MODE_CLOSED : MODE_OPEN;
    else if (mode->landing_steps > MOST_LANDING_STEPS || !(fabs(step) < 2 * mode->step))
        mode->stage = MODE_OPEN;
    return mode->stage == MODE_LANDING ? step : 0;
}

static bool take_sample(void *context, Driver *driver)
{
    const ModeFinder *finder = context;
    driver->flow.equations->sample(&driver->flow.now, finder->sample);
    return true;
}

static void steer(void *context, Driver *driver, int lane)
{
    const ModeFinder *finder = context;
    const double step = next_step(finder, lane);
    finder->modes[lane].time += step;
    if (step == 0)
        driver_release(driver, lane);
    else if (step != *cell(driver->flow.step, 0, lane))
        driver_begin_leg(driver, lane, (Leg){.step = step, .steps = ENDLESS});
}

static void run_one_period(ModeFinder *finder, int count, bool is_first)
{
    Driver *driver = &finder->plain;
    driver_begin(driver, &split8, false, count);
    fixed_control_begin(&finder->control, driver, 1);
    for (int lane = 0; lane < count; lane++) {
        const Point *point = finder->modes[lane].point;
        flow_load(&driver->flow, lane, point->coefficient, point->start, 0);
    }
    take_sample(finder, driver);
    for (int lane = 0; lane < count; lane++) {
        if (is_first) begin_mode(finder, lane);
        if (!finder->modes[lane].settled) steer(finder, driver, lane);
    }
    driver_run(driver, &(LaneTask){.context = finder, .observe = take_sample, .at_step = steer});
}

/* Near the top the period grows as the logarithm of the energy that is lacking, so rounding in the energy is
 * magnified by the square of the pull's range.  Two tries can share that error by chance. */
static double rounding_in_period(const Mode *mode)
{
    const double steps = mode->time / mode->step;
    return ENERGY_ROUNDING * sqrt(steps) * (mode->top_pull / mode->first_pull) *
           (mode->top_speed / mode->first_pull);
}

static void review_period(Mode *mode, int tries)
{
    const double period = mode->stage == MODE_CLOSED ? mode->time : 0;
    const double tolerance = mode->point->tolerance > 0 ? mode->point->tolerance : USUAL_TOLERANCE;
    const double allowed = MAX(period ? tolerance : USUAL_TOLERANCE, PERIOD_ROUNDING * period);
    const double rounding = rounding_in_period(mode);
    mode->settled = tries > 1 && fabs(period - mode->earlier_period) / GAP_PER_ERROR + rounding <= allowed;
    if (mode->settled) return;
    if (tries == MOST_TRIES || (tries > 1 && !(rounding < allowed))) {
        point_flag(mode->point, STATUS_UNCONVERGED);
        mode->stage = MODE_OPEN;
        mode->settled = true;
        return;
    }
    mode->earlier_period = period;
    mode->step /= REFINEMENT;
    mode->time = 0;
    mode->landing_steps = 0;
    mode->stage = MODE_OUTWARD;
}

void find_mode_periods(ModeFinder *finder, Mode *modes, int count)
{
    finder->modes = modes;
    int unsettled = count;
    for (int tries = 1; unsettled && !cancelled(finder->solver); tries++) {
        run_one_period(finder, count, tries == 1);
        unsettled = 0;
        for (Mode *mode = modes; mode < modes + count; mode++) {
            if (!mode->settled) review_period(mode, tries);
            unsettled += !mode->settled;
        }
    }
}
