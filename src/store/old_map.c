/* Matches the points of two grids by their values, and copies them.  One slab of the old map is in memory at a
 * time. */
#include "store/old_map.h"
#include "base/basics.h"
#include "base/checksum.h"
#include "engine/summary.h"
#include <netcdf.h>
#include <stdlib.h>

/* ---- Matching ---- */

static bool is_same_case(const Axis *a, int64_t i, const Axis *b, int64_t j)
{
    for (int column = 0; column < a->column_count; column++)
        if (axis_value(&a->columns[column], i) != axis_value(&b->columns[column], j)) return false;
    return true;
}

static uint32_t hash_of_case(const Axis *axis, int64_t index)
{
    uint32_t hash = 0;
    for (int column = 0; column < axis->column_count; column++)
        hash = checksum(hash, &(double){axis_value(&axis->columns[column], index)}, sizeof(double));
    return hash;
}

/* Cases may come in another order, so they are looked up in a hash table, whose entries count from 1. */
static bool match_cases(const Axis *new, const Axis *old, int32_t *index)
{
    const size_t size = 2 * (size_t)old->count;
    int32_t *table = calloc(size, sizeof *table);
    if (!table) return false;
    for (int32_t j = 0; j < old->count; j++) {
        size_t at = hash_of_case(old, j) % size;
        while (table[at] && !is_same_case(old, j, old, table[at] - 1)) at = (at + 1) % size;
        table[at] = j + 1;
    }
    for (int64_t i = 0; i < new->count; i++) {
        size_t at = hash_of_case(new, i) % size;
        while (table[at] && !is_same_case(new, i, old, table[at] - 1)) at = (at + 1) % size;
        index[i] = table[at] - 1;
    }
    free(table);
    return true;
}

static bool match_axis(const Axis *new, const Axis *old, int32_t *index)
{
    if (new->column_count) return match_cases(new, old, index);
    for (int64_t i = 0; i < new->count; i++) {
        const double value = axis_value(new, i);
        const int64_t nearest = axis_nearest(old, value);
        index[i] = axis_value(old, nearest) == value ? (int32_t)nearest : -1;
    }
    return true;
}

static Phrase difference_of_axes(const Study *old, const Study *new)
{
    Phrase names[2] = {{{0}}};
    for (int which = 0; which < 2; which++) {
        const Study *study = which ? new : old;
        for (int i = 0; i < study->name_count; i++)
            names[which] = phrase("%s%s%s%s", names[which].text, i ? ", " : "", study->named[i]->name,
                                  study->named[i]->in_degrees ? " in degrees" : "");
    }
    if (same_text(names[0].text, names[1].text)) return (Phrase){{0}};
    return phrase(", which has the axes [%.200s] where this has [%.200s]", names[0].text, names[1].text);
}

static bool check_kinship(const MapFile *file, const Study *study, Error *error)
{
    const Study *old = file->study;
    if (!file->intact) return REFUSE(error, "--reuse: %s is damaged or has been altered", file->path);
    if (same_text(old->kinship, study->kinship))
        return !old->reduced ||
               REFUSE(error, "--reuse: %s holds only parts of a reduced axis; finish or merge it first",
                      file->path);
    Phrase difference = difference_of_axes(old, study);
    if (!*difference.text) difference = study_first_difference(old, study, true);
    if (!*difference.text && study_walks(study))
        return REFUSE(
            error,
            "--reuse: %s has other values of '%s', and carry, reduce and threshold need their axis unchanged",
            file->path, last_axis(study)->name);
    return REFUSE(error, "--reuse: %s belongs to another study%s; only the values of the axes may differ",
                  file->path, difference.text);
}

bool old_map_open(OldMap *old, const char *path, const Study *study, Error *error)
{
    *old = (OldMap){.study = study, .tiles = CLOSED_TILE_FILE};
    MapFile *file = &old->file;
    if (!map_open(file, path, error) || !check_kinship(file, study, error) ||
        !map_load_cases(path, file->own_study, error) ||
        (file->is_work && !tile_file_open(&old->tiles, file, false, error)))
        return false;
    const Layout *layout = &file->study->layout;
    if (!map_has_coordinates_of(file, file->study) && !file->is_work)
        return REFUSE(error, "--reuse: the coordinates of %s have been altered", path);
    for (int i = 0; i < layout->grid.rank; i++) {
        old->index[i] = TAKE(&old->arena, int32_t, study->grid.axes[i].count);
        if (!old->index[i] || !match_axis(&study->grid.axes[i], &layout->grid.axes[i], old->index[i]))
            return OUT_OF_MEMORY(error);
    }
    /* Each chunk is read once, so a cache would only take memory. */
    for (int i = 0; !file->is_work && i < layout->output_count; i++)
        nc_set_var_chunk_cache(file->id, file->variable[i], 0, 1, 1);
    old->chunking = chunking_of(file->study, 1);
    const size_t size = file->is_work ? tile_size(file->study, &file->provenance.tiling, 0)
                                      : packed_size(layout, old->chunking.box_points);
    old->room = TAKE(&old->arena, char, size);
    return old->room || OUT_OF_MEMORY(error);
}

