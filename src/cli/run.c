/* `pendsweep run`. */
#include "cli/job.h"
#include <stdlib.h>

enum { SET = JOB_OPTION_COUNT, SHARD, NO_FINISH, TILE_POINTS, REUSE };
static const Option options[] = {
    [OUTPUT] = {"output", "MAP.nc", "the map (default: the study's name, in the current folder)",
                .letter = 'o'},
    JOB_OPTIONS,
    [SET] = SET_OPTION,
    [SHARD] = {"shard", "I/N", "compute only part I (from 0) of N, for `merge` to join"},
    [NO_FINISH] = {"no-finish", NULL, "leave the complete .part for a later run to compress"},
    [TILE_POINTS] = {"tile-points", "N", "points in a tile (default: by their cost)"},
    [REUSE] = {"reuse", "OLD.nc", "copy the points that this map of the study has already", .repeats = true},
    {0},
};

static bool read_shard(const char *text, RunRequest *request, Error *error)
{
    char *slash = NULL;
    char *end = NULL;
    const long shard = strtol(text, &slash, 10);
    const long shards = slash > text && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (!end || *end || shard < 0 || shard >= shards || shards > 1000000)
        return REFUSE(error, "--shard is '%.60s'; write I/N with I from 0 to N - 1, such as 0/8", text);
    request->shard = (int)shard;
    request->shards = (int)shards;
    return true;
}

static Path default_output(const char *study, const RunRequest *request, bool sharded)
{
    const char *slash = strrchr(study, '/');
    Path stem = path_with(slash ? slash + 1 : study, "");
    char *dot = strrchr(stem.text, '.');
    if (dot && dot > stem.text) *dot = 0;
    return path_with(stem.text, sharded ? phrase(".%d-of-%d.nc", request->shard, request->shards).text : ".nc");
}

static bool read_options(Job *job, Error *error)
{
    const Arguments *arguments = job->arguments;
    RunRequest *request = &job->request;
    const char *shard = option_value(arguments, SHARD);
    const char *named = option_value(arguments, OUTPUT);
    const char *study = arguments->operands.values[0];
    if (!option_whole(&run_command, arguments, TILE_POINTS, 1, 1e7, &request->tile_points, error) ||
        (shard && !read_shard(shard, request, error)))
        return false;
    job->output = named ? path_with(named, "") : default_output(study, request, shard);
    request->reuse = arguments->options[REUSE].values;
    request->reuse_count = arguments->options[REUSE].count;
    request->no_finish = option_value(arguments, NO_FINISH);
    return !is_same_file(study, job->output.text) ||
           REFUSE(error, "the output %s is the study itself; choose another with -o", study);
}

static bool lead(Job *job, Error *error)
{
    const Arguments *arguments = job->arguments;
    Study *study =
        load_study(arguments->operands.values[0], study_options(&arguments->options[SET], true), NULL, error);
    const bool done = study && run_as_master(&job->link, study, &job->request, &job->progress, error);
    if (done) summarise_job(job, study);
    study_free(study);
    return done;
}

static bool run(const Arguments *arguments, bool parsed, Error *error)
{
    return run_job(&(JobKind){.command = &run_command, .read = read_options, .lead = lead}, arguments, parsed,
                   error);
}

const Command run_command = {
    .name = "run",
    .operands = "STUDY_OR_MAP",
    .summary = "Compute a study's map, or resume it; under mpirun or srun, across the ranks.",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .with_ranks = run,
};
