/* Gathering the ranks of a job, briefing them, and the bookkeeping that all stages share. */
#include "cluster/hello.h"
#include "cluster/master.h"
#include "engine/threads.h"
#include <stdlib.h>

void master_fail(Master *master, const Error *why)
{
    if (!master->failed) *master->error = *why;
    master->failed = true;
    master->stopping = true;
}

void master_run_out_of_memory(Master *master)
{
    master_fail(master, &(Error){.outcome = OUTCOME_FAILED, .message = "out of memory"});
}

static bool admit(Master *master, int rank, const Hello *hello, const Hello *own, Isa *isa)
{
    if (hello->protocol != own->protocol || hello->numerics != own->numerics ||
        hello->signature != own->signature)
        return REFUSE(
            master->error,
            "rank %d has another command line or release than rank 0; the ranks of one job share one run, "
            "so for separate shards start separate jobs, or give each task --no-mpi",
            rank);
    if (hello->refuses) {
        error_set(master->error, hello->refusal.outcome, "%s%.900s", rank ? phrase("rank %d: ", rank).text : "",
                  hello->refusal.message);
        return false;
    }
    *isa = MIN(*isa, hello->isa); /* one kernel everywhere, so that it does not matter who computes a tile */
    const bool only_leads = rank == 0 && master->request->dedicated_master;
    master->members[rank].threads = only_leads ? 1 : hello->threads; /* that one checks saved tiles */
    master->progress->threads += only_leads ? 0 : hello->threads;
    return true;
}

static void warn_of_binding(const Master *master, const Hello *hello)
{
    tell(master->request->output.warnings,
         "the launcher has bound a rank with %d thread(s) to %d core(s), so %s; use mpirun --bind-to none or "
         "--map-by "
         "slot:PE=N, or srun -c N",
         hello->threads, hello->cores,
         hello->threads > hello->cores ? "its threads are squeezed together"
                                       : "the other cores of its node stay idle");
}

static bool gather_team(Master *master, Isa *isa)
{
    const Hello own = introduce(master->link, master->request);
    Hello squeezed = own;
    *isa = own.isa;
    bool gathered = admit(master, 0, &own, &own, isa);
    for (int heard = 1; gathered && heard < master->link->size;) {
        Message message;
        if (!link_receive(master->link, TICK_SECONDS, &message)) continue;
        const Hello *hello = message.bytes;
        if (message.kind == SAY_STOP) {
            master->stopping = true;
        } else if (message.kind == LINK_LOST) {
            gathered = FAIL(master->error, "%s", ((const Error *)message.bytes)->message);
        } else if (message.kind != SAY_HELLO || message.size != padded_to_words(sizeof own)) {
            gathered =
                FAIL(master->error, "rank %d failed to answer; all must run the same release", message.peer);
        } else {
            gathered = admit(master, message.peer, hello, &own, isa);
            if (hello->squeezed) squeezed = *hello;
            heard++;
        }
        free(message.bytes);
    }
    if (gathered && squeezed.squeezed) warn_of_binding(master, &squeezed);
    return gathered;
}

bool master_begin(Master *master, Link *link, const RunRequest *request, Progress *progress, Isa *isa,
                  Error *error)
{
    *progress = (Progress){.ranks = link->size};
    *master = (Master){.link = link,
                       .request = request,
                       .progress = progress,
                       .output = {.lock = -1},
                       .members = calloc((size_t)link->size, sizeof(Member)),
                       .error = error};
    if (request->dedicated_master && link->size == 1)
        return REFUSE(
            error,
            "--dedicated-master leaves no rank to do the work; start two ranks or more, or leave it out");
    return (master->members || OUT_OF_MEMORY(error)) && gather_team(master, isa);
}

/* The map does not say which limit a point met, so for earlier work all are named. */
static void explain_earlier_truncation(const Master *master)
{
    const Progress *progress = master->progress;
    const bool all_seen = master->limits_told && !progress->resumed;
    if (progress->stage >= STAGE_FINISHED && progress->counts[STATUS_TRUNCATED] && !all_seen)
        tell(master->request->output.warnings, "some points are truncated; raise the option %s",
             study_list_limits(master->study).text);
}

