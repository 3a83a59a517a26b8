/* The chain's kernels for one length, SIZE, and each spring law.  The including file defines SIZE, MAX_SIZE
 * and MAX_GROUP: a constant length keeps a short chain in registers.  For unequal pendulums it defines IS_RIG
 * as 1. */
#pragma once
#ifndef IS_RIG
#define IS_RIG 0
#endif
#define USES_COSINES 1
#define DAMPING_STRIDE (IS_RIG * RIG_ITEMS)
#include "models/chain.h"

#include "integrate/steppers.h"

INLINE void force_with_tangents(Law law, int n, const States *at, Rows forces)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *q = vector_in(at->q, vector);
        real sine[MAX_SIZE];
        real cosine[MAX_SIZE];
        real *force = vector_in(forces, vector);
        EACH(i, n) sine_cosine(q[i], &sine[i], &cosine[i]);
        chain_force(law, IS_RIG, p, n, q, sine, cosine, force);
        for (int first = n; first < at->coordinates; first += n)
            chain_tangent(law, IS_RIG, p, n, q, sine, cosine, q + first, force + first);
    }
}

INLINE void take_sample(Law law, int n, const States *at, Rows samples)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *q = vector_in(at->q, vector);
        const real *v = vector_in(at->v, vector);
        real sine[MAX_SIZE];
        real cosine[MAX_SIZE];
        real force[MAX_SIZE];
        real change[MAX_SIZE];
        real *sample = vector_in(samples, vector);
        EACH(i, n) sine_cosine(q[i], &sine[i], &cosine[i]);
        chain_force(law, IS_RIG, p, n, q, sine, cosine, force);
        chain_tangent(law, IS_RIG, p, n, q, sine, cosine, v, change);
        EACH(i, n) {
            const real a = force[i] - p[DAMPING_OF(i)] * v[i];
            sample[POSITION * n + i] = q[i];
            sample[VELOCITY * n + i] = v[i];
            sample[ACCELERATION * n + i] = a;
            sample[JERK * n + i] = change[i] - p[DAMPING_OF(i)] * a;
        }
    }
}

/* A real spring's force reverses at zero length.  A passage near that must be resolved twice as well. */
INLINE real spring_sharpness(const real *p, int n, const real *q, const real *v)
{
    real sine[MAX_SIZE];
    real cosine[MAX_SIZE];
    real rate = splat(0);
    EACH(i, n) sine_cosine(q[i], &sine[i], &cosine[i]);
    EACH(i, n - 1) {
        const real length = span_between(p[SPACING], ROD(i), ROD(i + 1)).length;
        const real vx = v[i + 1] * cosine[i + 1] - v[i] * cosine[i];
        const real vy = v[i + 1] * sine[i + 1] - v[i] * sine[i];
        const real turning = (double)SPRING_TURN_WEIGHT * root(vx * vx + vy * vy);
        const real passing = 2.0 * SPRING_TURN_WEIGHT * (magnitude(v[i]) + magnitude(v[i + 1]));
        rate = larger(pick(4 * length < p[SPACING], passing, turning) / length, rate);
    }
    return rate;
}

INLINE void raise_sharpness(Law law, int n, const States *at, Rows peaks)
{
    for (int vector = 0; law != LAW_LINEAR && vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *v = vector_in(at->v, vector);
        real peak = *vector_in(peaks, vector);
        EACH(i, n) peak = larger(magnitude(v[i]), peak);
        if (law == LAW_REAL) peak = larger(spring_sharpness(p, n, vector_in(at->q, vector), v), peak);
        *vector_in(peaks, vector) = peak;
    }
}

#define DEFINE_LAW(name, law)                                                                                 \
    static void name##_force(const States *at, Rows force) { force_with_tangents(law, SIZE(at), at, force); } \
    static void name##_sample(const States *at, Rows sample) { take_sample(law, SIZE(at), at, sample); }      \
    static void name##_sharpness(const States *at, Rows peak) { raise_sharpness(law, SIZE(at), at, peak); }

INLINE real rescale_chain(const real *p, int n, real factor, real *scaled)
{
    for (int i = 0; i < (IS_RIG ? RIG_ITEMS * n : TORQUE + n); i++) scaled[i] = factor * p[i];
    scaled[SPACING] = p[SPACING];
    return splat(1);
}

/* With sines and cosines of radius sqrt(k a^2/I), the vector law of equal pendulums needs half the
 * multiplications: force_i = torque_i - sin_i (gravity + cos_(i-1) + cos_(i+1)) + cos_i (sin_(i-1) +
 * sin_(i+1)). */
INLINE real rescale_vector_law(const real *p, int n, real factor, real *scaled)
{
    rescale_chain(p, n, factor, scaled);
    const real spring = larger(scaled[SPRING], splat(1e-200));
    const real inverse = inverse_root(spring);
    scaled[GRAVITY] *= inverse;
    return spring * inverse;
}

