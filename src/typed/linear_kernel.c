/* A typed model's linear twin.  It is integrated with steps so short that their error is near rounding.  Where
 * it does not depend on time, one interval's matrix is found so, and then only multiplied. */
#include "integrate/fixed_control.h"
#include "integrate/local_control.h"
#include "lanes/real.h"
#include "typed/internal.h"

static const double PHASE_OF_A_STEP = 0.25;          /* DOP853 then loses under 1e-12 in a radian */
static const double MOST_STEPS = 1e5;                /* in an interval; a stiffer twin gets no values */
static const double LOCAL_TOLERANCE_OF_TWIN = 1e-11; /* a tighter one could not get across a jump */
enum { MOST_MATRIX_ITEMS = 12, DOUBLINGS = 3 };

/* [row][column] over the items of the state.  The last column is the motion from zero. */
typedef struct {
    real at[MOST_MATRIX_ITEMS][MOST_MATRIX_ITEMS + 1];
} Propagator;

typedef struct {
    System system; /* of the deviation from `about` */
    Driver twin, basis;
    FixedControl control;
    LocalControl local; /* for a drive with pulses or switches */
    bool has_matrix, has_features;
    int items;
    real built_for[BLOCK_VECTORS]; /* the intervals of the propagators */
    Propagator propagator[BLOCK_VECTORS];
} Twin;

static void *linear_create(const System *system, Arena *arena)
{
    Twin *twin = TAKE(arena, Twin, 1);
    if (!twin) return NULL;
    twin->system = *system;
    twin->system.model = system->model->linearised;
    twin->items = state_items(system);
    twin->has_matrix = typed_of(system)->is_autonomous_linear && twin->items <= MOST_MATRIX_ITEMS;
    driver_create(&twin->twin, &twin->system, (DriverOptions){0}, arena);
    twin->has_features = !typed_of(system)->is_autonomous_linear && typed_of(system)->function[FORESIGHT].count;
    if (twin->has_features) local_control_create(&twin->local, &twin->system, arena);
    if (twin->has_matrix)
        driver_create(&twin->basis, &twin->system, (DriverOptions){.tangents = twin->items}, arena);
    return twin;
}

/* Part 0 is the motion, and part j its j-th tangent. */
INLINE real *item_in(const Twin *twin, const States *states, int vector, int part, int item)
{
    const int size = states->size;
    const int place = place_of_item(&twin->system, item);
    return place < size ? vector_in(states->q, vector) + part * size + place
                        : vector_in(states->v, vector) + part * size + (place - size);
}

static void take_sample(const Twin *twin, LinearFlow *flow)
{
    const States states = states_from(&twin->twin.flow.now, 0, flow->vectors);
    twin->twin.flow.equations->sample(&states, flow->sample);
}

static void linear_start(LinearFlow *flow, Rows q, Rows v)
{
    Twin *twin = flow->own;
    const States *now = &twin->twin.flow.now;
    driver_begin(&twin->twin, &dop853, true, flow->vectors * LANES);
    if (memcmp(now->coefficient.data, flow->coefficient.data,
               sizeof(double) * doubles_in(flow->coefficient, flow->vectors)) != 0)
        memset(twin->built_for, 0, sizeof twin->built_for);
    rows_copy(now->coefficient, flow->coefficient, flow->vectors);
    rows_copy(now->q, q, flow->vectors);
    rows_copy(now->v, v, flow->vectors);
    for (int vector = 0; vector < flow->vectors; vector++)
        for (int i = 0; i < now->size; i++)
            vector_in(place_of_coordinate(&twin->system, i) == i ? now->q : now->v, vector)[i] -=
                vector_in(now->coefficient, vector)[ABOUT + i];
    take_sample(twin, flow);
}

