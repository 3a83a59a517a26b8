/* The driver's task for segments, which take the lanes in turn. */
#include "attractors/probe.h"
#include "integrate/step_guess.h"

/* rkn12 estimates the error of a method two orders lower, which is well over this many times its own. */
static const double OVERESTIMATE = 30;

void probe_create(Probe *probe, const Solver *solver, Arena *arena)
{
    const System *system = solver->system;
    *probe = (Probe){.space = space_of(system), .solver = solver, .arena = arena};
    driver_create(&probe->plain, system, (DriverOptions){.looks_back = true, .cancel = solver->cancel}, arena);
    driver_create(&probe->with_tangents, system,
                  (DriverOptions){.tangents = probe->space.items, .cancel = solver->cancel}, arena);
    local_control_create(&probe->control, system, arena);
    for (int kind = 0; kind < 2; kind++) {
        const int coordinates = system->size * (1 + kind * probe->space.items);
        probe->spot[kind] = (States){.vectors = 1,
                                     .size = system->size,
                                     .coordinates = coordinates,
                                     .system = system,
                                     .coefficient = rows_take(arena, system->isa, system->coefficients),
                                     .time = rows_take(arena, system->isa, 1),
                                     .q = rows_take(arena, system->isa, coordinates),
                                     .v = rows_take(arena, system->isa, coordinates)};
        probe->force[kind] = rows_take(arena, system->isa, coordinates);
    }
}

void probe_aim(Probe *probe, const Point *point, const Method *method, const Scales *scales, double tolerance)
{
    probe->point = point;
    probe->method = method;
    probe_set_tolerance(probe, tolerance);
    probe->leg = guess_local_leg(method, scales, INFINITY, probe->leg.tolerance, 0);
}

void probe_set_tolerance(Probe *probe, double tolerance)
{
    probe->tolerance = MAX(tolerance, TIGHTEST_TOLERANCE);
    probe->leg.tolerance = probe->tolerance * (probe->method == &rkn12 ? OVERESTIMATE : 1);
}

void probe_halve_steps(Probe *probe)
{
    probe->leg.step /= 2;
    probe->leg.longest_step /= 2;
    probe->leg.tolerance = MAX(ldexp(probe->leg.tolerance, 1 - probe->method->order), TIGHTEST_TOLERANCE / 10);
}

static void write_unit_tangents(const Space *space, const States *states, int lane)
{
    const int width = 1 << states->q.width_bits;
    double *q = cell(states->q, space->size, lane);
    double *v = cell(states->v, space->size, lane);
    for (int item = 0; item < space->items; item++)
        for (int i = 0; i < space->size; i++, q += width, v += width) {
            *q = item == i && i < space->second_order;
            *v = item == space->second_order + i;
        }
}

/* q' = v, and v' = force - damping v. */
static void read_rates(const Probe *probe, int kind, int lane, int part, double *rates)
{
    const Space *space = &probe->space;
    const int first = part * space->size;
    for (int i = 0; i < space->size; i++) {
        const double v = *cell(probe->spot[kind].v, first + i, lane);
        if (i < space->second_order) rates[i] = v;
        const double damping = probe->point->coefficient[place_of_damping(probe->spot[kind].system, i)];
        rates[space->second_order + i] = *cell(probe->force[kind], first + i, lane) - damping * v;
    }
}

void probe_rates_at(Probe *probe, int count, const double *places, double *rates)
{
    const System *system = probe->solver->system;
    const ptrdiff_t n = probe->space.items;
    const int width = isa_width(system->isa);
    const States *spot = &probe->spot[0];
    for (int lane = 0; lane < MIN(width, count); lane++)
        lane_write(spot->coefficient, lane, 0, system->coefficients, probe->point->coefficient);
    for (int first = 0; first < count; first += width) {
        const int lanes = MIN(width, count - first);
        for (int lane = 0; lane < lanes; lane++)
            write_items(&probe->space, spot, lane, 0, places + (first + lane) * n);
        kernels_of(system)->equations(system, probe->point->has_drag)->force(spot, probe->force[0]);
        for (int lane = 0; lane < lanes; lane++) read_rates(probe, 0, lane, 0, rates + (first + lane) * n);
    }
}

void probe_rates(Probe *probe, const double *x, double time, double *rates, double *jacobian)
{
    const System *system = probe->solver->system;
    const Space *space = &probe->space;
    const int kind = jacobian != NULL;
    const States *spot = &probe->spot[kind];
    lane_write(spot->coefficient, 0, 0, system->coefficients, probe->point->coefficient);
    *cell(spot->time, 0, 0) = time;
    write_items(space, spot, 0, 0, x);
    if (jacobian) write_unit_tangents(space, spot, 0);
    kernels_of(system)->equations(system, probe->point->has_drag)->force(spot, probe->force[kind]);
    read_rates(probe, kind, 0, 0, rates);
    for (int j = 0; jacobian && j < space->items; j++) {
        double column[MAX_ITEMS];
        read_rates(probe, kind, 0, 1 + j, column);
        for (int i = 0; i < space->items; i++) jacobian[i * space->items + j] = column[i];
    }
}

