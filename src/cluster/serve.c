/* A rank other than 0, from its hello until rank 0 closes the link. */
#include "cluster/hello.h"
#include "cluster/worker.h"
#include "engine/threads.h"
#include "store/shards.h"
#include <stdlib.h>

typedef struct {
    Link *link;
    const RunRequest *request;
    Briefing *briefing;
    const char **shards;
    TileFile work;
    Worker worker;
    bool working, asked_to_stop, job_advanced;
    bool dismissed, master_lost;
    Error *error;
} Server;

static void heed(Server *server, Message message)
{
    if (server->working && worker_obey(&server->worker, message)) return;
    if (message.kind == SAY_BRIEFING) {
        server->briefing = message.bytes;
        return;
    }
    if (message.kind == SAY_HALT) link_send(server->link, 0, SAY_HALTED, NULL, 0);
    if (message.kind == LINK_LOST) *server->error = *(const Error *)message.bytes;
    server->master_lost |= message.kind == LINK_LOST;
    server->dismissed |= message.kind == LINK_CLOSED || message.kind == LINK_LOST;
    server->job_advanced |= message.kind == SAY_ADVANCED;
    free(message.bytes);
}

static void listen_once(Server *server)
{
    Message message;
    if (link_receive(server->link, TICK_SECONDS, &message)) heed(server, message);
    if (server->link->inbox.out_of_memory) {
        server->dismissed = true;
        server->master_lost = !OUT_OF_MEMORY(server->error);
    }
    /* The time limit is rank 0's to keep, but a signal may reach only this rank. */
    if (!server->asked_to_stop && stop_is_due(&(Stop){.requested = server->request->stop.requested})) {
        server->asked_to_stop = true;
        link_send(server->link, 0, SAY_STOP, NULL, 0);
    }
}

static bool join_work_file(Server *server)
{
    const Briefing *briefing = server->briefing;
    Workshop *shop = &server->worker.shop;
    shop->source.work = &server->work;
    return tile_file_join(&server->work, shop->study, &briefing->work) &&
           (briefing->route == ROUTE_DIRECT || allows_shared_writing(server->work.descriptor));
}

/* Shards are only read, which is safe on any file system. */
static bool find_shards(Server *server)
{
    const Briefing *briefing = server->briefing;
    SlabSource *source = &server->worker.shop.source;
    server->shards = calloc((size_t)briefing->shards, sizeof *server->shards);
    if (!server->shards) return false;
    const char *text = briefing->texts;
    for (int i = 0; i < briefing->shards; i++) {
        text += strlen(text) + 1;
        server->shards[i] = text;
    }
    source->shards = server->shards;
    source->shard_tiling = briefing->tiling;
    return fingerprint_of_files(server->shards, briefing->shards) == briefing->shard_fingerprint;
}

static void adopt_cases(Study *study, const double *values)
{
    Axis *columns[MAX_COLUMNS];
    for (int i = 0, count = study_stored_columns(study, columns); i < count; values += columns[i++]->count)
        columns[i]->values = values;
}

static bool set_up_workshop(Server *server, Error *error)
{
    const Briefing *briefing = server->briefing;
    Workshop *shop = &server->worker.shop;
    shop->link = server->link;
    shop->tiling = briefing->tiling;
    const char *text = briefing->texts + briefing->cases_size;
    shop->study = study_parse("the master's study", text, strlen(text),
                              (StudyOptions){.map_format = briefing->map_format}, error);
    if (shop->study && !briefing->shards) { /* a merge computes nothing */
        adopt_cases(shop->study, (const double *)briefing->texts);
        shop->study = study_bind(shop->study, error);
    }
    if (!shop->study) return false;
    shop->study->system.isa = briefing->isa;
    if (!study_adopt_kernels(shop->study, text + strlen(text) + 1, briefing->object_size, error)) return false;
    shop->source = slab_source(briefing->is_reduced ? shop->study->reduced : shop->study,
                               briefing->tiling.tile_points, briefing->shards ? 1 : briefing->tiling.shards);
    if (briefing->route != ROUTE_MASTER)
        shop->direct = briefing->shards ? find_shards(server) : join_work_file(server);
    return true;
}

static void work(void *server) { worker_work(&((Server *)server)->worker); }

static void lead(void *context)
{
    Server *server = context;
    server->working = true;
    while (!server->dismissed) listen_once(server);
    server->working = false;
    worker_dismiss_threads(&server->worker);
}

static bool work_until_dismissed(Server *server, int threads, Error *error)
{
    if (!set_up_workshop(server, error)) return false;
    const bool worked =
        worker_begin(&server->worker, threads, error) && run_threads(threads, work, lead, server, error);
    worker_end(&server->worker);
    return worked;
}

bool run_as_worker(Link *link, const RunRequest *request, Error *error)
{
    Server server = {.link = link, .request = request, .work = CLOSED_TILE_FILE, .error = error};
    const Hello hello = introduce(link, request);
    link_send(link, 0, SAY_HELLO, &hello, sizeof hello);
    while (!server.briefing && !server.dismissed) listen_once(&server);
    Error why;
    if (server.briefing && !work_until_dismissed(&server, hello.threads, &why))
        link_send(link, 0, SAY_FAILURE, &why, sizeof why);
    while (!server.dismissed) listen_once(&server);

    /* The last to close a deleted work file waits while its blocks are freed. */
    if (!server.master_lost) link_say_goodbye(link);
    tile_file_close(&server.work);
    study_free(server.worker.shop.study);
    free(server.shards);
    free(server.briefing);
    if (server.master_lost && !server.job_advanced) error->outcome = OUTCOME_FAILED;
    return !server.master_lost;
}
