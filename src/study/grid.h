/* Axes, and the numbering of their points: the last axis runs fastest. */
#pragma once
#include "numerics/halton.h"
#include <stdbool.h>
#include <stdint.h>

enum { MAX_AXES = 8, MAX_AXIS_VALUES = MAX_HALTON_POINTS, MAX_COLUMNS = 256 /* over all lists of cases */ };
#define MAX_POINTS 1e12

typedef enum {
    SPACING_LINEAR,
    SPACING_LOG,
    SPACING_STEP,
    SPACING_LIST,
    SPACING_UNIFORM,
    SPACING_NORMAL
} Spacing;

/* A list of cases is an axis that counts from 0, and has a column for each of its names.  A column is described
 * as an axis is, but its values are in no order. */
typedef struct Axis {
    const char *name, *units, *long_name;
    bool in_degrees;
    Spacing spacing;
    int64_t count;
    double from, to; /* the first and last values */
    double step, given_to;
    const double *values; /* of a list */
    bool rounds;          /* values within rounding of a short decimal are that decimal; see axis_round() */
    int decimal_places;   /* that a linear axis then keeps */
    int dimension;        /* its place in the grid, or that of its list of cases */

    /* Of a list of cases: */
    struct Axis *columns;
    int column_count;
    int64_t seed;
    bool is_stored; /* too long for the study's text, so its columns travel beside that */

    /* Of a column: */
    uint32_t checksum; /* of its list.  One that is stored has only this until its values are loaded. */
    double law[2];     /* of a draw: the ends, or the mean and the standard deviation */
    Halton sample;
} Axis;

typedef struct {
    Axis axes[MAX_AXES];
    int rank;
    int64_t points;
} Grid;

Axis counting_axis(const char *name, int first, int64_t count);
/* Has a range hold 0.3, and not 0.30000000000000004. */
void axis_round(Axis *axis);
/* The decimal of up to 12 digits that lies within the relative error `within` of the value; else the value. */
double short_decimal(double value, double within);

/* In the axis's own units. */
double axis_value(const Axis *axis, int64_t index);
uint32_t checksum_of_column(const Axis *column);
int64_t axis_nearest(const Axis *axis, double value);
void grid_indices(const Grid *grid, int64_t point, int64_t *indices);
void grid_coordinates(const Grid *grid, int64_t point, double *coordinates);

/* A place in the grid.  Moving it to the next point is far cheaper than grid_coordinates(). */
typedef struct {
    int64_t point, indices[MAX_AXES];
    double coordinates[MAX_AXES];
} GridWalk;

#define NEW_GRID_WALK ((GridWalk){.point = -2})
void grid_walk_to(const Grid *grid, GridWalk *walk, int64_t point);

/* The largest box that starts at `first` and holds only the next points, at most `count`.  Returns how many. */
int64_t grid_box(const Grid *grid, int64_t first, int64_t count, int64_t *corner, int64_t *extent);
