/* The variables of a study's map, and where their values lie in memory. */
#pragma once
#include "models/descriptor.h"
#include <stddef.h>
#include <stdint.h>

#define FILL_DOUBLE 9.969209968386869e36
enum { FILL_INT = -2147483647, FILL_BYTE = -127 };
enum { MAX_OUTPUTS = 64, MAX_DIMENSIONS = 16, MAX_OWN_RANK = 3 };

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
    Dimension dimensions[MAX_DIMENSIONS];
    Output outputs[MAX_OUTPUTS]; /* the last is `status` */
    int dimension_count, output_count;
    int result_count; /* of one point, in one direction */
    int directions;   /* 2 with `carry`, else 1 */
} Layout;

static inline size_t storage_size(Storage storage)
{
    return storage == STORED_DOUBLE ? 8 : storage == STORED_INT ? 4 : 1;
}
static inline const Output *status_output(const Layout *layout)
{
    return &layout->outputs[layout->output_count - 1];
}
static inline size_t output_rows(const Layout *layout, const Output *output)
{
    return (size_t)output->length * (size_t)layout->directions;
}

/* A run of points is held as in the map: one variable after another, each as [value][direction][point].
 * This is where a variable starts; that of variable `output_count` is the size of the whole. */
static inline size_t packed_offset(const Layout *layout, int variable, int64_t points)
{
    size_t offset = 0;
    for (const Output *output = layout->outputs; output < layout->outputs + variable; output++)
        offset +=
            (output_rows(layout, output) * storage_size(output->variable.storage) * (size_t)points + 7) / 8 * 8;
    return offset;
}

static inline size_t packed_size(const Layout *layout, int64_t points)
{
    return packed_offset(layout, layout->output_count, points);
}
static inline double bytes_per_point(const Layout *layout) { return (double)packed_size(layout, 8) / 8; }
