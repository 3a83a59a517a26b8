/* The one list of measures. */
#include "base/basics.h"
#include "measures/measure.h"

/* Maps hold their variables in this order, and work files their checksums, so keep the order of those that
 * one model can have together. */
#define EACH_MEASURE(DO)         \
    DO(final_state)              \
    DO(elastic_final_state)      \
    DO(linear_error)             \
    DO(chain_linear_error)       \
    DO(critical_amplitude)       \
    DO(body_transfer)            \
    DO(mode_transfer)            \
    DO(normal_modes)             \
    DO(mode_orbit)               \
    DO(lyapunov)                 \
    DO(attractor)                \
    DO(coexistence)              \
    DO(steady_states)            \
    DO(steady_folds)             \
    DO(branch)                   \
    DO(period_curve)             \
    DO(bare_final_state)         \
    DO(typed_linear_error)       \
    DO(typed_critical_amplitude) \
    DO(part_transfer)            \
    DO(coordinate_modes)         \
    DO(linear_stability)         \
    DO(statistics)               \
    DO(first_passage)            \
    DO(section)                  \
    DO(any_attractor)            \
    DO(any_coexistence)          \
    DO(any_branch)

#define DECLARE(name) extern const Measure name;
#define POINT_TO(name) &name,

EACH_MEASURE(DECLARE)
const Measure *const measures[] = {EACH_MEASURE(POINT_TO) NULL};
_Static_assert(COUNT_OF(measures) - 1 <= MAX_LISTED_MEASURES, "raise MAX_LISTED_MEASURES");
