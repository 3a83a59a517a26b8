#pragma once
#include "engine/tile.h"

typedef struct {
    int64_t points;   /* in the sample */
    double seconds;   /* of one core, for the whole study */
    bool lower_bound; /* not even one tile ended in time */
} CostEstimate;

/* Computes tiles from all over the grid for a few seconds.  `also` may add work of its own on each. */
bool estimate_cost(const Study *study, void (*also)(const Study *study, const Tiling *tiling, const Tile *tile),
                   CostEstimate *estimate, Error *error);
