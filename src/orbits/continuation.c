/* Predicts along the tangent, corrects across it, and locates points between two steps. */
#include "orbits/continuation.h"
#include "base/basics.h"

/* Lengths along the family, as orbit_dot() measures them. */
static const double FIRST_STEP = 0.02;
static const double LONGEST_STEP = 0.3;
static const double SHORTEST_STEP = 1e-7;
static const double NEAR_PARENT = 4e-3;      /* nearer, the two families cannot be told apart well */
static const double LEAST_ALIGNMENT = 0.985; /* of one tangent with the next: ten degrees */

/* Newton's method stops after a correction this small, and so leaves an error of about its square. */
static const double FIRST_ACCURACY = 1e-8;
static const double EVENT_ACCURACY = 1e-7;
static const double STEP_ACCURACY = 1e-6;

bool station_copy(Station *to, Arena *arena, const Station *from)
{
    to->floquet = from->floquet;
    to->distance = from->distance;
    return orbit_copy(&to->orbit, arena, &from->orbit) && orbit_copy(&to->tangent, arena, &from->tangent);
}

static bool correct(Continuation *continuation, const Orbit *across, double accuracy, Station *station,
                    Convergence *convergence)
{
    const Aim aim = {.free = {continuation->free[0], continuation->free[1]},
                     .across = across,
                     .tangent = &station->tangent,
                     .accuracy = accuracy,
                     .most_iterations = 7};
    if (!shoot(continuation->shooter, &station->orbit, &aim, convergence)) return false;
    station->floquet = floquet_of(continuation->shooter, &station->orbit);
    return true;
}

static bool remember_start(Continuation *continuation, double step_length)
{
    const Orbit *tangent = &continuation->here.tangent;
    double share[2];
    for (int p = 0; p < 2; p++)
        share[p] = orbit_weight(continuation->free[p]) * square(orbit_value(tangent, continuation->free[p]));
    continuation->closing_number = continuation->free[share[1] > share[0]];
    continuation->closing_direction = orbit_value(tangent, continuation->closing_number);
    continuation->step_length = step_length;
    continuation->steps = 0;
    continuation->here.distance = 0;
    return orbit_copy(&continuation->start, continuation->shooter->arena, &continuation->here.orbit);
}

/* Near a homoclinic orbit free[0] hardly changes, so the second number may have to lead the first solve. */
bool continuation_begin(Continuation *continuation, const Orbit *orbit, double direction)
{
    Arena *arena = continuation->shooter->arena;
    Orbit *across = &continuation->ahead.tangent;
    Orbit *tangent = &continuation->here.tangent;
    for (int p = 0; p < 2; p++) {
        Convergence convergence;
        if (!orbit_copy(&continuation->here.orbit, arena, orbit) || !orbit_copy(across, arena, orbit))
            return false;
        orbit_scale(across, 0);
        *orbit_number(across, continuation->free[p]) = 1;
        if (!correct(continuation, across, FIRST_ACCURACY, &continuation->here, &convergence)) continue;
        if (direction * orbit_value(tangent, continuation->free[0]) < 0) orbit_scale(tangent, -1);
        if (p == 0)
            *orbit_number(&continuation->here.orbit, continuation->free[0]) =
                orbit_value(orbit, continuation->free[0]);
        return remember_start(continuation, FIRST_STEP);
    }
    return false;
}

/* Where the families cross, Newton's method is singular.  So near a homoclinic orbit the first step must be
 * long enough for it to converge through the rounding. */
static double clear_distance(Continuation *continuation)
{
    Station *ahead = &continuation->ahead;
    for (int doublings = 0; ldexp(NEAR_PARENT / 2, doublings) < LONGEST_STEP; doublings++) {
        const double distance = ldexp(NEAR_PARENT / 2, doublings);
        Convergence convergence;
        if (!orbit_copy(&ahead->orbit, continuation->shooter->arena, &continuation->here.orbit)) break;
        orbit_add(&ahead->orbit, distance, &continuation->here.tangent);
        if (correct(continuation, &continuation->here.tangent, EVENT_ACCURACY, ahead, &convergence) &&
            convergence.last < STEP_ACCURACY)
            return distance;
    }
    return NEAR_PARENT / 2;
}

