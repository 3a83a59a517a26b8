/* Opening a file and reading it, through netCDF. */
#include "store/map_file.h"
#include "base/basics.h"
#include "base/checksum.h"
#include "base/version.h"
#include "store/header_check.h"
#include <errno.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

Path for_netcdf(const char *path) { return path_with(*path == '/' ? "" : "./", path); }

bool check_map_name(const char *path, Error *error)
{
    return !strchr(path, '\\') ||
           REFUSE(error, "%s has a backslash, which netCDF would turn into a slash; use a name without one",
                  path);
}

bool netcdf_ok(int status, const char *doing, const char *path, Error *error)
{
    /* HDF5 hides the system's reason, but leaves it in errno. */
    const bool hidden =
        (status == NC_EHDFERR || status == EACCES) && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);
    return status == NC_NOERR ||
           FAIL(error, "cannot %s %s: %s", doing, path, hidden ? strerror(errno) : nc_strerror(status));
}

/* From the second format on it covers the format, since that changes what the text means. */
uint32_t seal_of(const char *study_text, int map_format)
{
    return checksum((uint32_t)(map_format - FIRST_MAP_FORMAT), study_text, strlen(study_text));
}

/* When xarray saves a map again, text that is not ASCII becomes a string in place of characters. */
static bool read_text(const MapFile *file, const char *name, Arena *arena, const char **text)
{
    nc_type type = NC_NAT;
    size_t length = 0;
    char *found = NULL;
    nc_inq_att(file->id, NC_GLOBAL, name, &type, &length);
    if (type == NC_CHAR) {
        found = TAKE(arena, char, length + 1);
        if (found && nc_get_att_text(file->id, NC_GLOBAL, name, found)) found = NULL;
    } else if (type == NC_STRING && length == 1) {
        char *string = NULL;
        if (!nc_get_att_string(file->id, NC_GLOBAL, name, &string) && string)
            found = arena_copy(arena, string, strlen(string));
        nc_free_string(1, &string);
    }
    *text = found ? found : "";
    return **text;
}

static double read_double(const MapFile *file, const char *name, double otherwise)
{
    size_t length = 0;
    double value = 0;
    return nc_inq_attlen(file->id, NC_GLOBAL, name, &length) || length != 1 ||
                   nc_get_att_double(file->id, NC_GLOBAL, name, &value)
               ? otherwise
               : value;
}

static bool has_length(const MapFile *file, const char *dimension, int64_t wanted)
{
    int id = 0;
    size_t length = 0;
    return !nc_inq_dimid(file->id, dimension, &id) && !nc_inq_dimlen(file->id, id, &length) &&
           (int64_t)length == wanted;
}

/* A tool such as ncks may have cut the file down, and left its attributes. */
static bool find_variables(MapFile *file)
{
    const Study *study = file->study;
    for (int i = 0; i < study->layout.grid.rank; i++)
        if (!has_length(file, study->layout.grid.axes[i].name, study->layout.grid.axes[i].count)) return false;
    for (int i = 0; i < study->layout.output_count; i++) {
        const Output *output = &study->layout.outputs[i];
        int rank = 0;
        size_t size = 0;
        nc_type type = NC_NAT;
        if (nc_inq_varid(file->id, output->variable.name, &file->variable[i]) ||
            nc_inq_var(file->id, file->variable[i], NULL, &type, &rank, NULL, NULL) ||
            nc_inq_type(file->id, type, NULL, &size) || size != storage_size(output->variable.storage) ||
            rank != output->rank + study->layout.grid.rank)
            return false;
    }
    return true;
}

static bool read_header(MapFile *file, Arena *arena, Error *error)
{
    Provenance *provenance = &file->provenance;
    const char *study = NULL;
    const char *text = NULL;
    const double format = read_double(file, "pendsweep_format", 0);
    const double work_format = read_double(file, "pendsweep_work_format", 1);
    file->from_later_release = format > MAP_FORMAT || work_format > WORK_FORMAT;
    if (format > MAP_FORMAT)
        return REFUSE(error, "%s has format %g, from a later release; use that release", file->path, format);
    if (work_format > WORK_FORMAT)
        return REFUSE(error, "%s has work format %g, from a later release; use that release", file->path,
                      work_format);
    if (!(format >= FIRST_MAP_FORMAT) || !read_text(file, "study", arena, &study))
        return REFUSE(error, "%s is not a pendsweep map", file->path);
    Error why;
    file->study = file->own_study =
        study_parse("its study", study, strlen(study),
                    (StudyOptions){.needs_measure = true, .map_format = (int)format}, &why);
    if (!file->study) return REFUSE(error, "%s is not a sound pendsweep map (%.500s)", file->path, why.message);
    read_text(file, "history", arena, &text);
    snprintf(provenance->history, sizeof provenance->history, "%s", text);
    read_text(file, "instruction_set", arena, &text);
    snprintf(provenance->isa, sizeof provenance->isa, "%s", text);
    provenance->numerics = (int)clamp(read_double(file, "pendsweep_numerics", 0), 0, INT32_MAX);
    provenance->seal = seal_of(study, file->study->map_format);
    file->is_work = nc_inq_varid(file->id, "work_checksum", &file->checksums) == NC_NOERR;
    const double shard = read_double(file, "pendsweep_shard", 0);
    const double shards = read_double(file, "pendsweep_shards", 1);
    if (!file->is_work && shards == 1) file->study = study_as_finished(file->study, 1);
    const double tile_points =
        read_double(file, "pendsweep_tile_points", (double)usual_tile_points(file->study));
    file->intact = tile_points >= 1 && tile_points <= MAX_POINTS && shard >= 0 && shard < shards &&
                   shards <= INT32_MAX && find_variables(file);
    if (file->intact)
        provenance->tiling = tiling_of(file->study, (int64_t)tile_points, (int)shard, (int)shards);
    if (file->is_work)
        file->intact &= read_double(file, "pendsweep_seal", -1) == provenance->seal &&
                        has_length(file, "work_tile", provenance->tiling.tiles);
    return true;
}

