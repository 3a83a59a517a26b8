/* Compresses complete work into the map, reads it back, and only then lets it take the map's name. */
#include "base/checksum.h"
#include "store/work.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const Work *work;
    const Stop *stop;
    MapFile map;
    uint32_t sum;
} Conversion;

/* A shard's map has fill values and the status `pending` at the points of the other shards. */
static void blank(const Layout *layout, const Output *output, char *values, int64_t count, int64_t from,
                  int64_t to)
{
    for (size_t row = 0; row < output_rows(layout, output); row++)
        for (int64_t at = (int64_t)row * count + from; at < (int64_t)row * count + to; at++)
            switch (output->variable.storage) {
            case STORED_DOUBLE: ((double *)values)[at] = FILL_DOUBLE; break;
            case STORED_INT: ((int32_t *)values)[at] = FILL_INT; break;
            case STORED_BYTE:
                ((int8_t *)values)[at] = output == status_output(layout) ? STATUS_PENDING : FILL_BYTE;
                break;
            }
}

/* Returns whether any of the points are ours; with `values`, blanks the others. */
static bool keep_ours(const Work *work, const Output *output, char *values, int64_t first, int64_t count)
{
    const Tiling *tiling = work_tiling(work);
    bool any = false;
    for (int64_t from = 0, to = 0; from < count; from = to) {
        const int64_t tile = (first + from) / tiling->tile_points;
        to = MIN(count, tile_first(tiling, tile + 1) - first);
        any |= tile_is_ours(tiling, tile);
        if (values && !tile_is_ours(tiling, tile)) blank(&work->study->layout, output, values, count, from, to);
    }
    return any;
}

static bool pass_variable(Conversion *conversion, int which, bool writing, Error *error)
{
    const Study *study = conversion->work->study;
    const Output *output = &study->layout.outputs[which];
    const size_t point_bytes = output_rows(&study->layout, output) * storage_size(output->variable.storage);
    const int64_t most = MIN(chunk_points(study, output), study->grid.points);
    char *values = malloc(point_bytes * (size_t)most);
    bool passed = values || OUT_OF_MEMORY(error);
    for (int64_t first = 0, count = 0; passed && first < study->grid.points; first += count) {
        int64_t corner[MAX_AXES], extent[MAX_AXES];
        count = grid_box(&study->grid, first, most, corner, extent);
        if (output != status_output(&study->layout) && !keep_ours(conversion->work, output, NULL, first, count))
            continue;
        passed =
            map_read(writing ? &conversion->work->file : &conversion->map, which, first, count, values, error);
        if (passed && writing) {
            keep_ours(conversion->work, output, values, first, count);
            passed = map_write(&conversion->map, which, first, count, values, error);
        }
        if (passed) conversion->sum = checksum(conversion->sum, values, point_bytes * (size_t)count);
        if (passed && stop_is_due(conversion->stop)) {
            error_set(error, OUTCOME_STOPPED, "stopped while compressing %s", conversion->work->file.path);
            passed = false;
        }
    }
    free(values);
    return passed;
}

static bool pass_all(Conversion *conversion, bool writing, Error *error)
{
    conversion->sum = 0;
    for (int i = 0; i < conversion->work->study->layout.output_count; i++)
        if (!pass_variable(conversion, i, writing, error)) return false;
    return true;
}

static bool convert(Conversion *conversion, const char *path, Error *error)
{
    const Work *work = conversion->work;
    const double bytes = map_bytes(work->study, work_tiling(work));
    MapFile *map = &conversion->map;
    *map = (MapFile){.id = -1, .study = work->study, .provenance = work->file.provenance};
    snprintf(map->path, sizeof map->path, "%s", path);
    if (!check_room(work->output.text, bytes, bytes, error) || !map_create(map, error) ||
        !reserve_room(path, bytes, error) || !map_write_coordinates(map, error) ||
        !pass_all(conversion, true, error) || !map_close(map, error))
        return false;
    const uint32_t written = conversion->sum;
    if (!map_open(map, path, error) || !map->intact)
        return FAIL(error, "%s cannot be read back; the disk may be faulty", path);
    return pass_all(conversion, false, error) &&
           (conversion->sum == written || FAIL(error, "%s reads back wrong; the disk may be faulty", path));
}

/* A tile may have been damaged since it was written, hours ago. */
static bool still_sound(Work *work, Error *error)
{
    int64_t damaged = 0;
    if (work->new_tiles && !(map_reopen_for_writing(&work->file, error) && work_verify(work, &damaged, error)))
        return false;
    if (work->tiles_left)
        error_set(error, OUTCOME_STOPPED, "%lld tiles were damaged on the disk during this run",
                  (long long)work->tiles_left);
    return !work->tiles_left;
}

bool work_finish(Work *work, const Stop *stop, Error *error)
{
    const Path temporary = path_with(work->output.text, ".tmp");
    Conversion conversion = {work, stop, CLOSED_MAP_FILE};
    const bool converted =
        work_commit(work, error) && still_sound(work, error) && convert(&conversion, temporary.text, error);
    map_release(&conversion.map);
    if (!converted || !publish(temporary.text, work->output.text, error)) {
        unlink(temporary.text);
        return false;
    }
    map_close(&work->file, NULL);
    unlink(work->file.path);
    return true;
}

void rehearse_compression(const Study *study, const Tiling *tiling, const Tile *tile)
{
    const size_t size = tile_size(study, tiling, tile->number) - sizeof(Tile), words = size / 8;
    uLongf packed_length = compressBound(size), unpacked_length = size;
    unsigned char *shuffled = malloc(size + 1), *packed = malloc(packed_length);
    if (shuffled && packed) {
        for (size_t i = 0; i < size; i++) shuffled[i % 8 * words + i / 8] = tile->values[i];
        if (compress2(packed, &packed_length, shuffled, size, 1) == Z_OK)
            uncompress(shuffled, &unpacked_length, packed, packed_length);
    }
    free(shuffled);
    free(packed);
}
