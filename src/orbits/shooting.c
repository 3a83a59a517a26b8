/* Newton's method on the gaps between an orbit's segments. */
#include "orbits/shooting.h"
#include "base/basics.h"

static const double PROBE = 1e-7; /* the change of a parameter in a difference quotient */
/* The method has failed on a correction this large, or on one that has doubled and is not yet this small. */
static const double WILD_CORRECTION = 2;
static const double HARMLESS_CORRECTION = 5e-3;
/* Near a homoclinic orbit rounding can hold the corrections this many times above the accuracy. */
static const double NOISE_ALLOWED = 100;

/* The gaps between each segment's end and the next node become the first right-hand side. */
static double write_gaps(Shooter *shooter, const Orbit *orbit)
{
    double residual = 0;
    for (int j = 0; j < orbit->nodes; j++) {
        const bool last = j + 1 == orbit->nodes;
        Segment *segment = &shooter->segments[j];
        for (int i = 0; i < 4; i++) {
            const double next =
                orbit->node[last ? 0 : j + 1][i] + (last && i < 2 ? TWO_PI * orbit->tumbles : 0);
            segment->right[0][i] = next - shooter->ends[j][i];
            segment->right[1][i] = 0;
            residual = MAX(residual, fabs(segment->right[0][i]));
        }
    }
    return residual;
}

/* A difference quotient is enough: its error slows Newton's method slightly, and does not move the answer. */
static void write_parameter_sensitivity(Shooter *shooter, const Orbit *orbit, int column, int which, int steps)
{
    Orbit moved = *orbit;
    *orbit_number(&moved, which) += PROBE;
    run_segments(shooter, &shooter->plain, &moved, orbit->period / orbit->nodes, steps);
    for (int j = 0; j < orbit->nodes; j++)
        copy_numbers(shooter->segments[j].sensitivity[column], shooter->ends[j], 4);
}

static void finish_sensitivity(Shooter *shooter, const Orbit *orbit, int column, int which)
{
    for (int j = 0; j < orbit->nodes; j++) {
        double *sensitivity = shooter->segments[j].sensitivity[column];
        if (which == ORBIT_PERIOD) pair_rates(orbit->pair, shooter->ends[j], sensitivity);
        for (int i = 0; i < 4; i++)
            sensitivity[i] = which == ORBIT_PERIOD ? sensitivity[i] / orbit->nodes
                                                   : (sensitivity[i] - shooter->ends[j][i]) / PROBE;
    }
}

/* The first border forbids a slide along the orbit; the second, a move along `across`. */
static Borders write_borders(Shooter *shooter, const Orbit *orbit, const Aim *aim)
{
    Borders borders = {.count = aim->across ? 2 : 1, .right = {{0}, {0, 1}}};
    for (int j = 0; j < orbit->nodes; j++) {
        Segment *segment = &shooter->segments[j];
        pair_rates(orbit->pair, orbit->node[j], segment->border[0]);
        for (int i = 0; aim->across && i < 4; i++)
            segment->border[1][i] = aim->across->node[j][i] / orbit->nodes;
    }
    for (int p = 0; aim->across && p < 2; p++)
        borders.corner[1][p] = orbit_weight(aim->free[p]) * orbit_value(aim->across, aim->free[p]);
    return borders;
}

/* Adds one side's solution to an orbit, and returns its largest component.  That of the period is taken
 * for eight segments, so that a long orbit is judged like a short one. */
static double apply(const Shooter *shooter, const Borders *borders, const int *free, int side, Orbit *orbit)
{
    double size = 0;
    for (int p = 0; p < borders->count; p++) {
        *orbit_number(orbit, free[p]) += borders->solution[side][p];
        size = MAX(size, fabs(borders->solution[side][p]) / (free[p] == ORBIT_PERIOD ? orbit->nodes / 8.0 : 1));
    }
    for (int j = 0; j < orbit->nodes; j++)
        for (int i = 0; i < 4; i++) {
            orbit->node[j][i] += shooter->segments[j].solution[side][i];
            size = MAX(size, fabs(shooter->segments[j].solution[side][i]));
        }
    return size;
}

