/* An approach has two parts.  Most are decided in the first.  The others go on through a window, with a
 * tangent, to be judged for chaos or a torus. */
#include "attractors/pursuit.h"
#include "integrate/events.h"
#include "integrate/step_plan.h"

/* Of a step.  The approach only has to reach the right basin, while the means on a torus must agree closely. */
static const double LOOSEST_TOLERANCE = 1e-6;
static const double LOOSEST_ON_A_TORUS = 1e-8;

static const double TYPICAL_TIME = 100;        /* until a decision, for judging what is too slow for now */
static const double DECAYS_TO_SETTLE = 20;     /* likewise */
static const double LONGEST_FIRST_STEP = 1e-3; /* of the time; an even motion would else be done in one */
static const double RUNAWAY = 1e4;             /* times the start */
static const double NEW_RECORD = 2;            /* e-foldings of the tangent, beyond any before */
static const double NAP = 8;                   /* the lookout then sleeps while it should gain this many more */
enum { STEPS_BEFORE_A_PLANE = 4, STEPS_BETWEEN_RESCALING = 32, SAMPLES_OF_CHAOS = 2048 };

static const Space *space_in(const Pursuit *pursuit) { return pursuit->shared->triggers.space; }
static bool is_in_window(const Pursuit *pursuit) { return pursuit->shared->driver->flow.tangents; }
static double *trigger(const Pursuit *pursuit, int item)
{
    return cell(pursuit->shared->triggers.rows, item, pursuit->lane);
}

static double tolerance_of(const Pursuit *pursuit)
{
    const double loosest =
        is_in_window(pursuit) && pursuit->may_be_torus ? LOOSEST_ON_A_TORUS : LOOSEST_TOLERANCE;
    const double asked = pursuit->approach->point->tolerance;
    return asked > 0 ? clamp(asked, TIGHTEST_TOLERANCE, loosest) : loosest;
}

static void write_place(const Pursuit *pursuit, int part, const double *x)
{
    double state[2 * MAX_ITEMS];
    state_of_items(space_in(pursuit), x, state);
    flow_set_state(&pursuit->shared->driver->flow, pursuit->lane, part, state);
}

/* Under a drive the approach's time moves only at the end of a cycle. */
static void catch_up(const Pursuit *pursuit)
{
    const Flow *flow = &pursuit->shared->driver->flow;
    Approach *approach = pursuit->approach;
    read_items(space_in(pursuit), &flow->now, pursuit->lane, 0, approach->fate.x);
    approach->steps = *trigger(pursuit, STEPS_TAKEN);
    if (!space_in(pursuit)->drive_period) approach->time = flow_time(flow, pursuit->lane);
}

/* A leg reaches the candidate's next node, the end of the drive's cycle, or the end of this part. */
static void begin_leg(Pursuit *pursuit)
{
    const Approach *approach = pursuit->approach;
    const Cycle *candidate = pursuit->lookout.recorded ? &pursuit->lookout.candidate : NULL;
    const int drive_period = space_in(pursuit)->drive_period;
    Leg leg = pursuit->leg;
    leg.tolerance = tolerance_of(pursuit);
    leg.duration = candidate      ? candidate->period / candidate->nodes
                   : drive_period ? approach->point->coefficient[drive_period]
                                  : pursuit->end - approach->time;
    if (drive_period && !pursuit->legs_in_cycle)
        pursuit->legs_in_cycle = candidate ? candidate->nodes / candidate->drive_cycles : 1;
    if (approach->stepping.stride) divide_leg(&approach->stepping, approach->point->step, &leg);
    driver_begin_leg(pursuit->shared->driver, pursuit->lane, leg);
    pursuit->leg.continues = true;
}

/* A plane with no normal is never crossed. */
static void set_triggers(const Pursuit *pursuit)
{
    const Lookout *lookout = &pursuit->lookout;
    const Space *space = space_in(pursuit);
    const bool is_driven = space->drive_period;
    const double for_lookout = lookout->has_plane   ? lookout->plane_expires
                               : is_asleep(lookout) ? lookout->asleep_until
                                                    : INFINITY;
    *trigger(pursuit, TIME_ALARM) = is_driven ? INFINITY : MIN(for_lookout, pursuit->next_sample);
    *trigger(pursuit, SLOW_FROM) = MAX(lookout->next_rest_try, lookout->asleep_until);
    for (int i = 0; !lookout->has_plane && i < space->items; i++)
        *trigger(pursuit, PLANE_ITEMS + space->items + i) = 0;
}

/* ---- The window. ---- */

