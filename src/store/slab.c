/* Compresses a slab of results into chunks. */
#include "store/slab.h"
#include "base/basics.h"
#include "base/checksum.h"
#include "store/deflate.h"

/* Shuffling puts byte b of value i at planes[b][i], so that the exponents, which change little, lie together.
 */
static inline void shuffle_sized(unsigned char *restrict planes, size_t plane_size,
                                 const unsigned char *restrict values, size_t count, size_t size)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (size_t b = 0; b < size; b++) planes[b * plane_size + i] = values[i * size + b];
}

AS_WIDE_AS_POSSIBLE static void shuffle(unsigned char *planes, size_t plane_size, const unsigned char *values,
                                        size_t count, size_t size)
{
    if (size == 8)
        shuffle_sized(planes, plane_size, values, count, 8);
    else if (size == 4)
        shuffle_sized(planes, plane_size, values, count, 4);
    else
        memcpy(planes, values, count);
}

static inline void unshuffle_sized(unsigned char *restrict values, const unsigned char *restrict planes,
                                   size_t plane_size, size_t count, size_t size)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (size_t b = 0; b < size; b++) values[i * size + b] = planes[b * plane_size + i];
}

AS_WIDE_AS_POSSIBLE static void unshuffle(unsigned char *values, const unsigned char *planes, size_t plane_size,
                                          size_t count, size_t size)
{
    if (size == 8)
        unshuffle_sized(values, planes, plane_size, count, 8);
    else if (size == 4)
        unshuffle_sized(values, planes, plane_size, count, 4);
    else
        memcpy(values, planes, count);
}

/* Where a chunk's values lie in a run of points. */
typedef struct {
    unsigned char *first;
    size_t size, rows, points, between_rows;
    size_t plane_size;
    bool filtered; /* a variable without dimensions is stored as it is */
} ChunkView;

static ChunkView view_of(const Chunking *chunking, Chunk chunk, Packed values)
{
    const Output *output = &values.layout->outputs[chunk.output];
    const int64_t first = box_first(chunking, chunk.box);
    ChunkView view = {.size = storage_size(output->variable.storage),
                      .rows = rows_in_chunk(chunking, chunk.output),
                      .points = (size_t)(box_first(chunking, chunk.box + 1) - first),
                      .filtered = output->rank + chunking->study->layout.grid.rank > 0};
    view.between_rows = (size_t)values.count * view.size;
    view.plane_size = view.rows * (size_t)chunking->box_points;
    view.first = packed_variable(values, chunk.output) + (size_t)chunk.first_row * view.between_rows +
                 (size_t)(first - values.first) * view.size;
    return view;
}

static void compress_chunk(const Chunking *chunking, Chunk chunk, Packed values, Buffer *scratch,
                           Buffer *compressed)
{
    const ChunkView view = view_of(chunking, chunk, values);
    const size_t size = chunk_bytes(chunking, chunk.output);
    unsigned char *planes = buffer_room(scratch, size);
    compressed->failed |= !planes;
    if (!planes) return;
    if (view.points < (size_t)chunking->box_points) memset(planes, 0, size);
    for (size_t row = 0; row < view.rows; row++)
        shuffle(planes + row * (size_t)chunking->box_points, view.plane_size,
                view.first + row * view.between_rows, view.points, view.size);

    ChunkHeader header = {.chunk = chunk};
    buffer_add(compressed, &header, sizeof header);
    const size_t start = compressed->size;
    if (view.filtered)
        deflate_planes(planes, size, view.size, compressed);
    else
        buffer_add(compressed, planes, size);
    if (compressed->failed) return;
    header.size = (uint32_t)(compressed->size - start);
    header.checksum = checksum(0, compressed->bytes + start, header.size);
    memcpy(compressed->bytes + start - sizeof header, &header, sizeof header);
    buffer_add(compressed, &(uint64_t){0}, padded_to_words(header.size) - header.size);
}

bool compress_slab(const Chunking *chunking, int64_t number, Packed values, Buffer *compressed, Error *error)
{
    SlabHeader header = {.number = number};
    tally_statuses(packed_statuses(values), packed_status_count(values), header.counts);
    const int first_output = points_done(header.counts) ? 0 : values.layout->output_count - 1;
    if (first_output == 0) buffer_room(compressed, packed_size(values.layout, values.count));
    buffer_add(compressed, &header, sizeof header);
    Buffer scratch = {0};
    for (Chunk chunk = first_chunk(chunking, number); chunk_is_in(chunking, chunk, number);
         chunk = next_chunk(chunking, chunk))
        if (chunk.output >= first_output) compress_chunk(chunking, chunk, values, &scratch, compressed);
    buffer_free(&scratch);
    return !compressed->failed || OUT_OF_MEMORY(error);
}

bool expand_chunk(const Chunking *chunking, Chunk chunk, const Buffer *stored, Packed values, Buffer *scratch)
{
    const ChunkView view = view_of(chunking, chunk, values);
    const size_t size = chunk_bytes(chunking, chunk.output);
    unsigned char *planes = view.filtered ? buffer_room(scratch, size) : stored->bytes;
    if (!planes ||
        !(view.filtered ? inflate_exactly(stored->bytes, stored->size, planes, size) : stored->size == size))
        return false;
    for (size_t row = 0; row < view.rows; row++)
        unshuffle(view.first + row * view.between_rows, planes + row * (size_t)chunking->box_points,
                  view.plane_size, view.points, view.size);
    return true;
}

size_t compressed_size(Packed values)
{
    Buffer scratch = {0};
    Buffer stream = {0};
    for (int which = 0; which < values.layout->output_count; which++) {
        const Output *output = &values.layout->outputs[which];
        const size_t size = storage_size(output->variable.storage);
        const size_t count = output_rows(values.layout, output) * (size_t)values.count;
        unsigned char *planes = buffer_room(&scratch, count * size);
        if (!planes) break;
        shuffle(planes, count, packed_variable(values, which), count, size);
        deflate_planes(planes, count * size, size, &stream);
    }
    const size_t size = stream.size;
    buffer_free(&scratch);
    buffer_free(&stream);
    return size;
}
