/* Pseudo-arclength continuation.  A step is short enough for the branch to be nearly straight, and for no test
 * of the multipliers to pass through 0 and back. */
#include "attractors/family.h"
#include "attractors/plane.h"

/* In arclength. */
static const double FIRST_STEP = 2e-3;
static const double LONGEST_STEP = 0.04;
static const double SHORTEST_JUDGED_STEP = 1e-5; /* no test shortens a step further */
static const double SHORTEST_STEP = 1e-8;

static const double SHARPEST_BEND = 0.15;   /* of the tangent in a step, in radians */
static const double TEST_CHANGE = 0.05;     /* allowed in a step, beyond half of the distance from 0 */
static const double SAME_EVENT = 1e-4;      /* in the value, over its span, and in the period */
static const double SEARCHING_STRAIN = 0.1; /* on the tests, in a step that they keep short */

static const double FLAT = 1e-8; /* a share of the tangent that is noise, as near a homoclinic orbit */
static const double NEARLY_FLAT = 1e-6;
static const double AT_ONE = 1e-2; /* the distance of a multiplier from 1, beside a zero that needs one there */
static const double VANISHING = 1e-3; /* the relative extent of an orbit beside the rest that it shrinks to */

static Probe *probe_of(Family *family) { return &family->surveyor.closer.probe; }

static bool stop_with(Family *family, Status status)
{
    family->status = worse_status(family->status, status);
    return false;
}

static bool meet_limit(Family *family, BranchLimit limit)
{
    family->has_met[limit] = true;
    return stop_with(family, STATUS_TRUNCATED);
}

static bool note_station(Family *family, Station *station)
{
    if (family->steps == family->max_steps) return meet_limit(family, LIMIT_STEPS);
    if (family->note && closer_adopt(&family->surveyor.closer, &station->cycle))
        family->note(family->context, family->branch, family->steps, station);
    family->steps++;
    return true;
}

static void add_event(Family *family, EventKind kind, const Cycle *cycle)
{
    if (family->event_count == family->max_events) {
        meet_limit(family, LIMIT_EVENTS);
        return;
    }
    Landmark *event = &family->events[family->event_count];
    *event = (Landmark){.kind = kind, .branch = family->branch, .generation = family->generation};
    family->event_count += cycle_copy(probe_of(family), &event->cycle, cycle);
}

static bool changes_sign(const Family *family, Test test)
{
    const double before = family->here.test[test];
    const double after = family->next.test[test];
    return (before > 0 && after <= 0) || (before < 0 && after >= 0);
}

static double bend_of_step(Family *family)
{
    const Station *here = &family->here;
    const Station *next = &family->next;
    const Constraint before = along(&family->surveyor, &here->cycle, &here->tangent);
    const double cosine = product_with(&probe_of(family)->space, &before, &next->tangent) /
                          length_of(&family->surveyor, &here->cycle, &next->tangent);
    return acos(MIN(cosine, 1));
}

/* How much of what a step may do to the tests this one has done; at most 1 if it is to be kept. */
static double strain_on_tests(const Family *family)
{
    const Station *here = &family->here;
    const Station *next = &family->next;
    const double rotation = family->surveyor.frequency * fabs(next->cycle.period - here->cycle.period);
    double strain = here->is_judged ? rotation / LONGEST_ROTATION : 0;
    for (Test test = TEST_ONE; test <= TEST_PAIR && here->is_judged && next->is_judged; test++) {
        const double clearance =
            changes_sign(family, test) ? 0 : MIN(fabs(here->test[test]), fabs(next->test[test]));
        strain = MAX(strain, fabs(next->test[test] - here->test[test]) / (TEST_CHANGE + clearance / 2));
    }
    return strain;
}

