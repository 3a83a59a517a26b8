/* The header of a new file. */
#include "base/basics.h"
#include "base/version.h"
#include "store/chunking.h"
#include "store/map_file.h"
#include <netcdf.h>
#include <stdio.h>

static void keep(Definition *definition, int status)
{
    if (!definition->status) definition->status = status;
}

void define_text(Definition *definition, int variable, const char *name, const char *text)
{
    if (text) keep(definition, nc_put_att_text(definition->id, variable, name, strlen(text), text));
}

static void define_int(Definition *definition, const char *name, int value)
{
    keep(definition, nc_put_att_int(definition->id, NC_GLOBAL, name, NC_INT, 1, &value));
}

static void define_double(Definition *definition, const char *name, double value)
{
    keep(definition, nc_put_att_double(definition->id, NC_GLOBAL, name, NC_DOUBLE, 1, &value));
}

int define_dimension(Definition *definition, const char *name, int64_t length)
{
    int id = 0;
    keep(definition, nc_def_dim(definition->id, name, (size_t)length, &id));
    return id;
}

static nc_type type_of(Storage storage)
{
    static const nc_type types[] = {
        [STORED_DOUBLE] = NC_DOUBLE, [STORED_FLOAT] = NC_FLOAT, [STORED_INT] = NC_INT, [STORED_BYTE] = NC_BYTE};
    return types[storage];
}

int define_variable(Definition *definition, const Variable *variable, int rank, const int *dimensions)
{
    int id = 0;
    keep(definition,
         nc_def_var(definition->id, variable->name, type_of(variable->storage), rank, dimensions, &id));
    define_text(definition, id, "long_name", variable->long_name);
    define_text(definition, id, "units", variable->units);
    if (!variable->words) return id;
    signed char values[32] = {0};
    size_t count = 0;
    Phrase meanings = {{0}};
    for (; variable->words[count]; count++) {
        values[count] = (signed char)count;
        meanings = phrase("%s%s%s", meanings.text, count ? " " : "", variable->words[count]);
    }
    keep(definition, nc_put_att_schar(definition->id, id, "flag_values", NC_BYTE, count, values));
    define_text(definition, id, "flag_meanings", meanings.text);
    return id;
}

void define_origin(Definition *definition, const Study *study, const char *history)
{
    define_text(definition, NC_GLOBAL, "Conventions", "CF-1.8");
    define_text(definition, NC_GLOBAL, "title", study->title);
    define_text(definition, NC_GLOBAL, "source",
                phrase("pendsweep %s (commit %s)", pendsweep_release, pendsweep_commit).text);
    define_text(definition, NC_GLOBAL, "history", history);
    define_text(definition, NC_GLOBAL, "study", study->text);
    define_text(definition, NC_GLOBAL, "model", study->system.model->name);
    define_text(definition, NC_GLOBAL, "method", method_in_use(study));
    const double step = study->constants[study->solver_slot[SOLVER_STEP]];
    const double tolerance = study->constants[study->solver_slot[SOLVER_TOLERANCE]];
    if (isnan(step))
        define_text(definition, NC_GLOBAL, "step", "chosen for each point");
    else
        define_double(definition, "step", step);
    if (!isnan(tolerance)) define_double(definition, "tolerance", tolerance);
    if (uses_local_control(study)) define_text(definition, NC_GLOBAL, "control", "local");
    define_int(definition, "pendsweep_format", study->map_format);
}

void history_add(char *history, size_t size, const char *what)
{
    char date[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){time(NULL)}, &parts)) strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts);
    const size_t used = strlen(history);
    snprintf(history + used, size - used, "%s%s: %s", used ? "\n" : "", date, what);
}

static void define_provenance(Definition *definition, const MapFile *file)
{
    const Provenance *provenance = &file->provenance;
    define_text(definition, NC_GLOBAL, "instruction_set", provenance->isa);
    define_int(definition, "pendsweep_numerics", provenance->numerics);
    if (!file->is_work && provenance->tiling.shards == 1) return;
    define_double(definition, "pendsweep_tile_points", (double)provenance->tiling.tile_points);
    define_int(definition, "pendsweep_shard", provenance->tiling.shard);
    define_int(definition, "pendsweep_shards", provenance->tiling.shards);
    if (!file->is_work) return;
    define_double(definition, "pendsweep_seal", provenance->seal);
    define_int(definition, "pendsweep_work_format", WORK_FORMAT);
}

static void define_chunks(Definition *definition, const MapFile *file, const Output *output, int id)
{
    const Chunking chunking = chunking_of(file->study, file->provenance.tiling.tile_points);
    size_t shape[MAX_RANK];
    chunk_shape(&chunking, (int)(output - file->study->layout.outputs), shape);
    keep(definition, nc_def_var_chunking(definition->id, id, NC_CHUNKED, shape));
    keep(definition, nc_def_var_deflate(definition->id, id, 1, 1, 1));
}

static int define_output(Definition *definition, const MapFile *file, const Output *output, const int *own,
                         const int *axes)
{
    const Study *study = file->study;
    const int rank = output->rank + study->layout.grid.rank;
    const bool points_first = file->is_work && is_long_list(output);
    int dimensions[MAX_OWN_RANK + MAX_AXES] = {0};
    for (int i = 0; i < output->rank; i++)
        dimensions[(points_first ? study->layout.grid.rank : 0) + i] = own[output->dimension[i]];
    for (int i = 0; i < study->layout.grid.rank; i++)
        dimensions[(points_first ? 0 : output->rank) + i] = axes[i];
    const int id = define_variable(definition, &output->variable, rank, dimensions);
    const Storage storage = output->variable.storage;
    const double fill = storage == STORED_INT ? FILL_INT : storage == STORED_BYTE ? FILL_BYTE : FILL_DOUBLE;
    if (output != status_output(&study->layout)) /* with a fill value, xarray would make the status a float */
        keep(definition, nc_put_att_double(definition->id, id, "_FillValue", type_of(storage), 1, &fill));
    if (!file->is_work && rank) define_chunks(definition, file, output, id);
    return id;
}