void master_end(Master *master)
{
    explain_earlier_truncation(master);
    output_close(&master->output);
    free(master->tile_states);
    free(master->members);
}

bool master_open_output(Master *master, const Tiling *tiling)
{
    const OutputFiles *output = &master->output;
    Progress *progress = master->progress;
    if (!output_open(&master->output, &master->request->output, master->study, tiling, master->error))
        return false;
    progress->thing = thing_counted(study_as_finished(master->study, tiling->shards));
    if (output->already_finished) {
        progress->stage = STAGE_ALREADY_FINISHED;
        progress->total = points_done(output->counts);
        memcpy(progress->counts, output->counts, sizeof progress->counts);
    }
    return true;
}

static void await_readiness(Master *master)
{
    for (int rank = 0; rank < master->link->size; rank++) {
        const Member *member = &master->members[rank];
        while (!member->ready && !master->failed) master_listen(master, TICK_SECONDS);
        master->progress->relayed_ranks += !member->direct;
    }
    if (master->request->route == ROUTE_DIRECT && master->progress->relayed_ranks && !master->failed)
        tell(
            master->request->output.warnings,
            "--route direct: %d rank(s) cannot see the files that rank 0 sees, so their data go through rank 0",
            master->progress->relayed_ranks);
}

typedef struct {
    Master *master;
    void (*lead)(Master *master, void *context);
    void *context;
} Leadership;

static void work(void *leadership) { worker_work(&((Leadership *)leadership)->master->worker); }

static void take_the_lead(void *context)
{
    const Leadership *leadership = context;
    Master *master = leadership->master;
    await_readiness(master);
    if (!master->failed) leadership->lead(master, leadership->context);
    worker_dismiss_threads(&master->worker);
}

void master_lead(Master *master, Buffer *briefing, SlabSource source, void (*lead)(Master *, void *),
                 void *context)
{
    if (briefing->failed) {
        master_run_out_of_memory(master);
        return;
    }
    for (int rank = 1; rank < master->link->size; rank++)
        link_send(master->link, rank, SAY_BRIEFING, briefing->bytes, briefing->size);
    Workshop *shop = &master->worker.shop;
    shop->link = master->link;
    shop->study = master->study;
    shop->tiling = ((const Briefing *)briefing->bytes)->tiling;
    shop->direct = true;
    shop->source = source;
    const int threads = master->members[0].threads;
    Leadership leadership = {.master = master, .lead = lead, .context = context};
    const bool led = worker_begin(&master->worker, threads, master->error) &&
                     run_threads(threads, work, take_the_lead, &leadership, master->error);
    worker_end(&master->worker);
    master->failed |= !led;
}

void master_enter_stage(Master *master, Stage stage)
{
    master->progress->stage = stage;
    master->stage_began = wall_seconds();
    master_show_progress(master);
}

void master_show_progress(Master *master)
{
    const RunRequest *request = master->request;
    master->progress->stage_seconds = wall_seconds() - master->stage_began;
    if (request->show) request->show(request->context, master->progress);
}

void master_note_advance(Master *master)
{
    for (int rank = 1; !master->advanced && rank < master->link->size; rank++)
        link_send(master->link, rank, SAY_ADVANCED, NULL, 0);
    master->advanced = true;
}

/* A job that saved nothing must not ask to be run again, or it would requeue itself for ever. */
void master_explain_end(const Master *master, const char *saved, const char *advice)
{
    Error cause =
        master->failed ? *master->error : (Error){.outcome = OUTCOME_STOPPED, .message = "stopped early"};
    if (cause.outcome != OUTCOME_STOPPED) return;
    const Stop *stop = &master->request->stop;
    if (!master->failed && stop->deadline_name && stop_is_due(&(Stop){.deadline = stop->deadline}))
        error_set(&cause, OUTCOME_STOPPED, "stopped early by %s", stop->deadline_name);
    if (master->advanced)
        error_set(master->error, OUTCOME_STOPPED, "%.400s; %s; run the same command again to resume",
                  cause.message, saved);
    else
        error_set(master->error, OUTCOME_FAILED, "%.400s, with no new work saved; %s", cause.message,
                  advice ? advice : "the same command resumes, but needs more time");
}
