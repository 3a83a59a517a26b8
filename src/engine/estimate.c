#include "engine/estimate.h"
#include "base/basics.h"
#include "engine/crew.h"
#include <stdlib.h>

static const double USUAL_SECONDS = 3, LONGEST_SECONDS = 20;
enum { FEWEST_TILES = 8 };

typedef struct {
    const Study *study;
    Tiling tiling;
    void (*also)(const Study *, const Tiling *, const Tile *);
    CostEstimate *estimate;
} Sampler;

static void sample(Crew *crew, void *context)
{
    Sampler *sampler = context;
    CostEstimate *estimate = sampler->estimate;
    const Tiling *tiling = &sampler->tiling;
    const double began = wall_seconds(), cpu_began = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    double spent = 0;
    for (int64_t taken = 0;
         taken < tiling->tiles && (taken < FEWEST_TILES || wall_seconds() - began < USUAL_SECONDS); taken++) {
        const double golden =
            fmod(0.5 + (double)taken * 0.6180339887498949, 1); /* any first few are evenly spread */
        crew_give(crew, tiling->tiles <= FEWEST_TILES ? taken : (int64_t)(golden * (double)tiling->tiles));
        Tile *tile = NULL;
        while (!tile && wall_seconds() - began < LONGEST_SECONDS && !crew_ran_out_of_memory(crew))
            tile = crew_take(crew, 0.5);
        if (!tile) break;
        sampler->also(sampler->study, tiling, tile);
        estimate->points += tile_length(tiling, tile->number);
        spent = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_began;
        free(tile);
    }
    estimate->lower_bound = !estimate->points;
    if (estimate->lower_bound)
        estimate->points = tiling->tile_points, spent = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_began;
    estimate->seconds = spent * (double)tiling->points / (double)estimate->points;
}

bool estimate_cost(const Study *study, void (*also)(const Study *, const Tiling *, const Tile *),
                   CostEstimate *estimate, Error *error)
{
    *estimate = (CostEstimate){0};
    Sampler sampler = {study, tiling_of(study, usual_tile_points(study), 0, 1), also, estimate};
    return crew_run(study, &sampler.tiling, 1, sample, &sampler, error);
}
