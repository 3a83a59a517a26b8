/* The weights of rkn12, its trial step for any system, and its dense output. */
#include "integrate/local_control.h"
#include "integrate/rkn12_stages.h"

typedef struct {
    real up, down;
} Exponentials;

/* exp(+-part x) for x up to 1/2, from as many terms of cosh and sinh as the part needs. */
INLINE Exponentials exponentials(double part, real x)
{
    static const double inverse_factorial[] = {
        1,         1,          1. / 2,      1. / 6,       1. / 24,       1. / 120,       1. / 720,
        1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
    const int terms = part < 0.06 ? 4 : part < 0.3 ? 5 : part < 0.6 ? 6 : 7;
    const real y = part * x;
    const real z = y * y;
    real even = splat(inverse_factorial[2 * terms - 2]);
    real odd = splat(inverse_factorial[2 * terms - 1]);
    UNROLL(6)
    for (int k = 2 * terms - 4; k >= 0; k -= 2) {
        even = inverse_factorial[k] + z * even;
        odd = inverse_factorial[k + 1] + z * odd;
    }
    return (Exponentials){.up = even + y * odd, .down = even - y * odd};
}

static void weigh_stages(Flow *flow, int vector)
{
    const real h = *vector_in(flow->step, vector);
    const real x = 0.5 * h * vector_in(flow->now.coefficient, vector)[DAMPING];
    real *weight = vector_in(flow->stages, vector);
    weight[RKN12_PULL] = x * x;
    if (!any(x != 0)) {
        for (int item = 0; item < RKN12_PULL; item++) weight[item] = h;
        weight[RKN12_DECAY] = splat(1);
        return;
    }
    UNROLL(17)
    for (int stage = 0; stage < RKN12_STAGES; stage++) {
        const Exponentials e = exponentials(RKN12_NODES[stage], x);
        weight[RKN12_ITEMS * stage + GROWN_STEP] = h * e.up;
        weight[RKN12_ITEMS * stage + SHRUNK_STEP] = h * e.down;
        if (stage == RKN12_STAGES - 1) weight[RKN12_DECAY] = e.down;
    }
}

INLINE Change sum_of_kicks(const Flow *flow, const Rkn12Row *row, int vector, int i)
{
    const real *kick = vector_in(flow->acceleration[0], vector) + i;
    const ptrdiff_t stride = stage_stride(flow->now.coordinates);
    Change sum = {row->position[0] * *kick, row->velocity[0] * *kick};
    UNROLL(1)
    for (int j = RKN12_SECOND_TERM; j < RKN12_STAGES; j++) {
        sum.q += row->position[j] * kick[j * stride];
        sum.v += row->velocity[j] * kick[j * stride];
    }
    return sum;
}

/* The trial state gets the stage's positions, and its slopes in place of the velocities. */
static void place_stage(Flow *flow, int stage, int vector)
{
    enum { AT_ONCE = 4 }; /* coordinates, whose sums need not wait for each other */
    const int count = flow->now.coordinates;
    const ptrdiff_t stride = stage_stride(count);
    const double *row = rkn12_tableau.stage[stage];
    const real shrunk_step = vector_in(flow->stages, vector)[RKN12_ITEMS * stage + SHRUNK_STEP];
    *vector_in(flow->trial.time, vector) =
        *vector_in(flow->now.time, vector) + RKN12_NODES[stage] * *vector_in(flow->step, vector);
    for (int first = 0; first < count; first += AT_ONCE) {
        int item[AT_ONCE];
        real slope[AT_ONCE];
        EACH(i, AT_ONCE) {
            item[i] = first + i < count ? first + i : first;
            slope[i] = RKN12_NODES[stage] * vector_in(flow->now.v, vector)[item[i]];
        }
        const real *kick = vector_in(flow->acceleration[0], vector);
        for (int j = 0; j < stage; j++, kick += stride)
            EACH(i, AT_ONCE) slope[i] += row[j] * kick[item[i]];
        EACH(i, AT_ONCE) {
            vector_in(flow->trial.q, vector)[item[i]] =
                vector_in(flow->now.q, vector)[item[i]] + shrunk_step * slope[i];
            vector_in(flow->trial.v, vector)[item[i]] = slope[i];
        }
    }
}

static void end_step(Flow *flow, int vector)
{
    const int size = flow->now.size;
    const real h = *vector_in(flow->step, vector);
    const real damping = vector_in(flow->now.coefficient, vector)[DAMPING];
    const real decay = vector_in(flow->stages, vector)[RKN12_DECAY];
    const real *q = vector_in(flow->now.q, vector);
    const real *v = vector_in(flow->now.v, vector);
    real error = splat(0);
    for (int first = 0; first < flow->now.coordinates; first += size) {
        const real of_tangent = first ? weight_of_tangent(size, q + first, v + first) : splat(0);
        for (int i = first; i < first + size; i++) {
            const Change sum = sum_of_kicks(flow, &rkn12_tableau.step, vector, i);
            const Change end = undo_transformation(q[i], v[i] + sum.q, v[i] + sum.v, h, damping, decay);
            const Change weight =
                first ? (Change){of_tangent, of_tangent} : weights_of_motion(flow->system, i, q[i], v[i]);
            vector_in(flow->trial.q, vector)[i] = end.q;
            vector_in(flow->trial.v, vector)[i] = end.v;
            error = raise_error(error, weight, sum_of_kicks(flow, &rkn12_tableau.error, vector, i), h);
        }
    }
    *vector_in(flow->error, vector) = error;
}

static void take_any_trial_step(Flow *flow)
{
    States trial = flow->trial;
    trial.vectors = flow->now.vectors;
    for (int stage = 0; stage < RKN12_STAGES; stage++) {
        for (int vector = 0; vector < trial.vectors; vector++) place_stage(flow, stage, vector);
        flow->equations->force(&trial, flow->acceleration[stage]);
        for (int vector = 0; vector < trial.vectors; vector++) {
            const real *weight = vector_in(flow->stages, vector);
            const real *slope = vector_in(trial.v, vector);
            real *kick = vector_in(flow->acceleration[stage], vector);
            for (int i = 0; i < trial.coordinates; i++)
                kick[i] = weight[RKN12_ITEMS * stage + GROWN_STEP] * kick[i] + weight[RKN12_PULL] * slope[i];
        }
    }
    for (int vector = 0; vector < trial.vectors; vector++) end_step(flow, vector);
}

static void take_trial_step(Flow *flow)
{
    for (int vector = 0; vector < flow->now.vectors; vector++)
        if (flow->estimates_error || flow->retimed >> vector & 1) weigh_stages(flow, vector);
    flow->retimed = 0;
    TrialStepper *inlined =
        flow->tangents <= MOST_INLINED_TANGENTS ? flow->equations->rkn12_trial[flow->tangents] : NULL;
    (inlined ? inlined : take_any_trial_step)(flow);
}

/* From the values at the dense nodes to the coefficients, in place, by Newton's divided differences. */
INLINE void fit_polynomial(real *c)
{
    const double *z = RKN12_DENSE_NODES;
    UNROLL(8)
    for (int order = 1; order <= MAX_DEGREE; order++) {
        UNROLL(8)
        for (int k = MAX_DEGREE; k >= order; k--) c[k] = (c[k] - c[k - 1]) * (1 / (z[k] - z[k - order]));
    }
    UNROLL(8)
    for (int node = MAX_DEGREE - 1; node > 0; node--) {
        UNROLL(8)
        for (int k = node; k < MAX_DEGREE; k++) c[k] -= z[node] * c[k + 1];
    }
}

static void interpolate(Controller *controller, Driver *driver, int vector)
{
    enum { INNER = MAX_DEGREE - 1 };
    const Rkn12Row *rows = ((const LocalControl *)controller)->rkn12_dense;
    const Flow *flow = &driver->flow;
    const int size = flow->now.size;
    const ptrdiff_t stride = stage_stride(flow->now.coordinates);
    const real h = *vector_in(driver->interval, vector);
    const real damping = vector_in(flow->now.coefficient, vector)[DAMPING];
    real decay[INNER];
    UNROLL(8)
    for (int k = 0; k < INNER; k++) decay[k] = exponentials(RKN12_DENSE_NODES[k + 1], 0.5 * h * damping).down;
    for (int i = 0; i < size; i++) {
        const real *kick = vector_in(flow->acceleration[0], vector) + i;
        real q[MAX_DEGREE + 1] = {
            vector_in(driver->before.q, vector)[i], [MAX_DEGREE] = vector_in(flow->now.q, vector)[i]};
        real v[MAX_DEGREE + 1] = {
            vector_in(driver->before.v, vector)[i], [MAX_DEGREE] = vector_in(flow->now.v, vector)[i]};
        Change sum[INNER] = {0};
        UNROLL(1)
        for (int j = 0; j < RKN12_STAGES; j = j ? j + 1 : RKN12_SECOND_TERM) {
            UNROLL(8)
            for (int k = 0; k < INNER; k++) {
                sum[k].q += rows[k].position[j] * kick[j * stride];
                sum[k].v += rows[k].velocity[j] * kick[j * stride];
            }
        }
        UNROLL(8)
        for (int k = 0; k < INNER; k++) {
            const Change at = undo_transformation(q[0], RKN12_DENSE_NODES[k + 1] * v[0] + sum[k].q,
                                                  v[0] + sum[k].v, h, damping, decay[k]);
            q[k + 1] = at.q;
            v[k + 1] = at.v;
        }
        fit_polynomial(q);
        fit_polynomial(v);
        memcpy(vector_in(driver->dense, vector) + (ptrdiff_t)(MAX_DEGREE + 1) * i, q, sizeof q);
        memcpy(vector_in(driver->dense, vector) + (ptrdiff_t)(MAX_DEGREE + 1) * (size + i), v, sizeof v);
    }
}

const LocalMethod KERNEL(local_rkn12) = {.take_trial_step = take_trial_step, .interpolate = interpolate};
