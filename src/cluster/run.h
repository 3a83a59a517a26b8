/* Runs a study or merges its shards, alone or across the ranks of a job. */
#pragma once
#include "base/stop.h"
#include "cluster/link.h"
#include "store/output.h"

typedef enum {
    STAGE_CHECKING,
    STAGE_COMPUTING,
    STAGE_COMPRESSING,
    STAGE_FINISHED,
    STAGE_LEFT_COMPLETE,
    STAGE_ALREADY_FINISHED
} Stage;

typedef struct {
    Stage stage;
    double stage_seconds;
    const char *thing;                   /* that is counted: "point", or the "part" of a reduced axis */
    int64_t total, counts[STATUS_COUNT]; /* points; each direction of `carry` counts */
    int64_t resumed;                     /* of those, saved by earlier runs */
    int64_t reused;                      /* of those, copied from other maps by this run */
    double finish_share, finish_resumed; /* from 0 to 1 */
    int ranks, threads;                  /* the latter over all ranks */
    int relayed_ranks;                   /* whose data go through rank 0 */
    int64_t hand_outs;
} Progress;

/* How the workers' results reach the files. */
typedef enum { ROUTE_AUTO, ROUTE_DIRECT, ROUTE_MASTER } Route;

typedef struct {
    OutputRequest output;
    int threads; /* 0 for this rank's share of the cores */
    bool dedicated_master;
    Route route;
    uint32_t signature; /* of the command line, which all ranks must share */
    Stop stop;
    void (*show)(void *context, const Progress *progress); /* optional */
    void *context;

    /* For a run: */
    int shard, shards;   /* 0 and 1 for the whole grid */
    int64_t tile_points; /* 0 for the usual */
    bool no_finish;
    const char *const *reuse; /* maps to copy points from */
    int reuse_count;
} RunRequest;

#define DEFAULT_WATCHDOG 60.0

/* For rank 0.  The other ranks stay until it closes the link. */
bool run_as_master(Link *link, Study *study, const RunRequest *request, Progress *progress, Error *error);
bool merge_as_master(Link *link, const char *const *shards, int count, const RunRequest *request,
                     Progress *progress, Error *error);
/* For the other ranks.  It fails only if rank 0 is lost. */
bool run_as_worker(Link *link, const RunRequest *request, Error *error);
