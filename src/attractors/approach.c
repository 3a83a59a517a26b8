/* The driver's task for approaches.  One leaves its lane when it is decided, and the next takes its place. */
#include "attractors/pursuit.h"
#include "integrate/fixed_control.h"

static const double TRAPPED_MOVE = 0.3; /* one this short is worth putting to a theory of rest */

DECLARE_KERNELS(TriggerKernel, trigger_kernel);

typedef struct {
    const Solver *solver;
    Shared shared;
    TriggerKernel find_triggered;
    Driver plain, with_tangent;
    LocalControl local;
    FixedControl fixed;
    Rows sharpness;
    Pursuit *pursuits;
    Approach *approaches;
    int count, next;
    Approach first_of_kind; /* all that are now in the lanes share its stepper */
    bool has_replanned;
} Queue;

/* Only those that have had their first part have a time. */
static bool is_waiting(const Queue *queue, const Approach *approach)
{
    return approach->fate.status == STATUS_PENDING && !approach->has_had_turn &&
           (approach->time > 0) == (queue->shared.driver->flow.tangents > 0);
}

static bool shares_stepper(const Approach *a, const Approach *b)
{
    return a->stepping.method == b->stepping.method && a->stepping.stride == b->stepping.stride &&
           a->point->has_drag == b->point->has_drag;
}

static bool begin_next(void *context, Driver *driver, int lane)
{
    (void)driver;
    Queue *queue = context;
    while (queue->next < queue->count) {
        Approach *approach = &queue->approaches[queue->next++];
        if (!is_waiting(queue, approach) || !shares_stepper(approach, &queue->first_of_kind)) continue;
        approach->has_had_turn = true;
        pursuit_begin(&queue->pursuits[lane], approach);
        return true;
    }
    return false;
}

static void plan(const Solver *solver, Approach *approach, double sharpness)
{
    approach->stepping = plan_stepping(solver, approach->point, approach->start, approach->max_time, sharpness);
    approach->fate.status = approach->stepping.status;
}

/* A motion that has outpaced its equal steps may already be in the wrong basin, so it starts again. */
static void check_equal_steps(Queue *queue, Driver *driver)
{
    rows_clear(queue->sharpness);
    driver->flow.equations->sharpness(&driver->flow.now, queue->sharpness);
    EACH_LANE(lane, driver->busy) {
        Approach *approach = queue->pursuits[lane].approach;
        const double sharpness = *cell(queue->sharpness, 0, lane);
        if (!flow_is_bounded(&driver->flow, lane)) {
            approach->fate.status = STATUS_DIVERGED;
        } else if (sharpness > approach->stepping.speed_limit) {
            approach_begin(approach, queue->shared.triggers.space, approach->point, approach->start);
            plan(queue->solver, approach, sharpness);
            queue->has_replanned = true;
        } else {
            continue;
        }
        driver_release(driver, lane);
    }
}

static bool see_block(void *context, Driver *driver)
{
    Queue *queue = context;
    if (!queue->shared.triggers.control) check_equal_steps(queue, driver);
    const Triggered found = queue->find_triggered(&queue->shared.triggers, driver);
    EACH_LANE(lane, (found.due | found.slow | found.crossed | found.turned) & driver->busy)
        pursuit_see_step(&queue->pursuits[lane], &found);
    return true;
}

static void end_leg(void *context, Driver *driver, int lane, Status outcome)
{
    (void)driver;
    Queue *queue = context;
    pursuit_end_leg(&queue->pursuits[lane], outcome);
}

/* Runs all that wait, and share a stepper with the approach at `first`. */
static void run_alike(Queue *queue, int first)
{
    Driver *driver = queue->shared.driver;
    Triggers *triggers = &queue->shared.triggers;
    const Stepping *stepping = &queue->first_of_kind.stepping;
    queue->first_of_kind = queue->approaches[first];
    queue->next = first;
    driver_begin(driver, stepping->method, queue->first_of_kind.point->has_drag,
                 MIN(queue->count, block_lanes(queue->solver->system->isa)));
    triggers->control = stepping->stride ? NULL : &queue->local;
    triggers->observable = driver->flow.tangents ? queue->shared.theory->observable : NULL;
    if (stepping->stride)
        fixed_control_begin(&queue->fixed, driver, stepping->stride);
    else
        local_control_begin(&queue->local, driver);
    if (stepping->stride > 1) flow_carry_sines(&driver->flow, true);
    driver_run(driver,
               &(LaneTask){.context = queue, .refill = begin_next, .observe = see_block, .at_end = end_leg});
}

static void run_waiting(Queue *queue, Driver *driver)
{
    queue->shared.driver = driver;
    for (int i = 0; i < queue->count; i++) queue->approaches[i].has_had_turn = false;
    for (int i = 0; i < queue->count && !cancelled(queue->solver); i++)
        if (is_waiting(queue, &queue->approaches[i])) run_alike(queue, i);
}

static void create_queue(Queue *queue, Arena *arena)
{
    static const TriggerKernel *const kernels[] = KERNELS(trigger_kernel);
    const System *system = queue->solver->system;
    const int lanes = MIN(queue->count, block_lanes(system->isa));
    Shared *shared = &queue->shared;
    closer_create(&shared->closer, queue->solver, arena);
    const Space *space = &shared->closer.probe.space;
    shared->triggers = (Triggers){.space = space,
                                  .rows = rows_take(arena, system->isa, PLANE_ITEMS + 2 * space->items),
                                  .short_move = shared->theory->is_trapped ? TRAPPED_MOVE : STILL_MOVE};
    queue->find_triggered = *kernels[system->isa];
    DriverOptions options = {.looks_back = !space->drive_period, .cancel = queue->solver->cancel};
    driver_create(&queue->plain, system, options, arena);
    options.tangents = 1;
    driver_create(&queue->with_tangent, system, options, arena);
    local_control_create(&queue->local, system, arena);
    queue->sharpness = rows_take(arena, system->isa, 1);
    queue->pursuits = TAKE(arena, Pursuit, lanes);
    for (int lane = 0; queue->pursuits && lane < lanes; lane++) {
        queue->pursuits[lane].shared = shared;
        queue->pursuits[lane].lane = lane;
        queue->pursuits[lane].lookout.ring = take_ring(space, queue->approaches->max_tumbles, arena);
    }
}

bool find_fates(const Solver *solver, const Theory *theory, Approach *approaches, int count)
{
    Arena arena = {0};
    Queue queue = {.solver = solver, .shared.theory = theory, .approaches = approaches, .count = count};
    create_queue(&queue, &arena);
    for (int i = 0; i < count; i++) plan(solver, &approaches[i], 0);
    for (queue.has_replanned = true; queue.has_replanned && !arena.failed;) {
        queue.has_replanned = false;
        run_waiting(&queue, &queue.plain);
        run_waiting(&queue, &queue.with_tangent);
    }
    const bool enough_memory = !arena.failed;
    arena_free(&arena);
    return enough_memory;
}
