#include "base/checksum.h"
#include "cli/cli.h"
#include <stdio.h>
#include <stdlib.h>

enum { OUTPUT, SET, THREADS, TIME_LIMIT, SHARD, OVERWRITE, NO_FINISH, WATCHDOG, TILE_POINTS, QUIET };
static const Option options[] = {
    [OUTPUT] = {"output", "MAP.nc", "the map (default: the study's name, in the current folder)", 'o'},
    [SET] = SET_OPTION,
    [THREADS] = {"threads", "N", "threads of each rank (default: its share of the cores)"},
    [TIME_LIMIT] = {"time-limit", "H:MM:SS", "stop cleanly after this time, with exit code 75"},
    [SHARD] = {"shard", "I/N", "compute only part I (from 0) of N, for `merge` to join"},
    [OVERWRITE] = {"overwrite", NULL, "replace a finished map, or another study's output"},
    [NO_FINISH] = {"no-finish", NULL, "leave the complete .part for a later run to compress"},
    [WATCHDOG] = {"watchdog", "SECONDS", "end the job if a rank is silent for this long (default: 60)"},
    [TILE_POINTS] = {"tile-points", "N", "points in a tile (default: by their cost)"},
    [QUIET] = QUIET_OPTION,
    {0},
};

static bool read_shard(const char *text, RunRequest *request, Error *error)
{
    char *slash = NULL, *end = NULL;
    const long shard = strtol(text, &slash, 10),
               shards = slash > text && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (!end || *end || shard < 0 || shard >= shards || shards > 1000000)
        return REFUSE(error, "--shard is '%.60s'; write I/N with I from 0 to N - 1, such as 0/8", text);
    request->shard = (int)shard, request->shards = (int)shards;
    return true;
}

/* Slurm 23.02 and later say when the job ends; the margin is for saving. */
static double seconds_until_slurm_ends(void)
{
    const char *text = getenv("SLURM_JOB_END_TIME");
    const double end = text ? read_number(text, NULL) : 0, left = end - seconds_on(CLOCK_REALTIME);
    return end > 0 ? left - clamp(0.1 * left, 1, 60) : INFINITY;
}

static Path default_output(const char *study, const RunRequest *request, bool sharded)
{
    const char *slash = strrchr(study, '/');
    Path stem = path_with(slash ? slash + 1 : study, "");
    char *dot = strrchr(stem.text, '.');
    if (dot && dot > stem.text) *dot = 0;
    return path_with(stem.text, sharded ? phrase(".%d-of-%d.nc", request->shard, request->shards).text : ".nc");
}

static bool read_request(const Arguments *arguments, RunRequest *request, Path *output, Error *error)
{
    const char *shard = option_value(arguments, SHARD), *named = option_value(arguments, OUTPUT),
               *study = arguments->operands.values[0];
    int64_t threads = 0;
    double limit = INFINITY;
    if (!option_whole(&run_command, arguments, THREADS, 1, 4096, &threads, error) ||
        !option_whole(&run_command, arguments, TILE_POINTS, 1, 1e7, &request->tile_points, error) ||
        !option_seconds(&run_command, arguments, TIME_LIMIT, &limit, error) ||
        !option_seconds(&run_command, arguments, WATCHDOG, &request->watchdog, error) ||
        (shard && !read_shard(shard, request, error)))
        return false;
    limit = fmin(limit, seconds_until_slurm_ends());
    *output = named ? path_with(named, "") : default_output(study, request, shard);
    request->output = output->text;
    request->threads = (int)threads;
    request->stop.deadline = isfinite(limit) ? fmax(wall_seconds() + limit, 1e-9) : 0;
    request->overwrite = option_value(arguments, OVERWRITE);
    request->no_finish = option_value(arguments, NO_FINISH);
    request->show = option_value(arguments, QUIET) ? NULL : show_progress;
    request->signature = checksum((uint32_t)request->shard, output->text, strlen(output->text));
    return !is_same_file(study, output->text) ||
           REFUSE(error, "the output %s is the study itself; choose another with -o", study);
}

static void summarise(const RunRequest *request, const Study *study, const Progress *progress, double seconds)
{
    const Phrase points = phrase("%lld point%s, %s", (long long)progress->total,
                                 progress->total == 1 ? "" : "s", describe_failures(progress->counts).text);
    end_progress();
    if (progress->stage == RUN_ALREADY_FINISHED)
        fprintf(stderr, "%s is already done: %s; --overwrite computes it again\n", request->output,
                points.text);
    else if (progress->stage == RUN_LEFT_COMPLETE)
        fprintf(stderr, "%s.part is complete: %s; run again without --no-finish to compress it\n",
                request->output, points.text);
    else
        fprintf(stderr, "%s is done: %s, in %s (%s, %s)\n", request->output, points.text,
                readable_time(seconds).text, method_name(study), isa_names[study->system.isa]);
    for (int status = STATUS_OK + 1; status < STATUS_COUNT; status++)
        if (progress->counts[status])
            fprintf(stderr, "  %s: %s\n", status_names[status], status_meanings[status]);
}

static void warn_of_unjoined_tasks(const Link *link, const RunRequest *request)
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (!link->launched && request->shards == 1 && tasks && read_number(tasks, NULL) > 1)
        tell(&to_terminal, "srun started %s tasks without joining them; use srun --mpi=pmix", tasks);
}

static bool run(const Arguments *arguments, bool parsed, Error *error)
{
    const double began = wall_seconds();
    double next_report = 0;
    Path output;
    RunRequest request = {.command = arguments->command_line,
                          .shards = 1,
                          .watchdog = DEFAULT_WATCHDOG,
                          .stop = {catch_stop_signals()},
                          .warnings = to_terminal,
                          .context = &next_report};
    parsed = parsed && read_request(arguments, &request, &output, error);
    Link link;
    if (!link_open(&link, error)) return false;
    if (link.rank > 0) return run_as_worker(&link, &request, error);
    Study *study =
        parsed ? study_read(arguments->operands.values[0], study_options(&arguments->options[SET], true), error)
               : NULL;
    if (!study) {
        dismiss_workers(&link);
        return false;
    }
    warn_of_unjoined_tasks(&link, &request);
    Progress progress;
    const bool done = run_as_master(&link, study, &request, &progress, error);
    if (done && request.show) summarise(&request, study, &progress, wall_seconds() - began);
    if (!done && link.launched) print_error(error), link_abort(&link, (int)error->outcome);
    study_free(study);
    return done;
}

const Command run_command = {"run",
                             "STUDY",
                             "Compute a study's map, or resume it; under mpirun or srun, across the ranks.",
                             options,
                             1,
                             1,
                             .with_ranks = run};
