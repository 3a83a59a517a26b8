#include "store/merge.h"
#include <netcdf.h>
#include <stdlib.h>

static bool check_shard(const MapFile *shard, const MapFile *first, Error *error)
{
    const Tiling *tiling = &shard->provenance.tiling, *wanted = &first->provenance.tiling;
    if (!shard->intact)
        return REFUSE(error, "%s is damaged or has been altered; run that shard again", shard->path);
    if (!same_text(shard->study->identity, first->study->identity))
        return REFUSE(error, "%s belongs to another study than %s; give the shards of one study", shard->path,
                      first->path);
    if (tiling->shards != wanted->shards || (tiling->shards > 1 && tiling->tile_points != wanted->tile_points))
        return REFUSE(error,
                      "%s (shard %d/%d) and %s (shard %d/%d) cut the grid differently, so they overlap or "
                      "leave gaps; give one whole set",
                      shard->path, tiling->shard, tiling->shards, first->path, wanted->shard, wanted->shards);
    int64_t counts[STATUS_COUNT] = {0}, done = 0;
    if (!shard->is_work) return true;
    if (!count_statuses(shard, counts, error)) return false;
    for (int status = 0; status < STATUS_COUNT; status++) done += counts[status];
    return done == points_that_are_ours(tiling) * shard->study->layout.directions ||
           REFUSE(error, "%s is unfinished; run that shard again first", shard->path);
}

static void note_numerics(const MapFile *shard, Provenance *merged, const Listener *warnings)
{
    const Provenance *own = &shard->provenance;
    if (own->numerics == merged->numerics && same_text(own->isa, merged->isa)) return;
    const Phrase note =
        phrase("shard %d was computed with numerics %d on %s", own->tiling.shard, own->numerics, own->isa);
    tell(warnings, "%s, unlike the first; the map may differ slightly from that of an unbroken run", note.text);
    history_add(merged->history, sizeof merged->history, note.text);
}

static bool check_set(const char *const *paths, int count, const MapFile *first, Provenance *merged,
                      const Listener *warnings, Error *error)
{
    const int shards = first->intact ? first->provenance.tiling.shards : 1;
    const char **holder = calloc((size_t)shards, sizeof(char *));
    bool sound = holder || OUT_OF_MEMORY(error);
    for (int i = 0; sound && i < count; i++) {
        MapFile shard;
        sound = map_open(&shard, paths[i], error) && check_shard(&shard, first, error);
        const int index = shard.provenance.tiling.shard;
        if (sound && holder[index])
            sound = REFUSE(error, "%s and %s overlap: both are shard %d/%d; give each once", holder[index],
                           paths[i], index, shards);
        if (sound) holder[index] = paths[i], note_numerics(&shard, merged, warnings);
        map_release(&shard);
    }
    for (int index = 0; sound && index < shards; index++)
        sound = holder[index] ||
                REFUSE(error, "there is a gap: shard %d/%d is missing; give all %d", index, shards, shards);
    free(holder);
    return sound;
}

/* A finished shard is checked as it is decompressed; a work file by its own checksums. */
static bool is_sound(const MapFile *shard, const Tile *tile, Error *error)
{
    int32_t marker = 0;
    if (!shard->is_work) return true;
    return netcdf_ok(nc_get_var1(shard->id, shard->checksums, &(size_t){(size_t)tile->number}, &marker), "read",
                     shard->path, error) &&
           (marker == tile_marker(shard, tile) ||
            FAIL(error, "%s has a damaged tile; run that shard again first", shard->path));
}

static bool copy_shard(Work *work, const char *path, const Stop *stop, Error *error)
{
    MapFile shard;
    bool copied = map_open(&shard, path, error);
    const Tiling *tiling = &shard.provenance.tiling;
    if (copied && tiling->tile_points != work_tiling(work)->tile_points)
        copied = REFUSE(
            error,
            "%s holds work that is cut differently; finish it with `pendsweep run`, or choose another output",
            work->file.path);
    for (int64_t number = 0; copied && number < tiling->tiles && !stop_is_due(stop); number++) {
        if (!tile_is_ours(tiling, number) || !work_needs(work, number)) continue;
        Tile *tile = map_read_tile(&shard, number, error);
        copied = tile && is_sound(&shard, tile, error) && work_put(work, tile, error);
        free(tile);
    }
    map_release(&shard);
    return copied && work_commit(work, error);
}

bool merge_shards(const char *const *paths, int count, WorkRequest request, const Stop *stop, int64_t *counts,
                  Error *error)
{
    MapFile first;
    if (!map_open(&first, paths[0], error)) return false;
    Provenance provenance = first.provenance;
    Work work = {0};
    bool merged = check_set(paths, count, &first, &provenance, request.warnings, error);
    map_close(&first, NULL);
    if (merged)
        request.tiling = tiling_of(first.study, provenance.tiling.tile_points, 0, 1),
        request.inherited = &provenance;
    merged = merged && work_open(&work, first.own_study, &request, error);
    for (int i = 0; merged && !work.already_finished && i < count; i++)
        merged = copy_shard(&work, paths[i], stop, error);
    if (merged && work.tiles_left) {
        error_set(error, work.new_tiles ? OUTCOME_STOPPED : OUTCOME_FAILED,
                  "stopped early; run the same command again to go on");
        merged = false;
    }
    merged = merged && (work.already_finished || work_finish(&work, stop, error));
    memcpy(counts, work.counts, sizeof work.counts);
    work_close(&work);
    map_release(&first);
    return merged;
}
