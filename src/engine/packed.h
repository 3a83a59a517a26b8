/* The results of a run of points, packed as in the map: one variable after another, each as
 * [value][direction][point].  A row is one value and direction of one variable, at all the points. */
#pragma once
#include "study/layout.h"
#include "system/point.h"

typedef struct {
    const Layout *layout;
    int64_t first, count; /* the points, numbered as in the flattened grid */
    unsigned char *bytes;
} Packed;

/* The bytes that `count` points take.  Each variable is padded to a multiple of 8. */
size_t packed_size(const Layout *layout, int64_t count);
static inline double bytes_per_point(const Layout *layout) { return (double)packed_size(layout, 8) / 8; }

/* The first row of a variable; its other rows follow without gaps. */
unsigned char *packed_variable(Packed packed, int output);

/* One status for each direction and point. */
static inline int8_t *packed_statuses(Packed packed)
{
    return (int8_t *)packed_variable(packed, packed.layout->output_count - 1);
}
static inline int64_t packed_status_count(Packed packed) { return packed.layout->directions * packed.count; }

/* Stores each point's results and status at its place in the run, with the fill value for NaN. */
void packed_store(Packed packed, Point *const *points, const int64_t *places, int count, int direction);
/* Makes a point pending: all its bytes are 0, in both directions. */
void packed_clear_point(Packed packed, int64_t place);
/* Zeroes the last word of each variable, so that its padding is zero once the values are in. */
void packed_clear_padding(Packed packed);
/* Gives every point fill values and the status `pending`. */
void packed_fill(Packed packed);
/* Copies the points from `first` up to `end`, which both runs must hold. */
void packed_copy(Packed to, Packed from, int64_t first, int64_t end);

/* Where one point lies in two runs. */
typedef struct {
    int64_t to, from;
} PointMove;

/* Copies single points, which are numbered as in each run's own grid. */
void packed_gather(Packed to, Packed from, const PointMove *moves, int64_t count);
/* The reverse of packed_store() for one point, in a map without `carry`. */
void packed_load(Packed packed, int64_t place, Point *point);

/* Adds up statuses; a number that is no status counts as pending. */
void tally_statuses(const int8_t *statuses, int64_t count, int64_t *counts);

static inline int64_t points_done(const int64_t *counts)
{
    int64_t done = 0;
    for (int status = STATUS_OK; status < STATUS_COUNT; status++) done += counts[status];
    return done;
}
