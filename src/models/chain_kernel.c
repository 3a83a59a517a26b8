/* The linear chain of equal pendulums, solved by its modes. */
#include "models/chain.h"
#include "models/chain_shares_kernel.h"
#include "numerics/propagator.h"

extern const Equations KERNEL(chain2_equations)[], KERNEL(chain3_equations)[], KERNEL(chain4_equations)[],
    KERNEL(long_chain_equations)[];

static const Equations *equations(const System *system, bool has_drag)
{
    (void)has_drag;
    switch (system->size) {
    case 2: return &KERNEL(chain2_equations)[system->law];
    case 3: return &KERNEL(chain3_equations)[system->law];
    case 4: return &KERNEL(chain4_equations)[system->law];
    default: return &KERNEL(long_chain_equations)[system->law];
    }
}

/* Mode shapes are even or odd about the middle of the chain, so each sum serves two bodies. */
INLINE void sample_modes(int n, const double *shape, const real *p, const real *modes, real *sample)
{
    real *q = sample + (ptrdiff_t)POSITION * n;
    real *v = sample + (ptrdiff_t)VELOCITY * n;
    EACH(i, (n + 1) / 2) {
        real x_sum[2] = {0};
        real v_sum[2] = {0};
        EACH(pair, (n + 1) / 2)
            EACH(odd, 2) {
                const int m = 2 * pair + odd;
                if (m == n) continue;
                x_sum[odd] += shape[m * n + i] * modes[MODE_ITEMS * m + MODE_X];
                v_sum[odd] += shape[m * n + i] * modes[MODE_ITEMS * m + MODE_V];
            }
        q[i] = x_sum[0] + x_sum[1];
        q[n - 1 - i] = x_sum[0] - x_sum[1];
        v[i] = v_sum[0] + v_sum[1];
        v[n - 1 - i] = v_sum[0] - v_sum[1];
    }
    finish_linear_sample(false, p, n, sample);
}

static void linear_start(LinearFlow *flow, Rows positions, Rows velocities)
{
    const int n = flow->system->size;
    const double *shape = flow->system->mode_shape;
    for (int vector = 0; vector < flow->vectors; vector++) {
        const real *p = vector_in(flow->coefficient, vector);
        const real *q = vector_in(positions, vector);
        const real *v = vector_in(velocities, vector);
        real *modes = vector_in(flow->work, vector);
        real *sample = vector_in(flow->sample, vector);
        for (int m = 0; m < n; m++) {
            real *mode = modes + (ptrdiff_t)MODE_ITEMS * m;
            mode[MODE_STIFFNESS] = p[GRAVITY] + p[SPRING] * mode_stretch(flow->system, m);
            mode[MODE_X] = splat(0);
            mode[MODE_V] = splat(0);
            mode[MODE_DRIVE] = splat(0);
            for (int i = 0; i < n; i++) {
                mode[MODE_X] += shape[m * n + i] * q[i];
                mode[MODE_V] += shape[m * n + i] * v[i];
                mode[MODE_DRIVE] += shape[m * n + i] * p[TORQUE + i];
            }
        }
        sample_modes(n, shape, p, modes, sample);
        for (int i = 0; i < n; i++) {
            sample[POSITION * n + i] = q[i];
            sample[VELOCITY * n + i] = v[i];
        }
    }
}

/* Mode m in every vector.  The first stands in for those that the block lacks. */
static void retime(LinearFlow *flow, int m)
{
    real *mode[BLOCK_VECTORS];
    Oscillator oscillator[BLOCK_VECTORS];
    Response response[BLOCK_VECTORS];
    EACH(g, BLOCK_VECTORS) {
        const int vector = g < flow->vectors ? g : 0;
        mode[g] = vector_in(flow->work, vector) + (ptrdiff_t)MODE_ITEMS * m;
        oscillator[g] = (Oscillator){.stiffness = mode[g][MODE_STIFFNESS],
                                     .damping = vector_in(flow->coefficient, vector)[DAMPING],
                                     .interval = *vector_in(flow->interval, vector)};
    }
    oscillator_responses(oscillator, response);
    EACH(g, BLOCK_VECTORS) {
        mode[g][MODE_BY_VELOCITY] = response[g].by_velocity;
        mode[g][MODE_BY_DRIVE] = response[g].by_drive;
    }
}

INLINE void advance_modes(int n, LinearFlow *flow)
{
    for (int m = 0; flow->retimed && m < n; m++) retime(flow, m);
    for (int vector = 0; vector < flow->vectors; vector++) {
        const real *p = vector_in(flow->coefficient, vector);
        real *modes = vector_in(flow->work, vector);
        EACH(m, n) {
            real *mode = modes + (ptrdiff_t)MODE_ITEMS * m;
            const real v = mode[MODE_V];
            const real pull = mode[MODE_DRIVE] - mode[MODE_STIFFNESS] * mode[MODE_X];
            mode[MODE_X] += mode[MODE_BY_VELOCITY] * v + mode[MODE_BY_DRIVE] * pull;
            mode[MODE_V] += mode[MODE_BY_VELOCITY] * (pull - p[DAMPING] * v) -
                            mode[MODE_BY_DRIVE] * mode[MODE_STIFFNESS] * v;
        }
        sample_modes(n, flow->system->mode_shape, p, modes, vector_in(flow->sample, vector));
    }
    flow->retimed = 0;
}

static void linear_advance(LinearFlow *flow)
{
    switch (flow->system->size) {
    case 2: advance_modes(2, flow); break;
    case 3: advance_modes(3, flow); break;
    case 4: advance_modes(4, flow); break;
    default: advance_modes(flow->system->size, flow);
    }
}

/* No body strays further from rest than the sum of its modes' amplitudes. */
static void linear_bound(const LinearFlow *flow, Rows bounds)
{
    const int n = flow->system->size;
    const double *shape = flow->system->mode_shape;
    for (int vector = 0; vector < flow->vectors; vector++) {
        const real *mode = vector_in(flow->work, vector);
        real offset[MAX_BODIES];
        real amplitude[MAX_BODIES];
        real bound = splat(0);
        for (int m = 0; m < n; m++, mode += MODE_ITEMS) {
            const real compliance = 1 / larger(mode[MODE_STIFFNESS], splat(1e-100));
            offset[m] = mode[MODE_DRIVE] * compliance;
            const real x = mode[MODE_X] - offset[m];
            amplitude[m] = root(x * x + mode[MODE_V] * mode[MODE_V] * compliance);
        }
        for (int i = 0; i < n; i++) {
            real rest = splat(0);
            real reach = splat(0);
            for (int m = 0; m < n; m++) {
                rest += shape[m * n + i] * offset[m];
                reach += fabs(shape[m * n + i]) * amplitude[m];
            }
            bound = larger(magnitude(rest) + reach, bound);
        }
        *vector_in(bounds, vector) = bound;
    }
}

const ModelKernels KERNEL(chain_kernels) = {
    .equations = equations,
    .linear_start = linear_start,
    .linear_advance = linear_advance,
    .linear_bound = linear_bound,
    .shares = KERNEL(chain_shares),
};
