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

static void split(Flow *flow, int steps) { inline_split(position_force, SIZE, MAX_GROUP, false, flow, steps); }

INLINE real rescale(const real *p, int size, real factor, real *scaled)
{
    (void)size;
    for (int i = STIFFNESS; i < BOB_LINEAR; i++) scaled[i] = p[i];
    EACH(i, 3) scaled[INVERSE_MASS + i] = factor * p[INVERSE_MASS + i];
    return splat(1);
}

static void free_rk4(Flow *flow, int steps)
{
    inline_carried_rk4(position_force, rescale, SIZE, MAX_GROUP, false, flow, steps);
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