/* Finds the next station, and leaves in `length` that of the step to try after it. */
static bool take_step(Family *family, double *length)
{
    Probe *probe = probe_of(family);
    const Station *here = &family->here;
    const Constraint across = along(&family->surveyor, &here->cycle, &here->tangent);
    while (*length >= SHORTEST_STEP && !cancelled(probe->solver) &&
           cycle_copy(probe, &family->next.cycle, &here->cycle)) {
        cycle_move(&probe->space, &family->next.cycle, *length, &here->tangent);
        const bool is_solved = station_solve(&family->surveyor, &family->next, &across, 0.1);
        const double strain =
            is_solved ? MAX(bend_of_step(family) / SHARPEST_BEND, strain_on_tests(family)) : INFINITY;
        if (is_solved && (strain <= 1 || *length < SHORTEST_JUDGED_STEP)) {
            family->last_length = *length;
            family->is_searching = strain_on_tests(family) > SEARCHING_STRAIN;
            const double growth = family->next.iterations > 4 ? 0.7 : clamp(0.7 / strain, 0.7, 2);
            *length = clamp(*length * growth, 10 * SHORTEST_STEP, LONGEST_STEP);
            return true;
        }
        *length *= clamp(0.6 / strain, 0.25, 0.5);
    }
    return stop_with(family, STATUS_STALLED);
}

static bool is_first_orbit(Family *family, const Cycle *cycle)
{
    const Cycle *first = &family->first.cycle;
    double turns[MAX_ITEMS];
    return fabs(cycle->period / first->period - 1) < SAME_EVENT &&
           !isnan(time_to_reach(probe_of(family), first->x, cycle->x, 1.001 * first->period, turns));
}

/* The doubling at which a branch has come back to its parent need not be set out from again. */
static void mark_arrival(Family *family, const Cycle *cycle)
{
    for (Landmark *event = family->events; event < family->events + family->event_count; event++)
        event->is_followed |=
            event->kind == EVENT_PERIOD_DOUBLING &&
            fabs(event->cycle.value - cycle->value) < SAME_EVENT * family->surveyor.closer.variation.span &&
            fabs(2 * event->cycle.period / cycle->period - 1) < 10 * SAME_EVENT;
}

static bool is_flat(const Family *family)
{
    return MAX(fabs(family->here.test[TEST_TURNING]), fabs(family->next.test[TEST_TURNING])) <= FLAT;
}

/* A doubled branch is born with a multiplier at 1, its value at a turn, and no unevenness. */
static bool is_watched(const Family *family, Test test)
{
    const bool is_newborn = family->generation && family->steps_taken == 0;
    const bool is_judged = family->here.is_judged && family->next.is_judged;
    const bool vanishes = changes_sign(family, TEST_REST) ||
                          (family->generation && !is_newborn && changes_sign(family, TEST_PARENT));
    switch (test) {
    case TEST_TURNING: return !is_newborn && !vanishes && !is_flat(family);
    case TEST_ONE:
        return !is_newborn && !vanishes && is_judged &&
               (is_flat(family) || !changes_sign(family, TEST_TURNING));
    case TEST_MINUS_ONE: return is_judged;
    case TEST_PAIR: return is_judged && (family->here.has_torus_pair || family->next.has_torus_pair);
    case TEST_FIRST: return !family->generation && family->steps_taken > 0;
    case TEST_PARENT: return family->generation && !is_newborn;
    default: return true;
    }
}

/* The spread of its nodes, over that of the first orbit's. */
static double relative_extent(Family *family, const Cycle *cycle)
{
    const Space *space = &probe_of(family)->space;
    const Cycle *const both[] = {cycle, &family->first.cycle};
    double spread[2] = {0, 0};
    for (int which = 0; which < 2; which++)
        for (int i = 0; i < both[which]->nodes * space->items; i++)
            spread[which] = MAX(spread[which], fabs(both[which]->x[i] - both[which]->x[i % space->items]));
    return spread[0] / spread[1];
}

