/* Chooses the shape of a map's chunks, and numbers them. */
#include "store/chunking.h"
#include "base/basics.h"
#include "store/map_file.h"

enum {
    BOX_BYTES = 4 << 20,        /* of all variables; a thread holds a box twice over */
    MOST_BOX_POINTS = 1 << 16,  /* so that a reader gets a small part of a map cheaply */
    FEWEST_ROW_POINTS = 1 << 10 /* below this a row is too little for a chunk */
};

Chunking chunking_of(const Study *study, int64_t tile_points)
{
    const Grid *grid = &study->layout.grid;
    const int64_t most = (int64_t)clamp(BOX_BYTES / bytes_per_point(&study->layout), 1, MOST_BOX_POINTS);
    Chunking chunking = {.study = study, .box_points = 1, .row_points = 1, .boxes_in_row = 1};
    for (int i = grid->rank - 1; i >= 0; i--) {
        chunking.extent[i] = 1;
        if (chunking.boxes_in_row > 1) continue;
        const int64_t count = grid->axes[i].count;
        chunking.boxes_in_row = divide_up(count, most / chunking.box_points);
        chunking.extent[i] =
            divide_up(count, chunking.boxes_in_row); /* nearly equal, so that little is padded */
        chunking.box_points *= chunking.extent[i];
        chunking.row_points *= count;
    }
    chunking.boxes = grid->points / chunking.row_points * chunking.boxes_in_row;
    chunking.boxes_in_slab = divide_up(MIN(tile_points, grid->points), chunking.box_points);
    chunking.slabs = divide_up(chunking.boxes, chunking.boxes_in_slab);
    return chunking;
}

int64_t box_first(const Chunking *chunking, int64_t box)
{
    return box / chunking->boxes_in_row * chunking->row_points +
           box % chunking->boxes_in_row * chunking->box_points;
}

int64_t slab_of_point(const Chunking *chunking, int64_t point)
{
    const int64_t box = point / chunking->row_points * chunking->boxes_in_row +
                        point % chunking->row_points / chunking->box_points;
    return box / chunking->boxes_in_slab;
}

int64_t slab_first_box(const Chunking *chunking, int64_t slab)
{
    return MIN(slab * chunking->boxes_in_slab, chunking->boxes);
}

Packed slab_points(const Chunking *chunking, int64_t slab)
{
    const int64_t first = box_first(chunking, slab_first_box(chunking, slab));
    const int64_t end = box_first(chunking, slab_first_box(chunking, slab + 1));
    return (Packed){.layout = &chunking->study->layout, .first = first, .count = end - first};
}

size_t rows_in_chunk(const Chunking *chunking, int output)
{
    const Layout *layout = &chunking->study->layout;
    const bool all = is_long_list(&layout->outputs[output]) || chunking->box_points < FEWEST_ROW_POINTS;
    return all ? output_rows(layout, &layout->outputs[output]) : 1;
}

size_t chunk_bytes(const Chunking *chunking, int output)
{
    const Storage storage = chunking->study->layout.outputs[output].variable.storage;
    return rows_in_chunk(chunking, output) * (size_t)chunking->box_points * storage_size(storage);
}

Chunk first_chunk(const Chunking *chunking, int64_t slab)
{
    return (Chunk){.box = slab_first_box(chunking, slab)};
}

Chunk next_chunk(const Chunking *chunking, Chunk chunk)
{
    const Layout *layout = &chunking->study->layout;
    chunk.first_row += (int32_t)rows_in_chunk(chunking, chunk.output);
    if ((size_t)chunk.first_row < output_rows(layout, &layout->outputs[chunk.output])) return chunk;
    if (chunk.output + 1 < layout->output_count) return (Chunk){.box = chunk.box, .output = chunk.output + 1};
    return (Chunk){.box = chunk.box + 1};
}

bool chunk_is_in(const Chunking *chunking, Chunk chunk, int64_t slab)
{
    return chunk.box < slab_first_box(chunking, slab + 1);
}

int chunk_shape(const Chunking *chunking, int output, size_t *shape)
{
    const Study *study = chunking->study;
    const Output *variable = &study->layout.outputs[output];
    const bool all_rows = rows_in_chunk(chunking, output) > 1;
    for (int i = 0; i < variable->rank; i++)
        shape[i] = all_rows ? (size_t)study->layout.dimensions[variable->dimension[i]].length : 1;
    for (int i = 0; i < study->layout.grid.rank; i++) shape[variable->rank + i] = (size_t)chunking->extent[i];
    return variable->rank + study->layout.grid.rank;
}

int chunk_corner(const Chunking *chunking, Chunk chunk, size_t *corner)
{
    const Study *study = chunking->study;
    const Output *variable = &study->layout.outputs[chunk.output];
    int row = chunk.first_row;
    for (int i = variable->rank - 1; i >= 0; i--) {
        const int length = study->layout.dimensions[variable->dimension[i]].length;
        corner[i] = (size_t)(row % length);
        row /= length;
    }
    int64_t indices[MAX_AXES];
    grid_indices(&study->layout.grid, box_first(chunking, chunk.box), indices);
    for (int i = 0; i < study->layout.grid.rank; i++) corner[variable->rank + i] = (size_t)indices[i];
    return variable->rank + study->layout.grid.rank;
}
