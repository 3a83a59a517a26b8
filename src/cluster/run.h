/* Runs a study, alone or across the ranks of a job. */
#pragma once
#include "cluster/link.h"
#include "store/work.h"

typedef struct {
    int64_t total, counts[STATUS_COUNT]; /* points; each direction of `carry` counts */
    int64_t resumed;                     /* of those, saved by earlier runs */
    int ranks, threads;                  /* the latter over all ranks */
    double computing_seconds;
    enum { RUN_COMPUTING, RUN_COMPRESSING, RUN_FINISHED, RUN_LEFT_COMPLETE, RUN_ALREADY_FINISHED } stage;
} Progress;

static inline int64_t points_done(const int64_t *counts)
{
    int64_t done = 0;
    for (int status = STATUS_OK; status < STATUS_COUNT; status++) done += counts[status];
    return done;
}

typedef struct {
    const char *output, *command;
    int threads;         /* 0 for this rank's share of the cores */
    int shard, shards;   /* 0 and 1 for the whole grid */
    int64_t tile_points; /* 0 for the usual */
    bool overwrite, no_finish;
    double watchdog;    /* seconds that a worker may be silent */
    uint32_t signature; /* of the command line, which all ranks must share */
    Stop stop;
    Listener warnings;
    void (*show)(void *context, const Progress *progress); /* optional */
    void *context;
} RunRequest;

#define DEFAULT_WATCHDOG 60.0

/* For rank 0.  It closes the link; if that is still open afterwards, the job must be aborted. */
bool run_as_master(Link *link, Study *study, const RunRequest *request, Progress *progress, Error *error);
/* For rank 0, if there is nothing to run after all. */
void dismiss_workers(Link *link);
/* For the other ranks.  It fails only if the master cannot be told. */
bool run_as_worker(Link *link, const RunRequest *request, Error *error);
