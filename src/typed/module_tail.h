/* What follows a typed model's generated functions: the kernels around them.  HAS_name says that a function is
 * there. */
#pragma once
#include "typed/module_head.h"

/* `tangent` may be NULL.  Sines that an inlined function does not use are optimised away. */
INLINE void on_block(TapeFunction *function, TapeFunction *tangent, const States *at, Rows results)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real t = *vector_in(at->time, vector);
        const real *q = vector_in(at->q, vector);
        const real *v = vector_in(at->v, vector);
        real *out = vector_in(results, vector);
        real sine[MAX_SIZE];
        real cosine[MAX_SIZE];
        EACH(i, TURNING) sine_cosine(q[i], &sine[i], &cosine[i]);
        function(p, t, q, v, NULL, NULL, sine, cosine, out);
        for (int first = MAX_SIZE; tangent && first < at->coordinates; first += MAX_SIZE)
            tangent(p, t, q, v, q + first, v + first, sine, cosine, out + first);
    }
}

static void sharpness_on_block(const States *at, Rows peaks)
{
    real now[BLOCK_VECTORS];
    on_block(sharpness, NULL, at, (Rows){.data = (double *)now, .count = 1});
    for (int vector = 0; vector < at->vectors; vector++)
        *vector_in(peaks, vector) = larger(now[vector], *vector_in(peaks, vector));
}

#if HAS_foresight
static void foresight_on_block(const States *at, Rows rates) { on_block(foresight, NULL, at, rates); }
#else
#define foresight_on_block NULL
#endif

#if HAS_sample
static void sample_on_block(const States *at, Rows out) { on_block(sample, NULL, at, out); }
#else
#define sample_on_block NULL
#endif

/* The stepper's time follows the positions. */
#define TIME_IN(q) (WITH_TIME ? (q)[MAX_SIZE] : splat(0))

/* A force and its tangent, as the trial steps take them.  Those that no step uses are optimised away. */
#define DEFINE_ADAPTERS(kind)                                                                            \
    INLINE void kind##_of_state(const real *p, int size, const real *q, const real *v, const real *sine, \
                                const real *cosine, real *out)                                           \
    {                                                                                                    \
        kind##_force(p, TIME_IN(q), q, v, NULL, NULL, sine, cosine, out);                                \
    }                                                                                                    \
    INLINE void kind##_change(const real *p, const real *q, const real *v, const real *sine,             \
                              const real *cosine, const real *dq, const real *dv, real *out)             \
    {                                                                                                    \
        TapeFunction *const tangent = kind##_tangent;                                                    \
        tangent(p, TIME_IN(q), q, v, dq, dv, sine, cosine, out);                                         \
    }

/* DOP853 keeps two sums for each coordinate.  Only AVX-512 has the registers for sixteen. */
enum { DOP853_GROUP = LANES < 8 && MAX_SIZE == 2 ? 2 : MAX_GROUP };

/* One tangent gives a Lyapunov exponent, and one for each item of the state gives an orbit's multipliers. */
#define DEFINE_TRIAL(name, method, kind, group, tangents)                                         \
    INTERLEAVED static void name(Flow *flow)                                                      \
    {                                                                                             \
        inline_##method##_trial(kind##_of_state, kind##_change, MAX_SIZE, group, tangents, flow); \
    }
