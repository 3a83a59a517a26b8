/* Saving tiles, and checking those that were saved. */
#include "store/work.h"
#include <errno.h>
#include <netcdf.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_UNCOMMITTED = 16384, STATUSES_AT_ONCE = 1 << 16 };

/* The seal ties a tile to its study; 0 is kept for a tile that is not saved. */
int32_t tile_marker(const MapFile *file, const Tile *tile)
{
    const uint32_t marker = tile->checksum ^ file->provenance.seal;
    return (int32_t)(marker ? marker : 1);
}

static void tally(const signed char *statuses, int64_t count, int64_t *counts)
{
    for (int64_t i = 0; i < count; i++)
        counts[statuses[i] > 0 && statuses[i] < STATUS_COUNT ? statuses[i] : STATUS_PENDING]++;
}

static int status_variable(const Work *work) { return work->study->layout.output_count - 1; }
static int64_t status_count(const Work *work, int64_t tile)
{
    return work->study->layout.directions * tile_length(work_tiling(work), tile);
}

static const signed char *statuses_in(const Work *work, const Tile *tile)
{
    return (const signed char *)tile->values + packed_offset(&work->study->layout, status_variable(work),
                                                             tile_length(work_tiling(work), tile->number));
}

static void count_as_saved(Work *work, const Tile *tile)
{
    work->saved[tile->number / 8] |= 1U << tile->number % 8;
    work->tiles_left--;
    tally(statuses_in(work, tile), status_count(work, tile->number), work->counts);
}

static bool write_marker(Work *work, const Uncommitted *entry, Error *error)
{
    const Tiling *tiling = work_tiling(work);
    return map_write(&work->file, status_variable(work), tile_first(tiling, entry->tile),
                     tile_length(tiling, entry->tile), entry->statuses, error) &&
           netcdf_ok(
               nc_put_var1(work->file.id, work->file.checksums, &(size_t){(size_t)entry->tile}, &entry->marker),
               "write", work->file.path, error);
}

bool work_put(Work *work, const Tile *tile, Error *error)
{
    const Tiling *tiling = work_tiling(work);
    const int64_t length = tile_length(tiling, tile->number);
    if (work->uncommitted_count == MAX_UNCOMMITTED && !work_commit(work, error)) return false;
    for (int i = 0; i < status_variable(work); i++)
        if (!map_write(&work->file, i, tile_first(tiling, tile->number), length,
                       tile->values + packed_offset(&work->study->layout, i, length), error))
            return false;
    if (!work->uncommitted) work->uncommitted = calloc(MAX_UNCOMMITTED, sizeof *work->uncommitted);
    signed char *statuses = work->uncommitted ? malloc((size_t)status_count(work, tile->number)) : NULL;
    if (!statuses) return OUT_OF_MEMORY(error);
    memcpy(statuses, statuses_in(work, tile), (size_t)status_count(work, tile->number));
    work->uncommitted[work->uncommitted_count++] =
        (Uncommitted){tile->number, tile_marker(&work->file, tile), statuses};
    count_as_saved(work, tile);
    return true;
}

/* nc_sync() only hands the data to the system. */
static bool flush(Work *work, Error *error)
{
    return netcdf_ok(nc_sync(work->file.id), "write", work->file.path, error) &&
           netcdf_ok(fdatasync(work->descriptor) ? errno : NC_NOERR, "write", work->file.path, error);
}

/* The values reach the disk before the statuses and checksums that vouch for them. */
bool work_commit(Work *work, Error *error)
{
    const int count = work->uncommitted_count;
    if (!count) return true;
    bool committed = flush(work, error);
    for (int i = 0; i < count; i++) {
        committed = committed && write_marker(work, &work->uncommitted[i], error);
        free(work->uncommitted[i].statuses);
    }
    work->uncommitted_count = 0;
    committed = committed && flush(work, error);
    if (committed) work->new_tiles += count;
    return committed;
}

static bool verify_tile(Work *work, int64_t number, int32_t marker, int64_t *damaged, Error *error)
{
    Tile *tile = map_read_tile(&work->file, number, error);
    if (!tile) return false;
    bool verified = true;
    if (marker == tile_marker(&work->file, tile)) {
        count_as_saved(work, tile);
    } else { /* readers must not take it for done */
        ++*damaged;
        memset(tile->values, STATUS_PENDING, (size_t)status_count(work, number));
        verified = write_marker(work, &(Uncommitted){number, 0, (signed char *)tile->values}, error);
    }
    free(tile);
    return verified;
}

bool work_forget_tiles(Work *work, Error *error)
{
    const Tiling *tiling = work_tiling(work);
    free(work->saved);
    work->saved = calloc((size_t)tiling->tiles / 8 + 1, 1);
    work->tiles_left = 0;
    memset(work->counts, 0, sizeof work->counts);
    for (int64_t tile = 0; tile < tiling->tiles; tile++) work->tiles_left += tile_is_ours(tiling, tile);
    return work->saved || OUT_OF_MEMORY(error);
}

bool work_verify(Work *work, int64_t *damaged, Error *error)
{
    if (!work_forget_tiles(work, error)) return false;
    enum { AT_ONCE = 4096 };
    int32_t markers[AT_ONCE];
    const int64_t tiles = work_tiling(work)->tiles;
    for (int64_t first = 0; first < tiles; first += AT_ONCE) {
        const int64_t count = MIN(AT_ONCE, tiles - first);
        if (!netcdf_ok(nc_get_vara(work->file.id, work->file.checksums, &(size_t){(size_t)first},
                                   &(size_t){(size_t)count}, markers),
                       "read", work->file.path, error))
            return false;
        for (int64_t i = 0; i < count; i++)
            if (markers[i] && work_needs(work, first + i) &&
                !verify_tile(work, first + i, markers[i], damaged, error))
                return false;
    }
    return true;
}

bool count_statuses(const MapFile *file, int64_t *counts, Error *error)
{
    const Study *study = file->study;
    signed char statuses[2 * STATUSES_AT_ONCE];
    for (int64_t first = 0; first < study->grid.points; first += STATUSES_AT_ONCE) {
        const int64_t count = MIN(STATUSES_AT_ONCE, study->grid.points - first);
        if (!map_read(file, study->layout.output_count - 1, first, count, statuses, error)) return false;
        tally(statuses, count * study->layout.directions, counts);
    }
    counts[STATUS_PENDING] = 0;
    return true;
}

void work_close(Work *work)
{
    if (!work->study) return;
    for (int i = 0; i < work->uncommitted_count; i++) free(work->uncommitted[i].statuses);
    free(work->uncommitted);
    free(work->saved);
    map_release(&work->file);
    if (work->descriptor >= 0) close(work->descriptor);
    unlock_output(work->output.text, work->lock);
    work->study = NULL;
}
