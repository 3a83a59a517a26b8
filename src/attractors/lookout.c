/* A near return to the section suggests an orbit, and a short step suggests rest. */
#include "attractors/lookout.h"

/* Distances, relative to the size of the motion. */
static const double NEAR_RETURN = 1e-3;
static const double EXACT_RETURN = 1e-6;
static const double CLOSING_GAP = 2e-2; /* of a recorded period */
static const double ABOUT_AS_NEAR = 3;

static const double SMALLEST_NUDGE = 1e-6;
static const double LARGEST_NUDGE = 1e-2;
enum { STEPS_OF_PATIENCE = 16, MOST_PASSAGES_IN_A_TURN = 3 };

static int ring_length_for(const Space *space, int max_tumbles)
{
    return 1 + max_tumbles * (space->drive_period ? 1 : MOST_PASSAGES_IN_A_TURN);
}

double *take_ring(const Space *space, int max_tumbles, Arena *arena)
{
    return TAKE(arena, double, (size_t)ring_length_for(space, max_tumbles) * (size_t)(1 + space->items));
}

void lookout_begin(Lookout *lookout, const Space *space, Approach *approach)
{
    lookout->approach = approach;
    lookout->ring_length = ring_length_for(space, approach->max_tumbles);
    lookout->nudge = SMALLEST_NUDGE;
    lookout->next_rest_try = 0;
    lookout->next_orbit_try = 0;
    lookout->has_failed = false;
    lookout->recorded = 0;
    lookout->plane_patience = 0;
    lookout_sleep(lookout, 0);
}

void lookout_sleep(Lookout *lookout, double until)
{
    lookout->asleep_until = until;
    lookout->is_near_orbit = false;
    lookout->passed = 0;
    lookout->has_returned = false;
    lookout->has_plane = false;
}

void lookout_nudge(Lookout *lookout, const Space *space)
{
    double *x = lookout->approach->fate.x;
    for (int i = 0; i < space->items; i++) x[i] += lookout->nudge * scale_of(space, x, i) * skew_direction(i);
    lookout->nudge = MIN(10 * lookout->nudge, LARGEST_NUDGE);
}

/* Failed tries grow rarer, yet an orbit that is reached late still gets some. */
static double next_try(const Approach *approach)
{
    return approach->time + MIN(approach->time / 8, approach->max_time / 50);
}

/* 0 is the latest. */
static double *passage_before(const Lookout *lookout, const Space *space, int back)
{
    const int place = lookout->latest - back;
    return lookout->ring + (ptrdiff_t)(place < 0 ? place + lookout->ring_length : place) * (1 + space->items);
}

static double return_distance(const Lookout *lookout, const Space *space, int back, double of_interest)
{
    return distance_between(space, passage_before(lookout, space, 0) + 1,
                            passage_before(lookout, space, back) + 1, of_interest);
}

/* The fewest passages after which the motion has returned to within `near`; 0 if it has not.  Just past a
 * doubling that is the unstable parent, so after a failure a return must also be about as near as any. */
static int likely_returns(Lookout *lookout, const Space *space, double near)
{
    const int most = (int)MIN(lookout->passed, lookout->ring_length) - 1;
    const double exact = near * (EXACT_RETURN / NEAR_RETURN);
    double nearest = near;
    for (int back = 1; lookout->has_failed && back <= most; back++)
        nearest = fmin(nearest, return_distance(lookout, space, back, nearest));
    near = MIN(near, ABOUT_AS_NEAR * nearest + exact);
    lookout->has_returned = false;
    for (int back = 1; back <= most; back++) {
        const double distance = return_distance(lookout, space, back, near);
        if (!(distance < near)) continue;
        lookout->has_returned = distance < exact;
        return back;
    }
    return 0;
}

/* Begins to record the period after this return, unless it is too long. */
static void propose_return(Lookout *lookout, Probe *probe, int back)
{
    const Space *space = &probe->space;
    const Approach *approach = lookout->approach;
    const double *latest = passage_before(lookout, space, 0);
    const double *earlier = passage_before(lookout, space, back);
    Cycle *candidate = &lookout->candidate;
    candidate->drive_cycles = space->drive_period ? back : 0;
    candidate->period =
        space->drive_period ? back * approach->point->coefficient[space->drive_period] : latest[0] - earlier[0];
    double most_turns = 0;
    for (int i = 0; i < space->items; i++) {
        candidate->turns[i] = turns_between(space, latest + 1, earlier + 1, i);
        most_turns = MAX(most_turns, fabs(candidate->turns[i]));
    }
    /* An orbit's steps are somewhat shorter than the approach's. */
    int nodes = nodes_for_steps(space, 1.2 * candidate->period / usual_step(approach));
    if (space->drive_period) nodes = back * (int)divide_up(nodes, back);
    const bool is_too_long = (most_turns > 0 ? most_turns : back) > approach->max_tumbles ||
                             approach->time + candidate->period > approach->max_time;
    lookout->next_orbit_try = next_try(approach);
    if (is_too_long || !cycle_resize(probe, candidate, nodes)) return;
    copy_numbers(candidate->x, approach->fate.x, space->items);
    lookout->returns = back;
    lookout->recorded = 1;
}

