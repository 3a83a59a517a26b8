#include "base/version.h"
#include "cluster/protocol.h"
#include <stdlib.h>
#include <unistd.h>

Hello introduce(const Link *link, const RunRequest *request, Error *error)
{
    Hello hello = {.cores = available_cores(), .numerics = NUMERICS_VERSION, .signature = request->signature};
    const int asked = request->threads ? request->threads : requested_threads();
    hello.threads = asked ? asked : MAX(1, hello.cores / link->sharers);
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    const bool bound = link->launched && hello.cores < online, by_slurm = getenv("SLURM_STEP_ID");
    hello.squeezed =
        bound && (asked ? asked > hello.cores : hello.cores == 1 && link->node_ranks < online && !by_slurm);
    if (!isa_choose(&hello.isa, error)) hello.isa = -1;
    return hello;
}

typedef struct {
    Link *link;
    const RunRequest *request;
    Study *study;
    Tiling tiling;

    bool ended, asked_to_stop, complained;
    double last_word;
} Worker;

static void complain(Worker *worker, const Error *error)
{
    if (!worker->complained) link_send(worker->link, 0, SAY_FAILURE, error, sizeof *error);
    worker->complained = true;
}

static bool send_result(Worker *worker, Tile *tile)
{
    if (tile)
        link_hand_over(worker->link, 0, SAY_RESULT, tile,
                       tile_size(worker->study, &worker->tiling, tile->number));
    return tile;
}

static void keep_in_touch(Worker *worker)
{
    if (!worker->asked_to_stop && stop_is_due(&(Stop){worker->request->stop.requested})) {
        worker->asked_to_stop = true;
        link_send(worker->link, 0, SAY_STOP, NULL, 0);
    }
    if (wall_seconds() - worker->last_word < MIN(1, worker->request->watchdog / 8)) return;
    worker->last_word = wall_seconds();
    link_send(worker->link, 0, SAY_ALIVE, NULL, 0);
}

static void serve(Crew *crew, void *context)
{
    Worker *worker = context;
    double nap = 0;
    while (!worker->ended && !worker->link->broken) {
        Message message;
        bool busy = false;
        for (; link_receive(worker->link, &message); free(message.bytes), busy = true) {
            if (message.kind == SAY_TILE) crew_give(crew, *(const int64_t *)message.bytes);
            worker->ended |= message.kind == SAY_END;
        }
        busy |= send_result(worker, crew_take(crew, busy ? 0 : nap));
        nap = next_nap(nap, busy);
        keep_in_touch(worker);
        if (crew_ran_out_of_memory(crew)) complain(worker, &(Error){OUTCOME_FAILED, "out of memory"});
    }
    crew_cancel(crew);
    while (send_result(worker, crew_take(crew, 0))) {
    }
}

/* Returns the briefing, or NULL once the master has ended the job. */
static Briefing *await_word(Worker *worker)
{
    double nap = 0;
    while (!worker->ended && !worker->link->broken) {
        Message message;
        if (!link_receive(worker->link, &message)) {
            nap = take_nap(nap);
            continue;
        }
        if (message.kind == SAY_BRIEFING) return message.bytes;
        worker->ended = message.kind == SAY_END;
        free(message.bytes);
    }
    return NULL;
}

bool run_as_worker(Link *link, const RunRequest *request, Error *error)
{
    Worker worker = {link, request};
    const Hello hello = introduce(link, request, error);
    link_send(link, 0, SAY_HELLO, &hello, sizeof hello);
    Briefing *briefing = await_word(&worker);
    if (briefing) {
        worker.study = study_parse("the master's study", briefing->study, strlen(briefing->study),
                                   (StudyOptions){0}, error);
        if (worker.study)
            worker.study->system.isa = briefing->isa,
            worker.tiling = tiling_of(worker.study, briefing->tile_points, 0, 1);
        if (!worker.study || !crew_run(worker.study, &worker.tiling, hello.threads, serve, &worker, error))
            complain(&worker, error);
        free(await_word(&worker));
    }
    free(briefing);
    study_free(worker.study);
    link_send(link, 0, SAY_GOODBYE, NULL, 0);
    if (link->broken) return *error = link->failure, false;
    link_close(link);
    return true;
}
