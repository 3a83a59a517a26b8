/* The elastic pendulum's equations on a block, and its inlined steppers. */
#define MAX_SIZE 4
#define MAX_GROUP 2
#include "models/elastic_kernel.h"
#include "integrate/steppers.h"

INLINE void force_with_tangents(bool has_drag, const States *at, Rows forces)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *q = vector_in(at->q, vector);
        const real *v = vector_in(at->v, vector);
        real *a = vector_in(forces, vector);
        elastic_force(p, has_drag, q, v, a);
        for (int first = SIZE; first < at->coordinates; first += SIZE)
            elastic_tangent(p, has_drag, q, v, q + first, v + first, a + first);
    }
}

INLINE void take_sample(bool has_drag, const States *at, Rows samples)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *q = vector_in(at->q, vector);
        const real *v = vector_in(at->v, vector);
        real a[SIZE];
        real jerk[SIZE];
        real *sample = vector_in(samples, vector);
        elastic_force(p, has_drag, q, v, a);
        elastic_tangent(p, has_drag, q, v, v, a, jerk);
        EACH(i, SIZE) {
            sample[i] = q[i];
            sample[AT_V + i] = v[i];
            sample[AT_A + i] = a[i];
            sample[AT_JERK + i] = jerk[i];
        }
    }
}

static void free_force(const States *at, Rows a) { force_with_tangents(false, at, a); }
static void dragged_force(const States *at, Rows a) { force_with_tangents(true, at, a); }
static void free_sample(const States *at, Rows sample) { take_sample(false, at, sample); }
static void dragged_sample(const States *at, Rows sample) { take_sample(true, at, sample); }

