/* Parses a study's top level, with the rest left to the read_*.c files, and then binds it to its model. */
#include "base/basics.h"
#include "base/version.h"
#include "models/list.h"
#include "study/reader.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const double UNBOUND_POINT_SECONDS = 1e-5;

bool study_has(const Study *study, Kind kind)
{
    for (int i = 0; i < study->measure_count; i++)
        if (study->measures[i].measure->kind == kind) return true;
    return false;
}

bool study_goes_point_by_point(const Study *study)
{
    for (int i = 0; i < study->measure_count; i++)
        if (study->measures[i].measure->one_at_a_time || study->measures[i].measure->repeated_by) return true;
    return false;
}

static bool read_format(Reader *reader)
{
    const Node *node = node_child(reader->root, "format");
    double format = STUDY_FORMAT;
    if (node && !read_constant(reader, node, "format", &format, NULL)) return false;
    return format == STUDY_FORMAT ||
           REFUSE_AT(node, reader->error, "format %g is unknown to this release; it reads format %d", format,
                     STUDY_FORMAT);
}

static bool read_model(Reader *reader)
{
    const char *names[MAX_LISTED_MODELS + 1] = {0};
    for (int i = 0; models[i]; i++) names[i] = models[i]->name;
    const Node *node = node_child(reader->root, "model");
    if (!node) return REFUSE_AT(reader->root, reader->error, "'model' is missing; %s", suggest("", names).text);
    if (node->kind == NODE_MAP) return read_typed_model(reader, node);
    const int index = read_word(node, "model", names, reader->error);
    if (index >= 0) reader->study->system.model = models[index];
    return index >= 0;
}

static bool read_title(Reader *reader)
{
    Study *study = reader->study;
    const Node *node = node_child(reader->root, "title");
    if (node && node->kind > NODE_TEXT)
        return REFUSE_AT(node, reader->error, "title must be text; put it in quotes");
    Phrase title = phrase("%s", study->system.model->name);
    for (int i = 0; i < study->measure_count; i++)
        title = phrase("%s%s%s", title.text, i ? ", " : ": ", study->measures[i].measure->name);
    study->title = node && node->kind == NODE_TEXT && *node->text
                       ? node->text
                       : arena_copy(&study->arena, title.text, strlen(title.text));
    return study->title || OUT_OF_MEMORY(reader->error);
}

static bool read_study(Reader *reader)
{
    static const char *const keys[] = {"format",    "title",    "model",  "axes",  "parameters",
                                       "start",     "duration", "solver", "carry", "reduce",
                                       "threshold", "measure",  "output", NULL};
    doubt_document(reader);
    return read_format(reader) && node_check_keys(reader->root, "the study", keys, reader->error) &&
           read_model(reader) && read_solver(reader) && read_measures(reader) && read_axes(reader) &&
           read_walk(reader) && read_settings(reader) && lay_out_map(reader) && read_condition(reader) &&
           read_output(reader) && lay_out_files(reader) && read_title(reader) &&
           write_text_and_identity(reader);
}

static bool read_document(Study *study, const Node *root, StudyOptions options, Error *error)
{
    Reader *reader = TAKE(&study->arena, Reader, 1);
    if (!reader) return OUT_OF_MEMORY(error);
    bool read = false;
    do {
        *study = (Study){.arena = study->arena,
                         .document = root,
                         .reader = reader,
                         .map_format = options.map_format ? options.map_format : MAP_FORMAT,
                         .point_seconds = UNBOUND_POINT_SECONDS};
        *reader = (Reader){
            .study = study, .asked = options, .error = error, .root = root, .hindsight = reader->hindsight};
        read = read_study(reader);
    } while (reader->read_again);
    if (read) complete_reduced_study(study);
    return read;
}

Study *study_parse(const char *origin, const char *bytes, size_t size, StudyOptions options, Error *error)
{
    Study *study = calloc(1, sizeof *study);
    Node *root = NULL;
    bool read = study ? document_parse(&study->arena, origin, bytes, size, &root, error) : OUT_OF_MEMORY(error);
    for (int i = 0; read && i < options.assignment_count; i++)
        read = document_set(&study->arena, root, options.assignments[i], error);
    read = read && read_document(study, root, options, error);
    if (!read) study_free(study);
    return read ? study : NULL;
}

