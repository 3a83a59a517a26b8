/* The public C functions, as thin wrappers that turn errors and warnings into the caller's types. */
#include "pendsweep/pendsweep.h"
#include "base/version.h"
#include "cluster/run.h"
#include "engine/evaluate.h"
#include "engine/threads.h"
#include <stdio.h>
#include <stdlib.h>

struct pendsweep_study {
    Study *study;
    Buffer warnings; /* each ends with a 0 */
};

struct pendsweep_point {
    const Study *study;
    Point *point;
    Arena arena;
};

static pendsweep_code code_for(bool done, const Error *cause, pendsweep_error *error)
{
    if (error) snprintf(error->message, sizeof error->message, "%s", done ? "" : cause->message);
    return done ? PENDSWEEP_OK : (pendsweep_code)cause->outcome;
}

const char *pendsweep_version(void) { return pendsweep_release; }

const char *pendsweep_warning(const pendsweep_study *study, int index)
{
    const char *texts = (const char *)study->warnings.bytes;
    for (size_t at = 0; at < study->warnings.size; at += strlen(texts + at) + 1)
        if (index-- == 0) return texts + at;
    return NULL;
}

static void keep_warning(void *context, const char *message)
{
    pendsweep_study *study = context;
    for (int i = 0; pendsweep_warning(study, i); i++)
        if (same_text(pendsweep_warning(study, i), message)) return;
    buffer_add(&study->warnings, message, strlen(message) + 1);
}

/* Starts the list anew, with the study's own warnings. */
static Listener listen_to(pendsweep_study *study)
{
    const Listener listener = {.say = keep_warning, .context = study};
    study->warnings.size = 0;
    study_tell_warnings(study->study, &listener);
    return listener;
}

static pendsweep_code adopt(Study *parsed, Error *cause, pendsweep_study **study, pendsweep_error *error)
{
    Study *read = study_bind(parsed, cause);
    const bool usable = read && isa_choose(&read->system.isa, cause);
    *study = usable ? calloc(1, sizeof **study) : NULL;
    if (!*study) {
        study_free(read);
        return code_for(usable && OUT_OF_MEMORY(cause), cause, error);
    }
    (*study)->study = read;
    const Listener warnings = listen_to(*study);
    const bool loaded = study_load_kernels(read, &warnings, cause);
    if (!loaded) {
        pendsweep_study_free(*study);
        *study = NULL;
    }
    return code_for(loaded, cause, error);
}

pendsweep_code pendsweep_study_load(const char *path, pendsweep_study **study, pendsweep_error *error)
{
    Error cause = {0};
    return adopt(study_read(path, (StudyOptions){.needs_measure = true}, &cause), &cause, study, error);
}

pendsweep_code pendsweep_study_parse(const char *yaml, pendsweep_study **study, pendsweep_error *error)
{
    Error cause = {0};
    return adopt(study_parse("study", yaml, strlen(yaml), (StudyOptions){.needs_measure = true}, &cause),
                 &cause, study, error);
}

void pendsweep_study_free(pendsweep_study *study)
{
    if (!study) return;
    study_free(study->study);
    buffer_free(&study->warnings);
    free(study);
}

int pendsweep_axis_count(const pendsweep_study *study) { return study->study->grid.rank; }

const char *pendsweep_axis_name(const pendsweep_study *study, int axis)
{
    return axis >= 0 && axis < pendsweep_axis_count(study) ? study->study->grid.axes[axis].name : NULL;
}

pendsweep_code pendsweep_run(pendsweep_study *study, const char *map_path, int threads, double time_limit,
                             unsigned flags, pendsweep_error *error)
{
    const Listener warnings = listen_to(study);
    const RunRequest request = {.output = {.path = map_path,
                                           .command = "pendsweep_run",
                                           .overwrite = flags & PENDSWEEP_OVERWRITE,
                                           .warnings = &warnings},
                                .threads = threads,
                                .stop = {.deadline = time_limit > 0 ? wall_seconds() + time_limit : 0},
                                .shards = 1};
    const Isa isa = study->study->system.isa;
    Link link;
    link_open_alone(&link);
    Progress progress;
    Error cause = {0};
    const bool done = ((threads >= 0 && threads <= MAX_THREADS) ||
                       REFUSE(&cause, "threads is %d; it must be from 0 to %d", threads, MAX_THREADS)) &&
                      run_as_master(&link, study->study, &request, &progress, &cause);
    if (study->study->typed) study->study->system.isa = isa; /* its kernels for that are surely loaded */
    link_close(&link, 0);
    return code_for(done, &cause, error);
}

static void round_as_stored(const Layout *layout, double *results)
{
    for (const Output *output = layout->outputs; output < layout->outputs + layout->output_count; output++)
        for (int i = 0; output->variable.storage == STORED_FLOAT && i < output->length; i++)
            results[output->slot + i] = (float)results[output->slot + i];
}

pendsweep_code pendsweep_evaluate(const pendsweep_study *handle, const double *coordinates,
                                  pendsweep_point **point, pendsweep_error *error)
{
    const Study *study = handle->study;
    pendsweep_point *made = calloc(1, sizeof *made);
    if (made) {
        made->study = study;
        made->point = study_take_points(study, &made->arena, 1);
    }
    bool done = made && made->point;
    if (done) {
        const Solver solver = solver_for(study, NULL);
        const unsigned usable = study_place(study, coordinates, made->point);
        done = evaluate_points(study, &solver, made->point, &usable, 1);
        made->point->results[status_output(&study->measured)->slot] = made->point->status;
        round_as_stored(&study->measured, made->point->results);
    }
    if (!done) pendsweep_point_free(made);
    *point = done ? made : NULL;
    return code_for(done, &(Error){OUTCOME_FAILED, "out of memory"}, error);
}

void pendsweep_point_free(pendsweep_point *point)
{
    if (point) arena_free(&point->arena);
    free(point);
}

const char *pendsweep_point_status(const pendsweep_point *point) { return status_names[point->point->status]; }

const double *pendsweep_point_values(const pendsweep_point *point, const char *variable, size_t *count)
{
    const Layout *layout = &point->study->measured;
    for (const Output *output = layout->outputs; output < layout->outputs + layout->output_count; output++) {
        if (!same_text(output->variable.name, variable)) continue;
        if (count) *count = (size_t)output->length;
        return point->point->results + output->slot;
    }
    return NULL;
}
