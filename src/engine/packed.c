/* Converts results to the types and order in which they are stored. */
#include "engine/packed.h"
#include "base/basics.h"

static size_t offset_of(const Layout *layout, int output, int64_t count)
{
    size_t offset = 0;
    for (const Output *before = layout->outputs; before < layout->outputs + output; before++) {
        const size_t size =
            output_rows(layout, before) * storage_size(before->variable.storage) * (size_t)count;
        offset += padded_to_words(size);
    }
    return offset;
}

size_t packed_size(const Layout *layout, int64_t count)
{
    return offset_of(layout, layout->output_count, count);
}

unsigned char *packed_variable(Packed packed, int output)
{
    return packed.bytes + offset_of(packed.layout, output, packed.count);
}

static inline void store_value(Storage storage, void *row, int64_t place, double value)
{
    const bool exists = isfinite(value);
    switch (storage) {
    case STORED_DOUBLE: ((double *)row)[place] = exists ? value : FILL_DOUBLE; break;
    case STORED_FLOAT: ((float *)row)[place] = (float)(exists ? value : FILL_DOUBLE); break;
    case STORED_INT: ((int32_t *)row)[place] = exists ? (int32_t)value : FILL_INT; break;
    case STORED_BYTE: ((int8_t *)row)[place] = (int8_t)(exists ? value : FILL_BYTE); break;
    }
}

/* Single precision ends just above the fill value. */
static void refuse_overflow(const Layout *layout, Point *point)
{
    for (const Output *output = layout->outputs; output < layout->outputs + layout->output_count; output++)
        for (int i = 0; output->variable.storage == STORED_FLOAT && i < output->length; i++) {
            double *value = &point->results[output->slot + i];
            if (!(fabs(*value) >= FILL_DOUBLE)) continue;
            *value = NAN;
            point_flag(point, STATUS_UNRESOLVED);
        }
}

void packed_store(Packed packed, Point *const *points, const int64_t *places, int count, int direction)
{
    enum { POINTS_IN_CACHE = 32 }; /* each row visits these points again */
    const Layout *layout = packed.layout;
    unsigned char *variables[MAX_OUTPUTS];
    for (int i = 0; i < layout->output_count; i++) variables[i] = packed_variable(packed, i);
    for (int first = 0; first < count; first += POINTS_IN_CACHE) {
        const int end = MIN(count, first + POINTS_IN_CACHE);
        const double *results[POINTS_IN_CACHE];
        for (int i = first; i < end; i++) {
            if (layout->single_precision) refuse_overflow(layout, points[i]);
            points[i]->results[status_output(layout)->slot] = points[i]->status;
            results[i - first] = points[i]->results;
        }
        for (int which = 0; which < layout->output_count; which++) {
            const Output *output = &layout->outputs[which];
            const Storage storage = output->variable.storage;
            const size_t row_bytes = storage_size(storage) * (size_t)packed.count;
            for (int value = 0; value < output->length; value++) {
                void *row = variables[which] + (size_t)(value * layout->directions + direction) * row_bytes;
                const int slot = output->slot + value;
                if (storage == STORED_DOUBLE) /* most are, and this loop then needs no choice */
#pragma GCC unroll 4
                    for (int i = first; i < end; i++)
                        store_value(STORED_DOUBLE, row, places[i], results[i - first][slot]);
                else
                    for (int i = first; i < end; i++)
                        store_value(storage, row, places[i], results[i - first][slot]);
            }
        }
    }
}

void packed_clear_point(Packed packed, int64_t place)
{
    const Layout *layout = packed.layout;
    unsigned char *variable = packed.bytes;
    for (const Output *output = layout->outputs; output < layout->outputs + layout->output_count; output++) {
        const size_t size = storage_size(output->variable.storage);
        const size_t row_bytes = size * (size_t)packed.count;
        const size_t rows = output_rows(layout, output);
        for (size_t row = 0; row < rows; row++)
            memset(variable + row * row_bytes + (size_t)place * size, 0, size);
        variable += padded_to_words(rows * row_bytes);
    }
}