#define DEFINE_TRIALS(method, kind, group)                       \
    DEFINE_TRIAL(kind##_##method, method, kind, group, 0)        \
    DEFINE_TRIAL(kind##_##method##_with_one, method, kind, 1, 1) \
    DEFINE_TRIAL(kind##_##method##_with_all, method, kind, 1, INLINED_TANGENTS)

#if INLINED_TANGENTS
#define TRIALS(name)                                                \
    {                                                               \
        name, name##_with_one, [INLINED_TANGENTS] = name##_with_all \
    }
#else
#define TRIALS(name) \
    {                \
        name         \
    }
#endif

/* ---- Where the velocities only damp, and all alike. ---- */
#if HAS_free_force
static void free_on_block(const States *at, Rows out) { on_block(free_force, free_tangent, at, out); }

INLINE void of_position(const real *p, int size, const real *q, const real *sine, const real *cosine, real *out)
{
    free_force(p, TIME_IN(q), q, NULL, NULL, NULL, sine, cosine, out);
}

#if INLINES_SPLITTING
INTERLEAVED static void split(Flow *flow, int steps)
{
    inline_split(of_position, MAX_SIZE, false, flow, steps);
}
INTERLEAVED static void low_precision_split(Flow *flow, int steps)
{
    inline_split(of_position, MAX_SIZE, true, flow, steps);
}
#endif

#if INLINES_RK4
/* The factor on the force comes after the coefficients. */
INLINE real rescale(const real *p, int size, real factor, real *scaled)
{
    for (int i = 0; i < COEFFICIENTS; i++) scaled[i] = p[i];
    scaled[COEFFICIENTS] = factor;
    return splat(1);
}

INLINE void rescaled_force(const real *p, int size, const real *q, const real *sine, const real *cosine,
                           real *out)
{
    of_position(p, size, q, sine, cosine, out);
    EACH(i, MAX_SIZE) out[i] *= p[COEFFICIENTS];
}

enum { RK4_GROUP = MAX_SIZE > 2 ? 1 : 2 }; /* more would not fit in the registers */

INTERLEAVED static void carried_rk4(Flow *flow, int steps)
{
    inline_carried_rk4(rescaled_force, rescale, MAX_SIZE, RK4_GROUP, true, flow, steps);
}
INTERLEAVED static void undamped_rk4(Flow *flow, int steps)
{
    inline_carried_rk4(rescaled_force, rescale, MAX_SIZE, RK4_GROUP, false, flow, steps);
}
#endif

DEFINE_ADAPTERS(free)
DEFINE_TRIALS(dop853, free, DOP853_GROUP)
DEFINE_TRIALS(rkn12, free, MAX_GROUP)
#endif

/* ---- Any other force. ---- */
#if HAS_full_force
static void full_on_block(const States *at, Rows out) { on_block(full_force, full_tangent, at, out); }
DEFINE_ADAPTERS(full)
DEFINE_TRIALS(dop853, full, DOP853_GROUP)
#endif

/* ---- The linear model. ---- */
#if HAS_linear_force
/* It holds its own damping, so what the steppers take off is given back. */
static void linear_on_block(const States *at, Rows out)
{
    on_block(linear_force, linear_tangent, at, out);
    for (int vector = 0; vector < at->vectors; vector++)
        for (int i = 0; i < at->coordinates; i++)
            vector_in(out, vector)[i] +=
                vector_in(at->coefficient, vector)[DAMPING] * vector_in(at->v, vector)[i];
}

static void linear_sample_on_block(const States *at, Rows out) { on_block(linear_sample, NULL, at, out); }
#endif

/* ---- Shares of the parts in their sum. ---- */
#if HAS_part_jets
static const double LOST_IN_ROUNDING = 1e-10; /* a sum this small beside its terms */

INLINE Jet jet_of_part(const real *jets, int part)
{
    return (Jet){jets[3 * part], jets[3 * part + 1], jets[3 * part + 2]};
}

static void shares(int vectors, Rows setups, Rows time, Rows samples, Rows results)
{
    for (int vector = 0; vector < vectors; vector++) {
        const real *p = vector_in(setups, vector);
        const real *x = vector_in(samples, vector);
        real *out = vector_in(results, vector);
        real sine[MAX_SIZE];
        real cosine[MAX_SIZE];
        real jets[3 * PARTS + 1];
        EACH(i, MAX_SIZE) sine_cosine(x[i], &sine[i], &cosine[i]);
        part_jets(p, *vector_in(time, vector), x, x + MAX_SIZE, x + 2 * MAX_SIZE, x + 3 * MAX_SIZE, sine,
                  cosine, jets);
        Jet total = jet_constant(splat(0));
        for (int part = 0; part < PARTS; part++) total = jet_sum(total, jet_of_part(jets, part));
        jet_store(out + SOURCE_SHARE, jet_quotient(jet_of_part(jets, (int)p[COEFFICIENTS][0]), total));
        jet_store(out + TARGET_SHARE, jet_quotient(jet_of_part(jets, (int)p[COEFFICIENTS + 1][0]), total));
        out[SHARE_SILENT] = pick(total.value > LOST_IN_ROUNDING * jets[3 * PARTS], splat(0), splat(1));
        out[SHARE_SPOILT] = pick(total.value > 0, splat(0), splat(1));
    }
}
#endif

static void link_functions(const void *functions) { elementary = functions; }

const Module pendsweep_module = {
    .checksum = CHECKSUM,
    .link = link_functions,
#if HAS_free_force
    .without_drag.force = free_on_block,
    .without_drag.sample = sample_on_block,
    .without_drag.sharpness = sharpness_on_block,
    .without_drag.foresight = foresight_on_block,
#if INLINES_SPLITTING
    .without_drag.split = split,
    .without_drag.low_precision_split = low_precision_split,
#endif
#if INLINES_RK4
    .without_drag.carried_rk4 = carried_rk4,
    .without_drag.carried_rk4_undamped = undamped_rk4,
#endif
#if INLINES_RKN12
    .without_drag.rkn12_trial = TRIALS(free_rkn12),
    .without_drag.dop853_trial = {free_dop853},
#elif INLINES_DOP853
    .without_drag.dop853_trial = TRIALS(free_dop853),
#endif
#endif
#if HAS_full_force
    .with_drag.force = full_on_block,
    .with_drag.sample = sample_on_block,
    .with_drag.sharpness = sharpness_on_block,
    .with_drag.foresight = foresight_on_block,
#if INLINES_DOP853
    .with_drag.dop853_trial = TRIALS(full_dop853),
#endif
#endif
#if HAS_linear_force
    .linear.force = linear_on_block,
    .linear.foresight = foresight_on_block,
    .linear.sample = linear_sample_on_block,
#endif
#if HAS_part_jets
    .shares = shares,
#endif
};
