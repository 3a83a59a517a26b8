/* Gathers a slab's values from the work file or from shards, and checks them on the way.  One for each thread.
 */
#pragma once
#include "store/chunk_file.h"
#include "store/tile_file.h"

typedef struct {
    Chunking chunking;    /* of the map that is made */
    Chunking stored;      /* of what it is made from, which differs if that is the parts of a reduced axis */
    const TileFile *work; /* either this, */
    const char *const *shards; /* or these paths, */
    Tiling shard_tiling;       /* cut like this */
} SlabSource;

typedef struct {
    const SlabSource *source;
    /* The shard last read stays open, in one of three ways. */
    int open_shard;   /* -1 for none */
    ChunkFile chunks; /* finished, and stored as we store maps */
    MapFile map;      /* finished, and stored otherwise */
    TileFile tiles;   /* a work file */
} SlabReader;

/* For a map that is the whole, or one of several shards.  The caller adds the work file or the paths. */
SlabSource slab_source(const Study *stored, int64_t tile_points, int shards);

SlabReader slab_reader_for(const SlabSource *source);
/* `values` has the slab's points, and room for them.  `*sound` is cleared if a tile of the work file is not
 * whole and sound; in a shard that is an error. */
bool slab_read(SlabReader *reader, int64_t slab, Packed values, bool *sound, Error *error);
void slab_reader_close(SlabReader *reader);
