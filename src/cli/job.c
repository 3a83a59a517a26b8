/* Starts a job on every rank, catches its signals, and prints its summary. */
#include "cli/job.h"
#include "base/checksum.h"
#include "engine/threads.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_bool stop_requested;

static void request_stop(int number)
{
    (void)number;
    stop_requested = true;
}

static void catch_stop_signals(void)
{
    static const int numbers[] = {SIGUSR1, SIGTERM, SIGINT, SIGXCPU};
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    for (int i = 0; i < COUNT_OF(numbers); i++) sigaction(numbers[i], &action, NULL);
}

/* Slurm 23.02 and later say when the job ends.  The variable is not updated if the job is extended. */
static double seconds_until_slurm_ends(void)
{
    const char *text = getenv("SLURM_JOB_END_TIME");
    const double end = text ? read_number(text, NULL) : 0;
    return end > 0 ? end - seconds_on(CLOCK_REALTIME) : INFINITY;
}

static void set_deadline(Job *job, double limit)
{
    Stop *stop = &job->request.stop;
    const double left = seconds_until_slurm_ends();
    const double usable = left - clamp(0.1 * left, 1, 60); /* the rest is for saving */
    stop->deadline_name = "--time-limit";
    if (left > 0 && usable < limit) {
        limit = usable;
        stop->deadline_name = "the end of the Slurm job (SLURM_JOB_END_TIME)";
    }
    stop->deadline = isfinite(limit) ? fmax(job->began + limit, 1e-9) : 0;
}

static bool read_route(const char *word, Route *route, Error *error)
{
    static const char *const words[] = {
        [ROUTE_AUTO] = "auto", [ROUTE_DIRECT] = "direct", [ROUTE_MASTER] = "master", NULL};
    const int index = word ? index_of_word(word, words) : ROUTE_AUTO;
    if (index < 0) return REFUSE(error, "--route is '%.60s'; %s", word, suggest(word, words).text);
    *route = index;
    return true;
}

static bool read_job_options(const Command *command, Job *job, double *watchdog, Error *error)
{
    const Arguments *arguments = job->arguments;
    RunRequest *request = &job->request;
    int64_t threads = 0;
    double limit = INFINITY;
    double silence = *watchdog;
    if (!option_whole(command, arguments, THREADS, 1, MAX_THREADS, &threads, error) ||
        !option_seconds(command, arguments, TIME_LIMIT, &limit, error) ||
        !option_seconds(command, arguments, WATCHDOG, &silence, error) ||
        !read_route(option_value(arguments, ROUTE), &request->route, error))
        return false;
    *watchdog = silence;
    set_deadline(job, limit);
    request->threads = (int)threads;
    request->output.overwrite = option_value(arguments, OVERWRITE);
    request->dedicated_master = option_value(arguments, DEDICATED_MASTER);
    request->show = option_value(arguments, QUIET) ? NULL : show_progress;
    return true;
}

static void warn_of_surroundings(const Job *job)
{
    const Link *link = &job->link;
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    const bool is_whole_map = job->request.shards == 1;
    if (!link->launched && !option_value(job->arguments, NO_MPI) && is_whole_map && tasks &&
        read_number(tasks, NULL) > 1)
        tell(&to_terminal, "srun started %s tasks without joining them; use srun --mpi=pmix", tasks);
    if (link->stranded)
        tell(&to_terminal,
             "the launcher started several ranks, but MPI does not join them, so this one works alone; use the "
             "launcher of the MPI that pendsweep was built with, or --no-mpi for separate runs");
    if (seconds_until_slurm_ends() <= 0)
        tell(&to_terminal, "SLURM_JOB_END_TIME has passed, so it is ignored; --time-limit can take its place");
}

static void count_hand_outs(const Job *job)
{
    const Progress *progress = &job->progress;
    if (!job->request.show || progress->ranks < 2 || !progress->hand_outs) return;
    end_progress();
    fprintf(stderr, "rank 0 made %lld hand-outs, %.3g a second\n", (long long)progress->hand_outs,
            (double)progress->hand_outs / (wall_seconds() - job->began));
}

bool run_job(const JobKind *kind, const Arguments *arguments, bool parsed, Error *error)
{
    Job job = {.arguments = arguments, .began = wall_seconds()};
    job.request = (RunRequest){
        .output = {.path = job.output.text, .command = arguments->command_line, .warnings = &to_terminal},
        .stop = {.requested = &stop_requested},
        .context = &job.line,
        .shards = 1};
    catch_stop_signals();
    double watchdog = DEFAULT_WATCHDOG;
    Error refusal = *error;
    parsed = parsed && read_job_options(kind->command, &job, &watchdog, &refusal) && kind->read(&job, &refusal);
    job.request.signature = checksum((uint32_t)job.request.shard, job.output.text, strlen(job.output.text));
    if (option_value(arguments, NO_MPI))
        link_open_alone(&job.link);
    else if (!link_open(&job.link, watchdog, error))
        return false;

    /* Rank 0 alone speaks of a bad command, once the others can be dismissed. */
    *error = refusal;
    if (parsed && job.link.rank == 0) warn_of_surroundings(&job);
    const bool done =
        job.link.rank > 0 ? run_as_worker(&job.link, &job.request, error) : parsed && kind->lead(&job, error);
    count_hand_outs(&job);
    if (!done) print_error(error); /* now, since closing the link may abort the job */
    link_close(&job.link, done ? OUTCOME_DONE : (int)error->outcome);
    return done;
}

void summarise_job(const Job *job, const Study *study)
{
    const Progress *progress = &job->progress;
    const char *output = job->output.text;
    const double seconds = wall_seconds() - job->began;
    const Phrase points = phrase("%lld %s%s, %s", (long long)progress->total, progress->thing,
                                 progress->total == 1 ? "" : "s", describe_failures(progress->counts).text);
    if (!job->request.show) return;
    end_progress();
    if (progress->stage == STAGE_ALREADY_FINISHED)
        fprintf(stderr, "%s is already done: %s; --overwrite makes it again\n", output, points.text);
    else if (progress->stage == STAGE_LEFT_COMPLETE)
        fprintf(stderr, "%s is complete: %s; run again without --no-finish to compress it\n",
                work_path_of(output).text, points.text);
    else
        fprintf(stderr, "%s is done: %s, in %s%s\n", output, points.text, readable_time(seconds).text,
                study ? phrase(" (%s%s, %s)", method_in_use(study),
                               uses_local_control(study) ? ", local control" : "", isa_names[study->system.isa])
                            .text
                      : "");
    for (int status = STATUS_OK + 1; status < STATUS_COUNT; status++)
        if (progress->counts[status])
            fprintf(stderr, "  %s: %s\n", status_names[status], status_meanings[status]);
    if (study && progress->counts[STATUS_UNCONVERGED] && !study->local_control &&
        study_has(study, RUNS_FOR_DURATION))
        fprintf(stderr, "  to keep the values of chaotic points, bound the error of each step instead: solver: "
                        "{method: fastest, control: local}\n");
}
