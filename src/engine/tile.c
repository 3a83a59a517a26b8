/* Cuts a grid into tiles, and computes the pending points of one. */
#include "engine/tile.h"
#include "base/basics.h"
#include "engine/evaluate.h"
#include "engine/selection.h"
#include "engine/sweep.h"
#include <stdlib.h>

static const double LONG_TILE = 0.25, SHORT_TILE = 0.02, CHEAP_POINT = 2e-6; /* nominal seconds */
/* The nominal seconds of a point in the first round: a block of such points takes a second. */
static const double FIRST_PATIENCE = 1.0 / MAX_LANES, PATIENCE_GROWTH = 8;
enum {
    FEW_TILES = 8,
    ENOUGH_TILES = 32,
    MAX_TILES = 1 << 24,
    TILE_BYTES = 2 << 20,
    SMALL_BATCH_BYTES = 192 << 10,
    LARGE_BATCH_BYTES = 2 << 20,
    STRIPES_A_SHARD = 16
};

static int64_t line_length(const Study *study) { return study->carry ? last_axis(study)->count : 1; }

/* How many points are computed for each that a tile holds; for a threshold, a guess. */
static double points_behind_each(const Study *study)
{
    const double bisections = 15;
    if (study->threshold) return (double)last_axis(study)->count / 2 + bisections;
    return (double)study->grid.points / (double)study->layout.grid.points;
}

int64_t usual_tile_points(const Study *study)
{
    const int64_t line = line_length(study);
    const int64_t lines = study->layout.grid.points / line;
    const double line_seconds =
        study->point_seconds * points_behind_each(study) * (double)(line * study->layout.directions);
    const double room = TILE_BYTES / (bytes_per_point(&study->layout) * (double)line);
    int64_t unit = study_goes_point_by_point(study) ? 1 : MAX_LANES;
    if (study->reduction) unit = (int64_t)ceil((double)unit / points_behind_each(study));
    while (unit > 1 && (double)unit > 8 * room) unit /= 2;
    double wanted = clamp((double)lines / ENOUGH_TILES, SHORT_TILE / line_seconds, LONG_TILE / line_seconds);
    wanted = MAX(MIN(MIN(wanted, room), (double)lines / FEW_TILES), (double)lines / MAX_TILES);
    return line * MIN(lines, unit * (int64_t)ceil(wanted / (double)unit));
}

Tiling tiling_of(const Study *study, int64_t tile_points, int shard, int shards)
{
    tile_points = divide_up(tile_points, line_length(study)) * line_length(study);
    const int64_t tiles = divide_up(study->layout.grid.points, tile_points);
    return (Tiling){.tile_points = tile_points,
                    .shard = shard,
                    .shards = shards,
                    .points = study->layout.grid.points,
                    .tiles = tiles,
                    .stripe = MAX(1, tiles / ((int64_t)shards * STRIPES_A_SHARD))};
}

int64_t next_tile_of_ours(const Tiling *tiling, int64_t tile)
{
    const int64_t stripe = tile / tiling->stripe;
    const int64_t ahead = (tiling->shard - stripe % tiling->shards + tiling->shards) % tiling->shards;
    return ahead ? (stripe + ahead) * tiling->stripe : tile;
}

int64_t points_that_are_ours(const Tiling *tiling)
{
    const int64_t stripe = tiling->stripe * tiling->tile_points;
    int64_t ours = 0;
    for (int64_t first = tiling->shard * stripe; first < tiling->points; first += tiling->shards * stripe)
        ours += MIN(stripe, tiling->points - first);
    return ours;
}

Tile *tile_allocate(const Study *study, const Tiling *tiling, int64_t number)
{
    Tile *tile = calloc(1, tile_size(study, tiling, number));
    if (tile) tile->number = number;
    return tile;
}

bool tile_is_whole(const Study *study, const Tiling *tiling, const Tile *tile)
{
    const Packed values = tile_values(study, tiling, tile);
    return !memchr(packed_statuses(values), STATUS_PENDING, (size_t)packed_status_count(values));
}

static void store_finished(const Selection *selection, Point *points, int64_t along_line, int direction)
{
    enum { AT_ONCE = 256 };
    Point *finished[AT_ONCE];
    int64_t places[AT_ONCE];
    for (int i = 0; i < selection->count;) {
        int count = 0;
        for (; count < AT_ONCE && i < selection->count; i++) {
            if (points[i].status == STATUS_PENDING) continue;
            *selection->limits_met |= points[i].limits_met;
            finished[count] = &points[i];
            places[count++] = selection->numbers[i] + along_line - selection->values.first;
        }
        packed_store(selection->values, finished, places, count, direction);
    }
}

