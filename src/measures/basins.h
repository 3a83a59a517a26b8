/* `coexistence` on any model: the distinct attractors that a sample of starts leads to. */
#pragma once
#include "measures/any_attractor.h"

enum { STARTS = SETTLING_OPTION_COUNT, SEED, MAX_ATTRACTORS, START_BOX };
/* clang-format off */
#define SAMPLING_OPTIONS                                                                                       \
    SETTLING_OPTIONS,                                                                                          \
    [STARTS] = {"starts", "1", "starts at each point", {"16"}, WHOLE, .least = 1, .most = 100000},             \
    [SEED] = {"seed", "1", "chooses the sample", {"0"}, WHOLE, .least = 0, .most = INT32_MAX},                 \
    [MAX_ATTRACTORS] = {"max_attractors", "1", "length of the lists", {"8"}, WHOLE, .least = 1, .most = 4096,  \
                        .when_met = "the lists of attractors are truncated"}
/* clang-format on */

/* The first variables of each model's list. */
enum { BASIN_COUNT, BASIN_UNDECIDED, BASIN_SHARE, BASIN_REGIME, OWN_BASIN_VARIABLES };

typedef struct {
    const Variable *variables;
    FateFinder *find;
    bool (*is_same)(Probe *probe, const Fate *a, const Fate *b);
    /* For a model that needs no `box`: from a place in the unit cube to a start.  Its motions are bounded. */
    void (*place_in_own_box)(const Point *point, const double *cube, double *state);
    /* Its own variables, for one entry of the lists. */
    void (*report)(const Report *report, Point *point, int entry, const Fate *fate);
} BasinRules;

int attractors_extent(const System *system, Settings options, const char *dimension);
bool evaluate_basins(const Batch *batch, const BasinRules *rules);
