/* Tiles are runs of the flattened grid.  A tile's result depends on the study and its number alone. */
#pragma once
#include "study/study.h"

/* Shard `shard` of `shards` takes every so-manyth stripe of tiles, so that all get some of each region.
 * Files store the first three numbers and rely on tiling_of() for the rest. */
typedef struct {
    int64_t tile_points;
    int shard, shards;
    int64_t points, tiles, stripe;
} Tiling;

/* The same on every machine. */
int64_t usual_tile_points(const Study *study);
/* Rounds `tile_points` up to whole lines, if the study carries. */
Tiling tiling_of(const Study *study, int64_t tile_points, int shard, int shards);

static inline int64_t tile_first(const Tiling *tiling, int64_t tile) { return tile * tiling->tile_points; }

static inline int64_t tile_length(const Tiling *tiling, int64_t tile)
{
    const int64_t rest = tiling->points - tile_first(tiling, tile);
    return rest < tiling->tile_points ? rest : tiling->tile_points;
}

static inline bool tile_is_ours(const Tiling *tiling, int64_t tile)
{
    return tile / tiling->stripe % tiling->shards == tiling->shard;
}
int64_t points_that_are_ours(const Tiling *tiling);

/* A tile's results as they travel: this header, then the packed values. */
typedef struct {
    int64_t number;
    uint32_t checksum, padding;
    unsigned char values[];
} Tile;

static inline size_t tile_size(const Study *study, const Tiling *tiling, int64_t number)
{
    return sizeof(Tile) + packed_size(&study->layout, tile_length(tiling, number));
}

/* Zeroed, for the caller to free(); NULL if memory ran out. */
Tile *tile_allocate(const Study *study, const Tiling *tiling, int64_t number);
uint32_t tile_checksum(const Study *study, const Tiling *tiling, const Tile *tile);
/* NULL if memory ran out or the work was cancelled. */
Tile *tile_compute(const Study *study, const Tiling *tiling, int64_t number, const atomic_bool *cancel);
