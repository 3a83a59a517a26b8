/* `pendsweep plan`. */
#include "cli/cli.h"
#include "engine/estimate.h"
#include "store/slab.h"
#include <stdio.h>

enum { SET, DEDICATED_MASTER, JSON };
static const Option options[] = {
    [SET] = SET_OPTION,
    [DEDICATED_MASTER] = {"dedicated-master", NULL, "count in a rank 0 that only leads"},
    [JSON] = {"json", NULL, "print JSON"},
    {0},
};

/* What rank 0 is taken to put through in a second; docs/clusters.md has the measurement. */
static const double MASTER_BYTES_A_SECOND = 500e6;

static void print_axis(const Axis *axis)
{
    if (!axis->column_count) {
        printf("axis %s: %lld values from %g to %g%s\n", axis->name, (long long)axis->count,
               axis_value(axis, 0), axis_value(axis, axis->count - 1),
               same_text(axis->units, "1") ? "" : phrase(" %s", axis->units).text);
        return;
    }
    printf("axis %s: %lld cases of", axis->name, (long long)axis->count);
    for (int i = 0; i < axis->column_count; i++) printf("%s %s", i ? "," : "", axis->columns[i].name);
    printf("\n");
}

static void print_size(const Study *study, const Tiling *tiling)
{
    const Layout *layout = &study_as_finished(study, 1)->layout;
    const double work = work_bytes(study, tiling);
    const double map = map_bytes(study, tiling);
    printf("study: %s\npoints: %lld\n", study->title, (long long)study->grid.points * layout->directions);
    for (int i = 0; i < study->grid.rank; i++) print_axis(&study->grid.axes[i]);
    if (study->reduction)
        printf("reduce: %lld summaries over %s, computed in %lld parts of up to %lld points\n",
               (long long)layout->grid.points, last_axis(study)->name, (long long)tiling->points,
               (long long)MIN(study->reduction->part_points, last_axis(study)->count));
    if (study->threshold)
        printf("threshold: %lld searches along %s, which make the points of the map\n",
               (long long)tiling->points, last_axis(study)->name);
    printf("tiles: %lld, of up to %lld %ss\n", (long long)tiling->tiles, (long long)tiling->tile_points,
           thing_counted(study));
    printf("stored: %d variable%s in %s precision, %.0f bytes a point\n", layout->output_count,
           layout->output_count > 1 ? "s" : "", layout->single_precision ? "single" : "double",
           bytes_per_point(layout) / layout->directions);
    printf("peak disk use: %s (work file %s, and the map before compression)\n",
           readable_bytes(work + map).text, readable_bytes(work).text);
    fflush(stdout);
}

static void warn_of_disk(const Study *study, const Tiling *tiling)
{
    const double work = work_bytes(study, tiling);
    const double map = map_bytes(study, tiling);
    Error lack;
    if (!check_room("./the map", work + map, map, &lack))
        tell(&to_terminal, "in this folder %s", lack.message + strlen("./"));
}

/* The cores at which the job would last no longer than rank 0's own part of it, or than its slowest tile. */
static double usable_cores(const CostEstimate *cost, const Tiling *tiling, double bytes_through_master)
{
    const double least_seconds = MAX(bytes_through_master / MASTER_BYTES_A_SECOND, cost->slowest_tile);
    const double cores = clamp(cost->seconds / least_seconds, 1, (double)tiling->tiles);
    const double last_digit = pow(10, MAX(0, floor(log10(cores)) - 1));
    return floor(cores / last_digit) * last_digit;
}

static void print_cores(const CostEstimate *cost, const Tiling *tiling, double work, bool dedicated_master)
{
    const double direct = usable_cores(cost, tiling, cost->map_bytes);
    const double relayed =
        usable_cores(cost, tiling, cost->map_bytes + 2 * work); /* in, and out again to compress */
    const bool limited_by_master = cost->map_bytes / MASTER_BYTES_A_SECOND > cost->slowest_tile;
    printf("cores: up to about %.0f%s (%s)", direct + dedicated_master, dedicated_master ? " with rank 0" : "",
           limited_by_master ? "then rank 0 cannot write the map fast enough" : "then there are too few tiles");
    if (relayed < direct) printf("; %.0f if the data go through rank 0, as on NFS", relayed + dedicated_master);
    printf("\n");
}