static void integrate(Twin *twin, Driver *driver, const LinearFlow *flow, double part_of_interval)
{
    fixed_control_begin(&twin->control, driver, 1);
    for (int lane = 0; lane < flow->vectors * LANES; lane++) {
        const double time = *cell(flow->interval, 0, lane) * part_of_interval;
        const double steps = 1 + floor(time * *cell(flow->coefficient, LINEAR_RATE, lane) / PHASE_OF_A_STEP);
        if (time > 0)
            driver_begin_leg(driver, lane,
                             steps <= MOST_STEPS ? (Leg){.step = time / steps, .steps = (int64_t)steps}
                                                 : (Leg){.step = NAN, .steps = 1});
    }
    driver_run(driver, &(LaneTask){0});
}

static void spoil_if_failed(void *context, Driver *driver, int lane, Status outcome)
{
    (void)context;
    for (int i = 0; outcome != STATUS_OK && i < driver->flow.now.size; i++) {
        *cell(driver->flow.now.q, i, lane) = NAN;
        *cell(driver->flow.now.v, i, lane) = NAN;
    }
}

static void integrate_locally(Twin *twin, const LinearFlow *flow)
{
    local_control_begin(&twin->local, &twin->twin);
    for (int lane = 0; lane < flow->vectors * LANES; lane++) {
        const double time = *cell(flow->interval, 0, lane);
        const double step = fmin(time, PHASE_OF_A_STEP / *cell(flow->coefficient, LINEAR_RATE, lane));
        const Leg leg = {
            .step = step, .duration = time, .tolerance = LOCAL_TOLERANCE_OF_TWIN, .longest_step = step};
        flow_mark_moved(&twin->twin.flow, lane);
        if (time > 0) driver_begin_leg(&twin->twin, lane, leg);
    }
    driver_run(&twin->twin, &(LaneTask){.at_end = spoil_if_failed});
}

static void double_interval(Propagator *propagator, int items)
{
    Propagator twice;
    for (int row = 0; row < items; row++)
        for (int column = 0; column <= items; column++) {
            real sum = column == items ? propagator->at[row][items] : splat(0);
            for (int k = 0; k < items; k++) sum += propagator->at[row][k] * propagator->at[k][column];
            twice.at[row][column] = sum;
        }
    for (int row = 0; row < items; row++)
        memcpy(propagator->at[row], twice.at[row], sizeof(real) * (size_t)(items + 1));
}

/* Zero, with a tangent along each item. */
static void load_basis(Twin *twin, const LinearFlow *flow)
{
    const States *basis = &twin->basis.flow.now;
    const int items = twin->items;
    driver_begin(&twin->basis, &dop853, true, flow->vectors * LANES);
    rows_copy(basis->coefficient, flow->coefficient, flow->vectors);
    rows_clear(basis->q);
    rows_clear(basis->v);
    for (int vector = 0; vector < flow->vectors; vector++)
        for (int item = 0; item < items; item++) *item_in(twin, basis, vector, 1 + item, item) = splat(1);
}

static void build_propagators(Twin *twin, const LinearFlow *flow)
{
    const States *basis = &twin->basis.flow.now;
    const int items = twin->items;
    load_basis(twin, flow);
    integrate(twin, &twin->basis, flow, 1.0 / (1 << DOUBLINGS));
    for (int vector = 0; vector < flow->vectors; vector++) {
        for (int row = 0; row < items; row++)
            for (int column = 0; column <= items; column++)
                twin->propagator[vector].at[row][column] =
                    *item_in(twin, basis, vector, (column + 1) % (items + 1), row);
        for (int doubling = 0; doubling < DOUBLINGS; doubling++)
            double_interval(&twin->propagator[vector], items);
        twin->built_for[vector] = *vector_in(flow->interval, vector);
    }
}

INLINE void multiply(Twin *twin, const LinearFlow *flow, int items)
{
    for (int vector = 0; vector < flow->vectors; vector++) {
        const Propagator *propagator = &twin->propagator[vector];
        const mask moves = *vector_in(flow->interval, vector) > 0;
        real *place[MOST_MATRIX_ITEMS];
        real old[MOST_MATRIX_ITEMS];
        UNROLL(6)
        for (int item = 0; item < items; item++) {
            place[item] = item_in(twin, &twin->twin.flow.now, vector, 0, item);
            old[item] = *place[item];
        }
        for (int row = 0; row < items; row++) {
            real sum = propagator->at[row][items];
            UNROLL(6)
            for (int k = 0; k < items; k++) sum += propagator->at[row][k] * old[k];
            *place[row] = pick(moves, sum, old[row]);
        }
    }
}