static void rule_out_torus(Pursuit *pursuit)
{
    pursuit->may_be_torus = false;
    pursuit->spacing = MAX(pursuit->spacing, pursuit->window.length / SAMPLES_OF_CHAOS);
    LocalControl *control = pursuit->shared->triggers.control;
    if (control) *cell(control->record, LOCAL_TOLERANCE, pursuit->lane) = tolerance_of(pursuit);
}

/* A nudge first, as a torus or chaos within a plane of symmetry may be unstable across it. */
static void open_window(Pursuit *pursuit)
{
    const Space *space = space_in(pursuit);
    const Approach *approach = pursuit->approach;
    lookout_nudge(&pursuit->lookout, space);
    write_place(pursuit, 0, approach->fate.x);
    double tangent[MAX_ITEMS];
    for (int i = 0; i < space->items; i++) tangent[i] = skew_direction(i);
    write_place(pursuit, 1, tangent);
    flow_rescale_tangent(&pursuit->shared->driver->flow, pursuit->lane);
    window_begin(&pursuit->window, space, approach->fate.x, approach->time, pursuit->end);
    pursuit->spacing = usual_step(approach);
    if (!pursuit->may_be_torus) rule_out_torus(pursuit);
    pursuit->next_sample = approach->time + pursuit->spacing;
    pursuit->record_growth = 0;
    *trigger(pursuit, OBSERVABLE_INTEGRAL) = 0;
    *trigger(pursuit, OBSERVABLE_LEAST) = INFINITY;
    *trigger(pursuit, OBSERVABLE_MOST) = -INFINITY;
}

/* Near a stable rest or orbit the tangent stops setting records, and the lookout stays awake. */
static void add_growth(Pursuit *pursuit)
{
    const double time = pursuit->approach->time;
    Window *window = &pursuit->window;
    window_add_growth(window, flow_rescale_tangent(&pursuit->shared->driver->flow, pursuit->lane), time);
    if (!window_rules_out_torus(window)) return;
    if (pursuit->may_be_torus) rule_out_torus(pursuit);
    const double growth = window_growth(window);
    if (growth < pursuit->record_growth + NEW_RECORD) return;
    pursuit->record_growth = growth;
    lookout_sleep(&pursuit->lookout, time + NAP * (time - window->from) / growth);
}

/* The statistics of chaos are rough anyway, so there the end of the step will do. */
static void add_samples(Pursuit *pursuit)
{
    Driver *driver = pursuit->shared->driver;
    const Approach *approach = pursuit->approach;
    while (pursuit->next_sample <= approach->time) {
        double state[2 * MAX_ITEMS];
        double x[MAX_ITEMS];
        if (pursuit->may_be_torus) {
            dense_state(driver, pursuit->lane, z_at_time(driver, pursuit->lane, pursuit->next_sample), state);
            items_of_state(space_in(pursuit), state, x);
            window_add_sample(&pursuit->window, space_in(pursuit), x, pursuit->next_sample);
        } else {
            window_add_sample(&pursuit->window, space_in(pursuit), approach->fate.x, approach->time);
        }
        pursuit->next_sample += pursuit->spacing;
    }
}

static void add_turn_of_observable(const Pursuit *pursuit)
{
    const Polynomial path =
        path_of_observable(pursuit->shared->triggers.observable, pursuit->shared->driver, pursuit->lane);
    Excursion seen = {.least = *trigger(pursuit, OBSERVABLE_LEAST), .most = *trigger(pursuit, OBSERVABLE_MOST)};
    widen_excursion(&seen, &path);
    *trigger(pursuit, OBSERVABLE_LEAST) = seen.least;
    *trigger(pursuit, OBSERVABLE_MOST) = seen.most;
}

static void finish(const Pursuit *pursuit)
{
    Fate *fate = &pursuit->approach->fate;
    fate->number[FATE_TIME] = pursuit->approach->time;
    if (cancelled(pursuit->shared->closer.probe.solver))
        fate->status = STATUS_PENDING; /* it may have cut Newton's method short */
    driver_release(pursuit->shared->driver, pursuit->lane);
}

static void close_window(Pursuit *pursuit)
{
    Closer *closer = &pursuit->shared->closer;
    Approach *approach = pursuit->approach;
    Window *window = &pursuit->window;
    window_add_growth(window, flow_rescale_tangent(&pursuit->shared->driver->flow, pursuit->lane),
                      approach->time);
    aim_at_orbits(&closer->probe, approach);
    const Lookout *lookout = &pursuit->lookout;
    window_conclude(window, &closer->probe, approach, lookout->has_returned || lookout->is_near_orbit,
                    closer->work);
    if (pursuit->shared->triggers.observable && approach->fate.regime == REGIME_CHAOTIC)
        approach->fate.observable =
            (Excursion){.least = *trigger(pursuit, OBSERVABLE_LEAST),
                        .mean = *trigger(pursuit, OBSERVABLE_INTEGRAL) / (approach->time - window->from),
                        .most = *trigger(pursuit, OBSERVABLE_MOST)};
    finish(pursuit);
}

