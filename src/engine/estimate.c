/* Times sample points to estimate the cost of a whole grid. */
#include "engine/estimate.h"
#include "base/basics.h"
#include "engine/threads.h"
#include <stdlib.h>
#include <unistd.h>

static const double USUAL_SECONDS = 3, LONGEST_SECONDS = 20;
static const double TIMING_SPREAD =
    0.1; /* of one machine's speed, and for the disk's share, which is not sampled */
enum { FEWEST_TILES = 8 };

typedef struct {
    const Study *study;
    Tiling tiling;
    size_t (*compress)(Packed values);
    atomic_bool cancel, ended;
    bool out_of_memory;
    /* Over the tiles that were sampled: */
    double tiles, points, seconds, squared_seconds, bytes;
    CostEstimate *estimate;
} Sampler;

/* Steps of about 0.618 of the grid spread any first few evenly.  One that shares no factor with the number of
 * tiles meets each once. */
static int64_t golden_step(int64_t tiles)
{
    for (int64_t step = MAX(1, (int64_t)(0.6180339887 * (double)tiles));; step++) {
        int64_t divisor = tiles;
        for (int64_t rest = step; rest;) {
            const int64_t next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (divisor == 1) return step;
    }
}

static void sample_tile(Sampler *sampler, int64_t number)
{
    const Study *study = sampler->study;
    const double began = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    Tile *tile = tile_allocate(study, &sampler->tiling, number);
    sampler->out_of_memory =
        !tile || !tile_advance(study, &sampler->tiling, tile, LAST_ROUND, &sampler->cancel);
    if (!sampler->out_of_memory) {
        const Packed values = tile_values(study, &sampler->tiling, tile);
        sampler->estimate->lower_bound = !tile_is_whole(study, &sampler->tiling, tile);
        if (!sampler->estimate->lower_bound) sampler->bytes += (double)sampler->compress(values);
        const double seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID) - began;
        sampler->tiles++;
        sampler->points += (double)values.count;
        sampler->seconds += seconds;
        sampler->squared_seconds += square(seconds);
        sampler->estimate->slowest_tile = MAX(sampler->estimate->slowest_tile, seconds);
    }
    free(tile);
}

static void sample(void *context)
{
    Sampler *sampler = context;
    const int64_t tiles = sampler->tiling.tiles;
    const int64_t step = golden_step(tiles);
    const double began = wall_seconds();
    for (int64_t taken = 0; taken < tiles && !sampler->out_of_memory && !sampler->cancel; taken++) {
        /* Another tile is begun only if one as slow as any so far would end in time. */
        const double elapsed = wall_seconds() - began;
        if (elapsed >
            (taken < FEWEST_TILES ? LONGEST_SECONDS - 1.5 * sampler->estimate->slowest_tile : USUAL_SECONDS))
            break;
        sample_tile(sampler, (tiles / 2 + taken * step) % tiles);
    }
    sampler->ended = true;
}

static void keep_time(void *context)
{
    Sampler *sampler = context;
    const double deadline = wall_seconds() + LONGEST_SECONDS;
    while (!sampler->ended && wall_seconds() < deadline) usleep(10000);
    sampler->cancel = true;
}

/* Two standard errors of the mean tile, as a share of it; a sample of all tiles has none. */
static double sampling_spread(const Sampler *sampler)
{
    const double n = sampler->tiles;
    const double unsampled = 1 - n / (double)sampler->tiling.tiles;
    if (n < 2) return unsampled > 0 ? 1 : 0;
    const double mean = sampler->seconds / n;
    const double variance = MAX(0, sampler->squared_seconds - n * square(mean)) / (n - 1);
    return 2 * sqrt(variance / n * unsampled) / mean;
}

bool estimate_cost(const Study *study, size_t (*compress)(Packed values), CostEstimate *estimate, Error *error)
{
    *estimate = (CostEstimate){0};
    Sampler sampler = {.study = study,
                       .tiling = tiling_of(study, usual_tile_points(study), 0, 1),
                       .compress = compress,
                       .estimate = estimate};
    if (!run_threads(1, sample, keep_time, &sampler, error)) return false;
    if (sampler.out_of_memory) return OUT_OF_MEMORY(error);
    const double scale = (double)study->layout.grid.points / sampler.points;
    estimate->points = (int64_t)sampler.points;
    estimate->seconds = scale * sampler.seconds;
    estimate->uncertainty = estimate->seconds * hypot(sampling_spread(&sampler), TIMING_SPREAD);
    estimate->map_bytes = scale * sampler.bytes;
    return true;
}