static void add_axes(Text *json, const Study *study)
{
    for (const Axis *axis = study->grid.axes; axis < study->grid.axes + study->grid.rank; axis++) {
        text_add(json, "%s{\"name\": \"%s\", \"count\": %lld, \"from\": %s, \"to\": %s, \"units\": ",
                 axis->dimension ? ", " : "", axis->name, (long long)axis->count,
                 exact_number(axis_value(axis, 0)).text, exact_number(axis_value(axis, axis->count - 1)).text);
        text_add_quoted(json, axis->units);
        text_add(json, ", \"columns\": [");
        for (int i = 0; i < axis->column_count; i++)
            text_add(json, "%s\"%s\"", i ? ", " : "", axis->columns[i].name);
        text_add(json, "]}");
    }
}

static bool print_json(const Study *study, const Tiling *tiling, const CostEstimate *cost,
                       bool dedicated_master, Error *error)
{
    const Layout *layout = &study_as_finished(study, 1)->layout;
    const double work = work_bytes(study, tiling);
    const double most_cores = (double)tiling->tiles;
    Text json = {0};
    text_add(&json, "{\"title\": ");
    text_add_quoted(&json, study->title);
    text_add(&json, ", \"points\": %lld, \"map_points\": %lld, \"axes\": [",
             (long long)study->grid.points * layout->directions,
             (long long)layout->grid.points * layout->directions);
    add_axes(&json, study);
    text_add(&json, "], \"tiles\": %lld, \"tile_points\": %lld, \"variables\": [", (long long)tiling->tiles,
             (long long)tiling->tile_points);
    for (int i = 0; i < layout->output_count; i++)
        text_add(&json, "%s\"%s\"", i ? ", " : "", layout->outputs[i].variable.name);
    text_add(&json, "], \"work_bytes\": %.0f, \"peak_disk_bytes\": %.0f, \"map_bytes\": %s", work,
             work + map_bytes(study, tiling),
             cost->lower_bound ? "null" : phrase("%.0f", cost->map_bytes + HEADER_ROOM).text);
    text_add(&json, ", \"core_hours\": %.6g, \"core_hours_uncertainty\": %s, \"is_lower_bound\": %s",
             cost->seconds / 3600, cost->lower_bound ? "null" : phrase("%.6g", cost->uncertainty / 3600).text,
             cost->lower_bound ? "true" : "false");
    text_add(&json, ", \"cores\": %.0f, \"slowest_tile_seconds\": %.6g, \"instruction_set\": \"%s\"}",
             dedicated_master + (cost->lower_bound ? most_cores : usable_cores(cost, tiling, cost->map_bytes)),
             cost->slowest_tile, isa_names[study->system.isa]);
    const bool printed = !json.failed && puts(text_of(&json)) >= 0;
    text_free(&json);
    return printed || FAIL(error, "cannot write to standard output");
}

static bool report(Study *study, bool dedicated_master, bool json, Error *error)
{
    if (!isa_choose(&study->system.isa, error)) return false;
    study_tell_warnings(study, &to_terminal);
    if (!study_load_kernels(study, &to_terminal, error)) return false;
    const Tiling tiling = tiling_of(study, usual_tile_points(study), 0, 1);
    if (!json) print_size(study, &tiling);
    warn_of_disk(study, &tiling);
    CostEstimate cost;
    if (!estimate_cost(study, compressed_size, &cost, error)) return false;
    if (study->reduced) cost.map_bytes = map_bytes(study, &tiling); /* the sample holds only parts */
    if (json) return print_json(study, &tiling, &cost, dedicated_master, error);
    if (cost.lower_bound) {
        printf("core-hours: more than %.3g (a tile of the sample did not end in time)\n", cost.seconds / 3600);
        printf("cores: up to %lld, one for each tile\n", (long long)tiling.tiles);
    } else {
        printf("map: about %s, compressed\n", readable_bytes(cost.map_bytes + HEADER_ROOM).text);
        printf("core-hours: %.3g +/- %.2g (%s on one core with %s, measured on %lld %ss)\n",
               cost.seconds / 3600, cost.uncertainty / 3600, readable_time(cost.seconds).text,
               isa_names[study->system.isa], (long long)cost.points, thing_counted(study));
        print_cores(&cost, &tiling, work_bytes(study, &tiling), dedicated_master);
    }
    if (study->carry)
        printf("time limit: more than %s, since a carried line is saved only when it is whole\n",
               readable_time(cost.slowest_tile).text);
    return true;
}

static bool plan(const Arguments *arguments, Error *error)
{
    Study *study =
        load_study(arguments->operands.values[0], study_options(&arguments->options[SET], true), NULL, error);
    const bool planned =
        study && report(study, option_value(arguments, DEDICATED_MASTER), option_value(arguments, JSON), error);
    study_free(study);
    return planned;
}

const Command plan_command = {
    .name = "plan",
    .operands = "STUDY_OR_MAP",
    .summary = "Check a study, and print its points, disk use, core-hours and the cores that it can use.",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .alone = plan,
};