static bool take_direction(const Shooter *shooter, const Borders *borders, const int *free, const Orbit *orbit,
                           Orbit *direction)
{
    if (!orbit_copy(direction, shooter->arena, orbit)) return false;
    orbit_scale(direction, 0);
    apply(shooter, borders, free, 1, direction);
    orbit_scale(direction, 1 / sqrt(orbit_dot(direction, direction)));
    return true;
}

bool shoot(Shooter *shooter, Orbit *orbit, const Aim *aim, Convergence *convergence)
{
    *convergence = (Convergence){0};
    const int steps = segment_steps(shooter, orbit);
    const int free_count = aim->across ? 2 : 1;
    if (!steps || orbit->nodes < 2 || !shooter_reserve(shooter, orbit->nodes)) return false;
    double earlier = INFINITY;
    while (convergence->iterations++ < aim->most_iterations && !cancelled(shooter->solver)) {
        for (int p = 0; p < free_count; p++)
            if (aim->free[p] != ORBIT_PERIOD)
                write_parameter_sensitivity(shooter, orbit, p, aim->free[p], steps);
        run_segments(shooter, &shooter->with_tangents, orbit, orbit->period / orbit->nodes, steps);
        for (int p = 0; p < free_count; p++) finish_sensitivity(shooter, orbit, p, aim->free[p]);
        convergence->residual = write_gaps(shooter, orbit);
        Borders borders = write_borders(shooter, orbit, aim);
        if (!solve_cyclic(shooter->segments, orbit->nodes, &borders)) return false;
        const double size = apply(shooter, &borders, aim->free, 0, orbit);
        convergence->last = size;
        if (convergence->iterations == 1) convergence->first = size;
        if (convergence->iterations == 2) convergence->second = size;
        /* A tangent needs the Jacobians of an orbit that has been corrected at least once. */
        const bool has_levelled = size > earlier / 2 && size < NOISE_ALLOWED * aim->accuracy;
        if ((size < aim->accuracy || has_levelled) && (!aim->across || convergence->iterations > 1))
            return !aim->across || take_direction(shooter, &borders, aim->free, orbit, aim->tangent);
        if (size > WILD_CORRECTION || size > MAX(2 * earlier, HARMLESS_CORRECTION) || orbit->period <= 0)
            return false;
        earlier = size;
    }
    return false;
}

double shooter_check(Shooter *shooter, Orbit *orbit, Separation *separation, double *residual)
{
    const int steps = 2 * segment_steps(shooter, orbit);
    if (!steps) return NAN;
    *separation = run_segments_for_separation(shooter, orbit, steps);
    *residual = write_gaps(shooter, orbit);
    Borders borders = {.count = 1};
    if (!solve_cyclic(shooter->segments, orbit->nodes, &borders)) return NAN;
    return fabs(borders.solution[0][0]) + apply(shooter, &borders, (const int[]){ORBIT_PERIOD}, 0, orbit);
}

/* The system is all but singular, so its answer to almost any load lies along the null direction. */
bool shooter_null_direction(Shooter *shooter, const Orbit *orbit, Orbit *direction)
{
    const Aim aim = {.free = {ORBIT_PERIOD}};
    const int steps = segment_steps(shooter, orbit);
    if (!steps || !shooter_reserve(shooter, orbit->nodes)) return false;
    run_segments(shooter, &shooter->with_tangents, orbit, orbit->period / orbit->nodes, steps);
    finish_sensitivity(shooter, orbit, 0, ORBIT_PERIOD);
    write_gaps(shooter, orbit);
    const int half = orbit->nodes / 2;
    for (int j = 0; j < orbit->nodes; j++)
        for (int i = 0; i < 4; i++)
            shooter->segments[j].right[1][i] = (j < half ? 1 : -1) * sin(1 + i * i + 0.7 * (j % half));
    Borders borders = write_borders(shooter, orbit, &aim);
    if (!solve_cyclic(shooter->segments, orbit->nodes, &borders)) return false;
    /* The direction is opposite in the two halves.  Near a fold, rounding adds that of the parent branch. */
    borders.solution[1][0] = 0;
    for (int j = 0; j < half; j++)
        for (int i = 0; i < 4; i++) {
            shooter->segments[j].solution[1][i] -= shooter->segments[half + j].solution[1][i];
            shooter->segments[half + j].solution[1][i] = -shooter->segments[j].solution[1][i];
        }
    return take_direction(shooter, &borders, aim.free, orbit, direction);
}
