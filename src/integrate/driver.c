/* The stepping loop. */
#include "integrate/driver.h"
#include "numerics/hermite.h"

void driver_create(Driver *driver, const System *system, DriverOptions options, Arena *arena)
{
    const Isa isa = system->isa;
    *driver = (Driver){.options = options, .interval = rows_take(arena, isa, 1)};
    flow_create(&driver->flow, system, options.tangents, arena);
    States *before = &driver->before;
    *before = driver->flow.now;
    before->time = rows_take(arena, isa, 1);
    if (!options.looks_back) return;
    before->q = rows_take(arena, isa, before->coordinates);
    before->v = rows_take(arena, isa, before->coordinates);
    driver->dense = rows_take(arena, isa, 2 * system->size * (MAX_DEGREE + 1));
    for (int end = 0; end < 2; end++) driver->samples[end] = rows_take(arena, isa, SAMPLE_PARTS * system->size);
}

void driver_begin(Driver *driver, const Method *method, bool has_drag, int lanes)
{
    flow_begin(&driver->flow, method, has_drag, lanes);
    rows_clear(driver->before.time);
    rows_clear(driver->interval);
    driver->retimed = ~0U;
    driver->open = first_lanes(lanes);
    driver->busy = 0;
    driver->running = 0;
}

static void refill(Driver *driver, const LaneTask *task)
{
    while (task->refill && driver->open & ~driver->busy)
        if (!task->refill(task->context, driver, lowest_lane(driver->open & ~driver->busy))) driver->open = 0;
}

/* An idle lane shares its vector with busy ones, so it gets steps and intervals of no length. */
static void halt_idle_lanes(Driver *driver)
{
    Controller *controller = driver->controller;
    EACH_LANE(lane, driver->running & ~driver->busy) {
        flow_set_step(&driver->flow, lane, 0);
        driver_set_interval(driver, lane, 0);
        if (controller->halt) controller->halt(controller, lane);
    }
    driver->running = driver->busy;
    driver->flow.now.vectors = vector_of_lane(driver->interval, highest_lane(driver->busy)) + 1;
}

static void remember_start_of_interval(Driver *driver)
{
    const States *now = &driver->flow.now;
    rows_copy(driver->before.time, now->time, now->vectors);
    if (!driver->options.looks_back) return;
    rows_copy(driver->before.q, now->q, now->vectors);
    rows_copy(driver->before.v, now->v, now->vectors);
    driver->interpolated = 0;
}

bool driver_step(Driver *driver, const LaneTask *task)
{
    const atomic_bool *cancel = driver->options.cancel;
    if (cancel && atomic_load_explicit(cancel, memory_order_relaxed)) return false;
    refill(driver, task);
    if (!driver->busy) return false;
    if (driver->running != driver->busy) halt_idle_lanes(driver);

    remember_start_of_interval(driver);
    const Advance advance = driver->controller->advance(driver->controller, driver);
    driver->moved = advance.moved;
    driver->ended = advance.ended;

    if (task->observe && !task->observe(task->context, driver)) return false;
    EACH_LANE(lane, task->at_step ? advance.moved : 0) task->at_step(task->context, driver, lane);
    const LaneSet ended = advance.ended & driver->busy;
    driver->busy &= ~ended;
    EACH_LANE(lane, task->at_end ? ended : 0) task->at_end(task->context, driver, lane, driver->outcome[lane]);
    return true;
}

void driver_run(Driver *driver, const LaneTask *task)
{
    while (driver_step(driver, task)) continue;
}
