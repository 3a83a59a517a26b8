/* Reads and writes tiles at their places in a work file, each with its checksum. */
#include "store/tile_file.h"
#include "base/basics.h"
#include "base/checksum.h"
#include "store/cdf5.h"
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

/* ---- Opening, and the claim ---- */

static bool locate(TileAddress *address, const MapFile *header, const Cdf5 *found)
{
    const Study *study = header->study;
    bool fits = found->size[header->checksums] == (int64_t)sizeof(int32_t) * address->tiling.tiles;
    for (int i = 0; i < study->layout.output_count; i++) {
        const Output *output = &study->layout.outputs[i];
        const size_t point_bytes = output_rows(&study->layout, output) * storage_size(output->variable.storage);
        fits &= found->size[header->variable[i]] == (int64_t)point_bytes * study->layout.grid.points;
        address->variable_at[i] = found->begin[header->variable[i]];
    }
    address->markers_at = found->begin[header->checksums];
    address->data_at = found->begin[0];
    const int64_t note_at = address->data_at - (int64_t)sizeof(JobNote);
    address->note_at = note_at >= found->header_size ? note_at : 0;
    return fits;
}

bool tile_file_open(TileFile *file, const MapFile *header, bool for_writing, Error *error)
{
    *file = (TileFile){.study = header->study,
                       .address = {.path = absolute_path(header->path),
                                   .tiling = header->provenance.tiling,
                                   .seal = header->provenance.seal},
                       .descriptor = open(header->path, (for_writing ? O_RDWR : O_RDONLY) | O_CLOEXEC)};
    if (file->descriptor < 0) return system_ok(errno, "open", header->path, error);
    Cdf5 found;
    if (cdf5_read_header(file->descriptor, &found) && locate(&file->address, header, &found)) return true;
    tile_file_close(file);
    return REFUSE(error, "the header of %s is damaged", header->path);
}

static JobNote read_note(const TileFile *file, int *problem)
{
    JobNote note = {0};
    *problem = file->address.note_at ? read_at(file->descriptor, &note, sizeof note, file->address.note_at) : 0;
    return note;
}

static bool write_note(const TileFile *file, JobNote note, Error *error)
{
    return !file->address.note_at ||
           system_ok(write_at(file->descriptor, &note, sizeof note, file->address.note_at), "write",
                     file->address.path.text, error);
}

static uint64_t complete_mark(const TileFile *file) { return (uint64_t)file->address.seal << 1 | 1; }

bool tile_file_is_noted_complete(const TileFile *file)
{
    return read_note(file, &(int){0}).complete == complete_mark(file);
}

bool tile_file_note_complete(const TileFile *file, bool complete, Error *error)
{
    return tile_file_check_claim(file, error) &&
           write_note(file, (JobNote){.job = file->address.job, .complete = complete ? complete_mark(file) : 0},
                      error);
}

bool tile_file_claim(TileFile *file, Error *error)
{
    if (!file->address.note_at) return true;
    JobNote note = read_note(file, &(int){0});
    if (getentropy(&note.job, sizeof note.job))
        return system_ok(errno, "claim", file->address.path.text, error);
    file->address.job = note.job;
    return write_note(file, note, error) && tile_file_sync(file, error);
}

bool tile_file_check_claim(const TileFile *file, Error *error)
{
    int problem = 0;
    const JobNote note = read_note(file, &problem);
    return system_ok(problem, "read", file->address.path.text, error) &&
           (note.job == file->address.job ||
            FAIL(error, "another job has taken over %s, or its header was overwritten",
                 file->address.path.text));
}

bool tile_file_join(TileFile *file, const Study *study, const TileAddress *address)
{
    *file = (TileFile){
        .study = study, .address = *address, .descriptor = open(address->path.text, O_RDWR | O_CLOEXEC)};
    const bool joined = file->descriptor >= 0 && address->note_at && tile_file_check_claim(file, &(Error){0});
    if (!joined) tile_file_close(file);
    return joined;
}

void tile_file_close(TileFile *file)
{
    if (file->descriptor >= 0) close(file->descriptor);
    file->descriptor = -1;
}

bool tile_file_sync(const TileFile *file, Error *error)
{
    return system_ok(fdatasync(file->descriptor) ? errno : 0, "write", file->address.path.text, error);
}

/* ---- Values ---- */

AS_WIDE_AS_POSSIBLE static void copy_swapped_doubles(uint64_t *to, const uint64_t *from, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) to[i] = htobe64(from[i]);
}

