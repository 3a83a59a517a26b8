/* Crossings are located on the dense output. */
#include "attractors/plane.h"
#include "integrate/events.h"

static const double SAME_PLACE = 1e-5;

void plane_place(Plane *plane, Probe *probe, const double *x)
{
    const Space *space = &probe->space;
    copy_numbers(plane->through, x, space->items);
    probe_rates(probe, x, 0, plane->normal, NULL);
    for (int i = 0; i < space->items; i++) plane->normal[i] /= square(scale_of(space, x, i));
}

/* The longest step after this one. */
static double step_between_planes(const Space *space, const double *before, const double *now, double interval)
{
    double turn = 1e-100;
    for (int i = 0; i < space->items; i++)
        if (space->is_angle[i]) turn = MAX(turn, fabs(now[i] - before[i]));
    return LONGEST_TURN * interval / turn;
}

/* That of the image which is nearest to x. */
static double level_near(const Plane *plane, const Space *space, const double *x)
{
    double level = 0;
    for (int i = 0; i < space->items; i++)
        level += plane->normal[i] * (plane->through[i] + TWO_PI * turns_between(space, x, plane->through, i));
    return level;
}

double plane_crossing(const Plane *plane, const Space *space, Driver *driver, int lane, const double *now,
                      double *x)
{
    double weights[2 * MAX_ITEMS];
    double state[2 * MAX_ITEMS];
    state_of_items(space, plane->normal, weights);
    const double time = event_rising_through(driver, lane, weights, level_near(plane, space, now), state);
    items_of_state(space, state, x);
    return time;
}

typedef struct {
    Probe *probe;
    Plane plane;
    double earliest, time;
    double turns[MAX_ITEMS];
} Chase;

static void note_if_there(Chase *chase, const double *x, double time)
{
    const Space *space = &chase->probe->space;
    const double *target = chase->plane.through;
    if (time < chase->earliest || distance_between(space, x, target, SAME_PLACE) > SAME_PLACE) return;
    for (int i = 0; i < space->items; i++) chase->turns[i] = turns_between(space, x, target, i);
    if (turns_are_free(chase->probe, target, chase->turns)) chase->time = time;
}

static void look_for_target(void *context, Driver *driver, int lane)
{
    Chase *chase = context;
    const Space *space = &chase->probe->space;
    double before[MAX_ITEMS];
    double now[MAX_ITEMS];
    double x[MAX_ITEMS];
    read_items(space, &driver->before, lane, 0, before);
    read_items(space, &driver->flow.now, lane, 0, now);
    const Plane *plane = &chase->plane;
    const double level = level_near(plane, space, now);
    if (dot_product(plane->normal, before, space->items) < level &&
        dot_product(plane->normal, now, space->items) >= level)
        note_if_there(chase, x, plane_crossing(plane, space, driver, lane, now, x));
    const double longest = step_between_planes(space, before, now, interval_of(driver, lane));
    local_control_set_longest_step(&chase->probe->control, lane, MIN(longest, chase->probe->leg.longest_step));
    if (!isnan(chase->time)) driver_release(driver, lane);
}

double time_to_reach(Probe *probe, const double *from, const double *target, double length, double *turns)
{
    const Space *space = &probe->space;
    Chase chase = {.probe = probe, .earliest = 1e-5 * length, .time = NAN};
    plane_place(&chase.plane, probe, target);
    if (space->drive_period) {
        const double period = probe->point->coefficient[space->drive_period];
        double x[MAX_ITEMS];
        copy_numbers(x, from, space->items);
        for (int k = 1; k * period <= length && isnan(chase.time) && probe_advance(probe, x, 0, period); k++)
            note_if_there(&chase, x, k * period);
    } else {
        const Leg usual = probe->leg;
        probe_halve_steps(probe); /* for the sake of the dense output */
        probe->leg.step = MIN(
            probe->leg.step, step_between_planes(space, (const double[MAX_ITEMS]){0}, chase.plane.normal, 0.5));
        probe_run(probe,
                  &(Segments){
                      .count = 1, .length = length, .from = from, .watch = look_for_target, .context = &chase});
        probe->leg = usual;
    }
    copy_numbers(turns, chase.turns, space->items);
    return chase.time;
}
