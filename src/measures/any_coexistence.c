/* `coexistence` on the chain and on typed models. */
#include "measures/basins.h"

static const Setting options[] = {
    SAMPLING_OPTIONS,
    [START_BOX] = {"box", NULL, "the ranges from which the starts are drawn", .kind = BOX, .required = true},
    {0},
};

enum { PERIOD = OWN_BASIN_VARIABLES, LISTS, BODY_TUMBLES = LISTS + FATE_LISTS };
static const Variable variables[] = {
    [BASIN_COUNT] = {"attractor_count", "1", "number of distinct attractors found", .storage = STORED_INT},
    [BASIN_UNDECIDED] = {"undecided_fraction", "1", "share of the starts that are undecided or diverge"},
    [BASIN_SHARE] = {"basin_fraction", "1", "share of the starts that reach the attractor",
                     .dimension = {"attractor"}},
    [BASIN_REGIME] =
        {"basin_regime", NULL, "kind of the attractor", {"attractor"}, STORED_BYTE, .words = all_regime_names},
    [PERIOD] = {"basin_period", TIME_UNITS, "least period of the attractor", .dimension = {"attractor"}},
    [LISTS + FATE_TURNS] =
        {"basin_*_tumbles", "1", "turns of * in one period", {"attractor"}, STORED_INT, .repeat = EACH_ANGLE},
    [LISTS + FATE_RATE] = {"basin_*_rate", RATE_UNITS, "mean rate of *", {"attractor"}, .repeat = EACH_ANGLE},
    [LISTS + FATE_MEAN] =
        {"basin_*_mean", NULL, "mean of * on the attractor", {"attractor"}, .repeat = EACH_COORDINATE},
    [LISTS + FATE_AMPLITUDE] = {"basin_*_amplitude",
                                NULL,
                                "half the range of * on the attractor",
                                {"attractor"},
                                .repeat = EACH_COORDINATE},
    [BODY_TUMBLES] = {"basin_body_tumbles",
                      "1",
                      "turns in one period",
                      {"attractor", "body"},
                      STORED_INT,
                      .repeat = IF_BODIES},
    {0},
};

static void report_attractor(const Report *report, Point *point, int entry, const Fate *fate)
{
    report_value(report, point, PERIOD, entry, fate->number[FATE_PERIOD]);
    for (int list = 0; list < FATE_LISTS; list++)
        report_values(report, point, LISTS + list, entry, fate->list[list]);
    report_values(report, point, BODY_TUMBLES, entry, fate->list[FATE_TURNS]);
}

static bool evaluate(const Batch *batch)
{
    static const BasinRules rules = {.variables = variables,
                                     .find = find_any_fates,
                                     .is_same = is_same_attractor,
                                     .report = report_attractor};
    return evaluate_basins(batch, &rules);
}

const Measure any_coexistence = {
    .name = "coexistence",
    .summary = "the distinct attractors at a point, and their shares of a box of starts",
    .needs = HAS_PLAIN_STATE,
    .kind = FINDS_ORBITS,
    .options = options,
    .variables = variables,
    SETTLING_SOLVER,
    .extent = attractors_extent,
    .check = needs_orbits,
    .doubt = doubt_max_time,
    .seconds = 1e-4,
    .repeated_by = "starts",
    .evaluate = evaluate,
};