int study_stored_columns(const Study *study, Axis **columns)
{
    int count = 0;
    for (int i = 0; i < study->name_count; i++)
        if (study->grid.axes[study->named[i]->dimension].is_stored) columns[count++] = study->named[i];
    return count;
}

static bool check_cases_are_loaded(const Study *study)
{
    for (const Axis *axis = study->grid.axes; axis < study->grid.axes + study->grid.rank; axis++)
        if (axis->is_stored && !axis->columns->values)
            return REFUSE_AT(
                study->reader->axis_nodes[axis->dimension], study->reader->error,
                "the cases of '%s' are stored in the map that this text comes from; give that map in "
                "place of the study, or name their CSV file again with `file`",
                axis->name);
    return true;
}

Study *study_bind(Study *study, Error *error)
{
    if (!study) return NULL;
    assert(!study_is_bound(study));
    System *system = &study->system;
    study->reader->error = error;
    bool sound = check_cases_are_loaded(study) && bind_equations(study->reader);
    if (sound)
        system->model->shape(system, (Settings){.values = study->constants, .slot = system->parameter_slot},
                             &study->arena);
    sound = sound && (study->arena.failed ? OUT_OF_MEMORY(error) : preflight(study->reader));
    if (!sound) {
        study_free(study);
        return NULL;
    }
    if (study->reader->asked.needs_measure)
        warn_of_unread(study->reader); /* a trace reads what the measures do not */
    return study;
}

Study *study_in_format(Study *study, int map_format)
{
    if (study->map_format == map_format) return study;
    bool is_later = study->typed || study->reduction || study->threshold; /* than the first format */
    for (int i = 0; i < study->grid.rank; i++) is_later |= study->grid.axes[i].column_count > 0;
    if (is_later) return NULL;
    _Static_assert(MAP_FORMAT - FIRST_MAP_FORMAT == 1, "only one other reading is kept");
    if (!study->other_reading) {
        Error ignored = {0};
        Study *other = calloc(1, sizeof *other);
        const StudyOptions options = {.needs_measure = study->measure_count > 0, .map_format = map_format};
        if (other && read_document(other, study->document, options, &ignored))
            study->other_reading = study_is_bound(study) ? study_bind(other, &ignored) : other;
        else
            study_free(other);
    }
    if (study->other_reading) study->other_reading->system.isa = study->system.isa;
    return study->other_reading;
}

Study *study_read(const char *path, StudyOptions options, Error *error)
{
    char *bytes = malloc(MAX_STUDY_BYTES + 1);
    FILE *file = bytes ? fopen(path, "rb") : NULL;
    const size_t size = file ? fread(bytes, 1, MAX_STUDY_BYTES + 1, file) : 0;
    Study *study = NULL;
    if (!file || ferror(file))
        error_set(error, OUTCOME_BAD_INPUT, "%s: cannot read the study: %s", path, strerror(errno));
    else if (looks_like_netcdf(bytes, size))
        error_set(error, OUTCOME_BAD_INPUT, "%s:1: this is a NetCDF file; a study is YAML text", path);
    else if (size > MAX_STUDY_BYTES)
        error_set(error, OUTCOME_BAD_INPUT, "%s:1: the study is too large; the limit is 1 MiB", path);
    else
        study = study_parse(path, bytes, size, options, error);
    if (file) fclose(file);
    free(bytes);
    return study;
}

bool looks_like_netcdf(const char *bytes, size_t size)
{
    return size >= 4 && (memcmp(bytes, "\211HDF", 4) == 0 || (memcmp(bytes, "CDF", 3) == 0 && bytes[3] <= 5));
}

void study_free(Study *study)
{
    while (study) {
        Study *other = study->other_reading;
        if (study->typed) typed_unload(study->typed);
        arena_free(&study->arena);
        free(study);
        study = other;
    }
}
