/* `pendsweep status`. */
#include "cli/cli.h"
#include <stdio.h>

enum { JSON };
static const Option options[] = {[JSON] = {"json", NULL, "print JSON"}, {0}};

static void print_status(const MapFile *file, const int64_t *counts, bool running, bool json)
{
    const Tiling *tiling = &file->provenance.tiling;
    const int64_t points = points_that_are_ours(tiling) * file->study->layout.directions;
    const int64_t done = points_done(counts);
    const char *state = !file->is_work   ? "finished"
                        : running        ? "running"
                        : done == points ? "uncompressed"
                                         : "stopped";
    if (!json) {
        printf("%s: %s\n%s: %lld of %lld %ss done (%.1f %%), %s\n", file->path, file->study->title, state,
               (long long)done, (long long)points, thing_counted(file->study),
               points ? 100 * (double)done / (double)points : 100, describe_failures(counts).text);
        if (tiling->shards > 1) printf("shard %d/%d\n", tiling->shard, tiling->shards);
        return;
    }
    printf("{\"points\": %lld, \"done\": %lld, \"failed\": %lld, \"complete\": %s, \"running\": %s, \"state\": "
           "\"%s\", \"shard\": %d, \"shards\": %d, \"statuses\": {",
           (long long)points, (long long)done, (long long)(done - counts[STATUS_OK]),
           file->is_work ? "false" : "true", running ? "true" : "false", state, tiling->shard, tiling->shards);
    for (int status = STATUS_OK; status < STATUS_COUNT; status++)
        printf("%s\"%s\": %lld", status > STATUS_OK ? ", " : "", status_names[status],
               (long long)counts[status]);
    printf("}}\n");
}

static bool status(const Arguments *arguments, Error *error)
{
    Path output = path_with(arguments->operands.values[0], "");
    char *dot = strrchr(output.text, '.');
    if (dot && same_text(dot, ".part")) *dot = 0;
    const Path part = work_path_of(output.text);
    output = follow_links(output.text);
    MapFile file;
    int64_t counts[STATUS_COUNT] = {0};
    if (!path_exists(part.text) && !path_exists(output.text) &&
        path_exists(path_with(output.text, ".tmp").text))
        return REFUSE(error, "%s is not there yet, as its merge %s", output.text,
                      output_is_locked(output.text) ? "is running" : "was stopped; run that again to go on");
    /* The work file may turn into the map between the two tries. */
    if (!map_open(&file, part.text, error) && (path_exists(part.text) || !map_open(&file, output.text, error)))
        return false;
    const bool read = (file.intact || REFUSE(error, "%s is damaged, altered or not a map", file.path)) &&
                      count_statuses(&file, counts, error);
    if (read)
        print_status(&file, counts, file.is_work && output_is_locked(output.text),
                     option_value(arguments, JSON));
    map_release(&file);
    return read;
}

const Command status_command = {.name = "status",
                                .operands = "MAP.nc",
                                .summary = "Print the progress of a finished, running or stopped map.",
                                .options = options,
                                .least_operands = 1,
                                .most_operands = 1,
                                .alone = status};