void old_map_close(OldMap *old)
{
    tile_file_close(&old->tiles);
    map_release(&old->file);
    arena_free(&old->arena);
}

/* ---- Copying ---- */

/* The old map's number for the point at these indices of the new one, or -1. */
static int64_t old_number(const OldMap *old, const int64_t *indices)
{
    const Grid *grid = &old->file.study->layout.grid;
    int64_t number = 0;
    for (int i = 0; i < grid->rank; i++) {
        if (old->index[i][indices[i]] < 0) return -1;
        number = number * grid->axes[i].count + old->index[i][indices[i]];
    }
    return number;
}

static int by_old_number(const void *left, const void *right)
{
    const int64_t a = ((const PointMove *)left)->from;
    const int64_t b = ((const PointMove *)right)->from;
    return (a > b) - (a < b);
}

/* In the old map's order; returns how many. */
static int64_t list_moves(const OldMap *old, Packed values, PointMove *moves)
{
    const Grid *grid = &values.layout->grid;
    const int8_t *statuses = packed_statuses(values);
    int64_t indices[MAX_AXES];
    int64_t count = 0;
    bool in_order = true;
    grid_indices(grid, values.first, indices);
    for (int64_t place = 0; place < values.count; place++) {
        const int64_t from = statuses[place] == STATUS_PENDING ? old_number(old, indices) : -1;
        in_order &= from < 0 || !count || moves[count - 1].from <= from;
        if (from >= 0) moves[count++] = (PointMove){.to = values.first + place, .from = from};
        for (int i = grid->rank - 1; i >= 0 && ++indices[i] == grid->axes[i].count; i--) indices[i] = 0;
    }
    if (!in_order) qsort(moves, (size_t)count, sizeof *moves, by_old_number);
    return count;
}

static bool hold_point(OldMap *old, int64_t number, Error *error)
{
    const MapFile *file = &old->file;
    if (number >= old->held.first && number < old->held.first + old->held.count) return true;
    if (file->is_work) { /* a damaged tile comes back all pending */
        Tile *tile = old->room;
        tile->number = number / file->provenance.tiling.tile_points;
        old->held = tile_values(file->study, &file->provenance.tiling, tile);
        return tile_file_read(&old->tiles, tile, &(TileState){TILE_ABSENT}, error);
    }
    old->held = slab_points(&old->chunking, slab_of_point(&old->chunking, number));
    old->held.bytes = old->room;
    bool read = true;
    for (int i = 0; read && i < old->held.layout->output_count; i++)
        read = map_read(file, i, old->held.first, old->held.count, packed_variable(old->held, i), error);
    return read;
}

/* Each part of a line gets the whole line's summary, marked as such. */
static void copy_summaries(const OldMap *old, Packed values, const PointMove *moves, int64_t count,
                           double *summary)
{
    Point *point = &(Point){.results = summary};
    for (const PointMove *move = moves; move < moves + count; move++) {
        packed_load(old->held, move->from - old->held.first, point);
        *mark_of_summary(old->study, summary) = 1;
        packed_store(values, &point, &(int64_t){move->to - values.first}, 1, 0);
    }
}

bool old_map_copy(OldMap *old, Packed values, Error *error)
{
    Arena arena = {0};
    PointMove *moves = TAKE(&arena, PointMove, values.count);
    double *summary = TAKE(&arena, double, values.layout->result_count);
    bool copied = !arena.failed || OUT_OF_MEMORY(error);
    const int64_t count = copied ? list_moves(old, values, moves) : 0;
    for (int64_t next = 0; next < count && (copied = hold_point(old, moves[next].from, error));) {
        const Packed held = old->held;
        if (!held.layout) break; /* nothing is held */
        const int8_t *statuses = packed_statuses(held);
        int64_t found = 0;
        for (; next < count && moves[next].from < held.first + held.count; next++) {
            const int8_t status = statuses[moves[next].from - held.first];
            if (status > STATUS_PENDING && status < STATUS_COUNT) moves[found++] = moves[next];
        }
        if (old->study->reduction)
            copy_summaries(old, values, moves, found, summary);
        else
            packed_gather(values, held, moves, found);
    }
    arena_free(&arena);
    return copied;
}
