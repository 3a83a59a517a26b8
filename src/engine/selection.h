/* Some of a tile's pending points, and the ways to compute them.  Each way is false if memory ran out. */
#pragma once
#include "engine/packed.h"
#include "study/study.h"

typedef struct {
    const Study *study;
    Solver solver;
    Packed values;
    int64_t *numbers; /* in the flattened grid of the layout; with `carry`, the first of each line */
    int count;
    int batch; /* how many points are best computed together */
    uint64_t *limits_met;
} Selection;

/* Stores one that is not pending. */
static inline void store_selected(const Selection *selection, int which, Point *point)
{
    *selection->limits_met |= point->limits_met;
    packed_store(selection->values, &point, &(int64_t){selection->numbers[which] - selection->values.first}, 1,
                 0);
}

bool compute_parts(const Selection *selection);
bool compute_thresholds(const Selection *selection);

/* For one line, at these coordinates of the other axes: its point of the map; NULL if memory ran out. */
const Point *find_threshold(const Study *study, const double *coordinates, Arena *arena);