bool map_open(MapFile *file, const char *path, Error *error)
{
    *file = CLOSED_MAP_FILE;
    snprintf(file->path, sizeof file->path, "%s", path);
    struct stat about;
    if (stat(path, &about)) return REFUSE(error, "cannot open %s: %s", path, strerror(errno));
    if (S_ISREG(about.st_mode) && !is_safe_to_open(path))
        return REFUSE(error, "the header of %s is damaged", path);
    const int status =
        S_ISREG(about.st_mode) ? nc_open(for_netcdf(path).text, NC_NOWRITE, &file->id) : NC_ENOTNC;
    if (status) file->id = -1;
    if (status && !check_map_name(path, error)) return false;
    if (status > 0 && status != EINVAL && status != E2BIG &&
        status != ENOMEM) /* the system failed; a damaged header gives the others */
        return netcdf_ok(status, "open", path, error);
    if (status) return REFUSE(error, "%s is not a pendsweep map (%s)", path, nc_strerror(status));
    Arena arena = {0};
    const bool read = read_header(file, &arena, error);
    arena_free(&arena);
    if (!read) map_release(file);
    return read;
}

bool map_reopen_for_writing(MapFile *file, Error *error)
{
    if (!map_close(file, error)) return false;
    int id = -1;
    if (!netcdf_ok(nc_open(for_netcdf(file->path).text, NC_WRITE, &id), "open", file->path, error))
        return false;
    file->id = id;
    return netcdf_ok(nc_set_fill(id, NC_NOFILL, &(int){0}), "open", file->path, error);
}

bool map_close(MapFile *file, Error *error)
{
    const int status = file->id < 0 ? NC_NOERR : nc_close(file->id);
    file->id = -1;
    return !error || netcdf_ok(status, "write", file->path, error);
}

void map_release(MapFile *file)
{
    map_close(file, NULL);
    study_free(file->own_study);
    file->own_study = NULL;
}

bool map_read(const MapFile *file, int output, int64_t first, int64_t count, void *values, Error *error)
{
    const Study *study = file->study;
    const Output *variable = &study->layout.outputs[output];
    const size_t rows = output_rows(&study->layout, variable);
    const size_t size = storage_size(variable->variable.storage);
    size_t start[MAX_OWN_RANK + MAX_AXES] = {0};
    size_t lengths[MAX_OWN_RANK + MAX_AXES] = {0};
    for (int i = 0; i < variable->rank; i++)
        lengths[i] = (size_t)study->layout.dimensions[variable->dimension[i]].length;
    char *box = malloc(rows * size * (size_t)count);
    int status = box ? NC_NOERR : NC_ENOMEM;
    errno = 0;
    for (int64_t done = 0; !status && done < count;) {
        int64_t corner[MAX_AXES];
        int64_t extent[MAX_AXES];
        const size_t held = (size_t)grid_box(&study->layout.grid, first + done, count - done, corner, extent);
        for (int i = 0; i < study->layout.grid.rank; i++) {
            start[variable->rank + i] = (size_t)corner[i];
            lengths[variable->rank + i] = (size_t)extent[i];
        }
        status = nc_get_vara(file->id, file->variable[output], start, lengths, box);
        for (size_t row = 0; !status && row < rows; row++)
            memcpy((char *)values + (row * (size_t)count + (size_t)done) * size, box + row * held * size,
                   held * size);
        done += (int64_t)held;
    }
    free(box);
    return netcdf_ok(status, "read", file->path, error);
}

bool count_statuses(const MapFile *file, int64_t *counts, Error *error)
{
    enum { AT_ONCE = 1 << 16 };
    const Study *study = file->study;
    int8_t statuses[2 * AT_ONCE];
    for (int64_t first = 0; first < study->layout.grid.points; first += AT_ONCE) {
        const int64_t count = MIN(AT_ONCE, study->layout.grid.points - first);
        if (!map_read(file, study->layout.output_count - 1, first, count, statuses, error)) return false;
        tally_statuses(statuses, count * study->layout.directions, counts);
    }
    counts[STATUS_PENDING] = 0;
    return true;
}
