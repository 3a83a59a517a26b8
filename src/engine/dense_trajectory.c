/* One point in one lane, stepped only as far as each time that is asked for. */
#include "engine/dense_trajectory.h"
#include "base/basics.h"
#include "integrate/blocks.h"
#include "integrate/dense.h"

enum { LANE = 0 };

static void load(Driver *driver, StepPlan *plan)
{
    driver_begin(driver, plan->method, plan->point->has_drag, 1);
    flow_load_plans(&driver->flow, &plan, 1);
}

void dense_trajectory_begin(DenseTrajectory *trajectory, const System *system, const StepPlan *plan,
                            Arena *arena)
{
    Driver *driver = &trajectory->driver;
    trajectory->plan = *plan;
    driver_create(driver, system, (DriverOptions){.looks_back = true}, arena);
    driver_create(&trajectory->partial, system, (DriverOptions){0}, arena);
    local_control_create(&trajectory->local, system, arena);
    if (arena->failed) return;
    load(driver, &trajectory->plan);
    if (plan->control == CONTROL_LOCAL)
        local_control_begin(&trajectory->local, driver);
    else
        fixed_control_begin(&trajectory->fixed, driver, plan->stride);
    driver_begin_leg(driver, LANE, plan_leg(plan));
}

static void step_within_interval(DenseTrajectory *trajectory, double time, double *state)
{
    StepPlan *plan = &trajectory->plan;
    const States *before = &trajectory->driver.before;
    const double from = *cell(before->time, 0, LANE);
    const int steps = plan->control == CONTROL_LOCAL ? 1 : 1 + (int)((time - from) / plan_step(plan));
    Driver *partial = &trajectory->partial;
    state_in_lane(before, LANE, 0, state);
    load(partial, plan);
    flow_load(&partial->flow, LANE, plan->point->coefficient, state, from);
    fixed_control_begin(&trajectory->partial_control, partial, steps);
    driver_begin_leg(partial, LANE, (Leg){.step = (time - from) / steps, .steps = steps});
    driver_run(partial, &(LaneTask){0});
    flow_get_state(&partial->flow, LANE, 0, state);
}

bool dense_trajectory_at(DenseTrajectory *trajectory, double time, double *state)
{
    Driver *driver = &trajectory->driver;
    const bool is_the_end = time >= trajectory->plan.point->duration;
    while (driver->busy && (is_the_end || flow_time(&driver->flow, LANE) <= time))
        driver_step(driver, &(LaneTask){0});
    if (driver->outcome[LANE] != STATUS_OK && flow_time(&driver->flow, LANE) <= time) return false;

    if (is_the_end)
        flow_get_state(&driver->flow, LANE, 0, state);
    else if (trajectory->plan.control == CONTROL_LOCAL && trajectory->plan.method == &dop853)
        dense_state(driver, LANE, z_at_time(driver, LANE, time), state);
    else
        step_within_interval(trajectory, time, state);
    return true;
}

void linear_trajectory_begin(LinearTrajectory *trajectory, const DenseTrajectory *beside, Arena *arena)
{
    const Flow *flow = &beside->driver.flow;
    const System *system = flow->system;
    const Scales *scales = &beside->plan.scales;
    *trajectory = (LinearTrajectory){
        .flow = linear_flow_create(system, flow->now.coefficient, rows_take(arena, system->isa, 1), arena),
        .longest_interval = 2 / (scales->frequency + scales->decay)};
    trajectory->flow.vectors = 1;
    if (!arena->failed) kernels_of(system)->linear_start(&trajectory->flow, flow->now.q, flow->now.v);
}

void linear_trajectory_at(LinearTrajectory *trajectory, double time, double *state)
{
    LinearFlow *flow = &trajectory->flow;
    const int64_t parts =
        time > trajectory->time ? 1 + (int64_t)((time - trajectory->time) / trajectory->longest_interval) : 0;
    if (parts) {
        *cell(flow->interval, 0, 0) = (time - trajectory->time) / (double)parts;
        flow->retimed = 1;
    }
    for (int64_t i = 0; i < parts; i++) kernels_of(flow->system)->linear_advance(flow);
    trajectory->time = time;
    const System *system = flow->system;
    lane_read(flow->sample, LANE, 0, 2 * system->size, state);
    for (int i = system->size - system->first_order; i < system->size; i++) state[system->size + i] = state[i];
}