static void advance_by_matrix(Twin *twin, const LinearFlow *flow)
{
    mask is_stale = {0};
    for (int vector = 0; vector < flow->vectors; vector++) {
        const real interval = *vector_in(flow->interval, vector);
        is_stale |= (interval > 0) & (interval != twin->built_for[vector]);
    }
    if (any(is_stale)) build_propagators(twin, flow);
    switch (twin->items) {
    case 2: multiply(twin, flow, 2); break;
    case 4: multiply(twin, flow, 4); break;
    case 6: multiply(twin, flow, 6); break;
    default: multiply(twin, flow, twin->items);
    }
}

static void linear_advance(LinearFlow *flow)
{
    Twin *twin = flow->own;
    if (twin->has_matrix && flow->keeps_intervals)
        advance_by_matrix(twin, flow);
    else if (twin->has_features)
        integrate_locally(twin, flow);
    else
        integrate(twin, &twin->twin, flow, 1);
    take_sample(twin, flow);
}

/* `forces` are those of the basis, which leave out the uniform damping.  Returns where they are -K y alone,
 * with a symmetric K that its diagonal dominates. */
static mask only_swings(const Twin *twin, const real *forces, real damping)
{
    const double rounding = 1e-14;
    const int n = twin->system.size;
    real column[MOST_MATRIX_ITEMS][MOST_MATRIX_ITEMS / 2] = {0};
    for (int item = 0; item < twin->items; item++)
        for (int i = 0; i < n; i++) column[place_of_item(&twin->system, item)][i] = forces[(1 + item) * n + i];
    mask swings = damping >= 0;
    for (int i = 0; i < n; i++) {
        real others = splat(0);
        for (int j = 0; j < n; j++) {
            others += j == i ? splat(0) : magnitude(column[j][i]);
            swings &= magnitude(column[j][i] - column[i][j]) <= rounding * magnitude(column[i][j]);
            swings &= magnitude(column[n + j][i]) <= rounding * damping;
        }
        swings &= (others <= -column[i][i]) & (forces[i] == 0);
    }
    return swings;
}

/* The modes of such a model are orthogonal, and none grows.  So a deviation that starts from rest never gets
 * longer. */
static void linear_bound(const LinearFlow *flow, Rows bounds)
{
    Twin *twin = flow->own;
    const Flow *basis = &twin->basis.flow;
    const States *now = &twin->twin.flow.now;
    for (int vector = 0; vector < flow->vectors; vector++) *vector_in(bounds, vector) = splat(INFINITY);
    if (!twin->has_matrix || twin->system.first_order) return;
    load_basis(twin, flow);
    basis->equations->force(&basis->now, basis->force);
    for (int vector = 0; vector < flow->vectors; vector++) {
        mask is_bounded =
            only_swings(twin, vector_in(basis->force, vector), vector_in(flow->coefficient, vector)[DAMPING]);
        real squared = splat(0);
        for (int i = 0; i < now->size; i++) {
            is_bounded &= vector_in(now->v, vector)[i] == 0;
            squared += vector_in(now->q, vector)[i] * vector_in(now->q, vector)[i];
        }
        *vector_in(bounds, vector) = pick(is_bounded, root(squared), splat(INFINITY));
    }
}

const ModelKernels KERNEL(typed_kernels) = {.equations = typed_equations,
                                            .linear_create = linear_create,
                                            .linear_start = linear_start,
                                            .linear_advance = linear_advance,
                                            .linear_bound = linear_bound,
                                            .shares = typed_shares};
const ModelKernels KERNEL(linearised_kernels) = {.equations = linearised_equations};
