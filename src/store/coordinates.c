/* The values of a file's axes, of their columns, and of its variables' own dimensions. */
#include "base/basics.h"
#include "store/map_file.h"
#include <netcdf.h>

enum { COORDINATES_AT_ONCE = 4096 };

int axes_in_file(const Study *study, const Axis **axes)
{
    int count = 0;
    for (; count < study->layout.grid.rank; count++) axes[count] = &study->layout.grid.axes[count];
    if (study->reduction && last_axis(study)->is_stored) axes[count++] = last_axis(study);
    return count;
}

/* Writes an axis's values, or with `only_compare` gives NC_ERANGE if the file holds others. */
static int transfer_axis(int file, const Axis *axis, bool only_compare)
{
    double values[COORDINATES_AT_ONCE];
    double stored[COORDINATES_AT_ONCE];
    int id = 0;
    int status = nc_inq_varid(file, axis->name, &id);
    for (size_t first = 0; !status && first < (size_t)axis->count; first += COORDINATES_AT_ONCE) {
        const size_t count = MIN(COORDINATES_AT_ONCE, (size_t)axis->count - first);
        for (size_t i = 0; i < count; i++) values[i] = axis_value(axis, (int64_t)(first + i));
        status = only_compare ? nc_get_vara_double(file, id, &first, &count, stored)
                              : nc_put_vara_double(file, id, &first, &count, values);
        for (size_t i = 0; only_compare && !status && i < count; i++)
            if (stored[i] != values[i]) status = NC_ERANGE;
    }
    return status;
}

static int transfer_coordinates(int file, const Study *study, bool only_compare)
{
    int status = NC_NOERR;
    const Axis *axes[MAX_FILE_AXES];
    for (int i = 0, count = axes_in_file(study, axes); !status && i < count; i++) {
        status = transfer_axis(file, axes[i], only_compare);
        for (int column = 0; !status && column < axes[i]->column_count; column++)
            status = transfer_axis(file, &axes[i]->columns[column], only_compare);
    }
    for (int i = 0; !status && i < study->layout.dimension_count; i++) {
        const Dimension *dimension = &study->layout.dimensions[i];
        const int first = same_text(dimension->name, "body") || same_text(dimension->name, "mode") ||
                          same_text(dimension->name, "coordinate");
        const Axis numbers = counting_axis(dimension->name, first, dimension->length);
        status = transfer_axis(file, &numbers, only_compare);
    }
    return status;
}

bool map_write_coordinates(MapFile *file, Error *error)
{
    return netcdf_ok(transfer_coordinates(file->id, file->study, false), "write", file->path, error);
}

bool map_has_coordinates_of(const MapFile *file, const Study *study)
{
    return transfer_coordinates(file->id, study, true) == NC_NOERR;
}

static bool load_column(int file, const char *path, Axis *column, Arena *arena, Error *error)
{
    double *values = TAKE(arena, double, column->count);
    if (!values) return OUT_OF_MEMORY(error);
    column->values = values;
    int id = 0;
    int rank = 0;
    const bool is_sound =
        !nc_inq_varid(file, column->name, &id) && !nc_inq_varndims(file, id, &rank) && rank == 1 &&
        !nc_get_vara_double(file, id, &(size_t){0}, &(size_t){(size_t)column->count}, values) &&
        checksum_of_column(column) == column->checksum;
    return is_sound ||
           REFUSE(error,
                  "the values of %s in %s are not those that the study describes: either the file is damaged, "
                  "or the `count` or `stored` of its cases has been changed, which only a new CSV file can do",
                  column->name, path);
}

bool map_load_cases(const char *path, Study *study, Error *error)
{
    Axis *columns[MAX_COLUMNS];
    const int count = study_stored_columns(study, columns);
    int file = -1;
    if (!count) return true;
    if (!netcdf_ok(nc_open(for_netcdf(path).text, NC_NOWRITE, &file), "open", path, error)) return false;
    bool loaded = true;
    for (int i = 0; loaded && i < count; i++)
        loaded = columns[i]->values || load_column(file, path, columns[i], &study->arena, error);
    nc_close(file);
    return loaded;
}
