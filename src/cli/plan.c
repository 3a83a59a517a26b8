#include "cli/cli.h"
#include "engine/estimate.h"
#include <stdio.h>

enum { SET };
static const Option options[] = {[SET] = SET_OPTION, {0}};

static bool report(Study *study, Error *error)
{
    if (!isa_choose(&study->system.isa, error)) return false;
    if (study->warning) tell(&to_terminal, "%s", study->warning);
    const Tiling tiling = tiling_of(study, usual_tile_points(study), 0, 1);
    const double work = work_bytes(study, &tiling), map = map_bytes(study, &tiling);
    const int64_t points = study->grid.points * study->layout.directions;
    printf("study: %s\npoints: %lld\n", study->title, (long long)points);
    for (const Axis *axis = study->grid.axes; axis < study->grid.axes + study->grid.rank; axis++)
        printf("axis %s: %lld values from %g to %g%s\n", axis->name, (long long)axis->count,
               axis_value(axis, 0), axis_value(axis, axis->count - 1),
               same_text(axis->units, "1") ? "" : phrase(" %s", axis->units).text);
    printf("tiles: %lld, of up to %lld points\n", (long long)tiling.tiles, (long long)tiling.tile_points);
    printf("peak disk use: %s (work file %s, and the map before compression)\n",
           readable_bytes(work + map).text, readable_bytes(work).text);
    fflush(stdout);
    Error lack;
    if (!check_room("./the map", work + map, map, &lack))
        tell(&to_terminal, "in this folder %s", lack.message + strlen("./"));
    CostEstimate cost;
    if (!estimate_cost(study, rehearse_compression, &cost, error)) return false;
    if (cost.lower_bound)
        printf("core-hours: more than %.3g (not one tile of the sample ended in time)\n", cost.seconds / 3600);
    else
        printf("core-hours: %.3g (%s on one core with %s, measured on %lld points)\n", cost.seconds / 3600,
               readable_time(cost.seconds).text, isa_names[study->system.isa], (long long)cost.points);
    return true;
}

static bool plan(const Arguments *arguments, Error *error)
{
    Study *study =
        study_read(arguments->operands.values[0], study_options(&arguments->options[SET], true), error);
    const bool planned = study && report(study, error);
    study_free(study);
    return planned;
}

const Command plan_command = {
    "plan", "STUDY", "Check a study, and print its points, disk use and core-hours.", options, 1, 1, plan};
