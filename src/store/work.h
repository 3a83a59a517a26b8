/* An output in progress: MAP.nc.part takes tiles, survives any interruption, and becomes MAP.nc. */
#pragma once
#include "base/stop.h"
#include "store/files.h"
#include "store/map_file.h"

typedef struct {
    const char *output;
    const char *command; /* for the history */
    Tiling tiling;       /* for new work; saved work keeps its own tile size */
    bool overwrite, will_finish;
    const Provenance *inherited; /* if the tiles were computed elsewhere */
    const Listener *warnings;
} WorkRequest;

typedef struct {
    int64_t tile;
    int32_t marker;
    signed char *statuses;
} Uncommitted;

typedef struct {
    Study *study;
    Path output;
    MapFile file;
    int lock, descriptor;
    bool already_finished;
    unsigned char *saved; /* a bit for each tile */
    int64_t tiles_left, new_tiles;
    int64_t counts[STATUS_COUNT]; /* of the points written; each direction of `carry` counts */
    Uncommitted *uncommitted;
    int uncommitted_count;
} Work;

/* Starts or resumes.  It may narrow the study's instruction set to that of the saved work.
 * Call work_close() whatever the outcome. */
bool work_open(Work *work, Study *study, const WorkRequest *request, Error *error);
void work_close(Work *work);

static inline const Tiling *work_tiling(const Work *work) { return &work->file.provenance.tiling; }
static inline bool work_needs(const Work *work, int64_t tile)
{
    return tile_is_ours(work_tiling(work), tile) && !(work->saved[tile / 8] >> tile % 8 & 1);
}

bool work_put(Work *work, const Tile *tile, Error *error);
/* Makes all that was put durable. */
bool work_commit(Work *work, Error *error);
/* Turns complete work into the map.  If it is stopped, the outcome is OUTCOME_STOPPED. */
bool work_finish(Work *work, const Stop *stop, Error *error);

/* Bounds on the bytes of the work file, and of the finished map. */
double work_bytes(const Study *study, const Tiling *tiling);
double map_bytes(const Study *study, const Tiling *tiling);

/* Spends on one tile about the time that finishing a map does, and writes nothing. */
void rehearse_compression(const Study *study, const Tiling *tiling, const Tile *tile);
/* Adds up the points that are not pending. */
bool count_statuses(const MapFile *file, int64_t *counts, Error *error);

/* For the store's own use. */
bool work_forget_tiles(Work *work, Error *error);
/* Counts as saved just those tiles that match their checksums. */
bool work_verify(Work *work, int64_t *damaged, Error *error);
int32_t tile_marker(const MapFile *file, const Tile *tile);
