/* A solution counts only if it is stable, and if the motion is so near it that the linear picture holds. */
#include "attractors/confirm.h"
#include "attractors/multipliers.h"
#include "numerics/eigen.h"
#include "numerics/elimination.h"

/* Newton's first correction is the distance to the solution, and the second over the first is the nonlinearity
 * on the way.  For an orbit, both limits shrink with the root of the margin of stability. */
static const double NEAR_REST = 1e-3;
static const double NEAR_ORBIT = 0.1;
static const double NEARLY_LINEAR = 0.2;
static const double SITTING = 1e-5; /* a distance at which an unstable solution holds the motion */

static const double LEAST_MARGIN = 1e-7; /* of stability, to be told from that of an undamped system */
static const double NO_MOTION = 1e-9;    /* an extent at which a driven orbit is a rest */

/* Of the tolerance of an orbit's steps. */
static const double CLEAR_MARGIN = 1e4; /* of stability */
static const double TIGHTENING = 300;
enum { MOST_CHECKS = 4 };

static Finding decide(Approach *approach, Regime regime)
{
    approach->fate.status = STATUS_OK;
    approach->fate.regime = regime;
    return CONFIRMED;
}

Finding report_rest(const Space *space, Approach *approach)
{
    Fate *fate = &approach->fate;
    for (int i = 0; i < space->size; i++) {
        fate->list[FATE_TURNS][i] = 0;
        fate->list[FATE_RATE][i] = 0;
        fate->list[FATE_MEAN][i] = fate->x[item_of_coordinate(space, i)];
        fate->list[FATE_AMPLITUDE][i] = 0;
    }
    return decide(approach, REGIME_REST);
}

/* Returns the size of the step, or NaN.  The jacobian stays at the head of the closer's work matrix. */
static double step_towards_rest(Closer *closer, double *x, double *residual)
{
    const Space *space = &closer->probe.space;
    const int n = space->items;
    const LinearSystem newton = {
        .at = closer->work + (ptrdiff_t)n * n, .rows = n, .width = n + 1, .unknowns = n};
    double step[MAX_ITEMS];
    probe_rates(&closer->probe, x, 0, step, closer->work);
    *residual = size_of_change(space, x, step);
    for (int i = 0; i < n; i++) {
        copy_numbers(row_of(&newton, i), closer->work + (ptrdiff_t)i * n, n);
        row_of(&newton, i)[n] = step[i];
    }
    if (!eliminate(&newton)) return *residual == 0 ? 0 : NAN;
    solve_for_column(&newton, n, step);
    for (int i = 0; i < n; i++) x[i] -= step[i];
    return size_of_change(space, x, step);
}

Finding confirm_rest(Closer *closer, Approach *approach)
{
    enum { ITERATIONS = 4 };
    const double settled = 1e-10;
    const Space *space = &closer->probe.space;
    double x[MAX_ITEMS];
    double step[ITERATIONS] = {0};
    double residual = 0;
    copy_numbers(x, approach->fate.x, space->items);
    for (int i = 0; i < ITERATIONS && (i == 0 || step[i - 1] > settled); i++) {
        step[i] = step_towards_rest(closer, x, &residual);
        if (!(step[i] < NEAR_REST)) return NOT_CONFIRMED;
    }
    double real_part[MAX_ITEMS];
    double imaginary_part[MAX_ITEMS];
    if (step[ITERATIONS - 1] > settled ||
        !isfinite(dot_product(closer->work, closer->work, space->items * space->items)) ||
        !eigenvalues(space->items, closer->work, real_part, imaginary_part))
        return NOT_CONFIRMED;
    double exponent = -INFINITY;
    double margin = 1; /* the least damping ratio of any mode */
    double fastest = 1e-300;
    for (int i = 0; i < space->items; i++) {
        const double rate = hypot(real_part[i], imaginary_part[i]);
        exponent = MAX(exponent, real_part[i]);
        fastest = MAX(fastest, rate);
        margin = MIN(margin, -real_part[i] / MAX(rate, 1e-300));
    }
    if (margin < LEAST_MARGIN || exponent > -1e-13 * fastest)
        return step[0] < SITTING ? IS_BALANCED : NOT_CONFIRMED;
    if (step[1] > MAX(NEARLY_LINEAR * sqrt(margin) * step[0], settled)) return NOT_CONFIRMED;
    approach->fate.number[FATE_RESIDUAL] = residual;
    approach->fate.number[FATE_LYAPUNOV] = exponent;
    copy_numbers(approach->fate.x, x, space->items);
    return report_rest(space, approach);
}

/* An orbit on its way to being reported. */
typedef struct {
    Closer *closer;
    Cycle *cycle;
    double tolerance;
    Multipliers multipliers;
    double margin; /* of stability: 1 less the largest of them */
    Profile profile;
    double residual;
} Trial;

static bool solve(Trial *trial, Closure *closure)
{
    /* The multipliers are those before the last correction, and a long orbit's are the more sensitive to it. */
    const double length = MAX(1, trial->cycle->nodes / 16.0);
    const Goal goal = {.accuracy = MAX(100 * trial->closer->probe.tolerance / square(length), 1e-10),
                       .largest_correction = NEAR_ORBIT,
                       .most_iterations = 8};
    if (!close_cycle(trial->closer, trial->cycle, &goal, closure) ||
        !find_multipliers(trial->closer, trial->cycle, &trial->multipliers))
        return false;
    trial->margin = -expm1(trial->multipliers.log_largest);
    return true;
}

static bool solve_more_tightly(Trial *trial)
{
    Probe *probe = &trial->closer->probe;
    Closure closure;
    probe_set_tolerance(probe, probe->tolerance / TIGHTENING);
    return solve(trial, &closure);
}

