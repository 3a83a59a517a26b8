/* What the master and the workers say to each other.  Rank 0 has a worker too, which it addresses like the
 * rest. */
#pragma once
#include "cluster/run.h"
#include "store/tile_file.h"

enum {
    /* From a worker: */
    SAY_HELLO = LINK_KINDS, /* a Hello */
    SAY_READY,              /* a Readiness, in answer to the briefing */
    SAY_WANT,               /* a Want */
    SAY_REPORT,             /* a Report and its Receipts */
    SAY_TILE,               /* a Tile, for rank 0 to save */
    SAY_SLAB,               /* a compressed slab */
    SAY_LIMITS,             /* a Point.limits_met with some that it has not told of */
    SAY_HALTED,             /* it has dropped its tasks, and all that it finished is saved and reported */
    SAY_STOP,               /* a signal asks the job to stop */
    SAY_FAILURE,            /* an Error */
    /* From the master: */
    SAY_BRIEFING,    /* a Briefing */
    SAY_LOADED_TASK, /* a Task, and the tile or the slab's values that it needs */
    SAY_TASKS,       /* the other Tasks of a hand-out, which this ends */
    SAY_RECALL,      /* give back half of the tasks that have not been started */
    SAY_HALT,
    SAY_ADVANCED, /* this run has saved something, so it is worth running again */
};

typedef struct {
    int protocol, numerics; /* first, so that any release can compare them */
    int threads, cores;
    bool squeezed;
    Isa isa;
    uint32_t signature;
    bool refuses;
    Error refusal;
} Hello;

enum { PROTOCOL_VERSION = 3 };

typedef struct {
    Route route;
    int map_format;   /* which says how to read the study */
    Tiling tiling;    /* of the work file, or of shard 0 */
    int shards;       /* to merge; 0 in a run */
    bool is_reduced;  /* the shard is a whole map already */
    TileAddress work; /* in a run */
    uint32_t shard_fingerprint;
    Isa isa;
    size_t cases_size, object_size;
    char texts[]; /* in a run the stored columns of cases; the study; and then each shard's path or a typed
                     model's compiled kernels */
} Briefing;

typedef struct {
    bool direct; /* it reads and writes the files itself */
} Readiness;

typedef enum { TASK_CHECK, TASK_COMPUTE, TASK_COMPRESS } TaskKind;

typedef struct {
    int64_t number; /* of a tile, or of a slab to compress */
    int16_t kind, round;
    int32_t isa;
} Task;

/* Sent when a worker's reserve runs low, and again whenever another of its threads falls idle. */
typedef struct {
    int64_t hand_outs; /* that it has had; a Want that has crossed with one is void */
    int idle_threads;
    int kind, round;       /* of its latest tasks, */
    double seconds_a_task; /* and what they took; 0 if none has ended */
} Want;

typedef enum {
    RECEIPT_DONE,
    RECEIPT_BEGUN,    /* some of the tile's points are saved */
    RECEIPT_PUT_OFF,  /* all of its pending points are too slow for this round */
    RECEIPT_DAMAGED,  /* the tile, or one in the slab */
    RECEIPT_RETURNED, /* on a recall */
} ReceiptKind;

typedef struct {
    int64_t number, kind;
} Receipt;

typedef struct {
    int64_t counts[STATUS_COUNT]; /* the points that these receipts add */
    int64_t answers_recall;
    Receipt receipts[];
} Report;

/* How long either side waits for a message before it looks at the clock and the signals. */
#define TICK_SECONDS 0.05