/* ---- From the first step to the last. ---- */

/* False if the steps are too many, at all or for now. */
static bool plan_part(Pursuit *pursuit)
{
    const Solver *solver = pursuit->shared->closer.probe.solver;
    Approach *approach = pursuit->approach;
    const Point *point = approach->point;
    const Stepping *stepping = &approach->stepping;
    const int drive_period = space_in(pursuit)->drive_period;
    pursuit->end = is_in_window(pursuit) ? approach->max_time : window_opens_at(approach);
    pursuit->leg =
        guess_local_leg(stepping->method, &stepping->scales, approach->max_time, tolerance_of(pursuit), 0);
    if (!drive_period)
        pursuit->leg.longest_step = MIN(pursuit->leg.longest_step, LONGEST_TURN / stepping->scales.frequency);
    const double step = MIN(stepping->stride ? point->step : pursuit->leg.step,
                            drive_period ? point->coefficient[drive_period] : INFINITY);
    if (!(approach->max_time / step <= MAX_STEPS)) {
        approach->fate.status = stepping->stride ? STATUS_INVALID : STATUS_UNRESOLVED;
        return false;
    }
    pursuit->leg.step = MIN(pursuit->leg.step, LONGEST_FIRST_STEP * pursuit->end);
    const double settling = MAX(TYPICAL_TIME, DECAYS_TO_SETTLE / stepping->scales.decay);
    const double expected_time = is_in_window(pursuit) ? pursuit->end : MIN(pursuit->end, settling);
    return !is_too_slow(solver, nominal_seconds(solver->system, stepping->method, expected_time / step));
}

void pursuit_begin(Pursuit *pursuit, Approach *approach)
{
    const Space *space = space_in(pursuit);
    pursuit->approach = approach;
    pursuit->may_be_torus = !pursuit->shared->theory->has_no_tori;
    pursuit->next_sample = INFINITY;
    pursuit->legs_in_cycle = 0;
    if (!plan_part(pursuit)) return;
    double state[2 * MAX_ITEMS];
    state_of_items(space, approach->fate.x, state);
    flow_load(&pursuit->shared->driver->flow, pursuit->lane, approach->point->coefficient, state,
              space->drive_period ? 0 : approach->time);
    lookout_begin(&pursuit->lookout, space, approach);
    if (is_in_window(pursuit)) open_window(pursuit);
    *trigger(pursuit, STEPS_TAKEN) = approach->steps;
    *trigger(pursuit, STEP_ALARM) = approach->steps + STEPS_BEFORE_A_PLANE;
    *trigger(pursuit, LONGEST_MOVE) = 0;
    for (int i = 0; i < space->items; i++) *trigger(pursuit, PLANE_ITEMS + i) = 0;
    set_triggers(pursuit);
    begin_leg(pursuit);
}

/* Returns whether the lane goes on. */
static bool act_on(Pursuit *pursuit, Finding finding)
{
    if (finding == CONFIRMED) finish(pursuit);
    if (finding == IS_BALANCED) {
        lookout_nudge(&pursuit->lookout, space_in(pursuit));
        write_place(pursuit, 0, pursuit->approach->fate.x);
    }
    return finding != CONFIRMED;
}

/* Equal steps may be short, and then so are their moves. */
static double in_a_usual_step(const Approach *approach, double move)
{
    return move * usual_step(approach) * approach->steps / approach->time;
}

static void see_crossing(Pursuit *pursuit)
{
    Driver *driver = pursuit->shared->driver;
    Lookout *lookout = &pursuit->lookout;
    double x[MAX_ITEMS];
    const double time =
        plane_crossing(&lookout->plane, space_in(pursuit), driver, pursuit->lane, pursuit->approach->fate.x, x);
    const double reach = MIN(1, 4 * in_a_usual_step(pursuit->approach, *trigger(pursuit, LONGEST_MOVE)));
    const bool was_recording = lookout->recorded;
    *trigger(pursuit, LONGEST_MOVE) /= 2;
    lookout_see_passage(lookout, &pursuit->shared->closer.probe, time, x, reach);
    if (lookout->recorded && !was_recording) begin_leg(pursuit);
}

