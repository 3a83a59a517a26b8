/* The chain's energy shares. */
#include "models/chain_shares_kernel.h"
#include "numerics/jet.h"

INLINE Jet share_of(int n, int body, const real *setup, const real *sample, Jet stretched, Jet total)
{
    const real inertia = setup[SHARE_BODIES + BODY_ITEMS * body + BODY_INERTIA];
    const Jet speed = jet_in_sample(sample, n, VELOCITY, body);
    return jet_quotient(jet_add_scaled(jet_square(stretched), inertia, jet_square(speed)), total);
}

/* W_i = I_i omega_i^2 + (sqrt(S) sqrt(I) u)_i^2, whose sum needs only K itself. */
INLINE void shares_of_vector(int n, bool linear, const real *setup, const real *sample, real *shares)
{
    const Jet zero = jet_constant(splat(0));
    Jet kinetic = zero;
    Jet own = zero;
    Jet coupled = zero;
    Jet at_source = zero;
    Jet at_target = zero;
    Jet left = zero;
    real widest = splat(0);
    for (int i = 0; i < n; i++) {
        const real *body = setup + SHARE_BODIES + (ptrdiff_t)BODY_ITEMS * i;
        Jet u = jet_in_sample(sample, n, POSITION, i);
        widest = larger(magnitude(u.value), widest);
        u.value -= body[BODY_REST];
        if (!linear) u = jet_scaled(splat(2), jet_sine(jet_scaled(splat(0.5), u)));
        kinetic =
            jet_add_scaled(kinetic, body[BODY_INERTIA], jet_square(jet_in_sample(sample, n, VELOCITY, i)));
        own = jet_add_scaled(own, body[BODY_GRAVITY], jet_square(u));
        if (i) coupled = jet_add_scaled(coupled, body[BODY_SPRING], jet_square(jet_difference(u, left)));
        at_source = jet_add_scaled(at_source, body[BODY_TO_SOURCE], u);
        at_target = jet_add_scaled(at_target, body[BODY_TO_TARGET], u);
        left = u;
    }
    const Jet total = jet_sum(jet_sum(kinetic, own), coupled);
    jet_store(shares + SOURCE_SHARE, share_of(n, (int)setup[SHARE_SOURCE][0], setup, sample, at_source, total));
    jet_store(shares + TARGET_SHARE, share_of(n, (int)setup[SHARE_TARGET][0], setup, sample, at_target, total));
    shares[SHARE_SILENT] = pick(total.value > setup[SHARE_FLOOR], splat(0), splat(1));
    shares[SHARE_SPOILT] = linear ? splat(0) : pick(widest > M_PI, splat(1), splat(0));
}

void KERNEL(chain_shares)(const System *system, bool linear, int vectors, Rows setups, Rows time, Rows samples,
                          Rows out)
{
    (void)time;
    for (int vector = 0; vector < vectors; vector++) {
        const real *setup = vector_in(setups, vector);
        const real *sample = vector_in(samples, vector);
        if (linear || system->law == LAW_LINEAR)
            shares_of_vector(system->size, true, setup, sample, vector_in(out, vector));
        else
            shares_of_vector(system->size, false, setup, sample, vector_in(out, vector));
    }
}
