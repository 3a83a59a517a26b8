/* `coexistence` on the pair, which has a box and variables of its own. */
#include "measures/attractor.h"
#include "measures/basins.h"

static const Setting options[] = {
    SAMPLING_OPTIONS,
    [START_BOX] = {"box", NULL,
                   "the ranges from which the starts are drawn; if left out, they hold every attractor",
                   .kind = BOX},
    {0},
};

enum { TUMBLES = OWN_BASIN_VARIABLES, PERIOD };
static const Variable variables[] = {
    [BASIN_COUNT] = {"attractor_count", "1", "number of distinct attractors found", .storage = STORED_INT},
    [BASIN_UNDECIDED] = {"undecided_fraction", "1", "share of the starts left undecided"},
    [BASIN_SHARE] = {"basin_fraction", "1", "share of the starts that reach the attractor",
                     .dimension = {"attractor"}},
    [BASIN_REGIME] = {"basin_regime", NULL, "kind of the attractor", .dimension = {"attractor"},
                      .storage = STORED_BYTE, .words = regime_names},
    [TUMBLES] = {"basin_tumbles", "1", "turns in one period of the attractor", .dimension = {"attractor"},
                 .storage = STORED_INT},
    [PERIOD] = {"basin_period", "1", "least period of the attractor", .dimension = {"attractor"}},
    {0},
};

static void report_attractor(const Report *report, Point *point, int entry, const Fate *fate)
{
    report_value(report, point, TUMBLES, entry, fate->list[FATE_TURNS][0]);
    report_value(report, point, PERIOD, entry, fate->number[FATE_PERIOD]);
}

static bool evaluate(const Batch *batch)
{
    static const BasinRules rules = {.variables = variables,
                                     .find = find_pair_fates,
                                     .is_same = is_same_pair_attractor,
                                     .place_in_own_box = place_in_pair_box,
                                     .report = report_attractor};
    return evaluate_basins(batch, &rules);
}

const Measure coexistence = {
    .name = "coexistence",
    .summary = "the distinct attractors at a point, and their shares of a sample of starts",
    .needs = HAS_PAIR_THEORY,
    .kind = IGNORES_START,
    .options = options,
    .variables = variables,
    SETTLING_SOLVER,
    .extent = attractors_extent,
    .check = needs_damping,
    .seconds = 3e-5,
    .repeated_by = "starts",
    .evaluate = evaluate,
};