void packed_clear_padding(Packed packed)
{
    for (int next = 1; next <= packed.layout->output_count; next++)
        memset(packed_variable(packed, next) - sizeof(uint64_t), 0, sizeof(uint64_t));
}

void packed_fill(Packed packed)
{
    const Layout *layout = packed.layout;
    for (int which = 0; which < layout->output_count - 1; which++) {
        const Output *output = &layout->outputs[which];
        unsigned char *values = packed_variable(packed, which);
        const int64_t count = (int64_t)output_rows(layout, output) * packed.count;
        for (int64_t i = 0; i < count; i++) store_value(output->variable.storage, values, i, NAN);
    }
    memset(packed_statuses(packed), STATUS_PENDING, (size_t)packed_status_count(packed));
}

void packed_copy(Packed to, Packed from, int64_t first, int64_t end)
{
    const Layout *layout = to.layout;
    for (int which = 0; which < layout->output_count; which++) {
        const Output *output = &layout->outputs[which];
        const size_t size = storage_size(output->variable.storage);
        unsigned char *target = packed_variable(to, which) + (size_t)(first - to.first) * size;
        const unsigned char *source = packed_variable(from, which) + (size_t)(first - from.first) * size;
        for (size_t row = 0; row < output_rows(layout, output); row++)
            memcpy(target + row * (size_t)to.count * size, source + row * (size_t)from.count * size,
                   (size_t)(end - first) * size);
    }
}

void packed_gather(Packed to, Packed from, const PointMove *moves, int64_t count)
{
    const Layout *layout = to.layout;
    for (int which = 0; which < layout->output_count; which++) {
        const Output *output = &layout->outputs[which];
        const int64_t size = (int64_t)storage_size(output->variable.storage);
        unsigned char *target = packed_variable(to, which);
        const unsigned char *source = packed_variable(from, which);
        for (size_t row = 0; row < output_rows(layout, output);
             row++, target += to.count * size, source += from.count * size)
            for (const PointMove *move = moves; move < moves + count; move++)
                if (size == sizeof(double)) /* most are, and a known size needs no call */
                    memcpy(target + (move->to - to.first) * size, source + (move->from - from.first) * size,
                           sizeof(double));
                else
                    memcpy(target + (move->to - to.first) * size, source + (move->from - from.first) * size,
                           (size_t)size);
    }
}

static double load_value(Storage storage, const void *row, int64_t place)
{
    switch (storage) {
    case STORED_DOUBLE: return ((const double *)row)[place] == FILL_DOUBLE ? NAN : ((const double *)row)[place];
    case STORED_FLOAT:
        return ((const float *)row)[place] == (float)FILL_DOUBLE ? NAN : ((const float *)row)[place];
    case STORED_INT:
        return ((const int32_t *)row)[place] == FILL_INT ? NAN : (double)((const int32_t *)row)[place];
    default: return ((const int8_t *)row)[place] == FILL_BYTE ? NAN : (double)((const int8_t *)row)[place];
    }
}

void packed_load(Packed packed, int64_t place, Point *point)
{
    const Layout *layout = packed.layout;
    const unsigned char *variable = packed.bytes;
    for (const Output *output = layout->outputs; output < layout->outputs + layout->output_count; output++) {
        const Storage storage = output->variable.storage;
        for (int i = 0; i < output->length; i++)
            point->results[output->slot + i] = load_value(storage, variable, i * packed.count + place);
        variable += padded_to_words((size_t)output->length * storage_size(storage) * (size_t)packed.count);
    }
    point->status = (Status)point->results[status_output(layout)->slot];
}

void tally_statuses(const int8_t *statuses, int64_t count, int64_t *counts)
{
    int64_t ok = 0; /* nearly all are, and a local sum is faster than the table */
    for (int64_t i = 0; i < count; i++) {
        if (statuses[i] == STATUS_OK)
            ok++;
        else
            counts[statuses[i] > 0 && statuses[i] < STATUS_COUNT ? statuses[i] : STATUS_PENDING]++;
    }
    counts[STATUS_OK] += ok;
}