/* Free turns are free everywhere, so the test is made at small angles, whose rounding hides the least. */
bool turns_are_free(Probe *probe, const double *x, const double *turns)
{
    const Space *space = &probe->space;
    double place[2][MAX_ITEMS];
    double rates[2][MAX_ITEMS];
    double largest_angle = 1;
    for (int i = 0; i < space->items; i++) {
        place[0][i] = (space->is_angle[i] ? remainder(x[i], TWO_PI) : x[i]) + 0.01 * skew_direction(i);
        place[1][i] = place[0][i] + TWO_PI * turns[i];
        if (space->is_angle[i]) largest_angle = MAX(largest_angle, fabs(place[1][i]));
    }
    for (int side = 0; side < 2; side++) probe_rates(probe, place[side], M_SQRT1_2, rates[side], NULL);
    double change = 0;
    double size = 0;
    for (int i = 0; i < space->items; i++) {
        change += fabs(rates[1][i] - rates[0][i]);
        size += fabs(rates[0][i]);
    }
    return change <= 2e-13 * largest_angle * size;
}

typedef struct {
    Probe *probe;
    const Segments *segments;
    Leg leg;
    int next, finished;
    int64_t steps;
    int in_lane[MAX_LANES];
} Queue;

static bool begin_segment(void *context, Driver *driver, int lane)
{
    Queue *queue = context;
    const Segments *segments = queue->segments;
    const Space *space = &queue->probe->space;
    if (queue->next == segments->count) return false;
    const int k = queue->next++;
    queue->in_lane[lane] = k;
    double state[2 * MAX_ITEMS];
    state_of_items(space, segments->from + (ptrdiff_t)k * space->items, state);
    const double time = space->drive_period ? segments->first_time + k * segments->length : 0;
    flow_load(&driver->flow, lane, queue->probe->point->coefficient, state, time);
    if (segments->jacobians) write_unit_tangents(space, &driver->flow.now, lane);
    Leg leg = queue->leg;
    leg.duration = segments->length;
    leg.step = leg.duration / ceil(leg.duration / leg.step);
    driver_begin_leg(driver, lane, leg);
    return true;
}

static bool see_steps(void *context, Driver *driver)
{
    Queue *queue = context;
    const Segments *segments = queue->segments;
    queue->steps += __builtin_popcount(driver->moved);
    EACH_LANE(lane, segments->watch ? driver->moved : 0) segments->watch(segments->context, driver, lane);
    return true;
}

static void end_segment(void *context, Driver *driver, int lane, Status outcome)
{
    Queue *queue = context;
    const Segments *segments = queue->segments;
    const Space *space = &queue->probe->space;
    const ptrdiff_t n = space->items;
    const ptrdiff_t k = queue->in_lane[lane];
    if (outcome != STATUS_OK) {
        queue->next = segments->count;
        return;
    }
    queue->finished++;
    if (segments->to) read_items(space, &driver->flow.now, lane, 0, segments->to + k * n);
    for (int j = 0; segments->jacobians && j < n; j++) {
        double column[MAX_ITEMS];
        read_items(space, &driver->flow.now, lane, 1 + j, column);
        for (int i = 0; i < n; i++) segments->jacobians[(k * n + i) * n + j] = column[i];
    }
}

/* Along a branch the damping may have grown since the probe was aimed, or ceased to be uniform. */
static const Method *method_for_point(const Probe *probe, Leg *leg)
{
    if (probe->method != &rkn12) return probe->method;
    if (!probe->point->has_drag) {
        leg->longest_step = MIN(leg->longest_step, 1 / fabs(probe->point->coefficient[DAMPING]));
        return &rkn12;
    }
    leg->tolerance /= OVERESTIMATE;
    leg->longest_step *= dop853.longest / rkn12.longest;
    return &dop853;
}

int64_t probe_run(Probe *probe, const Segments *segments)
{
    if (!(segments->length > 0 && segments->length < INFINITY)) return 0;
    Driver *driver = segments->jacobians ? &probe->with_tangents : &probe->plain;
    Queue queue = {.probe = probe, .segments = segments, .leg = probe->leg};
    const Method *method = method_for_point(probe, &queue.leg);
    driver_begin(driver, method, probe->point->has_drag,
                 MIN(segments->count, block_lanes(probe->solver->system->isa)));
    local_control_begin(&probe->control, driver);
    driver_run(
        driver,
        &(LaneTask){.context = &queue, .refill = begin_segment, .observe = see_steps, .at_end = end_segment});
    return queue.finished == segments->count ? queue.steps : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the segment's end is written there */
bool probe_advance(Probe *probe, double *x, double time, double length)
{
    return length == 0 ||
           probe_run(probe, &(Segments){.count = 1, .first_time = time, .length = length, .from = x, .to = x});
}