static bool compute_points(const Selection *selection, Point *points, unsigned *usable)
{
    const Study *study = selection->study;
    GridWalk walk = NEW_GRID_WALK;
    for (int i = 0; i < selection->count; i++) {
        grid_walk_to(&study->grid, &walk, selection->numbers[i]);
        usable[i] = study_place(study, walk.coordinates, &points[i]);
    }
    if (!evaluate_points(study, &selection->solver, points, usable, selection->count)) return false;
    store_finished(selection, points, 0, 0);
    return true;
}

/* A line is kept only if it is whole, since the state that it carries is not stored. */
static bool compute_lines(const Selection *selection)
{
    const Study *study = selection->study;
    Arena arena = {0};
    Sweep sweep;
    bool done = sweep_begin(&sweep, study, &arena, selection->numbers, selection->count);
    while (done && !cancelled(&selection->solver) && sweep_next(&sweep)) {
        done = evaluate_points(study, &selection->solver, sweep.points, sweep.usable, sweep.lines);
        if (done) store_finished(selection, sweep.points, sweep.index, sweep.direction);
    }
    arena_free(&arena);

    const int8_t *backwards = packed_statuses(selection->values) + selection->values.count;
    for (int line = 0; line < selection->count; line++) {
        const int64_t start = selection->numbers[line] - selection->values.first;
        if (backwards[start] != STATUS_PENDING) continue; /* the last point to be computed */
        for (int64_t i = 0; i < line_length(study); i++) packed_clear_point(selection->values, start + i);
    }
    return done;
}

/* The points or lines that are computed together, in batches of equal size.  A small batch stays in the cache.
 * A measure that drives its own runs wants a large one, since its lanes run dry at the end of each.  So do
 * costly points, whose second runs then fill their blocks. */
static int batch_size(const Study *study, int64_t lines)
{
    int64_t bytes = study->point_seconds < CHEAP_POINT ? SMALL_BATCH_BYTES : LARGE_BATCH_BYTES;
    for (int i = 0; i < study->measure_count; i++)
        if (!shares_trajectory(study->measures[i].measure)) bytes = LARGE_BATCH_BYTES;
    const int64_t numbers = study->value_count + study->measured.result_count + 6 * study->system.size + 32;
    const int64_t point_bytes = numbers * (int64_t)sizeof(double);
    bytes =
        MIN(MAX(bytes, 8 * MAX_LANES * point_bytes), LARGE_BATCH_BYTES); /* so that few blocks are part empty */
    return (int)divide_up(lines, divide_up(lines * point_bytes, bytes));
}

static bool compute_pending(const Study *study, Solver solver, Packed values, uint64_t *limits_met)
{
    const int64_t line = line_length(study);
    const int64_t lines = values.count / line;
    const int batch =
        batch_size(study, study->reduction ? (int64_t)ceil((double)lines * points_behind_each(study)) : lines);
    const int most = study->reduction ? (int)lines : batch;
    Arena arena = {0};
    Selection selection = {.study = study,
                           .solver = solver,
                           .values = values,
                           .batch = batch,
                           .limits_met = limits_met,
                           .numbers = TAKE(&arena, int64_t, most)};
    bool (*const walk)(const Selection *) = study->carry       ? compute_lines
                                            : study->reduction ? compute_parts
                                            : study->threshold ? compute_thresholds
                                                               : NULL;
    Point *points = walk ? NULL : study_take_points(study, &arena, most); /* a walk has its own */
    unsigned *usable = TAKE(&arena, unsigned, most);
    const int8_t *statuses = packed_statuses(values);
    bool done = !arena.failed;
    for (int64_t place = 0; done && place < values.count && !cancelled(&solver);) {
        for (selection.count = 0; selection.count < most && place < values.count; place += line)
            if (statuses[place] == STATUS_PENDING) selection.numbers[selection.count++] = values.first + place;
        if (selection.count) done = walk ? walk(&selection) : compute_points(&selection, points, usable);
    }
    arena_free(&arena);
    return done;
}

bool tile_advance(const Study *study, const Tiling *tiling, Tile *tile, int round, const atomic_bool *cancel)
{
    const Packed values = tile_values(study, tiling, tile);
    Solver solver = solver_for(study, cancel);
    if (round < LAST_ROUND) solver.patience = FIRST_PATIENCE * pow(PATIENCE_GROWTH, round);

    int64_t before[STATUS_COUNT] = {0};
    int64_t after[STATUS_COUNT] = {0};
    tally_statuses(packed_statuses(values), packed_status_count(values), before);
    const bool done = compute_pending(study, solver, values, &tile->limits_met);
    tally_statuses(packed_statuses(values), packed_status_count(values), after);
    for (int status = STATUS_OK; status < STATUS_COUNT; status++)
        tile->gained[status] = after[status] - before[status];
    return done;
}