static int define_coordinate(Definition *definition, const Variable *variable, int64_t length)
{
    const int dimension = define_dimension(definition, variable->name, length);
    define_variable(definition, variable, 1, &dimension);
    return dimension;
}

/* Adds the names of its columns to a list. */
static int define_axis(Definition *definition, const Axis *axis, Text *columns)
{
    const Storage storage = axis->column_count ? STORED_INT : STORED_DOUBLE;
    const int dimension = define_coordinate(
        definition, &(Variable){axis->name, axis->units, axis->long_name, .storage = storage}, axis->count);
    for (int i = 0; i < axis->column_count; i++) {
        const Axis *column = &axis->columns[i];
        define_variable(definition, &(Variable){column->name, column->units, column->long_name}, 1, &dimension);
        text_add(columns, "%s%s", columns->length ? " " : "", column->name);
    }
    return dimension;
}

static void define_all(Definition *definition, MapFile *file)
{
    static const Variable checksums = {"work_checksum", "1", "checksum of a tile that is saved; 0 if it is not",
                                       .storage = STORED_INT};
    const Study *study = file->study;
    const Layout *layout = &study->layout;
    int own[MAX_DIMENSIONS];
    int axes[MAX_FILE_AXES] = {0};
    define_origin(definition, study, file->provenance.history);
    define_provenance(definition, file);
    if (file->is_work) /* first, so that they outlive a truncation */
        file->checksums =
            define_variable(definition, &checksums, 1,
                            &(int){define_dimension(definition, "work_tile", file->provenance.tiling.tiles)});
    for (int i = 0; i < layout->dimension_count; i++) {
        const char *name = layout->dimensions[i].name;
        const Phrase meaning =
            same_text(name, "direction") ? phrase("0 forwards, 1 backwards") : phrase("%s number", name);
        own[i] = define_coordinate(definition, &(Variable){name, "1", meaning.text, .storage = STORED_INT},
                                   layout->dimensions[i].length);
    }
    const Axis *held[MAX_FILE_AXES];
    Text columns[2] = {{0}}; /* along the axes of the variables, and along the one that is reduced */
    for (int i = 0, count = axes_in_file(study, held); i < count; i++)
        axes[i] = define_axis(definition, held[i], &columns[i >= layout->grid.rank]);
    for (int i = 0; i < layout->output_count; i++) {
        file->variable[i] = define_output(definition, file, &layout->outputs[i], own, axes);
        if (columns[0].length) define_text(definition, file->variable[i], "coordinates", text_of(&columns[0]));
    }
    if (columns[1].length) define_text(definition, NC_GLOBAL, "coordinates", text_of(&columns[1]));
    if (columns[0].failed || columns[1].failed) keep(definition, NC_ENOMEM);
    text_free(&columns[0]);
    text_free(&columns[1]);
}

double work_bytes(const Study *study, const Tiling *tiling)
{
    double bytes = 2 * HEADER_ROOM + (double)strlen(study->text) + 4 * (double)tiling->tiles;
    const Axis *held[MAX_FILE_AXES];
    for (int i = 0, count = axes_in_file(study, held); i < count; i++)
        bytes += 8 * (double)held[i]->count * (1 + held[i]->column_count) + 1024.0 * held[i]->column_count;
    for (int i = 0; i < study->layout.dimension_count; i++) bytes += 4.0 * study->layout.dimensions[i].length;
    return bytes + bytes_per_point(&study->layout) * (double)points_that_are_ours(tiling);
}

double map_bytes(const Study *study, const Tiling *tiling)
{
    const Study *finished = study_as_finished(study, tiling->shards);
    const Tiling own = tiling_of(finished, tiling->tile_points, tiling->shard, tiling->shards);
    const double others = own.shards > 1 ? 0.01 * (double)own.points : 0; /* their status */
    return 1.01 * work_bytes(finished, &own) + others + 4096.0 * finished->layout.output_count;
}

bool map_create(MapFile *file, Error *error)
{
    Definition definition = {0};
    definition.status =
        nc_create(for_netcdf(file->path).text,
                  NC_CLOBBER | (file->is_work ? NC_64BIT_DATA : NC_NETCDF4 | NC_CLASSIC_MODEL), &definition.id);
    if (!netcdf_ok(definition.status, "create", file->path, error)) return false;
    file->id = definition.id;
    if (file->is_work) keep(&definition, nc_set_fill(file->id, NC_NOFILL, &(int){0}));
    define_all(&definition, file);
    /* The spare room lets the history grow, and puts the data where a rebuilt header expects it. */
    keep(&definition, file->is_work ? nc__enddef(file->id, sizeof file->provenance.history, HEADER_ROOM, 0, 4)
                                    : nc_enddef(file->id));
    return netcdf_ok(definition.status, "write", file->path, error);
}

bool map_rewrite_history(MapFile *file, Error *error)
{
    Definition definition = {.id = file->id, .status = nc_redef(file->id)};
    define_text(&definition, NC_GLOBAL, "history", file->provenance.history);
    define_provenance(&definition, file);
    keep(&definition, nc_enddef(file->id));
    return netcdf_ok(definition.status, "write", file->path, error);
}
