/* The equations of two laws side by side: each half of the state goes to the model's own. */
#include "lanes/real.h"
#include "system/two_laws.h"

static Rows from_item(Rows rows, int item)
{
    rows.data += (ptrdiff_t)item * LANES;
    return rows;
}

static States half_of(const States *both, int which)
{
    States half = *both;
    half.system = &((const TwoLaws *)both->system)->half[which];
    half.size = half.system->size;
    half.coordinates = half.size;
    half.q = from_item(both->q, which * half.size);
    half.v = from_item(both->v, which * half.size);
    return half;
}

static const Equations *equations_of(const States *half)
{
    return kernels_of(half->system)->equations(half->system, false);
}

static void force(const States *at, Rows forces)
{
    for (int which = 0; which < 2; which++) {
        const States half = half_of(at, which);
        equations_of(&half)->force(&half, from_item(forces, which * half.size));
    }
}

static void sample(const States *at, Rows samples)
{
    real own[SAMPLE_PARTS * MAX_BODIES];
    for (int vector = 0; vector < at->vectors; vector++)
        for (int which = 0; which < 2; which++) {
            const States one = states_from(at, vector, 1);
            const States half = half_of(&one, which);
            const int n = half.size;
            equations_of(&half)->sample(&half, (Rows){.data = (double *)own});
            for (int part = 0; part < SAMPLE_PARTS; part++)
                for (int i = 0; i < n; i++)
                    vector_in(samples, vector)[(2 * part + which) * n + i] = own[part * n + i];
        }
}

static void sharpness(const States *at, Rows peak)
{
    for (int which = 0; which < 2; which++) {
        const States half = half_of(at, which);
        equations_of(&half)->sharpness(&half, peak);
    }
}

static const Equations *equations(const System *system, bool has_drag)
{
    static const Equations both = {.force = force, .sample = sample, .sharpness = sharpness};
    (void)system;
    (void)has_drag;
    return &both;
}

const ModelKernels KERNEL(two_laws_kernels) = {.equations = equations};