/* Copies between the host's byte order and CDF's big-endian one.  The strides count values. */
static void copy_swapped(void *to, size_t to_stride, const void *from, size_t from_stride, size_t count,
                         size_t size)
{
    if (size == 8 && to_stride == 1 && from_stride == 1)
        copy_swapped_doubles(to, from, count);
    else if (size == 8)
        for (size_t i = 0; i < count; i++)
            ((uint64_t *)to)[i * to_stride] = htobe64(((const uint64_t *)from)[i * from_stride]);
    else if (size == 4)
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)to)[i * to_stride] = htobe32(((const uint32_t *)from)[i * from_stride]);
    else
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)to)[i * to_stride] = ((const uint8_t *)from)[i * from_stride];
}

/* One variable at a run of points, in memory and in the file. */
typedef struct {
    unsigned char *values;
    size_t rows, points, size;
    /* In the file it is one piece for each row or, for a long list, one piece in all. */
    bool points_first;
    size_t pieces, piece_bytes;
    int64_t first_piece_at, between_pieces;
} Placement;

static Placement place_run(const TileFile *file, int which, int64_t first, int64_t count, unsigned char *values)
{
    const Layout *layout = &file->study->layout;
    const Output *output = &layout->outputs[which];
    const Tiling *tiling = &file->address.tiling;
    Placement place = {.values = values,
                       .rows = output_rows(layout, output),
                       .points = (size_t)count,
                       .size = storage_size(output->variable.storage),
                       .points_first = is_long_list(output)};
    const size_t point_bytes = place.points_first ? place.rows * place.size : place.size;
    place.pieces = place.points_first ? 1 : place.rows;
    place.piece_bytes = place.points * point_bytes;
    place.first_piece_at = file->address.variable_at[which] + first * (int64_t)point_bytes;
    place.between_pieces = tiling->points * (int64_t)point_bytes;
    if (count == tiling->points && !place.points_first) { /* the rows of a whole grid adjoin */
        place.points *= place.rows;
        place.piece_bytes *= place.rows;
        place.rows = 1;
        place.pieces = 1;
    }
    return place;
}

static Placement place_variable(const TileFile *file, int which, int64_t tile, unsigned char *values)
{
    const Tiling *tiling = &file->address.tiling;
    return place_run(file, which, tile_first(tiling, tile), tile_length(tiling, tile), values);
}

void tile_file_uncache(const TileFile *file, int64_t first, int64_t count)
{
    for (int which = 0; which < file->study->layout.output_count; which++) {
        const Placement place = place_run(file, which, first, count, NULL);
        for (size_t piece = 0; piece < place.pieces; piece++)
            posix_fadvise(file->descriptor, place.first_piece_at + (int64_t)piece * place.between_pieces,
                          (off_t)place.piece_bytes, POSIX_FADV_DONTNEED);
    }
}

/* Converts one piece, which `staged` holds as the file does. */
static void convert_piece(const Placement *place, size_t piece, unsigned char *staged, bool to_file)
{
    const size_t stride = place->points_first ? place->rows : 1;
    for (size_t i = 0; i < stride; i++) {
        unsigned char *row = place->values + (piece + i) * place->points * place->size;
        if (to_file)
            copy_swapped(staged + i * place->size, stride, row, 1, place->points, place->size);
        else
            copy_swapped(row, 1, staged + i * place->size, stride, place->points, place->size);
    }
}

static bool transfer(const TileFile *file, Placement place, bool to_file, Error *error)
{
    unsigned char *staged = malloc(place.piece_bytes);
    int problem = staged ? 0 : ENOMEM;
    for (size_t piece = 0; !problem && piece < place.pieces; piece++) {
        const int64_t offset = place.first_piece_at + (int64_t)piece * place.between_pieces;
        if (to_file) convert_piece(&place, piece, staged, true);
        problem = to_file ? write_at(file->descriptor, staged, place.piece_bytes, offset)
                          : read_at(file->descriptor, staged, place.piece_bytes, offset);
        if (!to_file && !problem) convert_piece(&place, piece, staged, false);
    }
    free(staged);
    return system_ok(problem, to_file ? "write" : "read", file->address.path.text, error);
}

/* The first `variables` of the tile's variables. */
static bool transfer_tile(const TileFile *file, const Tile *tile, int variables, bool to_file, Error *error)
{
    const Packed values = tile_values(file->study, &file->address.tiling, tile);
    for (int i = 0; i < variables; i++)
        if (!transfer(file, place_variable(file, i, tile->number, packed_variable(values, i)), to_file, error))
            return false;
    return true;
}

/* ---- Markers ---- */

