/* Gathers a slab from the tiles of a work file or of shards. */
#include "store/slab_reader.h"
#include "base/basics.h"
#include "engine/summary.h"
#include "store/slab.h"
#include <stdlib.h>

/* Steps through the tiles that one shard has in a run of points. */
typedef struct {
    const Tiling *tiling;
    Packed run;
    int64_t tile;       /* -1 before the first */
    int64_t first, end; /* the points that the tile and the run share */
} Overlap;

static Overlap overlap_of(const Tiling *tiling, Packed run)
{
    return (Overlap){.tiling = tiling, .run = run, .tile = -1};
}

static bool next_overlap(Overlap *overlap)
{
    const Tiling *tiling = overlap->tiling;
    const int64_t end = overlap->run.first + overlap->run.count;
    overlap->tile = next_tile_of_ours(tiling, MAX(overlap->tile + 1, overlap->run.first / tiling->tile_points));
    overlap->first = MAX(overlap->run.first, tile_first(tiling, overlap->tile));
    overlap->end = MIN(end, tile_first(tiling, overlap->tile + 1));
    return overlap->first < end;
}

/* `*state` becomes that of the first tile that is not whole. */
static bool read_tiles(const TileFile *file, Packed values, TileState *state, Error *error)
{
    const Tiling *tiling = &file->address.tiling;
    Tile *tile = malloc(tile_size(file->study, tiling, 0));
    bool read = tile || OUT_OF_MEMORY(error);
    *state = TILE_WHOLE;
    for (Overlap at = overlap_of(tiling, values); read && *state == TILE_WHOLE && next_overlap(&at);) {
        tile->number = at.tile;
        read = tile_file_read(file, tile, state, error);
        if (read) packed_copy(values, tile_values(file->study, tiling, tile), at.first, at.end);
    }
    free(tile);
    return read;
}

/* A shard's map has fill values and the status `pending` at the points of the other shards. */
static bool read_work(const TileFile *work, Packed values, bool *sound, Error *error)
{
    const Tiling *tiling = &work->address.tiling;
    int64_t ours = 0;
    for (Overlap at = overlap_of(tiling, values); next_overlap(&at);) ours += at.end - at.first;
    if (ours == 0)
        memset(packed_statuses(values), STATUS_PENDING, (size_t)packed_status_count(values));
    else if (ours < values.count)
        packed_fill(values);
    TileState state = TILE_WHOLE;
    const bool read = read_tiles(work, values, &state, error);
    *sound = state == TILE_WHOLE;
    if (ours) tile_file_uncache(work, values.first, values.count);
    return read;
}

SlabSource slab_source(const Study *stored, int64_t tile_points, int shards)
{
    return (SlabSource){.chunking = chunking_of(study_as_finished(stored, shards), tile_points),
                        .stored = chunking_of(stored, tile_points)};
}

SlabReader slab_reader_for(const SlabSource *source)
{
    return (SlabReader){.source = source, .open_shard = -1, .map = CLOSED_MAP_FILE, .tiles = CLOSED_TILE_FILE};
}

void slab_reader_close(SlabReader *reader)
{
    if (reader->open_shard < 0) return;
    chunk_file_close(&reader->chunks, &(Error){0});
    tile_file_close(&reader->tiles);
    lock_file_libraries();
    map_release(&reader->map);
    unlock_file_libraries();
    reader->open_shard = -1;
}

static bool open_shard(SlabReader *reader, int shard, Error *error)
{
    if (reader->open_shard == shard) return true;
    slab_reader_close(reader);
    reader->open_shard = shard;
    const char *path = reader->source->shards[shard];
    if (chunk_file_open(&reader->chunks, path, &reader->source->stored, false, error)) return true;
    lock_file_libraries();
    const bool opened = map_open(&reader->map, path, error);
    unlock_file_libraries();
    if (opened &&
        !(reader->map.intact && same_text(reader->map.study->identity, reader->source->stored.study->identity)))
        return FAIL(error, "%s has changed during the merge", path);
    return opened && (!reader->map.is_work || tile_file_open(&reader->tiles, &reader->map, false, error));
}

/* Only the reading needs the lock, so threads inflate side by side. */
static bool read_chunks(const SlabReader *reader, int64_t slab, Packed values, Error *error)
{
    const Chunking *chunking = &reader->source->stored;
    Buffer stored = {0};
    Buffer scratch = {0};
    bool read = true;
    for (Chunk chunk = first_chunk(chunking, slab); read && chunk_is_in(chunking, chunk, slab);
         chunk = next_chunk(chunking, chunk))
        read = chunk_file_read(&reader->chunks, chunk, &stored, error) &&
               (expand_chunk(chunking, chunk, &stored, values, &scratch) ||
                FAIL(error, "%s", scratch.failed ? "out of memory" : "a chunk fails its checksum"));
    buffer_free(&stored);
    buffer_free(&scratch);
    return read;
}

