/* `attractor` on the pair, which has variables of its own. */
#include "measures/attractor.h"
#include "base/basics.h"

const char *const regime_names[] = {"rest", "periodic", "chaotic", "uncoupled", "undecided", NULL};

static const Setting options[] = {SETTLING_OPTIONS, {0}};

enum {
    REGIME,
    TUMBLES,
    PERIOD,
    MEAN_OMEGA,
    REST_THETA,
    SEPARATION_MIN,
    SEPARATION_MEAN,
    SEPARATION_MAX,
    FLOQUET_MAX,
    LYAPUNOV,
    T_SETTLE,
    RESIDUAL
};
static const Variable variables[] = {
    [REGIME] = {"regime", NULL, "what the motion settles to", .storage = STORED_BYTE, .words = regime_names},
    [TUMBLES] = {"tumbles", "1", "turns in one period", .storage = STORED_INT},
    [PERIOD] = {"period", "1", "least period"},
    [MEAN_OMEGA] = {"mean_omega", "1", "mean angular velocity", .dimension = {"body"}},
    [REST_THETA] = {"rest_theta", "rad", "angle at rest", .dimension = {"body"}},
    [SEPARATION_MIN] = {"separation_min", "rad", "least theta1 - theta2 on the attractor"},
    [SEPARATION_MEAN] = {"separation_mean", "rad", "mean theta1 - theta2 on the attractor"},
    [SEPARATION_MAX] = {"separation_max", "rad", "greatest theta1 - theta2 on the attractor"},
    [FLOQUET_MAX] = {"floquet_max", "1", "largest modulus of a non-trivial Floquet multiplier"},
    [LYAPUNOV] = {"attractor_lyapunov", "1", "largest non-trivial Lyapunov exponent"},
    [T_SETTLE] = {"t_settle", "1", "time integrated before the decision"},
    [RESIDUAL] = {"residual", "1", "last residual of the Newton iteration"},
    {0},
};

Fault needs_damping(const System *system, const Point *point, Settings given)
{
    (void)given;
    if (pair_at(system, point).damping > 0) return (Fault){0};
    return (Fault){.why = "without damping nothing settles; damping must be above 0",
                   .parameters = BIT(PAIR_DAMPING)};
}

static void report_fate(const Report *report, Point *point, const Fate *fate)
{
    const Slots *slots = report->slots;
    *result_of(slots, point, REGIME) = fate->regime;
    *result_of(slots, point, TUMBLES) = fate->list[FATE_TURNS][0];
    *result_of(slots, point, PERIOD) = fate->number[FATE_PERIOD];
    copy_numbers(result_of(slots, point, MEAN_OMEGA), fate->list[FATE_RATE], 2);
    if (fate->regime == REGIME_REST) copy_numbers(result_of(slots, point, REST_THETA), fate->x, 2);
    *result_of(slots, point, SEPARATION_MIN) = fate->observable.least;
    *result_of(slots, point, SEPARATION_MEAN) = fate->observable.mean;
    *result_of(slots, point, SEPARATION_MAX) = fate->observable.most;
    *result_of(slots, point, FLOQUET_MAX) = fate->number[FATE_FLOQUET];
    *result_of(slots, point, LYAPUNOV) = fate->number[FATE_LYAPUNOV];
    *result_of(slots, point, T_SETTLE) = fate->number[FATE_TIME];
    *result_of(slots, point, RESIDUAL) = fate->number[FATE_RESIDUAL];
}

static bool evaluate(const Batch *batch)
{
    return settle_each_point(batch, find_pair_fates, variables, report_fate);
}

const Measure attractor = {
    .name = "attractor",
    .summary = "what the start settles to: rest, a periodic orbit or chaos",
    .needs = HAS_PAIR_THEORY,
    .kind = SETTLES,
    .options = options,
    .variables = variables,
    SETTLING_SOLVER,
    .check = needs_damping,
    .seconds = 3e-5,
    .evaluate = evaluate,
};
