/* A run from beginning to end, as rank 0 sees it. */
#include "cluster/protocol.h"
#include <stdlib.h>

static Message await_message(Link *link)
{
    Message message = {.kind = -1};
    double nap = 0;
    while (!link->broken && !link_receive(link, &message)) nap = take_nap(nap);
    return message;
}

void dismiss_workers(Link *link)
{
    for (int rank = 1; rank < link->size; rank++) link_send(link, rank, SAY_END, NULL, 0);
    for (int left = link->size - 1; left && !link->broken;) {
        const Message message = await_message(link);
        left -= message.kind == SAY_GOODBYE;
        free(message.bytes);
    }
    if (!link->broken) link_close(link);
}

static bool admit(Master *master, int rank, const Hello *hello, const Hello *own, Isa *isa)
{
    if (hello->signature != own->signature || hello->numerics != own->numerics)
        return REFUSE(master->error,
                      "rank %d has another command line or release than rank 0; the ranks of one job share one "
                      "run, so start separate jobs for separate shards",
                      rank);
    if (hello->isa < 0)
        return REFUSE(master->error,
                      "PENDSWEEP_ISA: the processor of rank %d lacks that kernel; choose a narrower one", rank);
    *isa = MIN(*isa, hello->isa); /* one kernel everywhere, so that it does not matter who computes a tile */
    master->members[rank] = (Member){hello->threads, .present = true};
    master->progress->threads += hello->threads;
    return true;
}

static bool gather_team(Master *master, Isa *isa)
{
    const Hello own = introduce(master->link, master->request, master->error);
    Hello squeezed = own;
    *isa = own.isa;
    bool gathered = own.isa >= 0 && admit(master, 0, &own, &own, isa);
    for (int count = 1; gathered && count < master->link->size; count++) {
        const Message message = await_message(master->link);
        if (message.kind != SAY_HELLO || message.size != sizeof own)
            gathered = FAIL(master->error, "a rank failed to answer; all must run the same release");
        else
            gathered = admit(master, message.from, message.bytes, &own, isa);
        if (gathered && ((const Hello *)message.bytes)->squeezed) squeezed = *(const Hello *)message.bytes;
        free(message.bytes);
    }
    if (gathered && squeezed.squeezed)
        tell(&master->request->warnings,
             "the launcher has bound a rank with %d thread(s) to %d core(s), so %s; use mpirun --bind-to none "
             "or --map-by slot:PE=N, or srun -c N",
             squeezed.threads, squeezed.cores,
             squeezed.threads > squeezed.cores ? "its threads are squeezed together"
                                               : "the other cores of its node stay idle");
    return gathered;
}

static void brief_workers(Master *master)
{
    const Study *study = master->work.study;
    const size_t size = sizeof(Briefing) + strlen(study->text) + 1;
    for (int rank = 1; rank < master->link->size; rank++) {
        Briefing *briefing = calloc(1, size);
        if (briefing) {
            briefing->isa = study->system.isa, briefing->tile_points = work_tiling(&master->work)->tile_points;
            memcpy(briefing->study, study->text, size - sizeof(Briefing));
        }
        link_hand_over(master->link, rank, SAY_BRIEFING, briefing, size);
    }
}

static bool open_output(Master *master, Study *study)
{
    const RunRequest *request = master->request;
    const int64_t tile_points = request->tile_points ? request->tile_points : usual_tile_points(study);
    const WorkRequest wanted = {
        request->output,    request->command,    tiling_of(study, tile_points, request->shard, request->shards),
        request->overwrite, !request->no_finish, .warnings = &request->warnings};
    const double tile_bytes = (double)tile_size(study, &wanted.tiling, 0);
    if (master->link->size > 1 && tile_bytes > INT_MAX)
        return REFUSE(master->error,
                      "one tile has %s of results, and the limit between ranks is 2 GiB; shorten the carried "
                      "axis, or run on one rank",
                      readable_bytes(tile_bytes).text);
    if (!work_open(&master->work, study, &wanted, master->error)) return false;
    Progress *progress = master->progress;
    memcpy(progress->counts, master->work.counts, sizeof progress->counts);
    progress->resumed = points_done(progress->counts);
    progress->total = master->work.already_finished
                          ? progress->resumed
                          : points_that_are_ours(work_tiling(&master->work)) * study->layout.directions;
    return true;
}

static bool compute(Master *master, const Study *study)
{
    if (study->warning) tell(&master->request->warnings, "%s", study->warning);
    master->tiles_to_give = master->work.tiles_left;
    brief_workers(master);
    if (!crew_run(study, work_tiling(&master->work), master->members->threads, dispatch, master,
                  master->error)) {
        dismiss_workers(master->link);
        return false;
    }
    memcpy(master->progress->counts, master->work.counts, sizeof master->work.counts);
    if (!master->abandoned) link_close(master->link);
    if (!master->failed && master->work.tiles_left) error_set(master->error, OUTCOME_STOPPED, "stopped early");
    return !master->failed && !master->work.tiles_left;
}

static bool finish(Master *master)
{
    const RunRequest *request = master->request;
    Progress *progress = master->progress;
    progress->stage = master->work.already_finished ? RUN_ALREADY_FINISHED
                      : request->no_finish          ? RUN_LEFT_COMPLETE
                                                    : RUN_COMPRESSING;
    if (progress->stage != RUN_COMPRESSING) return true;
    if (request->show) request->show(request->context, progress);
    const bool finished = work_finish(&master->work, &request->stop, master->error);
    memcpy(progress->counts, master->work.counts, sizeof progress->counts);
    if (finished) progress->stage = RUN_FINISHED;
    return finished;
}

/* A job that saved nothing must not ask to be run again, or it would requeue itself for ever. */
static void say_what_is_saved(const Master *master)
{
    const Error cause = *master->error;
    const Work *work = &master->work;
    const Progress *progress = master->progress;
    if (cause.outcome != OUTCOME_STOPPED)
        error_set(master->error, cause.outcome,
                  "%.600s; what was saved is kept, and the same command resumes it", cause.message);
    else if (work->new_tiles)
        error_set(master->error, OUTCOME_STOPPED,
                  "%.400s; %lld of %lld points are saved in %.400s; run the same command again to resume",
                  cause.message, (long long)points_done(progress->counts), (long long)progress->total,
                  work->file.path);
    else
        error_set(master->error, OUTCOME_FAILED,
                  "%.600s, with no new work saved; the same command resumes, but needs more time",
                  cause.message);
}

bool run_as_master(Link *link, Study *study, const RunRequest *request, Progress *progress, Error *error)
{
    Master master = {link, request, calloc((size_t)link->size, sizeof(Member)), .progress = progress,
                     .error = error};
    *progress = (Progress){.ranks = link->size};
    const bool opened = (master.members || OUT_OF_MEMORY(error)) && gather_team(&master, &study->system.isa) &&
                        open_output(&master, study);
    const bool computes = opened && master.work.tiles_left;
    if (!computes) dismiss_workers(link);
    const bool done = opened && (!computes || compute(&master, study)) && finish(&master);
    if (opened && !done) say_what_is_saved(&master);
    work_close(&master.work);
    free(master.members);
    return done;
}
