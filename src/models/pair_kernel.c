/* The pair's equations on a block, and its inlined steppers. */
#define MAX_SIZE 2
#define MAX_GROUP 4
#include "integrate/steppers.h"
#include "models/pair.h"

Stepper KERNEL(pair_split_one_tangent), KERNEL(pair_split_four_tangents);

static void force(const States *at, Rows forces)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *q = vector_in(at->q, vector);
        real sine[2];
        real cosine[2];
        real *f = vector_in(forces, vector);
        EACH(i, 2) sine_cosine(q[i], &sine[i], &cosine[i]);
        pair_force(p, 2, q, sine, cosine, f);
        for (int first = 2; first < at->coordinates; first += 2) pair_tangent(p, cosine, q + first, f + first);
    }
}

static void sample(const States *at, Rows samples)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *q = vector_in(at->q, vector);
        const real *v = vector_in(at->v, vector);
        real sine[2];
        real cosine[2];
        real f[2];
        real change[2];
        real *out = vector_in(samples, vector);
        EACH(i, 2) sine_cosine(q[i], &sine[i], &cosine[i]);
        pair_force(p, 2, q, sine, cosine, f);
        pair_tangent(p, cosine, v, change);
        EACH(i, 2) {
            const real a = f[i] - p[DAMPING] * v[i];
            out[2 * POSITION + i] = q[i];
            out[2 * VELOCITY + i] = v[i];
            out[2 * ACCELERATION + i] = a;
            out[2 * JERK + i] = change[i] - p[DAMPING] * a;
        }
    }
}

static void sharpness(const States *at, Rows peaks)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *v = vector_in(at->v, vector);
        real *peak = vector_in(peaks, vector);
        *peak = larger(larger(magnitude(v[0]), magnitude(v[1])), *peak);
    }
}

static void split(Flow *flow, int steps) { inline_split(pair_force, 2, false, flow, steps); }
static void low_precision_split(Flow *flow, int steps) { inline_split(pair_force, 2, true, flow, steps); }

INLINE void force_of_state(const real *p, int size, const real *q, const real *v, const real *sine,
                           const real *cosine, real *f)
{
    (void)v;
    pair_force(p, size, q, sine, cosine, f);
}

INLINE void tangent_of_state(const real *p, const real *q, const real *v, const real *sine, const real *cosine,
                             const real *dq, const real *dv, real *change)
{
    (void)q;
    (void)v;
    (void)sine;
    (void)dv;
    pair_tangent(p, cosine, dq, change);
}

static void dop853_trial(Flow *flow) { inline_dop853_trial(force_of_state, NULL, 2, 2, 0, flow); }
static void rkn12_with_one_tangent(Flow *flow)
{
    inline_rkn12_trial(force_of_state, tangent_of_state, 2, 1, 1, flow);
}
static void rkn12_with_four_tangents(Flow *flow)
{
    inline_rkn12_trial(force_of_state, tangent_of_state, 2, 1, 4, flow);
}

static void rkn12_trial(Flow *flow)
{
    if (flow->now.vectors > 2)
        inline_rkn12_trial(force_of_state, NULL, 2, 4, 0, flow);
    else
        inline_rkn12_trial(force_of_state, NULL, 2, 2, 0, flow);
}

INLINE real rescale(const real *p, int size, real factor, real *scaled)
{
    scaled[COUPLING] = factor * p[COUPLING];
    EACH(i, size) scaled[DRIVE + i] = factor * p[DRIVE + i];
    return factor;
}

static void carried_rk4(Flow *flow, int steps)
{
    inline_carried_rk4(pair_force, rescale, 2, 2, true, flow, steps);
}

static const Equations *equations(const System *system, bool has_drag)
{
    (void)system;
    (void)has_drag;
    static const Equations only = {
        .force = force,
        .sample = sample,
        .sharpness = sharpness,
        .split = split,
        .carried_rk4 = carried_rk4,
        .low_precision_split = low_precision_split,
        .dop853_trial = {dop853_trial},
        .rkn12_trial = {rkn12_trial, [1] = rkn12_with_one_tangent, [4] = rkn12_with_four_tangents},
        .split_with_tangents = {[1] = KERNEL(pair_split_one_tangent), [4] = KERNEL(pair_split_four_tangents)}};
    return &only;
}

const ModelKernels KERNEL(pair_kernels) = {.equations = equations};