bool continuation_branch_off(Continuation *continuation, const Orbit *orbit, const Orbit *tangent)
{
    Arena *arena = continuation->shooter->arena;
    return orbit_copy(&continuation->here.orbit, arena, orbit) &&
           orbit_copy(&continuation->here.tangent, arena, tangent) &&
           remember_start(continuation, clear_distance(continuation));
}

bool continuation_shorten(Continuation *continuation, double factor)
{
    continuation->step_length = MAX(factor * continuation->ahead.distance, SHORTEST_STEP);
    return continuation->ahead.distance > 1.5 * SHORTEST_STEP;
}

bool continuation_look_ahead(Continuation *continuation)
{
    Station *ahead = &continuation->ahead;
    do {
        Convergence convergence;
        if (!orbit_copy(&ahead->orbit, continuation->shooter->arena, &continuation->here.orbit)) return false;
        ahead->distance = continuation->step_length;
        orbit_add(&ahead->orbit, ahead->distance, &continuation->here.tangent);
        if (!correct(continuation, &continuation->here.tangent, STEP_ACCURACY, ahead, &convergence)) continue;
        const double alignment = orbit_dot(&ahead->tangent, &continuation->here.tangent);
        if (alignment < LEAST_ALIGNMENT || convergence.first > ahead->distance) continue;
        const double room = sqrt(0.5 * (1 - LEAST_ALIGNMENT) / MAX(1 - alignment, 1e-9));
        continuation->step_length =
            MIN(ahead->distance * MIN(room, convergence.iterations > 4 ? 0.8 : 2), LONGEST_STEP);
        return true;
    } while (!cancelled(continuation->shooter->solver) && continuation_shorten(continuation, 0.5));
    return false;
}

static bool refine_mesh(Continuation *continuation)
{
    Station *here = &continuation->here;
    Orbit *across = &continuation->ahead.tangent;
    Convergence convergence;
    if (!shooter_refine(continuation->shooter, &here->orbit) ||
        !orbit_copy(across, continuation->shooter->arena, &here->tangent) ||
        !orbit_resize(across, continuation->shooter->arena, here->orbit.nodes))
        return false;
    for (int j = 0; j < across->nodes; j++) copy_numbers(across->node[j], here->tangent.node[j / 2], 4);
    return correct(continuation, across, EVENT_ACCURACY, here, &convergence);
}

bool continuation_accept(Continuation *continuation)
{
    const Station left = continuation->here;
    continuation->here = continuation->ahead;
    continuation->ahead = left;
    continuation->here.distance = 0;
    continuation->steps++;
    return continuation->here.orbit.period <= LONGEST_SEGMENT * continuation->here.orbit.nodes ||
           refine_mesh(continuation);
}

bool continuation_interpolate(Continuation *continuation, double distance, Station *station)
{
    const double weight = square(distance / continuation->ahead.distance);
    if (!orbit_copy(&station->orbit, continuation->shooter->arena, &continuation->here.orbit)) return false;
    orbit_add(&station->orbit, -weight, &continuation->here.orbit);
    orbit_add(&station->orbit, weight, &continuation->ahead.orbit);
    orbit_add(&station->orbit, distance - weight * continuation->ahead.distance, &continuation->here.tangent);
    station->distance = distance;
    return true;
}

static bool solve_between(Continuation *continuation, double distance, Station *station)
{
    Convergence convergence;
    return continuation_interpolate(continuation, distance, station) &&
           correct(continuation, &continuation->here.tangent, EVENT_ACCURACY, station, &convergence);
}

/* The secant method, kept inside its bracket.  Next to a branch point Newton's method may fail; the last
 * orbit that it found then stands, if the bracket has closed in on it. */