static void note_passage(Lookout *lookout, const Space *space, double time, const double *x)
{
    lookout->passed++;
    lookout->latest = (lookout->latest + 1) % lookout->ring_length;
    lookout->turned = 0;
    double *latest = passage_before(lookout, space, 0);
    latest[0] = time;
    copy_numbers(latest + 1, x, space->items);
}

void lookout_see_passage(Lookout *lookout, Probe *probe, double time, const double *x, double reach)
{
    const Space *space = &probe->space;
    lookout->plane_expires = lookout->approach->time + lookout->plane_patience;
    /* The first step from a new plane may seem to rise through it, by rounding. */
    if (lookout->has_plane &&
        time - passage_before(lookout, space, 0)[0] < 1e-3 * usual_step(lookout->approach))
        return;
    note_passage(lookout, space, time, x);
    if (lookout->recorded || lookout->approach->time < lookout->next_orbit_try) return;
    lookout->reach = reach;
    const int back = likely_returns(lookout, space, NEAR_RETURN * reach);
    if (back) propose_return(lookout, probe, back);
}

Finding lookout_see_node(Lookout *lookout, Closer *closer, const Theory *theory)
{
    const Space *space = &closer->probe.space;
    Approach *approach = lookout->approach;
    Cycle *candidate = &lookout->candidate;
    if (lookout->recorded < candidate->nodes) {
        copy_numbers(node_of(space, candidate, lookout->recorded++), approach->fate.x, space->items);
        return NOT_CONFIRMED;
    }
    lookout->recorded = 0;
    /* A return in a slow passage fixes the period poorly, so the gap may be as wide as a small orbit. */
    const double widest_gap = MIN(CLOSING_GAP, lookout->reach);
    if (!(distance_between(space, approach->fate.x, candidate->x, widest_gap) < widest_gap))
        return NOT_CONFIRMED;
    const Finding finding = confirm_orbit(closer, theory, approach, candidate, lookout->returns);
    lookout->has_failed = true;
    lookout->is_near_orbit = finding == IS_NEAR;
    lookout->next_orbit_try = next_try(approach);
    return finding;
}

Finding lookout_see_slow_motion(Lookout *lookout, Closer *closer, const Theory *theory, bool is_still)
{
    Approach *approach = lookout->approach;
    lookout->next_rest_try = next_try(approach) + 2 * usual_step(approach);
    if (theory->is_trapped && theory->is_trapped(approach->point, &approach->fate))
        return report_rest(&closer->probe.space, approach);
    closer->probe.point = approach->point;
    return is_still ? confirm_rest(closer, approach) : NOT_CONFIRMED;
}

/* Whether an angle is still on its first way round from the plane, as in a slow crawl over the top. */
static bool is_on_first_turn(Lookout *lookout, const Space *space)
{
    const double before = lookout->turned;
    lookout->turned = 0;
    for (int i = 0; i < space->items; i++)
        if (space->is_angle[i])
            lookout->turned = MAX(
                lookout->turned, fabs(lookout->approach->fate.x[i] - passage_before(lookout, space, 0)[1 + i]));
    return lookout->turned > before && lookout->turned < TWO_PI;
}

/* A plane that the motion no longer comes back to is moved, and the next is given twice as long. */
bool lookout_renew_plane(Lookout *lookout, Probe *probe)
{
    const Approach *approach = lookout->approach;
    if (is_asleep(lookout) || (lookout->has_plane && approach->time < lookout->plane_expires)) return false;
    if (lookout->has_plane) lookout->plane_patience *= 2;
    lookout->plane_patience = MAX(lookout->plane_patience, STEPS_OF_PATIENCE * usual_step(approach));
    lookout->plane_expires = approach->time + lookout->plane_patience;
    if (lookout->has_plane && is_on_first_turn(lookout, &probe->space)) return false;
    probe->point = approach->point;
    plane_place(&lookout->plane, probe, approach->fate.x);
    lookout->has_plane = true;
    lookout->passed = 0;
    lookout->has_returned = false;
    note_passage(lookout, &probe->space, approach->time, approach->fate.x);
    return true;
}
