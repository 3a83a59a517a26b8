/* The variables of a study's map, and where their values lie in memory. */
#pragma once
#include "study/grid.h"
#include "system/descriptor.h"
#include <stddef.h>
#include <stdint.h>

#define FILL_DOUBLE 9.969209968386869e36
enum { FILL_INT = -2147483647, FILL_BYTE = -127 };
enum { MAX_OUTPUTS = 320, MAX_DIMENSIONS = 16, MAX_OWN_RANK = 3 };
#define MAX_RESULTS 0x1p24 /* of one point, which must fit in memory several times over */

typedef struct {
    const char *name;
    int length;
} Dimension;

typedef struct {
    Variable variable;
    int rank, dimension[MAX_OWN_RANK]; /* those before the axes; with `carry` the last is the direction */
    int slot, length;                  /* in Point.results */
} Output;

typedef struct {
    Grid grid; /* whose points hold the variables */
    Dimension dimensions[MAX_DIMENSIONS];
    Output outputs[MAX_OUTPUTS]; /* those that are stored; the last is `status` */
    int dimension_count, output_count;
    int result_count;                       /* of one point, in one direction */
    int directions;                         /* 2 with `carry`, else 1 */
    bool leaves_some_out, single_precision; /* as the study's `output` asks */
} Layout;

/* Drops the variables that are not chosen, but never `status`, and with them the dimensions that they alone
 * had. */
void layout_keep_only(Layout *layout, const bool *chosen);

static inline size_t storage_size(Storage storage)
{
    return storage == STORED_DOUBLE ? 8 : storage == STORED_BYTE ? 1 : 4;
}
static inline const Output *status_output(const Layout *layout)
{
    return &layout->outputs[layout->output_count - 1];
}
static inline size_t output_rows(const Layout *layout, const Output *output)
{
    return (size_t)output->length * (size_t)layout->directions;
}