/* False if the zero is no event after all. */
static bool kind_of_zero(Family *family, Test test, EventKind *kind)
{
    static const EventKind kinds[TEST_COUNT] = {[TEST_TURNING] = EVENT_FOLD,
                                                [TEST_ONE] = EVENT_BRANCH_POINT,
                                                [TEST_MINUS_ONE] = EVENT_PERIOD_DOUBLING,
                                                [TEST_PAIR] = EVENT_TORUS,
                                                [TEST_TARGET] = EVENT_END,
                                                [TEST_FIRST] = EVENT_END,
                                                [TEST_MAX_PERIOD] = EVENT_MAX_PERIOD,
                                                [TEST_REST] = EVENT_END,
                                                [TEST_PARENT] = EVENT_END};
    Station *zero = &family->zero[test];
    *kind = kinds[test];
    /* A branch that turns back while its multiplier only touches 1 has met a more symmetric one. */
    if (test == TEST_TURNING && family->here.is_judged && family->next.is_judged &&
        !changes_sign(family, TEST_ONE))
        *kind = EVENT_BRANCH_POINT;
    if (test == TEST_ONE && is_flat(family)) *kind = EVENT_FOLD;
    if (test == TEST_TURNING || test == TEST_ONE) {
        const bool is_at_rest = !zero->cycle.drive_cycles && relative_extent(family, &zero->cycle) < VANISHING;
        /* Near a homoclinic orbit the multiplier passes too quickly for a station to be near 1. */
        const bool is_steep = changes_sign(family, TEST_ONE) && fabs(zero->test[TEST_TURNING]) < NEARLY_FLAT;
        const bool passes_one = !zero->is_judged || fabs(zero->test[TEST_ONE]) <= AT_ONE || is_steep;
        if (is_at_rest || !passes_one) return false;
    }
    if (test <= TEST_PAIR && fabs(zero->log_largest) < AT_ONE)
        zero->log_largest = 0; /* it was that of a neighbour */
    if (test == TEST_TARGET) zero->cycle.value = family->surveyor.target;
    if (test == TEST_PARENT) mark_arrival(family, &zero->cycle);
    if (test == TEST_FIRST)
        return closer_adopt(&family->surveyor.closer, &zero->cycle) && is_first_orbit(family, &zero->cycle);
    return test != TEST_PAIR || zero->has_torus_pair;
}

/* Reports the events of the last step in their order.  False if the branch has ended. */
static bool pass_events(Family *family)
{
    Surveyor *surveyor = &family->surveyor;
    const Constraint onwards = along(surveyor, &family->here.cycle, &family->here.tangent);
    double position[TEST_COUNT];
    for (Test test = 0; test < TEST_COUNT; test++) {
        position[test] = INFINITY;
        if (!changes_sign(family, test) || !is_watched(family, test)) continue;
        Station *zero = &family->zero[test];
        if (!locate_zero(surveyor, &family->bracket, &family->here, &family->next, test, zero) ||
            !cycle_difference(probe_of(family), &family->bracket.chord, &family->here.cycle, &zero->cycle))
            return stop_with(family, STATUS_STALLED);
        position[test] = product_with(&probe_of(family)->space, &onwards, &family->bracket.chord);
    }
    for (;;) {
        Test test = 0;
        for (Test other = 1; other < TEST_COUNT; other++)
            if (position[other] < position[test]) test = other;
        if (position[test] == INFINITY) return true;
        position[test] = INFINITY;
        EventKind kind = EVENT_END;
        if (!kind_of_zero(family, test, &kind)) continue;
        add_event(family, kind, &family->zero[test].cycle);
        if (!note_station(family, &family->zero[test]) || kind == EVENT_END || kind == EVENT_MAX_PERIOD)
            return false;
    }
}

/* The next station becomes the present one, with other nodes if its segments have grown too long or too short.
 */
static bool move_on(Family *family)
{
    Surveyor *surveyor = &family->surveyor;
    Probe *probe = probe_of(family);
    Station *next = &family->next;
    const int nodes = nodes_for_steps(&probe->space, (double)next->steps / 1.5);
    const Constraint across = along(surveyor, &next->cycle, &next->tangent);
    const bool is_remeshed = (nodes > 1.5 * next->cycle.nodes || 3 * nodes < next->cycle.nodes) &&
                             closer_adopt(&surveyor->closer, &next->cycle) &&
                             cycle_remesh(probe, &family->here.cycle, &next->cycle, nodes) &&
                             station_solve(surveyor, &family->here, &across, 0.1);
    return (is_remeshed || copy_station(probe, &family->here, next)) &&
           station_set_pattern(surveyor, &family->here);
}

