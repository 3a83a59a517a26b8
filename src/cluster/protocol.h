/* What the master and its workers say to each other. */
#pragma once
#include "cluster/run.h"
#include "engine/crew.h"
#include <unistd.h>

enum {
    SAY_HELLO,    /* worker: a Hello */
    SAY_BRIEFING, /* master: a Briefing */
    SAY_TILE,     /* master: the number of a tile to compute */
    SAY_RESULT,   /* worker: a Tile */
    SAY_ALIVE,    /* worker: sent by the steward, so a slow tile does not delay it */
    SAY_STOP,     /* worker: a signal asks the job to stop */
    SAY_FAILURE,  /* worker: an Error */
    SAY_END,      /* master: send what is finished, and leave */
    SAY_GOODBYE,  /* worker: its last message */
};

typedef struct {
    int threads, cores;
    bool squeezed;
    Isa isa; /* -1 if PENDSWEEP_ISA cannot be met */
    int numerics;
    uint32_t signature;
} Hello;

typedef struct {
    Isa isa;
    int64_t tile_points;
    char study[];
} Briefing;

Hello introduce(const Link *link, const RunRequest *request, Error *error);

/* Naps grow while nothing happens, which keeps a steward at a percent or two of a core. */
static inline double next_nap(double nap, bool busy) { return busy ? 0 : clamp(2 * nap, 20e-6, 1e-3); }

/* Sleeps, and returns the length of the next nap. */
static inline double take_nap(double nap)
{
    usleep((useconds_t)(1e6 * nap));
    return next_nap(nap, false);
}

typedef struct {
    int threads, in_hand;
    double silence;
    bool present, dismissed; /* it is present from its hello until its goodbye */
} Member;

/* The master's state.  Member 0 is its own crew. */
typedef struct {
    Link *link;
    const RunRequest *request;
    Member *members;
    Work work;
    Progress *progress;
    int64_t next_tile, tiles_to_give;
    bool stopping, failed, abandoned; /* the last: workers can no longer be reached */
    Error *error;
} Master;

/* The steward of the master's crew. */
void dispatch(Crew *crew, void *master);
