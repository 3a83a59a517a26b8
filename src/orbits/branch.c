/* Steps along a branch, and records its bifurcations and its end. */
#include "orbits/branch.h"
#include "base/basics.h"

/* An orbit is listed at least this often: in arclength and in radians of the tangent. */
static const double LISTED_DISTANCE = 0.1;
static const double LISTED_BEND = 0.1;
enum { STEPS_TO_RECOVER = 16 };

/* A multiplier passes +1 or -1 where one of these vanishes. */
enum { AT_PLUS_ONE, AT_MINUS_ONE, TESTS };

static double test_value(const Station *station, const void *which)
{
    const double edge = 1 + station->floquet.contraction;
    return *(const int *)which == AT_PLUS_ONE ? station->floquet.sum - edge : station->floquet.sum + edge;
}

/* The multipliers of an orbit run twice at its period doubling. */
static Floquet at_doubling(const Orbit *doubled)
{
    const double contraction = exp(-doubled->pair.damping * doubled->period);
    return (Floquet){.contraction = contraction, .sum = 1 + contraction, .product = contraction};
}

typedef struct {
    const BranchRequest *request;
    Shooter *shooter;
    Continuation continuation;
    Branches found;
    int branch, generation, noted;
    double earlier_slope[TESTS], earlier_distance; /* of the step before */
    int searching; /* steps to go until those that were shortened to look for events have regained their length
                    */
    Unlisted unlisted;
    Station located[TESTS];
    Orbit doubled, direction;
} Follower;

static void flag(Follower *follower, Status status)
{
    follower->found.status = worse_status(follower->found.status, status);
}

static void truncate_at(Follower *follower, BranchLimit limit)
{
    flag(follower, STATUS_TRUNCATED);
    follower->found.has_met[limit] = true;
}

static void note(Follower *follower, const Orbit *orbit, Floquet floquet)
{
    const BranchRequest *request = follower->request;
    if (follower->noted >= request->max_steps)
        truncate_at(follower, LIMIT_STEPS);
    else if (request->note)
        request->note(request->context, follower->branch, follower->noted, orbit, floquet);
    follower->noted++;
}

static void add_event(Follower *follower, EventKind kind, const Orbit *orbit)
{
    Branches *found = &follower->found;
    if (found->event_count == follower->request->max_events) {
        truncate_at(follower, LIMIT_EVENTS);
        return;
    }
    Event *event = &found->events[found->event_count];
    *event = (Event){.kind = kind, .branch = follower->branch, .generation = follower->generation};
    found->event_count += orbit_copy(&event->orbit, follower->shooter->arena, orbit);
}

static double slope_over_step(const Continuation *continuation, int test)
{
    return (test_value(&continuation->ahead, &test) - test_value(&continuation->here, &test)) /
           continuation->ahead.distance;
}

/* The multipliers of the two pendulums' swing against each other go round the circle with this. */
static double spring_phase(const Orbit *orbit) { return orbit->period * sqrt(1 + 2 * orbit->pair.k); }

/* Whether a test function bends or swings enough to have passed zero and come back within the step. */
static bool may_hide_events(const Follower *follower)
{
    const Continuation *continuation = &follower->continuation;
    const double distance = continuation->ahead.distance;
    const double rotation = spring_phase(&continuation->ahead.orbit) - spring_phase(&continuation->here.orbit);
    if (fabs(rotation) > LONGEST_ROTATION && !isnan(continuation->here.floquet.sum)) return true;
    for (int test = 0; follower->earlier_distance > 0 && distance > 1e-5 && test < TESTS; test++) {
        const double before = test_value(&continuation->here, &test);
        const double after = test_value(&continuation->ahead, &test);
        const double bend = 2 * fabs(slope_over_step(continuation, test) - follower->earlier_slope[test]) /
                            (distance + follower->earlier_distance);
        const double sag = bend * square(distance) / 8;
        const bool monotonic = fabs(after - before) > 10 * sag;
        const bool clear = before * after > 0 && MIN(fabs(before), fabs(after)) > 6 * sag;
        if (isfinite(sag) && !monotonic && !clear) return true;
    }
    return false;
}

/* Ends a doubled branch at the doubling that it has come back to, if that is among those found. */
static void end_at_parent(Follower *follower)
{
    const Orbit *last = &follower->continuation.here.orbit;
    const int vary = follower->request->vary;
    Event *parent = NULL;
    double least = 1e-3;
    for (int i = 0; i < follower->found.event_count; i++) {
        Event *event = &follower->found.events[i];
        const double distance = fabs(orbit_value(&event->orbit, vary) - orbit_value(last, vary)) +
                                fabs(2 * event->orbit.period / last->period - 1);
        if (event->kind == EVENT_PERIOD_DOUBLING && 2 * event->orbit.tumbles == last->tumbles &&
            distance < least) {
            least = distance;
            parent = event;
        }
    }
    if (parent && orbit_double(&follower->doubled, follower->shooter->arena, &parent->orbit)) {
        parent->followed = true;
        last = &follower->doubled;
        note(follower, last, at_doubling(last));
    }
    add_event(follower, EVENT_END, last);
}