/* A begun tile's marker is inverted, so that a release that knows only whole tiles computes it again. */
static int32_t marker_of(const TileFile *file, const Tile *tile)
{
    const Packed values = tile_values(file->study, &file->address.tiling, tile);
    uint32_t marker = checksum((uint32_t)tile->number, values.bytes, packed_size(values.layout, values.count));
    marker ^= file->address.seal;
    if (!tile_is_whole(file->study, &file->address.tiling, tile)) marker = ~marker;
    return (int32_t)(marker ? marker : 1);
}

static bool read_markers(const TileFile *file, int64_t first, int64_t count, int32_t *markers, Error *error)
{
    const int64_t offset = file->address.markers_at + first * (int64_t)sizeof *markers;
    const int problem = read_at(file->descriptor, markers, (size_t)count * sizeof *markers, offset);
    if (!problem) copy_swapped(markers, 1, markers, 1, (size_t)count, sizeof *markers);
    return system_ok(problem, "read", file->address.path.text, error);
}

bool tile_file_each_marked(const TileFile *file, void (*visit)(void *, int64_t), void *context, Error *error)
{
    enum { AT_ONCE = 4096 };
    int32_t markers[AT_ONCE];
    const Tiling *tiling = &file->address.tiling;
    for (int64_t first = 0; first < tiling->tiles; first += AT_ONCE) {
        const int64_t count = MIN(AT_ONCE, tiling->tiles - first);
        if (!read_markers(file, first, count, markers, error)) return false;
        for (int64_t i = 0; i < count; i++)
            if (markers[i] && tile_is_ours(tiling, first + i)) visit(context, first + i);
    }
    return true;
}

bool tile_file_read(const TileFile *file, Tile *tile, TileState *state, Error *error)
{
    const Layout *layout = &file->study->layout;
    const Packed values = tile_values(file->study, &file->address.tiling, tile);
    int32_t marker = 0;
    *state = TILE_ABSENT;
    if (!read_markers(file, tile->number, 1, &marker, error)) return false;
    if (!marker) {
        memset(values.bytes, 0, packed_size(layout, values.count));
        return true;
    }
    packed_clear_padding(values);
    if (!transfer_tile(file, tile, layout->output_count, false, error)) return false;

    /* A later save that was killed may have left values at the pending points. */
    const bool whole = tile_is_whole(file->study, &file->address.tiling, tile);
    const int8_t *statuses = packed_statuses(values);
    for (int64_t place = 0; !whole && place < values.count; place++)
        if (statuses[place] == STATUS_PENDING) packed_clear_point(values, place);

    *state = marker != marker_of(file, tile) ? TILE_DAMAGED : whole ? TILE_WHOLE : TILE_BEGUN;
    if (*state == TILE_DAMAGED) memset(values.bytes, 0, packed_size(layout, values.count));
    return true;
}

static Voucher *empty_voucher(const TileFile *file, int64_t tile, Error *error)
{
    const int64_t statuses = file->study->layout.directions * tile_length(&file->address.tiling, tile);
    Voucher *voucher = calloc(1, sizeof *voucher + (size_t)statuses);
    if (voucher)
        voucher->tile = tile;
    else
        error_set(error, OUTCOME_FAILED, "out of memory");
    return voucher;
}

Voucher *tile_file_write_values(const TileFile *file, const Tile *tile, Error *error)
{
    const Packed values = tile_values(file->study, &file->address.tiling, tile);
    if (!tile_file_check_claim(file, error) ||
        !transfer_tile(file, tile, values.layout->output_count - 1, true, error))
        return NULL;
    Voucher *voucher = empty_voucher(file, tile->number, error);
    if (!voucher) return NULL;
    voucher->marker = marker_of(file, tile);
    memcpy(voucher->statuses, packed_statuses(values), (size_t)packed_status_count(values));
    return voucher;
}

bool tile_file_write_voucher(const TileFile *file, const Voucher *voucher, Error *error)
{
    const int status_variable = file->study->layout.output_count - 1;
    const uint32_t marker = htobe32((uint32_t)voucher->marker);
    const int64_t marker_at = file->address.markers_at + voucher->tile * (int64_t)sizeof marker;
    return tile_file_check_claim(file, error) &&
           transfer(file,
                    place_variable(file, status_variable, voucher->tile, (unsigned char *)voucher->statuses),
                    true, error) &&
           system_ok(write_at(file->descriptor, &marker, sizeof marker, marker_at), "write",
                     file->address.path.text, error);
}

bool tile_file_forget(const TileFile *file, int64_t tile, Error *error)
{
    Voucher *voucher = empty_voucher(file, tile, error);
    const bool forgotten = voucher && tile_file_write_voucher(file, voucher, error);
    free(voucher);
    return forgotten;
}