static bool is_still(const Pursuit *pursuit)
{
    const Space *space = space_in(pursuit);
    const double *x = pursuit->approach->fate.x;
    double step[MAX_ITEMS];
    read_items(space, &pursuit->shared->driver->before, pursuit->lane, 0, step);
    for (int i = 0; i < space->items; i++) step[i] -= x[i];
    return size_of_change(space, x, step) <= STILL_MOVE;
}

static void see_alarm(Pursuit *pursuit)
{
    const Space *space = space_in(pursuit);
    const Plane *plane = &pursuit->lookout.plane;
    if (pursuit->approach->steps >= *trigger(pursuit, STEP_ALARM)) {
        *trigger(pursuit, STEP_ALARM) += is_in_window(pursuit) ? STEPS_BETWEEN_RESCALING : INFINITY;
        if (is_in_window(pursuit)) add_growth(pursuit);
    }
    if (space->drive_period || !lookout_renew_plane(&pursuit->lookout, &pursuit->shared->closer.probe)) return;
    const Rows rows = pursuit->shared->triggers.rows;
    lane_write(rows, pursuit->lane, PLANE_ITEMS, space->items, plane->through);
    lane_write(rows, pursuit->lane, PLANE_ITEMS + space->items, space->items, plane->normal);
}

/* What needs the dense output comes before anything that changes the lane. */
void pursuit_see_step(Pursuit *pursuit, const Triggered *triggered)
{
    Shared *shared = pursuit->shared;
    const LaneSet lane = only_lane(pursuit->lane);
    if (shared->driver->outcome[pursuit->lane] != STATUS_OK) return;
    catch_up(pursuit);
    if (triggered->turned & lane) add_turn_of_observable(pursuit);
    if (!space_in(pursuit)->drive_period) add_samples(pursuit);
    /* The end of a leg has its own business, and a recording does not begin there. */
    const bool leg_goes_on = !(shared->driver->ended & lane) || pursuit->lookout.recorded;
    if (triggered->crossed & lane && leg_goes_on) see_crossing(pursuit);
    if (triggered->due & lane) see_alarm(pursuit);
    if (triggered->slow & lane)
        act_on(pursuit,
               lookout_see_slow_motion(&pursuit->lookout, &shared->closer, shared->theory, is_still(pursuit)));
    set_triggers(pursuit);
}

/* A blow-up in finite time ends the steps long before the state overflows. */
static bool has_run_away(const Pursuit *pursuit)
{
    const Space *space = space_in(pursuit);
    const Approach *approach = pursuit->approach;
    for (int i = 0; i < space->items; i++)
        if (!space->is_angle[i] &&
            fabs(approach->fate.x[i]) > RUNAWAY * (1 + fabs(approach->start[place_in_state(space, i)])))
            return true;
    return false;
}

/* The clock is put back after each cycle of a drive. */
static void end_cycle(Pursuit *pursuit)
{
    Approach *approach = pursuit->approach;
    approach->time += approach->point->coefficient[space_in(pursuit)->drive_period];
    *cell(pursuit->shared->driver->flow.now.time, 0, pursuit->lane) = 0;
    if (is_in_window(pursuit))
        window_add_sample(&pursuit->window, space_in(pursuit), approach->fate.x, approach->time);
}

void pursuit_end_leg(Pursuit *pursuit, Status outcome)
{
    Shared *shared = pursuit->shared;
    Approach *approach = pursuit->approach;
    Lookout *lookout = &pursuit->lookout;
    const int drive_period = space_in(pursuit)->drive_period;
    catch_up(pursuit);
    if (outcome != STATUS_OK) {
        approach->fate.status = has_run_away(pursuit) ? STATUS_DIVERGED : outcome;
        return;
    }
    const bool ends_cycle = drive_period && --pursuit->legs_in_cycle == 0;
    const bool was_recording = lookout->recorded;
    if (ends_cycle) end_cycle(pursuit);
    if (was_recording && !act_on(pursuit, lookout_see_node(lookout, &shared->closer, shared->theory))) return;
    if (ends_cycle && !is_asleep(lookout))
        lookout_see_passage(lookout, &shared->closer.probe, approach->time, approach->fate.x, 1);
    const bool has_time = drive_period
                              ? approach->time + approach->point->coefficient[drive_period] <= pursuit->end
                              : was_recording && approach->time < pursuit->end * (1 - 1e-12);
    if (lookout->recorded || has_time)
        begin_leg(pursuit);
    else if (is_in_window(pursuit))
        close_window(pursuit);
}