/* A largest multiplier that is tiny, or all but 1, drowns in the error of the steps. */
static bool resolve_multipliers(Trial *trial)
{
    const bool is_clear = fabs(trial->margin) > CLEAR_MARGIN * trial->closer->probe.tolerance;
    return (is_clear && (trial->multipliers.is_resolved || isinf(trial->multipliers.log_largest))) ||
           solve_more_tightly(trial);
}

/* The orbit is run with steps half as long, which gives its profile.  The correction that this asks for
 * measures its error.  Rounding sets a floor, which is higher for a long orbit or a nearly neutral one. */
static bool check_accuracy(Trial *trial, const double *observable)
{
    Closer *closer = trial->closer;
    for (int attempt = 0; attempt < MOST_CHECKS && (attempt == 0 || solve_more_tightly(trial)); attempt++) {
        const double rounding = 3e-13 * trial->cycle->nodes / MAX(trial->margin, 1e-3);
        const Leg usual = closer->probe.leg;
        probe_halve_steps(&closer->probe);
        const bool has_run =
            cycle_profile(&closer->probe, trial->cycle, observable, &trial->profile, closer->ends);
        closer->probe.leg = usual;
        if (has_run && correct_again(closer, trial->cycle, &trial->residual) <= MAX(trial->tolerance, rounding))
            return trial->margin > 0;
    }
    return false;
}

static Finding report_orbit(const Space *space, Approach *approach, const Trial *trial)
{
    const Cycle *cycle = trial->cycle;
    const Multipliers *multipliers = &trial->multipliers;
    Fate *fate = &approach->fate;
    fate->number[FATE_PERIOD] = cycle->period;
    if (cycle->drive_cycles) fate->number[FATE_CYCLES] = cycle->drive_cycles;
    if (isfinite(multipliers->log_largest)) fate->number[FATE_FLOQUET] = exp(multipliers->log_largest);
    if (multipliers->is_resolved) fate->number[FATE_LYAPUNOV] = multipliers->log_largest / cycle->period;
    if (trial->profile.observable) fate->observable = trial->profile.of[0];
    for (int i = 0; i < space->size; i++) {
        fate->list[FATE_TURNS][i] = cycle->turns[item_of_coordinate(space, i)] + 0.0; /* never -0 */
        fate->list[FATE_RATE][i] = TWO_PI * fate->list[FATE_TURNS][i] / cycle->period;
        if (trial->profile.observable) continue;
        fate->list[FATE_MEAN][i] = trial->profile.of[i].mean;
        fate->list[FATE_AMPLITUDE][i] = amplitude_in(trial->profile.of[i]);
    }
    return decide(approach, REGIME_PERIODIC);
}

/* An angle of a thousand has lost three digits, which a tight tolerance needs.  So the orbit is moved back by
 * whole periods, and `taken` gets what that takes off each item. */
static void take_off_whole_periods(const Space *space, Cycle *cycle, double *taken)
{
    double periods = 0;
    for (int i = 0; i < space->items; i++)
        if (cycle->turns[i] != 0) periods = round(cycle->x[i] / (TWO_PI * cycle->turns[i]));
    for (int i = 0; i < space->items; i++) {
        taken[i] = TWO_PI * periods * cycle->turns[i];
        for (int k = 0; k < cycle->nodes; k++) node_of(space, cycle, k)[i] -= taken[i];
    }
}

Finding confirm_orbit(Closer *closer, const Theory *theory, Approach *approach, Cycle *cycle, int returns)
{
    Probe *probe = &closer->probe;
    const Space *space = &probe->space;
    Trial trial;
    trial.closer = closer;
    trial.cycle = cycle;
    trial.tolerance = orbit_tolerance(approach);
    aim_at_orbits(probe, approach);
    if (!turns_are_free(probe, cycle->x, cycle->turns)) return NOT_CONFIRMED;
    double taken[MAX_ITEMS];
    take_off_whole_periods(space, cycle, taken);
    const double noise = 10 * probe->tolerance;
    Closure closure;
    if (!solve(&trial, &closure) || !resolve_multipliers(&trial)) return NOT_CONFIRMED;
    const double distance = closure.correction[0];
    if (trial.margin < LEAST_MARGIN) return distance < SITTING ? IS_BALANCED : NOT_CONFIRMED;
    const double reach = sqrt(trial.margin);
    if (distance > NEAR_ORBIT * reach || closure.correction[1] > MAX(NEARLY_LINEAR * reach * distance, noise))
        return IS_NEAR;
    /* A negative multiplier makes the first near return a multiple of the period, and so can a missed passage.
     */
    if (cycle_reduce(probe, cycle, 2 * returns + 1) && !solve(&trial, &closure)) return NOT_CONFIRMED;
    if (!check_accuracy(&trial, theory->observable)) return NOT_CONFIRMED;

    const double extent = cycle_extent(probe, cycle);
    const bool is_rest = cycle->drive_cycles && extent < NO_MOTION;
    if ((!cycle->drive_cycles && extent < LEAST_EXTENT) || (is_rest && distance > NEAR_REST))
        return NOT_CONFIRMED;
    Fate *fate = &approach->fate;
    for (int i = 0; i < space->items; i++) fate->x[i] = cycle->x[i] + taken[i];
    fate->number[FATE_RESIDUAL] = trial.residual;
    if (!is_rest) return report_orbit(space, approach, &trial);
    fate->number[FATE_LYAPUNOV] = trial.multipliers.log_largest / cycle->period;
    return report_rest(space, approach);
}