static bool beyond_limits(const Follower *follower, const Orbit *orbit)
{
    const BranchRequest *request = follower->request;
    const double before = orbit_value(&follower->continuation.here.orbit, request->vary) - request->to;
    return orbit->period > request->max_period ||
           before * (orbit_value(orbit, request->vary) - request->to) < 0;
}

/* A doubled branch that is born near a fold doubles again at once, too near its parent for Newton's method.
 * There the multiplier goes as the square of the distance. */
static bool locate_beside_parent(Follower *follower, int test)
{
    const double nearest_solved = 1e-3;
    Continuation *continuation = &follower->continuation;
    const double before = test_value(&continuation->here, &test);
    const double distance =
        continuation->ahead.distance * sqrt(before / (before - test_value(&continuation->ahead, &test)));
    Station *found = &follower->located[test];
    if (distance > nearest_solved || !continuation_interpolate(continuation, distance, found)) return false;
    found->floquet = at_doubling(&found->orbit);
    return true;
}

static bool locate(Follower *follower, int test)
{
    Continuation *continuation = &follower->continuation;
    const bool leaves_parent = follower->generation && continuation->steps == 0;
    return (leaves_parent && locate_beside_parent(follower, test)) ||
           continuation_locate(continuation, test_value, &test, &follower->located[test]);
}

/* Locates the step's bifurcations and records them in order.  False asks for a shorter step. */
static bool record_bifurcations(Follower *follower)
{
    Continuation *continuation = &follower->continuation;
    bool met[TESTS] = {0};
    for (int test = 0; test < TESTS; test++) {
        const bool leaving_parent = follower->generation && continuation->steps == 0 && test == AT_PLUS_ONE;
        met[test] = !leaving_parent &&
                    test_value(&continuation->here, &test) * test_value(&continuation->ahead, &test) < 0;
        if (met[test] && (!locate(follower, test) || beyond_limits(follower, &follower->located[test].orbit)))
            return false;
    }
    const int first = met[AT_PLUS_ONE] && met[AT_MINUS_ONE] &&
                      fabs(test_value(&continuation->here, &(int){AT_MINUS_ONE})) <
                          fabs(test_value(&continuation->here, &(int){AT_PLUS_ONE}));
    for (int i = 0; i < TESTS; i++) {
        const int test = first ^ i;
        const int vary = follower->request->vary;
        if (!met[test]) continue;
        Station *station = &follower->located[test];
        const double before = orbit_value(&continuation->here.tangent, vary);
        const double after = orbit_value(&continuation->ahead.tangent, vary);
        const bool turns = before * after <= 0 || MIN(fabs(before), fabs(after)) < 1e-7;
        add_event(follower,
                  test == AT_MINUS_ONE ? EVENT_PERIOD_DOUBLING
                  : turns              ? EVENT_FOLD
                                       : EVENT_BRANCH_POINT,
                  &station->orbit);
        station->floquet.sum = (test == AT_MINUS_ONE ? -1 : 1) * (1 + station->floquet.contraction);
        note(follower, &station->orbit, station->floquet);
    }
    return true;
}

static bool is_worth_listing(Follower *follower, bool has_event)
{
    const Continuation *continuation = &follower->continuation;
    follower->unlisted.length += continuation->ahead.distance;
    follower->unlisted.bend +=
        acos(MIN(orbit_dot(&continuation->here.tangent, &continuation->ahead.tangent), 1));
    const bool is_searching = follower->searching-- > 0;
    if (is_searching && !has_event && follower->unlisted.length < LISTED_DISTANCE &&
        follower->unlisted.bend < LISTED_BEND && ++follower->unlisted.steps < MOST_UNLISTED)
        return false;
    follower->unlisted = (Unlisted){0};
    return true;
}

typedef enum { STEP_TAKEN, STEP_TOO_LONG, BRANCH_ENDED } Progress;

