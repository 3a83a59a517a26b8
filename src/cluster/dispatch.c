/* The master's loop: hands out tiles on demand, writes what comes back, and watches over the workers. */
#include "cluster/protocol.h"
#include <stdlib.h>

static const double COMMIT_SECONDS = 2, SOLITARY_NAP = 0.02;

static void give_up(Master *master, const Error *why)
{
    if (!master->failed) *master->error = *why;
    master->failed = master->stopping = true;
}

static void save(Master *master, int rank, Tile *tile)
{
    Error why;
    master->members[rank].in_hand--;
    if (!master->failed && !work_put(&master->work, tile, &why)) give_up(master, &why);
}

/* Returns when the next is due; a slow disk must still leave most of the time for the tiles. */
static double commit(Master *master)
{
    Error why;
    const double began = wall_seconds();
    if (!work_commit(&master->work, &why)) give_up(master, &why);
    const double ended = wall_seconds();
    return ended + MAX(COMMIT_SECONDS, 2 * (ended - began));
}

/* Members hold tiles in reserve, but fewer towards the end, so that all finish together. */
static void feed(Master *master, Crew *crew, int rank)
{
    Member *member = &master->members[rank];
    while (master->tiles_to_give && !master->stopping) {
        const int64_t depth =
            MIN(TILES_A_THREAD, 1 + master->tiles_to_give / (2 * (int64_t)master->progress->threads));
        if (member->in_hand >= depth * member->threads) return;
        while (!work_needs(&master->work, master->next_tile)) master->next_tile++;
        if (rank)
            link_send(master->link, rank, SAY_TILE, &master->next_tile, sizeof master->next_tile);
        else
            crew_give(crew, master->next_tile);
        master->next_tile++, master->tiles_to_give--, member->in_hand++;
    }
}

static bool listen(Master *master, Crew *crew)
{
    Message message;
    if (!link_receive(master->link, &message)) return false;
    Member *member = &master->members[message.from];
    member->silence = 0;
    member->present &= message.kind != SAY_GOODBYE;
    master->stopping |= message.kind == SAY_STOP;
    if (message.kind == SAY_FAILURE) {
        Error why;
        error_set(&why, OUTCOME_FAILED, "rank %d: %.900s", message.from,
                  ((const Error *)message.bytes)->message);
        give_up(master, &why);
    }
    if (message.kind == SAY_RESULT) save(master, message.from, message.bytes), feed(master, crew, message.from);
    free(message.bytes);
    return true;
}

static void abandon(Master *master, const Error *why)
{
    give_up(master, why);
    master->abandoned = true;
}

/* Silence counts only while the master itself is listening, so a stall of its own blames nobody. */
static int watch_workers(Master *master, double elapsed)
{
    int present = 0;
    for (int rank = 1; rank < master->link->size; rank++) {
        Member *member = &master->members[rank];
        if (!member->present) continue;
        present++;
        member->silence += MIN(elapsed, master->request->watchdog / 8);
        if (master->stopping && !member->dismissed)
            link_send(master->link, rank, SAY_END, NULL, 0), member->dismissed = true;
        if (member->silence <= master->request->watchdog) continue;
        Error why;
        error_set(&why, OUTCOME_STOPPED,
                  "watchdog: rank %d has been silent for %.0f s, so its node or its link has failed", rank,
                  member->silence);
        abandon(master, &why);
    }
    if (master->link->broken) abandon(master, &master->link->failure);
    return present;
}

void dispatch(Crew *crew, void *context)
{
    Master *master = context;
    const RunRequest *request = master->request;
    const double began = wall_seconds();
    double nap = 0, commit_due = began + COMMIT_SECONDS, watched = began;
    int workers = master->link->size - 1;
    for (int rank = 0; rank <= workers; rank++) feed(master, crew, rank);
    for (bool stopped = false, busy = true; !master->abandoned && (!stopped || workers || busy);) {
        busy = listen(master, crew);
        Tile *tile = crew_take(crew, busy || (stopped && !workers) ? 0
                                     : master->link->size > 1      ? nap
                                                                   : SOLITARY_NAP);
        if (tile) save(master, 0, tile), feed(master, crew, 0), busy = true;
        free(tile);
        nap = next_nap(nap, busy);
        if (crew_ran_out_of_memory(crew)) give_up(master, &(Error){OUTCOME_FAILED, "out of memory"});
        master->stopping |= !master->work.tiles_left || stop_is_due(&request->stop);
        const double now = wall_seconds();
        const bool just_stopped = master->stopping && !stopped; /* a launcher may kill us within a second */
        if (just_stopped) crew_cancel(crew), stopped = busy = true;
        if (just_stopped || now > commit_due) commit_due = commit(master);
        if (!stopped && now - watched < 0.05) continue;
        workers = watch_workers(master, now - watched), watched = now;
        memcpy(master->progress->counts, master->work.counts, sizeof master->work.counts);
        master->progress->computing_seconds = now - began;
        if (request->show && !stopped) request->show(request->context, master->progress);
    }
    commit(master);
}
