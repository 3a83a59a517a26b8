/* Opens the shards of a merge, and checks that they make one whole map. */
#include "store/shards.h"
#include "base/basics.h"
#include "base/checksum.h"
#include "base/version.h"
#include "store/tile_file.h"
#include <sys/stat.h>

uint32_t fingerprint_of_files(const char *const *paths, int count)
{
    uint32_t fingerprint = 0;
    for (int i = 0; i < count; i++) {
        struct stat about = {0};
        stat(paths[i], &about);
        const int64_t traits[] = {about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec};
        fingerprint = checksum(fingerprint, traits, sizeof traits);
    }
    return fingerprint;
}

static void count_tile(void *count, int64_t tile)
{
    (void)tile;
    ++*(int64_t *)count;
}

/* A tile that is only begun shows later, when it is read. */
static bool check_complete(const MapFile *shard, Error *error)
{
    TileFile tiles;
    int64_t marked = 0;
    const bool read = tile_file_open(&tiles, shard, false, error) &&
                      tile_file_each_marked(&tiles, count_tile, &marked, error);
    tile_file_close(&tiles);
    const Tiling *tiling = &shard->provenance.tiling;
    return read && (marked == divide_up(points_that_are_ours(tiling), tiling->tile_points) ||
                    REFUSE(error, "%s is unfinished; run that shard again first", shard->path));
}

static bool check_shard(const MapFile *shard, const MapFile *first, Error *error)
{
    const Tiling *tiling = &shard->provenance.tiling;
    const Tiling *wanted = &first->provenance.tiling;
    if (!shard->intact)
        return REFUSE(error, "%s is damaged or has been altered; run that shard again with --overwrite",
                      shard->path);
    const bool same_study = same_text(shard->study->identity, first->study->identity);
    if (!same_study && shard->study->map_format != first->study->map_format)
        return REFUSE(error,
                      "%s belongs to another study than %s, or to the same with its degrees read as format %d "
                      "did; give the shards of one study, or run the older ones again with --overwrite",
                      shard->path, first->path, first->study->map_format);
    if (!same_study)
        return REFUSE(error, "%s belongs to another study than %s; give the shards of one study", shard->path,
                      first->path);
    if (tiling->shards != wanted->shards)
        return REFUSE(
            error,
            "%s (shard %d/%d) and %s (shard %d/%d) cut the grid differently, so they overlap or leave gaps; "
            "give one whole set",
            shard->path, tiling->shard, tiling->shards, first->path, wanted->shard, wanted->shards);
    if (tiling->shards > 1 && tiling->tile_points != wanted->tile_points)
        return REFUSE(
            error,
            "%s and %s cut the grid differently, so they overlap or leave gaps; run the first again with "
            "--overwrite --tile-points %lld",
            shard->path, first->path, (long long)wanted->tile_points);
    return !shard->is_work || check_complete(shard, error);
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

static bool admit(ShardSet *set, const MapFile *shard, const Listener *warnings, Error *error)
{
    const Tiling *tiling = &shard->provenance.tiling;
    const char **place = &set->paths[tiling->shard];
    if (*place)
        return REFUSE(error, "%s and %s overlap: both are shard %d/%d; give each once", *place, shard->path,
                      tiling->shard, tiling->shards);
    const Path absolute = absolute_path(shard->path);
    *place = arena_copy(&set->arena, absolute.text, strlen(absolute.text));
    note_numerics(shard, &set->provenance, warnings);
    return *place || OUT_OF_MEMORY(error);
}

/* The map takes its axis values from that one. */
static bool open_oldest(MapFile *oldest, const char *const *paths, int count, Error *error)
{
    *oldest = CLOSED_MAP_FILE;
    for (int i = 0; i < count && !(i && oldest->study->map_format == FIRST_MAP_FORMAT); i++) {
        MapFile shard;
        if (!map_open(&shard, paths[i], error)) {
            map_release(oldest);
            return false;
        }
        map_close(&shard, NULL);
        const bool is_older = !i || shard.study->map_format < oldest->study->map_format;
        map_release(is_older ? oldest : &shard);
        if (is_older) *oldest = shard;
    }
    return oldest->study;
}

bool shards_open(ShardSet *set, const char *const *paths, int count, const Listener *warnings, Error *error)
{
    *set = (ShardSet){0};
    MapFile first;
    if (!open_oldest(&first, paths, count, error)) return false;
    const int shards = first.intact ? first.provenance.tiling.shards : 1;
    set->study = first.own_study;
    set->source = first.study;
    set->provenance = first.provenance;
    set->paths = TAKE(&set->arena, const char *, shards);
    bool sound = set->paths || OUT_OF_MEMORY(error);
    for (int i = 0; sound && i < count; i++) {
        MapFile shard;
        sound = map_open(&shard, paths[i], error) && check_shard(&shard, &first, error) &&
                admit(set, &shard, warnings, error);
        map_release(&shard);
    }
    for (int index = 0; sound && index < shards; index++)
        sound = set->paths[index] ||
                REFUSE(error, "there is a gap: shard %d/%d is missing; give all %d", index, shards, shards);
    if (!sound || !map_load_cases(first.path, set->study, error)) return false;
    study_tell_difference(set->study, study_in_format(set->study, MAP_FORMAT), first.path, warnings);
    const int64_t tile_points = first.provenance.tiling.tile_points;
    set->tiling = tiling_of(set->source, tile_points, 0, shards);
    set->provenance.tiling = tiling_of(set->study, tile_points, 0, 1);
    set->fingerprint = fingerprint_of_files(set->paths, shards);
    return true;
}

void shards_close(ShardSet *set)
{
    study_free(set->study);
    arena_free(&set->arena);
}
