/* Room for fates, and telling two of them apart. */
#include "attractors/fate.h"
#include "attractors/plane.h"

static const double SAME_REST = 1e-6;
static const double SAME_PERIOD = 1e-5; /* relative */
static const double SAME_RATE = 1e-4;   /* on a torus */
static const double SAME_CENTRE = 0.1;  /* of the sum of the two spreads */
static const double SAME_SPREAD = 0.1;  /* likewise */

/* Most motions are decided within this part of max_time, or this time, and so never pay for a tangent. */
static const double PART_WITHOUT_TANGENT = 5;
static const double TIME_WITHOUT_TANGENT = 1500;

Approach *take_approaches(const System *system, Arena *arena, int count)
{
    const ptrdiff_t size = system->size;
    const ptrdiff_t state = 2 * size;
    const ptrdiff_t each = FATE_LISTS * size + 6 * state;
    Approach *approaches = TAKE(arena, Approach, count);
    double *numbers = TAKE(arena, double, each *count);
    for (int i = 0; approaches && numbers && i < count; i++, numbers += each) {
        Fate *fate = &approaches[i].fate;
        approaches[i].start = numbers;
        fate->x = numbers + state;
        fate->centre = fate->x + state;
        fate->spread = fate->centre + 2 * state;
        for (int list = 0; list < FATE_LISTS; list++) fate->list[list] = fate->spread + 2 * state + list * size;
    }
    return approaches;
}

void approach_begin(Approach *approach, const Space *space, const Point *point, const double *state)
{
    Fate *fate = &approach->fate;
    copy_numbers(approach->start, state, 2 * space->size);
    fate->observable = (Excursion){.least = NAN, .mean = NAN, .most = NAN};
    approach->point = point;
    approach->time = 0;
    approach->steps = 0;
    fate->status = STATUS_PENDING;
    fate->regime = REGIME_UNDECIDED;
    for (int i = 0; i < FATE_NUMBERS; i++) fate->number[i] = NAN;
    for (int list = 0; list < FATE_LISTS; list++)
        for (int i = 0; i < space->size; i++) fate->list[list][i] = NAN;
    items_of_state(space, state, fate->x);
}

double window_opens_at(const Approach *approach)
{
    return MIN(approach->max_time / PART_WITHOUT_TANGENT, TIME_WITHOUT_TANGENT);
}

/* A given step may be far shorter than the motion needs. */
double usual_step(const Approach *approach)
{
    const double taken = approach->time / approach->steps;
    return approach->stepping.stride ? MAX(taken, 1 / pace_of(&approach->stepping.scales)) : taken;
}

double orbit_tolerance(const Approach *approach)
{
    const double loosest = 1e-6;
    const double with_a_given_step = 1e-8;
    return approach->point->tolerance > 0 ? MIN(approach->point->tolerance, loosest) : with_a_given_step;
}

void aim_at_orbits(Probe *probe, const Approach *approach)
{
    const double margin = 100; /* from the error of a step to that of the orbit */
    probe_aim(probe, approach->point, approach->stepping.for_orbits, &approach->stepping.scales,
              orbit_tolerance(approach) / margin);
}

static bool is_same_rest(Probe *probe, const Fate *a, const Fate *b)
{
    const Space *space = &probe->space;
    if (distance_between(space, a->x, b->x, SAME_REST) > SAME_REST) return false;
    double turns[MAX_ITEMS];
    for (int i = 0; i < space->items; i++) turns[i] = turns_between(space, a->x, b->x, i);
    return turns_are_free(probe, b->x, turns);
}

/* As sets of points, so that the phases of an orbit are one and its mirror image is another. */
static bool is_same_orbit(Probe *probe, const Fate *a, const Fate *b)
{
    const double period = a->number[FATE_PERIOD];
    if (fabs(b->number[FATE_PERIOD] - period) > SAME_PERIOD * period) return false;
    for (int i = 0; i < probe->space.size; i++)
        if (a->list[FATE_TURNS][i] != b->list[FATE_TURNS][i]) return false;
    double turns[MAX_ITEMS];
    return !isnan(time_to_reach(probe, a->x, b->x, 1.001 * period, turns));
}

static bool has_same_statistics(const Space *space, const Fate *a, const Fate *b)
{
    for (int i = 0; a->regime == REGIME_QUASIPERIODIC && i < space->size; i++)
        if (fabs(a->list[FATE_RATE][i] - b->list[FATE_RATE][i]) > SAME_RATE * (1 + fabs(a->list[FATE_RATE][i])))
            return false;
    for (int i = 0; i < 2 * space->items; i++) {
        const double spread = a->spread[i] + b->spread[i] + SAME_REST;
        if (fabs(a->centre[i] - b->centre[i]) > SAME_CENTRE * spread ||
            fabs(a->spread[i] - b->spread[i]) > SAME_SPREAD * spread)
            return false;
    }
    return true;
}

bool is_same_attractor(Probe *probe, const Fate *a, const Fate *b)
{
    if (a->regime != b->regime) return false;
    if (a->regime == REGIME_REST) return is_same_rest(probe, a, b);
    return a->regime == REGIME_PERIODIC ? is_same_orbit(probe, a, b) : has_same_statistics(&probe->space, a, b);
}
