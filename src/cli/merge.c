#include "store/merge.h"
#include "cli/cli.h"
#include <stdio.h>

enum { OUTPUT, OVERWRITE, QUIET };
static const Option options[] = {
    [OUTPUT] = {"output", "MAP.nc", "the joined map (required)", 'o'},
    [OVERWRITE] = {"overwrite", NULL, "replace a finished map, or another study's output"},
    [QUIET] = QUIET_OPTION,
    {0},
};

static bool merge(const Arguments *arguments, Error *error)
{
    const Words *shards = &arguments->operands;
    const WorkRequest request = {option_value(arguments, OUTPUT), arguments->command_line,
                                 .overwrite = option_value(arguments, OVERWRITE), .will_finish = true,
                                 .warnings = &to_terminal};
    if (!request.output)
        return REFUSE(error, "the output is missing; write pendsweep merge -o MAP.nc SHARD.nc...");
    for (int i = 0; i < shards->count; i++)
        if (is_same_file(shards->values[i], request.output) ||
            is_same_file(shards->values[i], path_with(request.output, ".part").text))
            return REFUSE(error, "the output %s is one of the shards; choose another", request.output);
    int64_t counts[STATUS_COUNT] = {0};
    if (!merge_shards(shards->values, shards->count, request, &(Stop){catch_stop_signals()}, counts, error))
        return false;
    if (!option_value(arguments, QUIET))
        fprintf(stderr, "%s is done: %lld points, %s\n", request.output, (long long)points_done(counts),
                describe_failures(counts).text);
    return true;
}

const Command merge_command = {
    "merge", "-o MAP.nc SHARD.nc...", "Join the shards of a study into one map.", options, 1, INT_MAX, merge};