bool continuation_locate(Continuation *continuation, TestFunction *function, const void *context,
                         Station *found)
{
    double low = 0;
    double high = continuation->ahead.distance;
    double older = low;
    double newer = high;
    const double at_low = function(&continuation->here, context);
    double at_older = at_low;
    double at_newer = function(&continuation->ahead, context);
    for (int iteration = 0; iteration < 50; iteration++) {
        double next = newer - at_newer * (newer - older) / (at_newer - at_older);
        if (!(next >= low && next <= high) || iteration % 8 == 7) next = (low + high) / 2;
        if (iteration && fabs(next - newer) < 1e-10) return true;
        if (!solve_between(continuation, next, found))
            return iteration && fabs(next - newer) < 1e-4 && solve_between(continuation, newer, found);
        older = newer;
        at_older = at_newer;
        newer = next;
        at_newer = function(found, context);
        if ((at_newer < 0) == (at_low < 0))
            low = next;
        else
            high = next;
    }
    return high - low < 1e-6;
}

typedef struct {
    int which;
    double target;
} Goal;

static double short_of(const Station *station, const void *context)
{
    const Goal *goal = context;
    return orbit_value(&station->orbit, goal->which) - goal->target;
}

bool continuation_crosses(const Continuation *continuation, int which, double target)
{
    const Goal goal = {.which = which, .target = target};
    const double before = short_of(&continuation->here, &goal);
    return before != 0 && before * short_of(&continuation->ahead, &goal) <= 0;
}

static bool find_landing(Continuation *continuation, int which, double target)
{
    if (!continuation_locate(continuation, short_of, &(Goal){.which = which, .target = target},
                             &continuation->landing))
        return false;
    *orbit_number(&continuation->landing.orbit, which) = target; /* it was within 1e-9 */
    return true;
}

bool continuation_land(Continuation *continuation, int which, double target)
{
    return find_landing(continuation, which, target) &&
           station_copy(&continuation->ahead, continuation->shooter->arena, &continuation->landing);
}

/* An orbit's nodes slide along it on the way, so only numbers that do not depend on its phase are compared. */
bool continuation_closes(Continuation *continuation)
{
    const int lead = continuation->closing_number;
    const int other = continuation->free[continuation->free[0] == lead];
    const double target = orbit_value(&continuation->start, lead);
    const double wanted = orbit_value(&continuation->start, other);
    if (continuation->steps < 3 || !continuation_crosses(continuation, lead, target) ||
        (orbit_value(&continuation->ahead.orbit, lead) - orbit_value(&continuation->here.orbit, lead)) *
                continuation->closing_direction <=
            0 ||
        orbit_weight(other) * square(orbit_value(&continuation->here.orbit, other) - wanted) >
            square(2 * continuation->ahead.distance) ||
        !find_landing(continuation, lead, target))
        return false;
    const Orbit *landed = &continuation->landing.orbit;
    return fabs(orbit_value(landed, other) - wanted) < 1e-7 * (1 + fabs(wanted)) &&
           fabs(orbit_mean_separation(landed) - orbit_mean_separation(&continuation->start)) < 0.05 &&
           station_copy(&continuation->ahead, continuation->shooter->arena, &continuation->landing);
}

/* The two halves of a doubled orbit differ; this is the mean product of those differences for two orbits. */
static double unevenness_product(const Orbit *a, const Orbit *b)
{
    double sum = 0;
    for (int j = 0; j < a->nodes / 2; j++)
        for (int i = 0; i < 4; i++) sum += orbit_unevenness(a, 2, j, i) * orbit_unevenness(b, 2, j, i);
    return sum / (2 * a->nodes);
}

bool continuation_passes_parent(const Continuation *continuation)
{
    const Orbit *here = &continuation->here.orbit;
    return continuation->steps && here->tumbles % 2 == 0 &&
           unevenness_product(here, &continuation->ahead.orbit) < 0.1 * unevenness_product(here, here);
}

bool continuation_is_at_parent(const Continuation *continuation)
{
    return unevenness_product(&continuation->here.orbit, &continuation->here.orbit) < square(NEAR_PARENT);
}