INLINE void rescaled_vector_force(const real *p, int n, const real *q, const real *sine, const real *cosine,
                                  real *force)
{
    (void)q;
    EACH(i, n) {
        const int left = i - 1;
        const int right = i + 1;
        real restoring = p[GRAVITY];
        if (left >= 0) restoring += cosine[left];
        if (right < n) restoring += cosine[right];
        force[i] = p[TORQUE + i] - sine[i] * restoring;
        if (n > 1)
            force[i] += cosine[i] * (left < 0     ? sine[right]
                                     : right == n ? sine[left]
                                                  : sine[left] + sine[right]);
    }
}

#define DEFINE_STEPPERS(name, law, carried_force, rescale)                                                    \
    INLINE void name##_inline(const real *p, int n, const real *q, const real *s, const real *c, real *force) \
    {                                                                                                         \
        chain_force(law, IS_RIG, p, n, q, s, c, force);                                                       \
    }                                                                                                         \
    static void name##_split(Flow *flow, int steps)                                                           \
    {                                                                                                         \
        inline_split(name##_inline, SIZE(&flow->now), false, flow, steps);                                    \
    }                                                                                                         \
    static void name##_low_precision_split(Flow *flow, int steps)                                             \
    {                                                                                                         \
        inline_split(name##_inline, SIZE(&flow->now), true, flow, steps);                                     \
    }                                                                                                         \
    INLINE void name##_of_state(const real *p, int n, const real *q, const real *v, const real *s,            \
                                const real *c, real *force)                                                   \
    {                                                                                                         \
        (void)v;                                                                                              \
        chain_force(law, IS_RIG, p, n, q, s, c, force);                                                       \
    }                                                                                                         \
    static void name##_rkn12_trial(Flow *flow)                                                                \
    {                                                                                                         \
        inline_rkn12_trial(name##_of_state, NULL, SIZE(&flow->now), MAX_GROUP, 0, flow);                      \
    }                                                                                                         \
    static void name##_dop853_trial(Flow *flow)                                                               \
    {                                                                                                         \
        inline_dop853_trial(name##_of_state, NULL, SIZE(&flow->now), MAX_GROUP, 0, flow);                     \
    }                                                                                                         \
    static void name##_damped(Flow *flow, int steps)                                                          \
    {                                                                                                         \
        inline_carried_rk4(carried_force, rescale, SIZE(&flow->now), RK4_GROUP, true, flow, steps);           \
    }                                                                                                         \
    static void name##_undamped(Flow *flow, int steps)                                                        \
    {                                                                                                         \
        inline_carried_rk4(carried_force, rescale, SIZE(&flow->now), RK4_GROUP, false, flow, steps);          \
    }

/* A step of RK4 holds so many values that longer chains fill the registers alone.  AVX-512 has more. */
enum { RK4_GROUP = MAX_SIZE > (LANES == 8 ? 3 : 2) ? 1 : MAX_GROUP };

/* For a long chain, the trial steps of any system are as fast. */
#define IF_SHORT(trial) (MAX_SIZE < MAX_BODIES ? (trial) : NULL)
/* These steppers take one damping for all. */
#define IF_EQUAL(stepper) (IS_RIG ? NULL : (stepper))

#define LAW_EQUATIONS(name)                                                                                   \
    {                                                                                                         \
        .force = name##_force, .sample = name##_sample, .sharpness = name##_sharpness, .split = name##_split, \
        .low_precision_split = name##_low_precision_split, .carried_rk4 = name##_damped,                      \
        .carried_rk4_undamped = IF_EQUAL(name##_undamped), .dop853_trial = {IF_SHORT(name##_dop853_trial)},   \
        .rkn12_trial = {                                                                                      \
            IF_EQUAL(IF_SHORT(name##_rkn12_trial))                                                            \
        }                                                                                                     \
    }

DEFINE_LAW(vector, LAW_VECTOR)
DEFINE_LAW(horizontal, LAW_HORIZONTAL)
DEFINE_LAW(real, LAW_REAL)
DEFINE_LAW(linear, LAW_LINEAR)
DEFINE_LAW(torsion, LAW_TORSION)
#if IS_RIG
DEFINE_STEPPERS(vector, LAW_VECTOR, vector_inline, rescale_chain)
#else
DEFINE_STEPPERS(vector, LAW_VECTOR, rescaled_vector_force, rescale_vector_law)
#endif
DEFINE_STEPPERS(horizontal, LAW_HORIZONTAL, horizontal_inline, rescale_chain)
DEFINE_STEPPERS(real, LAW_REAL, real_inline, rescale_chain)

const Equations KERNEL(SIZED_EQUATIONS)[LAW_COUNT] = {
    [LAW_VECTOR] = LAW_EQUATIONS(vector),
    [LAW_HORIZONTAL] = LAW_EQUATIONS(horizontal),
    [LAW_REAL] = LAW_EQUATIONS(real),
    [LAW_LINEAR] = {.force = linear_force, .sample = linear_sample, .sharpness = linear_sharpness},
    [LAW_TORSION] = {.force = torsion_force, .sample = torsion_sample, .sharpness = torsion_sharpness},
};