#define DEFINE_DOP853_TRIAL(name, has_drag)                                                              \
    INLINE void name##_of_state(const real *p, int size, const real *q, const real *v, const real *sine, \
                                const real *cosine, real *a)                                             \
    {                                                                                                    \
        (void)size;                                                                                      \
        (void)sine;                                                                                      \
        (void)cosine;                                                                                    \
        elastic_force(p, has_drag, q, v, a);                                                             \
    }                                                                                                    \
    static void name##_dop853_trial(Flow *flow)                                                          \
    {                                                                                                    \
        inline_dop853_trial(name##_of_state, NULL, SIZE, MAX_GROUP, 0, flow);                            \
    }

DEFINE_DOP853_TRIAL(free, false)
DEFINE_DOP853_TRIAL(dragged, true)

static void rkn12_trial(Flow *flow) { inline_rkn12_trial(free_of_state, NULL, SIZE, MAX_GROUP, 0, flow); }

INLINE void position_force(const real *p, int size, const real *q, const real *sine, const real *cosine,
                           real *a)
{
    (void)size;
    (void)sine;
    (void)cosine;
    elastic_force(p, false, q, NULL, a);
}

static void split(Flow *flow, int steps) { inline_split(position_force, SIZE, false, flow, steps); }

/* RK4 steps the spans s of the springs, in place of the bobs, since that takes fewer operations:
 *     s_i'' = sum over j of (STRETCH_ij + SLACK_ij / |s_j|) s_j + (0, WEIGHT_i). */
enum { STRETCH = DAMPING + 1, SLACK = STRETCH + 4, WEIGHT = SLACK + 4 };

INLINE real coefficients_of_spans(const real *p, int size, real factor, real *scaled)
{
    (void)size;
    const real *m = p + INVERSE_MASS;
    const real by_tension[2][2] = {{-m[0], m[0] - m[1]}, {m[0] - m[1], 2 * m[1] - m[0] - m[2]}};
    EACH(i, 2) {
        EACH(j, 2) {
            scaled[STRETCH + 2 * i + j] = factor * by_tension[i][j] * p[STIFFNESS + j];
            scaled[SLACK + 2 * i + j] = -scaled[STRETCH + 2 * i + j] * p[FREE_LENGTH + j];
        }
        scaled[WEIGHT + i] =
            factor * (by_tension[i][0] * p[HANGING_TENSION] + by_tension[i][1] * p[HANGING_TENSION + 1]);
    }
    return splat(1);
}

INLINE void force_on_spans(const real *p, int size, const real *s, const real *sine, const real *cosine,
                           real *a)
{
    (void)size;
    (void)sine;
    (void)cosine;
    real inverse_length[2];
    two_inverse_roots(dot(of_bob(s, 0), of_bob(s, 0)), dot(of_bob(s, 1), of_bob(s, 1)), inverse_length);
    EACH(i, 2) {
        real pull[2];
        EACH(j, 2) pull[j] = p[STRETCH + 2 * i + j] + p[SLACK + 2 * i + j] * inverse_length[j];
        a[2 * i] = pull[0] * s[0] + pull[1] * s[2];
        a[2 * i + 1] = (p[WEIGHT + i] + pull[0] * s[1]) + pull[1] * s[3];
    }
}

/* The spans are stepped in the trial state.  Each bob then moves by the change of the spans above it. */
static void free_rk4(Flow *flow, int steps)
{
    const States bobs = flow->now;
    real first[BLOCK_VECTORS][SIZE];
    for (int vector = 0; vector < bobs.vectors; vector++)
        EACH(j, 2) {
            const Plane span = spring_span(vector_in(bobs.coefficient, vector), vector_in(bobs.q, vector), j);
            const Plane rate = across_spring(vector_in(bobs.v, vector), j);
            memcpy(&first[vector][2 * j], &span, sizeof span);
            memcpy(vector_in(flow->trial.q, vector) + j + j, &span, sizeof span);
            memcpy(vector_in(flow->trial.v, vector) + j + j, &rate, sizeof rate);
        }
    flow->now.q = flow->trial.q;
    flow->now.v = flow->trial.v;
    inline_carried_rk4(force_on_spans, coefficients_of_spans, SIZE, MAX_GROUP, false, flow, steps);
    flow->now = bobs;
    for (int vector = 0; vector < bobs.vectors; vector++) {
        const real *span = vector_in(flow->trial.q, vector);
        const real *rate = vector_in(flow->trial.v, vector);
        const mask moves = *vector_in(flow->step, vector) != 0;
        EACH(i, SIZE) {
            const real change = span[i] - first[vector][i];
            real *v = vector_in(bobs.v, vector) + i;
            vector_in(bobs.q, vector)[i] += i < 2 ? change : change + (span[i - 2] - first[vector][i - 2]);
            *v = pick(moves, i < 2 ? rate[i] : rate[i] + rate[i - 2], *v);
        }
    }
}

static void sharpness(const States *at, Rows peaks)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        real *peak = vector_in(peaks, vector);
        EACH(j, 2) {
            const Plane span = spring_span(vector_in(at->coefficient, vector), vector_in(at->q, vector), j);
            const Plane v = across_spring(vector_in(at->v, vector), j);
            const real squared = dot(v, v);
            const real inverse = inverse_root(squared * dot(span, span) + NEVER_QUITE_STILL);
            *peak = larger((double)PASSING_WEIGHT * squared * inverse, *peak);
        }
    }
}

static const Equations *equations(const System *system, bool has_drag)
{
    (void)system;
    static const Equations without_drag = {.force = free_force,
                                           .sample = free_sample,
                                           .sharpness = sharpness,
                                           .split = split,
                                           .carried_rk4 = free_rk4,
                                           .dop853_trial = {free_dop853_trial},
                                           .rkn12_trial = {rkn12_trial}};
    static const Equations with_drag = {.force = dragged_force,
                                        .sample = dragged_sample,
                                        .sharpness = sharpness,
                                        .dop853_trial = {dragged_dop853_trial}};
    return has_drag ? &with_drag : &without_drag;
}

const ModelKernels KERNEL(elastic_kernels) = {
    .equations = equations,
    .linear_start = KERNEL(elastic_linear_start),
    .linear_advance = KERNEL(elastic_linear_advance),
    .shares = KERNEL(elastic_shares),
};
