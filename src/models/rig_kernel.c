/* The linear model of a rig.  Unequal damping couples its modes, so it moves by the series of the matrix
 * exponential, which is summed to rounding.  The flow's sample holds its state. */
#include "models/chain.h"
#include "models/chain_shares_kernel.h"

/* The first term that is left out is below 2^23 / 23!, or 3e-16.  No stable step needs more parts. */
enum { PHASE_OF_A_PART = 2, TERMS = 22, MOST_PARTS = 64 };

extern const Equations KERNEL(rig3_equations)[], KERNEL(long_rig_equations)[];

static const Equations *equations(const System *system, bool has_drag)
{
    (void)has_drag;
    return system->size == 3 ? &KERNEL(rig3_equations)[system->law] : &KERNEL(long_rig_equations)[system->law];
}

/* The equal parts into which an interval is cut, each so short that the series holds. */
INLINE real parts_of(int n, const real *p, real interval)
{
    real stiffest = splat(0);
    real damping = splat(0);
    EACH(i, n) {
        const Pendulum own = pendulum(true, p, i);
        stiffest = larger(own.gravity + 2 * (own.left_spring + own.right_spring), stiffest);
        damping = larger(own.damping, damping);
    }
    const real phase = smaller((root(stiffest) + damping) * interval, splat(PHASE_OF_A_PART * MOST_PARTS));
    const double rounder = 0x1.8p52;
    return larger((phase * (1.0 / PHASE_OF_A_PART) + 0.5 + rounder) - rounder, splat(1));
}

/* By Horner's rule, x(t) = x + t F(x + t/2 F(x + t/3 F(...))).  Without `is_loaded` the torques are left out.
 */
INLINE void move_by_series(int n, const real *p, bool is_loaded, real time, real *state)
{
    real q[MAX_BODIES];
    real v[MAX_BODIES];
    real force[MAX_BODIES];
    EACH(i, n) {
        q[i] = state[i];
        v[i] = state[n + i];
    }
    for (int term = TERMS; term > 0; term--) {
        const real dt = time * (1.0 / term);
        if (is_loaded)
            chain_force(LAW_LINEAR, true, p, n, q, q, q, force);
        else
            chain_tangent(LAW_LINEAR, true, p, n, q, q, q, q, force);
        EACH(i, n) {
            q[i] = state[i] + dt * v[i];
            v[i] = state[n + i] + dt * (force[i] - pendulum(true, p, i).damping * v[i]);
        }
    }
    EACH(i, n) {
        state[i] = pick(time != 0, q[i], state[i]);
        state[n + i] = pick(time != 0, v[i], state[n + i]);
    }
}

INLINE void move(int n, const real *p, bool is_loaded, real interval, real *state)
{
    const real parts = parts_of(n, p, interval);
    for (int part = 0; any(parts > (double)part); part++)
        move_by_series(n, p, is_loaded, pick(parts > (double)part, interval / parts, splat(0)), state);
}

/* Its columns are the motions from each unit state, and the last that from rest under the torques. */
INLINE void build_matrix(int n, const real *p, real interval, real *matrix)
{
    for (int column = 0; column <= 2 * n; column++, matrix += (ptrdiff_t)2 * n) {
        for (int row = 0; row < 2 * n; row++) matrix[row] = splat(row == column);
        move(n, p, column == 2 * n, interval, matrix);
    }
}

INLINE void multiply(int n, const real *matrix, real *state)
{
    const int items = 2 * n;
    real sum[2 * LONGEST_RIG_WITH_MATRIX];
    UNROLL(8) for (int row = 0; row < items; row++) sum[row] = matrix[items * items + row];
    for (int column = 0; column < items; column++) UNROLL(8)
    for (int row = 0; row < items; row++) sum[row] += matrix[column * items + row] * state[column];
    UNROLL(8) for (int row = 0; row < items; row++) state[row] = sum[row];
}

/* What the matrices were built for. */
typedef struct {
    real interval[BLOCK_VECTORS];
} Built;

static void *linear_create(const System *system, Arena *arena)
{
    (void)system;
    return TAKE(arena, Built, 1);
}

static void linear_start(LinearFlow *flow, Rows q, Rows v)
{
    const int n = flow->system->size;
    Built *built = flow->own;
    for (int vector = 0; vector < flow->vectors; vector++) {
        real *sample = vector_in(flow->sample, vector);
        for (int i = 0; i < n; i++) {
            sample[POSITION * n + i] = vector_in(q, vector)[i];
            sample[VELOCITY * n + i] = vector_in(v, vector)[i];
        }
        finish_linear_sample(true, vector_in(flow->coefficient, vector), n, sample);
        built->interval[vector] = splat(NAN);
    }
}

INLINE void advance_by_matrix(int n, LinearFlow *flow, int vector)
{
    real *built_for = &((Built *)flow->own)->interval[vector];
    const real interval = *vector_in(flow->interval, vector);
    real *matrix = vector_in(flow->work, vector);
    real *state = vector_in(flow->sample, vector);
    real moved[2 * LONGEST_RIG_WITH_MATRIX];
    if (any((interval != 0) & (interval != *built_for))) {
        build_matrix(n, vector_in(flow->coefficient, vector), interval, matrix);
        *built_for = interval;
    }
    for (int i = 0; i < 2 * n; i++) moved[i] = state[i];
    multiply(n, matrix, moved);
    for (int i = 0; i < 2 * n; i++) state[i] = pick(interval != 0, moved[i], state[i]);
}

INLINE void advance(int n, bool has_matrix, LinearFlow *flow)
{
    for (int vector = 0; vector < flow->vectors; vector++) {
        const real *p = vector_in(flow->coefficient, vector);
        real *sample = vector_in(flow->sample, vector);
        if (has_matrix && flow->keeps_intervals)
            advance_by_matrix(n, flow, vector);
        else
            move(n, p, true, *vector_in(flow->interval, vector), sample);
        finish_linear_sample(true, p, n, sample);
    }
}

static void linear_advance(LinearFlow *flow)
{
    _Static_assert(LONGEST_RIG_WITH_MATRIX == 4, "the lengths below have a matrix");
    const int n = flow->system->size;
    switch (n) {
    case 2: advance(2, true, flow); break;
    case 3: advance(3, true, flow); break;
    case 4: advance(4, true, flow); break;
    default: advance(n > 1 ? n : 1, false, flow); /* tells the compiler that it is not 0 */
    }
}

const ModelKernels KERNEL(rig_kernels) = {
    .equations = equations,
    .linear_create = linear_create,
    .linear_start = linear_start,
    .linear_advance = linear_advance,
    .shares = KERNEL(chain_shares),
};