static bool is_worth_listing(Family *family, Unlisted *unlisted, bool has_event)
{
    unlisted->length += family->last_length;
    unlisted->bend += bend_of_step(family);
    if (!has_event && family->is_searching && unlisted->length < LONGEST_STEP / 2 &&
        unlisted->bend < SHARPEST_BEND / 2 && ++unlisted->steps < MOST_UNLISTED)
        return false;
    *unlisted = (Unlisted){0};
    return true;
}

/* From family->here. */
static void follow_branch(Family *family)
{
    family->steps = 0;
    if (!station_set_pattern(&family->surveyor, &family->here) || !note_station(family, &family->here)) return;
    const double *test = family->here.test;
    if (test[TEST_TARGET] == 0 || test[TEST_MAX_PERIOD] >= 0) {
        add_event(family, test[TEST_TARGET] == 0 ? EVENT_END : EVENT_MAX_PERIOD, &family->here.cycle);
        return;
    }
    double length = FIRST_STEP;
    Unlisted unlisted = {0};
    for (family->steps_taken = 0; take_step(family, &length); family->steps_taken++) {
        const int listed = family->steps;
        if (!pass_events(family)) return;
        if (is_worth_listing(family, &unlisted, family->steps > listed) && !note_station(family, &family->next))
            return;
        if (!move_on(family)) return;
    }
    if (unlisted.steps) note_station(family, &family->here); /* where it has stalled */
}

static bool begin_doubled(Family *family, Landmark *doubling)
{
    Surveyor *surveyor = &family->surveyor;
    Closer *closer = &surveyor->closer;
    Station *here = &family->here;
    if (!closer_linearise(closer, &doubling->cycle) ||
        !find_doubling_direction(closer, &doubling->cycle, &here->tangent) ||
        !cycle_doubled(&closer->probe, &here->cycle, &doubling->cycle) ||
        !closer_linearise(closer, &here->cycle))
        return false;
    drop_slide(closer, &here->cycle, &here->tangent);
    cycle_scale(&closer->probe.space, &here->tangent, 1 / length_of(surveyor, &here->cycle, &here->tangent));
    return station_test(surveyor, here);
}

static void follow_doublings(Family *family)
{
    for (int i = 0; i < family->event_count && !cancelled(probe_of(family)->solver); i++) {
        Landmark *event = &family->events[i];
        if (event->kind != EVENT_PERIOD_DOUBLING || event->is_followed ||
            event->generation >= family->doublings)
            continue;
        event->is_followed = true;
        if (!event->cycle.drive_cycles && 2 * event->cycle.period >= family->surveyor.max_period) {
            family->has_met[LIMIT_PERIOD] = true;
        } else if (family->branch + 1 == family->max_branches) {
            meet_limit(family, LIMIT_BRANCHES);
        } else if (begin_doubled(family, event)) {
            family->branch++;
            family->generation = event->generation + 1;
            follow_branch(family);
        } else {
            stop_with(family, STATUS_STALLED);
        }
    }
}

void follow_family(Family *family, const Cycle *orbit)
{
    Surveyor *surveyor = &family->surveyor;
    Probe *probe = probe_of(family);
    const Constraint towards_target = {.value = (surveyor->target < orbit->value ? -1 : 1) /
                                                surveyor->closer.variation.span};
    surveyor->first_value = orbit->value;
    family->status = STATUS_OK;
    family->events = TAKE(probe->arena, Landmark, family->max_events);
    if (!family->events || !cycle_copy(probe, &family->here.cycle, orbit) ||
        !station_solve(surveyor, &family->here, &towards_target, 0.1) ||
        !copy_station(probe, &family->first, &family->here)) {
        family->status = STATUS_NO_ORBIT;
        return;
    }
    follow_branch(family);
    follow_doublings(family);
}
