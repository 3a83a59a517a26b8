/* How a finished map is cut for compression.  A box is a run of points that is also a block of the grid.  Each
 * variable has a chunk in each box, or one for each of its rows.  A slab is a few boxes: one thread's task. */
#pragma once
#include "engine/tile.h"

enum { MAX_RANK = MAX_OWN_RANK + MAX_AXES };

typedef struct {
    const Study *study;
    int64_t extent[MAX_AXES]; /* of a full box */
    int64_t box_points;       /* of a full box */
    /* Boxes end where the grid does along the one axis that they cut.  Those between two such ends are a row.
     */
    int64_t row_points, boxes_in_row;
    int64_t boxes, boxes_in_slab, slabs;
} Chunking;

/* A slab has at least about a tile's points, since tiles are read whole. */
Chunking chunking_of(const Study *study, int64_t tile_points);

/* Box number `boxes`, and slab number `slabs`, start at the end of the grid. */
int64_t box_first(const Chunking *chunking, int64_t box);
int64_t slab_of_point(const Chunking *chunking, int64_t point);
int64_t slab_first_box(const Chunking *chunking, int64_t slab);
/* Without bytes. */
Packed slab_points(const Chunking *chunking, int64_t slab);

typedef struct {
    int64_t box;
    int32_t output, first_row;
} Chunk;

/* Steps through a slab's chunks:  for (Chunk c = first_chunk(...); chunk_is_in(...); c = next_chunk(...)) */
Chunk first_chunk(const Chunking *chunking, int64_t slab);
Chunk next_chunk(const Chunking *chunking, Chunk chunk);
bool chunk_is_in(const Chunking *chunking, Chunk chunk, int64_t slab);

size_t rows_in_chunk(const Chunking *chunking, int output);
/* Before compression.  HDF5 stores a chunk at the edge of the grid at its full size. */
size_t chunk_bytes(const Chunking *chunking, int output);
/* In the variable's dimensions; both return how many there are.  A variable with none is not chunked. */
int chunk_shape(const Chunking *chunking, int output, size_t *shape);
int chunk_corner(const Chunking *chunking, Chunk chunk, size_t *corner);
