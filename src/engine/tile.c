#include "engine/tile.h"
#include "base/basics.h"
#include "base/checksum.h"
#include "engine/evaluate.h"
#include <stdlib.h>

static const double LONG_TILE = 0.25, SHORT_TILE = 0.02; /* nominal seconds */
enum {
    FEW_TILES = 8,
    ENOUGH_TILES = 32,
    MAX_TILES = 1 << 24,
    TILE_BYTES = 2 << 20,
    BATCH_BYTES = 2 << 20,
    STRIPES_A_SHARD = 16
};

static int64_t line_length(const Study *study)
{
    return study->carry ? study->grid.axes[study->grid.rank - 1].count : 1;
}

int64_t usual_tile_points(const Study *study)
{
    const int64_t line = line_length(study), lines = study->grid.points / line;
    const double line_seconds = study->point_seconds * (double)(line * study->layout.directions);
    const double room = TILE_BYTES / (bytes_per_point(&study->layout) * (double)line);
    int64_t unit = MAX_LANES;
    for (int i = 0; i < study->measure_count; i++)
        if (study->measures[i].measure->one_at_a_time || study->measures[i].measure->repeated_by) unit = 1;
    while (unit > 1 && (double)unit > 8 * room) unit /= 2;
    double wanted = clamp((double)lines / ENOUGH_TILES, SHORT_TILE / line_seconds, LONG_TILE / line_seconds);
    wanted = MAX(MIN(MIN(wanted, room), (double)lines / FEW_TILES), (double)lines / MAX_TILES);
    return line * MIN(lines, unit * (int64_t)ceil(wanted / (double)unit));
}

Tiling tiling_of(const Study *study, int64_t tile_points, int shard, int shards)
{
    tile_points = divide_up(tile_points, line_length(study)) * line_length(study);
    const int64_t tiles = divide_up(study->grid.points, tile_points);
    return (Tiling){tile_points,        shard, shards,
                    study->grid.points, tiles, MAX(1, tiles / ((int64_t)shards * STRIPES_A_SHARD))};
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

uint32_t tile_checksum(const Study *study, const Tiling *tiling, const Tile *tile)
{
    return checksum((uint32_t)tile->number, tile->values,
                    tile_size(study, tiling, tile->number) - sizeof(Tile));
}

/* Where a batch of points goes in a tile of `length` points: the first at `first`, the rest `stride` apart. */
typedef struct {
    int64_t length, first, stride;
    int direction;
} Placement;

static void pack(const Layout *layout, Point *points, int count, Placement place, Tile *tile)
{
    for (int i = 0; i < count; i++) points[i].results[status_output(layout)->slot] = points[i].status;
    for (int variable = 0; variable < layout->output_count; variable++) {
        const Output *output = &layout->outputs[variable];
        void *values = tile->values + packed_offset(layout, variable, place.length);
        for (int row = 0; row < output->length; row++) {
            int64_t at = (row * layout->directions + place.direction) * place.length + place.first;
            for (int i = 0; i < count; i++, at += place.stride) {
                const double value = points[i].results[output->slot + row];
                switch (output->variable.storage) {
                case STORED_DOUBLE: ((double *)values)[at] = isfinite(value) ? value : FILL_DOUBLE; break;
                case STORED_INT: ((int32_t *)values)[at] = isfinite(value) ? (int32_t)value : FILL_INT; break;
                case STORED_BYTE: ((int8_t *)values)[at] = (int8_t)(isfinite(value) ? value : FILL_BYTE); break;
                }
            }
        }
    }
}

static bool compute_points(const Study *study, const Solver *solver, int64_t first, int count, Placement place,
                           Tile *tile)
{
    Arena arena = {0};
    Point *points = study_take_points(study, &arena, count);
    unsigned *usable = TAKE(&arena, unsigned, count);
    for (int i = 0; !arena.failed && i < count; i++) {
        double coordinates[MAX_AXES];
        grid_coordinates(&study->grid, first + i, coordinates);
        usable[i] = study_place(study, coordinates, &points[i]);
    }
    const bool done = !arena.failed && evaluate_points(study, solver, points, usable, count);
    if (done) pack(&study->layout, points, count, place, tile);
    arena_free(&arena);
    return done;
}

static bool compute_lines(const Study *study, const Solver *solver, int64_t first, int lines, Placement place,
                          Tile *tile)
{
    Arena arena = {0};
    Sweep sweep;
    bool done = sweep_begin(&sweep, study, &arena, first, lines);
    while (done && !cancelled(solver) && sweep_next(&sweep)) {
        done = evaluate_points(study, solver, sweep.points, sweep.usable, lines);
        pack(&study->layout, sweep.points, lines,
             (Placement){place.length, place.first + sweep.index, place.stride, sweep.direction}, tile);
    }
    arena_free(&arena);
    return done;
}

Tile *tile_compute(const Study *study, const Tiling *tiling, int64_t number, const atomic_bool *cancel)
{
    const Solver solver = solver_for(study, cancel);
    const int64_t line = line_length(study), length = tile_length(tiling, number);
    const int64_t numbers = study->value_count + study->layout.result_count + 6 * study->system.size + 32;
    const int64_t batches = divide_up(length / line * numbers * (int64_t)sizeof(double), BATCH_BYTES);
    const int64_t batch = line * divide_up(length / line, batches);
    Tile *tile = tile_allocate(study, tiling, number);
    bool done = tile;
    for (int64_t first = 0; done && first < length; first += batch) {
        const int count = (int)(MIN(batch, length - first) / line);
        done =
            (study->carry ? compute_lines : compute_points)(study, &solver, tile_first(tiling, number) + first,
                                                            count, (Placement){length, first, line}, tile) &&
            !cancelled(&solver);
    }
    if (done)
        tile->checksum = tile_checksum(study, tiling, tile);
    else
        free(tile);
    return done ? tile : NULL;
}