static bool read_through_netcdf(const SlabReader *reader, Packed values, Error *error)
{
    bool read = true;
    lock_file_libraries();
    for (int i = 0; read && i < values.layout->output_count; i++)
        read = map_read(&reader->map, i, values.first, values.count, packed_variable(values, i), error);
    unlock_file_libraries();
    return read;
}

static bool read_finished_shard(const SlabReader *reader, const Tiling *tiling, int64_t slab, Packed values,
                                Error *error)
{
    Packed all = values;
    all.bytes = malloc(packed_size(values.layout, values.count));
    if (!all.bytes) return OUT_OF_MEMORY(error);
    Error why;
    const bool read =
        reader->chunks.chunking ? read_chunks(reader, slab, all, &why) : read_through_netcdf(reader, all, &why);
    for (Overlap at = overlap_of(tiling, values); read && next_overlap(&at);)
        packed_copy(values, all, at.first, at.end);
    free(all.bytes);
    return read || FAIL(error, "%s is damaged (%.400s); run that shard again with --overwrite",
                        reader->source->shards[tiling->shard], why.message);
}

static bool read_shard(SlabReader *reader, const Tiling *tiling, int64_t slab, Packed values, Error *error)
{
    const char *path = reader->source->shards[tiling->shard];
    if (!open_shard(reader, tiling->shard, error)) return false;
    if (reader->tiles.descriptor < 0) return read_finished_shard(reader, tiling, slab, values, error);
    TileState state = TILE_WHOLE;
    if (!read_tiles(&reader->tiles, values, &state, error)) return false;
    if (state == TILE_DAMAGED) return FAIL(error, "%s has a damaged tile; run that shard again first", path);
    return state == TILE_WHOLE || REFUSE(error, "%s is unfinished; run that shard again first", path);
}

static bool read_stored(SlabReader *reader, int64_t slab, Packed values, bool *sound, Error *error)
{
    const SlabSource *source = reader->source;
    *sound = true;
    if (source->work) return read_work(source->work, values, sound, error);

    Tiling tiling = source->shard_tiling;
    const int64_t stripe_points = tiling.stripe * tiling.tile_points;
    const int64_t first_stripe = values.first / stripe_points;
    const int64_t last_stripe = (values.first + values.count - 1) / stripe_points;
    for (int64_t stripe = first_stripe; stripe <= MIN(last_stripe, first_stripe + tiling.shards - 1);
         stripe++) {
        tiling.shard = (int)(stripe % tiling.shards);
        if (!read_shard(reader, &tiling, slab, values, error)) return false;
    }
    return !memchr(packed_statuses(values), STATUS_PENDING, (size_t)packed_status_count(values)) ||
           FAIL(error, "a shard has been altered: some of its own points are pending");
}

/* Joins the parts of each line of a reduced axis, reading a slab of them at a time. */
static bool read_reduced(SlabReader *reader, Packed values, bool *sound, Error *error)
{
    const Chunking *stored = &reader->source->stored;
    const Study *study = stored->study;
    const int64_t in_line = study->reduction->parts;
    Arena arena = {0};
    Tally tally = tally_create(study, in_line, &arena);
    Point *point = &(Point){.results = TAKE(&arena, double, values.layout->result_count)};
    unsigned char *bytes =
        TAKE(&arena, unsigned char, packed_size(&study->layout, stored->boxes_in_slab * stored->box_points));
    Packed parts = {.layout = &study->layout};
    bool is_copied = false;
    bool read = !arena.failed || OUT_OF_MEMORY(error);
    for (int64_t part = values.first * in_line; read && part < (values.first + values.count) * in_line;
         part++) {
        if (part >= parts.first + parts.count) {
            const int64_t slab = slab_of_point(stored, part);
            parts = slab_points(stored, slab);
            parts.bytes = bytes;
            read = read_stored(reader, slab, parts, sound, error);
            if (!read || !*sound) break;
        }
        double *summary = tally_room(&tally);
        packed_load(parts, part - parts.first, &(Point){.results = summary});
        if (*mark_of_summary(study, summary) == 1) {
            is_copied = true;
            copy_numbers(point->results, summary, values.layout->result_count - 1);
            point->status = (Status)packed_statuses(parts)[part - parts.first];
        }
        tally_add(&tally);
        if (tally.added < in_line) continue;
        const double *total = tally_total(&tally);
        if (!is_copied) conclude_summary(study, total, point);
        is_copied = false;
        packed_store(values, &point, &(int64_t){part / in_line - values.first}, 1, 0);
    }
    arena_free(&arena);
    return read;
}

bool slab_read(SlabReader *reader, int64_t slab, Packed values, bool *sound, Error *error)
{
    const SlabSource *source = reader->source;
    return source->stored.study == source->chunking.study ? read_stored(reader, slab, values, sound, error)
                                                          : read_reduced(reader, values, sound, error);
}
