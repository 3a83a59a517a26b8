#include "measures/measure.h"
#include "base/text.h"

extern const Measure final_state, elastic_final_state, linear_error, critical_amplitude, chain_transfer,
    elastic_transfer, normal_modes, mode_orbit, lyapunov, attractor, coexistence, steady_states, steady_folds,
    branch, period_curve;

/* Maps hold their variables in this order, and work files their checksums, so only append. */
const Measure *const measures[] = {
    &final_state,    &elastic_final_state,
    &linear_error,   &critical_amplitude,
    &chain_transfer, &elastic_transfer,
    &normal_modes,   &mode_orbit,
    &lyapunov,       &attractor,
    &coexistence,    &steady_states,
    &steady_folds,   &branch,
    &period_curve,   NULL,
};

const Setting no_options[] = {{0}};

bool measure_fits(const Measure *measure, const Model *model)
{
    return !measure->models[0] || index_of(model->name, measure->models) >= 0;
}