static Progress try_step(Follower *follower)
{
    const BranchRequest *request = follower->request;
    Continuation *continuation = &follower->continuation;
    if (continuation_passes_parent(continuation)) {
        if (!continuation_is_at_parent(continuation)) return STEP_TOO_LONG;
        end_at_parent(follower);
        return BRANCH_ENDED;
    }
    if (!(continuation->ahead.orbit.pair.k > 0)) return STEP_TOO_LONG;
    if (may_hide_events(follower)) {
        follower->searching = STEPS_TO_RECOVER;
        return STEP_TOO_LONG;
    }
    int ending = -1;
    if (continuation_crosses(continuation, ORBIT_PERIOD, request->max_period)) {
        if (!continuation_land(continuation, ORBIT_PERIOD, request->max_period)) return STEP_TOO_LONG;
        ending = EVENT_MAX_PERIOD;
    }
    if (continuation_crosses(continuation, request->vary, request->to)) {
        if (!continuation_land(continuation, request->vary, request->to)) return STEP_TOO_LONG;
        ending = EVENT_END;
    }
    if (!follower->generation && continuation_closes(continuation)) ending = EVENT_END;
    const int listed = follower->noted;
    if (!record_bifurcations(follower)) return STEP_TOO_LONG;
    if (is_worth_listing(follower, ending >= 0 || follower->noted > listed))
        note(follower, &continuation->ahead.orbit, continuation->ahead.floquet);
    if (ending < 0) return STEP_TAKEN;
    add_event(follower, ending, &continuation->ahead.orbit);
    return BRANCH_ENDED;
}

static void follow_one(Follower *follower)
{
    Continuation *continuation = &follower->continuation;
    follower->noted = 0;
    follower->earlier_distance = 0;
    follower->searching = 0;
    follower->unlisted = (Unlisted){0};
    note(follower, &continuation->here.orbit, continuation->here.floquet);
    bool moving = true;
    while (moving && follower->noted < follower->request->max_steps) {
        if (!continuation_look_ahead(continuation)) break;
        const Progress progress = try_step(follower);
        if (progress == BRANCH_ENDED) return;
        if (progress == STEP_TOO_LONG) {
            moving = continuation_shorten(continuation, 0.5);
            continue;
        }
        for (int test = 0; test < TESTS; test++)
            follower->earlier_slope[test] = slope_over_step(continuation, test);
        follower->earlier_distance = continuation->ahead.distance;
        moving = continuation_accept(continuation);
    }
    if (follower->unlisted.steps) note(follower, &continuation->here.orbit, continuation->here.floquet);
    if (follower->noted < follower->request->max_steps)
        flag(follower, STATUS_STALLED);
    else
        truncate_at(follower, LIMIT_STEPS);
    add_event(follower, EVENT_END, &continuation->here.orbit);
}

static bool leave_doubling(Follower *follower, const Event *event)
{
    Orbit *direction = &follower->direction;
    if (!orbit_double(&follower->doubled, follower->shooter->arena, &event->orbit) ||
        !shooter_null_direction(follower->shooter, &follower->doubled, direction) ||
        !continuation_branch_off(&follower->continuation, &follower->doubled, direction))
        return false;
    follower->continuation.here.floquet = at_doubling(&follower->doubled);
    return true;
}

static void follow_doubled(Follower *follower)
{
    const BranchRequest *request = follower->request;
    for (int i = 0; i < follower->found.event_count && !cancelled(follower->shooter->solver); i++) {
        Event *event = &follower->found.events[i];
        if (event->kind != EVENT_PERIOD_DOUBLING || event->followed || event->generation >= request->doublings)
            continue;
        if (2 * event->orbit.period >= request->max_period) {
            follower->found.has_met[LIMIT_PERIOD] = true;
            continue;
        }
        if (follower->branch + 1 == request->max_branches) {
            truncate_at(follower, LIMIT_BRANCHES);
            return;
        }
        event->followed = true;
        follower->branch++;
        follower->generation = event->generation + 1;
        if (leave_doubling(follower, event))
            follow_one(follower);
        else
            flag(follower, STATUS_STALLED);
    }
}

Branches follow_branches(Shooter *shooter, const Orbit *start, const BranchRequest *request)
{
    Follower follower = {
        .request = request,
        .shooter = shooter,
        .continuation = {.shooter = shooter, .free = {request->vary, ORBIT_PERIOD}},
        .found = {.status = STATUS_OK, .events = TAKE(shooter->arena, Event, request->max_events)}};
    const double direction = request->to - orbit_value(start, request->vary);
    const Station *here = &follower.continuation.here;
    if (!follower.found.events || !continuation_begin(&follower.continuation, start, direction)) {
        flag(&follower, STATUS_STALLED);
    } else if (direction == 0 || start->period >= request->max_period) {
        note(&follower, &here->orbit, here->floquet);
        add_event(&follower, direction == 0 ? EVENT_END : EVENT_MAX_PERIOD, &here->orbit);
    } else {
        follow_one(&follower);
        follow_doubled(&follower);
    }
    return follower.found;
}
