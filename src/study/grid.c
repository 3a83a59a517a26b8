/* The values of axes, and the coordinates of numbered points. */
#include "study/grid.h"
#include "base/basics.h"
#include "base/checksum.h"
#include "base/text.h"

static const double ROUNDING = 2e-15; /* of a value's formula, relative to the larger end */

static int places_for(double size)
{
    enum { DIGITS = 12 };
    return size > 1e-290 ? DIGITS - 1 - (int)floor(log10(size)) : 0;
}

static double snap_to_decimal(double value, int places, double within)
{
    /* These are exact, so a whole number over one of them rounds as the typed decimal does. */
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const double decimal = places >= 0 && places < COUNT_OF(powers)
                               ? rint(value * powers[places]) / powers[places]
                               : read_number(phrase("%.0fe%d", value * pow(10, places), -places).text, NULL);
    return fabs(decimal - value) <= within ? decimal + 0.0 : value; /* the sum turns -0 into 0 */
}

double short_decimal(double value, double within)
{
    return snap_to_decimal(value, places_for(fabs(value)), within * fabs(value));
}

static double larger_end(const Axis *axis) { return MAX(fabs(axis->from), fabs(axis->to)); }

void axis_round(Axis *axis)
{
    axis->rounds = true;
    axis->decimal_places = places_for(larger_end(axis));
}

static double log_value(const Axis *axis, double i, double last)
{
    const double from = log10(fabs(axis->from));
    const double to = log10(fabs(axis->to));
    const double value = copysign(pow(10, from + (to - from) * i / last), axis->from);
    return axis->rounds ? short_decimal(value, ROUNDING * (1 + MAX(fabs(from), fabs(to)))) : value;
}

double axis_value(const Axis *axis, int64_t index)
{
    if (axis->spacing == SPACING_LIST) return axis->values[index];
    if (axis->spacing == SPACING_UNIFORM)
        return axis->law[0] + (axis->law[1] - axis->law[0]) * halton_at(&axis->sample, (uint32_t)index);
    if (axis->spacing == SPACING_NORMAL)
        return axis->law[0] + axis->law[1] * normal_quantile(halton_at(&axis->sample, (uint32_t)index));
    const bool stops_short = axis->spacing == SPACING_STEP && axis->to != axis->given_to;
    if (index == 0) return axis->from;
    if (index == axis->count - 1 && !stops_short) return axis->to;
    const double i = (double)index;
    const double last = (double)(axis->count - 1);
    if (axis->spacing == SPACING_LOG) return log_value(axis, i, last);
    const double value = axis->spacing == SPACING_STEP ? axis->from + i * axis->step
                                                       : axis->from + (axis->to - axis->from) * i / last;
    return axis->rounds ? snap_to_decimal(value, axis->decimal_places, ROUNDING * larger_end(axis)) : value;
}

uint32_t checksum_of_column(const Axis *column)
{
    return checksum(0, column->values, sizeof(double) * (size_t)column->count);
}

Axis counting_axis(const char *name, int first, int64_t count)
{
    const double last = (double)(first + count - 1);
    return (Axis){.name = name,
                  .units = "1",
                  .spacing = SPACING_STEP,
                  .count = count,
                  .from = first,
                  .to = last,
                  .step = 1,
                  .given_to = last};
}

int64_t axis_nearest(const Axis *axis, double value)
{
    int64_t low = 0;
    int64_t high = axis->count - 1;
    const bool rising = axis_value(axis, high) > axis_value(axis, low);
    while (high - low > 1) {
        const int64_t middle = (low + high) / 2;
        if ((axis_value(axis, middle) < value) == rising)
            low = middle;
        else
            high = middle;
    }
    return fabs(axis_value(axis, low) - value) <= fabs(axis_value(axis, high) - value) ? low : high;
}

void grid_indices(const Grid *grid, int64_t point, int64_t *indices)
{
    for (int i = grid->rank - 1; i >= 0; i--) {
        indices[i] = point % grid->axes[i].count;
        point /= grid->axes[i].count;
    }
}

void grid_coordinates(const Grid *grid, int64_t point, double *coordinates)
{
    int64_t indices[MAX_AXES] = {0};
    grid_indices(grid, point, indices);
    for (int i = 0; i < grid->rank; i++) coordinates[i] = axis_value(&grid->axes[i], indices[i]);
}

void grid_walk_to(const Grid *grid, GridWalk *walk, int64_t point)
{
    const int last = grid->rank - 1;
    if (last >= 0 && point == walk->point + 1 && walk->indices[last] + 1 < grid->axes[last].count) {
        walk->coordinates[last] = axis_value(&grid->axes[last], ++walk->indices[last]);
    } else {
        grid_indices(grid, point, walk->indices);
        for (int i = 0; i <= last; i++) walk->coordinates[i] = axis_value(&grid->axes[i], walk->indices[i]);
    }
    walk->point = point;
}

int64_t grid_box(const Grid *grid, int64_t first, int64_t count, int64_t *corner, int64_t *extent)
{
    grid_indices(grid, first, corner);
    int64_t held = 1;
    bool whole = true; /* whether the box spans all the later axes */
    for (int i = grid->rank - 1; i >= 0; i--) {
        extent[i] = whole ? MIN(grid->axes[i].count - corner[i], count / held) : 1;
        whole &= extent[i] == grid->axes[i].count;
        held *= extent[i];
    }
    return held;
}
