/* DOP853's trial step for any system, and its dense output. */
#include "integrate/local_control.h"
#include "integrate/stages.h"
#include "integrate/step_error.h"
#include "numerics/hermite.h"

/* The acceleration at the start of the step is that at the end of the last, unless the task has set a state. */
static void find_first_stage(Flow *flow)
{
    const Rows fresh = flow->acceleration[1];
    if (flow->moved) accelerate(flow, &flow->now, fresh);
    for (int vector = 0; vector < flow->now.vectors; vector++) {
        const mask rejected = *vector_in(flow->rejected, vector) != 0;
        const mask changed = *vector_in(flow->changed, vector) != 0;
        const real *last = vector_in(flow->acceleration[DOP853_STAGES], vector);
        real *first = vector_in(flow->acceleration[0], vector);
        for (int i = 0; i < flow->now.coordinates; i++)
            first[i] = pick(changed, vector_in(fresh, vector)[i], pick(rejected, first[i], last[i]));
        *vector_in(flow->changed, vector) = splat(0);
    }
    flow->moved = 0;
}

/* What `count` rows of weights make of stage 0 and of stages `second` to `last`, for coordinate i. */
INLINE void weigh_stages(const Flow *flow, const NystromRow *rows, int count, int second, int last, int vector,
                         int i, Change *sums)
{
    const real *a = vector_in(flow->acceleration[0], vector) + i;
    const ptrdiff_t stride = stage_stride(flow->now.coordinates);
    EACH(k, count) sums[k] = (Change){rows[k].position[0] * *a, rows[k].velocity[0] * *a};
#pragma GCC unroll 1
    for (int j = second; j <= last; j++)
        EACH(k, count) {
            sums[k].q += rows[k].position[j] * a[j * stride];
            sums[k].v += rows[k].velocity[j] * a[j * stride];
        }
}

static void estimate_errors(Flow *flow, int vector)
{
    const int size = flow->now.size;
    const real h = *vector_in(flow->step, vector);
    const real *q = vector_in(flow->now.q, vector);
    const real *v = vector_in(flow->now.v, vector);
    real error[ERROR_ESTIMATES] = {0};
    for (int first = 0; first < flow->now.coordinates; first += size) {
        const real of_tangent = first ? weight_of_tangent(size, q + first, v + first) : splat(0);
        for (int i = 0; i < size; i++) {
            const Change weight = first ? weights_in_tangent(flow->system, i, of_tangent)
                                        : weights_of_motion(flow->system, i, q[i], v[i]);
            Change sums[ERROR_ESTIMATES];
            weigh_stages(flow, flow->weights.error, ERROR_ESTIMATES, DOP853_SECOND_ERROR_TERM,
                         DOP853_STAGES - 1, vector, first + i, sums);
            EACH(k, ERROR_ESTIMATES) error[k] = raise_error(error[k], weight, sums[k], h);
        }
    }
    EACH(k, ERROR_ESTIMATES) vector_in(flow->error, vector)[k] = error[k];
}

/* The two estimates go as h^6 and h^4, so their blend goes as h^8.  Its weight is that of Hairer's own code,
 * and its last term keeps 0/0 out of a state at rest. */
INLINE real blend_estimates(real e5, real e3)
{
    return e5 * e5 * inverse_root(e5 * e5 + 0.01 * e3 * e3 + 1e-300);
}

static void take_trial_step(Flow *flow)
{
    find_first_stage(flow);
    TrialStepper *inlined =
        flow->tangents <= MOST_INLINED_TANGENTS ? flow->equations->dop853_trial[flow->tangents] : NULL;
    if (inlined)
        inlined(flow);
    else
        find_stages(&(Steps){.flow = flow, .from = &flow->now, .step = flow->step, .end = flow->now.vectors}, 1,
                    DOP853_STAGES);
    drop_unused_positions(flow, &flow->trial);
    for (int vector = 0; vector < flow->now.vectors; vector++) {
        if (!inlined) estimate_errors(flow, vector);
        real *error = vector_in(flow->error, vector);
        *error = *vector_in(flow->step, vector) * blend_estimates(error[FIFTH_ORDER], error[THIRD_ORDER]);
    }
}

/* Hairer's form x0 + z (f0 + (1 - z) (f1 + z (f2 + (1 - z) (f3 + ...)))), multiplied out.  `rate` is h x'. */
INLINE void write_polynomial(const real x[2], const real rate[2], const real *terms, real *coefficient)
{
    const real change = x[1] - x[0];
    const real f[MAX_DEGREE] = {
        change, rate[0] - change, 2 * change - (rate[0] + rate[1]), terms[0], terms[1], terms[2], terms[3]};
    Polynomial p = {0};
    UNROLL(8)
    for (int k = MAX_DEGREE - 1; k >= 0; k--) {
        const bool times_z = k % 2 == 0; /* else times 1 - z */
        p.c[0] += f[k];
        UNROLL(8)
        for (int power = MAX_DEGREE - k; power > 0; power--)
            p.c[power] = times_z ? p.c[power - 1] : p.c[power] - p.c[power - 1];
        if (times_z) p.c[0] = splat(0);
    }
    p.c[0] = x[0];
    UNROLL(8)
    for (int power = 0; power <= MAX_DEGREE; power++) coefficient[power] = p.c[power];
}

/* It takes three more stages, so it is done only where a task asks. */
static void interpolate(Controller *controller, Driver *driver, int vector)
{
    const LocalControl *control = (const LocalControl *)controller;
    Flow *flow = &driver->flow;
    const Steps steps = {.flow = flow,
                         .from = &driver->before,
                         .step = driver->interval,
                         .first = vector,
                         .end = vector + 1,
                         .omits_tangents = true};
    find_stages(&steps, DOP853_STAGES + 1, DOP853_LAST_DENSE_STAGE);

    const int size = flow->now.size;
    const real h = *vector_in(driver->interval, vector);
    real *dense = vector_in(driver->dense, vector);
    for (int i = 0; i < size; i++) {
        const real q[] = {vector_in(driver->before.q, vector)[i], vector_in(flow->now.q, vector)[i]};
        const real v[] = {vector_in(driver->before.v, vector)[i], vector_in(flow->now.v, vector)[i]};
        const real a[] = {vector_in(flow->acceleration[0], vector)[i],
                          vector_in(flow->acceleration[DOP853_STAGES], vector)[i]};
        real q_terms[DOP853_DENSE_TERMS];
        real v_terms[DOP853_DENSE_TERMS];
        Change sums[DOP853_DENSE_TERMS];
        weigh_stages(flow, control->dop853_dense, DOP853_DENSE_TERMS, dop853_second_term(DOP853_STAGES),
                     DOP853_LAST_DENSE_STAGE, vector, i, sums);
        EACH(term, DOP853_DENSE_TERMS) {
            q_terms[term] = h * h * sums[term].q;
            v_terms[term] = h * sums[term].v;
        }
        if (i < size - flow->system->first_order) /* else the position stays zero */
            write_polynomial(q, (const real[]){h * v[0], h * v[1]}, q_terms,
                             dense + (ptrdiff_t)(MAX_DEGREE + 1) * i);
        write_polynomial(v, (const real[]){h * a[0], h * a[1]}, v_terms,
                         dense + (ptrdiff_t)(MAX_DEGREE + 1) * (size + i));
    }
}

const LocalMethod KERNEL(local_dop853) = {.take_trial_step = take_trial_step, .interpolate = interpolate};
